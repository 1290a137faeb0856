// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Writes a perf.data. Samples go out from where the stream has them, and the header is brought up
 * to date after each round, so that the file is good whenever the writer dies.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "file/perf-writer.h"
#include "record/ring.h"

/* A stretch of records this long is worth a system call, rather than a copy. */
#define DIRECT_SIZE (4 << 10)
#define FLUSH_SIZE  (256 << 10)

#define NO_CODE_ADDRESS 0xfffffffffffff000ULL

/* The longest sample that a run can stand for: a header and all of PEBS_RUN_FIELDS. */
#define RUN_SAMPLE_WORDS 9

/* Returns 1 if @text is new to @set, 0 if not, or an error. */
static int is_new(struct pebs_strings *set, const char *text)
{
	size_t before = set->table.count;

	return pebs_intern(set, text) ? set->table.count != before : -ENOMEM;
}

static bool is_total(const char *key)
{
	static const char *const totals[] = {
		"samples",	"lost",	       "lost_ring_full", "lost_ambiguous", "lost_malformed",
		"interrupts",	"duration_ns", "buffer_full",	 "missed",	   "throttles",
		"throttled_ns", "paused_ns",   "lost_dropped",	 "lost_maps",
	};

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		if (!strcmp(key, totals[i]))
			return true;
	return false;
}

static int put_facts(struct pebs_perf_writer *writer)
{
	char text[2 * PEBS_STREAM_MAX_TEXT];

	for (size_t i = 0; i < writer->stream->facts.count; i++) {
		const struct pebs_fact *fact = &writer->stream->facts.at[i];
		int result;

		if (writer->is_excerpt && is_total(fact->key))
			continue;
		snprintf(text, sizeof(text), "%s=%s", fact->key, fact->value);
		result = is_new(&writer->facts, text);
		if (result < 0)
			return result;
		if (result)
			pebs_encode_note(&writer->pending, PEBS_NOTE_FACT, text);
	}
	return writer->pending.err;
}

/* Lists a build id for the header. Returns 1, or 0 if its path already has one. */
static int list_build_id(struct pebs_perf_writer *writer, const struct pebs_build_id *entry)
{
	int result;

	if (writer->build_id_paths.table.count == PEBS_STREAM_MAX_BUILD_IDS / 2 ||
	    strlen(entry->path) >= PEBS_STREAM_MAX_TEXT)
		return 0;
	result = is_new(&writer->build_id_paths, entry->path);
	if (result > 0)
		pebs_encode_build_id(&writer->build_ids, entry);
	return writer->build_ids.err ?: result;
}

/* "perf buildid-list" looks no further than the header, once that lists any. */
static int list_map(struct pebs_perf_writer *writer, const struct perf_event_header *record)
{
	struct pebs_side map = { .size = sizeof(map) };
	struct pebs_build_id entry = { .misc = record->misc & PERF_RECORD_MISC_CPUMODE_MASK };
	int result;

	if (writer->pipe || entry.misc != PERF_RECORD_MISC_USER ||
	    pebs_stream_side(writer->stream, record, &map) || !map.mmap.build_id_size)
		return 0;
	entry.path = map.name;
	entry.size = map.mmap.build_id_size;
	memcpy(entry.id, map.mmap.build_id, entry.size);
	result = list_build_id(writer, &entry);
	return MIN(result, 0);
}

/* These are records in both forms, as a file that is never finished has no header sections. */
static int put_build_ids(struct pebs_perf_writer *writer)
{
	const struct pebs_stream *stream = writer->stream;

	for (; writer->nr_build_ids < stream->build_ids.count; writer->nr_build_ids++) {
		const struct pebs_build_id *entry = stream->build_ids.at[writer->nr_build_ids];
		int result = list_build_id(writer, entry);

		if (result < 0)
			return result;
		if (result)
			pebs_encode_build_id(&writer->pending, entry);
	}
	return writer->pending.err;
}

static void put_events(struct pebs_perf_writer *writer)
{
	const struct pebs_stream *stream = writer->stream;

	for (; writer->nr_events < stream->events.count; writer->nr_events++) {
		const struct pebs_stream_event *event = stream->events.at[writer->nr_events];

		if (writer->pipe)
			pebs_encode_attr_record(&writer->pending, event);
		if (event->ids.count || stream->events.count == 1)
			pebs_encode_name_record(&writer->pending, event);
	}
}

