// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A histogram's life, and its rows in order. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/abi.h"
#include "report/counting.h"
#include "report/needs.h"

#define RANK_FLAGS  (PEBS_HISTOGRAM_CHILDREN | PEBS_HISTOGRAM_BY_LATENCY)
#define KNOWN_FLAGS (PEBS_HISTOGRAM_RELATIVE | RANK_FLAGS)

static int open_decoder(struct pebs_histogram *histogram, struct pebs_stream *stream,
			const struct pebs_decoder_options *options)
{
	struct pebs_decoder_options ours;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	ours.size = sizeof(ours);
	ours.flags |= PEBS_DECODE_UNORDERED;
	if (histogram->rows.keys.any & PEBS_KEY_USES_LINE)
		ours.flags |= PEBS_DECODE_LINES;
	return err ?: pebs_decoder_open(&histogram->decoder, stream, &ours);
}

int pebs_histogram_open(struct pebs_histogram **histogram, struct pebs_stream *stream,
			const char *keys, const struct pebs_decoder_options *options)
{
	struct pebs_histogram *made = calloc(1, sizeof(*made));
	int err;

	*histogram = NULL;
	if (!made)
		return pebs_no_memory();
	err = pebs_keys_parse(&made->rows.keys, keys ?: "sym");
	made->rows.keeps_memory = made->rows.keys.any & PEBS_KEY_OF_MEMORY;
	err = err ?: open_decoder(made, stream, options);
	if (err) {
		pebs_histogram_close(made);
		return err;
	}
	made->shortcuts.decoder = made->decoder;
	made->shortcuts.rows = &made->rows;
	*histogram = made;
	return 0;
}

int pebs_histogram_configure(struct pebs_histogram *histogram,
			     const struct pebs_histogram_options *options)
{
	bool of_branches = histogram->rows.keys.any & PEBS_KEY_OF_BRANCH;
	struct pebs_histogram_options ours;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	if (err)
		return err;
	if (ours.flags & ~KNOWN_FLAGS)
		return pebs_fail(-EINVAL,
				 "a histogram's option is newer than libpebs " PEBS_VERSION);
	if ((ours.flags & RANK_FLAGS) == RANK_FLAGS)
		return pebs_fail(-EINVAL, "rows are ranked by children or by latency, not both");
	if (of_branches && (ours.callers_of || (ours.flags & RANK_FLAGS)))
		return pebs_fail(-EINVAL, "branches have no callers, children or latency");
	if (histogram->rows.count || histogram->shortcuts.subtotals.count)
		return pebs_fail(-EBUSY, "a histogram is configured before it is read");
	histogram->flags = ours.flags;
	histogram->callees.list = ours.callers_of;
	histogram->rows.keeps_ranks = ours.flags & RANK_FLAGS;
	if (ours.flags & PEBS_HISTOGRAM_BY_LATENCY)
		histogram->rows.keeps_memory = true;
	return 0;
}

int pebs_histogram_needs(const char *keys, uint64_t *sample_type)
{
	struct pebs_keys list;
	int err = pebs_keys_parse(&list, keys ?: "sym");

	*sample_type = 0;
	for (size_t i = 0; i < list.count; i++)
		*sample_type |= list.at[i]->needs;
	return err;
}

void pebs_histogram_close(struct pebs_histogram *histogram)
{
	if (!histogram)
		return;
	pebs_rows_free(&histogram->rows);
	free(histogram->sorted.at);
	free(histogram->snapshot.at);
	free(histogram->wholes.at);
	free(histogram->latencies.at);
	for (size_t i = 0; i < PEBS_MAX_KEYS; i++)
		free(histogram->long_text[i]);
	pebs_hash_clear(&histogram->callees.verdicts, NULL);
	pebs_shortcuts_free(&histogram->shortcuts);
	pebs_decoder_close(histogram->decoder);
	free(histogram);
}

static bool uses_stacks(const struct pebs_histogram *histogram)
{
	return histogram->callees.list || (histogram->flags & PEBS_HISTOGRAM_CHILDREN);
}

