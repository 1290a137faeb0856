/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* perf's event syntax, taken apart without asking the system anything. */
#ifndef PEBS_PERF_SYNTAX_H
#define PEBS_PERF_SYNTAX_H

#include <pebs.h>

#include "base/array.h"

struct pebs_term {
	char *key;
	char *value; /* NULL if there was no '=' */
};

struct pebs_terms {
	struct pebs_term *at;
	size_t count, capacity;
};

/* One event: WORD[:MODIFIERS] or WORD/TERMS/[MODIFIERS]. */
struct pebs_event_spec {
	char *text; /* as typed, without what its group adds */
	char *word; /* "r1c2", "sched:sched_switch", "mem:0x10/8:w"; before terms, often a PMU */
	bool has_slashes;
	struct pebs_terms terms;
	char *modifiers;       /* its own and then its group's; "" if there are none */
	unsigned int leader;   /* an index into the list; its own outside braces */
	const char *core_type; /* the PMU whose event a vendor's name means; NULL from the parser */
};

struct pebs_event_specs {
	struct pebs_event_spec *at;
	size_t count, capacity;
};

/* Appends the events in @text to @specs, which starts out zeroed and is freed even on failure. */
int pebs_specs_parse(struct pebs_event_specs *specs, const char *text);
void pebs_specs_free(struct pebs_event_specs *specs);

/* Likewise for the @length bytes of "KEY=VALUE,KEY,..." at @text. A value may be in quotes. */
int pebs_terms_parse(struct pebs_terms *terms, const char *text, size_t length);
void pebs_terms_free(struct pebs_terms *terms);

/* Decimal, or hexadecimal after 0x. A term without a value is 1. */
int pebs_term_number(const struct pebs_term *term, uint64_t *number);

/* Sets what @modifiers ask for. 'P' gives precise_ip 3, to go with PEBS_PERF_BEST_PRECISION. */
int pebs_modifiers_apply(struct perf_event_attr *attr, const char *modifiers);

#endif
