// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Samples from perf_event_open: one ring for each CPU. The events keep perf's own clock, and have
 * no field that the caller did not ask for, as either would end perf's batching of PEBS records.
 */
#include <limits.h>
#include <stdlib.h>

#include "base/hash.h"
#include "capture/options.h"
#include "capture/perf-choice.h"
#include "capture/perf-tally.h"
#include "capture/scope.h"
#include "capture/sideband.h"
#include "capture/source.h"
#include "perf/features.h"
#include "perf/perf.h"
#include "record/losses.h"

#define RING_PAGES	    256
#define RING_MEMORY_PERCENT 80
#define FORK_NS		    50000
/* Sampled events are labelled by their index, and counters follow them. This is for the rest. */
#define AUXILIARY UINT_MAX

struct perf_source {
	struct pebs_perf_ring *rings;
	size_t nr_rings;
	struct pebs_hash ids;	/* from the kernel's id to the sampled event */
	struct pebs_batch copy; /* a batch with the stream's ids */
	struct pebs_losses losses;
	bool precise;
	struct pebs_perf_losses tallied;
	uint64_t samples;
	uint64_t *samples_by_event; /* where there are several */
	uint64_t *closed_counts;    /* of each counter, on CPUs that went offline */
	uint64_t interrupts;	    /* before the latest start */
	uint64_t first_interrupts;  /* of the machine, at that start */
	bool is_on, has_started, has_warned_of_heirs;
};

static int add_labelled(struct pebs_capture *capture, struct pebs_perf_ring *ring,
			struct perf_event_attr *attr, pid_t tid, struct pebs_perf_options options,
			unsigned int label)
{
	int index = pebs_perf_ring_add(capture, ring, attr, tid, options);

	if (index >= 0)
		ring->events.at[index].label = label;
	return index;
}

/* perf gives Golden Cove's data sources only to a group that this event leads. */
static int add_auxiliary(struct pebs_capture *capture, struct pebs_perf_ring *ring,
			 const struct perf_event_attr *latency, pid_t tid)
{
	struct pebs_perf_options options = { .name = "the auxiliary event of mem-loads",
					     .cgroup = capture->scope.cgroup };
	struct perf_event_attr attr = *latency;

	attr.config = PEBS_AUXILIARY_EVENT;
	attr.config1 = attr.sample_period = attr.sample_regs_intr = attr.branch_sample_type = 0;
	attr.sample_regs_user = attr.sample_stack_user = 0;
	attr.precise_ip = attr.freq = 0;
	attr.sample_type &= PEBS_BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER;
	return add_labelled(capture, ring, &attr, tid, options, AUXILIARY);
}

/* The latest event with this label, from index @first on. */
static struct pebs_perf *find_event(const struct pebs_perf_ring *ring, size_t first,
				    unsigned int label)
{
	for (size_t i = ring->events.count; i-- > first;)
		if (ring->events.at[i].label == label)
			return ring->events.at[i].perf;
	return NULL;
}

static bool has_probe(const struct pebs_capture *capture)
{
	for (size_t i = 0; i < capture->events.count; i++)
		if (capture->events.at[i].event.probe)
			return true;
	return false;
}

static void apply_options(const struct pebs_capture *capture, struct perf_event_attr *attr)
{
	pebs_options_apply(capture, attr);
	attr->inherit &= !has_probe(capture) && !(capture->options.flags & PEBS_CAPTURE_THREADS);
	attr->enable_on_exec &= !pebs_capture_is_delayed(capture) && !capture->started;
}

static void apply_options_to_count(const struct pebs_capture *capture, struct perf_event_attr *attr)
{
	apply_options(capture, attr);
	attr->sample_type = attr->sample_regs_intr = attr->sample_regs_user = 0;
	attr->branch_sample_type = attr->sample_stack_user = 0;
}

/* Pinned, so that a count is either whole or missing. */
static int add_counter(struct pebs_capture *capture, struct pebs_perf_ring *ring,
		       unsigned int index, pid_t tid)
{
	int type = pebs_chip_type_of(&capture->chip, ring->base.cpu);
	const struct pebs_sampled_event *counter = &capture->counters.at[index];
	struct pebs_perf_options options = { .name = counter->event.name,
					     .cgroup = capture->scope.cgroup };
	struct perf_event_attr attr = pebs_sampled_attr(counter, type);
	int result;

	if (!counter->on[type].present)
		return 0;
	apply_options_to_count(capture, &attr);
	attr.pinned = 1;
	result = add_labelled(capture, ring, &attr, tid, options, capture->events.count + index);
	return MIN(result, 0);
}

