/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What the portable files need where there is no C library and no Linux header. A port may put
 * its own headers in the place of the first part. It must supply memcpy() and memset().
 */
#ifndef SIMPLE_PEBS_FREESTANDING_H
#define SIMPLE_PEBS_FREESTANDING_H

typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long long __u64;
typedef int __s32;
typedef long long __s64;
typedef __SIZE_TYPE__ size_t;
typedef _Bool bool;

#define true 1
#define false 0
#define NULL		       ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)

/* Any two distinct numbers will do. */
#define ENODATA 61
#define EBADMSG 74

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

#include "perf-abi.h"

#endif
