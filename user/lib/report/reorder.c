// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Puts the hot members first, and within each half the most aligned first, which leaves no holes.
 * It places them as a compiler would, and only if that also explains where they are now.
 */
#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "report/reorder.h"

#define NOT_PACKED  UINT64_MAX
#define MAX_PACKING 8

/* What moves as one: a member, or a run of bit-fields. */
struct unit {
	size_t first, count;
	uint64_t alignment;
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
			*unit = (struct unit){ .first = i, .rank = COLD };
		}
		unit->count++;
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

/* Puts @row at or after the bit @next, and gives the bit that follows it. */
static uint64_t place(struct pebs_member_row *row, uint64_t next, uint64_t packing)
{
	uint64_t bits = row->bits ?: row->size * CHAR_BIT;
	uint64_t step = MIN(row->alignment, packing) * CHAR_BIT;

	if (!row->bits || (packing == NOT_PACKED && next % step + bits > step))
		next = ALIGN_UP(next, step);
	row->offset = next / CHAR_BIT;
	row->size = ALIGN_UP(next + bits, CHAR_BIT) / CHAR_BIT - row->offset;
	return next + bits;
}

struct plan {
	const struct pebs_member_row *from;
	struct pebs_member_row *to;
	struct unit *units;
	size_t nr_units;
	uint64_t alignment; /* of the whole */
	uint64_t packing;   /* what no alignment exceeds, as with "#pragma pack" */
};

/* Gives the size. Whether the end of a base may be used is not known, so the start stays. */
static uint64_t lay_out(const struct plan *plan)
{
	const struct unit *unit = plan->units, *end = unit + plan->nr_units;
	struct pebs_member_row *to = plan->to;
	uint64_t next = 0, start = UINT64_MAX;

	for (; unit < end; unit++)
		if (unit->rank != STAYS_FIRST)
			start = MIN(start, plan->from[unit->first].offset * CHAR_BIT);
	for (unit = plan->units; unit < end; unit++)
		for (size_t i = 0; i < unit->count; i++, to++) {
			*to = plan->from[unit->first + i];
			if (unit->rank == STAYS_FIRST)
				next = MAX(next, (to->offset + to->size) * CHAR_BIT);
			else
				next = place(to, MAX(next, start), plan->packing);
		}
	return ALIGN_UP(ALIGN_UP(next, CHAR_BIT) / CHAR_BIT, MIN(plan->alignment, plan->packing));
}

static bool explains(const struct plan *plan, const struct pebs_member_table *table)
{
	bool is_same = lay_out(plan) == table->size;

	for (size_t i = 0; i < table->count; i++)
		is_same &= plan->to[i].offset == plan->from[i].offset;
	return is_same;
}

/* DWARF does not tell whether a struct is packed. The units must be in their first order. */
static bool find_packing(struct plan *plan, const struct pebs_member_table *table)
{
	for (plan->packing = NOT_PACKED; plan->packing;
	     plan->packing = MIN(plan->packing / 2, MAX_PACKING))
		if (explains(plan, table))
			return true;
	return false;
}

static int compare_rows(const void *a, const void *b)
{
	const struct pebs_member_row *x = a, *y = b;

	return pebs_compare_numbers(x->offset, y->offset);
}

int pebs_reorder(struct pebs_member_table *table, struct pebs_member_row *rows, uint64_t alignment,
		 struct pebs_member_row **better)
{
	struct plan plan = { rows, .alignment = alignment };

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
	if (table->is_union)
		return 0;
	plan.units = calloc(table->count, sizeof(*plan.units));
	plan.to = calloc(table->count, sizeof(*plan.to));
	if (!plan.units || !plan.to) {
		free(plan.units);
		free(plan.to);
		return pebs_no_memory();
	}
	plan.nr_units = make_units(plan.units, rows, table->count);
	table->is_unexplained = !find_packing(&plan, table);
	if (!table->is_unexplained) {
		qsort(plan.units, plan.nr_units, sizeof(*plan.units), compare_units);
		table->better_size = lay_out(&plan);
		table->better_lines = count_hot_lines(plan.to, table->count);
	}
	free(plan.units);
	if (table->is_unexplained || table->better_lines >= table->hot_lines)
		free(plan.to);
	else
		*better = plan.to;
	return 0;
}
