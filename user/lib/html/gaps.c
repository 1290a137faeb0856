// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Adds up losses and pauses in bounded memory. */
#include <stdlib.h>

#include "base/util.h"
#include "html/gaps.h"

/* Opens a place at @index of an array that has room. */
#define make_way(array, index)                                  \
	memmove(&(array)->at[(index) + 1], &(array)->at[index], \
		((array)->count++ - (index)) * sizeof(*(array)->at))

static int compare_gaps(const struct pebs_gap *a, const struct pebs_gap *b)
{
	int order =
		pebs_compare_numbers(a->cpu, b->cpu) ?: pebs_compare_numbers(a->event, b->event);

	return order ?: a->is_pause - b->is_pause ?: pebs_compare_numbers(a->cause, b->cause);
}

/* Gives the place of @gap's row, and whether it is there. */
static bool find_row(const struct pebs_gaps *gaps, const struct pebs_gap *gap, size_t *at)
{
	*at = 0;
	for (size_t high = gaps->rows.count; *at < high;) {
		size_t middle = (*at + high) / 2;

		if (compare_gaps(&gaps->rows.at[middle].gap, gap) < 0)
			*at = middle + 1;
		else
			high = middle;
	}
	return *at < gaps->rows.count && !compare_gaps(&gaps->rows.at[*at].gap, gap);
}

static struct pebs_gap_row *row_for(struct pebs_gaps *gaps, struct pebs_gap gap)
{
	size_t at;

	if (gaps->rows.count >= PEBS_MAX_GAP_ROWS && !find_row(gaps, &gap, &at)) {
		gap.cpu = PEBS_UNKNOWN_CPU;
		gap.event = PEBS_ANY_EVENT;
	}
	if (find_row(gaps, &gap, &at))
		return &gaps->rows.at[at];
	if (pebs_array_reserve(&gaps->rows, gaps->rows.count + 1))
		return NULL;
	make_way(&gaps->rows, at);
	gap.start = gap.end = gap.lost = 0;
	gaps->rows.at[at] = (struct pebs_gap_row){ .gap = gap };
	return &gaps->rows.at[at];
}

static uint64_t distance_to_next(const struct pebs_span *span)
{
	return span[1].start - MIN(span->end, span[1].start);
}

static void join_nearest(struct pebs_gap_row *row)
{
	struct pebs_span *nearest = row->spans.at, *last = nearest + --row->spans.count;

	for (struct pebs_span *span = nearest; span < last; span++)
		if (distance_to_next(span) < distance_to_next(nearest))
			nearest = span;
	nearest->end = MAX(nearest->end, nearest[1].end);
	memmove(nearest + 1, nearest + 2, (last - nearest - 1) * sizeof(*nearest));
}

static int add_span(struct pebs_gap_row *row, struct pebs_span span)
{
	size_t at;

	if (row->spans.count == PEBS_MAX_GAP_SPANS)
		join_nearest(row);
	if (pebs_array_reserve(&row->spans, row->spans.count + 1))
		return -ENOMEM;
	for (at = row->spans.count; at && row->spans.at[at - 1].start > span.start;)
		at--;
	make_way(&row->spans, at);
	row->spans.at[at] = span;
	return 0;
}

int pebs_gaps_add(struct pebs_gaps *gaps, const struct pebs_gap *gap)
{
	struct pebs_span span = { gap->start, MAX(gap->start, gap->end) };
	struct pebs_gap_row *row = row_for(gaps, *gap);

	if (!row)
		return -ENOMEM;
	row->count++;
	row->gap.lost += gap->lost;
	if (gap->is_pause) {
		gaps->pauses++;
		row->paused_ns += span.end - span.start;
		row->has_open_end |= !gap->end;
	}
	return gap->start ? add_span(row, span) : 0;
}

void pebs_gaps_release(struct pebs_gaps *gaps)
{
	for (size_t i = 0; i < gaps->rows.count; i++)
		free(gaps->rows.at[i].spans.at);
	free(gaps->rows.at);
}
