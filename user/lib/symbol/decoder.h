/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The decoder's inside, for reports that cannot afford a call for each sample. */
#ifndef PEBS_SYMBOL_DECODER_H
#define PEBS_SYMBOL_DECODER_H

#include "base/sum.h"
#include "record/queue.h"
#include "symbol/filter.h"
#include "symbol/machine.h"
#include "symbol/memo.h"
#include "symbol/objects.h"
#include "symbol/source-lines.h"

/* The names of one offset in a DSO. */
struct pebs_place {
	const char *symbol; /* or NULL */
	uint64_t symbol_start;
	const char *line;    /* or NULL */
	const char *inlined; /* with a line: the inlined function that it lies in, or NULL */
};

struct pebs_frame {
	uint64_t ip;
	const struct pebs_map *map;
	struct pebs_place place;
	bool is_inlined; /* into the next frame, which has the same IP */
};

/* The innermost frame first. Valid until the decoder goes on. */
struct pebs_stack {
	struct pebs_frame *at;
	size_t count, capacity;
	bool is_cut; /* there may have been more callers than could be recorded or unwound */
};

struct pebs_decoder {
	struct pebs_stream *stream;
	uint32_t flags;
	struct pebs_queue queue;
	struct pebs_machine machine;
	struct pebs_objects objects;

	/* The samples that are due, and how many are gone of a run of IPs that they start with. */
	struct pebs_records due;
	size_t taken_ips;

	struct pebs_filter filter;
	struct pebs_batch kept;		    /* the samples that have just passed it */
	uint64_t left_out;		    /* all that have not */
	PEBS_ARRAY(struct pebs_sum) hidden; /* by event: those of other tasks or code */

	struct pebs_stack stack;
	struct pebs_task *task; /* the last one that was asked for, or NULL */
	struct pebs_memo memo;	/* from DSO and offset to an index in @places */
	PEBS_ARRAY(struct pebs_place) places;
	PEBS_ARRAY(struct pebs_inline) inlines; /* lists, to which @memo leads too */
	struct pebs_hash levels;		/* their names, by data source */
};

/*
 * Applies the changes before the next samples, and makes those @due. Returns 1, 0 if the queue
 * must be filled first, or an error.
 *
 * Every sample of every report passes through here, and so through the filter.
 */
int pebs_decoder_advance(struct pebs_decoder *decoder);

int pebs_decoder_take_ip(struct pebs_decoder *decoder, struct pebs_sample *sample);

/* The event of a sample whose fixed fields can be read; else NULL, with pebs_error() set. */
static inline const struct pebs_stream_event *
pebs_decoder_event(const struct pebs_decoder *decoder, const struct perf_event_header *record)
{
	const struct pebs_stream_event *event = pebs_stream_event_of(decoder->stream, record);

	if (likely(event && record->size >= event->layout.min_size))
		return event;
	pebs_set_error("a sample is too short for its fields, or belongs to no known event");
	return NULL;
}

/* Fills all of @sample if @whole is set, else as pebs_sample_peek() does, and its event. */
static inline int pebs_decoder_parse(const struct pebs_decoder *decoder,
				     const struct perf_event_header *record,
				     struct pebs_sample *sample, bool whole)
{
	const struct pebs_stream_event *event = pebs_decoder_event(decoder, record);
	int err;

	if (!event)
		return -EBADMSG;
	err = whole ? pebs_sample_decode(&event->attr, record, sample) :
		      pebs_sample_peek(&event->layout, record, sample);
	sample->event = event->index;
	return err;
}

/* Parses the next sample. Returns as pebs_decoder_advance(). */
static inline int pebs_decoder_step(struct pebs_decoder *decoder, struct pebs_sample *sample,
				    bool whole)
{
	const struct perf_event_header *record;
	int result;

	for (;;) {
		result = decoder->due.at == decoder->due.end ? pebs_decoder_advance(decoder) : 1;
		if (result <= 0)
			return result;
		record = (const void *)decoder->due.at;
		if (record->type == PERF_RECORD_SAMPLE)
			break;
		if (pebs_decoder_take_ip(decoder, sample))
			return 1;
	}
	decoder->due.at += record->size;
	return pebs_decoder_parse(decoder, record, sample, whole) ?: 1;
}

/* Counts a sample that is not shown, but is a part of the whole. */
static inline int pebs_decoder_hide(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	while (decoder->hidden.count <= sample->event)
		if (!pebs_array_add(&decoder->hidden))
			return -ENOMEM;
	pebs_sum_add(&decoder->hidden.at[sample->event], sample->period);
	return 0;
}

static inline bool pebs_decoder_is_in(const struct pebs_decoder *decoder, uint32_t pid,
				      uint32_t tid)
{
	return decoder->task && decoder->task->tid == tid && decoder->task->pid == pid;
}

/* Makes @decoder->task the one with these ids. */
static inline int pebs_decoder_enter(struct pebs_decoder *decoder, uint32_t pid, uint32_t tid)
{
	if (pebs_decoder_is_in(decoder, pid, tid))
		return 0;
	return pebs_tasks_get(&decoder->machine.tasks, pid, tid, &decoder->task);
}

/* The map that holds @ip for a sample of that task with this @misc; never NULL. */
static inline __attribute__((always_inline)) const struct pebs_map *
pebs_decoder_map(struct pebs_decoder *decoder, uint64_t ip, uint16_t misc)
{
	struct pebs_machine *machine = &decoder->machine;
	unsigned int mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode == PERF_RECORD_MISC_KERNEL;
	struct pebs_maps *maps = in_kernel ? &machine->kernel_maps : &decoder->task->process->maps;
	const struct pebs_map *map;

	if (unlikely(!in_kernel && mode != PERF_RECORD_MISC_USER))
		return &machine->nowhere;
	map = pebs_maps_find(maps, ip);
	if (likely(map))
		return map;
	if (in_kernel && machine->upper_half.dso && ip >= PEBS_UPPER_HALF)
		return &machine->upper_half;
	return &machine->nowhere;
}

/* These give NULL for lack of memory. */
const struct pebs_place *pebs_decoder_new_place(struct pebs_decoder *decoder, struct pebs_dso *dso,
						uint64_t offset);
/* As pebs_lookup_inlines(), but ended by an entry without a name; valid until the next call. */
const struct pebs_inline *pebs_decoder_inlines(struct pebs_decoder *decoder, struct pebs_dso *dso,
					       uint64_t offset);
const char *pebs_decoder_comm(struct pebs_decoder *decoder, uint16_t misc);
const char *pebs_decoder_level(struct pebs_decoder *decoder, uint64_t data_src);

/* Sets the members of @names for the data address, and with @with_object those from @site on. */
int pebs_decoder_name_data(struct pebs_decoder *decoder, const struct pebs_sample *sample,
			   bool with_object, struct pebs_names *names);

/* The names of @ip, valid until the next call. */
static inline const struct pebs_place *pebs_decoder_place(struct pebs_decoder *decoder,
							  const struct pebs_map *map, uint64_t ip)
{
	uint64_t offset = ip + map->to_offset;
	const struct pebs_memo_slot *slot =
		pebs_memo_promote(&decoder->memo, map->dso->number, offset);

	if (likely(slot))
		return &decoder->places.at[slot->value];
	return pebs_decoder_new_place(decoder, map->dso, offset);
}

#endif
