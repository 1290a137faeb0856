// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs compare: holds the driver against perf_event_open, or one recording against another. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "capture-options.h"
#include "compare.h"
#include "reading.h"

#define MAX_RUNS 1000

static const char help[] =
	"usage: pebs compare [OPTIONS] -- COMMAND...\n"
	"       pebs compare [OPTIONS] FILE_A FILE_B [ELF[@ADDRESS]...]\n"
	"\n"
	"Run a command under the driver, under perf_event_open and under a plain counter, or\n"
	"read two recordings, and judge whether the profiles agree.\n"
	"The exit status is 0 for AGREE, 1 for DIFFER or a failure, and 3 for INCONCLUSIVE.\n"
	"\n"
	"  -r, --repeat N          runs of each kind; from 3, their noise is allowed for well\n"
	"      --tolerance POINTS  smaller differences in a share never count (default 1)\n"
	"      --min-percent N     hide rows below this share unless they differ (default 0.5)\n"
	"      --format FORMAT     table (default) or json\n" SYMBOL_HELP "\n"
	"With a command, dumper's options apply, but for -p, -g, --freq and --source. Mainly:\n"
	"  -e, --event EVENT       a name from 'pebs list', or perf's syntax\n"
	"  -c, --count PERIOD      events between samples (default 100003)\n"
	"  -a, --all-cpus          every task while the command runs\n"
	"  -C, --cpu CPUS          only these CPUs, such as 0,2-5\n"
	"  -m, --mmap-pages PAGES  the ring of each CPU, in pages or as a size such as 8M\n";

enum {
	OPTION_TOLERANCE = 256,
	OPTION_MIN_PERCENT,
	OPTION_FORMAT
};

static const struct option long_options[] = {
	{ "repeat", required_argument, NULL, 'r' },
	{ "tolerance", required_argument, NULL, OPTION_TOLERANCE },
	{ "min-percent", required_argument, NULL, OPTION_MIN_PERCENT },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	SYMBOL_OPTIONS,
	CAPTURE_OPTIONS,
	{},
};

struct compare_args {
	struct capture_args capture;
	struct pebs_decoder_options symbols;
	unsigned int runs; /* 0 if not given */
	double tolerance, min_percent;
	bool json;
	const char **operands; /* FILE_A, FILE_B and the ELFs */
	unsigned int nr_operands;
};

static struct pebs_comparison *running;

static void on_signal(int number)
{
	(void)number;
	pebs_comparison_stop(running); /* NOLINT(bugprone-signal-handler): it is made for this */
}

/* Every run would give the same warnings. */
static void note_once(const char *message, void *context)
{
	static char said[8192];
	size_t used = strlen(said);

	(void)context;
	if (strstr(said, message))
		return;
	snprintf(said + used, sizeof(said) - used, "%s\n", message);
	note("%s", message);
}

static void take_option(struct compare_args *args, int option)
{
	static const char *const formats[] = { "table", "json", NULL };

	if (option == 'r')
		args->runs = parse_number("-r", optarg, 1, MAX_RUNS);
	else if (option == OPTION_TOLERANCE)
		args->tolerance = parse_decimal("--tolerance", optarg, 0.001, 100);
	else if (option == OPTION_MIN_PERCENT)
		args->min_percent = parse_decimal("--min-percent", optarg, 0, 100);
	else if (option == OPTION_FORMAT)
		args->json = parse_keyword("--format", optarg, formats);
	else if (option == OPTION_SOURCE)
		usage_error("--source does not apply: both sources are used");
	else if (!symbol_option(&args->symbols, option, optarg))
		capture_option(&args->capture, option, optarg);
}

static void check_arguments(const struct compare_args *args)
{
	const struct pebs_capture_options *options = &args->capture.options;

	if (options->command && args->nr_operands)
		usage_error("give two files or a command, not both");
	if (!options->command && args->nr_operands < 2)
		usage_error("give two files, or a command after --");
	if (!options->command && (args->capture.given || args->runs))
		usage_error("-r and the capture options need a command after --");
	if (options->pid)
		usage_error("-p does not apply: a process cannot be run again");
	if (options->frequency || (options->fields & PERF_SAMPLE_CALLCHAIN))
		usage_error("--freq and -g do not apply: the driver has neither");
	if (!options->command && !strcmp(args->operands[0], "-") && !strcmp(args->operands[1], "-"))
		usage_error("only one file can be standard input");
}

