// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* dumper: records samples as text, as bare IPs or as perf.data. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture-options.h"

static const char help[] =
	"usage: dumper [-b] [-o FILE] [OPTIONS] [-- COMMAND...]\n"
	"\n"
	"Samples every CPU until it is interrupted, or a command until that ends.\n"
	"Without -b or -o it prints a line 'CPU: HEX_IP' for each sample.\n"
	"\n"
	"  -o, --output FILE       write perf.data; '-' is standard output\n"
	"  -b, --binary            write only the 8-byte IPs, and the maps to FILE.meta\n"
	"\n" CAPTURE_HELP;

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "binary", no_argument, NULL, 'b' },
	CAPTURE_OPTIONS,
	{},
};

struct job {
	struct capture_args args;
	const char *path;
	enum pebs_format format;
};

/* Also true for /dev/stdout, and for "-o FILE >FILE". */
static bool is_standard_output(const char *path)
{
	return !strcmp(path, "-") || is_same_file(path, "/proc/self/fd/1");
}

static void parse(struct job *job, int argc, char **argv)
{
	struct pebs_capture_options *capture = &job->args.options;
	bool bare = false;
	int option;

	while ((option = next_option(argc, argv, "+o:b" CAPTURE_LETTERS, options, help)) != -1) {
		if (option == 'o')
			job->path = optarg;
		else if (option == 'b')
			bare = true;
		else
			capture_option(&job->args, option, optarg);
	}
	capture_command(&job->args, argv + optind);

	job->format = bare ? PEBS_FORMAT_BARE : job->path ? PEBS_FORMAT_PERF : PEBS_FORMAT_TEXT;
	job->path = job->path ?: "-";
	if (job->format != PEBS_FORMAT_PERF && (capture->fields || capture->call_graph))
		usage_error("%s holds only IPs: for other fields use -o FILE%s, or 'samples'",
			    bare ? "a bare file" : "the text", bare ? " without -b" : "");
	if (job->format != PEBS_FORMAT_TEXT && !strcmp(job->path, "-") && isatty(STDOUT_FILENO))
		usage_error("binary data is not for a terminal: redirect it, or use -o FILE");
	if (job->format != PEBS_FORMAT_PERF)
		capture->flags |= PEBS_CAPTURE_PACKED;
	else if (!strcmp(job->path, "-"))
		job->format = PEBS_FORMAT_PIPE;
	if (is_standard_output(job->path) && !isatty(STDOUT_FILENO))
		capture->flags |= PEBS_CAPTURE_DIVERT_STDOUT;
}

static int record(const struct job *job, struct pebs_stream *stream)
{
	struct pebs_writer_options writing = { .size = sizeof(writing), .format = job->format };
	struct pebs_writer *writer;
	int err;

	if (pebs_writer_open(&writer, job->path, stream, &writing))
		return library_error();
	while ((err = pebs_writer_copy(writer)) > 0)
		if (job->format != PEBS_FORMAT_TEXT)
			show_capture_status(stream);
	status_clear();
	/* "dumper | head" has got all that it wants; a recording that is cut short has not. */
	if (err == -EPIPE && job->format == PEBS_FORMAT_TEXT) {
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

static int run_dumper(int argc, char **argv)
{
	struct job job = { .args = CAPTURE_ARGS_INIT };
	struct pebs_stream *stream;
	int status;

	parse(&job, argc, argv);
	stream = open_capture(&job.args);
	status = record(&job, stream);
	if (status == EXIT_SUCCESS)
		return close_capture(stream);
	abandon_capture(stream);
	return status;
}
COMMAND("dumper", run_dumper, "Record samples");
