/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Recordings. Part of <pebs.h>. */
#ifndef PEBS_FILE_H
#define PEBS_FILE_H

struct pebs_file_options {
	uint32_t size;
	/*
	 * "PATH" or "PATH@LOAD_ADDRESS" of programs and libraries. Where the recording has maps,
	 * each stands in for the recorded file with its build id. Else they provide the maps.
	 */
	uint32_t nr_elfs;
	const char *const *elfs;
	/* More recordings, which the stream gives after the first, as if all were one. */
	const char *const *more_paths;
	uint64_t nr_more_paths;
};

/*
 * Opens a perf.data in either form, a bare file or dumper's text, plain or compressed. "-" is
 * standard input. @options may be NULL. Of a file that is cut or damaged, the stream gives what
 * is whole, with a warning.
 */
int pebs_file_open(struct pebs_stream **stream, const char *path,
		   const struct pebs_file_options *options);

/* Whether @argument, with or without a load address, names an ELF file and so no recording. */
bool pebs_file_is_program(const char *argument);

/* Whether @stream reads the file at @path: as a part of its recording, or as a program. */
bool pebs_file_is_input(const struct pebs_stream *stream, const char *path);

enum pebs_format {
	PEBS_FORMAT_PERF, /* perf.data; its pipe form where the output cannot seek */
	PEBS_FORMAT_BARE, /* 8-byte IPs, with FILE.meta where the output is a regular file */
	PEBS_FORMAT_TEXT, /* "CPU: HEX_IP" lines */
	PEBS_FORMAT_PIPE, /* perf.data, always in its pipe form */
};

struct pebs_writer;

struct pebs_writer_options {
	uint32_t size;
	uint32_t format; /* enum pebs_format */
};

/*
 * Prepares a recording of @stream, which must outlive the writer. "-" is standard output. Refuses
 * a file that @stream reads, and for any format but text a terminal or the place where standard
 * error goes. An existing file is left as it is until the first batch is added.
 */
int pebs_writer_open(struct pebs_writer **writer, const char *path, struct pebs_stream *stream,
		     const struct pebs_writer_options *options);

/* Adds a batch from pebs_stream_read(). After a failure, what was written stays readable. */
int pebs_writer_add(struct pebs_writer *writer, const void *records, size_t bytes);

/* Reads a batch from the writer's stream and adds it. Returns 1, 0 at the end, or an error. */
int pebs_writer_copy(struct pebs_writer *writer);

/*
 * Completes the recording with the stream's final facts, and frees the writer even on failure.
 * If nothing was added and the stream has not ended, there is no recording.
 */
int pebs_writer_close(struct pebs_writer *writer);

#endif
