// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the names at an offset in a DSO. Its symbols and lines are loaded at the first hit. */
#include <elfutils/libdwelf.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "symbol/elf-symbols.h"
#include "symbol/find-file.h"
#include "symbol/jit.h"
#include "symbol/kernel.h"
#include "symbol/lookup.h"

/* A recording from another machine would otherwise get a warning for every library. */
#define MAX_COMPLAINTS 4

static void voice_complaint(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	if (!dso->complaint)
		return;
	if (dsos->nr_complaints < MAX_COMPLAINTS || dso == dsos->kernel)
		pebs_warn("no names for %s: %s", dso->key.path, dso->complaint);
	else if (dsos->nr_complaints == MAX_COMPLAINTS)
		pebs_warn("more files have no names; they show as FILE+OFFSET");
	dsos->nr_complaints += dso != dsos->kernel;
	dso->complaint = NULL;
}

/* Opens the file that was mapped. Returns 1, 0 if it cannot be had, or an error. */
static int open_file(struct pebs_dsos *dsos, struct pebs_dso *dso, struct pebs_elf *elf)
{
	int found;

	if (dso->tried_file && !dso->file)
		return 0;
	dso->tried_file = true;
	found = pebs_find_file(dsos, dso, elf);
	if (found <= 0 || dso->loads.at || dso == dsos->kernel)
		return found;
	dso->is_go = pebs_go_is_program(elf);
	dso->loads.at = elf->loads.at;
	dso->loads.count = elf->loads.count;
	elf->loads.at = NULL;
	return 1;
}

int pebs_lookup_load_segments(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	struct pebs_elf elf;
	int found = dso->tried_file ? 0 : open_file(dsos, dso, &elf);

	if (found > 0)
		pebs_elf_close(&elf);
	return MIN(found, 0);
}

static int map_image(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	struct pebs_elf elf;
	int found = dso->tried_image ? 0 : open_file(dsos, dso, &elf);

	dso->tried_image = true;
	if (found <= 0)
		return found;
	dso->image = pebs_elf_map(&elf) ? NULL : malloc(sizeof(elf));
	if (!dso->image) {
		pebs_elf_close(&elf);
		return pebs_no_memory();
	}
	pebs_elf_close_fd(&elf);
	*dso->image = elf;
	dso->eh_frame = dwarf_getcfi_elf(elf.elf);
	if (dso->is_go)
		pebs_go_open(&dso->go, dso->image);
	return 0;
}

static int add_elf_symbols(struct pebs_dsos *dsos, struct pebs_dso *dso, const struct pebs_elf *elf)
{
	int found = pebs_elf_add_symbols(&dso->symbols, elf, SHT_SYMTAB);
	struct pebs_elf debug;

	if (!found && pebs_find_debug_file(dsos, dso, elf, ".symtab", &debug)) {
		found = pebs_elf_add_symbols(&dso->symbols, &debug, SHT_SYMTAB);
		pebs_elf_close(&debug);
	} else if (found >= 0) {
		found = found ?: pebs_elf_add_mini_symbols(&dso->symbols, elf);
		dso->is_stripped = !found && dso->key.kind == PEBS_DSO_FILE;
		if (!found && dso->is_go)
			found = map_image(dsos, dso) ?:
						       pebs_go_add_symbols(&dso->symbols, &dso->go);
		if (found >= 0)
			found = pebs_elf_add_symbols(&dso->symbols, elf, SHT_DYNSYM);
	}
	return found < 0 ? found : pebs_elf_add_plt(&dso->symbols, elf);
}

static int load_elf(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	struct pebs_elf elf;
	int result = open_file(dsos, dso, &elf);

	if (result <= 0)
		return result;
	result = add_elf_symbols(dsos, dso, &elf);
	pebs_elf_close(&elf);
	if (!result)
		return 0;
	pebs_symtab_clear(&dso->symbols);
	dso->is_stripped = false;
	return pebs_dso_complain(dsos, dso, "%s", pebs_error());
}

