// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the variable or the mapping that holds a data address. */
/*
 * A program's .bss is anonymous memory, and many recordings have no maps of data at all. But a
 * file's segments keep their distances, so the map of its code tells where all of them are.
 */
#include "base/util.h"
#include "symbol/data.h"
#include "symbol/lookup.h"

struct query {
	struct pebs_machine *machine;
	struct pebs_process *process;
	uint64_t address;
	const struct pebs_map *holder; /* or NULL */

	/* The segment that was found. */
	struct pebs_dso *dso;
	uint64_t bias, start, end;
};

static int name_variable(struct pebs_machine *machine, struct pebs_dso *dso, uint64_t address,
			 struct pebs_names *names)
{
	struct pebs_symbol symbol;
	int err = pebs_lookup_variable(&machine->dsos, dso, address, &symbol);

	if (!err && symbol.name) {
		names->variable = symbol.name;
		names->variable_offset = address - symbol.start;
	}
	return err;
}

static int name_kernel_data(struct pebs_machine *machine, uint64_t address,
			    struct pebs_names *names)
{
	const struct pebs_map *map = pebs_maps_find(&machine->kernel_maps, address);
	bool in_module = map && map->dso->key.kind == PEBS_DSO_MODULE;
	struct pebs_dso *dso = in_module ? map->dso : machine->dsos.kernel;
	int err = pebs_lookup_load_symbols(&machine->dsos, dso);

	names->mapping = in_module ? dso->name : machine->kernel_memory;
	names->mapping_start = in_module ? map->start : PEBS_UPPER_HALF;
	names->mapping_end = in_module ? map->end : UINT64_MAX;
	return err ?: name_variable(machine, dso, address - dso->key.base + dso->shift, names);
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

static bool is_still_mapped(const struct query *query, const struct pebs_map *code)
{
	const struct pebs_map *map = pebs_maps_from(&query->process->maps, code->start);

	for (; map && map->start < code->end; map = pebs_maps_from(&query->process->maps, map->end))
		if (map->dso == code->dso)
			return true;
	return false;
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
		    is_replaced(query, dso, start + load->p_filesz) ||
		    !is_still_mapped(query, code))
			continue;
		query->dso = dso;
		query->bias = bias;
		query->start = start;
		query->end = start + load->p_memsz;
		return 1;
	}
	return 0;
}

/* Tries the nearest code of a file below the address, and then the nearest from it on. */
static int search_segment(struct query *query)
{
	struct pebs_process *process = query->process;
	const struct pebs_map *below = pebs_maps_before(&process->text, query->address), *above;
	int found;

	query->holder = pebs_maps_find(&process->maps, query->address);
	found = below ? try_file(query, below) : 0;
	above = found ? NULL : pebs_maps_from(&process->text, query->address);
	return above ? try_file(query, above) : found;
}

/* A segment that reaches into anonymous memory starts in its first page, or before it. */
static void note_plain(const struct query *query)
{
	const struct pebs_map *holder = query->holder;
	struct pebs_machine *machine = query->machine;
	size_t at = 0;

	if (!holder || holder->dso->key.kind != PEBS_DSO_MEMORY ||
	    query->address - holder->start < PAGE_BYTES)
		return;
	while (at < ARRAY_SIZE(machine->plain) &&
	       (machine->plain[at].map != holder || machine->plain[at].process != query->process))
		at++;
	if (at == ARRAY_SIZE(machine->plain))
		at = machine->next_plain++ % ARRAY_SIZE(machine->plain);
	machine->plain[at] = (struct pebs_plain_range){ query->process, holder, query->address,
							holder->end - query->address };
}

static inline int find_segment(struct query *query)
{
	int found;

	for (size_t i = 0; i < ARRAY_SIZE(query->machine->plain); i++) {
		const struct pebs_plain_range *range = &query->machine->plain[i];

		if (query->address - range->start < range->size &&
		    range->process == query->process) {
			query->holder = range->map;
			return 0;
		}
	}
	found = search_segment(query);
	if (!found)
		note_plain(query);
	return found;
}

int pebs_data_locate(struct pebs_machine *machine, const struct pebs_task *task, uint64_t address,
		     struct pebs_dso **dso, uint64_t *file_address)
{
	struct query query = { .machine = machine, .process = task->process, .address = address };
	int found = address < PEBS_UPPER_HALF ? find_segment(&query) : 0;

	*dso = query.dso;
	*file_address = address - query.bias;
	return found;
}

int pebs_data_name(struct pebs_machine *machine, const struct pebs_task *task, uint64_t address,
		   struct pebs_names *names)
{
	struct query query = { .machine = machine, .process = task->process, .address = address };
	int found;

	if (address >= PEBS_UPPER_HALF)
		return name_kernel_data(machine, address, names);
	found = find_segment(&query);
	if (query.dso) {
		names->mapping = query.dso->name;
		names->mapping_start = query.start;
		names->mapping_end = query.end;
		return name_variable(machine, query.dso, address - query.bias, names);
	}
	if (query.holder) {
		names->mapping = query.holder->dso->name;
		names->mapping_start = query.holder->start;
		names->mapping_end = query.holder->end;
	}
	return found;
}
