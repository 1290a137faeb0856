/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Holds back exit records. Where samples are dated by their drain, a task's last ones are dated
 * after its exit, and by then newer versions of perf have forgotten its maps.
 */
#ifndef PEBS_CAPTURE_EXITS_H
#define PEBS_CAPTURE_EXITS_H

#include <pebs.h>

#include "base/array.h"
#include "record/build.h"

struct pebs_task_change {
	struct pebs_side side;
	bool is_flushed; /* it came before the last flush */
};

/* Starts out zeroed; free(exits.at) releases it. */
struct pebs_exits {
	struct pebs_task_change *at;
	size_t count, capacity;
};

/* Sees each side-band record. Returns 1 if it has taken it, 0 if not, or an error. */
int pebs_exits_see(struct pebs_exits *exits, const struct pebs_side *side);

/* To be called when every CPU has been flushed. */
void pebs_exits_mark_flushed(struct pebs_exits *exits);

/*
 * Appends the exits that came before the last flush to @batch, dated @time. All side-band records
 * up to that time must have been seen: an exit whose id has been used again is dropped, or it would
 * end the new task.
 */
int pebs_exits_release(struct pebs_exits *exits, struct pebs_batch *batch,
		       const struct perf_event_attr *attr, uint64_t time);

#endif
