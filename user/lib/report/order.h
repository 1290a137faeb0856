/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The order in which rows are shown. */
#ifndef PEBS_REPORT_ORDER_H
#define PEBS_REPORT_ORDER_H

#include "report/rows.h"

struct __attribute__((packed, aligned(4))) pebs_sorted_row {
	uint64_t key; /* only of use while sorting */
	uint32_t index;
};

/* Starts out zeroed; free(sorted.at) releases it. */
struct pebs_sorted_rows {
	struct pebs_sorted_row *at;
	size_t count, capacity;
};

/*
 * The largest rank or summed period first, and then by cells, names before bare numbers. Where the
 * event is a key, each event's rows stay together.
 */
int pebs_rows_sort(const struct pebs_rows *rows, struct pebs_sorted_rows *sorted);

#endif
