// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The values of fields, without the layout of perf script. */
#include "report/columns.h"
#include "report/fields-record.h"
#include "symbol/stack.h"

/* An array's header is padded to this, so that its data can be mapped. */
#define NPY_ALIGNMENT 64
/* It has one length whatever the number of rows. */
#define NPY_SHAPE_WIDTH 24

enum kind {
	ID,	 /* 32 bits, and -1 if not known */
	COUNT,	 /* 64 bits */
	ADDRESS, /* likewise, but in hex, and in JSON a string: its numbers have 53 bits */
	NAME,
	STACK,
};

struct pebs_field_value {
	const char *field;
	enum kind kind;
	uint64_t (*number)(const struct pebs_line *line);
	/* Gives an interned name, or NULL for an unknown one. */
	const char *(*name)(struct pebs_printer *printer, const struct pebs_line *line);
};

#define NUMBER_OF(field, value)                                  \
	static uint64_t field##_of(const struct pebs_line *line) \
	{                                                        \
		return value;                                    \
	}

/* clang-format off */
NUMBER_OF(pid, line->sample->pid)
NUMBER_OF(tid, line->sample->tid)
NUMBER_OF(cpu, line->sample->fields & PERF_SAMPLE_CPU ? line->sample->cpu : PEBS_UNKNOWN_CPU)
NUMBER_OF(time, line->sample->time)
NUMBER_OF(period, line->sample->period)
NUMBER_OF(event, line->sample->event)
NUMBER_OF(addr, line->sample->addr)
NUMBER_OF(cacheline, line->sample->addr / CACHE_LINE_BYTES * CACHE_LINE_BYTES)
NUMBER_OF(data_src, line->sample->data_src)
NUMBER_OF(weight, line->sample->weight)
NUMBER_OF(ip, line->ip)
NUMBER_OF(dsoff, line->ip + line->map->to_offset)
NUMBER_OF(symoff, line->place->symbol ? dsoff_of(line) - line->place->symbol_start : 0)
NUMBER_OF(phys_addr, line->sample->phys_addr)
NUMBER_OF(data_page_size, line->sample->data_page_size)
NUMBER_OF(tsc, pebs_fields_tsc(line->sample))
/* clang-format on */

static const char *comm_of(struct pebs_printer *printer, const struct pebs_line *line)
{
	(void)printer;
	return line->comm;
}

static const char *event_name_of(struct pebs_printer *printer, const struct pebs_line *line)
{
	return pebs_fields_event_name(printer, line->sample->event);
}

static const char *sym_of(struct pebs_printer *printer, const struct pebs_line *line)
{
	(void)printer;
	return line->place->symbol;
}

static const char *dso_of(struct pebs_printer *printer, const struct pebs_line *line)
{
	(void)printer;
	return line->map->dso->key.path;
}

static const char *srcline_of(struct pebs_printer *printer, const struct pebs_line *line)
{
	(void)printer;
	return line->place->line;
}

/* Any other field has its text for a value. An array takes those that have a number. */
static const struct pebs_field_value values[] = {
	{ "comm", NAME, .name = comm_of },
	{ "pid", ID, .number = pid_of },
	{ "tid", ID, .number = tid_of },
	{ "cpu", ID, .number = cpu_of },
	{ "time", COUNT, .number = time_of },
	{ "period", COUNT, .number = period_of },
	{ "event", NAME, .number = event_of, .name = event_name_of },
	{ "addr", ADDRESS, .number = addr_of },
	{ "cacheline", ADDRESS, .number = cacheline_of },
	{ "data_src", ADDRESS, .number = data_src_of },
	{ "weight", COUNT, .number = weight_of },
	{ "ip", ADDRESS, .number = ip_of },
	{ "sym", NAME, .name = sym_of },
	{ "symoff", ADDRESS, .number = symoff_of },
	{ "dso", NAME, .name = dso_of },
	{ "dsoff", ADDRESS, .number = dsoff_of },
	{ "callchain", .kind = STACK },
	{ "phys_addr", ADDRESS, .number = phys_addr_of },
	{ "data_page_size", COUNT, .number = data_page_size_of },
	{ "tsc", COUNT, .number = tsc_of },
	{ "srcline", NAME, .name = srcline_of },
};

