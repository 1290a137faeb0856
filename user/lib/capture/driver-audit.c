// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sums the driver's totals by event, and explains any silence. */
#include <inttypes.h>
#include <stdlib.h>

#include "capture/driver-audit.h"

/* A task that ran this long has retired something, in the kernel and out of it. */
#define SURE_TO_RETIRE_NS (10 * NSEC_PER_MSEC)

struct pebs_audit_event {
	struct pebs_tally tally;
	bool must_occur;
};

int pebs_audit_begin(struct pebs_audit *audit, struct pebs_capture *capture, bool is_shared)
{
	*audit = (struct pebs_audit){
		.capture = capture,
		.is_shared = is_shared,
		.events = calloc(capture->events.count, sizeof(*audit->events)),
	};
	return audit->events ? 0 : pebs_no_memory();
}

void pebs_audit_end(struct pebs_audit *audit)
{
	free(audit->events);
}

/* Instructions, cycles and all uops, in a mode that the sampled tasks are sure to enter. */
static bool must_occur(const struct pebs_capture *capture, const struct simple_pebs_event *event)
{
	static const uint64_t codes[] = {
		0x003c, 0x00c0, 0x01c0, 0x108000c0, 0x108001c0, 0x108001c2
	};

	if (event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_USER ||
	    (event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL && !capture->on_exec))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (event->config == codes[i])
			return true;
	return event->counter >= SIMPLE_PEBS_FIXED(0);
}

/* Once a period has been shortened, what is pending can exceed it without any fault. */
static uint64_t overdue(const struct pebs_capture *capture, const struct simple_pebs_stats *stats,
			unsigned int index, uint64_t first_period)
{
	uint64_t period = stats->periods[index] ?: first_period;
	uint64_t periods = stats->pending[index] / period;

	return period == first_period && !capture->has_new_period ? periods :
								    MIN(periods, stats->unwritten);
}

void pebs_audit_add(struct pebs_audit *audit, int cpu, const struct pebs_plan *plan,
		    const struct simple_pebs_stats *stats)
{
	if (stats->pauses[SIMPLE_PEBS_PAUSE_PMU_LOST] && audit->is_shared)
		pebs_warn(
			"CPU %d paused for %.3f s: perf had no counter for us, or ran a precise event that cannot run beside ours",
			cpu, (double)stats->paused_ns[SIMPLE_PEBS_PAUSE_PMU_LOST] / NSEC_PER_SEC);
	else if (stats->pauses[SIMPLE_PEBS_PAUSE_PMU_LOST])
		pebs_warn("CPU %d stopped sampling early: it refused a setting of its PMU", cpu);
	audit->stalls += stats->pauses[SIMPLE_PEBS_PAUSE_STALLED];
	audit->stalled_ns += stats->paused_ns[SIMPLE_PEBS_PAUSE_STALLED];
	audit->repairs += stats->repairs;
	audit->unattributed |=
		stats->lost[SIMPLE_PEBS_LOST_AMBIGUOUS] || stats->lost[SIMPLE_PEBS_LOST_MALFORMED];

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct simple_pebs_event *planned = &plan->events[i];
		struct pebs_audit_event *event;

		if (!planned->period)
			continue;
		event = &audit->events[planned->id - 1];
		event->tally.has_run |= stats->counting_ns > 0;
		event->tally.taken += stats->samples[i];
		event->tally.events +=
			stats->counts[i] ?: stats->samples[i] * planned->period + stats->pending[i];
		event->tally.due +=
			stats->samples[i] + overdue(audit->capture, stats, i, planned->period);
		event->must_occur |= stats->counting_ns > SURE_TO_RETIRE_NS &&
				     must_occur(audit->capture, planned);
	}
}

static int judge_event(const struct pebs_audit *audit, unsigned int index)
{
	const struct pebs_audit_event *event = &audit->events[index];
	const struct pebs_tally *tally = &event->tally;
	struct pebs_capture *capture = audit->capture;
	const char *name = capture->events.at[index].event.name;
	bool in_guest = capture->chip.types[0].info.flags & SIMPLE_PEBS_INFO_GUEST;

	if (!tally->events && event->must_occur && !audit->stalls)
		return pebs_fail(
			-EIO, "the hardware wrote nothing: the counter of %s never moved%s", name,
			in_guest ? ", as the host keeps this event from its guests" :
				   "; see 'pebs doctor --self-test'");
	/* The driver counts each overflow without a record, so even a few are proof. */
	if (tally->taken < tally->due - tally->taken)
		return pebs_fail(-EIO,
				 "the hardware wrote %" PRIu64 " of the %" PRIu64
				 " samples of %s that "
				 "its counter implies: see 'pebs doctor --self-test'",
				 tally->taken, tally->due, name);
	if (!tally->events && tally->has_run && (in_guest || audit->stalls)) {
		pebs_warn("no samples of %s: it never occurred, or %s", name,
			  in_guest ? "the host gave it another counter" :
				     "only while the counter was stalled");
		return 0;
	}
	return audit->unattributed ? 0 : pebs_silence_explain(capture, index, tally);
}

int pebs_audit_judge(const struct pebs_audit *audit)
{
	int err = 0;

	for (unsigned int i = 0; i < audit->capture->events.count && !err; i++)
		err = judge_event(audit, i);
	if (!err && audit->stalls)
		pebs_warn("sampling stalled %" PRIu64 " time%s, for at most %.3f s in all: %s",
			  audit->stalls, audit->stalls == 1 ? "" : "s",
			  (double)audit->stalled_ns / NSEC_PER_SEC,
			  audit->repairs ? "something else changed the PMU's registers" :
					   "a counter overflowed without a record");
	return err;
}
