// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the counts in a leader's samples into the periods of its members. */
#include <stdlib.h>

#include "record/group.h"

struct count {
	uint64_t id, value;
	uint32_t tid;
};

static bool is_same(const void *item, const void *key)
{
	const struct count *a = item, *b = key;

	return a->id == b->id && a->tid == b->tid;
}

size_t pebs_group_size(const struct perf_event_attr *attr, const struct pebs_sample *sample)
{
	return attr->read_format & PERF_FORMAT_GROUP ? sample->read[0] : 1;
}

static struct count count_of(const struct perf_event_attr *attr, const struct pebs_sample *sample,
			     size_t member)
{
	uint64_t format = attr->read_format;
	size_t times = __builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	size_t id_at = 1 + times, value_at = 0;

	if (format & PERF_FORMAT_GROUP) {
		value_at = 1 + times + member * (format & PERF_FORMAT_LOST ? 3 : 2);
		id_at = value_at + 1;
	}
	/* The threads that inherit an event share its id, but count by themselves. */
	return (struct count){ sample->read[id_at], sample->read[value_at],
			       attr->inherit ? sample->tid : 0 };
}

int pebs_group_take(struct pebs_group_counts *counts, const struct perf_event_attr *attr,
		    struct pebs_sample *sample, size_t member)
{
	struct count now = count_of(attr, sample, member);
	uint64_t hash = pebs_hash_number(pebs_hash_number(now.id) + now.tid);
	struct count *last = pebs_hash_find(&counts->last, hash, is_same, &now);

	if (!last) {
		last = calloc(1, sizeof(*last));
		if (!last || pebs_hash_add(&counts->last, hash, last)) {
			free(last);
			return pebs_no_memory();
		}
	}
	sample->id = now.id;
	/* A count that falls has started again, as in a new thread with an old one's tid. */
	sample->period = now.value < last->value ? now.value : now.value - last->value;
	*last = now;
	return 0;
}

void pebs_group_forget(struct pebs_group_counts *counts)
{
	pebs_hash_clear(&counts->last, free);
}
