/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* use_X() is for memory from make_X(), and each of its touches is a page fault. */
#ifndef KINDS_H
#define KINDS_H

#include "answers.h"

#define SIZE (3 * (size_t)PAGE)

static char *volatile last;

/* Dropping a page in the block's middle makes the next touch fault. */
#define KIND(name)                                                    \
	static NOINLINE char *make_##name(void)                       \
	{                                                             \
		char *block = malloc(SIZE);                           \
                                                                      \
		last = block + __COUNTER__;                           \
		return block;                                         \
	}                                                             \
	static NOINLINE char *use_##name(char *block)                 \
	{                                                             \
		char *page = block + PAGE + -(uintptr_t)block % PAGE; \
                                                                      \
		madvise(page, PAGE, MADV_DONTNEED);                   \
		((volatile char *)page)[__COUNTER__] = 1;             \
		return block;                                         \
	}

KIND(a)
KIND(b)
KIND(nothing)

#endif
