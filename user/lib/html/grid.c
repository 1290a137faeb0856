// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A grid whose cells double in size whenever the values outgrow it. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "html/grid.h"

int pebs_grid_init(struct pebs_grid *grid, unsigned int max_rows, unsigned int min_shift)
{
	*grid = (struct pebs_grid){ .max_rows = max_rows, .value.shift = min_shift };
	grid->cells = calloc(max_rows, PEBS_GRID_COLUMNS * sizeof(*grid->cells));
	return grid->cells ? 0 : pebs_no_memory();
}

static uint32_t *cell_at(const struct pebs_grid *grid, uint64_t time, uint64_t value)
{
	size_t row = (value >> grid->value.shift) & (grid->max_rows - 1);

	return &grid->cells[row * PEBS_GRID_COLUMNS +
			    (time >> grid->time.shift) % PEBS_GRID_COLUMNS];
}

static void add_saturating(uint32_t *cell, uint32_t count)
{
	if (__builtin_add_overflow(*cell, count, cell))
		*cell = UINT32_MAX;
}

static struct pebs_axis stretch(struct pebs_axis axis, uint64_t value, unsigned int max_buckets)
{
	axis.low = MIN(axis.low, value);
	axis.high = MAX(axis.high, value);
	while ((axis.high >> axis.shift) - (axis.low >> axis.shift) >= max_buckets)
		axis.shift++;
	return axis;
}

/* Moves the counts of @old into new cells for @grid's coarser axes. */
static int coarsen(struct pebs_grid *grid, const struct pebs_grid *old)
{
	grid->cells = calloc(grid->max_rows, PEBS_GRID_COLUMNS * sizeof(*grid->cells));
	if (!grid->cells) {
		*grid = *old;
		return pebs_no_memory();
	}
	for (unsigned int row = 0; row < pebs_axis_buckets(&old->value); row++) {
		uint64_t value = pebs_axis_value(&old->value, row);

		for (unsigned int column = 0; column < pebs_axis_buckets(&old->time); column++) {
			uint64_t time = pebs_axis_value(&old->time, column);

			add_saturating(cell_at(grid, time, value), *cell_at(old, time, value));
		}
	}
	free(old->cells);
	return 0;
}

int pebs_grid_cover(struct pebs_grid *grid, uint64_t time, uint64_t value)
{
	struct pebs_grid old;

	if (!grid->has_range) {
		grid->has_range = true;
		grid->time.low = grid->time.high = time;
		grid->value.low = grid->value.high = value;
	}
	old = *grid;
	grid->time = stretch(old.time, time, PEBS_GRID_COLUMNS);
	grid->value = stretch(old.value, value, grid->max_rows);
	if (unlikely(grid->time.shift != old.time.shift || grid->value.shift != old.value.shift))
		return coarsen(grid, &old);
	return 0;
}

int pebs_grid_add(struct pebs_grid *grid, uint64_t time, uint64_t value)
{
	int err = pebs_grid_cover(grid, time, value);

	if (err)
		return err;
	add_saturating(cell_at(grid, time, value), 1);
	grid->samples++;
	return 0;
}

void pebs_grid_row(const struct pebs_grid *grid, unsigned int row, const struct pebs_axis *time,
		   uint64_t counts[PEBS_GRID_COLUMNS])
{
	uint64_t value = pebs_axis_value(&grid->value, row);

	memset(counts, 0, PEBS_GRID_COLUMNS * sizeof(*counts));
	for (unsigned int column = 0; column < pebs_axis_buckets(&grid->time); column++) {
		uint64_t start = pebs_axis_value(&grid->time, column);

		counts[pebs_axis_index(time, start)] += *cell_at(grid, start, value);
	}
}

void pebs_grid_release(struct pebs_grid *grid)
{
	free(grid->cells);
	grid->cells = NULL;
}
