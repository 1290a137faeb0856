// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Bare files and their FILE.meta: every IP gets its own task and maps, or none. */
#include <unistd.h>

#include "support/recording.h"

#define IP 0x401000

static struct made_stream *make_runs(uint64_t first_ip, size_t runs)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);

	for (size_t i = 0; i < runs; i++) {
		add_run(made, first_ip + 1000 * i, 1000, 1 + i % 3, i);
		if (i % 7 == 0)
			add_map(made, "/bin/program", 1, i);
	}
	return made;
}

static void write_runs(const char *path, uint64_t first_ip, size_t runs)
{
	struct made_stream *made = make_runs(first_ip, runs);

	write_stream(made, path, PEBS_FORMAT_BARE);
	pebs_stream_close(&made->stream);
}

/* Checks that the IPs count up from @first_ip, and returns how many have a task. */
static size_t count_owned(const char *path, uint64_t first_ip, size_t total)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_stream *stream;
	size_t count = 0, owned = 0;

	assert_ok(pebs_file_open(&stream, path, NULL));
	for (; pebs_stream_next(stream, &sample) > 0; count++) {
		assert_int_equal(sample.ip, first_ip + count);
		if (sample.pid == PEBS_UNKNOWN_TASK)
			continue;
		assert_int_equal(sample.pid, 1 + count / 1000 % 3);
		assert_int_equal(sample.time, count / 1000);
		assert_int_equal(sample.cpu, sample.pid);
		assert_int_equal(sample.period, 100003);
		owned++;
	}
	assert_int_equal(count, total);
	pebs_stream_close(stream);
	return owned;
}

static void runs_come_back_with_their_tasks(void **state)
{
	struct made_stream *made = make_runs(IP, 200);
	struct pebs_batch bare, records;
	struct pebs_stream *stream;

	(void)state;
	write_stream(made, "s.bin", PEBS_FORMAT_BARE);
	bare = read_file("s.bin");
	assert_int_equal(bare.size, 200 * 1000 * sizeof(uint64_t));
	assert_int_equal(((uint64_t *)bare.at)[123456], IP + 123456);

	assert_ok(pebs_file_open(&stream, "s.bin", NULL));
	assert_string_equal(pebs_stream_event_name(stream, 0), "made");
	records = read_records(stream);
	assert_int_equal(records.size, made->records.size);
	assert_true(!memcmp(records.at, made->records.at, records.size));

	write_stream(made, "perf.data", PEBS_FORMAT_PERF);
	assert_int_equal(count_owned("perf.data", IP, 200000), 200000);
	assert_warned(NULL);
	free(bare.at);
	free(records.at);
	pebs_stream_close(stream);
	pebs_stream_close(&made->stream);
}

/* Each sample's IP is IP plus its period. */
static void check_periods(const char *path, size_t total)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_stream *stream;
	size_t count = 0;

	assert_ok(pebs_file_open(&stream, path, NULL));
	for (; pebs_stream_next(stream, &sample) > 0; count++) {
		assert_true(sample.fields & PERF_SAMPLE_PERIOD);
		assert_int_equal(sample.period, MIN(sample.ip - IP, UINT32_MAX));
	}
	assert_int_equal(count, total);
	pebs_stream_close(stream);
}

static void add_with_period(struct made_stream *made, uint64_t period)
{
	struct pebs_sample sample = { .ip = IP + period, .pid = 1, .tid = 1, .period = period };

	assert_ok(pebs_build_sample(&made->records, &made->stream.events.at[0]->attr, &sample));
}

static void runs_keep_their_periods(void **state)
{
	struct made_stream *made = make_stream(BASIC_FIELDS | PERF_SAMPLE_PERIOD);

	(void)state;
	for (uint32_t period = 1000; period < 1100; period++) {
		size_t at = made->records.size;

		add_run(made, IP + period, 1, 1, period);
		((struct simple_pebs_ips *)(made->records.at + at))->period = period;
	}
	for (int i = 0; i < 100; i++)
		add_with_period(made, 5000 + i / 3);
	write_stream(made, "s.bin", PEBS_FORMAT_BARE);
	write_stream(made, "perf.data", PEBS_FORMAT_PERF);
	check_periods("s.bin", 200);
	check_periods("perf.data", 200);
	assert_warned(NULL);

	add_with_period(made, 1ULL << 32);
	write_stream(made, "s.bin", PEBS_FORMAT_BARE);
	assert_warned("holds periods up to");
	check_periods("s.bin", 201);
	write_stream(made, "/dev/null", PEBS_FORMAT_BARE);
	assert_warned("periods are not being saved");
	pebs_stream_close(&made->stream);
}

