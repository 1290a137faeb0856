// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reads from .eh_frame where a function keeps its return address and rbp. The unwinders of libgcc
 * and libunwind would do, but the first takes microseconds for a stack, and the second keeps a
 * pipe open, and writes to whatever the program later gives its number.
 */
#include <dwarf.h>
#include <string.h>

#include "preload.h"

#define RBP	       6
#define RSP	       7
#define RETURN_ADDRESS 16
#define MAX_REMEMBERED 8
#define OPERAND_MASK   0x3f
#define MAX_FRAME_SIZE (1 << 21)
#define MAX_SLOT       255

struct bases {
	void *text, *data, *function;
};

const uint8_t *_Unwind_Find_FDE(void *pc, struct bases *bases);

struct row {
	uint64_t base, size, bp_slot;
	bool is_outermost;
};

struct table {
	const uint8_t *at;
	uint64_t pc, wanted;
	struct row row, remembered[MAX_REMEMBERED];
	unsigned int depth;
};

/* Also passes over a signed number. */
static uint64_t take_number(struct table *table)
{
	uint64_t number = 0;

	for (unsigned int shift = 0;; shift += 7) {
		number |= (uint64_t)(*table->at & 0x7f) << (shift & 63);
		if (!(*table->at++ & 0x80))
			return number;
	}
}

static uint32_t take_bytes(struct table *table, size_t size)
{
	uint32_t number = 0;

	memcpy(&number, table->at, size);
	table->at += size;
	return number;
}

static void skip_block(struct table *table)
{
	uint64_t size = take_number(table);

	table->at += size;
}

static void save(struct table *table, uint64_t reg, uint64_t slot)
{
	if (reg == RBP)
		table->row.bp_slot = slot;
}

/* False for an instruction that compilers do not use in ordinary functions. */
static bool step_long(struct table *table, uint8_t code)
{
	switch (code) {
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		table->pc += take_bytes(table, 1 << (code - DW_CFA_advance_loc1));
		return true;
	case DW_CFA_def_cfa:
		table->row.base = take_number(table);
		/* fallthrough */
	case DW_CFA_def_cfa_offset:
		table->row.size = take_number(table);
		return true;
	case DW_CFA_def_cfa_register:
		table->row.base = take_number(table);
		return true;
	case DW_CFA_undefined:
		table->row.is_outermost |= take_number(table) == RETURN_ADDRESS;
		return true;
	case DW_CFA_remember_state:
		if (table->depth == MAX_REMEMBERED)
			return false;
		table->remembered[table->depth++] = table->row;
		return true;
	case DW_CFA_restore_state:
		if (!table->depth)
			return false;
		table->row = table->remembered[--table->depth];
		return true;
	case DW_CFA_GNU_args_size:
		take_number(table);
		return true;
	default:
		return code == DW_CFA_nop;
	}
}

static bool run(struct table *table, const uint8_t *end)
{
	while (table->at < end && table->pc <= table->wanted) {
		uint8_t code = *table->at++, operand = code & OPERAND_MASK;

		if (code - operand == DW_CFA_advance_loc)
			table->pc += operand;
		else if (code - operand == DW_CFA_offset)
			save(table, operand, take_number(table));
		else if (code - operand == DW_CFA_restore)
			save(table, operand, 0);
		else if (!step_long(table, code))
			return false;
	}
	return true;
}

static const uint8_t *end_of(const uint8_t *entry)
{
	struct table table = { .at = entry };
	uint32_t size = take_bytes(&table, 4);

	return table.at + size;
}

/* Takes only what compilers write for x86-64: units of 1 and -8, and addresses of four bytes. */
static bool run_common_part(struct table *table, const uint8_t *entry)
{
	static const uint8_t units[] = { 1, -8 & 0x7f, RETURN_ADDRESS };
	const char *augmentation = (const char *)entry + 9;
	size_t length = strlen(augmentation);

	if (*augmentation != 'z' || augmentation[length - 1] != 'R')
		return false;
	table->at = (const uint8_t *)augmentation + length + 1;
	if (memcmp(table->at, units, sizeof(units)) != 0)
		return false;
	table->at += sizeof(units);
	skip_block(table);
	return (table->at[-1] & 7) == DW_EH_PE_udata4 && run(table, end_of(entry));
}

struct frame_rule cfi_rule(uint64_t return_address)
{
	struct table table = { .wanted = return_address - 1 };
	const struct frame_rule unknown = { 0 };
	const struct row *row = &table.row;
	const uint8_t *entry;
	struct bases bases;

	entry = _Unwind_Find_FDE((void *)table.wanted, &bases);
	if (!entry)
		return unknown;
	table.pc = (uintptr_t)bases.function;
	table.at = entry + 4;
	if (!run_common_part(&table, entry + 4 - take_bytes(&table, 4)))
		return unknown;
	table.at = entry + 16;
	skip_block(&table);
	if (!run(&table, end_of(entry)) || row->size >= MAX_FRAME_SIZE || row->bp_slot > MAX_SLOT ||
	    (row->base != RSP && row->base != RBP))
		return unknown;
	if (row->is_outermost)
		return (struct frame_rule){ .is_outermost = true };
	return (struct frame_rule){ row->size, row->base == RBP, .bp_slot = row->bp_slot };
}
