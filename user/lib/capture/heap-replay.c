// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps each process's live allocations, as of each sample's time. */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "capture/heap-replay.h"

struct stack {
	unsigned int depth;
	uint64_t frames[PEBS_ALLOCATION_FRAMES];
};

/* Finds the item of @number, or adds @size zeroed bytes as that. */
static void *get(struct pebs_hash *table, uint64_t number, size_t size)
{
	void *item = pebs_hash_find(table, pebs_hash_number(number), NULL, NULL);

	if (likely(item))
		return item;
	item = calloc(1, size);
	if (item && !pebs_hash_add(table, pebs_hash_number(number), item))
		return item;
	free(item);
	return NULL;
}

static struct pebs_heap_process *find_process(const struct pebs_replay *replay, uint32_t pid)
{
	return pebs_hash_find(&replay->processes, pebs_hash_number(pid), NULL, NULL);
}

static struct pebs_heap_process *get_process(struct pebs_replay *replay, uint32_t pid)
{
	struct pebs_heap_process *process = get(&replay->processes, pid, sizeof(*process));

	if (process)
		process->pid = pid;
	return process;
}

static void free_process(void *item)
{
	struct pebs_heap_process *process = item;

	pebs_blocks_clear(&process->blocks);
	pebs_blocks_clear(&process->code);
	free(process);
}

static int add_frame(struct pebs_replay *replay, uint64_t address, union pebs_heap_pair place)
{
	struct stack *stack = get(&replay->stacks, place.stack, sizeof(*stack));

	if (!stack)
		return pebs_no_memory();
	if (place.size == stack->depth && stack->depth < ARRAY_SIZE(stack->frames))
		stack->frames[stack->depth++] = address;
	return 0;
}

int pebs_replay_add(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	size_t count = replay->events.count;

	if (event->kind == PEBS_HEAP_SAMPLE && event->time <= replay->time)
		return 0;
	if (pebs_array_reserve(&replay->events, count + 1))
		return -ENOMEM;
	replay->is_unsorted |= count && replay->events.at[count - 1].time > event->time;
	replay->events.at[replay->events.count++] = *event;
	return 0;
}

static bool is_same_hit(const void *item, const void *key)
{
	const struct pebs_hit *a = item, *b = key;

	return a->pid == b->pid && a->allocated == b->allocated &&
	       a->allocation.start == b->allocation.start &&
	       a->allocation.size == b->allocation.size;
}

/* Readers look a frame up in the code of the sample's time, which may have replaced a library. */
static void take_stack(struct pebs_hit *hit, const struct pebs_heap_process *process,
		       const struct stack *stack)
{
	for (unsigned int i = 0; stack && i < stack->depth; i++) {
		const struct pebs_block *code =
			process->last_code > hit->allocated ?
				pebs_blocks_find(&process->code, stack->frames[i]) :
				NULL;
		bool is_gone = code && code->time > hit->allocated;

		hit->allocation.frames[hit->allocation.depth++] = is_gone ? 0 : stack->frames[i];
	}
}

static int add_hit(struct pebs_replay *replay, struct pebs_hit *hit, uint64_t hash)
{
	struct pebs_hit *copy;

	if (pebs_array_reserve(&replay->hits, replay->hits.count + 1))
		return -ENOMEM;
	copy = malloc(sizeof(*copy));
	if (!copy)
		return pebs_no_memory();
	*copy = *hit;
	replay->hits.at[replay->hits.count++] = copy;
	return pebs_hash_add(&replay->hit_by_block, hash, copy);
}

static int play_sample(struct pebs_replay *replay, const struct pebs_heap_event *sample)
{
	const struct pebs_heap_process *process = find_process(replay, sample->pid);
	const struct pebs_block *block =
		process ? pebs_blocks_find(&process->blocks, sample->address) : NULL;
	struct pebs_hit hit, *known;
	uint64_t hash;

	if (!block)
		return 0;
	hit = (struct pebs_hit){ sample->pid,
				 block->time,
				 sample->time,
				 { .allocator = block->allocator,
				   .start = block->start,
				   .size = block->size,
				   .until = sample->time } };
	hash = pebs_hash_number(block->time + sample->pid);
	known = pebs_hash_find(&replay->hit_by_block, hash, is_same_hit, &hit);
	if (known) {
		known->allocation.until = sample->time;
		return 0;
	}
	take_stack(&hit, process,
		   pebs_hash_find(&replay->stacks, pebs_hash_number(block->stack), NULL, NULL));
	return add_hit(replay, &hit, hash);
}

static int play_code(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	struct pebs_heap_process *process = find_process(replay, event->pid);
	const struct pebs_block code = {
		.start = event->address,
		.allocator = PEBS_BY_MMAP,
		.size = event->size,
		.time = event->time,
	};

	/* What comes before the first allocation can replace no frame. */
	if (!process)
		return 0;
	process->last_code = event->time;
	return pebs_blocks_add(&process->code, &code);
}

