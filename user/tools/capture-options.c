// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the capture options of a command line into struct pebs_capture_options. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/user.h>

#include "capture-options.h"

#define MAX_SIZE (1U << 30)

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

static bool field_option(struct pebs_capture_options *options, int option, const char *value)
{
	switch (option) {
	case 'd':
		options->fields |= PERF_SAMPLE_ADDR;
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
		options->fields |= PERF_SAMPLE_CALLCHAIN;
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
		options->period = parse_number("-c", value, 1, INT64_MAX);
		return true;
	case OPTION_FREQ:
		options->frequency = parse_number("--freq", value, 1, INT_MAX);
		return true;
	case 'a':
		options->flags |= PEBS_CAPTURE_ALL_TASKS;
		return true;
	case 'C':
		options->cpus = value;
		return true;
	case 'p':
		options->pid = parse_number("-p", value, 1, INT_MAX);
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

	if (command && command[0]) {
		options->command = command;
		args->given = true;
	}
	if (options->period && options->frequency)
		usage_error("give -c or --freq, not both");
	if (options->pid && (options->flags & PEBS_CAPTURE_ALL_TASKS))
		usage_error("give -p or -a, not both");
}
