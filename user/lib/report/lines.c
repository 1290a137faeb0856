// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples as lines of text, in the layout of perf script; or as columns. */
#include <stdlib.h>
#include <unistd.h>

#include "base/abi.h"
#include "base/io.h"
#include "report/array-rows.h"

/* A pipe's capacity, and small enough to stay in the cache until it is written. */
#define CHUNK_SIZE (64U << 10)
/* An array costs little but its writing, and a file system is quicker with large pieces. */
#define ARRAY_CHUNK_SIZE (1U << 20)
/* See PEBS_LINES_CAN_REWIND. */
#define REWIND 2

/* A sample, with what it needs of the tasks and maps of its time. */
struct taken {
	struct pebs_map map;
	const char *comm;
	struct pebs_sample sample;
};

struct pebs_lines {
	struct pebs_printer printer;
	struct pebs_field_set set;
	struct pebs_columns columns;
	struct pebs_array_rows array_rows;
	uint64_t samples;
	/* An array's header has its length, so its rows wait here until the end. -1 if unused. */
	int spool;
	bool has_chosen, has_ended;
	bool is_starved; /* the decoder's queue must be filled */
	struct taken taken[PEBS_LOOKAHEAD];
};

int pebs_lines_needs(const char *fields, uint64_t *sample_type, uint32_t *capture_flags)
{
	struct pebs_field_set set;
	int err = pebs_field_set_parse(&set, fields);
	unsigned int uses = pebs_field_set_flags(set.asked);

	*sample_type = 0;
	for (size_t i = 0; i < pebs_fields_count; i++)
		if (set.asked & BIT(i))
			*sample_type |= pebs_fields[i].needs;
	*sample_type &= ~(uint64_t)PERF_SAMPLE_WEIGHT_STRUCT;
	*capture_flags = (uses & PEBS_FIELD_USES_RAW_RECORD ? PEBS_CAPTURE_RAW_RECORD : 0) |
			 (uses & PEBS_FIELD_USES_HEAP ? PEBS_CAPTURE_HEAP : 0);
	return err;
}

int pebs_lines_open(struct pebs_lines **lines, struct pebs_stream *stream, const char *fields,
		    const struct pebs_decoder_options *options)
{
	struct pebs_lines *made = calloc(1, sizeof(*made));
	struct pebs_decoder_options ours;
	int err;

	*lines = NULL;
	if (!made)
		return pebs_no_memory();
	err = pebs_copy_in(&ours, sizeof(ours), options) ?:
							   pebs_field_set_parse(&made->set, fields);
	ours.size = sizeof(ours);
	if (pebs_field_set_flags(made->set.asked) & PEBS_FIELD_USES_LINE)
		ours.flags |= PEBS_DECODE_LINES;
	err = err ?: pebs_decoder_open(&made->printer.decoder, stream, &ours);
	if (err) {
		free(made);
		return err;
	}
	made->spool = -1;
	*lines = made;
	return 0;
}

int pebs_lines_configure(struct pebs_lines *lines, const struct pebs_lines_options *options)
{
	struct pebs_field_set *set = &lines->set;
	struct pebs_lines_options ours;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	if (err)
		return err;
	if (ours.format > PEBS_LINES_NPY ||
	    (ours.flags & ~(PEBS_LINES_AS_PERF | PEBS_LINES_CAN_REWIND)))
		return pebs_fail(-EINVAL, "an option of lines is newer than libpebs " PEBS_VERSION);
	if (lines->has_chosen || lines->spool >= 0)
		return pebs_fail(-EBUSY, "lines are configured once, before they are read");
	lines->columns.format = ours.format;
	if (ours.format != PEBS_LINES_TEXT) {
		/* A column of its own shows a stack. */
		set->offered = 0;
		pebs_field_set_offer(set, "pid", false);
	} else if (ours.flags & PEBS_LINES_AS_PERF) {
		pebs_field_set_offer(set, "dso", false);
		if (pebs_field_set_has(set, "ip"))
			pebs_field_set_offer(set, "callchain", true);
	}
	if (ours.format != PEBS_LINES_TEXT || (ours.flags & PEBS_LINES_AS_PERF))
		pebs_field_set_offer(set, "period", false);
	if (ours.format != PEBS_LINES_NPY || (ours.flags & PEBS_LINES_CAN_REWIND))
		return 0;
	lines->spool = pebs_open_temporary("the array");
	return MIN(lines->spool, 0);
}

