// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns records of mappings into maps of DSOs, named as perf names them. */
#include <limits.h>
#include <sys/mman.h>

#include "base/util.h"
#include "record/stream.h"
#include "symbol/machine.h"

#define MODULE_SUFFIX ".ko"

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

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
	/* A bare file cannot hold a kernel map. Where a perf.data lacks one, perf says "[unknown]".
	 */
	if (!stream->ordered && !options->kallsyms)
		machine->upper_half.dso = NULL;
	machine->kernel_memory = pebs_intern(&machine->strings, "[kernel]");
	return err ?: machine->kernel_memory ? 0 : -ENOMEM;
}

void pebs_machine_destroy(struct pebs_machine *machine)
{
	pebs_maps_clear(&machine->kernel_maps);
	pebs_tasks_destroy(&machine->tasks);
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
		key.generation = side->mmap.generation;
	}
	return key;
}

static bool is_anonymous(const char *path)
{
	return !*path || !strcmp(path, "//anon") || starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage");
}

static bool is_plain_memory(const char *path)
{
	return is_anonymous(path) || starts_with(path, "[stack") || starts_with(path, "[anon") ||
	       starts_with(path, "/SYSV") || !strcmp(path, "[heap]");
}

static int get_user_dso(struct pebs_machine *machine, const struct pebs_side *side,
			struct pebs_map *map)
{
	struct pebs_dso_key key = { .path = side->name };
	const char *name = basename(side->name);
	char jit_path[32], jit_name[32];

	if (is_plain_memory(side->name) && map->is_code) {
		snprintf(jit_path, sizeof(jit_path), "/tmp/perf-%u.map", side->pid);
		snprintf(jit_name, sizeof(jit_name), "[JIT] tid %u", side->pid);
		key = (struct pebs_dso_key){ .path = jit_path, .kind = PEBS_DSO_JIT };
		name = jit_name;
	} else if (!strcmp(side->name, "[vdso]")) {
		key = key_of(side, PEBS_DSO_VDSO);
		key.is_32_bit = map->start <= UINT32_MAX;
		map->to_offset = -map->start;
	} else if (is_anonymous(side->name)) {
		name = PEBS_ANONYMOUS;
	} else if (!is_plain_memory(side->name) && side->name[0] != '[') {
		key = key_of(side, PEBS_DSO_FILE);
		map->to_offset = side->mmap.offset - map->start;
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
	if (map.is_code && !map.dso->seen.end)
		map.dso->seen =
			(struct pebs_sighting){ side->pid, map.start, map.end, side->mmap.offset };
	return pebs_maps_insert(&task->process->maps, &map);
}

/* The name is "[kernel.kallsyms]" and a symbol, whose address stands in for the offset. */
static int map_kernel(struct pebs_machine *machine, const struct pebs_side *side)
{
	struct pebs_dso_key key = key_of(side, PEBS_DSO_KERNEL);
	const char *anchor = strchr(side->name, ']');
	struct pebs_maps others = machine->kernel_maps;
	struct pebs_map map = map_of(side);
	int err;

	/* A placeholder: the recorder could not see kernel addresses, or the file is bare. */
	if (side->mmap.length <= 1)
		return 0;
	key.path = PEBS_KERNEL_NAME;
	key.base = side->mmap.offset;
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
	machine->kernel_maps = (struct pebs_maps){ 0 };
	err = pebs_maps_insert(&machine->kernel_maps, &map);
	for (size_t i = 0; !err && i < others.list.count; i++)
		err = pebs_maps_insert(&machine->kernel_maps, &others.list.at[i]);
	pebs_maps_clear(&others);
	return err;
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
	for (size_t i = pebs_maps_search(maps, map.start); i < maps->list.count; i++) {
		const struct pebs_map *next = &maps->list.at[i];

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

int pebs_machine_change(struct pebs_machine *machine, const struct pebs_side *side)
{
	unsigned int mode = side->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (side->type == PERF_RECORD_KSYMBOL)
		return map_ksymbol(machine, side);
	if (side->type != PERF_RECORD_MMAP && side->type != PERF_RECORD_MMAP2)
		return pebs_tasks_change(&machine->tasks, side);
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return 0;
	if (mode != PERF_RECORD_MISC_KERNEL)
		return map_user(machine, side);
	if (starts_with(side->name, "[kernel.kallsyms"))
		return map_kernel(machine, side);
	return side->name[0] == '/' || side->name[0] == '[' ? map_module(machine, side) : 0;
}
