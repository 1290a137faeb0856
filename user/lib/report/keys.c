// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What each key makes of a sample. */
#include <inttypes.h>

#include "base/util.h"
#include "report/keys.h"
#include "symbol/data.h"


static const char not_available[] = "N/A", unknown[] = "[unknown]";

const struct pebs_choice pebs_keys[PEBS_NR_KEYS] = {
	[PEBS_KEY_SYM] = { "sym", 0 },
	[PEBS_KEY_DSO] = { "dso", 0 },
	[PEBS_KEY_LINE] = { "line", 0 },
	[PEBS_KEY_EVENT] = { "event", 0 },
	[PEBS_KEY_COMM] = { "comm", PERF_SAMPLE_TID },
	[PEBS_KEY_PID] = { "pid", PERF_SAMPLE_TID },
	[PEBS_KEY_TID] = { "tid", PERF_SAMPLE_TID },
	[PEBS_KEY_CPU] = { "cpu", PERF_SAMPLE_CPU },
	[PEBS_KEY_IP] = { "ip", 0 },
	[PEBS_KEY_DATA] = { "data", PERF_SAMPLE_ADDR },
	[PEBS_KEY_PAGE] = { "page", PERF_SAMPLE_ADDR },
	[PEBS_KEY_LEVEL] = { "level", PERF_SAMPLE_DATA_SRC },
};

int pebs_keys_parse(struct pebs_key_list *keys, const char *list)
{
	*keys = (struct pebs_key_list){ 0 };
	do {
		size_t length = strcspn(list, ",");
		int key = pebs_choice_find(pebs_keys, PEBS_NR_KEYS, "key", list, length);

		if (key < 0)
			return key;
		if (keys->set & BIT(key))
			return pebs_fail(-EINVAL, "the key '%s' is given twice",
					 pebs_keys[key].name);
		keys->set |= BIT(key);
		keys->at[keys->count++] = key;
		list += length;
	} while (*list++);
	return 0;
}

/* What is known of a sample; only as much as its keys need is looked up. */
struct facts {
	const struct pebs_sample *sample;
	const struct pebs_map *map;
	const struct pebs_place *place;
	struct pebs_names names;
};

static int look_up(struct facts *facts, struct pebs_decoder *decoder, uint64_t keys)
{
	const struct pebs_sample *sample = facts->sample;
	int err = pebs_decoder_enter(decoder, sample->pid, sample->tid);

	if (err)
		return err;
	facts->map = pebs_decoder_map(decoder, sample->ip, sample->misc);
	if (keys & (BIT(PEBS_KEY_SYM) | BIT(PEBS_KEY_LINE))) {
		facts->place = pebs_decoder_place(decoder, facts->map, sample->ip);
		if (!facts->place)
			return -ENOMEM;
	}
	if (keys & BIT(PEBS_KEY_COMM)) {
		facts->names.comm = pebs_decoder_comm(decoder);
		if (!facts->names.comm)
			return -ENOMEM;
	}
	if (keys & BIT(PEBS_KEY_LEVEL)) {
		facts->names.level = pebs_decoder_level(decoder, sample->data_src);
		if (!facts->names.level)
			return -ENOMEM;
	}
	if (!(keys & (BIT(PEBS_KEY_DATA) | BIT(PEBS_KEY_PAGE))) || !sample->addr)
		return 0;
	return pebs_data_name(&decoder->machine, decoder->task, sample->addr, &facts->names);
}

static struct pebs_cell symbol_cell(const struct facts *facts)
{
	const struct pebs_map *map = facts->map;

	if (facts->place->symbol)
		return (struct pebs_cell){ facts->place->symbol, map->dso->name,
					   facts->place->symbol_start };
	return (struct pebs_cell){ NULL, pebs_map_has_offsets(map) ? map->dso->name : NULL,
				   facts->sample->ip + map->to_offset };
}

static struct pebs_cell data_cell(const struct facts *facts)
{
	const struct pebs_names *names = &facts->names;

	if (names->variable)
		return (struct pebs_cell){ names->variable, names->mapping, 0 };
	/* Only its address tells one anonymous mapping from the next. */
	if (names->mapping && !strcmp(names->mapping, PEBS_ANONYMOUS))
		return (struct pebs_cell){ NULL, names->mapping, names->mapping_start };
	return (struct pebs_cell){ .name = names->mapping ?: unknown };
}

static struct pebs_cell cell_of(enum pebs_key key, const struct facts *facts)
{
	const struct pebs_sample *sample = facts->sample;
	uint64_t needs = pebs_keys[key].needs;

	if ((needs == PERF_SAMPLE_CPU && !(sample->fields & needs)) ||
	    (needs == PERF_SAMPLE_ADDR && !sample->addr))
		return (struct pebs_cell){ .name = not_available };
	switch (key) {
	case PEBS_KEY_SYM:
		return symbol_cell(facts);
	case PEBS_KEY_DSO:
		return (struct pebs_cell){ .name = facts->map->dso->name };
	case PEBS_KEY_LINE:
		return facts->place->line ? (struct pebs_cell){ .name = facts->place->line } :
					    symbol_cell(facts);
	case PEBS_KEY_EVENT:
		return (struct pebs_cell){ .number = sample->event };
	case PEBS_KEY_COMM:
		return (struct pebs_cell){ .name = facts->names.comm };
	case PEBS_KEY_PID:
		return (struct pebs_cell){ .number = sample->pid };
	case PEBS_KEY_TID:
		return (struct pebs_cell){ .number = sample->tid };
	case PEBS_KEY_CPU:
		return (struct pebs_cell){ .number = sample->cpu };
	case PEBS_KEY_IP:
		return (struct pebs_cell){ .number = sample->ip };
	case PEBS_KEY_DATA:
		return data_cell(facts);
	case PEBS_KEY_PAGE:
		return (struct pebs_cell){ .number = sample->addr / PAGE_BYTES * PAGE_BYTES };
	default:
		return (struct pebs_cell){ .name = facts->names.level };
	}
}

int pebs_keys_evaluate(const struct pebs_key_list *keys, struct pebs_decoder *decoder,
		       const struct pebs_sample *sample, struct pebs_cells *cells)
{
	static const struct pebs_place no_place;
	struct facts facts = { .sample = sample, .place = &no_place };
	int err = look_up(&facts, decoder, keys->set);

	if (err)
		return err;
	for (size_t i = 0; i < keys->count; i++)
		cells->at[i] = cell_of(keys->at[i], &facts);
	cells->mapping = facts.names.mapping;
	cells->variable = facts.names.variable;
	return 0;
}

const char *pebs_cell_spell(char text[PEBS_CELL_TEXT], enum pebs_key key,
			    const struct pebs_cell *cell, const struct pebs_stream *stream)
{
	if (cell->name)
		return cell->name;
	if (key == PEBS_KEY_EVENT)
		return pebs_stream_event_name(stream, cell->number);
	if (key == PEBS_KEY_PID || key == PEBS_KEY_TID || key == PEBS_KEY_CPU)
		snprintf(text, PEBS_CELL_TEXT, "%d", (int)cell->number);
	else if (key == PEBS_KEY_IP || key == PEBS_KEY_PAGE)
		snprintf(text, PEBS_CELL_TEXT, "0x%" PRIx64, cell->number);
	else if (cell->within)
		snprintf(text, PEBS_CELL_TEXT, "%.255s%c0x%" PRIx64, cell->within,
			 key == PEBS_KEY_DATA ? '@' : '+', cell->number);
	else
		snprintf(text, PEBS_CELL_TEXT, "0x%016" PRIx64, cell->number);
	return text;
}
