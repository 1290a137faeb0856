// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Two processes pass a byte back and forth. On one CPU, each pass is a context switch.
 *
 * usage: ping-pong PASSES [median]
 *
 * With "median" it prints the instructions of the median pass, which no timer tick falls into.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/model/ask.h"

#define MAX_MEASURED 10000

static uint64_t rounds[MAX_MEASURED];
static size_t nr_rounds;

static void end_round(void)
{
	static uint64_t before;
	uint64_t now = ask_model(MODEL_LEAF_TALLY + TALLY_user_insns, 0) +
		       ask_model(MODEL_LEAF_TALLY + TALLY_kernel_insns, 0);

	if (nr_rounds < MAX_MEASURED)
		rounds[nr_rounds++] = now - before;
	before = now;
}

static int compare(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

int main(int argc, char **argv)
{
	long passes = argc > 1 ? strtol(argv[1], NULL, 0) : 10000;
	int pipes[2][2], child;
	char ball = 0;

	if (pipe(pipes[0]) || pipe(pipes[1]) || write(pipes[0][1], &ball, 1) != 1)
		return 1;
	child = fork();
	if (child < 0)
		return 1;
	for (long i = 0; i < passes / 2; i++) {
		if (read(pipes[!child][0], &ball, 1) != 1 ||
		    write(pipes[!!child][1], &ball, 1) != 1)
			return 1;
		if (child && argc > 2)
			end_round();
	}
	if (nr_rounds) {
		qsort(rounds, nr_rounds, sizeof(*rounds), compare);
		printf("%lu\n", rounds[nr_rounds / 2] / 2);
	}
	return child && wait(NULL) < 0;
}