static int check_options(const struct pebs_histogram *histogram)
{
	const struct pebs_stream *stream = histogram->decoder->stream;

	if ((histogram->flags & PEBS_HISTOGRAM_BY_LATENCY) &&
	    !pebs_needs_are_met(stream, PERF_SAMPLE_WEIGHT_TYPE))
		return pebs_needs_explain("latency", PERF_SAMPLE_WEIGHT);
	if (uses_stacks(histogram) && !pebs_needs_are_met(stream, PERF_SAMPLE_CALLCHAIN))
		return pebs_needs_explain(histogram->callees.list ? "callers" : "children",
					  PERF_SAMPLE_CALLCHAIN);
	return 0;
}

/* A pipe has described its events only by its first sample. Returns 1 once that has come. */
static int check_keys(struct pebs_histogram *histogram)
{
	int result = pebs_decoder_advance(histogram->decoder);

	if (result <= 0)
		return result;
	histogram->checked_keys = true;
	return pebs_keys_check(&histogram->rows.keys, histogram->decoder->stream) ?:
		       check_options(histogram)					  ?:
										    1;
}

static struct pebs_row_sums sums_of(const struct pebs_histogram *histogram, size_t index)
{
	const struct pebs_rows *rows = &histogram->rows;
	struct pebs_sum sum = pebs_rows_at(rows, index)->sum;

	if (index < histogram->snapshot.count)
		return histogram->snapshot.at[index];
	return (struct pebs_row_sums){ sum, rows->keeps_ranks ? rows->ranks.at[index].sum : sum };
}

/* The rows of the last sort keep their sums while more is read. */
static int take_snapshot(struct pebs_histogram *histogram)
{
	if (pebs_array_reserve(&histogram->snapshot, histogram->sorted.count))
		return -ENOMEM;
	for (size_t i = histogram->snapshot.count; i < histogram->sorted.count; i++)
		histogram->snapshot.at[i] = sums_of(histogram, i);
	histogram->snapshot.count = histogram->sorted.count;
	return 0;
}

int pebs_histogram_read(struct pebs_histogram *histogram)
{
	const struct pebs_keys *keys = &histogram->rows.keys;
	unsigned int uses = keys->any | (uses_stacks(histogram) ? PEBS_KEY_USES_STACK : 0);
	int result = take_snapshot(histogram) ?: pebs_queue_fill(&histogram->decoder->queue);

	if (result <= 0)
		return result ?: pebs_shortcuts_settle(&histogram->shortcuts);
	if ((keys->all & PEBS_KEY_OF_PLACE) && uses == keys->any && !histogram->rows.keeps_ranks)
		return pebs_shortcuts_count(&histogram->shortcuts) ?: 1;
	result = histogram->checked_keys ? 1 : check_keys(histogram);
	if (result > 0)
		result = pebs_keys_each_sample(histogram->decoder, uses, pebs_counting_add,
					       histogram);
	return result ?: pebs_rows_flush(&histogram->rows) ?: 1;
}

static int add_up(struct pebs_histogram *histogram, struct pebs_histogram_totals *totals)
{
	const struct pebs_decoder *decoder = histogram->decoder;
	size_t nr_events = pebs_stream_events(decoder->stream);
	/* What is hidden is known only by its periods. */
	bool is_relative =
		(histogram->flags & (PEBS_HISTOGRAM_RELATIVE | PEBS_HISTOGRAM_BY_LATENCY)) ||
		(histogram->rows.keys.any & PEBS_KEY_OF_BRANCH);
	struct pebs_sum counted = { 0 };

	if (pebs_array_reserve(&histogram->wholes, nr_events))
		return -ENOMEM;
	histogram->whole = counted;
	for (size_t i = 0; i < nr_events; i++) {
		struct pebs_sum *whole = &histogram->wholes.at[i];

		*whole = pebs_rows_event_sum(&histogram->rows, i);
		pebs_sum_merge(&counted, whole);
		if (whole->samples)
			totals->event =
				totals->events++ ? NULL : decoder->stream->events.at[i]->name;
		if (i < decoder->hidden.count && !is_relative)
			pebs_sum_merge(whole, &decoder->hidden.at[i]);
		if (i < histogram->latencies.count)
			*whole = histogram->latencies.at[i];
		pebs_sum_merge(&histogram->whole, whole);
	}
	totals->samples = counted.samples;
	totals->period = counted.period;
	totals->percent = is_relative ? 100 : pebs_sum_percent(&counted, &histogram->whole);
	return 0;
}

