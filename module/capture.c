// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Creates captures, and carries requests to their CPUs.
 *
 * Lock order: users_lock, the CPU hotplug lock, captures_lock. The first cannot be merged with
 * the last: attaching a tracepoint takes the hotplug lock, and hotplug callbacks run under it.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "capture.h"
#include "claim.h"
#include "hooks.h"
#include "scope.h"
#include "setup.h"
#include "stacks.h"
#include "translate.h"

/* Far longer than an interrupt that was raised before a stop takes to arrive. */
#define LATE_NMI_US 200

/* Guards the number of captures. The first claims the PMU and attaches the hooks. */
static DEFINE_MUTEX(users_lock);
static unsigned int users;

/* Guards these two, and each capture's attachment. */
static DEFINE_MUTEX(captures_lock);
static DEFINE_PER_CPU(struct capture *, captures);
static u32 all_paused; /* by enum simple_pebs_pause */

static int get_pmu(const struct pmu_features *features)
{
	int err = 0;

	mutex_lock(&users_lock);
	if (!users) {
		err = claim_pmu(features);
		if (!err) {
			err = hooks_attach(capture_pause_all);
			if (err)
				claim_release_pmu();
		}
	}
	if (!err)
		users++;
	mutex_unlock(&users_lock);
	return err;
}

static void put_pmu(void)
{
	mutex_lock(&users_lock);
	if (!--users) {
		claim_release_pmu();
		hooks_detach();
	}
	mutex_unlock(&users_lock);
}

static void lock_captures(void)
{
	cpus_read_lock();
	mutex_lock(&captures_lock);
}

static void unlock_captures(void)
{
	mutex_unlock(&captures_lock);
	cpus_read_unlock();
}

struct request {
	enum {
		ATTACH,
		DETACH,
		HOLD,
		START,
		STOP,
		FLUSH,
		STATS
	} what;
	u32 causes;			 /* HOLD */
	struct simple_pebs_stats *stats; /* STATS */
	struct sampler *sampler;
	int result;
};

static void serve(void *data)
{
	struct request *request = data;

	switch (request->what) {
	case ATTACH:
		sampler_attach(request->sampler);
		break;
	case DETACH:
		sampler_detach(request->sampler);
		break;
	case HOLD:
		sampler_hold(request->sampler, request->causes);
		break;
	case START:
		request->result = sampler_start(request->sampler);
		break;
	case STOP:
		sampler_stop(request->sampler);
		break;
	case FLUSH:
		sampler_flush(request->sampler);
		break;
	case STATS:
		sampler_stats(request->sampler, request->stats);
		break;
	}
}

/* Serves @request on the capture's CPU or, while that is offline, on this one. */
static int send(struct capture *capture, struct request request)
{
	unsigned long flags;

	lockdep_assert_held(&captures_lock);
	request.sampler = &capture->sampler;
	if (capture->attached) {
		smp_call_function_single(capture->cpu, serve, &request, true);
	} else {
		local_irq_save(flags);
		serve(&request);
		local_irq_restore(flags);
	}
	return request.result;
}

static int lock_and_send(struct capture *capture, struct request request)
{
	int err;

	lock_captures();
	err = send(capture, request);
	unlock_captures();
	return err;
}

static void hold(struct capture *capture, bool offline)
{
	u32 causes = all_paused | (offline ? BIT(SIMPLE_PEBS_PAUSE_OFFLINE) : 0);

	send(capture, (struct request){ HOLD, .causes = causes });
}

static int attach(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;
	int err = claim_cpu(capture->cpu, &sampler->features, sampler->config.counters,
			    &sampler->placeholder);

	if (err)
		return err;
	err = ds_map(&sampler->ds);
	if (err) {
		claim_release_cpu(xchg(&sampler->placeholder, NULL));
		return err;
	}
	capture->attached = true;
	send(capture, (struct request){ ATTACH });
	hold(capture, false);
	return 0;
}

static void detach(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;

	if (!capture->attached)
		return;
	hold(capture, true);
	fsleep(LATE_NMI_US);
	send(capture, (struct request){ DETACH });
	capture->attached = false;

	sampler_sync(sampler);
	ds_unmap(&sampler->ds);
	claim_release_cpu(xchg(&sampler->placeholder, NULL));
}

static int alloc_buffers(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;
	const struct config *config = &sampler->config;
	u32 record_size = record_layout(config->format, config->groups).words * sizeof(u64);
	int err;

	err = pages_alloc(&capture->memory, config->setup.ring_pages, capture->cpu);
	if (err)
		return err;
	err = ds_alloc(&sampler->ds, &sampler->features, capture->cpu, config->setup.buffer_size,
		       record_size, hweight64(config->pebs_counters));
	if (err)
		goto free_pages;
	err = sampler_has_stacks(sampler) ? stacks_get() : 0;
	if (err)
		goto free_ds;
	ring_init(&sampler->output.ring, capture->memory.address, PAGE_SIZE,
		  capture->memory.address + PAGE_SIZE, config->setup.ring_pages * PAGE_SIZE,
		  config->setup.watermark);
	sampler_init(sampler);
	return 0;

free_ds:
	ds_free(&sampler->ds);
free_pages:
	pages_free(&capture->memory);
	return err;
}