uint64_t pebs_lines_samples(const struct pebs_lines *lines)
{
	return lines->samples;
}

uint64_t pebs_lines_lost(const struct pebs_lines *lines)
{
	return pebs_decoder_lost(lines->printer.decoder);
}

void pebs_lines_close(struct pebs_lines *lines)
{
	if (!lines)
		return;
	pebs_decoder_close(lines->printer.decoder);
	free(lines->printer.event_names.at);
	free(lines->printer.text.at);
	free(lines->columns.scratch.at);
	free(lines->array_rows.words.at);
	if (lines->spool >= 0)
		close(lines->spool);
	free(lines);
}

static void put_line(struct pebs_printer *printer, struct pebs_line *line)
{
	const struct pebs_stream *stream = printer->decoder->stream;
	unsigned int skipped;

	line->has_stack = (printer->flags & PEBS_FIELD_IS_STACK) &&
			  pebs_stack_is_in(&stream->events.at[line->sample->event]->attr);
	skipped = line->has_stack ? PEBS_FIELD_OF_CODE : 0;
	for (const struct pebs_field **field = printer->fields; *field && !printer->text.err;
	     field++)
		if (!((*field)->flags & skipped))
			(*field)->put(printer, line);
	pebs_text_word(&printer->text, "\n");
}

static int put_sample(struct pebs_lines *lines, const struct taken *taken)
{
	struct pebs_printer *printer = &lines->printer;
	struct pebs_place place = { 0 };
	struct pebs_line line = { &taken->sample, taken->comm, taken->sample.ip, &taken->map,
				  .place = &place };

	if (!pebs_text_room(&printer->text, 0))
		return printer->text.err;
	if (printer->flags & PEBS_FIELD_USES_SYMBOL) {
		const struct pebs_place *found =
			pebs_decoder_place(printer->decoder, line.map, line.ip);

		if (!found)
			return -ENOMEM;
		/* Naming its callers or branches may move the decoder's own. */
		place = *found;
	}
	if (lines->columns.format == PEBS_LINES_TEXT)
		put_line(printer, &line);
	else
		pebs_columns_put_row(&lines->columns, printer, &line, !lines->samples);
	lines->samples++;
	return printer->text.err;
}

static int choose_fields(struct pebs_lines *lines, const struct pebs_sample *first)
{
	bool extends_name = false;
	uint64_t chosen;
	int err = pebs_field_set_choose(&lines->set, first, &lines->printer, &chosen);

	lines->has_chosen = true;
	if (err || lines->columns.format == PEBS_LINES_TEXT)
		return err;
	err = pebs_columns_choose(&lines->columns, chosen, lines->set.named);
	/* Of an array's fields, only one that extends a name needs that looked up. */
	for (size_t i = 0; i < lines->columns.count; i++)
		extends_name |= lines->columns.at[i].field->parent != NULL;
	if (lines->columns.format == PEBS_LINES_NPY && !extends_name)
		lines->printer.flags &= ~PEBS_FIELD_USES_SYMBOL;
	if (!err && lines->spool < 0)
		pebs_columns_put_header(&lines->columns, &lines->printer, 0);
	return err ?: lines->printer.text.err;
}

/* Returns 1, 0 if the queue must be filled, or an error. */
static int take_sample(struct pebs_lines *lines, struct taken *taken, bool whole)
{
	struct pebs_decoder *decoder = lines->printer.decoder;
	struct pebs_sample *sample = &taken->sample;
	int result = pebs_decoder_step(decoder, sample, whole);

	if (result <= 0)
		return result;
	result = pebs_decoder_enter(decoder, sample->pid, sample->tid);
	if (result)
		return result;
	taken->map = *pebs_decoder_map(decoder, sample->ip, sample->misc);
	pebs_memo_prefetch(&decoder->memo, taken->map.dso->number,
			   sample->ip + taken->map.to_offset);
	taken->comm = pebs_decoder_comm(decoder, sample->misc);
	return taken->comm ? 1 : -ENOMEM;
}

