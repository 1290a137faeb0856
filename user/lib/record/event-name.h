/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names of generic events, as perf spells them. */
#ifndef PEBS_RECORD_EVENT_NAME_H
#define PEBS_RECORD_EVENT_NAME_H

#include <pebs.h>

/* Spells @attr as perf report does when a file has no name for it. */
/* Old pipes and killed recordings have attrs but no names. This gives the name that perf would. */
void pebs_event_name_of(const struct perf_event_attr *attr, char *name, size_t size);

/* An event that has the same name and number on every machine. */
struct pebs_event_name {
	uint32_t type;
	uint64_t config;
	const char *name, *alias;
	const char *meaning; /* NULL for one that "pebs list" leaves out */
};

/* Ends with a row that has no name. */
extern const struct pebs_event_name pebs_event_names[];

/* A cache event's name is CACHE-OPERATION-RESULT. Each word has two spellings, perf's own first. */
extern const char *const pebs_event_name_caches[PERF_COUNT_HW_CACHE_MAX][2];
extern const char *const pebs_event_name_operations[PERF_COUNT_HW_CACHE_OP_MAX][2];
extern const char *const pebs_event_name_results[PERF_COUNT_HW_CACHE_RESULT_MAX][2];

#endif
