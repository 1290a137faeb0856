// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The verdict's error rates, in seeded simulations. PAIRS in the environment runs more pairs. */
#include <math.h>

#include "compare/verdict.h"
#include "support/events.h"

#define MAX_SYMBOLS 3000

/* Two functions with fixed shares, and a tail whose shares fall off as 1/rank. */
struct scenario {
	const char *name;
	double first, second;
	unsigned int tail;
	unsigned int samples[2]; /* of each run */
	unsigned int runs;	 /* 0 means 1 */
	double shift;		 /* from the first function to the second, on side B */
	double wobble;		 /* the deviation of such a shift in every run */
	bool other_tail;	 /* side B's tail is in other symbols */
	double uneven;		 /* the deviation of the logarithm of a sample's period */
	double first_period[2];	 /* on each side, as a multiple of the others'; 0 means 1 */
};

struct rates {
	double agree, differ;
};

static struct pebs_verdict_symbol symbols[MAX_SYMBOLS];
static unsigned short seed[3];

static double normal(void)
{
	double radius = sqrt(-2 * log(1 - erand48(seed)));

	return radius * cos(2 * M_PI * erand48(seed));
}

static void take_sample(const struct scenario *scenario, struct pebs_sum *sum, double period)
{
	if (scenario->uneven > 0)
		period *= exp(scenario->uneven * normal());
	pebs_sum_add(sum, (uint64_t)ceil(1000 * period));
}

static void simulate_run(const struct scenario *scenario, int side, struct pebs_sum *totals)
{
	static struct pebs_sum counts[MAX_SYMBOLS];
	double first = scenario->first - side * scenario->shift + scenario->wobble * normal();
	double both = scenario->first + scenario->second;
	double period = scenario->first_period[side] > 0 ? scenario->first_period[side] : 1;
	/* A longer period gives the first function fewer samples for the same share. */
	double spared = first - first / period;
	unsigned int tail_start = 2 + (side && scenario->other_tail ? scenario->tail : 0);
	struct pebs_sum run = {};

	for (unsigned int i = 0; i < scenario->samples[side]; i++) {
		double lot = spared + (1 - spared) * erand48(seed);
		unsigned int symbol;

		if (lot < both || !scenario->tail)
			symbol = lot >= first;
		else if (scenario->other_tail)
			symbol = tail_start + nrand48(seed) % scenario->tail;
		else
			symbol = 1 + (int)pow(scenario->tail + 1, erand48(seed));
		take_sample(scenario, &counts[symbol], symbol ? 1 : period);
	}
	for (unsigned int i = 0; i < tail_start + scenario->tail; i++)
		pebs_sum_merge(&run, &counts[i]);
	for (unsigned int i = 0; i < tail_start + scenario->tail; i++) {
		pebs_verdict_tally(&symbols[i].side[side], &counts[i], run.period);
		counts[i] = (struct pebs_sum){};
	}
	pebs_sum_merge(totals, &run);
}

static enum pebs_finding simulate_pair(const struct scenario *scenario)
{
	static struct pebs_verdict_symbol seen[MAX_SYMBOLS];
	struct pebs_verdict_input input = { .symbols = seen, .tolerance = 0.01, .part = 1 };
	unsigned int used = 2 + scenario->tail * (scenario->other_tail ? 2 : 1);

	memset(symbols, 0, used * sizeof(*symbols));
	for (int side = 0; side < 2; side++) {
		input.runs[side] = scenario->runs ?: 1;
		for (unsigned int run = 0; run < input.runs[side]; run++)
			simulate_run(scenario, side, &input.totals[side]);
	}
	for (unsigned int i = 0; i < used; i++)
		if (symbols[i].side[0].sum.samples || symbols[i].side[1].sum.samples)
			seen[input.count++] = symbols[i];
	return pebs_verdict_decide(&input).finding;
}

/* In percent. */
static struct rates simulate(struct scenario scenario, int pairs)
{
	const char *wanted = getenv("PAIRS");
	struct rates rates = {};

