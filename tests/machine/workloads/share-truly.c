// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Two threads, on CPUs 0 and 1, whose sharing is true although it may look false.
 *
 * usage: share-truly wide|lock THOUSANDS_OF_ROUNDS
 *
 * wide	one adds to a word, and the other reads that with the word before it in one load
 * lock	both take a mutex
 */
#include <emmintrin.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The threads meet after each of these parts, so that neither ends before the other starts. */
#define PARTS 10

static struct {
	volatile long word[8];
} __attribute__((aligned(64))) contended;

static pthread_mutex_t lock __attribute__((aligned(64))) = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t meeting __attribute__((aligned(64)));
static bool is_wide;
static long rounds;

static void use_word(int cpu, long left)
{
	while (left--)
		if (cpu)
			contended.word[4]++;
		else
			(void)*(const volatile __m128i_u *)&contended.word[3];
}

static void take_lock(long left)
{
	while (left--) {
		pthread_mutex_lock(&lock);
		pthread_mutex_unlock(&lock);
	}
}

static void *work(void *argument)
{
	int cpu = *(int *)argument;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		exit(EXIT_FAILURE);
	for (int part = 0; part < PARTS; part++) {
		if (is_wide)
			use_word(cpu, rounds / PARTS);
		else
			take_lock(rounds / PARTS);
		pthread_barrier_wait(&meeting);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static int cpus[] = { 0, 1 };
	pthread_t other;

	if (argc != 3)
		return EXIT_FAILURE;
	is_wide = !strcmp(argv[1], "wide");
	rounds = 1000 * strtol(argv[2], NULL, 0);
	pthread_barrier_init(&meeting, NULL, 2);
	if (pthread_create(&other, NULL, work, &cpus[1]))
		return EXIT_FAILURE;
	work(&cpus[0]);
	return pthread_join(other, NULL);
}
