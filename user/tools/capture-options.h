/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What the commands that capture share: their options, signals, status line and summary.
 *
 *	struct capture_args args = CAPTURE_ARGS_INIT;
 *
 *	while ((option = next_option(argc, argv, "+" CAPTURE_LETTERS, options, help)) != -1)
 *		if (!capture_option(&args, option, optarg))
 *			...
 *	capture_command(&args, argv + optind);
 *	stream = open_capture(&args);
 *	while (pebs_stream_read(stream, ...) > 0)
 *		...
 *	return close_capture(stream);
 */
#ifndef CAPTURE_OPTIONS_H
#define CAPTURE_OPTIONS_H

#include "status.h"
#include "tool.h"

#define MAX_EVENT_OPTIONS 16

struct capture_args {
	struct pebs_capture_options options;
	const char *events[MAX_EVENT_OPTIONS];
	pid_t *pids;	   /* which last as long as the program */
	bool has_control;  /* something can enable a capture that starts paused */
	bool given;	   /* any capture option, or a command */
	bool may_use_perf; /* if the source is left to us, and the driver lacks what is asked for */
};

#define CAPTURE_ARGS_INIT                                           \
	{                                                           \
		.options.size = sizeof(struct pebs_capture_options) \
	}

/* A command's own long options take values from 256, below these. */
enum {
	OPTION_FREQ = 1000,
	OPTION_DURATION,
	OPTION_SOURCE,
	OPTION_TSC,
	OPTION_BUFFER_SIZE,
	OPTION_BUDGET,
	OPTION_CALL_GRAPH,
	OPTION_HEAP,
	OPTION_PHYS_DATA,
	OPTION_DATA_PAGE_SIZE,
	OPTION_CGROUP,
	OPTION_CPU_SHARE,
	OPTION_MAX_AGE,
	OPTION_COUNTER,
	OPTION_SHARE,
	OPTION_NO_SHARE,
};

#define CAPTURE_LETTERS "e:c:dWI::Rgj:aC:p:t:D:m:"

/* clang-format off */
#define CAPTURE_OPTIONS							\
	{ "event", required_argument, NULL, 'e' },			\
	{ "count", required_argument, NULL, 'c' },			\
	{ "freq", required_argument, NULL, OPTION_FREQ },		\
	{ "data", no_argument, NULL, 'd' },				\
	{ "heap", no_argument, NULL, OPTION_HEAP },			\
	{ "weight", no_argument, NULL, 'W' },				\
	{ "intr-regs", optional_argument, NULL, 'I' },			\
	{ "raw-samples", no_argument, NULL, 'R' },			\
	{ "tsc", no_argument, NULL, OPTION_TSC },			\
	{ "branch-filter", required_argument, NULL, 'j' },		\
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },	\
	{ "all-cpus", no_argument, NULL, 'a' },				\
	{ "cpu", required_argument, NULL, 'C' },			\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "delay", required_argument, NULL, 'D' },			\
	{ "duration", required_argument, NULL, OPTION_DURATION },	\
	{ "source", required_argument, NULL, OPTION_SOURCE },		\
	{ "mmap-pages", required_argument, NULL, 'm' },			\
	{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },	\
	{ "phys-data", no_argument, NULL, OPTION_PHYS_DATA },		\
	{ "data-page-size", no_argument, NULL, OPTION_DATA_PAGE_SIZE },	\
	{ "cgroup", required_argument, NULL, OPTION_CGROUP },		\
	{ "cpu-share", required_argument, NULL, OPTION_CPU_SHARE },	\
	{ "max-age", required_argument, NULL, OPTION_MAX_AGE },		\
	{ "counter", required_argument, NULL, OPTION_COUNTER },		\
	{ "share", no_argument, NULL, OPTION_SHARE },			\
	{ "no-share", no_argument, NULL, OPTION_NO_SHARE },		\
	{ "budget", required_argument, NULL, OPTION_BUDGET }
/* clang-format on */

