// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Several recordings as one: named together, or appended to each other. */
#include <sys/resource.h>
#include <unistd.h>

#include "support/recording.h"

#define IP 0x400100

static struct pebs_stream *open_two(const char *first, const char *second)
{
	struct pebs_file_options options = {
		.size = sizeof(options),
		.more_paths = &second,
		.nr_more_paths = !!second,
	};
	struct pebs_stream *stream;

	assert_ok(pebs_file_open(&stream, first, &options));
	return stream;
}

static void save(struct made_stream *made, const char *path, enum pebs_format format)
{
	write_stream(made, path, format);
	pebs_stream_close(&made->stream);
}

static void append(const char *path, const char *other)
{
	struct pebs_batch bytes = read_file(path), more = read_file(other);

	pebs_put(&bytes, more.at, more.size);
	write_file(path, bytes.at, bytes.size);
	free(bytes.at);
	free(more.at);
}

/* Has one event, with id 7, and one sample of task 1. */
static struct made_stream *one_sample(const char *name, uint64_t fields, uint64_t period,
				      uint64_t time)
{
	struct perf_event_attr attr = { .sample_type = fields,
					.sample_period = period,
					.sample_id_all = 1 };
	struct pebs_sample sample = { .fields = fields, .ip = IP, .pid = 1, .tid = 1, .cpu = 3 };
	struct made_stream *made = make_stream(0);

	sample.misc = PERF_RECORD_MISC_USER;
	sample.time = time;
	sample.id = 7;
	assert_ok(pebs_stream_add_event(&made->stream, &attr, name));
	assert_ok(pebs_stream_add_id(&made->stream, 0, 7));
	assert_ok(pebs_build_sample(&made->records, &attr, &sample));
	return made;
}

/* Checks "EVENT PERIOD CPU DSO;" for each sample, and closes @stream. */
static void assert_samples(struct pebs_stream *stream, const char *expected)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_names names = { .size = sizeof(names) };
	struct pebs_decoder *decoder;
	char text[512] = "";
	int result;

	assert_ok(pebs_decoder_open(&decoder, stream, NULL));
	while ((result = pebs_decoder_next(decoder, &sample, &names)) > 0)
		snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s %d %d %s;",
			 pebs_stream_event_name(stream, sample.event), (int)sample.period,
			 (int)sample.cpu, names.dso);
	assert_ok(result);
	assert_string_equal(text, expected);
	pebs_decoder_close(decoder);
	pebs_stream_close(stream);
}

static void convert(struct pebs_stream *stream, const char *path, enum pebs_format format)
{
	struct pebs_writer_options options = { .size = sizeof(options), .format = format };
	struct pebs_writer *writer;
	int result;

	assert_ok(pebs_writer_open(&writer, path, stream, &options));
	while ((result = pebs_writer_copy(writer)) > 0)
		;
	assert_ok(result);
	assert_ok(pebs_writer_close(writer));
	pebs_stream_close(stream);
}

/* Named together, converted, and appended, in each pair of forms. Closes both. */
static void assert_joined(struct made_stream *a, struct made_stream *b, const char *expected)
{
	for (int forms = 0; forms < 4; forms++) {
		write_stream(a, "a", forms & 1 ? PEBS_FORMAT_PIPE : PEBS_FORMAT_PERF);
		write_stream(b, "b", forms & 2 ? PEBS_FORMAT_PIPE : PEBS_FORMAT_PERF);
		assert_samples(open_two("a", "b"), expected);
		convert(open_two("a", "b"), "both",
			forms & 1 ? PEBS_FORMAT_PIPE : PEBS_FORMAT_PERF);
		assert_samples(open_two("both", NULL), expected);
		append("a", "b");
		assert_samples(open_two("a", NULL), expected);
	}
	pebs_stream_close(&a->stream);
	pebs_stream_close(&b->stream);
}

