// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a list of fields, and prints those that need no names. */
#include "report/fields.h"

#define DEFAULT_FIELDS                                                                 \
	(PEBS_FIELD(COMM) | PEBS_FIELD(TID) | PEBS_FIELD(CPU) | PEBS_FIELD(TIME) |     \
	 PEBS_FIELD(EVENT) | PEBS_FIELD(ADDR) | PEBS_FIELD(DATA) | PEBS_FIELD(LEVEL) | \
	 PEBS_FIELD(WEIGHT) | PEBS_FIELD(IP) | PEBS_FIELD(SYM) | PEBS_FIELD(SYMOFF) |  \
	 PEBS_FIELD(DSO) | PEBS_FIELD(IREGS) | PEBS_FIELD(BRSTACK) | PEBS_FIELD(TSC) | \
	 PEBS_FIELD(CALLCHAIN))

#define FIRST_XMM   32 /* each takes two bits of a mask of registers */
#define BRANCH_TEXT 80
/* pebs_sample.raw starts after the struct's size field. */
#define RAW_OFFSET(member) (offsetof(struct simple_pebs_raw, member) - sizeof(uint32_t))

static const struct pebs_choice choices[PEBS_NR_FIELDS] = {
	[PEBS_FIELD_COMM] = { "comm", PERF_SAMPLE_TID },
	[PEBS_FIELD_PID] = { "pid", PERF_SAMPLE_TID },
	[PEBS_FIELD_TID] = { "tid", PERF_SAMPLE_TID },
	[PEBS_FIELD_CPU] = { "cpu", PERF_SAMPLE_CPU },
	[PEBS_FIELD_TIME] = { "time", PERF_SAMPLE_TIME },
	[PEBS_FIELD_PERIOD] = { "period", 0 },
	[PEBS_FIELD_EVENT] = { "event", 0 },
	[PEBS_FIELD_ADDR] = { "addr", PERF_SAMPLE_ADDR },
	[PEBS_FIELD_DATA] = { "data", PERF_SAMPLE_ADDR },
	[PEBS_FIELD_DATA_SRC] = { "data_src", PERF_SAMPLE_DATA_SRC },
	[PEBS_FIELD_LEVEL] = { "level", PERF_SAMPLE_DATA_SRC },
	[PEBS_FIELD_WEIGHT] = { "weight", PERF_SAMPLE_WEIGHT_TYPE },
	[PEBS_FIELD_IP] = { "ip", 0 },
	[PEBS_FIELD_SYM] = { "sym", 0 },
	[PEBS_FIELD_SYMOFF] = { "symoff", 0 },
	[PEBS_FIELD_DSO] = { "dso", 0 },
	[PEBS_FIELD_DSOFF] = { "dsoff", 0 },
	[PEBS_FIELD_IREGS] = { "iregs", PERF_SAMPLE_REGS_INTR },
	[PEBS_FIELD_UREGS] = { "uregs", PERF_SAMPLE_REGS_USER },
	[PEBS_FIELD_BRSTACK] = { "brstack", PERF_SAMPLE_BRANCH_STACK },
	[PEBS_FIELD_PHYS_ADDR] = { "phys_addr", PERF_SAMPLE_PHYS_ADDR },
	[PEBS_FIELD_TSC] = { "tsc", PERF_SAMPLE_RAW },
	[PEBS_FIELD_RAW] = { "raw", PERF_SAMPLE_RAW },
	[PEBS_FIELD_SRCLINE] = { "srcline", 0 },
	[PEBS_FIELD_CALLCHAIN] = { "callchain", PERF_SAMPLE_CALLCHAIN },
};

int pebs_fields_parse(struct pebs_field_set *fields, const char *list)
{
	bool is_change = !list || *list == '+' || *list == '-';

	*fields = (struct pebs_field_set){ .optional = is_change ? DEFAULT_FIELDS : 0 };
	if (!list)
		return 0;
	do {
		bool removes = *list == '-';
		size_t length;
		int field;

		list += removes || *list == '+';
		length = strcspn(list, ",");
		field = pebs_choice_find(choices, PEBS_NR_FIELDS, "field", list, length);
		if (field < 0)
			return field;
		fields->optional &= ~BIT(field);
		fields->asked = removes ? fields->asked & ~BIT(field) : fields->asked | BIT(field);
		list += length;
	} while (*list++);

	if (fields->asked & PEBS_FIELD(SYMOFF))
		fields->asked |= PEBS_FIELD(SYM);
	if (fields->asked & PEBS_FIELD(DSOFF))
		fields->asked |= PEBS_FIELD(DSO);
	return 0;
}

