/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Counters that perf lends us. docs/architecture.md tells how the two take turns. */
#ifndef SIMPLE_PEBS_SHARE_H
#define SIMPLE_PEBS_SHARE_H

#include "lbr.h"
#include "portable/output.h"

struct perf_event;

/* Starts out zeroed, and stays so where the PMU is held directly. */
struct share {
	struct perf_event *events[SIMPLE_PEBS_MAX_EVENTS];
	unsigned int nr_events;
	u32 strays; /* the times that perf was the first to find a record of ours */

	bool stopped;	   /* perf has stopped the PMU, and may be moving our events */
	bool just_started; /* it has programmed the PMU this very moment */
	bool frozen;	   /* we have stopped the PMU for a drain */
	u64 others;	   /* the counters on which others have precise events */

	bool has_stack;
	struct lbr_stack stack; /* while perf has the PMU stopped */
	/* We load the next task's calls before perf has saved those of the one that is leaving. */
	const struct task_struct *leaving;
	struct lbr_stack leaving_stack;
};

/*
 * Gives @share new events, which are still off, in the place of any that it has. Fails with
 * -EMEDIUMTYPE if perf cannot sample them.
 * Context: process; without the CPU hotplug lock unless @share has events already.
 */
int share_open(struct share *share, const struct config *config);
void share_close(struct share *share);

/* Has perf put the events on counters, or fails with -ENOSPC. Context: process. */
int share_enable(struct share *share);
void share_disable(struct share *share);

/* An older pinned event that wakes can push ours off for good. This asks perf again. */
void share_revive(struct share *share);

/* The rest run on the events' CPU, with interrupts off. */

/* Notes in @config where the events are, and finds the @others. Fails if one has no counter. */
bool share_locate(struct share *share, struct config *config, const struct pmu_features *features);

/* Between these two perf has the PMU stopped. The second writes its global registers anew. */
void share_stop_perf(const struct share *share);
void share_start_perf(const struct share *share);

/* Has perf take the records that are in the buffer. Not in an NMI. */
void share_hand_over(const struct share *share);

/* Stops every counter, also across an NMI, and returns what share_thaw() needs. */
u64 share_freeze(struct share *share);
void share_thaw(struct share *share, u64 control);

#endif
