// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Lines that another CPU has modified. The CPUs take long turns on one thread, so a true cache
 * would pass a line back and forth only once a turn. Instead each store lets one later load of
 * another CPU find the line modified, as if their turns were interleaved.
 */
#include "model.h"

#define LINES 65536
#define CPUS  8 /* those beyond share a place */

/* By linear address. A line that needs the place of another evicts it. */
static struct line {
	uint64_t number;
	uint32_t stores[CPUS];
} lines[LINES];

/* Returns whether the access is a load of such a line. */
bool coherence_access(const struct cpu *cpu, uint64_t address, bool store)
{
	uint64_t number = address / MODEL_LINE_BYTES;
	struct line *line = &lines[(number ^ number / LINES) % LINES];

	if (store) {
		if (line->number != number)
			*line = (struct line){ .number = number };
		line->stores[cpu->index % CPUS]++;
		return false;
	}
	for (unsigned int other = 0; other < CPUS && line->number == number; other++) {
		if (other != cpu->index % CPUS && line->stores[other]) {
			line->stores[other]--;
			return true;
		}
	}
	return false;
}
