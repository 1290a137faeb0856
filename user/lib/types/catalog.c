// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns DWARF's entries into types. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "types/catalog.h"

#define MAX_NAME      1024
#define MAX_ALIGNMENT 16 /* of a scalar */
#define MAX_SIZE      BIT(47)
#define MAX_RANK      16

/* With -fdebug-types-section, a unit has only a stub that points to the type. */
static bool follow_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type))
		return false;
	return !dwarf_attr(type, DW_AT_signature, &attribute) ||
	       dwarf_formref_die(&attribute, type);
}

/* An attribute's value; @otherwise if it has none, or one that must be computed. */
static uint64_t number_of(Dwarf_Die *die, unsigned int name, uint64_t otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? otherwise : number;
}

/* What @die is declared with, or 0. */
static uint64_t alignment_of(Dwarf_Die *die)
{
	return MIN(number_of(die, DW_AT_alignment, 0), MAX_SIZE);
}

static struct pebs_index *index_of(struct pebs_catalog *catalog)
{
	if (!catalog->has_index)
		catalog->err = pebs_index_build(&catalog->index, catalog->dwarf) ?: catalog->err;
	catalog->has_index = true;
	return &catalog->index;
}

/* A NULL @name is a failure to make one. */
static struct pebs_type *add_type(struct pebs_catalog *catalog, enum pebs_type_kind kind,
				  Dwarf_Die *die, const char *name)
{
	struct pebs_type **slot = name ? pebs_array_add(&catalog->types) : NULL;
	uint64_t size = number_of(die, DW_AT_byte_size, kind == PEBS_TYPE_POINTER ? 8 : 0);

	if (slot)
		*slot = malloc(sizeof(**slot));
	if (!slot || !*slot) {
		catalog->err = pebs_no_memory();
		return NULL;
	}
	**slot = (struct pebs_type){ .kind = kind, .name = name, .size = size, .die = *die };
	(*slot)->alignment =
		kind == PEBS_TYPE_RECORD || !size ? 1 : MIN(size & -size, MAX_ALIGNMENT);
	return *slot;
}

static const char *name_of(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	char name[MAX_NAME];

	pebs_qualified_name(name, sizeof(name), die);
	return pebs_intern(catalog->strings, name);
}

