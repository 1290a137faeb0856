// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Decides which file a batch goes to, and when:
 *
 *	stream -> backlog (of a flight recorder) -> sink -> the next name of the series
 *
 * The prologue sees each batch as it leaves for a sink or is dropped, and starts the next file.
 */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/abi.h"
#include "base/time.h"
#include "file/backlog.h"
#include "file/prologue.h"
#include "file/series.h"

#define KNOWN_FLAGS	   (PEBS_WRITER_KEEP_OLD | PEBS_WRITER_SWITCH | PEBS_WRITER_OVERWRITE)
#define DEFAULT_KEEP_BYTES (64 << 20)

struct pebs_writer {
	struct pebs_stream *stream;
	struct pebs_writer_options options;
	char *path;
	int failure; /* the first, after which nothing more is written */
	char *failure_text;

	struct pebs_sink sink;
	bool has_samples;	 /* or losses: there is something for this file */
	uint64_t prologue_bytes; /* of this file */
	uint64_t earlier_bytes;	 /* of the files before it */
	uint64_t next_switch;	 /* CLOCK_MONOTONIC */
	atomic_bool is_switch_wanted;

	struct pebs_prologue prologue;
	struct pebs_series series;
	struct pebs_backlog backlog;
	bool warned_of_memory;
};

static bool writes_excerpts(const struct pebs_writer *writer)
{
	return writer->options.flags & (PEBS_WRITER_SWITCH | PEBS_WRITER_OVERWRITE);
}

/* Returns @err, or else any failure to close the files. */
static int free_writer(struct pebs_writer *writer, int err)
{
	int close_err = pebs_sink_close(&writer->sink);

	if (writer->failure_text)
		pebs_set_error("%s", writer->failure_text);
	while (writer->backlog.oldest)
		pebs_backlog_drop(&writer->backlog);
	pebs_prologue_free(&writer->prologue);
	pebs_series_free(&writer->series);
	free(writer->failure_text);
	free(writer->path);
	free(writer);
	return err ?: close_err;
}

static int check_options(const struct pebs_writer_options *options)
{
	if (options->flags & ~KNOWN_FLAGS)
		return pebs_fail(-EINVAL, "a writer has no such flag");
	if (options->compression > PEBS_PACKER_MAX_LEVEL)
		return pebs_fail(-ERANGE, "the level of compression is above %d",
				 PEBS_PACKER_MAX_LEVEL);
	if ((options->switch_bytes || options->switch_ns) && !(options->flags & PEBS_WRITER_SWITCH))
		return pebs_fail(-EINVAL, "switch_bytes and switch_ns need PEBS_WRITER_SWITCH");
	if ((options->keep_bytes || options->keep_ns) && !(options->flags & PEBS_WRITER_OVERWRITE))
		return pebs_fail(-EINVAL, "keep_bytes and keep_ns need PEBS_WRITER_OVERWRITE");
	return 0;
}

static int open_file(struct pebs_writer *writer)
{
	int err = pebs_sink_open(&writer->sink, writer->path, writer->stream, &writer->options);

	writer->has_samples = false;
	writer->prologue_bytes = 0;
	return err || !writes_excerpts(writer) ? err : pebs_series_check(&writer->sink);
}

int pebs_writer_open(struct pebs_writer **writer, const char *path, struct pebs_stream *stream,
		     const struct pebs_writer_options *options)
{
	struct pebs_writer *made = calloc(1, sizeof(*made));
	int err;

	*writer = NULL;
	if (!made)
		return pebs_no_memory();
	made->prologue.stream = made->stream = stream;
	made->path = strdup(path);
	err = made->path ? pebs_copy_in(&made->options, sizeof(made->options), options) :
			   pebs_no_memory();
	err = err ?: check_options(&made->options);
	err = err ?: open_file(made);
	if (err)
		return free_writer(made, err);
	*writer = made;
	return 0;
}

static int start_file(struct pebs_writer *writer)
{
	struct pebs_batch batch = {};
	int err;

	if (writer->sink.output.started)
		return 0;
	/* An empty batch has the sink write out what it holds. */
	err = pebs_prologue_put(&writer->prologue, &batch);
	err = err ?: pebs_sink_add(&writer->sink, batch.at, batch.size);
	err = err ?: pebs_sink_add(&writer->sink, NULL, 0);
	writer->prologue_bytes = pebs_sink_bytes(&writer->sink);
	free(batch.at);
	return err;
}

static int write_batch(struct pebs_writer *writer, const void *records, size_t bytes)
{
	int err = start_file(writer) ?: pebs_sink_add(&writer->sink, records, bytes);

	return err ?: pebs_prologue_see(&writer->prologue, records, bytes);
}

static int finish_file(struct pebs_writer *writer, bool joins_series)
{
	struct pebs_backlog *backlog = &writer->backlog;
	int err = start_file(writer);

	for (; backlog->oldest && !err; pebs_backlog_drop(backlog))
		err = write_batch(writer, backlog->oldest->records, backlog->oldest->bytes);
	err = err ?: pebs_sink_finish(&writer->sink);
	if (err || !joins_series)
		return err;
	return pebs_series_add(&writer->series, &writer->sink, &writer->options);
}

static int switch_file(struct pebs_writer *writer)
{
	int err = finish_file(writer, true);

	if (err)
		return err;
	writer->earlier_bytes += pebs_sink_bytes(&writer->sink);
	return pebs_sink_close(&writer->sink) ?: open_file(writer);
}

