/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A recording as it is being written on a page. */
#ifndef PEBS_HTML_VIEW_H
#define PEBS_HTML_VIEW_H

#include <pebs.h>

#include "html/grid.h"

/* How much a page shows. It gets the most that fits. */
struct pebs_detail {
	double frame_percent;	 /* narrower frames of a flame graph are left out */
	unsigned int slices;	 /* of time, for zooming */
	unsigned int name_bytes; /* longer names lose their middle */
	unsigned int functions;	 /* for all events together */
	unsigned int rows;	 /* likewise, of any other list */
	unsigned int events;
	unsigned int bands; /* of the heat map */
};

struct pebs_view {
	FILE *out;
	const struct pebs_detail *detail;
	const struct pebs_html *html;
	const char *side;	  /* "" or, on a page with two recordings, "A" or "B" */
	struct pebs_axis columns; /* of all charts over time */
	struct pebs_axis zoom;	  /* the same times, no finer than any kept slices */
};

#endif
