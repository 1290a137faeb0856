// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Scopes: one bit for each process id, so that the context switch tests it without a lock, and a
 * fork marks its child without allocating. Threads share their process's bit.
 */
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/pid.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "scope.h"

struct scope {
	struct list_head node;
	unsigned int users;
	struct pid *root;
	bool on_exec;
	bool waiting;  /* for the root to call exec */
	bool complete; /* the processes that were there at the start are marked */
	DECLARE_BITMAP(members, PID_MAX_LIMIT);
};

/* Changed under scopes_lock, and read under RCU. */
static LIST_HEAD(scopes);
static DEFINE_MUTEX(scopes_lock);

static struct pid *find_process(pid_t pid)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	process = task ? get_task_pid(task, PIDTYPE_TGID) : NULL;
	rcu_read_unlock();
	return process;
}

static bool descends_from(const struct task_struct *task, pid_t root)
{
	/* The parent of a task that has been reaped may be freed already. */
	while (task->tgid && task->tgid != root && pid_alive(task))
		task = rcu_dereference(task->real_parent);
	return task->tgid == root;
}

/* The scope is on the list already, so a fork that this walk misses is seen by scope_fork(). */
static void mark_descendants(struct scope *scope)
{
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process)
		if (descends_from(process, pid_nr(scope->root)))
			set_bit(process->tgid, scope->members);
	rcu_read_unlock();
	/* Pairs with scope_fork(). */
	smp_store_release(&scope->complete, true);
}

static struct scope *find_or_create(struct pid *root, bool on_exec)
{
	struct scope *scope;

	list_for_each_entry(scope, &scopes, node)
		if (scope->root == root && scope->on_exec == on_exec)
			return scope;

	scope = kvzalloc(sizeof(*scope), GFP_KERNEL_ACCOUNT);
	if (!scope)
		return NULL;
	scope->root = get_pid(root);
	scope->on_exec = on_exec;
	scope->waiting = on_exec;
	list_add_rcu(&scope->node, &scopes);
	mark_descendants(scope);
	return scope;
}

struct scope *scope_get(pid_t pid, bool on_exec)
{
	struct pid *root = find_process(pid);
	struct scope *scope;

	if (!root)
		return ERR_PTR(-ESRCH);
	mutex_lock(&scopes_lock);
	scope = find_or_create(root, on_exec);
	if (scope)
		scope->users++;
	mutex_unlock(&scopes_lock);
	put_pid(root);
	return scope ?: ERR_PTR(-ENOMEM);
}

void scope_put(struct scope *scope)
{
	bool last;

	if (!scope)
		return;
	mutex_lock(&scopes_lock);
	last = !--scope->users;
	if (last)
		list_del_rcu(&scope->node);
	mutex_unlock(&scopes_lock);
	if (!last)
		return;

	synchronize_rcu_expedited();
	put_pid(scope->root);
	kvfree(scope);
}

bool scope_holds(const struct scope *scope, const struct task_struct *task)
{
	return !scope || (test_bit(task->tgid, scope->members) && !READ_ONCE(scope->waiting));
}

void scope_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct scope *scope;

	if (child->tgid == parent->tgid)
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(scope, &scopes, node) {
		/* Pairs with mark_descendants(), whose marks must not be undone here. */
		bool complete = smp_load_acquire(&scope->complete);

		if (test_bit(parent->tgid, scope->members))
			set_bit(child->tgid, scope->members);
		else if (complete)
			clear_bit(child->tgid, scope->members); /* a member may have had this id */
	}
	rcu_read_unlock();
}

void scope_exec(const struct task_struct *task)
{
	struct scope *scope;

	rcu_read_lock();
	list_for_each_entry_rcu(scope, &scopes, node)
		if (task->tgid == pid_nr(scope->root))
			WRITE_ONCE(scope->waiting, false);
	rcu_read_unlock();
}
