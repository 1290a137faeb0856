/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The table of functions and lines that Go keeps for its tracebacks, even in a stripped program. */
#ifndef PEBS_SYMBOL_GO_H
#define PEBS_SYMBOL_GO_H

#include "symbol/symtab.h"
#include "sys/elf-file.h"

/* It points into its file. The members from @names on are offsets in @bytes. */
struct pebs_go_table {
	const uint8_t *bytes; /* NULL if there is no table */
	size_t size;
	unsigned int version;	  /* the minor number of the release that brought its format */
	unsigned int word, field; /* the size of a pointer, and of each column in @index */
	uint64_t text;		  /* what the addresses count from */
	uint64_t nr_functions;
	uint64_t names, units, files, values, functions, index;
};

bool pebs_go_is_program(const struct pebs_elf *elf);

/* Leaves @table zeroed unless @elf has one that can be read. */
void pebs_go_open(struct pebs_go_table *table, const struct pebs_elf *elf);

int pebs_go_add_symbols(struct pebs_symtab *symbols, const struct pebs_go_table *table);

/* Sets *@line to an interned "file.go:12", or to NULL. Fails only for lack of memory. */
int pebs_go_find_line(const struct pebs_go_table *table, struct pebs_strings *strings,
		      uint64_t address, const char **line);

#endif
