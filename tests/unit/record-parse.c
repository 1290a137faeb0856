// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The parsers of samples and side records, and the totals of losses. */
#include "record/losses.h"
#include "support/recording.h"

#define ALL_FIELDS (PERF_SAMPLE_MAX - 1)

#define HEADER(type, misc, words) ((type) | (uint64_t)(misc) << 32 | (uint64_t)(words)*8 << 48)
#define PAIR(low, high)		  ((low) | (uint64_t)(high) << 32)

static const struct perf_event_attr every_field = {
	.sample_type = ALL_FIELDS & ~PERF_SAMPLE_WEIGHT,
	.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED,
	.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | PEBS_SAMPLE_BRANCH_COUNTERS,
	.sample_regs_user = 0x5,
	.sample_regs_intr = 0x100,
};

/* clang-format off */
static const uint64_t full_sample[] = {
	HEADER(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 51),
	7, 0x401000, PAIR(10, 11), 1000, 0xadd0, 7, 8, 3, 100003,
	2, 500, 21, 7, 22, 9,		/* read: two values, each with an id */
	2, 0xc1, 0xc2,			/* call chain */
	PAIR(4, 0xbeef),		/* raw */
	1, 31, 0xf0, 0x70, 0, 5,	/* one branch, with an index and a counter */
	PERF_SAMPLE_REGS_ABI_64, 0xaa, 0xcc,
	16, 0x51, 0x52, 8,		/* the stack, half filled */
	PAIR(40, 41 | 42 << 16), 0xd5, 0x7a,
	PERF_SAMPLE_REGS_ABI_64 | PEBS_REGS_ABI_SIMD, 0x1b, 1, 2, 0, 0, 0xe1, 0xe2,
	0x9000, 77, 4096, 2097152,
	16, 0xa1, 0xa2,			/* AUX */
};
/* clang-format on */

static void every_sample_field_is_found(void **state)
{
	struct pebs_sample sample = { .size = sizeof(sample) };

	(void)state;
	assert_int_equal(ARRAY_SIZE(full_sample), full_sample[0] >> 48 >> 3);
	assert_ok(pebs_sample_parse(&every_field, (const void *)full_sample, &sample));
	assert_true(sample.id == 7 && sample.ip == 0x401000 && sample.pid == 10);
	assert_true(sample.tid == 11 && sample.time == 1000 && sample.addr == 0xadd0);
	assert_true(sample.stream_id == 8 && sample.cpu == 3 && sample.period == 100003);
	assert_true(sample.read_words == 6 && sample.read[4] == 22);
	assert_true(sample.callchain_depth == 2 && sample.callchain[1] == 0xc2);
	assert_true(sample.raw_size == 4 && *(const uint32_t *)sample.raw == 0xbeef);
	assert_true(sample.nr_branches == 1 && sample.branch_hw_index == 31);
	assert_true(sample.branches[0].to == 0x70 && sample.branch_counters[0] == 5);
	assert_true(sample.regs_user.mask == 0x5 && sample.regs_user.values[1] == 0xcc);
	assert_true(sample.stack_size == 8 && *(const uint64_t *)sample.stack == 0x51);
	assert_true(sample.weight == 40 && sample.weight2 == 41 && sample.weight3 == 42);
	assert_true(sample.data_src == 0xd5 && sample.transaction == 0x7a);
	assert_true(sample.regs_intr.values[0] == 0x1b && sample.phys_addr == 0x9000);
	assert_true(sample.cgroup == 77 && sample.data_page_size == 4096);
	assert_true(sample.code_page_size == 2097152 && sample.aux_size == 16);
	assert_int_equal(((const uint64_t *)sample.aux)[1], 0xa2);
}

static void a_built_sample_parses_to_the_same(void **state)
{
	struct pebs_sample sample, again;
	struct pebs_batch built = { 0 };

	(void)state;
	assert_ok(pebs_sample_decode(&every_field, (const void *)full_sample, &sample));
	assert_ok(pebs_build_sample(&built, &every_field, &sample));
	/* All is as it was up to the stack, which loses its unused half. */
	assert_memory_equal(built.at + 8, full_sample + 1, 28 * sizeof(uint64_t));
	assert_ok(pebs_sample_decode(&every_field, (const void *)built.at, &again));
	assert_true(again.stack_size == 8 && *(const uint64_t *)again.stack == 0x51);
	assert_true(again.weight == 40 && again.weight2 == 41 && again.weight3 == 42);
	assert_true(again.data_src == 0xd5 && again.transaction == 0x7a);
	assert_int_equal(again.regs_intr.values[0], 0x1b);
	assert_memory_equal(built.at + built.size - 56, full_sample + 44, 56);
	free(built.at);
}

