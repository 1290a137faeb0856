/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The counters of one capture on one CPU. */
#ifndef SIMPLE_PEBS_COUNTERS_H
#define SIMPLE_PEBS_COUNTERS_H

#include "borrow.h"
#include "ds.h"
#include "portable/output.h"

struct counter {
	u32 value_msr;
	u32 select_msr; /* 0 for a fixed counter */
	u64 select;	/* without its enable bit */
	u64 mask;	/* the counter's width */
	u64 left;	/* events until the next sample, kept while unloaded */
	u64 unwritten;	/* overflows without a record, for which there was room */
	/* The last samples, counting from 1, that a stop came just before. */
	u64 left_armed_for, rearmed_for;
};

/* Context, for all but counters_init(): on the CPU concerned, in an NMI or with interrupts off. */
struct counters {
	const struct config *config;
	const struct pmu_features *features;
	struct counter events[SIMPLE_PEBS_MAX_EVENTS];
	u64 pebs_enable;
	bool stop_disarms; /* this CPU has been seen to lose a record to a stop */

	/* Bits of FIXED_CTR_CTRL. */
	u64 fixed_ours;
	u64 fixed_enable;
	u64 fixed_adaptive; /* they outlast a stop, as a record may */
	u64 fixed_stopped;  /* the whole register, with the placeholder's and the firmware's */
};

void counters_init(struct counters *counters, const struct config *config,
		   const struct pmu_features *features);

/*
 * Whether anyone waits for a counter's interrupt on this CPU, or runs a general one of @wanted.
 * Firmware often leaves fixed counters running. Those are borrowed, as perf too takes them.
 */
bool counters_in_use(const struct pmu_features *features, u64 wanted);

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

/* Whether they are as counters_start() left them. */
bool counters_are_running(const struct counters *counters);

/* Stops them and turns PEBS off, and saves nothing. */
void counters_halt(const struct counters *counters);

/* Whether each is within a period of its next overflow. They may be running. */
bool counters_are_on_course(const struct counters *counters);

/*
 * A counter that has passed zero without a reload would never sample again. That happens when the
 * buffer is full, when perf zeroes a counter that it once used, and when PEBS does not work.
 * Reloads such counters, which must be stopped, and returns how many samples they have missed.
 * The buffer's records must be in @stats by now, and this adds its own findings.
 */
u64 counters_recover(struct counters *counters, bool buffer_full, struct simple_pebs_stats *stats);

/* Clears the buffer's threshold status and readies the interrupt. Returns whether one was due. */
bool counters_acknowledge(const struct counters *counters);

/* Clears the status that our counters may leave behind. */
void counters_clear_status(const struct counters *counters);

#endif
