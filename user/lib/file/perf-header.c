// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads the parts of a perf.data that lie around its records. Any offset or size may be wrong. */
#include <stdlib.h>

#include "base/error.h"
#include "file/perf-reader.h"

/* Before it had features, the header ended at their bits. */
#define OLD_HEADER_SIZE offsetof(struct pebs_perf_header, features)
#define MAX_ATTR_SIZE	4096

static int damaged_header(const char *what)
{
	return pebs_fail(-EBADMSG, "its header is damaged: %s is impossible", what);
}

/* Goes to a part of the recording, whose offsets count from its own start. */
static int seek(struct pebs_perf_reader *reader, struct pebs_section section)
{
	uint64_t origin = reader->input->origin;

	if (section.offset > INT64_MAX - origin || section.size > INT64_MAX)
		return pebs_fail(-ENODATA, "it ends too early");
	reader->end = MAX(reader->end, origin + section.offset + section.size);
	return pebs_input_seek(reader->input, origin + section.offset);
}

static int read_ids(struct pebs_perf_reader *reader, unsigned int event, struct pebs_section ids,
		    uint64_t *total)
{
	uint64_t count = ids.size / sizeof(uint64_t);
	int err;

	if (!count)
		return 0;
	*total += count;
	if (*total > PEBS_STREAM_MAX_IDS)
		return pebs_fail(-E2BIG, "there are more than %d event ids", PEBS_STREAM_MAX_IDS);
	err = seek(reader, ids);
	for (uint64_t id; !err && count; count--) {
		err = pebs_input_take(reader->input, &id, sizeof(id));
		if (!err)
			err = pebs_stream_add_id(reader->stream, event, id);
	}
	return err;
}

static int read_attr(struct pebs_perf_reader *reader, size_t entry_size, struct pebs_section *ids)
{
	size_t size = entry_size - sizeof(*ids);
	char entry[MAX_ATTR_SIZE];
	int err = pebs_input_take(reader->input, entry, entry_size);

	if (err)
		return err;
	memcpy(ids, entry + size, sizeof(*ids));
	return pebs_perf_describe_attr(reader->stream, entry, size);
}

static int read_events(struct pebs_perf_reader *reader, const struct pebs_perf_header *header)
{
	uint64_t count, total_ids = 0;
	struct pebs_section *ids;
	int err;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(*ids) ||
	    header->attr_size > MAX_ATTR_SIZE)
		return damaged_header("the size of an event");
	count = header->attrs.size / header->attr_size;
	if (!count)
		return damaged_header("the number of events");
	if (count > PEBS_STREAM_MAX_EVENTS)
		return pebs_fail(-E2BIG, "there are more than %d events", PEBS_STREAM_MAX_EVENTS);
	ids = calloc(count, sizeof(*ids));
	if (!ids)
		return pebs_no_memory();

	err = seek(reader, header->attrs);
	for (uint64_t i = 0; !err && i < count; i++)
		err = read_attr(reader, header->attr_size, &ids[i]);
	for (uint64_t i = 0; !err && i < count; i++)
		err = read_ids(reader, i, ids[i], &total_ids);
	free(ids);
	return err;
}

int pebs_perf_read_feature(struct pebs_perf_reader *reader, unsigned int feature, uint64_t size)
{
	char *body;
	int err;

	if (size > PEBS_MAX_FEATURE_BYTES - reader->feature_bytes) {
		pebs_warn("%s: header section %u is over the limit of %d MiB, and was passed over",
			  reader->input->name, feature, PEBS_MAX_FEATURE_BYTES >> 20);
		return pebs_input_take(reader->input, NULL, size);
	}
	reader->feature_bytes += size;
	body = malloc(size + 1);
	if (!body)
		return pebs_no_memory();
	err = pebs_input_take(reader->input, body, size);
	if (!err)
		err = pebs_perf_describe_feature(reader->stream, feature,
						 pebs_cursor_on(body, size));
	free(body);
	return err;
}

static bool has_feature(const struct pebs_perf_header *header, unsigned int feature)
{
	return header->features[feature / 64] & BIT(feature % 64);
}

