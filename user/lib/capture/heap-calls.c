// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each ring is in order by itself, so its events are only copied, and the copies are merged. */
#include <stdlib.h>

#include "base/error.h"
#include "capture/heap-calls.h"

static void append(struct pebs_call_queue *queue, const union pebs_heap_pair *pairs, size_t count)
{
	memcpy(queue->pairs.at + queue->pairs.count, pairs, count * sizeof(*pairs));
	queue->pairs.count += count;
}

int pebs_calls_take(struct pebs_calls *calls, size_t index, struct pebs_heap_ring *ring,
		    uint32_t pid)
{
	/* Pairs with the store in the library's ring_publish(). */
	uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), tail = ring->tail;
	size_t count = head - tail, start = tail % PEBS_HEAP_PAIRS;
	size_t straight = MIN(count, PEBS_HEAP_PAIRS - start);
	struct pebs_call_queue *queue = &calls->queues[index];
	const union pebs_heap_pair owner[2] = { { .what = pebs_heap_what(PEBS_HEAP_OWNER, pid),
						  ring->pairs[start].time } };

	if (!count)
		return 0;
	if (count > PEBS_HEAP_PAIRS)
		return pebs_fail(-EBADMSG, "the command has overwritten its allocation records");
	if (pebs_array_reserve(&queue->pairs, queue->pairs.count + ARRAY_SIZE(owner) + count))
		return -ENOMEM;
	if (pid != queue->last_pid)
		append(queue, owner, ARRAY_SIZE(owner));
	queue->last_pid = pid;
	append(queue, ring->pairs + start, straight);
	append(queue, ring->pairs, count - straight);
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
	calls->nr_queues = MAX(calls->nr_queues, index + 1);
	calls->nr_pairs += count;
	return count;
}

/* False if the queue has no event left, or only half of one. */
static bool date_next(struct pebs_call_queue *queue, const struct pebs_heap_clock *clock)
{
	const union pebs_heap_pair *event;

	if (queue->at >= queue->pairs.count)
		return false;
	event = &queue->pairs.at[queue->at];
	pebs_call_queue_date(queue, clock, event);
	return queue->at + pebs_heap_pairs(event) <= queue->pairs.count;
}

static void sink(struct pebs_calls *calls, size_t at)
{
	struct pebs_call_queue **due = calls->due, *queue = due[at];

	for (size_t child; (child = 2 * at + 1) < calls->nr_due; at = child) {
		child += child + 1 < calls->nr_due && due[child + 1]->time < due[child]->time;
		if (due[child]->time >= queue->time)
			break;
		due[at] = due[child];
	}
	due[at] = queue;
}

void pebs_calls_begin(struct pebs_calls *calls)
{
	calls->nr_due = 0;
	for (size_t i = 0; i < calls->nr_queues; i++)
		if (date_next(&calls->queues[i], &calls->clock))
			calls->due[calls->nr_due++] = &calls->queues[i];
	for (size_t i = calls->nr_due / 2; i-- > 0;)
		sink(calls, i);
}

struct pebs_call_queue *pebs_calls_next(struct pebs_calls *calls, uint64_t *limit)
{
	struct pebs_call_queue **due = calls->due;

	if (calls->nr_due && !date_next(due[0], &calls->clock))
		due[0] = due[--calls->nr_due];
	if (!calls->nr_due)
		return NULL;
	sink(calls, 0);
	if (due[0]->time >= *limit)
		return NULL;
	for (size_t i = 1; i <= 2 && i < calls->nr_due; i++)
		*limit = MIN(*limit, due[i]->time + 1);
	return due[0];
}

/* A thread that has had no events for a round gives its memory back. */
static void drop_used(struct pebs_call_queue *queue)
{
	if (!queue->pairs.count) {
		free(queue->pairs.at);
		memset(&queue->pairs, 0, sizeof(queue->pairs));
		return;
	}
	queue->pairs.count -= queue->at;
	memmove(queue->pairs.at, queue->pairs.at + queue->at,
		queue->pairs.count * sizeof(*queue->pairs.at));
	queue->at = 0;
}

void pebs_calls_end(struct pebs_calls *calls)
{
	calls->nr_pairs = 0;
	for (size_t i = 0; i < calls->nr_queues; i++) {
		drop_used(&calls->queues[i]);
		calls->nr_pairs += calls->queues[i].pairs.count;
	}
}

void pebs_calls_destroy(struct pebs_calls *calls)
{
	for (size_t i = 0; i < calls->nr_queues; i++)
		free(calls->queues[i].pairs.at);
}
