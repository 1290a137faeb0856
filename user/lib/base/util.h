/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Small macros that every layer uses. */
#ifndef PEBS_BASE_UTIL_H
#define PEBS_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h> /* MIN, MAX */

#define ARRAY_SIZE(array)   (sizeof(array) / sizeof((array)[0]))
#define BIT(n)		    (1ULL << (n))
#define ALIGN_UP(value, to) (((value) + (to)-1) / (to) * (to))

#define PEBS_BUILD_ID_SIZE 20
#define PAGE_BYTES	   4096ULL /* the smallest page of x86 */
#define CACHE_LINE_BYTES   64ULL

#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define likely(condition)		    __builtin_expect(!!(condition), 1)
#define unlikely(condition)		    __builtin_expect(!!(condition), 0)

/* For qsort(). */
static inline int pebs_compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#endif
