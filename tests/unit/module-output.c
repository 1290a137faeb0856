// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The driver's ring producer, with the library's parser as its reader. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "module/portable/budget.h"
#include "module/portable/output.h"
#include "record/ring.h"
#include "support/hardware.h"

#define RING_SIZE 4096UL
#define TSC_KHZ	  2000000
#define IP	  0x401000
#define KERNEL_IP 0xffffffff81000000
#define CPU	  5

static struct perf_event_mmap_page page;
static char *data;
static struct config config;
static struct output output;
static struct pebs_ring reader;
static u64 buffer[1 << 16];
static struct instant now;

static struct {
	struct pebs_sample last;
	u64 samples, lost[SIMPLE_PEBS_MAX_CAUSES], throttles, unthrottles, time, ip_sum;
	u64 first_throttle_ns;
} seen;

static int map_twice(void **state)
{
	int fd = memfd_create("ring", 0);

	(void)state;
	assert_int_equal(ftruncate(fd, RING_SIZE), 0);
	data = mmap(NULL, 2 * RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	assert_ptr_equal(mmap(data + RING_SIZE, RING_SIZE, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_FIXED, fd, 0),
			 data + RING_SIZE);
	return close(fd);
}

/* The events are on counters 0 and up, with ids from 10. */
static void begin(u32 format, u64 groups, u64 fields, u32 flags, unsigned int events)
{
	config = (struct config){
		.setup = { .cpu = CPU,
			   .flags = flags,
			   .sample_type = OUTPUT_BASIC_FIELDS | fields },
		.format = format,
		.groups = groups,
		.pebs_counters = BIT_ULL(events) - 1,
	};
	for (unsigned int i = 0; i < events; i++) {
		config.events[i] = (struct simple_pebs_event){ .id = 10 + i, .period = 1009 };
		config.event_on[i] = i;
	}
	memset(&page, 0, sizeof(page));
	memset(&seen, 0, sizeof(seen));
	output = (struct output){ .task = 7 | 8ULL << 32 };
	now = (struct instant){ .tsc = 4000000, .ns = 1000000 };
	output_init(&output, &config, TSC_KHZ);
	ring_init(&output.ring, &page, 4096, data, RING_SIZE, RING_SIZE / 4);
	pebs_ring_destroy(&reader);
	pebs_ring_init(&reader, &page, data, RING_SIZE, false);
}

static bool drain_bytes(size_t size)
{
	output_begin(&output, now);
	output_records(&output, buffer, size);
	return output_end(&output);
}

static bool drain(size_t count, u64 ip, u64 counters, u64 tsc)
{
	struct made_record made = { config.format, config.groups, ip, counters, tsc, false };
	size_t size = 0;

	while (count--)
		size += make_record(buffer + size / 8, &made);
	return drain_bytes(size);
}

static void see(const struct perf_event_attr *attr, const struct perf_event_header *record)
{
	const struct simple_pebs_ips *run = (const void *)record;
	struct pebs_side side = { .size = sizeof(side) };
	u64 time;

	if (record->type == SIMPLE_PEBS_RECORD_IPS) {
		for (size_t i = 0; i < (run->size - sizeof(*run)) / 8; i++, seen.samples++)
			seen.ip_sum += run->ip[i];
		time = run->time;
	} else if (record->type == PERF_RECORD_SAMPLE) {
		seen.last.size = sizeof(seen.last);
		assert_int_equal(pebs_sample_parse(attr, record, &seen.last), 0);
		seen.samples++;
		seen.ip_sum += seen.last.ip;
		time = seen.last.time;
	} else {
		assert_int_equal(pebs_side_parse(attr, record, &side), 0);
		if (side.type == PERF_RECORD_LOST_SAMPLES)
			seen.lost[SIMPLE_PEBS_CAUSE(side.misc)] += side.lost.count;
		if (side.type == PERF_RECORD_THROTTLE && !seen.throttles)
			seen.first_throttle_ns = side.throttle.time;
		seen.throttles += side.type == PERF_RECORD_THROTTLE;
		seen.unthrottles += side.type == PERF_RECORD_UNTHROTTLE;
		time = side.sample_id.time;
	}
	assert_in_range(time, seen.time, now.ns);
	seen.time = time;
}

static void read_ring(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.sample_type = config.setup.sample_type,
					.sample_regs_intr = config.setup.regs,
					.sample_id_all = 1 };
	const void *records;
	size_t bytes;

	pebs_ring_begin(&reader);
	while (pebs_ring_next(&reader, &records, &bytes) > 0)
		pebs_for_each_record(record, records, bytes)
			see(&attr, record);
	pebs_ring_release(&reader);
}

