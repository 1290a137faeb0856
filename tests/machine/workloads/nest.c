// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Known call stacks. Three tasks, which give way to each other all the time, spin in "leaf":
 *
 *	a thread	in_thread, middle, leaf
 *	a child		main, in_child, middle, leaf
 *	the first	main, in_parent, middle, leaf
 *
 * Then the first spins in "abyss" under 40 calls of "descend", and back in main in "after".
 *
 * usage: nest [ROUNDS]
 */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH 40
#define SPINS 10000

/* The empty asm at the end keeps a last call from becoming a jump. */
#define FRAME(name, body)                               \
	void name(long count);                          \
	__attribute__((noinline)) void name(long count) \
	{                                               \
		body;                                   \
		asm volatile("# " #name);               \
	}

static inline __attribute__((always_inline)) void spin(long count)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(count) : : "cc");
}

FRAME(leaf, spin(count))
FRAME(abyss, spin(count))
FRAME(after, spin(count))
FRAME(middle, while (count--)(leaf(SPINS), sched_yield()))
FRAME(in_child, middle(count))
FRAME(in_parent, middle(count))
FRAME(descend, count ? descend(count - 1) : abyss(100L * SPINS)) /* NOLINT(misc-no-recursion) */

static void *in_thread(void *rounds)
{
	middle(*(long *)rounds);
	return NULL;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 0) : 100;
	pthread_t thread;

	if (!fork()) {
		in_child(rounds);
		return 0;
	}
	if (pthread_create(&thread, NULL, in_thread, &rounds))
		return EXIT_FAILURE;
	in_parent(rounds);
	pthread_join(thread, NULL);
	wait(NULL);
	descend(DEPTH - 1);
	after(100L * SPINS);
	return 0;
}
