// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What an instruction does to the state. */
#include "types/state.h"

#define WORD 8
/* Once the stack has been aligned, offsets in it count from here, clear of the others. */
#define ALIGNED_FRAME (-(1 << 28))

void pebs_state_init(struct pebs_state *state)
{
	for (int i = 0; i < PEBS_REGISTERS; i++)
		state->regs[i] = PEBS_UNKNOWN_VALUE;
	state->regs[PEBS_RSP] = (struct pebs_value){ .kind = PEBS_VALUE_FRAME, .offset = -WORD };
	state->nr_slots = 0;
}

static struct pebs_value saved_at(const struct pebs_state *state, int64_t offset)
{
	for (unsigned int i = 0; i < state->nr_slots; i++)
		if (state->slots[i].offset == offset)
			return state->slots[i].value;
	return PEBS_UNKNOWN_VALUE;
}

bool pebs_state_merge(struct pebs_state *state, const struct pebs_state *other)
{
	bool changed = false;

	for (int i = 0; i < PEBS_REGISTERS; i++)
		changed |= pebs_value_merge(&state->regs[i], other->regs[i]);
	for (unsigned int i = 0; i < state->nr_slots; i++)
		changed |= pebs_value_merge(&state->slots[i].value,
					    saved_at(other, state->slots[i].offset));
	return changed;
}

static struct pebs_value as_fresh_as(struct pebs_value value, struct pebs_value model)
{
	value.freshness = model.freshness;
	value.fresh_offset = model.fresh_offset;
	return value;
}

/* What the code has shown stands if it says more: that the object is in another, or in an array. */
static struct pebs_value refine(struct pebs_value shown, struct pebs_value declared)
{
	struct pebs_spot outer, inner;

	if (pebs_value_spot(shown, &outer) >= PEBS_IN_ARRAY &&
	    pebs_value_spot(declared, &inner) == PEBS_EXACT && pebs_spot_holds(outer, inner))
		return shown;
	return as_fresh_as(declared, shown);
}

/* Compilers multiply by adding shifted copies. Each register has one label to give. */
static void give_label(struct pebs_state *state, unsigned int reg)
{
	if (reg >= PEBS_REGISTERS || state->regs[reg].kind != PEBS_VALUE_NUMBER ||
	    !state->regs[reg].stride || state->regs[reg].label)
		return;
	for (int i = 0; i < PEBS_REGISTERS; i++)
		if (state->regs[i].label == reg + 1)
			state->regs[i].label = 0;
	state->regs[reg].label = reg + 1;
}

void pebs_state_learn(struct pebs_state *state, const struct pebs_step *step)
{
	const struct pebs_instruction *instruction = &step->instruction;

	if (instruction->operation == PEBS_OP_ADDRESS)
		give_label(state, instruction->memory.index);
	else if (instruction->from.kind == PEBS_OPERAND_REGISTER)
		give_label(state, instruction->from.reg);
	for (int i = 0; step->hints && i < PEBS_REGISTERS; i++) {
		const struct pebs_hint *hint = &step->hints[i];
		struct pebs_value *reg = &state->regs[i];

		if (hint->type && reg->kind != PEBS_VALUE_FRAME)
			*reg = refine(*reg,
				      pebs_value_pointer(hint->is_conflict ? NULL : hint->type,
							 hint->offset));
	}
}

static struct pebs_value in_register(const struct pebs_state *state, unsigned int reg)
{
	if (reg < PEBS_REGISTERS)
		return state->regs[reg];
	return reg == PEBS_NO_REGISTER ? pebs_value_number(0) : PEBS_UNKNOWN_VALUE;
}

static struct pebs_value compute_address(const struct pebs_state *state,
					 const struct pebs_function *function,
					 const struct pebs_memory_operand *memory)
{
	struct pebs_value base = in_register(state, memory->base);
	struct pebs_value index = in_register(state, memory->index);
	struct pebs_spot global = { 0 };

	if (memory->scale > 1)
		index = pebs_value_multiply(index, memory->scale);
	if (memory->base == PEBS_NO_REGISTER && memory->displacement >= (int64_t)PAGE_BYTES)
		global = pebs_catalog_global(&function->program->catalog, memory->displacement);
	if (global.type)
		return pebs_value_add(pebs_value_pointer(global.type, global.offset), index);
	return pebs_value_add(pebs_value_add(base, pebs_value_number(memory->displacement)), index);
}

