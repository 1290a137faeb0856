// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * pprof's profile.proto, compressed with gzip. The fields of a message may come in any order, so
 * each string, function, mapping and location is written when a sample first needs it.
 */
#include <stdlib.h>
#include <zlib.h>

#include "report/export.h"
#include "report/protobuf.h"

#define CHUNK_SIZE  (64U << 10)
#define GZIP_WINDOW (MAX_WBITS + 16)

/* The numbers of the fields. A mapping, a location and a function start with their id. */
/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING };
enum { ANY_ID = 1 };
enum { MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS,
       MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINES };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4 };
/* clang-format on */

/* Something that was written, and is referred to by its number. */
struct item {
	uint64_t number;
	size_t size;
	char bytes[];
};

struct bytes {
	const void *at;
	size_t size;
};

struct writer {
	const struct pebs_export *profile;
	FILE *out;
	z_stream zip;
	struct pebs_batch message; /* what is not compressed yet; it holds any error */
	struct pebs_hash items[PROFILE_STRING + 1]; /* by their field */
	struct pebs_batch sample, list, location, part;
	/* By event: where its two values are among a sample's. */
	uint16_t first_value[PEBS_STREAM_MAX_EVENTS];
	size_t nr_values;
};

static bool has_bytes(const void *a, const void *b)
{
	const struct item *item = a;
	const struct bytes *bytes = b;

	return item->size == bytes->size && !memcmp(item->bytes, bytes->at, item->size);
}

/* Sets *@number, which counts from 0. Returns whether these bytes are new. */
static bool remember(struct writer *writer, unsigned int field, struct bytes bytes,
		     uint64_t *number)
{
	struct pebs_hash *items = &writer->items[field];
	uint64_t hash = pebs_hash_bytes(bytes.at, bytes.size);
	struct item *item = pebs_hash_find(items, hash, has_bytes, &bytes);

	*number = item ? item->number : items->count;
	if (item)
		return false;
	item = malloc(sizeof(*item) + bytes.size);
	if (!item || pebs_hash_add(items, hash, item)) {
		free(item);
		writer->message.err = pebs_no_memory();
		return false;
	}
	*item = (struct item){ *number, bytes.size };
	memcpy(item->bytes, bytes.at, bytes.size);
	return true;
}

/* The first @length bytes of @name, escaped: pprof prints them, and they must be UTF-8. */
static uint64_t part_of_string(struct writer *writer, const char *name, size_t length)
{
	char *copy, *safe;
	uint64_t index;

	if (!remember(writer, PROFILE_STRING, (struct bytes){ name, length }, &index))
		return index;
	copy = strndup(name, length);
	safe = malloc(6 * length + 1);
	if (copy && safe)
		pebs_protobuf_bytes(&writer->message, PROFILE_STRING, safe,
				    pebs_escape(safe, 6 * length + 1, copy, PEBS_ESCAPE_TEXT));
	else
		writer->message.err = pebs_no_memory();
	free(copy);
	free(safe);
	return index;
}

static uint64_t string(struct writer *writer, const char *name)
{
	return part_of_string(writer, name, strlen(name));
}

/* Empties @body, a message that lacks only its id. Gives the id, which counts from 1. */
static uint64_t identify(struct writer *writer, unsigned int field, struct pebs_batch *body)
{
	uint64_t index = 0;

	writer->message.err = writer->message.err ?: body->err;
	if (!body->err && remember(writer, field, (struct bytes){ body->at, body->size }, &index)) {
		pebs_protobuf_number(body, ANY_ID, index + 1);
		pebs_protobuf_nest(&writer->message, field, body);
	}
	body->size = 0;
	return index + 1;
}

