/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Samples for other kernel modules. These comments are the specification; docs/tiering.md tells
 * how to build against it.
 *
 * All functions may sleep, and take the CPU hotplug lock. Build a consumer anew for each version of
 * the driver: unlike those of the device, these structs have no fixed layout.
 */
#ifndef SIMPLE_PEBS_KERNEL_H
#define SIMPLE_PEBS_KERNEL_H

#include <linux/cpumask.h>
#include <linux/perf_event.h>

#include "simple-pebs.h"

struct cgroup;
struct simple_pebs_consumer;

/**
 * struct simple_pebs_sample - one sample; the fields that were not asked for are 0
 * @id: PERF_SAMPLE_IDENTIFIER: the event's @id
 * @ip: PERF_SAMPLE_IP
 * @pid: PERF_SAMPLE_TID: the process, in the initial namespace
 * @tid: likewise, the thread
 * @time: PERF_SAMPLE_TIME, as from ktime_get_raw_ns()
 * @addr: PERF_SAMPLE_ADDR
 * @period: PERF_SAMPLE_PERIOD: the events that it stands for
 * @data_src: PERF_SAMPLE_DATA_SRC, by the event's @source, which must not be empty
 * @phys_addr: PERF_SAMPLE_PHYS_ADDR, as of the drain; 0 if the page had gone. Nothing holds the
 *	page, so by now it may have moved or have another owner.
 * @page_size: PERF_SAMPLE_DATA_PAGE_SIZE, likewise
 * @latency: PERF_SAMPLE_WEIGHT, in cycles
 * @cpu: always there
 */
struct simple_pebs_sample {
	u64 id;
	u64 ip;
	pid_t pid, tid;
	u64 time;
	u64 addr;
	u64 period;
	u64 data_src;
	u64 phys_addr;
	u64 page_size;
	u32 latency;
	u32 cpu;
};

/**
 * struct simple_pebs_request - what to sample, and where to bring it
 * @events: as for the device: raw codes, each with a counter and a period. Counter 0 suits loads
 *	and stores on every core.
 * @nr_events: 1 to SIMPLE_PEBS_MAX_EVENTS
 * @sample_type: the PERF_SAMPLE_* fields of struct simple_pebs_sample
 * @flags: SIMPLE_PEBS_SETUP_THREADS and _ON_EXEC; _SHARE to leave perf working even if it is idle
 * @cpus: NULL for all. One that is offline is sampled once it comes online.
 * @pids: processes in the initial namespace, with their descendants
 * @nr_pids: up to SIMPLE_PEBS_MAX_PIDS; 0 for every task
 * @cgroup: NULL, or count only in this cgroup of version 2 and those below it
 * @ring_pages: for each CPU, a power of two; 0 for 256
 * @max_age_us: as in struct simple_pebs_setup; 0 for 100 ms
 * @cpu_share_ppm: likewise; 0 to keep the periods. It does not cover the time in @take.
 * @budget_percent: likewise; 0 for 25
 * @take: gets some samples of one CPU, oldest first, which last until it returns. It runs in a
 *	kernel thread, one call at a time, and may sleep. The first call may come before
 *	simple_pebs_open() has returned. It must not flush or close.
 * @context: for @take
 */
struct simple_pebs_request {
	const struct simple_pebs_event *events;
	unsigned int nr_events;
	u64 sample_type;
	u32 flags;

	const struct cpumask *cpus;
	const pid_t *pids;
	unsigned int nr_pids;
	struct cgroup *cgroup;

	u32 ring_pages;
	u32 max_age_us;
	u32 cpu_share_ppm;
	u32 budget_percent;

	void (*take)(struct simple_pebs_consumer *consumer,
		     const struct simple_pebs_sample *samples, unsigned int count, void *context);
	void *context;
};

/*
 * Starts sampling. It holds the PMU directly if that is free, and else shares it with perf. The
 * request is copied, with all that it points to. Returns a consumer, or an ERR_PTR() with an error
 * of SIMPLE_PEBS_SETUP or _START; ENODEV means that none of the CPUs is online.
 */
struct simple_pebs_consumer *simple_pebs_open(const struct simple_pebs_request *request);

/* As SIMPLE_PEBS_SET_PERIOD, on every CPU. @event is an index into the request's. */
int simple_pebs_set_period(struct simple_pebs_consumer *consumer, unsigned int event, u64 period);

/* Returns once @take has had every sample that is older than this call. */
void simple_pebs_flush(struct simple_pebs_consumer *consumer);

/*
 * Totals over the CPUs, which tell of every loss and pause. @stats->periods has the longest that
 * any CPU uses.
 */
void simple_pebs_get_stats(struct simple_pebs_consumer *consumer, struct simple_pebs_stats *stats);

/*
 * Stops sampling, and gives @take what is left. No call of it follows. If the module that holds
 * @take unloads without this, the driver closes the consumer and says so in the log.
 */
void simple_pebs_close(struct simple_pebs_consumer *consumer);

#endif
