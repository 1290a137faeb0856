// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* C++'s new and delete, which jemalloc and tcmalloc implement without calling malloc(). */
#include <stdlib.h>
#include <string.h>

#include "next.h"

static const char *const libraries[] = { "libstdc++.so.6", "libc++.so.1" };

/*
 * Set if all that the next operators would do is call our malloc() and free(). Then ours go
 * straight to the next of those, and only alignment and failure take the long way.
 */
static bool has_short_cut;

static bool is_ours(const char *symbol)
{
	Dl_info found, own;

	return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) && dladdr(&has_short_cut, &own) &&
	       found.dli_fbase == own.dli_fbase;
}

static bool is_next_standard(const char *symbol)
{
	Dl_info found;

	if (!dladdr(next_find(symbol), &found))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
		if (strstr(found.dli_fname, libraries[i]))
			return true;
	return false;
}

/* The standard has the other operators call these four, which a program may replace. */
static __attribute__((constructor)) void look_for_short_cut(void)
{
	static const char *const basic[] = { "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv" };
	ENTER(is_program);

	for (size_t i = 0; i < ARRAY_SIZE(basic); i++)
		if (!next_has_operators() || !is_ours(basic[i]) || !is_next_standard(basic[i]))
			return;
	__atomic_store_n(&has_short_cut, is_ours("malloc") && is_ours("free"), __ATOMIC_RELAXED);
}

static bool may_cut_short(bool is_aligned)
{
	return !is_aligned && likely(__atomic_load_n(&has_short_cut, __ATOMIC_RELAXED));
}

/* A C program may have loaded its C++ library privately, with a plug-in. */
static SLOW void *find_operator(const char *symbol)
{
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

/* Passing on only the arguments that it has spares the usual new from saving the others. */
#define NEW(name, allocator, is_aligned, throws)                                              \
	static APART void *next##name(size_t size, size_t second, size_t third)               \
	{                                                                                     \
		new_function next = NEXT_BY(find_operator, new_function, #name);              \
		int more = (is_aligned) + !(throws);                                          \
                                                                                              \
		return next ? next(size, more > 0 ? second : 0, more > 1 ? third : 0) :       \
			      plain_new(size, (is_aligned) ? second : 0, throws);             \
	}                                                                                     \
                                                                                              \
	EXPORT void *name(size_t size, size_t second, size_t third);                          \
	FAST void *name(size_t size, size_t second, size_t third)                             \
	{                                                                                     \
		if (likely(!self.is_inside)) {                                                \
			ENTER(is_program);                                                    \
			void *address = may_cut_short(is_aligned) ? next_malloc(size) : NULL; \
                                                                                              \
			if (unlikely(!address))                                               \
				address = next##name(size, second, third);                    \
			return log_allocation(address, size, allocator, CALLER);              \
		}                                                                             \
		return next##name(size, second, third);                                       \
	}

#define DELETE(name, is_aligned)                                                       \
	static APART void any##name(void *address, size_t second, size_t third)        \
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
	}                                                                              \
                                                                                       \
	EXPORT void name(void *address, size_t second, size_t third);                  \
	FAST void name(void *address, size_t second, size_t third)                     \
	{                                                                              \
		if (may_cut_short(is_aligned))                                         \
			our_free(address);                                             \
		else                                                                   \
			any##name(address, second, third);                             \
	}

/* @new and @delete are how the mangled names of either the plain or the array forms start. */
#define OPERATORS(new, delete, allocator)                               \
	NEW(new, allocator, false, true)                                \
	NEW(new##RKSt9nothrow_t, allocator, false, false)               \
	NEW(new##St11align_val_t, allocator, true, true)                \
	NEW(new##St11align_val_tRKSt9nothrow_t, allocator, true, false) \
	DELETE(delete, false)                                           \
	DELETE(delete##m, false)                                        \
	DELETE(delete##RKSt9nothrow_t, false)                           \
	DELETE(delete##St11align_val_t, true)                           \
	DELETE(delete##mSt11align_val_t, true)                          \
	DELETE(delete##St11align_val_tRKSt9nothrow_t, true)

OPERATORS(_Znwm, _ZdlPv, PEBS_BY_NEW)
OPERATORS(_Znam, _ZdaPv, PEBS_BY_NEW_ARRAY)
