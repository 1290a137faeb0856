// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Searches the places where a mapped file or its debug file may be. */
#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/util.h"
#include "symbol/find-file.h"
#include "symbol/host.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define USR	   "/usr"
#define DELETED	   " (deleted)"
#define ID_PATH	   (2 * PEBS_BUILD_ID_SIZE + 2)

struct search {
	struct pebs_dsos *dsos;
	const struct pebs_dso *dso;
	bool (*accepts)(struct search *search);
	struct pebs_elf *elf;
	char path[PATH_MAX];
	struct pebs_elf_id id;
	bool is_vouched; /* the user chose the candidate */

	const char *mismatch; /* why a candidate that exists was refused */
	const char *section;  /* that a debug file must have */
	const char *link;     /* its name, or NULL */
	uint32_t crc;
};

static PEBS_PRINTF(2) bool try_path(struct search *search, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(search->path, sizeof(search->path), format, args);
	va_end(args);
	if (length >= (int)sizeof(search->path) || pebs_elf_open(search->elf, search->path))
		return false;
	if (search->accepts(search))
		return true;
	pebs_elf_close(search->elf);
	return false;
}

/* "ab/cdef..." */
static const char *id_path(char text[ID_PATH], const struct pebs_elf_id *id)
{
	size_t used = 0;

	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		used += snprintf(text + used, ID_PATH - used, i ? "%02x" : "%02x/", id->bytes[i]);
	return text;
}

bool pebs_find_in_cache(char path[PATH_MAX], const struct pebs_elf_id *id, const char *leaf)
{
	const char *home = getenv("HOME");
	char text[ID_PATH];

	return id->size && home &&
	       snprintf(path, PATH_MAX, "%s/.debug/.build-id/%s/%s", home, id_path(text, id),
			leaf) < PATH_MAX;
}

static bool try_cache(struct search *search, const char *leaf)
{
	char path[PATH_MAX];

	return pebs_find_in_cache(path, &search->id, leaf) && try_path(search, "%s", path);
}

static bool try_debuginfod(struct search *search, enum pebs_debuginfod_kind kind)
{
	char path[PATH_MAX];

	return pebs_debuginfod_find(&search->dsos->debuginfod, kind, &search->id, path) &&
	       try_path(search, "%s", path);
}

static bool try_by_id(struct search *search, const char *root, const char *suffix)
{
	char text[ID_PATH];

	return search->id.size && try_path(search, "%s" DEBUG_ROOT "/.build-id/%s%s", root,
					   id_path(text, &search->id), suffix);
}

/* Calls @try_root with the symfs, this host's root, and that of the container if it still runs. */
static bool try_roots(struct search *search,
		      bool (*try_root)(struct search *search, const char *root))
{
	const uint32_t pids[] = { search->dso->seen.pid, search->dso->seen.parent };
	const char *symfs = search->dsos->symfs;
	char root[32];

	if (try_root(search, symfs) || (*symfs && try_root(search, "")))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(pids); i++) {
		snprintf(root, sizeof(root), "/proc/%u/root", pids[i]);
		if (pids[i] && !access(root, F_OK) && try_root(search, root))
			return true;
	}
	return false;
}

static bool try_file_by_id(struct search *search, const char *root)
{
	return try_by_id(search, root, "");
}

static bool try_debug_file_by_id(struct search *search, const char *root)
{
	return try_by_id(search, root, ".debug");
}

static bool try_given(struct search *search, const char *name)
{
	for (size_t i = 0; i < search->dsos->given.count; i++) {
		const struct pebs_given_elf *given = &search->dsos->given.at[i];

		if ((pebs_elf_id_equal(&given->id, &search->id) ||
		     !strcmp(basename(given->path), name)) &&
		    try_path(search, "%s", given->path))
			return true;
	}
	return false;
}

/* File systems soon use an inode's number again, but then with a new generation. */
static bool has_inode(int fd, const struct pebs_dso_key *key)
{
	struct stat status;
	long generation = 0;

	/* Overlay file systems put the layer in the upper bits. */
	if (fstat(fd, &status) || (uint32_t)status.st_ino != (uint32_t)key->inode)
		return false;
	return !key->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       (uint32_t)generation == (uint32_t)key->generation;
}

