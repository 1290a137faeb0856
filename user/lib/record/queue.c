// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Cuts batches into sorted runs, and lets them go as rounds end. */
#include <stdlib.h>

#include "record/queue.h"

void pebs_queue_init(struct pebs_queue *queue, struct pebs_stream *stream, bool unordered)
{
	memset(queue, 0, sizeof(*queue));
	queue->stream = stream;
	queue->clock.stream = stream;
	queue->unordered = unordered;
	queue->memory_limit = PEBS_QUEUE_MEMORY;
	queue->samples.clock = queue->changes.clock = &queue->clock;
	queue->samples.spill = queue->changes.spill = &queue->spill;
}

/* NULL for a record that has no bearing on names. */
static struct pebs_merge *runs_for(struct pebs_queue *queue, const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case SIMPLE_PEBS_RECORD_IPS:
		return &queue->samples;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
		return &queue->changes;
	case PERF_RECORD_TEXT_POKE: /* in user mode, it tells of an allocation */
		return record->misc == PERF_RECORD_MISC_USER ? &queue->changes : NULL;
	default:
		return NULL;
	}
}

/*
 * Passes over samples of @size bytes whose times do not fall. With the size known beforehand,
 * the CPU need not wait for one header to find the next.
 */
static const char *skip_alike(const char *at, const char *end, size_t size, size_t time_offset,
			      uint64_t *last_time)
{
	uint64_t last = *last_time;

	for (; at != end; at += size) {
		const struct perf_event_header *record = (const void *)at;

		if (record->type != PERF_RECORD_SAMPLE || record->size != size ||
		    pebs_sample_word(record, time_offset) < last)
			break;
		last = pebs_sample_word(record, time_offset);
	}
	*last_time = last;
	return at;
}

static int add_run(struct pebs_queue *queue, struct pebs_merge *runs)
{
	const struct perf_event_header *record = (const void *)queue->at;
	uint64_t time = pebs_clock_read(&queue->clock, record);
	struct pebs_sorted_run run = { .first = { time, queue->sequence++ },
				       .records.at = queue->at };
	size_t time_offset = queue->clock.sample_time;

	do {
		run.last_time = time;
		queue->at += record->size;
		if (record->type == PERF_RECORD_SAMPLE && time_offset && time_offset < record->size)
			queue->at = skip_alike(queue->at, queue->end, record->size, time_offset,
					       &run.last_time);
		record = (const void *)queue->at;
		if (queue->at == queue->end || runs_for(queue, record) != runs)
			break;
		time = pebs_clock_read(&queue->clock, record);
	} while (time >= run.last_time);

	run.records.end = queue->at;
	/* Times may start again, as where recordings were joined. */
	if (run.last_time > queue->newest ||
	    !(queue->samples.heap.count + queue->changes.heap.count))
		queue->newest = run.last_time;
	return pebs_merge_add(runs, &run);
}

static void end_round(struct pebs_queue *queue)
{
	queue->ready = queue->newest_of_last_round;
	queue->newest_of_last_round = queue->newest;
}

/* Once all that came before @boundary has left, the next recording starts with it. */
static int start_again(struct pebs_queue *queue, const struct perf_event_header *boundary)
{
	queue->at_boundary = false;
	queue->ready = queue->newest = queue->newest_of_last_round = 0;
	return pebs_losses_add(&queue->losses, queue->stream, boundary) ?:
		       add_run(queue, &queue->changes);
}

static int add_round(struct pebs_queue *queue)
{
	int err = queue->at_boundary ? start_again(queue, (const void *)queue->at) : 0;

	while (!err && queue->at != queue->end) {
		const struct perf_event_header *record = (const void *)queue->at;
		struct pebs_merge *runs = runs_for(queue, record);

		if (runs) {
			err = add_run(queue, runs);
			continue;
		}
		if (record->type == PEBS_RECORD_BOUNDARY) {
			queue->at_boundary = true;
			queue->ready = UINT64_MAX;
			break;
		}
		queue->at += record->size;
		if (record->type == PEBS_RECORD_FINISHED_ROUND) {
			end_round(queue);
			break;
		}
		err = pebs_losses_add(&queue->losses, queue->stream, record);
	}
	return err;
}

/* The next read ends the life of the stream's batch. */
static int leave_batch(struct pebs_queue *queue)
{
	int err;

	if (queue->samples.memory + queue->changes.memory < queue->memory_limit)
		return pebs_merge_keep(&queue->samples) ?: pebs_merge_keep(&queue->changes);
	err = pebs_merge_spill(&queue->changes, queue->sequence++);
	return err ?: pebs_merge_spill(&queue->samples, queue->sequence++);
}

int pebs_queue_fill(struct pebs_queue *queue)
{
	int result;

	queue->taken.at = queue->taken.end;
	if (queue->at == queue->end) {
		const void *batch = NULL;
		size_t bytes = 0;

		if (queue->ended)
			return 0;
		result = leave_batch(queue) ?: pebs_stream_read(queue->stream, &batch, &bytes);
		if (result < 0)
			return result;
		queue->ended = !result;
		if (queue->ended) {
			queue->ready = UINT64_MAX;
			return pebs_losses_finish(&queue->losses) ?: 1;
		}
		queue->at = batch;
		queue->end = queue->at + bytes;
		pebs_clock_update(&queue->clock);
	}
	queue->taken.at = queue->at;
	result = add_round(queue);
	queue->taken.end = queue->at;
	return result ?: 1;
}

int pebs_queue_next(struct pebs_queue *queue, struct pebs_records *records)
{
	struct pebs_position limit = { queue->ready, UINT64_MAX }, sample, change;

	if (queue->samples.used || queue->changes.used) {
		int err =
			pebs_merge_release(&queue->samples) ?: pebs_merge_release(&queue->changes);

		if (err)
			return err;
	}
	sample = pebs_merge_first(&queue->samples);
	change = pebs_merge_first(&queue->changes);
	if (pebs_is_before(change, sample) && pebs_is_before(change, limit)) {
		limit = pebs_is_before(sample, limit) ? sample : limit;
		return pebs_merge_take(&queue->changes, limit, true, records) ?: 1;
	}
	if (!pebs_is_before(sample, limit))
		return 0;
	limit = pebs_is_before(change, limit) ? change : limit;
	return pebs_merge_take(&queue->samples, limit, !queue->unordered, records) ?: 1;
}

void pebs_queue_destroy(struct pebs_queue *queue)
{
	pebs_merge_destroy(&queue->samples);
	pebs_merge_destroy(&queue->changes);
	if (queue->spill.file)
		fclose(queue->spill.file);
	free(queue->losses.cpus.at);
}