int pebs_columns_choose(struct pebs_columns *columns, uint64_t chosen, uint64_t named)
{
	for (size_t i = 0; i < pebs_fields_count; i++) {
		struct pebs_column column = { .field = &pebs_fields[i] };

		/* An offset says little without the name, which an array cannot hold. */
		if (!(chosen & BIT(i)) || (columns->format == PEBS_LINES_NPY &&
					   column.field->parent && !(named & BIT(i))))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(values); j++)
			if (!strcmp(values[j].field, column.field->name))
				column.value = &values[j];
		if (columns->format != PEBS_LINES_NPY || (column.value && column.value->number))
			columns->at[columns->count++] = column;
		else if (named & BIT(i))
			pebs_warn("'%s' is no number, so the array lacks it", column.field->name);
	}
	return columns->count ? 0 : pebs_fail(-EINVAL, "there is no field to print");
}

size_t pebs_column_size_in_array(const struct pebs_column *column)
{
	enum kind kind = column->value->kind;

	return kind == COUNT || kind == ADDRESS ? sizeof(uint64_t) : sizeof(int32_t);
}

/* Version 1.0 of the format that numpy.lib.format describes. */
static void put_array_header(const struct pebs_columns *columns, struct pebs_text *text,
			     uint64_t rows)
{
	static const char magic[] = "\x93NUMPY\x01\x00";
	size_t start = text->count, length_at = start + sizeof(magic) - 1, shape_at;
	uint16_t length = 0;

	pebs_text_bytes(text, magic, sizeof(magic) - 1);
	text->count += sizeof(length);
	pebs_text_word(text, "{'descr': [");
	for (size_t i = 0; i < columns->count; i++) {
		bool is_wide = pebs_column_size_in_array(&columns->at[i]) == sizeof(uint64_t);

		pebs_text_word(text, "('");
		pebs_text_word(text, columns->at[i].field->name);
		pebs_text_word(text, is_wide ? "', '<u8'), " : "', '<i4'), ");
	}
	pebs_text_word(text, "], 'fortran_order': False, 'shape': (");
	shape_at = text->count;
	pebs_text_decimal(text, rows, 0, 0);
	pebs_text_word(text, ",)}");
	pebs_text_pad(text, ' ', text->count - shape_at, NPY_SHAPE_WIDTH);
	while ((text->count - start + 1) % NPY_ALIGNMENT)
		pebs_text_word(text, " ");
	pebs_text_word(text, "\n");
	length = text->count - length_at - sizeof(length);
	memcpy(text->at + length_at, &length, sizeof(length));
}

void pebs_columns_put_header(const struct pebs_columns *columns, struct pebs_printer *printer,
			     uint64_t rows)
{
	struct pebs_text *text = &printer->text;

	if (!pebs_text_room(text, 0))
		return;
	if (columns->format == PEBS_LINES_NPY)
		put_array_header(columns, text, rows);
	if (columns->format == PEBS_LINES_JSON)
		pebs_text_word(text, "[\n");
	for (size_t i = 0; columns->format == PEBS_LINES_TSV && i < columns->count; i++) {
		pebs_text_word(text, columns->at[i].field->name);
		pebs_text_word(text, i + 1 < columns->count ? "\t" : "\n");
	}
}

void pebs_columns_put_end(const struct pebs_columns *columns, struct pebs_printer *printer)
{
	if (columns->format == PEBS_LINES_JSON && pebs_text_room(&printer->text, 0))
		pebs_text_word(&printer->text, "]\n");
}

/* A reader of TSV would look for the quote that closes one at the start. */
static void put_safe(struct pebs_text *text, const char *safe, size_t length)
{
	bool has_quote = length && safe[0] == '"';

	if (!pebs_text_room(text, length))
		return;
	pebs_text_word(text, has_quote ? "\\x22" : "");
	pebs_text_bytes(text, safe + has_quote, length - has_quote);
}

static void put_json_string(struct pebs_text *text, const char *string)
{
	size_t room = 6 * strlen(string) + 1;

	if (!pebs_text_room(text, room))
		return;
	pebs_text_word(text, "\"");
	text->count += pebs_escape(text->at + text->count, room, string, PEBS_ESCAPE_JSON);
	pebs_text_word(text, "\"");
}

