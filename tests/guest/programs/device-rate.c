// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Periods that change, counts, and the age of samples. */
#include <poll.h>
#include <unistd.h>

#include "base/time.h"
#include "guest/support/session.h"

#define FREQUENCY 2000
#define BRANCHES  0x00c4

static struct session s;
static uint64_t events_before;

static void start_with_periods(uint32_t flags)
{
	s.setup.flags |= flags;
	if (!(flags & SIMPLE_PEBS_SETUP_PACKED))
		s.setup.sample_type |= PERF_SAMPLE_PERIOD;
	events_before = on_model() ? model_tally(TALLY_pebs_events) : 0;
	session_start(&s);
}

/* The hardware may add an event to each period, and the last period is not over. */
static void finish_with_periods(void)
{
	uint64_t events;

	session_finish(&s);
	events = on_model() ? model_tally(TALLY_pebs_events) - events_before : s.stats.counts[0];
	check_between(s.seen.events, events * 98 / 100, events);
	check_between(s.stats.counts[0], events * 98 / 100, events * 102 / 100);
	session_close(&s);
}

static int set_period(uint32_t event, uint64_t period)
{
	struct simple_pebs_period request = { sizeof(request), event, period };

	return ioctl(s.fd, SIMPLE_PEBS_SET_PERIOD, &request);
}

/* Most changes fall within a period, and to one that is over already. */
static void change_periods(uint32_t flags)
{
	static const uint64_t periods[] = { 100003, 1009, 20011, 503 };

	session_open(&s, 0);
	check_errno(set_period(0, 2003), EBADFD);
	start_with_periods(flags);
	check_errno(set_period(1, 2003), EINVAL);
	check_errno(set_period(0, s.info.min_period - 1), ERANGE);
	check_errno(set_period(0, s.info.max_period + 1), ERANGE);
	for (int i = 0; i < 200; i++) {
		check_equal(set_period(0, periods[i % 4]), 0);
		spin(60000 + 1000 * i);
	}
	finish_with_periods();
	check_equal(s.seen.last_period, 503);
	check_equal(s.stats.periods[0], 503);
}

static void new_periods(void)
{
	change_periods(0);
	change_periods(SIMPLE_PEBS_SETUP_PACKED);
}

/* With @rounds of the kernel's work in between, which does not count, events come more slowly. */
static void work_for(uint64_t ns, int rounds)
{
	for (uint64_t end = raw_clock() + ns; raw_clock() < end; session_read(&s)) {
		spin(20000);
		for (int i = 0; i < rounds; i++)
			getppid();
	}
}

/* Samples in each second of counting, over the next @ns. */
static uint64_t measure_rate(uint64_t ns, int rounds)
{
	struct simple_pebs_stats before;

	session_do(&s, SIMPLE_PEBS_FLUSH);
	session_get_stats(&s);
	before = s.stats;
	work_for(ns, rounds);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	session_get_stats(&s);
	return (s.stats.drained - before.drained) * NSEC_PER_SEC /
	       (s.stats.counting_ns - before.counting_ns);
}

/* An emulated CPU has no steady speed, so the rate gets some tries. */
static void await_rate(int rounds)
{
	uint64_t rate = 0;

	for (int i = 0; i < 40 && (rate < FREQUENCY * 9 / 10 || rate > FREQUENCY * 11 / 10); i++)
		rate = measure_rate(NSEC_PER_SEC / 2, rounds);
	check_between(rate, FREQUENCY * 9 / 10, FREQUENCY * 11 / 10);
}

static void hold_frequency(uint32_t flags)
{
	uint64_t fast_period;

	session_open(&s, 0);
	s.setup.pid = getpid();
	s.events[0].frequency = FREQUENCY;
	start_with_periods(flags);
	await_rate(0);
	fast_period = s.stats.periods[0];
	usleep(200000);
	await_rate(100);
	check_between(s.stats.periods[0], 1, fast_period / 2);
	await_rate(0);
	finish_with_periods();
	check_between(s.stats.interrupts, 0, s.stats.drained / 16);
}

static void frequency(void)
{
	hold_frequency(0);
}

static void packed_frequency(void)
{
	hold_frequency(SIMPLE_PEBS_SETUP_PACKED);
}

/* The millionths of the time that sampling takes, by the reckoning of the ABI. */
static uint64_t measure_share(void)
{
	struct simple_pebs_stats before = s.stats;

	measure_rate(NSEC_PER_SEC / 2, 0);
	return (s.stats.handler_ns - before.handler_ns + 250 * (s.stats.drained - before.drained)) *
	       1000000 / (s.stats.counting_ns - before.counting_ns);
}

static void cpu_share(void)
{
	const uint64_t wanted = 30000;
	uint64_t share = 0;

	session_open(&s, 0);
	s.setup.pid = getpid();
	s.setup.cpu_share_ppm = wanted;
	s.events[0].period = 1000003;
	start_with_periods(0);
	for (int i = 0; i < 40 && (share < wanted * 8 / 10 || share > wanted * 12 / 10); i++)
		share = measure_share();
	check_between(share, wanted * 8 / 10, wanted * 12 / 10);
	finish_with_periods();
}

static void counts(void)
{
	struct simple_pebs_event *plain = &s.events[1];

	session_open(&s, 0);
	*plain = (struct simple_pebs_event){
		.config = BRANCHES,
		.counter = 2,
		.flags = SIMPLE_PEBS_EVENT_COUNT_ONLY | SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL,
	};
	s.setup.nr_events = 2;
	s.setup.pid = getpid();
	session_start(&s);
	check_errno(set_period(1, 2003), EINVAL);
	for (uint64_t round = 1; round <= 3; round++) {
		spin(SAMPLES(5000));
		session_get_stats(&s);
		check_between(s.stats.counts[1], round * SAMPLES(500), round * SAMPLES(505));
		session_do(&s, SIMPLE_PEBS_STOP);
		spin(SAMPLES(1000));
		session_do(&s, SIMPLE_PEBS_START);
	}
	session_finish(&s);
	check_between(s.stats.counts[0], SAMPLES(14900), SAMPLES(15100));
}

/* So few samples reach neither the hardware's threshold nor the ring's. */
static void max_age(void)
{
	struct pollfd wait = { .events = POLLIN };

	session_open(&s, 0);
	wait.fd = s.fd;
	s.setup.max_age_us = 1000;
	s.setup.pid = getpid();
	session_start(&s);
	for (int round = 1; round <= 20; round++) {
		spin(SAMPLES(5));
		while (s.seen.spinning < round * 49ULL / 10) {
			check_equal(poll(&wait, 1, 60000), 1);
			session_read(&s);
		}
	}
	session_finish(&s);
	check_equal(s.stats.interrupts, 0);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(new_periods),
		SCENARIO(frequency),
		SCENARIO(packed_frequency),
		SCENARIO(cpu_share),
		SCENARIO(counts),
		SCENARIO(max_age),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
