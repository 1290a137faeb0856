// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Every record that the hardware writes is delivered or reported lost. session_finish() audits. */
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/time.h"
#include "base/util.h"
#include "guest/support/session.h"

#define UOPS 0x01c2

static struct session s;

static void whole_batches(void)
{
	uint64_t before, after;

	session_open(&s, 0);
	before = raw_clock();
	session_start(&s);
	spin(SAMPLES(30000));
	session_do(&s, SIMPLE_PEBS_STOP);
	after = raw_clock();
	session_finish(&s);

	check_rate(s.seen.spinning_ours, SAMPLES(30000), SESSION_PERIOD);
	check_equal(s.stats.written, s.stats.drained);
	check_equal(s.stats.buffer_full, 0);
	check_between(s.stats.interrupts, 1, s.stats.drained / (session_shares() ? 300 : 600));
	check_between(s.seen.first_time, before, after);
	check_between(s.seen.last_time, s.seen.first_time + 1, after);
}

static void stop_in_mid_batch(void)
{
	session_open(&s, 0);
	session_start(&s);
	spin(SAMPLES(100));
	session_do(&s, SIMPLE_PEBS_STOP);
	session_read(&s);
	check_rate(s.seen.spinning, SAMPLES(100), SESSION_PERIOD);
	spin(SAMPLES(100));
	session_finish(&s);
	check_rate(s.seen.spinning, SAMPLES(100), SESSION_PERIOD);
}

static void stall(uint32_t flags, uint64_t more_fields)
{
	session_open(&s, 0);
	s.setup.ring_pages = 1;
	s.setup.flags = flags;
	s.setup.sample_type |= more_fields;
	session_start(&s);
	spin(SAMPLES(10000));
	session_do(&s, SIMPLE_PEBS_STOP);
	session_get_stats(&s);
	check_at_least(s.stats.drained, 9900);
	session_finish(&s);
	check_at_least(s.seen.lost[SIMPLE_PEBS_LOST_RING_FULL], 9000);
	check_at_least(s.seen.samples, 50);
	session_close(&s);
}

static void stalled_reader(void)
{
	stall(0, 0);
	stall(SIMPLE_PEBS_SETUP_PACKED, 0);
	stall(0, PERF_SAMPLE_PERIOD | PERF_SAMPLE_ADDR);
}

static void tiny_ring_wraps(void)
{
	session_open(&s, 0);
	s.setup.ring_pages = 1;
	session_start(&s);
	for (int i = 0; i < 300; i++) {
		spin(SAMPLES(37));
		session_do(&s, SIMPLE_PEBS_FLUSH);
		session_read(&s);
	}
	session_finish(&s);
	check_at_least(s.ring.page->data_head, 50 * s.ring.size);
	check_at_least(s.seen.spinning, 300 * 30);
}

static void scribbled_tail(void)
{
	session_open(&s, 0);
	session_start(&s);
	s.ring.page->data_tail = 1ULL << 40;
	session_do(&s, SIMPLE_PEBS_FLUSH);
	spin(SAMPLES(2000));
	session_do(&s, SIMPLE_PEBS_FLUSH);
	s.ring.page->data_tail = 0;
	session_check_sampling(&s);
	session_finish(&s);
	check_at_least(s.seen.lost[SIMPLE_PEBS_LOST_RING_FULL], 1950);
}

static void poll_wakes_at_the_watermark(void)
{
	struct pollfd wait = { .events = POLLIN };
	pid_t rival;

	session_open(&s, 0);
	wait.fd = s.fd;
	session_start(&s);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	check_equal(poll(&wait, 1, 0), 0);

	rival = start_rival(SAMPLES(100000));
	for (int round = 0; round < 3; round++) {
		uint64_t began = raw_clock();

		/* With no wake-up, poll() would find the ring readable as it times out. */
		check_equal(poll(&wait, 1, 60000), 1);
		check_between(raw_clock() - began, 0, 59 * NSEC_PER_SEC);
		check_at_least(s.ring.page->data_head - s.ring.page->data_tail, s.ring.size / 4);
		session_read(&s);
	}
	end_rival(rival);
	session_finish(&s);
}

