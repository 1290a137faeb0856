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
	return pebs_compare_numbers((uintptr_t)a->name, (uintptr_t)b->name) ?:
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

static void rank_all(struct pebs_comparison *comparison)
{
	struct pebs_run_count *first = comparison->counts.at,
			      *end = first + comparison->counts.count;
	const char *example = NULL;
	size_t merged = 0;

	for (struct pebs_run_count *count = first; count < end; count++) {
		uint64_t hash = pebs_hash_number((uintptr_t)count->build);
		bool is_shared =
			pebs_hash_find(&comparison->builds[!count->side], hash, NULL, NULL);

		count->shared_build = is_shared ? count->build : NULL;
	}
	qsort(first, end - first, sizeof(*first), by_function);
	for (struct pebs_run_count *next = first; first < end; first = next) {
		while (next < end && !by_name(first, next))
			next++;
		if (!rank_namesakes(first, next) && (!merged++ || strcmp(first->name, example) < 0))
			example = first->name;
	}
	if (merged)
		pebs_warn("functions that share a name cannot all be matched between these builds, "
			  "so they are added up for %zu name%s, such as %.100s",
			  merged, merged == 1 ? "" : "s", example);
}

int pebs_match_runs(struct pebs_comparison *comparison)
{
	struct pebs_run_count *counts = comparison->counts.at;
	size_t nr_counts = comparison->counts.count;
	struct pebs_verdict_symbol *symbol = NULL;
	uint64_t samples = 0;

	comparison->symbols.count = 0;
	if (!nr_counts)
		return 0;
	rank_all(comparison);
	qsort(counts, nr_counts, sizeof(*counts), by_run);
	for (size_t i = 0; i < nr_counts; i++) {
		if (!i || by_row(&counts[i - 1], &counts[i]))
			symbol = pebs_array_add(&comparison->symbols);
		if (!symbol)
			return -ENOMEM;
		symbol->name = counts[i].name;
		samples += counts[i].samples;
		if (i + 1 < nr_counts && !by_run(&counts[i], &counts[i + 1]))
			continue;
		pebs_verdict_tally(&symbol->side[counts[i].side], samples, counts[i].run_samples);
		samples = 0;
	}
	return 0;
}
