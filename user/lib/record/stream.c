// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading a stream, whoever produces it. */
#include <stdlib.h>

#include "base/abi.h"
#include "base/error.h"
#include "record/stream.h"

int pebs_stream_read(struct pebs_stream *stream, const void **records, size_t *bytes)
{
	int result;

	*records = "";
	*bytes = 0;
	stream->plain_batch = NULL;
	if (stream->ended)
		return 0;
	result = stream->ops->read(stream, records, bytes);
	stream->ended = !result;
	return result;
}

const struct pebs_stream_event *pebs_stream_side_event(const struct pebs_stream *stream,
						       const struct perf_event_header *record)
{
	const struct pebs_stream_event *first = stream->events.at[0];
	size_t from_end = first->layout.trailer_id;
	uint64_t id;

	if (stream->events.count == 1 || !from_end || from_end >= record->size)
		return first;
	id = pebs_sample_word(record, record->size - from_end);
	return pebs_stream_find_id(stream, id) ?: first;
}

/* Fills all of @sample. A memset() of this size would be a string instruction, slow to start. */
static inline void pick_plain(const struct pebs_stream_event *event,
			      const struct perf_event_header *record, struct pebs_sample *sample)
{
	const struct pebs_layout *layout = &event->layout;
	uint64_t weights = pebs_sample_word(record, layout->weight) & ~layout->weight_mask;
	const size_t step = 16;

#pragma GCC unroll 16
	for (size_t at = offsetof(struct pebs_sample, stream_id); at < sizeof(*sample); at += step)
		memset((char *)sample + at, 0, MIN(step, sizeof(*sample) - at));
	pebs_sample_pick(layout, record, sample);
	sample->event = event->index;
	sample->id = pebs_sample_word(record, layout->id);
	sample->weight2 = weights >> 32;
	sample->weight3 = weights >> 48;
}

static inline bool is_plain(const struct pebs_stream_event *event,
			    const struct perf_event_header *record,
			    const struct pebs_sample *sample)
{
	return event && event->layout.is_plain && record->size >= event->layout.min_size &&
	       sample->size == sizeof(*sample);
}

int pebs_stream_sample(const struct pebs_stream *stream, const struct perf_event_header *record,
		       struct pebs_sample *sample)
{
	const struct pebs_stream_event *event = pebs_stream_event_of(stream, record);
	int err;

	if (!event)
		return pebs_fail(-EBADMSG, "a sample belongs to no known event");
	if (record->type == PERF_RECORD_SAMPLE && is_plain(event, record, sample)) {
		pick_plain(event, record, sample);
		return 0;
	}
	err = pebs_sample_parse(&event->attr, record, sample);
	if (!err)
		sample->event = event->index;
	return err;
}

int pebs_stream_side(const struct pebs_stream *stream, const struct perf_event_header *record,
		     struct pebs_side *side)
{
	const struct pebs_stream_event *event = pebs_stream_side_event(stream, record);
	struct pebs_side ours;
	int err = pebs_side_decode(&event->attr, record, &ours);

	ours.event = event->index;
	return err ?: pebs_copy_out(side, &ours, sizeof(ours));
}

/* Returns 1, or 0 once the run is used up. */
static int next_in_run(struct pebs_stream *stream, const struct simple_pebs_ips *run,
		       struct pebs_sample *sample)
{
	struct pebs_sample ours;

	if (stream->next_in_run == pebs_ips_count(run)) {
		stream->next_in_run = 0;
		return 0;
	}
	pebs_sample_from_run(&stream->events.at[0]->layout, run, stream->next_in_run++, &ours);
	return pebs_copy_out(sample, &ours, sizeof(ours)) ?: 1;
}

static int next_in_batch(struct pebs_stream *stream, struct pebs_sample *sample)
{
	while (stream->next != stream->batch_end) {
		const struct perf_event_header *record = (const void *)stream->next;

		if (record->type == SIMPLE_PEBS_RECORD_IPS) {
			int result = next_in_run(stream, (const void *)record, sample);

			if (result)
				return result;
		}
		stream->next += record->size;
		if (record->type == PERF_RECORD_SAMPLE)
			return pebs_stream_sample(stream, record, sample) ?: 1;
	}
	return 0;
}

static __attribute__((noinline)) int next_of_any_kind(struct pebs_stream *stream,
						      struct pebs_sample *sample)
{
	for (;;) {
		int result = next_in_batch(stream, sample);
		const void *records;
		size_t bytes;

		if (result)
			return result;
		result = pebs_stream_read(stream, &records, &bytes);
		if (result <= 0)
			return result;
		if (bytes) {
			stream->next = records;
			stream->batch_end = stream->next + bytes;
		}
	}
}

int pebs_stream_next(struct pebs_stream *stream, struct pebs_sample *sample)
{
	const struct perf_event_header *record = (const void *)stream->next;
	const struct pebs_stream_event *event;

	if (unlikely(stream->next == stream->batch_end || record->type != PERF_RECORD_SAMPLE))
		return next_of_any_kind(stream, sample);
	event = pebs_stream_event_of(stream, record);
	if (unlikely(!is_plain(event, record, sample)))
		return next_of_any_kind(stream, sample);
	stream->next += record->size;
	pick_plain(event, record, sample);
	return 1;
}

double pebs_stream_progress(const struct pebs_stream *stream)
{
	return stream->ops->progress ? stream->ops->progress(stream) : -1;
}

void pebs_stream_forget(struct pebs_stream *stream)
{
	for (size_t i = 0; i < stream->events.count; i++) {
		free(stream->events.at[i]->name);
		free(stream->events.at[i]->ids.at);
		free(stream->events.at[i]);
	}
	for (size_t i = 0; i < stream->facts.count; i++) {
		free(stream->facts.at[i].key);
		free(stream->facts.at[i].value);
	}
	for (size_t i = 0; i < stream->build_ids.count; i++)
		free(stream->build_ids.at[i]);
	pebs_hash_clear(&stream->build_id_by_path, NULL);
	free(stream->events.at);
	free(stream->facts.at);
	free(stream->build_ids.at);
	free(stream->slots);
	for (size_t i = 0; i < PEBS_STREAM_FEATURES; i++)
		free(stream->features[i].at);
	*stream = (struct pebs_stream){ .ops = stream->ops, .inputs = stream->inputs };
}

void pebs_stream_close(struct pebs_stream *stream)
{
	if (!stream)
		return;
	pebs_stream_forget(stream);
	free(stream->inputs.at);
	stream->ops->close(stream);
}
