// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* perf.data files that we would not write: newer, compressed, unaligned, cut or out of bounds. */
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "file/perf-writer.h"
#include "support/recording.h"

#define SAMPLES	    1000
#define SAMPLE_SIZE 40

static struct made_stream *make_samples(size_t count)
{
	struct made_stream *made = make_stream(BASIC_FIELDS);

	for (size_t i = 0; i < count; i++)
		add_sample(made, 0x401000 + random_below(4096), 1, i);
	return made;
}

/* Unlike pebs_record_end(), this does not pad. */
static void put_record(struct pebs_batch *file, uint32_t type, const void *body, size_t size)
{
	struct perf_event_header header = { .type = type, .size = sizeof(header) + size };

	pebs_put(file, &header, sizeof(header));
	pebs_put(file, body, size);
}

static struct pebs_batch start_pipe(const struct made_stream *made, uint32_t attr_size)
{
	struct pebs_batch file = { 0 };
	char attr[512];

	pebs_put(&file, PEBS_PERF_MAGIC, PEBS_PERF_MAGIC_SIZE);
	pebs_put_u64(&file, PEBS_PIPE_HEADER_SIZE);
	memset(attr, 0x55, sizeof(attr));
	memcpy(attr, &made->stream.events.at[0]->attr, PEBS_PERF_ATTR_SIZE);
	memcpy(attr + offsetof(struct perf_event_attr, size), &attr_size, sizeof(attr_size));
	put_record(&file, PEBS_RECORD_ATTR, attr, attr_size);
	return file;
}

static void save(struct pebs_batch *file)
{
	write_file("file", file->at, file->size);
	free(file->at);
}

/* Checks that "file" holds the records of @made, and frees that. */
static void assert_holds(struct made_stream *made)
{
	struct pebs_stream *stream;
	struct pebs_batch records;

	assert_ok(pebs_file_open(&stream, "file", NULL));
	records = read_records(stream);
	assert_int_equal(records.size, made->records.size);
	assert_true(!memcmp(records.at, made->records.at, records.size));
	assert_warned(NULL);
	free(records.at);
	pebs_stream_close(stream);
	pebs_stream_close(&made->stream);
}

static int open_and_read(void)
{
	struct pebs_stream *stream;
	const void *records;
	size_t bytes;
	int result = pebs_file_open(&stream, "file", NULL);

	if (result)
		return result;
	while ((result = pebs_stream_read(stream, &records, &bytes)) > 0)
		;
	pebs_stream_close(stream);
	return result;
}

static void attrs_and_records_of_newer_perf_are_read(void **state)
{
	static const uint32_t attr_sizes[] = { 64, 136, 144, 176, 512 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(attr_sizes); i++) {
		struct made_stream *made = make_samples(SAMPLES);
		struct pebs_batch file = start_pipe(made, attr_sizes[i]);

		put_record(&file, 99, "a record of the tool's own", 27);
		put_record(&file, PEBS_RECORD_FEATURE, &(uint64_t){ 200 }, sizeof(uint64_t));
		put_record(&made->records, 40, "kernel's", 8);
		pebs_put(&file, made->records.at, made->records.size);
		save(&file);
		assert_holds(made);
	}
}

static void records_that_perf_6_1_lacks_are_not_written(void **state)
{
	struct made_stream *made = make_samples(1);

	(void)state;
	put_record(&made->records, 40, "kernel's", 8);
	write_stream(made, "file", PEBS_FORMAT_PERF);
	assert_warned("left out 1 records");
	made->records.size = SAMPLE_SIZE;
	assert_holds(made);
}

/* As perf does it: one frame that never ends, in packets that split records. */
static void put_packets(struct pebs_batch *file, const struct pebs_batch *records, uint32_t type)
{
	ZSTD_CCtx *packer = ZSTD_createCCtx();

	for (size_t at = 0, step; at < records->size; at += step) {
		uint64_t packet[8000] = { 0 };
		ZSTD_outBuffer out = { packet + 1, sizeof(packet) - sizeof(*packet), 0 };
		ZSTD_inBuffer in = { records->at + at, 0, 0 };

		step = 1 + random_below(400000);
		in.size = step = MIN(step, records->size - at);
		assert_int_equal(ZSTD_compressStream2(packer, &out, &in, ZSTD_e_flush), 0);
		packet[0] = out.pos;
		if (type == PEBS_RECORD_COMPRESSED)
			put_record(file, type, out.dst, out.pos);
		else
			put_record(file, type, packet, ALIGN_UP(sizeof(*packet) + out.pos, 8));
	}
	ZSTD_freeCCtx(packer);
}

