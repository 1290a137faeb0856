// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples that a stream must put together: a group's members, and deferred call chains. */
#include <inttypes.h>

#include "record/deferred.h"
#include "support/recording.h"

#define KERNEL_IP 0xffffffff81000100ULL
#define DEFERRED  ((uint64_t)-640)

static const struct perf_event_attr *attr_of(const struct made_stream *made)
{
	return &made->stream.events.at[0]->attr;
}

static struct made_stream *make_group(bool inherit)
{
	struct perf_event_attr attr = {
		.sample_period = 100,
		.sample_type = BASIC_FIELDS | PERF_SAMPLE_ID | PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST |
			       PERF_FORMAT_TOTAL_TIME_ENABLED,
		.sample_id_all = 1,
		.inherit = inherit,
	};
	struct made_stream *made = make_stream(0);

	assert_ok(pebs_stream_add_event(&made->stream, &attr, "leader"));
	attr.sample_period = 0;
	assert_ok(pebs_stream_add_event(&made->stream, &attr, "member"));
	for (uint64_t id = 10; id < 14; id++)
		assert_ok(pebs_stream_add_id(&made->stream, id % 2, id));
	return made;
}

static void add_counts(struct made_stream *made, uint32_t cpu, uint32_t tid, uint64_t leader,
		       uint64_t member)
{
	uint64_t id = 10 + 2 * cpu, words[] = { 2, 999, leader, id, 0, member, id + 1, 0 };
	struct pebs_sample sample = { .fields = BASIC_FIELDS, .tid = tid, .cpu = cpu, .id = id };

	sample.time = made->records.size;
	sample.read = words;
	sample.read_words = ARRAY_SIZE(words);
	assert_ok(pebs_build_sample(&made->records, attr_of(made), &sample));
}

/* Checks a line for each sample: "EVENT PERIOD", or its tid and call chain. Closes @stream. */
static void assert_stream(struct pebs_stream *stream, const char *expected)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	char text[1024] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");
	int result;

	while ((result = pebs_stream_next(stream, &sample)) > 0) {
		if (sample.fields & PERF_SAMPLE_CALLCHAIN)
			fprintf(out, "%u:", sample.tid);
		else
			fprintf(out, "%s %" PRIu64, pebs_stream_event_name(stream, sample.event),
				sample.period);
		for (uint64_t i = 0; i < sample.callchain_depth; i++)
			if (sample.callchain[i] == PERF_CONTEXT_USER)
				fputs(" user", out);
			else if (sample.callchain[i] != PERF_CONTEXT_KERNEL)
				fprintf(out, " %" PRIx64, sample.callchain[i] & 0xfff);
		fputc(';', out);
	}
	fclose(out);
	assert_ok(result);
	assert_string_equal(text, expected);
	pebs_stream_close(stream);
}

/* The same must come of the file, and of a stream that filters nothing out. Closes @made. */
static void assert_read(struct made_stream *made, const char *expected)
{
	struct pebs_stream *stream, *filtered;

	write_stream(made, "file", PEBS_FORMAT_PERF);
	pebs_stream_close(&made->stream);
	assert_ok(pebs_file_open(&stream, "file", NULL));
	assert_stream(stream, expected);
	assert_ok(pebs_file_open(&stream, "file", NULL));
	assert_ok(pebs_stream_filter(&filtered, stream, NULL));
	assert_false(pebs_stream_event_attr(filtered, 0)->sample_type & PERF_SAMPLE_READ);
	assert_stream(filtered, expected);
	pebs_stream_close(stream);
	assert_warned(NULL);
}

static void a_member_has_a_sample_when_its_count_grows(void **state)
{
	struct made_stream *made = make_group(false);

	(void)state;
	add_counts(made, 0, 1, 101, 5);
	add_counts(made, 1, 1, 103, 0);
	add_counts(made, 0, 2, 205, 5);
	add_counts(made, 1, 1, 210, 7);
	assert_read(made, "leader 101;member 5;leader 103;leader 104;leader 107;member 7;");
}

static void threads_that_inherit_a_group_count_by_themselves(void **state)
{
	struct made_stream *made = make_group(true);

	(void)state;
	add_counts(made, 0, 1, 101, 5);
	add_counts(made, 0, 2, 102, 9);
	add_counts(made, 0, 1, 204, 6);
	add_counts(made, 0, 1, 100, 2); /* a new thread with the same tid */
	assert_read(made, "leader 101;member 5;leader 102;member 9;leader 103;member 1;"
			  "leader 100;member 2;");
}

