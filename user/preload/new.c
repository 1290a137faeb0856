// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* C++'s new and delete, which jemalloc and tcmalloc implement without calling malloc(). */
#include <stdlib.h>

#include "next.h"

/* A C program may have loaded its C++ library privately, with a plug-in. */
static void *find_operator(const char *symbol)
{
	static const char *const libraries[] = { "libstdc++.so.6", "libc++.so.1" };
	void *found = next_find(symbol);

	for (size_t i = 0; i < ARRAY_SIZE(libraries) && !found; i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);

		found = library ? dlsym(library, symbol) : NULL;
	}
	return found;
}

/* Each takes up to two more integers or references: a size, an alignment, std::nothrow. */
typedef void *(*new_function)(size_t size, size_t second, size_t third);
typedef void (*delete_function)(void *address, size_t second, size_t third);

/* These stand in where the plug-in has a C++ library linked into it, which cannot be found. */
static void *plain_new(size_t size, size_t alignment, bool throws)
{
	void *address = alignment ? aligned_alloc(alignment, size) : malloc(size);

	if (!address && throws)
		abort();
	return address;
}

#define NEW(name, allocator, is_aligned, throws)                                           \
	EXPORT void *name(size_t size, size_t second, size_t third);                       \
	void *name(size_t size, size_t second, size_t third)                               \
	{                                                                                  \
		ENTER(is_program);                                                         \
		new_function next = NEXT_BY(find_operator, new_function, #name);           \
		void *address = next ? next(size, second, third) :                         \
				       plain_new(size, (is_aligned) ? second : 0, throws); \
                                                                                           \
		if (is_program)                                                            \
			log_allocation(address, size, allocator, CALLER);                  \
		return address;                                                            \
	}

#define DELETE(name)                                                                   \
	EXPORT void name(void *address, size_t second, size_t third);                  \
	void name(void *address, size_t second, size_t third)                          \
	{                                                                              \
		ENTER(is_program);                                                     \
		delete_function next = NEXT_BY(find_operator, delete_function, #name); \
                                                                                       \
		if (is_program)                                                        \
			log_free(address);                                             \
		if (next)                                                              \
			next(address, second, third);                                  \
		else                                                                   \
			free(address);                                                 \
	}

/* @new and @delete are how the mangled names of either the plain or the array forms start. */
#define OPERATORS(new, delete, allocator)                               \
	NEW(new, allocator, false, true)                                \
	NEW(new##RKSt9nothrow_t, allocator, false, false)               \
	NEW(new##St11align_val_t, allocator, true, true)                \
	NEW(new##St11align_val_tRKSt9nothrow_t, allocator, true, false) \
	DELETE(delete)                                                  \
	DELETE(delete##m)                                               \
	DELETE(delete##RKSt9nothrow_t)                                  \
	DELETE(delete##St11align_val_t)                                 \
	DELETE(delete##mSt11align_val_t)                                \
	DELETE(delete##St11align_val_tRKSt9nothrow_t)

OPERATORS(_Znwm, _ZdlPv, PEBS_BY_NEW)
OPERATORS(_Znam, _ZdaPv, PEBS_BY_NEW_ARRAY)
