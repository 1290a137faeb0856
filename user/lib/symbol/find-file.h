/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the very file that was mapped, and its debug file. */
#ifndef PEBS_SYMBOL_FIND_FILE_H
#define PEBS_SYMBOL_FIND_FILE_H

#include <limits.h>

#include "symbol/dso.h"

/*
 * Opens the file of @dso and sets @dso->file. Returns 1; or 0, with @dso->complaint set where the
 * user could help; or an error. A file is taken only on evidence that it is the right one.
 */
int pebs_find_file(struct pebs_dsos *dsos, struct pebs_dso *dso, struct pebs_elf *elf);

/* Opens a debug file of @elf that has @section. */
bool pebs_find_debug_file(struct pebs_dsos *dsos, const struct pebs_dso *dso,
			  const struct pebs_elf *elf, const char *section, struct pebs_elf *debug);

/* Opens the file into which dwz moved what @dso->debug_info has in common with others. */
bool pebs_find_shared_debug_file(struct pebs_dsos *dsos, const struct pebs_dso *dso,
				 struct pebs_elf *shared);

/* The path of @leaf, such as "elf" or "kallsyms", in perf's cache of files by build id. */
bool pebs_find_in_cache(char path[PATH_MAX], const struct pebs_elf_id *id, const char *leaf);

#endif
