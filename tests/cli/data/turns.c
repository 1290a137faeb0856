// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * One address in the hands of several users, who take turns: blocks, threads, the allocator itself,
 * and those that get memory past us.
 *
 * usage: turns blocks|threads|allocator|mapping|libc
 */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kinds.h"

#define TIMES  50
#define BLOCKS 10
#define USES   5000
#define HUGE   (1 << 20)

/* Allocations, uses and frees in any order, so that the last stack does not tell the next. */
static void blocks(void)
{
	char *live[BLOCKS] = { 0 }, *(*const makers[])(void) = { make_a, make_b };
	char *(*const users[])(char *) = { use_a, use_b };
	int uses[2] = { 0 };

	while (uses[0] < USES || uses[1] < USES) {
		long at = random() % BLOCKS, kind = at % 2;

		if (!live[at]) {
			live[at] = makers[kind]();
		} else if (random() % 2 && uses[kind] < USES) {
			users[kind](live[at]);
			uses[kind]++;
		} else {
			free(live[at]);
			live[at] = NULL;
			/* Later blocks start elsewhere, and lie across earlier ones. */
			last = random() % 50 ? NULL : malloc(PAGE + 32);
		}
	}
}

static sem_t asked, done;
static char *kept;

static void *answer(void *unused)
{
	for (;;) {
		sem_wait(&asked);
		if (kept) {
			free(use_b(kept));
			kept = NULL;
		} else {
			kept = use_b(make_b());
		}
		sem_post(&done);
	}
	return unused;
}

static void ask(void)
{
	sem_post(&asked);
	sem_wait(&done);
}

static void threads(void)
{
	pthread_t id;

	mallopt(M_ARENA_MAX, 1);
	sem_init(&asked, 0, 0);
	sem_init(&done, 0, 0);
	pthread_create(&id, NULL, answer, NULL);
	for (int i = 0; i < TIMES; i++) {
		free(use_a(make_a()));
		ask();
		ask();
		free(use_a(make_a()));
	}
}

static long pass_through_allocator(void)
{
	for (int i = 0; i < TIMES; i++) {
		char *block = make_a(), *fence = make_nothing();

		*(volatile char *)block = 1;
		free(block);
		free(make_b());
		free(last = calloc(1, SIZE));
		free(fence);
	}
	return 0;
}

/* Every touch of the first bytes of a block is a sample, and most are by the C library. */
static void allocator(void)
{
	char *block;

	/* From here on, printing allocates no more. */
	puts("watching");
	block = make_a();
	expect_bytes(block, 32, "");
	free(block);
	watch(pass_through_allocator);
}

static NOINLINE char *make_huge(void)
{
	return last = malloc(HUGE);
}

static void use_raw_mapping(void)
{
	long map = syscall(SYS_mmap, NULL, HUGE + PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);

	syscall(SYS_munmap, use_nothing((char *)map), HUGE + PAGE);
}

static void mapping(void)
{
	mallopt(M_MMAP_THRESHOLD, HUGE / 2);
	for (int i = 0; i < TIMES; i++) {
		use_raw_mapping();
		free(use_a(make_huge()));
	}
}

/* As the foreign-function interface of another language calls the allocator. */
static void libc(void)
{
	void *library = dlopen("libc.so.6", RTLD_NOW);
	void *(*allocate)(size_t) = dlsym(library, "malloc");
	void (*release)(void *) = dlsym(library, "free");

	for (int i = 0; i < TIMES; i++) {
		release(use_nothing(allocate(SIZE)));
		free(use_a(make_a()));
	}
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";

	if (!strcmp(what, "blocks"))
		blocks();
	else if (!strcmp(what, "threads"))
		threads();
	else if (!strcmp(what, "allocator"))
		allocator();
	else if (!strcmp(what, "mapping"))
		mapping();
	else if (!strcmp(what, "libc"))
		libc();
	else
		return 2;
	return 0;
}
