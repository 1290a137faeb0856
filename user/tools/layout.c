// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs layout: shows a struct with its members' shares of the samples. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/report/members.h"
#include "reading.h"

#define MAX_NAME   512
#define NAME_WIDTH 44

static const char help[] =
	"usage: pebs layout [OPTIONS] [FILE] TYPE [ELF[@ADDRESS]...]\n"
	"\n"
	"Show a struct or class with each member's share of the samples and of the latency, its\n"
	"holes and cache lines, and an order that puts the hot members in fewer lines.\n"
	"FILE is from 'dumper --heap' or 'dumper -d'; 'histogram --by type' lists its types.\n"
	"\n" READING_HELP "\n" FILTER_HELP;

static const struct option options[] = {
	READING_OPTIONS,
	{},
};

static int print_name(const char *name, size_t length)
{
	char part[MAX_NAME], safe[6 * MAX_NAME];

	snprintf(part, sizeof(part), "%.*s", (int)length, name);
	pebs_escape(safe, sizeof(safe), part, PEBS_ESCAPE_TEXT);
	return printf("%s", safe);
}

/* As C declares it: an array's lengths follow the member's name. */
static int print_declaration(const struct pebs_member_row *row)
{
	size_t length = strlen(row->type), stem = length;
	int width;

	while (stem && row->type[stem - 1] == ']' && memrchr(row->type, '[', stem))
		stem = (const char *)memrchr(row->type, '[', stem) - row->type;
	width = print_name(row->type, stem);
	if (row->name && stem && row->type[stem - 1] != '*')
		width += printf(" ");
	if (row->name)
		width += print_name(row->name, strlen(row->name));
	width += print_name(row->type + stem, length - stem);
	if (row->bits)
		width += printf(":%u", row->bits);
	return width + printf(";");
}

static void print_share(uint64_t part, uint64_t whole)
{
	if (part)
		printf(" %7.1f%%", 100.0 * part / whole);
	else
		printf(" %8s", "-");
}

static void print_row(const struct pebs_member_table *table, const struct pebs_member_row *row)
{
	int width = printf("    ");

	width += print_declaration(row);
	printf("%*s /* %6" PRIu64 " %5" PRIu64, width < NAME_WIDTH ? NAME_WIDTH - width : 0, "",
	       row->offset, row->size);
	print_share(row->samples, table->samples);
	if (table->latency)
		print_share(row->latency, table->latency);
	printf(" */%s", row->is_hot ? " hot" : "");
	if (row->base) {
		printf(" from ");
		print_name(row->base, strlen(row->base));
	}
	printf("\n");
}

static void print_struct(const struct pebs_member_table *table, const struct pebs_member_row *rows,
			 uint64_t size)
{
	uint64_t end = 0, line = 0;
	int width = printf("%s ", table->is_union ? "union" : "struct");

	width += print_name(table->name, strlen(table->name));
	width += printf(" {");
	printf("%*s /* offset  size  samples%s */\n", width < NAME_WIDTH ? NAME_WIDTH - width : 0,
	       "", table->latency ? "  latency" : "");
	for (const struct pebs_member_row *row = rows; row < rows + table->count; row++) {
		if (row->offset > end)
			printf("    /* hole of %" PRIu64 " bytes */\n", row->offset - end);
		if (row->offset / PEBS_CACHE_LINE > line) {
			line = row->offset / PEBS_CACHE_LINE;
			printf("    /* --- cache line %" PRIu64 ", from byte %" PRIu64 " --- */\n",
			       line, line * PEBS_CACHE_LINE);
		}
		print_row(table, row);
		if (row->offset + row->size > end)
			end = row->offset + row->size;
	}
	if (size > end)
		printf("    /* padding of %" PRIu64 " bytes */\n", size - end);
	printf("}; /* %" PRIu64 " bytes */\n", size);
}

static void print_table(const struct pebs_member_table *table)
{
	print_struct(table, table->rows, table->size);
	printf("\n%" PRIu64 " of %" PRIu64 " samples are in this type. ", table->samples,
	       table->all_samples);
	printf("The hot members have at least %d%% of its %s,\nand lie in %u cache line%s.",
	       PEBS_HOT_PERCENT, table->latency ? "samples and latency" : "samples",
	       table->hot_lines, table->hot_lines == 1 ? "" : "s");
	if (table->better) {
		printf(" In this order they would lie in %u:\n\n", table->better_lines);
		print_struct(table, table->better, table->better_size);
	} else if (table->is_unexplained) {
		printf(" No other order is tried, as these members do not explain\n"
		       "its size and offsets: it may have a virtual base, or an unnamed bit-field.\n");
	} else {
		printf("\n");
	}
	if (table->namesakes)
		note("left out %" PRIu64 " samples in another type of that name", table->namesakes);
}

/* The type follows the recording, and comes first if -i named that or there is nothing else. */
static const char *take_type(const struct reading *reading, int count, char **operands)
{
	int index = count > 1 && !reading->nr_paths;
	const char *type = operands[index];

	if (!count)
		usage_error("name a recording and a type");
	operands[index] = operands[0];
	return type;
}

static int run_layout(int argc, char **argv)
{
	struct reading reading = READING_INIT;
	struct pebs_member_table table;
	struct pebs_members *members;
	struct pebs_stream *stream;
	const char *type;
	int option, result;

	while ((option = next_option(argc, argv, READING_LETTERS, options, help)) != -1)
		reading_option(&reading, option, optarg);
	type = take_type(&reading, argc - optind, argv + optind);
	reading_operands(&reading, argc - optind - 1, argv + optind + 1, DEFAULT_RECORDING);
	stream = open_recordings(&reading, reading.paths, reading.nr_paths);
	result = pebs_members_open(&members, stream, type, &reading.options);
	while (result >= 0 && (result = pebs_members_read(members)) > 0)
		show_progress(stream);
	status_clear();
	result = result ?: pebs_members_finish(members, &table);
	if (result) {
		library_error();
	} else {
		print_table(&table);
		note_gaps(stream, true, table.lost);
	}
	pebs_members_close(members);
	pebs_stream_close(stream);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}
COMMAND("layout", run_layout, "Show a struct with its members' shares of the samples");
