// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Adds up LOST, LOST_SAMPLES, THROTTLE and UNTHROTTLE records. */
#include "base/error.h"
#include "record/losses.h"

static const char *const loss_causes[SIMPLE_PEBS_MAX_CAUSES] = {
	[0] = "dropped by the kernel",
	[SIMPLE_PEBS_LOST_RING_FULL] = "ring full",
	[SIMPLE_PEBS_LOST_AMBIGUOUS] = "ambiguous",
	[SIMPLE_PEBS_LOST_MALFORMED] = "malformed",
};

static const char *const pause_causes[SIMPLE_PEBS_MAX_CAUSES] = {
	[0] = "throttled",
	[SIMPLE_PEBS_PAUSE_BUDGET] = "over budget",
	[SIMPLE_PEBS_PAUSE_BUFFER_FULL] = "hardware buffer full",
	[SIMPLE_PEBS_PAUSE_OFFLINE] = "CPU offline",
	[SIMPLE_PEBS_PAUSE_SUSPEND] = "suspended",
	[SIMPLE_PEBS_PAUSE_GUEST] = "in a guest",
	[SIMPLE_PEBS_PAUSE_PMU_LOST] = "PMU lost",
};

const char *pebs_gap_cause(const struct pebs_gap *gap)
{
	return (gap->is_pause ? pause_causes : loss_causes)[gap->cause] ?: "unknown cause";
}

/*
 * Since Linux 6.0, a recorder ends with what each event lost to a full ring. It uses the record
 * with which the kernel tells of other losses, but perf gives it no time, and dumper no task.
 */
static bool is_recorders_total(const struct pebs_stream *stream, const struct pebs_side *side)
{
	return !side->sample_id.time || (!side->tid && pebs_stream_fact(stream, "source"));
}

static unsigned int cause_of(const struct pebs_stream *stream, const struct pebs_side *side)
{
	unsigned int cause = SIMPLE_PEBS_CAUSE(side->misc);

	if (side->type == PERF_RECORD_LOST ||
	    (side->type == PERF_RECORD_LOST_SAMPLES && !cause && is_recorders_total(stream, side)))
		return SIMPLE_PEBS_LOST_RING_FULL;
	return cause < SIMPLE_PEBS_MAX_CAUSES ? cause : 0;
}

static int tell(const struct pebs_losses *losses, const struct pebs_gap *gap)
{
	return losses->on_gap ? losses->on_gap(losses->context, gap) : 0;
}

/* Returns the samples that had not been counted before. */
static uint64_t count_loss(struct pebs_loss_counts *counts, const struct pebs_side *side,
			   unsigned int cause)
{
	uint64_t before = pebs_lost_samples(counts);

	if (side->type == PERF_RECORD_LOST)
		counts->overflowed += side->lost.count;
	else if (!(side->misc & PEBS_MISC_LOST_BY_FILTER))
		counts->lost[cause] += side->lost.count;
	return pebs_lost_samples(counts) - before;
}

static int add_loss(struct pebs_losses *losses, struct pebs_loss_counts *on_cpu,
		    const struct pebs_side *side, struct pebs_gap gap)
{
	if (on_cpu)
		count_loss(on_cpu, side, gap.cause);
	gap.start = side->sample_id.time;
	gap.lost = count_loss(&losses->total, side, gap.cause);
	/* The CPU in perf's totals is always 0. */
	if (!gap.start)
		gap.cpu = PEBS_UNKNOWN_CPU;
	return gap.lost ? tell(losses, &gap) : 0;
}

/* Ends the pause that @counts has open for @cause, if any, at @end or at no known time. */
static int end_pause(struct pebs_losses *losses, struct pebs_loss_counts *counts,
		     unsigned int cause, uint64_t end)
{
	bool has_cpu = counts != &losses->total;
	struct pebs_gap gap = {
		.is_pause = true,
		.cause = cause,
		.event = counts->paused_event[cause],
		.cpu = has_cpu ? counts - losses->cpus.at : PEBS_UNKNOWN_CPU,
		.start = counts->paused_since[cause],
	};

	if (!gap.start)
		return 0;
	counts->paused_since[cause] = 0;
	if (end >= gap.start) {
		gap.end = end;
		counts->paused_ns[cause] += end - gap.start;
		if (has_cpu)
			losses->total.paused_ns[cause] += end - gap.start;
	}
	return tell(losses, &gap);
}

