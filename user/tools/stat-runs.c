// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The mean and the spread of counts over repeated runs. */
#include <math.h>

#include "stat.h"

/* Welford's method, which loses no digits to large counts that differ little. */
void add_to_series(struct series *series, double value)
{
	double step = value - series->mean;

	series->mean += step / ++series->count;
	series->squares += step * (value - series->mean);
}

double standard_error(const struct series *series)
{
	return series->count > 1 ? sqrt(series->squares / (series->count - 1) / series->count) : 0;
}

double percent_error(const struct series *series)
{
	return series->mean > 0 ? 100 * standard_error(series) / series->mean : 0;
}

void add_run(struct count_series *runs, const struct pebs_count *count)
{
	runs->seen = true;
	runs->last_state = count->state;
	if (count->state != PEBS_COUNT_VALID)
		return;
	add_to_series(&runs->value, (double)count->value);
	add_to_series(&runs->enabled_ns, (double)count->enabled_ns);
	add_to_series(&runs->running_ns, (double)count->running_ns);
}

struct pebs_count mean_count(const struct count_series *runs)
{
	return (struct pebs_count){
		.size = sizeof(struct pebs_count),
		.state = runs->value.count ? PEBS_COUNT_VALID : runs->last_state,
		.value = llround(runs->value.mean),
		.enabled_ns = llround(runs->enabled_ns.mean),
		.running_ns = llround(runs->running_ns.mean),
	};
}
