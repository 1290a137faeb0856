// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One table of struct perf_event_attr's fields, which drives both parsing and printing. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "perf/attr.h"
#include "perf/perf.h"

/* The names of a mask's bits, lowest first. */
static const char *const sample_bits[] = {
	"ip",
	"tid",
	"time",
	"addr",
	"read",
	"callchain",
	"id",
	"cpu",
	"period",
	"stream_id",
	"raw",
	"branch_stack",
	"regs_user",
	"stack_user",
	"weight",
	"data_src",
	"identifier",
	"transaction",
	"regs_intr",
	"phys_addr",
	"aux",
	"cgroup",
	"data_page_size",
	"code_page_size",
	"weight_struct",
	NULL,
};
static const char *const read_bits[] = {
	"total_time_enabled", "total_time_running", "id", "group", "lost", NULL,
};
static const char *const branch_bits[] = {
	"user",	    "kernel",	 "hv",	      "any",	  "any_call",	"any_return", "ind_call",
	"abort_tx", "in_tx",	 "no_tx",     "cond",	  "call_stack", "ind_jump",   "call",
	"no_flags", "no_cycles", "type_save", "hw_index", "priv_save",	"counters",   NULL,
};
static const char *const breakpoint_bits[] = { "r", "w", "x", NULL };

struct field {
	const char *name;
	unsigned int first_bit; /* from the start of the struct; never across a 64-bit word */
	unsigned int width;
	bool hex;
	const char *const *bit_names;
};

#define BIT_OF(member)	 (8 * offsetof(struct perf_event_attr, member))
#define WIDTH_OF(member) (8 * sizeof(((struct perf_event_attr *)NULL)->member))
/* Bit fields have no offsetof. These two words follow the members named. */
#define FLAGS_BIT      (BIT_OF(read_format) + 64)
#define AUX_ACTION_BIT (BIT_OF(aux_sample_size) + 32)

/* clang-format off */
#define NUMBER(member)		{ #member, BIT_OF(member), WIDTH_OF(member), false, NULL }
#define MASK(member, names)	{ #member, BIT_OF(member), WIDTH_OF(member), true, names }
#define HEX(member)		MASK(member, NULL)
#define BITS(name, bit, width)	{ name, bit, width, false, NULL }
#define FLAG(member, bit)	BITS(#member, FLAGS_BIT + (bit), 1)
/* clang-format on */

/* The freq bit, number 10, goes with "period" and "freq". */
static const struct field fields[] = {
	NUMBER(type),
	HEX(config),
	HEX(config1),
	HEX(config2),
	BITS("period", BIT_OF(sample_period), 64),
	BITS("freq", BIT_OF(sample_freq), 64),
	MASK(sample_type, sample_bits),
	MASK(read_format, read_bits),
	FLAG(disabled, 0),
	FLAG(inherit, 1),
	FLAG(pinned, 2),
	FLAG(exclusive, 3),
	FLAG(exclude_user, 4),
	FLAG(exclude_kernel, 5),
	FLAG(exclude_hv, 6),
	FLAG(exclude_idle, 7),
	FLAG(mmap, 8),
	FLAG(comm, 9),
	FLAG(inherit_stat, 11),
	FLAG(enable_on_exec, 12),
	FLAG(task, 13),
	FLAG(watermark, 14),
	BITS("precise_ip", FLAGS_BIT + 15, 2),
	FLAG(mmap_data, 17),
	FLAG(sample_id_all, 18),
	FLAG(exclude_host, 19),
	FLAG(exclude_guest, 20),
	FLAG(exclude_callchain_kernel, 21),
	FLAG(exclude_callchain_user, 22),
	FLAG(mmap2, 23),
	FLAG(comm_exec, 24),
	FLAG(use_clockid, 25),
	FLAG(context_switch, 26),
	FLAG(write_backward, 27),
	FLAG(namespaces, 28),
	FLAG(ksymbol, 29),
	FLAG(bpf_event, 30),
	FLAG(aux_output, 31),
	FLAG(cgroup, 32),
	FLAG(text_poke, 33),
	FLAG(build_id, 34),
	FLAG(inherit_thread, 35),
	FLAG(remove_on_exec, 36),
	FLAG(sigtrap, 37),
	NUMBER(wakeup_events),
	NUMBER(wakeup_watermark),
	MASK(bp_type, breakpoint_bits),
	HEX(bp_addr),
	NUMBER(bp_len),
	MASK(branch_sample_type, branch_bits),
	HEX(sample_regs_user),
	NUMBER(sample_stack_user),
	NUMBER(clockid),
	HEX(sample_regs_intr),
	NUMBER(aux_watermark),
	NUMBER(sample_max_stack),
	NUMBER(aux_sample_size),
	BITS("aux_start_paused", AUX_ACTION_BIT, 1),
	BITS("aux_pause", AUX_ACTION_BIT + 1, 1),
	BITS("aux_resume", AUX_ACTION_BIT + 2, 1),
	{ "sig_data", AUX_ACTION_BIT + 32, 64, true, NULL }, /* older headers lack the member */
};

static uint64_t largest_value(const struct field *field)
{
	return UINT64_MAX >> (64 - field->width);
}

/* The caller's struct may be older, and so shorter, than ours. */
static bool has_field(const struct perf_event_attr *attr, const struct field *field)
{
	return field->first_bit / 8 < attr->size;
}

