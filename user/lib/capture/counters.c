// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Names counters as sampled events are named, and takes the sampling out of them. */
#include <stdlib.h>

#include "capture/counters.h"
#include "capture/source.h"

/* Sampling needs stand-ins for these two, which few counters can take. */
static void drop_stand_in(struct pebs_variant *variant, const struct pebs_core *core)
{
	if (!variant->config)
		return;
	if (variant->config == core->portable[PEBS_CYCLES])
		variant->config = PEBS_PLAIN_CYCLES;
	else if (variant->config == core->portable[PEBS_INSTRUCTIONS])
		variant->config = PEBS_PLAIN_INSTRUCTIONS;
}

static void make_plain(struct pebs_sampled_event *counter, const struct pebs_chip *chip)
{
	struct perf_event_attr *attr = &counter->event.attr;

	attr->sample_period = attr->freq = attr->precise_ip = 0;
	for (unsigned int type = 0; type < chip->count && counter->on_core; type++)
		drop_stand_in(&counter->on[type], &chip->types[type].core);
}

int pebs_capture_counters_choose(struct pebs_capture *capture)
{
	const struct pebs_capture_options no_fields = {};
	struct pebs_sampled_events *counters = &capture->counters;
	int err;

	if (!capture->options.counters)
		return 0;
	err = pebs_sampled_add(counters, &capture->chip, capture->options.counters, &no_fields);
	if (err || !counters->count)
		return err;
	for (size_t i = 0; i < counters->count; i++)
		make_plain(&counters->at[i], &capture->chip);
	capture->counts = calloc(counters->count, sizeof(*capture->counts));
	return capture->counts ? 0 : pebs_no_memory();
}

int pebs_capture_counters_read(struct pebs_capture *capture)
{
	int err;

	if (!capture->counters.count)
		return 0;
	for (size_t i = 0; i < capture->counters.count; i++)
		capture->counts[i] = (struct pebs_count){ .state = PEBS_COUNT_NEVER_RAN };
	err = capture->source->read_counters(capture, capture->counts);
	for (size_t i = 0; i < capture->counters.count; i++)
		capture->counts[i].value = capture->counts[i].raw;
	return err;
}

void pebs_capture_counters_free(struct pebs_capture *capture)
{
	pebs_sampled_free(&capture->counters);
	free(capture->counts);
}