static struct pebs_value in_local(const struct pebs_state *state,
				  const struct pebs_function *function, uint64_t pc,
				  struct pebs_value address)
{
	for (size_t i = 0; i < function->locals.count; i++) {
		const struct pebs_local *local = &function->locals.at[i];
		struct pebs_value base = { .kind = PEBS_VALUE_FRAME };
		uint64_t offset;

		if (pc - local->start >= local->end - local->start)
			continue;
		if (local->base != PEBS_FRAME)
			base = state->regs[local->base];
		offset = (uint64_t)address.offset - base.offset - local->offset;
		if (base.kind != PEBS_VALUE_FRAME || base.stride || offset >= local->size)
			continue;
		base = pebs_value_pointer(local->type, offset + local->skipped);
		base.stride = address.stride;
		/* A void pointer may share its place with one that says more. */
		if (local->type->kind != PEBS_TYPE_POINTER || pebs_state_target(function, base))
			return base;
	}
	return address;
}

struct pebs_value pebs_state_address(const struct pebs_state *state,
				     const struct pebs_function *function,
				     const struct pebs_step *step)
{
	struct pebs_value address = compute_address(state, function, &step->instruction.memory);

	if (address.kind != PEBS_VALUE_FRAME)
		return address;
	return in_local(state, function, step->instruction.address, address);
}

const struct pebs_type *pebs_state_target(const struct pebs_function *function,
					  struct pebs_value address)
{
	struct pebs_spot spot;
	enum pebs_certainty certainty = pebs_value_spot(address, &spot);

	/* After a record may come anything, but after a lone pointer come more, as in argv[1]. */
	if (!certainty || (certainty == PEBS_PAST_OBJECT &&
			   (spot.type->kind != PEBS_TYPE_POINTER || address.offset < 0)))
		return NULL;
	spot = pebs_spot_leaf(spot);
	return spot.offset ? NULL : pebs_catalog_target(&function->program->catalog, spot.type);
}

static bool is_slot(struct pebs_value address)
{
	return address.kind == PEBS_VALUE_FRAME && !address.stride;
}

static struct pebs_value load(const struct pebs_state *state, const struct pebs_function *function,
			      const struct pebs_step *step)
{
	struct pebs_value address = compute_address(state, function, &step->instruction.memory);
	struct pebs_value saved =
		is_slot(address) ? saved_at(state, address.offset) : PEBS_UNKNOWN_VALUE;
	const struct pebs_type *target;

	if (saved.kind == PEBS_VALUE_FRAME)
		return saved;
	target = pebs_state_target(function, pebs_state_address(state, function, step));
	return target ? refine(saved, pebs_value_pointer(target, 0)) : saved;
}

/* A number is not kept, as a callee may change it. A pointer would keep its type. */
static void store(struct pebs_state *state, struct pebs_value address, int size,
		  struct pebs_value value)
{
	unsigned int kept = 0;

	if (!is_slot(address))
		return;
	for (unsigned int i = 0; i < state->nr_slots; i++)
		if (state->slots[i].offset + WORD <= address.offset ||
		    state->slots[i].offset >= address.offset + size)
			state->slots[kept++] = state->slots[i];
	state->nr_slots = kept;
	if (size != WORD || (value.kind == PEBS_VALUE_NUMBER && !value.freshness))
		return;
	value.label = 0;
	if (kept == PEBS_STACK_SLOTS)
		memmove(state->slots, state->slots + 1, --kept * sizeof(state->slots[0]));
	state->slots[kept] = (struct pebs_stack_slot){ address.offset, value };
	state->nr_slots = kept + 1;
}

/* The lower half of a number has the number's stride, short of an overflow. */
static struct pebs_value cut(struct pebs_value value, unsigned int size)
{
	if (size == WORD)
		return value;
	if (size == WORD / 2 && value.kind == PEBS_VALUE_NUMBER && !value.freshness)
		return value;
	return PEBS_UNKNOWN_VALUE;
}

