// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Prints registers, branches and raw data. */
#include "report/fields-record.h"
#include "report/needs.h"
#include "symbol/stack.h"

#define FIRST_XMM   32 /* each takes two bits of a mask of registers */
#define BRANCH_TEXT 80
/* pebs_sample.raw starts after the struct's size field. */
#define RAW_OFFSET(member) (offsetof(struct simple_pebs_raw, member) - sizeof(uint32_t))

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

void pebs_fields_put_iregs(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_registers(&printer->text, &line->sample->regs_intr);
}

void pebs_fields_put_uregs(struct pebs_printer *printer, const struct pebs_line *line)
{
	put_registers(&printer->text, &line->sample->regs_user);
}

static void put_branch_flags(struct pebs_text *text, const struct perf_branch_entry *branch)
{
	static const char *const types[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", "",
	};

	pebs_text_word(text, branch->predicted ? "/P" : branch->mispred ? "/M" : "/-");
	pebs_text_word(text, branch->in_tx ? "/X" : "/-");
	pebs_text_word(text, branch->abort ? "/A/" : "/-/");
	pebs_text_decimal(text, branch->cycles, 0, 0);
	pebs_text_word(text, "/");
	pebs_text_word(text, types[branch->type]);
	pebs_text_word(text, " ");
}

void pebs_fields_put_brstack(struct pebs_printer *printer, const struct pebs_line *line)
{
	const struct pebs_sample *sample = line->sample;
	struct pebs_text *text = &printer->text;

	for (size_t i = 0; i < sample->nr_branches && pebs_text_room(text, BRANCH_TEXT); i++) {
		pebs_text_hex(text, " 0x", sample->branches[i].from);
		pebs_text_hex(text, "/0x", sample->branches[i].to);
		put_branch_flags(text, &sample->branches[i]);
	}
}

static void put_branch_end(struct pebs_printer *printer, const char *before,
			   const struct pebs_frame *end)
{
	struct pebs_text *text = &printer->text;

	pebs_text_word(text, before);
	pebs_text_name(text, end->place.symbol ?: pebs_printer_unknown(printer), 0);
	if (end->place.symbol)
		pebs_text_hex(text, "+0x", end->ip + end->map->to_offset - end->place.symbol_start);
	if (!(printer->asked_flags & PEBS_FIELD_IS_DSO))
		return;
	pebs_text_word(text, "(");
	pebs_text_name(text, end->map->dso->key.path, 0);
	pebs_text_word(text, ")");
}

void pebs_fields_put_brstacksym(struct pebs_printer *printer, const struct pebs_line *line)
{
	const struct pebs_sample *sample = line->sample;
	struct pebs_text *text = &printer->text;
	struct pebs_branch branch;

	for (size_t i = 0; i < sample->nr_branches && !text->err; i++) {
		text->err = pebs_stack_name_branch(printer->decoder, &sample->branches[i], true,
						   &branch);
		if (text->err)
			break;
		put_branch_end(printer, " ", &branch.from);
		put_branch_end(printer, "/", &branch.to);
		put_branch_flags(text, branch.entry);
	}
}

/* Branches that make up a call stack are shown as that. */
bool pebs_fields_has_brstack(const struct pebs_sample *first, const struct pebs_stream *stream,
			     bool is_asked)
{
	return pebs_needs_are_met(stream, PERF_SAMPLE_BRANCH_STACK) &&
	       (is_asked || !(stream->events.at[first->event]->attr.branch_sample_type &
			      PERF_SAMPLE_BRANCH_CALL_STACK));
}

/* perf_event_open gives raw data to tracepoints alone, and pads that of other events to 4 bytes. */
static bool is_from_driver(const struct pebs_sample *sample, const struct pebs_stream *stream)
{
	return sample->raw_size >= RAW_OFFSET(record) &&
	       stream->events.at[sample->event]->attr.type != PERF_TYPE_TRACEPOINT;
}

uint64_t pebs_fields_tsc(const struct pebs_sample *sample)
{
	uint64_t tsc = 0;

	if (sample->raw_size >= RAW_OFFSET(record))
		memcpy(&tsc, (const char *)sample->raw + RAW_OFFSET(tsc), sizeof(tsc));
	return tsc;
}

void pebs_fields_put_tsc(struct pebs_printer *printer, const struct pebs_line *line)
{
	if (!is_from_driver(line->sample, printer->decoder->stream))
		return;
	pebs_text_word(&printer->text, " tsc:");
	pebs_text_decimal(&printer->text, pebs_fields_tsc(line->sample), 0, 0);
}

bool pebs_fields_has_tsc(const struct pebs_sample *first, const struct pebs_stream *stream,
			 bool is_asked)
{
	(void)is_asked;
	return is_from_driver(first, stream);
}

/* A hardware record goes by words, as the manual describes it; any other data by bytes. */
void pebs_fields_put_raw(struct pebs_printer *printer, const struct pebs_line *line)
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

bool pebs_fields_has_raw(const struct pebs_sample *first, const struct pebs_stream *stream,
			 bool is_asked)
{
	(void)is_asked;
	if (is_from_driver(first, stream))
		return first->raw_size > RAW_OFFSET(record);
	return pebs_needs_are_met(stream, PERF_SAMPLE_RAW);
}
