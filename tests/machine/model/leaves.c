// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The CPUID leaves that describe the PMU. A unit test holds them against those of real chips. */
#include "chip.h"

#define LEAF_PMU	  0xa
#define LEAF_CORE_TYPE	  0x1a
#define LEAF_LBR	  0x1c
#define LEAF_EXTENDED_PMU 0x23

static void answer(uint32_t *words, uint32_t eax, uint32_t ebx, uint32_t ecx, uint32_t edx)
{
	words[0] = eax;
	words[1] = ebx;
	words[2] = ecx;
	words[3] = edx;
}

/* On a hybrid, this leaf shows only the counters and events that all cores have. */
static void describe_pmu(const struct chip *chip, uint32_t *words)
{
	const struct core *least = chip->small_core ?: chip->core;
	uint64_t common = chip->core->counters & least->counters;
	uint32_t fixed = common >> FIXED0;
	uint32_t eax = chip->version | __builtin_popcount(common) << 8 | COUNTER_BITS << 16;
	uint32_t edx = __builtin_ctz(~fixed) | COUNTER_BITS << 5;
	const uint32_t no_any_thread = BIT(15), slots_and_bad_speculation = BIT(7) | BIT(9);

	if (chip->version < 5)
		answer(words, eax | 7 << 24, 0, 0, edx);
	else if (chip->version == 5)
		answer(words, eax | (least->flags & CORE_METRICS ? 8 : 7) << 24, 0, fixed,
		       edx | no_any_thread);
	else
		answer(words, eax | 13 << 24, slots_and_bad_speculation, fixed,
		       edx | no_any_thread);
}

static void describe_extended_pmu(const struct chip *chip, const struct core *core,
				  uint32_t subleaf, uint32_t *words)
{
	bool architectural = chip_is_architectural(chip), atom = core->flags & CORE_ATOM;
	bool newer = chip->version >= 6;
	uint64_t reloadable = core->reloadable_counters;
	uint32_t subleaves = 0xb | (reloadable ? BIT(2) : 0) | (architectural ? BITS(5, 4) : 0);

	if (subleaf == 0) /* EBX: UMASK2 and EQ. ECX: slots in a cycle. */
		answer(words, subleaves, newer ? BITS(1, 0) : 0, atom ? 6 + 2 * newer : 0, 0);
	else if (subleaf == 1)
		answer(words, core->counters, core->counters >> FIXED0, 0, 0);
	else if (subleaf == 2)
		answer(words, reloadable, reloadable >> FIXED0, reloadable, reloadable >> FIXED0);
	else if (subleaf == 3 && atom) /* the architectural events */
		answer(words, newer ? 0x1f7f : 0x7f, 0, 0, 0);
	else if (subleaf == 3)
		answer(words, newer ? 0x1dff : 0xdff, 0, 0, 0);
	else if (subleaf == 4 && architectural) /* the upper half of CFG_C */
		answer(words, 0, core->flags & CORE_METRICS ? 0x60060378 : 0x60060338, 0, 0);
	else if (subleaf == 5 && architectural)
		answer(words, core->pebs_counters, core->pdist_counters,
		       core->pebs_counters >> FIXED0, core->pdist_counters >> FIXED0);
}

bool leaves_describe(const struct chip *chip, const struct core *core, uint32_t leaf,
		     uint32_t subleaf, uint32_t words[4])
{
	bool atom = core->flags & CORE_ATOM;

	answer(words, 0, 0, 0, 0);
	switch (leaf) {
	case LEAF_PMU:
		describe_pmu(chip, words);
		return true;
	case LEAF_CORE_TYPE:
		if (chip->small_core || chip->extended_leaf || (atom && chip->version >= 5))
			words[0] = (atom ? 0x20 : 0x40) << 24 | core->native_model;
		return true;
	case LEAF_LBR:
		/* Depths of 8, 16 and 32; all three filters; mispredictions, cycles and types. */
		if (chip->lbr == LBR_ARCHITECTURAL)
			answer(words, atom ? 0xc000000b : 0x4000000b, BITS(2, 0),
			       BITS(2, 0) | (chip->version >= 6 ? BITS(19, 16) : 0), 0);
		return true;
	case LEAF_EXTENDED_PMU:
		if (chip->extended_leaf)
			describe_extended_pmu(chip, core, subleaf, words);
		return true;
	default:
		return false;
	}
}
