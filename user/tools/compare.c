// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs compare: holds the driver against perf_event_open, or one recording against another. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "capture-options.h"
#include "compare.h"
#include "sides.h"

#define MAX_RUNS 1000

static const char help[] =
	"usage: pebs compare [OPTIONS] -- COMMAND...\n"
	"       pebs compare [OPTIONS] FILE_A FILE_B [ELF[@ADDRESS]...]\n"
	"       pebs compare [OPTIONS] FILE_A... --against FILE_B... [ELF[@ADDRESS]...]\n"
	"\n"
	"Run a command under the driver, under perf_event_open and under a plain counter, or\n"
	"read two recordings, and judge whether the profiles agree.\n"
	"The exit status is 0 for AGREE, 1 for DIFFER or a failure, and 3 for INCONCLUSIVE.\n"
	"\n"
	"  -r, --repeat N          runs of each kind; from 3, their noise is allowed for well\n"
	"      --together          sample one run through both at once, free of that noise\n"
	"      --tolerance POINTS  smaller differences in a share never count (default 1)\n"
	"      --min-percent N     hide rows below this share unless they differ (default 0.5)\n"
	"      --format FORMAT     table (default) or json\n" SIDES_HELP READING_HELP
	"\n" FILTER_HELP "\n"
	"With a command, dumper's options apply instead of -c, -C, -d, -e, --pid and --time, but\n"
	"for -p, -t, --counter, --cpu-share and --source. Mainly:\n"
	"  -e, --event EVENT       a name from 'pebs list', or perf's syntax\n"
	"  -c, --count PERIOD      events between samples (default 100003)\n"
	"  -a, --all-cpus          every task while the command runs\n"
	"  -C, --cpu CPUS          only these CPUs, such as 0,2-5\n"
	"  -m, --mmap-pages PAGES  the ring of each CPU, in pages or as a size such as 8M\n";

enum {
	OPTION_TOLERANCE = 256,
	OPTION_MIN_PERCENT,
	OPTION_FORMAT,
	OPTION_TOGETHER,
};

/* clang-format off */
#define COMPARE_OPTIONS							\
	{ "repeat", required_argument, NULL, 'r' },			\
	{ "together", no_argument, NULL, OPTION_TOGETHER },		\
	{ "tolerance", required_argument, NULL, OPTION_TOLERANCE },	\
	{ "min-percent", required_argument, NULL, OPTION_MIN_PERCENT },	\
	{ "format", required_argument, NULL, OPTION_FORMAT }
/* clang-format on */

static const struct option file_options[] = {
	COMPARE_OPTIONS,
	SIDES_OPTIONS,
	READING_OPTIONS,
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "count", required_argument, NULL, 'm' },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{},
};
static const struct option command_options[] = {
	COMPARE_OPTIONS,
	NO_CAPTURE_READING_OPTIONS,
	CAPTURE_OPTIONS,
	{},
};

struct compare_args {
	struct capture_args capture;
	struct sides sides;
	bool of_command, together;
	unsigned int runs; /* 0 if not given */
	double tolerance, min_percent;
	bool json;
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
	if (is_quiet() || strstr(said, message))
		return;
	snprintf(said + used, sizeof(said) - used, "%s\n", message);
	note("%s", message);
}

static void take_option(struct compare_args *args, int option)
{
	static const char *const formats[] = { "table", "json", NULL };

	if (option == 'r')
		args->runs = parse_number("-r", optarg, 1, MAX_RUNS);
	else if (option == OPTION_TOGETHER)
		args->together = true;
	else if (option == OPTION_TOLERANCE)
		args->tolerance = parse_decimal("--tolerance", optarg, 0.001, 100);
	else if (option == OPTION_MIN_PERCENT)
		args->min_percent = parse_decimal("--min-percent", optarg, 0, 100);
	else if (option == OPTION_FORMAT)
		args->json = parse_keyword("--format", optarg, formats);
	else if (option == OPTION_SOURCE)
		usage_error("--source does not apply: both sources are used");
	else if (!args->of_command && (option == 'a' || option == 'm'))
		args->capture.given = true;
	else if (!args->of_command || !capture_option(&args->capture, option, optarg))
		sides_option(&args->sides, option, optarg);
}

