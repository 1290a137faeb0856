// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens DWARF through libdw, and finds the unit and the function of an address. */
#include <dwarf.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/error.h"
#include "symbol/debug-info.h"

#define COMPRESS_ZSTD	 2 /* ELFCOMPRESS_ZSTD, which glibc has from 2.37 */
#define MAX_SECTION_SIZE (4ULL << 30)

/* Puts the plain bytes in the place of a section's, since libelf reads zstd only from 0.189. */
static int inflate_section(struct pebs_debug_info *info, Elf_Scn *section, GElf_Shdr *header,
			   uint64_t size)
{
	size_t skip = gelf_fsize(info->elf.elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_getdata(section, NULL), *raw = elf_rawdata(section, NULL);
	void **plain;

	if (size > MAX_SECTION_SIZE)
		return pebs_fail(-E2BIG, "a debug section has over %llu bytes", MAX_SECTION_SIZE);
	plain = pebs_array_add(&info->inflated);
	if (plain)
		*plain = malloc(size + 1);
	if (!plain || !*plain)
		return pebs_no_memory();
	if (!raw ||
	    ZSTD_decompress(*plain, size, (char *)data->d_buf + skip, data->d_size - skip) != size)
		return pebs_fail(-EBADMSG, "a compressed debug section is damaged");
	/* Older versions of libdw read the one, and newer ones the other. */
	data->d_buf = raw->d_buf = *plain;
	data->d_size = raw->d_size = size;
	data->d_type = raw->d_type = ELF_T_BYTE;
	header->sh_flags &= ~SHF_COMPRESSED;
	gelf_update_shdr(section, header);
	return 0;
}

static int inflate_sections(struct pebs_debug_info *info)
{
	Elf_Scn *section = NULL;
	GElf_Chdr packing;
	GElf_Shdr header;
	int err = 0;

	while (!err && (section = elf_nextscn(info->elf.elf, section)))
		if (gelf_getshdr(section, &header) && gelf_getchdr(section, &packing) &&
		    packing.ch_type == COMPRESS_ZSTD)
			err = inflate_section(info, section, &header, packing.ch_size);
	return err;
}

static int add_range(struct pebs_code_ranges *ranges, uint64_t start, uint64_t end,
		     const Dwarf_Die *die)
{
	/* Linkers leave the ranges of discarded code at address 0. */
	if (!start || start >= end)
		return 0;
	if (pebs_array_reserve(&ranges->list, ranges->list.count + 1))
		return -ENOMEM;
	ranges->list.at[ranges->list.count++] = (struct pebs_code_range){ start, end, end, *die };
	return 0;
}

static int add_ranges(Dwarf_Die *die, struct pebs_code_ranges *ranges)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;
	int err = 0;

	while (!err && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0)
		err = add_range(ranges, start, end, die);
	return err;
}

static int compare_ranges(const void *a, const void *b)
{
	const struct pebs_code_range *x = a, *y = b;

	return pebs_compare_numbers(x->start, y->start);
}

static void sort_ranges(struct pebs_code_ranges *ranges)
{
	struct pebs_code_range *at = ranges->list.at;

	if (ranges->list.count)
		qsort(at, ranges->list.count, sizeof(*at), compare_ranges);
	for (size_t i = 1; i < ranges->list.count; i++)
		at[i].reach = MAX(at[i].end, at[i - 1].reach);
}

/* Of the ranges that hold @address and pass @test, takes the one that starts last. */
static bool find_range(const struct pebs_code_ranges *ranges, uint64_t address,
		       bool (*test)(Dwarf_Die *die, uint64_t address), Dwarf_Die *die)
{
	const struct pebs_code_range *at = ranges->list.at;
	size_t after = 0, high = ranges->list.count;

	while (after < high) {
		size_t middle = (after + high) / 2;

		if (at[middle].start <= address)
			after = middle + 1;
		else
			high = middle;
	}
	for (; after && at[after - 1].reach > address; after--) {
		*die = at[after - 1].die;
		if (address < at[after - 1].end && (!test || test(die, address)))
			return true;
	}
	return false;
}

/*
 * Where a compiler's lines go back in the code, perf inject --jit advances by nearly 2^64. libdw
 * adds only the low half of that, so only the low half of each later address is right.
 */
static bool has_wrapped(Dwarf_Die *unit, Dwarf_Lines **rows, size_t *count)
{
	Dwarf_Addr first, last;

	return !dwarf_hasattr(unit, DW_AT_low_pc) && !dwarf_hasattr(unit, DW_AT_ranges) &&
	       !dwarf_getsrclines(unit, rows, count) &&
	       !dwarf_lineaddr(dwarf_onesrcline(*rows, 0), &first) &&
	       !dwarf_lineaddr(dwarf_onesrcline(*rows, *count - 1), &last) && first <= UINT32_MAX &&
	       last > UINT32_MAX;
}

Dwarf_Line *pebs_debug_info_row(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Addr start, best_start = 0;
	Dwarf_Line *best = NULL;
	Dwarf_Lines *rows;
	size_t count;

	if (!has_wrapped(unit, &rows, &count))
		return dwarf_getsrc_die(unit, address);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);

		if (dwarf_lineaddr(row, &start) || (uint32_t)start > address ||
		    (uint32_t)start < best_start)
			continue;
		best_start = (uint32_t)start;
		best = row;
	}
	return best;
}

