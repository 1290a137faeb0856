// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads the map that a JIT compiler writes for profilers. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/util.h"
#include "symbol/host.h"
#include "symbol/jit.h"
#include "sys/tables.h"
#include "sys/text-file.h"

#define NSPID "NSpid:"

struct reader {
	struct pebs_dsos *dsos;
	struct pebs_dso *dso;
	size_t unfinished; /* the symbol from a line that the compiler was still writing */
};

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
static bool find_in_namespace(char path[PATH_MAX], uint32_t pid)
{
	uint32_t inner_pid = pid;

	snprintf(path, PATH_MAX, "/proc/%u/status", pid);
	pebs_text_file_read(path, read_inner_pid, &inner_pid);
	snprintf(path, PATH_MAX, "/proc/%u/root/tmp/perf-%u.map", pid, inner_pid);
	return !access(path, R_OK);
}

static const char *advise(const struct pebs_dsos *dsos, const struct pebs_dso *dso)
{
	if (dso->jit.has_dump)
		return "the JIT compiler wrote a jitdump in its place; read the output of perf inject --jit";
	if (*dsos->symfs)
		return "it is not under --symfs; copy it there, if the JIT compiler wrote it";
	if (pebs_host_is_other(dsos))
		return "copy it from the host of the recording, if the JIT compiler wrote it there";
	return "have the JIT compiler write it, as node --perf-basic-prof does";
}

/* Sets @dso->jit.file, or a complaint the first time. It looks at most once a second. */
static int find_map(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	bool is_first = !dso->jit.tried_at, is_foreign = pebs_host_is_other(dsos);
	char path[PATH_MAX];
	int fd;

	if (time(NULL) == dso->jit.tried_at)
		return 0;
	dso->jit.tried_at = time(NULL);
	if (*dsos->symfs || is_foreign || !find_in_namespace(path, dso->seen.pid))
		snprintf(path, sizeof(path), "%s%s", dsos->symfs, dso->key.path);
	fd = pebs_open_regular(path);
	if (fd < 0 && is_first)
		return pebs_dso_complain(dsos, dso, "%s",
					 fd == -ENOENT ? advise(dsos, dso) : pebs_error());
	if (fd < 0)
		return 0;
	close(fd);
	dso->complaint = NULL;
	dso->jit.is_foreign = is_foreign && !*dsos->symfs;
	dso->jit.file = pebs_intern(dsos->strings, path);
	return dso->jit.file ? 0 : -ENOMEM;
}

static const char *name_of(const struct pebs_dso *dso, size_t index)
{
	return dso->symbols.names.at + dso->symbols.entries.at[index].name;
}

static void warn_of_reuse(struct pebs_dsos *dsos, const struct pebs_dso *dso, size_t earlier,
			  size_t later)
{
	if (!dsos->said_reused)
		pebs_warn(
			"some names are ambiguous: %s has no times, and reuses addresses, such as those of "
			"'%.60s' for '%.60s'. The last name is taken; a jitdump and perf inject --jit are exact",
			dso->key.path, name_of(dso, earlier), name_of(dso, later));
	dsos->said_reused = true;
}

/* Notes the parts of earlier lines that @line gives another name. */
static int note_reuse(const struct reader *reader, const struct pebs_map *line)
{
	struct pebs_dso *dso = reader->dso;
	const struct pebs_map *old = pebs_maps_from(&dso->jit.lines, line->start);
	int err = 0;

	for (; !err && old && old->start < line->end;
	     old = pebs_maps_from(&dso->jit.lines, old->end)) {
		struct pebs_map both = pebs_map_within(old, line);

		if (old->to_offset == reader->unfinished ||
		    !strcmp(name_of(dso, old->to_offset), name_of(dso, line->to_offset)))
			continue;
		/* In a live capture, a name may have been given out already. */
		if (dso->symbols.entries.at[old->to_offset].is_spelled)
			warn_of_reuse(reader->dsos, dso, old->to_offset, line->to_offset);
		err = pebs_maps_insert(&dso->jit.reused, &both);
	}
	return err;
}

static int add_line(void *context, const char *text, size_t length)
{
	const struct reader *reader = context;
	struct pebs_dso *dso = reader->dso;
	struct pebs_map map = { .to_offset = dso->symbols.entries.count, .dso = dso };
	struct pebs_symtab_entry entry = { 0 };
	struct pebs_jit_line line;
	int err;

	dso->jit.unfinished_bytes = text[length - 1] == '\n' ? 0 : length;
	if (!pebs_tables_parse_jit(&line, text, length))
		return 0;
	entry.start = line.address;
	map.start = line.address;
	map.end = line.address + MIN(line.size, UINT64_MAX - line.address);
	err = pebs_symtab_add_named(&dso->symbols, entry, line.name.at, line.name.length);
	dso->jit.has_unfinished_symbol = dso->jit.unfinished_bytes;
	return err ?: note_reuse(reader, &map) ?: pebs_maps_insert(&dso->jit.lines, &map);
}

int pebs_jit_load(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	struct pebs_jit_map *jit = &dso->jit;
	struct reader reader = { dsos, dso,
				 jit->has_unfinished_symbol ? dso->symbols.entries.count - 1 :
							      SIZE_MAX };
	int fd, err = jit->file ? 0 : find_map(dsos, dso);
	bool is_first = !jit->bytes;
	struct stat status;

	if (!jit->file || stat(jit->file, &status) || status.st_size <= jit->bytes)
		return err;
	fd = pebs_open_regular(jit->file);
	if (fd < 0)
		return 0;
	if (lseek(fd, jit->bytes - jit->unfinished_bytes, SEEK_SET) >= 0)
		err = pebs_text_file_each_line(fd, add_line, &reader);
	jit->bytes = lseek(fd, 0, SEEK_CUR);
	close(fd);
	if (!err && is_first && !dso->symbols.entries.count)
		return pebs_dso_complain(dsos, dso,
					 "none of its lines reads START SIZE NAME, in UTF-8");
	return err;
}

int pebs_jit_claim(struct pebs_dsos *dsos, struct pebs_dso *dso, struct pebs_maps *maps)
{
	int err = pebs_jit_load(dsos, dso);
	const struct pebs_map *line = pebs_maps_from(&dso->jit.lines, 0);

	for (; !err && line; line = pebs_maps_from(&dso->jit.lines, line->end)) {
		const struct pebs_map *inherited = pebs_maps_find(maps, line->start);
		struct pebs_map own = { line->start, line->end, 0, dso, true };

		if (inherited && inherited->dso->key.kind == PEBS_DSO_JIT)
			err = pebs_maps_insert(maps, &own);
	}
	return err;
}

int pebs_jit_find(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t address,
		  struct pebs_symbol *symbol)
{
	int err = pebs_jit_load(dsos, dso);
	const struct pebs_map *line = pebs_maps_find(&dso->jit.lines, address);
	const struct pebs_map *earlier = pebs_maps_find(&dso->jit.reused, address);

	if (err || !line)
		return err;
	if (earlier)
		warn_of_reuse(dsos, dso, earlier->to_offset, line->to_offset);
	if (dso->jit.is_foreign)
		pebs_warn(
			"names come from this host's %s, but the recording is from %s: they are right only if the file is too",
			dso->key.path, pebs_stream_fact(dsos->stream, "hostname"));
	dso->jit.is_foreign = false;
	symbol->start = dso->symbols.entries.at[line->to_offset].start;
	symbol->name = pebs_symtab_spell(&dso->symbols, dsos->strings, line->to_offset);
	return symbol->name ? 0 : -ENOMEM;
}
