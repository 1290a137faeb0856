// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Runs over a function again and again, merging the states where paths meet, until they no longer
 * change. A last pass then shows each instruction, with the state before it, to a visitor.
 */
#include <stdlib.h>

#include "types/flow.h"

#define MAX_PASSES 40

static void reach(struct pebs_flow *flow, size_t index, const struct pebs_state *state)
{
	if (flow->states[index]) {
		flow->has_changed |= pebs_state_merge(flow->states[index], state);
		return;
	}
	flow->states[index] = malloc(sizeof(*state));
	if (flow->states[index])
		*flow->states[index] = *state;
	else
		flow->err = pebs_no_memory();
	flow->has_changed = true;
}

/* A computed jump is a switch's, unless the frame is gone: then it is a call. */
static bool is_switch(const struct pebs_function *function, const struct pebs_step *step,
		      const struct pebs_state *state)
{
	const struct pebs_value *sp = &state->regs[PEBS_RSP];

	return step->instruction.operation == PEBS_OP_JUMP && !step->instruction.number &&
	       sp->kind == PEBS_VALUE_FRAME &&
	       (!function->has_calls || sp->offset != -(int64_t)sizeof(uint64_t));
}

/* Tells whether the next step follows. */
static bool take_step(struct pebs_flow *flow, size_t index, struct pebs_state *state)
{
	const struct pebs_function *function = flow->function;
	const struct pebs_step *step = &function->steps.at[index];
	struct pebs_value argument;

	pebs_state_learn(state, step);
	if (flow->has_settled)
		flow->visit(flow, index, state);
	argument = state->regs[PEBS_RDI];
	pebs_state_execute(state, function, step);
	if (index == flow->followed)
		pebs_state_mark_fresh(state, step->stores_result ? &argument : NULL);
	if (step->target < function->steps.count || is_switch(function, step, state))
		reach(flow, step->target, state);
	return step->instruction.operation < PEBS_OP_JUMP;
}

static void make_pass(struct pebs_flow *flow)
{
	const struct pebs_step *steps = flow->function->steps.at;
	size_t count = flow->function->steps.count;
	bool is_reached = false, is_after_jump = true;
	struct pebs_state state;

	for (size_t i = 0; i < count; i++) {
		const struct pebs_instruction *instruction = &steps[i].instruction;
		bool is_padding =
			instruction->operation == PEBS_OP_NOTHING && !steps[i].starts_block;

		if (is_after_jump && is_padding && i != flow->function->entry)
			continue;
		if (is_reached && steps[i].starts_block)
			reach(flow, i, &state);
		/* Code that nothing else leads to is a case of a switch. */
		if (is_after_jump && !steps[i].starts_block && i != flow->function->entry &&
		    flow->states[count])
			reach(flow, i, flow->states[count]);
		if (flow->states[i]) {
			state = *flow->states[i];
			is_reached = true;
		}
		is_reached = is_reached && take_step(flow, i, &state);
		is_after_jump =
			instruction->operation >= PEBS_OP_JUMP ||
			(i + 1 < count && steps[i + 1].instruction.address !=
						  instruction->address + instruction->length);
		is_reached &= !is_after_jump;
	}
}

int pebs_flow_run(struct pebs_flow *flow)
{
	size_t count = flow->function->steps.count;
	struct pebs_state entry;

	if (!count)
		return 0;
	flow->states = calloc(count + 1, sizeof(*flow->states));
	if (!flow->states)
		return pebs_no_memory();
	pebs_state_init(&entry);
	entry.regs[PEBS_RDI] = pebs_value_pointer(flow->argument, 0);
	reach(flow, flow->function->entry, &entry);
	for (int pass = 0; pass < MAX_PASSES && flow->has_changed && !flow->err; pass++) {
		flow->has_changed = false;
		make_pass(flow);
	}
	flow->has_settled = !flow->has_changed;
	if (flow->has_settled)
		make_pass(flow);
	for (size_t i = 0; i <= count; i++)
		free(flow->states[i]);
	free(flow->states);
	return flow->err ?: flow->function->program->catalog.err;
}

/* Whether @size bytes at @spot are some other data that a pointer to its type leads to. */
static bool is_misfit(struct pebs_value address, struct pebs_spot spot, unsigned int size)
{
	struct pebs_spot leaf = pebs_spot_leaf(spot);

	if (pebs_type_is_bytes(spot.type))
		return size > 1;
	/* Past its object may be the next one, or what that is the header of. */
	return (uint64_t)address.offset != spot.offset && (leaf.offset || size < leaf.type->size);
}

static void note_access(struct pebs_flow *flow, size_t index, const struct pebs_state *state)
{
	const struct pebs_step *step = &flow->function->steps.at[index];
	struct pebs_access *access = (struct pebs_access *)flow->findings + index;
	enum pebs_operation operation = step->instruction.operation;
	unsigned int size = step->instruction.memory.size;
	struct pebs_value address;

	/* These also touch the stack, and a sample does not say which it is of. */
	if (!size || operation == PEBS_OP_PUSH || operation == PEBS_OP_POP ||
	    operation == PEBS_OP_CALL)
		return;
	address = pebs_state_address(state, flow->function, step);
	access->certainty = pebs_value_spot(address, &access->spot);
	if (access->certainty && is_misfit(address, access->spot, size))
		access->certainty = PEBS_NO_FIELD;
}

struct pebs_access *pebs_flow_accesses(const struct pebs_function *function)
{
	struct pebs_flow flow = { function, SIZE_MAX, .visit = note_access };

	flow.findings = calloc(function->steps.count + 1, sizeof(struct pebs_access));
	if (flow.findings && !pebs_flow_run(&flow))
		return flow.findings;
	free(flow.findings);
	pebs_no_memory();
	return NULL;
}
