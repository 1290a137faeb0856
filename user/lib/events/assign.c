// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gives each event a counter of its own, by a search that tries the choosiest event first. */
#include "base/util.h"
#include "events/plan.h"

#define UNASSIGNED (-1)

static uint64_t still_free(const struct pebs_claim *claims, unsigned int count,
			   const struct pebs_claim *claim)
{
	uint64_t counters = claim->allowed;

	for (const struct pebs_claim *other = claims; other < claims + count; other++)
		if (other->counter != UNASSIGNED &&
		    (other->thread == claim->thread || other->leaks || claim->leaks))
			counters &= ~BIT(other->counter);
	return counters;
}

/* Too many claims would otherwise be found out only after trying them in every order. */
static bool has_room(const struct pebs_claim *claims, unsigned int count, uint64_t counters)
{
	int confined = 0;

	for (const struct pebs_claim *claim = claims; claim < claims + count; claim++)
		confined += !claim->thread && !(claim->allowed & ~counters);
	return confined <= __builtin_popcountll(counters);
}

static bool assign_rest(struct pebs_claim *claims, unsigned int count)
{
	struct pebs_claim *choosiest = NULL;
	uint64_t options = 0;

	for (struct pebs_claim *claim = claims; claim < claims + count; claim++) {
		uint64_t counters = still_free(claims, count, claim);

		if (claim->counter == UNASSIGNED &&
		    (!choosiest ||
		     __builtin_popcountll(counters) < __builtin_popcountll(options))) {
			choosiest = claim;
			options = counters;
		}
	}
	if (!choosiest)
		return true;
	while (options) {
		/* Fixed counters first: counter 0 of them spreads its samples most evenly. */
		uint64_t preferred = options & ~PEBS_GENERAL_COUNTERS ?: options;

		choosiest->counter = __builtin_ctzll(preferred);
		options &= ~(preferred & -preferred);
		if (assign_rest(claims, count))
			return true;
	}
	choosiest->counter = UNASSIGNED;
	return false;
}

bool pebs_assign_counters(struct pebs_claim *claims, unsigned int count)
{
	uint64_t all = 0;

	for (unsigned int i = 0; i < count; i++) {
		claims[i].counter = UNASSIGNED;
		all |= claims[i].allowed;
		if (!has_room(claims, count, claims[i].allowed))
			return false;
	}
	return has_room(claims, count, all) && assign_rest(claims, count);
}
