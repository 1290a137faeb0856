/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Files by build id from the servers in $DEBUGINFOD_URLS. */
#ifndef PEBS_SYMBOL_DEBUGINFOD_H
#define PEBS_SYMBOL_DEBUGINFOD_H

#include <limits.h>

#include "sys/elf-file.h"

enum pebs_debuginfod_kind {
	PEBS_DEBUGINFOD_EXECUTABLE,
	PEBS_DEBUGINFOD_DEBUG_FILE,
};

struct debuginfod_client;

/* Starts out zeroed. */
struct pebs_debuginfod {
	struct debuginfod_client *client;
	int (*find[2])(struct debuginfod_client *client, const unsigned char *id, int size,
		       char **path);
	void (*end)(struct debuginfod_client *client);
	bool has_started, has_warned, has_timed_out;
};

/* Fetches a file into libdebuginfod's cache, and gives its path. Warns once if servers fail. */
bool pebs_debuginfod_find(struct pebs_debuginfod *debuginfod, enum pebs_debuginfod_kind kind,
			  const struct pebs_elf_id *id, char path[PATH_MAX]);
void pebs_debuginfod_close(struct pebs_debuginfod *debuginfod);

#endif
