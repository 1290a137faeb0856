// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Two functions that gcc folds into one at -O2, and a third that is like them but for its size. */
#include "answers.h"

#ifndef INLINING
#define INLINING NOINLINE
#endif

struct point {
	long x, y;
};

struct span {
	long from, to;
};

struct place {
	long x, y, z;
};

struct point *point;
struct place *origin;
struct span *span;

static INLINING struct point *new_point(void)
{
	struct point *made = calloc(1, sizeof(*made));

	if (!made)
		abort();
	return made;
}

static INLINING struct span *new_span(void)
{
	size_t size = sizeof(struct span);
	struct span *made = calloc(1, size);

	if (!made)
		abort();
	return made;
}

static INLINING struct place *new_origin(void)
{
	struct place *made = (HERE, calloc(1, sizeof(*made)));

	EXPECT(made->x, "place.x");
	return made;
}

/* Of span.from, only the site can tell the type. */
static long work(void)
{
	return point->y + origin->x + span->to + strlen((char *)span);
}

int main(void)
{
	origin = new_origin();
	point = (HERE, new_point());
	EXPECT(point->y, "point.y");
	span = (HERE, new_span());
	EXPECT(span->from, "span.from");
	EXPECT(span->to, "span.to");
	watch(work);
	return 0;
}
