// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whatever silences a counter, the driver notices it, sets it right and tells the reader. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest/support/session.h"

#define MSR_COUNTER_0	0x4c1
#define MSR_SELECT_0	0x186
#define MSR_FIXED_CTRL	0x38d
#define MSR_GLOBAL_CTRL 0x38f
#define MSR_PEBS_ENABLE 0x3f1
#define MSR_DS_AREA	0x600
#define MSR_CFG_B_2	0x190a
#define MSR_CFG_C_0	0x1903

#define UOPS	     0x02c2
#define LOADS	     0x81d0
#define CMASK(least) ((least) << 24)
#define INVERT	     (1 << 23)

static struct session s;

static uint64_t access_msr(uint32_t number, const uint64_t *new_value)
{
	char path[32];
	uint64_t value;
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%u/msr", s.info.cpu);
	fd = open(path, O_RDWR);
	check_equal(pread(fd, &value, sizeof(value), number), sizeof(value));
	if (new_value)
		check_equal(pwrite(fd, new_value, sizeof(value), number), sizeof(value));
	close(fd);
	return value;
}

static uint64_t write_msr(uint32_t number, uint64_t value)
{
	return access_msr(number, &value);
}

/* Only reads the ring: the driver must act by itself. */
static void await_stall(uint64_t stalls)
{
	for (int i = 0; i < 100000 && s.seen.pauses[SIMPLE_PEBS_PAUSE_STALLED] < stalls; i++) {
		spin(SAMPLES(100));
		session_read(&s);
	}
	check_at_least(s.seen.pauses[SIMPLE_PEBS_PAUSE_STALLED], stalls);
}

static void tamper(uint32_t number, uint64_t value)
{
	uint64_t stalls;

	session_read(&s);
	stalls = s.seen.pauses[SIMPLE_PEBS_PAUSE_STALLED];
	/* A drain that the write itself caused would undo it. */
	session_do(&s, SIMPLE_PEBS_FLUSH);
	write_msr(number, value);
	await_stall(stalls + 1);
	session_check_sampling(&s);
}

static void tampering(void)
{
	const uint64_t far_from_overflow = 1ULL << 47;

	model_set(KNOB_tolerate, 1);
	session_open(&s, 0);
	/* perf too would put this event there. */
	s.events[0].config = UOPS;
	s.events[0].counter = 0;
	session_start(&s);
	session_check_sampling(&s);
	tamper(MSR_GLOBAL_CTRL, 0x2);
	tamper(MSR_SELECT_0, 0);
	tamper(s.info.format == SIMPLE_PEBS_FORMAT_ARCH ? MSR_CFG_C_0 : MSR_PEBS_ENABLE, 0);
	tamper(MSR_COUNTER_0, far_from_overflow);
	session_finish(&s);
	/* A drain that comes before the check turns PEBS on again, as for any missing record. */
	check_between(s.stats.repairs, 2, 3);
}

static void no_records(void)
{
	session_open(&s, 0);
	model_set(KNOB_no_records, 1);
	session_start(&s);
	await_stall(1);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	session_get_stats(&s);
	check_equal(s.stats.drained, 0);
	check_at_least(s.stats.unwritten, 1);
	check_equal(s.stats.pending[0] / SESSION_PERIOD, s.stats.unwritten);
	model_set(KNOB_no_records, 0);
	session_check_sampling(&s);
	session_finish(&s);
}

/* Drains that come more often than overflows must not take each of those for one that is armed. */
static void no_records_at_a_long_period(void)
{
	session_open(&s, 0);
	s.events[0].period = SAMPLES(100);
	model_set(KNOB_no_records, 1);
	session_start(&s);
	for (int i = 0; i < 200; i++) {
		spin(SAMPLES(10));
		session_do(&s, SIMPLE_PEBS_FLUSH);
	}
	session_finish(&s);
	check_between(s.stats.unwritten, 15, 21);
}

