// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Talks to the PMU model from inside the emulated machine.
 *
 *   tally                     prints the model's tallies since boot
 *   tally COMMAND...          runs a command, then prints what they gained to standard error
 *   tally --set KNOB=VALUE... turns knobs, and prints their old values
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/model/ask.h"

static const char *const tally_names[] = { MODEL_TALLIES(MODEL_NAME) };
static const char *const knob_names[] = { MODEL_KNOBS(MODEL_NAME) };

static void print_tallies(FILE *out, const uint64_t *before)
{
	for (int i = 0; i < TALLY_COUNT; i++)
		fprintf(out, "%s=%lu%c", tally_names[i],
			ask_model(MODEL_LEAF_TALLY + i, 0) - before[i],
			i == TALLY_COUNT - 1 ? '\n' : ' ');
}

static int set_knob(const char *setting)
{
	for (int i = 0; i < KNOB_COUNT; i++) {
		size_t length = strlen(knob_names[i]);
		unsigned long value;
		char *end;

		if (strncmp(setting, knob_names[i], length) != 0 || setting[length] != '=')
			continue;
		value = strtoul(setting + length + 1, &end, 0);
		if (*end || end == setting + length + 1 || value > UINT32_MAX)
			break;
		printf("%s=%lu\n", knob_names[i], ask_model(MODEL_LEAF_KNOB + i, value));
		return 0;
	}
	fprintf(stderr, "tally: '%s' is not a knob with a number\n", setting);
	return 2;
}

static int run(char **command)
{
	uint64_t before[TALLY_COUNT];
	int status;
	pid_t child;

	for (int i = 0; i < TALLY_COUNT; i++)
		before[i] = ask_model(MODEL_LEAF_TALLY + i, 0);
	child = fork();
	if (child == 0) {
		execvp(command[0], command);
		perror(command[0]);
		_exit(127);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0) {
		perror("tally");
		return 1;
	}
	fputs("tally: ", stderr);
	print_tallies(stderr, before);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	static const uint64_t at_boot[TALLY_COUNT];
	int status = 0;

	if ((uint32_t)ask_model(MODEL_LEAF_SIGNATURE, 0) != MODEL_SIGNATURE) {
		fputs("tally: this is not the emulated machine\n", stderr);
		return 1;
	}
	if (argc == 1) {
		print_tallies(stdout, at_boot);
		return 0;
	}
	if (strcmp(argv[1], "--set") != 0)
		return run(argv + 1);
	for (int i = 2; i < argc && !status; i++)
		status = set_knob(argv[i]);
	return status;
}
