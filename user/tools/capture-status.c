// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A running capture as the user meets it: signals, the status line and the summary. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture-options.h"

#define PATIENCE      3 /* seconds */
#define RECORDER_NICE (-10)

struct line {
	char text[512];
};

static struct pebs_stream *volatile running;
static volatile sig_atomic_t interrupted;

/* A later signal is the way out when the output is stuck. timeout(1) sends two at once. */
static void stop_running(int number)
{
	static double first;

	if (!interrupted) {
		first = status_now();
	} else if (status_now() - first > PATIENCE) {
		signal(number, SIG_DFL);
		raise(number);
	}
	interrupted = true;
	if (running)
		pebs_capture_stop(running);
}

static void let_write_fail(int signal)
{
	(void)signal;
}

void handle_signal(int signal, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };
	struct sigaction before;

	sigaction(signal, NULL, &before);
	if (signal != SIGHUP || before.sa_handler != SIG_IGN) /* respect nohup */
		sigaction(signal, &action, NULL);
}

/*
 * The rings overflow if busy tasks leave the recorder too little of a CPU. Only the privileged can
 * get ahead of them. A priority that the user chose stands, and the command keeps its own.
 */
static void get_ahead(void)
{
	if (!getpriority(PRIO_PROCESS, 0))
		setpriority(PRIO_PROCESS, 0, RECORDER_NICE);
}

/* The summary names the source, so this needs no word of its own. */
static int open_any_source(struct pebs_stream **stream, const struct capture_args *args)
{
	struct pebs_capture_options options = args->options;
	int err = pebs_capture_open(stream, &options);

	if (err != -EOPNOTSUPP || !args->may_use_perf || options.source != PEBS_SOURCE_AUTO)
		return err;
	options.source = PEBS_SOURCE_PERF;
	return pebs_capture_open(stream, &options);
}

struct pebs_stream *open_capture(const struct capture_args *args)
{
	struct pebs_stream *stream;
	int err;

	handle_signal(SIGINT, stop_running);
	handle_signal(SIGTERM, stop_running);
	handle_signal(SIGHUP, stop_running);
	handle_signal(SIGPIPE, let_write_fail);
	handle_signal(SIGXFSZ, let_write_fail);
	status_start();
	err = open_any_source(&stream, args);
	if (err)
		exit(options_error(err));
	get_ahead();
	running = stream;
	if (interrupted)
		pebs_capture_stop(stream);
	return stream;
}

bool capture_interrupted(void)
{
	return interrupted;
}

__attribute__((format(printf, 2, 3))) static void append(struct line *line, const char *format, ...)
{
	size_t used = strlen(line->text);
	va_list args;

	va_start(args, format);
	vsnprintf(line->text + used, sizeof(line->text) - used, format, args);
	va_end(args);
}

static double seconds(uint64_t ns)
{
	return ns / 1e9;
}

static double rate(const struct pebs_capture_stats *stats)
{
	return stats->duration_ns ? stats->samples / seconds(stats->duration_ns) : 0;
}

void show_capture_status(struct pebs_stream *stream)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };

	if (status_is_due() && !pebs_capture_stats(stream, &stats))
		status_show("%.0f s, %" PRIu64 " samples, %" PRIu64 " lost, %.0f samples/s",
			    seconds(stats.duration_ns), stats.samples, stats.lost, rate(&stats));
}

static void append_losses(struct line *line, const struct pebs_capture_stats *stats)
{
	const struct {
		uint64_t count;
		const char *cause;
	} causes[] = {
		{ stats->ring_full, "ring full" },
		{ stats->ambiguous, "ambiguous" },
		{ stats->malformed, "malformed" },
		{ stats->dropped, "dropped by the kernel" },
	};
	const char *separator = " (";

	append(line, ", %" PRIu64 " lost", stats->lost);
	for (size_t i = 0; i < sizeof(causes) / sizeof(*causes); i++) {
		if (!causes[i].count)
			continue;
		append(line, "%s%" PRIu64 " %s", separator, causes[i].count, causes[i].cause);
		separator = ", ";
	}
	if (stats->lost)
		append(line, ")");
}

static const char *times(uint64_t count)
{
	return count == 1 ? "time" : "times";
}

static void append_gaps(struct line *line, const struct pebs_capture_stats *stats)
{
	if (stats->gaps)
		append(line, ", %" PRIu64 " missed (hardware buffer full %" PRIu64 " %s)",
		       stats->missed, stats->gaps, times(stats->gaps));
	if (stats->throttles)
		append(line, ", paused %.3f s (%s %" PRIu64 " %s)", seconds(stats->paused_ns),
		       stats->source == PEBS_SOURCE_DRIVER ? "over budget" : "throttled",
		       stats->throttles, times(stats->throttles));
	else if (stats->paused_ns)
		append(line, ", paused %.3f s", seconds(stats->paused_ns));
	if (stats->lost_maps)
		append(line, ", %" PRIu64 " map records lost", stats->lost_maps);
}

static void show_counts(struct pebs_stream *stream)
{
	unsigned int total = 0;
	struct pebs_count *counts;
	int filled;

	while (pebs_capture_counter_name(stream, total))
		total++;
	if (!total)
		return;
	counts = keep_memory(NULL, total * sizeof(*counts));
	counts->size = sizeof(*counts);
	filled = pebs_capture_counts(stream, counts, total);
	for (int i = 0; i < filled; i++) {
		const char *name = pebs_capture_counter_name(stream, i);

		if (counts[i].state == PEBS_COUNT_VALID)
			status_note("counted %" PRIu64 " %s", counts[i].value, name);
		else
			status_note("no count of %s: %s", name,
				    counts[i].state == PEBS_COUNT_ERROR ?
					    "there was no counter for it" :
					    "it never ran");
	}
}

int close_capture(struct pebs_stream *stream)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	struct line line = { "" };

	status_clear();
	if (pebs_capture_stats(stream, &stats)) {
		library_error();
		abandon_capture(stream);
		return EXIT_FAILURE;
	}
	append(&line, "%" PRIu64 " samples", stats.samples);
	append_losses(&line, &stats);
	append_gaps(&line, &stats);
	append(&line, ", %" PRIu64 " interrupts, %.0f samples/s over %.2f s, source %s",
	       stats.interrupts, rate(&stats), seconds(stats.duration_ns),
	       pebs_stream_fact(stream, "source"));
	show_counts(stream);
	abandon_capture(stream);
	status_note("%s", line.text);
	return exit_status(stats.status);
}

void abandon_capture(struct pebs_stream *stream)
{
	status_clear();
	running = NULL;
	pebs_stream_close(stream);
}
