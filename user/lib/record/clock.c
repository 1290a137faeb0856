// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the time in a record without decoding the rest. */
#include "record/clock.h"

void pebs_clock_update(struct pebs_clock *clock)
{
	const struct pebs_stream *stream = clock->stream;

	if (clock->nr_events == stream->events.count)
		return;
	clock->nr_events = stream->events.count;
	clock->is_stopped = stream->ordered || !stream->events.at[0]->attr.sample_id_all;
	clock->sample_time = clock->is_stopped ? 0 : stream->events.at[0]->layout.time;
	for (size_t i = 1; i < clock->nr_events; i++)
		if (stream->events.at[i]->layout.time != clock->sample_time)
			clock->sample_time = 0;
}

static uint64_t trailer_time(const struct pebs_stream *stream,
			     const struct perf_event_header *record)
{
	uint64_t time = pebs_stream_side_time(stream, record);

	return time == UINT64_MAX ? 0 : time;
}

uint64_t pebs_clock_read_any(const struct pebs_clock *clock, const struct perf_event_header *record)
{
	const struct pebs_stream_event *event;

	if (clock->is_stopped)
		return 0;
	if (record->type == SIMPLE_PEBS_RECORD_IPS)
		return ((const struct simple_pebs_ips *)record)->time;
	if (record->type != PERF_RECORD_SAMPLE)
		return trailer_time(clock->stream, record);
	event = pebs_stream_event_of(clock->stream, record);
	if (!event || event->layout.time >= record->size)
		return 0;
	return pebs_sample_word(record, event->layout.time);
}
