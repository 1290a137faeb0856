// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs stat: counts events over a command, processes or CPUs. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "stat.h"

#define MAX_PIDS      256
#define NSEC_PER_MSEC 1000000ULL
/* A signal that comes just before a wait is noticed this late at most. */
#define LONGEST_WAIT_NS (250 * NSEC_PER_MSEC)

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

static const char help[] =
	"usage: pebs stat [OPTIONS] [-- COMMAND...]\n"
	"\n"
	"Count events while a command runs, or until interrupted.\n"
	"\n"
	"  -e, --event EVENTS        in perf's syntax, such as '{cycles,instructions}:u,faults'\n"
	"  -p, --pid PIDS            count these running processes\n"
	"  -a, --all-cpus            count every task (the default without a command)\n"
	"  -C, --cpu CPUS            count every task on these CPUs, such as 0,2-5\n"
	"  -G, --cgroup NAME         count the tasks of this cgroup\n"
	"  -i, --no-inherit          leave out children\n"
	"  -A, --no-aggr             print each CPU by itself\n"
	"  -r, --repeat N            run the command N times, and print means; 0 for ever\n"
	"  -I, --interval-print MS   print what each interval added\n"
	"      --duration SECONDS    stop after this long\n"
	"  -x, --field-separator SEP print CSV, in the columns of perf stat\n"
	"  -o, --output FILE         print there, or with - to standard output, not standard error\n"
	"  -v, --verbose             show each event's perf_event_attr\n";

enum {
	OPTION_DURATION = 256
};

static const struct option long_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "no-inherit", no_argument, NULL, 'i' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "duration", required_argument, NULL, OPTION_DURATION },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "output", required_argument, NULL, 'o' },
	{ "verbose", no_argument, NULL, 'v' },
	{},
};

struct stat_run {
	struct pebs_counters_options options;
	pid_t pids[MAX_PIDS];
	struct stat_output output;
	const char *path;
	uint64_t interval_ns, duration_ns;
	unsigned int repeat; /* 0 for ever */
	bool each_cpu, verbose;

	struct pebs_counters *counters;
	int nr_rows;		     /* one for each possible CPU, or one for the sum */
	struct pebs_count *previous; /* for each row and event, and then room for one reading */
	uint64_t previous_ns;
	struct count_series *runs; /* for each row and event; NULL unless means are wanted */
	struct series elapsed_ns;
};

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	interrupted = number;
}

static void add_pids(struct stat_run *run, char *list)
{
	while (list) {
		if (run->options.nr_pids == MAX_PIDS)
			usage_error("-p: more than %d processes", MAX_PIDS);
		run->pids[run->options.nr_pids++] =
			parse_number("-p", strsep(&list, ","), 1, INT_MAX);
	}
	run->options.pids = run->pids;
}

static void add_events(struct stat_run *run, const char *list)
{
	int err = pebs_events_parse(&run->output.events, list);

	if (err == -EINVAL || err == -ERANGE)
		usage_error("%s", pebs_error());
	if (err)
		die("%s", pebs_error());
}

static void take_option(struct stat_run *run, int option)
{
	switch (option) {
	case 'e':
		add_events(run, optarg);
		break;
	case 'p':
		add_pids(run, optarg);
		break;
	case 'C':
		run->options.cpus = optarg;
		/* fall through */
	case 'a':
		run->options.flags |= PEBS_COUNTERS_ALL_TASKS;
		break;
	case 'G':
		run->options.cgroup = optarg;
		run->options.flags |= PEBS_COUNTERS_ALL_TASKS;
		break;
	case 'i':
		run->options.flags |= PEBS_COUNTERS_NO_INHERIT;
		break;
	case 'A':
		run->each_cpu = true;
		break;
	case 'r':
		run->repeat = parse_number("-r", optarg, 0, INT_MAX);
		break;
	case 'I':
		run->interval_ns = parse_number("-I", optarg, 1, INT_MAX) * NSEC_PER_MSEC;
		break;
	case OPTION_DURATION:
		run->duration_ns = parse_decimal("--duration", optarg, 0.001, 1e9) * 1e9;
		break;
	case 'x':
		run->output.separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case 'o':
		run->path = optarg;
		break;
	case 'v':
		run->verbose = true;
		break;
	}
}

