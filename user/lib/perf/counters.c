// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A list of events counted over a command, processes or CPUs: starting, waiting and summing. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/abi.h"
#include "base/error.h"
#include "base/time.h"
#include "base/util.h"
#include "perf/counters.h"
#include "perf/perf.h"

#define KNOWN_FLAGS \
	(PEBS_COUNTERS_ALL_TASKS | PEBS_COUNTERS_NO_INHERIT | PEBS_COUNTERS_DIVERT_STDOUT)

static int watch_processes(struct pebs_counters *counters)
{
	int err = pebs_array_reserve(&counters->running, counters->options.nr_pids);

	for (uint32_t i = 0; i < counters->options.nr_pids && !err; i++) {
		pid_t pid = counters->options.pids[i];
		int fd = syscall(SYS_pidfd_open, pid, 0);

		if (fd < 0)
			return pebs_fail(pebs_errno(), "there is no process %d", pid);
		counters->running.at[counters->running.count++] = (struct pollfd){ fd, POLLIN, 0 };
	}
	return err;
}

static int start(struct pebs_counters *counters)
{
	const struct pebs_counters_options *options = &counters->options;
	int output = options->flags & PEBS_COUNTERS_DIVERT_STDOUT ? STDERR_FILENO : -1;
	int err;

	if ((options->flags & ~KNOWN_FLAGS) || options->reserved)
		return pebs_fail(-EINVAL, "unknown flags %#x for counters", options->flags);
	if (!options->command && !options->nr_pids && !options->cgroup &&
	    !(options->flags & PEBS_COUNTERS_ALL_TASKS))
		return pebs_fail(-EINVAL, "there is nothing to count: no command, process or CPU");
	err = options->command ? pebs_child_fork(&counters->child, options->command, output) :
				 watch_processes(counters);
	err = err ?: pebs_counters_open_events(counters);

	counters->start_ns = pebs_time_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < counters->open.count && !err; i++) {
		struct pebs_counter *counter = &counters->open.at[i];

		if (counter->members && !pebs_perf_attr(counter->perf)->enable_on_exec)
			err = pebs_perf_enable(counter->perf, 0);
	}
	return err || !options->command ? err : pebs_child_release(&counters->child);
}

int pebs_counters_start(struct pebs_counters **result, struct pebs_events *events,
			const struct pebs_counters_options *options)
{
	struct pebs_counters *counters = calloc(1, sizeof(*counters));
	int err;

	*result = NULL;
	if (!counters)
		return pebs_no_memory();
	counters->events = events;
	err = pebs_copy_in(&counters->options, sizeof(counters->options), options);
	err = err ?: start(counters);
	if (err)
		pebs_counters_close(counters);
	else
		*result = counters;
	return err;
}

/* Forgets the processes that have ended, and tells whether they were the last. */
static bool last_process_ended(struct pebs_counters *counters)
{
	size_t before = counters->running.count;

	counters->running.count = 0;
	for (size_t i = 0; i < before; i++) {
		if (counters->running.at[i].revents)
			close(counters->running.at[i].fd);
		else
			counters->running.at[counters->running.count++] = counters->running.at[i];
	}
	return before && !counters->running.count;
}

static int finish(struct pebs_counters *counters)
{
	int err = 0;

	counters->end_ns = pebs_time_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < counters->open.count && !err; i++)
		if (counters->open.at[i].members)
			err = pebs_perf_disable(counters->open.at[i].perf, 0);
	if (!err && counters->child.pid)
		err = pebs_child_wait(&counters->child, true);
	return MIN(err, 0);
}

int pebs_counters_wait(struct pebs_counters *counters, uint64_t timeout_ns, int *status)
{
	struct timespec timeout = { timeout_ns / NSEC_PER_SEC, timeout_ns % NSEC_PER_SEC };
	struct pollfd command = { .fd = counters->child.pidfd, .events = POLLIN };
	bool has_command = counters->child.pid;

	while (!counters->end_ns) {
		int ready = has_command ? ppoll(&command, 1, &timeout, NULL) :
					  ppoll(counters->running.at, counters->running.count,
						&timeout, NULL);
		int err;

		if (ready < 0 && errno != EINTR)
			return pebs_fail_errno("cannot wait");
		if (ready <= 0 || (!has_command && !last_process_ended(counters)))
			return 0;
		err = finish(counters);
		if (err)
			return err;
	}
	*status = counters->child.status;
	return 1;
}

uint64_t pebs_counters_elapsed(const struct pebs_counters *counters)
{
	return (counters->end_ns ?: pebs_time_ns(CLOCK_MONOTONIC)) - counters->start_ns;
}

static int add_group(const struct pebs_counter *leader, struct pebs_count *sums,
		     struct pebs_count *group)
{
	/* Such an event also waits while its task runs elsewhere, and misses nothing then. */
	bool task_on_cpu = leader->perf->pid != -1 && leader->perf->cpu != -1;
	int got;

	group->size = sizeof(*group);
	got = pebs_perf_read(leader->perf, group, leader->members);
	for (int i = 0; i < got; i++) {
		struct pebs_count *sum = &sums[leader[i].event];

		if (sum->state != PEBS_COUNT_ERROR)
			sum->state = group[i].state == PEBS_COUNT_ERROR ? PEBS_COUNT_ERROR :
									  PEBS_COUNT_VALID;
		sum->raw += group[i].raw;
		sum->enabled_ns += task_on_cpu ? group[i].running_ns : group[i].enabled_ns;
		sum->running_ns += group[i].running_ns;
	}
	return MIN(got, 0);
}

int pebs_counters_read(struct pebs_counters *counters, int cpu, struct pebs_count *counts,
		       unsigned int capacity)
{
	size_t nr_events = counters->events->list.count, filled = 0;
	/* The second half takes one group at a time. */
	struct pebs_count *sums = calloc(2 * nr_events, sizeof(*sums));
	int err = 0;

	if (!sums)
		return pebs_no_memory();
	for (size_t i = 0; i < nr_events; i++)
		sums[i].state = PEBS_COUNT_UNSUPPORTED;
	for (size_t i = 0; i < counters->open.count && !err; i += counters->open.at[i].members) {
		if (cpu != -1 && cpu != counters->open.at[i].perf->cpu)
			continue;
		err = add_group(&counters->open.at[i], sums, sums + nr_events);
		filled = MIN(nr_events, capacity);
	}
	for (size_t i = 0; i < filled && !err; i++) {
		if (sums[i].state == PEBS_COUNT_VALID)
			pebs_count_scale(&sums[i], PERF_FORMAT_TOTAL_TIME_RUNNING);
		err = pebs_count_store(counts, i, &sums[i]);
	}
	free(sums);
	return err ?: (int)filled;
}

void pebs_counters_close(struct pebs_counters *counters)
{
	if (!counters)
		return;
	pebs_child_close(&counters->child);
	for (size_t i = 0; i < counters->open.count; i++)
		pebs_perf_close(counters->open.at[i].perf);
	for (size_t i = 0; i < counters->running.count; i++)
		close(counters->running.at[i].fd);
	free(counters->open.at);
	free(counters->running.at);
	free(counters);
}