int pebs_lookup_load_symbols(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	int err = 0;

	if (dso->tried_symbols || dso->key.kind == PEBS_DSO_JIT)
		return 0;
	dso->tried_symbols = true;
	if (dso->key.kind == PEBS_DSO_FILE || dso->key.kind == PEBS_DSO_VDSO)
		err = load_elf(dsos, dso);
	else if (dso->key.kind == PEBS_DSO_KERNEL)
		err = load_elf(dsos, dso) ?: pebs_kernel_load(dsos, dso);
	else if (dso->key.kind == PEBS_DSO_MODULE)
		err = pebs_lookup_load_symbols(dsos, dsos->kernel) ?:
			      pebs_kernel_load_module(dsos, dso);
	if (dso->key.kind == PEBS_DSO_MODULE && !dso->symbols.entries.count)
		voice_complaint(dsos, dsos->kernel);
	voice_complaint(dsos, dso);
	return err ?: pebs_symtab_sort(&dso->symbols);
}

bool pebs_lookup_address(const struct pebs_dso *dso, uint64_t offset, uint64_t *address)
{
	*address = offset + dso->shift;
	for (size_t i = 0; i < dso->loads.count; i++) {
		const GElf_Phdr *load = &dso->loads.at[i];

		*address = offset - load->p_offset + load->p_vaddr;
		if (offset - load->p_offset < load->p_filesz)
			return true;
	}
	return dso->key.kind != PEBS_DSO_FILE && dso->key.kind != PEBS_DSO_VDSO;
}

/* @dso is plain memory, or a file such as a memfd that turned out to be no ELF file. */
static int find_generated(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
			  struct pebs_symbol *symbol)
{
	struct pebs_dso *jit = dso->key.jit ?: dso;
	int err = pebs_jit_find(dsos, jit, offset + dso->key.base, symbol);

	symbol->start -= dso->key.base;
	if (!err && jit != dso && jit->complaint && !jit->jit.file) {
		err = pebs_dso_complain(
			dsos, dso,
			"if it held a program, give that as an argument; generated code needs %s: %s",
			jit->key.path, jit->complaint);
		jit->complaint = NULL;
	}
	voice_complaint(dsos, jit->complaint ? jit : dso);
	return err;
}

int pebs_lookup_function(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
			 struct pebs_symbol *symbol)
{
	int err = pebs_lookup_load_symbols(dsos, dso);
	uint64_t address;

	*symbol = (struct pebs_symbol){ 0 };
	if (dso->key.kind == PEBS_DSO_KSYMBOL)
		symbol->name = dso->name;
	if (!err && pebs_dso_is_generated(dso))
		return find_generated(dsos, dso, offset, symbol);
	if (err || symbol->name || !pebs_lookup_address(dso, offset, &address))
		return err;
	err = pebs_symtab_find(&dso->symbols, dsos->strings, address, symbol);
	symbol->start += offset - address;
	if (!symbol->name && dso->is_stripped && !dsos->said_stripped) {
		dsos->said_stripped = true;
		pebs_warn("%s is stripped: for all names, install its debug symbols or give an "
			  "unstripped copy as an argument",
			  dso->key.path);
	}
	return err;
}

int pebs_lookup_variable(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t address,
			 struct pebs_symbol *symbol)
{
	int err = pebs_lookup_load_symbols(dsos, dso);

	err = err ?: pebs_symtab_find(&dso->symbols, dsos->strings, address, symbol);
	if (err || !symbol->is_variable)
		symbol->name = NULL;
	return err;
}

