// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes an event's call stacks, for flame.js to draw. */
#include "html/page.h"

/* A walk through the frames below @top that are wide enough, callers before their callees. */
struct walk {
	const struct pebs_node *top, *node;
	double min_percent; /* of @top */
	unsigned int depth;
};

static bool is_wide(const struct walk *walk, const struct pebs_node *node)
{
	return pebs_sum_percent(&node->total, &walk->top->total) >= walk->min_percent;
}

static const struct pebs_node *first_wide(const struct walk *walk, const struct pebs_node *node)
{
	while (node && !is_wide(walk, node))
		node = node->sibling;
	return node;
}

/* False at the end. */
static bool step(struct walk *walk)
{
	const struct pebs_node *next = first_wide(walk, walk->node->child);

	for (walk->depth++; !next && walk->node != walk->top; walk->depth--) {
		next = first_wide(walk, walk->node->sibling);
		walk->node = walk->node->key.parent;
	}
	walk->node = next;
	return next;
}

/* A name is written once. @names gives its number by its file and its address in memory. */
static uint32_t owner_of(const struct pebs_node *node)
{
	return 1 + 2 * (node->key.dso ? node->key.dso->number + 1 : 0) +
	       (node->key.kind == PEBS_NODE_INLINED);
}

static const struct pebs_memo_slot *find_name(const struct pebs_memo *names,
					      const struct pebs_node *node)
{
	return pebs_memo_slot(names, owner_of(node), (uintptr_t)node->key.name);
}

static int write_names(const struct pebs_view *view, struct walk walk, struct pebs_memo *names)
{
	char text[PEBS_CELL_TEXT];

	fputs("<template>\n<p>all\n", view->out);
	while (step(&walk) && !ferror(view->out)) {
		const struct pebs_node *node = walk.node;

		if (find_name(names, node)->owner)
			continue;
		if (pebs_memo_add(names, owner_of(node), (uintptr_t)node->key.name,
				  names->count + 1))
			return -ENOMEM;
		fputs(node->key.kind == PEBS_NODE_INLINED ? "<p class=\"inlined\"" : "<p",
		      view->out);
		if (node->key.dso) {
			fputs(" title=\"", view->out);
			pebs_html_name(view, node->key.dso->name);
			fputc('"', view->out);
		}
		fputc('>', view->out);
		pebs_html_name(view, pebs_tree_spell(text, node));
		fputc('\n', view->out);
	}
	fputs("</template>", view->out);
	return 0;
}

/* The samples that end in the walk's frame, or in those of its callees that are left out. */
static void sum_frame(const struct pebs_view *view, const struct walk *walk,
		      struct pebs_slices_sum *sum)
{
	const struct pebs_slices *slices = &view->html->stack_slices;

	pebs_slices_sum(slices, walk->node->index, &view->zoom, sum);
	for (const struct pebs_node *child = walk->node->child; child; child = child->sibling) {
		struct walk below = { .top = child, .node = child };

		if (is_wide(walk, child))
			continue;
		do {
			pebs_slices_sum(slices, below.node->index, &view->zoom, sum);
		} while (step(&below));
	}
}

/* Each frame is its depth, the number of its name, and its slices. */
static void write_frames(const struct pebs_view *view, struct walk walk,
			 const struct pebs_memo *names, bool with_periods)
{
	fputs("<div class=\"frames\" data-frames=\"", view->out);
	do {
		struct pebs_slices_sum sum = {};

		sum_frame(view, &walk, &sum);
		pebs_slices_write_number(view->out, walk.depth);
		pebs_slices_write_number(view->out,
					 walk.depth ? find_name(names, walk.node)->value : 0);
		pebs_slices_write(view->out, &sum, with_periods);
	} while (step(&walk) && !ferror(view->out));
	fputs("\"></div>\n", view->out);
}

int pebs_html_flame_graph(const struct pebs_view *view, unsigned int event, bool with_periods)
{
	const struct pebs_node *top = view->html->stacks.root.child;
	struct walk walk = { .min_percent = view->detail->frame_percent };
	struct pebs_memo names = {};
	int err;

	while (top && top->key.number != event)
		top = top->sibling;
	if (!top)
		return 0;
	walk.top = walk.node = top;
	fputs("<figure class=\"flame\">", view->out);
	err = pebs_memo_init(&names) ?: write_names(view, walk, &names);
	if (!err)
		write_frames(view, walk, &names, with_periods);
	fprintf(view->out,
		"<figcaption class=\"note\">Flame graph: callees lie below their callers, and a "
		"click widens a frame. Frames under %g%% of the whole are left out."
		"<noscript> Drawing it takes JavaScript.</noscript></figcaption></figure>\n",
		walk.min_percent);
	pebs_memo_free(&names);
	return err;
}
