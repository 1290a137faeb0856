// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples from /dev/simple-pebs: one open file and one ring for each CPU. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/io.h"
#include "capture/counters.h"
#include "capture/driver-audit.h"
#include "capture/driver-counters.h"
#include "capture/driver-refusal.h"
#include "capture/options.h"
#include "capture/source.h"
#include "events/plan.h"
#include "sys/cgroup.h"
#include "sys/watchdog.h"

#define FIRST_FORMAT_WITH_TSC 3

/* At period 1009 a busy CPU fills 4 MiB in some 30 ms. Large machines get less for each CPU. */
#define RING_PAGES	1024
#define MIN_RING_PAGES	128
#define ALL_RINGS_PAGES 65536
/* For a frequency. The driver corrects a short one after a batch, and a long one much later. */
#define FIRST_PERIOD   10007
#define MAX_FREQUENCY  10000000
#define MAX_AGE_NS     NSEC_PER_SEC /* rounds come sooner anyway */
#define DEFAULT_BUDGET 25
#define BUDGET_SYSCTL  "/proc/sys/kernel/perf_cpu_time_max_percent"

struct driver_ring {
	struct pebs_cpu_ring base;
	int fd;
};

struct driver {
	struct pebs_plan plans[PEBS_MAX_CORE_TYPES];
	struct pebs_watchdog watchdog;
	struct driver_ring *rings;
	size_t nr_rings;
	bool is_shared;
	bool needs_run_periods; /* the stream has no fixed period for packed samples */
	struct pebs_batch copy;
};

/* The driver's samples are always precise, so say that they are. */
static void mark_precise(struct pebs_capture *capture)
{
	bool exact = capture->chip.types[0].info.flags & SIMPLE_PEBS_INFO_EXACT_IP;

	for (size_t i = 0; i < capture->events.count; i++) {
		struct perf_event_attr *attr = &capture->events.at[i].event.attr;

		attr->precise_ip = exact ? MAX(attr->precise_ip, 2) : 1;
	}
}

/* An event with a frequency is planned with its first period. */
static int make_plan(struct pebs_capture *capture, struct pebs_plan *plan, unsigned int type)
{
	struct pebs_sampled_events first = { .count = capture->events.count };
	int err;

	first.at = calloc(first.count, sizeof(*first.at));
	if (!first.at)
		return pebs_no_memory();
	for (size_t i = 0; i < first.count; i++) {
		first.at[i] = capture->events.at[i];
		if (first.at[i].event.attr.freq)
			first.at[i].event.attr.sample_period = FIRST_PERIOD;
		first.at[i].event.attr.freq = 0;
	}
	err = pebs_plan_make(plan, &capture->chip, type, &first);
	for (size_t i = 0; i < first.count; i++)
		if (!capture->events.at[i].event.attr.freq)
			capture->events.at[i] = first.at[i];
	free(first.at);
	return err || !plan->nr_events ? err : pebs_driver_counters_plan(plan, capture, type);
}

static int add_frequencies(const struct pebs_capture *capture, struct pebs_plan *plan)
{
	for (struct simple_pebs_event *event = plan->events; event < plan->events + plan->nr_events;
	     event++) {
		const struct pebs_event *sampled =
			event->period ? &capture->events.at[event->id - 1].event : NULL;

		if (!sampled || !sampled->attr.freq)
			continue;
		if (sampled->attr.sample_freq > MAX_FREQUENCY)
			return pebs_fail(-ERANGE, "event '%s': the frequency is above %d",
					 sampled->name, MAX_FREQUENCY);
		event->frequency = sampled->attr.sample_freq;
	}
	return 0;
}

