// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds and spells the field at an offset. */
#include <inttypes.h>
#include <stdio.h>

#include "base/util.h"
#include "types/type.h"

#define MAX_NAME 2048
#define MAX_WORD 8

bool pebs_type_is_bytes(const struct pebs_type *type)
{
	while (type->kind == PEBS_TYPE_ARRAY)
		type = type->element;
	return type->kind == PEBS_TYPE_SCALAR && type->size == 1;
}

bool pebs_type_is_number(const struct pebs_type *type)
{
	return type->kind == PEBS_TYPE_SCALAR && !pebs_type_is_bytes(type);
}

const struct pebs_type *pebs_type_wider(const struct pebs_type *a, const struct pebs_type *b)
{
	struct pebs_spot start_a = { a, 0 }, start_b = { b, 0 };

	if (pebs_type_is_bytes(b) || pebs_spot_holds(start_a, start_b))
		return a;
	return pebs_type_is_bytes(a) || pebs_spot_holds(start_b, start_a) ? b : NULL;
}

static bool spans(const struct pebs_member *member, uint64_t offset)
{
	return offset >= member->offset &&
	       (offset - member->offset < member->size || member->is_endless);
}

/* A derived class may put its members in the padding at the end of its base. */
bool pebs_member_covers(const struct pebs_member *member, uint64_t offset)
{
	const struct pebs_type *type = member->type;

	if (!spans(member, offset))
		return false;
	for (size_t i = 0; member->is_base && i < type->members.count; i++)
		if (pebs_member_covers(&type->members.at[i], offset - member->offset))
			return true;
	return !member->is_base;
}

static const struct pebs_member *only_member(struct pebs_spot spot)
{
	const struct pebs_member *found = NULL;

	for (size_t i = 0; i < spot.type->members.count; i++) {
		if (!pebs_member_covers(&spot.type->members.at[i], spot.offset))
			continue;
		if (found)
			return NULL;
		found = &spot.type->members.at[i];
	}
	return found;
}

static struct pebs_spot in_member(struct pebs_spot spot, const struct pebs_member *member)
{
	return (struct pebs_spot){ member->type, spot.offset - member->offset };
}

bool pebs_spot_descend(struct pebs_spot *spot)
{
	const struct pebs_type *element = spot->type->element;
	const struct pebs_member *member = only_member(*spot);

	if (element)
		*spot = (struct pebs_spot){ element, spot->offset % element->size };
	else if (member)
		*spot = in_member(*spot, member);
	return element || member;
}

struct pebs_spot pebs_spot_leaf(struct pebs_spot spot)
{
	while (pebs_spot_descend(&spot))
		;
	return spot;
}

struct pebs_spot pebs_spot_unwrap(struct pebs_spot spot)
{
	struct pebs_spot inner = spot;

	while (inner.type) {
		if (inner.type->content && inner.offset < inner.type->content->size)
			spot = inner = (struct pebs_spot){ inner.type->content, inner.offset };
		else if (!pebs_spot_descend(&inner))
			break;
	}
	return spot;
}

/* The offset of the same field with every index at 0. */
static uint64_t fold(struct pebs_spot spot)
{
	uint64_t folded = spot.offset;

	for (struct pebs_spot outer = spot; pebs_spot_descend(&spot); outer = spot)
		if (outer.type->element)
			folded -= outer.offset - spot.offset;
	return folded;
}

bool pebs_spot_holds(struct pebs_spot outer, struct pebs_spot inner)
{
	if (pebs_type_is_same(outer.type, inner.type))
		return fold(outer) == fold(inner);
	if (outer.type->element)
		return pebs_spot_descend(&outer) && pebs_spot_holds(outer, inner);
	for (size_t i = 0; i < outer.type->members.count; i++) {
		const struct pebs_member *member = &outer.type->members.at[i];

		if (spans(member, outer.offset) && pebs_spot_holds(in_member(outer, member), inner))
			return true;
	}
	return false;
}

struct name {
	char text[MAX_NAME];
	size_t length;
};

static void append(struct name *name, const char *text)
{
	size_t length = strnlen(text, sizeof(name->text) - name->length);

	memcpy(name->text + name->length, text, length);
	name->length += length;
}

/* Compilers load a bit-field with what shares its word, so an access may start before it. */
static bool is_loaded_too(const struct pebs_member *member, struct pebs_spot spot,
			  unsigned int width)
{
	return member->bits && width <= MAX_WORD && member->offset > spot.offset &&
	       member->offset - spot.offset < width;
}

static bool reaches_bits(struct pebs_spot spot, unsigned int width)
{
	for (size_t i = 0; i < spot.type->members.count; i++)
		if (is_loaded_too(&spot.type->members.at[i], spot, width))
			return true;
	return false;
}

bool pebs_spot_is_before_bits(struct pebs_spot spot)
{
	while (!reaches_bits(spot, MAX_WORD))
		if (!pebs_spot_descend(&spot))
			return false;
	return true;
}

/* How far it is to the end of the bit-fields that @spot is in; 0 if it is in none. */
static uint64_t bits_left(struct pebs_spot spot)
{
	uint64_t end = spot.offset;

	for (size_t i = 0; i < spot.type->members.count; i++) {
		const struct pebs_member *member = &spot.type->members.at[i];

		if (end > spot.offset && !member->bits)
			break;
		if (member->bits && (end > spot.offset || spans(member, spot.offset)))
			end = member->offset + member->size;
	}
	return end - spot.offset;
}

unsigned int pebs_spot_trim(struct pebs_spot spot, unsigned int width)
{
	do {
		uint64_t left = width <= MAX_WORD ? bits_left(spot) : 0;

		if (!left && reaches_bits(spot, width))
			break;
		if (spot.type->element && !spot.type->is_flexible && pebs_type_is_bytes(spot.type))
			left = spot.type->size - spot.offset;
		if (left)
			return MIN(width, left);
	} while (pebs_spot_descend(&spot));
	return width;
}

/* Lists the members of a union, or the bit-fields, that share a byte. Gives the next separator. */
static const char *append_choices(struct name *name, struct pebs_spot spot, unsigned int width,
				  const char *separator)
{
	for (size_t i = 0; i < spot.type->members.count; i++) {
		const struct pebs_member *member = &spot.type->members.at[i];

		if (!pebs_member_covers(member, spot.offset) && !is_loaded_too(member, spot, width))
			continue;
		if (!member->name) {
			separator = append_choices(name, in_member(spot, member), width, separator);
			continue;
		}
		append(name, separator);
		append(name, member->name);
		separator = "|";
	}
	return separator;
}

const char *pebs_spot_spell(struct pebs_spot spot, unsigned int width, struct pebs_strings *strings)
{
	struct name name;
	char offset[24];

	name.length = 0;
	append(&name, spot.type->name);
	do {
		const struct pebs_member *member = only_member(spot);

		if (reaches_bits(spot, width))
			break;
		if (spot.type->element) {
			append(&name, "[]");
		} else if (member && member->name) {
			append(&name, ".");
			append(&name, member->name);
		}
	} while (pebs_spot_descend(&spot));
	if (*append_choices(&name, spot, width, ".{") == '|') {
		append(&name, "}");
	} else if (spot.type->kind == PEBS_TYPE_RECORD) {
		snprintf(offset, sizeof(offset), "+0x%" PRIx64, spot.offset);
		append(&name, offset);
	}
	return pebs_intern_bytes(strings, name.text, name.length);
}
