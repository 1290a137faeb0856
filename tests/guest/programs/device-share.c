// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A capture that shares the PMU, while perf uses it too. Both must get the right answer. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "guest/support/session.h"

#define PERF_PERIOD 4001
#define MANY_EVENTS 14

static struct session s;
static uint64_t perf_period = PERF_PERIOD;

/* A sampling event of perf's. */
struct sampler {
	int fd;
	struct pebs_ring ring;
	struct perf_event_attr attr;
};

static void open_shared(void)
{
	session_open(&s, 0);
	s.setup.flags = SIMPLE_PEBS_SETUP_SHARE;
}

static struct perf_event_attr counting(uint64_t config)
{
	return (struct perf_event_attr){ .config = config, .exclude_kernel = 1 };
}

static uint64_t read_count(int fd)
{
	uint64_t count;

	check_equal(read(fd, &count, sizeof(count)), sizeof(count));
	return count;
}

static void open_sampler(struct sampler *sampler, struct perf_event_attr attr)
{
	sampler->attr = attr;
	sampler->attr.size = sizeof(attr);
	sampler->attr.sample_period = perf_period;
	sampler->fd = open_perf(sampler->attr, 0, -1);
	check_at_least(sampler->fd, 0);
	check_equal(pebs_ring_map(&sampler->ring, sampler->fd, 128, false), 0);
	s.has_rival |= attr.precise_ip;
}

/* Up to Skylake the precise event for instructions has one counter, which is ours. */
static struct perf_event_attr second_precise_event(void)
{
	struct perf_event_attr attr = session_precise_event(&s);

	if (s.info.pebs_counters == 1)
		skip("this CPU samples on one counter only");
	if (s.info.format < 4)
		attr.config = 0x01c2;
	return attr;
}

/* Returns its samples inside spin(), and sets *@all to all of them. */
static uint64_t close_sampler(struct sampler *sampler, uint64_t *all)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	uint64_t spinning = 0;
	const void *records;
	size_t bytes;

	check_equal(ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE), 0);
	pebs_ring_begin(&sampler->ring);
	for (*all = 0; pebs_ring_next(&sampler->ring, &records, &bytes) > 0;) {
		pebs_for_each_record(record, records, bytes) {
			check_equal(record->type, PERF_RECORD_SAMPLE);
			check_equal(pebs_sample_parse(&sampler->attr, record, &sample), 0);
			spinning += sample.ip >= (uintptr_t)spin_start &&
				    sample.ip <= (uintptr_t)spin_end;
			++*all;
		}
	}
	pebs_ring_destroy(&sampler->ring);
	close(sampler->fd);
	return spinning;
}

/* Each switch to the rival makes perf take this task's events off the PMU. */
static uint64_t work_beside_rival(void)
{
	pid_t rival = start_rival(1000);
	uint64_t instructions = 0;

	for (int i = 0; i < 300; i++) {
		spin(SAMPLES(30) + i * 10);
		instructions += SAMPLES(30) + i * 10;
		sched_yield();
	}
	end_rival(rival);
	return instructions;
}

/* A counter that has stalled delivers every record that it writes, and is wrong all the same. */
static void finish(uint64_t instructions)
{
	session_finish(&s);
	check_rate(s.seen.spinning_ours, instructions, SESSION_PERIOD);
	check_between(s.stats.drained, s.stats.counts[0] / (SESSION_PERIOD + 1) * 995 / 1000,
		      s.stats.counts[0] / SESSION_PERIOD + 1);
	check_equal(s.stats.written, s.stats.drained);
	check_equal(s.stats.missed, 0);
}

static void beside_a_counter(void)
{
	uint64_t instructions;
	int fd;

	open_shared();
	session_start(&s);
	fd = open_perf(counting(PERF_COUNT_HW_INSTRUCTIONS), 0, -1);
	instructions = work_beside_rival();
	check_between(read_count(fd), instructions, instructions * 101 / 100);
	finish(instructions);
}

