/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The allocation, type and field at a sample's data address. */
#ifndef PEBS_SYMBOL_OBJECTS_H
#define PEBS_SYMBOL_OBJECTS_H

#include "base/recent.h"
#include "symbol/machine.h"
#include "symbol/sites.h"

/* Starts out zeroed. */
struct pebs_objects {
	void *allocations; /* a tree for tsearch(), by process and address */
	uint64_t until;	   /* the last time that any of them speaks for */
	uint64_t end;	   /* of the highest; a first thread's stack lies above it */
	struct pebs_sites sites;
	struct pebs_spot spot; /* of the last sample that was named; it may have no type */
	uint64_t object_end;   /* likewise; 0 if it is not known */

	uint64_t nr_removals; /* of allocations */
	struct pebs_recent holders, instructions, widths, spellings;
};

/* Takes a PERF_RECORD_TEXT_POKE. */
int pebs_objects_change(struct pebs_objects *objects, const struct pebs_side *side);

/* Fills the members of @names from @site to @object_size, once pebs_data_name() has had it. */
int pebs_objects_name(struct pebs_objects *objects, struct pebs_machine *machine,
		      const struct pebs_task *task, const struct pebs_sample *sample,
		      struct pebs_names *names);

/*
 * How many bytes the instruction of the sample that was last named touches, from its address on.
 * 0 if that is not known, or an error.
 */
int pebs_objects_width(struct pebs_objects *objects, struct pebs_machine *machine,
		       const struct pebs_task *task, const struct pebs_sample *sample);

void pebs_objects_destroy(struct pebs_objects *objects);

#endif
