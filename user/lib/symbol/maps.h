/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An address space: what is mapped where. */
#ifndef PEBS_SYMBOL_MAPS_H
#define PEBS_SYMBOL_MAPS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/util.h"

#define PEBS_MAP_HINTS 128

struct pebs_dso;
struct pebs_map_node;

struct pebs_map {
	uint64_t start, end;
	uint64_t to_offset; /* added to an address, gives the offset in @dso */
	struct pebs_dso *dso;
	bool is_code;
};

/* What speeds up the search of an address space while it does not change. */
struct pebs_map_hints {
	const struct pebs_map *near[PEBS_MAP_HINTS]; /* the map last found near an address */
	PEBS_ARRAY(struct pebs_map) list;	     /* all maps in order, or none */
};

/* Starts out zeroed. No maps overlap, and a change ends the life of all pointers to them. */
struct pebs_maps {
	struct pebs_map_node *root;
	struct pebs_map_hints *hints; /* or NULL */
	uint64_t nr_searches;	      /* of the tree, since the last change */
};

/* The part of @map that @other overlaps. */
static inline struct pebs_map pebs_map_within(const struct pebs_map *map,
					      const struct pebs_map *other)
{
	struct pebs_map part = *map;

	part.start = MAX(map->start, other->start);
	part.end = MIN(map->end, other->end);
	return part;
}

/* The first map that ends after @address, and the last one that does not; or NULL. */
const struct pebs_map *pebs_maps_from(const struct pebs_maps *maps, uint64_t address);
const struct pebs_map *pebs_maps_before(const struct pebs_maps *maps, uint64_t address);

const struct pebs_map *pebs_maps_find_and_hint(struct pebs_maps *maps, uint64_t address);

static inline size_t pebs_maps_hint_index(uint64_t address)
{
	return (address >> 19) % PEBS_MAP_HINTS;
}

/* Samples hop between a few maps. With a hint for each, a hop costs no mispredicted branch. */
static inline const struct pebs_map *pebs_maps_find(struct pebs_maps *maps, uint64_t address)
{
	if (likely(maps->hints)) {
		const struct pebs_map *map = maps->hints->near[pebs_maps_hint_index(address)];

		if (likely(address - map->start < map->end - map->start))
			return map;
	}
	return pebs_maps_find_and_hint(maps, address);
}

/* Puts @map in place of whatever it overlaps. Without a @dso it leaves a hole. */
int pebs_maps_insert(struct pebs_maps *maps, const struct pebs_map *map);

/* Takes no time or memory: the two share all that neither changes. */
void pebs_maps_copy(struct pebs_maps *to, const struct pebs_maps *from);
void pebs_maps_clear(struct pebs_maps *maps);

#endif
