// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The table of keys. A new key is one row there, and the function that makes its cell. */
#include <inttypes.h>
#include <string.h>

#include "record/nodes.h"
#include "report/keys.h"
#include "report/names.h"
#include "report/needs.h"
#include "symbol/data.h"

static const struct pebs_cell not_available = { .name = PEBS_NOT_AVAILABLE };
static const char unknown[] = "[unknown]";

static struct pebs_cell code_cell(uint64_t ip, const struct pebs_map *map,
				  const struct pebs_place *place)
{
	if (place->symbol)
		return (struct pebs_cell){ place->symbol, map->dso->name, place->symbol_start };
	return (struct pebs_cell){ NULL, pebs_map_has_offsets(map) ? map->dso->name : NULL,
				   ip + map->to_offset };
}

static struct pebs_cell symbol_cell(const struct pebs_named_sample *named)
{
	struct pebs_cell cell = code_cell(named->sample->ip, named->map, named->place);

	if (named->is_inlined)
		cell.number = PEBS_CELL_INLINED;
	return cell;
}

static struct pebs_cell symoff_cell(const struct pebs_named_sample *named)
{
	struct pebs_cell cell = code_cell(named->sample->ip, named->map, named->place);

	if (cell.name)
		cell.number = named->sample->ip + named->map->to_offset - cell.number;
	return cell;
}

static struct pebs_cell dso_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .name = named->map->dso->name };
}

static struct pebs_cell line_cell(const struct pebs_named_sample *named)
{
	return named->place->line ? (struct pebs_cell){ .name = named->place->line } :
				    symbol_cell(named);
}

static struct pebs_cell event_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .number = named->sample->event };
}

static struct pebs_cell comm_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .name = named->names.comm };
}

static struct pebs_cell pid_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .number = named->sample->pid };
}

static struct pebs_cell tid_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .number = named->sample->tid };
}

static struct pebs_cell cpu_cell(const struct pebs_named_sample *named)
{
	if (!(named->sample->fields & PERF_SAMPLE_CPU))
		return not_available;
	return (struct pebs_cell){ .number = named->sample->cpu };
}

static struct pebs_cell ip_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .number = named->sample->ip };
}

static struct pebs_cell data_cell(const struct pebs_named_sample *named)
{
	const struct pebs_names *names = &named->names;

	if (!named->sample->addr)
		return not_available;
	if (names->variable)
		return (struct pebs_cell){ names->variable, names->mapping, 0 };
	/* Only its address tells one anonymous mapping from the next. */
	if (names->mapping && !strcmp(names->mapping, PEBS_ANONYMOUS))
		return (struct pebs_cell){ NULL, names->mapping, names->mapping_start };
	return (struct pebs_cell){ .name = names->mapping ?: unknown };
}

/* The start of the block of @size bytes, a power of two, that holds @address. */
static struct pebs_cell block_cell(uint64_t address, uint64_t size)
{
	return address ? (struct pebs_cell){ .number = address & -size } : not_available;
}

static uint64_t page_size_of(const struct pebs_sample *sample)
{
	uint64_t size = sample->data_page_size;

	return size > PAGE_BYTES && !(size & (size - 1)) ? size : PAGE_BYTES;
}

static struct pebs_cell page_cell(const struct pebs_named_sample *named)
{
	return block_cell(named->sample->addr, page_size_of(named->sample));
}

static struct pebs_cell phys_page_cell(const struct pebs_named_sample *named)
{
	return block_cell(named->sample->phys_addr, page_size_of(named->sample));
}

static struct pebs_cell phys_addr_cell(const struct pebs_named_sample *named)
{
	return block_cell(named->sample->phys_addr, 1);
}

static struct pebs_cell page_size_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .number = named->sample->data_page_size };
}

static struct pebs_cell node_cell(const struct pebs_named_sample *named)
{
	if (named->node == PEBS_UNKNOWN_NODE)
		return not_available;
	return (struct pebs_cell){ .number = named->node };
}

static struct pebs_cell level_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .name = named->names.level };
}

static struct pebs_cell cacheline_cell(const struct pebs_named_sample *named)
{
	return block_cell(named->sample->addr, CACHE_LINE_BYTES);
}

static struct pebs_cell alloc_cell(const struct pebs_named_sample *named)
{
	return named->names.site ? (struct pebs_cell){ .name = named->names.site } :
				   data_cell(named);
}

static struct pebs_cell type_cell(const struct pebs_named_sample *named)
{
	if (!named->sample->addr)
		return not_available;
	return (struct pebs_cell){ .name = named->names.type ?: unknown };
}

/* In a small object of no known type, the offset still tells its members apart. */
static struct pebs_cell field_cell(const struct pebs_named_sample *named)
{
	const struct pebs_names *names = &named->names;
	uint64_t offset = named->sample->addr - names->object_start;

