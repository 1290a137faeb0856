// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* dumper: records samples as text, as bare IPs or as perf.data. */
#include "capture-output.h"

static const char help[] =
	"usage: dumper [-b] [-o FILE] [OPTIONS] [-- COMMAND...]\n"
	"\n"
	"Samples every CPU until it is interrupted, or a command until that ends.\n"
	"Without -b or -o it prints a line 'CPU: HEX_IP' for each sample.\n"
	"\n"
	"  -o, --output FILE       write perf.data; '-' is standard output\n"
	"  -b, --binary            write only the 8-byte IPs, and the maps to FILE.meta\n" OUTPUT_HELP;

static const struct option options[] = {
	{ "binary", no_argument, NULL, 'b' },
	OUTPUT_OPTIONS,
	{},
};

static int run_dumper(int argc, char **argv)
{
	struct output_args args = OUTPUT_ARGS_INIT;
	struct pebs_capture_options *capture = &args.capture.options;
	bool bare = false;
	int option;

	while ((option = next_option(argc, argv, "+b" OUTPUT_LETTERS, options, help)) != -1) {
		if (option == 'b')
			bare = true;
		else
			output_option(&args, option, argv);
	}
	capture_command(&args.capture, argv + optind);

	if (bare || !args.path) {
		if (capture->fields || capture->call_graph)
			usage_error(
				"%s holds only IPs: for other fields use -o FILE%s, or 'samples'",
				bare ? "a bare file" : "the text", bare ? " without -b" : "");
		args.writing.format = bare ? PEBS_FORMAT_BARE : PEBS_FORMAT_TEXT;
		capture->flags |= PEBS_CAPTURE_PACKED;
	}
	args.path = args.path ?: "-";
	return record_capture(&args);
}
COMMAND("dumper", run_dumper, "Record samples");
