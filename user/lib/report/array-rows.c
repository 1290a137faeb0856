// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Copies words from samples to the rows of an array, and looks up no name. */
#include "report/array-rows.h"

#define ALL_BITS UINT64_MAX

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
	}
	rows->words.count = wanted;
	return 0;
}

/* It may write a few bytes past the row. */
static char *put_row(char *out, const struct pebs_array_word *word, size_t count,
		     const struct perf_event_header *record)
{
	for (const struct pebs_array_word *end = word + count; word != end; word++) {
		uint64_t value = *(const uint64_t *)((const char *)record + word->offset);

		value = (value >> word->shift & word->mask) | word->constant;
		memcpy(out, &value, sizeof(value));
		out += word->size;
	}
	return out;
}

int pebs_array_rows_put(struct pebs_array_rows *rows, const struct pebs_columns *columns,
			struct pebs_printer *printer, size_t limit)
{
	struct pebs_decoder *decoder = printer->decoder;
	struct pebs_text *text = &printer->text;
	int result = locate_all(rows, columns, decoder->stream), count = 0;
	char *out;

	if (result || rows->is_of_no_use)
		return result;
	if (!pebs_text_room(text, limit + columns->count * sizeof(uint64_t)))
		return text->err;
	for (out = text->at + text->count; out < text->at + limit; count++) {
		const struct pebs_stream_event *event;
		const struct perf_event_header *record;

		if (decoder->due.at == decoder->due.end) {
			result = pebs_decoder_advance(decoder);
			if (result <= 0)
				break;
		}
		record = (const void *)decoder->due.at;
		if (record->type != PERF_RECORD_SAMPLE)
			break;
		event = pebs_decoder_event(decoder, record);
		if (!event)
			return -EBADMSG;
		out = put_row(out, &rows->words.at[event->index * columns->count], columns->count,
			      record);
		decoder->due.at += record->size;
	}
	text->count = out - text->at;
	return result < 0 ? result : count;
}