/* A turn of perf's disarms a counter that has just overflowed. At this period many meet one. */
static void beside_many_turns(void)
{
	const uint64_t rounds = 2000, burst = 1000;
	pid_t rival = start_rival(burst);

	open_shared();
	s.events[0].period = s.info.min_period;
	session_start(&s);
	check_at_least(open_perf(counting(PERF_COUNT_HW_INSTRUCTIONS), 0, -1), 0);
	for (uint64_t i = 0; i < rounds; i++) {
		spin(burst + i * i % 13 * 10);
		sched_yield();
	}
	end_rival(rival);
	session_finish(&s);
	check_at_least(s.seen.spinning_ours, rounds * burst / 2 / s.info.min_period);
	check_equal(s.stats.missed, 0);
}

/* They come first, and are more than the counters, so perf moves events about. */
static void beside_many_counters(void)
{
	uint64_t instructions, counted = 0;
	int events[MANY_EVENTS];

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = open_perf(counting(PERF_COUNT_HW_BRANCH_INSTRUCTIONS), -1, 0);
	open_shared();
	session_start(&s);
	instructions = work_beside_rival();
	finish(instructions);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		counted += read_count(events[i]);
	check_at_least(counted, instructions / 10);
}

static void beside(struct perf_event_attr attr)
{
	uint64_t instructions, theirs;
	struct sampler sampler;

	session_start(&s);
	open_sampler(&sampler, attr);
	instructions = work_beside_rival();
	/* Linux's own driver takes some of the counters that a switch disarms for a sample. */
	check_between(close_sampler(&sampler, &theirs), instructions / PERF_PERIOD * 95 / 100,
		      instructions / PERF_PERIOD * 102 / 100);
	finish(instructions);
	/* perf counts on an interrupt for each of its records. */
	check_at_least(s.stats.interrupts, attr.precise_ip ? theirs * 9 / 10 : 0);
	if (on_model() && attr.precise_ip)
		check_between(model_tally(TALLY_records) - s.records_before - s.stats.drained,
			      theirs * 98 / 100, theirs);
}

static void beside_a_sampler(void)
{
	struct perf_event_attr attr = counting(PERF_COUNT_HW_INSTRUCTIONS);

	attr.sample_type = PERF_SAMPLE_IP;
	open_shared();
	beside(attr);
}

static void open_beside_precise(void)
{
	open_shared();
	if (s.info.format < 3)
		skip("this CPU's records do not tell whose they are");
}

static void beside_a_precise_sampler(void)
{
	open_beside_precise();
	beside(second_precise_event());
}

/* Its registers make every adaptive record larger, ours too. */
static void beside_larger_records(void)
{
	struct perf_event_attr attr;

	open_beside_precise();
	attr = second_precise_event();
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = 1;
	beside(attr);
}

/* Some of its records fall into the last instructions of perf's own NMI handler. */
static void beside_a_kernel_sampler(void)
{
	struct perf_event_attr attr;
	struct sampler sampler;
	uint64_t theirs;

	open_beside_precise();
	attr = second_precise_event();
	attr.exclude_kernel = 0;
	/* KASAN and lockdep stretch an NMI's two ends to a period, so that each brings the next. */
	if (strstr(getenv("KERNEL") ?: "", "debug"))
		perf_period *= 4;
	session_start(&s);
	open_sampler(&sampler, attr);
	spin(SAMPLES(3000));
	check_at_least(close_sampler(&sampler, &theirs), SAMPLES(3000) / perf_period / 2);
	finish(SAMPLES(3000));
}

static void old_records_give_way(void)
{
	struct sampler sampler;
	uint64_t theirs;

	open_shared();
	if (s.info.format >= 3)
		skip("this CPU's records tell whose they are");
	session_start(&s);
	open_sampler(&sampler, second_precise_event());
	spin(1000 * PERF_PERIOD);
	check_rate(close_sampler(&sampler, &theirs), 1000 * PERF_PERIOD, PERF_PERIOD);
	session_check_sampling(&s);
	session_finish(&s);
	check_rate(s.seen.spinning, SAMPLES(10000), SESSION_PERIOD);
	check_at_least(s.seen.pauses[SIMPLE_PEBS_PAUSE_PMU_LOST], 1);
}