static int update_header(struct pebs_perf_writer *writer)
{
	if (writer->pipe || writer->output->written < writer->header.data.offset)
		return 0;
	writer->header.data.size = writer->output->written - writer->header.data.offset;
	return pebs_output_rewrite(writer->output, &writer->header, sizeof(writer->header));
}

static int write_pending(struct pebs_perf_writer *writer)
{
	struct pebs_packer *packer = &writer->packer;

	if (!packer->level)
		return pebs_output_drain(writer->output, &writer->pending);
	return pebs_packer_pack(packer, &writer->pending) ?:
		       pebs_output_drain(writer->output, &packer->packets);
}

int pebs_perf_writer_commit(struct pebs_perf_writer *writer)
{
	int err = put_facts(writer) ?: write_pending(writer);

	return err ?: update_header(writer);
}

static void put_header(struct pebs_perf_writer *writer)
{
	struct pebs_perf_header *header = &writer->header;

	memcpy(header->magic, PEBS_PERF_MAGIC, PEBS_PERF_MAGIC_SIZE);
	header->size = writer->pipe ? PEBS_PIPE_HEADER_SIZE : sizeof(*header);
	header->attr_size = PEBS_PERF_ATTR_SIZE + sizeof(struct pebs_section);
	pebs_put(&writer->pending, header, header->size);
	if (writer->pipe)
		return;
	header->attrs = pebs_encode_attrs(&writer->pending, writer->stream, 0);
	header->data.offset = writer->pending.size;
	writer->nr_ids = writer->stream->nr_ids;
}

int pebs_perf_writer_start(struct pebs_perf_writer *writer, struct pebs_output *output,
			   const struct pebs_stream *stream, const char *kind, int version)
{
	char beginning[32];
	int err;

	writer->stream = stream;
	writer->output = output;
	put_header(writer);
	put_events(writer);
	if (writer->pipe)
		pebs_encode_feature_records(&writer->pending, writer);
	else if (writer->packer.level) /* or perf could not unpack a file that is never finished */
		pebs_encode_feature_record(&writer->pending, writer, PEBS_FEATURE_COMPRESSED);
	snprintf(beginning, sizeof(beginning), "%s %d", kind, version);
	pebs_encode_note(&writer->pending, PEBS_NOTE_BEGIN, beginning);
	err = put_facts(writer) ?: put_build_ids(writer);
	/* Where there is no kernel map, perf blames kptr_restrict. */
	if (!err && stream->lacks_kernel_map)
		err = pebs_build_kernel_map(&writer->pending, &stream->events.at[0]->attr,
					    NO_CODE_ADDRESS, 1);
	/* This much is never compressed. */
	err = err ?: pebs_output_drain(output, &writer->pending);
	return err ?: update_header(writer);
}

static int flush_if_full(struct pebs_perf_writer *writer)
{
	if (writer->pending.size < FLUSH_SIZE)
		return writer->pending.err;
	return write_pending(writer);
}

static int put_stretch(struct pebs_perf_writer *writer, const char *start, const void *end)
{
	size_t size = (const char *)end - start;
	struct iovec parts[] = { { writer->pending.at, writer->pending.size },
				 { (void *)start, size } };

	if (size < DIRECT_SIZE || writer->packer.level || writer->pending.err) {
		pebs_put(&writer->pending, start, size);
		return flush_if_full(writer);
	}
	writer->pending.size = 0;
	return pebs_output_gather(writer->output, parts, ARRAY_SIZE(parts));
}

/* Makes the sample that all of a run's have in common: everything but the IP and its mode. */
static void make_template(const struct pebs_stream_event *event, const struct simple_pebs_ips *run,
			  uint64_t *words)
{
	const struct pebs_layout *layout = &event->layout;
	struct perf_event_header header = { .type = PERF_RECORD_SAMPLE, .size = layout->min_size };

	/* What is not set below is an id. An absent field lands on the header, which comes last. */
	for (int i = 0; i < RUN_SAMPLE_WORDS; i++)
		words[i] = event->ids.count ? event->ids.at[0] : 0;
	words[layout->task / sizeof(*words)] = run->pid | (uint64_t)run->tid << 32;
	words[layout->time / sizeof(*words)] = run->time;
	words[layout->cpu / sizeof(*words)] = run->cpu;
	words[layout->period / sizeof(*words)] = run->period ?: layout->default_period;
	memcpy(words, &header, sizeof(header));
}