/*
 * A ring's first event tells whether its CPU is online, but a cgroup's stands still while that
 * idles.
 */
static int add_clock(struct pebs_capture *capture, struct pebs_perf_ring *ring)
{
	struct pebs_perf_options options = { .name = "the event that watches a CPU" };
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY };
	int result;

	apply_options_to_count(capture, &attr);
	result = add_labelled(capture, ring, &attr, -1, options, AUXILIARY);
	return MIN(result, 0);
}

static int add_event(struct pebs_capture *capture, struct pebs_perf_ring *ring, unsigned int label,
		     pid_t tid, size_t first_of_task)
{
	int type = pebs_chip_type_of(&capture->chip, ring->base.cpu);
	struct pebs_sampled_event *sampled = &capture->events.at[label];
	struct perf_event_attr attr = pebs_sampled_attr(sampled, type);
	struct perf_source *source = capture->source_data;
	struct pebs_perf_options options = {
		.flags = sampled->event.open_flags,
		.name = sampled->event.name,
		.cgroup = capture->scope.cgroup,
		.leader = find_event(ring, first_of_task, sampled->event.leader),
	};
	uint64_t id;
	int index;

	if (!sampled->on[type].present)
		return 0;
	apply_options(capture, &attr);
	if (sampled->on[type].traits.detail == PEBS_DETAIL_LOAD_LATENCY && !options.leader &&
	    (capture->chip.types[type].core.quirks & PEBS_CORE_AUXILIARY)) {
		index = add_auxiliary(capture, ring, &attr, tid);
		if (index < 0)
			return index;
		options.leader = ring->events.at[index].perf;
	}
	index = add_labelled(capture, ring, &attr, tid, options, label);
	if (index < 0)
		return index;
	sampled->event.attr.precise_ip = pebs_perf_attr(ring->events.at[index].perf)->precise_ip;
	source->precise |= sampled->event.attr.precise_ip;
	return pebs_perf_id(ring->events.at[index].perf, &id) ?:
		       pebs_hash_add(&source->ids, pebs_hash_number(id), sampled);
}

static int add_task(struct pebs_capture *capture, struct pebs_perf_ring *ring, pid_t tid)
{
	size_t first = ring->events.count;
	int err = 0;

	if (!pebs_scope_samples(capture, tid))
		return 0;
	if (capture->scope.cgroup)
		err = add_clock(capture, ring);
	for (size_t i = 0; i < capture->events.count && !err; i++)
		err = add_event(capture, ring, i, tid, first);
	for (size_t i = 0; i < capture->counters.count && !err; i++)
		err = add_counter(capture, ring, i, tid);
	return err == -ESRCH ? 0 : err;
}

/*
 * A task that starts while we attach has its parent's events only if those were open by then.
 * We cannot find out whether it did, and events of its own could then sample it twice.
 */
static int note_newcomers(struct pebs_capture *capture)
{
	struct pebs_hash known = {};
	struct pebs_threads now = {};
	int err = pebs_scope_tasks(capture, &now);
	size_t count = 0;

	for (size_t i = 0; i < capture->tasks.count && !err; i++)
		err = pebs_hash_add(&known, pebs_hash_number(capture->tasks.at[i].tid), &known);
	for (size_t i = 0; i < now.count; i++)
		count += !pebs_hash_find(&known, pebs_hash_number(now.at[i].tid), NULL, NULL);
	pebs_hash_clear(&known, NULL);
	free(now.at);
	if (err || !count)
		return err;
	return pebs_capture_note(capture,
				 "%zu task%s started while perf attached, and may not be sampled; "
				 "-a misses none",
				 count, count == 1 ? "" : "s");
}

