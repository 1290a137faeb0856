/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Samples counted by their call stacks. Exports and the flame graph count through this. */
#ifndef PEBS_REPORT_TREE_H
#define PEBS_REPORT_TREE_H

#include "report/keys.h"

#define PEBS_MAX_NODES (1U << 23)
/* What pebs_tree_add() needs looked up. */
#define PEBS_TREE_USES (PEBS_KEY_USES_STACK | PEBS_KEY_USES_COMM)

enum pebs_node_kind {
	PEBS_NODE_EVENT,   /* the root's children; @number is the event */
	PEBS_NODE_COMM,	   /* their children */
	PEBS_NODE_FRAME,   /* from here on, a callee of its parent */
	PEBS_NODE_INLINED, /* a function that was inlined into its parent */
	PEBS_NODE_FILE,	   /* with @by_name: code without a symbol, by its DSO's name */
	PEBS_NODE_GAP,	   /* stands for frames that are missing, and has only a name */
};

/* What tells a node from all others. It is hashed as bytes, so it has no padding. */
struct pebs_node_key {
	struct pebs_node *parent;
	const char *name;	    /* NULL for an event, and for code without a symbol */
	const struct pebs_dso *dso; /* of code */
	const char *line;	    /* with @by_address, if known */
	uint64_t number;	    /* with @by_address, the offset in @dso */
	uint64_t kind;		    /* enum pebs_node_kind */
};

struct pebs_node {
	struct pebs_node_key key;
	uint32_t index;			   /* in the tree's @nodes */
	struct pebs_node *child, *sibling; /* the first and the next, in no order */
	struct pebs_sum self, total;	   /* of stacks that end here, and that pass or end here */
};

/* Starts out zeroed but for the first three members. It must not outlive the decoder. */
struct pebs_tree {
	bool by_address; /* keeps a function's addresses apart */
	bool by_name;	 /* makes one node of all that are spelled alike, without a @dso */
	/* If not 0: past this many nodes, the new end of a stack becomes "[other stacks]". */
	size_t max_nodes;

	struct pebs_node root;
	PEBS_ARRAY(struct pebs_node *) nodes; /* all but the root, parents before their children */
	struct pebs_hash by_key;
};

/* Counts a sample. Gives the index of the node where its stack ends. */
int pebs_tree_add(struct pebs_tree *tree, const struct pebs_named_sample *named);

/* The name of any node but an event; "[libc.so.6]" for code without a symbol. */
const char *pebs_tree_spell(char text[PEBS_CELL_TEXT], const struct pebs_node *node);

void pebs_tree_free(struct pebs_tree *tree);

#endif
