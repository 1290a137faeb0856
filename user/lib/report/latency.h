/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The distribution of latencies, in little memory. */
#ifndef PEBS_REPORT_LATENCY_H
#define PEBS_REPORT_LATENCY_H

#include <stdint.h>

#include "base/array.h"

struct pebs_latency_bucket {
	uint64_t lowest, count;
};

/* Starts out zeroed; free(latency.buckets.at) releases it. */
struct pebs_latency {
	uint64_t count, max;
	double sum;
	PEBS_ARRAY(struct pebs_latency_bucket) buckets; /* those in use, sorted */
};

int pebs_latency_add(struct pebs_latency *latency, uint64_t cycles);

static inline double pebs_latency_mean(const struct pebs_latency *latency)
{
	return latency->count ? latency->sum / (double)latency->count : 0;
}

/* The lowest latency that @percent of all do not exceed, to 7 significant bits. */
uint64_t pebs_latency_percentile(const struct pebs_latency *latency, unsigned int percent);

#endif