/* Whether a segment of code has exactly the pages that were mapped. */
static bool has_shape(const struct pebs_elf *elf, const struct pebs_dso *dso)
{
	for (size_t i = 0; i < elf->loads.count; i++) {
		const GElf_Phdr *load = &elf->loads.at[i];
		uint64_t start = load->p_offset / PAGE_BYTES * PAGE_BYTES;
		uint64_t end = ALIGN_UP(load->p_offset + load->p_filesz, PAGE_BYTES);

		if ((load->p_flags & PF_X) && start == dso->seen.offset &&
		    end - start == dso->seen.end - dso->seen.start)
			return true;
	}
	return false;
}

static bool is_mapped_file(struct search *search)
{
	const struct pebs_dso *dso = search->dso;
	const char *mismatch = NULL;

	if (dso->key.kind != PEBS_DSO_KERNEL && !pebs_elf_has_code(search->elf))
		return false;
	if (search->id.size) {
		if (!pebs_elf_id_equal(&search->id, &search->elf->id))
			mismatch = "its build id is not the recorded one";
	} else if (search->is_vouched) {
		return true;
	} else if (dso->key.inode) {
		if (!has_inode(search->elf->fd, &dso->key))
			mismatch =
				pebs_host_is_other(search->dsos) ?
					"no build id was recorded, so nothing shows that this host has the same file" :
					"it was replaced or copied, and no build id was recorded";
	} else if (!pebs_host_is_this(search->dsos) && !has_shape(search->elf, dso)) {
		mismatch = "it does not fit the recorded mapping";
	}
	search->mismatch = search->mismatch ?: mismatch;
	return !mismatch;
}

/* While the process lives, these reach into its mount namespace, and to a deleted file. */
static bool try_process(struct search *search, const char *path)
{
	const struct pebs_dso *dso = search->dso;
	const char *mismatch = search->mismatch;
	bool found;

	if (!search->id.size && !dso->key.inode)
		return false;
	found = try_path(search, "/proc/%u/root%s", dso->seen.pid, path) ||
		try_path(search, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, dso->seen.pid,
			 dso->seen.start, dso->seen.end) ||
		try_path(search, "/proc/%u/exe", dso->seen.pid) ||
		try_path(search, "/proc/%u/root%s", dso->seen.parent, path);
	search->mismatch = mismatch;
	return found;
}

static bool find_mapped_file(struct search *search)
{
	const char *symfs = search->dsos->symfs;
	char path[PATH_MAX];
	size_t length = MIN(strlen(search->dso->key.path), sizeof(path) - 1);
	bool is_deleted = length > strlen(DELETED) &&
			  !strcmp(search->dso->key.path + length - strlen(DELETED), DELETED);

	snprintf(path, length + 1 - (is_deleted ? strlen(DELETED) : 0), "%s",
		 search->dso->key.path);
	search->is_vouched = true;
	if (try_given(search, basename(path)) || (*symfs && try_path(search, "%s/%s", symfs, path)))
		return true;
	search->is_vouched = false;
	/* With a symfs, this machine's own files serve only where a build id proves them right. */
	if (*symfs && !search->id.size)
		return false;
	if ((!is_deleted || search->id.size) && try_path(search, "%s", path))
		return true;
	return try_process(search, path) || try_cache(search, "elf") ||
	       try_roots(search, try_file_by_id) ||
	       try_debuginfod(search, PEBS_DEBUGINFOD_EXECUTABLE);
}

static bool find_vdso(struct search *search)
{
	/* That of a 32-bit process is another image, whose build id perf notes by another name. */
	if (search->dso->key.is_32_bit || pebs_elf_open_vdso(search->elf))
		return false;
	if (search->id.size ? pebs_elf_id_equal(&search->id, &search->elf->id) :
			      pebs_host_kernel_match(search->dsos) == PEBS_KERNEL_SAME)
		return true;
	pebs_elf_close(search->elf);
	return try_cache(search, "vdso");
}

static bool find_vmlinux(struct search *search)
{
	search->is_vouched = true;
	if (try_given(search, "vmlinux"))
		return true;
	if (search->dsos->kallsyms)
		return false;
	/* It is large, and kallsyms has the names of the kernel that runs here. */
	return try_roots(search, try_debug_file_by_id) ||
	       (pebs_host_kernel_match(search->dsos) == PEBS_KERNEL_OTHER &&
		try_debuginfod(search, PEBS_DEBUGINFOD_DEBUG_FILE));
}

