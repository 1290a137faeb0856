// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds how far the code of a library reaches. */
#include <link.h>

#include "preload.h"

/* Widens @wanted, which starts as one address, to the segment that holds it. */
static int widen(struct dl_phdr_info *file, size_t size __attribute__((unused)), void *wanted)
{
	struct segment *found = wanted;

	for (int i = 0; i < file->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &file->dlpi_phdr[i];
		struct segment segment = { file->dlpi_addr + header->p_vaddr, header->p_memsz };

		if (header->p_type == PT_LOAD && found->start - segment.start < segment.size) {
			*found = segment;
			return 1;
		}
	}
	return 0;
}

void segment_find(struct segment *segment, const void *inside)
{
	struct segment found = { .start = (uintptr_t)inside };

	dl_iterate_phdr(widen, &found);
	__atomic_store_n(&segment->start, found.start, __ATOMIC_RELAXED);
	__atomic_store_n(&segment->size, found.size, __ATOMIC_RELEASE);
}

bool segment_is_found(const struct segment *segment)
{
	return __atomic_load_n(&segment->size, __ATOMIC_ACQUIRE);
}

bool segment_has(const struct segment *segment, uintptr_t address)
{
	return segment_is_found(segment) && address - segment->start < segment->size;
}