static struct pebs_value value_of(const struct pebs_state *state,
				  const struct pebs_function *function,
				  const struct pebs_step *step, struct pebs_operand operand)
{
	if (operand.kind == PEBS_OPERAND_NUMBER)
		return pebs_value_number(step->instruction.number);
	if (operand.kind == PEBS_OPERAND_REGISTER)
		return cut(state->regs[operand.reg], operand.size);
	if (operand.kind == PEBS_OPERAND_MEMORY && operand.size == WORD)
		return load(state, function, step);
	return PEBS_UNKNOWN_VALUE;
}

static struct pebs_value mask(struct pebs_value value, int64_t bits)
{
	if (value.kind == PEBS_VALUE_FRAME)
		return (struct pebs_value){ .kind = PEBS_VALUE_FRAME, .offset = ALIGNED_FRAME };
	return pebs_value_multiply(PEBS_UNKNOWN_VALUE, bits & -(uint64_t)bits);
}

static struct pebs_value result_of(const struct pebs_state *state,
				   const struct pebs_function *function,
				   const struct pebs_step *step)
{
	const struct pebs_instruction *instruction = &step->instruction;
	struct pebs_value to, from;

	if (instruction->operation == PEBS_OP_ADDRESS)
		return compute_address(state, function, &instruction->memory);
	if (instruction->operation < PEBS_OP_MOVE || instruction->operation > PEBS_OP_MASK)
		return PEBS_UNKNOWN_VALUE;
	from = value_of(state, function, step, instruction->from);
	if (instruction->operation == PEBS_OP_MOVE)
		return from;
	to = value_of(state, function, step, instruction->to);
	switch (instruction->operation) {
	case PEBS_OP_MOVE_IF:
		pebs_value_merge(&to, from);
		return to;
	case PEBS_OP_ADD:
		return pebs_value_add(to, from);
	case PEBS_OP_SUBTRACT:
		return pebs_value_subtract(to, from);
	case PEBS_OP_MULTIPLY:
		return pebs_value_multiply(from, instruction->number);
	default:
		return mask(to, instruction->number);
	}
}

void pebs_state_execute(struct pebs_state *state, const struct pebs_function *function,
			const struct pebs_step *step)
{
	const struct pebs_instruction *instruction = &step->instruction;
	struct pebs_value result = cut(result_of(state, function, step), instruction->to.size);
	struct pebs_value sp = state->regs[PEBS_RSP], argument = state->regs[PEBS_RDI];
	enum pebs_operation operation = instruction->operation;

	if (instruction->memory.is_written)
		store(state, compute_address(state, function, &instruction->memory),
		      instruction->memory.size, result);
	for (unsigned int bits = instruction->written; bits; bits &= bits - 1)
		state->regs[__builtin_ctz(bits)] = PEBS_UNKNOWN_VALUE;
	if (operation == PEBS_OP_PUSH || operation == PEBS_OP_POP) {
		sp = pebs_value_add(sp, pebs_value_number(operation == PEBS_OP_POP ? WORD : -WORD));
		state->regs[PEBS_RSP] = sp;
		if (operation == PEBS_OP_PUSH)
			store(state, sp, WORD, PEBS_UNKNOWN_VALUE);
	} else if (operation == PEBS_OP_CALL) {
		state->regs[PEBS_RAX] =
			step->returns_argument ? argument : pebs_value_pointer(step->result, 0);
	} else if (instruction->to.kind == PEBS_OPERAND_REGISTER &&
		   (instruction->written & BIT(instruction->to.reg))) {
		state->regs[instruction->to.reg] = result;
	}
}

void pebs_state_mark_fresh(struct pebs_state *state, const struct pebs_value *place)
{
	const struct pebs_value fresh = { .stride = 1, .freshness = PEBS_FRESH };

	if (place)
		store(state, *place, WORD, fresh);
	else
		state->regs[PEBS_RAX] = as_fresh_as(state->regs[PEBS_RAX], fresh);
}