int pebs_histogram_sort(struct pebs_histogram *histogram, struct pebs_histogram_totals *totals)
{
	int err = pebs_shortcuts_settle(&histogram->shortcuts);
	struct pebs_histogram_totals ours = {
		.nr_keys = histogram->rows.keys.count,
		.rows = histogram->rows.count,
		.lost = pebs_decoder_lost(histogram->decoder),
		.has_latency = histogram->rows.has_latency,
		.of_branches = !!(histogram->rows.keys.any & PEBS_KEY_OF_BRANCH),
		.left_out = histogram->decoder->left_out,
	};

	pebs_rows_trim(&histogram->rows);
	histogram->snapshot.count = 0;
	err = err ?: add_up(histogram, &ours);
	err = err ?: pebs_rows_sort(&histogram->rows, &histogram->sorted);
	for (size_t i = 0; i < histogram->rows.keys.count; i++)
		ours.key[i] = histogram->rows.keys.at[i]->name;
	return err ?: pebs_copy_out(totals, &ours, sizeof(ours));
}

static void describe_memory(const struct pebs_histogram *histogram,
			    const struct pebs_row_entry *entry, struct pebs_row *row)
{
	struct pebs_latency_summary latency = pebs_latency_summarize(entry->latency);
	bool is_key = histogram->rows.keys.any & PEBS_KEY_IS_VARIABLE;
	const struct pebs_row_origin *origin = &entry->origin;

	row->holder = origin->variable && !is_key ? origin->variable : origin->mapping;
	row->latency_mean = latency.mean;
	row->latency_p50 = latency.p50;
	row->latency_p99 = latency.p99;
	row->latency_max = latency.max;
}

/* Gives NULL for lack of memory. */
static const char *spell(struct pebs_histogram *histogram, size_t column,
			 const struct pebs_cell *cell)
{
	const struct pebs_key *key = histogram->rows.keys.at[column];
	char **text = &histogram->long_text[column];
	char suffix[32] = " (inlined)";

	if (cell->name && (key->flags & PEBS_KEY_HAS_OFFSET))
		snprintf(suffix, sizeof(suffix), "+0x%" PRIx64, cell->number);
	else if (!cell->name || cell->number != PEBS_CELL_INLINED)
		return pebs_keys_spell(histogram->text[column], key, cell,
				       histogram->decoder->stream);
	free(*text);
	if (asprintf(text, "%s%s", cell->name, suffix) < 0)
		*text = NULL;
	return *text;
}

static void describe_sums(const struct pebs_histogram *histogram,
			  const struct pebs_row_entry *entry, struct pebs_row *row)
{
	struct pebs_row_sums sums = sums_of(histogram, entry->index);
	const struct pebs_sum *whole = &histogram->whole;

	if (histogram->rows.keys.any & PEBS_KEY_IS_EVENT)
		whole = &histogram->wholes.at[entry->origin.event];
	row->samples = sums.sum.samples;
	row->period = sums.sum.period;
	row->percent = pebs_sum_percent(&sums.sum, whole);
	if (histogram->flags & PEBS_HISTOGRAM_BY_LATENCY) {
		row->latency_sum = sums.rank.period;
		row->percent = pebs_sum_percent(&sums.rank, whole);
	} else if (histogram->flags & PEBS_HISTOGRAM_CHILDREN) {
		row->children_samples = sums.rank.samples;
		row->children_period = sums.rank.period;
		row->children_percent = pebs_sum_percent(&sums.rank, whole);
	}
}

int pebs_histogram_row(struct pebs_histogram *histogram, uint64_t index, struct pebs_row *row)
{
	struct pebs_row ours = { 0 };
	struct pebs_row_entry entry;

	if (index >= histogram->sorted.count)
		return 0;
	pebs_rows_get(&histogram->rows, histogram->sorted.at[index].index, &entry);
	for (size_t i = 0; i < histogram->rows.keys.count; i++) {
		const struct pebs_key *key = histogram->rows.keys.at[i];

		ours.key[i] = spell(histogram, i, &entry.cell[i]);
		if (!ours.key[i])
			return pebs_no_memory();
		ours.unnamed |= (key->flags & PEBS_KEY_IS_SYMBOL) && !entry.cell[i].name;
	}
	ours.inlined = entry.origin.inlined;
	describe_sums(histogram, &entry, &ours);
	describe_memory(histogram, &entry, &ours);
	return pebs_copy_out(row, &ours, sizeof(ours)) ?: 1;
}
