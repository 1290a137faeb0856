// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs record: dumper with the defaults and the letters of perf record. */
#include "capture-output.h"

static const char help[] =
	"usage: pebs record [OPTIONS] [[--] COMMAND...]\n"
	"\n"
	"Samples a command, or every CPU until it is interrupted, into perf.data.\n"
	"What the driver cannot do, such as cpu-clock, is done through perf.\n"
	"\n"
	"  -o, --output FILE       instead of perf.data; the one before becomes FILE.old\n"
	"  -b, --branch-any        the same as -j any\n"
	"  -T, --timestamp         always so\n"
	"      --sample-cpu        always so\n"
	"  -N, --no-buildid-cache  always so\n" OUTPUT_HELP;

static const struct option options[] = {
	{ "branch-any", no_argument, NULL, 'b' },
	{ "timestamp", no_argument, NULL, 'T' },
	{ "sample-cpu", no_argument, NULL, 'T' },
	{ "no-buildid-cache", no_argument, NULL, 'N' },
	OUTPUT_OPTIONS,
	{},
};

static int run_record(int argc, char **argv)
{
	struct output_args args = OUTPUT_ARGS_INIT;
	int option;

	while ((option = next_option(argc, argv, "+bTN" OUTPUT_LETTERS, options, help)) != -1) {
		if (option == 'b')
			capture_option(&args.capture, 'j', "any");
		else if (option != 'T' && option != 'N')
			output_option(&args, option, argv);
	}
	capture_command(&args.capture, argv + optind);
	args.capture.may_use_perf = true;
	args.writing.flags |= PEBS_WRITER_KEEP_OLD;
	args.path = args.path ?: "perf.data";
	return record_capture(&args);
}
COMMAND("record", run_record, "Record samples into perf.data, as perf record does");
