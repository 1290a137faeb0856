// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tells a copy of a file's code from generated code. */
/*
 * No record tells of an unmapping. So new code where a library was may be its copy, or may have
 * been generated after the library was unloaded. The program itself is never unloaded.
 */
#include "symbol/jit.h"
#include "symbol/lookup.h"
#include "symbol/moved-text.h"

#define HUGE_PAGE_BYTES (2ULL << 20)

static bool overlaps(const struct pebs_map *map, const struct pebs_map *other)
{
	return map && map->start < other->end && other->start < map->end;
}

/* Maps @text again within @copy, but for the parts that the JIT map names. */
static int restore(struct pebs_dsos *dsos, struct pebs_process *process,
		   const struct pebs_map *text, const struct pebs_map *copy)
{
	struct pebs_dso *jit = copy->dso->key.jit ?: copy->dso;
	struct pebs_map part = pebs_map_within(text, copy);
	bool is_library = text->dso != process->program;
	const struct pebs_map *line;
	int err;

	if (is_library && (copy->start < text->start || copy->end > text->end))
		return 0;
	err = pebs_jit_load(dsos, jit);
	line = pebs_maps_from(&jit->jit.lines, part.start);
	if (err || (is_library && overlaps(line, &part)))
		return err;
	if (is_library && (part.start | part.end) % HUGE_PAGE_BYTES && !dsos->said_copied) {
		dsos->said_copied = true;
		pebs_warn("anonymous code was mapped over %s, and is named as a copy of it: "
			  "that is wrong if the library had been unloaded",
			  text->dso->key.path);
	}
	err = pebs_maps_insert(&process->maps, &part);
	for (; !err && overlaps(line, &part); line = pebs_maps_from(&jit->jit.lines, line->end)) {
		struct pebs_map generated = pebs_map_within(copy, line);

		err = pebs_maps_insert(&process->maps, &generated);
	}
	return err;
}

/*
 * Of a process that ran before the recording, the maps show only what is left of the file's code
 * beside the copy. The file's segments tell how far it reached.
 */
static int extend(struct pebs_dsos *dsos, struct pebs_process *process, struct pebs_map text,
		  const struct pebs_map *copy)
{
	uint64_t offset = text.start + text.to_offset;
	int err = pebs_lookup_load_segments(dsos, text.dso);

	for (size_t i = 0; !err && i < text.dso->loads.count; i++) {
		const GElf_Phdr *load = &text.dso->loads.at[i];
		uint64_t start = load->p_offset / PAGE_BYTES * PAGE_BYTES;
		uint64_t end = ALIGN_UP(load->p_offset + load->p_filesz, PAGE_BYTES);

		if (!(load->p_flags & PF_X) || offset < start || offset >= end)
			continue;
		text.start = start - text.to_offset;
		text.end = end - text.to_offset;
		text = pebs_map_within(&text, copy);
		return pebs_maps_insert(&process->text, &text);
	}
	return err;
}

static int follow_copy(struct pebs_dsos *dsos, struct pebs_process *process, struct pebs_map copy)
{
	const struct pebs_map *text = pebs_maps_from(&process->text, copy.start - 1);
	int err = 0;

	if (text && (text->end == copy.start || text->start == copy.end))
		err = extend(dsos, process, *text, &copy);
	text = pebs_maps_from(&process->text, copy.start);
	for (; !err && overlaps(text, &copy); text = pebs_maps_from(&process->text, text->end))
		err = restore(dsos, process, text, &copy);
	return err;
}

static int follow_file(struct pebs_dsos *dsos, struct pebs_process *process, struct pebs_map map)
{
	const struct pebs_map *below;
	int err;

	if (!map.is_code)
		map.dso = NULL;
	process->program = process->program ?: map.dso;
	err = pebs_maps_insert(&process->text, &map);
	below = map.dso ? pebs_maps_before(&process->maps, map.start) : NULL;
	if (err || !below || below->end != map.start || below->dso->key.kind != PEBS_DSO_JIT)
		return err;
	return follow_copy(dsos, process, *below);
}

int pebs_moved_text_follow(struct pebs_dsos *dsos, struct pebs_process *process,
			   const struct pebs_map *map)
{
	const struct pebs_dso_key *key = &map->dso->key;
	const struct pebs_map *text = key->jit ? pebs_maps_from(&process->text, map->start) : NULL;

	/* A memfd or a file of huge pages anywhere but over the program may be a library. */
	if (key->kind == PEBS_DSO_JIT || (overlaps(text, map) && text->dso == process->program))
		return follow_copy(dsos, process, *map);
	return key->kind == PEBS_DSO_FILE ? follow_file(dsos, process, *map) : 0;
}
