// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the capture options of a command line into struct pebs_capture_options. */
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/user.h>

#include "capture-options.h"

#define MAX_SIZE	(1U << 30)
#define MAX_STACK_SIZE	65528
#define SECOND		1000000000ULL
#define MILLISECOND	1000000ULL
#define PPM_PER_PERCENT 10000
#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"

#define XMM_REGISTERS 16
#define FIRST_XMM_BIT 32 /* each takes two bits of the mask */

struct named_bits {
	const char *name;
	uint64_t bits;
};

static const struct named_bits branch_filters[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
};

const struct unit byte_units[] = {
	{ "B", 1 }, { "K", 1 << 10 }, { "k", 1 << 10 }, { "M", 1 << 20 }, { "G", 1 << 30 }, {},
};

const struct unit time_units[] = {
	{ "s", SECOND }, { "m", 60 * SECOND }, { "h", 3600 * SECOND }, { "d", 86400 * SECOND }, {},
};

static const struct unit count_units[] = {
	{ "k", 1000 },
	{ "K", 1000 },
	{ "m", 1000000 },
	{ "M", 1000000 },
	{ "g", 1000000000 },
	{ "G", 1000000000 },
	{},
};

bool parse_quantity(const char *option, const char *text, const struct unit *units, uint64_t *value)
{
	const char *suffix = text + strspn(text, "0123456789.");
	char *end;
	long double number = strtold(text, &end);

	while (units->suffix && strcmp(suffix, units->suffix) != 0)
		units++;
	if (!units->suffix || end == text || end != suffix)
		return false;
	number = number * units->factor + 0.5L;
	if (number < 1 || number > INT64_MAX)
		usage_error("%s: %s is too %s", option, text, number < 1 ? "small" : "large");
	*value = number;
	return true;
}

/* A whole number, or one such as 100k. */
static uint64_t parse_count(const char *option, const char *text)
{
	uint64_t count;

	if (parse_quantity(option, text, count_units, &count))
		return count;
	return parse_number(option, text, 1, INT64_MAX);
}

static uint64_t parse_frequency(const char *text)
{
	char highest[32] = "";
	FILE *file;

	if (strcmp(text, "max") != 0)
		return parse_count("--freq", text);
	file = fopen(MAX_SAMPLE_RATE, "re");
	if (!file || fscanf(file, "%31s", highest) != 1)
		die("cannot read " MAX_SAMPLE_RATE);
	fclose(file);
	return parse_count("--freq", highest);
}

static uint64_t branch_filter_bits(const char *name)
{
	for (size_t i = 0; i < sizeof(branch_filters) / sizeof(*branch_filters); i++)
		if (!strcasecmp(name, branch_filters[i].name))
			return branch_filters[i].bits;
	usage_error("-j: '%s' is not one of any, any_call, any_ret, ind_call, ind_jmp, call, cond, "
		    "u, k",
		    name);
}

static uint64_t register_bits(const char *name)
{
	/* By their bit in attr.sample_regs_intr. Records hold no segment registers. */
	static const char *const general[] = {
		"ax",	 "bx",	      "cx", "dx",  "si",  "di",	 "bp",	"sp",  "ip",
		"flags", [16] = "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
	};
	char xmm[8];

	for (size_t i = 0; i < sizeof(general) / sizeof(*general); i++)
		if (general[i] && !strcasecmp(name, general[i]))
			return 1ULL << i;
	for (unsigned char i = 0; i < XMM_REGISTERS; i++) {
		snprintf(xmm, sizeof(xmm), "xmm%u", i);
		if (!strcasecmp(name, xmm))
			return 3ULL << (FIRST_XMM_BIT + 2 * i);
	}
	if (!strcasecmp(name, "xmm"))
		return ~0ULL << FIRST_XMM_BIT;
	usage_error("-I: '%s' is not one of ax, bx, cx, dx, si, di, bp, sp, ip, flags, r8 to r15, "
		    "xmm0 to xmm15, xmm",
		    name);
}

static uint64_t parse_names(const char *list, uint64_t (*bits_of)(const char *name))
{
	uint64_t bits = 0;
	char name[32];

	do {
		int length = strcspn(list, ",");

		snprintf(name, sizeof(name), "%.*s", length, list);
		bits |= bits_of(name);
		list += length;
	} while (*list++);
	return bits;
}

