/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What boot.c offers to a program, and the two functions that it needs of one. */
#ifndef BOOT_H
#define BOOT_H

#include "types.h"

#define BOOT_HUGE_PAGE (2U << 20)

/* The program's image, which starts with its ELF header. */
extern const char image_start[], image_end[];
extern const u8 image_build_id[20];

/* To the first serial port. */
void boot_write(const void *bytes, u64 size);

/* To the second. */
void boot_say(const char *line);

/* Gives the one free huge page, at an address where it is mapped twice in a row. */
void *boot_map_twice(void);

/* Says @why, and turns the machine off. NULL is success. */
__attribute__((noreturn)) void boot_exit(const char *why);

/* The program's: @path is that of its own file. Returns as for boot_exit(). */
const char *program_main(const char *path);

/* The workload: 60, 30 and 10% of its instructions are in three functions. */
void split3(long millions);

#endif
