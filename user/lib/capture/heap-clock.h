/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Turns the time-stamp counter, which is cheaper for the command to read, into the samples'
 * time.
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
	bool counts_ticks;		/* else the events have the samples' time already */
	struct pebs_moment first, last; /* since the machine has last slept */
	double ns_per_tick;
};

/* Whether the kernel's clock is the counter too, which is then steady and the same on all CPUs. */
bool pebs_ticks_are_time(void);
struct pebs_moment pebs_moment_now(void);

void pebs_heap_clock_set(struct pebs_heap_clock *clock, struct pebs_moment now);

/* For the time of an event from before the last moment that was set. */
static inline uint64_t pebs_heap_clock_ns(const struct pebs_heap_clock *clock, uint64_t time)
{
	int64_t ago = (clock->counts_ticks ? clock->last.ticks : clock->last.ns) - time;

	if (ago < 0)
		return clock->last.ns;
	if (clock->counts_ticks)
		ago = (double)ago * clock->ns_per_tick;
	return (uint64_t)ago < clock->last.ns ? clock->last.ns - ago : 0;
}

/* The other way round. */
static inline uint64_t pebs_heap_clock_time(const struct pebs_heap_clock *clock, uint64_t ns)
{
	if (!clock->counts_ticks)
		return ns;
	return clock->last.ticks - (int64_t)((int64_t)(clock->last.ns - ns) / clock->ns_per_tick);
}

#endif
