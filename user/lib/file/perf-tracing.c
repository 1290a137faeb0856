// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the names of tracepoints in the tracing data, which alone has them in old pipes. */
#include <stdlib.h>

#include "file/perf-reader.h"
#include "record/event-name.h"

#define TRACING_MAGIC "\027\010\104tracing"
#define MAX_NAME      256

static const char *take_word(struct pebs_cursor *in)
{
	return pebs_take_string(in, in->left ? strnlen(in->at, in->left) + 1 : 1);
}

static struct pebs_cursor take_file(struct pebs_cursor *in)
{
	uint64_t size = pebs_take_u64(in);
	const char *text = pebs_take(in, size, 1);

	return pebs_cursor_on(text ?: "", text ? size : 0);
}

static bool is_unnamed(const struct pebs_stream_event *event)
{
	char stand_in[MAX_NAME];

	pebs_event_name_of(&event->attr, stand_in, sizeof(stand_in));
	return !strcmp(event->name, stand_in);
}

/* A tracepoint's format starts with "name: NAME" and "ID: NUMBER". */
static int use_format(struct pebs_stream *stream, const char *system, struct pebs_cursor format)
{
	char start[MAX_NAME], name[2 * MAX_NAME], *number;
	uint64_t config;
	int err = 0;

	snprintf(start, sizeof(start), "%.*s", (int)MIN(format.left, sizeof(start)), format.at);
	number = strstr(start, "\nID: ");
	if (!number || strncmp(start, "name: ", strlen("name: ")) != 0)
		return 0;
	config = strtoull(number + strlen("\nID: "), NULL, 10);
	*number = '\0';
	snprintf(name, sizeof(name), "%.255s:%s", system, start + strlen("name: "));
	for (size_t i = 0; !err && i < stream->events.count; i++) {
		const struct pebs_stream_event *event = stream->events.at[i];

		if (event->attr.type == PERF_TYPE_TRACEPOINT && event->attr.config == config &&
		    is_unnamed(event))
			err = pebs_stream_name_event(stream, i, name);
	}
	return err;
}

static int use_system(struct pebs_stream *stream, const char *system, struct pebs_cursor *in)
{
	int err = 0;

	for (uint32_t left = pebs_take_u32(in); !err && left && !in->overrun; left--)
		err = use_format(stream, system, take_file(in));
	return err;
}

int pebs_perf_tracing_name_events(struct pebs_stream *stream, struct pebs_cursor in)
{
	const char *magic = pebs_take(&in, 1, strlen(TRACING_MAGIC));
	int err;

	if (!magic || memcmp(magic, TRACING_MAGIC, strlen(TRACING_MAGIC)) != 0)
		return 0;
	take_word(&in); /* the version */
	pebs_take(&in, 2 + sizeof(uint32_t),
		  1);		      /* byte order, and the sizes of a long and a page */
	for (int i = 0; i < 2; i++) { /* header_page and header_event */
		take_word(&in);
		take_file(&in);
	}
	err = use_system(stream, "ftrace", &in);
	for (uint32_t left = pebs_take_u32(&in); !err && left && !in.overrun; left--) {
		const char *system = take_word(&in);

		err = use_system(stream, system, &in);
	}
	return err;
}
