/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A function's instructions, with what DWARF says of its variables at each. */
#ifndef PEBS_TYPES_FUNCTION_H
#define PEBS_TYPES_FUNCTION_H

#include "types/catalog.h"
#include "types/instruction.h"

/* A larger function is not looked into. */
#define PEBS_MAX_INSTRUCTIONS 65536

/* The file that a function is in. Addresses are DWARF's. */
struct pebs_program {
	struct pebs_catalog catalog;
	/* NULL unless there are @size bytes of code at @address. */
	const uint8_t *(*code)(struct pebs_program *program, uint64_t address, size_t size);
	bool (*function)(struct pebs_program *program, uint64_t address, Dwarf_Die *function);
	const char *(*symbol)(struct pebs_program *program, uint64_t address); /* or NULL */
	/* What pebs_fate_returns_argument() says of the function at @address, if that is known. */
	bool (*returns_argument)(struct pebs_program *program, uint64_t address);
};

/* A register points @offset bytes past an object of @type. */
struct pebs_hint {
	const struct pebs_type *type;
	int32_t offset;
	bool is_conflict; /* variables of unrelated types share the register */
};

struct pebs_step {
	struct pebs_instruction instruction;
	struct pebs_hint *hints; /* for each register, before the instruction; or NULL */
	uint32_t target;	 /* the step that it jumps to; the count of steps if none */
	bool starts_block;
	/* Of a call, or a jump to another function. */
	bool returns_argument; /* as memset() does */
	bool stores_result;    /* at its first argument, as posix_memalign() does */
	const struct pebs_type *result, *object; /* what its result and its "this" point to */
};

/* In place of a register: the stack pointer before the call to this function. */
#define PEBS_FRAME PEBS_NO_REGISTER

/*
 * From @start to @end a variable, or @size bytes of it from @skipped on, lies at @base +
 * @offset.
 */
struct pebs_local {
	uint64_t start, end;
	const struct pebs_type *type;
	int64_t offset;
	uint64_t skipped, size;
	uint8_t base;
};

struct pebs_function {
	struct pebs_program *program;
	const struct pebs_type *returns;
	PEBS_ARRAY(struct pebs_step) steps; /* sorted; none if the code cannot be read */
	size_t entry;
	bool has_calls;
	PEBS_ARRAY(struct pebs_local) locals;
};

/* @function must be destroyed even if this fails, which is only for lack of memory. */
int pebs_function_read(struct pebs_function *function, struct pebs_program *program,
		       Dwarf_Die *die);
void pebs_function_destroy(struct pebs_function *function);

/* The index of the first step at or after @address. */
static inline size_t pebs_function_search(const struct pebs_function *function, uint64_t address)
{
	return pebs_bisect(i, function->steps.count,
			   function->steps.at[i].instruction.address < address);
}

/* The index of the step at just that address, or else the count of steps. */
static inline size_t pebs_function_find(const struct pebs_function *function, uint64_t address)
{
	size_t index = pebs_function_search(function, address), count = function->steps.count;

	return index < count && function->steps.at[index].instruction.address == address ? index :
											   count;
}

#endif
