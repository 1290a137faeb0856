// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The table of live allocations, against a plain array of who owns each unit of memory. */
#include "capture/heap-blocks.h"
#include "record/allocation.h"
#include "unit/support/recording.h"

#define BASE  0x7f0000000000
#define UNITS 4096

struct model {
	struct pebs_blocks blocks;
	uint64_t owner[UNITS]; /* the block's time, or 0 */
};

static void check(const struct model *model, uint64_t unit)
{
	for (size_t i = 0; i < UNITS; i++) {
		const struct pebs_block *block =
			pebs_blocks_find(&model->blocks, BASE + i * unit + random_below(unit));

		assert_int_equal(block ? block->time : 0, model->owner[i]);
	}
}

/* Frees the block at a random place, or allocates one there. */
static void change(struct model *model, uint64_t unit, uint64_t time)
{
	size_t at = random_below(UNITS), end = at + 1 + random_below(1 << random_below(9)), i;
	uint64_t old = model->owner[at];

	while (old && at && model->owner[at - 1] == old)
		at--;
	for (i = at; i < UNITS && model->owner[i] == old && (old || i < end); i++)
		model->owner[i] = old ? 0 : time;
	if (old)
		assert_ok(pebs_blocks_free(&model->blocks, BASE + at * unit, 0));
	else
		assert_ok(pebs_blocks_add(&model->blocks,
					  &(struct pebs_block){ .start = BASE + at * unit,
								.size = (i - at) * unit,
								.time = time }));
}

static void test_blocks_of_every_size_in_parent_and_child(void **state __attribute__((unused)))
{
	for (uint64_t unit = 8; unit < BIT(28); unit *= 32) {
		struct model parent = { 0 }, child = { 0 };
		uint64_t time = 1;

		while (time < 3000)
			change(&parent, unit, time++);
		memcpy(child.owner, parent.owner, sizeof(child.owner));
		assert_ok(pebs_blocks_copy(&child.blocks, &parent.blocks));
		for (; time < 4000; time++)
			change(time % 2 ? &parent : &child, unit, time);
		check(&parent, unit);
		pebs_blocks_clear(&parent.blocks);
		check(&child, unit);
		pebs_blocks_clear(&child.blocks);
	}
}

static void test_mappings_replace_and_cut_each_other(void **state __attribute__((unused)))
{
	struct model model = { 0 };

	for (uint64_t time = 1; time < 2000; time++) {
		size_t count = 1 + random_below(100), at = random_below(UNITS - count);
		struct pebs_block block = { .start = BASE + at * PAGE_BYTES,
					    .allocator = PEBS_BY_MMAP,
					    .size = count * PAGE_BYTES,
					    .time = time };
		bool maps = random_below(3);

		assert_ok(maps ? pebs_blocks_add(&model.blocks, &block) :
				 pebs_blocks_unmap(&model.blocks, block.start, block.size - 1));
		while (count--)
			model.owner[at + count] = maps ? time : 0;
		if (time % 200 == 0)
			check(&model, PAGE_BYTES);
	}
	pebs_blocks_clear(&model.blocks);
}

static void add(struct pebs_blocks *blocks, uint64_t start, uint64_t size, unsigned int ring,
		uint64_t time)
{
	const struct pebs_block block = {
		.start = start, .size = size, .ring = ring, .time = time
	};

	assert_ok(pebs_blocks_add(blocks, &block));
}

static void test_a_free_that_seems_late_leaves_no_old_block(void **state __attribute__((unused)))
{
	for (uint64_t old_size = 16; old_size < BIT(24); old_size *= 16)
		for (uint64_t size = 16; size < BIT(24); size *= 16) {
			struct pebs_blocks blocks = { 0 };

			add(&blocks, BASE, old_size, 0, 1);
			add(&blocks, BASE, size, 1, 2);
			assert_ok(pebs_blocks_free(&blocks, BASE, 0));
			assert_null(pebs_blocks_find(&blocks, BASE));
			pebs_blocks_clear(&blocks);
		}
}