static int make_plans(struct pebs_capture *capture, struct driver *driver)
{
	const struct pebs_chip *chip = &capture->chip;
	int err = 0;

	for (unsigned int i = 0; i < chip->count && !err; i++)
		err = make_plan(capture, &driver->plans[i], i) ?:
			      add_frequencies(capture, &driver->plans[i]);
	mark_precise(capture);
	for (size_t i = 0; i < capture->events.count && !err; i++) {
		const struct pebs_sampled_event *sampled = &capture->events.at[i];

		if (sampled->period_rounded)
			err = pebs_capture_note(capture,
						"event '%s' gets the period %llu: %s needs a "
						"multiple of 64",
						sampled->event.name,
						sampled->event.attr.sample_period,
						chip->types[0].core.name);
	}
	err = err ?: pebs_options_choose_fields(capture);
	for (unsigned int i = 0; i < chip->count && !err; i++)
		if (driver->plans[i].nr_events)
			err = pebs_driver_check(capture, &chip->types[i]);
	return err;
}

static int probe(const struct pebs_capture *capture)
{
	int device = pebs_chip_open_device();

	if (device == -ENOENT && capture->options.source == PEBS_SOURCE_DRIVER)
		return pebs_fail(device, "%s: run 'insmod simple-pebs.ko', or see 'pebs doctor'",
				 pebs_error());
	if (device >= 0)
		close(device);
	return MIN(device, 0);
}

static int prepare(struct pebs_capture *capture, const char *reason)
{
	struct pebs_chip *chip = &capture->chip;
	int err;

	(void)reason;
	capture->source_data = calloc(1, sizeof(struct driver));
	if (!capture->source_data)
		return pebs_no_memory();
	capture->common.use_clockid = 1;
	capture->common.clockid = CLOCK_MONOTONIC_RAW;
	err = pebs_chip_check_hypervisors();
	err = err ?: pebs_chip_from_driver(chip, &capture->cpus);
	err = err ?: pebs_options_choose_events(capture, pebs_sampled_default(chip));
	err = err ?: pebs_capture_counters_choose(capture);
	capture->is_aged_by_source = capture->options.max_age_ns && pebs_driver_can_share(capture);
	capture->has_plain_rings = !(capture->options.flags & PEBS_CAPTURE_PACKED);
	capture->dated_by_drain = capture->options.flags & PEBS_CAPTURE_PACKED ||
				  chip->types[0].info.format < FIRST_FORMAT_WITH_TSC;
	return err ?: make_plans(capture, capture->source_data);
}

static uint32_t ring_pages(const struct pebs_capture *capture)
{
	unsigned int nr_cpus = pebs_cpus_count(&capture->cpus);
	uint32_t pages = MIN(RING_PAGES, capture->chip.types[0].info.max_ring_pages);

	while (pages > MIN_RING_PAGES && pages * nr_cpus > ALL_RINGS_PAGES)
		pages /= 2;
	return capture->options.ring_pages ?: pages;
}

static uint32_t budget_percent(const struct pebs_capture_options *options)
{
	long percent = DEFAULT_BUDGET;

	if (options->flags & PEBS_CAPTURE_NO_BUDGET)
		return 0;
	if (options->budget_percent)
		return options->budget_percent;
	pebs_read_number(BUDGET_SYSCTL, &percent);
	return percent;
}

/* Runs of packed samples have their period, where the driver can change it. */
static bool can_pack(const struct pebs_capture *capture)
{
	uint64_t implied = pebs_driver_can_share(capture) ? PERF_SAMPLE_PERIOD : 0;

	return (capture->options.flags & PEBS_CAPTURE_PACKED) &&
	       (capture->common.sample_type & ~implied) == PEBS_BASIC_FIELDS;
}

static struct simple_pebs_setup common_setup(const struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;
	struct simple_pebs_setup setup = {
		.size = sizeof(setup),
		.pid = capture->pid,
		.event_size = sizeof(struct simple_pebs_event),
		.sample_type = capture->common.sample_type,
		.regs = capture->common.sample_regs_intr,
		.branch_type = capture->common.branch_sample_type,
		.ring_pages = ring_pages(capture),
		.buffer_size = options->buffer_size,
		.budget_percent = budget_percent(options),
		.cpu_share_ppm = options->cpu_share_ppm,
	};

	if (can_pack(capture)) {
		setup.flags |= SIMPLE_PEBS_SETUP_PACKED;
		setup.sample_type = PEBS_BASIC_FIELDS;
	}
	if (capture->scope.count > 1) {
		setup.pids = (uintptr_t)(capture->scope.ids + 1);
		setup.nr_pids = capture->scope.count - 1;
	}
	/* Half of the age is left for the reader to wake up. */
	if (capture->is_aged_by_source)
		setup.max_age_us = MIN(options->max_age_ns, MAX_AGE_NS) / 2 / 1000;
	if (options->flags & PEBS_CAPTURE_THREADS)
		setup.flags |= SIMPLE_PEBS_SETUP_THREADS;
	if (options->flags & PEBS_CAPTURE_RAW_RECORD)
		setup.flags |= SIMPLE_PEBS_SETUP_RAW_RECORD;
	if (capture->on_exec)
		setup.flags |= SIMPLE_PEBS_SETUP_ON_EXEC;
	return setup;
}

