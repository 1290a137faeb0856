// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The verdicts on shared cache lines, from made-up samples, and the better order of a struct. */
#include "report/reorder.h"
#include "report/sharing.h"
#include "unit/support/recording.h"

#define FIELDS (BASIC_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
#define LINE   0x10000
#define MS     1000000

#define LOAD	     PERF_MEM_S(OP, LOAD)
#define STORE	     PERF_MEM_S(OP, STORE)
#define MODIFIED_HIT (LOAD | PERF_MEM_S(SNOOP, HITM))

/* Each thread has a CPU of its own. */
struct use {
	uint32_t tid, offset;
	uint64_t source;
};

/* Repeats @uses, @gap apart. Gives the verdict on their line, or -1 if it is not contended. */
static int judge(const struct use *uses, size_t count, uint64_t gap)
{
	struct made_stream *made = make_stream(FIELDS);
	struct pebs_decoder_options options = { .size = sizeof(options) };
	struct pebs_sharing_table table;
	struct pebs_sharing *sharing;
	int result;

	for (size_t i = 0; i < 10 * count; i++) {
		const struct use *use = &uses[i % count];
		struct pebs_sample sample = { .fields = FIELDS,
					      .misc = PERF_RECORD_MISC_USER,
					      .pid = 1,
					      .tid = use->tid,
					      .cpu = use->tid,
					      .time = (i + 1) * gap,
					      .addr = LINE + use->offset,
					      .data_src = use->source };

		assert_ok(pebs_build_sample(&made->records, &made->stream.events.at[0]->attr,
					    &sample));
	}
	assert_ok(pebs_sharing_open(&sharing, &made->stream, &options));
	while ((result = pebs_sharing_read(sharing)) > 0)
		;
	assert_ok(result);
	assert_ok(pebs_sharing_finish(sharing, &table));
	assert_in_range(table.count, 0, 1);
	result = table.count ? (int)table.lines[0]->kind : -1;
	pebs_sharing_close(sharing);
	pebs_stream_close(&made->stream);
	return result;
}

#define assert_verdict(expected, gap, ...)                                      \
	do {                                                                    \
		const struct use uses[] = { __VA_ARGS__ };                      \
                                                                                \
		assert_int_equal(judge(uses, ARRAY_SIZE(uses), gap), expected); \
	} while (0)

static void test_stores_that_clash(void **state __attribute__((unused)))
{
	assert_verdict(PEBS_SHARING_FALSE, MS, { 1, 0, STORE }, { 2, 8, STORE });
	assert_verdict(PEBS_SHARING_TRUE, MS, { 1, 8, STORE }, { 2, 8, STORE });
	assert_verdict(PEBS_SHARING_BOTH, MS, { 1, 0, STORE }, { 2, 0, STORE }, { 3, 8, STORE });
	assert_verdict(-1, 11 * MS, { 1, 0, STORE }, { 2, 8, STORE });
	assert_verdict(-1, MS, { 1, 0, STORE }, { 1, 8, STORE });
	assert_verdict(-1, MS, { 1, 56, STORE }, { 2, 64, STORE });
	assert_verdict(-1, MS, { 1, 0, LOAD }, { 2, 0, LOAD });
}

static void test_modified_hits(void **state __attribute__((unused)))
{
	assert_verdict(PEBS_SHARING_TRUE, MS, { 1, 0, STORE }, { 2, 0, MODIFIED_HIT });
	assert_verdict(PEBS_SHARING_FALSE, MS, { 1, 0, STORE }, { 2, 8, MODIFIED_HIT },
		       { 3, 8, MODIFIED_HIT });
	assert_verdict(PEBS_SHARING_FALSE, MS, { 1, 0, MODIFIED_HIT }, { 2, 8, MODIFIED_HIT });
	assert_verdict(PEBS_SHARING_PROBABLY_TRUE, MS, { 1, 8, MODIFIED_HIT }, { 2, 8, LOAD });
	assert_verdict(PEBS_SHARING_UNKNOWN, MS, { 1, 8, MODIFIED_HIT });
}

static void test_hot_members_move_to_one_line(void **state __attribute__((unused)))
{
	struct pebs_member_row rows[] = {
		{ "_vptr", .offset = 0, .size = 8, .alignment = 8, .is_fixed = true },
		{ "flag", .offset = 8, .size = 1, .alignment = 1, .samples = 40, .latency = 4 },
		{ "text", .offset = 9, .size = 100, .alignment = 1, .samples = 5, .latency = 5 },
		{ "price", .offset = 112, .size = 8, .alignment = 8, .samples = 55, .latency = 91 },
		{ "tail", .offset = 120, .alignment = 4, .is_fixed = true },
	};
	static const char *const order[] = { "_vptr", "price", "flag", "text", "tail" };
	static const uint64_t offsets[] = { 0, 8, 16, 17, 120 };
	struct pebs_member_table table = {
		.size = 120, .samples = 100, .latency = 100, .count = 5
	};
	struct pebs_member_row *better, *again;

	assert_ok(pebs_reorder(&table, rows, 8, &better));
	assert_int_equal(table.hot_lines, 2);
	assert_int_equal(table.better_lines, 1);
	assert_int_equal(table.better_size, 120);
	for (size_t i = 0; i < table.count; i++) {
		assert_string_equal(better[i].name, order[i]);
		assert_int_equal(better[i].offset, offsets[i]);
		better[i].is_hot = false;
	}
	assert_ok(pebs_reorder(&table, better, 8, &again));
	assert_null(again);
	free(better);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(test_stores_that_clash),
		recording_test(test_modified_hits),
		recording_test(test_hot_members_move_to_one_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
