/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ELF files that a user names beside a recording. */
#ifndef PEBS_FILE_PROGRAMS_H
#define PEBS_FILE_PROGRAMS_H

#include "record/stream.h"
#include "sys/elf-file.h"

struct pebs_program {
	const char *name; /* within @path */
	char *path;	  /* absolute, so that a converted recording works from any folder */
	struct pebs_elf elf;
	bool has_code; /* unlike a debug file */
	bool has_address;
	uint64_t address; /* of its first mapping */
	bool used;
};

/* Starts out zeroed. */
struct pebs_programs {
	PEBS_ARRAY(struct pebs_program) list;
	struct pebs_batch rewritten;
};

/* @argument is "PATH" or "PATH@LOAD_ADDRESS". */
int pebs_programs_add(struct pebs_programs *programs, const char *argument,
		      struct pebs_stream *stream);
void pebs_programs_free(struct pebs_programs *programs);

/* For a recording with no maps: appends those of one unknown task that has loaded them all. */
int pebs_programs_map(struct pebs_programs *programs, struct pebs_stream *stream,
		      struct pebs_batch *batch);

/* For one with maps: points those of the same build at our files, in a copy of the batch. */
int pebs_programs_substitute(struct pebs_programs *programs, const struct pebs_stream *stream,
			     const void **records, size_t *bytes);

/* Warns of each program that stood in for no recorded file. */
void pebs_programs_warn_unused(const struct pebs_programs *programs);

#endif
