// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes a function, and finds where its jumps and calls lead. */
#include <stdlib.h>

#include "types/folds.h"
#include "types/function.h"
#include "types/variables.h"

/* Returns 1, 0 if it is no code or too much, or an error. */
static int decode_range(struct pebs_function *function, uint64_t address, uint64_t end)
{
	const uint8_t *code = function->program->code(function->program, address, end - address);

	while (address < end) {
		struct pebs_step *step = pebs_array_add(&function->steps);

		if (!step)
			return -ENOMEM;
		if (!code || function->steps.count > PEBS_MAX_INSTRUCTIONS ||
		    !pebs_instruction_decode(&step->instruction, code, end - address, address))
			return 0;
		code += step->instruction.length;
		address += step->instruction.length;
	}
	return 1;
}

/* @symbol may be NULL, or end in "@plt". */
static bool is_called(const char *symbol, const char *name)
{
	return symbol && starts_with(symbol, name) && strchr("@", symbol[strlen(name)]);
}

static void describe_symbol(const char *symbol, struct pebs_step *step)
{
	static const char *const names[] = { "memset", "memcpy", "memmove", "strcpy", "strncpy" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		step->returns_argument |= is_called(symbol, names[i]);
	step->stores_result = is_called(symbol, "posix_memalign");
}

static void describe_callee(struct pebs_program *program, struct pebs_step *step)
{
	struct pebs_catalog *catalog = &program->catalog;
	uint64_t address = step->instruction.number;
	const struct pebs_type *returns;
	Dwarf_Attribute attribute;
	Dwarf_Die callee, object;

	if (!program->function(program, address, &callee)) {
		describe_symbol(program->symbol(program, address), step);
		return;
	}
	returns = pebs_result_of(catalog, &callee);
	step->result = pebs_catalog_target(catalog, returns);
	step->returns_argument = pebs_catalog_is_void_pointer(returns) &&
				 program->returns_argument(program, address);
	if (dwarf_formref_die(dwarf_attr_integrate(&callee, DW_AT_object_pointer, &attribute),
			      &object))
		step->object = pebs_catalog_target(catalog, pebs_catalog_type_of(catalog, &object));
}

static void link_steps(struct pebs_function *function)
{
	struct pebs_step *steps = function->steps.at;
	size_t count = function->steps.count;

	for (size_t i = 0; i < count; i++) {
		const struct pebs_instruction *instruction = &steps[i].instruction;
		enum pebs_operation operation = instruction->operation;
		bool jumps = operation == PEBS_OP_JUMP || operation == PEBS_OP_BRANCH;

		steps[i].target = jumps ? pebs_function_find(function, instruction->number) : count;
		if (steps[i].target < count)
			steps[steps[i].target].starts_block = true;
		else if ((jumps || operation == PEBS_OP_CALL) && instruction->number)
			describe_callee(function->program, &steps[i]);
		function->has_calls |= operation == PEBS_OP_CALL;
	}
}

static int compare_steps(const void *a, const void *b)
{
	const struct pebs_step *x = a, *y = b;

	return pebs_compare_numbers(x->instruction.address, y->instruction.address);
}

int pebs_function_read(struct pebs_function *function, struct pebs_program *program, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end, entry = 0;
	ptrdiff_t at = 0;
	int result = 1;

	*function = (struct pebs_function){ .program = program };
	function->returns = pebs_result_of(&program->catalog, die);
	/* A part for unlikely code may follow the one with the entry. */
	while (result > 0 && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0) {
		entry = entry ?: start;
		result = start < end ? decode_range(function, start, end) : 1;
	}
	if (result <= 0 || !function->steps.count) {
		function->steps.count = 0;
		return MIN(result, 0);
	}
	qsort(function->steps.at, function->steps.count, sizeof(*function->steps.at),
	      compare_steps);
	function->entry = pebs_function_find(function, entry);
	link_steps(function);
	return pebs_variables_read(function, die) ?: program->catalog.err;
}

void pebs_function_destroy(struct pebs_function *function)
{
	for (size_t i = 0; i < function->steps.count; i++)
		free(function->steps.at[i].hints);
	free(function->steps.at);
	free(function->locals.at);
}
