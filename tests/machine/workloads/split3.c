// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A workload with a known answer: sixty, thirty and ten retire 60, 30 and 10% of its
 * instructions, loads, stores and branches. Each round of their loop has five instructions:
 * one load, one store and one branch among them.
 *
 * usage: split3 [MILLIONS_OF_INSTRUCTIONS | MILLISECONDSms]
 *
 * The second form is for sampling by the clock, where CPUs differ tenfold in speed.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "split3.h"

int main(int argc, char **argv)
{
	char *unit = NULL;
	long amount = argc > 1 ? strtol(argv[1], &unit, 0) : 200;
	bool timed = unit && *unit;

	if (!timed)
		spin(amount);
	while (timed && clock() < amount * (CLOCKS_PER_SEC / 1000))
		spin(10);
	return 0;
}
