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

/* pebs_writer_options.flags */
/* Rename an existing file to PATH.old, as perf does. */
#define PEBS_WRITER_KEEP_OLD (1U << 0)
/*
 * Write a series of files, each with the maps that it needs. PATH is the one being written. When
 * it is finished, at the end of one of a capture's rounds, it becomes PATH.YYYYMMDDHHMMSShh.
 */
#define PEBS_WRITER_SWITCH (1U << 1)
/* A flight recorder: hold the latest batches in memory, and write them at a switch or the end. */
#define PEBS_WRITER_OVERWRITE (1U << 2)

struct pebs_writer_options {
	uint32_t size;
	uint32_t format;      /* enum pebs_format */
	uint32_t flags;	      /* PEBS_WRITER_* */
	uint32_t compression; /* of a perf.data: zstd's level, 1 to 22 */
	/* Switch files once one has this many bytes, and at this interval. */
	uint64_t switch_bytes, switch_ns;
	/* What a flight recorder holds: by default 64 MiB, however old. */
	uint64_t keep_bytes, keep_ns;
	uint64_t max_files; /* remove the oldest of the series beyond this many */
	void (*on_file)(const char *path, void *context); /* gets each file of the series */
	void *context;
};

/*
 * Prepares a recording of @stream, which must outlive the writer. "-" is standard output. Refuses
 * a file that @stream reads, and for any format but text a terminal or the place where standard
 * error goes, and with EBUSY a file that another writer has. An existing file is left as it is
 * until the first batch is written.
 */
int pebs_writer_open(struct pebs_writer **writer, const char *path, struct pebs_stream *stream,
		     const struct pebs_writer_options *options);

/* Adds a batch from pebs_stream_read(). After a failure, what was written stays readable. */
int pebs_writer_add(struct pebs_writer *writer, const void *records, size_t bytes);

/* Reads a batch from the writer's stream and adds it. Returns 1, 0 at the end, or an error. */
int pebs_writer_copy(struct pebs_writer *writer);

/*
 * With PEBS_WRITER_SWITCH or _OVERWRITE: asks for the next file of the series, which follows within
 * a round. Safe in a signal handler or another thread.
 */
void pebs_writer_switch(struct pebs_writer *writer);

/* The bytes written so far, to all files. */
uint64_t pebs_writer_bytes(const struct pebs_writer *writer);

/*
 * Completes the recording with the stream's final facts, and frees the writer even on failure.
 * If nothing was added and the stream has not ended, there is no recording.
 */
int pebs_writer_close(struct pebs_writer *writer);

#endif
