/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The system's clocks. */
#ifndef PEBS_BASE_TIME_H
#define PEBS_BASE_TIME_H

#include <stdint.h>
#include <time.h>

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL

static inline uint64_t pebs_time_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif
