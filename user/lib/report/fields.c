// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The table of fields, laid out as by perf script. A new one is a row and its function. */
#include "base/time.h"
#include "record/data-source.h"
#include "report/fields-record.h"
#include "report/names.h"
#include "report/needs.h"
#include "symbol/data.h"

#define COMM_WIDTH   16
#define ID_WIDTH     5
#define NUMBER_WIDTH 16
#define DATA_WIDTH   24
#define LEVEL_WIDTH  14

static void put_comm(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_name(&printer->text, line->comm, line->has_stack ? 0 : COMM_WIDTH);
	pebs_text_word(&printer->text, " ");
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

static void put_pid(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_id(&printer->text, line->sample->pid, ID_WIDTH);
	pebs_text_word(&printer->text, printer->flags & PEBS_FIELD_IS_TID ? "/" : " ");
}

static void put_tid(struct pebs_printer *printer, const struct pebs_line *line)
{
	struct pebs_text *text = &printer->text;
	size_t start = text->count;

	put_id(text, line->sample->tid, printer->flags & PEBS_FIELD_IS_PID ? 0 : ID_WIDTH);
	pebs_text_pad(text, ' ', text->count - start, ID_WIDTH);
	pebs_text_word(text, " ");
}

static void put_cpu(struct pebs_printer *printer, const struct pebs_line *line)
{
	struct pebs_text *text = &printer->text;

	if (!(line->sample->fields & PERF_SAMPLE_CPU)) {
		pebs_text_word(text, "[-01] ");
		return;
	}
	pebs_text_word(text, "[");
	pebs_text_decimal(text, line->sample->cpu, 3, '0');
	pebs_text_word(text, "] ");
}

/* Bare samples have less than their event promises. */
static bool has_cpu(const struct pebs_sample *first, const struct pebs_stream *stream,
		    bool is_asked)
{
	(void)is_asked;
	if (stream->events.count == 1)
		return first->fields & PERF_SAMPLE_CPU;
	return pebs_needs_are_met(stream, PERF_SAMPLE_CPU);
}

static void put_time(struct pebs_printer *printer, const struct pebs_line *line)
{
	struct pebs_text *text = &printer->text;

	pebs_text_decimal(text, line->sample->time / NSEC_PER_SEC, 5, ' ');
	pebs_text_word(text, ".");
	pebs_text_decimal(text, line->sample->time % NSEC_PER_SEC / 1000, 6, '0');
	pebs_text_word(text, ": ");
}

static bool has_time(const struct pebs_sample *first, const struct pebs_stream *stream,
		     bool is_asked)
{
	return (first->time || is_asked) && pebs_needs_are_met(stream, PERF_SAMPLE_TIME);
}

/* What folds stacks for a flame graph weighs them by it. */
static bool has_period(const struct pebs_sample *first, const struct pebs_stream *stream,
		       bool is_asked)
{
	(void)first;
	return is_asked || pebs_needs_are_met(stream, PERF_SAMPLE_CALLCHAIN);
}

static void put_period(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_decimal(&printer->text, line->sample->period, 10, ' ');
	pebs_text_word(&printer->text, " ");
}

const char *pebs_fields_event_name(struct pebs_printer *printer, uint32_t event)
{
	const struct pebs_stream *stream = printer->decoder->stream;

	while (printer->event_names.count < stream->events.count) {
		const char *name = stream->events.at[printer->event_names.count]->name;

		name = pebs_intern(&printer->decoder->machine.strings, name);
		if (!name || pebs_array_reserve(&printer->event_names, stream->events.count)) {
			printer->text.err = -ENOMEM;
			return pebs_printer_unknown(printer);
		}
		printer->event_names.at[printer->event_names.count++] = name;
		printer->event_width = MAX(printer->event_width, strlen(name));
	}
	return printer->event_names.at[event];
}

static void put_event(struct pebs_printer *printer, const struct pebs_line *line)
{
	const char *name = pebs_fields_event_name(printer, line->sample->event);

	pebs_text_name(&printer->text, name, printer->event_width);
	pebs_text_word(&printer->text, ": ");
}

static void put_addr(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_address(&printer->text, line->sample->addr);
}

static void put_data(struct pebs_printer *printer, const struct pebs_line *line)
{
	struct pebs_decoder *decoder = printer->decoder;
	struct pebs_text *text = &printer->text;
	uint64_t address = line->sample->addr;
	struct pebs_names names = { 0 };
	size_t start = text->count;

	if (address)
		text->err = pebs_data_name(&decoder->machine, decoder->task, address, &names);
	pebs_text_word(text, " ");
	pebs_text_name(text, names.variable ?: (names.mapping ?: pebs_printer_unknown(printer)), 0);
	if (names.variable)
		pebs_text_hex(text, "+0x", names.variable_offset);
	pebs_text_pad(text, ' ', text->count - start, DATA_WIDTH);
}

/* Prints what the key @name gives. Its first use finds the key, and leaves it in *@key. */
static void put_key(struct pebs_printer *printer, const struct pebs_line *line, const char *name,
		    const struct pebs_key **key)
{
	struct pebs_decoder *decoder = printer->decoder;
	struct pebs_text *text = &printer->text;
	char spelling[PEBS_CELL_TEXT];
	struct pebs_named_sample named;
	size_t start = text->count;
	struct pebs_keys keys;
	struct pebs_cell cell;

	if (!*key) {
		pebs_keys_parse(&keys, name);
		*key = keys.at[0];
	}
	text->err = pebs_keys_look_up(&named, decoder, line->sample, (*key)->flags);
	if (text->err)
		return;
	cell = (*key)->cell(&named);
	name = pebs_keys_spell(spelling, *key, &cell, decoder->stream);
	name = pebs_intern(&decoder->machine.strings, name);
	if (!name) {
		text->err = -ENOMEM;
		return;
	}
	pebs_text_word(text, " ");
	pebs_text_name(text, name, 0);
	pebs_text_pad(text, ' ', text->count - start, DATA_WIDTH);
}

static void put_alloc(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_key(printer, line, "alloc", &printer->alloc_key);
}

static void put_type(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_key(printer, line, "type", &printer->type_key);
}

static void put_field(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_key(printer, line, "field", &printer->field_key);
}

static void put_cacheline(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_word(&printer->text, " ");
	pebs_text_address(&printer->text, line->sample->addr / CACHE_LINE_BYTES * CACHE_LINE_BYTES);
}

static void put_data_src(struct pebs_printer *printer, const struct pebs_line *line)
{
	struct pebs_text *text = &printer->text;
	char source[PEBS_DATA_SOURCE_TEXT];

	pebs_data_source_spell(source, line->sample->data_src);
	printer->data_source_width = MAX(printer->data_source_width, strlen(source));
	pebs_text_address(text, line->sample->data_src);
	pebs_text_word(text, " ");
	pebs_text_word(text, source);
	pebs_text_pad(text, ' ', strlen(source), printer->data_source_width);
}

static void put_level(struct pebs_printer *printer, const struct pebs_line *line)
{
	const char *level = pebs_decoder_level(printer->decoder, line->sample->data_src);

	pebs_text_word(&printer->text, " ");
	if (level)
		pebs_text_name(&printer->text, level, LEVEL_WIDTH);
	else
		printer->text.err = -ENOMEM;
}

static void put_weight(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_decimal(&printer->text, line->sample->weight, NUMBER_WIDTH, ' ');
}

/* For a frame in user space, perf script gives the offset in the file in version 6.1. */
static void put_ip(struct pebs_printer *printer, const struct pebs_line *line)
{
	enum pebs_dso_kind kind = line->map->dso->key.kind;
	bool as_offset = line->is_frame && (kind == PEBS_DSO_FILE || kind == PEBS_DSO_VDSO);

	if (!line->is_frame)
		pebs_text_word(&printer->text, " ");
	pebs_text_address(&printer->text, line->ip + (as_offset ? line->map->to_offset : 0));
}

static void put_sym(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_word(&printer->text, " ");
	pebs_text_name(&printer->text, line->place->symbol ?: pebs_printer_unknown(printer), 0);
}

static void put_symoff(struct pebs_printer *printer, const struct pebs_line *line)
{
	if (line->place->symbol)
		pebs_text_hex(&printer->text, "+0x",
			      line->ip + line->map->to_offset - line->place->symbol_start);
}

/* In the default line, the offset stands in for a symbol that is not known. */
static void put_dso(struct pebs_printer *printer, const struct pebs_line *line)
{
	bool stands_in = !line->place->symbol && !line->is_frame &&
			 !(printer->asked_flags & PEBS_FIELD_IS_DSO);
	struct pebs_text *text = &printer->text;

	pebs_text_word(text, " (");
	pebs_text_name(text, line->map->dso->key.path, 0);
	if ((stands_in || (printer->flags & PEBS_FIELD_IS_DSOFF)) &&
	    pebs_map_has_offsets(line->map))
		pebs_text_hex(text, "+0x", line->ip + line->map->to_offset);
	pebs_text_word(text, ")");
}

static void put_phys_addr(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_address(&printer->text, line->sample->phys_addr);
}

static void put_data_page_size(struct pebs_printer *printer, const struct pebs_line *line)
{
	char size[PEBS_CELL_TEXT];

	pebs_keys_spell_page_size(size, line->sample->data_page_size);
	pebs_text_word(&printer->text, " ");
	pebs_text_word(&printer->text, size);
}

static void put_srcline(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_word(&printer->text, "\n  ");
	if (line->place->line)
		pebs_text_name(&printer->text, line->place->line, 0);
	else
		pebs_text_word(&printer->text, "??:0");
}

static void put_frame(struct pebs_printer *printer, struct pebs_line line,
		      const struct pebs_frame *frame)
{
	line.ip = frame->ip;
	line.map = frame->map;
	line.place = &frame->place;
	line.is_frame = true;
	pebs_text_word(&printer->text, "\t");
	for (const struct pebs_field **field = printer->fields; *field; field++)
		if (((*field)->flags & PEBS_FIELD_OF_CODE) &&
		    !(frame->is_inlined && ((*field)->flags & PEBS_FIELD_IS_DSO)))
			(*field)->put(printer, &line);
	pebs_text_word(&printer->text, frame->is_inlined ? " (inlined)\n" : "\n");
}

/* A line for each frame, in place of the sample's own code. */
static void put_callchain(struct pebs_printer *printer, const struct pebs_line *line)
{
	struct pebs_frame cut = { .map = &printer->decoder->machine.nowhere };
	const struct pebs_stack *stack = &printer->decoder->stack;
	struct pebs_text *text = &printer->text;

	if (!line->has_stack)
		return;
	text->err = pebs_stack_read(printer->decoder, line->sample);
	pebs_text_word(text, "\n");
	for (size_t i = 0; i < stack->count && pebs_text_room(text, 0); i++)
		put_frame(printer, *line, &stack->at[i]);
	if (text->err || !stack->is_cut)
		return;
	cut.place.symbol = pebs_intern(&printer->decoder->machine.strings, PEBS_STACK_CUT);
	put_frame(printer, *line, &cut);
}

#define DEFAULT PEBS_FIELD_DEFAULT
#define CODE	(PEBS_FIELD_DEFAULT | PEBS_FIELD_OF_CODE)
#define RECORD	PEBS_FIELD_USES_RECORD
#define TASK	PEBS_FIELD_USES_TASK
#define SYMBOL	PEBS_FIELD_USES_SYMBOL

const struct pebs_field pebs_fields[] = {
	{ "comm", PERF_SAMPLE_TID, DEFAULT, .put = put_comm },
	{ "pid", PERF_SAMPLE_TID, PEBS_FIELD_IS_PID, .put = put_pid },
	{ "tid", PERF_SAMPLE_TID, DEFAULT | PEBS_FIELD_IS_TID, .put = put_tid },
	{ "cpu", PERF_SAMPLE_CPU, DEFAULT, .put = put_cpu, .is_in = has_cpu },
	{ "time", PERF_SAMPLE_TIME, DEFAULT, .put = put_time, .is_in = has_time },
	{ "period", 0, DEFAULT, .put = put_period, .is_in = has_period },
	{ "event", 0, DEFAULT, .put = put_event },
	{ "addr", PERF_SAMPLE_ADDR, DEFAULT, .put = put_addr },
	{ "data", PERF_SAMPLE_ADDR, DEFAULT | TASK, .put = put_data },
	{ "alloc", PERF_SAMPLE_ADDR, TASK | PEBS_FIELD_USES_HEAP, .put = put_alloc },
	{ "type", PERF_SAMPLE_ADDR, TASK, .put = put_type },
	{ "field", PERF_SAMPLE_ADDR, TASK, .put = put_field },
	{ "cacheline", PERF_SAMPLE_ADDR, 0, .put = put_cacheline },
	{ "data_src", PERF_SAMPLE_DATA_SRC, 0, .put = put_data_src },
	{ "level", PERF_SAMPLE_DATA_SRC, DEFAULT, .put = put_level },
	{ "weight", PERF_SAMPLE_WEIGHT_TYPE, DEFAULT, .put = put_weight },
	{ "ip", 0, CODE, .put = put_ip },
	{ "sym", 0, CODE | SYMBOL, .put = put_sym },
	{ "symoff", 0, CODE, .put = put_symoff, .parent = "sym" },
	{ "dso", 0, CODE | PEBS_FIELD_IS_DSO, .put = put_dso },
	{ "dsoff", 0, PEBS_FIELD_IS_DSOFF, .parent = "dso" },
	{ "callchain", PERF_SAMPLE_CALLCHAIN, DEFAULT | RECORD | TASK | PEBS_FIELD_IS_STACK,
	  .put = put_callchain },
	{ "iregs", PERF_SAMPLE_REGS_INTR, DEFAULT | RECORD, .put = pebs_fields_put_iregs },
	{ "uregs", PERF_SAMPLE_REGS_USER, RECORD, .put = pebs_fields_put_uregs },
	{ "brstack", PERF_SAMPLE_BRANCH_STACK, DEFAULT | RECORD, .put = pebs_fields_put_brstack,
	  .is_in = pebs_fields_has_brstack },
	{ "brstacksym", PERF_SAMPLE_BRANCH_STACK, RECORD | TASK,
	  .put = pebs_fields_put_brstacksym },
	{ "phys_addr", PERF_SAMPLE_PHYS_ADDR, 0, .put = put_phys_addr },
	{ "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE, 0, .put = put_data_page_size },
	{ "tsc", PERF_SAMPLE_RAW, DEFAULT | RECORD, .put = pebs_fields_put_tsc,
	  .is_in = pebs_fields_has_tsc },
	{ "raw", PERF_SAMPLE_RAW, RECORD | PEBS_FIELD_USES_RAW_RECORD, .put = pebs_fields_put_raw,
	  .is_in = pebs_fields_has_raw },
	{ "srcline", 0, SYMBOL | PEBS_FIELD_USES_LINE | PEBS_FIELD_OF_CODE, .put = put_srcline },
};
const size_t pebs_fields_count = ARRAY_SIZE(pebs_fields);

_Static_assert(ARRAY_SIZE(pebs_fields) <= PEBS_MAX_FIELDS, "a set of fields is one word");

const char *pebs_fields_name(size_t index)
{
	return index < pebs_fields_count ? pebs_fields[index].name : NULL;
}
