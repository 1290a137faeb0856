/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a recording goes: a file that is left alone until there is something to put in it. */
#ifndef PEBS_FILE_OUTPUT_H
#define PEBS_FILE_OUTPUT_H

#include <sys/uio.h>

#include "record/stream.h"

struct pebs_output {
	char *name;   /* the path, or "standard output" */
	int fd;	      /* our own */
	bool named;   /* not standard output */
	bool created; /* it did not exist before */
	bool started; /* its old contents are gone */
	bool regular;
	bool locked;
	bool seekable;	  /* a regular file that we write from its start, at any offset */
	bool whole_file;  /* a regular file that will hold our bytes alone */
	uint64_t written; /* the bytes of all writes that succeeded in full */
};

/* Opens @path, or standard output for "-". Refuses the inputs of @stream. */
int pebs_output_open(struct pebs_output *output, const char *path,
		     const struct pebs_stream *stream);

/* Replaces the file at @path with a new one, which has the owner and mode of @model. */
int pebs_output_open_like(struct pebs_output *output, const char *path,
			  const struct pebs_output *model, const struct pebs_stream *stream);

/* Whether standard error goes to the same file or pipe. */
bool pebs_output_gets_messages(const struct pebs_output *output);

/* Keeps other recorders from a regular file until it is closed. EBUSY: one has it already. */
int pebs_output_lock(struct pebs_output *output);

/* Before the start: renames a file that holds anything to NAME.old, and opens a new one. */
int pebs_output_keep_old(struct pebs_output *output, const struct pebs_stream *stream);

int pebs_output_rename(struct pebs_output *output, const char *path);

/* Empties the file. */
int pebs_output_start(struct pebs_output *output);

/* Appends. Changes @parts, of which there are at most IOV_MAX. */
int pebs_output_gather(struct pebs_output *output, struct iovec *parts, int count);
int pebs_output_write(struct pebs_output *output, const void *bytes, size_t size);

/* Appends what is in @batch and empties it, or gives its error. */
int pebs_output_drain(struct pebs_output *output, struct pebs_batch *batch);

/* Overwrites the first bytes of a seekable output. */
int pebs_output_rewrite(struct pebs_output *output, const void *bytes, size_t size);

/* Removes a file that we created but never started. Accepts one that is zeroed or closed. */
int pebs_output_close(struct pebs_output *output);

/* Finds the path, of at most PATH_MAX bytes, under which the regular file at @fd still exists. */
bool pebs_path_of(int fd, char *path);

#endif
