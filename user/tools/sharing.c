// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs sharing: lists contended cache lines, and says whether their sharing is false or true. */
#include <inttypes.h>
#include <stdlib.h>

#include "../lib/report/sharing.h"
#include "reading.h"

#define DEFAULT_LINES 10
#define MAX_NAME      2048

static const char help[] =
	"usage: pebs sharing [OPTIONS] [FILE] [ELF[@ADDRESS]...]\n"
	"\n"
	"List the cache lines that threads contend for, with their fields, threads and code, and\n"
	"say of each whether the sharing is false or true. Record FILE with\n"
	"'dumper --heap -e mem-loads:u -e mem-stores:u', or with 'perf c2c record'.\n"
	"\n"
	"  -n, --lines N           show the N most contended lines; default 10\n" READING_HELP
	"\n" FILTER_HELP;

static const struct option options[] = {
	{ "lines", required_argument, NULL, 'n' },
	READING_OPTIONS,
	{},
};

static const char *const kinds[] = {
	[PEBS_SHARING_UNKNOWN] = "unknown sharing (only one thread was sampled)",
	[PEBS_SHARING_FALSE] = "false sharing",
	[PEBS_SHARING_TRUE] = "true sharing",
	[PEBS_SHARING_BOTH] = "true and false sharing",
	[PEBS_SHARING_PROBABLY_TRUE] =
		"probably true sharing (no other thread's store was sampled)",
};

static void print_name(const char *before, const char *name, int width)
{
	char safe[MAX_NAME];

	pebs_escape(safe, sizeof(safe), name, PEBS_ESCAPE_TEXT);
	printf("%s%-*s", before, width, safe);
}

static void print_use(const struct pebs_line_use *use)
{
	printf("  %6u %5.0u %8" PRIu32 " %7" PRIu64 " %7" PRIu64 " %8" PRIu64, use->offset,
	       use->size, use->tid, use->loads, use->stores, use->modified_hits);
	print_name("  ", use->field ?: "[unknown]", 22);
	print_name("  ", use->object ?: "[unknown]", 22);
	print_name("  ", use->symbol, 0);
	if (use->line)
		print_name(" ", use->line, 0);
	printf("\n");
}

static void print_line(const struct pebs_sharing_table *table, const struct pebs_shared_line *line)
{
	uint64_t part = table->modified_hits ? line->modified_hits : line->clashes;

	printf("\n0x%" PRIx64, line->address);
	if (line->pid)
		printf(" in process %" PRIu32, line->pid);
	printf(": %s, %" PRIu64 " %s (%.1f%%)\n", kinds[line->kind], part,
	       table->modified_hits ? "modified hits" : "clashes",
	       100.0 * part / (table->modified_hits ?: table->clashes));
	printf("  %6s %5s %8s %7s %7s %8s  %-22s  %-22s  %s\n", "offset", "bytes", "thread",
	       "loads", "stores", "mod.hits", "field", "object", "code");
	for (size_t i = 0; i < line->count; i++)
		print_use(&line->uses[i]);
}

static void print_table(const struct pebs_sharing_table *table, size_t max_lines)
{
	if (!table->modified_hits && !table->stores) {
		printf("No load in %" PRIu64 " samples hit a line that another core had modified,\n"
		       "and there are no stores to judge by: -e mem-stores records some.\n",
		       table->samples);
		return;
	}
	printf("%zu contended cache line%s in %" PRIu64 " samples, ", table->count,
	       table->count == 1 ? "" : "s", table->samples);
	if (table->modified_hits)
		printf("by loads that hit a line that another core had modified.\n");
	else
		printf("by clashes: stores from two CPUs within %d ms.\n", PEBS_CLASH_MS);
	for (size_t i = 0; i < table->count && i < max_lines; i++)
		print_line(table, table->lines[i]);
	if (table->count > max_lines)
		printf("\n%zu more; -n shows them.\n", table->count - max_lines);
}

static int run_sharing(int argc, char **argv)
{
	struct reading reading = READING_INIT;
	struct pebs_sharing_table table;
	size_t max_lines = DEFAULT_LINES;
	struct pebs_sharing *sharing;
	struct pebs_stream *stream;
	int option, result;

	while ((option = next_option(argc, argv, "n:" READING_LETTERS, options, help)) != -1)
		if (!reading_option(&reading, option, optarg))
			max_lines = parse_number("--lines", optarg, 1, UINT32_MAX);
	reading_operands(&reading, argc - optind, argv + optind, DEFAULT_RECORDING);
	stream = open_recordings(&reading, reading.paths, reading.nr_paths);
	result = pebs_sharing_open(&sharing, stream, &reading.options);
	while (result >= 0 && (result = pebs_sharing_read(sharing)) > 0)
		show_progress(stream);
	status_clear();
	result = result ?: pebs_sharing_finish(sharing, &table);
	if (result) {
		library_error();
	} else {
		print_table(&table, max_lines);
		note_gaps(stream, table.samples, table.lost);
	}
	pebs_sharing_close(sharing);
	pebs_stream_close(stream);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}
COMMAND("sharing", run_sharing, "List contended cache lines: false or true sharing");
