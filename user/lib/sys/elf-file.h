/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An ELF file: its type, segments, sections and build id. */
#ifndef PEBS_SYS_ELF_FILE_H
#define PEBS_SYS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/util.h"

/* Longer ids are cut, as in perf. */
struct pebs_elf_id {
	uint8_t size; /* 0 if there is none */
	uint8_t bytes[PEBS_BUILD_ID_SIZE];
};

struct pebs_elf {
	Elf *elf;
	int fd;		       /* -1 for an image in memory */
	void *image;	       /* else NULL */
	unsigned int type;     /* ET_EXEC, ET_DYN or ET_REL */
	unsigned int machine;  /* EM_* */
	struct pebs_elf_id id; /* its build id */
	PEBS_ARRAY(GElf_Phdr) loads;
};

/*
 * Reads the headers. Fails with -ENOEXEC unless @path is a regular file in ELF format, and never
 * opens any other kind, so a path from a recording cannot block or wake a device.
 */
int pebs_elf_open(struct pebs_elf *elf, const char *path);

/* The same for @size bytes from malloc(), which it takes over even on failure. */
int pebs_elf_open_image(struct pebs_elf *elf, void *image, size_t size);

/* Reads the vdso of this process. */
int pebs_elf_open_vdso(struct pebs_elf *elf);

/*
 * For a file that is kept, of which there may be more than can stay open: the first maps it, and
 * the second then closes its descriptor. What libelf gave out before the first is gone.
 */
int pebs_elf_map(struct pebs_elf *elf);
void pebs_elf_close_fd(struct pebs_elf *elf);

/* Also accepts one that is zeroed, closed or failed to open. */
void pebs_elf_close(struct pebs_elf *elf);

/* The first section with contents of that name, or of that SHT_* if @name is NULL; else NULL. */
Elf_Scn *pebs_elf_section(const struct pebs_elf *elf, const char *name, unsigned int type,
			  GElf_Shdr *header);

/* False for a debug file, whose code is left out and whose segments have other offsets. */
bool pebs_elf_has_code(const struct pebs_elf *elf);

/* Finds the build id in a file of bare notes, such as /sys/kernel/notes. */
bool pebs_elf_id_read(struct pebs_elf_id *id, const char *path);

/* Old recordings pad shorter ids with zeros, so the sizes may differ. */
bool pebs_elf_id_equal(const struct pebs_elf_id *a, const struct pebs_elf_id *b);

#endif