static void check_command(const struct compare_args *args)
{
	const struct pebs_capture_options *options = &args->capture.options;

	if (args->sides.count || args->sides.nr_programs)
		usage_error("give two files or a command, not both");
	if (options->pid)
		usage_error("%s does not apply: a process cannot be run again",
			    options->flags & PEBS_CAPTURE_THREADS ? "-t" : "-p");
	if (options->cpu_share_ppm)
		usage_error("--cpu-share does not apply: perf lacks it");
	if (options->counters)
		usage_error("--counter does not apply: use dumper or pebs stat");
	if (args->together && (options->flags & PEBS_CAPTURE_NO_SHARE))
		usage_error("--together shares the PMU: drop --no-share");
	if (args->sides.reading.times)
		usage_error("--time does not apply to a command");
}

static void check_files(const struct compare_args *args)
{
	if (args->sides.count < 2 && args->sides.reading.nr_paths > 2)
		usage_error("put --against between the recordings of the two sides");
	if (args->sides.count < 2)
		usage_error("give two files, or a command after --");
	if (args->together)
		usage_error("--together needs a command after --");
	if (args->runs || args->capture.given)
		usage_error("-r and the capture options need a command after --");
}

/* Only "--" tells a command from files, and so what -c, -C, -d and -e mean. */
static void parse_arguments(struct compare_args *args, int argc, char **argv)
{
	const char *letters = "-r:am:" READING_LETTERS;
	const struct option *options = file_options;
	int end = 1, option;

	while (end < argc && strcmp(argv[end], "--") != 0)
		end++;
	args->of_command = end + 1 < argc;
	if (args->of_command) {
		letters = "-r:qS:" CAPTURE_LETTERS;
		options = command_options;
	}
	while ((option = next_option(end, argv, letters, options, help)) != -1)
		take_option(args, option);
	sides_split(&args->sides, "");
	if (args->of_command) {
		capture_command(&args->capture, argv + end + 1);
		check_command(args);
	} else {
		check_files(args);
	}
}

static int add_runs(struct compare_report *report, struct compare_args *args)
{
	struct sigaction action = { .sa_handler = on_signal };
	int err = 0;

	report->of_command = true;
	report->together = args->together;
	report->labels[PEBS_SIDE_A] = "driver";
	report->labels[PEBS_SIDE_B] = "perf";
	if (args->json)
		args->capture.options.flags |= PEBS_CAPTURE_DIVERT_STDOUT;
	pebs_on_warning(note_once, NULL);
	running = report->comparison;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	for (unsigned int i = 0; i < (args->runs ?: 1) && !err; i++)
		err = (args->together ? pebs_comparison_run_together : pebs_comparison_run)(
			report->comparison, &args->capture.options);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	return err;
}

/* @symbols are the comparison's. Each side has its own, for a --time that is given in percent. */
static int add_files(struct compare_report *report, struct sides *sides,
		     struct pebs_decoder_options *symbols)
{
	int err = 0;

	for (unsigned int side = 0; side < 2 && !err; side++) {
		struct pebs_comparison_totals totals = { .size = sizeof(totals) };
		struct pebs_stream *stream = side_open(&sides->at[side]);

		report->labels[side] = sides->at[side].title;
		*symbols = sides->at[side].reading.options;
		err = pebs_comparison_add(report->comparison, side, stream);
		err = err ?: pebs_comparison_totals(report->comparison, side, &totals);
		if (!err)
			note_gaps(stream, totals.samples, 0);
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
		.sides.reading = READING_INIT,
		.min_percent = 0.5,
	};
	struct pebs_decoder_options symbols;
	struct pebs_comparison_options options = { sizeof(options), .decoder = &symbols };
	struct compare_report report = {};
	int err, status;

	parse_arguments(&args, argc, argv);
	symbols = args.sides.reading.options;
	options.tolerance = args.tolerance;
	report.min_percent = args.min_percent;

	err = pebs_comparison_open(&report.comparison, &options);
	if (!err)
		err = args.of_command ? add_runs(&report, &args) :
					add_files(&report, &args.sides, &symbols);
	if (err)
		status = args.of_command ? options_error(err) : library_error();
	else
		status = judge(&report, args.json);
	pebs_comparison_close(report.comparison);
	sides_release(&args.sides);
	return status;
}
COMMAND("compare", run_compare, "Check the driver against perf, or one recording against another");