static void full_buffer(void)
{
	const uint64_t instructions = SAMPLES(20000);

	session_open(&s, 0);
	s.setup.buffer_size = 16384;
	model_set(KNOB_hold_pmi, 1);
	session_start(&s);
	spin(instructions);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	model_set(KNOB_hold_pmi, 0);
	session_get_stats(&s);
	check_at_least(s.stats.buffer_full, 1);
	check_between(s.stats.drained + s.stats.missed, 19600, 21000);

	session_check_sampling(&s);
	session_finish(&s);
	check_at_least(s.seen.pauses[SIMPLE_PEBS_PAUSE_BUFFER_FULL], 1);
	check_at_least(s.stats.paused_ns[SIMPLE_PEBS_PAUSE_BUFFER_FULL], 1);
}

static void budget(void)
{
	session_open(&s, 0);
	s.events[0].period = s.info.min_period;
	s.setup.sample_type |= PERF_SAMPLE_RAW;
	s.setup.flags = SIMPLE_PEBS_SETUP_RAW_RECORD;
	s.setup.budget_percent = 1;
	session_start(&s);
	/* A second pause shows that sampling went on after the first. */
	for (int i = 0; i < 100000 && s.seen.pauses[SIMPLE_PEBS_PAUSE_BUDGET] < 2; i++) {
		spin(1000000);
		session_read(&s);
	}
	session_finish(&s);
	check_at_least(s.seen.pauses[SIMPLE_PEBS_PAUSE_BUDGET], 2);
	check_at_least(s.stats.paused_ns[SIMPLE_PEBS_PAUSE_BUDGET], NSEC_PER_SEC / 10);
}

static void add_second_event(uint64_t period)
{
	struct simple_pebs_event *second = session_add_event(&s, 2);

	second->period = period;
	if (s.info.format < 4)
		second->config = s.info.format == 3 ? 0x02c2 : UOPS;
}

static void records_of_two_counters(void)
{
	session_open(&s, 0);
	if (!on_model())
		skip("needs two events that count alike");
	add_second_event(2 * SESSION_PERIOD + 1);
	session_start(&s);
	spin(SAMPLES(10000));
	session_finish(&s);

	/* Each record of the second event falls on one of the first. */
	if (s.info.format < 3) {
		check_at_least(s.seen.lost[SIMPLE_PEBS_LOST_AMBIGUOUS], 4900);
		return;
	}
	check_between(s.seen.by_id[0], 9900, 10500);
	check_between(s.seen.by_id[1], 4950, 5250);
}

static void fixed_counter(void)
{
	session_open(&s, 0);
	if (!(s.info.pebs_counters >> SIMPLE_PEBS_FIXED(0) & 1))
		skip("this CPU cannot sample on a fixed counter");
	s.events[0].counter = SIMPLE_PEBS_FIXED(0);
	s.events[0].config = 0;
	session_start(&s);
	session_check_sampling(&s);
	session_finish(&s);
}

static void take_turns(void)
{
	pid_t rival = start_rival(SAMPLES(50));

	for (int i = 0; i < 200; i++) {
		spin(SAMPLES(20));
		yield_to_rival();
	}
	end_rival(rival);
	session_finish(&s);
	check_rate(s.seen.spinning_ours, SAMPLES(4000), SESSION_PERIOD);
	check_at_least(s.seen.spinning - s.seen.spinning_ours, 200 * 49);
}

static void tasks_keep_their_samples(void)
{
	session_open(&s, 0);
	session_start(&s);
	take_turns();
}

/* The scope is a child that only waits. Its parent is not in it. */
static void scope_leaves_others_out(void)
{
	pid_t child = fork(), rival;

	if (!child)
		_exit(pause());
	session_open(&s, 0);
	s.setup.pid = child;
	session_start(&s);
	rival = start_rival(SAMPLES(50));
	yield_to_rival();
	end_rival(rival);
	spin(SAMPLES(1000));
	session_finish(&s);
	end_rival(child);
	check_equal(s.seen.ours, 0);
	check_equal(s.seen.spinning, 0);
}

static void scope_takes_children_in(void)
{
	session_open(&s, 0);
	s.setup.pid = getpid();
	session_start(&s);
	take_turns();
}

