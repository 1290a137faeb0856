/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The time by which a record is ordered. */
#ifndef PEBS_RECORD_CLOCK_H
#define PEBS_RECORD_CLOCK_H

#include "record/stream.h"

struct pebs_clock {
	const struct pebs_stream *stream;
	size_t nr_events;     /* for which the rest holds */
	bool is_stopped;      /* some records have no time, so the stream's order must do */
	uint16_t sample_time; /* the offset of the time, if all events agree; else 0 */
};

/* Takes note of any new events. */
void pebs_clock_update(struct pebs_clock *clock);

uint64_t pebs_clock_read_any(const struct pebs_clock *clock,
			     const struct perf_event_header *record);

/* 0 for a record without a time, which then waits for no other. */
static inline uint64_t pebs_clock_read(const struct pebs_clock *clock,
				       const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE && clock->sample_time &&
	    clock->sample_time < record->size)
		return pebs_sample_word(record, clock->sample_time);
	return pebs_clock_read_any(clock, record);
}

#endif