static void test_a_block_hides_those_that_were_freed_unseen(void **state __attribute__((unused)))
{
	struct pebs_blocks blocks = { 0 };

	add(&blocks, BASE + 64, 16, 0, 1);
	add(&blocks, BASE, 256, 0, 2);
	for (uint64_t i = 1; i < UNITS; i++)
		add(&blocks, BASE + i * 256, 256, 0, 2 + i);
	for (uint64_t i = 0; i < 256; i++)
		assert_int_equal(pebs_blocks_find(&blocks, BASE + i)->time, 2);
	pebs_blocks_clear(&blocks);
}

static void test_a_free_takes_the_newest_block_at_its_address(void **state __attribute__((unused)))
{
	for (uint64_t old_size = 16; old_size < BIT(24); old_size *= 16)
		for (uint64_t size = 16; size < BIT(24); size *= 16) {
			struct pebs_blocks blocks = { 0 };
			const struct pebs_block *left;

			add(&blocks, BASE, old_size, 0, 1);
			add(&blocks, BASE, size, 0, 2);
			assert_ok(pebs_blocks_free(&blocks, BASE, 0));
			left = pebs_blocks_find(&blocks, BASE);
			assert_int_not_equal(left ? left->time : 0, 2);
			pebs_blocks_clear(&blocks);
		}
}

static void test_blocks_may_lie_eight_bytes_apart(void **state __attribute__((unused)))
{
	struct pebs_blocks blocks = { 0 };

	for (uint64_t i = 0; i < 2 * UNITS; i++)
		add(&blocks, BASE + i % UNITS * 8, 8, 0, i);
	for (uint64_t i = 0; i < UNITS; i += 2)
		assert_ok(pebs_blocks_free(&blocks, BASE + i * 8, 0));
	for (uint64_t i = 0; i < UNITS; i++) {
		const struct pebs_block *block = pebs_blocks_find(&blocks, BASE + i * 8 + 7);

		assert_int_equal(block ? block->time : 0, i % 2 ? UNITS + i : 0);
	}
	pebs_blocks_clear(&blocks);
}

static void test_a_heap_that_moves_on_leaves_few_cells(void **state __attribute__((unused)))
{
	struct pebs_blocks blocks = { 0 };

	add(&blocks, BASE, 16, 0, 1);
	for (uint64_t i = 1; i < 100000; i++) {
		add(&blocks, BASE + i * PAGE_BYTES, 16, 0, 1 + i);
		assert_ok(pebs_blocks_free(&blocks, BASE + i * PAGE_BYTES, 0));
		assert_in_range(blocks.levels[0].cells.count, 1, 200);
	}
	assert_non_null(pebs_blocks_find(&blocks, BASE));
	pebs_blocks_clear(&blocks);
}

static void test_a_heap_that_shrinks_leaves_few_cells(void **state __attribute__((unused)))
{
	struct pebs_blocks blocks = { 0 }, child = { 0 };

	for (uint64_t i = 0; i < 100000; i++)
		add(&blocks, BASE + i * PAGE_BYTES, 16, 0, 1 + i);
	for (uint64_t i = 1; i < 100000; i++)
		assert_ok(pebs_blocks_free(&blocks, BASE + i * PAGE_BYTES, 0));
	assert_in_range(blocks.levels[0].cells.count, 1, 200);
	assert_in_range(blocks.levels[0].cells.size, 1, 1024);
	assert_ok(pebs_blocks_copy(&child, &blocks));
	pebs_blocks_clear(&blocks);
	assert_int_equal(child.levels[0].cells.count, 1);
	assert_non_null(pebs_blocks_find(&child, BASE));
	pebs_blocks_clear(&child);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(test_blocks_of_every_size_in_parent_and_child),
		recording_test(test_a_free_that_seems_late_leaves_no_old_block),
		recording_test(test_a_block_hides_those_that_were_freed_unseen),
		recording_test(test_a_free_takes_the_newest_block_at_its_address),
		recording_test(test_blocks_may_lie_eight_bytes_apart),
		recording_test(test_a_heap_that_moves_on_leaves_few_cells),
		recording_test(test_a_heap_that_shrinks_leaves_few_cells),
		recording_test(test_mappings_replace_and_cut_each_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
