// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Two threads, on CPUs 0 and 1. Each adds to its own half of the line "contended", adds to a line
 * of its own, and reads a line that nobody writes. Prints the address of the first.
 *
 * usage: contend [THOUSANDS_OF_ROUNDS]
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* The threads meet after each of these parts, so that neither ends before the other starts. */
#define PARTS 10

static struct {
	volatile long word[8];
} __attribute__((aligned(64))) contended, own[2], constant;

static pthread_barrier_t meeting;
static long rounds;

static void *work(void *argument)
{
	int cpu = *(int *)argument;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		exit(EXIT_FAILURE);
	for (int part = 0; part < PARTS; part++) {
		for (long left = rounds / PARTS; left; left--) {
			contended.word[4L * cpu]++;
			own[cpu].word[0] += constant.word[0];
		}
		pthread_barrier_wait(&meeting);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static int cpus[] = { 0, 1 };
	pthread_t other;

	rounds = 1000 * (argc > 1 ? strtol(argv[1], NULL, 0) : 1000);
	printf("contended=%p\n", (void *)&contended);
	pthread_barrier_init(&meeting, NULL, 2);
	if (pthread_create(&other, NULL, work, &cpus[1]))
		return EXIT_FAILURE;
	work(&cpus[0]);
	return pthread_join(other, NULL);
}