#define CAPTURE_HELP                                                                         \
	"What to sample:\n"                                                                  \
	"  -e, --event EVENT       a name from 'pebs list', or perf's syntax; may repeat\n"  \
	"  -c, --count PERIOD      events between samples, such as 1M (default 100003)\n"    \
	"      --freq HZ           samples a second instead\n"                               \
	"      --cpu-share N       or as many as take N percent of the CPU time\n"           \
	"      --counter EVENT     also count this, for the summary; may repeat\n"           \
	"  -p, --pid PIDS          only these processes and their descendants\n"             \
	"  -t TIDS                 only these threads\n"                                     \
	"      --cgroup NAME       only the tasks in and below this cgroup\n"                \
	"  -a, --all-cpus          every task, even with a command\n"                        \
	"  -C, --cpu CPUS          only these CPUs, such as 0,2-5\n"                         \
	"  -D, --delay MS          start sampling this much later\n"                         \
	"      --duration SECONDS  stop after this long\n"                                   \
	"\n"                                                                                 \
	"What each sample holds, beside IP, task, time and CPU:\n"                           \
	"  -d, --data              data address; source and latency if the event has them\n" \
	"      --heap              that, and where the command allocated the data\n"         \
	"      --phys-data         as -d, and the physical address\n"                        \
	"      --data-page-size    as -d, and the size of the page\n"                        \
	"  -W, --weight            latency\n"                                                \
	"  -I, --intr-regs[=LIST]  general registers, or those such as ax,r8,xmm0,xmm\n"     \
	"  -j, --branch-filter F   recent branches: any, any_call, any_ret, cond, u, k...\n" \
	"  -g                      callers: lbr with the driver, fp through perf\n"          \
	"      --call-graph MODE   callers by lbr, fp or dwarf[,STACK_BYTES]\n"              \
	"      --tsc               time-stamp counter\n"                                     \
	"  -R, --raw-samples       that, and the record as the hardware wrote it\n"          \
	"\n"                                                                                 \
	"How:\n"                                                                             \
	"      --source SOURCE     auto (default), driver or perf\n"                         \
	"      --share             share the PMU with perf and the NMI watchdog\n"           \
	"      --no-share          fail rather than share it when someone else has it\n"     \
	"      --max-age MS        deliver each sample within this time (default 250)\n"     \
	"  -m, --mmap-pages PAGES  the ring of each CPU, in pages or as a size such as 8M\n" \
	"      --buffer-size SIZE  the hardware buffer of each CPU, such as 256K\n"          \
	"      --budget PERCENT    pause while the driver takes more of a CPU; 0: never\n"

/* A unit that may follow a number. A list of them ends with a NULL @suffix. */
struct unit {
	const char *suffix;
	uint64_t factor;
};

extern const struct unit byte_units[], time_units[];

/* False unless @text is a number with one of @units. Ends the program if it is 0 or too large. */
bool parse_quantity(const char *option, const char *text, const struct unit *units,
		    uint64_t *value);

/* Takes one result of next_option(). False if it is no capture option. */
bool capture_option(struct capture_args *args, int option, const char *value);

/* Takes the command, which may be empty or NULL, and checks that the options fit together. */
void capture_command(struct capture_args *args, char *const *command);

/* Opens the capture or ends the program. From then on SIGINT, SIGTERM and SIGHUP stop it. */
struct pebs_stream *open_capture(const struct capture_args *args);

/* Sets a handler, which unlike SIG_IGN does not pass to the command. */
void handle_signal(int signal, void (*handler)(int));

/* Whether one of those signals has come. */
bool capture_interrupted(void);

/*
 * Refreshes the status line, if standard error is a terminal. Call it after each read, unless
 * the samples go to a terminal too.
 */
void show_capture_status(struct pebs_stream *stream);

/* Prints the summary, closes the stream, and returns the exit status of the command, or 0. */
int close_capture(struct pebs_stream *stream);

/* Closes the stream without a word. */
void abandon_capture(struct pebs_stream *stream);

#endif
