// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gives a comparison's verdict in words, and its rows. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/abi.h"
#include "base/util.h"
#include "compare/match.h"

#define NAMED_SYMBOLS  5
#define MAX_NAME_BYTES 100

/* Events that cannot be judged stand in the way of AGREE from this part of the samples on. */
#define MAX_UNDECIDED 0.10

/* What was found for one event. */
struct judged {
	const char *event; /* NULL unless there are several */
	struct pebs_verdict_input input;
	struct pebs_verdict_result result;
};

static int by_difference(const void *left, const void *right)
{
	const struct pebs_verdict_symbol *a = left, *b = right;

	if (a->differs != b->differs)
		return b->differs - a->differs;
	if (fabs(a->difference) != fabs(b->difference))
		return fabs(a->difference) < fabs(b->difference) ? 1 : -1;
	return strcmp(a->name, b->name);
}

static int by_share(const void *left, const void *right)
{
	const struct pebs_verdict_symbol *a = left, *b = right;
	double share_a = a->share[0] + a->share[1], share_b = b->share[0] + b->share[1];

	if (a->event != b->event)
		return pebs_compare_numbers(a->event, b->event);
	if (share_a != share_b)
		return share_a < share_b ? 1 : -1;
	return strcmp(a->name, b->name);
}

/* Names the symbols that differ, or if none does alone, those that moved most. */
static void name_symbols(struct pebs_verdict_symbol *symbols, size_t count, FILE *reason)
{
	size_t differing = 0, named;
	char name[MAX_NAME_BYTES];

	qsort(symbols, count, sizeof(*symbols), by_difference);
	while (differing < count && symbols[differing].differs)
		differing++;
	named = MIN(differing ?: count, NAMED_SYMBOLS);
	for (size_t i = 0; i < named; i++) {
		pebs_escape(name, sizeof(name), symbols[i].name, PEBS_ESCAPE_TEXT);
		fprintf(reason, "%s%s (%+.1f points)", i ? ", " : "", name,
			100 * symbols[i].difference);
	}
	if (differing > named)
		fprintf(reason, " and %zu more", differing - named);
}

static void explain_few_samples(const struct judged *judged, FILE *reason)
{
	const struct pebs_sum *totals = judged->input.totals;
	const struct pebs_sum *fewest = &totals[pebs_verdict_effective_samples(&totals[1]) <
						pebs_verdict_effective_samples(&totals[0])];
	double effective = pebs_verdict_effective_samples(fewest);
	char event[MAX_NAME_BYTES];

	pebs_escape(event, sizeof(event), judged->event ?: "", PEBS_ESCAPE_TEXT);
	fprintf(reason, "too few samples%s%s (%" PRIu64 " on one side", *event ? " of " : "", event,
		fewest->samples);
	if (effective < (double)fewest->samples)
		fprintf(reason, ", worth %.0f for their uneven periods", effective);
	fputs("): run longer, or lower the period", reason);
}

static enum pebs_verdict_kind explain(struct pebs_comparison *comparison,
				      const struct judged *judged, FILE *reason)
{
	struct pebs_verdict_result result = judged->result;
	double bound = ceil(1000 * result.bound) / 10;

	switch (result.finding) {
	case PEBS_FOUND_AGREEMENT:
		fprintf(reason, "no difference stands out, and any over %.1f points is ruled out",
			bound);
		return PEBS_AGREE;
	case PEBS_FOUND_SPREAD:
		fprintf(reason, "%.0f%% of the profile moved, over many symbols; most in ",
			100 * result.spread);
		name_symbols(judged->input.symbols, judged->input.count, reason);
		return PEBS_DIFFER;
	case PEBS_FOUND_SYMBOLS:
		name_symbols(comparison->symbols.at, comparison->symbols.count, reason);
		return PEBS_DIFFER;
	case PEBS_FOUND_NOISY_RUNS:
		fprintf(reason, "the runs vary enough to hide %.0f points: use more runs", bound);
		return PEBS_INCONCLUSIVE;
	default:
		explain_few_samples(judged, reason);
		return PEBS_INCONCLUSIVE;
	}
}

/* Judges the event of the rows from @first on. */
static struct judged judge_event(const struct pebs_comparison *comparison, size_t first)
{
	const struct pebs_comparison_totals *totals = comparison->totals;
	struct pebs_verdict_symbol *symbols = &comparison->symbols.at[first];
	struct pebs_verdict_input input = {
		.symbols = symbols,
		.runs = { totals[0].runs, totals[1].runs },
		.tolerance = comparison->options.tolerance / 100,
	};
	const char *event =
		comparison->by_event ? comparison->events.at[symbols->event].name : NULL;