static void a_full_sample_makes_room_by_cutting_its_stack(void **state)
{
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_ID | PERF_SAMPLE_STACK_USER };
	static const char stack[PEBS_MAX_RECORD_SIZE - 24];
	struct pebs_sample sample = { .stack = stack, .stack_size = sizeof(stack) };
	struct pebs_batch built = { 0 };

	(void)state;
	assert_ok(pebs_build_sample(&built, &attr, &sample));
	assert_ok(pebs_sample_decode(&attr, (const void *)built.at, &sample));
	assert_int_equal(sample.stack_size, sizeof(stack) - 8);
	free(built.at);
}

static void a_short_sample_is_refused(void **state)
{
	struct pebs_sample sample = { .size = sizeof(sample) };

	(void)state;
	for (size_t size = 8; size < sizeof(full_sample); size += 8) {
		struct perf_event_header *record = memcpy(test_malloc(size), full_sample, size);

		record->size = size;
		assert_fails(pebs_sample_parse(&every_field, record, &sample), -EBADMSG, "short");
		test_free(record);
	}
}

static void a_count_that_overflows_is_refused(void **state)
{
	const uint64_t record[] = { HEADER(PERF_RECORD_SAMPLE, 0, 3), (1ULL << 61) + 1, 0 };
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_CALLCHAIN };
	struct pebs_sample sample = { .size = sizeof(sample) };

	(void)state;
	assert_int_equal(pebs_sample_parse(&attr, (const void *)record, &sample), -EBADMSG);
}

static void the_fast_path_agrees_with_the_parser(void **state)
{
	uint64_t record[64] = { HEADER(PERF_RECORD_SAMPLE, 2, 64) };
	unsigned int fast = 0;

	(void)state;
	for (int round = 0; round < 60000; round++) {
		struct perf_event_attr attr = { .sample_period = 9 };
		struct pebs_sample peeked, parsed;
		struct pebs_layout layout;

		attr.sample_type = random_word() & ALL_FIELDS;
		for (size_t i = 1; i < ARRAY_SIZE(record); i++)
			record[i] = random_below(2) ? random_word() : random_below(2);
		pebs_layout_init(&layout, &attr);
		if (pebs_sample_decode(&attr, (const void *)record, &parsed))
			continue;
		fast += !layout.needs_walk;
		peeked = (struct pebs_sample){ .size = sizeof(peeked) };
		assert_ok(pebs_sample_peek(&layout, (const void *)record, &peeked));
		assert_true(peeked.ip == parsed.ip && peeked.time == parsed.time);
		assert_true(peeked.pid == parsed.pid && peeked.tid == parsed.tid);
		assert_true(peeked.cpu == parsed.cpu && peeked.period == parsed.period);
		assert_true(peeked.addr == parsed.addr && peeked.weight == parsed.weight);
		assert_true(peeked.data_src == parsed.data_src && peeked.misc == parsed.misc);
		assert_true(peeked.phys_addr == parsed.phys_addr &&
			    peeked.data_page_size == parsed.data_page_size);
	}
	assert_true(fast > 500);
}

static struct pebs_side parse_side(uint32_t type, const uint64_t *body, size_t size)
{
	static const struct perf_event_attr attr = {
		.sample_type = BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER,
		.sample_id_all = 1,
	};
	const uint64_t trailer[] = { PAIR(1, 2), 3, 4, 5 };
	struct pebs_side side = { .size = sizeof(side) };
	static uint64_t record[32];

	record[0] = HEADER(type, 0, 1 + size / 8 + ARRAY_SIZE(trailer));
	memcpy(mempcpy(record + 1, body, size), trailer, sizeof(trailer));
	assert_ok(pebs_side_parse(&attr, (const void *)record, &side));
	assert_true(side.sample_id.pid == 1 && side.sample_id.tid == 2 && side.sample_id.time == 3);
	assert_true(side.sample_id.cpu == 4 && side.sample_id.id == 5);
	return side;
}

