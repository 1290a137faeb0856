// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads the events of the perf source. An event's label is its index in the capture. */
#include "capture/perf-tally.h"
#include "capture/sideband.h"

#define MAX_SAMPLE_WITHOUT_STACK 4096

/*
 * A ring reports an overflow with its next record, so the last one shows only in how full it
 * got.
 */
static bool has_overflowed(const struct pebs_capture *capture, const struct pebs_perf_ring *ring)
{
	size_t sample = MAX_SAMPLE_WITHOUT_STACK + capture->common.sample_stack_user;

	return ring->overflow_time || ring->base.peak + sample > ring->pages * PAGE_BYTES;
}

int pebs_perf_tally_losses(struct pebs_capture *capture, struct pebs_perf_ring *ring,
			   struct pebs_perf_losses *total)
{
	bool is_full = has_overflowed(capture, ring);
	int err = pebs_perf_ring_read(ring);

	for (size_t i = 0; i < ring->events.count && !err; i++) {
		struct pebs_perf_ring_event *event = &ring->events.at[i];
		struct pebs_side side = {
			.type = PERF_RECORD_LOST_SAMPLES,
			.misc = is_full ? SIMPLE_PEBS_LOST_RING_FULL << SIMPLE_PEBS_CAUSE_SHIFT : 0,
			/*
			 * With neither a cause nor a task, readers would take it for a full
			 * ring.
			 */
			.pid = is_full ? 0 : UINT32_MAX,
			.tid = is_full ? 0 : UINT32_MAX,
			.sample_id = { .id = event->label + 1, .cpu = ring->base.cpu },
			.lost.count = event->lost - event->reported,
		};

		*(is_full ? &total->ring_full : &total->dropped) += side.lost.count;
		event->reported = event->lost;
		if (side.lost.count)
			err = pebs_capture_put(capture, &side,
					       ring->overflow_time ?: capture->newest);
	}
	ring->overflow_time = 0;
	return err;
}

/* Each task counts its own periods on each CPU, and leaves the last one unfinished. */
static uint64_t samples_due(const struct pebs_capture *capture, unsigned int index, uint64_t events,
			    uint64_t counters)
{
	const struct pebs_sampled_event *sampled = &capture->events.at[index];
	uint64_t periods;

	/* A software clock also counts while it may not sample. */
	if (sampled->event.attr.freq || !sampled->event.attr.sample_period ||
	    pebs_sampled_attr(sampled, pebs_sampled_first_type(sampled)).type == PERF_TYPE_SOFTWARE)
		return 0;
	if (capture->pid)
		counters += pebs_sideband_forks(capture) * pebs_cpus_count(&capture->cpus);
	periods = events / sampled->event.attr.sample_period;
	return periods - MIN(periods, counters);
}

int pebs_perf_tally_explain(struct pebs_capture *capture, const struct pebs_perf_ring *rings,
			    size_t nr_rings, unsigned int index, uint64_t samples, bool is_complete)
{
	struct pebs_tally tally = { .taken = samples };
	uint64_t counters = 0;

	for (const struct pebs_perf_ring *ring = rings; ring < rings + nr_rings; ring++)
		for (size_t i = 0; i < ring->events.count; i++) {
			const struct pebs_perf_ring_event *event = &ring->events.at[i];

			if (event->label != index)
				continue;
			tally.has_run |= event->has_run;
			tally.events += event->count;
			tally.taken += event->lost;
			counters++;
		}
	if (is_complete && !capture->has_new_period && !pebs_sideband_lost(capture))
		tally.due = samples_due(capture, index, tally.events, counters);
	return pebs_silence_explain(capture, index, &tally);
}