static int put_run(struct pebs_perf_writer *writer, const struct simple_pebs_ips *run)
{
	const struct pebs_stream_event *event = writer->stream->events.at[0];
	size_t size = event->layout.min_size, ip_at = event->layout.ip, count = pebs_ips_count(run);
	struct pebs_batch *out = &writer->pending;
	uint64_t words[RUN_SAMPLE_WORDS];
	char *sample;

	if (event->attr.sample_type & ~PEBS_RUN_FIELDS || !ip_at)
		return pebs_fail(-EINVAL, "bare samples lack fields that their event calls for");
	if (pebs_array_reserve(out, out->size + count * size + sizeof(words)))
		return -ENOMEM;
	make_template(event, run, words);
	sample = out->at + out->size;
	for (size_t i = 0; i < count; i++, sample += size) {
		uint64_t ip = run->ip[i];

		/* A copy of constant size is the fastest; the next sample overwrites the excess. */
		memcpy(sample, words, sizeof(words));
		memcpy(sample + ip_at, &ip, sizeof(ip));
		((struct perf_event_header *)sample)->misc = pebs_ip_mode(ip);
	}
	out->size += count * size;
	return flush_if_full(writer);
}

static bool perf_knows(uint32_t type)
{
	return type <= PEBS_LAST_SIDE_TYPE || type == PEBS_RECORD_FINISHED_ROUND ||
	       type == PEBS_RECORD_EVENT_TYPE;
}

int pebs_perf_writer_add(struct pebs_perf_writer *writer, const void *records, size_t bytes)
{
	const char *unwritten = records, *end = unwritten + bytes;
	bool round_ended = !bytes;
	int err = put_build_ids(writer);

	if (err)
		return err;
	put_events(writer);
	if (bytes && records == writer->stream->plain_batch)
		return put_stretch(writer, unwritten, end);
	pebs_for_each_record(record, records, bytes) {
		if (likely(record->type == PERF_RECORD_SAMPLE)) {
			record = pebs_skip_alike(record, end);
			continue;
		}
		if (record->type == PEBS_RECORD_FINISHED_ROUND) {
			round_ended = true;
		} else if (record->type == PERF_RECORD_MMAP2) {
			err = list_map(writer, record);
		} else if (!perf_knows(record->type)) {
			err = put_stretch(writer, unwritten, record);
			unwritten = (const char *)record + record->size;
			if (record->type != SIMPLE_PEBS_RECORD_IPS)
				writer->dropped++;
			else if (!err)
				err = put_run(writer, (const void *)record);
		}
		if (err)
			return err;
	}
	err = put_stretch(writer, unwritten, end);
	return err || !round_ended ? err : pebs_perf_writer_commit(writer);
}

static int write_sections(struct pebs_perf_writer *writer)
{
	const struct pebs_stream *stream = writer->stream;
	struct pebs_perf_header header = writer->header;
	uint64_t offset = writer->output->written;
	int err;

	header.features[0] = pebs_encode_features(&writer->pending, writer, offset);
	/* Events that were opened along the way need a new table. */
	if (writer->nr_ids != stream->nr_ids ||
	    header.attrs.size != stream->events.count * header.attr_size)
		header.attrs = pebs_encode_attrs(&writer->pending, stream, offset);
	err = pebs_output_drain(writer->output, &writer->pending);
	return err ?: pebs_output_rewrite(writer->output, &header, sizeof(header));
}

int pebs_perf_writer_finish(struct pebs_perf_writer *writer)
{
	int err = put_facts(writer) ?: put_build_ids(writer);

	if (err)
		return err;
	if (writer->dropped)
		pebs_warn("left out %" PRIu64 " records of types that perf 6.1 does not know",
			  writer->dropped);
	if (writer->stream->skipped_trace)
		pebs_warn("left out the recording's hardware trace, and kept its samples");
	pebs_encode_note(&writer->pending, PEBS_NOTE_END, "");
	err = pebs_perf_writer_commit(writer);
	return err || writer->pipe ? err : write_sections(writer);
}

void pebs_perf_writer_salvage(struct pebs_perf_writer *writer)
{
	if (writer->output && writer->output->seekable)
		update_header(writer);
}

void pebs_perf_writer_free(struct pebs_perf_writer *writer)
{
	pebs_packer_free(&writer->packer);
	free(writer->pending.at);
	free(writer->build_ids.at);
	pebs_strings_clear(&writer->facts);
	pebs_strings_clear(&writer->build_id_paths);
}