#define SIDE(type, ...)                                                   \
	parse_side(PERF_RECORD_##type, (const uint64_t[]){ __VA_ARGS__ }, \
		   sizeof((uint64_t[]){ __VA_ARGS__ }))

static void every_side_record_is_decoded(void **state)
{
	struct pebs_side side = SIDE(MMAP, PAIR(8, 9), 0x1000, 0x2000, 0x3000, 'm');

	(void)state;
	assert_true(side.pid == 8 && side.mmap.offset == 0x3000 && !strcmp(side.name, "m"));
	side = SIDE(MMAP2, PAIR(8, 9), 0x1000, 0x2000, 0, PAIR(253, 1), 66, 0, PAIR(5, 2), 'n');
	assert_true(side.mmap.major == 253 && side.mmap.inode == 66 && side.mmap.prot == 5);
	assert_string_equal(SIDE(COMM, PAIR(8, 9), 'c').name, "c");
	side = SIDE(FORK, PAIR(8, 6), PAIR(9, 7), 99);
	assert_true(side.pid == 8 && side.tid == 9 && side.task.ppid == 6 && side.task.ptid == 7);
	assert_int_equal(SIDE(EXIT, 0, 0, 99).task.time, 99);
	assert_int_equal(SIDE(LOST, 5, 12).lost.count, 12);
	assert_int_equal(SIDE(LOST_SAMPLES, 13).lost.count, 13);
	assert_int_equal(SIDE(THROTTLE, 1, 2, 3).throttle.stream_id, 3);
	assert_int_equal(SIDE(READ, 0, 4, 5).read.values[1], 5);
	assert_int_equal(SIDE(AUX, 1, 2, 3).aux.size, 2);
	assert_int_equal(SIDE(SWITCH_CPU_WIDE, PAIR(8, 9)).tid, 9);
	assert_int_equal(SIDE(NAMESPACES, 0, 1, 4, 44).namespaces.links[0].ino, 44);
	side = SIDE(KSYMBOL, 0xffff, PAIR(32, 1 | 1 << 16), 'k');
	assert_true(side.ksymbol.length == 32 && side.ksymbol.flags == 1 && *side.name == 'k');
	side = SIDE(BPF_EVENT, PAIR(1, 17), 0x42);
	assert_true(side.bpf.type == 1 && side.bpf.id == 17 && side.bpf.tag[0] == 0x42);
	side = SIDE(CGROUP, 6, '/');
	assert_true(side.cgroup_id == 6 && !strcmp(side.name, "/"));
	side = SIDE(TEXT_POKE, 0xffff, PAIR(1 | 2 << 16, 0x90ebcc));
	assert_true(side.text_poke.old_bytes[0] == 0xcc && side.text_poke.new_bytes[1] == 0x90);
	assert_int_equal(SIDE(AUX_OUTPUT_HW_ID, 3).hardware_id, 3);
}

static void a_name_must_end_before_the_trailer(void **state)
{
	const uint64_t record[] = { HEADER(PERF_RECORD_COMM, 0, 4), 0, ~0ULL, 0 };
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_TIME, .sample_id_all = 1 };
	struct pebs_side side = { .size = sizeof(side) };

	(void)state;
	assert_int_equal(pebs_side_parse(&attr, (const void *)record, &side), -EBADMSG);
}

static void add_loss(struct made_stream *made, uint32_t type, int cause, int cpu, uint64_t value)
{
	struct pebs_side side = { .type = type, .misc = cause << SIMPLE_PEBS_CAUSE_SHIFT };

	side.sample_id.cpu = cpu;
	if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE)
		side.throttle.time = value;
	else
		side.lost.count = value;
	assert_ok(pebs_build_side(&made->records, &made->stream.events.at[0]->attr, &side));
}

