// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples as lines of text, in the layout of perf script. */
#include <stdlib.h>

#include "base/abi.h"
#include "report/field-set.h"

/* A pipe's capacity, and small enough to stay in the cache until it is written. */
#define CHUNK_SIZE (64U << 10)

/* A sample, with what it needs of the tasks and maps of its time. */
struct taken {
	struct pebs_map map;
	const char *comm;
	struct pebs_sample sample;
};

struct pebs_lines {
	struct pebs_printer printer;
	struct pebs_field_set set;
	bool has_chosen;
	bool is_starved; /* the decoder's queue must be filled */
	struct taken taken[PEBS_LOOKAHEAD];
};

int pebs_lines_needs(const char *fields, uint64_t *sample_type, uint32_t *capture_flags)
{
	struct pebs_field_set set;
	int err = pebs_field_set_parse(&set, fields);
	bool wants_record = pebs_field_set_flags(set.asked) & PEBS_FIELD_USES_RAW_RECORD;

	*sample_type = 0;
	for (size_t i = 0; i < pebs_fields_count; i++)
		if (set.asked & BIT(i))
			*sample_type |= pebs_fields[i].needs;
	*sample_type &= ~(uint64_t)PERF_SAMPLE_WEIGHT_STRUCT;
	*capture_flags = wants_record ? PEBS_CAPTURE_RAW_RECORD : 0;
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
	*lines = made;
	return 0;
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
	free(lines);
}

static int put_line(struct pebs_printer *printer, const struct taken *taken)
{
	struct pebs_line line = { &taken->sample, taken->comm, taken->sample.ip, &taken->map,
				  NULL };

	if (!pebs_text_room(&printer->text, 0) || !pebs_printer_find_place(printer, &line))
		return printer->text.err;
	for (const struct pebs_field **field = printer->fields; *field && !printer->text.err;
	     field++)
		(*field)->put(printer, &line);
	pebs_text_word(&printer->text, "\n");
	return printer->text.err;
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
	taken->comm = decoder->task->comm ?: pebs_decoder_comm(decoder);
	return taken->comm ? 1 : -ENOMEM;
}

static int put_some_lines(struct pebs_lines *lines)
{
	bool whole = !lines->has_chosen || (lines->printer.flags & PEBS_FIELD_USES_RECORD);
	/* Those fields need the record or the task, which the next sample may take away. */
	size_t wanted = whole || (lines->printer.flags & PEBS_FIELD_USES_TASK) ? 1 : PEBS_LOOKAHEAD,
	       count = 0;
	int result = 1;

	while (count < wanted && (result = take_sample(lines, &lines->taken[count], whole)) > 0)
		count++;
	lines->is_starved = !result;
	result = MIN(result, 0);
	if (count && !lines->has_chosen) {
		result = pebs_field_set_choose(&lines->set, &lines->taken[0].sample,
					       &lines->printer);
		lines->has_chosen = true;
	}
	for (size_t i = 0; !result && i < count; i++)
		result = put_line(&lines->printer, &lines->taken[i]);
	return result;
}

int pebs_lines_read(struct pebs_lines *lines, const char **text, size_t *bytes)
{
	int result = lines->is_starved ? pebs_queue_fill(&lines->printer.decoder->queue) : 1;

	*text = "";
	*bytes = lines->printer.text.count = 0;
	if (result <= 0)
		return result;
	do
		result = put_some_lines(lines);
	while (!result && !lines->is_starved && lines->printer.text.count < CHUNK_SIZE);
	if (!result && lines->printer.text.count) {
		*text = lines->printer.text.at;
		*bytes = lines->printer.text.count;
	}
	return result ?: 1;
}
