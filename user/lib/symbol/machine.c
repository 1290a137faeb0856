// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns records of mappings into maps of DSOs, named as perf names them. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"
#include "record/stream.h"
#include "symbol/jit.h"
#include "symbol/kernel.h"
#include "symbol/machine.h"
#include "symbol/moved-text.h"

#define MODULE_SUFFIX ".ko"
#define JIT_PREFIX    "/tmp/perf-"
/* perf inject gives this to every file that it makes. */
#define MADE_UP_GENERATION 1

/* @path and @name need not be interned. */
static int get_dso(struct pebs_machine *machine, struct pebs_dso_key key, const char *name,
		   struct pebs_dso **dso)
{
	int err;

	key.path = pebs_intern(&machine->strings, key.path);
	err = key.path ? pebs_dsos_get(&machine->dsos, &key, dso) : -ENOMEM;
	if (err || (*dso)->name)
		return err;
	(*dso)->name = pebs_intern(&machine->strings, name);
	return (*dso)->name ? 0 : -ENOMEM;
}

int pebs_machine_init(struct pebs_machine *machine, const struct pebs_stream *stream,
		      const struct pebs_decoder_options *options)
{
	struct pebs_dso_key unknown = { .path = "[unknown]" };
	struct pebs_dso_key kernel = { .path = PEBS_KERNEL_NAME, .kind = PEBS_DSO_KERNEL };
	int err = pebs_dsos_init(&machine->dsos, stream, &machine->strings, options);

	machine->tasks.strings = &machine->strings;
	err = err ?: get_dso(machine, unknown, unknown.path, &machine->nowhere.dso);
	err = err ?: get_dso(machine, kernel, kernel.path, &machine->upper_half.dso);
	machine->dsos.kernel = machine->upper_half.dso;
	/*
	 * A bare file cannot hold a kernel map. Where a perf.data lacks one, perf says
	 * "[unknown]".
	 */
	if (!stream->ordered && !options->kallsyms)
		machine->upper_half.dso = NULL;
	machine->unmapped_kernel = machine->upper_half.dso;
	machine->kernel_memory = pebs_intern(&machine->strings, "[kernel]");
	return err ?: machine->kernel_memory ? 0 : -ENOMEM;
}

void pebs_machine_destroy(struct pebs_machine *machine)
{
	pebs_maps_clear(&machine->kernel_maps);
	pebs_tasks_destroy(&machine->tasks);
	pebs_kernel_stop_reading(&machine->dsos);
	pebs_dsos_destroy(&machine->dsos);
	pebs_strings_clear(&machine->strings);
}

static struct pebs_map map_of(const struct pebs_side *side)
{
	uint64_t start = side->mmap.start;

	return (struct pebs_map){
		.start = start,
		.end = start + MIN(side->mmap.length, UINT64_MAX - start),
		.is_code = side->mmap.prot & PROT_EXEC,
	};
}

static struct pebs_dso_key key_of(const struct pebs_side *side, enum pebs_dso_kind kind)
{
	struct pebs_dso_key key = { .path = side->name, .kind = kind };

	if (side->mmap.build_id_size) {
		key.id.size = MIN(side->mmap.build_id_size, sizeof(key.id.bytes));
		memcpy(key.id.bytes, side->mmap.build_id, key.id.size);
	} else {
		key.inode = side->mmap.inode;
		key.generation =
			side->mmap.generation == MADE_UP_GENERATION ? 0 : side->mmap.generation;
	}
	return key;
}

static bool is_anonymous(const char *path)
{
	return !*path || !strcmp(path, PEBS_NO_FILE) || starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage");
}

static bool is_plain_memory(const char *path)
{
	return is_anonymous(path) || starts_with(path, "[stack") || starts_with(path, "[anon") ||
	       starts_with(path, "/SYSV") || !strcmp(path, "[heap]");
}

static int get_jit_dso(struct pebs_machine *machine, uint32_t pid, struct pebs_dso **dso)
{
	char path[32], name[32];
	int err;

	snprintf(path, sizeof(path), JIT_PREFIX "%u.map", pid);
	snprintf(name, sizeof(name), "[JIT] tid %u", pid);
	err = get_dso(machine, (struct pebs_dso_key){ .path = path, .kind = PEBS_DSO_JIT }, name,
		      dso);
	if (!err)
		(*dso)->seen.pid = pid;
	return err;
}

/* A compiler that keeps no page both writable and executable maps one file twice, shared. */
static bool may_be_generated(const struct pebs_machine *machine, const struct pebs_side *side)
{
	if (!(side->mmap.prot & PROT_EXEC) || side->mmap.build_id_size ||
	    pebs_stream_build_id(machine->dsos.stream, side->name))
		return false;
	return (side->mmap.flags & (MAP_SHARED | MAP_HUGETLB)) ||
	       starts_with(side->name, "/memfd:");
}

