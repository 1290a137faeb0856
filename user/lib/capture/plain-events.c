// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A capture's events as plain counters, against which its samples can be checked. */
#include "capture/open.h"

/* A PMU that serves several core types needs its event only once. */
static bool is_new_variant(const struct pebs_sampled_event *sampled, unsigned int type)
{
	for (unsigned int earlier = 0; earlier < type; earlier++)
		if (sampled->on[earlier].present &&
		    sampled->on[earlier].type == sampled->on[type].type &&
		    sampled->on[earlier].config == sampled->on[type].config)
			return false;
	return sampled->on[type].present;
}

/* Pinned, so that a count is either whole or missing. */
static int add_plain_event(struct pebs_events **events, const struct pebs_sampled_event *sampled,
			   unsigned int type)
{
	const struct perf_event_attr plain = {
		.size = sizeof(plain),
		.type = sampled->on[type].type,
		.config = sampled->on[type].config,
		.config1 = sampled->on[type].config1,
		.exclude_user = sampled->event.attr.exclude_user,
		.exclude_kernel = sampled->event.attr.exclude_kernel,
		.pinned = true,
	};

	return pebs_events_add(events, sampled->event.name, &plain);
}

int pebs_capture_plain_events(struct pebs_stream *stream, struct pebs_events **events)
{
	const struct pebs_capture *capture = pebs_capture_of(stream);
	int err = 0;

	if (!capture)
		return pebs_fail(-EINVAL, "this stream is no capture");
	for (size_t i = 0; i < capture->events.count; i++)
		for (unsigned int type = 0; type < PEBS_MAX_CORE_TYPES && !err; type++)
			if (is_new_variant(&capture->events.at[i], type))
				err = add_plain_event(events, &capture->events.at[i], type);
	return err;
}
