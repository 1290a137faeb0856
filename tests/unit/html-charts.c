// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The grids behind the report's charts count exactly, in whatever order the samples come. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "html/gaps.h"
#include "html/regions.h"
#include "html/slices.h"

#define ROWS   16
#define POINTS 5000

struct point {
	uint64_t time, value;
};

/* Holds the grid, seen through an axis coarser by @extra_shift, against a plain count. */
static void check_grid(const struct point *points, size_t count, unsigned int extra_shift)
{
	uint64_t expected[ROWS][PEBS_GRID_COLUMNS] = {}, row[PEBS_GRID_COLUMNS];
	struct pebs_grid grid;
	struct pebs_axis time;

	assert_int_equal(pebs_grid_init(&grid, ROWS, 0), 0);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(pebs_grid_add(&grid, points[i].time, points[i].value), 0);
	assert_in_range(pebs_axis_buckets(&grid.time), PEBS_GRID_COLUMNS / 2, PEBS_GRID_COLUMNS);
	assert_in_range(pebs_axis_buckets(&grid.value), ROWS / 2, ROWS);

	time = grid.time;
	time.shift += extra_shift;
	for (size_t i = 0; i < count; i++)
		expected[pebs_axis_index(&grid.value, points[i].value)]
			[pebs_axis_index(&time, points[i].time)]++;
	for (unsigned int i = 0; i < pebs_axis_buckets(&grid.value); i++) {
		pebs_grid_row(&grid, i, &time, row);
		assert_memory_equal(row, expected[i], sizeof(row));
	}
	pebs_grid_release(&grid);
}

static void ranges_grow_at_both_ends(void **state)
{
	static struct point points[POINTS];

	(void)state;
	for (long i = 0; i < POINTS; i++) {
		points[i].time = 1000000007 + random() % (2 * i * i + 1) - i * i;
		points[i].value = 0x7f0000001234 + random() % (200 * i + 1) - 100 * i;
	}
	check_grid(points, POINTS, 0);
	check_grid(points, POINTS, 2);
}

static void ranges_reach_the_extremes(void **state)
{
	static const struct point points[] = { { 5, UINT64_MAX }, { UINT64_MAX, 9 }, { 0, 0 } };

	(void)state;
	check_grid(points, 3, 0);
}

static void add_load(struct pebs_regions *regions, const char *mapping, uint64_t start)
{
	static struct pebs_dso dso = { .name = "program" };
	static const struct pebs_map map = { .dso = &dso };
	static const struct pebs_place place = { .symbol = "main" };
	struct pebs_sample sample = { .fields = PERF_SAMPLE_TIME, .pid = 1, .addr = start };
	struct pebs_named_sample named = { .sample = &sample, .map = &map, .place = &place };

	named.names = (struct pebs_names){ .mapping = mapping, .mapping_start = start };
	assert_int_equal(pebs_regions_add(regions, &named), 0);
}

static void a_late_busy_mapping_finds_room(void **state)
{
	static struct pebs_regions regions;
	static const char busy[] = "busy";
	uint64_t counted = 0;

	(void)state;
	for (uint64_t i = 1; i <= 10 * PEBS_MAX_REGIONS; i++)
		add_load(&regions, "quiet", i << 12);
	for (int i = 0; i < 10000; i++)
		add_load(&regions, busy, 1ULL << 40);
	for (unsigned int i = 0; i < regions.count; i++)
		if (regions.at[i]->key.mapping == busy)
			counted += regions.at[i]->grid.samples;
	assert_in_range(counted, 9800, 10000);
	pebs_regions_release(&regions);
}

static void a_growing_stack_is_one_mapping(void **state)
{
	static struct pebs_regions regions;
	static const char stack[] = "[stack]";

	(void)state;
	add_load(&regions, stack, 0x7ffc2000);
	add_load(&regions, stack, 0x7ffc1000);
	assert_int_equal(regions.count, 1);
	pebs_regions_release(&regions);
}

static void slices_stay_exact_as_they_grow_longer(void **state)
{
	static struct pebs_slices_sum expected, sum;
	const uint64_t rows = 20000, samples = 2ULL * PEBS_MAX_SLICES;
	struct pebs_axis axis = { .low = 1000, .high = 1000 + samples + 99, .shift = 18 };
	struct pebs_slices slices = {};

	(void)state;
	for (uint64_t i = 0; i < samples; i++) {
		uint64_t row = random() % rows, time = i % 7 ? axis.low + i + random() % 100 : 0;
		unsigned int at = time ? 1 + pebs_axis_index(&axis, time) : 0;

		assert_int_equal(pebs_slices_add(&slices, row, time, i, 0), 0);
		expected.samples[at] += row % 2;
		expected.period[at] += row % 2 * i;
	}
	assert_in_range(slices.count, rows, rows + PEBS_MAX_SLICES + 1);
	assert_in_range(slices.shift, 1, axis.shift);
	for (uint64_t row = 1; row < rows; row += 2)
		pebs_slices_sum(&slices, row, &axis, &sum);
	assert_memory_equal(&sum, &expected, sizeof(sum));
	pebs_slices_release(&slices);
}

static void many_pauses_keep_their_total_and_their_bursts_apart(void **state)
{
	struct pebs_gaps gaps = {};
	const struct pebs_gap_row *row;

	(void)state;
	for (uint64_t i = 0; i < 10000; i++) {
		struct pebs_gap gap = { .is_pause = true, .start = 1 + i % 2 * 1000000 + 10 * i };

		gap.end = gap.start + 3;
		assert_int_equal(pebs_gaps_add(&gaps, &gap), 0);
	}
	row = gaps.rows.at;
	assert_int_equal(row->paused_ns, 30000);
	assert_int_equal(row->spans.count, PEBS_MAX_GAP_SPANS);
	assert_int_equal(row->spans.at[0].start, 1);
	assert_int_equal(row->spans.at[row->spans.count - 1].end, 1099994);
	for (size_t i = 0; i < row->spans.count; i++)
		assert_true(row->spans.at[i].end < 100000 || row->spans.at[i].start > 1000000);
	pebs_gaps_release(&gaps);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_grow_at_both_ends),
		cmocka_unit_test(ranges_reach_the_extremes),
		cmocka_unit_test(a_late_busy_mapping_finds_room),
		cmocka_unit_test(a_growing_stack_is_one_mapping),
		cmocka_unit_test(slices_stay_exact_as_they_grow_longer),
		cmocka_unit_test(many_pauses_keep_their_total_and_their_bursts_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