static bool is_pointer_tag(int tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

/* It does not read the target, which may be the record that is being read. */
static const struct pebs_type *read_pointer(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	static const char stars[] = "********";
	const char *name = NULL;
	Dwarf_Die target = *die;
	int depth = 0;

	for (int i = 0; i < PEBS_MAX_NESTING && !name; i++) {
		depth += is_pointer_tag(dwarf_tag(&target));
		if (dwarf_tag(&target) == DW_TAG_subroutine_type)
			name = "function";
		else if (pebs_is_record_tag(dwarf_tag(&target)))
			name = dwarf_diename(&target) ?: "(anonymous)";
		else if (!follow_type(&target, &target))
			name = "void";
		else
			name = dwarf_diename(&target);
	}
	return add_type(catalog, PEBS_TYPE_POINTER, die,
			pebs_intern_format(catalog->strings, "%s %.*s", name ?: "?", depth, stars));
}

/* A @count of 0 is unknown. */
static struct pebs_type *make_array(struct pebs_catalog *catalog, Dwarf_Die *die,
				    const struct pebs_type *element, uint64_t count)
{
	struct pebs_type *type;
	int stem;

	if (!element || !element->size || count > MAX_SIZE / element->size)
		return NULL;
	stem = element->element ? strcspn(element->name, "[") : strlen(element->name);
	type = add_type(catalog, PEBS_TYPE_ARRAY, die,
			pebs_intern_format(catalog->strings, "%.*s[%.0" PRIu64 "]%s", stem,
					   element->name, count, element->name + stem));
	if (type) {
		type->element = element;
		type->size = count * element->size;
		type->alignment = count && dwarf_hasattr(die, DW_AT_GNU_vector) ?
					  type->size :
					  element->alignment;
		type->shape = element->shape;
		type->is_flexible = !count;
	}
	return type;
}

static const struct pebs_type *read_array(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	const struct pebs_type *type = pebs_catalog_type_of(catalog, die);
	uint64_t counts[MAX_RANK];
	Dwarf_Die range;
	size_t rank = 0;

	pebs_for_each_child(&range, die)
	{
		if (rank == MAX_RANK)
			return NULL;
		counts[rank++] = number_of(&range, DW_AT_count,
					   number_of(&range, DW_AT_upper_bound, UINT64_MAX) + 1);
	}
	while (rank)
		type = make_array(catalog, die, type, counts[--rank]);
	return type;
}

/* False for a member that has no fixed place in the record: a static one, or a virtual base. */
static bool place_member(struct pebs_member *member, Dwarf_Die *die)
{
	uint64_t start = number_of(die, DW_AT_data_member_location, UINT64_MAX), bit;

	if (dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_virtuality) ||
	    (start >= MAX_SIZE && dwarf_hasattr(die, DW_AT_data_member_location)))
		return false;
	member->offset = start < MAX_SIZE ? start : 0;
	member->size = member->type->size;
	member->bits = number_of(die, DW_AT_bit_size, 0);
	if (!member->bits)
		return true;
	/* The older way counts from the top of the declared type. */
	bit = number_of(die, DW_AT_data_bit_offset,
			(member->offset + number_of(die, DW_AT_byte_size, member->size)) *
					CHAR_BIT -
				number_of(die, DW_AT_bit_offset, 0) - member->bits);
	member->offset = bit / CHAR_BIT;
	member->size = (bit % CHAR_BIT + member->bits + CHAR_BIT - 1) / CHAR_BIT;
	return true;
}

/* How far it is from the member @die of @record to the next, or to the end. */
static uint64_t room_of(Dwarf_Die *die, struct pebs_type *record)
{
	uint64_t start = number_of(die, DW_AT_data_member_location, 0), end = record->size;
	Dwarf_Die other;

	pebs_for_each_child(&other, &record->die)
	{
		uint64_t offset =
			number_of(&other, DW_AT_data_member_location,
				  number_of(&other, DW_AT_data_bit_offset, UINT64_MAX) / CHAR_BIT);

		if (!record->is_union &&
		    (offset > start || (offset == start && other.addr > die->addr)))
			end = MIN(end, offset);
	}
	return end - MIN(start, end);
}

/* Stands in for a member's type that is only declared, as are many of the C++ library's classes. */
static const struct pebs_type *make_opaque(struct pebs_catalog *catalog, struct pebs_type *record,
					   Dwarf_Die *die)
{
	uint64_t size = room_of(die, record);
	uint64_t multiple = size | number_of(die, DW_AT_data_member_location, 0) | MAX_ALIGNMENT;
	struct pebs_type *type;
	Dwarf_Die declared;

	if (!follow_type(die, &declared) || dwarf_peel_type(&declared, &declared) ||
	    !dwarf_bytesize(&declared))
		return NULL;
	type = add_type(catalog, PEBS_TYPE_RECORD, &declared, name_of(catalog, &declared));
	if (type) {
		type->size = size;
		type->alignment = multiple & -multiple;
	}
	return type;
}

