/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a function does with a pointer that it gets. */
#ifndef PEBS_TYPES_FATE_H
#define PEBS_TYPES_FATE_H

#include "types/function.h"

/* Of the pointer that one of its calls returns. */
struct pebs_fate {
	const struct pebs_type *type; /* that it takes the pointer for; NULL if none, or several */
	/* The same for the first pointer that it takes a little further on. */
	const struct pebs_type *later_type;
	int later_offset;
	bool is_carved;	    /* past the first object, it takes a part for another type */
	bool is_handed_out; /* as a void pointer: the type may be a pool's, for free blocks */
	uint64_t keeps[8];  /* the first instructions that store it outside the frame */
	unsigned int nr_keeps;
	bool is_returned; /* plus @returned_offset */
	int returned_offset;
};

int pebs_fate_find(const struct pebs_function *function, uint64_t return_address,
		   struct pebs_fate *fate);

/* Whether it returns its first argument on every path, as memset() does. 1, 0 or an error. */
int pebs_fate_returns_argument(const struct pebs_function *function);

#endif