/* Bytes with a suffix K, M or G; without one, a count of @unit bytes. */
static uint32_t parse_size(const char *option, const char *text, uint64_t unit)
{
	static const char suffixes[] = "BKMG";
	char *end;
	uint64_t count = strtoull(text, &end, 10);
	const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;

	if (!isdigit((unsigned char)text[0]) || (*end && (!suffix || end[1])))
		usage_error("%s: '%s' is not a number or a size such as 256K", option, text);
	if (suffix)
		unit = 1ULL << (10 * (suffix - suffixes));
	if (count > MAX_SIZE / unit || count * unit < PAGE_SIZE)
		usage_error("%s: %s is not from 4K to 1G", option, text);
	if (count & (count - 1))
		usage_error("%s: %s is not a power of two", option, text);
	return count * unit;
}

static void parse_call_graph(struct capture_args *args, const char *text)
{
	static const char *const modes[] = { "none", "auto", "fp", "dwarf", "lbr", NULL };
	struct pebs_capture_options *options = &args->options;
	const char *size = strchrnul(text, ',');
	char mode[32];

	snprintf(mode, sizeof(mode), "%.*s", (int)(size - text), text);
	options->call_graph = parse_keyword("--call-graph", mode, modes);
	if (*size && options->call_graph != PEBS_CALL_GRAPH_DWARF)
		usage_error("--call-graph: only dwarf takes a value after a comma");
	if (*size)
		options->stack_size =
			parse_number("--call-graph dwarf", size + 1, 1, MAX_STACK_SIZE);
	if (options->call_graph == PEBS_CALL_GRAPH_FP ||
	    options->call_graph == PEBS_CALL_GRAPH_DWARF)
		args->may_use_perf = true;
}

/* The text lasts as long as the program. */
static const char *join_lists(const char *first, const char *second)
{
	char *both;

	if (asprintf(&both, "%s,%s", first, second) < 0)
		die("out of memory");
	return both;
}

static void parse_tasks(struct capture_args *args, int option, const char *list)
{
	struct pebs_capture_options *options = &args->options;
	bool has_threads = options->flags & PEBS_CAPTURE_THREADS;
	char id[32];

	if (options->pid && has_threads != (option == 't'))
		usage_error("give -p or -t, not both");
	if (option == 't')
		options->flags |= PEBS_CAPTURE_THREADS;
	do {
		int length = strcspn(list, ", \n");
		pid_t pid;

		snprintf(id, sizeof(id), "%.*s", length, list);
		pid = parse_number(option == 't' ? "-t" : "-p", id, 1, INT_MAX);
		list += length;
		if (!options->pid) {
			options->pid = pid;
			continue;
		}
		args->pids = keep_memory(args->pids, (options->nr_pids + 1) * sizeof(pid));
		args->pids[options->nr_pids++] = pid;
		options->pids = args->pids;
	} while (*list++);
}

static void parse_cgroup(struct pebs_capture_options *options, const char *name)
{
	if (!*name || strchr(name, ',') || (options->cgroup && strcmp(options->cgroup, name) != 0))
		usage_error(
			"--cgroup takes one cgroup, for all events: name one that holds them all");
	options->cgroup = name;
}

static void parse_delay(struct pebs_capture_options *options, const char *text)
{
	options->flags &= ~PEBS_CAPTURE_PAUSED;
	options->delay_ns = 0;
	if (!strcmp(text, "-1"))
		options->flags |= PEBS_CAPTURE_PAUSED;
	else
		options->delay_ns = parse_number("-D", text, 0, INT_MAX) * MILLISECOND;
}

static bool field_option(struct pebs_capture_options *options, int option, const char *value)
{
	switch (option) {
	case 'd':
		options->fields |= PERF_SAMPLE_ADDR;
		return true;
	case OPTION_HEAP:
		options->flags |= PEBS_CAPTURE_HEAP;
		options->fields |= PERF_SAMPLE_ADDR;
		return true;
	case OPTION_PHYS_DATA:
		options->fields |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR;
		return true;
	case OPTION_DATA_PAGE_SIZE:
		options->fields |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
		return true;
	case 'W':
		options->fields |= PERF_SAMPLE_WEIGHT;
		return true;
	case 'I':
		options->fields |= PERF_SAMPLE_REGS_INTR;
		if (value)
			options->regs |= parse_names(value + (*value == '='), register_bits);
		return true;
	case 'j':
		options->fields |= PERF_SAMPLE_BRANCH_STACK;
		options->branch_type |= parse_names(value, branch_filter_bits);
		return true;
	case 'g':
		options->call_graph = options->call_graph ?: PEBS_CALL_GRAPH_AUTO;
		return true;
	case 'R':
		options->flags |= PEBS_CAPTURE_RAW_RECORD;
		options->fields |= PERF_SAMPLE_RAW;
		return true;
	case OPTION_TSC:
		options->fields |= PERF_SAMPLE_RAW;
		return true;
	}
	return false;
}

