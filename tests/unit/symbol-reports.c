// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Kernel names, latencies and hardware fields, from made-up recordings. */
#include "report/latency.h"
#include "base/text.h"
#include "record/data-source.h"
#include "unit/support/recording.h"

#define TEXT   0xffffffff9a000000
#define MODULE 0xffffffffc0100000

static void assert_lines(struct made_stream *made, const char *fields, const char *kallsyms,
			 const char *expected)
{
	struct pebs_decoder_options options = { .size = sizeof(options), .kallsyms = kallsyms };
	struct pebs_batch all = { 0 };
	struct pebs_lines *lines;
	const char *text;
	size_t bytes;
	int result;

	assert_ok(pebs_lines_open(&lines, &made->stream, fields, &options));
	while ((result = pebs_lines_read(lines, &text, &bytes)) > 0)
		pebs_put(&all, text, bytes);
	assert_ok(result);
	pebs_put(&all, "", 1);
	assert_string_equal(all.at, expected);
	free(all.at);
	pebs_lines_close(lines);
	pebs_stream_close(&made->stream);
}

static void add_side(struct made_stream *made, const struct pebs_side *side)
{
	assert_ok(pebs_build_side(&made->records, &made->stream.events.at[0]->attr, side));
}

static void add_kernel_map(struct made_stream *made, const char *name, uint64_t start)
{
	add_side(made, &(struct pebs_side){ .type = PERF_RECORD_MMAP,
					    .misc = PERF_RECORD_MISC_KERNEL,
					    .name = name,
					    .mmap = { start, 0x10000, start } });
}

/* A sample in the kernel, one in each of two modules whose sizes overlap, and one in BPF code. */
static struct made_stream *make_kernel_recording(void)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);

	assert_ok(pebs_stream_set_fact(&made->stream, "kernel", "0.0-elsewhere"));
	add_kernel_map(made, "[kernel.kallsyms]_text", TEXT);
	add_kernel_map(made, "[ext4]", MODULE + 0x2000);
	add_kernel_map(made, "/lib/modules/snd-pcm.ko.xz", MODULE);
	add_side(made, &(struct pebs_side){ .type = PERF_RECORD_KSYMBOL,
					    .name = "bpf_prog_1",
					    .ksymbol = { MODULE - 0x100, 0x20 } });
	add_sample(made, TEXT + 0x123, 1, 1);
	add_sample(made, MODULE + 0x10, 1, 2);
	add_sample(made, MODULE + 0x2010, 1, 3);
	add_sample(made, MODULE - 0xf0, 1, 4);
	return made;
}

static void write_kallsyms(uint64_t text)
{
	char lines[256];

	write_file("kallsyms", lines,
		   snprintf(lines, sizeof(lines),
			    "%lx T _text\n%lx t alias\n%lx T schedule\n"
			    "%lx t play\t[snd_pcm]\n%lx t fill\t[ext4]\n",
			    text, text + 0x100, text + 0x100, MODULE, MODULE + 0x2000));
}

static void kallsyms_of_the_same_boot_names_modules_too(void **state)
{
	(void)state;
	write_kallsyms(TEXT);
	assert_lines(make_kernel_recording(), "symoff", "kallsyms",
		     " schedule+0x23\n play+0x10\n fill+0x10\n bpf_prog_1+0x10\n");
	assert_warned(NULL);
}

static void kallsyms_of_another_boot_names_only_the_kernel(void **state)
{
	(void)state;
	write_kallsyms(TEXT - 0x19000000);
	assert_lines(make_kernel_recording(), "symoff", "kallsyms",
		     " schedule+0x23\n [unknown]\n [unknown]\n bpf_prog_1+0x10\n");
	forget_warnings();
}

static void another_kernel_is_not_named_from_this_one(void **state)
{
	(void)state;
	assert_lines(make_kernel_recording(), "sym,dsoff", NULL,
		     " [unknown] ([kernel.kallsyms]+0x123)\n"
		     " [unknown] (/lib/modules/snd-pcm.ko.xz+0x10)\n"
		     " [unknown] ([ext4]+0x10)\n"
		     " bpf_prog_1 (bpf_prog_1+0x10)\n");
	assert_warned("--kallsyms");
}