/* PERF_SAMPLE_RAW takes a capture off the fast paths. */
static void both_paths_write_the_same_sample(void **state)
{
	static const u32 formats[] = { 1, 2, 3, 4, 5, 6, SIMPLE_PEBS_FORMAT_ARCH };

	(void)state;
	for (size_t i = 0; i < 2 * sizeof(formats) / sizeof(formats[0]); i++) {
		u32 format = formats[i / 2];
		u16 exact = format >= 2 ? PERF_RECORD_MISC_EXACT_IP : 0;

		begin(format, 0, i % 2 ? PERF_SAMPLE_RAW : 0, 0, 1);
		drain(1, IP, 1, now.tsc - 2000);
		read_ring();
		assert_int_equal(seen.last.ip, IP);
		assert_int_equal(seen.last.misc, PERF_RECORD_MISC_USER | exact);
		assert_true(seen.last.pid == 7 && seen.last.tid == 8 && seen.last.cpu == CPU);
		assert_int_equal(seen.last.time, format >= 3 ? now.ns - 1000 : now.ns);

		drain(1, KERNEL_IP, 1, 0);
		read_ring();
		assert_int_equal(seen.last.misc, PERF_RECORD_MISC_KERNEL | exact);
		assert_int_equal(seen.last.time, now.ns);
	}
}

static void every_field_arrives(void **state)
{
	struct simple_pebs_source_map *source = &config.events[1].source;
	const struct simple_pebs_raw *raw;

	(void)state;
	begin(4, ALL_GROUPS,
	      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW |
		      PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC |
		      PERF_SAMPLE_REGS_INTR,
	      SIMPLE_PEBS_SETUP_RAW_RECORD, 2);
	config.setup.regs = BIT_ULL(1) | BIT_ULL(23) | BIT_ULL(34);
	config.events[1].flags = SIMPLE_PEBS_EVENT_SPLIT_LATENCY;
	*source = (struct simple_pebs_source_map){ .code_mask = 0xf,
						   .code[3] = 0x100,
						   .rule = { { 0x10, 0x1, 0x2 },
							     { 0x20, 0x4, 0x8 } } };
	drain(1, IP, 2, 12345);
	read_ring();

	assert_true(seen.last.id == 11 && seen.last.period == 1009 &&
		    seen.last.addr == MADE_ADDRESS);
	assert_true(seen.last.weight == 200 && seen.last.weight2 == 230);
	assert_int_equal(seen.last.data_src, 0x109);
	assert_int_equal(seen.last.nr_branches, MADE_BRANCHES);
	assert_true(seen.last.branches[0].mispred && seen.last.branches[0].cycles == 7);
	assert_true(seen.last.branches[1].predicted && seen.last.branches[1].from == 0x5001);
	assert_int_equal(seen.last.regs_intr.values[1], MADE_REGISTER(23));
	assert_int_equal(seen.last.regs_intr.values[2], MADE_REGISTER(34));
	raw = (const void *)((const char *)seen.last.raw - sizeof(raw->size));
	assert_true(raw->format == 4 && raw->tsc == 12345);
	assert_memory_equal(raw->record, buffer, buffer[0] >> 48);
}

static void records_of_two_counters(void **state)
{
	(void)state;
	begin(3, 0, PERF_SAMPLE_IDENTIFIER, 0, 2);
	drain(1, IP, 3, 0);
	drain(1, IP, 4, 0);
	read_ring();
	assert_true(seen.samples == 2 && seen.lost[SIMPLE_PEBS_LOST_AMBIGUOUS] == 1);
	assert_true(output.stats.drained == 3 && output.stats.shared == 1);

	begin(2, 0, PERF_SAMPLE_IDENTIFIER, 0, 2);
	drain(1, IP, 3, 0);
	drain(1, IP, 2 | BIT_ULL(62), 0);
	read_ring();
	assert_true(seen.samples == 1 && seen.last.id == 11);
	assert_int_equal(seen.lost[SIMPLE_PEBS_LOST_AMBIGUOUS], 1);
}

static void an_unusual_record_does_not_derail_the_fast_path(void **state)
{
	struct made_record made = { .format = 4, .ip = IP, .counters = 1 };
	size_t size = 0;

	(void)state;
	begin(4, 0, 0, SIMPLE_PEBS_SETUP_PACKED, 1);
	for (int i = 0; i < 9; i++) {
		made.groups = i == 4 ? RECORD_MEMORY : 0;
		size += make_record(buffer + size / 8, &made);
	}
	buffer[size / 8] = 0;
	drain_bytes(size + 64);
	read_ring();
	assert_true(seen.samples == 9 && seen.ip_sum == 9 * IP);
	assert_int_equal(seen.lost[SIMPLE_PEBS_LOST_MALFORMED], 1);
}

