/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Follows types through a function's code, from its variables to the memory that it touches. */
#ifndef PEBS_TYPES_FLOW_H
#define PEBS_TYPES_FLOW_H

#include "types/state.h"

/* The caller fills in the first part, and zeroes the rest. */
struct pebs_flow {
	const struct pebs_function *function;
	size_t followed; /* the call whose result is fresh, or none */
	void (*visit)(struct pebs_flow *flow, size_t index, const struct pebs_state *state);
	void *findings;
	const struct pebs_type *argument; /* that the first points to, or NULL */

	/* Before each step that is jumped to, once reached; the last is for computed jumps. */
	struct pebs_state **states;
	bool has_changed, has_settled;
	int err;
};

/* Shows @visit each step with the state before it, or none if the states do not settle. */
int pebs_flow_run(struct pebs_flow *flow);

/* What an instruction reads or writes. */
struct pebs_access {
	struct pebs_spot spot;
	enum pebs_certainty certainty;
};

/* Gives an array from malloc(), with an element for each step; NULL for lack of memory. */
struct pebs_access *pebs_flow_accesses(const struct pebs_function *function);

#endif
