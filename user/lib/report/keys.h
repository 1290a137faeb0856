/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The keys of a histogram, and their values for a sample. */
#ifndef PEBS_REPORT_KEYS_H
#define PEBS_REPORT_KEYS_H

#include "report/needs.h"
#include "symbol/decoder.h"

/* Those up to PEBS_KEY_EVENT depend only on the event and the place in a DSO. */
enum pebs_key {
	PEBS_KEY_SYM,
	PEBS_KEY_DSO,
	PEBS_KEY_LINE,
	PEBS_KEY_EVENT,
	PEBS_KEY_COMM,
	PEBS_KEY_PID,
	PEBS_KEY_TID,
	PEBS_KEY_CPU,
	PEBS_KEY_IP,
	PEBS_KEY_DATA,
	PEBS_KEY_PAGE,
	PEBS_KEY_LEVEL,
	PEBS_NR_KEYS
};

#define PEBS_MEMORY_KEYS (BIT(PEBS_KEY_DATA) | BIT(PEBS_KEY_PAGE) | BIT(PEBS_KEY_LEVEL))
/* Room for a file's name and a number. */
#define PEBS_CELL_TEXT 320

extern const struct pebs_choice pebs_keys[PEBS_NR_KEYS];

struct pebs_key_list {
	enum pebs_key at[PEBS_NR_KEYS];
	size_t count;
	uint64_t set; /* a bit for each */
};

/* One key's value. Its strings are interned, so equal values have equal bytes. */
struct pebs_cell {
	const char *name;   /* if not NULL, how it is spelled */
	const char *within; /* a DSO or a mapping */
	uint64_t number;
};

struct pebs_cells {
	struct pebs_cell at[PEBS_NR_KEYS];
	const char *mapping, *variable; /* of the data address, where a key needs those */
};

int pebs_keys_parse(struct pebs_key_list *keys, const char *list);

int pebs_keys_evaluate(const struct pebs_key_list *keys, struct pebs_decoder *decoder,
		       const struct pebs_sample *sample, struct pebs_cells *cells);

/* Gives @text or a string that lives longer. */
const char *pebs_cell_spell(char text[PEBS_CELL_TEXT], enum pebs_key key,
			    const struct pebs_cell *cell, const struct pebs_stream *stream);

#endif
