// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A task's records are spread over the rings of all CPUs, so they are sorted before they tell. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/error.h"
#include "base/util.h"
#include "capture/execs.h"

#define MAX_TIDS (1 << 22) /* the kernel's PID_MAX_LIMIT */

int pebs_execs_set_followed(struct pebs_execs *execs, uint32_t tid, bool is_followed)
{
	execs->followed = execs->followed ?: calloc(MAX_TIDS / 64, sizeof(uint64_t));
	if (!execs->followed)
		return pebs_no_memory();
	if (tid < MAX_TIDS && is_followed != pebs_execs_is_followed(execs, tid))
		execs->followed[tid / 64] ^= BIT(tid % 64);
	return 0;
}

bool pebs_execs_is_followed(const struct pebs_execs *execs, uint32_t tid)
{
	return execs->followed && tid < MAX_TIDS && (execs->followed[tid / 64] & BIT(tid % 64));
}

static bool is_step(const struct pebs_side *side)
{
	if (side->type == PERF_RECORD_COMM)
		return side->misc & PERF_RECORD_MISC_COMM_EXEC;
	if (side->type == PERF_RECORD_MMAP2)
		return side->mmap.prot & PROT_EXEC;
	return side->type == PERF_RECORD_FORK || side->type == PERF_RECORD_EXIT;
}

int pebs_execs_see(struct pebs_execs *execs, const struct pebs_side *side)
{
	struct pebs_task_step *step;

	if (!is_step(side))
		return 0;
	step = pebs_array_add(&execs->steps);
	if (!step)
		return -ENOMEM;
	*step = (struct pebs_task_step){ side->type, side->tid, side->sample_id.time, "" };
	if (side->type == PERF_RECORD_COMM)
		snprintf(step->comm, sizeof(step->comm), "%s", side->name);
	execs->newest = MAX(execs->newest, step->time);
	return side->type == PERF_RECORD_FORK ? pebs_execs_set_followed(execs, side->tid, true) : 0;
}

static int compare_steps(const void *a, const void *b)
{
	const struct pebs_task_step *first = a, *second = b;

	return pebs_compare_numbers(first->tid, second->tid) ?:
		       pebs_compare_numbers(first->time, second->time);
}

int pebs_execs_judge(struct pebs_execs *execs, uint64_t until, struct pebs_task_steps *found)
{
	struct pebs_task_steps *steps = &execs->steps;
	size_t kept = 0;
	int err = pebs_array_reserve(found, found->count + steps->count);

	if (err || !steps->count)
		return err;
	qsort(steps->at, steps->count, sizeof(*steps->at), compare_steps);
	for (size_t i = 0; i < steps->count && !err; i++) {
		struct pebs_task_step step = steps->at[i];
		const struct pebs_task_step *next = &steps->at[i + 1];
		bool has_next =
			i + 1 < steps->count && next->tid == step.tid && next->time <= until;

		if (step.time > until || (step.type == PERF_RECORD_COMM && !has_next)) {
			steps->at[kept++] = step;
		} else if (step.type == PERF_RECORD_COMM && next->type == PERF_RECORD_EXIT) {
			step.time = next->time;
			found->at[found->count++] = step;
		}
		err = pebs_execs_set_followed(execs, step.tid, step.type != PERF_RECORD_EXIT);
	}
	steps->count = kept;
	return err;
}

void pebs_execs_free(struct pebs_execs *execs)
{
	free(execs->steps.at);
	free(execs->followed);
}
