// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps a grid for each mapping. When there are too many, busy ones displace quiet ones. */
#include <string.h>

#include "html/regions.h"

#define LINE_SHIFT 6 /* a row spans at least a cache line */

/* A busy mapping soon makes one of these misses, while a crowd of quiet ones costs little. */
#define MISSES_PER_EVICTION 128

static struct pebs_region_key key_of(const struct pebs_sample *sample,
				     const struct pebs_names *names)
{
	if ((int64_t)sample->addr < 0)
		return (struct pebs_region_key){ .mapping = names->mapping, .kernel = true };
	/* A stack's start moves as it grows. */
	if (!names->mapping || !strcmp(names->mapping, "[stack]"))
		return (struct pebs_region_key){ .mapping = names->mapping, .pid = sample->pid };
	return (struct pebs_region_key){ names->mapping, names->mapping_start, sample->pid, false };
}

static uint64_t hash_of(const struct pebs_region_key *key)
{
	return pebs_hash_number(pebs_hash_number(key->start + key->pid) + (uintptr_t)key->mapping);
}

static bool has_key(const void *region, const void *key)
{
	const struct pebs_region_key *a = &((const struct pebs_region *)region)->key, *b = key;

	return a->mapping == b->mapping && a->start == b->start && a->pid == b->pid &&
	       a->kernel == b->kernel;
}

static struct pebs_region *evict_quietest(struct pebs_regions *regions)
{
	struct pebs_region *quietest = regions->at;

	for (unsigned int i = 1; i < regions->count; i++)
		if (regions->at[i].grid.samples < quietest->grid.samples)
			quietest = &regions->at[i];
	pebs_hash_remove(&regions->by_key, hash_of(&quietest->key), quietest);
	pebs_grid_release(&quietest->grid);
	return quietest;
}

int pebs_regions_add(struct pebs_regions *regions, const struct pebs_sample *sample,
		     const struct pebs_names *names)
{
	struct pebs_region_key key = key_of(sample, names);
	struct pebs_region *region = pebs_hash_find(&regions->by_key, hash_of(&key), has_key, &key);

	regions->samples++;
	if (!region) {
		int err;

		if (regions->count < PEBS_MAX_REGIONS)
			region = &regions->at[regions->count++];
		else if (++regions->misses % MISSES_PER_EVICTION == 0)
			region = evict_quietest(regions);
		else
			return 0;
		region->key = key;
		region->comm = names->comm;
		err = pebs_grid_init(&region->grid, PEBS_REGION_ROWS, LINE_SHIFT);
		err = err ?: pebs_hash_add(&regions->by_key, hash_of(&key), region);
		if (err)
			return err;
	}
	return pebs_grid_add(&region->grid, sample->time, sample->addr);
}

void pebs_regions_release(struct pebs_regions *regions)
{
	for (unsigned int i = 0; i < regions->count; i++)
		pebs_grid_release(&regions->at[i].grid);
	pebs_hash_clear(&regions->by_key, NULL);
}
