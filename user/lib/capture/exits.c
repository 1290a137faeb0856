// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Holds back exit records until a task's last samples have been drained. */
#include <stdlib.h>

#include "base/error.h"
#include "capture/exits.h"

/* A thread that calls exec takes over the id of its leader. */
static bool starts_task(const struct pebs_side *side)
{
	return side->type == PERF_RECORD_FORK ||
	       (side->type == PERF_RECORD_COMM && (side->misc & PERF_RECORD_MISC_COMM_EXEC));
}

int pebs_exits_see(struct pebs_exits *exits, const struct pebs_side *side)
{
	struct pebs_task_change *change;

	if (side->type != PERF_RECORD_EXIT && !starts_task(side))
		return 0;
	change = pebs_array_add(exits);
	if (!change)
		return -ENOMEM;
	change->side = *side;
	return side->type == PERF_RECORD_EXIT;
}

void pebs_exits_mark_flushed(struct pebs_exits *exits)
{
	for (size_t i = 0; i < exits->count; i++)
		exits->at[i].is_flushed = true;
}

static int compare_changes(const void *a, const void *b)
{
	const struct pebs_side *x = &((const struct pebs_task_change *)a)->side;
	const struct pebs_side *y = &((const struct pebs_task_change *)b)->side;

	if (x->tid != y->tid)
		return x->tid > y->tid ? 1 : -1;
	return (x->sample_id.time > y->sample_id.time) - (x->sample_id.time < y->sample_id.time);
}

int pebs_exits_release(struct pebs_exits *exits, struct pebs_batch *batch,
		       const struct perf_event_attr *attr, uint64_t time)
{
	size_t kept = 0;
	int err = 0;

	if (exits->count)
		qsort(exits->at, exits->count, sizeof(*exits->at), compare_changes);
	for (size_t i = 0; i < exits->count && !err; i++) {
		struct pebs_side *side = &exits->at[i].side;

		if (i + 1 < exits->count && exits->at[i + 1].side.tid == side->tid)
			continue;
		if (!exits->at[i].is_flushed) {
			exits->at[kept++] = exits->at[i];
		} else if (side->type == PERF_RECORD_EXIT) {
			side->sample_id.time = time;
			err = pebs_build_side(batch, attr, side);
		}
	}
	exits->count = kept;
	return err;
}
