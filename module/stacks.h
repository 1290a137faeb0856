/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The call stacks of tasks that are not running. */
#ifndef SIMPLE_PEBS_STACKS_H
#define SIMPLE_PEBS_STACKS_H

#include <linux/sched.h>

#include "pmu.h"

/* The functions below work between these two, which count their users. Context: process. */
int stacks_get(void);
void stacks_put(void);

/* Context: interrupts off, on a CPU whose branch records follow calls and returns. */

/* Keeps the CPU's stack for @task: the one that it has switched from, or that one's new process. */
void stacks_save(const struct pmu_features *features, const struct task_struct *task);

/* Keeps an empty stack for @task, a new thread. */
void stacks_save_empty(const struct task_struct *task);

/* These two follow lbr_clear(). The first gives the CPU the stack of @task, if that is known. */
void stacks_restore(const struct pmu_features *features, const struct task_struct *task);
void stacks_begin_program(const struct pmu_features *features);

#endif
