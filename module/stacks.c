// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A task switch can neither allocate nor wait, so stacks go into a fixed table, by thread id.
 * A task whose place is taken or busy loses its stack, and its samples then say that they are cut.
 */
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "lbr.h"
#include "portable/branches.h"
#include "stacks.h"

#define NR_SLOTS 4096

struct slot {
	unsigned long busy;
	pid_t pid;
	u64 start_time;		/* tells a task from an earlier one with its id */
	unsigned long switches; /* tells whether it has since run where nobody followed its calls */
	struct lbr_stack stack;
};

static const struct lbr_stack empty = { 1, { { BRANCHES_ROOT, BRANCHES_ROOT } } };

static DEFINE_MUTEX(users_lock);
static unsigned int users;
static struct slot *slots;

int stacks_get(void)
{
	int err = 0;

	mutex_lock(&users_lock);
	if (!users)
		slots = kvcalloc(NR_SLOTS, sizeof(*slots), GFP_KERNEL_ACCOUNT);
	if (slots)
		users++;
	else
		err = -ENOMEM;
	mutex_unlock(&users_lock);
	return err;
}

void stacks_put(void)
{
	mutex_lock(&users_lock);
	if (!--users)
		kvfree(slots);
	mutex_unlock(&users_lock);
}

static struct slot *try_lock_slot(const struct task_struct *task)
{
	struct slot *slot = &slots[task->pid % NR_SLOTS];

	return test_and_set_bit_lock(0, &slot->busy) ? NULL : slot;
}

static unsigned long switches(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

static void label_and_unlock(struct slot *slot, const struct task_struct *task)
{
	slot->pid = task->pid;
	slot->start_time = task->start_time;
	slot->switches = switches(task);
	clear_bit_unlock(0, &slot->busy);
}

void stacks_save(const struct pmu_features *features, const struct task_struct *task)
{
	struct slot *slot = try_lock_slot(task);

	if (!slot)
		return;
	lbr_read_stack(features, &slot->stack);
	label_and_unlock(slot, task);
}

void stacks_save_empty(const struct task_struct *task)
{
	struct slot *slot = try_lock_slot(task);

	if (!slot)
		return;
	slot->stack = empty;
	label_and_unlock(slot, task);
}

void stacks_restore(const struct pmu_features *features, const struct task_struct *task)
{
	struct slot *slot = try_lock_slot(task);

	if (!slot)
		return;
	if (slot->pid == task->pid && slot->start_time == task->start_time &&
	    slot->switches == switches(task))
		lbr_write_stack(features, &slot->stack);
	clear_bit_unlock(0, &slot->busy);
}

void stacks_begin_program(const struct pmu_features *features)
{
	lbr_write_stack(features, &empty);
}
