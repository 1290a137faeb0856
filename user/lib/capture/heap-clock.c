// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The raw clock is never adjusted, so two moments give its rate, and the further apart the
 * better.
 */
#include <string.h>
#include <x86intrin.h>

#include "base/io.h"
#include "base/time.h"
#include "capture/heap-clock.h"

#define SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define TRIES  4

bool pebs_ticks_are_time(void)
{
	char name[32];

	return pebs_read_text(name, sizeof(name), SOURCE) >= 0 && !strcmp(name, "tsc");
}

static uint64_t ticks_in_order(void)
{
	_mm_lfence();
	return __rdtsc();
}

/* The shortest try is one that nothing has interrupted. */
struct pebs_moment pebs_moment_now(void)
{
	struct pebs_moment best = { 0 };
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		uint64_t before = ticks_in_order(), ns = pebs_time_ns(CLOCK_MONOTONIC_RAW);
		uint64_t length = ticks_in_order() - before;

		if (length < shortest) {
			shortest = length;
			best = (struct pebs_moment){ before + length / 2, ns };
		}
	}
	return best;
}

/* While the machine sleeps the clock stands still, and the counter goes on or starts anew. */
static bool has_slept(const struct pebs_heap_clock *clock, struct pebs_moment now)
{
	double passed = now.ns - clock->last.ns;
	double counted = (double)(int64_t)(now.ticks - clock->last.ticks) * clock->ns_per_tick;

	return clock->counts_ticks && clock->last.ns - clock->first.ns > NSEC_PER_MSEC &&
	       __builtin_fabs(counted - passed) > NSEC_PER_MSEC + passed / 100;
}

void pebs_heap_clock_set(struct pebs_heap_clock *clock, struct pebs_moment now)
{
	if (!clock->first.ns || has_slept(clock, now))
		clock->first = now;
	else if (now.ticks > clock->first.ticks)
		clock->ns_per_tick =
			(double)(now.ns - clock->first.ns) / (now.ticks - clock->first.ticks);
	clock->last = now;
}
