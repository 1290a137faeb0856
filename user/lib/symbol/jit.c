// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads the map that a JIT compiler writes for profilers. */
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "base/util.h"
#include "symbol/host.h"
#include "symbol/jit.h"
#include "sys/tables.h"
#include "sys/text-file.h"

#define NSPID "NSpid:"

/* The last number of the line is the pid in the innermost namespace. */
static int read_inner_pid(void *context, const char *line, size_t length)
{
	const char *last = memrchr(line, '\t', length);

	if (!last || strncmp(line, NSPID, MIN(length, strlen(NSPID))) != 0)
		return 0;
	*(uint32_t *)context = strtoul(last + 1, NULL, 10);
	return 1;
}

/* A process in a container writes to its own /tmp, under the pid that it sees. */
static int open_in_namespace(uint32_t pid)
{
	uint32_t inner_pid = pid;
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/status", pid);
	fd = pebs_open_regular(path);
	if (fd < 0)
		return fd;
	pebs_text_file_each_line(fd, read_inner_pid, &inner_pid);
	close(fd);
	snprintf(path, sizeof(path), "/proc/%u/root/tmp/perf-%u.map", pid, inner_pid);
	return pebs_open_regular(path);
}

static int open_map(const struct pebs_dsos *dsos, const struct pebs_dso *dso)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s%s", dsos->symfs, dso->key.path);
	if (*dsos->symfs)
		return pebs_open_regular(path);
	if (pebs_host_is_other(dsos))
		return -ENOENT;
	fd = open_in_namespace(dso->seen.pid);
	return fd < 0 ? pebs_open_regular(path) : fd;
}

static int add_line(void *context, const char *text, size_t length)
{
	struct pebs_symtab_entry entry = { 0 };
	struct pebs_dso *dso = context;
	struct pebs_jit_line line;

	dso->jit_bytes += length;
	if (!pebs_tables_parse_jit(&line, text, length))
		return 0;
	entry.start = line.address;
	entry.size = MIN(line.size, UINT32_MAX);
	return pebs_symtab_add_named(&dso->symbols, entry, line.name.at, line.name.length);
}

int pebs_jit_load(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	bool is_first = !dso->jit_read_at;
	time_t now = time(NULL);
	int fd, err = 0;

	if (now == dso->jit_read_at)
		return 0;
	dso->jit_read_at = now;
	fd = open_map(dsos, dso);
	if (fd < 0 && is_first)
		return pebs_dso_complain(dsos, dso, "%s",
					 "have the JIT compiler write it, as node "
					 "--perf-basic-prof does");
	if (fd < 0)
		return 0;
	dso->symbols.last_wins = true;
	if (lseek(fd, dso->jit_bytes, SEEK_SET) >= 0)
		err = pebs_text_file_each_line(fd, add_line, dso);
	close(fd);
	return err ?: pebs_symtab_sort(&dso->symbols);
}
