// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Settles for what perf has here, and for what this user may sample, and says so. */
#include "capture/counters.h"
#include "capture/options.h"
#include "capture/perf-choice.h"
#include "perf/features.h"
#include "perf/perf.h"
#include "perf/user-only.h"

/* Other failures, such as a PMU that is busy, are for the user to hear of. */
static bool lacks_precise_event(const struct pebs_capture *capture)
{
	struct perf_event_attr attr = pebs_sampled_attr(capture->events.at, 0);
	int err;

	attr.exclude_kernel = 1;
	err = pebs_perf_try(attr);
	return err == -ENOENT || err == -ENODEV || err == -EOPNOTSUPP || err == -EINVAL;
}

/* Returns 1 if it had to fall back on the timer. */
static int choose_events(struct pebs_capture *capture)
{
	bool named = capture->options.nr_events;
	int err;

	if (named || capture->chip.precise) {
		err = pebs_options_choose_events(capture, pebs_sampled_default(&capture->chip));
		if (err || named || !lacks_precise_event(capture))
			return err;
	}
	return pebs_options_choose_events(capture, "cpu-clock") ?: 1;
}

/* Returns 1 if any event had to. */
static int keep_to_user_code(struct pebs_sampled_events *events)
{
	int changed = 0;

	for (size_t i = 0; i < events->count; i++) {
		struct pebs_event *event = &events->at[i].event;

		if (!pebs_user_only_may_apply(event))
			continue;
		if (!changed && !pebs_user_only_is_forced())
			return 0;
		if (pebs_user_only_apply(event))
			return -ENOMEM;
		changed = 1;
	}
	return changed;
}

static int check_fields(uint64_t fields)
{
	/* The others are in every kernel, or need more than their bit. */
	uint64_t recent = fields & ~(PERF_SAMPLE_CGROUP - 1), missing = 0;
	char names[256];

	for (; recent; recent &= recent - 1)
		if (!pebs_features_fields(recent & -recent))
			missing |= recent & -recent;
	if (missing)
		return pebs_fail(-EOPNOTSUPP, "this kernel's perf lacks the sample field %s",
				 pebs_options_name_fields(missing, names, sizeof(names)));
	if ((fields & PERF_SAMPLE_PHYS_ADDR) && pebs_user_only_is_forced())
		return pebs_fail(
			-EACCES,
			"physical addresses need root, CAP_PERFMON, or 'sysctl kernel.perf_event_paranoid=1'");
	return 0;
}

static int check_options(struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;
	bool has_tracepoint = false;

	for (size_t i = 0; i < capture->events.count; i++)
		has_tracepoint |= capture->events.at[i].event.attr.type == PERF_TYPE_TRACEPOINT;
	if ((capture->common.sample_type & PERF_SAMPLE_RAW) && !has_tracepoint)
		return pebs_fail(-EOPNOTSUPP,
				 "only the driver gives the time-stamp counter and the "
				 "hardware's record: see 'pebs doctor'");
	if (options->cpu_share_ppm)
		return pebs_fail(
			-EOPNOTSUPP,
			"only the driver can hold a share of CPU time: use -F, or see 'pebs doctor'");
	if (options->buffer_size || options->budget_percent)
		return pebs_capture_note(capture, "perf ignores the buffer size and the budget");
	return 0;
}

/* One line, which the recording keeps too. */
static int explain(struct pebs_capture *capture, const char *reason, bool timer, bool user_only)
{
	char why[256];

	if (!reason && !timer && !user_only)
		return 0;
	snprintf(why, sizeof(why), "%s%s%s%s%s", reason ?: "", reason && timer ? ", and " : "",
		 timer ? "perf has no precise event here" : "",
		 user_only && (reason || timer) ? "; " : "",
		 user_only ? "kernel.perf_event_paranoid allows only user code" : "");
	return pebs_capture_note(capture, "sampling %s%s through perf: %s",
				 capture->events.at[0].event.name,
				 capture->events.count > 1 ? " and the rest" : "", why) ?:
		       pebs_stream_set_fact(&capture->stream, "source_reason", "%s", why);
}

int pebs_perf_choice_make(struct pebs_capture *capture, const char *reason)
{
	int timer, user_only, err;

	pebs_chip_from_perf(&capture->chip, &capture->cpus);
	timer = choose_events(capture);
	if (timer < 0)
		return timer;
	user_only = keep_to_user_code(&capture->events);
	if (user_only < 0)
		return user_only;
	err = explain(capture, reason, timer, user_only) ?: pebs_options_choose_fields(capture);
	if ((capture->common.sample_type & PERF_SAMPLE_WEIGHT_STRUCT) &&
	    !pebs_features_weight_struct())
		capture->common.sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	err = err ?: check_fields(capture->common.sample_type) ?: check_options(capture);
	err = err ?: pebs_capture_counters_choose(capture) ?: keep_to_user_code(&capture->counters);
	return MIN(err, 0);
}
