// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* malloc() and its family. */
#include <malloc.h>
#include <stdlib.h>

#include "next.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): two of its arguments are lists in parentheses */
#define ALLOCATOR(name, parameters, arguments, size)                                  \
	void *next_##name parameters;                                                 \
	void *next_##name parameters                                                  \
	{                                                                             \
		typeof(&name) next = NEXT(name);                                      \
                                                                                      \
		return likely(next) ? next arguments : NULL;                          \
	}                                                                             \
                                                                                      \
	EXPORT FAST void *name parameters                                             \
	{                                                                             \
		if (likely(!self.is_inside)) {                                        \
			ENTER(is_program);                                            \
			void *address = next_##name arguments;                        \
                                                                                      \
			return log_allocation(address, size, PEBS_BY_MALLOC, CALLER); \
		}                                                                     \
		return next_##name arguments;                                         \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
ALLOCATOR(malloc, (size_t size), (size), size)
ALLOCATOR(calloc, (size_t count, size_t size), (count, size), count * size)
ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(valloc, (size_t size), (size), size)
ALLOCATOR(pvalloc, (size_t size), (size), size)
/* clang-format on */

EXPORT int posix_memalign(void **address, size_t alignment, size_t size)
{
	ENTER(is_program);
	int err = NEXT(posix_memalign)(address, alignment, size);

	if (is_program && !err)
		log_allocation(*address, size, PEBS_BY_MALLOC, CALLER);
	return err;
}

/* reallocarray() calls this. A block that fails to grow is left without a name. */
EXPORT void *realloc(void *old, size_t size)
{
	ENTER(is_program);
	void *address;

	if (is_program)
		log_free(old);
	address = NEXT(realloc)(old, size);
	if (is_program)
		log_allocation(address, size, PEBS_BY_MALLOC, CALLER);
	return address;
}

static void next_free(void *address)
{
	typeof(&free) next = NEXT(free);

	if (likely(next))
		next(address);
}

void our_free(void *address)
{
	if (unlikely(self.is_inside)) {
		next_free(address);
	} else {
		ENTER(is_program);

		log_free(address);
		next_free(address);
	}
}

EXPORT FAST void free(void *address)
{
	our_free(address);
}

/*
 * jemalloc's other ways to free. Some libraries use them wherever they find them defined, so they
 * must work with any allocator, and free() does.
 */
void dallocx(void *address, int flags);
void sdallocx(void *address, size_t size, int flags);

EXPORT void dallocx(void *address, int flags __attribute__((unused)))
{
	free(address);
}

EXPORT void sdallocx(void *address, size_t size __attribute__((unused)), int flags)
{
	dallocx(address, flags);
}