static void both_compressed_forms_are_read(void **state)
{
	static const uint32_t types[] = { PEBS_RECORD_COMPRESSED, PEBS_RECORD_COMPRESSED2 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct made_stream *made = make_samples(50 * SAMPLES);
		struct pebs_batch file = start_pipe(made, PEBS_PERF_ATTR_SIZE);

		put_packets(&file, &made->records, types[i]);
		save(&file);
		assert_holds(made);
	}
}

static void an_unpadded_record_gets_its_padding(void **state)
{
	struct made_stream *made = make_samples(SAMPLES);
	struct pebs_batch file = start_pipe(made, PEBS_PERF_ATTR_SIZE);
	struct pebs_side comm = { .type = PERF_RECORD_COMM, .name = "ab", .sample_id.time = 7 };
	char body[8 + 3 + 24] = { [8] = 'a', 'b', [8 + 3 + 8] = 7 };

	(void)state;
	pebs_put(&file, made->records.at, made->records.size);
	put_record(&file, PERF_RECORD_COMM, body, sizeof(body));
	assert_ok(pebs_build_side(&made->records, &made->stream.events.at[0]->attr, &comm));
	add_sample(made, 0x401000, 1, 8);
	pebs_put(&file, made->records.at + made->records.size - SAMPLE_SIZE, SAMPLE_SIZE);
	save(&file);
	assert_holds(made);
}

static void a_file_cut_anywhere_gives_what_is_whole(void **state)
{
	struct made_stream *made = make_samples(5);

	(void)state;
	for (int pipe = 0; pipe < 2; pipe++) {
		struct pebs_batch file;
		size_t first;

		write_stream(made, "file", pipe ? PEBS_FORMAT_PIPE : PEBS_FORMAT_PERF);
		file = read_file("file");
		first = (char *)memmem(file.at, file.size, made->records.at, SAMPLE_SIZE) - file.at;
		for (size_t size = file.size - 1; size; size--) {
			assert_int_equal(truncate("file", size), 0);
			if (size < first) {
				assert_true(open_and_read() < 0 || !count_samples("file"));
				forget_warnings();
				continue;
			}
			assert_int_equal(count_samples("file"),
					 MIN(5, (size - first) / SAMPLE_SIZE));
			assert_warned("using");
		}
		free(file.at);
	}
	pebs_stream_close(&made->stream);
}

static void damage_costs_only_what_it_must(void **state)
{
	struct made_stream *made = make_samples(SAMPLES);
	struct pebs_batch file = start_pipe(made, PEBS_PERF_ATTR_SIZE);

	(void)state;
	put_record(&file, PERF_RECORD_SAMPLE, "too short", 8);
	put_record(&file, PERF_RECORD_MMAP, "too short", 8);
	pebs_put(&file, made->records.at, made->records.size);
	write_file("file", file.at, file.size);
	assert_int_equal(count_samples("file"), SAMPLES);
	assert_warned("left out 2 records");
	free(file.at);

	file = start_pipe(made, PEBS_PERF_ATTR_SIZE);
	pebs_put(&file, made->records.at, made->records.size);
	pebs_put(&file, NULL, 4096);
	save(&file);
	assert_int_equal(count_samples("file"), SAMPLES);
	assert_warned(PEBS_PERF_ATTR_SIZE == 128 ? "damaged at byte 40152" :
						   "damaged at byte 40144");
	pebs_stream_close(&made->stream);
}

static void patch(off_t offset, uint64_t value)
{
	int fd = open("file", O_WRONLY);

	assert_int_equal(pwrite(fd, &value, sizeof(value), offset), sizeof(value));
	close(fd);
}