/* Addresses are offsets, so that a file has one mapping for all processes. */
static uint64_t mapping(struct writer *writer, const struct pebs_dso *dso)
{
	struct pebs_elf_id id = pebs_dso_recorded_id(&writer->profile->decoder->machine.dsos, dso);
	char build_id[PEBS_DSO_BUILD_TEXT] = "";
	struct pebs_batch *body = &writer->part;

	for (size_t i = 0; i < id.size; i++)
		snprintf(build_id + 2 * i, sizeof(build_id) - 2 * i, "%02x", id.bytes[i]);
	pebs_protobuf_number(body, MAPPING_LIMIT, UINT64_MAX);
	pebs_protobuf_number(body, MAPPING_FILE, string(writer, dso->key.path));
	pebs_protobuf_number(body, MAPPING_BUILD_ID, string(writer, build_id));
	/* Or pprof would look for names itself, in files that may have changed. */
	for (unsigned int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		pebs_protobuf_number(body, field, true);
	return identify(writer, PROFILE_MAPPING, body);
}

static void add_line(struct writer *writer, const struct pebs_node *node)
{
	const char *line = node->key.line, *colon = line ? strrchr(line, ':') : NULL;
	struct pebs_batch *body = &writer->part;
	char text[PEBS_CELL_TEXT];
	uint64_t function;

	pebs_protobuf_number(body, FUNCTION_NAME, string(writer, pebs_tree_spell(text, node)));
	if (colon)
		pebs_protobuf_number(body, FUNCTION_FILE,
				     part_of_string(writer, line, colon - line));
	function = identify(writer, PROFILE_FUNCTION, body);
	pebs_protobuf_number(body, LINE_FUNCTION, function);
	if (colon)
		pebs_protobuf_number(body, LINE_NUMBER, strtoull(colon + 1, NULL, 10));
	pebs_protobuf_nest(&writer->location, LOCATION_LINE, body);
}

/* A location is an address with all the functions that are inlined there. Gives its id. */
static uint64_t location(struct writer *writer, const struct pebs_node *node)
{
	if (node->key.dso) {
		pebs_protobuf_number(&writer->location, LOCATION_MAPPING,
				     mapping(writer, node->key.dso));
		pebs_protobuf_number(&writer->location, LOCATION_ADDRESS, node->key.number);
	}
	for (add_line(writer, node); node->key.kind == PEBS_NODE_INLINED; add_line(writer, node))
		node = node->key.parent;
	return identify(writer, PROFILE_LOCATION, &writer->location);
}

/* @locations has the id of each node's location once that is known. */
static void add_sample(struct writer *writer, const struct pebs_node *leaf, uint32_t *locations)
{
	struct pebs_batch *list = &writer->list;
	const struct pebs_node *node;
	size_t first;

	for (node = leaf; node->key.kind != PEBS_NODE_COMM; node = node->key.parent) {
		if (!locations[node->index])
			locations[node->index] = location(writer, node);
		pebs_protobuf_varint(list, locations[node->index]);
		while (node->key.kind == PEBS_NODE_INLINED)
			node = node->key.parent;
	}
	pebs_protobuf_nest(&writer->sample, SAMPLE_LOCATIONS, list);
	first = writer->first_value[node->key.parent->key.number];
	for (size_t i = 0; i < writer->nr_values; i += 2) {
		pebs_protobuf_varint(list, i == first ? leaf->self.samples : 0);
		pebs_protobuf_varint(list,
				     i == first ? MIN(leaf->self.period, (uint64_t)INT64_MAX) : 0);
	}
	pebs_protobuf_nest(&writer->sample, SAMPLE_VALUES, list);
	pebs_protobuf_number(list, LABEL_KEY, string(writer, "comm"));
	pebs_protobuf_number(list, LABEL_STRING, string(writer, node->key.name));
	pebs_protobuf_nest(&writer->sample, SAMPLE_LABEL, list);
	pebs_protobuf_nest(&writer->message, PROFILE_SAMPLE, &writer->sample);
}

static void add_type(struct writer *writer, const char *name, const char *unit)
{
	pebs_protobuf_number(&writer->part, TYPE_NAME, string(writer, name));
	pebs_protobuf_number(&writer->part, TYPE_UNIT, string(writer, unit));
	pebs_protobuf_nest(&writer->message, PROFILE_SAMPLE_TYPE, &writer->part);
	writer->nr_values++;
}

static bool has_samples(const struct pebs_tree *tree, size_t event)
{
	for (const struct pebs_node *node = tree->root.child; node; node = node->sibling)
		if (node->key.number == event)
			return true;
	return false;
}

/* Each event with samples has two values: their number, and their summed period. */
static void add_types(struct writer *writer)
{
	const struct pebs_stream *stream = writer->profile->decoder->stream;
	const struct pebs_tree *tree = &writer->profile->tree;

	for (size_t i = 0; i < stream->events.count; i++) {
		const struct pebs_stream_event *event = stream->events.at[i];
		bool is_clock = event->attr.type == PERF_TYPE_SOFTWARE &&
				event->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
		char name[PEBS_CELL_TEXT];

		if (!has_samples(tree, i))
			continue;
		if (!writer->nr_values)
			pebs_protobuf_number(&writer->message, PROFILE_DEFAULT_SAMPLE_TYPE,
					     string(writer, event->name));
		writer->first_value[i] = writer->nr_values;
		snprintf(name, sizeof(name), "%.255s_samples", event->name);
		add_type(writer, tree->root.child->sibling ? name : "samples", "count");
		add_type(writer, event->name, is_clock ? "nanoseconds" : "count");
	}
	if (!writer->nr_values)
		add_type(writer, "samples", "count");
}

static void compress_message(struct writer *writer, int flush)
{
	unsigned char chunk[CHUNK_SIZE];

	writer->zip.next_in = (unsigned char *)writer->message.at;
	writer->zip.avail_in = writer->message.size;
	do {
		writer->zip.next_out = chunk;
		writer->zip.avail_out = sizeof(chunk);
		deflate(&writer->zip, flush);
		fwrite(chunk, 1, sizeof(chunk) - writer->zip.avail_out, writer->out);
	} while (!writer->zip.avail_out);
	writer->message.size = 0;
}

static int write_all(struct writer *writer)
{
	const struct pebs_tree *tree = &writer->profile->tree;
	uint32_t *locations = calloc(tree->nodes.count + 1, sizeof(*locations));

	if (!locations)
		return pebs_no_memory();
	string(writer, "");
	add_types(writer);
	for (size_t i = 0; i < tree->nodes.count && !writer->message.err; i++) {
		if (tree->nodes.at[i]->self.samples)
			add_sample(writer, tree->nodes.at[i], locations);
		if (writer->message.size >= CHUNK_SIZE)
			compress_message(writer, Z_NO_FLUSH);
	}
	if (!writer->message.err)
		compress_message(writer, Z_FINISH);
	free(locations);
	return writer->message.err;
}

int pebs_pprof_write(const struct pebs_export *profile, FILE *out)
{
	struct writer writer = { .profile = profile, .out = out };
	int err;

	if (deflateInit2(&writer.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return pebs_no_memory();
	err = write_all(&writer);
	deflateEnd(&writer.zip);
	for (size_t i = 0; i < ARRAY_SIZE(writer.items); i++)
		pebs_hash_clear(&writer.items[i], free);
	free(writer.message.at);
	free(writer.sample.at);
	free(writer.list.at);
	free(writer.location.at);
	free(writer.part.at);
	return err;
}
