// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Drives the device with a seeded stream of calls, right and wrong, from several threads at once.
 * Each must succeed or give a documented errno. The kernel's log tells the rest.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "guest/support/session.h"

#define THREADS	   3
#define STEPS	   1500
#define PAGE	   4096
#define RING_PAGES 4

/* Always open: a file is closed by putting a new one in its place. */
static int files[3];
static struct session good;
static unsigned int setups, starts, mappings, refusals;

static uint32_t pick(unsigned short *seed, uint32_t choices)
{
	return (uint32_t)jrand48(seed) % choices;
}

static bool succeeded(long result, unsigned int *counter)
{
	static const int documented[] = { EINVAL,      E2BIG,  EFAULT,	   EBADFD, EALREADY,
					  EADDRINUSE,  ENODEV, ERANGE,	   ENOTTY, ESRCH,
					  EIO,	       EACCES, EOPNOTSUPP, EBUSY,  ENOSPC,
					  EMEDIUMTYPE, EBADF };
	bool known = false;

	for (size_t i = 0; i < ARRAY_SIZE(documented); i++)
		known |= errno == documented[i];
	check(result != -1 || known);
	if (result == -1)
		counter = &refusals;
	if (counter)
		__atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
	return result != -1;
}

static void flip_bit(unsigned short *seed, void *bytes, size_t size)
{
	((unsigned char *)bytes)[pick(seed, size)] ^= 1 << pick(seed, 8);
}

static void try_setup(unsigned short *seed, int fd)
{
	static const uint64_t fields[] = { 0, PERF_SAMPLE_RAW, PERF_SAMPLE_ADDR,
					   PERF_SAMPLE_DATA_SRC };
	struct simple_pebs_event events[SIMPLE_PEBS_MAX_EVENTS] = { good.events[0] };
	struct {
		struct simple_pebs_setup setup;
		char newer[PAGE];
	} arg = { good.setup, "" };

	arg.setup.events = (uintptr_t)events;
	arg.setup.cpu = pick(seed, 2);
	arg.setup.pid = pick(seed, 4) ? 0 : getpid();
	arg.setup.sample_type |= fields[pick(seed, ARRAY_SIZE(fields))];
	events[0].flags = pick(seed, 3);
	for (uint32_t faults = pick(seed, 3); faults; faults--) {
		if (pick(seed, 2))
			flip_bit(seed, &arg.setup, sizeof(arg.setup));
		else
			flip_bit(seed, events, offsetof(struct simple_pebs_event, source));
	}
	succeeded(ioctl(fd, SIMPLE_PEBS_SETUP, &arg), &setups);
}

static void try_query(unsigned short *seed, int fd)
{
	uint32_t arg[PAGE / 2] = { pick(seed, 4) ? pick(seed, 400) : pick(seed, ~0U),
				   pick(seed, 4) };

	succeeded(ioctl(fd, pick(seed, 2) ? SIMPLE_PEBS_GET_INFO : SIMPLE_PEBS_GET_STATS,
			pick(seed, 8) ? arg : NULL),
		  NULL);
}

static void try_mapping(unsigned short *seed, int fd)
{
	size_t size = (pick(seed, 4) ? RING_PAGES + 1 : 1 + pick(seed, 20)) * PAGE;
	struct perf_event_mmap_page *page =
		mmap(NULL, size, PROT_READ | PROT_WRITE, pick(seed, 8) ? MAP_SHARED : MAP_PRIVATE,
		     fd, pick(seed, 8) ? 0 : PAGE);

	if (!succeeded((intptr_t)page, &mappings))
		return;
	page->data_tail =
		pick(seed, 2) ? page->data_head - pick(seed, 40000) : (uint64_t)jrand48(seed);
	page->data_head = page->data_size = page->data_offset = jrand48(seed);
	succeeded(ioctl(fd, SIMPLE_PEBS_FLUSH), NULL);
	check_equal(munmap((char *)page + PAGE, PAGE), 0);
	check_equal(munmap(page, PAGE), 0);
	check_equal(munmap((char *)page + 2 * PAGE, size - 2 * PAGE), 0);
}

static void try_old_protocol(unsigned short *seed, int fd)
{
	unsigned long command = 0x7000 + pick(seed, 8);
	int value;

	succeeded(ioctl(fd, command, pick(seed, 2) ? pick(seed, 3) : (uintptr_t)&value), NULL);
}

static void reopen(int fd)
{
	int fresh = open(SIMPLE_PEBS_DEVICE, O_RDWR);

	check_equal(dup2(fresh, fd), fd);
	close(fresh);
}

static void use_in_child(int fd)
{
	pid_t child = fork();

	if (!child)
		_exit(ioctl(fd, SIMPLE_PEBS_START) != 0);
	check_equal(waitpid(child, NULL, 0), child);
}

static void step(unsigned short *seed)
{
	int fd = files[pick(seed, ARRAY_SIZE(files))];
	uint32_t choice = pick(seed, 100);

	if (choice < 20)
		try_setup(seed, fd);
	else if (choice < 35)
		succeeded(ioctl(fd, SIMPLE_PEBS_START), &starts);
	else if (choice < 45)
		succeeded(ioctl(fd, choice % 2 ? SIMPLE_PEBS_STOP : SIMPLE_PEBS_FLUSH), NULL);
	else if (choice < 58)
		try_query(seed, fd);
	else if (choice < 72)
		try_mapping(seed, fd);
	else if (choice < 77)
		check_at_least(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0), 0);
	else if (choice < 79)
		try_old_protocol(seed, fd);
	else if (choice < 83)
		reopen(fd);
	else if (choice < 84)
		use_in_child(fd);
	else
		spin(10 + pick(seed, 1000000));
}

static void *run_thread(void *seed)
{
	pin_to_cpu(pick(seed, 2));
	for (int i = 0; i < STEPS; i++)
		step(seed);
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned short seeds[THREADS][3];
	pthread_t threads[THREADS];

	check_equal(argc, 2);
	session_open(&good, 0);
	good.setup.ring_pages = RING_PAGES;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		files[i] = open(SIMPLE_PEBS_DEVICE, O_RDWR);
	for (int i = 0; i < THREADS; i++) {
		seeds[i][0] = seeds[i][2] = strtoul(argv[1], NULL, 10);
		seeds[i][1] = i;
		check_equal(pthread_create(&threads[i], NULL, run_thread, seeds[i]), 0);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	printf("%u setups, %u starts, %u mappings, %u refusals\n", setups, starts, mappings,
	       refusals);
	check(setups >= 10 && starts >= 50 && mappings >= 20 && refusals >= 500);

	/* The driver is none the worse for it. */
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		close(files[i]);
	pin_to_cpu(0);
	good.setup.ring_pages = 512;
	session_start(&good);
	session_check_sampling(&good);
	session_finish(&good);
	return 0;
}
