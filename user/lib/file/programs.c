// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Makes maps from ELF arguments, or matches them with the maps of a recording. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "file/format.h"
#include "file/input.h"
#include "file/programs.h"

/* Splits off any "@ADDRESS", unless the whole argument names a file. */
static int parse_argument(const char *argument, char *path, struct pebs_program *program)
{
	const char *at = strrchr(argument, '@');
	char *end;

	snprintf(path, PATH_MAX, "%s", argument);
	if (!at || strchr(at, '/') || !access(argument, F_OK))
		return 0;
	snprintf(path, PATH_MAX, "%.*s", (int)(at - argument), argument);
	errno = 0;
	program->address = strtoull(at + 1, &end, 16);
	program->has_address = true;
	if (!isxdigit((unsigned char)at[1]) || *end || errno || program->address % PAGE_BYTES)
		return pebs_fail(
			-EINVAL,
			"%s: a load address is the hexadecimal start of the file's first line in /proc/PID/maps",
			argument);
	return 0;
}

bool pebs_file_is_program(const char *argument)
{
	struct pebs_program program = { 0 };
	char path[PATH_MAX];
	bool is_elf;

	parse_argument(argument, path, &program);
	is_elf = !pebs_elf_open(&program.elf, path);
	pebs_elf_close(&program.elf);
	return is_elf;
}

int pebs_programs_add(struct pebs_programs *programs, const char *argument,
		      struct pebs_stream *stream)
{
	struct pebs_program *program = pebs_array_add(&programs->list);
	char path[PATH_MAX];
	int err;

	if (!program)
		return -ENOMEM;
	err = parse_argument(argument, path, program) ?: pebs_elf_open(&program->elf, path);
	if (err)
		return err;
	program->path = realpath(path, NULL);
	if (!program->path)
		return pebs_fail_errno("%s", path);
	program->name = basename(program->path);
	program->has_code = pebs_elf_has_code(&program->elf);
	return pebs_input_protect(stream, program->elf.fd);
}

void pebs_programs_free(struct pebs_programs *programs)
{
	for (size_t i = 0; i < programs->list.count; i++) {
		pebs_elf_close(&programs->list.at[i].elf);
		free(programs->list.at[i].path);
	}
	free(programs->list.at);
	free(programs->rewritten.at);
}

static uint64_t page_start(uint64_t address)
{
	return address & ~(PAGE_BYTES - 1);
}

static uint64_t load_address(const struct pebs_program *program)
{
	return program->has_address ? program->address :
				      page_start(program->elf.loads.at[0].p_vaddr);
}

/* Where a segment's address is once the program is loaded. */
static uint64_t loaded(const struct pebs_program *program, uint64_t address)
{
	return address - page_start(program->elf.loads.at[0].p_vaddr) + load_address(program);
}

static uint64_t load_end(const struct pebs_program *program)
{
	const GElf_Phdr *last = &program->elf.loads.at[program->elf.loads.count - 1];

	return loaded(program, last->p_vaddr + last->p_memsz);
}

static bool is_kernel(const struct pebs_program *program)
{
	return program->elf.loads.count &&
	       pebs_ip_mode(program->elf.loads.at[0].p_vaddr) == PERF_RECORD_MISC_KERNEL;
}

static int check_placeable(const struct pebs_program *program)
{
	if (!program->elf.loads.count)
		return pebs_fail(-ENOEXEC, "%s is neither a program nor a shared library",
				 program->path);
	if (program->elf.type != ET_EXEC && !program->has_address)
		return pebs_fail(
			-ENXIO,
			"%s is position-independent and the recording has no maps: give %s@LOAD_ADDRESS, or record with 'dumper -b -o FILE' and keep FILE.meta",
			program->path, program->name);
	if (is_kernel(program) && !program->has_address)
		return pebs_fail(
			-ENXIO,
			"%s is a kernel and the recording does not say where it lay: give %s@ADDRESS, with that of _text in /proc/kallsyms",
			program->path, program->name);
	return 0;
}

static int check_overlap(const struct pebs_programs *programs, const struct pebs_program *program)
{
	for (const struct pebs_program *other = programs->list.at; other != program; other++)
		if (other->used && strcmp(other->path, program->path) != 0 &&
		    load_address(other) < load_end(program) &&
		    load_address(program) < load_end(other))
			return pebs_fail(
				-EINVAL,
				"%s and %s have the same addresses, and the recording does not say which ran: name one",
				other->path, program->path);
	return 0;
}

static void name_map(struct pebs_side *map, const struct pebs_program *program)
{
	map->type = PERF_RECORD_MMAP2;
	map->name = program->path;
	map->mmap.build_id = program->elf.id.bytes;
	map->mmap.build_id_size = program->elf.id.size;
	map->mmap.major = map->mmap.minor = 0;
	map->mmap.inode = map->mmap.generation = 0;
}

static int map_program(const struct pebs_program *program, const struct perf_event_attr *attr,
		       struct pebs_batch *batch)
{
	struct pebs_side map = {
		.misc = PERF_RECORD_MISC_USER,
		.pid = PEBS_UNKNOWN_TASK,
		.tid = PEBS_UNKNOWN_TASK,
		.mmap = { .prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE },
	};

