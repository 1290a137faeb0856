// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Walks an allocation's stack outwards. A wrapper is a function of the C or C++ library, or one
 * that returns the memory as a void pointer and keeps no pointer to it, as a pool would.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "symbol/lookup.h"
#include "symbol/maps.h"
#include "symbol/sites.h"
#include "types/folds.h"

#define MAX_NAME 512

struct frame {
	struct pebs_dso *dso; /* NULL if nothing is mapped there */
	uint64_t offset;      /* of the call's last byte */
};

struct walk {
	struct pebs_sites *sites;
	struct pebs_dsos *dsos;
	enum pebs_allocator allocator;
	struct pebs_site *site;
	/* What the next function gets from its callee is this memory, plus the site's header. */
	bool is_passed_on;
	bool is_after_allocate; /* of a container's allocator, which gave the type */
	bool takes_any; /* function for the site, as all that are further out are the runtime's */
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (starts_with(text, *prefixes))
			return true;
	return false;
}

static bool is_runtime(const struct pebs_dso *dso)
{
	static const char *const names[] = { "libc.so",	    "libc-2.",	   "ld-linux",
					     "libstdc++.",  "libc++",	   "libgcc_s.",
					     "libjemalloc", "libtcmalloc", NULL };

	return starts_with_any(dso->name, names);
}

static bool is_standard(const char *function)
{
	static const char *const names[] = { "std::", "__gnu_cxx::", NULL };

	return starts_with_any(function, names);
}

static bool is_called_allocator(const char *function)
{
	return strcasestr(function, "alloc") || strstr(function, "operator new");
}

/* Returns 1, or an error. */
static int name_site(struct walk *walk, struct frame frame, const char *function, const char *line)
{
	struct pebs_strings *strings = walk->dsos->strings;

	if (line)
		walk->site->name = pebs_intern_format(strings, "%s %s", function, line);
	else
		walk->site->name =
			pebs_intern_format(strings, "%s%s%s+0x%" PRIx64, function ?: "",
					   function ? " " : "", frame.dso->name, frame.offset + 1);
	return walk->site->name ? 1 : -ENOMEM;
}

/* The library has std::string's code, so the program's DWARF does not show what that allocates. */
static int pass_string(struct walk *walk, const char *function)
{
	static const char *const names[] = { "std::__cxx11::basic_string<char,",
					     "std::__1::basic_string<char,", NULL };
	struct pebs_type *type = &walk->sites->character;

	if (walk->site->type || !walk->is_passed_on || walk->allocator != PEBS_BY_NEW ||
	    !starts_with_any(function, names))
		return 0;
	*type = (struct pebs_type){ .name = pebs_intern(walk->dsos->strings, "char"), 1, 1 };
	walk->site->type = type;
	walk->site->is_array = true;
	return type->name ? 0 : -ENOMEM;
}

/* These visit a frame, and return 1 if it is the site, 0 to go on, or an error. */
static int visit_symbol(struct walk *walk, struct frame frame)
{
	struct pebs_symbol symbol = { 0 };
	int err = pebs_lookup_load_symbols(walk->dsos, frame.dso);
	bool is_allocator;
	uint64_t address;

	/* Unlike pebs_lookup_function(), this does not warn of a stripped file. */
	if (!err && pebs_lookup_address(frame.dso, frame.offset, &address))
		err = pebs_symtab_find(&frame.dso->symbols, walk->dsos->strings, address, &symbol);
	if (err)
		return err;
	is_allocator = symbol.name && is_called_allocator(symbol.name);
	if (walk->takes_any ||
	    !(is_allocator || is_runtime(frame.dso) || (symbol.name && is_standard(symbol.name))))
		return name_site(walk, frame, symbol.name, NULL);
	err = symbol.name ? pass_string(walk, symbol.name) : 0;
	walk->is_passed_on &= is_allocator;
	walk->site->is_header_assumed = true;
	return err;
}

