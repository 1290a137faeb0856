// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reaches one busy function by two callers and by recursion, and spins in an inlined one. */
#include <stdlib.h>

#define ROUNDS 3000000
#include "spin.h"

#define CALLED __attribute__((noinline, noclone))
/* Keeps the call before it from becoming a jump. */
#define RETURN asm volatile("")

static inline __attribute__((always_inline)) void inner(void)
{
	SPIN_BODY
}

static inline __attribute__((always_inline)) void middle(void)
{
	inner();
}

static CALLED void busy(void)
{
	/* A function that calls nothing may have no frame. */
	free(getenv("") ? malloc(1) : NULL);
	middle();
}

static CALLED void often(void)
{
	busy();
	busy();
	busy();
	RETURN;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static CALLED void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		busy();
	RETURN;
}

int main(int argc, char **argv)
{
	often();
	descend(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 3);
	return 0;
}
