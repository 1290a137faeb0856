// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Messages and option values, alike in every command. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/report/names.h"
#include "tool.h"

#define MAX_OPTIONS 96

const char *tool_name = "pebs";

/* One write for each line, so that lines do not mix with a command's own. */
static void print_line(bool point_to_help, const char *format, va_list args)
{
	char text[2048];

	vsnprintf(text, sizeof(text), format, args);
	if (point_to_help)
		fprintf(stderr, "%s: %s (see '%s --help')\n", tool_name, text, tool_name);
	else
		fprintf(stderr, "%s: %s\n", tool_name, text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(false, format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(false, format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(true, format, args);
	va_end(args);
	exit(EXIT_USAGE);
}

int library_error(void)
{
	note("%s", pebs_error());
	return EXIT_FAILURE;
}

int options_error(int err)
{
	if (err == -EINVAL)
		usage_error("%s", pebs_error());
	return library_error();
}

static void reject_long_option(const char *word, const struct option *options)
{
	struct pebs_nearest nearest = { .word = word + strspn(word, "-") };

	nearest.length = strcspn(nearest.word, "=");
	for (; options->name; options++)
		pebs_names_consider(&nearest, options->name);
	if (nearest.name)
		usage_error("unknown option %s; did you mean --%s?", word, nearest.name);
	usage_error("unknown option %s", word);
}

static void reject_option(int result, const char *word, const struct option *options)
{
	bool is_long = !strncmp(word, "--", 2);

	if (result == ':')
		usage_error("%s needs a value", word);
	if (!optopt)
		reject_long_option(word, options);
	if (is_long && strchr(word, '='))
		usage_error("%.*s takes no value", (int)strcspn(word, "="), word);
	usage_error("unknown option -%c", optopt);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *help)
{
	struct option all[MAX_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
	bool in_order = letters[0] == '+' || letters[0] == '-';
	char all_letters[3 * MAX_OPTIONS];
	int result;

	for (int i = 0; options && options[i].name && i < MAX_OPTIONS; i++)
		all[i + 1] = options[i];
	snprintf(all_letters, sizeof(all_letters), "%.*s:h%s", in_order, letters,
		 letters + in_order);

	result = getopt_long(argc, argv, all_letters, all, NULL);
	if (result == '?' || result == ':')
		reject_option(result, argv[optind - 1], all);
	if (result == 'h') {
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	}
	return result;
}

uint64_t parse_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)text[0]) || *end)
		usage_error("%s: '%s' is not a whole number", option, text);
	if (errno || value < min || value > max)
		usage_error("%s: %s is not from %" PRIu64 " to %" PRIu64, option, text, min, max);
	return value;
}

double parse_decimal(const char *option, const char *text, double min, double max)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end)
		usage_error("%s: '%s' is not a number", option, text);
	if (!(value >= min && value <= max))
		usage_error("%s: %s is not from %g to %g", option, text, min, max);
	return value;
}

int parse_keyword(const char *option, const char *text, const char *const *keywords)
{
	char list[256] = "";

	for (int i = 0; keywords[i]; i++) {
		size_t used = strlen(list);

		if (!strcmp(text, keywords[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "", keywords[i]);
	}
	usage_error("%s: '%s' is not one of %s", option, text, list);
}

void *keep_memory(void *old, size_t size)
{
	/* Each block starts with a link, so that a leak checker finds them all in use. */
	static struct block {
		struct block *next;
		max_align_t bytes[];
	} * blocks;
	struct block **link = &blocks, *block;

	while (*link && (void *)(*link)->bytes != old)
		link = &(*link)->next;
	block = realloc(*link, sizeof(*block) + size);
	if (!block)
		die("out of memory");
	if (!old)
		block->next = NULL;
	*link = block;
	return block->bytes;
}

bool is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return !stat(path, &a) && !stat(other, &b) && !S_ISCHR(a.st_mode) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

bool is_smart_terminal(int fd)
{
	return isatty(fd) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

int exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
