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

/* How long a stop may go unnoticed if its signal went to another thread. */
#define STOP_CHECK_NS (NSEC_PER_SEC / 4)

struct round {
	struct pebs_comparison *comparison;
	struct pebs_capture_options options;
	struct pebs_events *sampled[2]; /* each side's events, as plain counters */
	off_t input_offset;
	/* Samples wait in an unlinked file: naming them at once would slow the command down. */
	int scratch;
	char scratch_path[32];
};

void pebs_comparison_stop(struct pebs_comparison *comparison)
{
	struct pebs_stream *capture = comparison->capture;

	comparison->stopped = true;
	if (capture)
		pebs_capture_stop(capture);
}

static int open_scratch(struct round *round)
{
	round->scratch = pebs_open_temporary("keep a recording");
	if (round->scratch < 0)
		return round->scratch;
	snprintf(round->scratch_path, sizeof(round->scratch_path), "/proc/self/fd/%d",
		 round->scratch);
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

static int record(struct round *round, struct pebs_stream *capture)
{
	struct pebs_writer *writer;
	int err = pebs_writer_open(&writer, round->scratch_path, capture, NULL), closing;

	if (err)
		return err;
	round->comparison->capture = capture;
	if (round->comparison->stopped)
		pebs_capture_stop(capture);
	while ((err = pebs_writer_copy(writer)) > 0)
		;
	round->comparison->capture = NULL;
	closing = pebs_writer_close(writer);
	return err ?: closing;
}

static int sample(struct round *round, unsigned int side)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	struct pebs_stream *stream;
	int err;

	round->options.source = side == PEBS_SIDE_A ? PEBS_SOURCE_DRIVER : PEBS_SOURCE_PERF;
	err = pebs_capture_open(&stream, &round->options);
	if (err)
		return pebs_fail(err, "cannot sample through %s: %s",
				 side == PEBS_SIDE_A ? "the driver" : "perf", pebs_error());
	err = record(round, stream);
	err = err ?: pebs_capture_stats(stream, &stats);
	err = err ?: pebs_capture_plain_events(stream, &round->sampled[side]);
	pebs_stream_close(stream);
	err = err ?: finish_command(round, stats.status);
	err = err ?: pebs_file_open(&stream, round->scratch_path, NULL);
	if (err)
		return err;
	err = pebs_comparison_add_run(round->comparison, side, stream, &stats);
	pebs_stream_close(stream);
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

/* The driver keeps perf's counters out while it samples, so counting takes a run of its own. */
static int count(struct round *round)
{
	uint32_t flags = round->options.flags;
	struct pebs_counters_options options = {
		.size = sizeof(options),
		.flags = (flags & PEBS_CAPTURE_ALL_TASKS ? PEBS_COUNTERS_ALL_TASKS : 0) |
			 (flags & PEBS_CAPTURE_DIVERT_STDOUT ? PEBS_COUNTERS_DIVERT_STDOUT : 0),
		.command = round->options.command,
		.cpus = round->options.cpus,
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

int pebs_comparison_run(struct pebs_comparison *comparison,
			const struct pebs_capture_options *capture)
{
	struct round round = {
		.comparison = comparison,
		.input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR),
	};
	int err = pebs_copy_in(&round.options, sizeof(round.options), capture);

	if (err)
		return err;
	if (!round.options.command || round.options.pid)
		return pebs_fail(-EINVAL, "a comparison needs a command that it can run again");
	err = open_scratch(&round);
	if (err)
		return err;
	err = sample(&round, PEBS_SIDE_A);
	err = err ?: sample(&round, PEBS_SIDE_B);
	err = err ?: check_same_event(&round);
	err = err ?: count(&round);
	pebs_events_free(round.sampled[PEBS_SIDE_A]);
	pebs_events_free(round.sampled[PEBS_SIDE_B]);
	close(round.scratch);
	return err;
}