static void the_drivers_raw_data_gives_tsc_and_record(void **state)
{
	struct made_stream *made = make_stream(PERF_SAMPLE_IP | PERF_SAMPLE_RAW);
	size_t begun = pebs_record_begin(&made->records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	const uint64_t words[] = { 0x401000, 28 | 3ULL << 32, 123456789012, 0x246, 0xabcdef };

	(void)state;
	pebs_put(&made->records, words, sizeof(words));
	assert_ok(pebs_record_end(&made->records, begun));
	assert_lines(made, "ip,tsc,raw", NULL,
		     "           401000 tsc:123456789012 raw:0x246,0xabcdef\n");
}

static void numbers_are_spelled_as_by_printf(void **state)
{
	struct pebs_text text = { 0 };
	char expected[128];

	(void)state;
	for (int i = 0; i < 10000; i++) {
		uint64_t value = random_word() >> random_below(64);

		text.count = 0;
		assert_true(pebs_text_room(&text, 0));
		pebs_text_address(&text, value);
		pebs_text_hex(&text, " 0x", value);
		pebs_text_decimal(&text, value, 6, '0');
		assert_int_equal(text.count, snprintf(expected, sizeof(expected),
						      "%16lx 0x%lx%06lu", value, value, value));
		assert_memory_equal(text.at, expected, text.count);
	}
	free(text.at);
}

static void percentiles_are_close(void **state)
{
	struct pebs_latency latency = { 0 };

	(void)state;
	for (uint64_t cycles = 100; cycles; cycles--)
		assert_ok(pebs_latency_add(&latency, cycles));
	assert_int_equal(pebs_latency_summarize(&latency).p50, 50);
	assert_int_equal(pebs_latency_summarize(&latency).p99, 99);
	for (uint64_t cycles = 101; cycles <= 100000; cycles++)
		assert_ok(pebs_latency_add(&latency, cycles));
	assert_in_range(pebs_latency_summarize(&latency).p99, 99000 - 99000 / 64, 99000);
	assert_int_equal(pebs_latency_summarize(&latency).max, 100000);
	assert_true(pebs_latency_summarize(&latency).mean == 100001.0 / 2);
	pebs_latency_free(&latency);
}

static void levels_come_from_numbers_or_from_bits(void **state)
{
	const uint64_t hit = PERF_MEM_S(LVL, HIT);
	char text[PEBS_DATA_SOURCE_TEXT];

	(void)state;
	pebs_data_source_level(text, hit | PERF_MEM_S(LVL, LOC_RAM));
	assert_string_equal(text, "Local RAM hit");
	pebs_data_source_level(text, hit | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE));
	assert_string_equal(text, "Remote RAM hit");
	pebs_data_source_level(text, PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1) |
					     PERF_MEM_S(LVLNUM, NA));
	assert_string_equal(text, "L1 miss");
	pebs_data_source_level(text, PERF_MEM_S(LVL, NA));
	assert_string_equal(text, "N/A");
	pebs_data_source_spell(text, UINT64_MAX);
	assert_non_null(strstr(text, "|BLK  Data Addr"));
}

#define BLOCK (128ULL << 20)

static void assert_rows(struct made_stream *made, const char *keys, const char *expected)
{
	struct pebs_histogram_totals totals = { .size = sizeof(totals) };
	struct pebs_row row = { .size = sizeof(row) };
	struct pebs_histogram *histogram;
	char all[256] = "";
	int result;

	assert_ok(pebs_histogram_open(&histogram, &made->stream, keys, NULL));
	while ((result = pebs_histogram_read(histogram)) > 0)
		;
	assert_ok(result ?: pebs_histogram_sort(histogram, &totals));
	for (uint64_t i = 0; pebs_histogram_row(histogram, i, &row) > 0; i++)
		snprintf(all + strlen(all), sizeof(all) - strlen(all), "%s=%lu ", row.key[0],
			 row.samples);
	assert_string_equal(all, expected);
	pebs_histogram_close(histogram);
	pebs_stream_close(&made->stream);
}

/* Node 0 has blocks 0 and 1, and node 2 has blocks 1 and 64. */
static struct made_stream *make_numa_recording(void)
{
	static const uint64_t blocks[] = { 1, BLOCK, 2, 0, 2, 2, 3, 2, 65, 65, 2, 1 };
	static const uint64_t accesses[][3] = {
		{ 0x601008, 64 * BLOCK + 0x1008, 2 << 20 },
		{ 0x7ff000, 64 * BLOCK + 0x1ff000, 2 << 20 },
		{ 0x700000, 64 * BLOCK + 0x100000, 2 << 20 },
		{ 0x801010, 0x5010, 4096 },
		{ 0x802010, BLOCK, 4096 },
		{ 0x803010, 0, 0 },
	};
	struct made_stream *made =
		make_stream(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE);

	pebs_put(&made->stream.features[PEBS_FEATURE_MEM_TOPOLOGY], blocks, sizeof(blocks));
	for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
		size_t begun = pebs_record_begin(&made->records, PERF_RECORD_SAMPLE,
						 PERF_RECORD_MISC_USER);

		pebs_put(&made->records, accesses[i], sizeof(accesses[i]));
		assert_ok(pebs_record_end(&made->records, begun));
	}
	return made;
}

static void pages_have_their_size_and_node(void **state)
{
	(void)state;
	assert_rows(make_numa_recording(), "node", "2=3 N/A=2 0=1 ");
	assert_rows(make_numa_recording(), "page-size", "2M=3 4K=2 N/A=1 ");
	assert_rows(make_numa_recording(), "page", "0x600000=3 0x801000=1 0x802000=1 0x803000=1 ");
	assert_rows(make_numa_recording(), "phys-page",
		    "0x200000000=3 N/A=1 0x5000=1 0x8000000=1 ");
	assert_lines(make_numa_recording(), "data_page_size", NULL,
		     " 2M\n 2M\n 2M\n 4K\n 4K\n N/A\n");
}

static void nodes_are_not_guessed(void **state)
{
	struct made_stream *made = make_numa_recording();
	struct pebs_histogram *histogram;
	int result;

	(void)state;
	made->stream.features[PEBS_FEATURE_MEM_TOPOLOGY].size -= sizeof(uint64_t);
	assert_rows(made, "node", "N/A=6 ");

	made = make_numa_recording();
	made->stream.features[PEBS_FEATURE_MEM_TOPOLOGY].size = 0;
	assert_ok(pebs_histogram_open(&histogram, &made->stream, "node", NULL));
	while ((result = pebs_histogram_read(histogram)) > 0)
		;
	assert_fails(result, -ENODATA, "which node has which memory");
	pebs_histogram_close(histogram);
	pebs_stream_close(&made->stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(kallsyms_of_the_same_boot_names_modules_too),
		recording_test(kallsyms_of_another_boot_names_only_the_kernel),
		recording_test(another_kernel_is_not_named_from_this_one),
		recording_test(the_drivers_raw_data_gives_tsc_and_record),
		recording_test(numbers_are_spelled_as_by_printf),
		recording_test(percentiles_are_close),
		recording_test(levels_come_from_numbers_or_from_bits),
		recording_test(pages_have_their_size_and_node),
		recording_test(nodes_are_not_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