static void events_keep_their_samples_though_ids_clash(void **state)
{
	(void)state;
	for (uint64_t id = 0; id <= PERF_SAMPLE_ID; id += PERF_SAMPLE_ID)
		assert_joined(one_sample("x", BASIC_FIELDS | id, 10, 5),
			      one_sample("y", BASIC_FIELDS | id, 20, 6),
			      "x 10 3 [unknown];y 20 3 [unknown];");
	assert_warned(NULL);
}

static void events_of_one_name_are_one_with_the_fields_of_both(void **state)
{
	struct pebs_stream *stream;

	(void)state;
	assert_joined(one_sample("x", BASIC_FIELDS & ~PERF_SAMPLE_CPU, 10, 5),
		      one_sample("x", BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN, 20, 6),
		      "x 10 -1 [unknown];x 20 3 [unknown];");
	stream = open_two("a", NULL);
	assert_int_equal(pebs_stream_events(stream), 1);
	pebs_stream_close(stream);
	assert_warned(NULL);
}

static struct made_stream *mapping(const char *path, uint64_t time, const char *command)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);

	assert_ok(pebs_stream_set_fact(&made->stream, "hostname", "h"));
	assert_ok(pebs_stream_set_fact(&made->stream, "command", "%s", command));
	/* The map is the older, but comes a round later. */
	add_sample(made, IP, 1, time + 1);
	assert_ok(pebs_build_round(&made->records));
	if (path)
		add_map(made, path, 1, time);
	assert_ok(pebs_build_round(&made->records));
	return made;
}

static void each_recording_has_its_own_tasks_and_times(void **state)
{
	(void)state;
	assert_joined(mapping("/one", 900, "a"), mapping("/two", 100, "b"),
		      "made 100003 0 one;made 100003 0 two;");
	assert_joined(mapping("/one", 100, "a"), mapping(NULL, 900, "b"),
		      "made 100003 0 one;made 100003 0 [unknown];");
}

static void maps_carry_over_between_the_files_of_one_capture(void **state)
{
	(void)state;
	assert_joined(mapping("/one", 100, "a"), mapping(NULL, 900, "a"),
		      "made 100003 0 one;made 100003 0 one;");
}

static void a_path_may_have_a_build_in_each(void **state)
{
	struct pebs_side side = { .size = sizeof(side) };
	struct pebs_stream *stream;
	struct pebs_batch records;
	int maps = 0;

	(void)state;
	for (uint8_t id = 1; id <= 2; id++) {
		struct made_stream *made = mapping("/one", 100, "a");

		assert_ok(pebs_stream_add_build_id(&made->stream, "/one", PERF_RECORD_MISC_USER,
						   &id, 1));
		save(made, id == 1 ? "a" : "b", PEBS_FORMAT_PERF);
	}
	stream = open_two("a", "b");
	records = read_records(stream);
	pebs_for_each_record(record, records.at, records.size) {
		if (record->type != PERF_RECORD_MMAP2)
			continue;
		assert_ok(pebs_stream_side(stream, record, &side));
		assert_int_equal(side.mmap.build_id_size ?
					 side.mmap.build_id[0] :
					 pebs_stream_build_id(stream, "/one")->id[0],
				 ++maps);
	}
	assert_int_equal(maps, 2);
	free(records.at);
	pebs_stream_close(stream);
}

static void totals_add_up_and_other_facts_are_listed(void **state)
{
	struct made_stream *a = mapping(NULL, 1, "a"), *b = mapping(NULL, 1, "b");
	struct pebs_stream *stream;

	(void)state;
	assert_ok(pebs_stream_set_fact(&a->stream, "lost", "5"));
	assert_ok(pebs_stream_set_fact(&b->stream, "lost", "6"));
	assert_ok(pebs_stream_set_fact(&a->stream, "interrupts", "9"));
	assert_ok(pebs_stream_set_fact(&a->stream, "cpus_possible", "4"));
	assert_ok(pebs_stream_set_fact(&b->stream, "cpus_possible", "64"));
	save(a, "a", PEBS_FORMAT_PERF);
	save(b, "b", PEBS_FORMAT_PERF);
	stream = open_two("a", "b");
	assert_string_equal(pebs_stream_fact(stream, "cpus_possible"), "64");
	free(read_records(stream).at);
	assert_string_equal(pebs_stream_fact(stream, "lost"), "11");
	assert_null(pebs_stream_fact(stream, "interrupts"));
	assert_string_equal(pebs_stream_fact(stream, "hostname"), "h");
	assert_string_equal(pebs_stream_fact(stream, "command"), "a, b");
	pebs_stream_close(stream);
}

