/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The three functions of split3, for one file of a program to include. They need no C library. */
#ifndef SPLIT3_H
#define SPLIT3_H

#include "../model/control.h"

/* Placed where the model's loads are slowest, so that they pass any latency threshold. */
struct cell {
	char faster_lines[MODEL_DRAM * MODEL_LINE_BYTES];
	long value;
} __attribute__((aligned(MODEL_LEVELS * MODEL_LINE_BYTES)));

/* Each has a cell of its own, which also keeps the compiler from merging the three. */
#define DEFINE_SPINNER(name)                                                       \
	void name(long rounds);                                                    \
	__attribute__((noinline)) void name(long rounds)                           \
	{                                                                          \
		static struct cell name##_cell;                                    \
		long value;                                                        \
                                                                                   \
		asm volatile("1: mov %2, %1; inc %1; mov %1, %2; dec %0; jnz 1b"   \
			     : "+r"(rounds), "=&r"(value), "+m"(name##_cell.value) \
			     :                                                     \
			     : "cc");                                              \
	}

DEFINE_SPINNER(sixty)
DEFINE_SPINNER(thirty)
DEFINE_SPINNER(ten)

static inline void spin(long millions)
{
	for (; millions > 0; millions--) {
		sixty(120000);
		thirty(60000);
		ten(20000);
	}
}

#endif