static int open_source(struct pebs_capture *capture)
{
	size_t pages = capture->options.ring_pages ?:
			       pebs_perf_ring_affordable_pages(RING_PAGES, RING_MEMORY_PERCENT);
	struct perf_source *source = calloc(1, sizeof(*source));
	int err = 0;

	capture->source_data = source;
	if (!source)
		return pebs_no_memory();
	source->rings = calloc(pebs_cpus_count(&capture->cpus), sizeof(*source->rings));
	source->samples_by_event = calloc(capture->events.count, sizeof(uint64_t));
	source->closed_counts = calloc(capture->counters.count + 1, sizeof(uint64_t));
	if (!source->rings || !source->samples_by_event || !source->closed_counts)
		return pebs_no_memory();
	if (capture->pid && has_probe(capture))
		err = pebs_capture_note(capture, PEBS_PROBE_WARNING);
	pebs_for_each_cpu(cpu, &capture->cpus) {
		struct pebs_perf_ring *ring = &source->rings[source->nr_rings++];

		*ring = (struct pebs_perf_ring){ .base.cpu = cpu, .pages = pages };
		err = err ?: pebs_capture_add_ring(capture, &ring->base);
		if (!capture->pid)
			err = err ?: add_task(capture, ring, -1);
	}
	for (size_t task = 0; task < capture->tasks.count; task++)
		for (size_t i = 0; i < source->nr_rings; i++)
			err = err   ?:
				      add_task(capture, &source->rings[i],
					       capture->tasks.at[task].tid);
	if (err || !capture->pid || capture->on_exec ||
	    (capture->options.flags & PEBS_CAPTURE_THREADS))
		return err;
	return note_newcomers(capture);
}

static int enable_all(struct perf_source *source, bool enable)
{
	int err = 0;

	for (size_t i = 0; i < source->nr_rings && !err; i++)
		err = pebs_perf_ring_enable(&source->rings[i], enable);
	return err;
}

/*
 * A fork copies an event's state, and only then joins the list that an ioctl goes through. One
 * that is under way misses the change, and hands the old state on. So the change is made twice.
 */
static int turn(struct pebs_capture *capture, bool enable)
{
	const struct timespec forks_end = { .tv_nsec = FORK_NS };
	int err = enable_all(capture->source_data, enable);

	if (err || !capture->pid || (capture->options.flags & PEBS_CAPTURE_THREADS))
		return err;
	nanosleep(&forks_end, NULL);
	return enable_all(capture->source_data, enable);
}

static int start(struct pebs_capture *capture)
{
	struct perf_source *source = capture->source_data;
	bool waits_for_exec =
		capture->on_exec && !pebs_capture_is_delayed(capture) && !source->has_started;

	source->first_interrupts = pebs_proc_pmu_interrupts();
	source->is_on = source->has_started = true;
	return waits_for_exec ? 0 : turn(capture, true);
}

static int follow(struct pebs_capture *capture, pid_t tid)
{
	struct perf_source *source = capture->source_data;
	int err = 0;

	for (size_t i = 0; i < source->nr_rings && !err; i++)
		err = add_task(capture, &source->rings[i], tid);
	return err || !source->is_on ? err : enable_all(source, true);
}

static uint64_t interrupts_so_far(const struct perf_source *source)
{
	uint64_t now = source->is_on ? pebs_proc_pmu_interrupts() : 0;

	/* The machine's sum leaves out CPUs that are offline, so it can fall. */
	return source->interrupts + now - MIN(now, source->first_interrupts);
}

static int stop(struct pebs_capture *capture)
{
	struct perf_source *source = capture->source_data;
	int err = turn(capture, false);

	source->interrupts = interrupts_so_far(source);
	source->is_on = false;
	return err;
}

static int flush(struct pebs_capture *capture)
{
	struct perf_source *source = capture->source_data;
	int err = 0;

	if (!source->is_on)
		return 0;
	for (size_t i = 0; i < source->nr_rings && !err; i++) {
		if (!capture->pid)
			err = pebs_perf_ring_check(&source->rings[i]);
		if (!err && source->precise)
			err = pebs_perf_ring_read(&source->rings[i]);
	}
	return err;
}

/* Without the kernel's count for each event, the first takes the blame. */
static void note_overflow(struct pebs_capture *capture, const struct perf_event_header *record)
{
	struct pebs_perf_ring *ring =
		container_of(capture->due.at[capture->due.count - 1], struct pebs_perf_ring, base);
	struct pebs_perf_ring_event *first = ring->events.at;
	struct pebs_side side = { .size = sizeof(side) };

	if (pebs_side_parse(&capture->common, record, &side))
		return;
	ring->overflow_time = side.sample_id.time;
	if (pebs_features_lost_count())
		return;
	while (first->label >= capture->events.count)
		first++;
	first->lost += side.lost.count;
}

