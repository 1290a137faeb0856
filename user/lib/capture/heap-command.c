// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the library to preload, and sees whether a command would take it. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "capture/heap-area.h"
#include "capture/heap-command.h"
#include "sys/elf-file.h"

#define LIBRARY "simple-pebs/libpebs-heap.so"
#define PRELOAD "LD_PRELOAD"

static bool find_program(char path[PATH_MAX], const char *name)
{
	const char *folders = strchr(name, '/') ? "" : getenv("PATH") ?: "/bin:/usr/bin";

	do {
		int length = strcspn(folders, ":");

		snprintf(path, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", name);
		if (!access(path, X_OK))
			return true;
		folders += length;
	} while (*folders++);
	return false;
}

static bool has_loader(const struct pebs_elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf->elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return true;
	return false;
}

const char *pebs_heap_command_obstacle(const char *name)
{
	const char *obstacle = NULL;
	char path[PATH_MAX];
	struct pebs_elf elf;
	struct stat status;

	if (!find_program(path, name) || stat(path, &status) || pebs_elf_open(&elf, path))
		return NULL;
	if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
		obstacle = "is setuid";
	else if ((status.st_mode & S_ISGID) && status.st_gid != getgid())
		obstacle = "is setgid";
	else if (!has_loader(&elf))
		obstacle = "is linked statically";
	else if (gelf_getclass(elf.elf) != ELFCLASS64)
		obstacle = "is a 32-bit program";
	pebs_elf_close(&elf);
	return obstacle;
}

/* Tries @relative from the folder of @file. */
static bool is_beside(char path[PATH_MAX], const char *file, const char *relative)
{
	char real[PATH_MAX], guess[2 * PATH_MAX];

	if (!realpath(file, real))
		return false;
	*strrchr(real, '/') = '\0';
	snprintf(guess, sizeof(guess), "%s/%s", real, relative);
	return realpath(guess, path);
}

static bool find_library(char path[PATH_MAX])
{
	Dl_info libpebs;

	return is_beside(path, "/proc/self/exe", "../lib/" LIBRARY) ||
	       (dladdr(find_library, &libpebs) && is_beside(path, libpebs.dli_fname, LIBRARY)) ||
	       realpath("/usr/local/lib/" LIBRARY, path) || realpath("/usr/lib/" LIBRARY, path);
}

static bool sets(const char *entry, const char *variable)
{
	return !strncmp(entry, variable, strlen(variable)) && entry[strlen(variable)] == '=';
}

/* The first two strings are its own. */
static int make_environment(struct pebs_heap_command *command, const char *library, int area_fd)
{
	const char *others = getenv(PRELOAD) ?: "";
	size_t count = 0, used = 2;
	char **made;

	while (environ && environ[count])
		count++;
	made = command->environment = calloc(count + used + 1, sizeof(*made));
	if (!made)
		return pebs_no_memory();
	if (asprintf(&made[0], PRELOAD "=%s%s%s", library, *others ? ":" : "", others) < 0)
		made[0] = NULL;
	if (asprintf(&made[1], PEBS_HEAP_VARIABLE "=/proc/%d/fd/%d", getpid(), area_fd) < 0)
		made[1] = NULL;
	for (size_t i = 0; i < count; i++)
		if (!sets(environ[i], PRELOAD) && !sets(environ[i], PEBS_HEAP_VARIABLE))
			made[used++] = environ[i];
	return made[0] && made[1] ? 0 : pebs_no_memory();
}

int pebs_heap_command_prepare(struct pebs_heap_command *command, int area_fd)
{
	char library[PATH_MAX];

	if (!find_library(library))
		return pebs_fail(-ENOENT,
				 "cannot follow allocations: lib/" LIBRARY " is not installed");
	/* The loader splits its list at these, and knows no quoting. */
	if (strpbrk(library, " :")) {
		int fd = pebs_open_regular(library);

		if (fd < 0)
			return fd;
		command->library_fd = fd;
		snprintf(library, sizeof(library), "/proc/%d/fd/%d", getpid(), fd);
	}
	return make_environment(command, library, area_fd);
}

void pebs_heap_command_destroy(struct pebs_heap_command *command)
{
	if (command->library_fd)
		close(command->library_fd);
	if (!command->environment)
		return;
	free(command->environment[0]);
	free(command->environment[1]);
	free(command->environment);
}
