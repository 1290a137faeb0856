// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Loads from 8,192 small pages at random. One instruction in seven is a load.
 *
 * usage: scatter MILLIONS_OF_INSTRUCTIONS
 */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE_BITS 12
#define AREA_BITS 25
#define AREA	  (1UL << AREA_BITS)

int main(int argc, char **argv)
{
	char *area = mmap(NULL, AREA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t rounds = argc > 1 ? strtoul(argv[1], NULL, 0) * 1000000 / 7 : 0, state = 1, at;

	if (area == MAP_FAILED || !rounds)
		return 1;
	madvise(area, AREA, MADV_NOHUGEPAGE);
	for (at = 0; at < AREA; at += 1 << PAGE_BITS)
		area[at] = 1;
	asm volatile(
		"1: imul %[factor], %[state]; inc %[state]; mov %[state], %[at];"
		"shr %[shift], %[at]; movzbl (%[area], %[at]), %k[at]; dec %[rounds]; jnz 1b"
		: [rounds] "+r"(rounds), [state] "+r"(state), [at] "=&r"(at)
		: [area] "r"(area), [factor] "r"(0x9e3779b97f4a7c15), [shift] "i"(64 - AREA_BITS)
		: "cc", "memory");
	return 0;
}
