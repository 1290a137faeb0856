// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs a command under the driver, under perf_event_open and under a plain counter. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/abi.h"
#include "base/error.h"
#include "base/io.h"
#include "base/time.h"
#include "base/util.h"
#include "compare/comparison.h"
#include "compare/together.h"

/* How long a stop may go unnoticed if its signal went to another thread. */
#define STOP_CHECK_NS (NSEC_PER_SEC / 4)

/* Samples wait in an unlinked file: naming them at once would slow the command down. */
struct scratch {
	int fd;
	char path[32];
};

struct round {
	struct pebs_comparison *comparison;
	struct pebs_capture_options options;
	struct pebs_events *sampled[2]; /* each side's events, as plain counters */
	off_t input_offset;
	struct scratch scratch[2];
};

void pebs_comparison_stop(struct pebs_comparison *comparison)
{
	struct pebs_stream *capture = comparison->capture;

	comparison->stopped = true;
	if (capture)
		pebs_capture_stop(capture);
}

static int open_scratch(struct scratch *scratch)
{
	scratch->fd = pebs_open_temporary("keep a recording");
	if (scratch->fd < 0)
		return scratch->fd;
	snprintf(scratch->path, sizeof(scratch->path), "/proc/self/fd/%d", scratch->fd);
	return 0;
}

static int finish_command(const struct round *round, int status)
{
	const char *name = round->options.command[0];

	if (round->input_offset >= 0)
		lseek(STDIN_FILENO, round->input_offset, SEEK_SET);
	if (round->comparison->stopped)
		return pebs_fail(-EINTR, "interrupted");
	if (WIFSIGNALED(status))
		return pebs_fail(-ECANCELED, "%s: %s, so there is no verdict", name,
				 strsignal(WTERMSIG(status)));
	if (status)
		return pebs_fail(-ECANCELED, "%s exited with status %d, so there is no verdict",
				 name, WEXITSTATUS(status));
	return 0;
}

static void let_stop(struct pebs_comparison *comparison, struct pebs_stream *capture)
{
	comparison->capture = capture;
	if (capture && comparison->stopped)
		pebs_capture_stop(capture);
}

static int record(struct round *round, unsigned int side, struct pebs_stream *capture)
{
	struct pebs_writer *writer;
	int err = pebs_writer_open(&writer, round->scratch[side].path, capture, NULL), closing;

	if (err)
		return err;
	let_stop(round->comparison, capture);
	while ((err = pebs_writer_copy(writer)) > 0)
		;
	let_stop(round->comparison, NULL);
	closing = pebs_writer_close(writer);
	return err ?: closing;
}

static int record_together(struct round *round, struct pebs_stream *const captures[2])
{
	struct pebs_writer *writers[2];
	int opened = 0, err = 0;

	while (opened < 2 && !err) {
		err = pebs_writer_open(&writers[opened], round->scratch[opened].path,
				       captures[opened], NULL);
		opened += !err;
	}
	let_stop(round->comparison, captures[PEBS_SIDE_A]);
	err = err ?: pebs_together_copy(captures, writers);
	let_stop(round->comparison, NULL);
	while (opened--) {
		int closing = pebs_writer_close(writers[opened]);

		err = err ?: closing;
	}
	return err;
}

/* Adds what has been recorded from @capture, which has ended. */
static int add_run(struct round *round, unsigned int side, struct pebs_stream *capture)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	struct pebs_stream *recording;
	int err = pebs_capture_stats(capture, &stats);

	err = err ?: pebs_capture_plain_events(capture, &round->sampled[side]);
	err = err ?: finish_command(round, stats.status);
	err = err ?: pebs_file_open(&recording, round->scratch[side].path, NULL);
	if (err)
		return err;
	err = pebs_comparison_add_run(round->comparison, side, recording, &stats);
	pebs_stream_close(recording);
	if (!err && ftruncate(round->scratch[side].fd, 0))
		return pebs_fail_errno("cannot drop a recording");
	return err;
}

static int sample(struct round *round, unsigned int side)
{
	struct pebs_stream *capture;
	int err;

	round->options.source = side == PEBS_SIDE_A ? PEBS_SOURCE_DRIVER : PEBS_SOURCE_PERF;
	err = pebs_capture_open(&capture, &round->options);
	if (err)
		return pebs_fail(err, "cannot sample through %s: %s",
				 side == PEBS_SIDE_A ? "the driver" : "perf", pebs_error());
	err = record(round, side, capture) ?: add_run(round, side, capture);
	pebs_stream_close(capture);
	return err;
}