static void nothing_is_lost_silently(void **state)
{
	(void)state;
	srandom(1);
	for (int mode = 0; mode < 3; mode++) {
		u64 made = 0;

		begin(3, 0, mode == 1 ? PERF_SAMPLE_ADDR : 0,
		      mode == 2 ? SIMPLE_PEBS_SETUP_PACKED : 0, 1);
		for (int round = 0; round < 2000; round++) {
			size_t count = random() % 300;

			now.ns += 1000;
			now.tsc += 2000;
			drain(count, IP, 1, now.tsc - random() % 4000);
			made += count;
			if (random() % 2)
				read_ring();
		}
		read_ring();
		drain(0, 0, 0, 0);
		read_ring();
		assert_true(seen.samples > 10000 && seen.lost[SIMPLE_PEBS_LOST_RING_FULL] > 10000);
		assert_int_equal(seen.samples + seen.lost[SIMPLE_PEBS_LOST_RING_FULL], made);
		assert_int_equal(seen.ip_sum, seen.samples * IP);
		assert_true(output.stats.drained == made && output.stats.written == seen.samples);
	}
}

static void set_paused(u32 paused)
{
	now.ns += 100;
	output_begin(&output, now);
	output_pause(&output, paused);
	output_end(&output);
}

static void pauses_wait_for_room(void **state)
{
	struct simple_pebs_stats stats;
	u64 first_ns;

	(void)state;
	begin(3, 0, 0, 0, 1);
	drain(200, IP, 1, 0);
	first_ns = now.ns + 100;
	for (int i = 0; i < 3; i++) {
		set_paused(BIT_ULL(SIMPLE_PEBS_PAUSE_BUDGET));
		set_paused(0);
	}
	read_ring();
	assert_int_equal(seen.throttles, 0);
	set_paused(BIT_ULL(SIMPLE_PEBS_PAUSE_GUEST));
	read_ring();
	assert_true(seen.throttles == 2 && seen.unthrottles == 1);
	assert_int_equal(seen.first_throttle_ns, first_ns);

	output_stats(&output, &stats, now.ns + 50);
	assert_int_equal(stats.pauses[SIMPLE_PEBS_PAUSE_BUDGET], 3);
	assert_int_equal(stats.paused_ns[SIMPLE_PEBS_PAUSE_BUDGET], 300);
	assert_int_equal(stats.paused_ns[SIMPLE_PEBS_PAUSE_GUEST], 50);
}

static void the_reader_is_woken_at_the_watermark(void **state)
{
	(void)state;
	begin(3, 0, 0, 0, 1);
	assert_false(drain(25, IP, 1, 0) || ring_readable(&output.ring));
	assert_true(drain(1, IP, 1, 0) && ring_readable(&output.ring));
	assert_false(drain(0, IP, 1, 0));
	assert_true(drain(1, IP, 1, 0));
	read_ring();
	assert_true(drain(26, IP, 1, 0));
}

static void the_budget_holds_the_share(void **state)
{
	(void)state;
	for (u32 percent = 0; percent <= 60; percent += 10) {
		struct budget budget = { .percent = percent };
		u64 ns = 5000000000, start = ns, spent = 0;

		/* Left alone, the drains would take half of the time. */
		for (int i = 0; i < 100000; i++, spent += 1000000) {
			ns += 2000000;
			/* Half of the cost is the records'. */
			ns += budget_spend(&budget, ns, 500000, 500000 / BUDGET_RECORD_NS);
		}
		assert_int_equal((spent * 100 + (ns - start) / 2) / (ns - start),
				 percent && percent < 50 ? percent : 50);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_paths_write_the_same_sample),
		cmocka_unit_test(every_field_arrives),
		cmocka_unit_test(records_of_two_counters),
		cmocka_unit_test(an_unusual_record_does_not_derail_the_fast_path),
		cmocka_unit_test(nothing_is_lost_silently),
		cmocka_unit_test(pauses_wait_for_room),
		cmocka_unit_test(the_reader_is_woken_at_the_watermark),
		cmocka_unit_test(the_budget_holds_the_share),
	};

	return cmocka_run_group_tests(tests, map_twice, NULL);
}