int pebs_lines_needs(const char *fields, uint64_t *sample_type, uint32_t *capture_flags)
{
	struct pebs_field_set set;
	int err = pebs_fields_parse(&set, fields);

	*sample_type = 0;
	for (int field = 0; field < PEBS_NR_FIELDS; field++)
		if (set.asked & BIT(field))
			*sample_type |= choices[field].needs;
	*sample_type &= ~(uint64_t)PERF_SAMPLE_WEIGHT_STRUCT;
	*capture_flags = set.asked & PEBS_FIELD(RAW) ? PEBS_CAPTURE_RAW_RECORD : 0;
	return err;
}

/* perf_event_open gives raw data to tracepoints alone, and pads that of other events to 4 bytes. */
static bool is_from_driver(const struct pebs_sample *sample, const struct pebs_stream *stream)
{
	return sample->raw_size >= RAW_OFFSET(record) &&
	       stream->events.at[sample->event]->attr.type != PERF_TYPE_TRACEPOINT;
}

static bool is_available(enum pebs_field field, const struct pebs_stream *stream,
			 const struct pebs_sample *first)
{
	/* Bare samples have less than their event promises. */
	if (field == PEBS_FIELD_CPU && stream->events.count == 1)
		return first->fields & PERF_SAMPLE_CPU;
	if (field == PEBS_FIELD_TSC)
		return is_from_driver(first, stream);
	if (field == PEBS_FIELD_RAW && is_from_driver(first, stream))
		return first->raw_size > RAW_OFFSET(record);
	return !choices[field].needs || pebs_is_recorded(stream, choices[field].needs);
}

int pebs_fields_choose(const struct pebs_field_set *fields, const struct pebs_stream *stream,
		       const struct pebs_sample *first, uint64_t *chosen)
{
	*chosen = fields->asked | fields->optional;
	for (int field = 0; field < PEBS_NR_FIELDS; field++) {
		if (is_available(field, stream, first))
			continue;
		if (fields->asked & BIT(field))
			return pebs_choice_unrecorded(&choices[field]);
		*chosen &= ~BIT(field);
	}
	if (!first->time)
		*chosen &= fields->asked | ~PEBS_FIELD(TIME);
	return 0;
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

static void put_branches(struct pebs_text *text, const struct pebs_sample *sample)
{
	static const char *const types[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", "",
	};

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

/* A hardware record goes by words, as the manual describes it; any other data by bytes. */
static void put_raw(struct pebs_text *text, const struct pebs_sample *sample, bool is_record)
{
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

void pebs_text_hardware(struct pebs_text *text, uint64_t fields,
			const struct pebs_sample *sample, const struct pebs_stream *stream)
{
	uint64_t tsc;

	if (fields & PEBS_FIELD(IREGS))
		put_registers(text, &sample->regs_intr);
	if (fields & PEBS_FIELD(UREGS))
		put_registers(text, &sample->regs_user);
	if (fields & PEBS_FIELD(BRSTACK))
		put_branches(text, sample);
	if (!pebs_text_room(text, 0))
		return;
	if (fields & PEBS_FIELD(PHYS_ADDR))
		pebs_text_address(text, sample->phys_addr);
	if ((fields & PEBS_FIELD(TSC)) && is_from_driver(sample, stream)) {
		memcpy(&tsc, (const char *)sample->raw + RAW_OFFSET(tsc), sizeof(tsc));
		pebs_text_word(text, " tsc:");
		pebs_text_decimal(text, tsc, 0, 0);
	}
	if (fields & PEBS_FIELD(RAW))
		put_raw(text, sample, is_from_driver(sample, stream));
}