/* Tells whether @die is a member that takes room. */
static bool add_member(struct pebs_catalog *catalog, struct pebs_type *record, Dwarf_Die *die)
{
	struct pebs_member member = { .name = dwarf_diename(die),
				      .is_base = dwarf_tag(die) == DW_TAG_inheritance };

	if ((!member.is_base && dwarf_tag(die) != DW_TAG_member) ||
	    dwarf_hasattr(die, DW_AT_declaration))
		return false;
	member.type = pebs_catalog_type_of(catalog, die) ?: make_opaque(catalog, record, die);
	if (!member.type || !place_member(&member, die) ||
	    (member.type->kind == PEBS_TYPE_RECORD && !member.type->members.count &&
	     member.size <= 1))
		return false;
	if (!pebs_array_add(&record->members)) {
		catalog->err = -ENOMEM;
		return false;
	}
	member.alignment = MAX(member.type->alignment, alignment_of(die));
	record->members.at[record->members.count - 1] = member;
	record->alignment = MAX(record->alignment, member.alignment);
	if (member.name)
		record->shape = pebs_hash_number(record->shape + member.offset) +
				pebs_hash_bytes(member.name, strlen(member.name));
	return true;
}

/* Before C99, an array of one stood for one of any length. A typedef, such as jmp_buf, does not. */
static void find_flexible_end(struct pebs_catalog *catalog, struct pebs_type *record,
			      Dwarf_Die *last_die)
{
	struct pebs_member *last = &record->members.at[record->members.count - 1];
	const struct pebs_type *element = last->type->element;
	struct pebs_type *array = NULL;
	Dwarf_Die declared;

	if (element && last->size == element->size && last->offset &&
	    follow_type(last_die, &declared) && dwarf_tag(&declared) == DW_TAG_array_type)
		array = make_array(catalog, &record->die, element, 1);
	if (array) {
		array->is_flexible = array->is_doubtful = true;
		last->type = array;
	}
	record->is_flexible = last->is_endless = last->type->is_flexible;
	record->is_doubtful = last->type->is_doubtful;
}

/* DWARF does not say that a record is packed, but its size or offsets may. */
static uint64_t packed_alignment(const struct pebs_type *record)
{
	uint64_t multiple = record->size | record->alignment;

	for (size_t i = 0; i < record->members.count; i++) {
		const struct pebs_member *member = &record->members.at[i];

		if (!member->bits && member->offset % member->alignment)
			multiple |= member->offset;
	}
	return multiple & -multiple;
}

/* libstdc++ builds the element of a node, or of a shared pointer, in a buffer of bytes. */
static bool is_raw_storage(Dwarf_Die *record)
{
	const char *name = dwarf_diename(record) ?: "";

	return starts_with(name, "__aligned_membuf<") || starts_with(name, "__aligned_buffer<");
}

/* @named is @die, or the typedef that gives it a name. */
static const struct pebs_type *read_record(struct pebs_catalog *catalog, Dwarf_Die *die,
					   Dwarf_Die *named)
{
	struct pebs_type *type;
	Dwarf_Die child, last;

	if (dwarf_hasattr(die, DW_AT_declaration))
		die = pebs_index_record(index_of(catalog), die);
	type = die ? add_type(catalog, PEBS_TYPE_RECORD, die, name_of(catalog, named)) : NULL;
	if (!type)
		return NULL;
	type->is_union = dwarf_tag(die) == DW_TAG_union_type;
	pebs_for_each_child(&child, die)
	{
		if (add_member(catalog, type, &child))
			last = child;
		else if (dwarf_tag(&child) == DW_TAG_template_type_parameter && is_raw_storage(die))
			type->content = pebs_catalog_type_of(catalog, &child);
	}
	type->alignment = alignment_of(die) ?: packed_alignment(type);
	if (type->members.count)
		find_flexible_end(catalog, type, &last);
	return type;
}

/* A complex number is two of its parts. */
static const struct pebs_type *read_scalar(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	struct pebs_type *type = add_type(catalog, PEBS_TYPE_SCALAR, die, name_of(catalog, die));

	if (type && type->size > 1 && number_of(die, DW_AT_encoding, 0) == DW_ATE_complex_float)
		type->alignment = MIN(type->alignment, type->size / 2);
	return type;
}