	if (!named->sample->addr)
		return not_available;
	if (!names->field && names->object_size && offset < PAGE_BYTES)
		return (struct pebs_cell){ NULL, unknown, offset };
	return (struct pebs_cell){ .name = names->field ?: unknown };
}

static struct pebs_cell end_cell(const struct pebs_frame *end)
{
	return code_cell(end->ip, end->map, &end->place);
}

static struct pebs_cell from_cell(const struct pebs_named_sample *named)
{
	return end_cell(&named->branch->from);
}

static struct pebs_cell to_cell(const struct pebs_named_sample *named)
{
	return end_cell(&named->branch->to);
}

static struct pebs_cell dso_from_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .name = named->branch->from.map->dso->name };
}

static struct pebs_cell dso_to_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .name = named->branch->to.map->dso->name };
}

static struct pebs_cell end_line_cell(const struct pebs_frame *end)
{
	return end->place.line ? (struct pebs_cell){ .name = end->place.line } : end_cell(end);
}

static struct pebs_cell line_from_cell(const struct pebs_named_sample *named)
{
	return end_line_cell(&named->branch->from);
}

static struct pebs_cell line_to_cell(const struct pebs_named_sample *named)
{
	return end_line_cell(&named->branch->to);
}

static struct pebs_cell mispredict_cell(const struct pebs_named_sample *named)
{
	const struct perf_branch_entry *entry = named->branch->entry;

	if (!entry->predicted && !entry->mispred)
		return not_available;
	return (struct pebs_cell){ .name = entry->predicted ? "N" : "Y" };
}

static void spell_id(char text[PEBS_CELL_TEXT], const struct pebs_cell *cell)
{
	snprintf(text, PEBS_CELL_TEXT, "%d", (int)cell->number);
}

static void spell_address(char text[PEBS_CELL_TEXT], const struct pebs_cell *cell)
{
	snprintf(text, PEBS_CELL_TEXT, "0x%" PRIx64, cell->number);
}

static void spell_code(char text[PEBS_CELL_TEXT], const struct pebs_cell *cell)
{
	if (cell->within)
		snprintf(text, PEBS_CELL_TEXT, "%.255s+0x%" PRIx64, cell->within, cell->number);
	else
		snprintf(text, PEBS_CELL_TEXT, "0x%016" PRIx64, cell->number);
}

static void spell_mapping(char text[PEBS_CELL_TEXT], const struct pebs_cell *cell)
{
	snprintf(text, PEBS_CELL_TEXT, "%.255s@0x%" PRIx64, cell->within, cell->number);
}

void pebs_keys_spell_page_size(char text[PEBS_CELL_TEXT], uint64_t size)
{
	const char *unit = "BKMG";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		snprintf(text, PEBS_CELL_TEXT, "%" PRIu64 "%c", size, *unit);
	else
		snprintf(text, PEBS_CELL_TEXT, "%s", not_available.name);
}

static void spell_page_size(char text[PEBS_CELL_TEXT], const struct pebs_cell *cell)
{
	pebs_keys_spell_page_size(text, cell->number);
}

#define NAME	       PEBS_KEY_ONLY_NAME
#define NUMBER	       PEBS_KEY_ONLY_NUMBER
#define OF_CODE	       (PEBS_KEY_OF_PLACE | PEBS_KEY_USES_SYMBOL)
#define OF_MEMORY      PEBS_KEY_OF_MEMORY
#define OF_DATA	       (OF_MEMORY | PEBS_KEY_USES_DATA)
#define OF_OBJECT      (OF_DATA | PEBS_KEY_USES_OBJECT)
#define OF_BRANCH      (PEBS_KEY_OF_BRANCH | PEBS_KEY_USES_RECORD)
#define OF_BRANCH_CODE (OF_BRANCH | PEBS_KEY_USES_SYMBOL)
#define BRANCHES       PERF_SAMPLE_BRANCH_STACK

