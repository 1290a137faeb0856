// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples from /dev/simple-pebs: one open file and one ring for each CPU. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/io.h"
#include "capture/driver-audit.h"
#include "capture/options.h"
#include "capture/source.h"
#include "events/plan.h"
#include "sys/watchdog.h"

#define FIRST_FORMAT_WITH_TSC 3

/* At period 1009 a busy CPU fills 4 MiB in some 30 ms. Large machines get less for each CPU. */
#define RING_PAGES	    1024
#define MIN_RING_PAGES	    128
#define ALL_RINGS_PAGES	    65536
#define MIN_BUFFER_SIZE	    16384
#define DEFAULT_BUFFER_SIZE 131072
#define XMM_REGISTERS	    (~0ULL << 32)
#define DEFAULT_BUDGET	    25
#define BUDGET_SYSCTL	    "/proc/sys/kernel/perf_cpu_time_max_percent"

struct driver_ring {
	struct pebs_cpu_ring base;
	int fd;
};

struct driver {
	struct pebs_plan plans[PEBS_MAX_CORE_TYPES];
	struct pebs_watchdog watchdog;
	struct driver_ring *rings;
	size_t nr_rings;
};

static int check_fields(const struct pebs_capture *capture, const struct pebs_core_type *type)
{
	const struct perf_event_attr *common = &capture->common;
	uint64_t missing = common->sample_type & ~type->info.sample_type;
	uint32_t buffer_size = capture->options.buffer_size;

	if (missing & PERF_SAMPLE_CALLCHAIN)
		return pebs_fail(
			-EOPNOTSUPP,
			"the PEBS records of this %s hold no call chain: add --source perf",
			type->core.name);
	if (common->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    !(common->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return pebs_fail(-EOPNOTSUPP,
				 "PEBS records hold no call chain but that of the branch records, "
				 "which excludes other branches: add --source perf");
	if (missing & PERF_SAMPLE_BRANCH_STACK)
		return pebs_fail(-EOPNOTSUPP,
				 "the PEBS records of this %s hold no branches: try "
				 "--source perf",
				 type->core.name);
	if (missing)
		return pebs_fail(-EOPNOTSUPP, "the driver lacks the sample fields %#llx on this %s",
				 (unsigned long long)missing, type->core.name);
	if ((common->sample_regs_intr & XMM_REGISTERS) &&
	    !(type->info.flags & SIMPLE_PEBS_INFO_XMM))
		return pebs_fail(-EOPNOTSUPP, "the PEBS records of this %s hold no XMM registers",
				 type->core.name);
	if (capture->options.ring_pages > type->info.max_ring_pages)
		return pebs_fail(-ERANGE, "the driver's largest ring has %u pages: lower -m",
				 type->info.max_ring_pages);
	if (buffer_size &&
	    (buffer_size < MIN_BUFFER_SIZE || buffer_size > type->info.max_buffer_size))
		return pebs_fail(-ERANGE, "the hardware buffer must be from %uK to %uK%s",
				 MIN_BUFFER_SIZE / 1024, type->info.max_buffer_size / 1024,
				 type->info.flags & SIMPLE_PEBS_INFO_ISOLATION ?
					 " under page-table isolation" :
					 "");
	return 0;
}

/* The driver's samples are always precise, so say that they are. */
static void mark_precise(struct pebs_capture *capture)
{
	bool exact = capture->chip.types[0].info.flags & SIMPLE_PEBS_INFO_EXACT_IP;

	for (size_t i = 0; i < capture->events.count; i++) {
		struct perf_event_attr *attr = &capture->events.at[i].event.attr;

		attr->precise_ip = exact ? MAX(attr->precise_ip, 2) : 1;
	}
}

static int make_plans(struct pebs_capture *capture, struct driver *driver)
{
	const struct pebs_chip *chip = &capture->chip;
	int err = 0;

	for (unsigned int i = 0; i < chip->count && !err; i++)
		err = pebs_plan_make(&driver->plans[i], chip, i, &capture->events);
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
			err = check_fields(capture, &chip->types[i]);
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
	};

	if ((options->flags & PEBS_CAPTURE_PACKED) && setup.sample_type == PEBS_BASIC_FIELDS)
		setup.flags |= SIMPLE_PEBS_SETUP_PACKED;
	if (options->flags & PEBS_CAPTURE_RAW_RECORD)
		setup.flags |= SIMPLE_PEBS_SETUP_RAW_RECORD;
	if (capture->on_exec)
		setup.flags |= SIMPLE_PEBS_SETUP_ON_EXEC;
	return setup;
}

static bool has_largest_buffer(const struct simple_pebs_setup *setup,
			       const struct simple_pebs_info *info)
{
	return (setup->buffer_size ?: DEFAULT_BUFFER_SIZE) >= info->max_buffer_size;
}

static int explain_refusal(const struct simple_pebs_setup *setup,
			   const struct simple_pebs_info *info)
{
	int err = pebs_errno();

	if (err == -EBUSY && pebs_watchdog_is_on())
		return pebs_fail(err, "the NMI watchdog holds the PMU, and only root can pause it: "
				      "run 'sysctl kernel.nmi_watchdog=0'");
	switch (-err) {
	case EBUSY:
		return pebs_fail(
			err, "the PMU is in use by perf, another profiler or the firmware: stop it "
			     "('pebs doctor' names it), or add --source perf");
	case EADDRINUSE:
		return pebs_fail(err,
				 "another capture is sampling CPU %u: wait for it, or pick "
				 "other CPUs with -C",
				 setup->cpu);
	case ENODEV:
		return pebs_fail(err, "CPU %u has gone offline", setup->cpu);
	case ESRCH:
		return pebs_fail(err, "there is no process %d", setup->pid);
	case EPERM:
		return pebs_fail(err, "kernel lockdown forbids registers and raw records: drop -I "
				      "and -R");
	case ERANGE:
		return pebs_fail(
			err, "the hardware buffer is too small for records with these fields: %s",
			has_largest_buffer(setup, info) ?
				"raise -c, ask for fewer fields, or add :u to the event" :
				"raise --buffer-size");
	case EINVAL:
		return pebs_fail(err, "the driver refuses a bit of an event's code%s on CPU %u",
				 setup->branch_type ? ", or the branch filter," : "", setup->cpu);
	case ENOMEM:
		return pebs_fail(err, "there is no memory for CPU %u: lower -m or --buffer-size",
				 setup->cpu);
	default:
		return pebs_fail(err, "the driver refuses CPU %u: %s", setup->cpu, strerror(-err));
	}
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
		return explain_refusal(&setup, &capture->chip.types[type].info);
	err = pebs_ring_map(&ring->base.reader, ring->fd, setup.ring_pages, false);
	err = err ?: pebs_capture_add_ring(capture, &ring->base);
	return err ?: pebs_capture_watch(capture, ring->fd, &ring->base, 0);
}

static int open_driver(struct pebs_capture *capture)
{
	struct simple_pebs_setup setup = common_setup(capture);
	struct driver *driver = capture->source_data;
	int err;

	driver->rings = calloc(pebs_cpus_count(&capture->cpus), sizeof(*driver->rings));
	err = driver->rings ? pebs_watchdog_hold(&driver->watchdog) : pebs_no_memory();
	if (err)
		return err;
	pebs_for_each_cpu(cpu, &capture->cpus) {
		struct driver_ring *ring = &driver->rings[driver->nr_rings];

		ring->base.cpu = cpu;
		ring->fd = pebs_chip_open_device();
		if (ring->fd < 0)
			return ring->fd;
		driver->nr_rings++;
		err = set_up_ring(capture, ring, setup);
		if (err)
			return err;
	}
	if (driver->watchdog.paused)
		return pebs_capture_note(capture,
					 "the NMI watchdog is paused until the capture ends");
	return 0;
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

static int finish(struct pebs_capture *capture)
{
	const struct driver *driver = capture->source_data;
	struct pebs_audit audit;
	int err = pebs_audit_begin(&audit, capture);

	for (size_t i = 0; i < driver->nr_rings && !err; i++) {
		int cpu = driver->rings[i].base.cpu;
		struct simple_pebs_stats stats;

		err = read_stats(&driver->rings[i], &stats);
		pebs_audit_add(&audit, cpu, &driver->plans[pebs_chip_type_of(&capture->chip, cpu)],
			       &stats);
	}
	err = err ?: pebs_audit_judge(&audit);
	pebs_audit_end(&audit);
	return err;
}

static void close_driver(struct pebs_capture *capture)
{
	struct driver *driver = capture->source_data;

	for (size_t i = 0; i < driver->nr_rings; i++) {
		pebs_ring_destroy(&driver->rings[i].base.reader);
		close(driver->rings[i].fd);
	}
	pebs_watchdog_release(&driver->watchdog);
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
	.count = count,
	.finish = finish,
	.close = close_driver,
};