/* One round of perf's use of the PMU. Returns the instructions of spin(). */
static uint64_t come_and_go(int round)
{
	uint64_t instructions = SAMPLES(40) + round * 10, theirs;
	struct perf_event_attr attr = counting(PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	struct sampler sampler;
	int fd;

	attr.pinned = round % 2;
	fd = open_perf(attr, round % 3 ? 0 : -1, round % 3 ? -1 : 0);
	if (s.info.format >= 3 && s.info.pebs_counters != 1 && round % 4 == 0) {
		open_sampler(&sampler, second_precise_event());
		spin(instructions);
		check_between(close_sampler(&sampler, &theirs), 8, 12);
	} else {
		spin(instructions);
	}
	check_at_least(read_count(fd), instructions / 10);
	close(fd);
	return instructions;
}

static void perf_comes_and_goes(void)
{
	uint64_t instructions = 0;

	open_shared();
	session_start(&s);
	for (int round = 0; round < 100; round++)
		instructions += come_and_go(round);
	finish(instructions);
}

static void awkward_moments(void)
{
	model_set(KNOB_seed, 7);
	model_set(KNOB_skid, 100);
	model_set(KNOB_late_records, 30);
	model_set(KNOB_foreign_nmis, 5);
	beside_a_counter();
}

static void no_counter_is_left(void)
{
	struct perf_event_attr attr = counting(PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	int events[MANY_EVENTS];

	attr.pinned = 1;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = open_perf(attr, -1, 0);
	open_shared();
	/* No fixed counter counts these. */
	s.events[0].config = 0x81d0;
	check_errno(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), ENOSPC);
	session_close(&s);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		close(events[i]);

	/* Those that come later cannot take ours. */
	open_shared();
	session_start(&s);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = open_perf(attr, -1, 0);
	session_check_sampling(&s);
	session_finish(&s);
}

/* Older pinned events that were off at SETUP take all counters for a while. */
static void older_events_wake(void)
{
	struct perf_event_attr attr = counting(PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	int events[MANY_EVENTS];

	attr.pinned = attr.disabled = 1;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = open_perf(attr, -1, 0);
	open_shared();
	if (s.info.format >= 4)
		s.events[0].config = 0x02c2; /* no fixed counter counts these */
	session_start(&s);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		check_equal(ioctl(events[i], PERF_EVENT_IOC_ENABLE), 0);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		close(events[i]);
	session_check_sampling(&s);
	session_finish(&s);
	check_at_least(s.seen.pauses[SIMPLE_PEBS_PAUSE_PMU_LOST], 1);
}

static void ways_do_not_mix(void)
{
	struct session other;

	for (uint32_t flags = 0; flags <= SIMPLE_PEBS_SETUP_SHARE;
	     flags += SIMPLE_PEBS_SETUP_SHARE) {
		session_open(&s, 0);
		s.setup.flags = flags;
		check_equal(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), 0);
		session_open(&other, 1);
		other.setup.flags = flags ^ SIMPLE_PEBS_SETUP_SHARE;
		check_errno(ioctl(other.fd, SIMPLE_PEBS_SETUP, &other.setup), EBUSY);
		other.setup.flags = flags;
		check_equal(ioctl(other.fd, SIMPLE_PEBS_SETUP, &other.setup), 0);
		session_close(&other);
		session_close(&s);
	}
}

/* perf finds its buffer as it left it. */
static void perf_afterwards(void)
{
	int holder = open_perf(counting(PERF_COUNT_HW_INSTRUCTIONS), 0, -1);
	struct sampler sampler;
	uint64_t theirs;

	open_shared();
	session_start(&s);
	session_check_sampling(&s);
	session_close(&s);
	open_sampler(&sampler, session_precise_event(&s));
	spin(1000 * PERF_PERIOD);
	check_rate(close_sampler(&sampler, &theirs), 1000 * PERF_PERIOD, PERF_PERIOD);
	close(holder);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(beside_a_counter),
		SCENARIO(beside_many_turns),
		SCENARIO(beside_many_counters),
		SCENARIO(beside_a_sampler),
		SCENARIO(beside_a_precise_sampler),
		SCENARIO(beside_larger_records),
		SCENARIO(beside_a_kernel_sampler),
		SCENARIO(old_records_give_way),
		SCENARIO(perf_comes_and_goes),
		SCENARIO(awkward_moments),
		SCENARIO(no_counter_is_left),
		SCENARIO(older_events_wake),
		SCENARIO(ways_do_not_mix),
		SCENARIO(perf_afterwards),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
