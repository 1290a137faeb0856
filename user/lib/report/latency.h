/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The distribution of latencies, in little memory. */
#ifndef PEBS_REPORT_LATENCY_H
#define PEBS_REPORT_LATENCY_H

#include <stdint.h>

/* Starts out zeroed. It holds a few latencies itself, as most rows of a large profile need. */
struct pebs_latency {
	uint16_t few[6];
};

/* A percentile is the lowest latency that so many do not exceed, to 7 significant bits. */
struct pebs_latency_summary {
	uint64_t count, p50, p99, max;
	double mean;
};

/* @cycles is not 0. */
int pebs_latency_add(struct pebs_latency *latency, uint64_t cycles);

struct pebs_latency_summary pebs_latency_summarize(const struct pebs_latency *latency);

/* How many latencies, cut to 7 significant bits, do not exceed @cycles. */
uint64_t pebs_latency_up_to(const struct pebs_latency *latency, uint64_t cycles);

void pebs_latency_free(struct pebs_latency *latency);

#endif