static int put_some_lines(struct pebs_lines *lines)
{
	bool whole = !lines->has_chosen || (lines->printer.flags & PEBS_FIELD_USES_RECORD);
	/* Those fields need the record or the task, which the next sample may take away. */
	size_t wanted = whole || (lines->printer.flags & PEBS_FIELD_USES_TASK) ? 1 : PEBS_LOOKAHEAD,
	       count = 0;
	int result = 1;

	if (lines->has_chosen && lines->columns.format == PEBS_LINES_NPY) {
		int rows = pebs_array_rows_put(&lines->array_rows, &lines->columns, &lines->printer,
					       ARRAY_CHUNK_SIZE);

		lines->samples += MAX(rows, 0);
		lines->is_starved = false;
		if (rows)
			return MIN(rows, 0);
	}
	while (count < wanted && (result = take_sample(lines, &lines->taken[count], whole)) > 0)
		count++;
	lines->is_starved = !result;
	result = MIN(result, 0);
	if (count && !lines->has_chosen)
		result = choose_fields(lines, &lines->taken[0].sample);
	for (size_t i = 0; !result && i < count; i++)
		result = put_sample(lines, &lines->taken[i]);
	return result;
}

/* These give 1, 0 if there is no more to put, or an error. */

static int put_end(struct pebs_lines *lines)
{
	/* Columns have a heading even without a sample. */
	static const struct pebs_sample none = { .fields = PERF_SAMPLE_CPU, .time = 1 };
	int err = 0;

	lines->has_ended = true;
	if (lines->columns.format == PEBS_LINES_TEXT)
		return 0;
	if (!lines->has_chosen)
		err = choose_fields(lines, &none);
	if (err)
		return err;
	if (lines->columns.format != PEBS_LINES_NPY) {
		pebs_columns_put_end(&lines->columns, &lines->printer);
		return lines->printer.text.err ?: 1;
	}
	lines->printer.text.count = 0;
	pebs_columns_put_header(&lines->columns, &lines->printer, lines->samples);
	if (lines->spool >= 0)
		lseek(lines->spool, 0, SEEK_SET);
	return lines->printer.text.err ?: lines->spool >= 0 ? 1 : REWIND;
}

static int put_spooled(struct pebs_lines *lines)
{
	struct pebs_text *text = &lines->printer.text;
	ssize_t size;

	if (lines->spool < 0 || !pebs_text_room(text, CHUNK_SIZE))
		return text->err;
	size = pebs_read_full(lines->spool, text->at, CHUNK_SIZE);
	if (size < 0)
		return pebs_fail(size, "cannot read the array back: %s", strerror((int)-size));
	text->count = size;
	return size > 0;
}

static int put_chunk(struct pebs_lines *lines)
{
	int result = lines->is_starved ? pebs_queue_fill(&lines->printer.decoder->queue) : 1;
	struct pebs_text *text = &lines->printer.text;

	if (result <= 0)
		return result ?: put_end(lines);
	do
		result = put_some_lines(lines);
	while (!result && !lines->is_starved && text->count < CHUNK_SIZE);
	if (result || lines->spool < 0)
		return result ?: 1;
	result = pebs_write_full(lines->spool, text->at, text->count);
	text->count = 0;
	if (!result)
		return 1;
	return pebs_fail(result, "cannot keep the array in %s: %s; set TMPDIR",
			 pebs_temporary_folder(), strerror(-result));
}

int pebs_lines_read(struct pebs_lines *lines, const char **text, size_t *bytes)
{
	int result;

	lines->printer.text.count = 0;
	result = lines->has_ended ? put_spooled(lines) : put_chunk(lines);
	*bytes = result > 0 ? lines->printer.text.count : 0;
	*text = *bytes ? lines->printer.text.at : "";
	return result;
}
