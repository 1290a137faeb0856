// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The device answers wrong use with the errno that simple-pebs.h promises. */
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/support/session.h"

#define PAGE 4096

static struct session s;

/* Checks that SETUP gives @error once @change is made to a good setup. */
#define check_refused(change, error)                                          \
	do {                                                                  \
		session_open(&s, 0);                                          \
		change;                                                       \
		check_errno(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), error); \
		session_close(&s);                                            \
	} while (0)

static void wrong_setups(void)
{
	check_refused(s.setup.size = 4, EINVAL);
	check_refused(s.setup.size = 1 << 20, E2BIG);
	check_refused(s.setup.cpu = 4000, ENODEV);
	check_refused(s.setup.flags = 1U << 31, EINVAL);
	check_refused(s.setup.flags = SIMPLE_PEBS_SETUP_ON_EXEC, EINVAL);
	check_refused(s.setup.flags = SIMPLE_PEBS_SETUP_RAW_RECORD, EINVAL);
	check_refused(s.setup.pid = -1, EINVAL);
	check_refused(s.setup.pid = INT32_MAX, ESRCH);
	check_refused(s.setup.events = 8, EFAULT);
	check_refused(s.setup.nr_events = 0, EINVAL);
	check_refused(s.setup.nr_events = SIMPLE_PEBS_MAX_EVENTS + 1, EINVAL);
	check_refused(s.setup.sample_type |= PERF_SAMPLE_CALLCHAIN, EOPNOTSUPP);
	check_refused(s.setup.sample_type |= PERF_SAMPLE_REGS_INTR, EINVAL);
	check_refused(s.setup.branch_type = PERF_SAMPLE_BRANCH_ANY, EINVAL);
	check_refused(s.setup.ring_pages = 0, EINVAL);
	check_refused(s.setup.ring_pages = 3, EINVAL);
	check_refused(s.setup.ring_pages = 2 * s.info.max_ring_pages, ERANGE);
	check_refused(s.setup.watermark = s.setup.ring_pages * PAGE, ERANGE);
	check_refused(s.setup.buffer_size = PAGE, ERANGE);
	check_refused(s.setup.buffer_size = 2 * s.info.max_buffer_size, ERANGE);
	check_refused(s.setup.budget_percent = 101, ERANGE);
	check_refused(s.setup.max_age_us = SIMPLE_PEBS_MIN_AGE_US - 1, ERANGE);
	check_refused(s.setup.cpu_share_ppm = 1000001, ERANGE);
	check_refused(s.setup.flags = SIMPLE_PEBS_SETUP_THREADS, EINVAL);
	check_refused((s.setup.pid = 1,
		       s.setup.flags = SIMPLE_PEBS_SETUP_THREADS | SIMPLE_PEBS_SETUP_ON_EXEC),
		      EINVAL);
	check_refused(s.setup.nr_pids = 1, EINVAL);
	check_refused((s.setup.pid = 1, s.setup.nr_pids = 1), EFAULT);
	check_refused((s.setup.pid = 1, s.setup.nr_pids = SIMPLE_PEBS_MAX_PIDS + 1), EINVAL);
	check_refused(s.setup.cgroup_fd = s.fd, EINVAL);
	check_refused((s.setup.flags = SIMPLE_PEBS_SETUP_CGROUP, s.setup.cgroup_fd = s.fd), EBADF);
}

static void wrong_events(void)
{
	const uint64_t interrupt_bit = 1 << 20, any_thread_bit = 1 << 21, in_tx_bit = 1ULL << 32;

	check_refused(s.events[0].period = s.info.min_period - 1, ERANGE);
	check_refused(s.events[0].period = s.info.max_period + 1, ERANGE);
	check_refused(s.events[0].config |= interrupt_bit, EINVAL);
	check_refused(s.events[0].config |= any_thread_bit, EINVAL);
	check_refused(
		(s.events[0].flags = 0, s.events[0].period = 128, s.setup.buffer_size = 16384),
		s.info.format < 4 ? ERANGE : 0);
	check_refused(s.events[0].counter = 31, EOPNOTSUPP);
	check_refused(s.events[0].counter = 1000, EOPNOTSUPP);
	check_refused(s.events[0].extra = 30, EINVAL);
	check_refused(s.events[0].reserved = 1, EINVAL);
	check_refused(s.events[0].config |= in_tx_bit, EINVAL);
	check_refused(
		(s.events[0].flags |= SIMPLE_PEBS_EVENT_FRONTEND, s.events[0].extra = 0xffffff),
		EINVAL);
	check_refused(s.events[0].flags |= SIMPLE_PEBS_EVENT_LOAD_LATENCY, EINVAL);
	check_refused(s.events[0].flags |= SIMPLE_PEBS_EVENT_EXCLUDE_USER, EINVAL);
	check_refused(s.events[0].flags |= 1U << 31, EINVAL);
	check_refused(session_add_event(&s, s.events[0].counter), EINVAL);
}

