// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the name that a mistyped word was meant to be. */
#include <string.h>

#include "base/util.h"
#include "report/names.h"

#define MAX_WORD 32
#define FAR	 (2 * MAX_WORD)

/* The letters that must be added, dropped, replaced or swapped with the next. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t edits[MAX_WORD + 1][MAX_WORD + 1];

	if (a_length > MAX_WORD || b_length > MAX_WORD)
		return FAR;
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			size_t least = i + j;

			if (i && j) {
				least = MIN(edits[i - 1][j], edits[i][j - 1]) + 1U;
				least = MIN(least,
					    edits[i - 1][j - 1] + 1U * (a[i - 1] != b[j - 1]));
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = MIN(least, edits[i - 2][j - 2] + 1U);
			edits[i][j] = least;
		}
	}
	return edits[a_length][b_length];
}

void pebs_names_consider(struct pebs_nearest *nearest, const char *name)
{
	size_t length = strlen(name), shorter = MIN(length, nearest->length);
	size_t limit = MAX((nearest->length + 1) / 3, 1U);
	size_t edits = distance(nearest->word, nearest->length, name, length);

	if (edits > limit || edits >= nearest->length) {
		/* One that is the start of the other comes after all slips of the finger. */
		if (shorter < 3 || strncasecmp(nearest->word, name, shorter) != 0)
			return;
		edits += limit;
	}
	if (!nearest->name || edits < nearest->edits) {
		nearest->name = name;
		nearest->edits = edits;
	}
}
