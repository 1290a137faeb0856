// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reads the simple kinds of DWARF location: a register, a place in the frame, and pieces of
 * those.
 */
#include <stdlib.h>

#include "types/folds.h"
#include "types/variables.h"

struct walk {
	struct pebs_function *function;
	struct pebs_catalog *catalog;
	int frame_base; /* a register, PEBS_FRAME, or -1 */
};

/* Whether @next starts past the object of @first, and has another type: data after a header. */
static bool follows(struct pebs_hint next, struct pebs_hint first)
{
	return !pebs_type_is_bytes(next.type) && !pebs_type_is_same(next.type, first.type) &&
	       (int64_t)first.offset - next.offset >= (int64_t)first.type->size &&
	       first.type->kind == PEBS_TYPE_RECORD && !first.type->is_flexible;
}

static void merge_hint(struct pebs_hint *old, struct pebs_hint new)
{
	const struct pebs_type *wider;

	if (!old->type || follows(new, *old)) {
		*old = new;
	} else if (follows(*old, new)) {
		return;
	} else if (old->offset != new.offset) {
		/* The one that is further in is the one that sees more. */
		if (!old->is_conflict && !pebs_type_is_bytes(new.type) &&
		    (pebs_type_is_bytes(old->type) || new.offset > old->offset) &&
		    (uint64_t) new.offset < new.type->size)
			*old = new;
	} else {
		wider = pebs_type_wider(old->type, new.type);
		old->is_conflict |= !wider;
		old->type = wider ?: old->type;
	}
}

static int add_hint(struct walk *walk, const struct pebs_local *part, int reg, int64_t offset)
{
	struct pebs_spot leaf = pebs_spot_leaf((struct pebs_spot){ part->type, part->skipped });
	struct pebs_function *function = walk->function;
	struct pebs_hint hint = { .offset = offset };

	if (!leaf.offset && part->size == sizeof(uint64_t))
		hint.type = pebs_catalog_target(walk->catalog, leaf.type);
	if (!hint.type || hint.offset != offset)
		return 0;
	for (size_t i = pebs_function_search(function, part->start); i < function->steps.count;
	     i++) {
		struct pebs_step *step = &function->steps.at[i];

		if (step->instruction.address >= part->end)
			break;
		step->hints = step->hints ?: calloc(PEBS_REGISTERS, sizeof(*step->hints));
		if (!step->hints)
			return pebs_no_memory();
		merge_hint(&step->hints[reg], hint);
	}
	return 0;
}

static int add_local(struct walk *walk, struct pebs_local part, int base, int64_t offset)
{
	struct pebs_local *local;

	if (base < 0 || part.type->kind == PEBS_TYPE_SCALAR)
		return 0;
	local = pebs_array_add(&walk->function->locals);
	if (!local)
		return -ENOMEM;
	*local = part;
	local->base = base;
	local->offset = offset;
	return 0;
}

/* The register that @op names, as one of the operations from @first on; else -1. */
static int register_in(const Dwarf_Op *op, int first)
{
	return op->atom >= first && op->atom < first + PEBS_REGISTERS ? op->atom - first : -1;
}

static int add_part(struct walk *walk, const struct pebs_local *part, Dwarf_Op *ops, size_t count)
{
	int reg = count ? register_in(ops, DW_OP_reg0) : -1;
	int base = count ? register_in(ops, DW_OP_breg0) : -1;

	if (count == 1 && reg >= 0)
		return add_hint(walk, part, reg, 0);
	if (count == 2 && base >= 0 && ops[1].atom == DW_OP_stack_value)
		return add_hint(walk, part, base, -ops->number);
	if (count == 1)
		return add_local(walk, *part, ops->atom == DW_OP_fbreg ? walk->frame_base : base,
				 ops->number);
	return 0;
}

static int add_pieces(struct walk *walk, struct pebs_local part, Dwarf_Op *ops, size_t count)
{
	size_t first = 0;
	int err = 0;

	part.size = part.type->size;
	for (size_t i = 0; i < count && !err; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return 0;
		if (ops[i].atom != DW_OP_piece)
			continue;
		part.size = ops[i].number;
		err = add_part(walk, &part, ops + first, i - first);
		part.skipped += part.size;
		first = i + 1;
	}
	return first ? err : add_part(walk, &part, ops, count);
}

static int add_variable(struct walk *walk, Dwarf_Die *die, Dwarf_Die *scope)
{
	struct pebs_local part = { 0 };
	Dwarf_Attribute location;
	ptrdiff_t at = 0;
	Dwarf_Addr base;
	Dwarf_Op *ops;
	size_t count;
	int err = 0;

	if (dwarf_attr(die, DW_AT_location, &location))
		part.type = pebs_catalog_type_of(walk->catalog, die);
	if (!part.type || part.type->kind == PEBS_TYPE_SCALAR)
		return 0;
	/* A single location holds throughout the scope. */
	if (!dwarf_getlocation(&location, &ops, &count)) {
		while (!err && (at = dwarf_ranges(scope, at, &base, &part.start, &part.end)) > 0)
			err = add_pieces(walk, part, ops, count);
		return err;
	}
	while (!err && (at = dwarf_getlocations(&location, at, &base, &part.start, &part.end, &ops,
						&count)) > 0)
		err = add_pieces(walk, part, ops, count);
	return err;
}

static int add_scope(struct walk *walk, Dwarf_Die *scope, int depth)
{
	Dwarf_Die die;

	if (pebs_is_folded(walk->catalog, scope))
		return 0;
	pebs_for_each_child(&die, scope)
	{
		int tag = dwarf_tag(&die), err = 0;

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			err = add_variable(walk, &die, scope);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 depth < PEBS_MAX_NESTING)
			err = add_scope(walk, &die, depth + 1);
		if (err)
			return err;
	}
	return 0;
}

int pebs_variables_read(struct pebs_function *function, Dwarf_Die *die)
{
	struct walk walk = { function, &function->program->catalog, -1 };
	Dwarf_Attribute attribute;
	size_t count;
	Dwarf_Op *op;

	if (dwarf_attr(die, DW_AT_frame_base, &attribute) &&
	    !dwarf_getlocation(&attribute, &op, &count) && count == 1)
		walk.frame_base =
			op->atom == DW_OP_call_frame_cfa ? PEBS_FRAME : register_in(op, DW_OP_reg0);
	return add_scope(&walk, die, 0);
}
