/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Code that a program copies into memory at the same address, to run it from huge pages. */
#ifndef PEBS_SYMBOL_MOVED_TEXT_H
#define PEBS_SYMBOL_MOVED_TEXT_H

#include "symbol/dso.h"
#include "symbol/tasks.h"

/* To be called when @map has been put into @process->maps. Gives copies their file's maps back. */
int pebs_moved_text_follow(struct pebs_dsos *dsos, struct pebs_process *process,
			   const struct pebs_map *map);

#endif