static void a_meta_of_another_file_is_not_used(void **state)
{
	(void)state;
	write_runs("s.bin", IP, 3);
	write_runs("other", IP + 1, 3);
	assert_int_equal(rename("other", "s.bin"), 0);
	assert_int_equal(count_owned("s.bin", IP + 1, 3000), 0);
}

static void a_meta_that_stops_matching_is_dropped_there(void **state)
{
	struct made_stream *made = make_runs(IP, 100);

	(void)state;
	add_run(made, 0x999000, 1000, 2, 100);
	write_stream(made, "s.bin", PEBS_FORMAT_BARE);
	write_runs("other", IP, 101);
	assert_int_equal(rename("other", "s.bin"), 0);
	assert_int_equal(count_owned("s.bin", IP, 101000), 100000);
	assert_warned("does not cover the last 1000 samples");
	pebs_stream_close(&made->stream);
}

static void a_cut_file_keeps_its_names(void **state)
{
	static const size_t sizes[] = { 800003, 400000, 8001, 15 };

	(void)state;
	write_runs("s.bin", IP, 200);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		assert_int_equal(truncate("s.bin", sizes[i]), 0);
		assert_int_equal(count_owned("s.bin", IP, sizes[i] / 8), sizes[i] / 8);
		assert_warned("cut short");
	}
}

/*
 * Two CPUs take turns. One samples a task, with the true time as the IP. The other changes that
 * task's maps, and its records come as late as the rounds allow.
 */
static struct made_stream *make_race(void)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);

	for (uint64_t round = 0; round < 40; round++) {
		for (uint64_t time = 1000 * round + 1; time < 1000 * (round + 1); time += 2)
			add_sample(made, time, 1, time);
		if (round)
			add_map(made, "/lib/plugin", 1, 1000 * (round - 1) + 2 * random_below(500));
		assert_ok(pebs_build_round(&made->records));
	}
	return made;
}

static size_t maps_before(const struct made_stream *made, uint64_t time)
{
	size_t count = 0;

	pebs_for_each_record(record, made->records.at, made->records.size)
		count += record->type == PERF_RECORD_MMAP2 &&
			 pebs_stream_side_time(&made->stream, record) < time;
	return count;
}

static void no_run_of_ordinary_samples_spans_a_new_map(void **state)
{
	uint64_t newest = 0, round_ends[2] = { 0 };
	struct made_stream *made = make_race();
	size_t runs = 0, samples = 0;
	struct pebs_stream *stream;
	struct pebs_batch records;

	(void)state;
	write_stream(made, "s.bin", PEBS_FORMAT_BARE);
	assert_ok(pebs_file_open(&stream, "s.bin", NULL));
	records = read_records(stream);
	pebs_for_each_record(record, records.at, records.size) {
		const struct simple_pebs_ips *run = (const void *)record;
		uint64_t time = pebs_stream_side_time(stream, record);

		if (record->type == PEBS_RECORD_FINISHED_ROUND) {
			round_ends[1] = round_ends[0];
			round_ends[0] = newest;
			continue;
		}
		if (record->type == SIMPLE_PEBS_RECORD_IPS) {
			time = run->time;
			assert_int_equal(maps_before(made, run->ip[pebs_ips_count(run) - 1]),
					 maps_before(made, time));
			samples += pebs_ips_count(run);
			runs++;
		}
		assert_true(time >= round_ends[1]);
		newest = MAX(newest, time);
	}
	assert_int_equal(samples, 40 * 500);
	assert_true(runs < 100);
	free(records.at);
	pebs_stream_close(stream);
	pebs_stream_close(&made->stream);
}