static void runs_end_before_a_new_mapping(void)
{
	session_open(&s, 0);
	s.setup.flags = SIMPLE_PEBS_SETUP_PACKED;
	session_start(&s);
	spin(SAMPLES(100));
	check(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	session_read(&s);
	check_rate(s.seen.spinning, SAMPLES(100), SESSION_PERIOD);
}

/* Takes @wanted records, or as many as the buffer holds. Returns their number. */
static uint64_t fill_buffer(uint64_t wanted)
{
	uint64_t before = model_tally(TALLY_records), dropped = model_tally(TALLY_dropped);

	session_open(&s, 0);
	s.setup.buffer_size = 16384;
	session_start(&s);
	while (model_tally(TALLY_records) - before < wanted &&
	       model_tally(TALLY_dropped) == dropped)
		spin(SAMPLES(1) / 2);
	return model_tally(TALLY_records) - before;
}

static void late_interrupt(void)
{
	uint64_t before = model_tally(TALLY_late_pmis), capacity;

	model_set(KNOB_hold_pmi, 1);
	model_set(KNOB_late_pmis, 100);
	capacity = fill_buffer(UINT64_MAX);
	session_close(&s);
	for (int i = 0; i < 40; i++) {
		/* Past the threshold, but not full: recovery would bring the interrupt on early. */
		fill_buffer(capacity - 1);
		/* Half are closed while they run. An unclaimed NMI fails the machine. */
		if (i % 2)
			session_finish(&s);
		session_close(&s);
	}
	check_at_least(model_tally(TALLY_late_pmis) - before, 1);
}

/* Samples the kernel too, so that interrupts and records fall inside the driver's own code. */
static void awkward_moments(void)
{
	uint64_t late_before = model_tally(TALLY_late_records);
	pid_t rival = start_rival(20000);

	model_set(KNOB_seed, 4);
	model_set(KNOB_skid, 300);
	model_set(KNOB_late_records, 100);
	model_set(KNOB_foreign_nmis, 10);
	session_open(&s, 0);
	s.events[0].flags = 0;
	s.events[0].period = s.info.min_period;
	s.setup.buffer_size = s.info.format < 4 ? 65536 : 16384;
	s.setup.ring_pages = 8192;
	session_start(&s);
	for (int i = 0; i < 800; i++) {
		spin(10 + i * 997 % 80000);
		if (i % 4 == 0)
			sched_yield();
		else
			session_do(&s, i % 32 == 1 ? SIMPLE_PEBS_STOP :
				       i % 2	   ? SIMPLE_PEBS_FLUSH :
						     SIMPLE_PEBS_START);
	}
	end_rival(rival);
	session_finish(&s);
	check_at_least(s.stats.interrupts, 10);
	check_at_least(model_tally(TALLY_late_records) - late_before, 1);
}

/* Sampling the other handlers of an NMI would fill the buffer again, in time for perf's. */
static void slow_nmis(void)
{
	session_open(&s, 0);
	s.events[0].flags = 0;
	s.events[0].period = s.info.min_period;
	s.setup.buffer_size = s.info.format < 4 ? 65536 : 16384;
	session_start(&s);
	spin(2000 * s.info.min_period);
	session_finish(&s);
	check_at_least(s.stats.interrupts, 1);
}

static void start_stop_cycles(void)
{
	session_open(&s, 0);
	session_start(&s);
	for (int i = 0; i < 1000; i++) {
		session_do(&s, SIMPLE_PEBS_START);
		spin(SAMPLES(10));
		session_do(&s, SIMPLE_PEBS_STOP);
		session_do(&s, SIMPLE_PEBS_STOP);
	}
	session_finish(&s);
	check_rate(s.seen.spinning, SAMPLES(10000), SESSION_PERIOD);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(whole_batches),
		SCENARIO(stop_in_mid_batch),
		SCENARIO(stalled_reader),
		SCENARIO(tiny_ring_wraps),
		SCENARIO(scribbled_tail),
		SCENARIO(poll_wakes_at_the_watermark),
		SCENARIO(full_buffer),
		SCENARIO(budget),
		SCENARIO(records_of_two_counters),
		SCENARIO(fixed_counter),
		SCENARIO(tasks_keep_their_samples),
		SCENARIO(scope_leaves_others_out),
		SCENARIO(scope_takes_children_in),
		SCENARIO(runs_end_before_a_new_mapping),
		SCENARIO(late_interrupt),
		SCENARIO(awkward_moments),
		SCENARIO(slow_nmis),
		SCENARIO(start_stop_cycles),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
