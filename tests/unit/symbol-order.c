// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples meet the maps of their time, however the recorder interleaved them. */
#include "symbol/decoder.h"
#include "unit/support/recording.h"

#define CPUS	 5
#define PROGRAMS 7
#define PID	 42
#define BASE	 0x400000

/* What each CPU has produced, and the recorder has not yet copied. */
static struct pebs_batch rings[CPUS];

static void copy_ring(struct made_stream *made, struct pebs_batch *ring)
{
	pebs_put(&made->records, ring->at, ring->size);
	ring->size = 0;
}

/* The program changes now and then, and each sample's IP tells which one it belongs to. */
static void produce(struct made_stream *made, uint64_t time, unsigned int *program)
{
	struct pebs_batch *ring = &rings[random_below(CPUS)], recording = made->records;
	char path[16];

	made->records = *ring;
	if (time == 1 || !random_below(200)) {
		*program = random_below(PROGRAMS);
		snprintf(path, sizeof(path), "/none/%u", *program);
		add_map(made, path, PID, time);
	} else if (random_below(20)) {
		add_sample(made, BASE + *program, PID, time);
	} else {
		add_run(made, BASE + *program, 1, PID, time);
	}
	*ring = made->records;
	made->records = recording;
}

/* As a recorder does, it copies one ring after another while all go on filling. */
static struct made_stream *make_recording(uint64_t records, bool has_rounds)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);
	unsigned int program = 0, cpu = 0;

	for (uint64_t time = 1; time <= records; time++) {
		produce(made, time, &program);
		if (random_below(100))
			continue;
		copy_ring(made, &rings[cpu]);
		cpu = (cpu + 1) % CPUS;
		if (!cpu && has_rounds)
			pebs_build_round(&made->records);
	}
	for (cpu = 0; cpu < CPUS; cpu++) {
		copy_ring(made, &rings[cpu]);
		free(rings[cpu].at);
		rings[cpu] = (struct pebs_batch){ 0 };
	}
	return made;
}

static size_t samples_in(const struct made_stream *made)
{
	size_t count = 0;

	pebs_for_each_record(record, made->records.at, made->records.size)
		count += pebs_is_sample(record);
	return count;
}

static void check(bool has_rounds, uint32_t flags, size_t memory_limit)
{
	struct pebs_decoder_options options = { .size = sizeof(options), .flags = flags };
	struct made_stream *made = make_recording(60000, has_rounds);
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_names names = { .size = sizeof(names) };
	struct pebs_decoder *decoder;
	uint64_t last_time = 0;
	size_t count = 0;
	int result;

	assert_ok(pebs_decoder_open(&decoder, &made->stream, &options));
	decoder->queue.memory_limit = memory_limit;
	for (; (result = pebs_decoder_next(decoder, &sample, &names)) > 0; count++) {
		assert_int_equal(names.dso[0] - '0', sample.ip - BASE);
		assert_true(flags || sample.time > last_time);
		assert_true(decoder->queue.samples.memory < memory_limit + (256 << 10));
		last_time = sample.time;
	}
	assert_ok(result);
	assert_int_equal(count, samples_in(made));
	assert_int_equal(decoder->queue.spill.size > 0, memory_limit < PEBS_QUEUE_MEMORY);
	pebs_decoder_close(decoder);
	pebs_stream_close(&made->stream);
	forget_warnings();
}

static void rounds_put_records_in_order(void **state)
{
	(void)state;
	check(true, 0, PEBS_QUEUE_MEMORY);
	check(true, PEBS_DECODE_UNORDERED, PEBS_QUEUE_MEMORY);
}

static void a_recording_without_rounds_is_sorted_whole(void **state)
{
	(void)state;
	check(false, 0, PEBS_QUEUE_MEMORY);
}

static void what_does_not_fit_goes_through_a_file(void **state)
{
	(void)state;
	check(false, 0, 300 << 10);
	check(false, PEBS_DECODE_UNORDERED, 300 << 10);
	check(true, 0, 1 << 10);
}

