// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* histogram: where the samples of a recording fell. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "histogram.h"
#include "reading.h"

/* A flat profile should not give an empty table. */
#define DEFAULT_MIN_ROWS 10

static const char help[] =
	"usage: histogram [OPTIONS] [FILE...] [ELF[@LOAD_ADDRESS]...]\n"
	"\n"
	"Count the samples of a recording, the hottest first. FILE is a bare file, dumper's text or a\n"
	"perf.data, plain or compressed, or - for standard input. The default is perf.data.\n"
	"\n"
	"  -s, --by KEYS           a list of the keys below (default sym); those of memory add latencies\n"
	"      --min-percent N     leave out smaller rows (default 0.5 for a table, else 0)\n"
	"      --format FORMAT     table (default), tsv or json\n"
	"      --children          add to each function what it calls, as the call stacks show\n"
	"      --callers FUNCTION  count who calls FUNCTION; with --children, at any distance\n"
	"      --rank BY           period (default), or latency for the total latency of memory accesses\n"
	"      --percentage OF     with filters: absolute (default), of all; or relative, of what passes\n" READING_HELP
	"  -h, --help              show this text\n"
	"\n" FILTER_HELP "\n"
	"ELF arguments are needed only for files that have moved, or a bare file without FILE.meta.\n"
	"\n"
	"  histogram s.bin\n"
	"  histogram --by comm,dso perf.data\n"
	"  dumper -d -e mem-loads -o - -- ./app | histogram --by data,level -\n";

enum {
	OPTION_MIN_PERCENT = 256,
	OPTION_FORMAT,
	OPTION_PERCENTAGE,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_CALLERS,
	OPTION_RANK,
	OPTION_AS_EVER,
};
enum {
	FORMAT_TABLE,
	FORMAT_TSV,
	FORMAT_JSON
};

struct arguments {
	const char *keys;
	int format;
	double min_percent; /* negative for the default */
	struct pebs_histogram_options options;
	struct reading reading;
};

static void set_flag(struct arguments *args, uint32_t flag, bool is_set)
{
	args->options.flags = (args->options.flags & ~flag) | (is_set ? flag : 0);
}

static void take_option(struct arguments *args, int option, const char *value)
{
	static const char *const formats[] = { "table", "tsv", "json", NULL };
	static const char *const percentages[] = { "absolute", "relative", NULL };
	static const char *const ranks[] = { "period", "latency", NULL };

	if (option == 's')
		args->keys = value;
	else if (option == OPTION_MIN_PERCENT)
		args->min_percent = parse_decimal("--min-percent", value, 0, 100);
	else if (option == OPTION_FORMAT)
		args->format = parse_keyword("--format", value, formats);
	else if (option == OPTION_PERCENTAGE)
		set_flag(args, PEBS_HISTOGRAM_RELATIVE,
			 parse_keyword("--percentage", value, percentages));
	else if (option == OPTION_RANK)
		set_flag(args, PEBS_HISTOGRAM_BY_LATENCY, parse_keyword("--rank", value, ranks));
	else if (option == OPTION_CHILDREN || option == OPTION_NO_CHILDREN)
		set_flag(args, PEBS_HISTOGRAM_CHILDREN, option == OPTION_CHILDREN);
	else if (option == OPTION_CALLERS)
		args->options.callers_of = value;
	else
		reading_option(&args->reading, option, value);
}

static void parse_arguments(struct arguments *args, int argc, char **argv)
{
	static const struct option options[] = {
		{ "by", required_argument, NULL, 's' },
		{ "min-percent", required_argument, NULL, OPTION_MIN_PERCENT },
		{ "format", required_argument, NULL, OPTION_FORMAT },
		{ "children", no_argument, NULL, OPTION_CHILDREN },
		{ "callers", required_argument, NULL, OPTION_CALLERS },
		{ "rank", required_argument, NULL, OPTION_RANK },
		{ "percentage", required_argument, NULL, OPTION_PERCENTAGE },
		READING_OPTIONS,
		/* What a user of perf report types. */
		{ "sort", required_argument, NULL, 's' },
		{ "percent-limit", required_argument, NULL, OPTION_MIN_PERCENT },
		{ "no-children", no_argument, NULL, OPTION_NO_CHILDREN },
		{ "stdio", no_argument, NULL, OPTION_AS_EVER },
		{},
	};
	const char *all_help = help_with_names(help, false, true);
	uint64_t needs;
	int option;

	while ((option = next_option(argc, argv, "s:n" READING_LETTERS, options, all_help)) != -1)
		take_option(args, option, optarg);
	if (pebs_histogram_needs(args->keys, &needs))
		usage_error("--by: %s", pebs_error());
	reading_operands(&args->reading, argc - optind, argv + optind, DEFAULT_RECORDING);
}

static int count(struct view *view)
{
	int result;

	while ((result = pebs_histogram_read(view->histogram)) > 0)
		show_progress(view->stream);
	status_clear();
	return result ?: pebs_histogram_sort(view->histogram, &view->totals);
}

static void print(struct view *view, const struct arguments *args)
{
	view->min_percent = args->min_percent;
	if (args->format == FORMAT_TABLE && args->min_percent < 0) {
		view->min_percent = DEFAULT_MIN_PERCENT;
		view->min_rows = DEFAULT_MIN_ROWS;
	}
	if (args->options.callers_of && !view->totals.samples && !is_quiet())
		note("no call stack has a function '%s'", args->options.callers_of);
	note_gaps(view->stream, view->totals.samples || args->options.callers_of,
		  args->format == FORMAT_TSV ? view->totals.lost : 0);
	if (view->totals.events > 1 && !has_key(view, "event") && !is_quiet())
		note("the samples of %u events are added up; --by event,%s keeps them apart",
		     view->totals.events, args->keys);

	if (args->format == FORMAT_TSV)
		print_tsv(view);
	else if (args->format == FORMAT_JSON)
		print_json(view);
	else if (view->totals.samples)
		print_table(view);
}

static void leave_quietly(int number)
{
	(void)number;
	_exit(EXIT_SUCCESS);
}

static int run_histogram(int argc, char **argv)
{
	struct arguments args = {
		"sym", FORMAT_TABLE, -1, { .size = sizeof(args.options) }, READING_INIT
	};
	struct view view = { .totals.size = sizeof(view.totals) };
	struct pebs_stream *stream;
	int status = EXIT_SUCCESS, err;

	parse_arguments(&args, argc, argv);
	view.options = args.options;
	view.stream = stream =
		open_recordings(&args.reading, args.reading.paths, args.reading.nr_paths);
	err = pebs_histogram_open(&view.histogram, stream, args.keys, &args.reading.options);
	if (!err && pebs_histogram_configure(view.histogram, &args.options))
		usage_error("%s", pebs_error());
	if (err || count(&view)) {
		status = library_error();
	} else {
		signal(SIGPIPE, leave_quietly);
		print(&view, &args);
	}
	pebs_histogram_close(view.histogram);
	pebs_stream_close(stream);
	return status;
}
COMMAND("histogram", run_histogram, "Count a recording's samples by symbol, or by other keys");