static bool target_option(struct pebs_capture_options *options, int option, const char *value)
{
	switch (option) {
	case 'c':
		options->period = parse_count("-c", value);
		return true;
	case OPTION_FREQ:
		options->frequency = parse_frequency(value);
		return true;
	case OPTION_CPU_SHARE:
		options->cpu_share_ppm =
			lround(parse_decimal("--cpu-share", value, 0.0001, 100) * PPM_PER_PERCENT);
		return true;
	case OPTION_COUNTER:
		options->counters =
			options->counters ? join_lists(options->counters, value) : value;
		return true;
	case 'a':
		options->flags |= PEBS_CAPTURE_ALL_TASKS;
		return true;
	case 'C':
		options->cpus = options->cpus ? join_lists(options->cpus, value) : value;
		return true;
	case OPTION_CGROUP:
		parse_cgroup(options, value);
		return true;
	case 'D':
		parse_delay(options, value);
		return true;
	case OPTION_DURATION:
		options->duration_ns = parse_decimal("--duration", value, 0.001, 1e9) * 1e9;
		return true;
	}
	return false;
}

static bool method_option(struct pebs_capture_options *options, int option, const char *value)
{
	static const char *const sources[] = { "auto", "driver", "perf", NULL };

	switch (option) {
	case OPTION_SOURCE:
		options->source = parse_keyword("--source", value, sources);
		return true;
	case OPTION_SHARE:
	case OPTION_NO_SHARE:
		options->flags &= ~(PEBS_CAPTURE_SHARE | PEBS_CAPTURE_NO_SHARE);
		options->flags |=
			option == OPTION_SHARE ? PEBS_CAPTURE_SHARE : PEBS_CAPTURE_NO_SHARE;
		return true;
	case OPTION_MAX_AGE:
		options->max_age_ns = parse_decimal("--max-age", value, 1, 1e6) * MILLISECOND;
		return true;
	case 'm':
		options->ring_pages = parse_size("-m", value, PAGE_SIZE) / PAGE_SIZE;
		return true;
	case OPTION_BUFFER_SIZE:
		options->buffer_size = parse_size("--buffer-size", value, 1);
		return true;
	case OPTION_BUDGET:
		options->budget_percent = parse_number("--budget", value, 0, 100);
		options->flags &= ~PEBS_CAPTURE_NO_BUDGET;
		if (!options->budget_percent)
			options->flags |= PEBS_CAPTURE_NO_BUDGET;
		return true;
	}
	return false;
}

bool capture_option(struct capture_args *args, int option, const char *value)
{
	struct pebs_capture_options *options = &args->options;

	if (option == 'e') {
		if (options->nr_events == MAX_EVENT_OPTIONS)
			usage_error("-e: more than %d events", MAX_EVENT_OPTIONS);
		args->events[options->nr_events++] = value;
		options->events = args->events;
	} else if (option == 'p' || option == 't') {
		parse_tasks(args, option, value);
	} else if (option == OPTION_CALL_GRAPH) {
		parse_call_graph(args, value);
	} else if (!field_option(options, option, value) &&
		   !target_option(options, option, value) &&
		   !method_option(options, option, value)) {
		return false;
	}
	args->given = true;
	return true;
}

void capture_command(struct capture_args *args, char *const *command)
{
	struct pebs_capture_options *options = &args->options;
	const char *tasks = options->flags & PEBS_CAPTURE_THREADS ? "-t" : "-p";

	if (command && command[0]) {
		options->command = command;
		args->given = true;
	}
	if (options->period && options->frequency)
		usage_error("give -c or --freq, not both");
	if (options->pid && (options->flags & PEBS_CAPTURE_ALL_TASKS))
		usage_error("give %s or -a, not both", tasks);
	if (options->pid && options->cgroup)
		usage_error("give %s or a cgroup, not both", tasks);
	if ((options->flags & PEBS_CAPTURE_PAUSED) && !args->has_control)
		usage_error(
			"-D -1 waits for 'enable', which needs the --control of dumper or pebs record");
}
