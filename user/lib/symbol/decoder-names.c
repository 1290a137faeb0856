// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Looks up the names that a decoder has not met before, and remembers them. */
#include "record/data-source.h"
#include "symbol/data.h"
#include "symbol/decoder.h"
#include "symbol/lookup.h"

/* Hardware has a few dozen data sources; only a damaged file has more. */
#define MAX_LEVELS 4096
/* In the owner of a memo's key: the address is that at which a symbol starts. */
#define BY_SYMBOL (1U << 31)
/* Likewise: the value is an index in the decoder's inlines. */
#define OF_INLINES (1U << 30)
#define NO_INLINES UINT32_MAX

static void make_room(struct pebs_decoder *decoder)
{
	if (!pebs_memo_is_full(&decoder->memo))
		return;
	pebs_memo_forget(&decoder->memo);
	decoder->places.count = decoder->inlines.count = 0;
}

const struct pebs_inline *pebs_decoder_inlines(struct pebs_decoder *decoder, struct pebs_dso *dso,
					       uint64_t offset)
{
	static const struct pebs_inline none;
	uint32_t owner = dso->number | OF_INLINES, first;
	const struct pebs_memo_slot *slot = pebs_memo_slot(&decoder->memo, owner, offset);
	int count;

	if (slot->owner || (decoder->flags & PEBS_DECODE_NO_INLINES))
		return slot->owner && slot->value != NO_INLINES ?
			       &decoder->inlines.at[slot->value] :
			       &none;
	make_room(decoder);
	first = decoder->inlines.count;
	if (pebs_array_reserve(&decoder->inlines, first + PEBS_MAX_INLINES + 1))
		return NULL;
	count = pebs_lookup_inlines(&decoder->machine.dsos, dso, offset,
				    &decoder->inlines.at[first]);
	if (count < 0 || pebs_memo_add(&decoder->memo, owner, offset, count ? first : NO_INLINES))
		return NULL;
	if (!count)
		return &none;
	decoder->inlines.at[first + count] = none;
	decoder->inlines.count += count + 1;
	return &decoder->inlines.at[first];
}

/*
 * Gives the index of a place with these names, or an error. Without lines, a function's addresses
 * share one, which keeps the places few enough for the cache.
 */
static int add_place(struct pebs_decoder *decoder, const struct pebs_dso *dso,
		     const struct pebs_place *place)
{
	uint32_t owner = dso->number | BY_SYMBOL;
	const struct pebs_memo_slot *slot =
		pebs_memo_slot(&decoder->memo, owner, place->symbol_start);
	size_t index = decoder->places.count;

	if (slot->owner && !memcmp(&decoder->places.at[slot->value], place, sizeof(*place)))
		return slot->value;
	if (pebs_array_reserve(&decoder->places, index + 1))
		return -ENOMEM;
	decoder->places.at[decoder->places.count++] = *place;
	if (!slot->owner && pebs_memo_add(&decoder->memo, owner, place->symbol_start, index))
		return -ENOMEM;
	return index;
}

const struct pebs_place *pebs_decoder_new_place(struct pebs_decoder *decoder, struct pebs_dso *dso,
						uint64_t offset)
{
	struct pebs_dsos *dsos = &decoder->machine.dsos;
	struct pebs_place place = { 0 };
	struct pebs_symbol symbol;
	int index;

	if (pebs_lookup_function(dsos, dso, offset, &symbol))
		return NULL;
	place.symbol = symbol.name;
	place.symbol_start = symbol.name ? symbol.start : UINT64_MAX;
	if ((decoder->flags & PEBS_DECODE_LINES) &&
	    pebs_lookup_line(dsos, dso, offset, &place.line))
		return NULL;
	if (place.line) {
		const struct pebs_inline *inlines = pebs_decoder_inlines(decoder, dso, offset);

		if (!inlines)
			return NULL;
		place.inlined = inlines->name;
	}
	make_room(decoder);
	index = add_place(decoder, dso, &place);
	if (index < 0 || pebs_memo_add(&decoder->memo, dso->number, offset, index))
		return NULL;
	return &decoder->places.at[index];
}

const char *pebs_decoder_comm(struct pebs_decoder *decoder, uint16_t misc)
{
	struct pebs_strings *strings = &decoder->machine.strings;
	struct pebs_task *task = decoder->task;

	if (!task->tid && pebs_machine_check_idle(&decoder->machine, task, misc))
		return NULL;
	if (task->comm)
		return task->comm;
	if (!task->stand_in)
		task->stand_in = task->tid ? pebs_intern_format(strings, ":%d", (int)task->tid) :
					     pebs_intern(strings, "swapper");
	return task->stand_in;
}

const char *pebs_decoder_level(struct pebs_decoder *decoder, uint64_t data_src)
{
	uint64_t hash = pebs_hash_number(data_src);
	const char *level = pebs_hash_find(&decoder->levels, hash, NULL, NULL);
	char text[PEBS_DATA_SOURCE_TEXT];

	if (level)
		return level;
	if (decoder->levels.count == MAX_LEVELS)
		pebs_hash_clear(&decoder->levels, NULL);
	pebs_data_source_level(text, data_src);
	level = pebs_intern(&decoder->machine.strings, text);
	return level && !pebs_hash_add(&decoder->levels, hash, (void *)level) ? level : NULL;
}

int pebs_decoder_name_data(struct pebs_decoder *decoder, const struct pebs_sample *sample,
			   bool with_object, struct pebs_names *names)
{
	struct pebs_machine *machine = &decoder->machine;
	int err;

	names->variable = names->mapping = names->site = names->type = names->field = NULL;
	names->variable_offset = names->mapping_start = names->mapping_end = 0;
	names->object_start = names->object_size = 0;
	if (!sample->addr)
		return 0;
	err = pebs_data_name(machine, decoder->task, sample->addr, names);
	if (err || !with_object)
		return err;
	return pebs_objects_name(&decoder->objects, machine, decoder->task, sample, names);
}
