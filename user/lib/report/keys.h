/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The keys of a histogram, and their values for a sample. */
#ifndef PEBS_REPORT_KEYS_H
#define PEBS_REPORT_KEYS_H

#include "symbol/stack.h"

/* Room for a file's name and a number. */
#define PEBS_CELL_TEXT 320

/* pebs_key.flags: what must be looked up for the key. */
#define PEBS_KEY_USES_SYMBOL (1U << 0)
#define PEBS_KEY_USES_LINE   (1U << 1)
#define PEBS_KEY_USES_COMM   (1U << 2)
#define PEBS_KEY_USES_LEVEL  (1U << 3)
#define PEBS_KEY_USES_DATA   (1U << 4)
#define PEBS_KEY_USES_STACK  (1U << 5)
#define PEBS_KEY_USES_RECORD (1U << 6) /* more of it than pebs_sample_peek() gives */
#define PEBS_KEY_USES_OBJECT (1U << 7) /* only with _DATA */
#define PEBS_KEY_USES_NODE   (1U << 15)
/* It describes a memory access, so rows keep their latencies. */
#define PEBS_KEY_OF_MEMORY (1U << 16)
/* Its value depends only on the event and the place in a DSO. */
#define PEBS_KEY_OF_PLACE (1U << 8)
/* What the key is, where a histogram treats that specially. */
#define PEBS_KEY_IS_SYMBOL   (1U << 9)
#define PEBS_KEY_IS_EVENT    (1U << 10)
#define PEBS_KEY_IS_VARIABLE (1U << 11)
#define PEBS_KEY_IS_LINE     (1U << 12)
#define PEBS_KEY_HAS_OFFSET  (1U << 14) /* a name goes with its number */
/* It describes one of a sample's branches, which are then counted in its place. */
#define PEBS_KEY_OF_BRANCH (1U << 13)

/* Its cells have only a name; or only a number, unless they are PEBS_NOT_AVAILABLE. */
#define PEBS_KEY_ONLY_NAME   (1U << 17)
#define PEBS_KEY_ONLY_NUMBER (1U << 18)

#define PEBS_NOT_AVAILABLE "N/A"
#define PEBS_MAX_KEY_WORDS (3 * PEBS_MAX_KEYS)

/* The number in the cell of an inlined function. */
#define PEBS_CELL_INLINED UINT64_MAX

/* A sample, with as much as was looked up of it. Valid until the decoder goes on. */
struct pebs_named_sample {
	const struct pebs_sample *sample;
	const struct pebs_map *map;
	const struct pebs_place *place;
	const struct pebs_stack *stack;
	const struct pebs_branch *branch;
	bool is_inlined; /* @place is that of an inlined function in @stack */
	uint32_t node;
	struct pebs_names names;
};

/* One key's value. Its strings are interned, so equal values have equal bytes. */
struct pebs_cell {
	const char *name;   /* if not NULL, how it is spelled */
	const char *within; /* a DSO or a mapping */
	uint64_t number;
};

struct pebs_key {
	const char *name;
	uint64_t needs; /* the PERF_SAMPLE_* of which a sample must have one, or 0 */
	unsigned int flags;
	struct pebs_cell (*cell)(const struct pebs_named_sample *named);
	/* Spells a cell without a name. NULL if the key makes none, or is the event. */
	void (*spell)(char text[PEBS_CELL_TEXT], const struct pebs_cell *cell);
};

struct pebs_keys {
	const struct pebs_key *at[PEBS_MAX_KEYS];
	size_t count;
	unsigned int any, all; /* the flags that some, and that all of them have */
	size_t nr_words;       /* that their cells pack into */
	uint64_t name_words;   /* a bit for each of those that is a name's address, or 0 */
};

/* As perf does: "4K", "2M", or "N/A" for 0. */
void pebs_keys_spell_page_size(char text[PEBS_CELL_TEXT], uint64_t size);

/* Takes a comma-separated list. */
int pebs_keys_parse(struct pebs_keys *keys, const char *list);

/* Fails if @stream lacks what a key needs. */
int pebs_keys_check(const struct pebs_keys *keys, const struct pebs_stream *stream);

/* Packed cells sort as the cells do, word by word. */
void pebs_keys_lay_out(struct pebs_keys *keys);
void pebs_keys_pack(const struct pebs_keys *keys, uint64_t *word,
		    const struct pebs_named_sample *named);
void pebs_keys_unpack(const struct pebs_keys *keys, struct pebs_cell *cells, const uint64_t *word);

/* Gives all addresses without a symbol one name. */
void pebs_keys_merge_unnamed(const struct pebs_keys *keys, uint64_t *word);

/* Looks up what the PEBS_KEY_USES_* in @uses ask for. */
int pebs_keys_look_up(struct pebs_named_sample *named, struct pebs_decoder *decoder,
		      const struct pebs_sample *sample, unsigned int uses);

/* Does that for each sample that the decoder has ready, until @visit fails. Gives 0 or an error. */
int pebs_keys_each_sample(struct pebs_decoder *decoder, unsigned int uses,
			  int (*visit)(void *context, const struct pebs_named_sample *named),
			  void *context);

/* Gives @text or a string that lives longer. */
const char *pebs_keys_spell(char text[PEBS_CELL_TEXT], const struct pebs_key *key,
			    const struct pebs_cell *cell, const struct pebs_stream *stream);

#endif
