/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A few samples of one task, parsed at once so that their names are on the way to the cache. */
#ifndef PEBS_SYMBOL_BLOCK_H
#define PEBS_SYMBOL_BLOCK_H

#include "symbol/decoder.h"

/* Its user sets the first two members. */
struct pebs_block {
	bool is_whole;	   /* else the samples are as pebs_sample_peek() gives them, with events */
	bool needs_places; /* pebs_decoder_place() will be asked about each */
	size_t count;
	struct pebs_block_sample {
		const struct pebs_map *map;
		const struct perf_event_header *record; /* the sample, or its run of IPs */
		struct pebs_sample sample;
	} at[PEBS_LOOKAHEAD];
};

/*
 * Takes samples, perhaps none, from the start of @records, which is not empty, and enters their
 * task. The decoder notes how far a run of IPs is used, so @records must be taken to its end.
 */
int pebs_block_take(struct pebs_block *block, struct pebs_decoder *decoder,
		    struct pebs_records *records);

#endif
