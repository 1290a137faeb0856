// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples as lines of text, in the layout of perf script. */
#include <stdlib.h>

#include "base/abi.h"
#include "base/time.h"
#include "record/data-source.h"
#include "report/fields.h"
#include "symbol/data.h"
#include "symbol/decoder.h"

/* A pipe's capacity, and small enough to stay in the cache until it is written. */
#define CHUNK_SIZE (64U << 10)

#define COMM_WIDTH   16
#define ID_WIDTH     5
#define NUMBER_WIDTH 16
#define DATA_WIDTH   24
#define LEVEL_WIDTH  14

#define HEAD_FIELDS   (PEBS_FIELD(ADDR) - 1)
#define MEMORY_FIELDS (PEBS_FIELD(IP) - PEBS_FIELD(ADDR))
#define PLACE_FIELDS  (PEBS_FIELD(SYM) | PEBS_FIELD(SRCLINE))
#define WHOLE_FIELDS  (PEBS_HARDWARE_FIELDS | PEBS_FIELD(CALLCHAIN))

/* A sample, with what it needs of the tasks and maps of its time. */
struct taken {
	struct pebs_map map;
	const char *comm;
	struct pebs_sample sample;
};

struct pebs_lines {
	struct pebs_decoder *decoder;
	struct pebs_field_set set;
	bool has_chosen;
	uint64_t fields;
	bool is_starved; /* the decoder's queue must be filled */
	struct pebs_text text;
	struct taken taken[PEBS_LOOKAHEAD];

	PEBS_ARRAY(const char *) event_names; /* interned */
	size_t event_width, data_source_width;
};

int pebs_lines_open(struct pebs_lines **lines, struct pebs_stream *stream, const char *fields,
		    const struct pebs_decoder_options *options)
{
	struct pebs_lines *made = calloc(1, sizeof(*made));
	struct pebs_decoder_options ours;
	int err;

	*lines = NULL;
	if (!made)
		return pebs_no_memory();
	err = pebs_copy_in(&ours, sizeof(ours), options) ?: pebs_fields_parse(&made->set, fields);
	ours.size = sizeof(ours);
	if (made->set.asked & PEBS_FIELD(SRCLINE))
		ours.flags |= PEBS_DECODE_LINES;
	err = err ?: pebs_decoder_open(&made->decoder, stream, &ours);
	if (err) {
		free(made);
		return err;
	}
	*lines = made;
	return 0;
}

uint64_t pebs_lines_lost(const struct pebs_lines *lines)
{
	return pebs_decoder_lost(lines->decoder);
}

void pebs_lines_close(struct pebs_lines *lines)
{
	if (!lines)
		return;
	pebs_decoder_close(lines->decoder);
	free(lines->event_names.at);
	free(lines->text.at);
	free(lines);
}

static int put_event(struct pebs_lines *lines, uint32_t event)
{
	const struct pebs_stream *stream = lines->decoder->stream;

	while (lines->event_names.count < stream->events.count) {
		const char *name = stream->events.at[lines->event_names.count]->name;

		name = pebs_intern(&lines->decoder->machine.strings, name);
		if (!name || pebs_array_reserve(&lines->event_names, stream->events.count))
			return -ENOMEM;
		lines->event_names.at[lines->event_names.count++] = name;
		lines->event_width = MAX(lines->event_width, strlen(name));
	}
	pebs_text_name(&lines->text, lines->event_names.at[event], lines->event_width);
	pebs_text_word(&lines->text, ": ");
	return 0;
}

static void put_id(struct pebs_text *text, uint32_t id, size_t width)
{
	if (id == UINT32_MAX) {
		pebs_text_pad(text, ' ', strlen("-1"), width);
		pebs_text_word(text, "-1");
	} else {
		pebs_text_decimal(text, id, width, ' ');
	}
}

static void put_task(struct pebs_text *text, uint64_t fields, const struct pebs_sample *sample)
{
	put_id(text, fields & PEBS_FIELD(PID) ? sample->pid : sample->tid, ID_WIDTH);
	if ((fields & PEBS_FIELD(PID)) && (fields & PEBS_FIELD(TID))) {
		size_t start = text->count + 1;

		pebs_text_word(text, "/");
		put_id(text, sample->tid, 0);
		pebs_text_pad(text, ' ', text->count - start, ID_WIDTH);
	}
	pebs_text_word(text, " ");
}