/* Looks past the last section for more bytes. Some writers leave a few, and tapes add zeros. */
static int find_follower(struct pebs_perf_reader *reader)
{
	uint64_t word = 0;
	int err = pebs_input_seek(reader->input, reader->end);

	if (err)
		return err;
	while (!err && !word)
		err = pebs_input_take(reader->input, &word, sizeof(word));
	if (!err)
		reader->follower = reader->end;
	return err == -ENODATA ? 0 : err;
}

static int read_features(struct pebs_perf_reader *reader, const struct pebs_perf_header *header)
{
	struct pebs_section sections[PEBS_PERF_FEATURE_BITS] = { 0 };
	int err = pebs_input_seek(reader->input, reader->data_end);

	for (unsigned int i = 0; !err && i < PEBS_PERF_FEATURE_BITS; i++)
		if (has_feature(header, i))
			err = pebs_input_take(reader->input, &sections[i], sizeof(sections[i]));
	reader->end = MAX(reader->end, pebs_input_offset(reader->input));
	for (unsigned int i = 0; !err && i < PEBS_PERF_FEATURE_BITS; i++) {
		if (!has_feature(header, i))
			continue;
		err = seek(reader, sections[i]);
		if (!err && i < PEBS_STREAM_FEATURES)
			err = pebs_perf_read_feature(reader, i, sections[i].size);
	}
	if (!err && !reader->has_parts)
		err = find_follower(reader);
	if (err != -ENODATA)
		return err;
	reader->cut = true;
	return 0;
}

/*
 * perf leaves the data's size at 0 until it ends. We keep the size up to date, and set the
 * features' bits at the end. Either way, the records of an unfinished file go on to its end.
 */
static int find_data_end(struct pebs_perf_reader *reader, const struct pebs_perf_header *header)
{
	uint64_t end = reader->input->origin + header->data.offset + header->data.size;

	reader->unfinished = !header->data.size;
	if (reader->unfinished)
		return 0;
	if (header->data.size > INT64_MAX - MIN(header->data.offset, INT64_MAX))
		return damaged_header("the size of the data");
	if (!header->features[0]) {
		reader->least_end = end;
		return 0;
	}
	reader->data_end = end;
	return read_features(reader, header);
}

static int read_file_form(struct pebs_perf_reader *reader, uint64_t header_size)
{
	struct pebs_perf_header header = { 0 };
	int err = 0;

	if (header_size < OLD_HEADER_SIZE || header_size > MAX_ATTR_SIZE)
		return damaged_header("its own size");
	/*
	 * The build ids and the events' names come after the records that need them. A compressed
	 * file seeks back by starting over, which will do for its first recording.
	 */
	if (!reader->input->seekable || reader->input->origin)
		err = pebs_input_make_plain(reader->input);
	if (!err)
		err = pebs_input_take(reader->input, &header, MIN(header_size, sizeof(header)));
	if (err)
		return err;
	if (header.data.offset < header_size)
		return damaged_header("the offset of the data");
	reader->has_parts = has_feature(&header, PEBS_FEATURE_DIR_FORMAT);
	err = read_events(reader, &header) ?: find_data_end(reader, &header);
	return err ?: seek(reader, header.data);
}

int pebs_perf_read_header(struct pebs_perf_reader *reader)
{
	struct pebs_window *window = &reader->input->window;
	int err = pebs_input_fill(reader->input, PEBS_PIPE_HEADER_SIZE);
	struct pebs_cursor in = pebs_cursor_on(window->at, window->left);
	uint64_t size;

	if (err)
		return err;
	pebs_take(&in, PEBS_PERF_MAGIC_SIZE, 1);
	size = pebs_take_u64(&in);
	if (in.overrun)
		err = -ENODATA;
	else if (size == PEBS_PIPE_HEADER_SIZE)
		pebs_window_consume(window, size);
	else
		err = read_file_form(reader, size);
	if (err == -ENODATA)
		return pebs_fail(-EBADMSG, "it is cut within its header, before any sample");
	return err;
}
