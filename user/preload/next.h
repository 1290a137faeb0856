/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The functions that ours stand in front of. */
#ifndef PEBS_PRELOAD_NEXT_H
#define PEBS_PRELOAD_NEXT_H

#include <dlfcn.h>

#include "preload.h"

/* The next definition of @symbol, which @find(@symbol) looks up at the first use. */
#define NEXT_BY(find, type, symbol)                                         \
	({                                                                  \
		static void *next__;                                        \
		void *now__ = __atomic_load_n(&next__, __ATOMIC_RELAXED);   \
                                                                            \
		if (unlikely(!now__)) {                                     \
			now__ = find(symbol);                               \
			__atomic_store_n(&next__, now__, __ATOMIC_RELAXED); \
		}                                                           \
		(type) now__;                                               \
	})

#define NEXT(function) NEXT_BY(next_find, typeof(&(function)), #function)

/* NULL for a call from within itself. */
void *next_find(const char *symbol);

#endif
