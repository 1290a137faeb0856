// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The file operations, and the copying of sized structs. */
#include <linux/capability.h>
#include <linux/cgroup.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "capture.h"
#include "compat.h"
#include "device.h"
#include "legacy.h"
#include "setup.h"

/* Every struct has its size and at least one more 32-bit field. */
#define MIN_STRUCT_SIZE 8

static int copy_sized(void *ours, size_t size, const void __user *theirs, u32 their_size)
{
	if (their_size < MIN_STRUCT_SIZE)
		return -EINVAL;
	if (their_size > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(ours, size, theirs, their_size);
}

/* For a struct that starts with its size. */
static int copy_in(void *ours, size_t size, const void __user *theirs)
{
	u32 their_size;
	int err;

	if (get_user(their_size, (const u32 __user *)theirs))
		return -EFAULT;
	err = copy_sized(ours, size, theirs, their_size);
	/* Another thread may have changed it in between. */
	*(u32 *)ours = their_size;
	return err;
}

static int copy_out(void __user *theirs, const void *ours, size_t size)
{
	return copy_to_user(theirs, ours, min_t(size_t, size, *(const u32 *)ours)) ? -EFAULT : 0;
}

static int get_info(void __user *arg)
{
	struct pmu_features features;
	struct simple_pebs_info info;
	int err = copy_in(&info, sizeof(info), arg);

	if (!err)
		err = pmu_probe(info.cpu, &features, NULL, 0);
	if (err)
		return err;
	setup_describe(&info, &features);
	return copy_out(arg, &info, sizeof(info));
}

static int get_stats(struct capture *capture, void __user *arg)
{
	struct simple_pebs_stats stats;
	int err = copy_in(&stats, sizeof(stats), arg);
	u32 size;

	if (err)
		return err;
	if (stats.reserved)
		return -EINVAL;
	size = stats.size;
	capture_stats(capture, &stats);
	stats.size = size;
	return copy_out(arg, &stats, sizeof(stats));
}

static int set_period(struct capture *capture, void __user *arg)
{
	struct simple_pebs_period request;
	int err = copy_in(&request, sizeof(request), arg);

	return err ?: capture_set_period(capture, request.event, request.period);
}

static bool scope_is_valid(const struct simple_pebs_setup *setup)
{
	const u32 task_flags = SIMPLE_PEBS_SETUP_ON_EXEC | SIMPLE_PEBS_SETUP_THREADS;

	if (!setup->pid && (setup->nr_pids || setup->flags & task_flags))
		return false;
	/* A thread that calls exec takes its leader's id. */
	if ((setup->flags & task_flags) == task_flags)
		return false;
	return setup->pid >= 0 && setup->nr_pids <= SIMPLE_PEBS_MAX_PIDS &&
	       (!setup->cgroup_fd || setup->flags & SIMPLE_PEBS_SETUP_CGROUP);
}

static void free_scope_request(const struct scope_request *scope)
{
	kfree(scope->pids);
	if (scope->cgroup)
		cgroup_put(scope->cgroup);
}

/* @scope starts out zeroed, and must be freed however this ends. */
static int copy_scope_request(struct scope_request *scope, const struct simple_pebs_setup *setup)
{
	pid_t *pids;

	if (!scope_is_valid(setup))
		return -EINVAL;
	scope->threads = setup->flags & SIMPLE_PEBS_SETUP_THREADS;
	scope->on_exec = setup->flags & SIMPLE_PEBS_SETUP_ON_EXEC;
	if (setup->flags & SIMPLE_PEBS_SETUP_CGROUP) {
		struct cgroup *cgroup = cgroup_get_from_fd(setup->cgroup_fd);

		if (IS_ERR(cgroup))
			return -EBADF;
		scope->cgroup = cgroup;
	}
	if (!setup->pid)
		return 0;

	pids = kcalloc(1 + setup->nr_pids, sizeof(*pids), GFP_KERNEL);
	if (!pids)
		return -ENOMEM;
	scope->pids = pids;
	scope->nr_pids = 1 + setup->nr_pids;
	pids[0] = setup->pid;
	if (copy_from_user(pids + 1, u64_to_user_ptr(setup->pids), setup->nr_pids * sizeof(*pids)))
		return -EFAULT;
	return 0;
}

static int set_capture(struct client *client, const struct simple_pebs_setup *setup,
		       const struct simple_pebs_event *events, const struct scope_request *scope)
{
	struct capture *capture = ERR_PTR(-EALREADY);

	mutex_lock(&client->lock);
	if (!client->capture && !client->legacy)
		capture = capture_create(setup, events, scope, &client->readers);
	if (!IS_ERR(capture))
		smp_store_release(&client->capture, capture); /* pairs with each lockless reader */
	mutex_unlock(&client->lock);
	return PTR_ERR_OR_ZERO(capture);
}

static int set_up(struct client *client, void __user *arg)
{
	struct scope_request scope = {};
	struct simple_pebs_event *events;
	struct simple_pebs_setup setup;
	int err = copy_in(&setup, sizeof(setup), arg);

	if (err)
		return err;
	if (!setup.nr_events || setup.nr_events > SIMPLE_PEBS_MAX_EVENTS)
		return -EINVAL;
	events = kcalloc(setup.nr_events, sizeof(*events), GFP_KERNEL);
	if (!events)
		return -ENOMEM;

	for (u64 i = 0; i < setup.nr_events && !err; i++)
		err = copy_sized(&events[i], sizeof(*events),
				 u64_to_user_ptr(setup.events + i * setup.event_size),
				 setup.event_size);
	if (!err)
		err = copy_scope_request(&scope, &setup);
	if (!err)
		err = set_capture(client, &setup, events, &scope);
	free_scope_request(&scope);
	kfree(events);
	return err;
}

static int control(struct capture *capture, unsigned int command, void __user *arg)
{
	if (!capture)
		return -EBADFD;
	switch (command) {
	case SIMPLE_PEBS_START:
		return capture_start(capture);
	case SIMPLE_PEBS_STOP:
		capture_stop(capture);
		return 0;
	case SIMPLE_PEBS_FLUSH:
		capture_flush(capture);
		return 0;
	case SIMPLE_PEBS_SET_PERIOD:
		return set_period(capture, arg);
	default:
		return get_stats(capture, arg);
	}
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct client *client = file->private_data;

	switch (command) {
	case SIMPLE_PEBS_GET_INFO:
		return get_info((void __user *)arg);
	case SIMPLE_PEBS_SETUP:
		return set_up(client, (void __user *)arg);
	case SIMPLE_PEBS_START:
	case SIMPLE_PEBS_STOP:
	case SIMPLE_PEBS_FLUSH:
	case SIMPLE_PEBS_SET_PERIOD:
	case SIMPLE_PEBS_GET_STATS:
		return control(smp_load_acquire(&client->capture), command, (void __user *)arg);
	default:
		return legacy_ioctl(client, command, arg);
	}
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct client *client = file->private_data;
	struct capture *capture = smp_load_acquire(&client->capture);
	struct legacy *legacy = smp_load_acquire(&client->legacy);

	if (legacy)
		return legacy_mmap(legacy, vma);
	return capture ? pages_mmap(&capture->memory, vma) : -EBADFD;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct client *client = file->private_data;
	struct capture *capture;
	struct legacy *legacy;
	bool readable;

	poll_wait(file, &client->readers, table);
	capture = smp_load_acquire(&client->capture);
	legacy = smp_load_acquire(&client->legacy);
	if (!capture && !legacy)
		return EPOLLERR;
	readable = legacy ? legacy_readable(legacy) : sampler_is_readable(&capture->sampler);
	return readable ? EPOLLIN | EPOLLRDNORM : 0;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client;

	/* Records hold kernel addresses, and the registers of every task. */
	if (!perfmon_capable() || perf_allow_kernel())
		return -EACCES;
	client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	init_waitqueue_head(&client->readers);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

/* A mapping keeps its file open, so none is left by now. */
static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->capture)
		capture_destroy(client->capture);
	if (client->legacy)
		legacy_destroy(client->legacy);
	kfree(client);
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "simple-pebs",
	.fops = &operations,
	.mode = 0666, /* CAP_PERFMON decides, as it does for perf_event_open() */
};

int device_register_node(void)
{
	return misc_register(&node);
}

void device_unregister_node(void)
{
	misc_deregister(&node);
}
