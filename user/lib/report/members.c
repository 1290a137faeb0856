// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts the samples in each member of a type, wherever objects of that type lie. */
#include <stdlib.h>

#include "report/keys.h"
#include "report/members.h"
#include "report/needs.h"
#include "report/reorder.h"

#define USES (PEBS_KEY_USES_DATA | PEBS_KEY_USES_OBJECT)
/* Of the members of an anonymous struct or union. */
#define MAX_LISTED 8

struct pebs_members {
	struct pebs_decoder *decoder;
	const char *name;
	const struct pebs_type *type; /* from its first sample on */
	PEBS_ARRAY(struct pebs_member_row) rows;
	struct pebs_member_row *better;
	struct pebs_member_table table;
};

static const char *without_keyword(const char *type)
{
	static const char *const keywords[] = { "struct ", "class ", "union " };

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strncmp(type, keywords[i], strlen(keywords[i])))
			return type + strlen(keywords[i]);
	return type;
}

int pebs_members_open(struct pebs_members **members, struct pebs_stream *stream, const char *type,
		      const struct pebs_decoder_options *options)
{
	*members = calloc(1, sizeof(**members));
	if (!*members)
		return pebs_no_memory();
	(*members)->name = without_keyword(type);
	return pebs_decoder_open(&(*members)->decoder, stream, options);
}

void pebs_members_close(struct pebs_members *members)
{
	if (!members)
		return;
	pebs_decoder_close(members->decoder);
	free(members->rows.at);
	free(members->better);
	free(members);
}

/* "union { number; ratio; }", or NULL for lack of memory. */
static const char *spell_anonymous(struct pebs_strings *strings, const struct pebs_type *type)
{
	const char *text = type->is_union ? "union {" : "struct {";

	for (size_t i = 0; i < MIN(type->members.count, MAX_LISTED) && text; i++)
		text = pebs_intern_format(strings, "%s %s;", text,
					  type->members.at[i].name ?: "...");
	return text ? pebs_intern_format(strings, "%s%s }", text,
					 type->members.count > MAX_LISTED ? " ..." : "") :
		      NULL;
}

static int add_rows(struct pebs_members *members, const struct pebs_type *type, uint64_t start)
{
	const char *base = type != members->type ? type->name : NULL;

	for (size_t i = 0; i < type->members.count; i++) {
		const struct pebs_member *member = &type->members.at[i];
		const char *spelling = member->type->name;
		struct pebs_member_row *row;

		if (member->is_base && member->type->members.count) {
			if (add_rows(members, member->type, start + member->offset))
				return -ENOMEM;
			continue;
		}
		if (!member->name && !member->is_base)
			spelling =
				spell_anonymous(&members->decoder->machine.strings, member->type);
		row = pebs_array_add(&members->rows);
		if (!row || !spelling)
			return -ENOMEM;
		*row = (struct pebs_member_row){
			.name = member->name,
			.type = spelling,
			.base = member->is_base ? spelling : base,
			.offset = start + member->offset,
			.size = member->size,
			.alignment = member->alignment,
			.bits = member->bits,
			.is_fixed = base || member->is_base || member->is_endless ||
				    (member->name && !strncmp(member->name, "_vptr", 5)),
		};
	}
	return 0;
}

static void count_in_rows(struct pebs_members *members, uint64_t offset, uint64_t width,
			  uint64_t latency)
{
	for (size_t i = 0; i < members->rows.count; i++) {
		struct pebs_member_row *row = &members->rows.at[i];
		bool is_endless = members->type->is_flexible && i + 1 == members->rows.count;

		if (offset + width > row->offset &&
		    (offset < row->offset + row->size || is_endless)) {
			row->samples++;
			row->latency += latency;
		}
	}
	members->table.samples++;
	members->table.latency += latency;
}

static int count(void *context, const struct pebs_named_sample *named)
{
	struct pebs_members *members = context;
	struct pebs_decoder *decoder = members->decoder;
	struct pebs_spot spot = decoder->objects.spot;
	int width;

	members->table.all_samples++;
	if (!named->names.type)
		return 0;
	while (spot.type->kind != PEBS_TYPE_RECORD || strcmp(spot.type->name, members->name) != 0)
		if (!pebs_spot_descend(&spot))
			return 0;
	if (!members->type) {
		members->type = spot.type;
		if (add_rows(members, spot.type, 0))
			return -ENOMEM;
	}
	if (!pebs_type_is_same(spot.type, members->type)) {
		members->table.namesakes++;
		return 0;
	}
	width = pebs_objects_width(&decoder->objects, &decoder->machine, decoder->task,
				   named->sample);
	if (width >= 0)
		count_in_rows(members, spot.offset, width ?: 1, named->sample->weight);
	return MIN(width, 0);
}

int pebs_members_read(struct pebs_members *members)
{
	int result = pebs_queue_fill(&members->decoder->queue);

	return result <= 0						     ? result :
	       pebs_keys_each_sample(members->decoder, USES, count, members) ?:
									       1;
}

int pebs_members_finish(struct pebs_members *members, struct pebs_member_table *table)
{
	int err;

	if (!pebs_needs_are_met(members->decoder->stream, PERF_SAMPLE_ADDR))
		return pebs_needs_explain("layout", PERF_SAMPLE_ADDR);
	if (!members->type)
		return pebs_fail(-ENOENT,
				 "no sample is in a struct called '%s': "
				 "'histogram --by type' lists those that have some",
				 members->name);
	*table = members->table;
	table->name = members->type->name;
	table->is_union = members->type->is_union;
	table->size = members->type->size;
	table->lost = pebs_decoder_lost(members->decoder);
	table->rows = members->rows.at;
	table->count = members->rows.count;
	err = pebs_reorder(table, members->rows.at, members->type->alignment, &members->better);
	table->better = members->better;
	return err;
}
