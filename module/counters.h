/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The counters of one capture on one CPU. */
#ifndef SIMPLE_PEBS_COUNTERS_H
#define SIMPLE_PEBS_COUNTERS_H

#include "borrow.h"
#include "ds.h"
#include "portable/output.h"

/* Context, for all but counters_init(): on the CPU concerned, in an NMI or with interrupts off. */
struct counters {
	const struct config *config;
	const struct pmu_features *features;
	struct {
		u32 value_msr;
		u32 select_msr; /* 0 for a fixed counter */
		u64 select;	/* without its enable bit */
		u64 mask;	/* the counter's width */
		u64 left;	/* events until the next sample, kept while unloaded */
	} events[SIMPLE_PEBS_MAX_EVENTS];
	u64 fixed_control; /* our bits of FIXED_CTR_CTRL while counting */
	u64 fixed_foreign; /* the placeholder's */
	u64 pebs_enable;
};

void counters_init(struct counters *counters, const struct config *config,
		   const struct pmu_features *features);

/* Whether anyone has a counter of this CPU enabled. */
bool counters_in_use(const struct pmu_features *features);

/* Programs the counters and leaves them stopped. */
void counters_load(struct counters *counters, struct ds *ds, struct borrowed *borrowed);

/* Keeps the progress of stopped counters for the next counters_load(). */
void counters_save(struct counters *counters);

/*
 * These use each counter's own enable bit. GLOBAL_CTRL is no good for it: whenever perf has an
 * event of any kind on this PMU, its NMI handler sets every bit there.
 */
void counters_start(const struct counters *counters);
void counters_stop(const struct counters *counters);

/*
 * A counter that has passed zero without a reload would never sample again. That happens when the
 * buffer is full, and when perf zeroes a counter that it once used.
 * Reloads such counters, which must be stopped, and returns how many samples they have missed.
 */
u64 counters_recover(const struct counters *counters, bool buffer_full);

/* Clears the buffer's threshold status and readies the interrupt. Returns whether one was due. */
bool counters_acknowledge(const struct counters *counters);

/* Clears the status that our counters may leave behind. */
void counters_clear_status(const struct counters *counters);

#endif
