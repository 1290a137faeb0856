// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the tasks that the options name, and tells when they have ended. */
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/scope.h"

static bool has_id(const struct pebs_scope *scope, pid_t id)
{
	for (size_t i = 0; i < scope->count; i++)
		if (scope->ids[i] == id)
			return true;
	return false;
}

static void append(struct pebs_scope *scope, pid_t id, pid_t process, int pidfd)
{
	scope->ids[scope->count] = id;
	scope->processes[scope->count] = process;
	scope->pidfds[scope->count++] = pidfd;
}

static int attach(struct pebs_capture *capture, pid_t id)
{
	bool is_thread = capture->options.flags & PEBS_CAPTURE_THREADS;
	const char *kind = is_thread ? "thread" : "process";
	pid_t process = pebs_proc_process_of(id) ?: id;
	int pidfd;

	if (id <= 0)
		return pebs_fail(-EINVAL, "%d is not the id of a %s", id, kind);
	if (has_id(&capture->scope, id))
		return 0;
	if (process != id && !is_thread)
		return pebs_fail(-EINVAL, "%d is a thread of process %d: name that, or use -t", id,
				 process);
	pidfd = syscall(SYS_pidfd_open, process, 0);
	if (pidfd < 0)
		return errno == ESRCH ? pebs_fail(-ESRCH, "there is no %s %d", kind, id) :
					pebs_fail_errno("cannot watch %s %d", kind, id);
	append(&capture->scope, id, process, pidfd);
	return pebs_capture_watch(capture, pidfd, &capture->scope, EPOLLONESHOT);
}

int pebs_scope_open(struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;
	struct pebs_scope *scope = &capture->scope;
	size_t room = options->nr_pids + 1;
	int err;

	scope->ids = calloc(room, sizeof(*scope->ids));
	scope->processes = calloc(room, sizeof(*scope->processes));
	scope->pidfds = calloc(room, sizeof(*scope->pidfds));
	scope->cgroup = options->cgroup ? strdup(options->cgroup) : NULL;
	if (!scope->ids || !scope->processes || !scope->pidfds ||
	    (options->cgroup && !scope->cgroup))
		return pebs_no_memory();
	err = options->pid ? attach(capture, options->pid) : 0;
	for (uint32_t i = 0; i < options->nr_pids && !err; i++)
		err = attach(capture, options->pids[i]);
	capture->pid = scope->ids[0];
	return err || !capture->pid ? err : pebs_scope_tasks(capture, &capture->tasks);
}

int pebs_scope_take_command(struct pebs_capture *capture)
{
	struct pebs_thread *task;

	if (capture->pid || capture->scope.cgroup ||
	    (capture->options.flags & PEBS_CAPTURE_ALL_TASKS))
		return 0;
	task = pebs_array_add(&capture->tasks);
	if (!task)
		return -ENOMEM;
	capture->pid = task->pid = task->tid = capture->child.pid;
	append(&capture->scope, capture->pid, capture->pid, -1);
	capture->on_exec = true;
	return 0;
}

int pebs_scope_tasks(const struct pebs_capture *capture, struct pebs_threads *tasks)
{
	return pebs_proc_threads(tasks, capture->scope.processes, capture->scope.count);
}

bool pebs_scope_samples(const struct pebs_capture *capture, pid_t tid)
{
	return !(capture->options.flags & PEBS_CAPTURE_THREADS) || has_id(&capture->scope, tid);
}

bool pebs_scope_has_caller(const struct pebs_scope *scope)
{
	pid_t caller = getpid();

	for (size_t i = 0; i < scope->count; i++)
		if (scope->processes[i] == caller)
			return true;
	return false;
}

static bool has_ended(const struct pebs_scope *scope, size_t index)
{
	struct pollfd process = { .fd = scope->pidfds[index], .events = POLLIN };

	if (poll(&process, 1, 0) > 0)
		return true;
	return scope->ids[index] != scope->processes[index] &&
	       syscall(SYS_tgkill, scope->processes[index], scope->ids[index], 0) && errno == ESRCH;
}

bool pebs_scope_has_ended(struct pebs_scope *scope)
{
	while (scope->ended < scope->count && has_ended(scope, scope->ended))
		scope->ended++;
	return scope->count && scope->ended == scope->count;
}

void pebs_scope_close(struct pebs_scope *scope)
{
	for (size_t i = 0; i < scope->count; i++)
		if (scope->pidfds[i] >= 0)
			close(scope->pidfds[i]);
	free(scope->ids);
	free(scope->processes);
	free(scope->pidfds);
	free(scope->cgroup);
}
