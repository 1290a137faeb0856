/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The self-test's workload. Three loops retire 60, 30 and 10% of its instructions, each on a
 * variable of its own. We know where all of them are, so the test needs no symbols.
 */
#ifndef PEBS_DOCTOR_WORKLOAD_H
#define PEBS_DOCTOR_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

#define PEBS_NR_LOOPS 3

/* A round of a loop is a load, an increment, a store, a decrement of RCX and a branch. */
#define PEBS_LOOP_BYTES	       14
#define PEBS_LOOP_INSTRUCTIONS 5
#define PEBS_ROUNDS_IN_TOUR    200000 /* of all loops together */
/* The loops hold this in RBX and XMM1, and nothing of their callers' in other registers. */
#define PEBS_LOOP_MARK 0x5eb55eb5

extern const int pebs_loop_percent[PEBS_NR_LOOPS];

struct pebs_workload {
	unsigned int tours; /* through the three loops */
	bool roams;	    /* from the first CPU to the last; else it stays on one */
	unsigned int laps;  /* the times that it does all that; 0 for once */
	unsigned int naps;  /* afterwards: the shortest of sleeps, with one load before each */
};

struct pebs_loop_place {
	uintptr_t start, cell;
};

/* The same in every forked copy of this process. */
struct pebs_loop_place pebs_workload_place(int loop);

/* Returns the nanoseconds of CPU time that the fastest lap took. */
uint64_t pebs_workload_run(const struct pebs_workload *workload);

#endif