/* DWARF gives it no size. One to a function is two words. */
static const struct pebs_type *read_member_pointer(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	struct pebs_type *type = add_type(catalog, PEBS_TYPE_SCALAR, die,
					  pebs_intern(catalog->strings, "member ::*"));
	Dwarf_Die target;

	if (!type || !follow_type(die, &target) || dwarf_peel_type(&target, &target))
		return NULL;
	type->alignment = sizeof(uint64_t);
	type->size = (dwarf_tag(&target) == DW_TAG_subroutine_type ? 2 : 1) * sizeof(uint64_t);
	return type;
}

static const struct pebs_type *read_type(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	Dwarf_Die inner;

	if (pebs_is_record_tag(tag))
		return read_record(catalog, die, die);
	if (is_pointer_tag(tag))
		return read_pointer(catalog, die);
	switch (tag) {
	case DW_TAG_array_type:
		return read_array(catalog, die);
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		return read_scalar(catalog, die);
	case DW_TAG_ptr_to_member_type:
		return read_member_pointer(catalog, die);
	case DW_TAG_typedef:
		if (follow_type(die, &inner) && pebs_is_record_tag(dwarf_tag(&inner)) &&
		    !dwarf_diename(&inner))
			return read_record(catalog, &inner, die);
		/* fallthrough */
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return pebs_catalog_type_of(catalog, die);
	default:
		return NULL;
	}
}

const struct pebs_type *pebs_catalog_type_of(struct pebs_catalog *catalog, Dwarf_Die *die)
{
	const struct pebs_type **known, *type;
	Dwarf_Die target;
	uint64_t hash;

	if (!follow_type(die, &target) || catalog->depth == 4 * PEBS_MAX_NESTING)
		return NULL;
	hash = pebs_hash_number((uintptr_t)target.addr);
	known = pebs_hash_find(&catalog->by_die, hash, NULL, NULL);
	if (known)
		return *known;
	/* While it is being read it is unknown, so that no type can hold itself. */
	known = calloc(1, sizeof(*known));
	if (!known || pebs_hash_add(&catalog->by_die, hash, known)) {
		free(known);
		catalog->err = pebs_no_memory();
		return NULL;
	}
	catalog->depth++;
	type = read_type(catalog, &target);
	catalog->depth--;
	if (type && (type->size || type->is_flexible))
		*known = type;
	return *known;
}

const struct pebs_type *pebs_catalog_target(struct pebs_catalog *catalog,
					    const struct pebs_type *pointer)
{
	Dwarf_Die die;

	if (!pointer || pointer->kind != PEBS_TYPE_POINTER || pebs_catalog_is_void_pointer(pointer))
		return NULL;
	die = pointer->die;
	pointer = pebs_catalog_type_of(catalog, &die);
	/* The rows of a matrix may have a length that only the running program knows. */
	if (pointer && !pointer->size)
		pointer = pointer->element;
	return pointer;
}

bool pebs_catalog_is_void_pointer(const struct pebs_type *pointer)
{
	return pointer && !strcmp(pointer->name, "void *");
}

struct pebs_spot pebs_catalog_global(struct pebs_catalog *catalog, uint64_t address)
{
	struct pebs_global *global = pebs_index_global(index_of(catalog), address);
	const struct pebs_type *type = global ? pebs_catalog_type_of(catalog, &global->die) : NULL;
	uint64_t offset = type ? address - global->address : 0;

	if (!type || offset >= global->size || global->skipped + offset >= type->size)
		return (struct pebs_spot){ 0 };
	return (struct pebs_spot){ type, global->skipped + offset };
}

void pebs_catalog_destroy(struct pebs_catalog *catalog)
{
	for (size_t i = 0; i < catalog->types.count; i++) {
		if (catalog->types.at[i])
			free(catalog->types.at[i]->members.at);
		free(catalog->types.at[i]);
	}
	free(catalog->types.at);
	pebs_hash_clear(&catalog->by_die, free);
	pebs_hash_clear(&catalog->folds, NULL);
	pebs_index_destroy(&catalog->index);
}
