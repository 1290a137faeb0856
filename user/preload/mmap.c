// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The calls that map and unmap memory. */
#include <link.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "next.h"

struct span {
	uintptr_t start, size;
};

/* Widens @wanted, which starts as one address, to the segment that holds it. */
static int find_segment(struct dl_phdr_info *file, size_t size __attribute__((unused)),
			void *wanted)
{
	struct span *span = wanted;

	for (int i = 0; i < file->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &file->dlpi_phdr[i];
		struct span segment = { file->dlpi_addr + header->p_vaddr, header->p_memsz };

		if (header->p_type == PT_LOAD && span->start - segment.start < segment.size) {
			*span = segment;
			return 1;
		}
	}
	return 0;
}

/* An allocator also maps memory outside any call of ours, as in a thread of its own. */
static bool is_allocator(void *code)
{
	static struct span allocator;

	if (!__atomic_load_n(&allocator.size, __ATOMIC_ACQUIRE)) {
		struct span found = { .start = (uintptr_t)next_find("malloc") };

		dl_iterate_phdr(find_segment, &found);
		__atomic_store_n(&allocator.start, found.start, __ATOMIC_RELAXED);
		__atomic_store_n(&allocator.size, found.size, __ATOMIC_RELEASE);
	}
	return (uintptr_t)code - allocator.start < allocator.size;
}

/* Later the allocator might hold a lock that another thread waits for, inside the loader. */
static __attribute__((constructor)) void find_allocator(void)
{
	is_allocator(NULL);
}

EXPORT void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset)
{
	ENTER(is_program);
	void *address = NEXT(mmap)(hint, size, protection, flags, fd, offset);

	if (is_program && address != MAP_FAILED && !is_allocator(__builtin_return_address(0)))
		log_allocation(address, size, PEBS_BY_MMAP, CALLER);
	return address;
}

EXPORT void *mmap64(void *hint, size_t size, int protection, int flags, int fd, off64_t offset)
	__attribute__((alias("mmap")));

EXPORT int munmap(void *address, size_t size)
{
	ENTER(is_program);

	if (is_program)
		log_unmap(address, size);
	return NEXT(munmap)(address, size);
}

EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	ENTER(is_program);
	void *address, *wanted;
	va_list more;

	va_start(more, flags);
	wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(more, void *) : NULL;
	va_end(more);
	if (is_program)
		log_unmap(old, old_size);
	address = NEXT(mremap)(old, old_size, size, flags, wanted);
	if (is_program && address != MAP_FAILED && !is_allocator(__builtin_return_address(0)))
		log_allocation(address, size, PEBS_BY_MMAP, CALLER);
	return address;
}

/* Other code may come to lie where the library was. */
EXPORT int dlclose(void *library)
{
	int result = NEXT(dlclose)(library);

	unwind_forget();
	memo_forget();
	return result;
}
