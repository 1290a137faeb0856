// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Copies a capture to its output, until it ends or the output is large enough. */
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/user.h>
#include <unistd.h>

#include "capture-output.h"

#define MAX_COMPRESSION 22
#define SIGNAL_WORD	"signal"

static struct pebs_writer *volatile current_writer;

/* An optional value may be the next word too, if that is no likely command. */
static const char *optional_limits(char **argv)
{
	const char *next = argv[optind];

	if (optarg || !next)
		return optarg;
	if (isdigit((unsigned char)*next) ? strspn(next, "0123456789.,BKkMGsmhd") != strlen(next) :
					    strcmp(next, SIGNAL_WORD) != 0)
		return NULL;
	return argv[optind++];
}

/* A list of a size, a time and "signal", which is always in force. */
static void parse_limits(const char *option, const char *list, uint64_t *bytes, uint64_t *ns)
{
	char item[32];

	if (!list)
		return;
	do {
		int length = strcspn(list, ",");

		snprintf(item, sizeof(item), "%.*s", length, list);
		if (!parse_quantity(option, item, byte_units, bytes) &&
		    !parse_quantity(option, item, time_units, ns) && strcmp(item, SIGNAL_WORD) != 0)
			usage_error(
				"%s: '%s' is neither a size (B, K, M, G) nor a time (s, m, h, d)",
				option, item);
		list += length;
	} while (*list++);
}

static bool series_option(struct pebs_writer_options *writing, int option, char **argv)
{
	switch (option) {
	case OPTION_SWITCH_OUTPUT:
		writing->flags |= PEBS_WRITER_SWITCH;
		parse_limits("--switch-output", optional_limits(argv), &writing->switch_bytes,
			     &writing->switch_ns);
		return true;
	case OPTION_OVERWRITE:
		writing->flags |= PEBS_WRITER_OVERWRITE;
		parse_limits("--overwrite", optional_limits(argv), &writing->keep_bytes,
			     &writing->keep_ns);
		return true;
	case OPTION_SWITCH_MAX_FILES:
		writing->max_files = parse_number("--switch-max-files", optarg, 1, UINT32_MAX);
		return true;
	}
	return false;
}

void output_option(struct output_args *args, int option, char **argv)
{
	switch (option) {
	case 'o':
		args->path = optarg;
		break;
	case 'q':
		args->quiet = true;
		break;
	case 'z':
		args->writing.compression =
			optarg ? parse_number("-z", optarg + (*optarg == '='), 0, MAX_COMPRESSION) :
				 1;
		break;
	case OPTION_MAX_SIZE:
		if (!parse_quantity("--max-size", optarg, byte_units, &args->max_size))
			usage_error("--max-size: '%s' is not a size (B, K, M, G)", optarg);
		break;
	case OPTION_CONTROL:
		args->control = optarg;
		args->capture.has_control = true;
		args->capture.options.flags |= PEBS_CAPTURE_NONBLOCK;
		break;
	case 'F':
	case 'G':
		capture_option(&args->capture, option == 'F' ? OPTION_FREQ : OPTION_CGROUP, optarg);
		break;
	default:
		if (!series_option(&args->writing, option, argv))
			capture_option(&args->capture, option, optarg);
	}
}

/* Also true for /dev/stdout, and for "-o FILE >FILE". */
static bool is_standard_output(const char *path)
{
	return !strcmp(path, "-") || is_same_file(path, "/proc/self/fd/1");
}