static const struct pebs_key table[] = {
	{ "sym", 0, OF_CODE | PEBS_KEY_IS_SYMBOL, symbol_cell, spell_code },
	{ "symoff", 0, OF_CODE | PEBS_KEY_HAS_OFFSET, symoff_cell, spell_code },
	{ "dso", 0, NAME | PEBS_KEY_OF_PLACE, dso_cell, NULL },
	{ "line", 0, OF_CODE | PEBS_KEY_USES_LINE | PEBS_KEY_IS_LINE, line_cell, spell_code },
	{ "event", 0, NUMBER | PEBS_KEY_OF_PLACE | PEBS_KEY_IS_EVENT, event_cell, NULL },
	{ "comm", PERF_SAMPLE_TID, NAME | PEBS_KEY_USES_COMM, comm_cell, NULL },
	{ "pid", PERF_SAMPLE_TID, NUMBER, pid_cell, spell_id },
	{ "tid", PERF_SAMPLE_TID, NUMBER, tid_cell, spell_id },
	{ "cpu", PERF_SAMPLE_CPU, NUMBER, cpu_cell, spell_id },
	{ "ip", 0, 0, ip_cell, spell_address },
	{ "data", PERF_SAMPLE_ADDR, OF_DATA | PEBS_KEY_IS_VARIABLE, data_cell, spell_mapping },
	{ "page", PERF_SAMPLE_ADDR, NUMBER | OF_DATA, page_cell, spell_address },
	{ "level", PERF_SAMPLE_DATA_SRC, NAME | OF_MEMORY | PEBS_KEY_USES_LEVEL, level_cell, NULL },
	{ "cacheline", PERF_SAMPLE_ADDR, NUMBER | OF_DATA, cacheline_cell, spell_address },
	{ "alloc", PERF_SAMPLE_ADDR, OF_OBJECT, alloc_cell, spell_mapping },
	{ "type", PERF_SAMPLE_ADDR, NAME | OF_OBJECT, type_cell, NULL },
	{ "field", PERF_SAMPLE_ADDR, OF_OBJECT, field_cell, spell_code },
	{ "node", PERF_SAMPLE_PHYS_ADDR, NUMBER | OF_MEMORY | PEBS_KEY_USES_NODE, node_cell,
	  spell_id },
	{ "phys-page", PERF_SAMPLE_PHYS_ADDR, NUMBER | OF_MEMORY, phys_page_cell, spell_address },
	{ "phys-addr", PERF_SAMPLE_PHYS_ADDR, NUMBER | OF_MEMORY, phys_addr_cell, spell_address },
	{ "page-size", PERF_SAMPLE_DATA_PAGE_SIZE, NUMBER | OF_MEMORY, page_size_cell,
	  spell_page_size },
	{ "symbol_from", BRANCHES, OF_BRANCH_CODE, from_cell, spell_code },
	{ "symbol_to", BRANCHES, OF_BRANCH_CODE, to_cell, spell_code },
	{ "dso_from", BRANCHES, NAME | OF_BRANCH, dso_from_cell, NULL },
	{ "dso_to", BRANCHES, NAME | OF_BRANCH, dso_to_cell, NULL },
	{ "srcline_from", BRANCHES, OF_BRANCH_CODE | PEBS_KEY_USES_LINE, line_from_cell,
	  spell_code },
	{ "srcline_to", BRANCHES, OF_BRANCH_CODE | PEBS_KEY_USES_LINE, line_to_cell, spell_code },
	{ "mispredict", BRANCHES, NAME | OF_BRANCH, mispredict_cell, NULL },
};

static const struct pebs_alias aliases[] = {
	{ "symbol", "sym" },
	{ "srcline", "line" },
	{ "tgid", "pid" },
	{ "mem", "level" },
	{ "symbol_daddr", "data" },
	{ "dcacheline", "cacheline" },
	{ "typeoff", "field" },
	{ "from", "symbol_from" },
	{ "to", "symbol_to" },
	{ "sym_from", "symbol_from" },
	{ "sym_to", "symbol_to" },
	{ "phys_daddr", "phys-addr" },
	{ "data_page_size", "page-size" },
	{},
};

const char *pebs_keys_name(size_t index)
{
	return index < ARRAY_SIZE(table) ? table[index].name : NULL;
}

static int add_key(struct pebs_keys *keys, const struct pebs_key *key)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->at[i] == key)
			return pebs_fail(-EINVAL, "the key '%s' is given twice", key->name);
	if (keys->count == PEBS_MAX_KEYS)
		return pebs_fail(-EINVAL, "a histogram has at most %d keys", PEBS_MAX_KEYS);
	keys->at[keys->count++] = key;
	keys->any |= key->flags;
	keys->all &= key->flags;
	return 0;
}

int pebs_keys_parse(struct pebs_keys *keys, const char *list)
{
	*keys = (struct pebs_keys){ .all = ~0U };
	do {
		size_t length = strcspn(list, ",");
		int result = pebs_needs_find_name(pebs_keys_name, aliases, "key", list, length);

		if (result >= 0)
			result = add_key(keys, &table[result]);
		if (result)
			return result;
		list += length;
	} while (*list++);
	pebs_keys_lay_out(keys);
	return 0;
}

int pebs_keys_check(const struct pebs_keys *keys, const struct pebs_stream *stream)
{
	for (size_t i = 0; i < keys->count; i++) {
		const struct pebs_key *key = keys->at[i];

		if (key->needs && !pebs_needs_are_met(stream, key->needs))
			return pebs_needs_explain(key->name, key->needs);
	}
	return keys->any & PEBS_KEY_USES_NODE ? pebs_nodes_check(stream) : 0;
}

const char *pebs_keys_spell(char text[PEBS_CELL_TEXT], const struct pebs_key *key,
			    const struct pebs_cell *cell, const struct pebs_stream *stream)
{
	if (cell->name)
		return cell->name;
	if (key->flags & PEBS_KEY_IS_EVENT)
		return pebs_stream_event_name(stream, cell->number);
	key->spell(text, cell);
	return text;
}