static void *map(size_t pages, int flags, off_t offset)
{
	return mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, flags, s.fd, offset);
}

static void wrong_order(void)
{
	struct pollfd wait = { .events = POLLIN };

	session_open(&s, 0);
	wait.fd = s.fd;
	check_errno(ioctl(s.fd, SIMPLE_PEBS_START), EBADFD);
	check_errno(ioctl(s.fd, _IO(SIMPLE_PEBS_IOC, 0x7f)), ENOTTY);
	check_errno((intptr_t)map(2, MAP_SHARED, 0), EBADFD);
	check(poll(&wait, 1, 0) == 1 && wait.revents == POLLERR);

	session_start(&s);
	check_errno(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), EALREADY);
	check_errno((intptr_t)map(s.setup.ring_pages + 2, MAP_SHARED, 0), EINVAL);
	check_errno((intptr_t)map(s.setup.ring_pages, MAP_SHARED, PAGE), EINVAL);
	check_errno((intptr_t)map(s.setup.ring_pages + 1, MAP_PRIVATE, 0), EINVAL);
	session_check_sampling(&s);
}

static void sized_structs(void)
{
	const size_t older = offsetof(struct simple_pebs_info, perfmon_version);
	struct {
		struct simple_pebs_info info;
		uint64_t newer;
	} longer = { .info.size = sizeof(longer) };
	struct simple_pebs_info shorter = { .size = older, .perfmon_version = 1234 };

	session_open(&s, 0);
	check_equal(ioctl(s.fd, SIMPLE_PEBS_GET_INFO, &shorter), 0);
	check_equal(shorter.format, s.info.format);
	check_equal(shorter.perfmon_version, 1234);
	check_equal(ioctl(s.fd, SIMPLE_PEBS_GET_INFO, &longer), 0);
	check_equal(longer.info.tsc_khz, s.info.tsc_khz);
	longer.newer = 1;
	check_errno(ioctl(s.fd, SIMPLE_PEBS_GET_INFO, &longer), E2BIG);

	s.setup.size = offsetof(struct simple_pebs_setup, watermark);
	s.setup.budget_percent = 1000;
	s.setup.event_size = offsetof(struct simple_pebs_event, source);
	session_start(&s);
	session_check_sampling(&s);
}

/* The second ring is likely to get the pages that the first has just dirtied. */
static void fresh_ring_is_blank(void)
{
	for (int round = 0; round < 2; round++) {
		size_t pages, dirty = 0;
		unsigned char *bytes;

		session_open(&s, 0);
		pages = s.setup.ring_pages + 1;
		check_equal(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), 0);
		bytes = map(pages, MAP_SHARED, 0);
		check(bytes != MAP_FAILED);
		for (size_t at = 0; at < pages * PAGE; at++)
			dirty += !!bytes[at];
		check_equal(dirty, 2); /* data_offset and data_size, both powers of two */
		memset(bytes, 0x5a, pages * PAGE);
		munmap(bytes, pages * PAGE);
		session_close(&s);
	}
}

static void keep_only(uint64_t capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[] = {
		{ .effective = capabilities, .permitted = capabilities },
		{ .effective = capabilities >> 32, .permitted = capabilities >> 32 },
	};

	check_equal(syscall(SYS_capset, &header, data), 0);
}

static void needs_cap_perfmon(void)
{
	keep_only(1ULL << CAP_PERFMON);
	session_open(&s, 0);
	session_start(&s);
	session_check_sampling(&s);
	keep_only(0);
	check_errno(open(SIMPLE_PEBS_DEVICE, O_RDWR), EACCES);
}

/* Lockdown lasts until the machine ends. */
static void lockdown(void)
{
	check_refused((s.setup.sample_type |= PERF_SAMPLE_REGS_INTR, s.setup.regs = 1), 0);
	check_equal(poke("/sys/kernel/security/lockdown", "confidentiality"), 0);
	check_refused((s.setup.sample_type |= PERF_SAMPLE_REGS_INTR, s.setup.regs = 1), EPERM);
	check_refused((s.setup.sample_type |= PERF_SAMPLE_RAW,
		       s.setup.flags = SIMPLE_PEBS_SETUP_RAW_RECORD),
		      EPERM);
	check_refused(s.setup.sample_type |= PERF_SAMPLE_RAW, 0);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(wrong_setups),
		SCENARIO(wrong_events),
		SCENARIO(wrong_order),
		SCENARIO(sized_structs),
		SCENARIO(fresh_ring_is_blank),
		SCENARIO(needs_cap_perfmon),
		SCENARIO(lockdown),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