	if (wanted)
		pairs = strtol(wanted, NULL, 10);
	memcpy(seed, (unsigned short[]){ 1, 2, 3 }, sizeof(seed));
	for (int i = 0; i < pairs; i++) {
		enum pebs_finding finding = simulate_pair(&scenario);

		rates.agree += 100.0 / pairs * (finding == PEBS_FOUND_AGREEMENT);
		rates.differ += 100.0 / pairs *
				(finding == PEBS_FOUND_SYMBOLS || finding == PEBS_FOUND_SPREAD);
	}
	print_message("%-44s AGREE %6.2f%%  DIFFER %6.2f%%\n", scenario.name, rates.agree,
		      rates.differ);
	return rates;
}

#define SCENARIO(name_, first_, second_, ...) \
	((struct scenario){ .name = name_, .first = first_, .second = second_, __VA_ARGS__ })
#define SAMPLES(a, b) .samples = { a, b }

static void critical_values_match_the_tables(UNUSED void **state)
{
	assert_float_equal(pebs_verdict_critical_value(0.05, 0), 1.960, 0.001);
	assert_float_equal(pebs_verdict_critical_value(0.05, 2), 4.303, 0.001);
	assert_float_equal(pebs_verdict_critical_value(0.001, 4), 8.610, 0.001);
	assert_float_equal(pebs_verdict_critical_value(0.01, 30), 2.750, 0.001);
}

static void false_alarms_are_under_one_percent(UNUSED void **state)
{
	const struct scenario same[] = {
		SCENARIO("same, 2 symbols", 0.5, 0.5, SAMPLES(2000, 2000)),
		SCENARIO("same, 3 symbols", 0.6, 0.3, .tail = 1, SAMPLES(2000, 2000)),
		SCENARIO("same, 50 symbols", 0.1, 0.1, .tail = 48, SAMPLES(2000, 2000)),
		SCENARIO("same, 3000 symbols", 0.1, 0.1, .tail = 2998, SAMPLES(2000, 2000)),
		SCENARIO("same, 500 against 10000 samples", 0.1, 0.1, .tail = 498,
			 SAMPLES(500, 10000)),
	};

	for (size_t i = 0; i < sizeof(same) / sizeof(*same); i++) {
		struct rates rates = simulate(same[i], same[i].tail > 100 ? 150 : 1000);

		assert_true(rates.differ < 1 && rates.agree > 98);
	}
}

static void ten_points_are_found_at_2000_samples(UNUSED void **state)
{
	const struct scenario shifted[] = {
		SCENARIO("10 points, 2 symbols", 0.55, 0.45, SAMPLES(2000, 2000), .shift = 0.1),
		SCENARIO("10 points, 3 symbols", 0.6, 0.3, .tail = 1, SAMPLES(2000, 2000),
			 .shift = 0.1),
		SCENARIO("10 points, 3000 symbols", 0.3, 0.2, .tail = 2998, SAMPLES(2000, 2000),
			 .shift = 0.1),
	};

	for (size_t i = 0; i < sizeof(shifted) / sizeof(*shifted); i++)
		assert_true(simulate(shifted[i], 200).differ > 99);
}

static void few_samples_never_pass_for_agreement(UNUSED void **state)
{
	struct rates same =
		simulate(SCENARIO("same, 100 samples", 0.6, 0.4, SAMPLES(100, 100)), 2000);
	struct rates shifted = simulate(
		SCENARIO("10 points, 500 samples", 0.55, 0.45, SAMPLES(500, 500), .shift = 0.1),
		1000);

	assert_true(same.agree == 0 && same.differ < 1);
	assert_true(shifted.agree < 4);
}

static void a_difference_spread_thinly_is_found(UNUSED void **state)
{
	assert_true(simulate(SCENARIO("30% in 1000 other symbols", 0.4, 0.3, .tail = 1000,
				      SAMPLES(2000, 2000), .other_tail = true),
			     100)
			    .differ > 99);
}

