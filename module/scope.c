// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Scopes: one bit for each id, so that the context switch tests it without a lock, and a fork
 * marks its child without allocating. Unless they are named, threads share their process's bit.
 */
#include <linux/cgroup.h>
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
	struct cgroup *cgroup;
	bool threads, on_exec;
	bool waiting;		/* for a root to call exec */
	bool complete;		/* the tasks that were there at the start are marked */
	unsigned long *members; /* NULL without roots */
	unsigned int nr_roots;
	struct pid *roots[];
};

/* Changed under scopes_lock, and read under RCU. */
static LIST_HEAD(scopes);
static DEFINE_MUTEX(scopes_lock);

static struct pid *find_root(pid_t pid, bool thread)
{
	struct task_struct *task;
	struct pid *root;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	root = task ? get_task_pid(task, thread ? PIDTYPE_PID : PIDTYPE_TGID) : NULL;
	rcu_read_unlock();
	return root;
}

static void free_scope(struct scope *scope)
{
	for (unsigned int i = 0; i < scope->nr_roots; i++)
		put_pid(scope->roots[i]);
	if (scope->cgroup)
		cgroup_put(scope->cgroup);
	kvfree(scope->members);
	kvfree(scope);
}

/* Makes a scope that has no members yet. */
static struct scope *resolve(const struct scope_request *request)
{
	struct scope *scope =
		kvzalloc(struct_size(scope, roots, request->nr_pids), GFP_KERNEL_ACCOUNT);

	if (!scope)
		return ERR_PTR(-ENOMEM);
	scope->threads = request->threads;
	scope->on_exec = request->on_exec;
	scope->waiting = request->on_exec;
	scope->cgroup = request->cgroup;
	if (scope->cgroup)
		cgroup_get(scope->cgroup);
	for (; scope->nr_roots < request->nr_pids; scope->nr_roots++) {
		scope->roots[scope->nr_roots] =
			find_root(request->pids[scope->nr_roots], request->threads);
		if (!scope->roots[scope->nr_roots]) {
			free_scope(scope);
			return ERR_PTR(-ESRCH);
		}
	}
	return scope;
}

static bool has_marked_ancestor(const struct scope *scope, const struct task_struct *task)
{
	/* The parent of a task that has been reaped may be freed already. */
	while (task->tgid && !test_bit(task->tgid, scope->members) && pid_alive(task))
		task = rcu_dereference(task->real_parent);
	return test_bit(task->tgid, scope->members);
}

/* The scope is on the list already, so a fork that this walk misses is seen by scope_fork(). */
static void mark_members(struct scope *scope)
{
	struct task_struct *process;

	for (unsigned int i = 0; i < scope->nr_roots; i++)
		set_bit(pid_nr(scope->roots[i]), scope->members);
	if (scope->nr_roots && !scope->threads) {
		rcu_read_lock();
		for_each_process(process)
			if (has_marked_ancestor(scope, process))
				set_bit(process->tgid, scope->members);
		rcu_read_unlock();
	}
	/* Pairs with scope_fork(). */
	smp_store_release(&scope->complete, true);
}

static bool are_alike(const struct scope *a, const struct scope *b)
{
	return a->cgroup == b->cgroup && a->threads == b->threads && a->on_exec == b->on_exec &&
	       a->nr_roots == b->nr_roots &&
	       !memcmp(a->roots, b->roots, a->nr_roots * sizeof(a->roots[0]));
}

static struct scope *find_or_add(struct scope *wanted)
{
	struct scope *scope;

	list_for_each_entry(scope, &scopes, node)
		if (are_alike(scope, wanted))
			return scope;

	if (wanted->nr_roots) {
		wanted->members =
			kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL_ACCOUNT);
		if (!wanted->members)
			return NULL;
	}
	list_add_rcu(&wanted->node, &scopes);
	mark_members(wanted);
	return wanted;
}

struct scope *scope_get(const struct scope_request *request)
{
	struct scope *wanted, *scope;

	if (!request || (!request->nr_pids && !request->cgroup))
		return NULL;
	wanted = resolve(request);
	if (IS_ERR(wanted))
		return wanted;
	mutex_lock(&scopes_lock);
	scope = find_or_add(wanted);
	if (scope)
		scope->users++;
	mutex_unlock(&scopes_lock);
	if (scope != wanted)
		free_scope(wanted);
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
	free_scope(scope);
}

static pid_t id_in(const struct scope *scope, const struct task_struct *task)
{
	return scope->threads ? task->pid : task->tgid;
}

bool scope_has_task(const struct scope *scope, struct task_struct *task)
{
	bool inside;

	if (scope->members &&
	    (!test_bit(id_in(scope, task), scope->members) || READ_ONCE(scope->waiting)))
		return false;
	if (!scope->cgroup)
		return true;
	/* The idle task is in the root cgroup. */
	rcu_read_lock();
	inside = task_under_cgroup_hierarchy(task, scope->cgroup);
	rcu_read_unlock();
	return inside;
}

void scope_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct scope *scope;

	rcu_read_lock();
	list_for_each_entry_rcu(scope, &scopes, node) {
		/* Pairs with mark_members(), whose marks must not be undone here. */
		bool complete = smp_load_acquire(&scope->complete);
		pid_t id = id_in(scope, child);

		if (!scope->members || id == id_in(scope, parent))
			continue;
		if (!scope->threads && test_bit(parent->tgid, scope->members))
			set_bit(id, scope->members);
		else if (complete)
			clear_bit(id, scope->members); /* a member may have had this id */
	}
	rcu_read_unlock();
}

void scope_exec(const struct task_struct *task)
{
	struct scope *scope;

	rcu_read_lock();
	list_for_each_entry_rcu(scope, &scopes, node)
		for (unsigned int i = 0; i < scope->nr_roots && READ_ONCE(scope->waiting); i++)
			if (task->tgid == pid_nr(scope->roots[i]))
				WRITE_ONCE(scope->waiting, false);
	rcu_read_unlock();
}
