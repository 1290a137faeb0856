// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reads the records of a perf.data. Stretches of sound records go out in place. The perf tool's
 * own records are used up here, all but the ends of rounds and of recordings.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "file/perf-reader.h"

#define HEADER_SIZE sizeof(struct perf_event_header)

static bool is_packet(uint32_t type)
{
	return type == PEBS_RECORD_COMPRESSED || type == PEBS_RECORD_COMPRESSED2;
}

/* Whether a whole record, which may be unaligned, goes out to the stream's consumer. */
static bool is_for_consumer(const void *record)
{
	struct perf_event_header header;
	struct pebs_cursor body;

	memcpy(&header, record, HEADER_SIZE);
	if (header.type != PEBS_RECORD_BOUNDARY)
		return header.type < PEBS_RECORD_TOOL_START ||
		       header.type == PEBS_RECORD_FINISHED_ROUND;
	body = pebs_cursor_on((const char *)record + HEADER_SIZE, header.size - HEADER_SIZE);
	return header.size == PEBS_MIN_NOTE_SIZE && pebs_take_u64(&body) == PEBS_NOTE_BOUNDARY;
}

/* The header at the window's start, which may be unaligned; zeros if it is not all there. */
static struct perf_event_header next_header(const struct pebs_window *window)
{
	struct perf_event_header header = { 0 };

	if (window->left >= HEADER_SIZE)
		memcpy(&header, window->at, HEADER_SIZE);
	return header;
}

static bool has_record(const struct pebs_window *window)
{
	return window->left >= HEADER_SIZE && window->left >= next_header(window).size;
}

static int stop_at_damage(struct pebs_perf_reader *reader)
{
	reader->damaged_at = pebs_input_offset(reader->input);
	reader->done = true;
	return 0;
}

/* Unpacks until a record is whole or the packet is used up. */
static int unpack(struct pebs_perf_reader *reader)
{
	struct pebs_window *window = &reader->unpacked;

	while (reader->unpacking && !has_record(window)) {
		size_t room = pebs_window_compact(window);
		ssize_t got = pebs_inflate(reader->inflater, &reader->packet,
					   window->buffer + window->left, room);

		if (got == -EBADMSG)
			return stop_at_damage(reader);
		if (got < 0)
			return got;
		window->left += got;
		reader->unpacking = got;
	}
	return 0;
}

static int fetch(struct pebs_perf_reader *reader)
{
	struct pebs_input *input = reader->input;
	uint64_t offset = pebs_input_offset(input);
	int err;

	if (offset >= reader->data_end) {
		reader->done = true;
		return 0;
	}
	err = pebs_input_fill(input, HEADER_SIZE);
	if (!err && pebs_window_starts_with(&input->window, PEBS_PERF_MAGIC)) {
		reader->cut |= offset < reader->least_end || reader->data_end != UINT64_MAX;
		reader->follower = offset;
		reader->done = true;
		return 0;
	}
	if (!err)
		err = pebs_input_fill(input, next_header(&input->window).size);
	if (err)
		return err;
	if (!has_record(&input->window)) {
		reader->cut |= input->window.left || offset < reader->least_end;
		reader->done = true;
	} else if (next_header(&input->window).size > reader->data_end - offset) {
		stop_at_damage(reader);
	}
	return 0;
}

/* Finds the window that starts with the next record, whole. Returns 1, or 0 at the end. */
static int find_record(struct pebs_perf_reader *reader, struct pebs_window **window)
{
	int err = reader->done ? 0 : unpack(reader);

	*window = reader->unpacking ? &reader->unpacked : &reader->input->window;
	if (!err && !reader->done && !reader->unpacking)
		err = fetch(reader);
	if (err || reader->done)
		return err;
	return next_header(*window).size < HEADER_SIZE ? stop_at_damage(reader) : 1;
}

/* The packet stays in the input's window, which does not move until it has been unpacked. */
static int start_packet(struct pebs_perf_reader *reader, uint32_t type, struct pebs_cursor body)
{
	if (type == PEBS_RECORD_COMPRESSED2) {
		uint64_t size = pebs_take_u64(&body);

		if (body.overrun || size > body.left)
			return stop_at_damage(reader);
		body.left = size;
	}
	if (!reader->inflater) {
		reader->inflater = pebs_inflater_new(PEBS_CODEC_ZSTD);
		if (!reader->inflater || pebs_window_init(&reader->unpacked))
			return -ENOMEM;
	}
	reader->packet = body;
	reader->unpacking = true;
	return 0;
}

