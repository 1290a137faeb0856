// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs export: a recording's call stacks, in the formats of other profilers' viewers. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "reading.h"

static const char help[] =
	"usage: pebs export [OPTIONS] [FILE...] [ELF[@LOAD_ADDRESS]...]\n"
	"\n"
	"Write the call stacks of a recording for other tools. The default FILE is perf.data.\n"
	"\n"
	"      --format FORMAT     folded (default), for flamegraph.pl and speedscope; or pprof\n"
	"  -o, --output OUT        write to OUT instead of standard output\n" READING_HELP
	"  -h, --help              show this text\n"
	"\n" FILTER_HELP "\n"
	"  pebs export perf.data | flamegraph.pl >flames.svg\n"
	"  pebs export --format pprof -o app.pb.gz perf.data && go tool pprof -top app.pb.gz\n";

enum {
	OPTION_FORMAT = 256
};

struct arguments {
	enum pebs_export_format format;
	const char *output;
	struct reading reading;
};

static void parse_arguments(struct arguments *args, int argc, char **argv)
{
	static const char *const formats[] = { "folded", "pprof", NULL };
	static const struct option options[] = {
		{ "format", required_argument, NULL, OPTION_FORMAT },
		{ "output", required_argument, NULL, 'o' },
		READING_OPTIONS,
		{},
	};
	int option;

	while ((option = next_option(argc, argv, "o:" READING_LETTERS, options, help)) != -1) {
		if (option == OPTION_FORMAT)
			args->format = parse_keyword("--format", optarg, formats);
		else if (option == 'o')
			args->output = optarg;
		else
			reading_option(&args->reading, option, optarg);
	}
	reading_operands(&args->reading, argc - optind, argv + optind, DEFAULT_RECORDING);
}

static int convert(struct pebs_export *profile, const struct pebs_stream *stream,
		   const char *output)
{
	int result;

	while ((result = pebs_export_read(profile)) > 0)
		show_progress(stream);
	status_clear();
	if (result)
		return result;
	note_gaps(stream, pebs_export_samples(profile), pebs_export_lost(profile));
	redirect_output(output);
	signal(SIGPIPE, SIG_IGN);
	result = pebs_export_write(profile, stdout);
	/* The caller tells of a failure; and a reader that has gone is none. */
	clearerr(stdout);
	return result == -EPIPE ? 0 : result;
}

static int run_export(int argc, char **argv)
{
	struct arguments args = { PEBS_EXPORT_FOLDED, "-", READING_INIT };
	struct pebs_export *profile;
	struct pebs_stream *stream;
	int err, status;

	parse_arguments(&args, argc, argv);
	stream = open_recordings(&args.reading, args.reading.paths, args.reading.nr_paths);
	check_output_path(args.output, stream, &args.reading, args.format == PEBS_EXPORT_PPROF);
	err = pebs_export_open(&profile, stream, args.format, &args.reading.options);
	status = err || convert(profile, stream, args.output) ? library_error() : EXIT_SUCCESS;
	pebs_export_close(profile);
	pebs_stream_close(stream);
	return status;
}
COMMAND("export", run_export, "Write a recording's call stacks for flame graphs or pprof");
