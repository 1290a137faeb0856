/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The few names that a C library would give. */
#ifndef TYPES_H
#define TYPES_H

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#ifndef true
typedef _Bool bool;

#define true 1
#define false 0
#define NULL ((void *)0)
#endif

#endif
