/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turns the time-stamp counter, which is cheaper for the command to read, into the samples' time.
 */
#ifndef PEBS_CAPTURE_HEAP_CLOCK_H
#define PEBS_CAPTURE_HEAP_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

struct pebs_moment {
	uint64_t ticks, ns; /* the counter, and CLOCK_MONOTONIC_RAW */
};

/* Starts out zeroed. */
struct pebs_heap_clock {
	struct pebs_moment first, last;
	double ns_per_tick;
};

/* Whether the kernel's clock is the counter too, which is then steady and the same on all CPUs. */
bool pebs_ticks_are_time(void);
struct pebs_moment pebs_moment_now(void);

void pebs_heap_clock_set(struct pebs_heap_clock *clock, struct pebs_moment now);

/* For @ticks from around the last moment that was set. */
static inline uint64_t pebs_heap_clock_ns(const struct pebs_heap_clock *clock, uint64_t ticks)
{
	return clock->last.ns +
	       (int64_t)((double)(int64_t)(ticks - clock->last.ticks) * clock->ns_per_tick);
}

#endif
