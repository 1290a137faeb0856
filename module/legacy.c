// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The original driver's protocol, as a reader of an ordinary packed capture. Its programs map a
 * window of bare IPs, which GET_FILLED tops up from the ring and RESET empties. Samples that
 * arrive in between wait in the ring, so RESET drops only what was reported.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "capture.h"
#include "compat.h"
#include "legacy.h"

enum legacy_command {
	LEGACY_SET_CPU = 0x7001, /* by value */
	LEGACY_GET_SIZE,	 /* to an int */
	LEGACY_GET_FILLED,	 /* to an unsigned int */
	LEGACY_START,
	LEGACY_STOP,
	LEGACY_RESET,
};

#define WINDOW_SIZE SZ_64K
#define RING_PAGES  128
#define WATERMARK   SZ_2K

static unsigned long event;
module_param(event, ulong, 0644);
MODULE_PARM_DESC(event, "Raw event for programs of the original driver (default: suits the CPU)");

static unsigned int period = 100003;
module_param(period, uint, 0644);
MODULE_PARM_DESC(period, "Period for programs of the original driver (default: 100003)");

/* Changed under the client's lock. */
struct legacy {
	struct capture *capture; /* from the first START */
	unsigned int cpu;
	unsigned int filled;
	u8 *window;
};

static u64 default_event(const struct pmu_features *features)
{
	const u64 instructions = 0x00c0, precise_instructions = 0x01c0, uops = 0x01c2;
	const u64 retired_slots = 0x02c2;

	if (features->guest)
		return retired_slots;
	if (features->early_atom || features->format >= RECORD_FIRST_ADAPTIVE_FORMAT)
		return instructions;
	return features->format == 3 ? precise_instructions : uops;
}

static bool is_nehalem_or_westmere(const struct pmu_features *features)
{
	static const u8 models[] = { 0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f };

	return features->format == 1 &&
	       memchr(models, probe_model(features->signature), sizeof(models));
}

static int create_capture(struct client *client, struct legacy *legacy)
{
	struct simple_pebs_setup setup = {
		.cpu = legacy->cpu,
		.flags = SIMPLE_PEBS_SETUP_PACKED,
		.nr_events = 1,
		.sample_type = OUTPUT_BASIC_FIELDS,
		.ring_pages = RING_PAGES,
		.watermark = WATERMARK,
	};
	struct simple_pebs_event sampled = { .period = READ_ONCE(period) };
	struct pmu_features features;
	struct capture *capture;
	int err = pmu_probe(legacy->cpu, &features, NULL, 0);

	if (err)
		return err;
	sampled.config = READ_ONCE(event) ?: default_event(&features);
	if (is_nehalem_or_westmere(&features))
		setup.flags |= SIMPLE_PEBS_SETUP_PRIME_COUNTERS;
	/* Counter 1 is the one that takes the most events, but KVM samples only on the lowest. */
	sampled.counter = features.pebs_counters & BIT(1) && !features.guest ? 1 : 0;

	capture = capture_create(&setup, &sampled, NULL, &client->readers);
	if (PTR_ERR_OR_ZERO(capture) == -EBUSY) {
		setup.flags |= SIMPLE_PEBS_SETUP_SHARE;
		capture = capture_create(&setup, &sampled, NULL, &client->readers);
	}
	err = PTR_ERR_OR_ZERO(capture);
	if (err == -EBUSY || err == -ENOSPC || err == -EMEDIUMTYPE) {
		pr_warn_ratelimited(
			"the PMU is in use and cannot be shared (%d): stop perf, and run 'sysctl kernel.nmi_watchdog=0'\n",
			err);
		return -EBUSY;
	}
	if (err == -EINVAL || err == -ERANGE)
		pr_warn_ratelimited(
			"event=%#llx period=%llu is not valid (the least period is %u)\n",
			sampled.config, sampled.period, PMU_MIN_PERIOD);
	else if (!err)
		smp_store_release(&legacy->capture, capture); /* pairs with legacy_readable() */
	return err;
}

