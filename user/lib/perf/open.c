// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening and closing one event. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/abi.h"
#include "base/error.h"
#include "perf/perf.h"
#include "sys/cgroup.h"

/* @target is a task, or with PERF_FLAG_PID_CGROUP a file descriptor. */
static int open_event(struct pebs_perf *perf, const struct pebs_perf_options *options, int target,
		      unsigned long flags)
{
	struct perf_event_attr *attr = &perf->any.attr;
	const struct pebs_perf *partner = options->leader ?: options->output;

	if (options->output && options->output == partner)
		flags |= PERF_FLAG_FD_OUTPUT | (options->leader ? 0 : PERF_FLAG_FD_NO_GROUP);
	for (;;) {
		perf->fd = syscall(SYS_perf_event_open, attr, target, perf->cpu,
				   partner ? partner->fd : -1, flags | PERF_FLAG_FD_CLOEXEC);
		if (perf->fd >= 0)
			break;
		if (!(options->flags & PEBS_PERF_BEST_PRECISION) || !attr->precise_ip ||
		    (errno != EINVAL && errno != EOPNOTSUPP))
			return pebs_perf_explain(perf, options, pebs_errno());
		attr->precise_ip--;
	}
	/* The system call has one descriptor to name both the leader and the output. */
	if (options->output && options->output != partner)
		return pebs_perf_set_output(perf, options->output);
	return 0;
}

static int open_target(struct pebs_perf *perf, const struct pebs_perf_options *options)
{
	int cgroup, err;

	if (!options->cgroup)
		return open_event(perf, options, perf->pid, 0);
	if (perf->pid != -1 || perf->cpu < 0)
		return pebs_fail(-EINVAL, "a cgroup is measured on one CPU at a time, with pid -1");
	cgroup = pebs_cgroup_open(options->cgroup, "perf_event");
	if (cgroup < 0)
		return cgroup;
	err = open_event(perf, options, cgroup, PERF_FLAG_PID_CGROUP);
	close(cgroup);
	return err;
}

int pebs_perf_open(struct pebs_perf **result, const struct perf_event_attr *attr, pid_t pid,
		   int cpu, const struct pebs_perf_options *their_options)
{
	struct pebs_perf_options options;
	struct pebs_perf *perf;
	int err = pebs_copy_in(&options, sizeof(options), their_options);

	*result = NULL;
	if (err)
		return err;
	if (options.flags & ~PEBS_PERF_BEST_PRECISION)
		return pebs_fail(-EINVAL, "unknown flags %#x for an event", options.flags);
	perf = calloc(1, sizeof(*perf));
	if (!perf)
		return pebs_no_memory();
	perf->fd = -1;
	perf->pid = pid;
	perf->cpu = cpu;
	perf->opener = pthread_self();
	perf->name = strdup(options.name ?: "the event");
	err = perf->name ? pebs_attr_copy(&perf->any, attr) : pebs_no_memory();
	if (!err)
		err = open_target(perf, &options);
	if (err)
		pebs_perf_close(perf);
	else
		*result = perf;
	return err;
}

int pebs_perf_fd(const struct pebs_perf *perf)
{
	return perf->fd;
}

const struct perf_event_attr *pebs_perf_attr(const struct pebs_perf *perf)
{
	return &perf->any.attr;
}

void pebs_perf_close(struct pebs_perf *perf)
{
	if (!perf)
		return;
	pebs_perf_unmap(perf);
	if (perf->fd >= 0)
		close(perf->fd);
	free(perf->name);
	free(perf);
}

int pebs_perf_try(struct perf_event_attr attr)
{
	struct pebs_perf *perf;
	int err;

	attr.size = sizeof(attr);
	attr.disabled = 1;
	err = pebs_perf_open(&perf, &attr, 0, -1, NULL);
	pebs_perf_close(perf);
	return err;
}
