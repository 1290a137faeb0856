// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Behaves as programs written for the original driver do, with its plain ioctl numbers. */
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"
#include "guest/support/session.h"

enum {
	SET_CPU = 0x7001,
	GET_SIZE,
	GET_FILLED,
	START,
	STOP,
	RESET
};

static int fd;
static const uint64_t *window;
static long period;
static uint64_t spinning;

static void open_cpu(void)
{
	fd = open(SIMPLE_PEBS_DEVICE, O_RDONLY);
	check_equal(ioctl(fd, SET_CPU, 0), 0);
}

static void start(void)
{
	int size;

	check_equal(pebs_read_number("/sys/module/simple_pebs/parameters/period", &period), 0);
	open_cpu();
	check_equal(ioctl(fd, GET_SIZE, &size), 0);
	check_equal(size, 65536);
	check_equal(ioctl(fd, START, 0), 0);
	window = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	check(window != MAP_FAILED);
}

/* Returns the bytes that were filled. Samples that come before the reset must not be dropped. */
static unsigned int collect(uint64_t spin_before_reset)
{
	unsigned int filled;

	check_equal(ioctl(fd, GET_FILLED, &filled), 0);
	check(filled <= 65536 && filled % 8 == 0);
	for (unsigned int i = 0; i < filled / 8; i++)
		spinning += window[i] >= (uintptr_t)spin_start && window[i] <= (uintptr_t)spin_end;
	if (spin_before_reset)
		spin(spin_before_reset);
	check_equal(ioctl(fd, RESET, 0), 0);
	return filled;
}

static void finish(uint64_t samples)
{
	check_equal(ioctl(fd, STOP, 0), 0);
	while (collect(0))
		continue;
	check_equal(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0), 0);
	check_rate(spinning, samples * period, period);
}

static void loop(void)
{
	start();
	for (int round = 0; round < 2; round++) {
		spin(1000 * period);
		check_equal(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0), 1);
		check_at_least(collect(100 * period), 8 * 980);
	}
	finish(2200);
}

static void more_than_a_window(void)
{
	start();
	spin(20000 * period);
	finish(20000);
}

static void offline(void)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";

	open_cpu();
	check_equal(ioctl(fd, SET_CPU, 1), 0);
	check_equal(ioctl(fd, START, 0), 0);
	check_equal(pebs_write_text(online, "0"), 0);
	check_equal(pebs_write_text(online, "1"), 0);
	check_equal(close(fd), 0);
}

static void pmu_is_full(void)
{
	const struct perf_event_attr pinned = { .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
						.pinned = 1 };

	for (int i = 0; i < 16; i++)
		check_at_least(open_perf(pinned, -1, 0), 0);
	open_cpu();
	check_errno(ioctl(fd, SET_CPU, 4000), EINVAL);
	check_errno(ioctl(fd, START, 0), EBUSY);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(loop),
		SCENARIO(more_than_a_window),
		SCENARIO(offline),
		SCENARIO(pmu_is_full),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
