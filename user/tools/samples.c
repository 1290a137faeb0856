// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* samples: a line for each sample, live or from a recording. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture-options.h"
#include "histogram.h"
#include "reading.h"

/* Every sample has these. */
#define BASIC_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

static const char help[] =
	"usage: samples [OPTIONS] [ELF...] [-- COMMAND...]\n"
	"       samples [OPTIONS] -i FILE [ELF[@LOAD_ADDRESS]...]\n"
	"\n"
	"Print each sample with its symbol and offset, in order of time: live, or from a recording.\n"
	"\n"
	"  -i, --input FILE        a bare file, dumper's text or a perf.data; - for standard input\n"
	"  -F, --fields FIELDS     a list of the fields below; or +FIELD and -FIELD, to change the default\n"
	"      --top               show a histogram instead, refreshed each second\n"
	"  -s, --by KEYS           its keys, as for histogram (default sym,dso)\n" SYMBOL_HELP
	"  -h, --help              show this text\n"
	"\n" CAPTURE_HELP;

enum {
	OPTION_TOP = 256
};

struct arguments {
	const char *input, *fields, *keys;
	bool top;
	struct capture_args capture;
	struct pebs_decoder_options symbols;
};

static volatile sig_atomic_t pipe_closed;

static void parse_options(struct arguments *args, int argc, char **argv)
{
	static const struct option options[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "fields", required_argument, NULL, 'F' },
		{ "top", no_argument, NULL, OPTION_TOP },
		{ "by", required_argument, NULL, 's' },
		SYMBOL_OPTIONS,
		CAPTURE_OPTIONS,
		{},
	};
	const char *all_help = help_with_names(help, true);
	int option;

	while ((option = next_option(argc, argv, "i:F:s:" CAPTURE_LETTERS, options, all_help)) !=
	       -1) {
		if (option == 'i')
			args->input = optarg;
		else if (option == 'F')
			args->fields = optarg;
		else if (option == 's')
			args->keys = optarg;
		else if (option == OPTION_TOP)
			args->top = true;
		else if (!symbol_option(&args->symbols, option, optarg))
			capture_option(&args->capture, option, optarg);
	}
	args->symbols.elfs = (const char *const *)argv + optind;
	args->symbols.nr_elfs = argc - optind;
}

/* Has a capture record whatever is to be shown. */
static void ask_for_fields(struct arguments *args)
{
	uint32_t flags = 0;
	uint64_t fields;

	if (args->top && args->fields)
		usage_error("--top takes --by, not -F");
	if (!args->top && args->keys)
		usage_error("--by needs --top");
	args->keys = args->keys ?: "sym,dso";
	if (args->top && pebs_histogram_needs(args->keys, &fields))
		usage_error("--by: %s", pebs_error());
	if (!args->top && pebs_lines_needs(args->fields, &fields, &flags))
		usage_error("-F: %s", pebs_error());
	args->capture.options.fields |= fields & ~BASIC_FIELDS;
	args->capture.options.flags |= flags;
}

static void parse_arguments(struct arguments *args, int argc, char **argv)
{
	int before_command = 1;

	while (before_command < argc && strcmp(argv[before_command], "--") != 0)
		before_command++;
	parse_options(args, before_command, argv);
	capture_command(&args->capture, before_command < argc ? argv + before_command + 1 : NULL);
	if (args->input && args->capture.given)
		usage_error("-i reads a recording, so it takes no command or capture options");
	ask_for_fields(args);
}

/* A recording or a command in an ELF's place must not start a capture of the whole machine. */
static void check_elf(const char *path)
{
	if (pebs_file_is_program(path))
		return;
	if (access(path, R_OK))
		die("%s: %s (a command goes after --)", path, strerror(errno));
	die("%s is not an ELF file (a recording goes after -i, a command after --)", path);
}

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
	bool has_samples = false;
	const char *text;
	size_t bytes;
	int result;

	while ((result = pebs_lines_read(lines, &text, &bytes)) > 0) {
		if (!write_out(text, bytes))
			return EXIT_FAILURE;
		has_samples |= bytes > 0;
		if (shows_status && is_live)
			show_capture_status(stream);
		else if (shows_status)
			show_progress(stream);
	}
	status_clear();
	if (!result && !is_live)
		note_gaps(stream, has_samples, pebs_lines_lost(lines));
	return result ? library_error() : EXIT_SUCCESS;
}

static int show_lines(const struct arguments *args, struct pebs_stream *stream)
{
	struct pebs_lines *lines;
	int status;

	if (pebs_lines_open(&lines, stream, args->fields, &args->symbols))
		return library_error();
	status = print_lines(lines, stream, !args->input);
	pebs_lines_close(lines);
	return status;
}

static int show_histogram(const struct arguments *args, struct pebs_stream *stream)
{
	struct view view = { .stream = stream, .totals.size = sizeof(view.totals) };
	int err = pebs_histogram_open(&view.histogram, stream, args->keys, &args->symbols);

	err = err ?: show_top(&view);
	if (!err && args->input && !pipe_closed)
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

static int run_samples(int argc, char **argv)
{
	struct arguments args = { .capture = CAPTURE_ARGS_INIT,
				  .symbols.size = sizeof(args.symbols) };
	struct pebs_stream *stream;
	int status;

	parse_arguments(&args, argc, argv);
	for (size_t i = 0; !args.input && i < args.symbols.nr_elfs; i++)
		check_elf(args.symbols.elfs[i]);
	stream = args.input ? open_recording(args.input, &args.symbols) :
			      open_capture(&args.capture);
	signal(SIGPIPE, notice_closed_pipe);
	status = args.top ? show_histogram(&args, stream) : show_lines(&args, stream);

	if (args.input)
		pebs_stream_close(stream);
	else if (status || pipe_closed)
		abandon_capture(stream);
	else
		status = close_capture(stream);
	return pipe_closed ? EXIT_SUCCESS : status;
}
COMMAND("samples", run_samples, "Print samples with their symbols, live or from a recording");
