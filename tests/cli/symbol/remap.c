// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Copies a page of its code in place, and spins there. Build it with -fno-toplevel-reorder. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "spin.h"

asm(".text; .balign 4096");
static __attribute__((noinline)) void moved(void) SPIN_BODY asm(".text; .balign 4096");

void run(void);
void run(void)
{
	static char copy[4096];

	memcpy(copy, moved, sizeof(copy));
	if (mmap(moved, sizeof(copy), PROT_READ | PROT_WRITE,
		 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
		abort();
	memcpy(moved, copy, sizeof(copy));
	mprotect(moved, sizeof(copy), PROT_READ | PROT_EXEC);
	moved();
}

/* With an argument, it says that it has moved, and goes on until it is killed. */
int main(int argc, char **argv)
{
	run();
	if (argc > 1)
		fclose(fopen(argv[1], "w"));
	for (volatile int forever = argc > 1; forever;)
		moved();
	return 0;
}
