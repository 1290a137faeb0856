// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* "pebs COMMAND", or a link with a command's name: finds the command and runs it. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/report/names.h"
#include "tool.h"

extern const struct command __start_commands[], __stop_commands[];

static const struct command *find_command(const char *name)
{
	for (const struct command *c = __start_commands; c != __stop_commands; c++)
		if (!strcmp(c->name, name))
			return c;
	return NULL;
}

__attribute__((noreturn)) static void reject_command(const char *word)
{
	struct pebs_nearest nearest = { .word = word, .length = strlen(word) };

	for (const struct command *c = __start_commands; c != __stop_commands; c++)
		pebs_names_consider(&nearest, c->name);
	if (!strcmp(word, "diff"))
		nearest.name = "compare";
	if (nearest.name)
		usage_error("unknown command '%s'; did you mean '%s'?", word, nearest.name);
	usage_error("unknown command '%s'", word);
}

static int compare_commands(const void *a, const void *b)
{
	return strcmp(((const struct command *)a)->name, ((const struct command *)b)->name);
}

static int run_help(int argc, char **argv)
{
	const struct command *topic = argc > 1 ? find_command(argv[1]) : NULL;
	size_t count = 0;
	struct command sorted[32];

	if (argc > 1 && argv[1][0] != '-' && !topic)
		reject_command(argv[1]);
	if (topic && topic->run != run_help)
		return topic->run(2, (char *[]){ argv[1], "--help", NULL });

	for (const struct command *c = __start_commands; c != __stop_commands; c++)
		sorted[count++] = *c;
	qsort(sorted, count, sizeof(*sorted), compare_commands);
	puts("usage: pebs COMMAND [OPTIONS]\n\nSample with Intel PEBS, and read the samples.\n");
	for (size_t i = 0; i < count; i++)
		printf("  %-10s %s\n", sorted[i].name, sorted[i].summary);
	puts("\n'pebs COMMAND --help' describes one command. 'pebs --version' gives the version.");
	return EXIT_SUCCESS;
}
COMMAND("help", run_help, "Describe the commands");

static void print_warning(const char *message, void *context)
{
	(void)context;
	note("%s", message);
}

/* Output that stdio could not write, as on a full disk, must not pass for success. */
static void check_output(void)
{
	int failure = fflush(stdout) ? errno : 0;

	if (failure == EPIPE || (!failure && !ferror(stdout)))
		return;
	note("standard output: %s", failure ? strerror(failure) : "write error");
	_exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	const struct command *command = find_command(program_invocation_short_name);
	static char name[64];

	/* If our parent ignored it, a command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	atexit(check_output);
	pebs_on_warning(print_warning, NULL);
	if (argc == 2 && !strcmp(argv[1], "--version")) {
		printf("simple-pebs %s\n", pebs_version());
		return EXIT_SUCCESS;
	}
	if (command) {
		tool_name = command->name;
		return command->run(argc, argv);
	}

	if (argc < 2)
		usage_error("name a command");
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return run_help(1, argv);
	command = find_command(argv[1]);
	if (!command)
		reject_command(argv[1]);
	snprintf(name, sizeof(name), "pebs %s", command->name);
	tool_name = name;
	return command->run(argc - 1, argv + 1);
}
