// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Puts the hot members first, and within each half the most aligned first, which leaves no
 * holes.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "report/reorder.h"

/* What moves as one: a member, or a run of bit-fields. */
struct unit {
	size_t first, count;
	uint64_t start, size, alignment;
	enum {
		STAYS_FIRST,
		HOT,
		COLD,
		STAYS_LAST
	} rank;
};

static uint64_t samples_of(const struct pebs_member_row *row)
{
	return row->samples;
}

static uint64_t latency_of(const struct pebs_member_row *row)
{
	return row->latency;
}

/* Marks more rows as hot, the costliest first, until those have their share of the cost. */
static void mark_hot(struct pebs_member_row *rows, size_t count,
		     uint64_t (*cost_of)(const struct pebs_member_row *row))
{
	for (;;) {
		struct pebs_member_row *next = NULL;
		double all = 0, hot = 0;

		for (struct pebs_member_row *row = rows; row < rows + count; row++) {
			all += cost_of(row);
			if (row->is_hot)
				hot += cost_of(row);
			else if (!next || cost_of(row) > cost_of(next))
				next = row;
		}
		if (!next || 100 * hot >= PEBS_HOT_PERCENT * all)
			return;
		next->is_hot = true;
	}
}

static unsigned int count_hot_lines(const struct pebs_member_row *rows, size_t count)
{
	uint64_t next = 0, lines = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t end = (rows[i].offset + MAX(rows[i].size, 1) - 1) / PEBS_CACHE_LINE + 1;

		if (!rows[i].is_hot || end <= next)
			continue;
		lines += end - MAX(next, rows[i].offset / PEBS_CACHE_LINE);
		next = end;
	}
	return lines;
}

static size_t make_units(struct unit *units, const struct pebs_member_row *rows, size_t count)
{
	struct unit *unit = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct pebs_member_row *row = &rows[i];

		if (!unit || !row->bits || !rows[i - 1].bits) {
			unit = unit ? unit + 1 : units;
			*unit = (struct unit){ .first = i, .start = row->offset, .rank = COLD };
		}
		unit->count++;
		unit->size = row->offset + row->size - unit->start;
		unit->alignment = MAX(unit->alignment, row->alignment);
		if (row->is_fixed)
			unit->rank = i + 1 == count && !row->base ? STAYS_LAST : STAYS_FIRST;
		else if (row->is_hot)
			unit->rank = HOT;
	}
	return unit ? unit + 1 - units : 0;
}

static int compare_units(const void *a, const void *b)
{
	const struct unit *x = a, *y = b;

	if (x->rank != y->rank)
		return pebs_compare_numbers(x->rank, y->rank);
	if (x->rank != STAYS_FIRST && x->alignment != y->alignment)
		return pebs_compare_numbers(y->alignment, x->alignment);
	return pebs_compare_numbers(x->first, y->first);
}

/* Gives the end of the last member. */
static uint64_t lay_out(struct pebs_member_row *to, const struct pebs_member_row *from,
			const struct unit *units, size_t count)
{
	uint64_t end = 0;

	for (const struct unit *unit = units; unit < units + count; unit++) {
		uint64_t start =
			unit->rank == STAYS_FIRST ? unit->start : ALIGN_UP(end, unit->alignment);

		for (size_t i = 0; i < unit->count; i++, to++) {
			*to = from[unit->first + i];
			to->offset += start - unit->start;
		}
		end = MAX(end, start + unit->size);
	}
	return end;
}

static int compare_rows(const void *a, const void *b)
{
	const struct pebs_member_row *x = a, *y = b;

	return pebs_compare_numbers(x->offset, y->offset);
}

int pebs_reorder(struct pebs_member_table *table, struct pebs_member_row *rows, uint64_t alignment,
		 struct pebs_member_row **better)
{
	struct pebs_member_row *moved;
	struct unit *units;
	size_t count;

	*better = NULL;
	if (!table->count)
		return 0;
	/* A class's pointer to its virtual functions may come before its bases. */
	for (size_t i = 1; i < table->count; i++)
		if (rows[i].offset < rows[i - 1].offset)
			qsort(rows, table->count, sizeof(*rows), compare_rows);
	mark_hot(rows, table->count, latency_of);
	/* One that is fast only because a neighbour fetches its line must stay with that. */
	mark_hot(rows, table->count, samples_of);
	table->hot_lines = count_hot_lines(rows, table->count);
	units = calloc(table->count, sizeof(*units));
	moved = calloc(table->count, sizeof(*moved));
	if (!units || !moved) {
		free(units);
		free(moved);
		return pebs_no_memory();
	}
	count = make_units(units, rows, table->count);
	qsort(units, count, sizeof(*units), compare_units);
	table->better_size = lay_out(moved, rows, units, count);
	table->better_size = ALIGN_UP(table->better_size, alignment);
	table->better_lines = count_hot_lines(moved, table->count);
	free(units);
	if (table->is_union || table->better_lines >= table->hot_lines)
		free(moved);
	else
		*better = moved;
	return 0;
}