/* Takes over @elf. */
static int open_debug_info(struct pebs_dsos *dsos, struct pebs_dso *dso, struct pebs_elf *elf)
{
	int err = pebs_debug_info_open(&dso->debug_info, elf);
	struct pebs_elf shared;

	if (!err && !dwarf_getalt(dso->debug_info->dwarf) &&
	    pebs_find_shared_debug_file(dsos, dso, &shared))
		err = pebs_debug_info_share(dso->debug_info, &shared);
	if (!err || err == -ENOMEM)
		return err;
	dso->debug_problem = pebs_intern_format(
		dsos->strings, "its debug information cannot be read: %s", pebs_error());
	return dso->debug_problem ? 0 : -ENOMEM;
}

/* What would give lines to @elf, which has none. */
static const char *advise(struct pebs_dsos *dsos, const struct pebs_dso *dso,
			  const struct pebs_elf *elf)
{
	GElf_Word crc;
	const char *link = dwelf_elf_gnu_debuglink(elf->elf, &crc);
	GElf_Shdr header;

	if (!fnmatch("jitted-*.so", dso->name, 0))
		return "the JIT compiler gave none for this function";
	if (link)
		return pebs_intern_format(
			dsos->strings,
			"its debug file %s is missing, of another build or without them; "
			"install that, or give it as an argument",
			link);
	if (!pebs_elf_section(elf, NULL, SHT_SYMTAB, &header))
		return "it is stripped; install its debug symbols, or give an unstripped copy as an argument";
	return "it was built without -g, or its debug sections were removed";
}

int pebs_lookup_load_debug_info(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	struct pebs_elf elf, debug;
	GElf_Shdr header;
	int err, found;

	if (dso->tried_debug_info)
		return 0;
	dso->tried_debug_info = true;
	err = pebs_lookup_load_symbols(dsos, dso);
	if (err || !dso->file)
		return err;
	found = open_file(dsos, dso, &elf);
	if (found <= 0)
		return found;
	if (pebs_elf_section(&elf, ".debug_line", 0, &header))
		return open_debug_info(dsos, dso, &elf);
	found = pebs_find_debug_file(dsos, dso, &elf, ".debug_line", &debug);
	dso->debug_problem = found ? NULL : advise(dsos, dso, &elf);
	pebs_elf_close(&elf);
	return found ? open_debug_info(dsos, dso, &debug) : 0;
}

int pebs_lookup_line(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
		     const char **line)
{
	int err = pebs_lookup_load_debug_info(dsos, dso);
	uint64_t address;

	*line = NULL;
	if (err || !pebs_lookup_address(dso, offset, &address))
		return err;
	if (dso->debug_info)
		return pebs_source_lines_find(dso->debug_info, dsos->strings, address, line);
	if (dso->is_go)
		err = map_image(dsos, dso);
	if (err || dso->go.bytes)
		return err ?: pebs_go_find_line(&dso->go, dsos->strings, address, line);
	if (dso->debug_problem && dso->key.kind == PEBS_DSO_FILE && !dsos->said_no_lines) {
		dsos->said_no_lines = true;
		pebs_warn("%s has no line numbers: %s", dso->key.path, dso->debug_problem);
	}
	return 0;
}

int pebs_lookup_inlines(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
			struct pebs_inline frames[PEBS_MAX_INLINES])
{
	int err = pebs_lookup_load_debug_info(dsos, dso);
	uint64_t address;

	if (err || !dso->debug_info || !pebs_lookup_address(dso, offset, &address))
		return err;
	return pebs_source_lines_inlines(dso->debug_info, dsos->strings, address, frames);
}

int pebs_lookup_load_image(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	int err = pebs_lookup_load_symbols(dsos, dso);

	return err || !dso->file || dso == dsos->kernel ? err : map_image(dsos, dso);
}

int pebs_lookup_code(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
		     const uint8_t **code, size_t *size)
{
	int err = pebs_lookup_load_image(dsos, dso);
	size_t file_size = 0;
	const char *bytes = dso->image ? elf_rawfile(dso->image->elf, &file_size) : NULL;

	*size = bytes && offset < file_size ? file_size - offset : 0;
	*code = *size ? (const uint8_t *)bytes + offset : NULL;
	return err;
}
