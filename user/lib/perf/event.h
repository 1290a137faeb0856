/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From an event's syntax to its perf_event_attr. */
#ifndef PEBS_PERF_EVENT_H
#define PEBS_PERF_EVENT_H

#include "perf/syntax.h"

#define PEBS_PMU_NAME_SIZE 64

struct pebs_event {
	struct perf_event_attr attr;
	char *name;		      /* its name= term, or else the text as typed */
	char pmu[PEBS_PMU_NAME_SIZE]; /* the sysfs PMU, if the event names one; else "" */
	char unit[32];
	double scale;
	unsigned int open_flags; /* PEBS_PERF_* */
	unsigned int leader;
	char *probe; /* the string that a probe's attr points to */
};

/*
 * A probe must not be inherited. The kernel would look for that string in the forking task's
 * memory, and fail the fork.
 */
#define PEBS_PROBE_WARNING "with a probe, new threads and children are left out; -a takes them in"

struct pebs_events {
	PEBS_ARRAY(struct pebs_event) list;
};

/* Appends a copy of @attr, outside any group. *@events may be NULL, as for pebs_events_parse(). */
int pebs_events_add(struct pebs_events **events, const char *name,
		    const struct perf_event_attr *attr);

/*
 * For callers that program the counters themselves. Where the kernel lacks the PMU cpu, cpu_core or
 * cpu_atom, or one of its terms, use Intel's layout and PERF_TYPE_RAW: event, umask, edge, pc, any,
 * inv, cmask, in_tx and in_tx_cp in config; ldlat, offcore_rsp and frontend in config1.
 */
#define PEBS_EVENT_ASSUME_CORE_PMU (1U << 0)

/*
 * Makes exactly one event of @spec. Fails with -ENOENT if a name is unknown here. The result is
 * released with pebs_event_release(), which a failure has done already.
 */
int pebs_event_resolve(struct pebs_event *event, const struct pebs_event_spec *spec,
		       unsigned int flags);
void pebs_event_release(struct pebs_event *event);

/*
 * The sources of names. Each returns 1 if it knows @word and has set type and config, 0 if @word
 * is not of its kind, or an error.
 */
int pebs_generic_event(struct pebs_event *event, const char *word); /* also raw codes */
int pebs_breakpoint_event(struct pebs_event *event, const char *word);
int pebs_probe_event(struct pebs_event *event, const char *word);
int pebs_tracepoint_event(struct pebs_event *event, const char *word);
int pebs_vendor_event(struct pebs_event *event, const char *word, const char *pmu);

/* Whether Intel lists @word for this machine's core type @pmu. */
bool pebs_vendor_is_listed(const char *word, const char *pmu);

/* The folder of tracefs's events, or NULL with pebs_error() set and *@err. */
const char *pebs_tracepoint_folder(int *err);

#endif