/* Lists @scopes[0], and the calls that are inlined in it at @address, outermost first. */
static int find_calls(Dwarf_Die scopes[PEBS_MAX_INLINES], uint64_t address)
{
	Dwarf_Die parent = scopes[0], child;
	int count = 1;

	for (bool is_deeper = true; is_deeper && count < PEBS_MAX_INLINES;) {
		is_deeper = false;
		pebs_for_each_child(&child, &parent)
		{
			is_deeper = dwarf_tag(&child) != DW_TAG_subprogram &&
				    dwarf_haspc(&child, address) > 0;
			if (is_deeper)
				break;
		}
		parent = child;
		if (is_deeper && dwarf_tag(&child) == DW_TAG_inlined_subroutine)
			scopes[count++] = child;
	}
	return count;
}

/* The line in the function that is @depth calls out from the innermost at @address. */
static int find_line(struct pebs_typed_code *code, uint64_t address, int depth, const char **line)
{
	struct pebs_debug_info *info = code->dso->debug_info;
	struct pebs_inline inlines[PEBS_MAX_INLINES];
	int count = pebs_source_lines_inlines(info, code->dsos->strings, address, inlines);

	if (!count)
		return pebs_source_lines_find(info, code->dsos->strings, address, line);
	*line = depth < count ? inlines[depth].line : NULL;
	return MIN(count, 0);
}

static void take_type(struct walk *walk, const struct pebs_fate *fate)
{
	struct pebs_site *site = walk->site;

	if (site->type || !walk->is_passed_on || walk->allocator == PEBS_BY_MMAP_CUT)
		return;
	site->type = fate->is_handed_out ? NULL : fate->type;
	site->is_carved = fate->is_carved;
	site->is_array = walk->allocator == PEBS_BY_NEW_ARRAY;
	/* Before objects with a destructor, new[] keeps their number. */
	if (site->is_array && !fate->type && fate->later_type &&
	    (uint64_t)fate->later_offset == MAX(sizeof(uint64_t), fate->later_type->alignment)) {
		site->type = fate->later_type;
		site->header += fate->later_offset;
	}
}

/* An allocator says what it allocates, whichever container it works for. */
static bool is_allocate(Dwarf_Die *function)
{
	return !strcmp(dwarf_diename(function) ?: "", "allocate");
}

/* A container's allocator is a template. Any other allocate() is a function like the rest. */
static bool is_own_allocate(Dwarf_Die *function, const char *name)
{
	return is_allocate(function) && strstr(name, ">::allocate");
}

static void pass_standard(struct walk *walk, struct pebs_catalog *catalog, Dwarf_Die *function,
			  const struct pebs_fate *fate)
{
	const struct pebs_type *inner = walk->site->type, *type = NULL;

	/* Its "new" is the program's, and its caller may keep only a pointer to a base class. */
	if (starts_with(dwarf_diename(function) ?: "", "make_unique"))
		take_type(walk, fate);
	walk->is_passed_on = false;
	if (is_allocate(function))
		type = pebs_catalog_target(catalog, pebs_catalog_type_of(catalog, function));
	/* The inner one may be folded with that of another type, and with -flto leaves no trace. */
	walk->is_after_allocate =
		type && (!inner || (walk->is_after_allocate && inner->size == type->size));
	if (!walk->is_after_allocate)
		return;
	walk->site->type = type;
	walk->site->is_array = true;
}

/* Where a function is inlined twice in a row, only its second copy may be left to store. */
static bool keeps(Dwarf_Die *outermost, Dwarf_Die *function, const struct pebs_fate *fate)
{
	Dwarf_Die scopes[PEBS_MAX_INLINES] = { *outermost };
	const char *name = dwarf_diename(function);

	for (unsigned int i = 0; i < fate->nr_keeps; i++)
		for (int depth = find_calls(scopes, fate->keeps[i]); depth-- > 0;)
			if (dwarf_diename(&scopes[depth]) == name)
				return true;
	return false;
}

static bool returns_void_pointer(struct pebs_typed_code *code, Dwarf_Die *function)
{
	return pebs_catalog_is_void_pointer(pebs_result_of(&code->program.catalog, function));
}