static void check_output(struct output_args *args)
{
	struct pebs_writer_options *writing = &args->writing;
	bool has_series = writing->flags & (PEBS_WRITER_SWITCH | PEBS_WRITER_OVERWRITE);
	bool is_piped = !strcmp(args->path, "-");

	if (writing->format != PEBS_FORMAT_TEXT && is_piped && isatty(STDOUT_FILENO))
		usage_error("binary data is not for a terminal: redirect it, or use -o FILE");
	if (has_series && is_piped)
		usage_error("--switch-output and --overwrite need -o FILE");
	if (writing->max_files && !has_series)
		usage_error("--switch-max-files needs --switch-output or --overwrite");
	if (writing->compression && writing->format != PEBS_FORMAT_PERF)
		usage_error("-z needs a perf.data: use -o FILE without -b, or pipe through zstd");
	if (writing->format == PEBS_FORMAT_PERF && is_piped)
		writing->format = PEBS_FORMAT_PIPE;
	if (is_standard_output(args->path) && !isatty(STDOUT_FILENO))
		args->capture.options.flags |= PEBS_CAPTURE_DIVERT_STDOUT;
}

static void switch_file(int signal)
{
	(void)signal;
	if (current_writer)
		pebs_writer_switch(current_writer);
}

static void announce_file(const char *path, void *context)
{
	(void)context;
	status_note("wrote %s", path);
}

static int open_writer(struct pebs_writer **writer, struct output_args *args,
		       struct pebs_stream *stream)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	struct pebs_writer_options *writing = &args->writing;

	/* perf's flight recorder is its rings, so there -m says how much it holds. */
	if ((writing->flags & PEBS_WRITER_OVERWRITE) && !writing->keep_bytes && !writing->keep_ns &&
	    !pebs_capture_stats(stream, &stats))
		writing->keep_bytes = args->capture.options.ring_pages * PAGE_SIZE * stats.nr_cpus;
	writing->on_file = announce_file;
	return pebs_writer_open(writer, args->path, stream, writing);
}

/* As pebs_writer_copy(). A command is obeyed between any two batches. */
static int copy_batch(struct output_args *args, struct pebs_stream *stream,
		      struct pebs_writer *writer)
{
	const void *records;
	size_t bytes;
	int result;

	if (!args->control)
		return pebs_writer_copy(writer);
	while ((result = pebs_stream_read(stream, &records, &bytes)) == -EAGAIN) {
		result = control_obey(&args->channel, stream, true);
		if (result)
			return result;
	}
	if (result <= 0)
		return result;
	return pebs_writer_add(writer, records, bytes)		   ?:
		       control_obey(&args->channel, stream, false) ?:
								     1;
}

static int copy(struct output_args *args, struct pebs_stream *stream, struct pebs_writer *writer)
{
	int result;

	current_writer = writer;
	while ((result = copy_batch(args, stream, writer)) > 0) {
		if (args->max_size && pebs_writer_bytes(writer) >= args->max_size) {
			status_note("stopping: the output has reached --max-size");
			pebs_capture_stop(stream);
			args->max_size = 0;
		}
		if (args->writing.format != PEBS_FORMAT_TEXT)
			show_capture_status(stream);
	}
	current_writer = NULL;
	status_clear();
	return result;
}

static int write_capture(struct output_args *args, struct pebs_stream *stream)
{
	struct pebs_writer *writer;
	int err;

	if (open_writer(&writer, args, stream))
		return library_error();
	err = copy(args, stream, writer);
	/* "dumper | head" has got all that it wants; a recording that is cut short has not. */
	if (err == -EPIPE && args->writing.format == PEBS_FORMAT_TEXT) {
		pebs_writer_close(writer);
		return 128 + SIGPIPE;
	}
	if (err) {
		library_error();
		pebs_writer_close(writer);
		return EXIT_FAILURE;
	}
	return pebs_writer_close(writer) ? library_error() : EXIT_SUCCESS;
}

int record_capture(struct output_args *args)
{
	struct pebs_stream *stream;
	int status;

	check_output(args);
	if (args->control)
		control_open(&args->channel, args->control);
	if (args->quiet)
		status_silence();
	handle_signal(SIGUSR2, switch_file);
	stream = open_capture(&args->capture);
	status = write_capture(args, stream);
	if (status == EXIT_SUCCESS)
		return close_capture(stream);
	abandon_capture(stream);
	return status;
}
