/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What /proc tells of running tasks and of interrupts. */
#ifndef PEBS_SYS_PROC_H
#define PEBS_SYS_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct pebs_thread {
	pid_t pid, tid;
};

/* The threads of a process follow each other. Starts out zeroed; free(tasks.at) releases it. */
struct pebs_threads {
	struct pebs_thread *at;
	size_t count, capacity;
};

/*
 * Replaces @tasks with the threads of the processes @roots and their descendants; for none,
 * with all.
 */
int pebs_proc_threads(struct pebs_threads *tasks, const pid_t *roots, size_t nr_roots);

/* The process that thread @tid belongs to, or 0 if /proc does not say. */
pid_t pebs_proc_process_of(pid_t tid);

/* Where the heap of a running process starts, or 0 if /proc does not say. */
uint64_t pebs_proc_heap_start(pid_t pid);

/* The PMU's interrupts since boot, on all CPUs that are online. */
uint64_t pebs_proc_pmu_interrupts(void);

/* Whether there are tasks that have no pid for us, as in a container. */
bool pebs_proc_is_in_pid_namespace(void);

/* False where /proc is missing, or numbers the tasks of another pid namespace. */
bool pebs_proc_is_ours(void);

#endif
