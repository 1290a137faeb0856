/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The processes, threads or cgroup that a capture is limited to. */
#ifndef PEBS_CAPTURE_SCOPE_H
#define PEBS_CAPTURE_SCOPE_H

#include "capture/capture.h"

/* Takes the scope from the options, and watches for its end. */
int pebs_scope_open(struct pebs_capture *capture);

/* Once the command is forked: makes it the scope, unless there is another. */
int pebs_scope_take_command(struct pebs_capture *capture);

/* Replaces @tasks with the threads of the scope's processes and their descendants, or with all. */
int pebs_scope_tasks(const struct pebs_capture *capture, struct pebs_threads *tasks);

/* Whether @tid, one of those, is sampled. The others matter only for their maps. */
bool pebs_scope_samples(const struct pebs_capture *capture, pid_t tid);

bool pebs_scope_has_caller(const struct pebs_scope *scope);

/* Whether the caller named tasks, and all have ended. The end of a thread wakes nobody. */
bool pebs_scope_has_ended(struct pebs_scope *scope);

void pebs_scope_close(struct pebs_scope *scope);

#endif
