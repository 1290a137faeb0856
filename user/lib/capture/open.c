// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens and closes a capture: picks the source, and finds or forks the tasks to sample. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/abi.h"
#include "base/capability.h"
#include "base/io.h"
#include "capture/counters.h"
#include "capture/facts.h"
#include "capture/heap.h"
#include "capture/loop.h"
#include "capture/open.h"
#include "capture/options.h"
#include "capture/scope.h"
#include "capture/sideband.h"
#include "capture/source.h"

static void close_capture(struct pebs_stream *stream);

static const struct pebs_stream_ops capture_ops = {
	.read = pebs_loop_read,
	.close = close_capture,
};

/* A capture takes a few files for each CPU, and with a pid one for each thread on each CPU. */
static void allow_enough_files(const struct pebs_capture *capture)
{
	rlim_t needed = (capture->tasks.count + capture->options.nr_pids + 1) *
			(capture->events.count + capture->counters.count + 2) *
			sysconf(_SC_NPROCESSORS_CONF);
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || needed < limit.rlim_cur / 2)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int choose_tasks(struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;
	int output = options->flags & PEBS_CAPTURE_DIVERT_STDOUT ? STDERR_FILENO : -1;
	int err;

	allow_enough_files(capture);
	err = pebs_scope_open(capture);
	if (err || !options->command)
		return err;
	err = pebs_child_fork_with(&capture->child, options->command, output, pebs_heap_environment(capture)) ?:
		      pebs_capture_watch(capture, capture->child.pidfd, NULL, 0);
	return err ?: pebs_scope_take_command(capture);
}

static int check_paranoia(void)
{
	long level;

	if (pebs_read_number("/proc/sys/kernel/perf_event_paranoid", &level) || level <= 2 ||
	    pebs_has_capability(CAP_SYS_ADMIN) || !pebs_sideband_is_forbidden())
		return 0;
	return pebs_fail(-EACCES,
			 "kernel.perf_event_paranoid is %ld, which leaves sampling to root: "
			 "use sudo, or 'sysctl kernel.perf_event_paranoid=2'",
			 level);
}

/* The command is forked before the device is opened for good, so that it never holds it. */
static int set_up(struct pebs_capture *capture)
{
	int err = pebs_options_check(&capture->options);

	err = err ?: pebs_cpus_select(&capture->cpus, capture->options.cpus);
	err = err ?: pebs_source_choose(capture);
	err = err ?: check_paranoia();
	err = err ?: pebs_heap_open(capture);
	err = err ?: pebs_loop_open(capture);
	err = err ?: choose_tasks(capture);
	if (err)
		return err;
	allow_enough_files(capture);
	/* Opening the side-band events scans the tasks again, until none is new. */
	if (capture->source->is_per_task)
		err = pebs_sideband_open(capture) ?: capture->source->open(capture);
	else
		err = capture->source->open(capture) ?: pebs_sideband_open(capture);
	err = err ?: pebs_facts_describe(capture);
	/* A caller that samples itself cannot do its work while it waits in a read. */
	if (!err && pebs_scope_has_caller(&capture->scope) && !capture->options.command)
		err = pebs_loop_start(capture);
	return err;
}

static int open_capture(struct pebs_stream **stream, const struct pebs_capture_options *options,
			bool on_exec)
{
	struct pebs_capture *capture = calloc(1, sizeof(*capture));
	char reason[1024];
	int err;

	*stream = NULL;
	if (!capture)
		return pebs_no_memory();
	capture->stream.ops = &capture_ops;
	capture->on_exec = on_exec;
	capture->epoll = capture->stop_fd = capture->timer_fd = -1;
	err = pebs_copy_in(&capture->options, sizeof(capture->options), options) ?: set_up(capture);
	if (!err) {
		*stream = &capture->stream;
		return 0;
	}
	snprintf(reason, sizeof(reason), "%s", pebs_error());
	pebs_stream_close(&capture->stream);
	return pebs_fail(err, "%s", reason);
}

int pebs_capture_open(struct pebs_stream **stream, const struct pebs_capture_options *options)
{
	return open_capture(stream, options, false);
}

int pebs_capture_open_beside(struct pebs_stream **stream, struct pebs_stream *first,
			     enum pebs_source source)
{
	const struct pebs_capture *leader = pebs_capture_of(first);
	struct pebs_capture_options options = leader->options;

	options.size = sizeof(options);
	options.source = source;
	options.command = NULL;
	options.pid = leader->pid;
	return open_capture(stream, &options, leader->on_exec);
}

struct pebs_capture *pebs_capture_of(struct pebs_stream *stream)
{
	return stream->ops == &capture_ops ? container_of(stream, struct pebs_capture, stream) :
					     NULL;
}

void pebs_capture_stop(struct pebs_stream *stream)
{
	struct pebs_capture *capture = pebs_capture_of(stream);
	int saved_errno = errno;

	if (capture)
		eventfd_write(capture->stop_fd, 1);
	errno = saved_errno;
}

int pebs_capture_stats(struct pebs_stream *stream, struct pebs_capture_stats *stats)
{
	struct pebs_capture *capture = pebs_capture_of(stream);
	int err = 0;

	if (!capture)
		return pebs_fail(-EINVAL, "this stream is no capture");
	if (capture->source_data)
		err = pebs_facts_count(capture, &capture->totals);
	return err ?: pebs_copy_out(stats, &capture->totals, sizeof(capture->totals));
}

static void close_capture(struct pebs_stream *stream)
{
	struct pebs_capture *capture = container_of(stream, struct pebs_capture, stream);
	const int files[] = { capture->epoll, capture->stop_fd, capture->timer_fd };

	pebs_loop_release(capture);
	pebs_child_close(&capture->child);
	pebs_heap_close(capture);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (files[i] >= 0)
			close(files[i]);
	for (size_t i = 0; i < capture->notes.count; i++)
		free(capture->notes.at[i]);
	pebs_sampled_free(&capture->events);
	pebs_capture_counters_free(capture);
	pebs_scope_close(&capture->scope);
	pebs_execs_free(&capture->execs);
	free(capture->notes.at);
	free(capture->tasks.at);
	free(capture->rings.at);
	free(capture->due.at);
	free(capture->batch.at);
	free(capture);
}
