/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Intel's names for core events. Each core type of each product has a list of them. */
#ifndef PEBS_PERF_INTEL_H
#define PEBS_PERF_INTEL_H

#include <stdbool.h>
#include <stdint.h>

/* pebs_intel_event.flags */
#define PEBS_INTEL_PRECISE  (1U << 0) /* only the lists before Ice Lake tell */
#define PEBS_INTEL_ADDRESS  (1U << 1) /* its records hold a data address */
#define PEBS_INTEL_DOUBTFUL (1U << 2) /* our source has lost a part of its code */

struct pebs_intel_event {
	const char *name;
	uint64_t config;   /* event-select bits */
	uint64_t extra;	   /* for its extra register, as attr.config1 */
	uint64_t counters; /* that can count it, by their bits in IA32_PERF_GLOBAL_CTRL */
	uint64_t lists;	   /* a bit for each list that has it */
	unsigned int flags;
};

struct pebs_intel_cpu {
	unsigned int family, model, stepping;
};

/* Takes EAX of CPUID leaf 1 apart. */
struct pebs_intel_cpu pebs_intel_cpu(uint32_t signature);

/* That EAX on this machine; 0 if the CPU is not Intel's. */
uint32_t pebs_intel_signature(void);

/* The bit of a CPU's list, or 0. On a hybrid, @pmu picks the core type; "cpu" is the big one. */
uint64_t pebs_intel_list(uint32_t signature, const char *pmu);

/* @name may be in any case, and have libpfm4's colon for the dot. NULL if @list lacks it. */
const struct pebs_intel_event *pebs_intel_find(uint64_t list, const char *name);

/* Fails for an event whose code cannot be trusted. */
int pebs_intel_check(const struct pebs_intel_event *event);

/* The event after @event, or the first, in the order of their names; NULL at the end. */
const struct pebs_intel_event *pebs_intel_next(uint64_t list, const struct pebs_intel_event *event);

#define pebs_for_each_intel_event(event, list) \
	for ((event) = NULL; ((event) = pebs_intel_next(list, event));)

#endif