static uint64_t get_field(const struct perf_event_attr *attr, const struct field *field)
{
	uint64_t word;

	memcpy(&word, (const char *)attr + field->first_bit / 64 * 8, sizeof(word));
	return (word >> field->first_bit % 64) & largest_value(field);
}

static void set_field(struct perf_event_attr *attr, const struct field *field, uint64_t value)
{
	char *place = (char *)attr + field->first_bit / 64 * 8;
	unsigned int shift = field->first_bit % 64;
	uint64_t word;

	memcpy(&word, place, sizeof(word));
	word = (word & ~(largest_value(field) << shift)) | value << shift;
	memcpy(place, &word, sizeof(word));
}

static int parse_bit(const struct field *field, char *name, uint64_t *mask)
{
	const struct pebs_term term = { .key = (char *)field->name, .value = name };

	for (unsigned int bit = 0; field->bit_names[bit]; bit++) {
		if (!strcasecmp(name, field->bit_names[bit])) {
			*mask = BIT(bit);
			return 0;
		}
	}
	if (pebs_term_number(&term, mask))
		return pebs_fail(-EINVAL, "%s has no bit named '%s'", field->name, name);
	return 0;
}

static int parse_mask(const struct field *field, const char *text, uint64_t *value)
{
	char *copy = strdup(text), *rest = copy;
	int err = copy ? 0 : pebs_no_memory();

	*value = 0;
	while (!err && rest) {
		uint64_t mask = 0;

		err = parse_bit(field, strsep(&rest, "|"), &mask);
		*value |= mask;
	}
	free(copy);
	return err;
}

int pebs_attr_set(struct perf_event_attr *attr, const struct pebs_term *term)
{
	const struct field *field = fields;
	uint64_t value;
	int err;

	while (strcmp(field->name, term->key) != 0)
		if (++field == fields + ARRAY_SIZE(fields))
			return 0;
	if (!term->value && field->width > 1)
		return pebs_fail(-EINVAL, "%s needs a value", field->name);
	if (!has_field(attr, field))
		return pebs_fail(-E2BIG, "%s lies beyond the attr's size of %u", field->name,
				 attr->size);
	err = field->bit_names && term->value ? parse_mask(field, term->value, &value) :
						pebs_term_number(term, &value);
	if (err)
		return err;
	if (value > largest_value(field))
		return pebs_fail(-ERANGE, "%s is at most %" PRIu64, field->name,
				 largest_value(field));
	set_field(attr, field, value);
	if (field->first_bit == BIT_OF(sample_period))
		attr->freq = !strcmp(field->name, "freq");
	return 1;
}

int pebs_attr_parse(struct perf_event_attr *attr, const char *text)
{
	struct pebs_terms terms = {};
	int err = pebs_terms_parse(&terms, text, strlen(text));

	for (size_t i = 0; i < terms.count && err >= 0; i++) {
		err = pebs_attr_set(attr, &terms.at[i]);
		if (!err)
			err = pebs_fail(-EINVAL, "perf_event_attr has no field named '%s'",
					terms.at[i].key);
	}
	pebs_terms_free(&terms);
	return MIN(err, 0);
}

/* Whether @field is the right name, in this attr, for a place that has several. */
static bool is_printed_name(const struct perf_event_attr *attr, const struct field *field)
{
	switch (field->first_bit) {
	case BIT_OF(sample_period):
		return attr->freq == !strcmp(field->name, "freq");
	case BIT_OF(wakeup_events):
		return attr->watermark == !strcmp(field->name, "wakeup_watermark");
	case BIT_OF(config1):
	case BIT_OF(config2):
		return (attr->type == PERF_TYPE_BREAKPOINT) == !strncmp(field->name, "bp_", 3);
	default:
		return true;
	}
}

struct text {
	char *at;
	size_t size, used;
};

PEBS_PRINTF(2) static void append(struct text *text, const char *format, ...)
{
	va_list args;

	if (text->used >= text->size)
		return;
	va_start(args, format);
	text->used += vsnprintf(text->at + text->used, text->size - text->used, format, args);
	va_end(args);
}

static void append_value(struct text *text, const struct field *field, uint64_t value)
{
	char separator = '=';

	for (unsigned int bit = 0; field->bit_names && field->bit_names[bit]; bit++) {
		if (!(value & BIT(bit)))
			continue;
		append(text, "%c%s", separator, field->bit_names[bit]);
		value &= ~BIT(bit);
		separator = '|';
	}
	if (value)
		append(text, field->hex ? "%c%#" PRIx64 : "%c%" PRIu64, separator, value);
}

int pebs_attr_format(const struct perf_event_attr *attr, char *buffer, size_t size)
{
	struct text text = { .at = buffer, .size = size };

	if (size)
		buffer[0] = '\0';
	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		uint64_t value = has_field(attr, field) ? get_field(attr, field) : 0;

		if (!value || !is_printed_name(attr, field))
			continue;
		append(&text, "%s%s", text.used ? "," : "", field->name);
		if (field->width > 1)
			append_value(&text, field, value);
	}
	return text.used < size ? 0 :
				  pebs_fail(-ENOSPC, "the attr does not fit in %zu bytes", size);
}

int pebs_attr_copy(union pebs_any_attr *copy, const struct perf_event_attr *attr)
{
	if (attr->size < PERF_ATTR_SIZE_VER0 || attr->size > sizeof(*copy))
		return pebs_fail(-EINVAL,
				 "perf_event_attr's size field is %u: set it to its sizeof",
				 attr->size);
	memset(copy, 0, sizeof(*copy));
	memcpy(copy, attr, attr->size);
	return 0;
}
