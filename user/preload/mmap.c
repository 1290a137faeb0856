// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The calls that map and unmap memory. */
#include <stdarg.h>
#include <sys/mman.h>

#include "next.h"

/* An allocator also maps memory outside any call of ours, as in a thread of its own. */
static bool is_allocator(void *code)
{
	static struct segment allocator;

	if (!segment_is_found(&allocator))
		segment_find(&allocator, next_find("malloc"));
	return segment_has(&allocator, (uintptr_t)code);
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
	ring_new_epoch();
	return result;
}