/* Opens the file as a pipe would give it. */
static struct pebs_stream *open_piped(const char *path)
{
	struct pebs_batch bytes = read_file(path);
	struct pebs_stream *stream;
	char name[32];
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], bytes.at, bytes.size), bytes.size);
	close(ends[1]);
	snprintf(name, sizeof(name), "/dev/fd/%d", ends[0]);
	stream = open_two(name, NULL);
	close(ends[0]);
	free(bytes.at);
	return stream;
}

static void a_pipe_takes_what_fits_and_names_what_does_not(void **state)
{
	(void)state;
	save(one_sample("y", BASIC_FIELDS, 20, 6), "other", PEBS_FORMAT_PERF);
	save(one_sample("x", BASIC_FIELDS, 10, 6), "same", PEBS_FORMAT_PERF);
	save(one_sample("x", BASIC_FIELDS, 10, 5), "a", PEBS_FORMAT_PIPE);
	append("a", "same");
	append("a", "other");
	assert_samples(open_piped("a"), "x 10 3 [unknown];x 10 3 [unknown];");
	assert_warned("its event y is not sampled like any before");

	save(one_sample("x", BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER, 10, 5), "a", PEBS_FORMAT_PIPE);
	append("a", "other");
	convert(open_piped("a"), "both", PEBS_FORMAT_PIPE);
	assert_samples(open_two("both", NULL), "x 10 3 [unknown];y 20 3 [unknown];");
	assert_warned(NULL);
}

static void other_bytes_after_a_recording_get_a_warning(void **state)
{
	static const char zeros[1000];

	(void)state;
	save(one_sample("x", BASIC_FIELDS, 10, 5), "a", PEBS_FORMAT_PERF);
	write_file("padding", zeros, sizeof(zeros));
	append("a", "padding");
	assert_int_equal(count_samples("a"), 1);
	assert_warned(NULL);
	write_file("notes", "some notes of mine\n", 19);
	append("a", "notes");
	assert_int_equal(count_samples("a"), 1);
	assert_warned("left out what is appended at byte");
}

static void there_may_be_more_files_than_descriptors(void **state)
{
	const char *paths[100];
	struct pebs_file_options options = { .size = sizeof(options), .more_paths = paths };
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct rlimit usual, few;
	struct pebs_stream *stream;
	size_t count = 0;

	(void)state;
	save(one_sample("x", BASIC_FIELDS, 10, 5), "a", PEBS_FORMAT_PERF);
	while (options.nr_more_paths < ARRAY_SIZE(paths))
		paths[options.nr_more_paths++] = "a";
	getrlimit(RLIMIT_NOFILE, &usual);
	few = (struct rlimit){ 32, usual.rlim_max };
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &few), 0);
	assert_ok(pebs_file_open(&stream, "a", &options));
	while (pebs_stream_next(stream, &sample) > 0)
		count++;
	setrlimit(RLIMIT_NOFILE, &usual);
	assert_int_equal(count, 101);
	pebs_stream_close(stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(events_keep_their_samples_though_ids_clash),
		recording_test(events_of_one_name_are_one_with_the_fields_of_both),
		recording_test(each_recording_has_its_own_tasks_and_times),
		recording_test(maps_carry_over_between_the_files_of_one_capture),
		recording_test(a_path_may_have_a_build_in_each),
		recording_test(totals_add_up_and_other_facts_are_listed),
		recording_test(a_pipe_takes_what_fits_and_names_what_does_not),
		recording_test(other_bytes_after_a_recording_get_a_warning),
		recording_test(there_may_be_more_files_than_descriptors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
