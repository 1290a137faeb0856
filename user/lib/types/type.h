/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* C and C++ types as they lie in memory, and the fields at their offsets. */
#ifndef PEBS_TYPES_TYPE_H
#define PEBS_TYPES_TYPE_H

#include <elfutils/libdw.h>

#include "base/array.h"
#include "base/intern.h"

enum pebs_type_kind {
	PEBS_TYPE_SCALAR,
	PEBS_TYPE_POINTER, /* or a reference */
	PEBS_TYPE_ARRAY,
	PEBS_TYPE_RECORD, /* a struct, class or union */
};

struct pebs_member {
	const char *name; /* NULL for a base class, or an anonymous struct or union */
	const struct pebs_type *type;
	uint64_t offset, size; /* of a bit-field: the bytes that it touches */
	uint64_t alignment;    /* its type's, or what it is declared with */
	unsigned int bits;     /* 0 but for a bit-field */
	bool is_base;
	bool is_endless; /* its type is flexible, and no member follows */
};

/* Typedefs and qualifiers are looked through. NULL stands for void, and for what is not known. */
struct pebs_type {
	enum pebs_type_kind kind;
	const char *name; /* interned */
	uint64_t size, alignment;
	uint64_t shape; /* a hash of the members, as two files may each have a "struct node" */
	/* An array of unknown length, or a record that ends in one. It reaches past its size. */
	bool is_flexible;
	bool is_doubtful; /* the array is declared with one element, which may be all that it has */
	bool is_union;
	const struct pebs_type *element;	/* of an array */
	const struct pebs_type *content;	/* of the raw storage in a container's node */
	PEBS_ARRAY(struct pebs_member) members; /* of a record, but for the empty ones */
	Dwarf_Die die;
};

/* A byte in an object. */
struct pebs_spot {
	const struct pebs_type *type;
	uint64_t offset;
};

/* Each unit of a program has its own copy of a type. */
static inline bool pebs_type_is_same(const struct pebs_type *a, const struct pebs_type *b)
{
	return a->kind == b->kind && a->size == b->size &&
	       ((a->name == b->name && a->shape == b->shape) || a->kind <= PEBS_TYPE_POINTER);
}

/* char, or an array of it: what programs also use for memory of any type. */
bool pebs_type_is_bytes(const struct pebs_type *type);

/* Any other scalar. */
bool pebs_type_is_number(const struct pebs_type *type);

/* Of two types for one address, the one that starts with the other; NULL if they conflict. */
const struct pebs_type *pebs_type_wider(const struct pebs_type *a, const struct pebs_type *b);

/* Whether @member has data at @offset of its record, which it has not in its own padding. */
bool pebs_member_covers(const struct pebs_member *member, uint64_t offset);

/* Steps into the element or member at @spot. False at a scalar, in padding, or among several. */
bool pebs_spot_descend(struct pebs_spot *spot);

/* Descends as far as it can. */
struct pebs_spot pebs_spot_leaf(struct pebs_spot spot);

/* The same byte, seen from the content of the innermost raw storage that it lies in, if any. */
struct pebs_spot pebs_spot_unwrap(struct pebs_spot spot);

/* Whether @inner is the same field as @outer, seen from a type within it or from the same type. */
bool pebs_spot_holds(struct pebs_spot outer, struct pebs_spot inner);

/* Whether an access that starts at @spot could be for a bit-field further on. */
bool pebs_spot_is_before_bits(struct pebs_spot spot);

/* @width, less what a load at @spot takes along unused: past a member of text, or bit-fields. */
unsigned int pebs_spot_trim(struct pebs_spot spot, unsigned int width);

/*
 * "order.price", "book.bids[].price", "cell.{number|text}", or in padding "order+0x1c". Only
 * before a bit-field does the @width of the access matter.
 */
const char *pebs_spot_spell(struct pebs_spot spot, unsigned int width,
			    struct pebs_strings *strings);

#endif
