// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The driver's fast paths write what its general path writes, for random captures and records. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
#include <stdlib.h>

#include "base/util.h"
#include "module/portable/sample.h"
#include "support/hardware.h"

#define SEEDS	    1500
#define DRAINS	    6
#define MAX_RECORDS 40
#define RING_SIZE   (64UL << 10)
#define KERNEL	    0xffffffff81000000
#define BRANCHES    (RECORD_BRANCHES | 31 << RECORD_BRANCH_COUNT_SHIFT)
#define MEMORY_BASE (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)

/* Each drain starts at the ring's start, so it need not be mapped twice. */
static struct side {
	struct output output;
	struct perf_event_mmap_page page;
	u64 data[RING_SIZE / 8];
} fast, general;

static struct config config;
static u64 records[MAX_RECORDS * 200];
static u64 seed_state, pages_moved_by, loops_took;

static u64 any(void)
{
	seed_state = seed_state * 6364136223846793005 + 1442695040888963407;
	return rol64(seed_state, 32) * 0x9e3779b97f4a7c15;
}

static u64 below(u64 limit)
{
	return (any() >> 32) % limit;
}

static u64 one_in(u64 chances, u64 value)
{
	return below(chances) ? 0 : value;
}

static struct data_page find_page(u64 address)
{
	u64 size = address >> 21 & 1 ? 2 << 20 : 4096;

	if (address / size % 5 == 0)
		return (struct data_page){};
	return (struct data_page){ (address & -size) * 3 + pages_moved_by, size };
}

static u64 pick_fields(u32 format)
{
	static const u64 common[] = {
		0,
		PERF_SAMPLE_PERIOD,
		MEMORY_BASE,
		MEMORY_BASE | PERF_SAMPLE_PHYS_ADDR,
		MEMORY_BASE | PERF_SAMPLE_WEIGHT_STRUCT,
	};
	u64 fields = below(2) ? common[below(ARRAY_SIZE(common))] : any() & SAMPLE_WORD_FIELDS;

	fields |= format >= 4 ? one_in(4, PERF_SAMPLE_BRANCH_STACK) : 0;
	return fields | (OUTPUT_BASIC_FIELDS & ~one_in(30, PERF_SAMPLE_CPU));
}

static u64 pick_branch_type(void)
{
	const u64 options = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL |
			    PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_NO_FLAGS |
			    PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_HW_INDEX;

	return (1 + below(3)) | (any() & options);
}

static void pick_event(struct simple_pebs_event *event)
{
	*event = (struct simple_pebs_event){
		.id = any(),
		.period = 128 + below(5000),
		.flags = one_in(2, SIMPLE_PEBS_EVENT_SPLIT_LATENCY) |
			 one_in(5, SIMPLE_PEBS_EVENT_NO_ADDRESS) |
			 one_in(5, SIMPLE_PEBS_EVENT_NO_LATENCY) |
			 one_in(2, SIMPLE_PEBS_EVENT_SOURCE_BIT_8),
		.source = { .code_mask = BIT_ULL(below(9)) - 1, .other = any() },
	};
	for (int i = 0; i < SIMPLE_PEBS_SOURCE_CODES; i++)
		event->source.code[i] = any();
	for (int i = 0; i < SIMPLE_PEBS_SOURCE_RULES; i++) {
		event->source.rule[i].mask = BIT_ULL(below(12));
		event->source.rule[i].if_set = BIT_ULL(below(64));
		event->source.rule[i].if_clear = BIT_ULL(below(64));
	}
}

static void pick_capture(void)
{
	static const u32 formats[] = { 1, 2, 3, 4, 5, 6, SIMPLE_PEBS_FORMAT_ARCH };
	struct simple_pebs_setup *setup = &config.setup;

	config = (struct config){ .format = formats[below(ARRAY_SIZE(formats))],
				  .find_page = find_page };
	config.retire_latency = below(2);
	config.arch_lbr = below(2);
	setup->cpu = below(100);
	setup->nr_events = below(2) ? 1 : 2 + below(3);
	setup->flags = one_in(6, SIMPLE_PEBS_SETUP_PACKED);
	setup->sample_type = setup->flags ? OUTPUT_BASIC_FIELDS : pick_fields(config.format);
	if (setup->nr_events > 1 && !setup->flags && below(4))
		setup->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (setup->sample_type & OUTPUT_MEMORY_FIELDS)
		config.groups |= RECORD_MEMORY;
	if (setup->sample_type & PERF_SAMPLE_BRANCH_STACK) {
		setup->branch_type = pick_branch_type();
		config.groups |= RECORD_BRANCHES | (below(2) ? 31 : below(32))
							   << RECORD_BRANCH_COUNT_SHIFT;
	}
	for (unsigned int i = 0; i < setup->nr_events; i++)
		pick_event(&config.events[i]);
}

