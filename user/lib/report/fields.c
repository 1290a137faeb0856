// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The table of fields, laid out as by perf script. A new field is one row there, and its function.
 */
#include "base/time.h"
#include "record/data-source.h"
#include "report/fields.h"
#include "report/names.h"
#include "report/needs.h"
#include "symbol/data.h"

#define COMM_WIDTH   16
#define ID_WIDTH     5
#define NUMBER_WIDTH 16
#define DATA_WIDTH   24
#define LEVEL_WIDTH  14

#define FIRST_XMM   32 /* each takes two bits of a mask of registers */
#define BRANCH_TEXT 80
/* pebs_sample.raw starts after the struct's size field. */
#define RAW_OFFSET(member) (offsetof(struct simple_pebs_raw, member) - sizeof(uint32_t))

static const char *unknown(const struct pebs_printer *printer)
{
	return printer->decoder->machine.nowhere.dso->name;
}

static void put_comm(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_name(&printer->text, line->comm, COMM_WIDTH);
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

static void put_period(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_decimal(&printer->text, line->sample->period, 10, ' ');
	pebs_text_word(&printer->text, " ");
}

static void put_event(struct pebs_printer *printer, const struct pebs_line *line)
{
	const struct pebs_stream *stream = printer->decoder->stream;

	while (printer->event_names.count < stream->events.count) {
		const char *name = stream->events.at[printer->event_names.count]->name;

		name = pebs_intern(&printer->decoder->machine.strings, name);
		if (!name || pebs_array_reserve(&printer->event_names, stream->events.count)) {
			printer->text.err = -ENOMEM;
			return;
		}
		printer->event_names.at[printer->event_names.count++] = name;
		printer->event_width = MAX(printer->event_width, strlen(name));
	}
	pebs_text_name(&printer->text, printer->event_names.at[line->sample->event],
		       printer->event_width);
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
	pebs_text_name(text, names.variable ?: (names.mapping ?: unknown(printer)), 0);
	if (names.variable)
		pebs_text_hex(text, "+0x", names.variable_offset);
	pebs_text_pad(text, ' ', text->count - start, DATA_WIDTH);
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

static void put_ip(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_word(&printer->text, " ");
	pebs_text_address(&printer->text, line->ip);
}

static void put_sym(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_word(&printer->text, " ");
	pebs_text_name(&printer->text, line->place->symbol ?: unknown(printer), 0);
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
	bool stands_in = !line->place->symbol && !(printer->asked_flags & PEBS_FIELD_IS_DSO);
	struct pebs_text *text = &printer->text;

	pebs_text_word(text, " (");
	pebs_text_name(text, line->map->dso->key.path, 0);
	if ((stands_in || (printer->flags & PEBS_FIELD_IS_DSOFF)) &&
	    pebs_map_has_offsets(line->map))
		pebs_text_hex(text, "+0x", line->ip + line->map->to_offset);
	pebs_text_word(text, ")");
}

static void put_registers(struct pebs_text *text, const struct pebs_regs *regs)
{
	static const char *const names[FIRST_XMM] = {
		"AX", "BX", "CX", "DX", "SI", "DI", "BP",  "SP",  "IP",	 "FLAGS", "CS",	 "SS",
		"DS", "ES", "FS", "GS", "R8", "R9", "R10", "R11", "R12", "R13",	  "R14", "R15",
	};
	const uint64_t *value = regs->values;

	if (!regs->mask || !pebs_text_room(text, 0))
		return;
	pebs_text_word(text, " ABI:");
	pebs_text_decimal(text, regs->abi, 0, 0);
	pebs_text_word(text, " ");
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (!(regs->mask & BIT(bit)))
			continue;
		if (bit < FIRST_XMM) {
			pebs_text_pad(text, ' ', strlen(names[bit] ?: "?"), strlen("FLAGS"));
			pebs_text_word(text, names[bit] ?: "?");
		} else {
			pebs_text_word(text, (bit - FIRST_XMM) / 2 < 10 ? " XMM" : "XMM");
			pebs_text_decimal(text, (bit - FIRST_XMM) / 2, 0, 0);
		}
		pebs_text_hex(text, ":0x", *value++);
		pebs_text_word(text, " ");
	}
}

static void put_iregs(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_registers(&printer->text, &line->sample->regs_intr);
}

static void put_uregs(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_registers(&printer->text, &line->sample->regs_user);
}

static void put_brstack(struct pebs_printer *printer, const struct pebs_line *line)
{
	static const char *const types[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", "",
	};
	const struct pebs_sample *sample = line->sample;
	struct pebs_text *text = &printer->text;

	for (size_t i = 0; i < sample->nr_branches && pebs_text_room(text, BRANCH_TEXT); i++) {
		const struct perf_branch_entry *branch = &sample->branches[i];

		pebs_text_hex(text, " 0x", branch->from);
		pebs_text_hex(text, "/0x", branch->to);
		pebs_text_word(text, branch->predicted ? "/P" : branch->mispred ? "/M" : "/-");
		pebs_text_word(text, branch->in_tx ? "/X" : "/-");
		pebs_text_word(text, branch->abort ? "/A/" : "/-/");
		pebs_text_decimal(text, branch->cycles, 0, 0);
		pebs_text_word(text, "/");
		pebs_text_word(text, types[branch->type]);
		pebs_text_word(text, " ");
	}
}

static void put_phys_addr(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_address(&printer->text, line->sample->phys_addr);
}

/* perf_event_open gives raw data to tracepoints alone, and pads that of other events to 4 bytes. */
static bool is_from_driver(const struct pebs_sample *sample, const struct pebs_stream *stream)
{
	return sample->raw_size >= RAW_OFFSET(record) &&
	       stream->events.at[sample->event]->attr.type != PERF_TYPE_TRACEPOINT;
}

static void put_tsc(struct pebs_printer *printer, const struct pebs_line *line)
{
	uint64_t tsc;

	if (!is_from_driver(line->sample, printer->decoder->stream))
		return;
	memcpy(&tsc, (const char *)line->sample->raw + RAW_OFFSET(tsc), sizeof(tsc));
	pebs_text_word(&printer->text, " tsc:");
	pebs_text_decimal(&printer->text, tsc, 0, 0);
}

static bool has_tsc(const struct pebs_sample *first, const struct pebs_stream *stream,
		    bool is_asked)
{
	(void)is_asked;
	return is_from_driver(first, stream);
}

/* A hardware record goes by words, as the manual describes it; any other data by bytes. */
static void put_raw(struct pebs_printer *printer, const struct pebs_line *line)
{
	const struct pebs_sample *sample = line->sample;
	bool is_record = is_from_driver(sample, printer->decoder->stream);
	struct pebs_text *text = &printer->text;
	size_t start = is_record ? RAW_OFFSET(record) : 0, step = is_record ? sizeof(uint64_t) : 1;

	pebs_text_word(text, " raw:");
	for (size_t at = start; at + step <= sample->raw_size && pebs_text_room(text, 0);
	     at += step) {
		uint64_t word = 0;

		memcpy(&word, (const char *)sample->raw + at, step);
		if (is_record)
			pebs_text_hex(text, at == start ? "0x" : ",0x", word);
		else
			pebs_text_hex_digits(text, word, 2);
	}
}

static bool has_raw(const struct pebs_sample *first, const struct pebs_stream *stream,
		    bool is_asked)
{
	(void)is_asked;
	if (is_from_driver(first, stream))
		return first->raw_size > RAW_OFFSET(record);
	return pebs_needs_are_met(stream, PERF_SAMPLE_RAW);
}

static void put_srcline(struct pebs_printer *printer, const struct pebs_line *line)
{
	pebs_text_word(&printer->text, "\n  ");
	if (line->place->line)
		pebs_text_name(&printer->text, line->place->line, 0);
	else
		pebs_text_word(&printer->text, "??:0");
}

static void put_caller(struct pebs_printer *printer, struct pebs_line line, uint64_t ip,
		       uint16_t misc)
{
	line.ip = ip;
	line.map = pebs_decoder_map(printer->decoder, ip, misc);
	if (!pebs_text_room(&printer->text, 0) || !pebs_printer_find_place(printer, &line))
		return;
	pebs_text_word(&printer->text, "\n\t");
	for (const struct pebs_field **field = printer->fields; *field; field++)
		if ((*field)->flags & PEBS_FIELD_OF_CODE)
			(*field)->put(printer, &line);
}

/* A line for each caller. Markers in the chain tell where kernel and user frames begin. */
static void put_callchain(struct pebs_printer *printer, const struct pebs_line *line)
{
	const struct pebs_sample *sample = line->sample;
	uint16_t misc = sample->misc;
	bool is_first = true;

	for (size_t i = 0; i < sample->callchain_depth; i++) {
		uint64_t ip = sample->callchain[i];

		if (ip >= PERF_CONTEXT_MAX) {
			misc = ip == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL :
			       ip == PERF_CONTEXT_USER	 ? PERF_RECORD_MISC_USER :
							   PERF_RECORD_MISC_CPUMODE_UNKNOWN;
			continue;
		}
		if (!is_first || ip != sample->ip)
			put_caller(printer, *line, ip, misc);
		is_first = false;
	}
}

#define DEFAULT PEBS_FIELD_DEFAULT
#define CODE	(PEBS_FIELD_DEFAULT | PEBS_FIELD_OF_CODE)
#define RECORD	PEBS_FIELD_USES_RECORD
#define SYMBOL	PEBS_FIELD_USES_SYMBOL

const struct pebs_field pebs_fields[] = {
	{ "comm", PERF_SAMPLE_TID, DEFAULT, .put = put_comm },
	{ "pid", PERF_SAMPLE_TID, PEBS_FIELD_IS_PID, .put = put_pid },
	{ "tid", PERF_SAMPLE_TID, DEFAULT | PEBS_FIELD_IS_TID, .put = put_tid },
	{ "cpu", PERF_SAMPLE_CPU, DEFAULT, .put = put_cpu, .is_in = has_cpu },
	{ "time", PERF_SAMPLE_TIME, DEFAULT, .put = put_time, .is_in = has_time },
	{ "period", 0, 0, .put = put_period },
	{ "event", 0, DEFAULT, .put = put_event },
	{ "addr", PERF_SAMPLE_ADDR, DEFAULT, .put = put_addr },
	{ "data", PERF_SAMPLE_ADDR, DEFAULT | PEBS_FIELD_USES_TASK, .put = put_data },
	{ "data_src", PERF_SAMPLE_DATA_SRC, 0, .put = put_data_src },
	{ "level", PERF_SAMPLE_DATA_SRC, DEFAULT, .put = put_level },
	{ "weight", PERF_SAMPLE_WEIGHT_TYPE, DEFAULT, .put = put_weight },
	{ "ip", 0, CODE, .put = put_ip },
	{ "sym", 0, CODE | SYMBOL, .put = put_sym },
	{ "symoff", 0, CODE, .put = put_symoff, .parent = "sym" },
	{ "dso", 0, CODE | PEBS_FIELD_IS_DSO, .put = put_dso },
	{ "dsoff", 0, PEBS_FIELD_IS_DSOFF, .parent = "dso" },
	{ "iregs", PERF_SAMPLE_REGS_INTR, DEFAULT | RECORD, .put = put_iregs },
	{ "uregs", PERF_SAMPLE_REGS_USER, RECORD, .put = put_uregs },
	{ "brstack", PERF_SAMPLE_BRANCH_STACK, DEFAULT | RECORD, .put = put_brstack },
	{ "phys_addr", PERF_SAMPLE_PHYS_ADDR, RECORD, .put = put_phys_addr },
	{ "tsc", PERF_SAMPLE_RAW, DEFAULT | RECORD, .put = put_tsc, .is_in = has_tsc },
	{ "raw", PERF_SAMPLE_RAW, RECORD | PEBS_FIELD_USES_RAW_RECORD, .put = put_raw,
	  .is_in = has_raw },
	{ "srcline", 0, SYMBOL | PEBS_FIELD_USES_LINE, .put = put_srcline },
	{ "callchain", PERF_SAMPLE_CALLCHAIN, DEFAULT | RECORD | PEBS_FIELD_USES_TASK,
	  .put = put_callchain },
};
const size_t pebs_fields_count = ARRAY_SIZE(pebs_fields);

_Static_assert(ARRAY_SIZE(pebs_fields) <= PEBS_MAX_FIELDS, "a set of fields is one word");

const char *pebs_fields_name(size_t index)
{
	return index < pebs_fields_count ? pebs_fields[index].name : NULL;
}