static int get_file_dso(struct pebs_machine *machine, const struct pebs_side *side,
			struct pebs_map *map)
{
	struct pebs_dso_key key = key_of(side, PEBS_DSO_FILE);
	const char *name = basename(side->name);
	struct pebs_dso *jit;
	int err = 0;

	map->to_offset = side->mmap.offset - map->start;
	if (may_be_generated(machine, side)) {
		key.base = -map->to_offset;
		err = get_jit_dso(machine, side->pid, &key.jit);
	} else if (!fnmatch("jit-*.dump", name, 0)) {
		err = get_jit_dso(machine, side->pid, &jit);
		if (!err)
			jit->jit.has_dump = true;
	}
	return err ?: get_dso(machine, key, name, &map->dso);
}

/* perf inject -B writes its own paths for generated code and for its copy of the vdso. */
static int get_user_dso(struct pebs_machine *machine, const struct pebs_side *side,
			struct pebs_map *map)
{
	struct pebs_dso_key key = { .path = side->name };
	const char *name = basename(side->name);

	if (map->is_code && is_plain_memory(side->name))
		return get_jit_dso(machine, side->pid, &map->dso);
	if (map->is_code && !fnmatch(JIT_PREFIX "[0-9]*.map", side->name, FNM_PATHNAME))
		return get_jit_dso(machine, strtoul(side->name + strlen(JIT_PREFIX), NULL, 10),
				   &map->dso);
	if (!strcmp(side->name, "[vdso]") || starts_with(side->name, "/tmp/perf-vdso.so-")) {
		key = key_of(side, PEBS_DSO_VDSO);
		key.is_32_bit = map->start <= UINT32_MAX;
		key.path = "[vdso]";
		name = key.path;
		map->to_offset = -map->start;
	} else if (is_anonymous(side->name)) {
		name = PEBS_ANONYMOUS;
	} else if (!is_plain_memory(side->name) && side->name[0] != '[') {
		return get_file_dso(machine, side, map);
	}
	return get_dso(machine, key, name, &map->dso);
}

static int map_user(struct pebs_machine *machine, const struct pebs_side *side)
{
	struct pebs_map map = map_of(side);
	struct pebs_task *task;
	int err = get_user_dso(machine, side, &map);

	err = err ?: pebs_tasks_get(&machine->tasks, side->pid, side->tid, &task);
	if (err)
		return err;
	if (map.is_code && !map.dso->seen.end && map.dso->key.kind != PEBS_DSO_JIT)
		map.dso->seen = (struct pebs_sighting){ side->pid, task->process->parent, map.start,
							map.end, side->mmap.offset };
	task->process->has_generated_code |= map.dso->key.kind == PEBS_DSO_JIT;
	err = pebs_maps_insert(&task->process->maps, &map);
	return err ?: pebs_moved_text_follow(&machine->dsos, task->process, &map);
}

/* A forked compiler goes on to fill the memory that it inherited, and writes a map of its own. */
static int change_task(struct pebs_machine *machine, const struct pebs_side *side)
{
	int err = pebs_tasks_change(&machine->tasks, side);
	struct pebs_task *task;
	struct pebs_dso *jit;
	char path[PATH_MAX];

	if (err || side->type != PERF_RECORD_FORK || side->pid != side->tid)
		return err;
	err = pebs_tasks_get(&machine->tasks, side->pid, side->tid, &task);
	if (err || !task->process->has_generated_code)
		return err;
	snprintf(path, sizeof(path), "%s" JIT_PREFIX "%u.map", machine->dsos.symfs, side->pid);
	if (access(path, F_OK))
		return 0;
	return get_jit_dso(machine, side->pid, &jit) ?:
		       pebs_jit_claim(&machine->dsos, jit, &task->process->maps);
}

/* Puts @map only where nothing is mapped. */
static int insert_underneath(struct pebs_maps *maps, const struct pebs_map *map)
{
	int err = 0;

	for (uint64_t at = map->start; !err && at < map->end;) {
		const struct pebs_map *next = pebs_maps_from(maps, at);
		struct pebs_map gap = *map;

		gap.start = at;
		gap.end = next ? MIN(next->start, map->end) : map->end;
		at = next ? next->end : map->end;
		err = pebs_maps_insert(maps, &gap);
	}
	return err;
}