/* Left to choose, each source takes the best event that it can. */
static int check_same_event(const struct round *round)
{
	const char *driver = pebs_events_name(round->sampled[PEBS_SIDE_A], 0);
	const char *perf = pebs_events_name(round->sampled[PEBS_SIDE_B], 0);

	if (strcmp(driver, perf) != 0)
		return pebs_fail(-EINVAL, "the driver sampled %s, but perf %s: name an event",
				 driver, perf);
	return 0;
}

/* Raw counts: an event of one core type waits, without missing anything, on the other. */
static int add_count(struct round *round, struct pebs_counters *counters)
{
	unsigned int nr_events = pebs_events_count(round->sampled[PEBS_SIDE_B]);
	struct pebs_count *counts = calloc(nr_events, sizeof(*counts));
	int got;

	if (!counts)
		return pebs_no_memory();
	counts->size = sizeof(*counts);
	got = pebs_counters_read(counters, -1, counts, nr_events);
	for (int i = 0; i < got; i++)
		round->comparison->plain_count += counts[i].raw;
	free(counts);
	return MIN(got, 0);
}

static int wait_for_command(struct round *round, struct pebs_counters *counters, int *status)
{
	uint64_t limit = round->options.duration_ns ?: UINT64_MAX;
	int ended = 0;

	while (!ended && !round->comparison->stopped) {
		uint64_t elapsed = pebs_counters_elapsed(counters);

		if (elapsed >= limit)
			break;
		ended = pebs_counters_wait(counters, MIN(limit - elapsed, STOP_CHECK_NS), status);
	}
	return MIN(ended, 0);
}

/* A run of its own also shows how long the command takes without sampling. */
static int count(struct round *round)
{
	uint32_t flags = round->options.flags;
	struct pebs_counters_options options = {
		.size = sizeof(options),
		.flags = (flags & PEBS_CAPTURE_ALL_TASKS ? PEBS_COUNTERS_ALL_TASKS : 0) |
			 (flags & PEBS_CAPTURE_DIVERT_STDOUT ? PEBS_COUNTERS_DIVERT_STDOUT : 0),
		.command = round->options.command,
		.cpus = round->options.cpus,
		.cgroup = round->options.cgroup,
	};
	struct pebs_counters *counters;
	int status = 0, err;

	if (pebs_counters_start(&counters, round->sampled[PEBS_SIDE_B], &options)) {
		pebs_warn("there is no plain count: %s", pebs_error());
		return 0;
	}
	err = wait_for_command(round, counters, &status) ?: add_count(round, counters);
	round->comparison->plain_duration_ns += pebs_counters_elapsed(counters);
	round->comparison->plain_runs++;
	pebs_counters_close(counters);
	return err ?: finish_command(round, status);
}

static int run_in_turn(struct round *round)
{
	int err = sample(round, PEBS_SIDE_A) ?: sample(round, PEBS_SIDE_B);

	return err ?: check_same_event(round) ?: count(round);
}

static int run_together(struct round *round)
{
	struct pebs_stream *captures[2] = {};
	int err = pebs_together_open(captures, round->options) ?: record_together(round, captures);

	for (unsigned int side = 0; side < 2; side++) {
		err = err ?: add_run(round, side, captures[side]);
		pebs_stream_close(captures[side]);
	}
	return err ?: check_same_event(round);
}

static int run_round(struct pebs_comparison *comparison, const struct pebs_capture_options *capture,
		     int (*run)(struct round *round))
{
	struct round round = {
		.comparison = comparison,
		.input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR),
		.scratch = { { .fd = -1 }, { .fd = -1 } },
	};
	int err = pebs_copy_in(&round.options, sizeof(round.options), capture);

	if (err)
		return err;
	if (!round.options.command || round.options.pid || round.options.nr_pids)
		return pebs_fail(-EINVAL, "a comparison needs a command that it can run again");
	if (round.options.flags & (PEBS_CAPTURE_PAUSED | PEBS_CAPTURE_NONBLOCK))
		return pebs_fail(-EINVAL, "a comparison controls its captures by itself");
	err = open_scratch(&round.scratch[0]) ?: open_scratch(&round.scratch[1]) ?: run(&round);
	for (unsigned int side = 0; side < 2; side++) {
		pebs_events_free(round.sampled[side]);
		if (round.scratch[side].fd >= 0)
			close(round.scratch[side].fd);
	}
	return err;
}

int pebs_comparison_run(struct pebs_comparison *comparison,
			const struct pebs_capture_options *capture)
{
	return run_round(comparison, capture, run_in_turn);
}

int pebs_comparison_run_together(struct pebs_comparison *comparison,
				 const struct pebs_capture_options *capture)
{
	return run_round(comparison, capture, run_together);
}
