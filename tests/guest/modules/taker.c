// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A consumer of samples inside the kernel, which checks what it gets and can misbehave. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cgroup.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <simple-pebs-kernel.h>

#include "module/compat.h"

#define LOADS	 0x81d0
#define EVENT_ID 77

/* What to ask for. */
static pid_t pid;
module_param(pid, int, 0);
static int cpu = -1;
module_param(cpu, int, 0);
static unsigned int flags;
module_param(flags, uint, 0);
static char *cgroup;
module_param(cgroup, charp, 0);

/* What to do with each batch. */
static unsigned int sleep_ms, next_period;
module_param(sleep_ms, uint, 0);
module_param(next_period, uint, 0);

/* Two ways to leave without closing. */
static bool fail, forget;
module_param(fail, bool, 0);
module_param(forget, bool, 0);

static unsigned long samples;
module_param(samples, ulong, 0444);
static bool taking;
module_param(taking, bool, 0444);

static struct simple_pebs_consumer *consumer;
static unsigned long wrong, others, events, translated, last_period, on_cpu[2];
static u64 last_time[2];

static struct simple_pebs_event loads = {
	.config = LOADS,
	.period = 1000,
	.id = EVENT_ID,
	.flags = SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL,
};

static void see(const struct simple_pebs_sample *sample)
{
	wrong += sample->id != EVENT_ID || !sample->ip || sample->ip >= TASK_SIZE_MAX;
	wrong += sample->phys_addr && offset_in_page(sample->phys_addr ^ sample->addr);
	wrong += !sample->phys_addr != !sample->page_size;
	others += pid && sample->pid != pid;
	translated += !!sample->phys_addr;
	events += sample->period;
	last_period = sample->period;
	if (sample->cpu < ARRAY_SIZE(on_cpu)) {
		wrong += sample->time < last_time[sample->cpu];
		last_time[sample->cpu] = sample->time;
		on_cpu[sample->cpu]++;
	}
}

static void take(struct simple_pebs_consumer *from, const struct simple_pebs_sample *batch,
		 unsigned int count, void *context)
{
	wrong += taking || !count || context != &loads || !in_task() || irqs_disabled();
	WRITE_ONCE(taking, true);
	for (unsigned int i = 0; i < count; i++)
		see(&batch[i]);
	if (next_period)
		wrong += !!simple_pebs_set_period(from, 0, next_period);
	if (sleep_ms)
		msleep(sleep_ms);
	WRITE_ONCE(samples, samples + count);
	WRITE_ONCE(taking, false);
}

static struct simple_pebs_request good_request(void)
{
	return (struct simple_pebs_request){
		.events = &loads,
		.nr_events = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE,
		.flags = flags,
		.cpus = cpu < 0 ? NULL : cpumask_of(cpu),
		.pids = &pid,
		.nr_pids = !!pid,
		.budget_percent = 100,
		.take = take,
		.context = &loads,
	};
}

static int report(char *text, const struct kernel_param *param)
{
	struct simple_pebs_stats stats;

	simple_pebs_flush(consumer);
	simple_pebs_get_stats(consumer, &stats);
	return sprintf(
		text,
		"wrong=%lu samples=%lu drained=%llu others=%lu period=%llu last_period=%lu events=%lu translated=%lu cpu0=%lu cpu1=%lu\n",
		wrong, samples, stats.drained, others, stats.periods[0], last_period, events,
		translated, on_cpu[0], on_cpu[1]);
}
module_param_call(report, NULL, report, NULL, 0400);

static int set_period(const char *text, const struct kernel_param *param)
{
	u64 period;

	return kstrtou64(text, 0, &period) ?: simple_pebs_set_period(consumer, 0, period);
}
module_param_call(set_period, set_period, NULL, NULL, 0200);

static bool is_refused(const struct simple_pebs_request *request, int error, const char *change)
{
	struct simple_pebs_consumer *opened = simple_pebs_open(request);
	int err = PTR_ERR_OR_ZERO(opened);

	if (!err)
		simple_pebs_close(opened);
	if (err != -error)
		pr_err("%s gives %d\n", change, err);
	return err == -error;
}

/* Whether a request for CPU 0 gives @error once @change is made to it. */
#define refuses(change, error)                        \
	({                                            \
		request = good_request();             \
		request.cpus = cpumask_of(0);         \
		change;                               \
		is_refused(&request, error, #change); \
	})

/* Meanwhile the module's own consumer has CPU 1. */
static int try_wrong_requests(const char *text, const struct kernel_param *param)
{
	static const pid_t nobody = PID_MAX_LIMIT - 1;
	struct simple_pebs_request request;
	bool ok = refuses(request.take = NULL, EINVAL);

	ok &= refuses(request.nr_events = 0, EINVAL);
	ok &= refuses(request.flags = SIMPLE_PEBS_SETUP_PACKED, EINVAL);
	ok &= refuses(request.flags = SIMPLE_PEBS_SETUP_THREADS, EINVAL);
	ok &= refuses(request.sample_type |= PERF_SAMPLE_DATA_SRC, EINVAL);
	ok &= refuses(request.sample_type |= PERF_SAMPLE_RAW, EOPNOTSUPP);
	ok &= refuses(request.max_age_us = 1, ERANGE);
	ok &= refuses(request.cpus = cpu_none_mask, ENODEV);
	ok &= refuses(request.cpus = NULL, EADDRINUSE);
	ok &= refuses((request.pids = &nobody, request.nr_pids = 1), ESRCH);
	ok &= refuses(request.ring_pages = 8, 0);
	ok &= simple_pebs_set_period(consumer, 1, 1000) == -EINVAL;
	ok &= simple_pebs_set_period(consumer, 0, 1) == -ERANGE;
	return ok ? 0 : -EIO;
}
module_param_call(try_wrong_requests, try_wrong_requests, NULL, NULL, 0200);

static int __init taker_init(void)
{
	struct simple_pebs_request request = good_request();

	request.cgroup = cgroup ? cgroup_get_from_path(cgroup) : NULL;
	if (IS_ERR(request.cgroup))
		return PTR_ERR(request.cgroup);
	consumer = simple_pebs_open(&request);
	if (request.cgroup)
		cgroup_put(request.cgroup);
	return PTR_ERR_OR_ZERO(consumer) ?: fail ? -ECANCELED : 0;
}
module_init(taker_init);

static void __exit taker_exit(void)
{
	if (forget)
		return;
	simple_pebs_close(consumer);
	pr_info("closed with %lu samples\n", samples);
}
module_exit(taker_exit);

MODULE_DESCRIPTION("Takes samples inside the kernel, in tests of simple-pebs");
MODULE_LICENSE("Dual BSD/GPL");
