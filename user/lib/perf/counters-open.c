// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens a list of events for each task or CPU of a target. */
#include <dirent.h>
#include <stdlib.h>

#include "base/error.h"
#include "perf/counters.h"
#include "perf/pmu.h"
#include "perf/user-only.h"

#define ALL_TASKS (-1)
#define ANY_CPU	  (-1)

struct opening {
	struct pebs_counters *counters;
	PEBS_ARRAY(pid_t) tasks;
	struct pebs_cpus cpus;
	int unsupported; /* the errno of the first event that the machine lacks */
	char why[512];
};

static int add_task(struct opening *opening, pid_t task)
{
	pid_t *place;

	for (size_t i = 0; i < opening->tasks.count; i++)
		if (opening->tasks.at[i] == task)
			return 0;
	place = pebs_array_add(&opening->tasks);
	if (!place)
		return -ENOMEM;
	*place = task;
	return 0;
}

static int add_threads(struct opening *opening, pid_t pid)
{
	struct dirent *entry;
	char path[32];
	DIR *threads;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return pebs_fail(-ESRCH, "there is no process %d", pid);
	while (!err && (entry = readdir(threads)))
		if (entry->d_name[0] != '.')
			err = add_task(opening, strtol(entry->d_name, NULL, 10));
	closedir(threads);
	return err;
}

static int list_tasks(struct opening *opening)
{
	const struct pebs_counters_options *options = &opening->counters->options;
	int err = 0;

	if (options->cgroup || (options->flags & PEBS_COUNTERS_ALL_TASKS))
		return add_task(opening, ALL_TASKS);
	if (!options->nr_pids)
		return add_task(opening, opening->counters->child.pid);
	for (uint32_t i = 0; i < options->nr_pids && !err; i++)
		err = add_threads(opening, options->pids[i]);
	return err;
}

static int try_event(struct pebs_counters *counters, struct pebs_perf **perf,
		     const struct pebs_event *event, pid_t task, int cpu, struct pebs_perf *leader)
{
	const struct pebs_perf_options options = {
		.size = sizeof(options),
		.flags = event->open_flags,
		.name = event->name,
		.cgroup = counters->options.cgroup,
		.leader = leader,
	};
	struct perf_event_attr attr = event->attr;

	attr.read_format =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.inherit = task != ALL_TASKS && !(counters->options.flags & PEBS_COUNTERS_NO_INHERIT);
	attr.disabled = !leader;
	attr.enable_on_exec = !leader && task == counters->child.pid;
	return pebs_perf_open(perf, &attr, task, cpu, &options);
}

/* Tries again without the kernel, and keeps the change if that was what stood in the way. */
static int try_user_only(struct pebs_counters *counters, struct pebs_perf **perf,
			 struct pebs_event *event, pid_t task, int cpu, struct pebs_perf *leader)
{
	struct pebs_event trial = *event;
	int err;

	trial.attr.exclude_kernel = trial.attr.exclude_hv = true;
	err = try_event(counters, perf, &trial, task, cpu, leader);
	if (err)
		return err;
	err = pebs_user_only_apply(event);
	if (err)
		pebs_perf_close(*perf);
	return err;
}

static bool is_unsupported(const struct pebs_event *event, int err)
{
	/* x86 answers EINVAL for a cache event that makes no sense on the CPU. */
	return err == -ENOENT || err == -EOPNOTSUPP || err == -ENXIO ||
	       (err == -EINVAL && event->attr.type == PERF_TYPE_HW_CACHE);
}

/* Leaves *@perf NULL if the machine lacks the event, or a thread has ended meanwhile. */
static int open_event(struct opening *opening, struct pebs_perf **perf, struct pebs_event *event,
		      pid_t task, int cpu, struct pebs_perf *leader)
{
	int err = try_event(opening->counters, perf, event, task, cpu, leader);

	if (err == -EACCES && task != ALL_TASKS && pebs_user_only_may_apply(event))
		err = try_user_only(opening->counters, perf, event, task, cpu, leader);
	if (err != -ESRCH && !is_unsupported(event, err))
		return err;
	if (!opening->unsupported || opening->unsupported == -ESRCH) {
		opening->unsupported = err;
		snprintf(opening->why, sizeof(opening->why), "%s", pebs_error());
	}
	return 0;
}