static void impossible_headers_are_refused(void **state)
{
	static const struct {
		off_t offset;
		uint64_t value;
		int err;
		const char *message;
	} faults[] = {
		{ offsetof(struct pebs_perf_header, size), 17, -EBADMSG, "its own size" },
		{ offsetof(struct pebs_perf_header, attr_size), 0, -EBADMSG, "size of an event" },
		{ offsetof(struct pebs_perf_header, attrs.size), 1ULL << 50, -E2BIG,
		  "4096 events" },
		{ offsetof(struct pebs_perf_header, attrs.offset), ~0ULL, -EBADMSG, "cut" },
		{ offsetof(struct pebs_perf_header, data.size), ~0ULL, -EBADMSG,
		  "size of the data" },
		{ sizeof(struct pebs_perf_header) + PEBS_PERF_ATTR_SIZE + 8, 1ULL << 40, -E2BIG,
		  "event ids" },
	};
	struct made_stream *made = make_samples(1);

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		write_stream(made, "file", PEBS_FORMAT_PERF);
		patch(faults[i].offset, faults[i].value);
		assert_fails(open_and_read(), faults[i].err, faults[i].message);
	}
	pebs_stream_close(&made->stream);
}

static void a_later_format_is_refused(void **state)
{
	struct made_stream *made = make_samples(1);
	struct pebs_batch file = start_pipe(made, PEBS_PERF_ATTR_SIZE);

	(void)state;
	pebs_encode_note(&file, PEBS_NOTE_BEGIN, "data 2");
	save(&file);
	assert_fails(open_and_read(), -EPROTONOSUPPORT, "needs a newer simple-pebs");
	pebs_stream_close(&made->stream);
}

/* The data is moved behind a hole, which takes no disk space. */
static void offsets_past_4_gib_work(void **state)
{
	const uint64_t hole = 5ULL << 30;
	struct made_stream *made = make_samples(SAMPLES);
	struct pebs_perf_header *header;
	struct pebs_batch file;
	int fd;

	(void)state;
	write_stream(made, "file", PEBS_FORMAT_PERF);
	file = read_file("file");
	header = (void *)file.at;
	fd = open("file", O_WRONLY);
	assert_true(pwrite(fd, file.at + header->data.offset, header->data.size, hole) > 0);
	close(fd);
	patch(offsetof(struct pebs_perf_header, data.offset), hole);
	patch(offsetof(struct pebs_perf_header, features), 0);
	free(file.at);
	assert_holds(made);
}

static void put_sized(struct pebs_batch *out, const char *text)
{
	pebs_put_u64(out, strlen(text));
	pebs_put(out, text, strlen(text));
}

static void tracing_data_names_tracepoints(void **state)
{
	static const char start[] = "\027\010\104tracing0.5\0\0\10\0\20\0\0header_page";
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .config = 314 };
	struct made_stream *made = make_stream(0);
	struct pebs_batch *data = &made->stream.features[PEBS_FEATURE_TRACING_DATA];
	struct pebs_stream *stream;

	(void)state;
	assert_ok(pebs_stream_add_event(&made->stream, &attr, NULL));
	pebs_put(data, start, sizeof(start));
	put_sized(data, "page");
	pebs_put(data, "header_event", sizeof("header_event"));
	put_sized(data, "event");
	pebs_put_u32(data, 0); /* formats of ftrace's own */
	pebs_put_u32(data, 1);
	pebs_put(data, "sched", sizeof("sched"));
	pebs_put_u32(data, 2);
	put_sized(data, "name: sched_switch\nID: 314\nformat:\n");
	put_sized(data, "name: sched_wakeup\nID: 31\nformat:\n");
	write_stream(made, "pipe", PEBS_FORMAT_PIPE);
	assert_ok(pebs_file_open(&stream, "pipe", NULL));
	assert_string_equal(pebs_stream_event_name(stream, 0), "sched:sched_switch");
	pebs_stream_close(stream);
	pebs_stream_close(&made->stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(attrs_and_records_of_newer_perf_are_read),
		recording_test(records_that_perf_6_1_lacks_are_not_written),
		recording_test(both_compressed_forms_are_read),
		recording_test(an_unpadded_record_gets_its_padding),
		recording_test(a_file_cut_anywhere_gives_what_is_whole),
		recording_test(damage_costs_only_what_it_must),
		recording_test(impossible_headers_are_refused),
		recording_test(a_later_format_is_refused),
		recording_test(offsets_past_4_gib_work),
		recording_test(tracing_data_names_tracepoints),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