static int play_fork_or_end(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	struct pebs_heap_process *process = find_process(replay, event->pid), *parent;

	if (process) {
		pebs_hash_remove(&replay->processes, pebs_hash_number(event->pid), process);
		free_process(process);
	}
	parent = event->kind == PEBS_HEAP_FORK ? find_process(replay, event->address) : NULL;
	if (!parent)
		return 0;
	process = get_process(replay, event->pid);
	if (!process)
		return pebs_no_memory();
	process->last_code = parent->last_code;
	return pebs_blocks_copy(&process->blocks, &parent->blocks) ?:
		       pebs_blocks_copy(&process->code, &parent->code);
}

static int play_call(struct pebs_replay *replay, struct pebs_heap_process *process,
		     const struct pebs_call_queue *queue, const union pebs_heap_pair *event)
{
	unsigned int ring = queue - replay->calls.queues;
	uint64_t address = pebs_heap_address(event);
	unsigned int change = pebs_heap_change(event);

	if (change == PEBS_HEAP_FREE)
		return pebs_blocks_free(&process->blocks, address, ring);
	if (likely(change >= PEBS_HEAP_ALLOCATE)) {
		struct pebs_block block = {
			.start = address,
			.allocator = change - PEBS_HEAP_ALLOCATE,
			.size = event[1].size,
			.ring = ring,
			.stack = event[1].stack,
			.time = queue->time,
		};

		replay->allocations++;
		return process->gaps || !block.size ? 0 : pebs_blocks_add(&process->blocks, &block);
	}
	switch (change) {
	case PEBS_HEAP_UNMAP:
		return pebs_blocks_unmap(&process->blocks, address, event[1].size);
	case PEBS_HEAP_FRAME:
		return add_frame(replay, address, event[1]);
	case PEBS_HEAP_GAP_BEGINS:
		/* The thread may free any block unseen. */
		pebs_blocks_clear(&process->blocks);
		process->gaps++;
		return 0;
	default:
		process->gaps -= process->gaps > 0;
		return 0;
	}
}

/* Plays its next event, and perhaps more that come before @limit. */
static int play_queue(struct pebs_replay *replay, struct pebs_call_queue *queue, uint64_t limit)
{
	const union pebs_heap_pair *next = &queue->pairs.at[queue->at];
	const struct pebs_heap_clock *clock = &replay->calls.clock;
	struct pebs_call_batch *batch = &replay->batch;
	struct pebs_heap_process *process;
	int err = 0;

	if (pebs_heap_change(next) == PEBS_HEAP_OWNER) {
		queue->pid = pebs_heap_address(next);
		queue->at += pebs_heap_pairs(next);
		return 0;
	}
	process = get_process(replay, queue->pid);
	if (!process)
		return pebs_no_memory();
	pebs_call_batch_take(batch, queue, pebs_heap_clock_time(clock, limit));
	replay->allocations += batch->nr_dropped;
	for (size_t i = 0; i < batch->count && !err; i++) {
		pebs_call_queue_date(queue, clock, batch->events[i]);
		err = play_call(replay, process, queue, batch->events[i]);
	}
	return err;
}

static int play_calls_before(struct pebs_replay *replay, uint64_t time)
{
	for (;;) {
		uint64_t limit = time;
		struct pebs_call_queue *queue = pebs_calls_next(&replay->calls, &limit);
		int err = queue ? play_queue(replay, queue, limit) : 0;

		if (!queue || err)
			return err;
	}
}

static int play_event(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	int err = play_calls_before(replay, event->time);

	if (err)
		return err;
	switch (event->kind) {
	case PEBS_HEAP_SAMPLE:
		return play_sample(replay, event);
	case PEBS_HEAP_CODE:
		return play_code(replay, event);
	default:
		return play_fork_or_end(replay, event);
	}
}

static int compare_events(const void *a, const void *b)
{
	const struct pebs_heap_event *x = a, *y = b;

	return pebs_compare_numbers(x->time, y->time);
}

static void forget_hits(struct pebs_replay *replay)
{
	pebs_hash_clear(&replay->hit_by_block, NULL);
	while (replay->hits.count)
		free(replay->hits.at[--replay->hits.count]);
}

int pebs_replay_run(struct pebs_replay *replay, uint64_t time)
{
	struct pebs_heap_event *events = replay->events.at;
	size_t played = 0;
	int err = 0;

	forget_hits(replay);
	if (replay->is_unsorted)
		qsort(events, replay->events.count, sizeof(*events), compare_events);
	replay->is_unsorted = false;
	pebs_calls_begin(&replay->calls);
	while (!err && played < replay->events.count && events[played].time <= time)
		err = play_event(replay, &events[played++]);
	err = err ?: play_calls_before(replay, time);
	pebs_calls_end(&replay->calls);
	replay->events.count -= played;
	if (played)
		memmove(events, events + played, replay->events.count * sizeof(*events));
	replay->time = time;
	return err;
}

void pebs_replay_destroy(struct pebs_replay *replay)
{
	forget_hits(replay);
	pebs_hash_clear(&replay->processes, free_process);
	pebs_hash_clear(&replay->stacks, free);
	free(replay->hits.at);
	pebs_calls_destroy(&replay->calls);
	free(replay->events.at);
}
