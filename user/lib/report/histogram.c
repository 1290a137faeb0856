// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A histogram's life, and its rows in order. */
#include <stdlib.h>

#include "base/abi.h"
#include "report/shortcuts.h"

#define KNOWN_FLAGS PEBS_HISTOGRAM_RELATIVE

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
	made->rows.keeps_memory = made->rows.keys.any & PEBS_KEY_USES_MEMORY;
	err = err ?: pebs_memo_init(&made->shortcuts);
	err = err ?: open_decoder(made, stream, options);
	if (err) {
		pebs_histogram_close(made);
		return err;
	}
	*histogram = made;
	return 0;
}

int pebs_histogram_configure(struct pebs_histogram *histogram,
			     const struct pebs_histogram_options *options)
{
	struct pebs_histogram_options ours;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	if (err)
		return err;
	if (ours.flags & ~KNOWN_FLAGS)
		return pebs_fail(-EINVAL,
				 "a histogram's option is newer than libpebs " PEBS_VERSION);
	histogram->flags = ours.flags;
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
	free(histogram->wholes.at);
	pebs_memo_free(&histogram->shortcuts);
	pebs_decoder_close(histogram->decoder);
	free(histogram);
}

static int count_sample(void *rows, const struct pebs_named_sample *named)
{
	return pebs_rows_add(rows, named);
}

/* A pipe has described its events only by its first sample. Returns 1 once that has come. */
static int check_keys(struct pebs_histogram *histogram)
{
	int result = pebs_decoder_advance(histogram->decoder);

	if (result <= 0)
		return result;
	histogram->checked_keys = true;
	return pebs_keys_check(&histogram->rows.keys, histogram->decoder->stream) ?: 1;
}

int pebs_histogram_read(struct pebs_histogram *histogram)
{
	const struct pebs_keys *keys = &histogram->rows.keys;
	int result = pebs_queue_fill(&histogram->decoder->queue);

	if (result <= 0)
		return result;
	if (keys->all & PEBS_KEY_OF_PLACE)
		return pebs_shortcuts_count(histogram) ?: 1;
	result = histogram->checked_keys ? 1 : check_keys(histogram);
	if (result > 0)
		result = pebs_keys_each_sample(histogram->decoder, keys->any, count_sample,
					       &histogram->rows);
	return result ?: 1;
}

static int add_up(struct pebs_histogram *histogram, struct pebs_histogram_totals *totals)
{
	const struct pebs_decoder *decoder = histogram->decoder;
	size_t nr_events = pebs_stream_events(decoder->stream);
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
		if (i < decoder->hidden.count && !(histogram->flags & PEBS_HISTOGRAM_RELATIVE))
			pebs_sum_merge(whole, &decoder->hidden.at[i]);
		pebs_sum_merge(&histogram->whole, whole);
	}
	totals->samples = counted.samples;
	totals->period = counted.period;
	totals->percent = pebs_sum_percent(&counted, &histogram->whole);
	return 0;
}

int pebs_histogram_sort(struct pebs_histogram *histogram, struct pebs_histogram_totals *totals)
{
	struct pebs_histogram_totals ours = {
		.nr_keys = histogram->rows.keys.count,
		.rows = histogram->rows.entries.count,
		.lost = pebs_decoder_lost(histogram->decoder),
		.has_latency = histogram->rows.has_latency,
		.left_out = histogram->decoder->left_out,
	};
	int err = add_up(histogram, &ours) ?: pebs_rows_sort(&histogram->rows, &histogram->sorted);

	for (size_t i = 0; i < histogram->rows.keys.count; i++)
		ours.key[i] = histogram->rows.keys.at[i]->name;
	return err ?: pebs_copy_out(totals, &ours, sizeof(ours));
}

static void describe_memory(const struct pebs_histogram *histogram,
			    const struct pebs_row_memory *memory, struct pebs_row *row)
{
	const struct pebs_latency *latency = &memory->latency;
	bool is_key = histogram->rows.keys.any & PEBS_KEY_IS_VARIABLE;

	row->holder = memory->variable && !is_key ? memory->variable : memory->mapping;
	row->latency_mean = pebs_latency_mean(latency);
	row->latency_p50 = pebs_latency_percentile(latency, 50);
	row->latency_p99 = pebs_latency_percentile(latency, 99);
	row->latency_max = latency->max;
}

int pebs_histogram_row(struct pebs_histogram *histogram, uint64_t index, struct pebs_row *row)
{
	const struct pebs_sum *whole = &histogram->whole, *sum;
	const struct pebs_row_entry *entry;
	struct pebs_row ours = { 0 };

	if (index >= histogram->sorted.count)
		return 0;
	entry = histogram->sorted.at[index].entry;
	for (size_t i = 0; i < histogram->rows.keys.count; i++) {
		const struct pebs_key *key = histogram->rows.keys.at[i];

		ours.key[i] = pebs_keys_spell(histogram->text[i], key, &entry->cell[i],
					      histogram->decoder->stream);
		ours.unnamed |= (key->flags & PEBS_KEY_IS_SYMBOL) && !entry->cell[i].name;
	}
	if (histogram->rows.keys.any & PEBS_KEY_IS_EVENT)
		whole = &histogram->wholes.at[entry->event];
	sum = &histogram->sorted.at[index].sum;
	ours.samples = sum->samples;
	ours.period = sum->period;
	ours.percent = pebs_sum_percent(sum, whole);
	if (histogram->rows.memory.count)
		describe_memory(histogram, &histogram->rows.memory.at[entry->index], &ours);
	return pebs_copy_out(row, &ours, sizeof(ours)) ?: 1;
}
