/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Counts by time and by one more number, in a fixed space, without knowing the ranges first. */
#ifndef PEBS_HTML_GRID_H
#define PEBS_HTML_GRID_H

#include <stdbool.h>
#include <stdint.h>

#define PEBS_GRID_COLUMNS 256

/*
 * A range of values in buckets of 2^@shift. The buckets start at multiples of their size, so
 * those of a finer axis fall whole into those of a coarser one.
 */
struct pebs_axis {
	uint64_t low, high; /* the extremes seen */
	unsigned int shift;
};

/* A bucket's cell is its number modulo the grid's size: a range can grow at either end. */
struct pebs_grid {
	struct pebs_axis time, value;
	unsigned int max_rows;
	bool has_range;
	uint64_t samples;
	uint32_t *cells;
};

static inline unsigned int pebs_axis_index(const struct pebs_axis *axis, uint64_t value)
{
	return (value >> axis->shift) - (axis->low >> axis->shift);
}

static inline unsigned int pebs_axis_buckets(const struct pebs_axis *axis)
{
	return pebs_axis_index(axis, axis->high) + 1;
}

/* The first value of a bucket. */
static inline uint64_t pebs_axis_value(const struct pebs_axis *axis, unsigned int index)
{
	return ((axis->low >> axis->shift) + index) << axis->shift;
}

/* @max_rows is a power of two, and a row spans at least 2^@min_shift values. */
int pebs_grid_init(struct pebs_grid *grid, unsigned int max_rows, unsigned int min_shift);
int pebs_grid_add(struct pebs_grid *grid, uint64_t time, uint64_t value);
/* Makes the ranges reach this point, and counts nothing. */
int pebs_grid_cover(struct pebs_grid *grid, uint64_t time, uint64_t value);

/* Gives a row's counts for the buckets of @time, which covers the grid's and is no finer. */
void pebs_grid_row(const struct pebs_grid *grid, unsigned int row, const struct pebs_axis *time,
		   uint64_t counts[PEBS_GRID_COLUMNS]);

void pebs_grid_release(struct pebs_grid *grid);

#endif
