/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The cache lines that threads contend for. "pebs sharing" includes this too. */
#ifndef PEBS_REPORT_SHARING_H
#define PEBS_REPORT_SHARING_H

#include <pebs.h>

/* Stores by two CPUs that are no further apart than this count as a clash. */
#define PEBS_CLASH_MS 10

struct pebs_dso;
struct pebs_sharing;

enum pebs_sharing_kind {
	PEBS_SHARING_UNKNOWN, /* the samples do not show who else uses the line */
	PEBS_SHARING_FALSE,
	PEBS_SHARING_TRUE,
	PEBS_SHARING_BOTH,
	PEBS_SHARING_PROBABLY_TRUE, /* threads read one field, and no store was sampled */
};

/* What one thread does to one field from one place in the code. */
struct pebs_line_use {
	uint16_t offset; /* in the line; where the field starts, if that is known */
	uint16_t size;	 /* from there to the end of the access; 0 if that is not known */
	uint32_t tid;
	const char *object;   /* a site, a variable or a mapping; or NULL */
	const char *field;    /* or NULL */
	const char *symbol;   /* or else the DSO */
	const char *line;     /* or NULL */
	struct pebs_dso *dso; /* where those two are looked up, if the line is contended */
	uint64_t code_offset;
	uint64_t loads, stores, modified_hits;
};

struct pebs_shared_line {
	uint64_t address;
	uint32_t pid;
	enum pebs_sharing_kind kind;
	uint64_t modified_hits; /* loads that found the line modified in another core's cache */
	uint64_t clashes;
	struct pebs_line_use *uses; /* by offset and thread */
	size_t count;
};

struct pebs_sharing_table {
	struct pebs_shared_line *const *lines; /* the most contended first */
	size_t count;
	uint64_t samples, stores, lost;
	/* If there are any, they alone tell which lines are contended; else the clashes do. */
	uint64_t modified_hits;
	uint64_t clashes;
};

/* These work as those of members.h. */
int pebs_sharing_open(struct pebs_sharing **sharing, struct pebs_stream *stream,
		      const struct pebs_decoder_options *options);
int pebs_sharing_read(struct pebs_sharing *sharing);
int pebs_sharing_finish(struct pebs_sharing *sharing, struct pebs_sharing_table *table);
void pebs_sharing_close(struct pebs_sharing *sharing);

#endif
