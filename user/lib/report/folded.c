// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Folded stacks: a line "COMMAND;OUTERMOST;...;INNERMOST PERIOD" for each, as flame graphs take. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/export.h"

static void add_name(struct pebs_text *line, const char *name, bool is_comm)
{
	size_t room = 6 * strlen(name) + 1, length;
	char *at;

	if (!pebs_text_room(line, room))
		return;
	at = line->at + line->count;
	length = pebs_escape(at, room, name, PEBS_ESCAPE_TEXT);
	/* The format has no escapes. These are what stackcollapse-perf.pl puts. */
	for (size_t i = 0; i < length; i++)
		at[i] = (char)(at[i] == ';' ? ':' : at[i] == ' ' && is_comm ? '_' : at[i]);
	line->count += length;
	pebs_text_word(line, ";");
}

static void add_node(struct pebs_text *line, const struct pebs_export *profile,
		     const struct pebs_node *node)
{
	bool has_several_events = profile->tree.root.child->sibling;
	char text[PEBS_CELL_TEXT];

	if (node->key.kind != PEBS_NODE_EVENT)
		add_name(line, pebs_tree_spell(text, node), node->key.kind == PEBS_NODE_COMM);
	else if (has_several_events)
		add_name(line, pebs_stream_event_name(profile->decoder->stream, node->key.number),
			 false);
}

int pebs_folded_write(const struct pebs_export *profile, FILE *out)
{
	const struct pebs_tree *tree = &profile->tree;
	const struct pebs_node *node = tree->root.child;
	/* Where each node's name starts in the line. */
	size_t *starts = calloc(tree->nodes.count + 1, sizeof(*starts));
	struct pebs_text line = { 0 };

	if (!starts)
		return pebs_no_memory();
	if (node && node->sibling)
		pebs_warn("several events have samples, so each stack starts with its event; "
			  "--event picks one");
	pebs_text_room(&line, 0);
	while (node && !line.err && !ferror(out)) {
		starts[node->index] = line.count;
		add_node(&line, profile, node);
		if (node->self.samples && !line.err) {
			fwrite(line.at, 1, line.count - 1, out);
			fprintf(out, " %" PRIu64 "\n", node->self.period);
		}
		if (node->child) {
			node = node->child;
			continue;
		}
		while (!node->sibling && node->key.parent != &tree->root)
			node = node->key.parent;
		line.count = starts[node->index];
		node = node->sibling;
	}
	free(starts);
	free(line.at);
	return line.err;
}
