// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the line of an address, and the calls that were inlined there. */
#include <dwarf.h>
#include <stdlib.h>

#include "symbol/demangle.h"
#include "symbol/source-lines.h"

static int spell_line(struct pebs_strings *strings, const char *file, int number, const char **line)
{
	*line = file ? pebs_intern_format(strings, "%s:%d", basename(file), number) : NULL;
	return *line || !file ? 0 : -ENOMEM;
}

int pebs_source_lines_find(struct pebs_debug_info *info, struct pebs_strings *strings,
			   uint64_t address, const char **line)
{
	Dwarf_Die unit;
	int number, found = pebs_debug_info_unit(info, address, &unit);
	Dwarf_Line *row = found > 0 ? pebs_debug_info_row(&unit, address) : NULL;

	*line = NULL;
	if (!row || dwarf_lineno(row, &number))
		return MIN(found, 0);
	return spell_line(strings, dwarf_linesrc(row, NULL, NULL), number, line);
}

static int find_call_line(struct pebs_strings *strings, Dwarf_Die *call, const char **line)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, number;
	Dwarf_Files *files;
	Dwarf_Die unit;

	*line = NULL;
	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) ||
	    dwarf_getsrcfiles(dwarf_diecu(call, &unit, NULL, NULL), &files, NULL))
		return 0;
	return spell_line(strings, dwarf_filesrc(files, file, NULL, NULL), number, line);
}

static const char *name_function(struct pebs_strings *strings, Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(
		dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute) ?:
			dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
	char *demangled = name ? pebs_demangle(name) : NULL;

	name = pebs_intern(strings, demangled ?: dwarf_diename(function) ?: "??");
	free(demangled);
	return name;
}

/* Steps from @scope to the block or inlined call in it that holds @address. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
		if (dwarf_tag(scope) != DW_TAG_subprogram && dwarf_haspc(scope, address) > 0)
			return true;
	return false;
}

int pebs_source_lines_inlines(struct pebs_debug_info *info, struct pebs_strings *strings,
			      uint64_t address, struct pebs_inline frames[PEBS_MAX_INLINES])
{
	Dwarf_Die calls[PEBS_MAX_INLINES], scope;
	int err, count = pebs_debug_info_function(info, address, &scope);

	if (count <= 0)
		return count;
	calls[0] = scope;
	while (enter_scope(&scope, address)) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		/* Of more than fit, those just around the innermost are left out. */
		count += count < PEBS_MAX_INLINES;
		calls[count - 1] = scope;
	}
	if (count == 1)
		return 0;
	err = pebs_source_lines_find(info, strings, address, &frames[0].line);
	for (int i = 0; !err && i < count; i++) {
		Dwarf_Die *call = &calls[count - 1 - i];

		frames[i].name = name_function(strings, call);
		if (!frames[i].name)
			return -ENOMEM;
		if (i + 1 < count)
			err = find_call_line(strings, call, &frames[i + 1].line);
	}
	return err ?: count;
}