static int open_group(struct opening *opening, size_t first, size_t end, pid_t task, int cpu)
{
	struct pebs_counters *counters = opening->counters;
	int err = pebs_array_reserve(&counters->open, counters->open.count + end - first);
	struct pebs_counter *leader = NULL;

	for (size_t i = first; i < end && !err; i++) {
		struct pebs_counter *counter = &counters->open.at[counters->open.count];

		*counter = (struct pebs_counter){ .event = i };
		err = open_event(opening, &counter->perf, &counters->events->list.at[i], task, cpu,
				 leader ? leader->perf : NULL);
		if (err || !counter->perf)
			continue;
		counters->open.count++;
		leader = leader ?: counter;
		leader->members++;
	}
	return err;
}

/* Narrows @cpus to where the group's PMUs count. Returns 1 if one of them cannot follow a task. */
static int narrow_cpus(const struct pebs_events *events, size_t first, size_t end,
		       struct pebs_cpus *cpus)
{
	bool whole_cpus = false;

	for (size_t i = first; i < end; i++) {
		const char *pmu = events->list.at[i].pmu;
		struct pebs_cpus allowed;
		bool per_task;
		int limited = pmu[0] ? pebs_pmu_cpus(pmu, &allowed, &per_task) : 0;

		if (limited < 0)
			return limited;
		if (!limited)
			continue;
		/* One CPU stands for each package, whichever CPUs were asked for. */
		if (per_task)
			pebs_cpus_intersect(cpus, &allowed);
		else
			*cpus = allowed;
		whole_cpus |= !per_task;
	}
	return whole_cpus;
}

static int open_group_everywhere(struct opening *opening, size_t first, size_t end)
{
	struct pebs_cpus cpus = opening->cpus;
	int whole_cpus = narrow_cpus(opening->counters->events, first, end, &cpus), err = 0;
	size_t nr_tasks = whole_cpus ? 1 : opening->tasks.count;

	if (whole_cpus < 0)
		return whole_cpus;
	for (size_t i = 0; i < nr_tasks && !err; i++) {
		pid_t task = whole_cpus ? ALL_TASKS : opening->tasks.at[i];

		if (task != ALL_TASKS && !opening->counters->options.cpus) {
			err = open_group(opening, first, end, task, ANY_CPU);
			continue;
		}
		pebs_for_each_cpu(cpu, &cpus)
			err = err ?: open_group(opening, first, end, task, cpu);
	}
	return err;
}

static void keep_probes_from_children(struct pebs_counters *counters)
{
	const uint32_t no_heirs = PEBS_COUNTERS_ALL_TASKS | PEBS_COUNTERS_NO_INHERIT;

	for (size_t i = 0; i < counters->events->list.count; i++)
		if (counters->events->list.at[i].probe && !(counters->options.flags & no_heirs)) {
			counters->options.flags |= PEBS_COUNTERS_NO_INHERIT;
			pebs_warn(PEBS_PROBE_WARNING);
		}
}

int pebs_counters_open_events(struct pebs_counters *counters)
{
	const struct pebs_events *events = counters->events;
	struct opening opening = { .counters = counters };
	int err = pebs_cpus_select(&opening.cpus, counters->options.cpus) ?: list_tasks(&opening);

	keep_probes_from_children(counters);
	for (size_t first = 0, end = 0; first < events->list.count && !err; first = end) {
		while (end < events->list.count && events->list.at[end].leader == first)
			end++;
		err = open_group_everywhere(&opening, first, end);
	}
	free(opening.tasks.at);
	if (err)
		return err;
	if (!counters->open.count && opening.unsupported)
		return pebs_fail(opening.unsupported, "%s", opening.why);
	if (!counters->open.count)
		return pebs_fail(-ENOENT, "none of these CPUs has one of the events");
	if (opening.unsupported && opening.unsupported != -ESRCH)
		pebs_warn("%s", opening.why);
	return 0;
}