int pebs_find_file(struct pebs_dsos *dsos, struct pebs_dso *dso, struct pebs_elf *elf)
{
	struct search search = { .dsos = dsos, .dso = dso, .accepts = is_mapped_file, .elf = elf };
	bool found;

	search.id = pebs_dso_recorded_id(dsos, dso);
	if (dso->key.kind == PEBS_DSO_VDSO)
		found = find_vdso(&search);
	else if (dso->key.kind == PEBS_DSO_KERNEL)
		found = find_vmlinux(&search);
	else
		found = find_mapped_file(&search);

	dso->file = found ? pebs_intern(dsos->strings, search.path) : NULL;
	if (dso->file)
		return 1;
	if (found) {
		pebs_elf_close(elf);
		return -ENOMEM;
	}
	if (dso->key.kind != PEBS_DSO_FILE || dso->key.jit)
		return 0;
	return pebs_dso_complain(
		dsos, dso, "%s; give the recorded file as an argument, or use --symfs",
		search.mismatch ?: "it is missing, unreadable, cut or no ELF file");
}

static bool has_crc(int fd, uint32_t wanted)
{
	unsigned char buffer[16 << 10];
	uint32_t crc = 0;
	ssize_t size;

	for (off_t at = 0; (size = pread(fd, buffer, sizeof(buffer), at)) > 0; at += size)
		crc = crc32(crc, buffer, size);
	return crc == wanted;
}

static bool is_debug_file(struct search *search)
{
	GElf_Shdr header;

	if (!pebs_elf_section(search->elf, search->section, 0, &header))
		return false;
	if (search->id.size)
		return pebs_elf_id_equal(&search->id, &search->elf->id);
	return search->link && has_crc(search->elf->fd, search->crc);
}

/* Debug folders mirror the file's own, by the name that it had in its package. */
static bool try_mirror(struct search *search, const char *root, const char *usr, const char *path)
{
	int folder = basename(path) - path;

	return (search->link && try_path(search, "%s" DEBUG_ROOT "%s%.*s%s", root, usr, folder,
					 path, search->link)) ||
	       try_path(search, "%s" DEBUG_ROOT "%s%s.debug", root, usr, path) ||
	       try_path(search, "%s" DEBUG_ROOT "%s%s", root, usr, path);
}

static bool try_beside(struct search *search, const char *root, const char *path)
{
	int folder = basename(path) - path;

	return search->link &&
	       (try_path(search, "%s%.*s%s", root, folder, path, search->link) ||
		try_path(search, "%s%.*s.debug/%s", root, folder, path, search->link));
}

static bool try_debug_places(struct search *search, const char *root)
{
	const char *path = search->dso->key.path;

	if (try_debug_file_by_id(search, root) || try_beside(search, root, path) ||
	    try_mirror(search, root, "", path))
		return true;
	/* Where /usr is merged, /lib and /usr/lib are one folder. */
	if (!strncmp(path, USR "/", strlen(USR "/")))
		return try_mirror(search, root, "", path + strlen(USR));
	return try_mirror(search, root, USR, path);
}

bool pebs_find_debug_file(struct pebs_dsos *dsos, const struct pebs_dso *dso,
			  const struct pebs_elf *elf, const char *section, struct pebs_elf *debug)
{
	struct search search = {
		.dsos = dsos,
		.dso = dso,
		.accepts = is_debug_file,
		.elf = debug,
		.id = elf->id,
		.section = section,
	};

	search.link = dwelf_elf_gnu_debuglink(elf->elf, &search.crc);
	return try_given(&search, search.link ?: "") || try_roots(&search, try_debug_places) ||
	       try_beside(&search, "", dso->file) || try_cache(&search, "debug") ||
	       try_cache(&search, "elf") ||
	       (dso->key.kind == PEBS_DSO_FILE &&
		try_debuginfod(&search, PEBS_DEBUGINFOD_DEBUG_FILE));
}

static bool has_id(struct search *search)
{
	return pebs_elf_id_equal(&search->id, &search->elf->id);
}

static bool try_shared_places(struct search *search, const char *root)
{
	return try_debug_file_by_id(search, root) || try_path(search, "%s/%s", root, search->link);
}

bool pebs_find_shared_debug_file(struct pebs_dsos *dsos, const struct pebs_dso *dso,
				 struct pebs_elf *shared)
{
	struct search search = { .dsos = dsos, .dso = dso, .accepts = has_id, .elf = shared };
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dso->debug_info->dwarf, &search.link, &id);

	if (size <= 0 || size > PEBS_BUILD_ID_SIZE)
		return false;
	search.id.size = size;
	memcpy(search.id.bytes, id, size);
	return try_given(&search, "") || try_roots(&search, try_shared_places) ||
	       try_debuginfod(&search, PEBS_DEBUGINFOD_DEBUG_FILE);
}
