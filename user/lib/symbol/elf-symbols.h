/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Fills a symbol table from an ELF file. */
#ifndef PEBS_SYMBOL_ELF_SYMBOLS_H
#define PEBS_SYMBOL_ELF_SYMBOLS_H

#include "symbol/symtab.h"
#include "sys/elf-file.h"

/* Adds the section of @type, SHT_SYMTAB or SHT_DYNSYM. Gives 1, 0 if it is absent, or an error. */
int pebs_elf_add_symbols(struct pebs_symtab *table, const struct pebs_elf *elf, unsigned int type);

/* The same for MiniDebugInfo, the compressed table that some distributions leave in. */
int pebs_elf_add_mini_symbols(struct pebs_symtab *table, const struct pebs_elf *elf);

/* Adds NAME@plt for each stub that jumps to another function. Gives 0 or an error. */
int pebs_elf_add_plt(struct pebs_symtab *table, const struct pebs_elf *elf);

#endif
