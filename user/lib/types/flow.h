/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Follows types through a function's code, from its variables to the memory that it touches. */
#ifndef PEBS_TYPES_FLOW_H
#define PEBS_TYPES_FLOW_H

#include "types/function.h"
#include "types/value.h"

/* What an instruction reads or writes. */
struct pebs_access {
	struct pebs_spot spot;
	enum pebs_certainty certainty;
};

/* Gives an array from malloc(), with an element for each step; NULL for lack of memory. */
struct pebs_access *pebs_flow_accesses(const struct pebs_function *function);

/* What a function does with the pointer that one of its calls returns. */
struct pebs_fate {
	const struct pebs_type *type; /* that it takes the pointer for; NULL if none, or several */
	/* The same for the first pointer that it takes a little further on. */
	const struct pebs_type *later_type;
	int later_offset;
	uint64_t keeps[8]; /* the first instructions that store it outside the frame */
	unsigned int nr_keeps;
	bool is_returned; /* plus @returned_offset */
	int returned_offset;
};

int pebs_flow_fate(const struct pebs_function *function, uint64_t return_address,
		   struct pebs_fate *fate);

/* Whether it returns its first argument on every path, as memset() does. 1, 0 or an error. */
int pebs_flow_returns_argument(const struct pebs_function *function);

#endif
