// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Does to a recording what the tools do, and checks what its stream promises. */
#include <limits.h>
#include <unistd.h>

#include "base/util.h"
#include "fuzz.h"
#include "record/types.h"

/* A small input may unpack to a gigabyte, whose end is no more interesting than its start. */
#define MAX_BATCHES 20

static const char *const scratch_names[] = { "recording", "recording.meta", "converted" };
static char folder[] = "/tmp/pebs-fuzz-XXXXXX";
static char paths[ARRAY_SIZE(scratch_names)][PATH_MAX];

static void remove_scratch(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		unlink(paths[i]);
	rmdir(folder);
}

static const char *path_of(enum scratch_file file)
{
	if (!paths[0][0]) {
		require(mkdtemp(folder) && !atexit(remove_scratch));
		for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
			snprintf(paths[i], PATH_MAX, "%s/%s", folder, scratch_names[i]);
	}
	return paths[file];
}

void save_scratch(enum scratch_file file, const void *data, size_t size)
{
	FILE *out;

	/* Some file systems write a file out at once if it was truncated. */
	unlink(path_of(file));
	out = fopen(path_of(file), "w");
	require(out && fwrite(data, 1, size, out) == size && !fclose(out));
}

/* Returns the number of samples. */
static size_t check_batch(const struct pebs_stream *stream, const void *records, size_t bytes)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_side side = { .size = sizeof(side) };
	size_t samples = 0;

	pebs_for_each_record(record, records, bytes) {
		require(record->size && record->size % 8 == 0);
		require(is_within(record, record->size, records, bytes));
		if (record->type == SIMPLE_PEBS_RECORD_IPS) {
			samples += pebs_ips_count((const void *)record);
		} else if (record->type == PERF_RECORD_SAMPLE) {
			require(!pebs_stream_sample(stream, record, &sample));
			require(is_within(sample.raw, sample.raw_size, record, record->size));
			require(is_within(sample.stack, sample.stack_size, record, record->size));
			samples++;
		} else {
			require(!pebs_stream_side(stream, record, &side));
			require(!side.name ||
				is_within(side.name, strlen(side.name) + 1, record, record->size));
		}
	}
	return samples;
}

/* Returns the samples that it read, and wrote too unless @writer is NULL; or -1. */
static ssize_t copy(struct pebs_stream *stream, struct pebs_writer *writer, size_t max_batches)
{
	size_t samples = 0, bytes;
	const void *records;

	while (max_batches--) {
		int result = pebs_stream_read(stream, &records, &bytes);

		if (!result)
			return samples;
		if (result < 0 || (writer && pebs_writer_add(writer, records, bytes)))
			break;
		samples += check_batch(stream, records, bytes);
	}
	return -1;
}

/* Has other events than most inputs, so that both have to be encoded again. */
static const char *const other_recording = "tests/fixtures/format-1/fields.data";

/* As toperf does, it takes the counts of groups out. */
static struct pebs_stream *filter(struct pebs_stream *stream, bool always)
{
	struct pebs_decoder_options options = { .size = sizeof(options), .symfs = folder };
	struct pebs_stream *filtered = NULL;

	for (unsigned int i = 0; i < pebs_stream_events(stream); i++)
		always |= !!(pebs_stream_event_attr(stream, i)->sample_type & PERF_SAMPLE_READ);
	if (always)
		pebs_stream_filter(&filtered, stream, &options);
	return filtered;
}

/* Returns whether the recording opens. */
static bool convert(enum pebs_format format, const struct pebs_file_options *files, bool filters)
{
	struct pebs_writer_options options = { .size = sizeof(options), .format = format };
	struct pebs_stream *stream, *filtered;
	struct pebs_writer *writer;
	ssize_t samples;
	size_t events;

	if (pebs_file_open(&stream, path_of(SCRATCH_RECORDING), files))
		return false;
	filtered = filter(stream, filters);
	events = pebs_stream_events(stream);
	unlink(path_of(SCRATCH_CONVERTED));
	require(!pebs_writer_open(&writer, path_of(SCRATCH_CONVERTED), filtered ?: stream,
				  &options));
	samples = copy(filtered ?: stream, writer, MAX_BATCHES);
	/* An event that is described late can change the meaning of the records before it. */
	if (pebs_writer_close(writer) || events != pebs_stream_events(stream))
		samples = -1;
	pebs_stream_close(filtered);
	pebs_stream_close(stream);
	if (samples < 0)
		return true;

	require(!pebs_file_open(&stream, path_of(SCRATCH_CONVERTED), NULL));
	require(copy(stream, NULL, SIZE_MAX) == samples);
	pebs_stream_close(stream);
	return true;
}

static void count(struct pebs_stream *stream, const struct pebs_decoder_options *options)
{
	struct pebs_histogram_totals totals = { .size = sizeof(totals) };
	struct pebs_row row = { .size = sizeof(row) };
	struct pebs_histogram *histogram;

	if (pebs_histogram_open(&histogram, stream, "event,comm,dso,sym,data,level", options))
		return;
	for (int i = 0; i < MAX_BATCHES && pebs_histogram_read(histogram) > 0; i++)
		;
	if (!pebs_histogram_sort(histogram, &totals))
		for (uint64_t i = 0; i < totals.rows; i++)
			require(pebs_histogram_row(histogram, i, &row) > 0);
	pebs_histogram_close(histogram);
}

static void print(struct pebs_stream *stream, const struct pebs_decoder_options *options)
{
	struct pebs_lines *lines;
	const char *text;
	size_t bytes;

	if (pebs_lines_open(&lines, stream, NULL, options))
		return;
	for (int i = 0; i < MAX_BATCHES && pebs_lines_read(lines, &text, &bytes) > 0; i++)
		require(!bytes || !memchr(text, '\033', bytes));
	pebs_lines_close(lines);
}

void use_recording(unsigned int variant)
{
	/* The paths in an input must not lead to this machine's files. */
	struct pebs_decoder_options options = {
		.size = sizeof(options),
		.symfs = folder,
		.kallsyms = "tests/fuzz/seeds/kallsyms/kallsyms",
	};
	struct pebs_file_options files = {
		.size = sizeof(files),
		.more_paths = &other_recording,
		.nr_more_paths = !!(variant & 4),
	};
	struct pebs_stream *stream;

	if (!convert(variant & 1 ? PEBS_FORMAT_PIPE : PEBS_FORMAT_PERF, &files, variant & 8))
		return;
	require(!pebs_file_open(&stream, path_of(SCRATCH_RECORDING), &files));
	if (variant & 2)
		print(stream, &options);
	else
		count(stream, &options);
	pebs_stream_close(stream);
}