static void a_missing_temporary_folder_is_named(void **state)
{
	struct made_stream *made = make_recording(20000, false);
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_names names = { .size = sizeof(names) };
	const char *folder = getenv("TMPDIR");
	char *saved = folder ? strdup(folder) : NULL;
	struct pebs_decoder *decoder;

	(void)state;
	assert_ok(pebs_decoder_open(&decoder, &made->stream, NULL));
	decoder->queue.memory_limit = 1 << 10;
	setenv("TMPDIR", "missing", 1);
	assert_fails(pebs_decoder_next(decoder, &sample, &names), -ENOENT, "missing (set TMPDIR)");
	setenv("TMPDIR", saved ?: "/tmp", 1);
	free(saved);
	pebs_decoder_close(decoder);
	pebs_stream_close(&made->stream);
}

static void the_histogram_counts_by_the_same_maps(void **state)
{
	struct made_stream *made = make_recording(60000, true);
	struct pebs_histogram_totals totals = { .size = sizeof(totals) };
	struct pebs_row row = { .size = sizeof(row) };
	struct pebs_histogram *histogram;
	char expected[32];
	int result;

	(void)state;
	assert_ok(pebs_histogram_open(&histogram, &made->stream, "dso,sym", NULL));
	while ((result = pebs_histogram_read(histogram)) > 0)
		;
	assert_ok(result);
	assert_ok(pebs_histogram_sort(histogram, &totals));
	assert_int_equal(totals.samples, samples_in(made));
	assert_int_equal(totals.rows, PROGRAMS);
	for (uint64_t i = 0; pebs_histogram_row(histogram, i, &row) > 0; i++) {
		snprintf(expected, sizeof(expected), "%s+0x%s", row.key[0], row.key[0]);
		assert_string_equal(row.key[1], expected);
		totals.samples -= row.samples;
	}
	assert_int_equal(totals.samples, 0);
	pebs_histogram_close(histogram);
	pebs_stream_close(&made->stream);
	forget_warnings();
}

static void no_sample_goes_with_a_full_memo(void **state)
{
	const uint64_t run = 1000, runs = 1200;
	struct made_stream *made = make_stream(BASIC_FIELDS);
	struct pebs_histogram_totals totals = { .size = sizeof(totals) };
	struct pebs_histogram *histogram;
	int result;

	(void)state;
	for (uint64_t i = 0; i < runs; i++)
		add_run(made, BASE + i * run, run, PID, i + 1);
	assert_ok(pebs_histogram_open(&histogram, &made->stream, "event", NULL));
	while ((result = pebs_histogram_read(histogram)) > 0)
		;
	assert_ok(result);
	assert_ok(pebs_histogram_sort(histogram, &totals));
	assert_int_equal(totals.samples, run * runs);
	assert_int_equal(totals.rows, 1);
	pebs_histogram_close(histogram);
	pebs_stream_close(&made->stream);
}

static void tasks_that_have_exited_are_forgotten(void **state)
{
	struct pebs_strings strings = { 0 };
	struct pebs_tasks tasks = { .strings = &strings };
	struct pebs_side side = { .type = PERF_RECORD_COMM, .pid = 1, .tid = 1, .name = "init" };
	struct pebs_task *task;

	(void)state;
	assert_ok(pebs_tasks_change(&tasks, &side));
	side.task.ppid = side.task.ptid = 1;
	for (uint32_t pid = 2; pid < 5 * PEBS_EXITED_TASKS; pid++) {
		side.pid = side.tid = pid;
		side.type = PERF_RECORD_FORK;
		assert_ok(pebs_tasks_change(&tasks, &side));
		side.type = PERF_RECORD_EXIT;
		assert_ok(pebs_tasks_change(&tasks, &side));
	}
	assert_int_equal(tasks.by_tid.count, PEBS_EXITED_TASKS + 1);
	assert_int_equal(tasks.by_pid.count, PEBS_EXITED_TASKS + 1);
	assert_ok(pebs_tasks_get(&tasks, side.pid, side.tid, &task));
	assert_string_equal(task->comm, "init");
	pebs_tasks_destroy(&tasks);
	pebs_strings_clear(&strings);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(rounds_put_records_in_order),
		recording_test(a_recording_without_rounds_is_sorted_whole),
		recording_test(what_does_not_fit_goes_through_a_file),
		recording_test(a_missing_temporary_folder_is_named),
		recording_test(the_histogram_counts_by_the_same_maps),
		recording_test(no_sample_goes_with_a_full_memo),
		recording_test(tasks_that_have_exited_are_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