static int set_up_ring(struct pebs_capture *capture, struct driver_ring *ring,
		       struct simple_pebs_setup setup)
{
	const struct driver *driver = capture->source_data;
	int type = pebs_chip_type_of(&capture->chip, ring->base.cpu);
	struct pebs_plan plan = driver->plans[type];
	int err;

	if (capture->chip.smt && pebs_chip_thread_of(ring->base.cpu))
		for (unsigned int i = 0; i < plan.nr_events; i++)
			plan.events[i].counter = plan.sibling_counters[i];
	setup.cpu = ring->base.cpu;
	setup.flags |= plan.setup_flags;
	setup.events = (uintptr_t)plan.events;
	setup.nr_events = plan.nr_events;
	if (ioctl(ring->fd, SIMPLE_PEBS_SETUP, &setup))
		return pebs_driver_explain(capture, &setup);
	err = pebs_ring_map(&ring->base.reader, ring->fd, setup.ring_pages, false);
	err = err ?: pebs_capture_add_ring(capture, &ring->base);
	return err ?: pebs_capture_watch(capture, ring->fd, &ring->base, 0);
}

static int open_rings(struct pebs_capture *capture, struct simple_pebs_setup setup)
{
	struct driver *driver = capture->source_data;

	if (driver->is_shared)
		setup.flags |= SIMPLE_PEBS_SETUP_SHARE;
	pebs_for_each_cpu(cpu, &capture->cpus) {
		struct driver_ring *ring = &driver->rings[driver->nr_rings];
		int err;

		ring->base.cpu = cpu;
		ring->fd = pebs_chip_open_device();
		if (ring->fd < 0)
			return ring->fd;
		driver->nr_rings++;
		err = set_up_ring(capture, ring, setup);
		if (err)
			return err;
	}
	return 0;
}

static void release_pmu(struct pebs_capture *capture)
{
	struct driver *driver = capture->source_data;

	for (size_t i = 0; i < driver->nr_rings; i++) {
		pebs_ring_destroy(&driver->rings[i].base.reader);
		close(driver->rings[i].fd);
	}
	driver->nr_rings = capture->rings.count = 0;
	pebs_watchdog_release(&driver->watchdog);
}

static int share_instead(struct pebs_capture *capture, const struct simple_pebs_setup *setup)
{
	struct driver *driver = capture->source_data;
	bool is_watchdog = pebs_watchdog_is_on();

	release_pmu(capture);
	driver->is_shared = true;
	return open_rings(capture, *setup) ?:
		       pebs_capture_note(capture, "sharing the PMU, as %s is using it",
					 is_watchdog ? "the NMI watchdog" :
						       "perf or another profiler");
}

static int take_pmu(struct pebs_capture *capture, const struct simple_pebs_setup *setup)
{
	struct driver *driver = capture->source_data;
	uint32_t flags = capture->options.flags;
	int err;

	driver->is_shared = flags & PEBS_CAPTURE_SHARE;
	if (driver->is_shared)
		return open_rings(capture, *setup);
	err = pebs_watchdog_hold(&driver->watchdog) ?: open_rings(capture, *setup);
	if (err == -EBUSY && !(flags & PEBS_CAPTURE_NO_SHARE) && pebs_driver_can_share(capture))
		return share_instead(capture, setup);
	if (err || !driver->watchdog.paused)
		return err;
	return pebs_capture_note(capture, "the NMI watchdog is paused until the capture ends");
}