static void put_name(struct pebs_printer *printer, const char *name, bool is_json)
{
	size_t length;

	name = name ?: pebs_printer_unknown(printer);
	if (is_json) {
		put_json_string(&printer->text, name);
		return;
	}
	name = pebs_interned_safe(name, &length);
	put_safe(&printer->text, name, length);
}

/* The functions, innermost first. */
static void put_stack(struct pebs_printer *printer, const struct pebs_line *line, bool is_json)
{
	const struct pebs_stack *stack = &printer->decoder->stack;
	struct pebs_text *text = &printer->text;

	text->err = text->err ?: pebs_stack_read(printer->decoder, line->sample);
	pebs_text_word(text, is_json ? "[" : "");
	for (size_t i = 0; !text->err && i < stack->count; i++) {
		pebs_text_word(text, !i ? "" : is_json ? ", " : ";");
		put_name(printer, stack->at[i].place.symbol, is_json);
	}
	if (stack->is_cut)
		pebs_text_word(text, is_json ? ", \"" PEBS_STACK_CUT "\"" : ";" PEBS_STACK_CUT);
	pebs_text_word(text, is_json ? "]" : "");
}

/* What the field prints in a line, without the space around it. */
static void put_trimmed(struct pebs_columns *columns, struct pebs_printer *printer,
			const struct pebs_line *line, const struct pebs_field *field)
{
	struct pebs_text row = printer->text, *own = &columns->scratch;
	const char *start;

	printer->text = *own;
	printer->text.count = 0;
	if (pebs_text_room(&printer->text, 0))
		field->put(printer, line);
	*own = printer->text;
	printer->text = row;
	if (own->err) {
		printer->text.err = own->err;
		return;
	}
	while (own->count && own->at[own->count - 1] == ' ')
		own->count--;
	own->at[own->count] = 0;
	start = own->at + strspn(own->at, " ");
	if (columns->format == PEBS_LINES_JSON)
		put_json_string(&printer->text, start);
	else
		put_safe(&printer->text, start, strlen(start));
}

static void put_value(struct pebs_printer *printer, const struct pebs_line *line,
		      const struct pebs_field_value *value, bool is_json)
{
	uint64_t number = value->number ? value->number(line) : 0;
	struct pebs_text *text = &printer->text;

	if (value->kind == NAME) {
		put_name(printer, value->name(printer, line), is_json);
	} else if (value->kind == STACK) {
		put_stack(printer, line, is_json);
	} else if (value->kind == ADDRESS) {
		pebs_text_hex(text, is_json ? "\"0x" : "0x", number);
		pebs_text_word(text, is_json ? "\"" : "");
	} else if (value->kind == ID && number == UINT32_MAX) {
		pebs_text_word(text, "-1");
	} else {
		pebs_text_decimal(text, number, 0, 0);
	}
}

void pebs_columns_put_row(struct pebs_columns *columns, struct pebs_printer *printer,
			  const struct pebs_line *line, bool is_first)
{
	bool is_json = columns->format == PEBS_LINES_JSON;
	struct pebs_text *text = &printer->text;

	for (size_t i = 0; i < columns->count && !text->err; i++) {
		const struct pebs_column *column = &columns->at[i];

		if (columns->format == PEBS_LINES_NPY) {
			uint64_t number = column->value->number(line);

			pebs_text_bytes(text, (const char *)&number,
					pebs_column_size_in_array(column));
			continue;
		}
		if (is_json) {
			/* With its comma in front, a row is whole before the next has come. */
			pebs_text_word(text, i ? ", \"" : is_first ? " {\"" : ",{\"");
			pebs_text_word(text, column->field->name);
			pebs_text_word(text, "\": ");
		}
		if (column->value)
			put_value(printer, line, column->value, is_json);
		else
			put_trimmed(columns, printer, line, column->field);
		if (i + 1 == columns->count)
			pebs_text_word(text, is_json ? "}\n" : "\n");
		else if (!is_json)
			pebs_text_word(text, "\t");
	}
}
