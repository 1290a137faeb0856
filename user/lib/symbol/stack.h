/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A sample's call stack as named frames, however it was recorded; and its stack of branches. */
#ifndef PEBS_SYMBOL_STACK_H
#define PEBS_SYMBOL_STACK_H

#include "symbol/decoder.h"

/* What is shown in place of the outer frames that a stack lacks. */
#define PEBS_STACK_CUT "[truncated]"

/* Whether the samples of this event have stacks, of any kind. */
bool pebs_stack_is_in(const struct perf_event_attr *attr);

/*
 * Fills @decoder->stack for a whole sample of the decoder's task. There is always a frame: without
 * a recorded stack, those of the sample's own IP.
 */
int pebs_stack_read(struct pebs_decoder *decoder, const struct pebs_sample *sample);

struct pebs_branch {
	const struct perf_branch_entry *entry;
	struct pebs_frame from, to;
};

/* Finds the maps, and if asked the places, of both ends of a branch of the decoder's task. */
int pebs_stack_name_branch(struct pebs_decoder *decoder, const struct perf_branch_entry *entry,
			   bool with_places, struct pebs_branch *branch);

#endif
