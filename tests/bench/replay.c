// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Repeats a recording, later each time, until it has a given number of samples. With PAGES, their
 * data addresses hit each page of a mapping of that many, in no order.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "record/allocation.h"
#include "record/build.h"
#include "record/stream.h"

#define BATCH_SIZE (256U << 10)
#define GAP_NS	   1000000
#define PAGES_AT   0x100000000000ULL
/* A prime, so that its multiples pass every page. */
#define PAGE_STRIDE 2654435761ULL

struct replay {
	struct pebs_stream *stream;
	struct pebs_writer *writer;
	struct pebs_batch original, out;
	uint64_t earliest, latest;
	uint64_t wanted; /* samples */
	uint64_t pages, nr_scattered;
};

static int check(int result)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "replay: %s\n", pebs_error());
	exit(EXIT_FAILURE);
}

/* Where a record keeps its time; 0 if it has none. */
static size_t time_offset(const struct pebs_stream *stream, const struct perf_event_header *record)
{
	const struct pebs_layout *layout;

	if (record->type == PERF_RECORD_SAMPLE)
		return pebs_stream_event_of(stream, record)->layout.time;
	if (record->type >= PEBS_RECORD_TOOL_START)
		return 0;
	layout = &pebs_stream_side_event(stream, record)->layout;
	if (!layout->time || !layout->trailer_size || layout->trailer_size >= record->size)
		return 0;
	return record->size - layout->trailer_size + (layout->task ? sizeof(uint64_t) : 0);
}

static void load(struct replay *replay)
{
	bool has_samples = false;
	const void *records;
	size_t bytes;

	while (check(pebs_stream_read(replay->stream, &records, &bytes)))
		pebs_put(&replay->original, records, bytes);
	check(replay->original.err);
	pebs_for_each_record(record, replay->original.at, replay->original.size) {
		uint64_t time = pebs_sample_word(record, time_offset(replay->stream, record));

		if (time)
			replay->earliest = MIN(replay->earliest, time);
		replay->latest = MAX(replay->latest, time);
		has_samples |= record->type == PERF_RECORD_SAMPLE;
	}
	if (!has_samples) {
		fputs("replay: the input must be a perf.data with samples\n", stderr);
		exit(EXIT_FAILURE);
	}
}

static void flush(struct replay *replay)
{
	check(replay->out.err);
	check(pebs_writer_add(replay->writer, replay->out.at, replay->out.size));
	replay->out.size = 0;
}

static void scatter(struct replay *replay, struct perf_event_header *record)
{
	const struct pebs_stream_event *event = pebs_stream_event_of(replay->stream, record);
	uint64_t turn = replay->nr_scattered++;
	uint64_t page =
		turn < replay->pages ? turn * PAGE_STRIDE : pebs_hash_number(turn * PAGE_STRIDE);
	uint64_t *address = (uint64_t *)((char *)record + event->layout.addr);

	if (!event->layout.addr) {
		fputs("replay: the samples have no data addresses\n", stderr);
		exit(EXIT_FAILURE);
	}
	*address = PAGES_AT + page % replay->pages * PAGE_BYTES + *address % PAGE_BYTES;
}

/* An allocation tells until when it holds. A program that is run gets the mapping of the pages. */
static void adjust_side(struct replay *replay, struct perf_event_header *record, uint64_t delay)
{
	struct pebs_side side = { .size = sizeof(side) };
	struct pebs_allocation allocation;

	check(pebs_stream_side(replay->stream, record, &side));
	if (pebs_allocation_unwrap(&allocation, &side)) {
		allocation.until += delay;
		memcpy((void *)side.text_poke.old_bytes, &allocation, side.text_poke.old_size);
	} else if (replay->pages && side.type == PERF_RECORD_COMM) {
		side.type = PERF_RECORD_MMAP2;
		side.misc = PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA;
		side.name = "//anon";
		side.mmap = (typeof(side.mmap)){ PAGES_AT, replay->pages * PAGE_BYTES,
						 .prot = PROT_READ | PROT_WRITE };
		check(pebs_build_side(&replay->out, &replay->stream->events.at[side.event]->attr,
				      &side));
	}
}

static void repeat(struct replay *replay, uint64_t delay)
{
	pebs_for_each_record(record, replay->original.at, replay->original.size) {
		size_t offset = time_offset(replay->stream, record), start = replay->out.size;
		uint64_t time = pebs_sample_word(record, offset);

		/* Time 0 marks what the recorder found when it began. */
		if (delay && offset && !time)
			continue;
		if (record->type == PERF_RECORD_SAMPLE && !replay->wanted)
			continue;
		replay->wanted -= record->type == PERF_RECORD_SAMPLE;
		pebs_put(&replay->out, record, record->size);
		check(replay->out.err);
		if (time)
			*(uint64_t *)(replay->out.at + start + offset) = time + delay;
		if (record->type == PERF_RECORD_SAMPLE && replay->pages)
			scatter(replay, (void *)(replay->out.at + start));
		else if (record->type == PERF_RECORD_TEXT_POKE || record->type == PERF_RECORD_COMM)
			adjust_side(replay, (void *)(replay->out.at + start), delay);
		if (replay->out.size >= BATCH_SIZE)
			flush(replay);
	}
	flush(replay);
}

int main(int argc, char **argv)
{
	struct pebs_writer_options options = { .size = sizeof(options) };
	struct replay replay = { .earliest = UINT64_MAX };

	if (argc < 5 || argc > 6 ||
	    (strcmp(argv[1], "perf") != 0 && strcmp(argv[1], "bare") != 0)) {
		fputs("usage: replay perf|bare SAMPLES INPUT OUTPUT [PAGES]\n", stderr);
		return 2;
	}
	options.format = strcmp(argv[1], "perf") ? PEBS_FORMAT_BARE : PEBS_FORMAT_PERF;
	replay.wanted = strtoull(argv[2], NULL, 10);
	replay.pages = argv[5] ? strtoull(argv[5], NULL, 10) : 0;
	check(pebs_file_open(&replay.stream, argv[3], NULL));
	load(&replay);
	check(pebs_writer_open(&replay.writer, argv[4], replay.stream, &options));
	for (uint64_t delay = 0; replay.wanted; delay += replay.latest - replay.earliest + GAP_NS)
		repeat(&replay, delay);
	check(pebs_writer_close(replay.writer));
	pebs_stream_close(replay.stream);
	free(replay.original.at);
	free(replay.out.at);
	return EXIT_SUCCESS;
}
