/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which samples are wanted: the filters of struct pebs_decoder_options, parsed. */
#ifndef PEBS_SYMBOL_FILTER_H
#define PEBS_SYMBOL_FILTER_H

#include "base/cpus.h"
#include "record/stream.h"

/* A list of names. Without @list, it has every name. */
struct pebs_filter_names {
	const char *list;
	struct pebs_hash verdicts; /* by the address of a name that was asked about */
};

/* Sorted, and without overlaps. An empty list has every number. */
struct pebs_filter_ranges {
	struct pebs_filter_range {
		uint64_t first, last;
	} * at;
	size_t count, capacity;
};

struct pebs_filter {
	bool is_set;
	bool has_cpus;
	struct pebs_cpus cpus;
	struct pebs_filter_ranges pids, tids, times;
	struct pebs_filter_names comms, dsos, symbols;
	const char *events;
	PEBS_ARRAY(bool) wants_event; /* for those known so far */
};

/* @filter is zeroed. It must be destroyed even if this fails. */
int pebs_filter_init(struct pebs_filter *filter, const struct pebs_decoder_options *options);
void pebs_filter_destroy(struct pebs_filter *filter);

/*
 * Whether @sample is of a wanted event, CPU and time. As in perf, the others are as good as never
 * recorded, while those of other tasks and code still count in the total. Gives 1, 0 or an error.
 */
int pebs_filter_has_sample(struct pebs_filter *filter, const struct pebs_stream *stream,
			   const struct pebs_sample *sample);

bool pebs_filter_has_number(const struct pebs_filter_ranges *ranges, uint64_t number);

/* @name is interned, or NULL where it is not known. Gives 1, 0 or an error. */
int pebs_filter_has_name(struct pebs_filter_names *names, const char *name);

/* Whether the comma-separated @list has @name, which may itself hold commas, as in C++. */
bool pebs_filter_lists(const char *list, const char *name, size_t length);

#endif