/* The name is "[kernel.kallsyms]" and a symbol, whose address stands in for the offset. */
static int map_kernel(struct pebs_machine *machine, const struct pebs_side *side)
{
	struct pebs_dso_key key = key_of(side, PEBS_DSO_KERNEL);
	const char *anchor = strchr(side->name, ']');
	struct pebs_map map = map_of(side);
	int err;

	/* A placeholder: the recorder could not see kernel addresses, or the file is bare. */
	if (side->mmap.length <= 1)
		return 0;
	key.path = PEBS_KERNEL_NAME;
	key.base = side->mmap.offset;
	/* perf inject -B leaves out both, but the map still starts at the symbol. */
	if (!key.base && map.start >= PEBS_UPPER_HALF)
		key.base = map.start;
	map.to_offset = -key.base;
	err = get_dso(machine, key, key.path, &map.dso);
	if (err)
		return err;
	machine->dsos.kernel_anchor =
		pebs_intern(&machine->strings, anchor && anchor[1] ? anchor + 1 : "_text");
	if (!machine->dsos.kernel_anchor)
		return -ENOMEM;
	if (machine->dsos.kernel != map.dso)
		machine->dsos.tried_kallsyms = false;
	machine->dsos.kernel = map.dso;
	machine->upper_half.dso = NULL;
	map.dso->seen.end = map.end;

	/* Old recordings have it reach over the modules, so it goes underneath them. */
	return insert_underneath(&machine->kernel_maps, &map);
}

/* "/lib/modules/.../snd-pcm.ko.xz" is "[snd_pcm]". */
static void name_module(char *name, size_t size, const char *path)
{
	const char *file = basename(path), *suffix = strstr(file, MODULE_SUFFIX);

	if (!suffix) {
		snprintf(name, size, "%s", file);
		return;
	}
	snprintf(name, size, "[%.*s]", (int)(suffix - file), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
}

static int map_module(struct pebs_machine *machine, const struct pebs_side *side)
{
	struct pebs_dso_key key = key_of(side, PEBS_DSO_MODULE);
	struct pebs_maps *maps = &machine->kernel_maps;
	struct pebs_map map = map_of(side);
	char name[NAME_MAX + 1];

	/* A module's size counts its data, which lies elsewhere: it must not hide the next one. */
	for (const struct pebs_map *next = pebs_maps_from(maps, map.start); next;
	     next = pebs_maps_from(maps, next->end)) {
		if (next->start > map.start && next->dso->key.kind != PEBS_DSO_KERNEL) {
			map.end = MIN(map.end, next->start);
			break;
		}
	}
	key.base = map.start;
	map.to_offset = -map.start;
	name_module(name, sizeof(name), side->name);
	return get_dso(machine, key, name, &map.dso) ?: pebs_maps_insert(maps, &map);
}

static int map_ksymbol(struct pebs_machine *machine, const struct pebs_side *side)
{
	struct pebs_dso_key key = { .path = side->name, .kind = PEBS_DSO_KSYMBOL };
	uint64_t start = side->ksymbol.address;
	struct pebs_map map = { start, start + side->ksymbol.length, -start, NULL, true };
	int err = 0;

	if (!(side->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		err = get_dso(machine, key, side->name, &map.dso);
	return err ?: pebs_maps_insert(&machine->kernel_maps, &map);
}

/* Another recording follows, in which the same pids and addresses mean other things. */
static void start_afresh(struct pebs_machine *machine)
{
	pebs_maps_clear(&machine->kernel_maps);
	pebs_tasks_destroy(&machine->tasks);
	machine->upper_half.dso = machine->unmapped_kernel;
}

int pebs_machine_check_idle(struct pebs_machine *machine, const struct pebs_task *task,
			    uint16_t misc)
{
	const struct pebs_stream *stream = machine->dsos.stream;
	bool in_user = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;

	if (task->pid || task->tid || !(stream->events.at[0]->attr.sample_type & PERF_SAMPLE_TID))
		return 0;
	/* The idle task never runs in user space. perf's recordings give no other sign. */
	if (in_user || (!task->stand_in && pebs_stream_fact(stream, "pid_namespace")))
		return pebs_tasks_note_outsiders(&machine->tasks);
	return 0;
}

int pebs_machine_change(struct pebs_machine *machine, const struct pebs_side *side)
{
	unsigned int mode = side->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool is_map = side->type == PERF_RECORD_MMAP || side->type == PERF_RECORD_MMAP2;

	machine->nr_changes++;
	memset(machine->plain, 0, sizeof(machine->plain));
	if (side->type == PEBS_RECORD_BOUNDARY) {
		if (!(side->misc & PEBS_MISC_SAME_CAPTURE))
			start_afresh(machine);
		return 0;
	}
	if (side->type == PERF_RECORD_KSYMBOL)
		return map_ksymbol(machine, side);
	if (is_map &&
	    (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER))
		return 0;
	if (is_map && mode == PERF_RECORD_MISC_KERNEL) {
		if (starts_with(side->name, "[kernel.kallsyms"))
			return map_kernel(machine, side);
		return side->name[0] == '/' || side->name[0] == '[' ? map_module(machine, side) : 0;
	}
	/* The idle task does none of these. The records of many outsiders would only mix. */
	if (!side->pid && !side->tid &&
	    (side->type != PERF_RECORD_COMM || !starts_with(side->name, "swapper")))
		return pebs_tasks_note_outsiders(&machine->tasks);
	return is_map ? map_user(machine, side) : change_task(machine, side);
}
