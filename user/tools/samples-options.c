// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The command lines of samples, pebs script and pebs top. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "samples.h"

/* Every sample has these. */
#define BASIC_FIELDS  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define DEFAULT_DELAY 1.0
#define MAX_UNDECIDED 64

#define LINES_HELP                                                                               \
	"  -F, --fields FIELDS     a list of the fields below; or +FIELD and -FIELD, to change " \
	"the default\n"                                                                          \
	"  -G, --hide-call-graph   leave call chains out\n"                                      \
	"      --format FORMAT     text (default), tsv, json, or npy for NumPy\n"                \
	"  -o, --output OUT        write to OUT instead of standard output\n"

#define LIVE_FILTER_HELP                                                                     \
	"Only the samples of these; each takes a list, or file://FILE with a name a line:\n" \
	"      --comms NAMES       commands\n"                                               \
	"      --tid IDS           threads\n"                                                \
	"      --dsos NAMES        programs and libraries\n"                                 \
	"  -S, --symbols NAMES     functions\n"                                              \
	"      --time START,STOP   in seconds; of a recording also 10%-20%, or 10%/2\n"      \
	"With a recording, -e, -p and -C are such filters too.\n"

static const char samples_help[] =
	"usage: samples [OPTIONS] [ELF...] [-- COMMAND...]\n"
	"       samples [OPTIONS] FILE... [ELF[@LOAD_ADDRESS]...]\n"
	"\n"
	"Print each sample with its symbol and offset, in order of time: live, or from a recording.\n"
	"FILE is a bare file, dumper's text or a perf.data, or - for standard input.\n"
	"\n" LINES_HELP
	"      --top               show a histogram instead, refreshed each second\n"
	"  -s, --by KEYS           its keys, as for histogram (default sym,dso)\n" READING_HELP
	"  -h, --help              show this text\n"
	"\n" LIVE_FILTER_HELP "\n" CAPTURE_HELP;

static const char script_help[] =
	"usage: pebs script [OPTIONS] [FILE...] [ELF[@LOAD_ADDRESS]...]\n"
	"\n"
	"Print the samples of a recording as perf script does. The default FILE is perf.data.\n"
	"\n" LINES_HELP READING_HELP "  -h, --help              show this text\n"
	"\n" FILTER_HELP;

static const char top_help[] =
	"usage: pebs top [OPTIONS] [ELF...] [-- COMMAND...]\n"
	"\n"
	"Show where the samples of the whole machine, a process or a command fall. q ends it.\n"
	"\n"
	"  -s, --by KEYS           a list of the keys below (default sym,dso)\n"
	"      --delay SECONDS     between refreshes (default 1); also -d, as in perf top\n"
	"  -F HZ                   the same as --freq\n"
	"      --no-children       with -g, do not add to each function what it calls\n" READING_HELP
	"  -h, --help              show this text\n"
	"\n" LIVE_FILTER_HELP "\n" CAPTURE_HELP;

enum {
	OPTION_TOP = 256,
	OPTION_FORMAT,
	OPTION_DELAY,
	OPTION_NO_CHILDREN,
};

/* clang-format off */
#define LINES_OPTIONS						\
	{ "fields", required_argument, NULL, 'F' },		\
	{ "hide-call-graph", no_argument, NULL, 'G' },		\
	{ "format", required_argument, NULL, OPTION_FORMAT },	\
	{ "output", required_argument, NULL, 'o' }

#define KEYS_OPTIONS						\
	{ "by", required_argument, NULL, 's' },			\
	{ "sort", required_argument, NULL, 's' }
/* clang-format on */

struct parser {
	struct samples_args *args;
	bool hides_stacks, hides_children;
	/* -e, -p and -C filter a recording or shape a capture, and the operands tell which. */
	struct {
		int option;
		const char *value;
	} undecided[MAX_UNDECIDED];
	size_t nr_undecided;
};

static struct parser start(struct samples_args *args)
{
	*args = (struct samples_args){
		.output = "-",
		.lines.size = sizeof(args->lines),
		.delay = DEFAULT_DELAY,
		.histogram.size = sizeof(args->histogram),
		.capture = CAPTURE_ARGS_INIT,
		.reading = READING_INIT,
	};
	return (struct parser){ .args = args };
}

static bool own_option(struct parser *parser, int option, const char *value)
{
	static const char *const formats[] = { "text", "tsv", "json", "npy", NULL };
	struct samples_args *args = parser->args;

	if (option == 'F')
		args->fields = value;
	else if (option == 'G')
		parser->hides_stacks = true;
	else if (option == OPTION_FORMAT)
		args->lines.format = parse_keyword("--format", value, formats);
	else if (option == 'o')
		args->output = value;
	else if (option == 's')
		args->keys = value;
	else if (option == OPTION_TOP)
		args->top = true;
	else if (option == OPTION_DELAY)
		args->delay = parse_decimal("--delay", value, 0.1, 86400);
	else if (option == OPTION_NO_CHILDREN)
		parser->hides_children = true;
	else
		return false;
	return true;
}

static void take_option(struct parser *parser, int option, const char *value)
{
	if (option == 'e' || option == 'p' || option == 'C') {
		if (parser->nr_undecided == MAX_UNDECIDED)
			usage_error("more than %d of -e, -p and -C", MAX_UNDECIDED);
		parser->undecided[parser->nr_undecided].option = option;
		parser->undecided[parser->nr_undecided++].value = value;
	} else if (!own_option(parser, option, value) &&
		   !capture_option(&parser->args->capture, option, value)) {
		reading_option(&parser->args->reading, option, value);
	}
}

