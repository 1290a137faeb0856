/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One recording that is being written, and the writers of its formats. */
#ifndef PEBS_FILE_SINK_H
#define PEBS_FILE_SINK_H

#include "base/text.h"
#include "file/perf-writer.h"
#include "file/runs.h"

struct pebs_sink;

struct pebs_sink_ops {
	int (*start)(struct pebs_sink *sink);
	int (*add)(struct pebs_sink *sink, const void *records, size_t bytes);
	int (*finish)(struct pebs_sink *sink);
};

struct pebs_bare_writer {
	struct pebs_output meta_output;
	bool has_meta;
	bool has_periods, warned_of_period;
	uint64_t offset; /* of the next run */
	uint64_t rounds;
	PEBS_ARRAY(struct iovec) parts; /* runs that have been noted but not written */
	struct pebs_runs runs;
};

struct pebs_sink {
	const struct pebs_sink_ops *ops;
	struct pebs_stream *stream;
	struct pebs_output output;
	bool keeps_old;

	struct pebs_perf_writer perf; /* of the recording itself, or of a bare file's FILE.meta */
	struct pebs_bare_writer bare;
	struct pebs_text text;
};

extern const struct pebs_sink_ops pebs_bare_writer_ops, pebs_text_writer_ops;

/* The file is left as it is until the first batch. Close @sink even if this fails. */
int pebs_sink_open(struct pebs_sink *sink, const char *path, struct pebs_stream *stream,
		   const struct pebs_writer_options *options);
int pebs_sink_add(struct pebs_sink *sink, const void *records, size_t bytes);
int pebs_sink_finish(struct pebs_sink *sink);

/* These two include a bare file's FILE.meta. */
uint64_t pebs_sink_bytes(const struct pebs_sink *sink);
int pebs_sink_rename(struct pebs_sink *sink, const char *path);

/* Leaves @sink zeroed, and accepts one that is. */
int pebs_sink_close(struct pebs_sink *sink);

/* Refuses a stream whose samples could not be told apart as bare IPs. */
int pebs_bare_writer_check(const struct pebs_stream *stream);

#endif
