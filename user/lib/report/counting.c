// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts a sample by its branches, by its callers, or by its latency. */
#include "report/counting.h"
#include "symbol/stack.h"

/* As in perf, each branch counts as one, whatever the period of its sample. */
static int count_branches(struct pebs_histogram *histogram, struct pebs_named_sample named)
{
	struct pebs_sample sample = *named.sample;
	struct pebs_branch branch;
	struct pebs_place place;
	int result = 0;

	/* Naming the branches moves the decoder's places. */
	if (named.place) {
		place = *named.place;
		named.place = &place;
	}
	sample.period = 1;
	named.sample = &sample;
	named.branch = &branch;
	for (size_t i = 0; result >= 0 && i < sample.nr_branches; i++)
		result =
			pebs_stack_name_branch(histogram->decoder, &sample.branches[i], named.place, &branch) ?:
				pebs_rows_add_later(&histogram->rows, &named);
	return result;
}

/* Gives the index of the row that the sample would have at @frame, and with @adds counts it. */
static int row_at(struct pebs_rows *rows, struct pebs_named_sample named,
		  const struct pebs_frame *frame, bool adds)
{
	struct pebs_sample sample = *named.sample;

	sample.ip = frame->ip;
	named.sample = &sample;
	named.map = frame->map;
	named.place = &frame->place;
	named.is_inlined = frame->is_inlined;
	return adds ? pebs_rows_add(rows, &named) : pebs_rows_find(rows, &named);
}

/* Ranks the row of each frame from @first on. Recursion does not count a sample twice. */
static int count_children(struct pebs_rows *rows, const struct pebs_named_sample *named,
			  size_t first)
{
	for (size_t i = first; i < named->stack->count; i++) {
		int row = row_at(rows, *named, &named->stack->at[i], false);

		if (row < 0)
			return row;
		pebs_rows_rank(rows, row, named->sample->period);
	}
	return 0;
}

/* Finds the frame that called the innermost of the wanted functions. Gives 1, 0 or an error. */
static int find_caller(struct pebs_histogram *histogram, const struct pebs_stack *stack, size_t *at)
{
	const char *callee = NULL;

	for (*at = 0; *at < stack->count; ++*at) {
		const char *name = stack->at[*at].place.symbol;
		int result = callee ? 0 : pebs_filter_has_name(&histogram->callees, name);

		if (result < 0)
			return result;
		if (result)
			callee = name;
		else if (callee && name != callee)
			break;
	}
	return callee != NULL;
}

/* Gives the row of the caller, after setting *@at to its frame; -ENOENT if there is no callee. */
static int count_caller(struct pebs_histogram *histogram, const struct pebs_named_sample *named,
			size_t *at)
{
	struct pebs_frame missing = { .map = &histogram->decoder->machine.nowhere };
	const struct pebs_stack *stack = named->stack;
	int result = find_caller(histogram, stack, at);

	if (result <= 0)
		return result ?: pebs_decoder_hide(histogram->decoder, named->sample) ?: -ENOENT;
	missing.place.symbol = stack->is_cut ? PEBS_STACK_CUT : "[no caller]";
	return row_at(&histogram->rows, *named, *at < stack->count ? &stack->at[*at] : &missing,
		      true);
}

int pebs_counting_add(void *context, const struct pebs_named_sample *named)
{
	struct pebs_histogram *histogram = context;
	struct pebs_rows *rows = &histogram->rows;
	const struct pebs_sample *sample = named->sample;
	size_t first = 0;
	int row;

	if (rows->keys.any & PEBS_KEY_OF_BRANCH)
		return count_branches(histogram, *named);
	if (!histogram->callees.list && !rows->keeps_ranks)
		return pebs_rows_add_later(rows, named);
	row = histogram->callees.list ? count_caller(histogram, named, &first) :
					pebs_rows_add(rows, named);
	if (row < 0)
		return row == -ENOENT ? 0 : row;
	if (histogram->flags & PEBS_HISTOGRAM_BY_LATENCY) {
		pebs_rows_rank(rows, row, sample->weight);
		while (histogram->latencies.count <= sample->event)
			if (!pebs_array_add(&histogram->latencies))
				return -ENOMEM;
		pebs_sum_add(&histogram->latencies.at[sample->event], sample->weight);
	}
	if (!(histogram->flags & PEBS_HISTOGRAM_CHILDREN))
		return 0;
	pebs_rows_rank(rows, row, sample->period);
	return count_children(rows, named, first);
}