/* Two types are followed by bytes that their size does not count. */
static int read_payload(struct pebs_perf_reader *reader, uint32_t type, struct pebs_cursor body)
{
	int err;

	if (type == PEBS_RECORD_AUXTRACE) {
		reader->stream->skipped_trace = true;
		err = pebs_input_take(reader->input, NULL, pebs_take_u64(&body));
	} else {
		err = pebs_perf_read_feature(reader, PEBS_FEATURE_TRACING_DATA,
					     pebs_take_u32(&body));
	}
	if (err != -ENODATA)
		return err;
	reader->cut = true;
	reader->done = true;
	return 0;
}

/* Records find their event by an id, which must be found before the event is known. */
static int check_events(const struct pebs_stream *stream)
{
	const struct pebs_layout *first;

	if (!stream->events.count)
		return pebs_fail(-EBADMSG, "it describes no event: it is cut or damaged");
	first = &stream->events.at[0]->layout;
	for (size_t i = 1; i < stream->events.count; i++)
		if (!first->id || stream->events.at[i]->layout.id != first->id)
			return pebs_fail(-EBADMSG,
					 "it has several events, but its samples do not say which");
	return 0;
}

static int use_tool_record(struct pebs_perf_reader *reader, struct pebs_window *window)
{
	struct perf_event_header header = next_header(window);
	struct pebs_cursor body =
		pebs_cursor_on(window->at + HEADER_SIZE, header.size - HEADER_SIZE);
	bool has_payload =
		header.type == PEBS_RECORD_AUXTRACE || header.type == PEBS_RECORD_TRACING_DATA;
	int err;

	pebs_window_consume(window, header.size);
	if (reader->unpacking && (has_payload || is_packet(header.type)))
		return stop_at_damage(reader);
	if (is_packet(header.type))
		return start_packet(reader, header.type, body);
	if (has_payload)
		return read_payload(reader, header.type, body);
	err = pebs_perf_describe_record(reader, header, body);
	return err || header.type != PEBS_RECORD_ATTR ? err : check_events(reader->stream);
}

/* Checks a record that is about to go out, and counts any loss that it tells of. */
static bool admit(struct pebs_perf_reader *reader, const struct perf_event_header *record)
{
	const struct pebs_stream *stream = reader->stream;
	const struct pebs_stream_event *event;
	struct pebs_sample sample;
	struct pebs_side side;

	if (likely(record->type == PERF_RECORD_SAMPLE)) {
		event = pebs_stream_event_of(stream, record);
		if (!event || record->size < event->layout.min_size)
			return false;
		return event->layout.fixed || !pebs_sample_decode(&event->attr, record, &sample);
	}
	if (!record->type || !is_for_consumer(record))
		return false;
	event = pebs_stream_side_event(stream, record);
	return !pebs_side_decode(&event->attr, record, &side) &&
	       !pebs_losses_add(&reader->losses, stream, record);
}

/* The bytes at @start, of @room, that can go out as they are. */
static size_t sound_stretch(struct pebs_perf_reader *reader, const char *start, size_t room)
{
	const struct pebs_stream *stream = reader->stream;
	const struct pebs_layout *first = &stream->events.at[0]->layout;
	bool size_decides = stream->events.count == 1 && first->fixed;
	size_t usual_size = first->min_size, at = 0;

	while (room - at >= HEADER_SIZE) {
		const struct perf_event_header *record = (const void *)(start + at);

		/* Stepping by a constant lets the CPU run ahead of the loads. */
		if (size_decides && record->type == PERF_RECORD_SAMPLE &&
		    record->size == usual_size && usual_size <= room - at) {
			at += usual_size;
			continue;
		}
		if (record->size > room - at || !record->size || record->size % sizeof(uint64_t) ||
		    !admit(reader, record))
			break;
		at += record->size;
	}
	return at;
}

/* The size of the trailer of a record that may be unaligned. */
static size_t trailer_size(const struct pebs_stream *stream, const char *record, size_t size)
{
	const struct pebs_stream_event *event = stream->events.at[0];
	size_t from_end = event->layout.trailer_id;
	uint64_t id;

	if (from_end && from_end < size) {
		memcpy(&id, record + size - from_end, sizeof(id));
		event = pebs_stream_find_id(stream, id) ?: event;
	}
	return MIN(event->layout.trailer_size, size - HEADER_SIZE);
}