/* User space cannot map this ring, so its contents can be trusted. */
static void fill_window(struct legacy *legacy)
{
	struct ring *ring = &legacy->capture->sampler.output.ring;
	u64 head, tail = ring->page->data_tail;

	capture_flush(legacy->capture);
	head = smp_load_acquire(&ring->page->data_head); /* pairs with ring_publish() */
	while (tail != head) {
		const struct simple_pebs_ips *run =
			(void *)(ring->data + (tail & (ring->size - 1)));
		size_t bytes = run->type == SIMPLE_PEBS_RECORD_IPS ? run->size - sizeof(*run) : 0;

		if (bytes > WINDOW_SIZE - legacy->filled)
			break;
		memcpy(legacy->window + legacy->filled, run->ip, bytes);
		WRITE_ONCE(legacy->filled, legacy->filled + bytes);
		tail += run->size;
	}
	smp_store_release(&ring->page->data_tail, tail); /* pairs with ring_begin() */
}

static int set_cpu(struct legacy *legacy, unsigned long cpu)
{
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -EINVAL;
	if (legacy->capture && cpu != legacy->cpu)
		return -EALREADY;
	legacy->cpu = cpu;
	return 0;
}

static int run_command(struct client *client, struct legacy *legacy, unsigned int command,
		       unsigned long arg)
{
	int err;

	switch (command) {
	case LEGACY_SET_CPU:
		return set_cpu(legacy, arg);
	case LEGACY_GET_FILLED:
		if (legacy->capture)
			fill_window(legacy);
		return put_user(legacy->filled, (unsigned int __user *)arg);
	case LEGACY_START:
		err = legacy->capture ? 0 : create_capture(client, legacy);
		return err ?: capture_start(legacy->capture);
	case LEGACY_STOP:
		if (legacy->capture)
			capture_stop(legacy->capture);
		return 0;
	default: /* LEGACY_RESET */
		WRITE_ONCE(legacy->filled, 0);
		return 0;
	}
}

static int become_legacy(struct client *client)
{
	struct legacy *legacy;

	if (client->capture)
		return -EALREADY;
	legacy = kzalloc(sizeof(*legacy), GFP_KERNEL_ACCOUNT);
	if (!legacy)
		return -ENOMEM;
	legacy->window = vmalloc_user(WINDOW_SIZE);
	if (!legacy->window) {
		kfree(legacy);
		return -ENOMEM;
	}
	smp_store_release(&client->legacy, legacy); /* pairs with each lockless reader */
	return 0;
}

long legacy_ioctl(struct client *client, unsigned int command, unsigned long arg)
{
	int err;

	if (command < LEGACY_SET_CPU || command > LEGACY_RESET)
		return -ENOTTY;
	if (command == LEGACY_GET_SIZE)
		return put_user(WINDOW_SIZE, (int __user *)arg);

	mutex_lock(&client->lock);
	err = client->legacy ? 0 : become_legacy(client);
	if (!err)
		err = run_command(client, client->legacy, command, arg);
	mutex_unlock(&client->lock);
	return err;
}

int legacy_mmap(struct legacy *legacy, struct vm_area_struct *vma)
{
	/* A write to a private mapping would leave the program with a stale copy of the page. */
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	vm_flags_clear(vma, VM_MAYWRITE);
	return remap_vmalloc_range(vma, legacy->window, vma->vm_pgoff);
}

bool legacy_readable(struct legacy *legacy)
{
	struct capture *capture = smp_load_acquire(&legacy->capture);

	return READ_ONCE(legacy->filled) ||
	       (capture && ring_readable(&capture->sampler.output.ring));
}

/* The protocol cannot tell of losses and pauses, so the log does: for each CPU, with no limit. */
static void log_losses(struct legacy *legacy)
{
	struct simple_pebs_stats stats;
	u64 paused_ns = 0;

	capture_stats(legacy->capture, &stats);
	if (stats.drained != stats.written || stats.missed)
		pr_warn("CPU %u: %llu samples were lost\n", legacy->cpu,
			stats.drained - stats.written + stats.missed);
	for (unsigned int cause = 0; cause < SIMPLE_PEBS_MAX_CAUSES; cause++)
		paused_ns += stats.paused_ns[cause];
	if (paused_ns)
		pr_warn("CPU %u: sampling paused for %llu us\n", legacy->cpu,
			paused_ns / NSEC_PER_USEC);
}

void legacy_destroy(struct legacy *legacy)
{
	if (legacy->capture) {
		log_losses(legacy);
		capture_destroy(legacy->capture);
	}
	vfree(legacy->window);
	kfree(legacy);
}
