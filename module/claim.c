// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A counter has one owner, so perf must be locked out, and provably so.
 *
 * perf's first hardware event reserves every general counter, and fails if it cannot. So we
 * reserve them ourselves, and check that perf then does fail.
 *
 * From perfmon version 6 perf asks for registers that the allocator does not track, and gets
 * them. There a pinned, exclusive placeholder event on each sampled CPU keeps perf from scheduling
 * anything else. It counts nothing and sits on fixed counter 2, which captures never use.
 * docs/architecture.md goes through what perf still does to the PMU meanwhile.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <asm/nmi.h>

#include "claim.h"
#include "counters.h"

#define PLACEHOLDER_COUNTER SIMPLE_PEBS_FIXED(2)

static u64 reserved;
static bool needs_placeholders;

void claim_release_pmu(void)
{
	unsigned int counter;

	for_each_bit(counter, reserved)
		release_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + counter);
	reserved = 0;
}

static int reserve_counters(u64 counters)
{
	unsigned int counter;

	for_each_bit(counter, counters) {
		if (!reserve_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + counter))
			return -EBUSY;
		reserved |= BIT_ULL(counter);
	}
	return 0;
}

/* Also waits out perf's teardown, which gives up the reservation before it unmaps its buffers. */
static int test_lock_out(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	struct perf_event *event;

	cpus_read_lock();
	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	cpus_read_unlock();

	needs_placeholders = !IS_ERR(event);
	if (needs_placeholders)
		return perf_event_release_kernel(event);
	/* ENOENT: perf has no driver for this PMU. */
	return PTR_ERR(event) == -EBUSY || PTR_ERR(event) == -ENOENT ? 0 : PTR_ERR(event);
}

int claim_pmu(const struct pmu_features *features)
{
	int err = reserve_counters(features->counters & PMU_GENERAL_COUNTERS);

	if (!err)
		err = test_lock_out();
	if (!err && needs_placeholders && ds_perf_has_buffers())
		err = -EBUSY;
	if (err)
		claim_release_pmu();
	return err;
}

struct idle_check {
	const struct pmu_features *features;
	u64 wanted;
	bool in_use;
};

static void check_idle(void *data)
{
	struct idle_check *check = data;

	check->in_use = counters_in_use(check->features, check->wanted);
}

/* Pinned events get the PMU oldest first, so only one that is there already could displace ours. */
static bool has_rival(struct perf_event *placeholder)
{
	struct perf_event *other;
	bool found = false;

	mutex_lock(&placeholder->ctx->mutex);
	list_for_each_entry(other, &placeholder->ctx->event_list, event_entry)
		found |= other != placeholder && other->pmu == placeholder->pmu;
	mutex_unlock(&placeholder->ctx->mutex);
	return found;
}

int claim_cpu(unsigned int cpu, const struct pmu_features *features, u64 wanted,
	      struct perf_event **placeholder)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_REF_CPU_CYCLES,
		.pinned = 1,
		.exclusive = 1,
		.exclude_user = 1,
		.exclude_kernel = 1,
	};
	struct idle_check check = { .features = features, .wanted = wanted };
	struct perf_event *event;

	*placeholder = NULL;
	smp_call_function_single(cpu, check_idle, &check, true);
	if (check.in_use)
		return -EBUSY;
	if (!needs_placeholders)
		return 0;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	/* A pinned event that does not fit is created all the same, in the error state. */
	if (READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE ||
	    event->hw.idx != PLACEHOLDER_COUNTER || has_rival(event)) {
		perf_event_release_kernel(event);
		return -EBUSY;
	}
	*placeholder = event;
	return 0;
}

void claim_release_cpu(struct perf_event *placeholder)
{
	if (placeholder)
		perf_event_release_kernel(placeholder);
}
