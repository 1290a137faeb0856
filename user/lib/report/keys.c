// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The table of keys. A new key is one row there, and the function that makes its cell. */
#include <inttypes.h>
#include <string.h>

#include "report/keys.h"
#include "report/names.h"
#include "report/needs.h"
#include "symbol/data.h"
#include "symbol/stack.h"

static const struct pebs_cell not_available = { .name = "N/A" };

static struct pebs_cell symbol_cell(const struct pebs_named_sample *named)
{
	const struct pebs_map *map = named->map;

	if (named->place->symbol)
		return (struct pebs_cell){ named->place->symbol, map->dso->name,
					   named->place->symbol_start };
	return (struct pebs_cell){ NULL, pebs_map_has_offsets(map) ? map->dso->name : NULL,
				   named->sample->ip + map->to_offset };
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
	static const char unknown[] = "[unknown]";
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

static struct pebs_cell page_cell(const struct pebs_named_sample *named)
{
	if (!named->sample->addr)
		return not_available;
	return (struct pebs_cell){ .number = named->sample->addr / PAGE_BYTES * PAGE_BYTES };
}

static struct pebs_cell level_cell(const struct pebs_named_sample *named)
{
	return (struct pebs_cell){ .name = named->names.level };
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

#define OF_CODE (PEBS_KEY_OF_PLACE | PEBS_KEY_USES_SYMBOL)

static const struct pebs_key table[] = {
	{ "sym", 0, OF_CODE | PEBS_KEY_IS_SYMBOL, symbol_cell, spell_code },
	{ "dso", 0, PEBS_KEY_OF_PLACE, dso_cell, NULL },
	{ "line", 0, OF_CODE | PEBS_KEY_USES_LINE, line_cell, spell_code },
	{ "event", 0, PEBS_KEY_OF_PLACE | PEBS_KEY_IS_EVENT, event_cell, NULL },
	{ "comm", PERF_SAMPLE_TID, PEBS_KEY_USES_COMM, comm_cell, NULL },
	{ "pid", PERF_SAMPLE_TID, 0, pid_cell, spell_id },
	{ "tid", PERF_SAMPLE_TID, 0, tid_cell, spell_id },
	{ "cpu", PERF_SAMPLE_CPU, 0, cpu_cell, spell_id },
	{ "ip", 0, 0, ip_cell, spell_address },
	{ "data", PERF_SAMPLE_ADDR, PEBS_KEY_USES_DATA | PEBS_KEY_IS_VARIABLE, data_cell,
	  spell_mapping },
	{ "page", PERF_SAMPLE_ADDR, PEBS_KEY_USES_DATA, page_cell, spell_address },
	{ "level", PERF_SAMPLE_DATA_SRC, PEBS_KEY_USES_LEVEL, level_cell, NULL },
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
		int result = pebs_needs_find_name(pebs_keys_name, "key", list, length);

		if (result >= 0)
			result = add_key(keys, &table[result]);
		if (result)
			return result;
		list += length;
	} while (*list++);
	return 0;
}

int pebs_keys_check(const struct pebs_keys *keys, const struct pebs_stream *stream)
{
	for (size_t i = 0; i < keys->count; i++) {
		const struct pebs_key *key = keys->at[i];

		if (key->needs && !pebs_needs_are_met(stream, key->needs))
			return pebs_needs_explain(key->name, key->needs);
	}
	return 0;
}

int pebs_keys_look_up(struct pebs_named_sample *named, struct pebs_decoder *decoder,
		      const struct pebs_sample *sample, unsigned int uses)
{
	int err = pebs_decoder_enter(decoder, sample->pid, sample->tid);

	*named = (struct pebs_named_sample){ .sample = sample };
	if (err)
		return err;
	named->map = pebs_decoder_map(decoder, sample->ip, sample->misc);
	if (uses & PEBS_KEY_USES_STACK) {
		named->stack = &decoder->stack;
		err = pebs_stack_read(decoder, sample);
		if (err)
			return err;
	}
	if (uses & PEBS_KEY_USES_SYMBOL) {
		named->place = pebs_decoder_place(decoder, named->map, sample->ip);
		if (!named->place)
			return -ENOMEM;
	}
	if (uses & PEBS_KEY_USES_COMM) {
		named->names.comm = pebs_decoder_comm(decoder);
		if (!named->names.comm)
			return -ENOMEM;
	}
	if (uses & PEBS_KEY_USES_LEVEL) {
		named->names.level = pebs_decoder_level(decoder, sample->data_src);
		if (!named->names.level)
			return -ENOMEM;
	}
	if (!(uses & PEBS_KEY_USES_DATA) || !sample->addr)
		return 0;
	return pebs_data_name(&decoder->machine, decoder->task, sample->addr, &named->names);
}

int pebs_keys_each_sample(struct pebs_decoder *decoder, unsigned int uses,
			  int (*visit)(void *context, const struct pebs_named_sample *named),
			  void *context)
{
	bool whole = uses & (PEBS_KEY_USES_STACK | PEBS_KEY_USES_RECORD);
	struct pebs_named_sample named;
	struct pebs_sample sample;
	int result;

	while ((result = pebs_decoder_step(decoder, &sample, whole)) > 0) {
		result =
			pebs_keys_look_up(&named, decoder, &sample, uses) ?: visit(context, &named);
		if (result < 0)
			break;
	}
	return result;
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
