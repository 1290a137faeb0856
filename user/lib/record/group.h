/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Groups that are sampled through their leader (":S"). Each of its samples holds the counts of all
 * members, and stands for one sample of each whose count has grown. The growth is the period.
 */
#ifndef PEBS_RECORD_GROUP_H
#define PEBS_RECORD_GROUP_H

#include "record/stream.h"

/* Starts out zeroed. */
struct pebs_group_counts {
	struct pebs_hash last;
};

/* Whether samples of this event hold counts that say whose they are. */
static inline bool pebs_group_is_read(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_ID;
}

/* The number of counts in a sample of such an event. */
size_t pebs_group_size(const struct perf_event_attr *attr, const struct pebs_sample *sample);

/*
 * Gives @sample the id and the period of number @member. Each sample must come here once for each
 * member, in the order of its ring.
 */
int pebs_group_take(struct pebs_group_counts *counts, const struct perf_event_attr *attr,
		    struct pebs_sample *sample, size_t member);

void pebs_group_forget(struct pebs_group_counts *counts);

#endif
