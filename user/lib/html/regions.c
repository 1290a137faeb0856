// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps a grid and rows for each region. When there are too many, busy ones displace quiet ones. */
#include <stdlib.h>

#include "html/regions.h"

#define LINE_SHIFT 6 /* a row spans at least a cache line */

/* A busy region soon makes one of these misses, while a crowd of quiet ones costs little. */
#define MISSES_PER_EVICTION 128

#define MAX_UNNAMED 100

static struct pebs_region_key key_of(const struct pebs_sample *sample,
				     const struct pebs_names *names)
{
	struct pebs_region_key key = { .variable = names->variable, .mapping = names->mapping };

	if (names->site)
		return (struct pebs_region_key){ .site = names->site, .pid = sample->pid };
	if (names->variable)
		key.start = sample->addr - names->variable_offset;
	/* A stack's start moves as it grows. */
	else if (names->mapping && strcmp(names->mapping, "[stack]") != 0)
		key.start = names->mapping_start;
	key.kernel = (int64_t)sample->addr < 0;
	key.pid = key.kernel ? 0 : sample->pid;
	return key;
}

static uint64_t hash_of(const struct pebs_region_key *key)
{
	return pebs_hash_bytes(key, sizeof(*key));
}

static bool has_key(const void *region, const void *key)
{
	return !memcmp(&((const struct pebs_region *)region)->key, key,
		       sizeof(struct pebs_region_key));
}

static void free_region(struct pebs_region *region)
{
	for (int part = 0; part < PEBS_NR_REGION_PARTS; part++)
		pebs_rows_free(&region->parts[part]);
	pebs_grid_release(&region->grid);
	free(region);
}

static void evict_quietest(struct pebs_regions *regions)
{
	struct pebs_region **quietest = regions->at;

	for (unsigned int i = 1; i < regions->count; i++)
		if (pebs_sum_compare(&regions->at[i]->total.sum, &(*quietest)->total.sum) > 0)
			quietest = &regions->at[i];
	pebs_hash_remove(&regions->by_key, hash_of(&(*quietest)->key), *quietest);
	free_region(*quietest);
	*quietest = regions->at[--regions->count];
}

static struct pebs_region *add_region(struct pebs_regions *regions,
				      const struct pebs_region_key *key)
{
	static const char *const keys[PEBS_NR_REGION_PARTS] = { "field", "level", "sym" };
	struct pebs_region *region = calloc(1, sizeof(*region));
	int err;

	if (!region) {
		pebs_set_error("out of memory");
		return NULL;
	}
	region->key = *key;
	err = pebs_grid_init(&region->grid, PEBS_REGION_ROWS, LINE_SHIFT);
	for (int part = 0; part < PEBS_NR_REGION_PARTS && !err; part++) {
		region->parts[part].keeps_memory = true;
		region->parts[part].max_unnamed = MAX_UNNAMED;
		err = pebs_keys_parse(&region->parts[part].keys, keys[part]);
	}
	if (err || pebs_hash_add(&regions->by_key, hash_of(key), region)) {
		free_region(region);
		return NULL;
	}
	return regions->at[regions->count++] = region;
}

static void add_to_total(struct pebs_region_sum *total, const struct pebs_sample *sample)
{
	pebs_sum_add(&total->sum, sample->period);
	total->latency += (double)sample->weight * (double)sample->period;
}

static int count_in(struct pebs_region *region, const struct pebs_named_sample *named)
{
	const struct pebs_sample *sample = named->sample;
	const struct pebs_names *names = &named->names;

	region->comm = region->comm ?: names->comm;
	region->type = region->type ?: names->type;
	region->has_other_types |= names->type && names->type != region->type;
	region->has_fields |= names->field != NULL;
	add_to_total(&region->total, sample);
	for (int part = 0; part < PEBS_NR_REGION_PARTS; part++) {
		int result = pebs_rows_add(&region->parts[part], named);

		if (result < 0)
			return result;
	}
	if (!(sample->fields & PERF_SAMPLE_TIME))
		return 0;
	return pebs_grid_add(&region->grid, sample->time, sample->addr);
}

int pebs_regions_add(struct pebs_regions *regions, const struct pebs_named_sample *named)
{
	struct pebs_region_key key = key_of(named->sample, &named->names);
	struct pebs_region *region = pebs_hash_find(&regions->by_key, hash_of(&key), has_key, &key);

	add_to_total(&regions->total, named->sample);
	if (!region && regions->count == PEBS_MAX_REGIONS) {
		if (++regions->misses % MISSES_PER_EVICTION)
			return 0;
		evict_quietest(regions);
	}
	region = region ?: add_region(regions, &key);
	return region ? count_in(region, named) : -ENOMEM;
}

void pebs_regions_release(struct pebs_regions *regions)
{
	for (unsigned int i = 0; i < regions->count; i++)
		free_region(regions->at[i]);
	pebs_hash_clear(&regions->by_key, NULL);
}