static void losses_add_up_by_cpu_and_cause(void **state)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);
	const uint64_t ring_full[] = { 500, 0, 30 }, paused_ns[] = { 50, 0, 60 };
	struct pebs_losses losses = { 0 };

	(void)state;
	add_loss(made, PERF_RECORD_LOST_SAMPLES, SIMPLE_PEBS_LOST_RING_FULL, 2, 30);
	add_loss(made, PERF_RECORD_LOST_SAMPLES, SIMPLE_PEBS_LOST_AMBIGUOUS, 0, 4);
	/* perf reports one overflow twice. */
	add_loss(made, PERF_RECORD_LOST, 0, 0, 500);
	add_loss(made, PERF_RECORD_LOST_SAMPLES, 0, 0, 500);
	add_loss(made, PERF_RECORD_THROTTLE, SIMPLE_PEBS_PAUSE_BUDGET, 0, 100);
	add_loss(made, PERF_RECORD_THROTTLE, SIMPLE_PEBS_PAUSE_BUDGET, 2, 110);
	add_loss(made, PERF_RECORD_UNTHROTTLE, SIMPLE_PEBS_PAUSE_BUDGET, 0, 150);
	add_loss(made, PERF_RECORD_UNTHROTTLE, SIMPLE_PEBS_PAUSE_BUDGET, 2, 170);
	pebs_for_each_record(record, made->records.at, made->records.size)
		assert_ok(pebs_losses_add(&losses, &made->stream, record));

	assert_int_equal(pebs_lost_samples(&losses.total), 534);
	assert_int_equal(losses.cpus.count, 3);
	for (size_t cpu = 0; cpu < losses.cpus.count && cpu < 3; cpu++) {
		assert_int_equal(losses.cpus.at[cpu].lost[SIMPLE_PEBS_LOST_RING_FULL],
				 ring_full[cpu]);
		assert_int_equal(pebs_paused_ns(&losses.cpus.at[cpu]), paused_ns[cpu]);
	}
	assert_int_equal(pebs_pauses(&losses.total), 2);
	assert_int_equal(pebs_paused_ns(&losses.total), 110);

	free(losses.cpus.at);
	pebs_stream_close(&made->stream);
}

static int print_gap(void *out, const struct pebs_gap *gap)
{
	fprintf(out, "%s: %d on %d, %d-%d;", pebs_gap_cause(gap), (int)gap->lost, (int)gap->cpu,
		(int)gap->start, (int)gap->end);
	return 0;
}

static void each_gap_is_told_once_with_its_cause(void **state)
{
	const struct pebs_side sides[] = {
		{ .type = PERF_RECORD_LOST,
		  .lost.count = 5,
		  .sample_id = { .time = 10, .cpu = 1 } },
		{ .type = PERF_RECORD_LOST_SAMPLES, .lost.count = 2, .sample_id = { .time = 11 } },
		{ .type = PERF_RECORD_THROTTLE, .throttle.time = 12, .sample_id.cpu = 1 },
		{ .type = PERF_RECORD_THROTTLE, .throttle.time = 13, .sample_id.cpu = 2 },
		{ .type = PERF_RECORD_UNTHROTTLE, .throttle.time = 14, .sample_id.cpu = 1 },
		/* perf's total for its rings, which has no time. */
		{ .type = PERF_RECORD_LOST_SAMPLES, .lost.count = 8 },
	};
	struct made_stream *made = make_stream(BASIC_FIELDS);
	char text[512] = "";
	struct pebs_losses losses = { .on_gap = print_gap,
				      .context = fmemopen(text, sizeof(text), "w") };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		pebs_build_side(&made->records, &made->stream.events.at[0]->attr, &sides[i]);
	pebs_for_each_record(record, made->records.at, made->records.size)
		assert_ok(pebs_losses_add(&losses, &made->stream, record));
	assert_ok(pebs_losses_finish(&losses));
	fclose(losses.context);
	assert_string_equal(text, "ring full: 5 on 1, 10-0;dropped by the kernel: 2 on 0, 11-0;"
				  "throttled: 0 on 1, 12-14;ring full: 3 on -1, 0-0;"
				  "throttled: 0 on 2, 13-0;");
	assert_int_equal(pebs_lost_samples(&losses.total), 10);
	free(losses.cpus.at);
	pebs_stream_close(&made->stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(every_sample_field_is_found),
		recording_test(a_built_sample_parses_to_the_same),
		recording_test(a_full_sample_makes_room_by_cutting_its_stack),
		recording_test(a_short_sample_is_refused),
		recording_test(a_count_that_overflows_is_refused),
		recording_test(the_fast_path_agrees_with_the_parser),
		recording_test(every_side_record_is_decoded),
		recording_test(a_name_must_end_before_the_trailer),
		recording_test(losses_add_up_by_cpu_and_cause),
		recording_test(each_gap_is_told_once_with_its_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