/* A command in an ELF's place must not start a capture of the whole machine, or be read. */
static void check_operand(const char *path, bool captures)
{
	if (pebs_file_is_program(path) || (!captures && !strcmp(path, "-")))
		return;
	if (access(path, R_OK))
		die("%s: %s (a command goes after --)", path, strerror(errno));
	if (captures)
		die("%s is not an ELF file (a command goes after --, and a recording takes no "
		    "capture options)",
		    path);
}

/* Takes the operands from optind to @end, and the command after that. */
static void take_operands(struct parser *parser, int end, int argc, char **argv)
{
	struct samples_args *args = parser->args;
	char *const *command = end + 1 < argc ? argv + end + 1 : NULL;
	bool captures = args->capture.given || command, reads = args->reading.nr_paths;

	if (reads && captures)
		usage_error("-i reads a recording, so it takes no command or capture options");
	for (int i = optind; !args->reading.nr_paths && i < end; i++) {
		check_operand(argv[i], captures);
		reads |= !pebs_file_is_program(argv[i]);
	}
	for (size_t i = 0; i < parser->nr_undecided; i++) {
		int option = parser->undecided[i].option;

		if (reads)
			reading_option(&args->reading, option, parser->undecided[i].value);
		else
			capture_option(&args->capture, option, parser->undecided[i].value);
	}
	capture_command(&args->capture, command);
	reading_operands(&args->reading, end - optind, argv + optind, "");
	if (!reads && strchr(args->reading.times ?: "", '%'))
		usage_error("--time: only a recording has a length to take a part of");
}

static void hide_stacks(struct samples_args *args)
{
	size_t size = strlen(args->fields ?: "") + sizeof(",-callchain");
	char *fields = keep_memory(NULL, size);

	snprintf(fields, size, "%s%s-callchain", args->fields ?: "", args->fields ? "," : "");
	args->fields = fields;
}

/* Has a capture record whatever is to be shown. */
static void ask_for_fields(const struct parser *parser)
{
	struct samples_args *args = parser->args;
	uint32_t flags = 0;
	uint64_t fields;

	if (args->top && (args->fields || args->lines.format || strcmp(args->output, "-") != 0))
		usage_error("--top takes --by, not -F, --format or -o");
	if (!args->top && args->keys)
		usage_error("--by needs --top");
	if (parser->hides_stacks)
		hide_stacks(args);
	args->keys = args->keys ?: "sym,dso";
	if (args->top && pebs_histogram_needs(args->keys, &fields))
		usage_error("--by: %s", pebs_error());
	if (!args->top && pebs_lines_needs(args->fields, &fields, &flags))
		usage_error("-F: %s", pebs_error());
	if (strstr(args->keys, "alloc"))
		flags |= PEBS_CAPTURE_HEAP;
	/* Only a command can be asked where it allocates. */
	if (!args->capture.options.command)
		flags &= ~PEBS_CAPTURE_HEAP;
	if (args->lines.format != PEBS_LINES_TEXT || strcmp(args->output, "-") != 0)
		flags |= PEBS_CAPTURE_DIVERT_STDOUT;
	args->capture.options.fields |= fields & ~BASIC_FIELDS;
	args->capture.options.flags |= flags;
}

static int find_command(int argc, char **argv)
{
	int at = 1;

	while (at < argc && strcmp(argv[at], "--") != 0)
		at++;
	return at;
}

void parse_samples(struct samples_args *args, int argc, char **argv)
{
	static const struct option options[] = {
		{ "top", no_argument, NULL, OPTION_TOP },
		LINES_OPTIONS,
		KEYS_OPTIONS,
		NO_CAPTURE_READING_OPTIONS,
		CAPTURE_OPTIONS,
		{},
	};
	const char *help = help_with_names(samples_help, true, true);
	struct parser parser = start(args);
	int end = find_command(argc, argv), option;

	while ((option = next_option(end, argv, "F:Go:s:i:qS:" CAPTURE_LETTERS, options, help)) !=
	       -1)
		take_option(&parser, option, optarg);
	take_operands(&parser, end, argc, argv);
	ask_for_fields(&parser);
}

void parse_script(struct samples_args *args, int argc, char **argv)
{
	static const struct option options[] = { LINES_OPTIONS, READING_OPTIONS, {} };
	const char *help = help_with_names(script_help, true, false);
	struct parser parser = start(args);
	int option;

	args->lines.flags = PEBS_LINES_AS_PERF;
	while ((option = next_option(argc, argv, "F:Go:" READING_LETTERS, options, help)) != -1)
		if (!own_option(&parser, option, optarg))
			reading_option(&args->reading, option, optarg);
	ask_for_fields(&parser);
	reading_operands(&args->reading, argc - optind, argv + optind, DEFAULT_RECORDING);
}

void parse_top(struct samples_args *args, int argc, char **argv)
{
	static const struct option options[] = {
		{ "delay", required_argument, NULL, OPTION_DELAY },
		{ "no-children", no_argument, NULL, OPTION_NO_CHILDREN },
		KEYS_OPTIONS,
		NO_CAPTURE_READING_OPTIONS,
		CAPTURE_OPTIONS,
		{},
	};
	const char *help = help_with_names(top_help, false, true);
	struct parser parser = start(args);
	int end = find_command(argc, argv), option;

	args->top = args->capture.may_use_perf = true;
	while ((option = next_option(end, argv, "d:F:s:i:qS:" CAPTURE_LETTERS, options, help)) !=
	       -1) {
		/* --data has no value. */
		if (option == 'd' && optarg)
			option = OPTION_DELAY;
		take_option(&parser, option == 'F' ? OPTION_FREQ : option, optarg);
	}
	take_operands(&parser, end, argc, argv);
	if (args->capture.options.call_graph && !parser.hides_children)
		args->histogram.flags |= PEBS_HISTOGRAM_CHILDREN;
	ask_for_fields(&parser);
}
