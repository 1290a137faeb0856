// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The statistics that decide whether two profiles agree. */
#include <math.h>

#include "base/util.h"
#include "compare/verdict.h"

/* The chance of a false alarm, which the symbols divide among them by their shares. */
#define FALSE_ALARM 0.004
/* AGREE means that a shift this large is ruled out, with this chance of error (two-sided). */
#define LARGE_SHIFT	  0.10
#define EQUIVALENCE_ERROR 0.05
/* Many small differences count once they are this many deviations, and tolerances, in all. */
#define SPREAD_DEVIATIONS 4
#define SPREAD_TOLERANCES 5

#define BISECTIONS 24

/* The variances of one symbol's difference. */
struct variance {
	double sampling;
	double runs; /* what the runs show beyond sampling */
};

void pebs_verdict_tally(struct pebs_tally *tally, uint64_t samples, uint64_t total)
{
	double share = (double)samples / (double)total;

	tally->samples += samples;
	tally->shares += share;
	tally->squared_shares += share * share;
}

/* For even degrees of freedom, the distribution of t is a finite series. */
static double two_sided_tail(double x, unsigned int degrees)
{
	double cosine_squared, term = 1, sum = 0;

	if (!degrees)
		return erfc(x / M_SQRT2);
	cosine_squared = degrees / (degrees + x * x);
	for (unsigned int i = 0; i < degrees; i += 2) {
		sum += term;
		term *= cosine_squared * (i + 1) / (i + 2);
	}
	return 1 - x / sqrt(degrees + x * x) * sum;
}

double pebs_verdict_critical_value(double chance, unsigned int degrees)
{
	double low = 0, high = 1;

	while (high < 1e9 && two_sided_tail(high, degrees) > chance)
		high *= 2;
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if (two_sided_tail(middle, degrees) > chance)
			low = middle;
		else
			high = middle;
	}
	return high;
}

static double all_samples(const struct pebs_verdict_input *input)
{
	return (double)input->samples[0] + (double)input->samples[1];
}

static double symbol_samples(const struct pebs_verdict_symbol *symbol)
{
	return (double)symbol->side[0].samples + (double)symbol->side[1].samples;
}

/* How far a difference moves if one of the symbol's samples changes sides. */
static double step(const struct pebs_verdict_input *input)
{
	return 1 / (double)input->samples[0] + 1 / (double)input->samples[1];
}

/* Rounded down to an even number; 0 if run-to-run noise cannot be measured. */
static unsigned int run_degrees(const struct pebs_verdict_input *input)
{
	return 2 * (MIN(input->runs[0], input->runs[1]) - 1);
}

static struct variance variance_of(const struct pebs_verdict_input *input,
				   const struct pebs_verdict_symbol *symbol)
{
	double share = symbol_samples(symbol) / all_samples(input), observed = 0;
	struct variance variance = { .sampling = share * (1 - share) * step(input) };

	if (!run_degrees(input))
		return variance;
	for (int side = 0; side < 2; side++) {
		const struct pebs_tally *tally = &symbol->side[side];
		double runs = input->runs[side];

		observed += (tally->squared_shares - tally->shares * tally->shares / runs) /
			    (runs - 1) / runs;
	}
	variance.runs = MAX(observed - variance.sampling, 0);
	return variance;
}

/* The difference that is exceeded with @chance. Few runs say little of their variance: hence t. */
static double margin(const struct pebs_verdict_input *input, struct variance variance,
		     double chance)
{
	double z = pebs_verdict_critical_value(chance, 0);
	double t = variance.runs > 0 ? pebs_verdict_critical_value(chance, run_degrees(input)) : 0;

	return sqrt(z * z * variance.sampling + t * t * variance.runs);
}

/*
 * The normal curve is too narrow for a rare symbol when the sides differ in size. This adds half
 * a sample for continuity, and the Cornish-Fisher term for skew.
 */
