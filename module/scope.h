/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The tasks that a capture is limited to. */
#ifndef SIMPLE_PEBS_SCOPE_H
#define SIMPLE_PEBS_SCOPE_H

#include <linux/sched.h>

struct cgroup;
struct scope;

/* A task must meet both limits, if both are given. */
struct scope_request {
	const pid_t *pids; /* in the caller's namespace: processes, with their descendants */
	unsigned int nr_pids;
	struct cgroup *cgroup; /* or NULL */
	bool threads;	       /* the pids are single threads */
	bool on_exec;	       /* they count only once one of them has called exec */
};

/*
 * Gives NULL for a request that limits nothing. The CPUs of one capture share a scope. The caller
 * must already be calling scope_fork(). Context: process.
 */
struct scope *scope_get(const struct scope_request *request);
void scope_put(struct scope *scope);

bool scope_has_task(const struct scope *scope, struct task_struct *task);

/* A NULL scope holds every task. Context: any. */
static inline bool scope_holds(const struct scope *scope, struct task_struct *task)
{
	return !scope || scope_has_task(scope, task);
}

/* Context: tracepoint probes. */
void scope_fork(const struct task_struct *parent, const struct task_struct *child);
void scope_exec(const struct task_struct *task);

#endif