/* For a unit that does not say where its code is, as those of perf inject --jit. */
static int add_line_ranges(Dwarf_Die *unit, struct pebs_code_ranges *ranges)
{
	Dwarf_Addr start = 0, address = 0;
	Dwarf_Lines *rows;
	size_t count;
	bool is_end;
	int err = 0;

	if (has_wrapped(unit, &rows, &count))
		return add_range(ranges, 1, UINT32_MAX, unit);
	if (dwarf_getsrclines(unit, &rows, &count))
		return 0;
	for (size_t i = 0; !err && i < count; i++) {
		if (dwarf_lineaddr(dwarf_onesrcline(rows, i), &address) ||
		    dwarf_lineendsequence(dwarf_onesrcline(rows, i), &is_end))
			break;
		start = start ?: address;
		if (is_end || i + 1 == count) {
			err = add_range(ranges, start, address, unit);
			start = 0;
		}
	}
	return err;
}

/* libdw 0.192 crashes on a unit with no folder whose lines define a file, as perf inject's do. */
static void supply_folder(Dwarf_Die *unit)
{
	const char *const *folders;
	Dwarf_Files *files;
	size_t count;

	if (!dwarf_hasattr(unit, DW_AT_comp_dir) && !dwarf_getsrcfiles(unit, &files, NULL) &&
	    !dwarf_getsrcdirs(files, &folders, &count) && count && !folders[0])
		*(const char **)folders = ".";
}

static int index_units(struct pebs_debug_info *info)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	uint8_t type;
	int err = 0;

	while (!err && !dwarf_get_units(info->dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		size_t before = info->units.list.count;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		supply_folder(&die);
		err = add_ranges(&die, &info->units);
		if (!err && info->units.list.count == before)
			err = add_line_ranges(&die, &info->units);
	}
	sort_ranges(&info->units);
	return err;
}

static int open_dwarf(struct pebs_debug_info **info, struct pebs_elf *elf)
{
	struct pebs_debug_info *made = calloc(1, sizeof(*made));
	int err;

	*info = made;
	if (!made) {
		pebs_elf_close(elf);
		return pebs_no_memory();
	}
	made->elf = *elf;
	err = pebs_elf_map(&made->elf) ?: inflate_sections(made);
	/* libdw learns from the descriptor in which folder the files of split units are. */
	made->dwarf = err ? NULL : dwarf_begin_elf(made->elf.elf, DWARF_C_READ, NULL);
	if (!err && !made->dwarf)
		err = pebs_fail(-EBADMSG, "%s", dwarf_errmsg(-1));
	pebs_elf_close_fd(&made->elf);
	return err;
}

int pebs_debug_info_open(struct pebs_debug_info **info, struct pebs_elf *elf)
{
	int err = open_dwarf(info, elf) ?: index_units(*info);

	if (!err && !(*info)->units.list.count)
		err = pebs_fail(-EBADMSG, "none of its units places any code");
	if (err) {
		pebs_debug_info_close(*info);
		*info = NULL;
	}
	return err;
}

int pebs_debug_info_share(struct pebs_debug_info *info, struct pebs_elf *elf)
{
	int err = open_dwarf(&info->shared, elf);

	if (!err)
		dwarf_setalt(info->dwarf, info->shared->dwarf);
	return err;
}

static void free_ranges(void *item)
{
	struct pebs_code_ranges *ranges = item;

	free(ranges->list.at);
	free(ranges);
}

void pebs_debug_info_close(struct pebs_debug_info *info)
{
	if (!info)
		return;
	dwarf_end(info->dwarf);
	pebs_debug_info_close(info->shared);
	pebs_elf_close(&info->elf);
	for (size_t i = 0; i < info->inflated.count; i++)
		free(info->inflated.at[i]);
	free(info->inflated.at);
	free(info->units.list.at);
	pebs_hash_clear(&info->functions, free_ranges);
	free(info);
}

static bool has_line(Dwarf_Die *unit, uint64_t address)
{
	return pebs_debug_info_row(unit, address);
}

int pebs_debug_info_unit(struct pebs_debug_info *info, uint64_t address, Dwarf_Die *unit)
{
	return find_range(&info->units, address, has_line, unit);
}

static int add_function(Dwarf_Die *function, void *ranges)
{
	return add_ranges(function, ranges) ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static struct pebs_code_ranges *index_functions(struct pebs_debug_info *info, Dwarf_Die *unit)
{
	uint64_t hash = pebs_hash_number(dwarf_dieoffset(unit));
	struct pebs_code_ranges *functions = pebs_hash_find(&info->functions, hash, NULL, NULL);
	Dwarf_Die split;
	uint8_t type;

	if (functions)
		return functions;
	functions = calloc(1, sizeof(*functions));
	if (!functions || pebs_hash_add(&info->functions, hash, functions)) {
		free(functions);
		return NULL;
	}
	if (!dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		unit = &split;
	/* Only lack of memory stops the walk, and only then is there an offset to go on from. */
	if (dwarf_getfuncs(unit, add_function, functions, 0) > 0)
		return NULL;
	sort_ranges(functions);
	return functions;
}

int pebs_debug_info_function(struct pebs_debug_info *info, uint64_t address, Dwarf_Die *function)
{
	const struct pebs_code_ranges *functions;
	Dwarf_Die unit;
	int found = pebs_debug_info_unit(info, address, &unit);

	if (found <= 0)
		return found;
	functions = index_functions(info, &unit);
	return functions ? find_range(functions, address, NULL, function) : pebs_no_memory();
}
