// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Copies words from samples to the rows of an array, and looks up no name. */
#include "report/array-rows.h"

#define ALL_BITS UINT64_MAX
/* So many samples and their rows stay in the nearest cache. */
#define ROWS_AT_ONCE 128

static bool locate(struct pebs_array_word *word, const char *field,
		   const struct pebs_stream_event *event)
{
	const struct pebs_layout *layout = &event->layout;
	const struct {
		const char *field;
		struct pebs_array_word word;
	} known[] = {
		{ "pid", { layout->task, .mask = ALL_BITS } },
		{ "tid", { layout->task, .shift = 32, .mask = ALL_BITS } },
		{ "cpu", { layout->cpu, .mask = ALL_BITS, .constant = PEBS_UNKNOWN_CPU } },
		{ "time", { layout->time, .mask = ALL_BITS } },
		{ "period",
		  { layout->period, .mask = ALL_BITS, .constant = layout->default_period } },
		{ "event", { .constant = event->index } },
		{ "addr", { layout->addr, .mask = ALL_BITS } },
		{ "cacheline", { layout->addr, .mask = -(uint64_t)CACHE_LINE_BYTES } },
		{ "data_src", { layout->data_src, .mask = ALL_BITS } },
		{ "weight", { layout->weight, .mask = layout->weight_mask } },
		{ "ip", { layout->ip, .mask = ALL_BITS } },
		{ "phys_addr", { layout->phys_addr, .mask = ALL_BITS } },
		{ "data_page_size", { layout->data_page_size, .mask = ALL_BITS } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (strcmp(known[i].field, field) != 0)
			continue;
		*word = known[i].word;
		if (word->offset)
			word->constant = 0;
		else
			word->mask = 0;
		return !layout->needs_walk;
	}
	return false;
}

/* A stream can gain events as it goes. */
static int locate_all(struct pebs_array_rows *rows, const struct pebs_columns *columns,
		      const struct pebs_stream *stream)
{
	size_t wanted = stream->events.count * columns->count;

	if (pebs_array_reserve(&rows->words, wanted))
		return -ENOMEM;
	for (size_t i = rows->words.count; i < wanted; i++) {
		const struct pebs_column *column = &columns->at[i % columns->count];

		rows->is_of_no_use |= !locate(&rows->words.at[i], column->field->name,
					      stream->events.at[i / columns->count]);
		rows->words.at[i].size = pebs_column_size_in_array(column);
		rows->row_size += i < columns->count ? rows->words.at[i].size : 0;
	}
	rows->words.count = wanted;
	return 0;
}

/* Samples of one event and one size, in a row. */
struct alike {
	const struct pebs_stream_event *event;
	const char *at;
	size_t size, count;
};

static void extend(struct alike *samples, const struct pebs_decoder *decoder, size_t most)
{
	const char *at = samples->at + samples->size;

	for (; samples->count < most && at != decoder->due.end; at += samples->size) {
		const struct perf_event_header *record = (const void *)at;

		if (record->type != PERF_RECORD_SAMPLE || record->size != samples->size ||
		    pebs_stream_event_of(decoder->stream, record) != samples->event)
			break;
		samples->count++;
	}
}

/* A column at a time keeps @word in registers. */
static void put_column(char *out, size_t row_size, struct pebs_array_word word,
		       struct alike samples)
{
	for (; samples.count--; samples.at += samples.size, out += row_size) {
		uint64_t value = *(const uint64_t *)(samples.at + word.offset);

		value = (value >> word.shift & word.mask) | word.constant;
		if (word.size == sizeof(uint64_t))
			memcpy(out, &value, sizeof(uint64_t));
		else
			memcpy(out, &value, sizeof(uint32_t));
	}
}

/* Puts the first samples that are due, and gives their number or an error. */
static int put_rows(const struct pebs_array_rows *rows, size_t nr_columns,
		    struct pebs_printer *printer)
{
	struct pebs_decoder *decoder = printer->decoder;
	const struct perf_event_header *record = (const void *)decoder->due.at;
	struct alike samples = { pebs_decoder_event(decoder, record), decoder->due.at, record->size,
				 1 };
	const struct pebs_array_word *word;
	char *out;

	if (!samples.event)
		return -EBADMSG;
	extend(&samples, decoder, ROWS_AT_ONCE);
	if (!pebs_text_room(&printer->text, samples.count * rows->row_size))
		return printer->text.err;
	out = printer->text.at + printer->text.count;
	word = &rows->words.at[samples.event->index * nr_columns];
	for (size_t i = 0; i < nr_columns; out += word[i++].size)
		put_column(out, rows->row_size, word[i], samples);
	printer->text.count += samples.count * rows->row_size;
	decoder->due.at += samples.count * samples.size;
	return samples.count;
}

int pebs_array_rows_put(struct pebs_array_rows *rows, const struct pebs_columns *columns,
			struct pebs_printer *printer, size_t limit)
{
	struct pebs_decoder *decoder = printer->decoder;
	int result = locate_all(rows, columns, decoder->stream), count = 0;

	while (result >= 0 && !rows->is_of_no_use && printer->text.count < limit) {
		result = decoder->due.at == decoder->due.end ? pebs_decoder_advance(decoder) : 1;
		if (result <= 0 ||
		    ((const struct perf_event_header *)decoder->due.at)->type != PERF_RECORD_SAMPLE)
			break;
		result = put_rows(rows, columns->count, printer);
		count += result;
	}
	return result < 0 ? result : count;
}
