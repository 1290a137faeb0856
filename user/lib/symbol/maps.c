// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps an address space in a treap whose nodes are shared, and copied on write. */
/*
 * A treap is a search tree in which each node has a random rank and outranks its children. That
 * keeps it shallow in whatever order maps come, and any range can be cut out with two splits.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "symbol/maps.h"

/* Short processes, and those that keep changing, would not repay hints or a list. */
#define SEARCHES_BEFORE_HINTS 16
#define SEARCHES_BEFORE_LIST  1024
#define MAX_LISTED	      4096

enum {
	LOW,
	HIGH
};

struct pebs_map_node {
	struct pebs_map map;
	struct pebs_map_node *child[2];
	uint32_t rank;
	uint32_t references; /* from parents and address spaces */
};

/* The nearest map on the @side of @address; one that holds it counts as HIGH. */
static inline const struct pebs_map *nearest(const struct pebs_maps *maps, uint64_t address,
					     int side)
{
	const struct pebs_map *best = NULL;

	for (const struct pebs_map_node *node = maps->root; node;) {
		int node_side = node->map.end > address;

		best = node_side == side ? &node->map : best;
		node = node->child[!node_side];
	}
	return best;
}

const struct pebs_map *pebs_maps_from(const struct pebs_maps *maps, uint64_t address)
{
	return nearest(maps, address, HIGH);
}

const struct pebs_map *pebs_maps_before(const struct pebs_maps *maps, uint64_t address)
{
	return nearest(maps, address, LOW);
}

static bool list_nodes(struct pebs_map_hints *hints, const struct pebs_map_node *node)
{
	if (!node)
		return true;
	if (!list_nodes(hints, node->child[LOW]) || hints->list.count == MAX_LISTED ||
	    pebs_array_reserve(&hints->list, hints->list.count + 1))
		return false;
	hints->list.at[hints->list.count++] = node->map;
	return list_nodes(hints, node->child[HIGH]);
}

/* No branch depends on the address, which follows no pattern. */
static const struct pebs_map *search_list(const struct pebs_map_hints *hints, uint64_t address)
{
	const struct pebs_map *at = hints->list.at;
	size_t low = 0;

	for (size_t count = hints->list.count; count > 1; count -= count / 2)
		low += at[low + count / 2 - 1].end <= address ? count / 2 : 0;
	return &at[low];
}

/* Without the memory for hints or a list, searches are only slower. */
static const struct pebs_map *search_tree(struct pebs_maps *maps, uint64_t address)
{
	maps->nr_searches++;
	if (maps->nr_searches == SEARCHES_BEFORE_HINTS && maps->root) {
		maps->hints = calloc(1, sizeof(*maps->hints));
		for (size_t i = 0; maps->hints && i < PEBS_MAP_HINTS; i++)
			maps->hints->near[i] = &maps->root->map;
	}
	if (maps->nr_searches == SEARCHES_BEFORE_LIST && maps->hints &&
	    !list_nodes(maps->hints, maps->root))
		maps->hints->list.count = 0;
	return nearest(maps, address, HIGH);
}

const struct pebs_map *pebs_maps_find_and_hint(struct pebs_maps *maps, uint64_t address)
{
	bool has_list = maps->hints && maps->hints->list.count;
	const struct pebs_map *map =
		has_list ? search_list(maps->hints, address) : search_tree(maps, address);

	if (!map || address - map->start >= map->end - map->start)
		return NULL;
	if (maps->hints)
		maps->hints->near[pebs_maps_hint_index(address)] = map;
	return map;
}

static void drop_hints(struct pebs_maps *maps)
{
	if (maps->hints)
		free(maps->hints->list.at);
	free(maps->hints);
	maps->hints = NULL;
	maps->nr_searches = 0;
}

static struct pebs_map_node *hold(struct pebs_map_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release(struct pebs_map_node *node)
{
	if (!node || --node->references)
		return;
	release(node->child[LOW]);
	release(node->child[HIGH]);
	free(node);
}

static struct pebs_map_node *make_node(const struct pebs_map *map)
{
	struct pebs_map_node *node = malloc(sizeof(*node));
	uint32_t rank = pebs_hash_number(pebs_hash_number((uintptr_t)node + map->start));

	if (node)
		*node = (struct pebs_map_node){ .map = *map, .rank = rank, .references = 1 };
	return node;
}

/*
 * Copies the shared nodes on the way to @address, which are all that a split there changes. Sets
 * *@last to the last map that starts below it, or to NULL.
 */
static int unshare_path(struct pebs_map_node **link, uint64_t address, struct pebs_map **last)
{
	*last = NULL;
	while (*link) {
		struct pebs_map_node *node = *link;

		if (node->references > 1) {
			node = malloc(sizeof(*node));
			if (!node)
				return pebs_no_memory();
			*node = **link;
			node->references = 1;
			hold(node->child[LOW]);
			hold(node->child[HIGH]);
			(*link)->references--;
			*link = node;
		}
		if (node->map.start < address)
			*last = &node->map;
		link = &node->child[node->map.start < address];
	}
	return 0;
}

/* Leaves the maps that start below @address in *@tree, and returns the others. */
static struct pebs_map_node *split(struct pebs_map_node **tree, uint64_t address)
{
	struct pebs_map_node *node = *tree, *high, **ends[2] = { tree, &high };

	while (node) {
		int side = node->map.start >= address;

		*ends[side] = node;
		ends[side] = &node->child[!side];
		node = *ends[side];
	}
	*ends[LOW] = NULL;
	*ends[HIGH] = NULL;
	return high;
}

/* Changes only the nodes along the edges at which the two meet. */
static struct pebs_map_node *join(struct pebs_map_node *low, struct pebs_map_node *high)
{
	struct pebs_map_node *trees[2] = { low, high }, *root, **link = &root;

	while (trees[LOW] && trees[HIGH]) {
		int side = trees[HIGH]->rank > trees[LOW]->rank;

		*link = trees[side];
		link = &trees[side]->child[!side];
		trees[side] = *link;
	}
	*link = trees[LOW] ?: trees[HIGH];
	return root;
}

int pebs_maps_insert(struct pebs_maps *maps, const struct pebs_map *map)
{
	struct pebs_map_node *added, *tail, *covered, *above;
	struct pebs_map *first, *last;
	bool has_tail;

	if (map->start >= map->end)
		return 0;
	drop_hints(maps);
	if (unshare_path(&maps->root, map->start, &first) ||
	    unshare_path(&maps->root, map->end, &last))
		return -ENOMEM;
	has_tail = last && last->end > map->end;
	tail = has_tail ? make_node(last) : NULL;
	added = map->dso ? make_node(map) : NULL;
	if ((has_tail && !tail) || (map->dso && !added)) {
		free(tail);
		free(added);
		return pebs_no_memory();
	}
	if (tail)
		tail->map.start = map->end;
	if (first)
		first->end = MIN(first->end, map->start);

	covered = split(&maps->root, map->start);
	above = split(&covered, map->end);
	release(covered);
	maps->root = join(join(maps->root, added), join(tail, above));
	return 0;
}

void pebs_maps_copy(struct pebs_maps *to, const struct pebs_maps *from)
{
	struct pebs_map_node *root = hold(from->root);

	pebs_maps_clear(to);
	to->root = root;
}

void pebs_maps_clear(struct pebs_maps *maps)
{
	drop_hints(maps);
	release(maps->root);
	maps->root = NULL;
}
