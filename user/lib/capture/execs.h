/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Finds the execs at which the kernel takes a task's perf events away: those of a program that is
 * setuid, setgid or unreadable. It reports an exit then, before the program has mapped anything.
 */
#ifndef PEBS_CAPTURE_EXECS_H
#define PEBS_CAPTURE_EXECS_H

#include <pebs.h>

#define PEBS_COMM_SIZE 16

struct pebs_task_step {
	uint32_t type; /* PERF_RECORD_FORK, _COMM for an exec, _MMAP2 or _EXIT */
	uint32_t tid;
	uint64_t time;
	char comm[PEBS_COMM_SIZE];
};

struct pebs_task_steps {
	struct pebs_task_step *at;
	size_t count, capacity;
};

/* Starts out zeroed. */
struct pebs_execs {
	struct pebs_task_steps steps; /* that have not been judged */
	uint64_t newest;
	uint64_t *followed; /* a bit for each task that has side-band events */
};

/* Sees each side-band record, in any order. */
int pebs_execs_see(struct pebs_execs *execs, const struct pebs_side *side);

/*
 * Appends each such exec to @found, with the time of its exit. All records up to the time @until
 * must have been seen.
 */
int pebs_execs_judge(struct pebs_execs *execs, uint64_t until, struct pebs_task_steps *found);

int pebs_execs_set_followed(struct pebs_execs *execs, uint32_t tid, bool is_followed);
bool pebs_execs_is_followed(const struct pebs_execs *execs, uint32_t tid);

void pebs_execs_free(struct pebs_execs *execs);

#endif
