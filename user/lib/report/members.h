/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The members of one type, with their samples. "pebs layout" includes this too. */
#ifndef PEBS_REPORT_MEMBERS_H
#define PEBS_REPORT_MEMBERS_H

#include <pebs.h>

#define PEBS_CACHE_LINE 64
/* The hot members have this much of the latency, and of the samples. */
#define PEBS_HOT_PERCENT 90

struct pebs_members;

struct pebs_member_row {
	const char *name; /* NULL for an anonymous struct or union, or a base without members */
	const char *type;
	const char *base; /* the class that it is inherited from, or NULL */
	uint64_t offset, size, alignment;
	unsigned int bits; /* of a bit-field */
	bool is_fixed;	   /* no other order would move it */
	bool is_hot;
	uint64_t samples, latency; /* an access counts for each member that it touches */
};

struct pebs_member_table {
	const char *name;
	bool is_union;
	uint64_t size;
	uint64_t samples, latency; /* in this type */
	uint64_t all_samples;
	uint64_t namesakes; /* samples in other types of that name */
	uint64_t lost;
	const struct pebs_member_row *rows;
	size_t count;
	unsigned int hot_lines;
	/* The same rows with other offsets, if that puts the hot ones in fewer lines; else NULL. */
	const struct pebs_member_row *better;
	unsigned int better_lines;
	uint64_t better_size;
	bool is_unexplained; /* by its members alone, so no other order is tried */
};

/* @type is spelled as by the key "type", perhaps after "struct ". It must outlive @members. */
int pebs_members_open(struct pebs_members **members, struct pebs_stream *stream, const char *type,
		      const struct pebs_decoder_options *options);

/* Counts one more batch. Returns 1, 0 at the end, or an error. */
int pebs_members_read(struct pebs_members *members);

/* Once, at the end. The table lasts as long as @members. -ENOENT: no sample is in that type. */
int pebs_members_finish(struct pebs_members *members, struct pebs_member_table *table);

void pebs_members_close(struct pebs_members *members);

#endif
