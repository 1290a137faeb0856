/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A recording that is being written, and the writers of its formats. */
#ifndef PEBS_FILE_WRITER_H
#define PEBS_FILE_WRITER_H

#include "base/text.h"
#include "file/perf-writer.h"
#include "file/runs.h"

struct pebs_writer_ops {
	int (*start)(struct pebs_writer *writer);
	int (*add)(struct pebs_writer *writer, const void *records, size_t bytes);
	int (*finish)(struct pebs_writer *writer);
};

struct pebs_bare_writer {
	struct pebs_output meta_output;
	bool has_meta;
	uint64_t offset; /* of the next run */
	uint64_t rounds;
	PEBS_ARRAY(struct iovec) parts; /* runs that have been noted but not written */
	struct pebs_runs runs;
};

struct pebs_writer {
	const struct pebs_writer_ops *ops;
	struct pebs_stream *stream;
	struct pebs_output output;
	int failure; /* the first, after which nothing more is written */
	char *failure_text;

	bool pipe;
	struct pebs_perf_writer perf; /* of the recording itself, or of a bare file's FILE.meta */
	struct pebs_bare_writer bare;
	struct pebs_text text;
};

extern const struct pebs_writer_ops pebs_bare_writer_ops, pebs_text_writer_ops;

/* Refuses a stream whose samples could not be told apart as bare IPs. */
int pebs_bare_writer_check(const struct pebs_stream *stream);

#endif
