// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Walks /proc. Tasks may end at any moment, so what cannot be read is passed over. */
#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/io.h"
#include "sys/proc.h"
#include "sys/text-file.h"

#define STAT_STATE	    3 /* the first field after the name */
#define STAT_START_BRK	    47
#define PMU_INTERRUPTS	    "PMI:"
#define FIRST_PID_NAMESPACE 0xeffffffc /* its inode, which the kernel fixes */

struct process {
	pid_t pid, parent;
	bool is_root;
};

struct processes {
	struct process *at;
	size_t count, capacity;
};

bool pebs_proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

bool pebs_proc_is_in_pid_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/pid", &status) && status.st_ino != FIRST_PID_NAMESPACE;
}

static pid_t status_field(pid_t tid, const char *label)
{
	char status[512];
	const char *at;

	if (pebs_read_text(status, sizeof(status), "/proc/%d/status", tid))
		return 0;
	at = strstr(status, label);
	return at ? strtol(at + strlen(label), NULL, 10) : 0;
}

pid_t pebs_proc_process_of(pid_t tid)
{
	return status_field(tid, "\nTgid:");
}

uint64_t pebs_proc_heap_start(pid_t pid)
{
	char stat[1024];
	const char *at;

	if (pebs_read_text(stat, sizeof(stat), "/proc/%d/stat", pid))
		return 0;
	at = strrchr(stat, ')');
	for (int field = STAT_STATE; at && field <= STAT_START_BRK; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

/* 0 at the end. */
static pid_t next_number(DIR *folder)
{
	const struct dirent *entry;
	pid_t number = 0;

	while (!number && (entry = readdir(folder)))
		number = strtol(entry->d_name, NULL, 10);
	return number;
}

static int add_threads(struct pebs_threads *tasks, pid_t pid)
{
	char path[32];
	DIR *folder;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	folder = opendir(path);
	if (!folder)
		return 0;
	for (pid_t tid; !err && (tid = next_number(folder));) {
		err = pebs_array_reserve(tasks, tasks->count + 1);
		if (!err)
			tasks->at[tasks->count++] = (struct pebs_thread){ pid, tid };
	}
	closedir(folder);
	return err;
}

static int compare_pids(const void *a, const void *b)
{
	return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

/* Gives them in the order of their pids. */
static int list_processes(struct processes *all, bool with_parents)
{
	DIR *folder = opendir("/proc");
	int err = 0;

	if (!folder)
		return pebs_fail_errno("/proc");
	for (pid_t pid; !err && (pid = next_number(folder));) {
		err = pebs_array_reserve(all, all->count + 1);
		if (!err)
			all->at[all->count++] = (struct process){
				.pid = pid,
				.parent = with_parents ? status_field(pid, "\nPPid:") : 0
			};
	}
	closedir(folder);
	if (all->count)
		qsort(all->at, all->count, sizeof(*all->at), compare_pids);
	return err;
}

static struct process *find_process(const struct processes *all, pid_t pid)
{
	struct process key = { .pid = pid };

	return all->count ? bsearch(&key, all->at, all->count, sizeof(key), compare_pids) : NULL;
}

static bool descends_from_root(const struct processes *all, const struct process *process)
{
	/* A pid that was reused during the scan could close a loop. */
	for (size_t depth = 0; process && depth < all->count; depth++) {
		if (process->is_root)
			return true;
		process = find_process(all, process->parent);
	}
	return false;
}

int pebs_proc_threads(struct pebs_threads *tasks, const pid_t *roots, size_t nr_roots)
{
	struct processes all = {};
	int err;

	tasks->count = 0;
	if (!pebs_proc_is_ours())
		return pebs_fail(-ENOENT, "/proc is not that of this pid namespace: mount it");
	err = list_processes(&all, nr_roots);
	for (size_t i = 0; i < nr_roots; i++) {
		struct process *root = find_process(&all, roots[i]);

		if (root)
			root->is_root = true;
	}
	for (size_t i = 0; i < all.count && !err; i++)
		if (!nr_roots || descends_from_root(&all, &all.at[i]))
			err = add_threads(tasks, all.at[i].pid);
	free(all.at);
	return err;
}

static int add_interrupts(void *context, const char *line, size_t length)
{
	const char *at = line + strspn(line, " "), *end = line + length;
	uint64_t *total = context;
	char *next;

	if (strncmp(at, PMU_INTERRUPTS, strlen(PMU_INTERRUPTS)) != 0)
		return 0;
	for (at += strlen(PMU_INTERRUPTS); at < end; at = next) {
		at += strspn(at, " ");
		if (!isdigit((unsigned char)*at))
			break;
		*total += strtoull(at, &next, 10);
	}
	return 1;
}

uint64_t pebs_proc_pmu_interrupts(void)
{
	uint64_t total = 0;

	pebs_text_file_read("/proc/interrupts", add_interrupts, &total);
	return total;
}
