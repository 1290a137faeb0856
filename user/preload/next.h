/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The functions that ours stand in front of. */
#ifndef PEBS_PRELOAD_NEXT_H
#define PEBS_PRELOAD_NEXT_H

#include <dlfcn.h>

#include "preload.h"

struct next {
	const char *symbol;
	void *function;
};

/* The next definition of @name. If it was not there at the start, @find(@name) looks for it. */
#define NEXT_BY(find, type, name)                                                     \
	({                                                                            \
		static struct next next__                                             \
			__attribute__((section("nexts"), used)) = { .symbol = name }; \
		void *now__ = __atomic_load_n(&next__.function, __ATOMIC_RELAXED);    \
                                                                                      \
		if (unlikely(!now__)) {                                               \
			now__ = find(name);                                           \
			__atomic_store_n(&next__.function, now__, __ATOMIC_RELAXED);  \
		}                                                                     \
		(type) now__;                                                         \
	})

#define NEXT(function) NEXT_BY(next_find, typeof(&(function)), #function)

/* NULL for a call from within itself. */
void *next_find(const char *symbol);

/* Whether the program started with a C++ library. A look-up that fails would dirty its heap. */
bool next_has_operators(void);

#endif