static double small_count_margin(const struct pebs_verdict_input *input, double chance)
{
	double z = pebs_verdict_critical_value(chance, 0);
	double imbalance = fabs(1 - 2 * (double)input->samples[0] / all_samples(input));

	return (0.5 + (z * z - 1) * imbalance / 6) * step(input);
}

static void test_symbol(const struct pebs_verdict_input *input, struct pebs_verdict_symbol *symbol)
{
	double chance = FALSE_ALARM * symbol_samples(symbol) / all_samples(input);

	symbol->difference = (double)symbol->side[1].samples / (double)input->samples[1] -
			     (double)symbol->side[0].samples / (double)input->samples[0];
	symbol->noise = margin(input, variance_of(input, symbol), chance) +
			small_count_margin(input, chance);
	symbol->differs = fabs(symbol->difference) > MAX(symbol->noise, input->tolerance);
}

/* The mean of |X - np| for a binomial X, by de Moivre's formula. */
static double mean_deviation(double n, double p)
{
	double k = floor(n * p) + 1;
	int sign;

	return 2 * k *
	       exp(lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign) +
		   k * log(p) + (n - k + 1) * log(1 - p));
}

/* Holds the total variation distance against what dealing each sample to a side by lot gives. */
static bool test_spread(const struct pebs_verdict_input *input, double *spread)
{
	double part = (double)input->samples[0] / all_samples(input), unit = step(input);
	double excess = 0, variance = 0, from_runs = 0, limit;

	for (size_t i = 0; i < input->count; i++) {
		const struct pebs_verdict_symbol *symbol = &input->symbols[i];
		double samples = symbol_samples(symbol), mean = mean_deviation(samples, part);

		/*
		 * Fixed totals leave a large symbol less freedom, which lowers its mean. Its
		 * variance gets no such discount, as they also tie it to the other symbols.
		 */
		excess += fabs(symbol->difference) -
			  mean * unit * sqrt(1 - samples / all_samples(input));
		variance += (samples * part * (1 - part) - mean * mean) * unit * unit;
		from_runs += sqrt(variance_of(input, symbol).runs);
	}
	/* A program's phases move many symbols together, so these deviations add up in full. */
	limit = SPREAD_DEVIATIONS * sqrt(MAX(variance, 0)) +
		from_runs * pebs_verdict_critical_value(FALSE_ALARM, run_degrees(input));
	*spread = MAX(excess / 2, 0);
	return excess > limit && *spread > SPREAD_TOLERANCES * input->tolerance;
}

struct pebs_verdict_result pebs_verdict_decide(const struct pebs_verdict_input *input)
{
	struct pebs_verdict_result result = { .finding = PEBS_FOUND_FEW_SAMPLES };
	bool any_differs = false, runs_dominate = false, spread;

	if (!input->samples[0] || !input->samples[1])
		return result;
	for (size_t i = 0; i < input->count; i++) {
		struct pebs_verdict_symbol *symbol = &input->symbols[i];
		struct variance variance = variance_of(input, symbol);
		double bound;

		test_symbol(input, symbol);
		any_differs |= symbol->differs;
		bound = fabs(symbol->difference) + margin(input, variance, EQUIVALENCE_ERROR);
		if (bound > result.bound) {
			result.bound = bound;
			runs_dominate = variance.runs > variance.sampling;
		}
	}
	spread = test_spread(input, &result.spread);

	if (any_differs)
		result.finding = PEBS_FOUND_SYMBOLS;
	else if (spread)
		result.finding = PEBS_FOUND_SPREAD;
	else if (MIN(input->samples[0], input->samples[1]) < PEBS_VERDICT_MIN_SAMPLES)
		result.finding = PEBS_FOUND_FEW_SAMPLES;
	else if (result.bound >= MAX(LARGE_SHIFT, 2 * input->tolerance))
		result.finding = runs_dominate ? PEBS_FOUND_NOISY_RUNS : PEBS_FOUND_FEW_SAMPLES;
	else
		result.finding = PEBS_FOUND_AGREEMENT;
	return result;
}
