// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Merges runs of records, through a temporary file where memory would not do. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "record/merge.h"

/* Twice the largest record, so that each read gains at least half of it. */
#define READ_BACK_SIZE (128U << 10)
/* To copy so few bytes costs less than to hand them out by themselves. */
#define SHORT_STRETCH 256

static const struct perf_event_header *header_at(const char *at)
{
	return (const struct perf_event_header *)at;
}

static inline void sift_down(struct pebs_merge *runs)
{
	struct pebs_sorted_run **heap = runs->heap.at, *run = heap[0];
	size_t at = 0, count = runs->heap.count;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		if (child + 1 < count && pebs_is_before(heap[child + 1]->first, heap[child]->first))
			child++;
		if (!pebs_is_before(heap[child]->first, run->first))
			break;
		heap[at] = heap[child];
	}
	heap[at] = run;
}

static void free_run(struct pebs_merge *runs, struct pebs_sorted_run *run)
{
	if (!run->is_spilled)
		runs->memory -= sizeof(*run) + run->copy_size;
	free(run->copy);
	free(run);
}

/* Takes over @run even on failure. */
static int push(struct pebs_merge *runs, struct pebs_sorted_run *run)
{
	size_t at = runs->heap.count;
	struct pebs_sorted_run **heap;

	if (pebs_array_reserve(&runs->heap, at + 1)) {
		free_run(runs, run);
		return -ENOMEM;
	}
	heap = runs->heap.at;
	for (; at && pebs_is_before(run->first, heap[(at - 1) / 2]->first); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = run;
	runs->heap.count++;
	return 0;
}

int pebs_merge_add(struct pebs_merge *runs, const struct pebs_sorted_run *run)
{
	struct pebs_sorted_run *added = malloc(sizeof(*added));

	if (!added)
		return pebs_no_memory();
	*added = *run;
	if (!run->is_spilled)
		runs->memory += sizeof(*run);
	return push(runs, added);
}

int pebs_merge_keep(struct pebs_merge *runs)
{
	for (size_t i = 0; i < runs->heap.count; i++) {
		struct pebs_sorted_run *run = runs->heap.at[i];
		size_t size = run->records.end - run->records.at;

		if (run->copy || run->is_spilled)
			continue;
		run->copy = malloc(size);
		if (!run->copy)
			return pebs_no_memory();
		memcpy(run->copy, run->records.at, size);
		run->records = (struct pebs_records){ run->copy, run->copy + size };
		run->copy_size = size;
		runs->memory += size;
	}
	return 0;
}

static int read_back(struct pebs_merge *runs, struct pebs_sorted_run *run)
{
	size_t size = MIN(run->file_end - run->file_at, READ_BACK_SIZE), whole = 0;

	run->copy = run->copy ?: malloc(READ_BACK_SIZE);
	if (!run->copy)
		return pebs_no_memory();
	if (pread(fileno(runs->spill->file), run->copy, size, run->file_at) != (ssize_t)size)
		return pebs_fail(-EIO, "cannot read back a temporary file");
	while (whole < size && whole + header_at(run->copy + whole)->size <= size) {
		run->last_time = pebs_clock_read(runs->clock, header_at(run->copy + whole));
		whole += header_at(run->copy + whole)->size;
	}
	run->records = (struct pebs_records){ run->copy, run->copy + whole };
	run->first.time = pebs_clock_read(runs->clock, header_at(run->copy));
	run->file_at += whole;
	return 0;
}

/* Busy CPUs take turns, a few records each. Puts those that follow @records behind a copy of it. */
static void gather(struct pebs_merge *runs, struct pebs_position limit,
		   struct pebs_records *records)
{
	char *start = (char *)runs->gathered, *end = start + sizeof(runs->gathered);
	char *out = mempcpy(start, records->at, records->end - records->at);

	while (end - out >= SHORT_STRETCH) {
		struct pebs_sorted_run *run = runs->heap.at[0];
		const char *at = run->records.at;
		size_t size = at ? header_at(at)->size : SIZE_MAX;

		if (size > SHORT_STRETCH || at + size == run->records.end ||
		    !pebs_is_before(run->first, limit))
			break;
		out = mempcpy(out, at, size);
		run->records.at = at + size;
		run->first.time = pebs_clock_read(runs->clock, header_at(at + size));
		sift_down(runs);
	}
	*records = (struct pebs_records){ start, out };
}

int pebs_merge_take(struct pebs_merge *runs, struct pebs_position limit, bool strict,
		    struct pebs_records *records)
{
	struct pebs_sorted_run **heap = runs->heap.at, *run = heap[0];
	struct pebs_position end = limit;
	const char *at;

	/* Spilled runs get a buffer only once their time has come, so few have one at once. */
	if (unlikely(!run->records.at)) {
		int err = read_back(runs, run);

		if (err)
			return err;
	}
	for (size_t i = 1; strict && i <= 2 && i < runs->heap.count; i++)
		if (pebs_is_before(heap[i]->first, end))
			end = heap[i]->first;

	*records = run->records;
	if (!pebs_is_before((struct pebs_position){ run->last_time, run->first.sequence }, end)) {
		for (at = records->at + header_at(records->at)->size; at != records->end;
		     at += header_at(at)->size) {
			run->first.time = pebs_clock_read(runs->clock, header_at(at));
			if (pebs_is_before(run->first, end))
				continue;
			run->records.at = records->end = at;
			sift_down(runs);
			if (strict && at - records->at <= SHORT_STRETCH)
				gather(runs, limit, records);
			return 0;
		}
	}
	runs->used = run;
	heap[0] = heap[--runs->heap.count];
	sift_down(runs);
	return 0;
}

int pebs_merge_release(struct pebs_merge *runs)
{
	struct pebs_sorted_run *run = runs->used;
	int err = 0;

	if (!run)
		return 0;
	runs->used = NULL;
	if (run->file_at < run->file_end) {
		err = read_back(runs, run);
		if (!err)
			return push(runs, run);
	}
	/* Where the file system cannot, the space only comes back later. */
	if (run->is_spilled)
		fallocate(fileno(runs->spill->file), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  run->file_start, run->file_end - run->file_start);
	free_run(runs, run);
	return err;
}

static int spill_failure(void)
{
	return pebs_fail_errno("cannot sort this recording in %s (set TMPDIR)",
			       pebs_temporary_folder());
}

static int open_spill(struct pebs_spill *spill)
{
	int err, fd = pebs_open_temporary("sort this recording");

	if (fd < 0)
		return fd;
	spill->file = fdopen(fd, "w");
	if (spill->file) {
		setvbuf(spill->file, spill->buffer, _IOFBF, sizeof(spill->buffer));
		return 0;
	}
	err = spill_failure();
	close(fd);
	return err;
}

/* Moves the runs in memory from @runs to @to. */
static int separate(struct pebs_merge *runs, struct pebs_merge *to)
{
	size_t count = runs->heap.count;
	int err = pebs_array_reserve(&to->heap, count);

	if (err)
		return err;
	to->memory = runs->memory;
	runs->memory = 0;
	runs->heap.count = 0;
	/* Both heaps have room, and a push touches no place after the one that was just read. */
	for (size_t i = 0; i < count; i++)
		push(runs->heap.at[i]->is_spilled ? runs : to, runs->heap.at[i]);
	return 0;
}

static int write_merged(struct pebs_merge *runs, struct pebs_spill *spill)
{
	const struct pebs_position no_limit = { UINT64_MAX, UINT64_MAX };
	struct pebs_records records;
	int err = spill->file ? 0 : open_spill(spill);

	while (!err && runs->heap.count) {
		err = pebs_merge_take(runs, no_limit, true, &records);
		if (err)
			break;
		if (!fwrite_unlocked(records.at, records.end - records.at, 1, spill->file))
			return spill_failure();
		spill->size += records.end - records.at;
		err = pebs_merge_release(runs);
	}
	return err ?: fflush(spill->file) ? spill_failure() : 0;
}

int pebs_merge_spill(struct pebs_merge *runs, uint64_t sequence)
{
	struct pebs_merge resident = { .clock = runs->clock, .spill = runs->spill };
	struct pebs_sorted_run spilled = { .is_spilled = true };
	int err = separate(runs, &resident);

	if (!err && resident.heap.count) {
		spilled.first =
			(struct pebs_position){ pebs_merge_first(&resident).time, sequence };
		spilled.file_start = spilled.file_at = runs->spill->size;
		err = write_merged(&resident, runs->spill);
		spilled.file_end = runs->spill->size;
		err = err ?: pebs_merge_add(runs, &spilled);
	}
	pebs_merge_destroy(&resident);
	return err;
}

void pebs_merge_destroy(struct pebs_merge *runs)
{
	if (runs->used)
		free_run(runs, runs->used);
	for (size_t i = 0; i < runs->heap.count; i++)
		free_run(runs, runs->heap.at[i]);
	free(runs->heap.at);
}