static void free_buffers(struct capture *capture)
{
	if (sampler_has_stacks(&capture->sampler))
		stacks_put();
	ds_free(&capture->sampler.ds);
	pages_free(&capture->memory);
}

/* Allocates under the lock, so that there is never more than one ring for each CPU. */
static int install(struct capture *capture)
{
	int err;

	if (!cpu_online(capture->cpu))
		return -ENODEV;
	if (per_cpu(captures, capture->cpu))
		return -EADDRINUSE;
	err = alloc_buffers(capture);
	if (err)
		return err;
	err = attach(capture);
	if (err) {
		free_buffers(capture);
		return err;
	}
	per_cpu(captures, capture->cpu) = capture;
	return 0;
}

static int activate(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;
	const struct simple_pebs_setup *setup = &sampler->config.setup;
	int err = get_pmu(&sampler->features);

	if (err)
		return err;
	if (setup->pid)
		sampler->scope = scope_get(setup->pid, setup->flags & SIMPLE_PEBS_SETUP_ON_EXEC);
	err = PTR_ERR_OR_ZERO(sampler->scope);
	if (err)
		goto put_pmu;

	lock_captures();
	err = install(capture);
	unlock_captures();
	if (!err)
		return 0;

	scope_put(sampler->scope);
put_pmu:
	put_pmu();
	return err;
}

struct capture *capture_create(const struct simple_pebs_setup *setup,
			       const struct simple_pebs_event *events, wait_queue_head_t *readers)
{
	struct capture *capture;
	struct sampler *sampler;
	int err;

	if (setup->cpu >= nr_cpu_ids || !cpu_online(setup->cpu))
		return ERR_PTR(-ENODEV);
	capture = kzalloc_node(sizeof(*capture), GFP_KERNEL_ACCOUNT, cpu_to_node(setup->cpu));
	if (!capture)
		return ERR_PTR(-ENOMEM);
	capture->cpu = setup->cpu;
	sampler = &capture->sampler;
	sampler->config.setup = *setup;
	memcpy(sampler->config.events, events, setup->nr_events * sizeof(*events));
	sampler->readers = readers;
	sampler->pid_namespace = get_pid_ns(task_active_pid_ns(current));

	err = pmu_probe(capture->cpu, &sampler->features, NULL, 0);
	if (!err)
		err = setup_check(&sampler->config, &sampler->features);
	if (!err)
		err = translate_get(&sampler->config);
	if (!err)
		err = activate(capture);
	if (!err)
		return capture;

	translate_put(&sampler->config);
	put_pid_ns(sampler->pid_namespace);
	kfree(capture);
	return ERR_PTR(err);
}

void capture_destroy(struct capture *capture)
{
	lock_captures();
	detach(capture);
	per_cpu(captures, capture->cpu) = NULL;
	unlock_captures();

	sampler_sync(&capture->sampler);
	put_pmu();
	translate_put(&capture->sampler.config);
	scope_put(capture->sampler.scope);
	free_buffers(capture);
	put_pid_ns(capture->sampler.pid_namespace);
	kfree(capture);
}

int capture_start(struct capture *capture)
{
	return lock_and_send(capture, (struct request){ START });
}

void capture_stop(struct capture *capture)
{
	lock_and_send(capture, (struct request){ STOP });
}

void capture_flush(struct capture *capture)
{
	lock_and_send(capture, (struct request){ FLUSH });
}

void capture_stats(struct capture *capture, struct simple_pebs_stats *stats)
{
	lock_and_send(capture, (struct request){ STATS, .stats = stats });
}

void capture_pause_all(enum simple_pebs_pause cause, bool paused)
{
	unsigned int cpu;

	lock_captures();
	all_paused = paused ? all_paused | BIT(cause) : all_paused & ~BIT(cause);
	for_each_possible_cpu(cpu) {
		struct capture *capture = per_cpu(captures, cpu);

		if (capture)
			hold(capture, !capture->attached);
	}
	unlock_captures();
}

int capture_cpu_online(unsigned int cpu)
{
	int err = 0;

	mutex_lock(&captures_lock);
	if (per_cpu(captures, cpu))
		err = attach(per_cpu(captures, cpu));
	mutex_unlock(&captures_lock);
	if (err)
		pr_warn("CPU %u is back, but its PMU is not free (%d): its capture stays paused\n",
			cpu, err);
	return 0;
}

int capture_cpu_offline(unsigned int cpu)
{
	mutex_lock(&captures_lock);
	if (per_cpu(captures, cpu))
		detach(per_cpu(captures, cpu));
	mutex_unlock(&captures_lock);
	return 0;
}
