// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the header sections of a perf.data, and the records that stand for them, into facts. */
#include <stdlib.h>

#include "base/error.h"
#include "file/perf-reader.h"

int pebs_perf_describe_attr(struct pebs_stream *stream, const void *attr, size_t size)
{
	struct perf_event_attr ours = { 0 };
	int event;

	memcpy(&ours, attr, MIN(size, sizeof(ours)));
	event = pebs_stream_add_event(stream, &ours, NULL);
	return MIN(event, 0);
}

static const char *take_counted_string(struct pebs_cursor *in)
{
	return pebs_take_string(in, pebs_take_u32(in));
}

static int describe_build_id(struct pebs_stream *stream, uint16_t misc, struct pebs_cursor in)
{
	uint16_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const uint8_t *id;
	const char *path;

	pebs_take_u32(&in); /* the pid of a guest */
	id = pebs_take(&in, PEBS_BUILD_ID_ROOM, 1);
	path = pebs_take_string(&in, in.left);
	if (!id || in.overrun || (mode != PERF_RECORD_MISC_KERNEL && mode != PERF_RECORD_MISC_USER))
		return 0;
	return pebs_stream_add_build_id(stream, path, mode, id,
					misc & PEBS_MISC_BUILD_ID_SIZE ? id[PEBS_BUILD_ID_SIZE] :
									 PEBS_BUILD_ID_SIZE);
}

static int describe_build_ids(struct pebs_stream *stream, struct pebs_cursor in)
{
	int err = 0;

	while (!err && in.left) {
		uint16_t misc, size;
		const char *body;

		pebs_take_u32(&in);
		misc = pebs_take_u16(&in);
		size = pebs_take_u16(&in) - sizeof(struct perf_event_header);
		body = pebs_take(&in, size, 1);
		if (body)
			err = describe_build_id(stream, misc, pebs_cursor_on(body, size));
	}
	return err;
}

static int describe_events(struct pebs_stream *stream, struct pebs_cursor in)
{
	uint32_t count = pebs_take_u32(&in);
	uint32_t attr_size = pebs_take_u32(&in);
	int err = 0;

	for (uint32_t i = 0; !err && i < count && i < stream->events.count; i++) {
		const struct pebs_stream_event *event = NULL;
		const char *name;
		uint32_t nr_ids;

		pebs_take(&in, attr_size, 1);
		nr_ids = pebs_take_u32(&in);
		name = take_counted_string(&in);
		if (nr_ids) {
			event = pebs_stream_find_id(stream, pebs_take_u64(&in));
			pebs_take(&in, nr_ids - 1, sizeof(uint64_t));
		}
		if (in.overrun)
			break;
		if (*name)
			err = pebs_stream_name_event(stream, event ? event->index : i, name);
	}
	return err;
}

/* Of the recorder's command line, the part after any "--" is the command that it sampled. */
static int describe_command(struct pebs_stream *stream, struct pebs_cursor in)
{
	char line[PEBS_STREAM_MAX_TEXT] = "";
	bool past_options = false;
	size_t used = 0;

	for (uint32_t left = pebs_take_u32(&in); left && used < sizeof(line); left--) {
		const char *word = take_counted_string(&in);

		if (in.overrun)
			break;
		if (!past_options && left > 1 && !strcmp(word, "--")) {
			past_options = true;
			used = 0;
			continue;
		}
		used += snprintf(line + used, sizeof(line) - used, "%s%s", used ? " " : "", word);
	}
	return used ? pebs_stream_set_fact(stream, "command", "%s", line) : 0;
}

static int keep_feature(struct pebs_stream *stream, unsigned int feature, struct pebs_cursor in)
{
	struct pebs_batch *kept = &stream->features[feature];

	kept->size = 0;
	pebs_put(kept, in.at, in.left);
	return kept->err;
}