/* What can change between two drains. */
static void change_capture(void)
{
	u64 task = any();

	config.pebs_counters = 0;
	for (unsigned int i = 0; i < config.setup.nr_events; i++) {
		unsigned int counter = 8 * i + below(8);

		config.event_on[counter] = i;
		config.pebs_counters |= BIT_ULL(counter);
		if (below(4))
			continue;
		config.events[i].period += below(100);
		fast.output.periods_changed = general.output.periods_changed = true;
		fast.output.carried[i] = general.output.carried[i] = 1 + below(100);
		fast.output.carrying = general.output.carrying |= 1U << i;
	}
	fast.output.task = general.output.task = task;
	pages_moved_by += 2 << 20;
}

static u64 pick_counters(void)
{
	u64 counters = config.pebs_counters;

	if (!below(10))
		return any();
	for (u64 skipped = below(config.setup.nr_events); skipped; skipped--)
		counters &= counters - 1;
	return counters & -counters;
}

static u64 pick_address(void)
{
	return one_in(8, KERNEL) + 1 + below(1 << 20);
}

/* While the registers are cleared, the kernel's own branches can land between unused entries. */
static void vary_branches(struct record_branch *branches, u32 room)
{
	bool only_user = below(2), is_cleared = false;

	for (u32 i = 0; i < room; i++) {
		branches[i] = (struct record_branch){ pick_address(), pick_address(), any() };
		if (only_user && below(50)) {
			branches[i].from &= ~KERNEL;
			branches[i].to &= ~KERNEL;
		}
		if (is_cleared)
			branches[i].from = one_in(4, KERNEL);
		else if (!below(60))
			branches[i].from = 0;
		is_cleared |= !branches[i].from;
	}
}

/* Puts random values in the place of those that every made record has. */
static void vary(u64 *words, size_t size, u64 *address)
{
	struct record record;

	if (!below(3))
		*address = below(8) ? below(8 << 20) : 0;
	for (size_t i = 1; i < size / 8; i++) {
		if (words[i] == MADE_ADDRESS)
			words[i] = *address ? *address + below(64) : 0;
		else if (words[i] == MADE_SOURCE && words[i + 1] == MADE_LATENCY)
			words[i] = below(4) | one_in(3, below(1 << 12));
		else if (words[i] == MADE_LATENCY)
			words[i] = any();
	}
	if (config.format == SIMPLE_PEBS_FORMAT_ARCH)
		words[5] = below(1 << 17);
	else if (config.format >= 4)
		words[0] |= below(1 << 16) << 32;

	assert_int_equal(record_decode(&record, config.format, words, size), 0);
	vary_branches((struct record_branch *)record.branches, record_branch_room(record.groups));
}

/* Returns their size. Some have more groups than were asked for, and some fewer. */
static size_t make_records(u64 tsc)
{
	u64 asked = config.groups & RECORD_BRANCHES ? config.groups | BRANCHES : config.groups;
	struct made_record made = { .format = config.format, .groups = asked, .tsc = tsc };
	u64 address = 0;
	size_t size = 0;

	for (u64 count = below(MAX_RECORDS); count; count--) {
		u64 *words = records + size / 8;
		size_t more;

		if (!below(15))
			made.groups = below(4) ? asked | (any() & 7) | one_in(2, BRANCHES) : 0;
		made.ip = pick_address();
		made.counters = pick_counters();
		made.tsc += below(3000) - 500;
		made.fragmented = !below(10);
		more = make_record(words, &made);
		vary(words, more, &address);
		size += more;
	}
	return size - (size ? one_in(10, 8) : 0);
}

