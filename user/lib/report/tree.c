// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Adds call stacks to a tree, from the outermost frame in. */
#include <stdlib.h>

#include "report/tree.h"
#include "symbol/stack.h"

/* A sample on its way from the root. */
struct descent {
	struct pebs_tree *tree;
	struct pebs_node *node;
	uint64_t period;
	bool has_ended; /* the tree has no room for the rest of its stack */
};

static bool has_key(const void *node, const void *key)
{
	return !memcmp(&((const struct pebs_node *)node)->key, key, sizeof(struct pebs_node_key));
}

static struct pebs_node *find_node(const struct pebs_tree *tree, const struct pebs_node_key *key)
{
	return pebs_hash_find(&tree->by_key, pebs_hash_bytes(key, sizeof(*key)), has_key, key);
}

static int add_node(struct pebs_tree *tree, const struct pebs_node_key *key,
		    struct pebs_node **made)
{
	struct pebs_node *node;

	if (tree->nodes.count == PEBS_MAX_NODES)
		return pebs_fail(-E2BIG,
				 "the stacks have over %u different frames; narrow them with a "
				 "filter such as --time",
				 PEBS_MAX_NODES);
	if (pebs_array_reserve(&tree->nodes, tree->nodes.count + 1))
		return -ENOMEM;
	node = malloc(sizeof(*node));
	if (!node || pebs_hash_add(&tree->by_key, pebs_hash_bytes(key, sizeof(*key)), node)) {
		free(node);
		return pebs_no_memory();
	}
	*node = (struct pebs_node){ .key = *key,
				    .index = tree->nodes.count,
				    .sibling = key->parent->child };
	tree->nodes.at[tree->nodes.count++] = node;
	*made = key->parent->child = node;
	return 0;
}

static int descend(struct descent *descent, struct pebs_node_key key)
{
	struct pebs_tree *tree = descent->tree;
	struct pebs_node *node;
	int err;

	key.parent = descent->node;
	node = find_node(tree, &key);
	if (!node && key.kind != PEBS_NODE_EVENT && tree->max_nodes &&
	    tree->nodes.count >= tree->max_nodes) {
		key = (struct pebs_node_key){ key.parent, "[other stacks]", .kind = PEBS_NODE_GAP };
		node = find_node(tree, &key);
		descent->has_ended = true;
	}
	err = node ? 0 : add_node(tree, &key, &node);
	if (err)
		return err;
	pebs_sum_add(&node->total, descent->period);
	descent->node = node;
	return 0;
}

static struct pebs_node_key key_of(const struct pebs_tree *tree, const struct pebs_frame *frame)
{
	if (tree->by_name)
		return (struct pebs_node_key){
			.name = frame->place.symbol ?: frame->map->dso->name,
			.kind = frame->place.symbol ? PEBS_NODE_FRAME : PEBS_NODE_FILE,
		};
	return (struct pebs_node_key){
		.name = frame->place.symbol,
		.dso = frame->map->dso,
		.line = tree->by_address ? frame->place.line : NULL,
		.number = tree->by_address ? frame->ip + frame->map->to_offset : 0,
		.kind = frame->is_inlined ? PEBS_NODE_INLINED : PEBS_NODE_FRAME,
	};
}

int pebs_tree_add(struct pebs_tree *tree, const struct pebs_named_sample *named)
{
	static const struct pebs_node_key cut = { .name = PEBS_STACK_CUT, .kind = PEBS_NODE_GAP };
	struct pebs_node_key event = { .number = named->sample->event, .kind = PEBS_NODE_EVENT };
	struct pebs_node_key comm = { .name = named->names.comm, .kind = PEBS_NODE_COMM };
	struct descent descent = { tree, &tree->root, named->sample->period, false };
	const struct pebs_stack *stack = named->stack;
	int err = descend(&descent, event) ?: descend(&descent, comm);

	if (!err && !descent.has_ended && stack->is_cut)
		err = descend(&descent, cut);
	for (size_t i = stack->count; !err && !descent.has_ended && i--;)
		err = descend(&descent, key_of(tree, &stack->at[i]));
	pebs_sum_add(&descent.node->self, descent.period);
	pebs_sum_add(&tree->root.total, descent.period);
	return err ?: (int)descent.node->index;
}

const char *pebs_tree_spell(char text[PEBS_CELL_TEXT], const struct pebs_node *node)
{
	const char *name = node->key.name ?: node->key.dso->name;

	if ((node->key.name && node->key.kind != PEBS_NODE_FILE) || name[0] == '[')
		return name;
	snprintf(text, PEBS_CELL_TEXT, "[%.255s]", name);
	return text;
}

void pebs_tree_free(struct pebs_tree *tree)
{
	pebs_hash_clear(&tree->by_key, free);
	free(tree->nodes.at);
}
