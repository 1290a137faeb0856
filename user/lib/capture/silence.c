// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tells an event that is rare from hardware that is silent, by what the counter saw. */
#include <inttypes.h>

#include "capture/silence.h"

/* A sample can be under way when the counter stops, so a few that are missing prove nothing. */
#define MIN_DUE 10

static bool is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

static void explain_idle(const struct pebs_capture *capture, const char *name)
{
	char cpus[128];

	if (capture->pid)
		pebs_warn("no samples of %s: the task never ran on CPU%s %s", name,
			  pebs_cpus_count(&capture->cpus) == 1 ? "" : "s",
			  pebs_cpus_format(&capture->cpus, cpus, sizeof(cpus)));
	else if (capture->scope.cgroup)
		pebs_warn("no samples of %s: no task of the cgroup ran", name);
	else
		pebs_warn("no samples of %s: its counter was never on", name);
}

static void explain_rare(const struct pebs_event *event, uint64_t count)
{
	const struct perf_event_attr *attr = &event->attr;
	const char *advice = attr->freq ? "raise the frequency" : "lower -c";

	if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
		pebs_warn("no samples of %s: too little%s code ran in %.3f ms: %s", event->name,
			  attr->exclude_kernel ? " user" :
			  attr->exclude_user   ? " kernel" :
						 "",
			  (double)count / NSEC_PER_MSEC, advice);
	else
		pebs_warn("no samples of %s: it occurred only %" PRIu64 " time%s: %s", event->name,
			  count, count == 1 ? "" : "s", advice);
}

int pebs_silence_explain(struct pebs_capture *capture, unsigned int index,
			 const struct pebs_tally *tally)
{
	const struct pebs_event *event = &capture->events.at[index].event;
	bool is_short = tally->due >= MIN_DUE && tally->taken < tally->due / 2;

	if (is_short && !tally->taken)
		return pebs_fail(-EIO,
				 "the hardware wrote nothing, although %s occurred %" PRIu64
				 " times: see 'pebs doctor --self-test'",
				 event->name, tally->events);
	if (is_short)
		pebs_warn("the hardware wrote only %" PRIu64 " samples of %s, where its counter "
			  "implies %" PRIu64 ": see 'pebs doctor --self-test'",
			  tally->taken, event->name, tally->due);
	else if (tally->taken || is_dummy(&event->attr))
		return 0;
	else if (!tally->has_run)
		explain_idle(capture, event->name);
	else if (!tally->events)
		pebs_warn("no samples of %s: the event never occurred", event->name);
	else
		explain_rare(event, tally->events);
	return 0;
}