int pebs_perf_describe_feature(struct pebs_stream *stream, uint64_t feature, struct pebs_cursor in)
{
	const char *key, *value;

	switch (feature) {
	case PEBS_FEATURE_TRACING_DATA:
		return keep_feature(stream, feature, in) ?:
							   pebs_perf_tracing_name_events(stream, in);
	case PEBS_FEATURE_BUILD_ID:
		return describe_build_ids(stream, in);
	case PEBS_FEATURE_EVENT_DESC:
		return describe_events(stream, in);
	case PEBS_FEATURE_CMDLINE:
		return keep_feature(stream, feature, in) ?: describe_command(stream, in);
	case PEBS_FEATURE_AUXTRACE:
	case PEBS_FEATURE_STAT:
	case PEBS_FEATURE_DIR_FORMAT:
	case PEBS_FEATURE_COMPRESSED:
		return 0; /* these tell of things that our streams do not carry */
	default:
		break;
	}
	if (!feature || feature >= PEBS_STREAM_FEATURES)
		return 0;
	key = pebs_feature_fact(feature);
	if (!key)
		return keep_feature(stream, feature, in);
	value = take_counted_string(&in);
	return *value ? pebs_stream_set_fact(stream, key, "%s", value) : 0;
}

static int describe_attr_record(struct pebs_stream *stream, struct pebs_cursor in)
{
	struct pebs_cursor start = in;
	const void *attr;
	uint32_t size;
	int err;

	pebs_take_u32(&start);
	size = pebs_take_u32(&start) ?: PERF_ATTR_SIZE_VER0;
	attr = pebs_take(&in, size, 1);
	if (!attr || size < PERF_ATTR_SIZE_VER0)
		return pebs_fail(-EBADMSG, "the description of an event is damaged");
	err = pebs_perf_describe_attr(stream, attr, size);
	while (!err && in.left >= sizeof(uint64_t))
		err = pebs_stream_add_id(stream, stream->events.count - 1, pebs_take_u64(&in));
	return err;
}

static int describe_update(struct pebs_stream *stream, struct pebs_cursor in)
{
	uint64_t kind = pebs_take_u64(&in);
	const struct pebs_stream_event *event = pebs_stream_find_id(stream, pebs_take_u64(&in));
	const char *name = pebs_take_string(&in, in.left);

	if (stream->events.count == 1)
		event = stream->events.at[0];
	if (kind != PEBS_UPDATE_NAME || !event || !*name)
		return 0;
	return pebs_stream_name_event(stream, event->index, name);
}

static int describe_beginning(struct pebs_perf_reader *reader, const char *text)
{
	const char *version = strchrnul(text, ' ');
	unsigned long number = strtoul(version, NULL, 10);
	bool is_meta = !strncmp(text, PEBS_KIND_META " ", sizeof(PEBS_KIND_META));

	if (number > (is_meta ? PEBS_PERIODS_VERSION : PEBS_FORMAT_VERSION))
		return pebs_fail(-EPROTONOSUPPORT,
				 "its format,%.20s, needs a newer simple-pebs than " PEBS_VERSION,
				 version);
	reader->is_ours = true;
	reader->is_meta = is_meta;
	reader->has_periods = number == PEBS_PERIODS_VERSION;
	return 0;
}

static int describe_fact(struct pebs_stream *stream, const char *text)
{
	const char *equals = strchr(text, '=');
	char key[PEBS_STREAM_MAX_TEXT];

	if (!equals)
		return 0;
	snprintf(key, sizeof(key), "%.*s", (int)(equals - text), text);
	return pebs_stream_set_fact(stream, key, "%s", equals + 1);
}

static int describe_note(struct pebs_perf_reader *reader, struct pebs_cursor in)
{
	uint64_t tag = pebs_take_u64(&in);
	const char *text = pebs_take_string(&in, in.left);

	if (tag == PEBS_NOTE_BEGIN)
		return describe_beginning(reader, text);
	if (tag == PEBS_NOTE_FACT)
		return describe_fact(reader->stream, text);
	if (tag == PEBS_NOTE_END)
		reader->saw_end = true;
	return 0;
}

int pebs_perf_describe_record(struct pebs_perf_reader *reader, struct perf_event_header header,
			      struct pebs_cursor body)
{
	uint64_t feature;

	switch (header.type) {
	case PEBS_RECORD_ATTR:
		return describe_attr_record(reader->stream, body);
	case PEBS_RECORD_EVENT_TYPE:
		return describe_note(reader, body);
	case PEBS_RECORD_BUILD_ID:
		return describe_build_id(reader->stream, header.misc, body);
	case PEBS_RECORD_EVENT_UPDATE:
		return describe_update(reader->stream, body);
	case PEBS_RECORD_FEATURE:
		feature = pebs_take_u64(&body);
		return pebs_perf_describe_feature(reader->stream, feature, body);
	default:
		return 0;
	}
}
