/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The sample parser, with a fast path for the fields that a histogram needs. */
#ifndef PEBS_RECORD_SAMPLE_H
#define PEBS_RECORD_SAMPLE_H

#include "base/util.h"
#include "record/types.h"

/* Where an event's samples keep their fields, in bytes from the record's start. 0: absent. */
struct pebs_layout {
	const struct perf_event_attr *attr;
	uint64_t fields;
	uint64_t default_period;
	uint64_t weight_mask;
	uint16_t ip, task, time, addr, id, cpu, period, weight, data_src;
	uint16_t phys_addr, data_page_size;
	uint16_t min_size;     /* a sample this long has room for all of the above */
	uint16_t trailer_size; /* of other records */
	uint16_t trailer_id;   /* where they keep the id, in bytes before their end */
	bool fixed;	       /* no field varies in size, so min_size is all that a sample needs */
	bool is_plain;	       /* there are no fields but the above */
	bool needs_walk;       /* one of the above comes after a field of varying size */
};

/* @attr must outlive @layout. */
void pebs_layout_init(struct pebs_layout *layout, const struct perf_event_attr *attr);

/* Whether the fields that the samples of both have are laid out alike. */
bool pebs_attrs_agree(const struct perf_event_attr *a, const struct perf_event_attr *b);

/* Fills all of @sample, which has our own size, with 0 for its event. */
int pebs_sample_decode(const struct perf_event_attr *attr, const struct perf_event_header *record,
		       struct pebs_sample *sample);

/* The word at one of a layout's offsets, in a sample of at least min_size. */
static inline uint64_t pebs_sample_word(const struct perf_event_header *record, size_t offset)
{
	return offset ? *(const uint64_t *)((const char *)record + offset) : 0;
}

static inline uint64_t pebs_sample_period(const struct pebs_layout *layout,
					  const struct perf_event_header *record)
{
	return layout->period ? pebs_sample_word(record, layout->period) : layout->default_period;
}

/* pebs_sample_peek() for a sample of at least min_size that needs no walk. */
static inline void pebs_sample_pick(const struct pebs_layout *layout,
				    const struct perf_event_header *record,
				    struct pebs_sample *sample)
{
	uint64_t task = pebs_sample_word(record, layout->task);

	sample->fields = layout->fields;
	sample->misc = record->misc;
	sample->ip = pebs_sample_word(record, layout->ip);
	sample->pid = (uint32_t)task;
	sample->tid = task >> 32;
	sample->time = pebs_sample_word(record, layout->time);
	sample->cpu = (uint32_t)pebs_sample_word(record, layout->cpu);
	sample->period = pebs_sample_period(layout, record);
	sample->addr = pebs_sample_word(record, layout->addr);
	sample->weight = pebs_sample_word(record, layout->weight) & layout->weight_mask;
	sample->data_src = pebs_sample_word(record, layout->data_src);
	sample->phys_addr = pebs_sample_word(record, layout->phys_addr);
	sample->data_page_size = pebs_sample_word(record, layout->data_page_size);
}

/*
 * Fills the members from @fields to @data_src, @phys_addr and @data_page_size. The others, @event
 * too, become undefined.
 */
static inline int pebs_sample_peek(const struct pebs_layout *layout,
				   const struct perf_event_header *record,
				   struct pebs_sample *sample)
{
	if (unlikely(layout->needs_walk || record->size < layout->min_size))
		return pebs_sample_decode(layout->attr, record, sample);
	pebs_sample_pick(layout, record, sample);
	return 0;
}

/* Fills all of @sample with number @index of a run that belongs to @layout's event. */
void pebs_sample_from_run(const struct pebs_layout *layout, const struct simple_pebs_ips *run,
			  size_t index, struct pebs_sample *sample);

#endif
