// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Branches that differ only in their types, and that clang merges at -O2. */
#include "answers.h"

struct point {
	long x, y;
};

struct span {
	long from, to;
};

struct point *point, *origin;
struct span *span;
void *text;
int yes = 1, no;
struct slot {
	int is_point;
	union {
		struct point *point;
		struct span *span;
	};
} slots[2];

NOINLINE void make_either(int is_point)
{
	if (is_point) {
		origin = calloc(1, sizeof(*origin));
	} else {
		text = calloc(1, sizeof(*origin));
		fflush(stdout);
	}
}

NOINLINE void make_both(void)
{
	point = (HERE, calloc(1, sizeof(*point)));
	EXPECT(point->y, "point.y");
	span = (HERE, calloc(1, sizeof(*span)));
	EXPECT(span->to, "span.to");
}

NOINLINE long read_either(int is_point)
{
	return is_point ? point->y : span->to;
}

/* Of these two variables, only one is left. */
NOINLINE long read_slot(const struct slot *slot)
{
	if (slot->is_point) {
		struct point *first = slot->point;

		return first->y;
	}
	struct span *second = slot->span;

	return second->to;
}

static NOINLINE void make_slots(void)
{
	slots[0] = (struct slot){ 1, .point = (HERE, calloc(1, sizeof(struct point))) };
	EXPECT(slots[0].point->y, "?point.y");
	slots[1] = (struct slot){ 0, .span = (HERE, calloc(1, sizeof(struct span))) };
	EXPECT(slots[1].span->to, "?span.to");
}

static long work(void)
{
	return read_either(yes) + read_either(no) + origin->x + strlen(text) +
	       read_slot(&slots[no]) + read_slot(&slots[yes]);
}

int main(void)
{
	strcpy(answers.site, "make_either merged.c:0");
	make_either(yes);
	EXPECT(origin->x, "point.x");
	make_either(no);
	expect_bytes(text, 1, "?char");
	make_both();
	make_slots();
	watch(work);
	return 0;
}
