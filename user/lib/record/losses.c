// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Adds up LOST, LOST_SAMPLES, THROTTLE and UNTHROTTLE records. */
#include "base/error.h"
#include "record/losses.h"

static unsigned int cause_of(const struct pebs_side *side)
{
	unsigned int cause = SIMPLE_PEBS_CAUSE(side->misc);

	return cause < SIMPLE_PEBS_MAX_CAUSES ? cause : 0;
}

/* Returns the length of the pause that @side ends, if it does. */
static uint64_t count(struct pebs_loss_counts *counts, const struct pebs_side *side)
{
	unsigned int cause = cause_of(side);
	uint64_t since = counts->paused_since[cause];

	switch (side->type) {
	case PERF_RECORD_LOST:
		counts->overflowed += side->lost.count;
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(side->misc & PEBS_MISC_LOST_BY_FILTER))
			counts->lost[cause] += side->lost.count;
		return 0;
	case PERF_RECORD_THROTTLE:
		counts->pauses[cause]++;
		counts->paused_since[cause] = side->throttle.time;
		return 0;
	default:
		counts->paused_since[cause] = 0;
		return since && side->throttle.time > since ? side->throttle.time - since : 0;
	}
}

static int add(struct pebs_losses *losses, const struct pebs_stream *stream,
	       const struct perf_event_header *record)
{
	struct pebs_side side = { .size = sizeof(side) };
	uint64_t paused_ns;
	uint32_t cpu;
	int err;

	err = pebs_stream_side(stream, record, &side);
	if (err)
		return err;

	paused_ns = count(&losses->total, &side);
	cpu = side.sample_id.cpu;
	if (side.sample_id.fields & PERF_SAMPLE_CPU && cpu < PEBS_LOSSES_MAX_CPUS) {
		while (losses->cpus.count <= cpu)
			if (!pebs_array_add(&losses->cpus))
				return -ENOMEM;
		/* The pauses of different CPUs overlap, so each is timed on its own CPU. */
		paused_ns = count(&losses->cpus.at[cpu], &side);
		losses->cpus.at[cpu].paused_ns[cause_of(&side)] += paused_ns;
	}
	losses->total.paused_ns[cause_of(&side)] += paused_ns;
	return 0;
}

int pebs_losses_add(struct pebs_losses *losses, const struct pebs_stream *stream,
		    const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return add(losses, stream, record);
	default:
		return 0;
	}
}

static uint64_t sum(const uint64_t *by_cause)
{
	uint64_t total = 0;

	for (int cause = 0; cause < SIMPLE_PEBS_MAX_CAUSES; cause++)
		total += by_cause[cause];
	return total;
}

uint64_t pebs_lost_samples(const struct pebs_loss_counts *counts)
{
	/* Since Linux 6.0, recorders repeat the ring's overflows as LOST_SAMPLES when they end. */
	return sum(counts->lost) - counts->lost[0] + MAX(counts->lost[0], counts->overflowed);
}

uint64_t pebs_pauses(const struct pebs_loss_counts *counts)
{
	return sum(counts->pauses);
}

uint64_t pebs_paused_ns(const struct pebs_loss_counts *counts)
{
	return sum(counts->paused_ns);
}
