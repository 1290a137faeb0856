// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Follows one pointer through a function: the result of a call, or the first argument. */
#include "types/fate.h"
#include "types/flow.h"

struct findings {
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
static void note_use(struct findings *found, struct pebs_value value, const struct pebs_type *type,
		     int offset)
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

static bool stores_register(const struct pebs_instruction *instruction)
{
	return instruction->operation == PEBS_OP_MOVE &&
	       instruction->to.kind == PEBS_OPERAND_MEMORY &&
	       instruction->from.kind == PEBS_OPERAND_REGISTER &&
	       instruction->from.size == sizeof(uint64_t);
}

/* What the place that @step writes is declared to point to. */
static const struct pebs_type *stored_as(const struct pebs_flow *flow, const struct pebs_step *step,
					 const struct pebs_state *state)
{
	return pebs_state_target(flow->function, pebs_state_address(state, flow->function, step));
}

static void note_store(struct pebs_flow *flow, const struct pebs_step *step,
		       const struct pebs_state *state)
{
	struct pebs_value value = state->regs[step->instruction.from.reg];
	uint8_t base = step->instruction.memory.base;
	struct findings *found = flow->findings;
	struct pebs_fate *fate = &found->fate;

	if (!value.freshness)
		return;
	note_use(found, value, stored_as(flow, step, state), 0);
	if ((base >= PEBS_REGISTERS || state->regs[base].kind != PEBS_VALUE_FRAME) &&
	    fate->nr_keeps < ARRAY_SIZE(fate->keeps))
		fate->keeps[fate->nr_keeps++] = step->instruction.address;
}

static void note_return(struct pebs_flow *flow, struct pebs_value value)
{
	const struct pebs_function *function = flow->function;
	struct findings *found = flow->findings;

	if (value.freshness != PEBS_FRESH)
		return;
	note_use(found, value, pebs_catalog_target(&function->program->catalog, function->returns),
		 0);
	found->fate.is_returned = true;
	found->fate.returned_offset = value.fresh_offset;
}

static void note_fate(struct pebs_flow *flow, size_t index, const struct pebs_state *state)
{
	const struct pebs_step *step = &flow->function->steps.at[index];
	const struct pebs_instruction *instruction = &step->instruction;
	struct findings *found = flow->findings;

	for (int i = 0; step->hints && i < PEBS_REGISTERS; i++) {
		note_use(found, state->regs[i], step->hints[i].type, step->hints[i].offset);
		found->has_conflict |= step->hints[i].is_conflict && state->regs[i].freshness;
	}
	note_use(found, state->regs[PEBS_RDI], step->object, 0);
	if (stores_register(instruction))
		note_store(flow, step, state);
	else if (instruction->operation == PEBS_OP_RETURN)
		note_return(flow, state->regs[PEBS_RAX]);
	else if (instruction->operation == PEBS_OP_JUMP && step->returns_argument)
		note_return(flow, state->regs[PEBS_RDI]);
}

/*
 * Whether a @type at @value does not fit an array of @whole. The fresh pointer may have been stored
 * and loaded again, so any that leads past a @whole counts.
 */
static bool is_other_part(const struct pebs_type *whole, struct pebs_value value,
			  const struct pebs_type *type)
{
	bool is_from_whole = value.type && value.type->name == whole->name;
	struct pebs_spot spot;

	if (value.freshness == PEBS_FRESH)
		value = pebs_value_pointer(whole, value.fresh_offset);
	else if (value.freshness && !is_from_whole)
		value = pebs_value_pointer(whole, whole->size);
	else if (!is_from_whole)
		return false;
	if (!type || (!value.stride && value.offset < (int64_t)whole->size))
		return false;
	if (pebs_type_is_number(whole) && pebs_type_is_number(type))
		return whole->name != type->name;
	return !pebs_value_spot(value, &spot) ||
	       !pebs_spot_holds(spot, (struct pebs_spot){ type, 0 });
}

static void note_parts(struct pebs_flow *flow, size_t index, const struct pebs_state *state)
{
	const struct pebs_step *step = &flow->function->steps.at[index];
	const struct pebs_value *result = &state->regs[PEBS_RAX];
	struct pebs_fate *fate = flow->findings;

	for (int i = 0; step->hints && i < PEBS_REGISTERS; i++) {
		struct pebs_value start =
			pebs_value_add(state->regs[i], pebs_value_number(-step->hints[i].offset));

		fate->is_carved |= is_other_part(fate->type, start, step->hints[i].type);
	}
	if (step->instruction.operation == PEBS_OP_RETURN &&
	    pebs_catalog_is_void_pointer(flow->function->returns))
		fate->is_handed_out |=
			result->freshness ||
			(result->type && pebs_type_is_same(result->type, fate->type));
	if (stores_register(&step->instruction))
		fate->is_carved |=
			is_other_part(fate->type, state->regs[step->instruction.from.reg],
				      stored_as(flow, step, state));
}

int pebs_fate_find(const struct pebs_function *function, uint64_t return_address,
		   struct pebs_fate *fate)
{
	struct findings found = { 0 };
	struct pebs_flow flow = { function, pebs_function_search(function, return_address) - 1,
				  .visit = note_fate, .findings = &found };
	int err = 0;

	if (flow.followed < function->steps.count &&
	    function->steps.at[flow.followed].instruction.operation == PEBS_OP_CALL)
		err = pebs_flow_run(&flow);
	*fate = found.fate;
	if (found.has_conflict)
		fate->type = NULL;
	if (found.has_conflict || found.has_later_conflict)
		fate->later_type = NULL;
	if (err || !fate->type)
		return err;
	flow = (struct pebs_flow){ function, flow.followed, note_parts, .findings = fate };
	err = pebs_flow_run(&flow);
	/* Bytes, and what has no end, may hold anything. */
	fate->is_carved &= !pebs_type_is_bytes(fate->type) && !fate->type->is_flexible;
	return err;
}

struct exits {
	unsigned int all, with_argument;
};

static void note_exit(struct pebs_flow *flow, size_t index, const struct pebs_state *state)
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

int pebs_fate_returns_argument(const struct pebs_function *function)
{
	/* The argument is told from other values by a type that no program has. */
	static const struct pebs_type mark = { .kind = PEBS_TYPE_RECORD, .name = "", .size = 1 };
	struct exits exits = { 0 };
	struct pebs_flow flow = { function, SIZE_MAX, note_exit, &exits, .argument = &mark };

	return pebs_flow_run(&flow) ?: exits.all && exits.all == exits.with_argument;
}
