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

/* Guards these two. The first capture attaches the hooks and, unless it shares, claims the PMU. */
static DEFINE_MUTEX(users_lock);
static unsigned int users;
static bool users_share;

/* Guards these two, and each capture's attachment. */
static DEFINE_MUTEX(captures_lock);
static DEFINE_PER_CPU(struct capture *, captures);
static u32 all_paused; /* by enum simple_pebs_pause */

static int become_first_user(const struct pmu_features *features, bool share)
{
	int err = share ? 0 : claim_pmu(features);

	if (err)
		return err;
	err = hooks_attach(capture_pause_all, share);
	if (err)
		claim_release_pmu();
	users_share = share;
	return err;
}

static int get_pmu(const struct pmu_features *features, bool share)
{
	int err = 0;

	mutex_lock(&users_lock);
	if (!users)
		err = become_first_user(features, share);
	else if (share != users_share)
		err = -EBUSY;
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
		PERIOD,
		STATS
	} what;
	u32 causes;			 /* HOLD */
	unsigned int event;		 /* PERIOD */
	u64 period;			 /* PERIOD */
	struct simple_pebs_stats *stats; /* STATS */
	struct sampler *sampler;
	int result;
};

static void serve(void *data)
{
	struct request *request = data;

	switch (request->what) {
	case ATTACH:
		request->result = sampler_attach(request->sampler);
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
	case PERIOD:
		request->result =
			sampler_set_period(request->sampler, request->event, request->period);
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
	if (capture->attached)
		share_revive(&capture->sampler.share);
	err = send(capture, request);
	unlock_captures();
	return err;
}

static void hold(struct capture *capture, bool offline)
{
	u32 causes = all_paused | (offline ? BIT(SIMPLE_PEBS_PAUSE_OFFLINE) : 0);

	send(capture, (struct request){ HOLD, .causes = causes });
}

static int get_cpu_pmu(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;
	int err;

	if (sampler_shares(sampler))
		return share_enable(&sampler->share);
	err = claim_cpu(capture->cpu, &sampler->features, sampler->config.counters,
			&sampler->placeholder);
	if (!err)
		err = ds_map(&sampler->ds);
	if (err)
		claim_release_cpu(xchg(&sampler->placeholder, NULL));
	return err;
}

static void put_cpu_pmu(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;

	if (sampler_shares(sampler)) {
		share_disable(&sampler->share);
	} else {
		ds_unmap(&sampler->ds);
		claim_release_cpu(xchg(&sampler->placeholder, NULL));
	}
}

static int attach(struct capture *capture)
{
	int err = get_cpu_pmu(capture);

	if (err)
		return err;
	capture->attached = true;
	err = send(capture, (struct request){ ATTACH });
	if (err) {
		capture->attached = false;
		put_cpu_pmu(capture);
		return err;
	}
	hold(capture, false);
	return 0;
}

static void detach(struct capture *capture)
{
	if (!capture->attached)
		return;
	hold(capture, true);
	fsleep(LATE_NMI_US);
	send(capture, (struct request){ DETACH });
	capture->attached = false;

	sampler_sync(&capture->sampler);
	put_cpu_pmu(capture);
}

static int alloc_buffers(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;
	const struct config *config = &sampler->config;
	int err;

	err = pages_alloc(&capture->memory, config->setup.ring_pages, capture->cpu);
	if (err)
		return err;
	ds_init(&sampler->ds, &sampler->features, config);
	err = sampler_shares(sampler) ? 0 : ds_alloc(&sampler->ds);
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
	if (!sampler_shares(sampler))
		ds_free(&sampler->ds);
free_pages:
	pages_free(&capture->memory);
	return err;
}

static void free_buffers(struct capture *capture)
{
	if (sampler_has_stacks(&capture->sampler))
		stacks_put();
	if (!sampler_shares(&capture->sampler))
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

static int activate(struct capture *capture, const struct scope_request *scope)
{
	struct sampler *sampler = &capture->sampler;
	int err = get_pmu(&sampler->features, sampler_shares(sampler));

	if (err)
		return err;
	sampler->scope = scope_get(scope);
	err = PTR_ERR_OR_ZERO(sampler->scope);
	if (err)
		goto put_pmu;
	err = sampler_shares(sampler) ? share_open(&sampler->share, &sampler->config) : 0;
	if (err)
		goto put_scope;

	lock_captures();
	err = install(capture);
	unlock_captures();
	if (!err)
		return 0;

	share_close(&sampler->share);
put_scope:
	scope_put(sampler->scope);
put_pmu:
	put_pmu();
	return err;
}

struct capture *capture_create(const struct simple_pebs_setup *setup,
			       const struct simple_pebs_event *events,
			       const struct scope_request *scope, wait_queue_head_t *readers)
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
		err = activate(capture, scope);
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
	share_close(&capture->sampler.share);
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

int capture_set_period(struct capture *capture, unsigned int event, u64 period)
{
	return lock_and_send(capture, (struct request){ PERIOD, .event = event, .period = period });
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

/* perf does not bring back the events of a CPU that has been offline. */
static int attach_again(struct capture *capture)
{
	struct sampler *sampler = &capture->sampler;
	int err = sampler_shares(sampler) ? share_open(&sampler->share, &sampler->config) : 0;

	return err ?: attach(capture);
}

int capture_cpu_online(unsigned int cpu)
{
	int err = 0;

	mutex_lock(&captures_lock);
	if (per_cpu(captures, cpu))
		err = attach_again(per_cpu(captures, cpu));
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
