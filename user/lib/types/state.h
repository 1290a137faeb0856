/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The values of the registers and of the stack at one point in a function. */
#ifndef PEBS_TYPES_STATE_H
#define PEBS_TYPES_STATE_H

#include "types/function.h"
#include "types/value.h"

#define PEBS_STACK_SLOTS 16

struct pebs_state {
	struct pebs_value regs[PEBS_REGISTERS];
	/* What was last saved in the frame, where that is worth knowing. */
	struct pebs_stack_slot {
		int64_t offset;
		struct pebs_value value;
	} slots[PEBS_STACK_SLOTS];
	unsigned int nr_slots;
};

/* As at a function's entry. */
void pebs_state_init(struct pebs_state *state);

/* As pebs_value_merge(). */
bool pebs_state_merge(struct pebs_state *state, const struct pebs_state *other);

/* Takes in what DWARF says of the registers before @step. */
void pebs_state_learn(struct pebs_state *state, const struct pebs_step *step);

/* Where the memory operand of @step lies. In a variable of the frame, it has that one's type. */
struct pebs_value pebs_state_address(const struct pebs_state *state,
				     const struct pebs_function *function,
				     const struct pebs_step *step);

/* What a pointer that is kept at @address points to, or NULL. */
const struct pebs_type *pebs_state_target(const struct pebs_function *function,
					  struct pebs_value address);

void pebs_state_execute(struct pebs_state *state, const struct pebs_function *function,
			const struct pebs_step *step);

/* After the call that is being followed. Its result is at the address @place, or if NULL in rax. */
void pebs_state_mark_fresh(struct pebs_state *state, const struct pebs_value *place);

#endif
