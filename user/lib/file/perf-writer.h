/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes a stream as a perf.data that perf 6.1 reads without a warning. */
#ifndef PEBS_FILE_PERF_WRITER_H
#define PEBS_FILE_PERF_WRITER_H

#include "base/intern.h"
#include "file/format.h"
#include "file/output.h"
#include "file/packer.h"

/* Starts out zeroed but for the first three members. */
struct pebs_perf_writer {
	bool pipe;
	bool is_excerpt;	   /* of the stream, whose totals then do not apply */
	struct pebs_packer packer; /* with level 0, nothing is compressed */

	const struct pebs_stream *stream;
	struct pebs_output *output;
	struct pebs_perf_header header;
	struct pebs_batch pending; /* bytes that are too few for a write of their own */

	/* How much of the stream's description is in the file. */
	size_t nr_events, nr_ids, nr_build_ids;
	struct pebs_strings facts;

	/* For the header section: one record for each path. */
	struct pebs_batch build_ids;
	struct pebs_strings build_id_paths;

	uint64_t dropped; /* records that perf 6.1 does not know */
};

/* Writes what describes the stream so far. @kind is a PEBS_KIND_*. */
int pebs_perf_writer_start(struct pebs_perf_writer *writer, struct pebs_output *output,
			   const struct pebs_stream *stream, const char *kind, int version);
int pebs_perf_writer_add(struct pebs_perf_writer *writer, const void *records, size_t bytes);
/* Writes out @pending, and makes the header cover it. */
int pebs_perf_writer_commit(struct pebs_perf_writer *writer);
int pebs_perf_writer_finish(struct pebs_perf_writer *writer);
/* Leaves a file that a write has failed on as readable as it can be. */
void pebs_perf_writer_salvage(struct pebs_perf_writer *writer);
void pebs_perf_writer_free(struct pebs_perf_writer *writer);

/* perf-encode.c: these append to @out, which keeps any error. */
void pebs_encode_note(struct pebs_batch *out, uint64_t tag, const char *text);
void pebs_encode_attr_record(struct pebs_batch *out, const struct pebs_stream_event *event);
void pebs_encode_name_record(struct pebs_batch *out, const struct pebs_stream_event *event);
void pebs_encode_build_id(struct pebs_batch *out, const struct pebs_build_id *entry);

/* Appends the ids and then the attrs, given the file offset of @out's start. */
struct pebs_section pebs_encode_attrs(struct pebs_batch *out, const struct pebs_stream *stream,
				      uint64_t offset);

/* Append one feature, or all, as records of the pipe form. */
void pebs_encode_feature_record(struct pebs_batch *out, const struct pebs_perf_writer *writer,
				unsigned int feature);
void pebs_encode_feature_records(struct pebs_batch *out, const struct pebs_perf_writer *writer);

/* Appends them as a table and sections, given the file offset of @out's start. Gives their bits. */
uint64_t pebs_encode_features(struct pebs_batch *out, const struct pebs_perf_writer *writer,
			      uint64_t offset);

#endif