/* Only "--" tells a command from two files, and options may follow the files. */
static void parse_arguments(struct compare_args *args, int argc, char **argv)
{
	int end = 1;

	while (end < argc && strcmp(argv[end], "--") != 0)
		end++;
	while (optind < end) {
		int option = next_option(end, argv, "+r:" CAPTURE_LETTERS, long_options, help);

		if (option == -1)
			args->operands[args->nr_operands++] = argv[optind++];
		else
			take_option(args, option);
	}
	capture_command(&args->capture, end < argc ? argv + end + 1 : NULL);
	put_recordings_first(args->operands, args->nr_operands);
	check_arguments(args);
	if (args->nr_operands) {
		args->symbols.elfs = args->operands + 2;
		args->symbols.nr_elfs = args->nr_operands - 2;
	}
}

static int add_runs(struct compare_report *report, struct compare_args *args)
{
	struct sigaction action = { .sa_handler = on_signal };
	int err = 0;

	report->of_command = true;
	report->labels[PEBS_SIDE_A] = "driver";
	report->labels[PEBS_SIDE_B] = "perf";
	if (args->json)
		args->capture.options.flags |= PEBS_CAPTURE_DIVERT_STDOUT;
	pebs_on_warning(note_once, NULL);
	running = report->comparison;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	for (unsigned int i = 0; i < (args->runs ?: 1) && !err; i++)
		err = pebs_comparison_run(report->comparison, &args->capture.options);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	return err;
}

static int add_files(struct compare_report *report, const struct compare_args *args)
{
	int err = 0;

	for (unsigned int side = 0; side < 2 && !err; side++) {
		struct pebs_stream *stream = open_recording(args->operands[side], &args->symbols);

		report->labels[side] = args->operands[side];
		err = pebs_comparison_add(report->comparison, side, stream);
		if (!err)
			note_gaps(stream, true, 0);
		pebs_stream_close(stream);
	}
	return err;
}

static int judge(struct compare_report *report, bool json)
{
	static const int statuses[] = {
		[PEBS_AGREE] = EXIT_SUCCESS,
		[PEBS_DIFFER] = EXIT_FAILURE,
		[PEBS_INCONCLUSIVE] = EXIT_INCONCLUSIVE,
	};

	report->verdict.size = sizeof(report->verdict);
	report->totals[0].size = report->totals[1].size = sizeof(report->totals[0]);
	if (pebs_comparison_judge(report->comparison, &report->verdict) ||
	    pebs_comparison_totals(report->comparison, PEBS_SIDE_A, &report->totals[0]) ||
	    pebs_comparison_totals(report->comparison, PEBS_SIDE_B, &report->totals[1]))
		return library_error();
	if (json)
		print_comparison_json(report);
	else
		print_comparison_table(report);
	return statuses[report->verdict.kind];
}

static int run_compare(int argc, char **argv)
{
	struct compare_args args = {
		.capture = CAPTURE_ARGS_INIT,
		.symbols.size = sizeof(args.symbols),
		.min_percent = 0.5,
	};
	struct pebs_comparison_options options = { sizeof(options), .decoder = &args.symbols };
	struct compare_report report = {};
	int err, status;

	args.operands = calloc(argc, sizeof(*args.operands));
	if (!args.operands)
		die("out of memory");
	parse_arguments(&args, argc, argv);
	options.tolerance = args.tolerance;
	report.min_percent = args.min_percent;

	err = pebs_comparison_open(&report.comparison, &options);
	if (!err)
		err = args.nr_operands ? add_files(&report, &args) : add_runs(&report, &args);
	if (err)
		status = args.nr_operands ? library_error() : options_error(err);
	else
		status = judge(&report, args.json);
	pebs_comparison_close(report.comparison);
	free(args.operands);
	return status;
}
COMMAND("compare", run_compare, "Check the driver against perf, or one recording against another");