static void add_waiting(struct made_stream *made, uint32_t tid, uint64_t time, uint64_t cookie)
{
	const uint64_t chain[] = { PERF_CONTEXT_KERNEL, KERNEL_IP, DEFERRED, cookie };
	struct pebs_sample sample = {
		.fields = attr_of(made)->sample_type,
		.misc = PERF_RECORD_MISC_KERNEL,
		.ip = KERNEL_IP,
		.tid = tid,
		.time = time,
		.callchain = chain,
		.callchain_depth = ARRAY_SIZE(chain),
	};

	assert_ok(pebs_build_sample(&made->records, attr_of(made), &sample));
}

static void add_frames(struct made_stream *made, uint32_t tid, uint64_t time, uint64_t cookie,
		       uint64_t frame)
{
	const uint64_t body[] = { cookie, 2, frame, frame + 1 };
	struct pebs_side side = {
		.type = PEBS_RECORD_CALLCHAIN_DEFERRED,
		.sample_id = { .tid = tid, .time = time },
	};

	assert_ok(pebs_build_with_body(&made->records, attr_of(made), &side, body, sizeof(body)));
}

/* Our writer leaves out the records of deferred chains, so they go straight after its header. */
static struct pebs_stream *open_as_made(struct made_stream *made)
{
	struct pebs_batch records = made->records, file;
	struct pebs_stream *stream;

	made->records = (struct pebs_batch){ 0 };
	write_stream(made, "file", PEBS_FORMAT_PIPE);
	pebs_stream_close(&made->stream);
	file = read_file("file");
	pebs_put(&file, records.at, records.size);
	write_file("file", file.at, file.size);
	free(file.at);
	free(records.at);
	assert_ok(pebs_file_open(&stream, "file", NULL));
	return stream;
}

static void deferred_frames_find_their_samples(void **state)
{
	struct made_stream *made = make_stream(BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN);

	(void)state;
	add_waiting(made, 1, 10, 0x51);
	add_waiting(made, 1, 11, 0x51);
	add_waiting(made, 2, 12, 0x51);	      /* its frames never come */
	add_frames(made, 3, 15, 0x52, 0xb00); /* from a ring that was copied earlier */
	assert_ok(pebs_build_round(&made->records));
	add_waiting(made, 3, 14, 0x52);
	for (int i = 0; i < 10; i++)
		assert_ok(pebs_build_round(&made->records));
	add_frames(made, 1, 90, 0x51, 0xa00);
	assert_stream(open_as_made(made),
		      "3: 100 user b00 b01;1: 100 user a00 a01;1: 100 user a00 a01;2: 100;");
	assert_warned(NULL);
}

static void no_round_ends_while_a_sample_waits_with_hope(void **state)
{
	struct made_stream *made = make_stream(BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN);
	struct pebs_stream *stream;
	struct pebs_batch records;
	char order[16] = "";

	(void)state;
	add_waiting(made, 1, 10, 0x51);
	assert_ok(pebs_build_round(&made->records));
	add_frames(made, 1, 20, 0x52, 0xa00); /* so those of 0x51 were lost */
	for (int i = 0; i < 5; i++)
		assert_ok(pebs_build_round(&made->records));
	stream = open_as_made(made);
	records = read_records(stream);
	pebs_for_each_record(record, records.at, records.size)
		order[strlen(order)] = record->type == PERF_RECORD_SAMPLE ? 's' : 'r';
	assert_string_equal(order, "srrr");
	free(records.at);
	pebs_stream_close(stream);
}

static void waiting_samples_take_bounded_memory(void **state)
{
	struct made_stream *made = make_stream(BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN);
	struct pebs_deferred deferred;
	size_t sent = 0, given = 0, bytes;
	const void *records;

	(void)state;
	pebs_deferred_init(&deferred, &made->stream);
	while (!deferred.given_up) {
		made->records.size = 0;
		for (int i = 0; i < 1000; i++, sent++)
			add_waiting(made, 1, sent, sent / 100);
		records = made->records.at;
		bytes = made->records.size;
		assert_ok(pebs_deferred_merge(&deferred, &records, &bytes));
		pebs_for_each_record(record, records, bytes)
			given++;
		assert_true((sent - given) * (made->records.size / 1000) <= PEBS_DEFERRED_MEMORY);
	}
	assert_ok(pebs_deferred_flush(&deferred, &records, &bytes));
	pebs_for_each_record(record, records, bytes)
		given++;
	assert_int_equal(given, sent);
	assert_warned("have no user frames");
	pebs_deferred_destroy(&deferred);
	pebs_stream_close(&made->stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(a_member_has_a_sample_when_its_count_grows),
		recording_test(threads_that_inherit_a_group_count_by_themselves),
		recording_test(deferred_frames_find_their_samples),
		recording_test(no_round_ends_while_a_sample_waits_with_hope),
		recording_test(waiting_samples_take_bounded_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
