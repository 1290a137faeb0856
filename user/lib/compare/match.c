// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Matches the functions of all runs. Several may share a name, as static functions and C++
 * overloads do. Within a build that both sides ran, their addresses tell them apart. Across builds
 * only their order does, and only if both sides have samples in equally many.
 */
#include <stdlib.h>

#include "compare/match.h"

static int by_name(const struct pebs_run_count *a, const struct pebs_run_count *b)
{
	int order = pebs_compare_numbers(a->shared_event, b->shared_event);

	order = order ?: pebs_compare_numbers((uintptr_t)a->name, (uintptr_t)b->name);
	return order ?:
		       pebs_compare_numbers((uintptr_t)a->shared_build, (uintptr_t)b->shared_build);
}

static int by_function(const void *left, const void *right)
{
	const struct pebs_run_count *a = left, *b = right;
	int order = by_name(a, b) ?: pebs_compare_numbers(a->side, b->side);

	order = order ?: strcmp(a->file ?: "", b->file ?: "");
	return order ?: pebs_compare_numbers(a->start, b->start);
}

static int by_row(const struct pebs_run_count *a, const struct pebs_run_count *b)
{
	return by_name(a, b) ?: pebs_compare_numbers(a->rank, b->rank);
}

static int by_run(const void *left, const void *right)
{
	const struct pebs_run_count *a = left, *b = right;
	int order = by_row(a, b) ?: pebs_compare_numbers(a->side, b->side);

	return order ?: pebs_compare_numbers(a->run, b->run);
}

/* Ranks the counts of one name and build. False if its functions could not be told apart. */
static bool rank_namesakes(struct pebs_run_count *first, struct pebs_run_count *end)
{
	uint64_t functions[2] = { 0, 0 };

	for (struct pebs_run_count *count = first; count < end; count++) {
		functions[count->side] += count == first || by_function(count - 1, count);
		count->rank = count->shared_build ? count->start : functions[count->side];
	}
	if (first->shared_build || !functions[0] || !functions[1] || functions[0] == functions[1])
		return true;
	for (struct pebs_run_count *count = first; count < end; count++)
		count->rank = 0;
	return false;
}

static int rank_all(struct pebs_comparison *comparison)
{
	struct pebs_run_count *first = comparison->counts.at,
			      *end = first + comparison->counts.count;
	const char *example = NULL;
	size_t merged = 0;

	for (struct pebs_run_count *count = first; count < end; count++) {
		uint64_t hash = pebs_hash_number((uintptr_t)count->build);
		bool is_shared =
			pebs_hash_find(&comparison->builds[!count->side], hash, NULL, NULL);

		count->shared_event = comparison->by_event ? count->event : 0;
		count->shared_build = is_shared ? count->build : NULL;
	}
	qsort(first, end - first, sizeof(*first), by_function);
	for (struct pebs_run_count *next = first; first < end; first = next) {
		while (next < end && !by_name(first, next))
			next++;
		if (!rank_namesakes(first, next) && (!merged++ || strcmp(first->name, example) < 0))
			example = first->name;
	}
	if (!merged)
		return 0;
	return pebs_comparison_warn(
		comparison,
		"functions that share a name cannot all be matched between these builds, "
		"so they are added up for %zu name%s, such as %.100s",
		merged, merged == 1 ? "" : "s", example);
}

/* Makes a row of the comparison from its counts, which are in the order of their runs. */
static int add_symbol(struct pebs_comparison *comparison, const struct pebs_run_count *first,
		      const struct pebs_run_count *end)
{
	struct pebs_verdict_symbol *symbol = pebs_array_add(&comparison->symbols);
	const char *other_file = end[-1].dso;
	struct pebs_sum run = {};

	if (!symbol)
		return -ENOMEM;
	for (const struct pebs_run_count *count = first; count < end; count++) {
		pebs_sum_merge(&run, &count->sum);
		if (count + 1 < end && !by_run(count, count + 1))
			continue;
		pebs_verdict_tally(&symbol->side[count->side], &run, count->run_period);
		run = (struct pebs_sum){};
	}
	symbol->event = first->shared_event;
	symbol->name = first->name;
	if (comparison->by_event)
		symbol->name =
			pebs_intern_format(&comparison->names, "%s: %s",
					   comparison->events.at[first->event].name, first->name);
	symbol->file = first->dso;
	if (other_file != first->dso)
		symbol->file =
			pebs_intern_format(&comparison->names, "%s, %s", first->dso, other_file);
	return symbol->name && symbol->file ? 0 : -ENOMEM;
}

int pebs_match_runs(struct pebs_comparison *comparison)
{
	struct pebs_run_count *first = comparison->counts.at, *end;
	int err;

	comparison->symbols.count = 0;
	if (!comparison->counts.count)
		return 0;
	end = first + comparison->counts.count;
	err = rank_all(comparison);
	qsort(first, end - first, sizeof(*first), by_run);
	for (struct pebs_run_count *next = first; first < end && !err; first = next) {
		while (next < end && !by_row(first, next))
			next++;
		err = add_symbol(comparison, first, next);
	}
	return err;
}
