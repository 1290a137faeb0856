/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The statistics that decide whether two profiles agree. docs/compare.md explains them. */
#ifndef PEBS_COMPARE_VERDICT_H
#define PEBS_COMPARE_VERDICT_H

#include <pebs.h>

#include "base/sum.h"

/* Shares, differences and margins are fractions of 1 throughout. */

#define PEBS_VERDICT_MIN_SAMPLES 400

/* One symbol on one side, summed over the runs. */
struct pebs_tally {
	struct pebs_sum sum;
	double shares, squared_shares;
};

struct pebs_verdict_symbol {
	const char *name, *file;
	size_t event;
	struct pebs_tally side[2];
	/* Set by pebs_verdict_decide(). */
	double share[2];
	double difference; /* B's share less A's */
	double noise;
	bool differs;
};

/* The profiles of one event. */
struct pebs_verdict_input {
	struct pebs_verdict_symbol *symbols;
	size_t count;
	struct pebs_sum totals[2];
	unsigned int runs[2];
	double tolerance;
	double part; /* the event's part of all samples, and so of the chance of a false alarm */
};

/* The first three are decisions, of which a later one outweighs an earlier. */
enum pebs_finding {
	PEBS_FOUND_AGREEMENT,
	PEBS_FOUND_SPREAD,	/* no symbol differs alone, but together they do */
	PEBS_FOUND_SYMBOLS,	/* some symbols differ */
	PEBS_FOUND_FEW_SAMPLES, /* sampling noise could hide a large shift */
	PEBS_FOUND_NOISY_RUNS,	/* run-to-run noise could */
};

struct pebs_verdict_result {
	enum pebs_finding finding;
	double bound;  /* the largest true difference of a symbol that is still plausible */
	double spread; /* the part of the profile that moved, less what chance moves */
};

/* Counts one run, in which the symbol had @sum, and all periods came to @run_period. */
void pebs_verdict_tally(struct pebs_tally *tally, const struct pebs_sum *sum, uint64_t run_period);

/* How many samples of one period would tell as much as these do. */
double pebs_verdict_effective_samples(const struct pebs_sum *sum);

struct pebs_verdict_result pebs_verdict_decide(const struct pebs_verdict_input *input);

/* The x that |X| exceeds with @chance, for Student's t with even @degrees; 0 means normal. */
double pebs_verdict_critical_value(double chance, unsigned int degrees);

#endif