static bool is_too_old(const struct pebs_writer *writer)
{
	const struct pebs_backlog *backlog = &writer->backlog;
	uint64_t limit = writer->options.keep_ns;

	return limit && backlog->newest->arrived - backlog->oldest->arrived > limit;
}

static int keep_batch(struct pebs_writer *writer, const void *records, size_t bytes)
{
	uint64_t memory = writer->options.keep_bytes ?: DEFAULT_KEEP_BYTES;
	struct pebs_backlog *backlog = &writer->backlog;
	int err = pebs_backlog_add(backlog, records, bytes);

	while (!err && backlog->oldest != backlog->newest &&
	       (backlog->memory > memory || is_too_old(writer))) {
		if (writer->options.keep_ns && !is_too_old(writer) && !writer->warned_of_memory) {
			pebs_warn("the flight recorder's memory holds only the last %.2f s",
				  (double)(backlog->newest->arrived - backlog->oldest->arrived) /
					  NSEC_PER_SEC);
			writer->warned_of_memory = true;
		}
		err = pebs_prologue_see(&writer->prologue, backlog->oldest->records,
					backlog->oldest->bytes);
		pebs_backlog_drop(backlog);
	}
	return err;
}

/* Times are counted from the first batch, so that the files do not drift. */
static bool is_time_to_switch(struct pebs_writer *writer)
{
	uint64_t now = pebs_time_ns(CLOCK_MONOTONIC), interval = writer->options.switch_ns;

	if (!interval || now < writer->next_switch)
		return false;
	writer->next_switch += ((now - writer->next_switch) / interval + 1) * interval;
	return true;
}

static bool is_switch_due(struct pebs_writer *writer)
{
	uint64_t size = pebs_sink_bytes(&writer->sink) - writer->prologue_bytes;
	uint64_t limit = writer->options.switch_bytes;
	bool is_due =
		is_time_to_switch(writer) || (limit && size + writer->backlog.memory >= limit);

	return atomic_exchange(&writer->is_switch_wanted, false) || (is_due && writer->has_samples);
}

/* Notes whether a batch is worth a file. Returns whether it ends with a round. */
static bool survey(struct pebs_writer *writer, const void *records, size_t bytes)
{
	uint32_t type = 0;

	pebs_for_each_record(record, records, bytes) {
		type = record->type;
		writer->has_samples |= type == PERF_RECORD_SAMPLE ||
				       type == SIMPLE_PEBS_RECORD_IPS ||
				       type == PERF_RECORD_LOST_SAMPLES;
	}
	return type == PEBS_RECORD_FINISHED_ROUND;
}

/* Only the first file of a series is started before it has a sample. */
static bool needs_file(const struct pebs_writer *writer)
{
	return writer->has_samples || !writer->series.last_stamp;
}

static int add_to_excerpt(struct pebs_writer *writer, const void *records, size_t bytes)
{
	bool ends_round = survey(writer, records, bytes);
	int err;

	if (!writer->next_switch)
		writer->next_switch = pebs_time_ns(CLOCK_MONOTONIC) + writer->options.switch_ns;
	if (writer->options.flags & PEBS_WRITER_OVERWRITE)
		err = keep_batch(writer, bytes ? records : "", bytes);
	else if (needs_file(writer))
		err = write_batch(writer, records, bytes);
	else
		err = pebs_prologue_see(&writer->prologue, records, bytes);
	return err || !ends_round || !is_switch_due(writer) ? err : switch_file(writer);
}

static int fail(struct pebs_writer *writer, int err)
{
	writer->failure = err;
	writer->failure_text = strdup(pebs_error());
	return err;
}

int pebs_writer_add(struct pebs_writer *writer, const void *records, size_t bytes)
{
	int err;

	if (writer->failure)
		return pebs_fail(writer->failure, "%s", writer->failure_text ?: "out of memory");
	err = writes_excerpts(writer) ? add_to_excerpt(writer, records, bytes) :
					pebs_sink_add(&writer->sink, records, bytes);
	return err ? fail(writer, err) : 0;
}

int pebs_writer_copy(struct pebs_writer *writer)
{
	const void *records;
	size_t bytes;
	int result = pebs_stream_read(writer->stream, &records, &bytes);

	return result > 0 ? pebs_writer_add(writer, records, bytes) ?: 1 : result;
}

void pebs_writer_switch(struct pebs_writer *writer)
{
	writer->is_switch_wanted = true;
}

uint64_t pebs_writer_bytes(const struct pebs_writer *writer)
{
	return writer->earlier_bytes + pebs_sink_bytes(&writer->sink);
}

static int finish(struct pebs_writer *writer)
{
	bool switches = writer->options.flags & PEBS_WRITER_SWITCH;

	if (!writer->sink.output.started && !writer->backlog.oldest && !writer->stream->ended)
		return 0;
	if (!writes_excerpts(writer))
		return pebs_sink_finish(&writer->sink);
	return switches && !needs_file(writer) ? 0 : finish_file(writer, switches);
}

int pebs_writer_close(struct pebs_writer *writer)
{
	if (!writer)
		return 0;
	if (writer->failure) {
		pebs_perf_writer_salvage(&writer->sink.perf);
	} else {
		int err = finish(writer);

		if (err)
			fail(writer, err);
	}
	return free_writer(writer, writer->failure);
}
