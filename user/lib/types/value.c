// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Arithmetic on values. Keeping the stride is what tells a[i].price from a->price[i]. */
#include <stdlib.h>

#include "types/value.h"

/* Sums and products of numbers below this cannot overflow. */
#define LIMIT (1LL << 31)

static uint32_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a < LIMIT ? a : 1;
}

static bool is_small(int64_t number)
{
	return number > -LIMIT && number < LIMIT;
}

static bool is_constant(struct pebs_value value)
{
	return value.kind == PEBS_VALUE_NUMBER && !value.stride;
}

static bool have_one_label(struct pebs_value a, struct pebs_value b)
{
	return a.label && a.label == b.label;
}

struct pebs_value pebs_value_add(struct pebs_value a, struct pebs_value b)
{
	struct pebs_value sum;

	if (b.kind != PEBS_VALUE_NUMBER || is_constant(a)) {
		sum = b;
		b = a;
	} else {
		sum = a;
	}
	if (b.kind != PEBS_VALUE_NUMBER || !is_small(sum.offset) || !is_small(b.offset))
		return PEBS_UNKNOWN_VALUE;
	sum.offset += b.offset;
	if (have_one_label(sum, b) && is_small((int64_t)sum.stride + b.stride)) {
		sum.stride += b.stride;
	} else if (b.stride) {
		sum.stride = common_divisor(sum.stride, b.stride);
		sum.label = 0;
	}
	if (sum.freshness == PEBS_FRESH && !b.stride &&
	    sum.fresh_offset + b.offset == (int16_t)(sum.fresh_offset + b.offset))
		sum.fresh_offset += b.offset;
	else if (sum.freshness || b.freshness)
		sum.freshness = PEBS_SPOILED;
	return sum;
}

struct pebs_value pebs_value_subtract(struct pebs_value a, struct pebs_value b)
{
	if (have_one_label(a, b) && a.stride > b.stride && is_small(a.offset) && is_small(b.offset))
		return (struct pebs_value){ .offset = a.offset - b.offset,
					    .stride = a.stride - b.stride,
					    .label = a.label };
	/* What looks like a number may be a pointer, and then the result is a distance. */
	if (b.kind != PEBS_VALUE_NUMBER || b.stride == 1)
		return PEBS_UNKNOWN_VALUE;
	return pebs_value_add(a, pebs_value_multiply(b, -1));
}

struct pebs_value pebs_value_multiply(struct pebs_value value, int64_t factor)
{
	if (!is_small(factor))
		return PEBS_UNKNOWN_VALUE;
	if (value.kind != PEBS_VALUE_NUMBER || !is_small(value.offset) ||
	    !is_small(value.offset * factor) || !is_small(value.stride * factor))
		value = PEBS_UNKNOWN_VALUE;
	return (struct pebs_value){ .offset = value.offset * factor,
				    .stride = value.stride * llabs(factor),
				    .label = factor > 0 ? value.label : 0 };
}

static bool is_null(struct pebs_value value)
{
	return is_constant(value) && !value.offset;
}

/* Unlike pebs_type_is_same(), this tells a long from a double, and one pointer from another. */
static bool is_one_type(const struct pebs_type *a, const struct pebs_type *b)
{
	return pebs_type_is_same(a, b) && (a->name == b->name || pebs_type_is_bytes(a));
}

static struct pebs_value merge_places(struct pebs_value a, struct pebs_value b)
{
	/* Nothing is read through a null pointer. */
	if (is_null(a) && b.kind == PEBS_VALUE_POINTER)
		return b;
	if (is_null(b) && a.kind == PEBS_VALUE_POINTER)
		return a;
	if (a.kind != b.kind || (a.type && !is_one_type(a.type, b.type)))
		return PEBS_UNKNOWN_VALUE;
	if (a.offset != b.offset && (!is_small(a.offset) || !is_small(b.offset)))
		return PEBS_UNKNOWN_VALUE;
	a.stride = common_divisor(common_divisor(a.stride, b.stride), llabs(a.offset - b.offset));
	return a;
}

bool pebs_value_merge(struct pebs_value *value, struct pebs_value other)
{
	struct pebs_value old = *value;

	*value = merge_places(old, other);
	value->label = 0;
	value->freshness = MAX(+old.freshness, +other.freshness);
	value->fresh_offset = old.freshness ? old.fresh_offset : other.fresh_offset;
	if (old.freshness && other.freshness && old.fresh_offset != other.fresh_offset)
		value->freshness = PEBS_SPOILED;
	return value->kind != old.kind || value->stride != old.stride ||
	       value->offset != old.offset || value->freshness != old.freshness || old.label;
}

/* Whether @spot is in an array that steps of @stride could stay in. */
static bool is_indexed(struct pebs_spot spot, uint64_t stride)
{
	do {
		const struct pebs_type *type = spot.type;

		if (type->element && stride % type->element->size == 0 &&
		    (stride < type->size || type->is_flexible))
			return true;
	} while (pebs_spot_descend(&spot));
	return false;
}

/* The address of b[i - 1] starts in the end of the array before b. */
static bool may_be_next_array(struct pebs_spot spot, uint64_t stride)
{
	struct pebs_spot next = { spot.type, spot.offset + stride };

	return is_indexed(next, stride) && !pebs_spot_holds(next, spot);
}

/* Where @address would lie in its element, if its object were one of an array. */
static uint64_t offset_in_element(struct pebs_value address)
{
	int64_t size = address.type->size;

	return (address.offset % size + size) % size;
}

/* Whether an address could be in its object's last member as well as in a later object. */
static bool may_be_tail(struct pebs_value address)
{
	const struct pebs_type *type = address.type;
	int64_t size = type->size;
	struct pebs_spot inside = { type, offset_in_element(address) };
	struct pebs_spot beyond = { type, inside.offset + size };

	if (!type->is_doubtful || address.stride % size)
		return false;
	return address.offset >= size ||
	       (address.stride &&
		pebs_type_is_same(pebs_spot_leaf(inside).type, pebs_spot_leaf(beyond).type));
}

enum pebs_certainty pebs_value_spot(struct pebs_value address, struct pebs_spot *spot)
{
	const struct pebs_type *type = address.type;
	int64_t size = type ? type->size : 0;

	*spot = (struct pebs_spot){ type, address.offset };
	if (!size || may_be_tail(address))
		return PEBS_NO_FIELD;
	if (address.offset >= 0 && (address.offset < size || type->is_flexible)) {
		if (!address.stride)
			return PEBS_EXACT;
		if (is_indexed(*spot, address.stride))
			return may_be_next_array(*spot, address.stride) ? PEBS_NO_FIELD :
									  PEBS_IN_ARRAY;
	}
	if ((type->is_flexible && !type->is_doubtful) || address.stride % size)
		return PEBS_NO_FIELD;
	spot->offset = offset_in_element(address);
	/* A pointer to char is one into text or bytes, whichever way it is moved. */
	return address.stride || pebs_type_is_bytes(type) ? PEBS_IN_ARRAY : PEBS_PAST_OBJECT;
}