static int put_head(struct pebs_lines *lines, const struct pebs_sample *sample, const char *comm)
{
	struct pebs_text *text = &lines->text;
	uint64_t fields = lines->fields;

	if (fields & PEBS_FIELD(COMM)) {
		pebs_text_name(text, comm, COMM_WIDTH);
		pebs_text_word(text, " ");
	}
	if (fields & (PEBS_FIELD(PID) | PEBS_FIELD(TID)))
		put_task(text, fields, sample);
	if (fields & PEBS_FIELD(CPU)) {
		pebs_text_word(text, "[");
		if (sample->fields & PERF_SAMPLE_CPU)
			pebs_text_decimal(text, sample->cpu, 3, '0');
		pebs_text_word(text, sample->fields & PERF_SAMPLE_CPU ? "] " : "-01] ");
	}
	if (fields & PEBS_FIELD(TIME)) {
		pebs_text_decimal(text, sample->time / NSEC_PER_SEC, 5, ' ');
		pebs_text_word(text, ".");
		pebs_text_decimal(text, sample->time % NSEC_PER_SEC / 1000, 6, '0');
		pebs_text_word(text, ": ");
	}
	if (fields & PEBS_FIELD(PERIOD)) {
		pebs_text_decimal(text, sample->period, 10, ' ');
		pebs_text_word(text, " ");
	}
	return fields & PEBS_FIELD(EVENT) ? put_event(lines, sample->event) : 0;
}

static int put_data(struct pebs_lines *lines, uint64_t address)
{
	struct pebs_decoder *decoder = lines->decoder;
	struct pebs_text *text = &lines->text;
	struct pebs_names names = { 0 };
	int err = address ? pebs_data_name(&decoder->machine, decoder->task, address, &names) : 0;
	size_t start = text->count;

	pebs_text_word(text, " ");
	pebs_text_name(text,
		       names.variable	     ?:
			       names.mapping ?:
					       decoder->machine.nowhere.dso->name,
		       0);
	if (names.variable)
		pebs_text_hex(text, "+0x", names.variable_offset);
	pebs_text_pad(text, ' ', text->count - start, DATA_WIDTH);
	return err;
}

static int put_memory(struct pebs_lines *lines, const struct pebs_sample *sample)
{
	struct pebs_text *text = &lines->text;
	char source[PEBS_DATA_SOURCE_TEXT];
	int err = 0;

	if (lines->fields & PEBS_FIELD(ADDR))
		pebs_text_address(text, sample->addr);
	if (lines->fields & PEBS_FIELD(DATA))
		err = put_data(lines, sample->addr);
	if (lines->fields & PEBS_FIELD(DATA_SRC)) {
		pebs_data_source_spell(source, sample->data_src);
		lines->data_source_width = MAX(lines->data_source_width, strlen(source));
		pebs_text_address(text, sample->data_src);
		pebs_text_word(text, " ");
		pebs_text_word(text, source);
		pebs_text_pad(text, ' ', strlen(source), lines->data_source_width);
	}
	if (lines->fields & PEBS_FIELD(LEVEL)) {
		const char *level = pebs_decoder_level(lines->decoder, sample->data_src);

		if (!level)
			return -ENOMEM;
		pebs_text_word(text, " ");
		pebs_text_name(text, level, LEVEL_WIDTH);
	}
	if (lines->fields & PEBS_FIELD(WEIGHT))
		pebs_text_decimal(text, sample->weight, NUMBER_WIDTH, ' ');
	return err;
}

/* Prints the fields from ip to dsoff, and gives the source line. */
static int put_code(struct pebs_lines *lines, const struct pebs_map *map, uint64_t ip,
		    const char **line)
{
	static const struct pebs_place no_place;
	struct pebs_decoder *decoder = lines->decoder;
	const struct pebs_place *place = &no_place;
	struct pebs_text *text = &lines->text;
	uint64_t fields = lines->fields, offset = ip + map->to_offset;

	if (fields & PLACE_FIELDS)
		place = pebs_decoder_place(decoder, map, ip);
	if (!place)
		return -ENOMEM;
	*line = place->line;
	if (fields & PEBS_FIELD(IP)) {
		pebs_text_word(text, " ");
		pebs_text_address(text, ip);
	}
	if (fields & PEBS_FIELD(SYM)) {
		pebs_text_word(text, " ");
		pebs_text_name(text, place->symbol ?: decoder->machine.nowhere.dso->name, 0);
		if (place->symbol && (fields & PEBS_FIELD(SYMOFF)))
			pebs_text_hex(text, "+0x", offset - place->symbol_start);
	}
	if (fields & PEBS_FIELD(DSO)) {
		bool stands_in = !place->symbol && (lines->set.optional & PEBS_FIELD(DSO));

		pebs_text_word(text, " (");
		pebs_text_name(text, map->dso->key.path, 0);
		if ((stands_in || (fields & PEBS_FIELD(DSOFF))) && pebs_map_has_offsets(map))
			pebs_text_hex(text, "+0x", offset);
		pebs_text_word(text, ")");
	}
	return 0;
}

