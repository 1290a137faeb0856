// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The chips of the PMU model describe themselves as real ones do. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

/* The model is a plugin of QEMU, and no library. */
#include "machine/model/chip.c"	  /* NOLINT(bugprone-suspicious-include) */
#include "machine/model/leaves.c" /* NOLINT(bugprone-suspicious-include) */
#undef for_each_bit
#include "support/real-cpus.h"

static bool has_leaf(const struct chip *chip, const struct core *core, uint32_t leaf,
		     uint32_t subleaf, const struct probe_leaf *real)
{
	uint32_t words[4];

	return leaves_describe(chip, core, leaf, subleaf, words) &&
	       !memcmp(words, real, sizeof(words));
}

static bool is_like(const struct chip *chip, const struct core *core,
		    const struct probe_facts *real)
{
	bool same = chip->signature == real->features.eax &&
		    has_leaf(chip, core, LEAF_PMU, 0, &real->perfmon) &&
		    has_leaf(chip, core, LEAF_CORE_TYPE, 0, &real->core_id) &&
		    has_leaf(chip, core, LEAF_LBR, 0, &real->lbr);

	for (uint32_t i = 0; i < PROBE_EXT_SUBLEAVES; i++)
		same = same && has_leaf(chip, core, LEAF_EXTENDED_PMU, i, &real->perfmon_ext[i]);
	return same;
}

static void find_real(const struct chip *chip, const struct core *core, const struct real_cpu *cpus,
		      size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_like(chip, core, &cpus[i].facts))
			return;
	fail_msg("no real core has the leaves of %s", chip->name);
}

static void each_core_has_the_leaves_of_a_real_one(void **state)
{
	const struct real_cpu *cpus;
	size_t count = read_real_cpus(&cpus);

	(void)state;
	if (!count)
		skip();
	for (const struct chip *chip = chips; chip < chips + sizeof(chips) / sizeof(*chips);
	     chip++) {
		/* Nobody has published its leaves. */
		if (chip == chip_find("clearwaterforest"))
			continue;
		find_real(chip, chip->core, cpus, count);
		if (chip->small_core)
			find_real(chip, chip->small_core, cpus, count);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		each_core_has_the_leaves_of_a_real_one) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
