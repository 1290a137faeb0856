// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Encodes a stream's description as the sections and records of a perf.data. */
#include <stdlib.h>

#include "base/error.h"
#include "file/perf-writer.h"

/* Newer versions of perf warn of a shorter PEBS_RECORD_EVENT_TYPE. */
#define MIN_NOTE_SIZE 80

/* The words of an attr that have gained bits since Linux 6.1. */
#define ATTR_FLAGS_WORD	 5
#define ATTR_KNOWN_FLAGS (BIT(38) - 1) /* up to sigtrap */
#define ATTR_AUX_WORD	 14	       /* aux_sample_size, then aux_action */

void pebs_encode_note(struct pebs_batch *out, uint64_t tag, const char *text)
{
	size_t begun = pebs_record_begin(out, PEBS_RECORD_EVENT_TYPE, 0);

	pebs_put_u64(out, tag);
	pebs_put_string(out, text);
	if (out->size - begun < MIN_NOTE_SIZE)
		pebs_put(out, NULL, MIN_NOTE_SIZE - (out->size - begun));
	pebs_record_end(out, begun);
}

static void put_attr(struct pebs_batch *out, const struct pebs_stream_event *event)
{
	struct perf_event_attr attr = event->attr;
	uint64_t words[PEBS_PERF_ATTR_SIZE / sizeof(uint64_t)];

	attr.size = PEBS_PERF_ATTR_SIZE;
	/* perf refuses a file in which flags that it does not know are set. */
	memcpy(words, &attr, sizeof(words));
	words[ATTR_FLAGS_WORD] &= ATTR_KNOWN_FLAGS;
	words[ATTR_AUX_WORD] &= UINT32_MAX;
	pebs_put(out, words, sizeof(words));
}

static size_t ids_size(const struct pebs_stream_event *event)
{
	return event->ids.count * sizeof(uint64_t);
}

void pebs_encode_attr_record(struct pebs_batch *out, const struct pebs_stream_event *event)
{
	size_t begun = pebs_record_begin(out, PEBS_RECORD_ATTR, 0);

	put_attr(out, event);
	pebs_put(out, event->ids.at, ids_size(event));
	if (pebs_record_end(out, begun) == -EMSGSIZE)
		pebs_set_error("%s has too many ids for a pipe: write to a file", event->name);
}

void pebs_encode_name_record(struct pebs_batch *out, const struct pebs_stream_event *event)
{
	size_t begun = pebs_record_begin(out, PEBS_RECORD_EVENT_UPDATE, 0);

	pebs_put_u64(out, PEBS_UPDATE_NAME);
	pebs_put_u64(out, event->ids.count ? event->ids.at[0] : 0);
	pebs_put_string(out, event->name);
	pebs_record_end(out, begun);
}

void pebs_encode_build_id(struct pebs_batch *out, const struct pebs_build_id *entry)
{
	uint16_t misc = entry->misc | PEBS_MISC_BUILD_ID_SIZE;
	size_t begun = pebs_record_begin(out, PEBS_RECORD_BUILD_ID, misc);
	uint8_t id[PEBS_BUILD_ID_ROOM] = { [PEBS_BUILD_ID_SIZE] = entry->size };

	memcpy(id, entry->id, entry->size);
	pebs_put_u32(out, UINT32_MAX); /* the host, rather than a guest */
	pebs_put(out, id, sizeof(id));
	pebs_put_string(out, entry->path);
	pebs_record_end(out, begun);
}

struct pebs_section pebs_encode_attrs(struct pebs_batch *out, const struct pebs_stream *stream,
				      uint64_t offset)
{
	struct pebs_section ids = { .offset = offset + out->size }, attrs;

	for (size_t i = 0; i < stream->events.count; i++)
		pebs_put(out, stream->events.at[i]->ids.at, ids_size(stream->events.at[i]));
	attrs.offset = offset + out->size;
	for (size_t i = 0; i < stream->events.count; i++) {
		ids.offset += ids.size;
		ids.size = ids_size(stream->events.at[i]);
		put_attr(out, stream->events.at[i]);
		pebs_put(out, &ids, sizeof(ids));
	}
	attrs.size = offset + out->size - attrs.offset;
	return attrs;
}

static void put_counted_string(struct pebs_batch *out, const char *text)
{
	pebs_put_u32(out, ALIGN_UP(strlen(text) + 1, sizeof(uint64_t)));
	pebs_put_string(out, text);
}

static void put_event_names(struct pebs_batch *out, const struct pebs_stream *stream)
{
	pebs_put_u32(out, stream->events.count);
	pebs_put_u32(out, PEBS_PERF_ATTR_SIZE);
	for (size_t i = 0; i < stream->events.count; i++) {
		const struct pebs_stream_event *event = stream->events.at[i];

		put_attr(out, event);
		pebs_put_u32(out, event->ids.count);
		put_counted_string(out, event->name);
		pebs_put(out, event->ids.at, ids_size(event));
	}
}

