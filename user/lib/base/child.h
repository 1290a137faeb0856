/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A command that is forked first and executed later, so that events can attach in between. */
#ifndef PEBS_BASE_CHILD_H
#define PEBS_BASE_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Zeroed, it stands for no command, and pebs_child_close() does nothing. */
struct pebs_child {
	pid_t pid;
	int pidfd;  /* poll() finds it readable once the command has ended */
	int socket; /* to the child while it is held, then -1 */
	bool ended;
	int status; /* the wait status, once it has ended */
	const char *name;
};

/*
 * Forks a child that waits. @argv must outlive @child. If @output is not negative it becomes the
 * command's standard output. The command starts with no signal blocked, and SIGPIPE not ignored.
 * Its environment is @envp, or ours if that is NULL.
 */
int pebs_child_fork_with(struct pebs_child *child, char *const *argv, int output,
			 char *const *envp);

static inline int pebs_child_fork(struct pebs_child *child, char *const *argv, int output)
{
	return pebs_child_fork_with(child, argv, output, NULL);
}

/* Lets the child execute its command, and returns when it has, or with the reason why not. */
int pebs_child_release(struct pebs_child *child);

/* Returns 1 if the command has ended, and sets its status. Returns 0 only without @block. */
int pebs_child_wait(struct pebs_child *child, bool block);

/* Ends a command that still runs, with SIGTERM and after a while SIGKILL, and sets its status. */
void pebs_child_terminate(struct pebs_child *child);

/* Terminates the command if need be. One that is still held never runs. */
void pebs_child_close(struct pebs_child *child);

#endif