static void put_source_line(struct pebs_text *text, const char *line)
{
	pebs_text_word(text, "\n  ");
	if (line)
		pebs_text_name(text, line, 0);
	else
		pebs_text_word(text, "??:0");
}

/* A line for each caller. Markers in the chain tell where kernel and user frames begin. */
static int put_callers(struct pebs_lines *lines, const struct pebs_sample *sample)
{
	uint16_t misc = sample->misc;
	bool is_first = true;
	const char *line;
	int err = 0;

	for (size_t i = 0; !err && i < sample->callchain_depth; i++) {
		uint64_t ip = sample->callchain[i];

		if (ip >= PERF_CONTEXT_MAX) {
			misc = ip == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL :
			       ip == PERF_CONTEXT_USER	 ? PERF_RECORD_MISC_USER :
							   PERF_RECORD_MISC_CPUMODE_UNKNOWN;
			continue;
		}
		if ((!is_first || ip != sample->ip) && pebs_text_room(&lines->text, 0)) {
			pebs_text_word(&lines->text, "\n\t");
			err = put_code(lines, pebs_decoder_map(lines->decoder, ip, misc), ip,
				       &line);
		}
		is_first = false;
	}
	return err;
}

static int put_line(struct pebs_lines *lines, const struct taken *taken)
{
	const struct pebs_sample *sample = &taken->sample;
	uint64_t fields = lines->fields;
	const char *line;
	int err = 0;

	if (!pebs_text_room(&lines->text, 0))
		return lines->text.err;
	if (fields & HEAD_FIELDS)
		err = put_head(lines, sample, taken->comm);
	if (!err && (fields & MEMORY_FIELDS))
		err = put_memory(lines, sample);
	err = err ?: put_code(lines, &taken->map, sample->ip, &line);
	if (err)
		return err;
	if (fields & PEBS_HARDWARE_FIELDS)
		pebs_text_hardware(&lines->text, fields, sample, lines->decoder->stream);
	if (fields & PEBS_FIELD(SRCLINE))
		put_source_line(&lines->text, line);
	if (fields & PEBS_FIELD(CALLCHAIN))
		err = put_callers(lines, sample);
	pebs_text_word(&lines->text, "\n");
	return err ?: lines->text.err;
}

/* Returns 1, 0 if the queue must be filled, or an error. */
static int take_sample(struct pebs_lines *lines, struct taken *taken, bool whole)
{
	struct pebs_decoder *decoder = lines->decoder;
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
	bool whole = !lines->has_chosen || (lines->fields & WHOLE_FIELDS);
	/* Those fields need the record or the task, which the next sample may take away. */
	size_t wanted = whole || (lines->fields & PEBS_FIELD(DATA)) ? 1 : PEBS_LOOKAHEAD, count = 0;
	int result = 1;

	while (count < wanted && (result = take_sample(lines, &lines->taken[count], whole)) > 0)
		count++;
	lines->is_starved = !result;
	result = MIN(result, 0);
	if (count && !lines->has_chosen) {
		result = pebs_fields_choose(&lines->set, lines->decoder->stream,
					    &lines->taken[0].sample, &lines->fields);
		lines->has_chosen = true;
	}
	for (size_t i = 0; !result && i < count; i++)
		result = put_line(lines, &lines->taken[i]);
	return result;
}

int pebs_lines_read(struct pebs_lines *lines, const char **text, size_t *bytes)
{
	int result = lines->is_starved ? pebs_queue_fill(&lines->decoder->queue) : 1;

	*text = "";
	*bytes = lines->text.count = 0;
	if (result <= 0)
		return result;
	do
		result = put_some_lines(lines);
	while (!result && !lines->is_starved && lines->text.count < CHUNK_SIZE);
	if (!result && lines->text.count) {
		*text = lines->text.at;
		*bytes = lines->text.count;
	}
	return result ?: 1;
}
