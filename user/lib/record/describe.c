// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a stream knows beside its records: events, their ids, facts and build ids. */
#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"
#include "record/event-name.h"
#include "record/stream.h"

static int too_many(const char *what, int limit)
{
	return pebs_fail(-E2BIG, "there are more than %d %s", limit, what);
}

static int replace_text(char **text, const char *replacement)
{
	char *copy = strndup(replacement, PEBS_STREAM_MAX_TEXT - 1);

	if (!copy)
		return pebs_no_memory();
	free(*text);
	*text = copy;
	return 0;
}

int pebs_stream_add_event(struct pebs_stream *stream, const struct perf_event_attr *attr,
			  const char *name)
{
	struct pebs_stream_event *event;
	char default_name[64];

	if (stream->events.count == PEBS_STREAM_MAX_EVENTS)
		return too_many("events", PEBS_STREAM_MAX_EVENTS);
	if (pebs_array_reserve(&stream->events, stream->events.count + 1))
		return -ENOMEM;
	event = calloc(1, sizeof(*event));
	if (!event)
		return pebs_no_memory();
	if (!name)
		pebs_event_name_of(attr, default_name, sizeof(default_name));
	if (replace_text(&event->name, name ?: default_name)) {
		free(event);
		return -ENOMEM;
	}
	event->attr = *attr;
	event->attr.size = sizeof(*attr);
	pebs_layout_init(&event->layout, &event->attr);
	event->index = stream->events.count;
	stream->events.at[stream->events.count++] = event;
	stream->event_changes++;
	return event->index;
}

int pebs_stream_name_event(struct pebs_stream *stream, unsigned int event, const char *name)
{
	stream->event_changes++;
	return replace_text(&stream->events.at[event]->name, name);
}

static int grow_slots(struct pebs_stream *stream)
{
	struct pebs_id_slot *old = stream->slots;
	size_t old_count = stream->nr_slots;
	size_t count = old_count ? 2 * old_count : 64;
	struct pebs_id_slot *slots = calloc(count, sizeof(*slots));

	if (!slots)
		return pebs_no_memory();
	stream->slots = slots;
	stream->nr_slots = count;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].event)
			*pebs_stream_slot(stream, old[i].id) = old[i];
	free(old);
	return 0;
}

int pebs_stream_add_id(struct pebs_stream *stream, unsigned int event, uint64_t id)
{
	struct pebs_stream_event *owner = stream->events.at[event];
	uint64_t *listed;

	if (pebs_stream_find_id(stream, id))
		return 0;
	if (stream->nr_ids == PEBS_STREAM_MAX_IDS)
		return too_many("event ids", PEBS_STREAM_MAX_IDS);
	if (2 * stream->nr_ids >= stream->nr_slots && grow_slots(stream))
		return -ENOMEM;
	listed = pebs_array_add(&owner->ids);
	if (!listed)
		return -ENOMEM;
	*listed = id;
	*pebs_stream_slot(stream, id) = (struct pebs_id_slot){ id, owner };
	stream->nr_ids++;
	stream->event_changes++;
	return 0;
}

unsigned int pebs_stream_events(const struct pebs_stream *stream)
{
	return stream->events.count;
}

const char *pebs_stream_event_name(const struct pebs_stream *stream, unsigned int event)
{
	return event < stream->events.count ? stream->events.at[event]->name : NULL;
}

const struct perf_event_attr *pebs_stream_event_attr(const struct pebs_stream *stream,
						     unsigned int event)
{
	return event < stream->events.count ? &stream->events.at[event]->attr : NULL;
}

static struct pebs_fact *find_fact(const struct pebs_stream *stream, const char *key)
{
	for (size_t i = 0; i < stream->facts.count; i++)
		if (!strncmp(stream->facts.at[i].key, key, PEBS_STREAM_MAX_TEXT - 1))
			return &stream->facts.at[i];
	return NULL;
}

int pebs_stream_set_fact(struct pebs_stream *stream, const char *key, const char *format, ...)
{
	struct pebs_fact *fact = find_fact(stream, key);
	char value[PEBS_STREAM_MAX_TEXT];
	va_list args;

	va_start(args, format);
	vsnprintf(value, sizeof(value), format, args);
	va_end(args);
	if (fact)
		return replace_text(&fact->value, value);

	if (stream->facts.count == PEBS_STREAM_MAX_FACTS)
		return too_many("facts", PEBS_STREAM_MAX_FACTS);
	fact = pebs_array_add(&stream->facts);
	if (!fact)
		return -ENOMEM;
	if (replace_text(&fact->key, key) || replace_text(&fact->value, value)) {
		free(fact->key);
		stream->facts.count--;
		return -ENOMEM;
	}
	return 0;
}

const char *pebs_stream_fact(const struct pebs_stream *stream, const char *key)
{
	const struct pebs_fact *fact = find_fact(stream, key);

	return fact ? fact->value : NULL;
}

const char *pebs_stream_fact_key(const struct pebs_stream *stream, unsigned int index)
{
	return index < stream->facts.count ? stream->facts.at[index].key : NULL;
}

static bool has_path(const void *entry, const void *path)
{
	return !strcmp(((const struct pebs_build_id *)entry)->path, path);
}

const struct pebs_build_id *pebs_stream_build_id(const struct pebs_stream *stream, const char *path)
{
	return pebs_hash_find(&stream->build_id_by_path, pebs_hash_bytes(path, strlen(path)),
			      has_path, path);
}

int pebs_stream_add_build_id(struct pebs_stream *stream, const char *path, uint16_t misc,
			     const uint8_t *id, size_t size)
{
	size_t length = strlen(path);
	struct pebs_build_id *entry;

	if (length >= PEBS_STREAM_MAX_TEXT || pebs_stream_build_id(stream, path))
		return 0;
	if (stream->build_ids.count == PEBS_STREAM_MAX_BUILD_IDS)
		return too_many("build ids", PEBS_STREAM_MAX_BUILD_IDS);
	if (pebs_array_reserve(&stream->build_ids, stream->build_ids.count + 1))
		return -ENOMEM;
	entry = calloc(1, sizeof(*entry) + length + 1);
	if (!entry)
		return pebs_no_memory();
	stream->build_ids.at[stream->build_ids.count++] = entry;
	entry->path = memcpy(entry + 1, path, length + 1);
	entry->misc = misc;
	entry->size = MIN(size, sizeof(entry->id));
	memcpy(entry->id, id, entry->size);
	return pebs_hash_add(&stream->build_id_by_path, pebs_hash_bytes(path, length), entry);
}

int pebs_stream_add_inputs(struct pebs_stream *stream, const struct pebs_stream *source)
{
	if (pebs_array_reserve(&stream->inputs, stream->inputs.count + source->inputs.count))
		return -ENOMEM;
	for (size_t i = 0; i < source->inputs.count; i++)
		stream->inputs.at[stream->inputs.count++] = source->inputs.at[i];
	return 0;
}

int pebs_stream_add_unknown_event(struct pebs_stream *stream, uint64_t fields)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | fields,
	};
	int event = pebs_stream_add_event(stream, &attr, "unknown");

	stream->ordered = true;
	stream->lacks_kernel_map = true;
	return MIN(event, 0);
}
