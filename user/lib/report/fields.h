/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fields of a sample's line. */
#ifndef PEBS_REPORT_FIELDS_H
#define PEBS_REPORT_FIELDS_H

#include "base/text.h"
#include "report/needs.h"

/* In the order in which they are printed. */
enum pebs_field {
	PEBS_FIELD_COMM,
	PEBS_FIELD_PID,
	PEBS_FIELD_TID,
	PEBS_FIELD_CPU,
	PEBS_FIELD_TIME,
	PEBS_FIELD_PERIOD,
	PEBS_FIELD_EVENT,
	PEBS_FIELD_ADDR,
	PEBS_FIELD_DATA,
	PEBS_FIELD_DATA_SRC,
	PEBS_FIELD_LEVEL,
	PEBS_FIELD_WEIGHT,
	PEBS_FIELD_IP,
	PEBS_FIELD_SYM,
	PEBS_FIELD_SYMOFF,
	PEBS_FIELD_DSO,
	PEBS_FIELD_DSOFF,
	PEBS_FIELD_IREGS,
	PEBS_FIELD_UREGS,
	PEBS_FIELD_BRSTACK,
	PEBS_FIELD_PHYS_ADDR,
	PEBS_FIELD_TSC,
	PEBS_FIELD_RAW,
	PEBS_FIELD_SRCLINE,
	PEBS_FIELD_CALLCHAIN,
	PEBS_NR_FIELDS
};

#define PEBS_FIELD(name) BIT(PEBS_FIELD_##name)

/* Those that pebs_text_hardware() prints. */
#define PEBS_HARDWARE_FIELDS (PEBS_FIELD(SRCLINE) - PEBS_FIELD(IREGS))

struct pebs_field_set {
	uint64_t asked;	   /* the samples must have these */
	uint64_t optional; /* printed if the samples have them */
};

int pebs_fields_parse(struct pebs_field_set *fields, const char *list);

/* Settles which fields to print, going by the stream's first sample. */
int pebs_fields_choose(const struct pebs_field_set *fields, const struct pebs_stream *stream,
		       const struct pebs_sample *first, uint64_t *chosen);

void pebs_text_hardware(struct pebs_text *text, uint64_t fields,
			const struct pebs_sample *sample, const struct pebs_stream *stream);

#endif
