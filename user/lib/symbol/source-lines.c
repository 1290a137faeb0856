// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the line of an address through libdw. */
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "symbol/source-lines.h"
#include "sys/elf-file.h"

struct range {
	uint64_t start, end;
	Dwarf_Die unit;
};

/* libdw's own index of units is .debug_aranges, which not every compiler writes. */
struct pebs_source_lines {
	Dwarf *dwarf;
	PEBS_ARRAY(struct range) ranges;
};

static int compare_ranges(const void *a, const void *b)
{
	const struct range *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

static int compare_to_range(const void *key, const void *item)
{
	const struct range *range = item;
	uint64_t address = *(const uint64_t *)key;

	return (address >= range->end) - (address < range->start);
}

static int index_units(struct pebs_source_lines *lines)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		Dwarf_Addr base, start, end;
		ptrdiff_t at = 0;

		while ((at = dwarf_ranges(&die, at, &base, &start, &end)) > 0) {
			/* Linkers leave the ranges of discarded code at address 0. */
			if (!start || start >= end)
				continue;
			if (pebs_array_reserve(&lines->ranges, lines->ranges.count + 1))
				return -ENOMEM;
			lines->ranges.at[lines->ranges.count++] = (struct range){ start, end, die };
		}
	}
	if (!lines->ranges.count)
		return -ENOENT;
	qsort(lines->ranges.at, lines->ranges.count, sizeof(struct range), compare_ranges);
	return 0;
}

struct pebs_source_lines *pebs_source_lines_open(const char *path)
{
	struct pebs_source_lines *lines = calloc(1, sizeof(*lines));
	int fd = lines ? pebs_open_regular(path) : -1;

	if (fd >= 0) {
		/* This maps the file. A recording may name more files than can stay open. */
		lines->dwarf = dwarf_begin(fd, DWARF_C_READ);
		if (lines->dwarf)
			elf_cntl(dwarf_getelf(lines->dwarf), ELF_C_FDDONE);
		close(fd);
		if (lines->dwarf && !index_units(lines))
			return lines;
	}
	pebs_source_lines_close(lines);
	return NULL;
}

int pebs_source_lines_find(struct pebs_source_lines *lines, struct pebs_strings *strings,
			   uint64_t address, const char **line)
{
	struct range *range = bsearch(&address, lines->ranges.at, lines->ranges.count,
				      sizeof(*range), compare_to_range);
	Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int number;

	*line = NULL;
	if (!file || dwarf_lineno(row, &number))
		return 0;
	*line = pebs_intern_format(strings, "%s:%d", basename(file), number);
	return *line ? 0 : -ENOMEM;
}

void pebs_source_lines_close(struct pebs_source_lines *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	free(lines->ranges.at);
	free(lines);
}