static void begin_drain(struct side *side, struct instant now, u64 room)
{
	side->output.ring.head = RING_SIZE;
	side->page.data_tail = room;
	output_begin(&side->output, now);
}

static void drain_generally(struct output *output, size_t size)
{
	output->page.size = 0;
	for (size_t at = 0; at < size;)
		at += sample_write_record(output, records + at / 8, size - at);
}

/* Makes each run of several IPs into runs of one, as the general path writes them. */
static size_t split_runs(u64 *out, const u64 *in, size_t size)
{
	const size_t head = sizeof(struct simple_pebs_ips) / 8;
	const u64 *end = in + size / 8, *start = out;

	for (size_t words; in < end; in += words) {
		words = (*in >> 48) / 8;
		if ((u32)*in != SIMPLE_PEBS_RECORD_IPS) {
			out = mempcpy(out, in, words * 8);
			continue;
		}
		for (size_t i = head; i < words; i++) {
			*out++ = ring_header(SIMPLE_PEBS_RECORD_IPS, 0, (head + 1) * 8);
			out = mempcpy(out, in + 1, (head - 1) * 8);
			*out++ = in[i];
		}
	}
	return (out - start) * 8;
}

static void compare_sides(int seed)
{
	static u64 split[RING_SIZE / 8];
	size_t size = split_runs(split, fast.data, fast.output.ring.head - RING_SIZE);

	if (size != general.output.ring.head - RING_SIZE || memcmp(split, general.data, size) != 0)
		fail_msg("seed %d: the rings differ", seed);
	if (memcmp(&fast.output.stats, &general.output.stats, sizeof(fast.output.stats)) != 0 ||
	    fast.output.carrying != general.output.carrying)
		fail_msg("seed %d: the totals differ", seed);
}

static void start_side(struct side *side)
{
	memset(&side->output, 0, sizeof(side->output));
	output_init(&side->output, &config, 2100000);
	ring_init(&side->output.ring, &side->page, 4096, side->data, RING_SIZE, RING_SIZE / 4);
}

static void try_seed(int seed)
{
	struct instant now = { .tsc = 1 << 30, .ns = 1 << 20 };

	seed_state = seed;
	pick_capture();
	start_side(&fast);
	start_side(&general);
	for (int drain = 0; drain < DRAINS; drain++) {
		/* Joined runs take less room, so a full ring would lose others. */
		u64 room = config.setup.flags || below(4) ? RING_SIZE : 8 * below(300);
		size_t size;

		change_capture();
		size = make_records(now.tsc);
		now.tsc += 40000;
		now.ns += 18000 + below(2000);
		begin_drain(&fast, now, room);
		begin_drain(&general, now, room);
		output_records(&fast.output, records, size);
		drain_generally(&general.output, size);
		output_end(&fast.output);
		output_end(&general.output);
		compare_sides(seed);
	}
	loops_took += fast.output.bulk.layout.words != 0;
}

static void the_fast_paths_write_the_same_bytes(void **state)
{
	(void)state;
	for (int seed = 0; seed < SEEDS; seed++)
		try_seed(seed);
	assert_in_range(loops_took, SEEDS * 3 / 4, SEEDS);
}

static void branches_that_were_not_asked_for_are_left_out(void **state)
{
	struct made_record made = { .format = 4, .groups = ALL_GROUPS, .ip = 0x1000 };

	(void)state;
	config = (struct config){
		.setup = { .sample_type = OUTPUT_BASIC_FIELDS | PERF_SAMPLE_BRANCH_STACK,
			   .branch_type = PERF_SAMPLE_BRANCH_USER },
		.format = 4,
		.groups = RECORD_BRANCHES | 1 << RECORD_BRANCH_COUNT_SHIFT,
		.pebs_counters = 1,
	};
	start_side(&fast);
	begin_drain(&fast, (struct instant){}, RING_SIZE);
	output_records(&fast.output, records, make_record(records, &made));
	assert_int_equal(fast.data[5], 2);
	assert_int_equal(fast.data[9], 0x5001);
	assert_int_equal(fast.data[0] >> 48, 12 * 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fast_paths_write_the_same_bytes),
		cmocka_unit_test(branches_that_were_not_asked_for_are_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
