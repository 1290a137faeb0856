// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Spins in an inlined function, below two calls and then below a signal's handler. */
#include <signal.h>

#include "spin.h"

#ifndef FRAME_BYTES
#define FRAME_BYTES 16
#endif

static volatile int sink;

static inline __attribute__((always_inline)) void inlined(void) SPIN_BODY

	static __attribute__((noinline)) void leaf(int number)
{
	inlined();
	sink = number;
}

static __attribute__((noinline)) void middle(void)
{
	/* Its alignment makes the rule for this frame an expression. */
	volatile char frame[FRAME_BYTES] __attribute__((aligned(64)));
	volatile char *more = __builtin_alloca(sink + 1);

	frame[0] = *more = 0;
	leaf(frame[0]);
	raise(SIGUSR1);
	sink++;
}

int main(void)
{
	signal(SIGUSR1, leaf);
	middle();
	return sink < 0;
}
