// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Such a task has lost its perf events, and the driver samples on. With CAP_PERFMON we may give
 * it new ones, and /proc tells what it has mapped meanwhile. For the command itself that happens at
 * once, since its events hang up; for a descendant, in the next round.
 */
#include <stdlib.h>

#include "capture/setuid.h"
#include "capture/sideband.h"
#include "capture/source.h"
#include "capture/task-maps.h"

/* Within this time, a program has hardly started another that is gone again. */
#define PROMPT_NS (10 * NSEC_PER_MSEC)

/* In this order, a child that starts in between is at least not sampled twice. */
static int attach(struct pebs_capture *capture, pid_t tid)
{
	int err = pebs_sideband_follow(capture, tid);

	return err || !capture->source->follow ? err : capture->source->follow(capture, tid);
}

/* Takes in the threads and children that process @pid has started since its exec. */
static int attach_offspring(struct pebs_capture *capture, pid_t pid, uint64_t time)
{
	struct pebs_threads tasks = {};
	int err = pebs_proc_threads(&tasks, &pid, 1) ?: pebs_sideband_take_all(capture, false);
	size_t count = 0;

	for (size_t i = 0; i < tasks.count && !err; i++) {
		if (pebs_execs_is_followed(&capture->execs, tasks.at[i].tid))
			continue;
		tasks.at[count++] = tasks.at[i];
		err = attach(capture, tasks.at[i].tid);
	}
	tasks.count = count;
	err = err ?: pebs_task_maps_put_these(capture, &tasks, time);
	free(tasks.at);
	return err == -ESRCH ? 0 : err;
}

/* -ESRCH: it has ended. -EACCES: we may not look into it. */
static int regain(struct pebs_capture *capture, pid_t pid, uint64_t time)
{
	struct pebs_threads task = { &(struct pebs_thread){ pid, pid }, 1, 1 };
	int err = capture->state == PEBS_CAPTURE_RUNNING ? attach(capture, pid) : 0;

	if (!err && !pebs_proc_is_ours())
		err = -EACCES;
	return err ?: pebs_task_maps_put_these(capture, &task, time);
}

/* Once for a gap, and once more for a task that is lost altogether. */
static void warn(struct pebs_capture *capture, const char *comm, int err)
{
	const char *loss = capture->source->is_per_task ? "no samples" : "no names";
	bool *has_warned = err ? &capture->has_lost_task : &capture->has_late_task;

	if (*has_warned)
		return;
	*has_warned = true;
	if (!err)
		pebs_warn(
			"%s is setuid or setgid, so it went unwatched for a moment: what ran only "
			"then has %s; -a misses nothing",
			comm, loss);
	else if (err == -ESRCH)
		pebs_warn(
			"%s is setuid or setgid, and ended before it could be followed, so it has "
			"%s; -a misses nothing",
			comm, loss);
	else
		pebs_warn("%s is setuid or setgid, so it has %s: following it needs root", comm,
			  loss);
}

static int follow(struct pebs_capture *capture, const struct pebs_task_step *exec)
{
	const struct perf_event_attr *common = &capture->common;
	uint64_t time = exec->time + 1;
	bool is_late;
	/* The exit was not true, so start the task again. */
	int err = pebs_sideband_put_exec(capture, exec->tid, exec->comm, time);

	if (err || !capture->pid)
		return err;
	err = regain(capture, exec->tid, time);
	is_late = common->use_clockid && pebs_time_ns(common->clockid) > time + PROMPT_NS;
	if (!err && capture->state == PEBS_CAPTURE_RUNNING)
		err = attach_offspring(capture, exec->tid, time);
	if (err && err != -ESRCH && err != -EACCES && err != -EPERM)
		return err;
	if (err || is_late || capture->source->is_per_task)
		warn(capture, exec->comm, err);
	return err || is_late ? pebs_sideband_count_gap(capture) : 0;
}

int pebs_setuid_follow(struct pebs_capture *capture)
{
	uint64_t until = capture->execs.newest;
	struct pebs_task_steps found = {};
	int err;

	if (!capture->execs.steps.count)
		return 0;
	/* What is older than a record that we have seen is in the rings by now. */
	err = pebs_sideband_take_all(capture, false) ?:
		      pebs_execs_judge(&capture->execs, until, &found);
	/* Where records were lost, an ordinary exit can look the same. */
	for (size_t i = 0; i < found.count && !err; i++)
		if (!pebs_sideband_has_gap(capture) || pebs_proc_process_of(found.at[i].tid))
			err = follow(capture, &found.at[i]);
	free(found.at);
	return err;
}
