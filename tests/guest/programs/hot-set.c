// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Workloads whose hot pages are known. Each load is one that the model serves from DRAM.
 *
 * usage: hot-set count LOADS
 *	Loads from a page of node 0 that often, from one of node 1 twice as often, and so on
 *	for four pages. Prints "FRAME NODE LOADS" for each, and keeps them until its input ends.
 *
 * usage: hot-set follow
 *	Starts with all its pages on node 1, and prints "ready". Three loads in four then go to
 *	a hot set. Once nine tenths of that are on node 0 it prints "HOT OTHER", the pages of
 *	each kind there, and turns to another set, until that too has arrived and the first has
 *	left. It stops waiting after two minutes, and runs on until it is killed.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PAGE_BYTES 4096UL
#define DRAM_LINE  192

#define PAGES	  1024
#define HOT_PAGES 64
#define STRIDE	  (PAGES / HOT_PAGES) /* a set is the pages with one remainder */

#define PATIENCE_SECONDS 120

static char *memory;
static void *pages[PAGES];

static void allocate(void)
{
	memory = mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, PAGES * PAGE_BYTES, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++)
		pages[i] = memory + i * PAGE_BYTES;
}

static void place(size_t first, size_t count, int node)
{
	unsigned long mask = 1UL << node;

	if (syscall(SYS_set_mempolicy, MPOL_BIND, &mask, 64))
		err(1, "node %d", node);
	for (size_t i = first; i < first + count; i++)
		*(volatile char *)pages[i] = 1;
	syscall(SYS_set_mempolicy, MPOL_DEFAULT, NULL, 0);
}

static uint64_t frame_of(const void *page)
{
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	uint64_t entry;

	if (pread(fd, &entry, sizeof(entry), (off_t)((uintptr_t)page / PAGE_BYTES * 8)) < 8)
		err(1, "pagemap");
	close(fd);
	return entry & ((1ULL << 55) - 1);
}

static void count(unsigned long loads)
{
	for (int i = 0; i < 4; i++) {
		const volatile char *line = (char *)pages[i] + DRAM_LINE;

		place(i, 1, i % 2);
		for (unsigned long left = loads * (i + 1); left; left--)
			(void)*line;
		printf("%#lx %d %lu\n", frame_of(pages[i]), i % 2, loads * (i + 1));
	}
	fflush(stdout);
	while (getchar() != EOF)
		;
}

static void work(unsigned int set)
{
	static uint64_t seed;
	const volatile char *lines = memory + DRAM_LINE;
	uint64_t state = seed;

	for (int i = 0; i < 200000; i++) {
		size_t page;

		state = state * 6364136223846793005ULL + 1442695040888963407ULL;
		page = (state >> 40) % PAGES;
		if (state >> 62)
			page += set - page % STRIDE;
		(void)lines[page * PAGE_BYTES];
	}
	seed = state;
}

/* Asks until two answers agree: one that spans a move may have both the old page and the new. */
static void find_nodes(int nodes[PAGES])
{
	int before[PAGES];

	memset(nodes, -1, sizeof(before));
	do {
		memcpy(before, nodes, sizeof(before));
		if (syscall(SYS_move_pages, 0, PAGES, pages, NULL, nodes, 0))
			err(1, "move_pages");
	} while (memcmp(before, nodes, sizeof(before)) != 0);
}

/* Counts the pages of each set that are on node 0. Returns their sum. */
static int survey(int near[STRIDE])
{
	int nodes[PAGES], sum = 0;

	find_nodes(nodes);
	memset(near, 0, STRIDE * sizeof(*near));
	for (int i = 0; i < PAGES; i++) {
		near[i % STRIDE] += nodes[i] == 0;
		sum += nodes[i] == 0;
	}
	return sum;
}

static void await_set(unsigned int set, unsigned int former)
{
	time_t deadline = time(NULL) + PATIENCE_SECONDS;
	int near[STRIDE], sum;
	bool settled;

	do {
		work(set);
		sum = survey(near);
		settled = near[set] * 10 >= HOT_PAGES * 9 && near[former] * 10 <= HOT_PAGES;
	} while (!settled && time(NULL) < deadline);
	printf("%d %d\n", near[set], sum - near[set]);
	fflush(stdout);
}

static _Noreturn void follow(void)
{
	int near[STRIDE];

	place(0, PAGES, 1);
	if (survey(near))
		errx(1, "some pages start on node 0");
	puts("ready");
	fflush(stdout);
	await_set(3, 10);
	await_set(10, 3);
	for (;;)
		work(10);
}

int main(int argc, char **argv)
{
	allocate();
	if (argc == 2 && !strcmp(argv[1], "follow"))
		follow();
	if (argc != 3 || strcmp(argv[1], "count") != 0)
		errx(2, "usage: hot-set count LOADS | follow");
	count(strtoul(argv[2], NULL, 0));
	return 0;
}