/* The counter stops at each switch to the parent, which is out of scope, mostly with no record. */
static void stop_disarms(void)
{
	const uint64_t period = 128, rounds = 3000, burst = 1000;
	uint64_t before = model_tally(TALLY_disarmed), instructions = 0;
	pid_t child = fork();

	if (child) {
		int status;

		while (!waitpid(child, &status, WNOHANG))
			sched_yield();
		check_equal(status, 0);
		return;
	}
	session_open(&s, 0);
	s.events[0].period = period;
	s.events[0].counter = 2;
	s.setup.pid = getpid();
	model_set(KNOB_stop_disarms, 1);
	session_start(&s);
	for (uint64_t i = 0; i < rounds; i++) {
		/* Any short cycle of lengths could keep step with the period. */
		uint64_t length = burst + (i * i * 2654435761 >> 16) % 13 * 10;

		spin(length);
		instructions += length;
		sched_yield();
	}
	session_finish(&s);
	check_at_least(model_tally(TALLY_disarmed) - before, 1);
	check_at_least(s.stats.rearmed, 1);
	/* The first time teaches the driver. */
	check_between(s.stats.buffer_full, 0, 1);
	check_rate(s.seen.spinning, instructions, period);
}

static void firmware_holds_fixed_counters(void)
{
	const uint64_t firmware = 0x330;
	uint64_t old;

	session_open(&s, 0);
	if (!on_model() || s.info.perfmon_version != 5)
		skip("needs an emulated chip on which perf stays away from the fixed counters");
	old = write_msr(MSR_FIXED_CTRL, firmware);
	s.events[0].counter = SIMPLE_PEBS_FIXED(1);
	s.events[0].config = 0;
	session_start(&s);
	session_check_sampling(&s);
	check_equal(access_msr(MSR_FIXED_CTRL, NULL) & 0xf00, 0x300);
	session_finish(&s);
	session_close(&s);
	check_equal(write_msr(MSR_FIXED_CTRL, old), firmware);
}

/* As perf leaves it: each overflow of counter 3 reloads counter 2. */
static void automatic_reload(void)
{
	uint64_t old;

	pin_to_cpu(1);
	session_open(&s, 1);
	if (!on_model() || s.info.perfmon_version < 6)
		skip("needs an emulated Skymont or later");
	s.events[0].counter = 3;
	session_add_event(&s, 2)->period = 10 * SESSION_PERIOD;
	old = write_msr(MSR_CFG_B_2, 1 << 3);
	session_start(&s);
	spin(SAMPLES(2000));
	session_finish(&s);
	session_close(&s);
	check_equal(write_msr(MSR_CFG_B_2, old), 1 << 3);
	check_between(s.seen.by_id[1], 198, 210);
	check_equal(s.stats.missed, 0);
}

static void buffer_outlasts_a_stop(void)
{
	uint64_t before, ours;

	session_open(&s, 0);
	if (!on_model() || s.info.format > 5)
		skip("needs an emulated chip whose debug store perf does not keep");
	before = write_msr(MSR_DS_AREA, 0);
	session_start(&s);
	ours = access_msr(MSR_DS_AREA, NULL);
	check(ours);
	session_finish(&s);
	check_equal(access_msr(MSR_DS_AREA, NULL), ours);
	session_close(&s);
	check_equal(write_msr(MSR_DS_AREA, before), 0);
}

static uint64_t samples_of(uint64_t config)
{
	session_open(&s, 0);
	s.events[0].config = config;
	session_start(&s);
	spin(SAMPLES(1000));
	session_finish(&s);
	session_close(&s);
	return s.seen.spinning;
}

/* Up to Skylake "cycles" is an event that never reaches its mask, inverted. spin() has no loads. */
static void counter_masks(void)
{
	if (!on_model())
		skip("needs the emulated PMU");
	check_rate(samples_of(LOADS | INVERT | CMASK(16)), SAMPLES(1000), SESSION_PERIOD);
	check_equal(samples_of(INSTRUCTIONS | CMASK(2)), 0);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(tampering),
		SCENARIO(no_records),
		SCENARIO(no_records_at_a_long_period),
		SCENARIO(stop_disarms),
		SCENARIO(firmware_holds_fixed_counters),
		SCENARIO(automatic_reload),
		SCENARIO(buffer_outlasts_a_stop),
		SCENARIO(counter_masks),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