static void parse_arguments(struct stat_run *run, int argc, char **argv)
{
	struct pebs_counters_options *options = &run->options;
	bool all_tasks;
	int option;

	while ((option = next_option(argc, argv, "+e:p:aC:G:iAr:I:x:o:v", long_options, help)) !=
	       -1)
		take_option(run, option);
	if (optind < argc)
		options->command = argv + optind;
	else if (!options->nr_pids)
		options->flags |= PEBS_COUNTERS_ALL_TASKS;

	all_tasks = options->flags & PEBS_COUNTERS_ALL_TASKS;
	if (all_tasks && options->nr_pids)
		usage_error("-p does not go with -a, -C or -G");
	if (run->each_cpu && !all_tasks)
		usage_error("-A needs -a, -C or -G");
	if (run->repeat != 1 && !options->command)
		usage_error("-r needs a command");
	if (!run->output.events)
		add_events(run,
			   all_tasks ? "cpu-clock," DEFAULT_EVENTS : "task-clock," DEFAULT_EVENTS);
	run->output.intervals = run->interval_ns;
}

static bool has_own_file(const struct stat_run *run)
{
	return run->path && strcmp(run->path, "-") != 0;
}

/* The file keeps its contents until counting has begun. */
static void open_output(struct stat_run *run)
{
	run->output.file = has_own_file(run) ? fopen(run->path, "ae") : run->path ? stdout : stderr;
	if (!run->output.file)
		die("%s: %s", run->path, strerror(errno));
	/* The rows say "<not supported>" themselves, and a warning would spoil the CSV. */
	if (run->output.separator && !run->path)
		pebs_on_warning(NULL, NULL);
}

static void show_attrs(struct pebs_events *events)
{
	char text[2048];

	for (unsigned int i = 0; i < pebs_events_count(events); i++)
		if (!pebs_attr_format(pebs_events_attr(events, i), text, sizeof(text)))
			note("%s: %s", pebs_events_name(events, i),
			     text[0] ? text : "type=0,config=0");
}

