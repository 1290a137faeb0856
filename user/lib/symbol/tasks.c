// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Follows fork, exec and exit. */
#include <stdlib.h>

#include "symbol/tasks.h"

#define OUTSIDE "[outside]"

static void *find(const struct pebs_hash *table, uint32_t id)
{
	return pebs_hash_find(table, pebs_hash_number(id), NULL, NULL);
}

/* A process whose pid is used again stays only for those tasks that still point to it. */
static void forget_pid(struct pebs_tasks *tasks, uint32_t pid)
{
	struct pebs_process *process = find(&tasks->by_pid, pid);

	if (process)
		pebs_hash_remove(&tasks->by_pid, pebs_hash_number(pid), process);
}

static void clear_process(struct pebs_process *process)
{
	pebs_maps_clear(&process->maps);
	pebs_maps_clear(&process->text);
	process->program = NULL;
	process->has_generated_code = false;
}

static void free_task(void *item)
{
	struct pebs_task *task = item;

	if (task->process && !--task->process->nr_tasks) {
		clear_process(task->process);
		free(task->process);
	}
	free(task);
}

static void forget_task(struct pebs_tasks *tasks, uint32_t tid)
{
	struct pebs_task *task = find(&tasks->by_tid, tid);

	if (!task)
		return;
	if (task->process && task->process->nr_tasks == 1 &&
	    find(&tasks->by_pid, task->pid) == task->process)
		forget_pid(tasks, task->pid);
	pebs_hash_remove(&tasks->by_tid, pebs_hash_number(tid), task);
	free_task(task);
}

static int join_process(struct pebs_tasks *tasks, struct pebs_task *task)
{
	struct pebs_process *process = find(&tasks->by_pid, task->pid);

	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process ||
		    pebs_hash_add(&tasks->by_pid, pebs_hash_number(task->pid), process)) {
			free(process);
			return pebs_no_memory();
		}
	}
	process->nr_tasks++;
	task->process = process;
	return 0;
}

int pebs_tasks_get(struct pebs_tasks *tasks, uint32_t pid, uint32_t tid, struct pebs_task **task)
{
	struct pebs_task *made;

	*task = find(&tasks->by_tid, tid);
	if (*task && (*task)->pid == pid)
		return 0;
	*task = NULL;
	forget_task(tasks, tid);
	if (tasks->by_tid.count >= PEBS_MAX_TASKS)
		return pebs_fail(-E2BIG, "the recording has more than %u tasks at once",
				 PEBS_MAX_TASKS);
	made = calloc(1, sizeof(*made));
	if (!made || pebs_hash_add(&tasks->by_tid, pebs_hash_number(tid), made)) {
		free(made);
		return pebs_no_memory();
	}
	*made = (struct pebs_task){ .pid = pid, .tid = tid };
	if (join_process(tasks, made)) {
		forget_task(tasks, tid);
		return -ENOMEM;
	}
	*task = made;
	return 0;
}

static int rename_task(struct pebs_tasks *tasks, const struct pebs_side *side)
{
	struct pebs_task *task;
	int err = pebs_tasks_get(tasks, side->pid, side->tid, &task);

	if (err)
		return err;
	if (side->misc & PERF_RECORD_MISC_COMM_EXEC) {
		clear_process(task->process);
		/* A thread that calls exec ends the leader, and takes its tid. */
		task->has_exited = false;
	}
	task->comm = pebs_intern(tasks->strings, side->name);
	return task->comm ? 0 : -ENOMEM;
}

static void inherit_maps(struct pebs_process *child, const struct pebs_process *parent)
{
	pebs_maps_copy(&child->maps, &parent->maps);
	pebs_maps_copy(&child->text, &parent->text);
	child->program = parent->program;
	child->has_generated_code = parent->has_generated_code;
}

static int fork_task(struct pebs_tasks *tasks, const struct pebs_side *side)
{
	bool is_process = side->pid == side->tid && side->pid != side->task.ppid;
	const struct pebs_task *parent = find(&tasks->by_tid, side->task.ptid);
	const char *comm = parent && parent->pid == side->task.ppid ? parent->comm : NULL;
	const struct pebs_process *source;
	struct pebs_task *task;
	int err;

	if (side->tid != side->task.ptid)
		forget_task(tasks, side->tid);
	if (is_process)
		forget_pid(tasks, side->pid);
	err = pebs_tasks_get(tasks, side->pid, side->tid, &task);
	if (err)
		return err;
	task->comm = comm;
	if (!is_process)
		return 0;
	task->process->parent = side->task.ppid;
	source = find(&tasks->by_pid, side->task.ppid);
	/* The flag marks a process that ran before the recording, and whose own maps follow. */
	if (source && !(side->misc & PERF_RECORD_MISC_FORK_EXEC))
		inherit_maps(task->process, source);
	return 0;
}

static void exit_task(struct pebs_tasks *tasks, uint32_t tid)
{
	uint32_t *oldest = &tasks->exited[tasks->nr_exits++ % PEBS_EXITED_TASKS];
	struct pebs_task *task = find(&tasks->by_tid, *oldest);

	if (task && task->has_exited)
		forget_task(tasks, *oldest);
	*oldest = tid;
	task = find(&tasks->by_tid, tid);
	if (task)
		task->has_exited = true;
}

int pebs_tasks_change(struct pebs_tasks *tasks, const struct pebs_side *side)
{
	if (side->type == PERF_RECORD_COMM)
		return rename_task(tasks, side);
	if (side->type == PERF_RECORD_FORK)
		return fork_task(tasks, side);
	exit_task(tasks, side->tid);
	return 0;
}

int pebs_tasks_note_outsiders(struct pebs_tasks *tasks)
{
	struct pebs_task *task;
	int err = tasks->has_outsiders ? 0 : pebs_tasks_get(tasks, 0, 0, &task);

	if (err || tasks->has_outsiders)
		return err;
	tasks->has_outsiders = true;
	pebs_warn(
		"the recording was made in a pid namespace, where the idle task and all tasks outside "
		"have pid 0: they show as " OUTSIDE ", without names for their code");
	task->comm = pebs_intern(tasks->strings, OUTSIDE);
	return task->comm ? 0 : -ENOMEM;
}

void pebs_tasks_destroy(struct pebs_tasks *tasks)
{
	pebs_hash_clear(&tasks->by_tid, free_task);
	pebs_hash_clear(&tasks->by_pid, NULL);
	*tasks = (struct pebs_tasks){ .strings = tasks->strings };
}