/* Each thread has its own id on each CPU, and CPUs come and go. The stream has one an event. */
static void relabel(struct pebs_capture *capture, struct perf_event_header *record)
{
	struct perf_source *source = capture->source_data;
	uint64_t *id = (uint64_t *)record +
		       (record->type == PERF_RECORD_SAMPLE ? 1 : record->size / 8 - 1);
	const struct pebs_sampled_event *sampled =
		pebs_hash_find(&source->ids, pebs_hash_number(*id), NULL, NULL);

	*id = sampled ? sampled - capture->events.at + 1 : PEBS_SIDEBAND_ID;
	if (record->type == PERF_RECORD_SAMPLE)
		source->samples_by_event[*id - 1]++;
}

/* The copy lacks the reports of overflows, as the round's end has better ones. */
static int copy_batch(struct pebs_capture *capture, const void **records, size_t *bytes)
{
	struct perf_source *source = capture->source_data;
	struct pebs_batch *copy = &source->copy;

	copy->size = 0;
	if (pebs_array_reserve(copy, *bytes))
		return -ENOMEM;
	pebs_for_each_record(record, *records, *bytes) {
		if (record->type == PERF_RECORD_LOST) {
			note_overflow(capture, record);
			continue;
		}
		memcpy(copy->at + copy->size, record, record->size);
		if (capture->common.sample_type & PERF_SAMPLE_IDENTIFIER)
			relabel(capture, (void *)(copy->at + copy->size));
		copy->size += record->size;
	}
	*records = copy->at;
	*bytes = copy->size;
	return 0;
}

static int adapt(struct pebs_capture *capture, const void **records, size_t *bytes)
{
	const struct pebs_layout *layout = &capture->stream.events.at[0]->layout;
	bool needs_copy = capture->common.sample_type & PERF_SAMPLE_IDENTIFIER;
	struct perf_source *source = capture->source_data;
	int err = 0;

	pebs_for_each_record(record, *records, *bytes) {
		if (record->type == PERF_RECORD_SAMPLE) {
			source->samples++;
			capture->newest =
				MAX(capture->newest, pebs_sample_word(record, layout->time));
		} else if (record->type == PERF_RECORD_LOST) {
			needs_copy = true;
		} else if (!err) {
			err = pebs_losses_add(&source->losses, &capture->stream, record);
		}
	}
	return err || !needs_copy ? err : copy_batch(capture, records, bytes);
}

static int add_all_tasks(struct pebs_capture *capture, struct pebs_perf_ring *ring)
{
	return add_task(capture, ring, -1);
}

/* The index of the counter that @event is, or -1. */
static int counter_of(const struct pebs_capture *capture, const struct pebs_perf_ring_event *event)
{
	if (event->label < capture->events.count || event->label == AUXILIARY)
		return -1;
	return event->label - capture->events.count;
}

static void keep_counts(struct pebs_capture *capture, const struct pebs_perf_ring *ring)
{
	struct perf_source *source = capture->source_data;

	for (size_t i = 0; i < ring->events.count; i++) {
		int counter = counter_of(capture, &ring->events.at[i]);

		if (counter >= 0)
			source->closed_counts[counter] += ring->events.at[i].count;
	}
}

static void add_counts(const struct pebs_capture *capture, const struct pebs_perf_ring *ring,
		       struct pebs_count *counts)
{
	for (size_t i = 0; i < ring->events.count; i++) {
		const struct pebs_perf_ring_event *event = &ring->events.at[i];
		int counter = counter_of(capture, event);

		if (counter < 0)
			continue;
		counts[counter].raw += event->count;
		if (event->has_failed)
			counts[counter].state = PEBS_COUNT_ERROR;
		else if (event->has_run && counts[counter].state != PEBS_COUNT_ERROR)
			counts[counter].state = PEBS_COUNT_VALID;
	}
}

static int read_counters(struct pebs_capture *capture, struct pebs_count *counts)
{
	struct perf_source *source = capture->source_data;
	int err = 0;

	for (size_t i = 0; i < capture->counters.count; i++) {
		counts[i].raw = source->closed_counts[i];
		if (counts[i].raw)
			counts[i].state = PEBS_COUNT_VALID;
	}
	for (size_t i = 0; i < source->nr_rings && !err; i++) {
		err = pebs_perf_ring_read(&source->rings[i]);
		add_counts(capture, &source->rings[i], counts);
	}
	return err;
}

