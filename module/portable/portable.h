/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All that the portable files need of their host: Linux, a unit test's C library, or neither. */
#ifndef SIMPLE_PEBS_PORTABLE_H
#define SIMPLE_PEBS_PORTABLE_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>
#include <uapi/linux/perf_event.h>
#include <asm/barrier.h>

#include "../compat.h"

#else

#ifdef __linux__
#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#else
#include "freestanding.h"
#endif

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define BIT_ULL(n)		     (1ULL << (n))
#define __ffs64(word)		     __builtin_ctzll(word)
#define hweight64(word)		     __builtin_popcountll(word)
#define min_t(type, a, b)	     ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define max_t(type, a, b)	     ((type)(a) > (type)(b) ? (type)(a) : (type)(b))
#define mul_u64_u64_shr(a, b, shift) ((u64)((unsigned __int128)(a) * (b) >> (shift)))
#define rol64(word, bits)	     ((word) << ((bits)&63) | (word) >> (-(bits)&63))
#define smp_load_acquire(p)	     __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value)  __atomic_store_n(p, value, __ATOMIC_RELEASE)

#define noinline __attribute__((__noinline__))
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
#ifndef __always_inline
#define __always_inline inline __attribute__((always_inline))
#endif

#endif

#include "simple-pebs.h"

/* Sets @bit to the number of each bit of @word, lowest first. */
#define for_each_bit(bit, word) \
	for (u64 left__ = (word); left__ && ((bit) = __ffs64(left__), true); left__ &= left__ - 1)

#endif
