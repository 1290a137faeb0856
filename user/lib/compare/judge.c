// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gives a comparison's verdict in words, and its rows. */
#include <math.h>
#include <stdlib.h>

#include "base/abi.h"
#include "base/util.h"
#include "compare/match.h"

#define NAMED_SYMBOLS  5
#define MAX_NAME_BYTES 100

static int by_difference(const void *left, const void *right)
{
	const struct pebs_verdict_symbol *a = left, *b = right;

	if (a->differs != b->differs)
		return b->differs - a->differs;
	if (fabs(a->difference) != fabs(b->difference))
		return fabs(a->difference) < fabs(b->difference) ? 1 : -1;
	return strcmp(a->name, b->name);
}

static double percent_of(const struct pebs_comparison *comparison,
			 const struct pebs_verdict_symbol *symbol, unsigned int side)
{
	return 100.0 * (double)symbol->side[side].samples /
	       (double)MAX(comparison->totals[side].samples, 1);
}

static int by_share(const void *left, const void *right, void *comparison)
{
	const struct pebs_verdict_symbol *a = left, *b = right;
	double share_a = percent_of(comparison, a, 0) + percent_of(comparison, a, 1);
	double share_b = percent_of(comparison, b, 0) + percent_of(comparison, b, 1);

	if (share_a != share_b)
		return share_a < share_b ? 1 : -1;
	return strcmp(a->name, b->name);
}

/* Names the symbols that differ, or if none does alone, those that moved most. */
static void name_symbols(struct pebs_comparison *comparison, FILE *reason)
{
	struct pebs_verdict_symbol *symbols = comparison->symbols.at;
	size_t differing = 0, named;
	char name[MAX_NAME_BYTES];

	qsort(symbols, comparison->symbols.count, sizeof(*symbols), by_difference);
	while (differing < comparison->symbols.count && symbols[differing].differs)
		differing++;
	named = MIN(differing ?: comparison->symbols.count, NAMED_SYMBOLS);
	for (size_t i = 0; i < named; i++) {
		pebs_escape(name, sizeof(name), symbols[i].name, PEBS_ESCAPE_TEXT);
		fprintf(reason, "%s%s (%+.1f points)", i ? ", " : "", name,
			100 * symbols[i].difference);
	}
	if (differing > named)
		fprintf(reason, " and %zu more", differing - named);
}

static enum pebs_verdict_kind explain(struct pebs_comparison *comparison,
				      struct pebs_verdict_result result, FILE *reason)
{
	long long fewest = MIN(comparison->totals[0].samples, comparison->totals[1].samples);
	double bound = ceil(1000 * result.bound) / 10;

	switch (result.finding) {
	case PEBS_FOUND_AGREEMENT:
		fprintf(reason, "no difference stands out, and any over %.1f points is ruled out",
			bound);
		return PEBS_AGREE;
	case PEBS_FOUND_SPREAD:
		fprintf(reason, "%.0f%% of the profile moved, over many symbols; most in ",
			100 * result.spread);
		name_symbols(comparison, reason);
		return PEBS_DIFFER;
	case PEBS_FOUND_SYMBOLS:
		name_symbols(comparison, reason);
		return PEBS_DIFFER;
	case PEBS_FOUND_NOISY_RUNS:
		fprintf(reason, "the runs vary enough to hide %.0f points: use more runs", bound);
		return PEBS_INCONCLUSIVE;
	default:
		fprintf(reason,
			"too few samples (%lld on one side): run longer, or lower the period",
			fewest);
		return PEBS_INCONCLUSIVE;
	}
}

static int judge(struct pebs_comparison *comparison, struct pebs_verdict *result)
{
	static const char *const words[] = { "AGREE", "DIFFER", "INCONCLUSIVE" };
	const struct pebs_comparison_totals *totals = comparison->totals;
	const struct pebs_verdict_input input = {
		.symbols = comparison->symbols.at,
		.count = comparison->symbols.count,
		.samples = { totals[0].samples, totals[1].samples },
		.runs = { totals[0].runs, totals[1].runs },
		.tolerance = comparison->options.tolerance / 100,
	};
	struct pebs_verdict verdict = {
		.reason = comparison->reason,
		.rows = input.count,
		.plain_count = comparison->plain_count / MAX(comparison->plain_runs, 1),
		.plain_duration_ns = comparison->plain_duration_ns / MAX(comparison->plain_runs, 1),
	};
	FILE *reason;

	reason = fmemopen(comparison->reason, sizeof(comparison->reason), "w");
	if (!reason)
		return pebs_no_memory();
	verdict.kind = explain(comparison, pebs_verdict_decide(&input), reason);
	verdict.word = words[verdict.kind];
	fclose(reason);

	if (input.count)
		qsort_r(input.symbols, input.count, sizeof(*input.symbols), by_share, comparison);
	return pebs_copy_out(result, &verdict, sizeof(verdict));
}

int pebs_comparison_judge(struct pebs_comparison *comparison, struct pebs_verdict *verdict)
{
	if (!comparison->totals[PEBS_SIDE_A].runs || !comparison->totals[PEBS_SIDE_B].runs)
		return pebs_fail(-EINVAL, "each side of a comparison needs a run");
	return pebs_match_runs(comparison) ?: judge(comparison, verdict);
}

int pebs_comparison_row(const struct pebs_comparison *comparison, uint64_t index,
			struct pebs_comparison_row *result)
{
	const struct pebs_verdict_symbol *symbol;
	struct pebs_comparison_row row = {};

	if (index >= comparison->symbols.count)
		return 0;
	symbol = &comparison->symbols.at[index];
	row.differs = symbol->differs;
	row.symbol = symbol->name;
	row.noise = 100 * symbol->noise;
	for (unsigned int side = 0; side < 2; side++) {
		row.samples[side] = symbol->side[side].samples;
		row.percent[side] = percent_of(comparison, symbol, side);
	}
	return pebs_copy_out(result, &row, sizeof(row)) ?: 1;
}
