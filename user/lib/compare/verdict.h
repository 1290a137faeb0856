/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The statistics that decide whether two profiles agree. docs/compare.md explains them. */
#ifndef PEBS_COMPARE_VERDICT_H
#define PEBS_COMPARE_VERDICT_H

#include <pebs.h>

/* Shares, differences and margins are fractions of 1 throughout. */

#define PEBS_VERDICT_MIN_SAMPLES 400

/* One symbol on one side, summed over the runs. */
struct pebs_tally {
	uint64_t samples;
	double shares, squared_shares;
};

struct pebs_verdict_symbol {
	const char *name;
	struct pebs_tally side[2];
	/* Set by pebs_verdict_decide(). */
	double difference; /* B's share less A's */
	double noise;
	bool differs;
};

struct pebs_verdict_input {
	struct pebs_verdict_symbol *symbols;
	size_t count;
	uint64_t samples[2];
	unsigned int runs[2];
	double tolerance;
};

enum pebs_finding {
	PEBS_FOUND_AGREEMENT,
	PEBS_FOUND_SYMBOLS,	/* some symbols differ */
	PEBS_FOUND_SPREAD,	/* none does alone, but together they do */
	PEBS_FOUND_FEW_SAMPLES, /* sampling noise could hide a large shift */
	PEBS_FOUND_NOISY_RUNS,	/* run-to-run noise could */
};

struct pebs_verdict_result {
	enum pebs_finding finding;
	double bound;  /* the largest true difference of a symbol that is still plausible */
	double spread; /* the part of the profile that moved, less what chance moves */
};

/* Counts one run, in which the symbol had @samples of @total. */
void pebs_verdict_tally(struct pebs_tally *tally, uint64_t samples, uint64_t total);

struct pebs_verdict_result pebs_verdict_decide(const struct pebs_verdict_input *input);

/* The x that |X| exceeds with @chance, for Student's t with even @degrees; 0 means normal. */
double pebs_verdict_critical_value(double chance, unsigned int degrees);

#endif
