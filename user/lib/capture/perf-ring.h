/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The perf events that write to one ring on one CPU. */
#ifndef PEBS_CAPTURE_PERF_RING_H
#define PEBS_CAPTURE_PERF_RING_H

#include "capture/capture.h"

struct pebs_perf_ring_event {
	struct pebs_perf *perf;
	unsigned int label; /* the owner's */
	uint64_t reported;  /* the owner's: how many of @lost it has passed on */
	/* As of pebs_perf_ring_read(): */
	uint64_t lost; /* records that met a full ring */
	uint64_t count;
	bool has_run;
	bool has_failed; /* it is pinned, and lost its counter */
};

/* Starts out zeroed but for the CPU and kind in @base, and @pages. */
struct pebs_perf_ring {
	struct pebs_cpu_ring base;
	size_t pages;
	PEBS_ARRAY(struct pebs_perf_ring_event) events; /* the first owns the ring */
	uint64_t checked, enabled_ns;			/* at the last pebs_perf_ring_check() */
	uint64_t overflow_time; /* of a report of losses that the owner has not passed on */
	bool dead;
};

/*
 * Opens one more event, disabled, for task @tid or with -1 the whole CPU. Returns its index.
 * @options may name a leader.
 */
int pebs_perf_ring_add(struct pebs_capture *capture, struct pebs_perf_ring *ring,
		       struct perf_event_attr *attr, pid_t tid, struct pebs_perf_options options);
int pebs_perf_ring_enable(struct pebs_perf_ring *ring, bool enable);

/* Updates each event's losses. A precise event also empties its hardware buffer when it is read. */
int pebs_perf_ring_read(struct pebs_perf_ring *ring);

/* For events of a whole CPU, once enabled: sets @dead if the CPU went offline, which ends them. */
int pebs_perf_ring_check(struct pebs_perf_ring *ring);

/* The ring can be added to again afterwards. */
void pebs_perf_ring_close(struct pebs_perf_ring *ring);

/*
 * For events of a whole CPU: closes them if they are dead, and once the CPU is among @online, opens
 * them again through @add_events and enables them. Returns 1 if it did, 0 if not, or an error.
 */
int pebs_perf_ring_reopen(struct pebs_capture *capture, struct pebs_perf_ring *ring,
			  const struct pebs_cpus *online,
			  int (*add_events)(struct pebs_capture *capture,
					    struct pebs_perf_ring *ring));

/* The largest ring, up to @wanted pages, within @percent of what this user may lock for a CPU. */
size_t pebs_perf_ring_affordable_pages(size_t wanted, unsigned int percent);

#endif
