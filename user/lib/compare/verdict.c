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

/* How far one symbol's difference moves by chance. */
struct noise {
	double share;	 /* on both sides together */
	double step;	 /* the move if one of its samples changes sides */
	double sampling; /* the variance from sampling */
	double runs;	 /* the variance that the runs show beyond that */
};

static double share_of(uint64_t period, uint64_t total)
{
	return total ? (double)period / (double)total : 0;
}

void pebs_verdict_tally(struct pebs_tally *tally, const struct pebs_sum *sum, uint64_t run_period)
{
	double share = share_of(sum->period, run_period);

	pebs_sum_merge(&tally->sum, sum);
	tally->shares += share;
	tally->squared_shares += share * share;
}

/* The period of the sample that stands for a typical event. */
static double typical_period(double period, double squares)
{
	return period > 0 ? squares / period : 0;
}

double pebs_verdict_effective_samples(const struct pebs_sum *sum)
{
	double period = (double)sum->period;

	return sum->period ? MAX(round(period / typical_period(period, sum->squares)), 1) : 0;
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

static double samples_of(const struct pebs_verdict_input *input, int side)
{
	return pebs_verdict_effective_samples(&input->totals[side]);
}

/* Side A's part of the samples. */
static double part_of_a(const struct pebs_verdict_input *input)
{
	return samples_of(input, 0) / (samples_of(input, 0) + samples_of(input, 1));
}

/* Rounded down to an even number; 0 if run-to-run noise cannot be measured. */
static unsigned int run_degrees(const struct pebs_verdict_input *input)
{
	return 2 * (MIN(input->runs[0], input->runs[1]) - 1);
}

/*
 * The effective samples allow for uneven periods as such. But a symbol whose own periods are the
 * long ones rests on fewer samples still, and its variance is larger by this factor.
 */
static double coarseness(const struct pebs_sum *own, const struct pebs_sum *all, double share)
{
	double inside = typical_period((double)own->period, own->squares);
	double outside =
		typical_period((double)(all->period - own->period), all->squares - own->squares);

	return ((1 - share) * inside + share * outside) /
	       typical_period((double)all->period, all->squares);
}

/* The variance of the difference, going by the shares of the single runs. */
static double observed_variance(const struct pebs_verdict_input *input,
				const struct pebs_verdict_symbol *symbol)
{
	double variance = 0;

	for (int side = 0; side < 2; side++) {
		const struct pebs_tally *tally = &symbol->side[side];
		double runs = input->runs[side];

		variance += (tally->squared_shares - tally->shares * tally->shares / runs) /
			    (runs - 1) / runs;
	}
	return variance;
}

static struct noise noise_of(const struct pebs_verdict_input *input,
			     const struct pebs_verdict_symbol *symbol)
{
	double share = symbol->share[1] + part_of_a(input) * (symbol->share[0] - symbol->share[1]);
	struct noise noise = { .share = share };
	double factor = 1;

	/* Either side may have missed the long periods by chance, so the coarser one counts. */
	for (int side = 0; side < 2; side++)
		factor = MAX(factor,
			     coarseness(&symbol->side[side].sum, &input->totals[side], share));
	noise.step = factor * (1 / samples_of(input, 0) + 1 / samples_of(input, 1));
	noise.sampling = share * (1 - share) * noise.step;
	if (run_degrees(input))
		noise.runs = MAX(observed_variance(input, symbol) - noise.sampling, 0);
	return noise;
}

/* The difference that is exceeded with @chance. Few runs say little of their variance: hence t. */
static double margin(const struct pebs_verdict_input *input, struct noise noise, double chance)
{
	double z = pebs_verdict_critical_value(chance, 0);
	double t = noise.runs > 0 ? pebs_verdict_critical_value(chance, run_degrees(input)) : 0;

	return sqrt(z * z * noise.sampling + t * t * noise.runs);
}

/*
 * The normal curve is too narrow for a rare symbol when the sides differ in size. This adds half
 * a sample for continuity, and the Cornish-Fisher term for skew.
 */
static double small_count_margin(const struct pebs_verdict_input *input, struct noise noise,
				 double chance)
{
	double z = pebs_verdict_critical_value(chance, 0);
	double imbalance = fabs(1 - 2 * part_of_a(input));

	return (0.5 + (z * z - 1) * imbalance / 6) * noise.step;
}

static void test_symbol(const struct pebs_verdict_input *input, struct pebs_verdict_symbol *symbol,
			struct noise noise)
{
	double chance = FALSE_ALARM * input->part * noise.share;

	symbol->difference = symbol->share[1] - symbol->share[0];
	symbol->noise = margin(input, noise, chance) + small_count_margin(input, noise, chance);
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
	double part = part_of_a(input), excess = 0, variance = 0, from_runs = 0, limit;

	for (size_t i = 0; i < input->count; i++) {
		const struct pebs_verdict_symbol *symbol = &input->symbols[i];
		struct noise noise = noise_of(input, symbol);
		double samples = noise.share / (noise.step * part * (1 - part));
		double mean = mean_deviation(samples, part);

		/*
		 * Fixed totals leave a large symbol less freedom, which lowers its mean. Its
		 * variance gets no such discount, as they also tie it to the other symbols.
		 */
		excess += fabs(symbol->difference) - mean * noise.step * sqrt(1 - noise.share);
		variance += (samples * part * (1 - part) - mean * mean) * noise.step * noise.step;
		from_runs += sqrt(noise.runs);
	}
	/* A program's phases move many symbols together, so these deviations add up in full. */
	limit = SPREAD_DEVIATIONS * sqrt(MAX(variance, 0)) +
		from_runs * pebs_verdict_critical_value(FALSE_ALARM, run_degrees(input));
	*spread = MAX(excess / 2, 0);
	return excess > limit && *spread > SPREAD_TOLERANCES * input->tolerance;
}

static void set_shares(const struct pebs_verdict_input *input)
{
	for (size_t i = 0; i < input->count; i++)
		for (int side = 0; side < 2; side++)
			input->symbols[i].share[side] =
				share_of(input->symbols[i].side[side].sum.period,
					 input->totals[side].period);
}

struct pebs_verdict_result pebs_verdict_decide(const struct pebs_verdict_input *input)
{
	struct pebs_verdict_result result = { .finding = PEBS_FOUND_FEW_SAMPLES };
	double fewest = MIN(samples_of(input, 0), samples_of(input, 1));
	bool any_differs = false, runs_dominate = false, spread;

	set_shares(input);
	if (fewest == 0)
		return result;
	for (size_t i = 0; i < input->count; i++) {
		struct pebs_verdict_symbol *symbol = &input->symbols[i];
		struct noise noise = noise_of(input, symbol);
		double bound;

		test_symbol(input, symbol, noise);
		any_differs |= symbol->differs;
		bound = fabs(symbol->difference) + margin(input, noise, EQUIVALENCE_ERROR);
		if (bound > result.bound) {
			result.bound = bound;
			runs_dominate = noise.runs > noise.sampling;
		}
	}
	spread = test_spread(input, &result.spread);

	if (any_differs)
		result.finding = PEBS_FOUND_SYMBOLS;
	else if (spread)
		result.finding = PEBS_FOUND_SPREAD;
	else if (fewest < PEBS_VERDICT_MIN_SAMPLES)
		result.finding = PEBS_FOUND_FEW_SAMPLES;
	else if (result.bound >= MAX(LARGE_SHIFT, 2 * input->tolerance))
		result.finding = runs_dominate ? PEBS_FOUND_NOISY_RUNS : PEBS_FOUND_FEW_SAMPLES;
	else
		result.finding = PEBS_FOUND_AGREEMENT;
	return result;
}
