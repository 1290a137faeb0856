// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the variable or the mapping that holds a data address. */
/*
 * A program's .bss is anonymous memory, and many recordings have no maps of data at all. But a
 * file's segments keep their distances, so the map of its code tells where all of them are.
 */
#include "base/util.h"
#include "symbol/data.h"
#include "symbol/lookup.h"

/* How many maps may lie between a file's code and its data. */
#define MAX_DISTANCE 8

struct query {
	struct pebs_machine *machine;
	uint64_t address;
	const struct pebs_map *holder; /* or NULL */
	struct pebs_names *names;
};

static int name_variable(const struct query *query, struct pebs_dso *dso, uint64_t address)
{
	struct pebs_symbol symbol;
	int err = pebs_lookup_variable(&query->machine->dsos, dso, address, &symbol);

	if (!err && symbol.name) {
		query->names->variable = symbol.name;
		query->names->variable_offset = address - symbol.start;
	}
	return err;
}

static int name_kernel_data(struct query *query)
{
	struct pebs_machine *machine = query->machine;
	const struct pebs_map *map = pebs_maps_find(&machine->kernel_maps, query->address);
	bool in_module = map && map->dso->key.kind == PEBS_DSO_MODULE;
	struct pebs_dso *dso = in_module ? map->dso : machine->dsos.kernel;
	int err = pebs_lookup_load_symbols(&machine->dsos, dso);

	query->names->mapping = in_module ? dso->name : machine->kernel_memory;
	query->names->mapping_start = in_module ? map->start : PEBS_UPPER_HALF;
	query->names->mapping_end = in_module ? map->end : UINT64_MAX;
	return err ?: name_variable(query, dso, query->address - dso->key.base + dso->shift);
}

/* What the loader added to the addresses in the file. */
static bool find_bias(const struct pebs_map *code, uint64_t *bias)
{
	uint64_t first = code->start + code->to_offset, end = code->end + code->to_offset;

	for (size_t i = 0; i < code->dso->loads.count; i++) {
		const GElf_Phdr *load = &code->dso->loads.at[i];

		*bias = load->p_offset - load->p_vaddr - code->to_offset;
		if ((load->p_flags & PF_X) && load->p_offset < end &&
		    first < load->p_offset + load->p_filesz)
			return true;
	}
	return false;
}

/* No record tells of an unmapping, so the code may be that of a library that has gone. */
static bool is_replaced(const struct query *query, const struct pebs_dso *dso, uint64_t bss)
{
	const struct pebs_map *holder = query->holder;

	if (!holder || holder->dso->key.path == dso->key.path)
		return false;
	return holder->dso->key.kind != PEBS_DSO_MEMORY || holder->start + PAGE_BYTES <= bss;
}

/* Returns 1 if the address is in a segment of the file that @code maps, else 0 or an error. */
static int try_file(struct query *query, const struct pebs_map *code)
{
	struct pebs_dso *dso = code->dso;
	int err = pebs_lookup_load_segments(&query->machine->dsos, dso);
	uint64_t bias;

	/* This makes it say why it has no names. */
	if (!err && !dso->file && query->holder && query->holder->dso == dso)
		err = pebs_lookup_load_symbols(&query->machine->dsos, dso);
	if (err || !find_bias(code, &bias))
		return err;
	for (size_t i = 0; i < dso->loads.count; i++) {
		const GElf_Phdr *load = &dso->loads.at[i];
		uint64_t start = bias + load->p_vaddr;

		if (query->address - start >= load->p_memsz ||
		    is_replaced(query, dso, start + load->p_filesz))
			continue;
		query->names->mapping = dso->name;
		query->names->mapping_start = start;
		query->names->mapping_end = start + load->p_memsz;
		return name_variable(query, dso, query->address - bias) ?: 1;
	}
	return 0;
}

/* Tries the nearest code of a file, from map @index on in the direction of @step. */
static int try_nearest(struct query *query, const struct pebs_maps *maps, size_t index, int step)
{
	for (int i = 0; i < MAX_DISTANCE && index < maps->list.count; i++, index += step) {
		const struct pebs_map *map = &maps->list.at[index];

		if (map->is_code && map->dso->key.kind == PEBS_DSO_FILE)
			return try_file(query, map);
	}
	return 0;
}

int pebs_data_name(struct pebs_machine *machine, const struct pebs_task *task, uint64_t address,
		   struct pebs_names *names)
{
	struct pebs_maps *maps = &task->process->maps;
	struct query query = { machine, address, pebs_maps_find(maps, address), names };
	size_t index = pebs_maps_search(maps, address);
	int found;

	if (address >= PEBS_UPPER_HALF)
		return name_kernel_data(&query);
	if (query.holder) {
		names->mapping = query.holder->dso->name;
		names->mapping_start = query.holder->start;
		names->mapping_end = query.holder->end;
	}
	found = try_nearest(&query, maps, index - 1, -1) ?: try_nearest(&query, maps, index, 1);
	return MIN(found, 0);
}