static bool has_branches(const struct pebs_stream *stream)
{
	for (size_t i = 0; i < stream->events.count; i++)
		if (stream->events.at[i]->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			return true;
	return false;
}

/* Newer versions of perf warn of a file that does not bound its CPUs' numbers. */
static bool put_cpu_count(struct pebs_batch *out, const struct pebs_stream *stream)
{
	const char *possible = pebs_stream_fact(stream, "cpus_possible");
	const char *online = pebs_stream_fact(stream, "cpus_online");

	if (!possible)
		return false;
	pebs_put_u32(out, strtoul(possible, NULL, 10));
	pebs_put_u32(out, strtoul(online ?: possible, NULL, 10));
	return true;
}

/* Appends a feature's body, which may be empty, and returns whether the stream has it. */
static bool put_feature(struct pebs_batch *out, const struct pebs_perf_writer *writer,
			unsigned int feature)
{
	const struct pebs_stream *stream = writer->stream;
	const struct pebs_batch *kept = &stream->features[feature];
	const char *key = feature == PEBS_FEATURE_CMDLINE ? "command" : pebs_feature_fact(feature);
	const char *value = key ? pebs_stream_fact(stream, key) : NULL;

	if (feature == PEBS_FEATURE_BUILD_ID && writer->build_ids.size) {
		pebs_put(out, writer->build_ids.at, writer->build_ids.size);
	} else if (feature == PEBS_FEATURE_COMPRESSED && writer->packer.level) {
		pebs_packer_describe(&writer->packer, out);
	} else if (kept->size) {
		pebs_put(out, kept->at, kept->size);
	} else if (feature == PEBS_FEATURE_EVENT_DESC) {
		put_event_names(out, stream);
	} else if (feature == PEBS_FEATURE_NRCPUS) {
		return put_cpu_count(out, stream);
	} else if (value) {
		if (feature == PEBS_FEATURE_CMDLINE)
			pebs_put_u32(out, 1);
		put_counted_string(out, value);
	} else {
		return feature == PEBS_FEATURE_BRANCH_STACK && has_branches(stream);
	}
	return true;
}

/* The formats of tracepoints can outgrow a record, so they follow one that gives their size. */
static void put_tracing_record(struct pebs_batch *out, const struct pebs_batch *formats)
{
	size_t size = ALIGN_UP(formats->size, sizeof(uint64_t));
	size_t begun = pebs_record_begin(out, PEBS_RECORD_TRACING_DATA, 0);

	pebs_put_u32(out, size);
	pebs_record_end(out, begun);
	pebs_put(out, formats->at, formats->size);
	pebs_put(out, NULL, size - formats->size);
}

void pebs_encode_feature_record(struct pebs_batch *out, const struct pebs_perf_writer *writer,
				unsigned int feature)
{
	size_t begun = pebs_record_begin(out, PEBS_RECORD_FEATURE, 0);

	pebs_put_u64(out, feature);
	if (put_feature(out, writer, feature) && out->size - begun <= PEBS_MAX_RECORD_SIZE)
		pebs_record_end(out, begun);
	else
		out->size = begun;
}

void pebs_encode_feature_records(struct pebs_batch *out, const struct pebs_perf_writer *writer)
{
	const struct pebs_stream *stream = writer->stream;

	/* perf tells the version of the topology by its size, which a record would change. */
	for (unsigned int feature = PEBS_FEATURE_HOSTNAME; feature < PEBS_STREAM_FEATURES;
	     feature++)
		if (feature != PEBS_FEATURE_CPU_TOPOLOGY)
			pebs_encode_feature_record(out, writer, feature);
	if (stream->features[PEBS_FEATURE_TRACING_DATA].size)
		put_tracing_record(out, &stream->features[PEBS_FEATURE_TRACING_DATA]);
}

uint64_t pebs_encode_features(struct pebs_batch *out, const struct pebs_perf_writer *writer,
			      uint64_t offset)
{
	struct pebs_section table[PEBS_STREAM_FEATURES];
	struct pebs_batch bodies = { 0 };
	uint64_t bits = 0;
	size_t count = 0;

	for (unsigned int feature = 1; feature < PEBS_STREAM_FEATURES; feature++) {
		size_t start = bodies.size;

		if (!put_feature(&bodies, writer, feature))
			continue;
		table[count++] = (struct pebs_section){ start, bodies.size - start };
		bits |= BIT(feature);
	}
	for (size_t i = 0; i < count; i++)
		table[i].offset += offset + out->size + count * sizeof(table[0]);
	pebs_put(out, table, count * sizeof(table[0]));
	pebs_put(out, bodies.at, bodies.size);
	out->err = out->err ?: bodies.err;
	free(bodies.at);
	return bits;
}
