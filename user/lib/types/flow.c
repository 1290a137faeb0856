// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Runs over a function again and again, merging the states where paths meet, until they no longer
 * change. A last pass then shows each instruction, with the state before it, to a visitor.
 */
#include <stdlib.h>

#include "types/flow.h"
#include "types/state.h"

#define MAX_PASSES 40

struct flow {
	const struct pebs_function *function;
	size_t followed; /* the call whose result is fresh, or none */
	void (*visit)(struct flow *flow, size_t index, const struct pebs_state *state);
	void *findings;
	const struct pebs_type *argument; /* that the first points to, or NULL */

	/* Before each step that is jumped to, once reached; the last is for computed jumps. */
	struct pebs_state **states;
	bool has_changed, has_settled;
	int err;
};

static void reach(struct flow *flow, size_t index, const struct pebs_state *state)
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
static bool take_step(struct flow *flow, size_t index, struct pebs_state *state)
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

static void make_pass(struct flow *flow)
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

static int run(struct flow *flow)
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

static void note_access(struct flow *flow, size_t index, const struct pebs_state *state)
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
	struct flow flow = { function, SIZE_MAX, .visit = note_access };

	flow.findings = calloc(function->steps.count + 1, sizeof(struct pebs_access));
	if (flow.findings && !run(&flow))
		return flow.findings;
	free(flow.findings);
	pebs_no_memory();
	return NULL;
}

struct fate_findings {
	struct pebs_fate fate;
	bool has_conflict, has_later_conflict;
};

static void widen(const struct pebs_type **known, const struct pebs_type *type, bool *has_conflict)
{
	const struct pebs_type *wider = *known ? pebs_type_wider(*known, type) : type;

	*has_conflict |= !wider;
	*known = wider ?: *known;
}

/* @value is used as a pointer to @offset bytes past an object of @type. */
static void note_use(struct fate_findings *found, struct pebs_value value,
		     const struct pebs_type *type, int offset)
{
	struct pebs_fate *fate = &found->fate;
	int start = value.fresh_offset - offset;

	if (value.freshness != PEBS_FRESH || !type || start < 0)
		return;
	if (!start) {
		widen(&fate->type, type, &found->has_conflict);
		return;
	}
	if (!fate->later_type || start < fate->later_offset) {
		fate->later_type = NULL;
		fate->later_offset = start;
		found->has_later_conflict = false;
	}
	if (start == fate->later_offset)
		widen(&fate->later_type, type, &found->has_later_conflict);
}

static void note_store(struct flow *flow, const struct pebs_step *step,
		       const struct pebs_state *state)
{
	struct pebs_value value = state->regs[step->instruction.from.reg], address;
	uint8_t base = step->instruction.memory.base;
	struct fate_findings *found = flow->findings;
	struct pebs_fate *fate = &found->fate;

	if (!value.freshness)
		return;
	address = pebs_state_address(state, flow->function, step);
	note_use(found, value, pebs_state_target(flow->function, address), 0);
	if ((base >= PEBS_REGISTERS || state->regs[base].kind != PEBS_VALUE_FRAME) &&
	    fate->nr_keeps < ARRAY_SIZE(fate->keeps))
		fate->keeps[fate->nr_keeps++] = step->instruction.address;
}

static void note_return(struct flow *flow, struct pebs_value value)
{
	const struct pebs_function *function = flow->function;
	struct fate_findings *found = flow->findings;

	if (value.freshness != PEBS_FRESH)
		return;
	note_use(found, value, pebs_catalog_target(&function->program->catalog, function->returns),
		 0);
	found->fate.is_returned = true;
	found->fate.returned_offset = value.fresh_offset;
}

static void note_fate(struct flow *flow, size_t index, const struct pebs_state *state)
{
	const struct pebs_step *step = &flow->function->steps.at[index];
	const struct pebs_instruction *instruction = &step->instruction;
	struct fate_findings *found = flow->findings;

	for (int i = 0; step->hints && i < PEBS_REGISTERS; i++) {
		note_use(found, state->regs[i], step->hints[i].type, step->hints[i].offset);
		found->has_conflict |= step->hints[i].is_conflict && state->regs[i].freshness;
	}
	note_use(found, state->regs[PEBS_RDI], step->object, 0);
	if (instruction->operation == PEBS_OP_MOVE && instruction->to.kind == PEBS_OPERAND_MEMORY &&
	    instruction->from.kind == PEBS_OPERAND_REGISTER &&
	    instruction->from.size == sizeof(uint64_t))
		note_store(flow, step, state);
	else if (instruction->operation == PEBS_OP_RETURN)
		note_return(flow, state->regs[PEBS_RAX]);
	else if (instruction->operation == PEBS_OP_JUMP && step->returns_argument)
		note_return(flow, state->regs[PEBS_RDI]);
}

int pebs_flow_fate(const struct pebs_function *function, uint64_t return_address,
		   struct pebs_fate *fate)
{
	struct fate_findings found = { 0 };
	struct flow flow = { function, pebs_function_search(function, return_address) - 1,
			     .visit = note_fate, .findings = &found };
	int err = 0;

	if (flow.followed < function->steps.count &&
	    function->steps.at[flow.followed].instruction.operation == PEBS_OP_CALL)
		err = run(&flow);
	*fate = found.fate;
	if (found.has_conflict)
		fate->type = NULL;
	if (found.has_conflict || found.has_later_conflict)
		fate->later_type = NULL;
	return err;
}

struct exits {
	unsigned int all, with_argument;
};

static void note_exit(struct flow *flow, size_t index, const struct pebs_state *state)
{
	const struct pebs_step *step = &flow->function->steps.at[index];
	enum pebs_operation operation = step->instruction.operation;
	bool returns = operation == PEBS_OP_RETURN;
	struct pebs_value value = state->regs[returns ? PEBS_RAX : PEBS_RDI];
	struct exits *exits = flow->findings;

	if (!returns && ((operation != PEBS_OP_JUMP && operation != PEBS_OP_BRANCH) ||
			 step->target < flow->function->steps.count))
		return;
	exits->all++;
	exits->with_argument += (returns || step->returns_argument) &&
				value.type == flow->argument && !value.offset && !value.stride;
}

int pebs_flow_returns_argument(const struct pebs_function *function)
{
	/* The argument is told from other values by a type that no program has. */
	static const struct pebs_type mark = { .kind = PEBS_TYPE_RECORD, .name = "", .size = 1 };
	struct exits exits = { 0 };
	struct flow flow = { function, SIZE_MAX, note_exit, &exits, .argument = &mark };

	return run(&flow) ?: exits.all && exits.all == exits.with_argument;
}
