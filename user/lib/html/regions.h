/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Data addresses over time, for each of the busiest mappings. */
#ifndef PEBS_HTML_REGIONS_H
#define PEBS_HTML_REGIONS_H

#include <pebs.h>

#include "base/hash.h"
#include "html/grid.h"

#define PEBS_MAX_REGIONS 256
#define PEBS_REGION_ROWS 64

struct pebs_region_key {
	const char *mapping; /* NULL if not known */
	uint64_t start;
	uint32_t pid;
	bool kernel; /* which all processes share */
};

struct pebs_region {
	struct pebs_region_key key;
	const char *comm;
	struct pebs_grid grid;
};

/* Starts out zeroed. */
struct pebs_regions {
	struct pebs_region at[PEBS_MAX_REGIONS];
	unsigned int count;
	struct pebs_hash by_key;
	uint64_t samples;
	uint64_t misses; /* samples that found no room. If any did, the regions may lack a few */
};

int pebs_regions_add(struct pebs_regions *regions, const struct pebs_sample *sample,
		     const struct pebs_names *names);
void pebs_regions_release(struct pebs_regions *regions);

#endif
