// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* samples: a line for each sample, live or from a recording. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "histogram.h"
#include "samples.h"

static volatile sig_atomic_t pipe_closed;

/* False if the reader has gone, or after a message. */
static bool write_out(const char *text, size_t bytes)
{
	while (bytes) {
		ssize_t written = write(STDOUT_FILENO, text, bytes);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0) {
			int cause = errno;

			status_clear();
			pipe_closed = cause == EPIPE;
			if (!pipe_closed)
				note("standard output: %s", strerror(cause));
			return false;
		}
		text += written;
		bytes -= written;
	}
	return true;
}

static int print_lines(struct pebs_lines *lines, struct pebs_stream *stream, bool is_live)
{
	/* A pager at the end of a pipe has the terminal too. */
	bool shows_status = lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0 && !isatty(STDOUT_FILENO);
	const char *text;
	size_t bytes;
	int result;

	while ((result = pebs_lines_read(lines, &text, &bytes)) > 0) {
		if (result == 2)
			lseek(STDOUT_FILENO, 0, SEEK_SET);
		if (!write_out(text, bytes))
			return EXIT_FAILURE;
		if (result == 2)
			lseek(STDOUT_FILENO, 0, SEEK_END);
		if (shows_status && is_live && !is_quiet())
			show_capture_status(stream);
		else if (shows_status && !is_live)
			show_progress(stream);
	}
	status_clear();
	if (!result && !is_live)
		note_gaps(stream, pebs_lines_samples(lines), pebs_lines_lost(lines));
	return result ? library_error() : EXIT_SUCCESS;
}

static bool can_rewind_output(void)
{
	struct stat status;

	return !fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode) && !status.st_size &&
	       !lseek(STDOUT_FILENO, 0, SEEK_CUR) && !(fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND);
}

static int show_lines(const struct samples_args *args, struct pebs_stream *stream)
{
	struct pebs_lines_options options = args->lines;
	struct pebs_lines *lines;
	int status;

	options.flags |= can_rewind_output() ? PEBS_LINES_CAN_REWIND : 0;
	if (pebs_lines_open(&lines, stream, args->fields, &args->reading.options) ||
	    pebs_lines_configure(lines, &options))
		status = library_error();
	else
		status = print_lines(lines, stream, !args->reading.nr_paths);
	pebs_lines_close(lines);
	return status;
}

static int show_histogram(const struct samples_args *args, struct pebs_stream *stream)
{
	struct view view = { .stream = stream,
			     .totals.size = sizeof(view.totals),
			     .options = args->histogram };
	bool is_live = !args->reading.nr_paths;
	int err = pebs_histogram_open(&view.histogram, stream, args->keys, &args->reading.options);

	err = err ?: pebs_histogram_configure(view.histogram, &args->histogram);
	/* A command has the keyboard. */
	err = err ?: show_top(&view, args->delay, is_live && !args->capture.options.command);
	if (!err && !is_live && !pipe_closed)
		note_gaps(stream, view.totals.samples, 0);
	pebs_histogram_close(view.histogram);
	if (pipe_closed)
		clearerr(stdout);
	return err ? library_error() : ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Unlike SIG_IGN, a handler does not pass on to the command. */
static void notice_closed_pipe(int number)
{
	(void)number;
	pipe_closed = true;
}

static struct pebs_stream *open_samples(struct samples_args *args)
{
	struct reading *reading = &args->reading;
	struct pebs_stream *stream = NULL;

	if (reading->nr_paths)
		stream = open_recordings(reading, reading->paths, reading->nr_paths);
	check_output_path(args->output, stream, reading, args->lines.format == PEBS_LINES_NPY);
	redirect_output(args->output);
	stream = stream ?: open_capture(&args->capture);
	if (is_quiet())
		pebs_on_warning(NULL, NULL);
	return stream;
}

static int run(void (*parse)(struct samples_args *args, int argc, char **argv), int argc,
	       char **argv)
{
	struct pebs_stream *stream;
	struct samples_args args;
	int status;

	parse(&args, argc, argv);
	stream = open_samples(&args);
	signal(SIGPIPE, notice_closed_pipe);
	status = args.top ? show_histogram(&args, stream) : show_lines(&args, stream);

	if (args.reading.nr_paths)
		pebs_stream_close(stream);
	else if (status || pipe_closed)
		abandon_capture(stream);
	else
		status = close_capture(stream);
	return pipe_closed ? EXIT_SUCCESS : status;
}

static int run_samples(int argc, char **argv)
{
	return run(parse_samples, argc, argv);
}
COMMAND("samples", run_samples, "Print samples with their symbols, live or from a recording");

static int run_script(int argc, char **argv)
{
	return run(parse_script, argc, argv);
}
COMMAND("script", run_script, "Print a recording's samples, with the options of perf script");

static int run_top(int argc, char **argv)
{
	return run(parse_top, argc, argv);
}
COMMAND("top", run_top, "Show where samples fall right now, with the options of perf top");