static void prepare_process(const struct stat_run *run)
{
	struct sigaction action = { .sa_handler = on_signal };
	struct rlimit files;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* Each event takes a file for each CPU or thread. */
	if ((run->options.nr_pids || (run->options.flags & PEBS_COUNTERS_ALL_TASKS)) &&
	    !getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* Turns @count, a total, into what was added since @previous, which becomes the total. */
static void subtract(struct pebs_count *count, struct pebs_count *previous)
{
	struct pebs_count total = *count;

	if (count->state != PEBS_COUNT_VALID)
		return;
	count->raw -= previous->raw;
	count->enabled_ns -= previous->enabled_ns;
	count->running_ns -= previous->running_ns;
	*previous = total;
	if (count->running_ns)
		count->value =
			(unsigned __int128)count->raw * count->enabled_ns / count->running_ns;
	else
		count->state = PEBS_COUNT_NEVER_RAN;
}

/* Prints what was counted since the last time, or keeps it for the means. */
static int report(struct stat_run *run)
{
	unsigned int nr_events = pebs_events_count(run->output.events);
	struct pebs_count *counts = run->previous + (size_t)run->nr_rows * nr_events;
	struct stat_reading reading = { .counts = counts,
					.end_ns = pebs_counters_elapsed(run->counters) };

	reading.length_ns = reading.end_ns - run->previous_ns;
	run->previous_ns = reading.end_ns;
	counts->size = sizeof(*counts);
	for (int row = 0; row < run->nr_rows; row++) {
		int got;

		reading.cpu = run->each_cpu ? row : -1;
		got = pebs_counters_read(run->counters, reading.cpu, counts, nr_events);
		if (got < 0)
			return got;
		for (int i = 0; i < got; i++) {
			subtract(&counts[i], &run->previous[(size_t)row * nr_events + i]);
			if (run->runs)
				add_run(&run->runs[(size_t)row * nr_events + i], &counts[i]);
		}
		if (got && !run->runs)
			print_reading(&run->output, &reading);
	}
	fflush(run->output.file);
	return 0;
}

/* Waits for the end and prints the intervals on the way. Gives the command's wait status. */
static int follow(struct stat_run *run, int *status)
{
	uint64_t next = run->interval_ns ?: UINT64_MAX, limit = run->duration_ns ?: UINT64_MAX;
	int ended = 0;

	while (!ended && !interrupted) {
		uint64_t now = pebs_counters_elapsed(run->counters);

		if (now >= limit)
			break;
		if (run->interval_ns && now >= next) {
			next = (now / run->interval_ns + 1) * run->interval_ns;
			ended = report(run);
			continue;
		}
		ended = pebs_counters_wait(run->counters,
					   MIN(MIN(next, limit) - now, LONGEST_WAIT_NS), status);
	}
	return MIN(ended, 0);
}

static bool is_table(const struct stat_run *run)
{
	return !run->output.separator && !run->interval_ns;
}

static void report_means(struct stat_run *run)
{
	unsigned int nr_events = pebs_events_count(run->output.events);
	struct pebs_count *counts = run->previous;
	struct stat_reading reading = { .counts = counts, .length_ns = run->elapsed_ns.mean };

	if (is_table(run))
		fputc('\n', run->output.file);
	for (int row = 0; row < run->nr_rows; row++) {
		reading.cpu = run->each_cpu ? row : -1;
		reading.runs = &run->runs[(size_t)row * nr_events];
		for (unsigned int i = 0; i < nr_events; i++)
			counts[i] = mean_count(&reading.runs[i]);
		/* No run has read a CPU that is not counted. */
		if (reading.runs->seen)
			print_reading(&run->output, &reading);
	}
	if (is_table(run))
		print_elapsed(&run->output, &run->elapsed_ns);
}

/* Counts one run, from the start of its counters. Gives the command's wait status. */
static int count_once(struct stat_run *run, int *status)
{
	bool table = is_table(run) && !run->runs;
	int err;

	memset(run->previous, 0,
	       sizeof(*run->previous) * run->nr_rows * pebs_events_count(run->output.events));
	run->previous_ns = 0;
	err = follow(run, status);
	/* A run that was cut short would spoil the means of the whole ones. */
	if (err || (interrupted && run->runs && run->elapsed_ns.count))
		return err;
	if (table)
		fputc('\n', run->output.file);
	err = report(run);
	add_to_series(&run->elapsed_ns, (double)run->previous_ns);
	if (table && !err)
		print_elapsed(&run->output, &(struct series){ 1, (double)run->previous_ns, 0 });
	return err;
}

static int count(struct stat_run *run)
{
	int err = 0, status = 0;

	for (unsigned int done = 0; !err && (!done || (done != run->repeat && !interrupted));
	     done++) {
		err = pebs_counters_start(&run->counters, run->output.events, &run->options);
		if (err)
			return options_error(err);
		if (!done && has_own_file(run) && ftruncate(fileno(run->output.file), 0) &&
		    errno != EINVAL)
			note("%s keeps its old contents: %s", run->path, strerror(errno));
		err = count_once(run, &status);
		pebs_counters_close(run->counters);
		/* Later runs would only repeat them. */
		pebs_on_warning(NULL, NULL);
	}
	if (err)
		return library_error();
	if (run->runs)
		report_means(run);
	return interrupted && run->options.command ? 128 + interrupted : exit_status(status);
}

static int run_stat(int argc, char **argv)
{
	struct stat_run run = { .options.size = sizeof(run.options), .repeat = 1 };
	size_t nr_events;
	int status;

	parse_arguments(&run, argc, argv);
	open_output(&run);
	if (run.verbose)
		show_attrs(run.output.events);
	prepare_process(&run);
	run.nr_rows = run.each_cpu ? sysconf(_SC_NPROCESSORS_CONF) : 1;
	nr_events = pebs_events_count(run.output.events);
	run.previous = calloc((run.nr_rows + 1) * nr_events, sizeof(*run.previous));
	if (run.repeat > 1 && !run.interval_ns) {
		run.runs = calloc(run.nr_rows * nr_events, sizeof(*run.runs));
		if (!run.runs)
			die("out of memory");
	}
	if (!run.previous)
		die("out of memory");

	status = count(&run);
	free(run.runs);
	pebs_events_free(run.output.events);
	free(run.previous);
	if (has_own_file(&run) && (ferror(run.output.file) || fclose(run.output.file)))
		die("%s: cannot write the counts", run.path);
	return status;
}
COMMAND("stat", run_stat, "Count events over a command, processes or CPUs");