	name_map(&map, program);
	for (size_t i = 0; i < program->elf.loads.count; i++) {
		const GElf_Phdr *load = &program->elf.loads.at[i];
		uint64_t slack = load->p_vaddr % PAGE_BYTES;

		if (!(load->p_flags & PF_X))
			continue;
		map.mmap.start = loaded(program, load->p_vaddr - slack);
		map.mmap.length = ALIGN_UP(slack + load->p_memsz, PAGE_BYTES);
		map.mmap.offset = load->p_offset - slack;
		pebs_build_side(batch, attr, &map);
	}
	return batch->err;
}

static int map_kernel(const struct pebs_program *kernel, struct pebs_stream *stream,
		      struct pebs_batch *batch)
{
	const struct pebs_elf_id *id = &kernel->elf.id;
	int err = pebs_stream_add_build_id(stream, PEBS_KERNEL_NAME, PERF_RECORD_MISC_KERNEL,
					   id->bytes, id->size);

	stream->lacks_kernel_map = false;
	return err   ?:
		       pebs_build_kernel_map(batch, &stream->events.at[0]->attr, kernel->address,
					     kernel->elf.loads.at[0].p_memsz);
}

/* Whether @program is only the debug file of another argument. */
static bool is_companion(const struct pebs_programs *programs, const struct pebs_program *program)
{
	if (program->has_code || !program->elf.id.size)
		return false;
	for (size_t i = 0; i < programs->list.count; i++)
		if (programs->list.at[i].has_code &&
		    pebs_elf_id_equal(&programs->list.at[i].elf.id, &program->elf.id))
			return true;
	return false;
}

/* Marks those that can be placed as used. It is an error only if none can. */
static int choose(struct pebs_programs *programs)
{
	struct pebs_program *list = programs->list.at;
	size_t placeable = 0;

	for (size_t i = 0; i < programs->list.count; i++) {
		list[i].used = !check_placeable(&list[i]);
		placeable += list[i].used;
	}
	if (programs->list.count && !placeable)
		return check_placeable(&list[0]);
	for (size_t i = 0; i < programs->list.count; i++) {
		if (is_companion(programs, &list[i]))
			list[i].used = false;
		else if (check_placeable(&list[i]))
			pebs_warn("%s", pebs_error());
	}
	return 0;
}

int pebs_programs_map(struct pebs_programs *programs, struct pebs_stream *stream,
		      struct pebs_batch *batch)
{
	const struct perf_event_attr *attr = &stream->events.at[0]->attr;

	int err = choose(programs);

	for (size_t i = 0; !err && i < programs->list.count; i++) {
		const struct pebs_program *program = &programs->list.at[i];

		if (program->used && is_kernel(program))
			err = map_kernel(program, stream, batch);
		else if (program->used)
			err = check_overlap(programs, program) ?: map_program(program, attr, batch);
	}
	return err;
}

static struct pebs_elf_id recorded_id(const struct pebs_stream *stream, const struct pebs_side *map)
{
	const struct pebs_build_id *listed;
	struct pebs_elf_id id = { .size = map->mmap.build_id_size };

	if (id.size) {
		memcpy(id.bytes, map->mmap.build_id, id.size);
		return id;
	}
	listed = pebs_stream_build_id(stream, pebs_listed_path(map->name));
	if (listed) {
		id.size = listed->size;
		memcpy(id.bytes, listed->id, id.size);
	}
	return id;
}

/* With no build id to go by, we take the user's word for a file of the same name. */
static bool stands_in(const struct pebs_program *program, const struct pebs_elf_id *id,
		      const char *path)
{
	if (id->size)
		return pebs_elf_id_equal(id, &program->elf.id);
	return !strcmp(basename(path), program->name);
}

/* Returns whether @map was changed. Debug files and the kernel's files are only for a decoder. */
static bool substitute(struct pebs_programs *programs, const struct pebs_stream *stream,
		       struct pebs_side *map)
{
	bool in_user = (map->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	struct pebs_elf_id id = recorded_id(stream, map);
	const struct pebs_program *chosen = NULL;

	for (size_t i = 0; i < programs->list.count; i++) {
		struct pebs_program *program = &programs->list.at[i];

		if (!stands_in(program, &id, map->name))
			continue;
		program->used = true;
		if (!chosen && in_user && program->has_code)
			chosen = program;
	}
	if (!chosen || !strcmp(map->name, chosen->path))
		return false;
	name_map(map, chosen);
	return true;
}

int pebs_programs_substitute(struct pebs_programs *programs, const struct pebs_stream *stream,
			     const void **records, size_t *bytes)
{
	struct pebs_batch *copy = &programs->rewritten;
	const char *copied_to = *records;

	if (!programs->list.count)
		return 0;
	copy->size = 0;
	pebs_for_each_record(record, *records, *bytes) {
		const struct perf_event_attr *attr;
		struct pebs_side map;

		if (likely(record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2))
			continue;
		attr = &pebs_stream_side_event(stream, record)->attr;
		if (pebs_side_decode(attr, record, &map) || !substitute(programs, stream, &map))
			continue;
		pebs_put(copy, copied_to, (const char *)record - copied_to);
		pebs_build_side(copy, attr, &map);
		copied_to = (const char *)record + record->size;
	}
	if (copied_to == *records)
		return 0;
	pebs_put(copy, copied_to, (const char *)*records + *bytes - copied_to);
	*records = copy->at;
	*bytes = copy->size;
	return copy->err;
}

void pebs_programs_warn_unused(const struct pebs_programs *programs)
{
	for (size_t i = 0; i < programs->list.count; i++)
		if (!programs->list.at[i].used)
			pebs_warn("%s was not used: no program in the recording is of that build",
				  programs->list.at[i].path);
}
