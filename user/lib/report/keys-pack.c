// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Cells as rows store them: only the words that each key uses. */
#include "report/keys.h"

#define ONE_WORD      (PEBS_KEY_ONLY_NUMBER | PEBS_KEY_ONLY_NAME)
#define WORDS_IN_CELL 3

void pebs_keys_lay_out(struct pebs_keys *keys)
{
	for (size_t i = 0; i < keys->count; i++) {
		unsigned int flags = keys->at[i]->flags;

		if (!(flags & PEBS_KEY_ONLY_NUMBER))
			keys->name_words |= BIT(keys->nr_words);
		if (!(flags & ONE_WORD))
			keys->name_words |= BIT(keys->nr_words + 1);
		keys->nr_words += flags & ONE_WORD ? 1 : WORDS_IN_CELL;
	}
}

void pebs_keys_pack(const struct pebs_keys *keys, uint64_t *word,
		    const struct pebs_named_sample *named)
{
	for (size_t i = 0; i < keys->count; i++) {
		const struct pebs_key *key = keys->at[i];
		struct pebs_cell cell = key->cell(named);

		if (key->flags & PEBS_KEY_ONLY_NUMBER) {
			*word++ = cell.name ? 0 : cell.number + 1;
			continue;
		}
		*word++ = (uintptr_t)cell.name;
		if (key->flags & PEBS_KEY_ONLY_NAME)
			continue;
		*word++ = (uintptr_t)cell.within;
		*word++ = cell.number;
	}
}

static const char *name_in(const uint64_t *word)
{
	const char *name;

	memcpy(&name, word, sizeof(name));
	return name;
}

void pebs_keys_unpack(const struct pebs_keys *keys, struct pebs_cell *cells, const uint64_t *word)
{
	for (size_t i = 0; i < keys->count; i++) {
		unsigned int flags = keys->at[i]->flags;

		if (!(flags & ONE_WORD))
			cells[i] = (struct pebs_cell){ name_in(word), name_in(word + 1), word[2] };
		else if (flags & PEBS_KEY_ONLY_NAME)
			cells[i] = (struct pebs_cell){ .name = name_in(word) };
		else if (*word)
			cells[i] = (struct pebs_cell){ .number = *word - 1 };
		else
			cells[i] = (struct pebs_cell){ .name = PEBS_NOT_AVAILABLE };
		word += flags & ONE_WORD ? 1 : WORDS_IN_CELL;
	}
}

void pebs_keys_merge_unnamed(const struct pebs_keys *keys, uint64_t *word)
{
	static const char others[] = "[other addresses]";

	for (size_t i = 0; i < keys->count; i++) {
		if ((keys->at[i]->flags & PEBS_KEY_IS_SYMBOL) && !word[0]) {
			word[0] = (uintptr_t)others;
			word[1] = word[2] = 0;
		}
		word += keys->at[i]->flags & ONE_WORD ? 1 : WORDS_IN_CELL;
	}
}
