// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gives the layer of types a DSO's code and DWARF, and remembers its answers. */
#include <stdlib.h>

#include "symbol/lookup.h"
#include "symbol/typed-code.h"

/* Reading a function reads those callees that return a void pointer, and so on. */
#define MAX_DEPTH 16

struct known_function {
	struct pebs_function function;
	struct pebs_access *accesses; /* or NULL until asked for */
	bool returns_argument;
};

static struct pebs_typed_code *code_of(struct pebs_program *program)
{
	return container_of(program, struct pebs_typed_code, program);
}

static void *failing(struct pebs_program *program, int err)
{
	if (err < 0)
		program->catalog.err = err;
	return NULL;
}

/* The offset in the file; past its end if it does not hold @address. */
static uint64_t offset_of(const struct pebs_dso *dso, uint64_t address)
{
	for (size_t i = 0; i < dso->loads.count; i++)
		if (address - dso->loads.at[i].p_vaddr < dso->loads.at[i].p_filesz)
			return address - dso->loads.at[i].p_vaddr + dso->loads.at[i].p_offset;
	return UINT64_MAX;
}

static const uint8_t *find_code(struct pebs_program *program, uint64_t address, size_t size)
{
	struct pebs_dso *dso = code_of(program)->dso;
	const uint8_t *bytes;
	size_t left;
	int err = pebs_lookup_code(code_of(program)->dsos, dso, offset_of(dso, address), &bytes,
				   &left);

	return !err && left >= size && dso->image->machine == EM_X86_64 ? bytes :
									  failing(program, err);
}

static bool find_function(struct pebs_program *program, uint64_t address, Dwarf_Die *function)
{
	int found = pebs_debug_info_function(code_of(program)->dso->debug_info, address, function);

	failing(program, found);
	return found > 0;
}

static const char *find_symbol(struct pebs_program *program, uint64_t address)
{
	struct pebs_dso *dso = code_of(program)->dso;
	struct pebs_symbol symbol;
	int err = pebs_symtab_find(&dso->symbols, program->catalog.strings, address, &symbol);

	return err ? failing(program, err) : symbol.name;
}

/* Adds @size zeroed bytes as the item of @number. */
static void *add(struct pebs_hash *table, uint64_t number, size_t size)
{
	void *item = calloc(1, size);

	if (item && !pebs_hash_add(table, pebs_hash_number(number), item))
		return item;
	free(item);
	pebs_no_memory();
	return NULL;
}

static void *find(const struct pebs_hash *table, uint64_t number)
{
	return pebs_hash_find(table, pebs_hash_number(number), NULL, NULL);
}

static int read_function(struct pebs_typed_code *code, struct known_function *known, Dwarf_Die *die)
{
	int result;

	code->depth++;
	result = pebs_function_read(&known->function, &code->program, die);
	code->depth--;
	if (!result && pebs_catalog_is_void_pointer(known->function.returns))
		result = pebs_fate_returns_argument(&known->function);
	known->returns_argument = result > 0;
	return MIN(result, 0);
}

/* *@known is NULL if no function holds @address. */
static int get_function(struct pebs_typed_code *code, uint64_t address,
			struct known_function **known)
{
	Dwarf_Die die;

	*known = NULL;
	if (!find_function(&code->program, address, &die))
		return code->program.catalog.err;
	*known = find(&code->functions, (uintptr_t)die.addr);
	if (*known)
		return 0;
	*known = add(&code->functions, (uintptr_t)die.addr, sizeof(**known));
	return *known ? read_function(code, *known, &die) : -ENOMEM;
}

/* A function that is being read, as in a recursion, is not yet known to. */
static bool returns_argument(struct pebs_program *program, uint64_t address)
{
	struct pebs_typed_code *code = code_of(program);
	struct known_function *known = NULL;

	if (code->depth < MAX_DEPTH)
		failing(program, get_function(code, address, &known));
	return known && known->returns_argument &&
	       known->function.steps.at[known->function.entry].instruction.address == address;
}

int pebs_typed_code_get(struct pebs_hash *all, struct pebs_dsos *dsos, struct pebs_dso *dso,
			struct pebs_typed_code **code)
{
	int err;

	*code = find(all, dso->number);
	if (*code || dso->key.kind != PEBS_DSO_FILE)
		return 0;
	err = pebs_lookup_load_debug_info(dsos, dso);
	if (err || !dso->debug_info)
		return err;
	*code = add(all, dso->number, sizeof(**code));
	if (!*code)
		return -ENOMEM;
	(*code)->program = (struct pebs_program){
		.catalog = { .dwarf = dso->debug_info->dwarf, .strings = dsos->strings },
		.code = find_code,
		.function = find_function,
		.symbol = find_symbol,
		.returns_argument = returns_argument,
	};
	(*code)->dsos = dsos;
	(*code)->dso = dso;
	return 0;
}

static void free_function(void *item)
{
	struct known_function *known = item;

	pebs_function_destroy(&known->function);
	free(known->accesses);
	free(known);
}

static void free_code(void *item)
{
	struct pebs_typed_code *code = item;

	pebs_hash_clear(&code->fates, free);
	pebs_hash_clear(&code->accesses, NULL);
	pebs_hash_clear(&code->functions, free_function);
	pebs_catalog_destroy(&code->program.catalog);
	free(code);
}

void pebs_typed_code_clear(struct pebs_hash *all)
{
	pebs_hash_clear(all, free_code);
}

/* clang makes one instruction, at line 0, of those in two branches. Their types may differ. */
static bool is_merged(struct pebs_typed_code *code, uint64_t address)
{
	Dwarf_Die unit;
	int line;

	return pebs_debug_info_unit(code->dso->debug_info, address, &unit) > 0 &&
	       !dwarf_lineno(pebs_debug_info_row(&unit, address), &line) && !line;
}

const struct pebs_access *pebs_typed_code_access(struct pebs_typed_code *code, uint64_t address)
{
	static const struct pebs_access unknown;
	const struct pebs_access *access = find(&code->accesses, address);
	struct known_function *known;

	if (access)
		return access;
	if (get_function(code, address, &known))
		return NULL;
	if (known && !known->accesses)
		known->accesses = pebs_flow_accesses(&known->function);
	if (known && !known->accesses)
		return NULL;
	/* Past the last step's there is one more, which is unknown. */
	access = known && !is_merged(code, address) ?
			 &known->accesses[pebs_function_find(&known->function, address)] :
			 &unknown;
	return pebs_hash_add(&code->accesses, pebs_hash_number(address), (void *)access) ? NULL :
											   access;
}

const struct pebs_fate *pebs_typed_code_fate(struct pebs_typed_code *code, uint64_t return_address)
{
	struct pebs_fate *fate = find(&code->fates, return_address);
	struct known_function *known;

	if (fate)
		return fate;
	fate = add(&code->fates, return_address, sizeof(*fate));
	if (!fate || get_function(code, return_address - 1, &known) ||
	    (known && pebs_fate_find(&known->function, return_address, fate)))
		return NULL;
	if (is_merged(code, return_address - 1))
		fate->type = fate->later_type = NULL;
	return fate;
}
