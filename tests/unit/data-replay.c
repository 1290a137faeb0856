// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The replay of threads' calls and of samples, against a plain array of who owns each block. */
#include "capture/heap-replay.h"
#include "unit/support/recording.h"

#define BASE	0x7f0000000000
#define BLOCKS	16
#define THREADS 2
#define PID	7
#define STEPS	20000
#define STEP_NS 10
#define TICKS	3 /* in a nanosecond */

struct run {
	struct pebs_heap_ring rings[THREADS];
	struct pebs_replay replay;
	uint64_t ns, allocations;
	uint64_t born[BLOCKS]; /* 0 if it is free */
	uint64_t wanted[STEPS];
	size_t nr_wanted;
};

static struct run run;

static void start(bool counts_ticks)
{
	memset(&run, 0, sizeof(run));
	run.replay.calls.clock.counts_ticks = counts_ticks;
	run.ns = 1000;
	pebs_heap_clock_set(&run.replay.calls.clock,
			    (struct pebs_moment){ run.ns * TICKS, run.ns });
}

static void call(unsigned int thread, unsigned int change, uint64_t address, uint64_t size)
{
	struct pebs_heap_ring *ring = &run.rings[thread];
	union pebs_heap_pair *event = &ring->pairs[ring->head];

	run.ns += STEP_NS;
	event[0].what = pebs_heap_what(change, address);
	event[0].time = run.ns * (run.replay.calls.clock.counts_ticks ? TICKS : 1);
	event[1].size = size;
	ring->head += pebs_heap_pairs(event);
}

static void sample(uint64_t address)
{
	run.ns += STEP_NS;
	assert_ok(pebs_replay_add(&run.replay, &(struct pebs_heap_event){ .kind = PEBS_HEAP_SAMPLE,
									  .time = run.ns,
									  .address = address,
									  .pid = PID }));
}

static void play(void)
{
	run.ns += STEP_NS;
	for (size_t i = 0; i < THREADS; i++)
		assert_true(pebs_calls_take(&run.replay.calls, i, &run.rings[i], PID) >= 0);
	pebs_heap_clock_set(&run.replay.calls.clock,
			    (struct pebs_moment){ run.ns * TICKS, run.ns });
	assert_ok(pebs_replay_run(&run.replay, run.ns));
}

/* Two blocks share each place of a batch. */
static uint64_t address_of(size_t block)
{
	return BASE + block / 2 * 16 + block % 2 * 16 * PEBS_BATCH_PLACES;
}

/* Lists the birth of each block that a sample hits, in the order of the first hits. */
static void act(uint64_t steps_per_sample, uint64_t steps_per_turn)
{
	bool is_hit[BLOCKS] = { 0 };
	unsigned int thread = 0;

	for (size_t step = 0; step < STEPS; step++) {
		size_t block = random_below(BLOCKS);

		thread ^= !random_below(steps_per_turn);
		if (!random_below(steps_per_sample)) {
			sample(address_of(block));
			if (run.born[block] && !is_hit[block])
				run.wanted[run.nr_wanted++] = run.born[block];
			is_hit[block] = true;
		} else if (run.born[block]) {
			call(thread, PEBS_HEAP_FREE, address_of(block), 0);
			run.born[block] = 0;
		} else {
			call(thread, PEBS_HEAP_ALLOCATE + random_below(PEBS_BY_MMAP),
			     address_of(block), 16);
			run.born[block] = run.ns;
			run.allocations++;
			is_hit[block] = false;
		}
	}
}

static void test_each_sample_hits_the_block_of_its_time(void **state __attribute__((unused)))
{
	static const uint64_t steps[] = { 2, 30, 1000 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(steps) * ARRAY_SIZE(steps); i++) {
		start(i % 2);
		act(steps[i / 2 % ARRAY_SIZE(steps)], steps[i / 2 / ARRAY_SIZE(steps)]);
		play();
		assert_int_equal(run.replay.allocations, run.allocations);
		assert_int_equal(run.replay.hits.count, run.nr_wanted);
		for (size_t hit = 0; hit < run.nr_wanted; hit++)
			assert_in_range(run.replay.hits.at[hit]->allocated, run.wanted[hit] - 1,
					run.wanted[hit] + 1);
		pebs_replay_destroy(&run.replay);
	}
}

/* As where an allocator after ours hands out the start of a mapping. */
static void test_a_free_does_not_undo_a_mapping(void **state __attribute__((unused)))
{
	start(false);
	call(0, PEBS_HEAP_ALLOCATE + PEBS_BY_MMAP, BASE, PAGE_BYTES);
	call(0, PEBS_HEAP_FREE, BASE, 0);
	call(0, PEBS_HEAP_UNMAP, BASE + PAGE_BYTES, PAGE_BYTES);
	sample(BASE);
	play();
	assert_int_equal(run.replay.hits.count, 1);
	assert_int_equal(run.replay.hits.at[0]->allocation.allocator, PEBS_BY_MMAP);
	pebs_replay_destroy(&run.replay);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(test_each_sample_hits_the_block_of_its_time),
		recording_test(test_a_free_does_not_undo_a_mapping),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