static int open_driver(struct pebs_capture *capture)
{
	struct simple_pebs_setup setup = common_setup(capture);
	struct driver *driver = capture->source_data;
	int err;

	driver->needs_run_periods = setup.sample_type != capture->common.sample_type;
	driver->rings = calloc(pebs_cpus_count(&capture->cpus), sizeof(*driver->rings));
	if (!driver->rings)
		return pebs_no_memory();
	if (capture->scope.cgroup) {
		setup.flags |= SIMPLE_PEBS_SETUP_CGROUP;
		setup.cgroup_fd = pebs_cgroup_open(capture->scope.cgroup, NULL);
		if (setup.cgroup_fd < 0)
			return setup.cgroup_fd;
	}
	err = take_pmu(capture, &setup);
	if (capture->scope.cgroup)
		close(setup.cgroup_fd);
	return err   ?:
		       pebs_stream_set_fact(&capture->stream, "pmu", "%s",
					    driver->is_shared ? "shared" : "direct");
}

static int tell_all(struct pebs_capture *capture, unsigned long request, const char *verb)
{
	const struct driver *driver = capture->source_data;

	for (const struct driver_ring *ring = driver->rings;
	     ring < driver->rings + driver->nr_rings; ring++)
		if (ioctl(ring->fd, request))
			return pebs_fail_errno("cannot %s sampling on CPU %d", verb,
					       ring->base.cpu);
	return 0;
}

static int start(struct pebs_capture *capture)
{
	return tell_all(capture, SIMPLE_PEBS_START, "start");
}

static int stop(struct pebs_capture *capture)
{
	return tell_all(capture, SIMPLE_PEBS_STOP, "stop");
}

static int flush(struct pebs_capture *capture)
{
	return tell_all(capture, SIMPLE_PEBS_FLUSH, "flush");
}

static const struct pebs_plan *plan_of(const struct pebs_capture *capture,
				       const struct pebs_cpu_ring *ring)
{
	const struct driver *driver = capture->source_data;

	return &driver->plans[pebs_chip_type_of(&capture->chip, ring->cpu)];
}

static int set_period_on(const struct pebs_capture *capture, const struct driver_ring *ring,
			 unsigned int event, uint64_t period)
{
	const struct pebs_plan *plan = plan_of(capture, &ring->base);
	struct simple_pebs_period request = { .size = sizeof(request), .period = period };

	while (request.event < plan->nr_events && plan->events[request.event].id != event + 1)
		request.event++;
	if (request.event == plan->nr_events || !ioctl(ring->fd, SIMPLE_PEBS_SET_PERIOD, &request))
		return 0;
	if (errno == ERANGE)
		return pebs_fail(-ERANGE, "the hardware buffer is too small for so short a period");
	return pebs_fail_errno("cannot set the period on CPU %d", ring->base.cpu);
}

/* Planning the event by itself holds the period against each core's limits and errata. */
static int set_period(struct pebs_capture *capture, unsigned int event, uint64_t period)
{
	struct pebs_sampled_event changed = capture->events.at[event];
	struct pebs_sampled_events alone = { &changed, 1, 1 };
	const struct driver *driver = capture->source_data;
	int err = pebs_driver_require(capture, "change a period");
	struct pebs_plan plan;

	changed.event.attr.freq = 0;
	changed.event.attr.sample_period = period;
	for (unsigned int type = 0; type < capture->chip.count && !err; type++)
		err = pebs_plan_make(&plan, &capture->chip, type, &alone);
	for (size_t i = 0; i < driver->nr_rings && !err; i++)
		err = set_period_on(capture, &driver->rings[i], event,
				    changed.event.attr.sample_period);
	return err;
}

static struct simple_pebs_ips *run_without_period(const struct perf_event_header *record)
{
	struct simple_pebs_ips *run = (void *)record;

	return record->type == SIMPLE_PEBS_RECORD_IPS && !run->period ? run : NULL;
}

