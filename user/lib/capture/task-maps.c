// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Describes the tasks that are already running, in the records that the kernel would have sent. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/io.h"
#include "capture/options.h"
#include "capture/scope.h"
#include "capture/task-maps.h"
#include "sys/elf-file.h"
#include "sys/tables.h"
#include "sys/text-file.h"

/* Hundreds of processes map the same few libraries. */
struct known_file {
	uint64_t identity[2]; /* device and inode */
	struct pebs_elf_id id;
};

struct snapshot {
	struct pebs_capture *capture;
	uint64_t time;
	struct pebs_hash files;
	unsigned int mapped, forbidden; /* processes */
};

static bool is_same_file(const void *item, const void *identity)
{
	const struct known_file *file = item;

	return !memcmp(file->identity, identity, sizeof(file->identity));
}

/* map_files has the very file, even a deleted one, but is for the privileged. */
static void read_build_id(struct pebs_elf_id *id, pid_t tid, const struct pebs_maps_line *map,
			  const char *name)
{
	char path[PATH_MAX + 32];
	struct pebs_elf elf;

	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, map->start,
		 map->end);
	if (pebs_elf_open(&elf, path)) {
		snprintf(path, sizeof(path), "/proc/%d/root%s", tid, name);
		if (pebs_elf_open(&elf, path))
			return;
	}
	*id = elf.id;
	pebs_elf_close(&elf);
}

/* NULL only without memory; the inode must then do. */
static const struct pebs_elf_id *build_id(struct snapshot *snapshot, pid_t tid,
					  const struct pebs_maps_line *map, const char *name)
{
	uint64_t identity[2] = { (uint64_t)map->major << 32 | map->minor, map->inode };
	uint64_t hash = pebs_hash_bytes(identity, sizeof(identity));
	struct known_file *file = pebs_hash_find(&snapshot->files, hash, is_same_file, identity);

	if (file)
		return &file->id;
	file = calloc(1, sizeof(*file));
	if (!file || pebs_hash_add(&snapshot->files, hash, file)) {
		free(file);
		return NULL;
	}
	memcpy(file->identity, identity, sizeof(identity));
	read_build_id(&file->id, tid, map, name);
	return &file->id;
}

static int put_map(struct snapshot *snapshot, const struct pebs_thread *task,
		   const struct pebs_maps_line *map)
{
	bool code = map->prot & PROT_EXEC;
	const struct pebs_elf_id *id = NULL;
	char name[PATH_MAX] = PEBS_NO_FILE;
	struct pebs_side side = {
		.type = PERF_RECORD_MMAP2,
		.misc = PERF_RECORD_MISC_USER | (code ? 0 : PERF_RECORD_MISC_MMAP_DATA),
		.pid = task->pid,
		.tid = task->tid,
		.name = name,
		.mmap = { map->start, map->end - map->start, map->offset, map->prot, map->flags,
			  map->major, map->minor, map->inode },
	};

	if (!code && !pebs_options_need_data_maps(snapshot->capture))
		return 0;
	if (map->path.length)
		snprintf(name, sizeof(name), "%.*s", (int)map->path.length, map->path.at);
	if (code && map->inode)
		id = build_id(snapshot, task->tid, map, name);
	if (id) {
		side.mmap.build_id = id->bytes;
		side.mmap.build_id_size = id->size;
	}
	return pebs_capture_put(snapshot->capture, &side, snapshot->time);
}

struct maps_reader {
	struct snapshot *snapshot;
	const struct pebs_thread *task;
	int count;
};

static int put_maps_line(void *context, const char *line, size_t length)
{
	struct maps_reader *reader = context;
	struct pebs_maps_line map;

	reader->count++;
	if (!pebs_tables_parse_maps(&map, line, length))
		return 0;
	return put_map(reader->snapshot, reader->task, &map);
}

/* Returns how many maps there are: none for a kernel thread, or one that has ended. */
static int put_maps(struct snapshot *snapshot, const struct pebs_thread *task)
{
	struct maps_reader reader = { snapshot, task, 0 };
	char path[64];
	int fd, err;

	snprintf(path, sizeof(path), "/proc/%d/maps", task->tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return errno == EACCES ? -EACCES : 0;
	err = pebs_text_file_each_line(fd, put_maps_line, &reader);
	close(fd);
	return err ?: reader.count;
}

static int put_name(struct snapshot *snapshot, const struct pebs_thread *task, const char *name)
{
	char comm[PEBS_COMM_SIZE + 1];
	struct pebs_side side = {
		.type = PERF_RECORD_COMM, .pid = task->pid, .tid = task->tid, .name = comm
	};

	if (name)
		snprintf(comm, sizeof(comm), "%s", name);
	else if (pebs_read_text(comm, sizeof(comm), "/proc/%d/comm", task->tid))
		return 0;
	comm[PEBS_COMM_SIZE - 1] = '\0';
	return pebs_capture_put(snapshot->capture, &side, snapshot->time);
}

static int put_tasks(struct snapshot *snapshot, const struct pebs_threads *tasks)
{
	pid_t mapped = 0;

	for (const struct pebs_thread *task = tasks->at; task < tasks->at + tasks->count; task++) {
		int result = put_name(snapshot, task, NULL);

		if (!result && task->pid != mapped)
			result = put_maps(snapshot, task);
		if (result < 0 && result != -EACCES)
			return result;
		if (result)
			mapped = task->pid;
		snapshot->mapped += result > 0;
		snapshot->forbidden += result == -EACCES;
	}
	return 0;
}

int pebs_task_maps_put_these(struct pebs_capture *capture, const struct pebs_threads *tasks,
			     uint64_t time)
{
	struct snapshot snapshot = { .capture = capture, .time = time };
	int err = put_tasks(&snapshot, tasks);

	pebs_hash_clear(&snapshot.files, free);
	return err ?: snapshot.forbidden ? -EACCES : snapshot.mapped ? 0 : -ESRCH;
}

int pebs_task_maps_put(struct pebs_capture *capture, uint64_t time)
{
	struct snapshot snapshot = { .capture = capture, .time = time };
	struct pebs_threads tasks = {};
	int err;

	/* The kernel reports all that a command maps, from its exec on. */
	if (capture->on_exec && capture->state == PEBS_CAPTURE_READY)
		return put_name(&snapshot, capture->tasks.at,
				capture->child.pid ? basename(capture->child.name) : NULL);

	err = pebs_scope_tasks(capture, &tasks);
	if (err == -ENOENT)
		err = pebs_capture_note(capture, "running processes get no names: %s",
					pebs_error());
	else if (!err)
		err = put_tasks(&snapshot, &tasks);
	/* Even root meets a few that it may not look into, which is no news. */
	if (!err && snapshot.forbidden && !time && (capture->pid || geteuid()))
		err = pebs_capture_note(capture,
					"%u tasks get no names: reading their maps needs "
					"CAP_SYS_PTRACE",
					snapshot.forbidden);
	pebs_hash_clear(&snapshot.files, free);
	free(tasks.at);
	return err;
}
