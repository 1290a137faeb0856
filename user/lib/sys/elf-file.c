// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens ELF files through libelf. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/io.h"
#include "base/util.h"
#include "sys/elf-file.h"

#define MAX_NOTES_SIZE	4096
#define MIN_MAPPED_SIZE (64 << 10)

static bool set_id(struct pebs_elf_id *id, const void *bytes, size_t size)
{
	*id = (struct pebs_elf_id){ .size = MIN(size, PEBS_BUILD_ID_SIZE) };
	memcpy(id->bytes, bytes, id->size);
	return size;
}

/* libelf reads notes only from within an ELF file. */
static bool parse_notes(struct pebs_elf_id *id, const void *notes, size_t size)
{
	const char *bytes = notes;
	Elf64_Nhdr note;

	for (uint64_t at = 0; at + sizeof(note) <= size;) {
		uint64_t name = at + sizeof(note), value;

		memcpy(&note, bytes + at, sizeof(note));
		value = name + ALIGN_UP((uint64_t)note.n_namesz, 4);
		if (value + note.n_descsz > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return set_id(id, bytes + value, note.n_descsz);
		at = value + ALIGN_UP((uint64_t)note.n_descsz, 4);
	}
	return false;
}

bool pebs_elf_id_read(struct pebs_elf_id *id, const char *path)
{
	char notes[MAX_NOTES_SIZE];
	int fd = pebs_open_regular(path);
	ssize_t size;

	if (fd < 0)
		return false;
	size = pebs_read_full(fd, notes, sizeof(notes));
	close(fd);
	return size > 0 && parse_notes(id, notes, size);
}

bool pebs_elf_id_equal(const struct pebs_elf_id *a, const struct pebs_elf_id *b)
{
	return a->size && b->size && !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

/* Old tools compress .debug_line into .zdebug_line. */
static bool is_named(const char *section, const char *name)
{
	return !strcmp(section, name) ||
	       (!strncmp(section, ".z", 2) && !strcmp(section + 2, name + 1));
}

Elf_Scn *pebs_elf_section(const struct pebs_elf *elf, const char *name, unsigned int type,
			  GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (!elf->elf || elf_getshdrstrndx(elf->elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf->elf, section))) {
		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;
		if (name ? is_named(elf_strptr(elf->elf, names, header->sh_name) ?: "", name) :
			   header->sh_type == type)
			return section;
	}
	return NULL;
}

bool pebs_elf_has_code(const struct pebs_elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf->elf, section)))
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
			return header.sh_type != SHT_NOBITS;
	return true;
}

/* Old versions of perf inject --jit wrote files with code but no segments. */
static int make_segment(struct pebs_elf *elf)
{
	GElf_Shdr text;

	if (elf->loads.count || elf->type != ET_DYN || !pebs_elf_section(elf, ".text", 0, &text))
		return 0;
	if (pebs_array_reserve(&elf->loads, 1))
		return -ENOMEM;
	elf->loads.at[elf->loads.count++] = (GElf_Phdr){
		.p_type = PT_LOAD,
		.p_flags = PF_R | PF_X,
		.p_offset = text.sh_offset,
		.p_vaddr = text.sh_addr,
		.p_filesz = text.sh_size,
		.p_memsz = text.sh_size,
	};
	return 0;
}

static int read_headers(struct pebs_elf *elf, const char *name)
{
	GElf_Phdr segment;
	GElf_Ehdr header;
	ssize_t id_size;
	const void *id;

	if (!elf->elf || !gelf_getehdr(elf->elf, &header))
		return pebs_fail(-ENOEXEC, "%s is not an ELF file", name);
	/* The table of sections comes last, and libelf gives none if it is not all there. */
	if (header.e_shoff && !elf_nextscn(elf->elf, NULL))
		return pebs_fail(-ENOEXEC, "%s is an ELF file that was cut short", name);
	elf->type = header.e_type;
	elf->machine = header.e_machine;

	id_size = dwelf_elf_gnu_build_id(elf->elf, &id);
	if (id_size > 0)
		set_id(&elf->id, id, id_size);
	for (int i = 0; gelf_getphdr(elf->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (pebs_array_reserve(&elf->loads, elf->loads.count + 1))
			return -ENOMEM;
		elf->loads.at[elf->loads.count++] = segment;
	}
	return make_segment(elf);
}

int pebs_elf_open(struct pebs_elf *elf, const char *path)
{
	int fd = pebs_open_regular(path), err;

	*elf = (struct pebs_elf){ .fd = -1 };
	if (fd < 0)
		return fd;
	elf_version(EV_CURRENT);
	elf->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf->elf)
		elf->fd = fd;
	else
		close(fd);
	err = read_headers(elf, path);
	if (err)
		pebs_elf_close(elf);
	return err;
}

int pebs_elf_open_image(struct pebs_elf *elf, void *image, size_t size)
{
	int err;

	elf_version(EV_CURRENT);
	*elf = (struct pebs_elf){ .elf = elf_memory(image, size), .fd = -1, .image = image };
	err = read_headers(elf, "the image");
	if (err)
		pebs_elf_close(elf);
	return err;
}

int pebs_elf_open_vdso(struct pebs_elf *elf)
{
	const Elf64_Ehdr *vdso = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size;
	void *image;

	*elf = (struct pebs_elf){ .fd = -1 };
	if (!vdso)
		return pebs_fail(-ENOENT, "this process has no vdso");
	/* The section headers come last. */
	size = vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize;
	image = malloc(size);
	if (!image)
		return pebs_no_memory();
	return pebs_elf_open_image(elf, memcpy(image, vdso, size), size);
}

int pebs_elf_map(struct pebs_elf *elf)
{
	Elf *mapped;

	if (elf->image)
		return 0;
	/* perf inject --jit makes more files than a process may have mappings. */
	mapped = elf_begin(elf->fd,
			   lseek(elf->fd, 0, SEEK_END) < MIN_MAPPED_SIZE ? ELF_C_READ :
									   ELF_C_READ_MMAP_PRIVATE,
			   NULL);
	if (!mapped)
		return pebs_fail(-ENOEXEC, "%s", elf_errmsg(-1));
	elf_end(elf->elf);
	elf->elf = mapped;
	return 0;
}

void pebs_elf_close_fd(struct pebs_elf *elf)
{
	if (elf->fd < 0)
		return;
	elf_cntl(elf->elf, ELF_C_FDREAD);
	close(elf->fd);
	elf->fd = -1;
}

void pebs_elf_close(struct pebs_elf *elf)
{
	if (elf->elf) {
		elf_end(elf->elf);
		if (elf->fd >= 0)
			close(elf->fd);
	}
	free(elf->image);
	free(elf->loads.at);
	*elf = (struct pebs_elf){ .fd = -1 };
}