static int set_period(struct pebs_capture *capture, unsigned int event, uint64_t period)
{
	struct perf_event_attr *attr = &capture->events.at[event].event.attr;
	struct perf_source *source = capture->source_data;
	int err = 0;

	if (attr->freq)
		return pebs_fail(-EOPNOTSUPP,
				 "perf picks the periods of an event with a frequency");
	for (struct pebs_perf_ring *ring = source->rings; ring < source->rings + source->nr_rings;
	     ring++)
		for (size_t i = 0; i < ring->events.count && !err; i++)
			if (ring->events.at[i].label == event)
				err = pebs_perf_set_period(ring->events.at[i].perf, period);
	if (err)
		return err;
	attr->sample_period = period;
	if (capture->pid && pebs_sideband_forks(capture) && !source->has_warned_of_heirs) {
		source->has_warned_of_heirs = true;
		pebs_warn(
			"through perf, tasks that began during the capture may keep their old period");
	}
	return 0;
}

static int reopen(struct pebs_capture *capture, const struct pebs_cpus *online)
{
	struct perf_source *source = capture->source_data;
	int result = 0;

	for (size_t i = 0; i < source->nr_rings && result >= 0; i++) {
		struct pebs_perf_ring *ring = &source->rings[i];

		result = 0;
		if (ring->dead)
			pebs_warn("CPU %d went offline: perf samples it again once it is back",
				  ring->base.cpu);
		if (ring->dead || ring->overflow_time)
			result = pebs_perf_tally_losses(capture, ring, &source->tallied);
		if (ring->dead)
			keep_counts(capture, ring);
		if (!result && !capture->pid)
			result = pebs_perf_ring_reopen(capture, ring, online, add_all_tasks);
	}
	return MIN(result, 0);
}

static int finish(struct pebs_capture *capture)
{
	struct perf_source *source = capture->source_data;
	const struct pebs_loss_counts *losses = &source->losses.total;
	/* Before Linux 6.0, the last losses to a full ring go uncounted. */
	bool is_complete = !pebs_pauses(losses) && !losses->lost[0] && pebs_features_lost_count();
	int err = 0;

	for (size_t i = 0; i < source->nr_rings && !err; i++)
		err = pebs_perf_tally_losses(capture, &source->rings[i], &source->tallied);
	if (capture->events.count == 1)
		source->samples_by_event[0] = source->samples;
	/* The loss of a task has been told, and is the likelier cause. */
	for (size_t i = 0; i < capture->events.count && !err && !capture->has_lost_task; i++)
		err = pebs_perf_tally_explain(capture, source->rings, source->nr_rings, i,
					      source->samples_by_event[i], is_complete);
	return err;
}

static int count(struct pebs_capture *capture, struct pebs_capture_stats *stats)
{
	const struct perf_source *source = capture->source_data;
	const struct pebs_loss_counts *losses = &source->losses.total;

	stats->samples = source->samples;
	stats->ring_full = source->tallied.ring_full;
	stats->dropped = source->tallied.dropped;
	stats->ambiguous = losses->lost[0];
	stats->interrupts = interrupts_so_far(source);
	stats->throttles = pebs_pauses(losses);
	stats->paused_ns = stats->throttled_ns = pebs_paused_ns(losses);
	return 0;
}

static void close_source(struct pebs_capture *capture)
{
	struct perf_source *source = capture->source_data;

	for (size_t i = 0; i < source->nr_rings; i++)
		pebs_perf_ring_close(&source->rings[i]);
	pebs_hash_clear(&source->ids, NULL);
	free(source->losses.cpus.at);
	free(source->copy.at);
	free(source->rings);
	free(source->samples_by_event);
	free(source->closed_counts);
	free(source);
}

const struct pebs_source_ops pebs_source_perf = {
	.id = PEBS_SOURCE_PERF,
	.name = "perf",
	.is_per_task = true,
	.prepare = pebs_perf_choice_make,
	.open = open_source,
	.start = start,
	.follow = follow,
	.stop = stop,
	.flush = flush,
	.count = count,
	.read_counters = read_counters,
	.set_period = set_period,
	.close = close_source,
	.adapt = adapt,
	.reopen = reopen,
	.finish = finish,
};