static void repeats_allow_for_noisy_runs(UNUSED void **state)
{
	struct scenario noisy = SCENARIO("runs vary by 4 points, 1 run", 0.5, 0.4, .tail = 10,
					 SAMPLES(2000, 2000), .wobble = 0.04);

	assert_true(simulate(noisy, 300).differ > 20);
	noisy.name = "runs vary by 4 points, 5 runs";
	noisy.runs = 5;
	assert_true(simulate(noisy, 1000).differ < 1);
	noisy.name = "runs vary by 1 point, 10 points, 5 runs";
	noisy.wobble = 0.01;
	noisy.shift = 0.1;
	assert_true(simulate(noisy, 200).differ > 99);
}

static void uneven_periods_raise_no_more_false_alarms(UNUSED void **state)
{
	const struct scenario same[] = {
		SCENARIO("same, uneven periods, 50 symbols", 0.1, 0.1, .tail = 48,
			 SAMPLES(2000, 2000), .uneven = 1),
		SCENARIO("same, very uneven periods, 3 symbols", 0.6, 0.3, .tail = 1,
			 SAMPLES(2000, 2000), .uneven = 2),
		SCENARIO("same, uneven, 500 against 10000 samples", 0.1, 0.1, .tail = 48,
			 SAMPLES(500, 10000), .uneven = 1),
		SCENARIO("same, 10% with periods 30 times as long", 0.1, 0.1, .tail = 48,
			 SAMPLES(2000, 2000), .first_period = { 30, 30 }),
		SCENARIO("same, 10% with those on one side", 0.1, 0.1, .tail = 48,
			 SAMPLES(2000, 2000), .first_period = { 1, 30 }),
		SCENARIO("same, 3% with 59% of the samples on one side", 0.03, 0.5, .tail = 10,
			 SAMPLES(2000, 2000), .first_period = { 1, 1.0 / 46 }),
	};

	for (size_t i = 0; i < sizeof(same) / sizeof(*same); i++)
		assert_true(simulate(same[i], 500).differ < 1);
}

static void uneven_periods_take_more_samples(UNUSED void **state)
{
	struct scenario uneven = SCENARIO("same, uneven periods, 6000 samples", 0.55, 0.45,
					  SAMPLES(6000, 6000), .uneven = 1);

	assert_true(simulate(uneven, 200).agree > 98);
	uneven.name = "10 points, uneven periods, 6000 samples";
	uneven.shift = 0.1;
	assert_true(simulate(uneven, 200).differ > 98);
	assert_true(simulate(SCENARIO("10 points, very uneven periods", 0.55, 0.45,
				      SAMPLES(2000, 2000), .shift = 0.1, .uneven = 2),
			     300)
			    .agree < 1);
}

#define OF_PERIOD_1(samples)              \
	{                                 \
		samples, samples, samples \
	}

static void tiny_differences_are_tolerated(UNUSED void **state)
{
	struct pebs_verdict_symbol a = { .side = { { .sum = OF_PERIOD_1(50000000) },
						   { .sum = OF_PERIOD_1(50500000) } } };
	struct pebs_verdict_symbol b = { .side = { { .sum = OF_PERIOD_1(50000000) },
						   { .sum = OF_PERIOD_1(49500000) } } };
	struct pebs_verdict_input input = {
		.symbols = (struct pebs_verdict_symbol[]){ a, b },
		.count = 2,
		.totals = { OF_PERIOD_1(100000000), OF_PERIOD_1(100000000) },
		.part = 1,
		.runs = { 1, 1 },
		.tolerance = 0.01,
	};

	assert_int_equal(pebs_verdict_decide(&input).finding, PEBS_FOUND_AGREEMENT);
	input.tolerance = 0.001;
	assert_int_equal(pebs_verdict_decide(&input).finding, PEBS_FOUND_SYMBOLS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_match_the_tables),
		cmocka_unit_test(false_alarms_are_under_one_percent),
		cmocka_unit_test(ten_points_are_found_at_2000_samples),
		cmocka_unit_test(few_samples_never_pass_for_agreement),
		cmocka_unit_test(a_difference_spread_thinly_is_found),
		cmocka_unit_test(repeats_allow_for_noisy_runs),
		cmocka_unit_test(uneven_periods_raise_no_more_false_alarms),
		cmocka_unit_test(uneven_periods_take_more_samples),
		cmocka_unit_test(tiny_differences_are_tolerated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
