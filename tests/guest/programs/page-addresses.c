// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Physical addresses and page sizes, with /proc/self/pagemap as the judge. */
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest/support/session.h"

#define PAGE	   4096UL
#define HUGE_PAGE  (2UL << 20)
#define AREA	   (2 * HUGE_PAGE)
#define FRAME_MASK ((1ULL << 55) - 1)
#define ALL_LOADS  0x81d0
#define PERIOD	   211
/* Few enough for one batch. */
#define WANTED 200

static struct session s;
static char *area;
static uint64_t frames[AREA / PAGE]; /* where each page of the area should be, or 0 */

static void prepare(void)
{
	session_open(&s, 0);
	if (!(s.info.sample_type & PERF_SAMPLE_PHYS_ADDR))
		skip("this CPU has no data addresses in its records");
	s.events[0].config = ALL_LOADS;
	s.events[0].period = PERIOD;
	s.setup.sample_type |=
		PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
}

static void start(void)
{
	prepare();
	session_start(&s);
}

static void ask_pagemap(void)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);

	check_equal(pread(fd, frames, sizeof(frames), (uintptr_t)area / PAGE * sizeof(*frames)),
		    sizeof(frames));
	for (size_t i = 0; i < AREA / PAGE; i++)
		frames[i] = frames[i] >> 63 ? (frames[i] & FRAME_MASK) * PAGE : 0;
	close(fd);
}

static void map_area(int flags)
{
	area = mmap(NULL, AREA, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
	if (area == MAP_FAILED)
		skip("there is no such memory");
	madvise(area, AREA, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < AREA; at += PAGE)
		area[at] = 1;
	ask_pagemap();
}

/* Some samples in a row fall on one page. */
static void load(void)
{
	for (size_t i = 0; i < WANTED * PERIOD; i++)
		(void)*(volatile char *)(area + i * 7 % PAGE + i / 500 * 37 * PAGE % AREA);
}

/* Returns the number of samples since the last call that @see has accepted. */
static uint64_t read_samples(bool (*see)(const struct pebs_sample *, uint64_t), uint64_t page_size)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .sample_type = s.setup.sample_type };
	struct pebs_sample sample = { .size = sizeof(sample) };
	uint64_t count = 0;
	const void *records;
	size_t bytes;

	session_do(&s, SIMPLE_PEBS_FLUSH);
	pebs_ring_begin(&s.ring);
	while (pebs_ring_next(&s.ring, &records, &bytes) > 0) {
		pebs_for_each_record(record, records, bytes) {
			if (record->type != PERF_RECORD_SAMPLE)
				continue;
			check_equal(pebs_sample_parse(&attr, record, &sample), 0);
			count += see(&sample, page_size);
		}
	}
	pebs_ring_release(&s.ring);
	return count;
}

static bool see_area(const struct pebs_sample *sample, uint64_t page_size)
{
	uint64_t at = sample->addr - (uintptr_t)area;

	if (at >= AREA)
		return false;
	check_equal(sample->phys_addr, page_size ? frames[at / PAGE] + at % PAGE : 0);
	check_equal(sample->data_page_size, page_size);
	return true;
}

static void check_area(uint64_t page_size)
{
	check_between(read_samples(see_area, page_size), WANTED * 9 / 10, WANTED * 11 / 10);
}

static void small_pages(void)
{
	map_area(MAP_PRIVATE);
	start();
	load();
	check_area(PAGE);

	/* NUMA balancing does this too, and the pages stay where they are. */
	load();
	check_equal(mprotect(area, AREA, PROT_NONE), 0);
	check_area(PAGE);
}

static void huge_pages(void)
{
	map_area(MAP_PRIVATE | MAP_HUGETLB);
	start();
	load();
	check_area(HUGE_PAGE);
}

static void move_area(int node)
{
	static void *pages[AREA / PAGE];
	static int nodes[AREA / PAGE], status[AREA / PAGE];

	for (size_t i = 0; i < AREA / PAGE; i++) {
		pages[i] = area + i * PAGE;
		nodes[i] = node;
	}
	if (syscall(SYS_move_pages, 0, AREA / PAGE, pages, nodes, status, MPOL_MF_MOVE))
		skip("needs two NUMA nodes");
	check_equal(status[0], node);
	ask_pagemap();
}

static void moved_pages(void)
{
	map_area(MAP_PRIVATE);
	start();
	for (int round = 0; round < 3; round++) {
		uint64_t before = frames[0];

		move_area(round % 2);
		check(!round || frames[0] != before);
		load();
		check_area(PAGE);
	}
}

/* A drain before the unmapping still finds the page. */
static bool see_gone(const struct pebs_sample *sample, uint64_t page_size)
{
	return see_area(sample, sample->data_page_size ? page_size : 0) && !sample->data_page_size;
}

static void gone_pages(void)
{
	uint64_t gone = 0;

	start();
	for (int round = 0; round < 5 && !gone; round++) {
		char *next;

		map_area(MAP_PRIVATE);
		load();
		check_equal(munmap(area, AREA), 0);
		/* Other pages at the same addresses must not stand in for them. */
		next = mmap(NULL, AREA, PROT_READ, MAP_ANONYMOUS | MAP_SHARED | MAP_POPULATE, -1,
			    0);
		gone = read_samples(see_gone, PAGE);
		munmap(next, AREA);
	}
	check_at_least(gone, 1);
}

static void last_batch(void)
{
	map_area(MAP_SHARED);
	start();
	for (int execs = 0; execs < 2; execs++) {
		int status;

		if (!fork()) {
			for (size_t at = 0; at < AREA; at += PAGE)
				area[at] = 2;
			load();
			if (execs)
				execlp("true", "true", NULL);
			_exit(execs);
		}
		check_at_least(wait(&status), 1);
		check_equal(status, 0);
		check_area(PAGE);
	}
}

/* The kernel reads the area through its own mapping of all memory, which starts on a GiB. */
static bool see_kernel(const struct pebs_sample *sample, uint64_t most)
{
	if ((int64_t)sample->addr >= 0 || !sample->data_page_size)
		return false;
	check_equal(sample->phys_addr % sample->data_page_size,
		    sample->addr % sample->data_page_size);
	for (size_t i = 0; i < AREA / PAGE; i++) {
		if (sample->phys_addr - frames[i] < PAGE) {
			check_equal(sample->phys_addr % most, sample->addr % most);
			return true;
		}
	}
	return false;
}

static void kernel_pages(void)
{
	static char copy[AREA / 8];
	int fd = open("/proc/self/mem", O_RDONLY);

	map_area(MAP_PRIVATE);
	prepare();
	s.events[0].flags = SIMPLE_PEBS_EVENT_EXCLUDE_USER;
	session_start(&s);
	check_equal(pread(fd, copy, sizeof(copy), (uintptr_t)area), sizeof(copy));
	check_at_least(read_samples(see_kernel, 1 << 30), 10);
}

static void privilege(void)
{
	prepare();
	check_equal(setuid(65534), 0);
	check_errno(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), EACCES);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(small_pages), SCENARIO(huge_pages),
		SCENARIO(moved_pages), SCENARIO(gone_pages),
		SCENARIO(last_batch),  SCENARIO(kernel_pages),
		SCENARIO(privilege),   {},
	};

	return run_scenario(argc, argv, scenarios);
}
