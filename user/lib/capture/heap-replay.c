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
	pebs_blocks_clear(&((struct pebs_heap_process *)item)->blocks);
	free(item);
}

static int add_frame(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	struct stack *stack = get(&replay->stacks, event->stack, sizeof(*stack));

	if (!stack)
		return pebs_no_memory();
	if (event->size == stack->depth && stack->depth < ARRAY_SIZE(stack->frames))
		stack->frames[stack->depth++] = event->address;
	return 0;
}

int pebs_replay_add(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	struct pebs_heap_events *events =
		event->change < PEBS_HEAP_SAMPLE ? &replay->calls : &replay->samples;
	size_t count = events->list.count;

	if (event->change == PEBS_HEAP_FRAME)
		return add_frame(replay, event);
	if (event->change == PEBS_HEAP_SAMPLE && event->time <= replay->time)
		return 0;
	if (count == events->list.capacity && pebs_array_reserve(&events->list, count + 1))
		return -ENOMEM;
	events->is_unsorted |= count && events->list.at[count - 1].time > event->time;
	events->list.at[events->list.count++] = *event;
	return 0;
}

static bool is_same_hit(const void *item, const void *key)
{
	const struct pebs_hit *a = item, *b = key;

	return a->pid == b->pid && a->allocated == b->allocated &&
	       a->allocation.start == b->allocation.start &&
	       a->allocation.size == b->allocation.size;
}

static int add_hit(struct pebs_replay *replay, struct pebs_hit *hit, uint64_t hash, uint64_t id)
{
	const struct stack *stack =
		pebs_hash_find(&replay->stacks, pebs_hash_number(id), NULL, NULL);
	struct pebs_hit *copy;

	if (stack) {
		hit->allocation.depth = stack->depth;
		memcpy(hit->allocation.frames, stack->frames, sizeof(stack->frames));
	}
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
	if (!known)
		return add_hit(replay, &hit, hash, block->stack);
	known->allocation.until = sample->time;
	return 0;
}

static int play_fork_or_end(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	struct pebs_heap_process *process = find_process(replay, event->pid), *parent;

	if (process) {
		pebs_hash_remove(&replay->processes, pebs_hash_number(event->pid), process);
		free_process(process);
	}
	parent = event->change == PEBS_HEAP_FORK ? find_process(replay, event->address) : NULL;
	if (!parent)
		return 0;
	process = get_process(replay, event->pid);
	return process ? pebs_blocks_copy(&process->blocks, &parent->blocks) : pebs_no_memory();
}

static int play_call(struct pebs_replay *replay, const struct pebs_heap_event *event)
{
	struct pebs_heap_process *process = get_process(replay, event->pid);
	struct pebs_block block = { event->address, event->size, event->change - PEBS_HEAP_ALLOCATE,
				    event->stack, event->time };

	if (!process)
		return pebs_no_memory();
	switch (event->change) {
	case PEBS_HEAP_FREE:
		return pebs_blocks_free(&process->blocks, event->address);
	case PEBS_HEAP_UNMAP:
		return pebs_blocks_unmap(&process->blocks, event->address, event->size);
	case PEBS_HEAP_GAP_BEGINS:
		/* The thread may free any block unseen. */
		pebs_blocks_clear(&process->blocks);
		process->gaps++;
		return 0;
	case PEBS_HEAP_GAP_ENDS:
		process->gaps -= process->gaps > 0;
		return 0;
	default:
		replay->allocations++;
		return process->gaps || !block.size ? 0 : pebs_blocks_add(&process->blocks, &block);
	}
}

static int compare_events(const void *a, const void *b)
{
	const struct pebs_heap_event *x = a, *y = b;

	return pebs_compare_numbers(x->time, y->time);
}

/* Gives the number of events up to @time, which it moves to the front. */
static size_t sort(struct pebs_heap_events *events, uint64_t time)
{
	size_t count = events->list.count;

	if (events->is_unsorted)
		qsort(events->list.at, count, sizeof(*events->list.at), compare_events);
	events->is_unsorted = false;
	while (count && events->list.at[count - 1].time > time)
		count--;
	return count;
}

static void drop(struct pebs_heap_events *events, size_t count)
{
	events->list.count -= count;
	if (count)
		memmove(events->list.at, events->list.at + count,
			events->list.count * sizeof(*events->list.at));
}

static void forget_hits(struct pebs_replay *replay)
{
	pebs_hash_clear(&replay->hit_by_block, NULL);
	while (replay->hits.count)
		free(replay->hits.at[--replay->hits.count]);
}

int pebs_replay_run(struct pebs_replay *replay, uint64_t time)
{
	size_t nr_calls = sort(&replay->calls, time), nr_samples = sort(&replay->samples, time);
	const struct pebs_heap_event *calls = replay->calls.list.at;
	const struct pebs_heap_event *samples = replay->samples.list.at;
	size_t c = 0, s = 0;
	int err = 0;

	forget_hits(replay);
	while (!err && (c < nr_calls || s < nr_samples)) {
		if (s == nr_samples || (c < nr_calls && calls[c].time < samples[s].time))
			err = play_call(replay, &calls[c++]);
		else if (samples[s].change == PEBS_HEAP_SAMPLE)
			err = play_sample(replay, &samples[s++]);
		else
			err = play_fork_or_end(replay, &samples[s++]);
	}
	drop(&replay->calls, c);
	drop(&replay->samples, s);
	replay->time = time;
	return err;
}

void pebs_replay_destroy(struct pebs_replay *replay)
{
	forget_hits(replay);
	pebs_hash_clear(&replay->processes, free_process);
	pebs_hash_clear(&replay->stacks, free);
	free(replay->hits.at);
	free(replay->calls.list.at);
	free(replay->samples.list.at);
}
