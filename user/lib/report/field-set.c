// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a list of fields, and holds it against what a recording has. */
#include "report/field-set.h"
#include "report/names.h"
#include "report/needs.h"

static int find_field(const char *word, size_t length)
{
	return pebs_needs_find_name(pebs_fields_name, NULL, "field", word, length);
}

static int apply_list(struct pebs_field_set *set, const char *list)
{
	do {
		bool removes = *list == '-';
		size_t length;
		int index;

		list += removes || *list == '+';
		length = strcspn(list, ",");
		index = find_field(list, length);
		if (index < 0)
			return index;
		set->optional &= ~BIT(index);
		set->asked = removes ? set->asked & ~BIT(index) : set->asked | BIT(index);
		set->removed = removes ? set->removed | BIT(index) : set->removed & ~BIT(index);
		list += length;
	} while (*list++);
	return 0;
}

static uint64_t bit_of(const char *name)
{
	int index = name ? find_field(name, strlen(name)) : -1;

	return index < 0 ? 0 : BIT(index);
}

void pebs_field_set_offer(struct pebs_field_set *set, const char *name, bool to_any)
{
	if (to_any || set->is_default)
		set->offered |= bit_of(name) & ~set->removed;
}

bool pebs_field_set_has(const struct pebs_field_set *set, const char *name)
{
	return (set->asked | set->optional) & bit_of(name);
}

int pebs_field_set_parse(struct pebs_field_set *set, const char *list)
{
	bool changes_default = !list || *list == '+' || *list == '-';
	int err;

	*set = (struct pebs_field_set){ .is_default = changes_default };
	for (size_t i = 0; i < pebs_fields_count; i++)
		if (changes_default && (pebs_fields[i].flags & PEBS_FIELD_DEFAULT))
			set->optional |= BIT(i);
	err = list ? apply_list(set, list) : 0;
	set->named = set->asked;
	/* A stack is shown by the fields of code. */
	if ((pebs_field_set_flags(set->asked | set->optional) &
	     (PEBS_FIELD_IS_STACK | PEBS_FIELD_OF_CODE)) == PEBS_FIELD_IS_STACK)
		pebs_field_set_offer(set, "sym", true);
	for (size_t i = 0; i < pebs_fields_count; i++)
		if (set->asked & BIT(i))
			set->asked |= bit_of(pebs_fields[i].parent);
	return err;
}

unsigned int pebs_field_set_flags(uint64_t fields)
{
	unsigned int flags = 0;

	for (size_t i = 0; i < pebs_fields_count; i++)
		if (fields & BIT(i))
			flags |= pebs_fields[i].flags;
	return flags;
}

static bool is_available(const struct pebs_field *field, const struct pebs_sample *first,
			 const struct pebs_stream *stream, bool is_asked)
{
	if (field->is_in)
		return field->is_in(first, stream, is_asked);
	return !field->needs || pebs_needs_are_met(stream, field->needs);
}

int pebs_field_set_choose(const struct pebs_field_set *set, const struct pebs_sample *first,
			  struct pebs_printer *printer, uint64_t *chosen)
{
	uint64_t wanted = set->asked | set->offered;
	size_t count = 0;

	*chosen = 0;
	for (size_t i = 0; i < pebs_fields_count; i++) {
		const struct pebs_field *field = &pebs_fields[i];

		if (!((wanted | set->optional) & BIT(i)) || (bit_of(field->parent) & ~*chosen))
			continue;
		if (is_available(field, first, printer->decoder->stream, wanted & BIT(i)))
			*chosen |= BIT(i);
		else if (set->asked & BIT(i))
			return pebs_needs_explain(field->name, field->needs);
		if ((*chosen & BIT(i)) && field->put)
			printer->fields[count++] = field;
	}
	printer->flags = pebs_field_set_flags(*chosen);
	printer->asked_flags = pebs_field_set_flags(wanted);
	return 0;
}
