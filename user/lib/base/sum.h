/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Samples added up. Each weighs as much as its period: the events that it stands for. */
#ifndef PEBS_BASE_SUM_H
#define PEBS_BASE_SUM_H

#include "base/util.h"

struct pebs_sum {
	uint64_t samples;
	uint64_t period; /* stops at UINT64_MAX */
	double squares;	 /* of the periods, which give the sum's variance */
};

static inline void pebs_sum_merge(struct pebs_sum *sum, const struct pebs_sum *more)
{
	sum->samples += more->samples;
	if (unlikely(__builtin_add_overflow(sum->period, more->period, &sum->period)))
		sum->period = UINT64_MAX;
	sum->squares += more->squares;
}

static inline struct pebs_sum pebs_sum_of(uint64_t period)
{
	return (struct pebs_sum){ 1, period, (double)period * (double)period };
}

static inline void pebs_sum_add(struct pebs_sum *sum, uint64_t period)
{
	struct pebs_sum one = pebs_sum_of(period);

	pebs_sum_merge(sum, &one);
}

/* From 0 to 100. Where all periods are 0, the samples count alike. */
static inline double pebs_sum_percent(const struct pebs_sum *part, const struct pebs_sum *whole)
{
	if (whole->period)
		return 100.0 * (double)part->period / (double)whole->period;
	return whole->samples ? 100.0 * (double)part->samples / (double)whole->samples : 0;
}

/* For qsort(): the heaviest first. */
static inline int pebs_sum_compare(const struct pebs_sum *a, const struct pebs_sum *b)
{
	return pebs_compare_numbers(b->period, a->period) ?:
		       pebs_compare_numbers(b->samples, a->samples);
}

#endif
