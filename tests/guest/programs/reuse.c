// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Two sites take turns with one address, as fast as they can. Each reads only its own block, at
 * once.
 *
 * usage: reuse TIMES
 */
#include <stdlib.h>

#define SITE(name)                                       \
	static __attribute__((noinline)) void name(void) \
	{                                                \
		volatile long *block = malloc(64);       \
                                                         \
		block[4] = 1;                            \
		block[5] = block[4];                     \
		free((void *)block);                     \
	}

SITE(ping)
SITE(pong)

int main(int argc, char **argv)
{
	for (long i = argc > 1 ? strtol(argv[1], NULL, 0) : 0; i > 0; i--) {
		ping();
		pong();
	}
	return 0;
}
