// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps slices of time for each row, in bounded memory, and writes them in few bytes. */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "html/slices.h"

/* A number is written in base 32, lowest digit first. All digits but the last have MORE added. */
#define FIRST_DIGIT '?'
#define MORE	    32

static uint64_t slice_of(const struct pebs_slices *slices, uint64_t time)
{
	return time ? time | (BIT(slices->shift) - 1) : 0;
}

static void coarsen_row(struct pebs_slices *slices, struct pebs_slice_row *row)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < row->count; i++) {
		struct pebs_slice slice = row->at[i];

		slice.time = slice_of(slices, slice.time);
		if (kept && row->at[kept - 1].time == slice.time) {
			row->at[kept - 1].samples += slice.samples;
			row->at[kept - 1].period += slice.period;
		} else {
			row->at[kept++] = slice;
		}
	}
	slices->count -= row->count - kept;
	row->count = kept;
}

static void coarsen(struct pebs_slices *slices, unsigned int shift)
{
	slices->shift = shift;
	for (size_t i = 0; i < slices->rows.count; i++)
		coarsen_row(slices, &slices->rows.at[i]);
}

/* Most rows of a large table have a single slice, so room starts at one. */
static int insert(struct pebs_slice_row *row, uint32_t at, uint64_t time)
{
	if (row->count == row->capacity) {
		uint32_t capacity = 2 * row->capacity ?: 1;
		void *larger = reallocarray(row->at, capacity, sizeof(*row->at));

		if (!larger)
			return pebs_no_memory();
		row->at = larger;
		row->capacity = capacity;
	}
	memmove(&row->at[at + 1], &row->at[at], (row->count++ - at) * sizeof(*row->at));
	row->at[at] = (struct pebs_slice){ .time = time };
	return 0;
}

int pebs_slices_add(struct pebs_slices *slices, size_t index, uint64_t time, uint64_t period,
		    unsigned int min_shift)
{
	struct pebs_slice_row *row;
	uint32_t end;

	if (slices->count > slices->rows.count + PEBS_MAX_SLICES)
		min_shift = MIN(MAX(min_shift, slices->shift + 1), 63);
	if (unlikely(min_shift > slices->shift))
		coarsen(slices, min_shift);
	while (slices->rows.count <= index)
		if (!pebs_array_add(&slices->rows))
			return -ENOMEM;
	row = &slices->rows.at[index];
	time = slice_of(slices, time);
	/* Samples come nearly in order of time. */
	for (end = row->count; end && row->at[end - 1].time > time;)
		end--;
	if (!end || row->at[end - 1].time != time) {
		if (insert(row, end++, time))
			return -ENOMEM;
		slices->count++;
	}
	row->at[end - 1].samples++;
	row->at[end - 1].period += period;
	return 0;
}

void pebs_slices_sum(const struct pebs_slices *slices, size_t row, const struct pebs_axis *axis,
		     struct pebs_slices_sum *sum)
{
	for (uint32_t i = 0; row < slices->rows.count && i < slices->rows.at[row].count; i++) {
		const struct pebs_slice *slice = &slices->rows.at[row].at[i];
		unsigned int at = slice->time ? 1 + pebs_axis_index(axis, slice->time) : 0;

		sum->samples[at] += slice->samples;
		sum->period[at] += slice->period;
	}
}

void pebs_slices_write_number(FILE *out, uint64_t number)
{
	for (; number >= MORE; number /= MORE)
		fputc(FIRST_DIGIT + MORE + (int)(number % MORE), out);
	fputc(FIRST_DIGIT + (int)number, out);
}

/* Each slice starts with its distance from the one before, and a distance of 0 ends them. */
void pebs_slices_write(FILE *out, const struct pebs_slices_sum *sum, bool with_periods)
{
	for (unsigned int i = 0, previous_end = 0; i < ARRAY_SIZE(sum->samples); i++) {
		if (!sum->samples[i])
			continue;
		pebs_slices_write_number(out, i + 1 - previous_end);
		pebs_slices_write_number(out, sum->samples[i]);
		if (with_periods)
			pebs_slices_write_number(out, sum->period[i]);
		previous_end = i + 1;
	}
	pebs_slices_write_number(out, 0);
}

void pebs_slices_release(struct pebs_slices *slices)
{
	for (size_t i = 0; i < slices->rows.count; i++)
		free(slices->rows.at[i].at);
	free(slices->rows.at);
}
