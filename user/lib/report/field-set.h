/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which fields a line has. */
#ifndef PEBS_REPORT_FIELD_SET_H
#define PEBS_REPORT_FIELD_SET_H

#include "report/fields.h"

/* A bit for each row of pebs_fields. */
struct pebs_field_set {
	uint64_t asked; /* the samples must have these */
	uint64_t named; /* those of them that the list has itself */
	uint64_t removed;
	uint64_t offered;  /* optional, but wanted as if they were asked for */
	bool is_default;   /* perhaps with changes */
	uint64_t optional; /* printed if the samples have them */
};

/* Takes a list as for samples(1), or NULL for the default. */
int pebs_field_set_parse(struct pebs_field_set *set, const char *list);

/* Adds the field @name, unless the list has removed it: to the default, or to @any list. */
void pebs_field_set_offer(struct pebs_field_set *set, const char *name, bool to_any);

bool pebs_field_set_has(const struct pebs_field_set *set, const char *name);

/* The flags of all of @fields. */
unsigned int pebs_field_set_flags(uint64_t fields);

/* Settles which fields @printer prints, going by the stream's @first sample. */
int pebs_field_set_choose(const struct pebs_field_set *set, const struct pebs_sample *first,
			  struct pebs_printer *printer, uint64_t *chosen);

#endif