/* The driver leaves out a run's period while that is the first, which the stream does not know. */
static int adapt(struct pebs_capture *capture, const void **records, size_t *bytes)
{
	struct driver *driver = capture->source_data;
	uint64_t first =
		plan_of(capture, capture->due.at[capture->due.count - 1])->events[0].period;
	bool is_complete = true;

	if (!driver->needs_run_periods)
		return 0;
	pebs_for_each_record(record, *records, *bytes)
		is_complete &= !run_without_period(record);
	if (is_complete)
		return 0;
	driver->copy.size = 0;
	pebs_put(&driver->copy, *records, *bytes);
	if (driver->copy.err)
		return driver->copy.err;
	*records = driver->copy.at;
	pebs_for_each_record(record, *records, *bytes)
		if (run_without_period(record))
			run_without_period(record)->period = first;
	return 0;
}

static void add_stats(struct pebs_capture_stats *total, const struct simple_pebs_stats *cpu)
{
	total->samples += cpu->written;
	total->ring_full += cpu->lost[SIMPLE_PEBS_LOST_RING_FULL];
	total->ambiguous += cpu->lost[SIMPLE_PEBS_LOST_AMBIGUOUS];
	total->malformed += cpu->lost[SIMPLE_PEBS_LOST_MALFORMED];
	total->gaps += cpu->buffer_full;
	total->missed += cpu->missed;
	total->interrupts += cpu->interrupts;
	total->throttles += cpu->pauses[SIMPLE_PEBS_PAUSE_BUDGET];
	total->throttled_ns += cpu->paused_ns[SIMPLE_PEBS_PAUSE_BUDGET];
	for (int cause = 0; cause < SIMPLE_PEBS_MAX_CAUSES; cause++)
		total->paused_ns += cpu->paused_ns[cause];
}

static int read_stats(const struct driver_ring *ring, struct simple_pebs_stats *stats)
{
	*stats = (struct simple_pebs_stats){ .size = sizeof(*stats) };
	if (ioctl(ring->fd, SIMPLE_PEBS_GET_STATS, stats))
		return pebs_fail_errno("cannot read the totals of CPU %d", ring->base.cpu);
	return 0;
}

static int count(struct pebs_capture *capture, struct pebs_capture_stats *total)
{
	const struct driver *driver = capture->source_data;
	struct simple_pebs_stats stats;
	int err = 0;

	for (size_t i = 0; i < driver->nr_rings && !err; i++) {
		err = read_stats(&driver->rings[i], &stats);
		add_stats(total, &stats);
	}
	return err;
}

static int read_counters(struct pebs_capture *capture, struct pebs_count *counts)
{
	const struct driver *driver = capture->source_data;
	struct simple_pebs_stats stats;
	int err = 0;

	for (size_t i = 0; i < driver->nr_rings && !err; i++) {
		err = read_stats(&driver->rings[i], &stats);
		pebs_driver_counters_add(counts, capture, plan_of(capture, &driver->rings[i].base),
					 &stats);
	}
	return err;
}

static int finish(struct pebs_capture *capture)
{
	const struct driver *driver = capture->source_data;
	struct pebs_audit audit;
	int err = pebs_audit_begin(&audit, capture, driver->is_shared);

	for (size_t i = 0; i < driver->nr_rings && !err; i++) {
		int cpu = driver->rings[i].base.cpu;
		struct simple_pebs_stats stats;

		err = read_stats(&driver->rings[i], &stats);
		pebs_audit_add(&audit, cpu, plan_of(capture, &driver->rings[i].base), &stats);
	}
	err = err ?: pebs_audit_judge(&audit);
	pebs_audit_end(&audit);
	return err;
}

static void close_driver(struct pebs_capture *capture)
{
	struct driver *driver = capture->source_data;

	release_pmu(capture);
	free(driver->copy.at);
	free(driver->rings);
	free(driver);
}

const struct pebs_source_ops pebs_source_driver = {
	.id = PEBS_SOURCE_DRIVER,
	.name = "driver",
	.probe = probe,
	.prepare = prepare,
	.open = open_driver,
	.start = start,
	.stop = stop,
	.flush = flush,
	.adapt = adapt,
	.count = count,
	.read_counters = read_counters,
	.set_period = set_period,
	.finish = finish,
	.close = close_driver,
};