	for (; first + input.count < comparison->symbols.count &&
	       symbols[input.count].event == symbols->event;
	     input.count++)
		for (int side = 0; side < 2; side++)
			pebs_sum_merge(&input.totals[side], &symbols[input.count].side[side].sum);
	input.part = ((double)input.totals[0].samples + (double)input.totals[1].samples) /
		     ((double)totals[0].samples + (double)totals[1].samples);
	return (struct judged){ event, input, pebs_verdict_decide(&input) };
}

/* Finds the event that decides: one that differs, one that leaves doubt, or the least certain. */
static int judge_events(struct pebs_comparison *comparison, struct judged *decisive)
{
	struct judged undecided = { .result.finding = PEBS_FOUND_FEW_SAMPLES }, next;
	struct judged decided = { .result.finding = PEBS_FOUND_AGREEMENT };
	double undecided_part = 0;

	for (size_t first = 0; first < comparison->symbols.count; first += next.input.count) {
		next = judge_event(comparison, first);
		if (next.result.finding > PEBS_FOUND_SYMBOLS) {
			undecided_part += next.input.part;
			if (next.input.part > undecided.input.part)
				undecided = next;
		} else if (next.result.finding > decided.result.finding ||
			   (next.result.finding == decided.result.finding &&
			    next.result.bound >= decided.result.bound)) {
			decided = next;
		}
	}
	*decisive = decided;
	if (decided.result.finding != PEBS_FOUND_AGREEMENT)
		return 0;
	if (!decided.input.count || undecided_part >= MAX_UNDECIDED)
		*decisive = undecided;
	else if (undecided.event)
		return pebs_comparison_warn(comparison,
					    "the verdict leaves out events that cannot be judged, "
					    "such as %.100s; they have %.2g%% of the samples",
					    undecided.event, 100 * undecided_part);
	return 0;
}

static int warn_of_events(struct pebs_comparison *comparison)
{
	const char *a = comparison->totals[0].event, *b = comparison->totals[1].event;
	int err = 0;

	if (!comparison->by_event) {
		if (!a || !b || a == b || !strcmp(a, "unknown") || !strcmp(b, "unknown"))
			return 0;
		return pebs_comparison_warn(comparison, "the events differ: %.100s against %.100s",
					    a, b);
	}
	for (size_t i = 0; i < comparison->events.count && !err; i++) {
		const struct pebs_compared_event *event = &comparison->events.at[i];

		if (!event->side[0].samples || !event->side[1].samples)
			err = pebs_comparison_warn(
				comparison,
				"the events differ: only the %s side has samples of %.100s",
				event->side[0].samples ? "first" : "second", event->name);
	}
	return err;
}

static int judge(struct pebs_comparison *comparison, struct pebs_verdict *result)
{
	static const char *const words[] = { "AGREE", "DIFFER", "INCONCLUSIVE" };
	struct pebs_verdict verdict = {
		.reason = comparison->reason,
		.rows = comparison->symbols.count,
		.plain_duration_ns = comparison->plain_duration_ns / MAX(comparison->plain_runs, 1),
	};
	struct judged decisive;
	int err = judge_events(comparison, &decisive);
	FILE *reason;

	if (err)
		return err;
	/* The counter knows nothing of filters. */
	if (!comparison->is_filtered)
		verdict.plain_count = comparison->plain_count / MAX(comparison->plain_runs, 1);
	reason = fmemopen(comparison->reason, sizeof(comparison->reason), "w");
	if (!reason)
		return pebs_no_memory();
	verdict.kind = explain(comparison, &decisive, reason);
	verdict.word = words[verdict.kind];
	fclose(reason);

	if (verdict.rows)
		qsort(comparison->symbols.at, verdict.rows, sizeof(*comparison->symbols.at),
		      by_share);
	return pebs_copy_out(result, &verdict, sizeof(verdict));
}

int pebs_comparison_judge(struct pebs_comparison *comparison, struct pebs_verdict *verdict)
{
	if (!comparison->totals[PEBS_SIDE_A].runs || !comparison->totals[PEBS_SIDE_B].runs)
		return pebs_fail(-EINVAL, "each side of a comparison needs a run");
	comparison->warnings.count = 0;
	return warn_of_events(comparison)	   ?:
		       pebs_match_runs(comparison) ?:
						     judge(comparison, verdict);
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
	row.file = symbol->file;
	row.event = comparison->by_event ? comparison->events.at[symbol->event].name : NULL;
	row.noise = 100 * symbol->noise;
	for (unsigned int side = 0; side < 2; side++) {
		row.samples[side] = symbol->side[side].sum.samples;
		row.period[side] = symbol->side[side].sum.period;
		row.percent[side] = 100 * symbol->share[side];
	}
	return pebs_copy_out(result, &row, sizeof(row)) ?: 1;
}
