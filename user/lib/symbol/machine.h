/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The recorded machine: its tasks, and what they and the kernel have mapped. */
#ifndef PEBS_SYMBOL_MACHINE_H
#define PEBS_SYMBOL_MACHINE_H

#include "symbol/dso.h"
#include "symbol/tasks.h"

#define PEBS_ANONYMOUS	"[anon]"
#define PEBS_UPPER_HALF BIT(63)

/* The end of an anonymous mapping, from @start on, which is known to hold no file's data. */
struct pebs_plain_range {
	const struct pebs_process *process;
	const struct pebs_map *map;
	uint64_t start, size;
};

struct pebs_machine {
	struct pebs_strings strings;
	struct pebs_tasks tasks;
	struct pebs_dsos dsos;
	struct pebs_maps kernel_maps;
	struct pebs_map nowhere; /* has the DSO "[unknown]", and no extent */
	/* With a DSO, this stands in for a kernel that no record has mapped. No extent either. */
	struct pebs_map upper_half;
	struct pebs_dso *unmapped_kernel; /* that DSO at the start of a recording */
	const char *kernel_memory;	  /* the name for its data */

	uint64_t nr_changes;
	struct pebs_plain_range plain[4]; /* the last that were met since a change */
	unsigned int next_plain;
};

/* @machine is zeroed. It must be destroyed even if this fails. */
int pebs_machine_init(struct pebs_machine *machine, const struct pebs_stream *stream,
		      const struct pebs_decoder_options *options);
void pebs_machine_destroy(struct pebs_machine *machine);

/* Applies a record of maps or tasks. That ends the life of all pointers to maps and tasks. */
int pebs_machine_change(struct pebs_machine *machine, const struct pebs_side *side);

/* Renames task 0 if a sample of it with this @misc shows that it is not just the idle task. */
int pebs_machine_check_idle(struct pebs_machine *machine, const struct pebs_task *task,
			    uint16_t misc);

/* Whether an offset in @map tells more than the address does. */
static inline bool pebs_map_has_offsets(const struct pebs_map *map)
{
	return map->to_offset || map->dso->key.kind == PEBS_DSO_FILE;
}

#endif
