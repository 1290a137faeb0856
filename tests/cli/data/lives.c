// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Allocations in time.
 *
 * usage: lives STORY, one of those in main()
 */
#include <alloca.h>
#include <dlfcn.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kinds.h"

#define TIMES	 500
#define BIG_ROOM (16 * (TIMES + 1UL))

static void *reuse(void *unused)
{
	for (int i = 0; i < TIMES; i++) {
		free(use_a(make_a()));
		free(use_b(make_b()));
	}
	return unused;
}

/* Frames of sizes that only the frame pointer tells. */
static NOINLINE void *wrap(int depth, size_t room)
{
	char *volatile used = alloca(room);
	void *block = depth ? wrap(depth - 1, room) : malloc(SIZE);

	*used = 0;
	return block;
}

static NOINLINE char *make_near(int depth, size_t room)
{
	return last = wrap(depth, room);
}

static NOINLINE char *make_far(int depth, size_t room)
{
	return last = (char *)wrap(depth, room) + 1;
}

/* Stacks that start at the same place, and differ only further out. Some frames are huge. */
static void alike(void)
{
	for (int i = 0; i < TIMES; i++) {
		size_t room = i % 50 ? 16 << i % 7 : 1 << 18;

		free(use_a(make_near(i % 11, room)));
		free(use_b(make_far(i % 11, room)) - 1);
	}
}

static void threads(void)
{
	pthread_t ids[4];

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 4; i++)
			pthread_create(&ids[i], NULL, reuse, NULL);
		for (int i = 0; i < 4; i++)
			pthread_join(ids[i], NULL);
	}
}

/* The child keeps a block that its parent has put to another use, and then starts afresh. */
static void fork_and_exec(char *self)
{
	char *block = make_a(), go;
	int wake[2];

	if (pipe(wake))
		abort();
	if (!fork()) {
		if (read(wake[0], &go, 1) == 1 && use_a(block))
			execl(self, self, "reuse", NULL);
		abort();
	}
	free(block);
	use_b(make_b());
	if (write(wake[1], "", 1) == 1)
		wait(NULL);
}

static NOINLINE char *make_map(void)
{
	char *map = mmap(NULL, 3 * SIZE, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	last = map;
	return map;
}

/* The middle of a mapping goes, and comes back behind the library's back. */
static void cut(void)
{
	char *map = make_map();

	munmap(map + SIZE, SIZE);
	syscall(SYS_mmap, map + SIZE, SIZE, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0L);
	use_a(map);
	use_nothing(map + SIZE);
	use_b(map + 2 * SIZE);
}

static void churn(void)
{
	for (int i = 0; i < 200000; i++)
		free(last = malloc(24));
}

/* While the capture stands still, a block is freed and allocated anew, both unseen. */
static void stall(void)
{
	char *block = use_a(make_a());

	kill(getppid(), SIGSTOP);
	churn();
	free(block);
	block = make_nothing();
	kill(getppid(), SIGCONT);
	use_nothing(block);
	/* Until the capture has caught up, these are lost too. */
	for (int i = 0; i < TIMES; i++) {
		usleep(2000);
		free(use_b(make_b()));
	}
	use_nothing(block);
}

static int count_files(void)
{
	glob_t found;
	int count = glob("perf.data.2*", 0, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return count;
}

/* Has the capture end three files, long after the first block was allocated. */
static void switch_files(void)
{
	char *old = make_a();

	for (int i = 0; i < 3; i++) {
		int before;

		use_a(old);
		free(use_b(make_b()));
		usleep(20000);
		before = count_files();
		kill(getppid(), SIGUSR2);
		while (count_files() == before)
			usleep(10000);
	}
}

static void use_late(void)
{
	char *old = use_a(make_a());

	usleep(1500000);
	use_b(old);
}

static NOINLINE void *wrap_once(size_t size)
{
	void *block = malloc(size);

	if (!block)
		abort();
	return block;
}

/* The second library takes the place of the first, whose blocks live on. */
static void unload(void)
{
	void *first = dlopen("./first.so", RTLD_NOW);
	char *(*make)(void *(*allocate)(size_t), size_t size) = dlsym(first, "make_first");
	char *block = use_a(make(malloc, SIZE)), *wrapped = make(wrap_once, SIZE);

	dlclose(first);
	make = dlsym(dlopen("./other.so", RTLD_NOW), "make_other");
	usleep(600000);
	use_nothing(block);
	use_nothing(wrapped);
	use_b(make(malloc, SIZE));
}

static char *make_by_call(size_t room);

/* Where it calls itself it is a wrapper, and once at the same place on the stack as at first. */
static NOINLINE void *make_in_thread(void *volatile room)
{
	void *block;

	{
		volatile char used[(size_t)room];

		used[0] = 0;
		block = malloc(SIZE + used[0]);
	}
	for (size_t i = TIMES; (size_t)room == BIG_ROOM && i; i--)
		free(use_b(make_by_call(16 * i)));
	return block;
}

static NOINLINE char *make_by_call(size_t room)
{
	return last = make_in_thread((void *)room);
}

/* Like the start of a coroutine, it claims to have no caller. */
static NOINLINE char *make_outermost(void)
{
	asm volatile(".cfi_undefined rip");
	return last = wrap_once(SIZE);
}

static void make_at_exit(void)
{
	use_nothing(last = malloc(SIZE));
}

static void starts(void)
{
	pthread_t id;
	void *block;

	pthread_create(&id, NULL, make_in_thread, (void *)BIG_ROOM);
	pthread_join(id, &block);
	use_a(block);
	use_a(make_outermost());
	atexit(make_at_exit);
}

static void print_late_error(void)
{
	dlopen("./missing.so", RTLD_NOW);
	last = realloc(valloc(1), SIZE);
	puts(dlerror() ?: "no error");
}

/* The first call into the library finds other bytes than zeros in its frames. */
static NOINLINE void dirty_stack(void)
{
	volatile char bytes[8 * PAGE];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = 1;
}

static void reuse_on_dirty_stack(void)
{
	dirty_stack();
	reuse(NULL);
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";

	if (!strcmp(what, "reuse"))
		reuse(NULL);
	else if (!strcmp(what, "threads"))
		threads();
	else if (!strcmp(what, "fork"))
		fork_and_exec(argv[0]);
	else if (!strcmp(what, "cut"))
		cut();
	else if (!strcmp(what, "stall"))
		stall();
	else if (!strcmp(what, "churn"))
		churn();
	else if (!strcmp(what, "alike"))
		alike();
	else if (!strcmp(what, "switch"))
		switch_files();
	else if (!strcmp(what, "wait"))
		use_late();
	else if (!strcmp(what, "unload"))
		unload();
	else if (!strcmp(what, "dlerror"))
		print_late_error();
	else if (!strcmp(what, "dirty"))
		reuse_on_dirty_stack();
	else if (!strcmp(what, "starts"))
		starts();
	else if (!strcmp(what, "idle"))
		printf("a heap of %zu bytes\n", mallinfo2().arena);
	else
		return 2;
	return 0;
}