static int visit_function(struct walk *walk, struct frame frame, struct pebs_typed_code *code,
			  Dwarf_Die scopes[PEBS_MAX_INLINES], uint64_t address)
{
	const struct pebs_fate *fate = pebs_typed_code_fate(code, address + 1);
	int count = find_calls(scopes, address);

	if (!fate)
		return -ENOMEM;
	if (!walk->takes_any && returns_void_pointer(code, &scopes[0]) && fate->is_returned &&
	    !fate->nr_keeps && fate->returned_offset >= 0) {
		walk->site->header += walk->site->type ? 0 : fate->returned_offset;
		return 0;
	}
	for (int i = count - 1; i >= 0; i--) {
		bool is_void = returns_void_pointer(code, &scopes[i]);
		char name[MAX_NAME];
		const char *line;

		pebs_qualified_name(name, sizeof(name), &scopes[i]);
		if (!walk->takes_any &&
		    (is_standard(name) || (!is_void && is_own_allocate(&scopes[i], name) &&
					   !keeps(scopes, &scopes[i], fate)))) {
			pass_standard(walk, &code->program.catalog, &scopes[i], fate);
		} else if (walk->takes_any || !i || !is_void || keeps(scopes, &scopes[i], fate)) {
			take_type(walk, fate);
			return find_line(code, address, count - 1 - i, &line) ?:
				       name_site(walk, frame, name, line);
		}
	}
	return code->program.catalog.err;
}

static int visit(struct walk *walk, struct frame frame)
{
	Dwarf_Die scopes[PEBS_MAX_INLINES];
	struct pebs_typed_code *code = NULL;
	uint64_t address;
	int err = 0;

	if (!is_runtime(frame.dso))
		err = pebs_typed_code_get(&walk->sites->code, walk->dsos, frame.dso, &code);
	if (err)
		return err;
	if (code && pebs_lookup_address(frame.dso, frame.offset, &address) &&
	    code->program.function(&code->program, address, &scopes[0]))
		return visit_function(walk, frame, code, scopes, address);
	return visit_symbol(walk, frame);
}

/* If all are wrappers, as where a thread returns what it allocated, the outermost must do. */
static int describe(struct walk *walk, const struct frame *frames, size_t count)
{
	const struct walk start = *walk;
	size_t i, last = 0;
	int found = 0;

	for (i = 0; i < count && frames[i].dso && !found; i++) {
		found = visit(walk, frames[i]);
		last = is_runtime(frames[i].dso) ? last : i;
	}
	/* The site may be in a frame whose code has gone. */
	if (found || !i || i < count)
		return MIN(found, 0);
	*walk = start;
	memset(walk->site, 0, sizeof(*walk->site));
	for (i = 0; i <= last && !found; i++) {
		walk->takes_any = i == last;
		found = visit(walk, frames[i]);
	}
	return MIN(found, 0);
}

int pebs_sites_find(struct pebs_sites *sites, struct pebs_dsos *dsos, struct pebs_maps *maps,
		    const struct pebs_allocation *allocation, struct pebs_site **site)
{
	struct walk walk = { sites, dsos, allocation->allocator, .is_passed_on = true };
	struct frame frames[PEBS_ALLOCATION_FRAMES] = { 0 };
	uint64_t hash;

	for (size_t i = 0; i < allocation->depth; i++) {
		uint64_t call = allocation->frames[i] - 1;
		const struct pebs_map *map = pebs_maps_find(maps, call);

		if (map && map->is_code)
			frames[i] = (struct frame){ map->dso, call + map->to_offset };
	}
	hash = pebs_hash_bytes(frames, allocation->depth * sizeof(*frames)) + allocation->allocator;
	*site = pebs_hash_find(&sites->by_stack, hash, NULL, NULL);
	if (*site)
		return 0;
	walk.site = calloc(1, sizeof(*walk.site));
	if (!walk.site || pebs_hash_add(&sites->by_stack, hash, walk.site)) {
		free(walk.site);
		return pebs_no_memory();
	}
	*site = walk.site;
	return describe(&walk, frames, allocation->depth);
}

void pebs_sites_destroy(struct pebs_sites *sites)
{
	pebs_hash_clear(&sites->by_stack, free);
	pebs_typed_code_clear(&sites->code);
}
