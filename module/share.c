// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The pinned events that make perf reserve counters for us.
 *
 * They exclude both user and kernel, so they count nothing as perf programs them. Only we open a
 * counter, and only while we know where it is. So no record of ours appears behind our back.
 */
#include <linux/perf_event.h>
#include <linux/sizes.h>

#include "compat.h"
#include "counters.h"
#include "share.h"

/* Never used, but perf checks it against the errata. */
#define NOMINAL_PERIOD SZ_1M

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct share *share = event->overflow_handler_context;

	WRITE_ONCE(share->strays, share->strays + 1);
}

/*
 * perf writes no samples for these events, so the fields only shape the records. RAW keeps it from
 * batching, for which it would stop the PMU at every task switch. DATA_SRC would make it demand
 * that the auxiliary event be in a group, which the kernel's own events cannot be.
 */
static void ask_for_records(struct perf_event_attr *attr, const struct config *config)
{
	attr->sample_period = NOMINAL_PERIOD;
	/* With format 1, a higher level takes the branch records. */
	attr->precise_ip = config->format >= 2 ? 2 : 1;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_RAW;
	if (config->groups & RECORD_MEMORY)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	if (config->groups & (RECORD_REGS | RECORD_XMM)) {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr =
			config->setup.regs | (config->groups & RECORD_REGS ? BIT_ULL(0) : 0);
	}
	if (config->groups & RECORD_BRANCHES) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = config->setup.branch_type;
	}
}

static struct perf_event *open_event(struct share *share, const struct config *config,
				     const struct simple_pebs_event *event, u32 type)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = event->config,
		.config1 = event->extra,
		.disabled = 1,
		.pinned = 1,
		.exclude_user = 1,
		.exclude_kernel = 1,
		.exclude_guest = 1,
	};

	if (event->period)
		ask_for_records(&attr, config);
	return perf_event_create_kernel_counter(&attr, config->setup.cpu, NULL, on_overflow, share);
}

static void release(struct perf_event **events, unsigned int count)
{
	while (count--)
		perf_event_release_kernel(events[count]);
}

static int open_events(struct perf_event **events, struct share *share, const struct config *config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	/* A hybrid has a PMU for each type of core. A generic event finds the right one. */
	struct perf_event *guide =
		perf_event_create_kernel_counter(&attr, config->setup.cpu, NULL, NULL, NULL);
	int err = 0;

	if (IS_ERR(guide))
		return PTR_ERR(guide);
	for (unsigned int i = 0; i < config->setup.nr_events && !err; i++) {
		events[i] = open_event(share, config, &config->events[i], guide->pmu->type);
		err = PTR_ERR_OR_ZERO(events[i]);
		if (err)
			release(events, i);
	}
	perf_event_release_kernel(guide);
	return err;
}

/* The old events go last: perf's first event with branches takes the CPU hotplug lock. */
int share_open(struct share *share, const struct config *config)
{
	struct perf_event *events[SIMPLE_PEBS_MAX_EVENTS];
	int err = open_events(events, share, config);

	if (err)
		return err == -ENOENT || err == -EINVAL || err == -EOPNOTSUPP ? -EMEDIUMTYPE : err;
	share_close(share);
	share->nr_events = config->setup.nr_events;
	memcpy(share->events, events, share->nr_events * sizeof(*events));
	return 0;
}

void share_close(struct share *share)
{
	release(share->events, share->nr_events);
	share->nr_events = 0;
}

int share_enable(struct share *share)
{
	for (unsigned int i = 0; i < share->nr_events; i++) {
		perf_event_enable(share->events[i]);
		/* A pinned event that does not fit is in the error state. */
		if (READ_ONCE(share->events[i]->state) != PERF_EVENT_STATE_ACTIVE) {
			share_disable(share);
			return -ENOSPC;
		}
	}
	return 0;
}

void share_disable(struct share *share)
{
	for (unsigned int i = 0; i < share->nr_events; i++)
		perf_event_disable(share->events[i]);
}

void share_revive(struct share *share)
{
	for (unsigned int i = 0; i < share->nr_events; i++)
		if (READ_ONCE(share->events[i]->state) == PERF_EVENT_STATE_ERROR)
			perf_event_enable(share->events[i]);
}

static bool has_counter(const struct perf_event *event)
{
	return event->state == PERF_EVENT_STATE_ACTIVE && !(event->hw.state & PERF_HES_STOPPED);
}

bool share_locate(struct share *share, struct config *config, const struct pmu_features *features)
{
	for (unsigned int i = 0; i < share->nr_events; i++)
		if (!has_counter(share->events[i]))
			return false;

	config->counters = 0;
	config->pebs_counters = 0;
	for (unsigned int i = 0; i < share->nr_events; i++) {
		unsigned int counter = share->events[i]->hw.idx;

		config->events[i].counter = counter;
		config->event_on[counter] = i;
		config->counters |= BIT_ULL(counter);
		config->pebs_counters |= config->events[i].period ? BIT_ULL(counter) : 0;
	}
	share->others = counters_with_pebs(features, features->counters & ~config->counters);
	return true;
}

void share_stop_perf(const struct share *share)
{
	struct pmu *pmu = share->events[0]->pmu;

	pmu->pmu_disable(pmu);
}

void share_start_perf(const struct share *share)
{
	struct pmu *pmu = share->events[0]->pmu;

	pmu->pmu_enable(pmu);
}

/* To read a precise event, perf empties the buffer. */
void share_hand_over(const struct share *share)
{
	for (unsigned int i = 0; i < share->nr_events; i++) {
		struct perf_event *event = share->events[i];

		if (event->attr.precise_ip) {
			event->pmu->read(event);
			return;
		}
	}
}

u64 share_freeze(struct share *share)
{
	u64 control;

	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, control);
	WRITE_ONCE(share->frozen, true);
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	return control;
}

void share_thaw(struct share *share, u64 control)
{
	WRITE_ONCE(share->frozen, false);
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, control);
}
