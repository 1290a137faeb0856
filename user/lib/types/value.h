/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What can be known of a register's value without running the program. */
#ifndef PEBS_TYPES_VALUE_H
#define PEBS_TYPES_VALUE_H

#include "types/type.h"

enum pebs_value_kind {
	PEBS_VALUE_NUMBER,
	PEBS_VALUE_POINTER, /* counted from an object of @type */
	PEBS_VALUE_FRAME,   /* counted from the stack pointer before the call to this function */
};

/* Whether a value may be the result of the one call that is being followed. */
enum pebs_freshness {
	PEBS_NOT_FRESH,
	PEBS_FRESH,   /* plus @fresh_offset */
	PEBS_SPOILED, /* plus one of several offsets */
};

/* @offset, plus any multiple of @stride. */
struct pebs_value {
	const struct pebs_type *type;
	int64_t offset;
	uint32_t stride;
	int16_t fresh_offset;
	uint8_t kind : 4, freshness : 4;
	/* Numbers with one label have the same multiple, so x * 2 + x is x * 3. 0 is no label. */
	uint8_t label;
};

#define PEBS_UNKNOWN_VALUE ((struct pebs_value){ .stride = 1 })

static inline struct pebs_value pebs_value_number(int64_t number)
{
	return (struct pebs_value){ .offset = number };
}

/* @type may be NULL. */
static inline struct pebs_value pebs_value_pointer(const struct pebs_type *type, int64_t offset)
{
	return type ? (struct pebs_value){ type, offset, .kind = PEBS_VALUE_POINTER } :
		      PEBS_UNKNOWN_VALUE;
}

struct pebs_value pebs_value_add(struct pebs_value a, struct pebs_value b);
struct pebs_value pebs_value_subtract(struct pebs_value a, struct pebs_value b);
struct pebs_value pebs_value_multiply(struct pebs_value value, int64_t factor);

/* Makes @value also stand for @other, where two paths meet. Tells whether it changed. */
bool pebs_value_merge(struct pebs_value *value, struct pebs_value other);

/* How well an address pins down a field. */
enum pebs_certainty {
	PEBS_NO_FIELD,
	PEBS_PAST_OBJECT, /* a fixed way outside its object: in a neighbour, if that is one */
	PEBS_IN_ARRAY,	  /* in some element of an array, of the type or within it */
	PEBS_EXACT,
};

enum pebs_certainty pebs_value_spot(struct pebs_value address, struct pebs_spot *spot);

#endif