/* Copies the next record to an aligned place, padded before its trailer. Returns 1 if sound. */
static int realign(struct pebs_perf_reader *reader, struct pebs_window *window)
{
	struct perf_event_header header = next_header(window);
	struct pebs_batch *copy = &reader->aligned;
	const char *record = window->at;
	size_t tail = 0;

	pebs_window_consume(window, header.size);
	if (header.size > PEBS_MAX_RECORD_SIZE)
		return 0;
	if (header.type != PERF_RECORD_SAMPLE)
		tail = trailer_size(reader->stream, record, header.size);
	copy->size = 0;
	pebs_put(copy, record, header.size - tail);
	pebs_put(copy, NULL, -(size_t)header.size % sizeof(uint64_t));
	pebs_put(copy, record + header.size - tail, tail);
	return pebs_record_end(copy, 0) ?: admit(reader, (const void *)copy->at);
}

/* Returns 1 with a batch from the window's start, or 0 after dropping the record there. */
static int give(struct pebs_perf_reader *reader, struct pebs_window *window, const void **records,
		size_t *bytes)
{
	bool is_aligned = (uintptr_t)window->at % sizeof(uint64_t) == 0;
	size_t room = window->left;
	int result;

	if (!reader->unpacking)
		room = MIN(room, reader->data_end - pebs_input_offset(reader->input));
	*records = window->at;
	*bytes = is_aligned ? sound_stretch(reader, window->at, room) : 0;
	if (*bytes) {
		pebs_window_consume(window, *bytes);
		return 1;
	}
	result = realign(reader, window);
	if (result > 0) {
		*records = reader->aligned.at;
		*bytes = reader->aligned.size;
	} else if (!result) {
		reader->malformed++;
	}
	return result;
}

/* Uses up records until one is for the consumer. Returns as find_record() does. */
static int advance(struct pebs_perf_reader *reader, struct pebs_window **window)
{
	for (;;) {
		int result = find_record(reader, window);

		if (result <= 0 || is_for_consumer((*window)->at))
			return result;
		result = use_tool_record(reader, *window);
		if (result)
			return result;
	}
}

/* perf keeps no totals, and neither does a recorder that was killed. */
static int supply_total(struct pebs_stream *stream, const char *key, uint64_t total)
{
	return pebs_stream_fact(stream, key) ? 0 :
					       pebs_stream_set_fact(stream, key, "%" PRIu64, total);
}

int pebs_perf_reader_total(struct pebs_perf_reader *reader)
{
	const struct pebs_loss_counts *total = &reader->losses.total;
	int err = supply_total(reader->stream, "lost", pebs_lost_samples(total));

	return err ?: supply_total(reader->stream, "throttles", pebs_pauses(total));
}

int pebs_perf_reader_read(struct pebs_perf_reader *reader, const void **records, size_t *bytes)
{
	for (;;) {
		struct pebs_window *window;
		int result = advance(reader, &window);

		if (result <= 0)
			return result;
		result = give(reader, window, records, bytes);
		if (result)
			return result;
	}
}

int pebs_perf_reader_open(struct pebs_perf_reader *reader, struct pebs_input *input,
			  struct pebs_stream *stream)
{
	struct pebs_window *window;
	int result;

	*reader = (struct pebs_perf_reader){
		.stream = stream,
		.input = input,
		.data_end = UINT64_MAX,
	};
	result = pebs_perf_read_header(reader) ?: advance(reader, &window);
	return result < 0 ? result : check_events(stream);
}

void pebs_perf_reader_continue(struct pebs_perf_reader *reader)
{
	struct pebs_perf_reader next = {
		.stream = reader->stream,
		.input = reader->input,
		.data_end = UINT64_MAX,
		.losses = reader->losses,
		.has_parts = true,
	};

	reader->losses.cpus.at = NULL;
	pebs_perf_reader_close(reader);
	*reader = next;
}

void pebs_perf_reader_warn(const struct pebs_perf_reader *reader)
{
	const char *name = reader->input->name;
	bool cut = reader->cut || reader->input->broken || reader->unpacked.left;
	bool unfinished = reader->unfinished || (reader->is_ours && !reader->saw_end);

	reader->stream->incomplete |= reader->damaged_at || cut || unfinished;
	if (reader->damaged_at)
		pebs_warn("%s is damaged at byte %" PRIu64 "; using the records before that", name,
			  reader->damaged_at);
	else if (cut)
		pebs_warn("%s is cut short; using the records that are whole", name);
	else if (unfinished)
		pebs_warn("%s is unfinished, as when its recorder is killed; using what it has",
			  name);
	if (reader->malformed)
		pebs_warn("%s: left out %" PRIu64
			  " records that are malformed or of no known event",
			  name, reader->malformed);
}

void pebs_perf_reader_close(struct pebs_perf_reader *reader)
{
	pebs_inflater_free(reader->inflater);
	free(reader->unpacked.buffer);
	free(reader->aligned.at);
	free(reader->losses.cpus.at);
	memset(reader, 0, sizeof(*reader));
}
