// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Asks libdebuginfod, which is loaded only when needed: it brings curl and some 30 libraries. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "symbol/debuginfod.h"

static void start(struct pebs_debuginfod *debuginfod)
{
	const char *servers = secure_getenv("DEBUGINFOD_URLS");
	struct debuginfod_client *(*begin)(void);
	void *library;

	debuginfod->has_started = true;
	if (!servers || !servers[strspn(servers, " ")])
		return;
	library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
	if (!library) {
		pebs_warn("DEBUGINFOD_URLS is set, but needs libdebuginfod: %s", dlerror());
		return;
	}
	begin = dlsym(library, "debuginfod_begin");
	debuginfod->find[PEBS_DEBUGINFOD_EXECUTABLE] = dlsym(library, "debuginfod_find_executable");
	debuginfod->find[PEBS_DEBUGINFOD_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo");
	debuginfod->end = dlsym(library, "debuginfod_end");
	debuginfod->client = begin();
}

bool pebs_debuginfod_find(struct pebs_debuginfod *debuginfod, enum pebs_debuginfod_kind kind,
			  const struct pebs_elf_id *id, char path[PATH_MAX])
{
	char *cached;
	int fd;

	if (id->size && !debuginfod->has_started)
		start(debuginfod);
	if (!id->size || !debuginfod->client || debuginfod->has_timed_out)
		return false;
	fd = debuginfod->find[kind](debuginfod->client, id->bytes, id->size, &cached);
	if (fd >= 0) {
		snprintf(path, PATH_MAX, "%s", cached);
		free(cached);
		close(fd);
		return true;
	}
	if (fd != -ENOENT && !debuginfod->has_warned) {
		debuginfod->has_warned = true;
		pebs_warn("cannot fetch symbols from DEBUGINFOD_URLS: %s", strerror(-fd));
	}
	/* Each further file would take as long. */
	debuginfod->has_timed_out = fd == -ETIME;
	return false;
}

void pebs_debuginfod_close(struct pebs_debuginfod *debuginfod)
{
	if (debuginfod->client)
		debuginfod->end(debuginfod->client);
}
