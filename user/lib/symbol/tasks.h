/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The threads and processes of a recording, as of the last change applied. */
#ifndef PEBS_SYMBOL_TASKS_H
#define PEBS_SYMBOL_TASKS_H

#include <pebs.h>

#include "base/intern.h"
#include "symbol/maps.h"

#define PEBS_MAX_TASKS (1U << 22)
/* A task still runs, and is sampled, for a moment after its exit record. */
#define PEBS_EXITED_TASKS 4096

struct pebs_process {
	uint32_t nr_tasks;
	uint32_t parent; /* a pid, or 0 */
	bool has_generated_code;
	struct pebs_maps maps;
	struct pebs_maps text; /* the code of files, also where memory has been mapped over it */
	const struct pebs_dso *program; /* the first of those */
};

struct pebs_task {
	uint32_t pid, tid;
	const char *comm;     /* interned; NULL if not known */
	const char *stand_in; /* then what is shown, once asked for; children do not inherit it */
	struct pebs_process *process;
	bool has_exited;
};

/* Starts out zeroed but for @strings. */
struct pebs_tasks {
	struct pebs_strings *strings;
	struct pebs_hash by_tid, by_pid;
	bool has_outsiders; /* task 0 stands for all tasks outside a pid namespace */
	uint32_t exited[PEBS_EXITED_TASKS];
	size_t nr_exits;
};

/* Finds a task, or makes it; NULL on failure. It is valid until the next call here. */
int pebs_tasks_get(struct pebs_tasks *tasks, uint32_t pid, uint32_t tid, struct pebs_task **task);

/* Applies a COMM, FORK or EXIT. */
int pebs_tasks_change(struct pebs_tasks *tasks, const struct pebs_side *side);

/* To be called on evidence that task 0 is not just the idle one. It renames it, and warns once. */
int pebs_tasks_note_outsiders(struct pebs_tasks *tasks);

/* Forgets all tasks. More may follow. */
void pebs_tasks_destroy(struct pebs_tasks *tasks);

#endif
