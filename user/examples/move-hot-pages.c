// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A memory-tiering daemon. It keeps the hottest pages of a process on the fast NUMA node, up to a
 * size, and takes at most a given share of a CPU. It ends with the process.
 *
 * usage: move-hot-pages PID FAST_NODE SLOW_NODE KIB CPU_PERCENT
 */
#include <err.h>
#include <errno.h>
#include <linux/mempolicy.h>
#include <pebs.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PAGE_BYTES	 4096UL
#define SAMPLES_PER_PAGE 16 /* of room, between two decisions */
#define MAX_FREQUENCY	 10000

struct page {
	uint64_t address, heat;
	bool is_fast;
};

static pid_t pid;
static int fast_node, slow_node;
static size_t room;    /* in pages */
static double percent; /* half is the driver's, and half ours */

/* Those on the fast node, and then one for each sample since the last decision. */
static struct page *pages;
static size_t nr_pages;

static int by_address(const void *a, const void *b)
{
	const struct page *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

static int hotter_first(const void *a, const void *b)
{
	const struct page *first = a, *second = b;

	return (first->heat < second->heat) - (first->heat > second->heat);
}

static void rank_pages(void)
{
	size_t last = 0;

	qsort(pages, nr_pages, sizeof(*pages), by_address);
	for (size_t i = 1; i < nr_pages; i++) {
		if (pages[i].address != pages[last].address) {
			pages[++last] = pages[i];
			continue;
		}
		pages[last].heat += pages[i].heat;
		pages[last].is_fast |= pages[i].is_fast;
	}
	nr_pages = last + 1;
	qsort(pages, nr_pages, sizeof(*pages), hotter_first);
}

/* Returns whether it is there now. A page may be gone, or busy. */
static bool move(const struct page *page, int node)
{
	int status = -1;

	if (syscall(SYS_move_pages, pid, 1, &page->address, &node, &status, MPOL_MF_MOVE) < 0 &&
	    (errno == EPERM || errno == ENODEV || errno == EACCES))
		err(1, "cannot move pages to node %d", node);
	return status == node;
}

static void decide(void)
{
	rank_pages();
	for (; nr_pages > room; nr_pages--)
		if (pages[nr_pages - 1].is_fast)
			move(&pages[nr_pages - 1], slow_node);
	for (struct page *page = pages; page < pages + nr_pages; page++) {
		page->is_fast = page->is_fast || move(page, fast_node);
		page->heat /= 2;
	}
}

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Sleeps until the work since the last rest is within our half of the budget. */
static void rest(void)
{
	static double worked, since;
	double work = seconds(CLOCK_PROCESS_CPUTIME_ID);
	double left = since + (work - worked) * 200 / percent - seconds(CLOCK_MONOTONIC);

	if (left > 0)
		usleep((useconds_t)(left * 1e6));
	worked = work;
	since = seconds(CLOCK_MONOTONIC);
}

static void touch(uint64_t address, uint64_t accesses)
{
	pages[nr_pages++] = (struct page){ address - address % PAGE_BYTES, accesses, false };
	if (nr_pages < room * (1 + SAMPLES_PER_PAGE))
		return;
	decide();
	rest();
}

/* The sampling code begins. */
static void show_warning(const char *message, void *unused)
{
	(void)unused;
	warnx("%s", message);
}

static void sample_process(void)
{
	struct pebs_capture_options options = {
		.size = sizeof(options),
		.source = PEBS_SOURCE_DRIVER,
		.events = (const char *[]){ "l3-miss-loads:u" },
		.nr_events = 1,
		.fields = PERF_SAMPLE_ADDR,
		.pid = pid,
		.frequency = MAX_FREQUENCY,
		.cpu_share_ppm = (uint32_t)(percent / 2 * 10000),
		.ring_pages =
			64, /* what comes during a long rest is stale, and may as well be lost */
	};
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_stream *stream;
	int result;

	pebs_on_warning(show_warning, NULL);
	result = pebs_capture_open(&stream, &options);
	while (result >= 0 && (result = pebs_stream_next(stream, &sample)) > 0)
		if (sample.pid == (uint32_t)pid) /* and not one of its children */
			touch(sample.addr, sample.period);
	if (result < 0)
		errx(1, "%s", pebs_error());
	pebs_stream_close(stream);
}
/* The sampling code ends. */

static double number(const char *text, double least, double most)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= least && value <= most))
		errx(2, "'%s' is not a number from %g to %g", text, least, most);
	return value;
}

int main(int argc, char **argv)
{
	if (argc != 6)
		errx(2, "usage: move-hot-pages PID FAST_NODE SLOW_NODE KIB CPU_PERCENT");
	pid = (pid_t)number(argv[1], 1, INT32_MAX);
	fast_node = (int)number(argv[2], 0, 1023);
	slow_node = (int)number(argv[3], 0, 1023);
	room = (size_t)number(argv[4], 4, 1e12) * 1024 / PAGE_BYTES;
	percent = number(argv[5], 0.01, 100);
	pages = calloc(room * (1 + SAMPLES_PER_PAGE), sizeof(*pages));
	if (!pages)
		err(1, "no memory for %zu pages", room);
	sample_process();
	return 0;
}