static void several_events_are_refused(void **state)
{
	struct pebs_writer_options options = { .size = sizeof(options),
					       .format = PEBS_FORMAT_BARE };
	struct made_stream *made = make_stream(BASIC_FIELDS);
	struct pebs_writer *writer;

	(void)state;
	assert_ok(pebs_stream_add_event(&made->stream, &made->stream.events.at[0]->attr, NULL));
	assert_fails(pebs_writer_open(&writer, "s.bin", &made->stream, &options), -EINVAL, "apart");
	pebs_stream_close(&made->stream);
}

static void a_link_in_the_place_of_the_meta_is_not_followed(void **state)
{
	struct pebs_batch kept;

	(void)state;
	write_file("precious", "x", 1);
	assert_int_equal(symlink("precious", "s.bin.meta"), 0);
	write_runs("s.bin", IP, 1);
	kept = read_file("precious");
	assert_int_equal(kept.size, 1);
	assert_int_equal(count_owned("s.bin", IP, 1000), 1000);
	free(kept.at);
}

static void a_hole_is_not_samples(void **state)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_stream *stream;
	struct pebs_batch bare;
	size_t count = 0;

	(void)state;
	write_runs("s.bin", IP, 100);
	bare = read_file("s.bin");
	/* From the last IP of a run to the first of another; and one true sample at address 0. */
	memset(bare.at + 40999 * sizeof(uint64_t), 0, 2002 * sizeof(uint64_t));
	memset(bare.at + 90500 * sizeof(uint64_t), 0, sizeof(uint64_t));
	write_file("s.bin", bare.at, bare.size);
	assert_ok(pebs_file_open(&stream, "s.bin", NULL));
	for (; pebs_stream_next(stream, &sample) > 0; count++)
		assert_int_equal(sample.pid, 1 + ((sample.ip ?: IP + 90500) - IP) / 1000 % 3);
	assert_int_equal(count, 100000 - 2002);
	assert_warned("has a hole: left out 16016 bytes");
	pebs_stream_close(stream);

	write_file("alone", bare.at, bare.size);
	assert_int_equal(count_samples("alone"), 100000 - 2002);
	free(bare.at);
}

static uint64_t word_of_kind(int kind, uint64_t index)
{
	const uint64_t words[] = {
		index,								 /* 64-bit counts */
		-index - 1,							 /* negative ones */
		2 * index | (2 * index + 1) << 32,				 /* 32-bit counts */
		random_word() >> 16,						 /* 48-bit ids */
		(random_word() & 0x001f001f001f001fULL) + 0x0060006000600060ULL, /* UTF-16 */
		index ? IP + index : 0x5245444145485fULL << 8, /* a header, then addresses */
		index % 64 ? 0 : IP,			       /* a sparse table */
	};

	return words[kind];
}

static void other_words_are_no_bare_file(void **state)
{
	struct pebs_stream *stream;
	uint64_t words[1000];

	(void)state;
	for (int kind = 0; kind < 7; kind++) {
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = word_of_kind(kind, i);
		write_file("file", words, sizeof(words));
		assert_fails(pebs_file_open(&stream, "file", NULL), -EBADMSG, "not a recording");
	}
}

static void a_meta_vouches_for_odd_addresses(void **state)
{
	(void)state;
	write_runs("s.bin", 0x1000, 3);
	assert_int_equal(count_owned("s.bin", 0x1000, 3000), 3000);
	assert_warned(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(runs_come_back_with_their_tasks),
		recording_test(runs_keep_their_periods),
		recording_test(a_meta_of_another_file_is_not_used),
		recording_test(a_meta_that_stops_matching_is_dropped_there),
		recording_test(a_cut_file_keeps_its_names),
		recording_test(no_run_of_ordinary_samples_spans_a_new_map),
		recording_test(several_events_are_refused),
		recording_test(a_link_in_the_place_of_the_meta_is_not_followed),
		recording_test(a_hole_is_not_samples),
		recording_test(other_words_are_no_bare_file),
		recording_test(a_meta_vouches_for_odd_addresses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