static int add_pause(struct pebs_losses *losses, struct pebs_loss_counts *on_cpu,
		     const struct pebs_side *side, unsigned int cause)
{
	/* The pauses of different CPUs overlap, so each is timed on its own CPU. */
	struct pebs_loss_counts *counts = on_cpu ?: &losses->total;
	int err;

	if (side->type == PERF_RECORD_UNTHROTTLE)
		return end_pause(losses, counts, cause, side->throttle.time);
	/* perf tells of no end if the task has left the CPU before the next tick. */
	err = end_pause(losses, counts, cause, 0);
	losses->total.pauses[cause]++;
	if (on_cpu)
		on_cpu->pauses[cause]++;
	counts->paused_since[cause] = side->throttle.time;
	counts->paused_event[cause] = side->event;
	return err;
}

static int add(struct pebs_losses *losses, const struct pebs_stream *stream,
	       const struct perf_event_header *record)
{
	struct pebs_side side = { .size = sizeof(side) };
	struct pebs_gap gap = { .cpu = PEBS_UNKNOWN_CPU };
	struct pebs_loss_counts *on_cpu = NULL;
	int err = pebs_stream_side(stream, record, &side);

	if (err)
		return err;
	gap.event = side.event;
	gap.cause = cause_of(stream, &side);
	if (side.sample_id.fields & PERF_SAMPLE_CPU && side.sample_id.cpu < PEBS_LOSSES_MAX_CPUS) {
		gap.cpu = side.sample_id.cpu;
		while (losses->cpus.count <= gap.cpu)
			if (!pebs_array_add(&losses->cpus))
				return -ENOMEM;
		on_cpu = &losses->cpus.at[gap.cpu];
	}
	if (side.type == PERF_RECORD_LOST || side.type == PERF_RECORD_LOST_SAMPLES)
		return add_loss(losses, on_cpu, &side, gap);
	return add_pause(losses, on_cpu, &side, gap.cause);
}

static int finish(struct pebs_losses *losses, struct pebs_loss_counts *counts)
{
	int err = 0;

	/* The totals of the next recording repeat only its own overflows. */
	counts->overflowed = MAX(counts->overflowed, counts->lost[SIMPLE_PEBS_LOST_RING_FULL]);
	counts->lost[SIMPLE_PEBS_LOST_RING_FULL] = counts->overflowed;
	for (unsigned int cause = 0; !err && cause < SIMPLE_PEBS_MAX_CAUSES; cause++)
		err = end_pause(losses, counts, cause, 0);
	return err;
}

int pebs_losses_finish(struct pebs_losses *losses)
{
	int err = finish(losses, &losses->total);

	for (size_t cpu = 0; !err && cpu < losses->cpus.count; cpu++)
		err = finish(losses, &losses->cpus.at[cpu]);
	return err;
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
	case PEBS_RECORD_BOUNDARY:
		/* A pause may go on in the next file of a capture. */
		return record->misc & PEBS_MISC_SAME_CAPTURE ? 0 : pebs_losses_finish(losses);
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
	uint64_t ring_full = counts->lost[SIMPLE_PEBS_LOST_RING_FULL];

	/* Both tell of the same samples, but either may be missing. */
	return sum(counts->lost) - ring_full + MAX(ring_full, counts->overflowed);
}

uint64_t pebs_pauses(const struct pebs_loss_counts *counts)
{
	return sum(counts->pauses);
}

uint64_t pebs_paused_ns(const struct pebs_loss_counts *counts)
{
	return sum(counts->paused_ns);
}
