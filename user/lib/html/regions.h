/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Data addresses over time, for each of the busiest allocation sites, variables and mappings. */
#ifndef PEBS_HTML_REGIONS_H
#define PEBS_HTML_REGIONS_H

#include "html/grid.h"
#include "report/rows.h"

#define PEBS_MAX_REGIONS 256
#define PEBS_REGION_ROWS 64

/* A site's allocations, wherever they lie; else a variable; else the rest of a mapping. */
struct pebs_region_key {
	const char *site, *variable, *mapping; /* each may be NULL */
	uint64_t start;
	uint32_t pid;
	uint32_t kernel; /* which all processes share */
};

enum pebs_region_part {
	PEBS_REGION_FIELDS,
	PEBS_REGION_LEVELS,
	PEBS_REGION_CODE,
	PEBS_NR_REGION_PARTS
};

/* What the samples of one region, or of all, come to. */
struct pebs_region_sum {
	struct pebs_sum sum;
	double latency; /* in cycles, times each sample's period */
};

struct pebs_region {
	struct pebs_region_key key;
	const char *comm;
	const char *type; /* of the first sample that had one */
	bool has_other_types, has_fields;
	struct pebs_region_sum total;
	struct pebs_grid grid;
	struct pebs_rows parts[PEBS_NR_REGION_PARTS];
};

/* Starts out zeroed. */
struct pebs_regions {
	struct pebs_region *at[PEBS_MAX_REGIONS];
	unsigned int count;
	struct pebs_hash by_key;
	struct pebs_region_sum total;
	uint64_t misses; /* samples that found no room. If any did, the regions may lack a few */
};

/* What pebs_regions_add() needs looked up. */
#define PEBS_REGION_USES                                                                        \
	(PEBS_KEY_USES_SYMBOL | PEBS_KEY_USES_COMM | PEBS_KEY_USES_LEVEL | PEBS_KEY_USES_DATA | \
	 PEBS_KEY_USES_OBJECT)

int pebs_regions_add(struct pebs_regions *regions, const struct pebs_named_sample *named);
void pebs_regions_release(struct pebs_regions *regions);

#endif
