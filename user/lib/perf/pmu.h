/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The PMUs that the kernel describes in sysfs. */
#ifndef PEBS_PERF_PMU_H
#define PEBS_PERF_PMU_H

#include "base/cpus.h"
#include "perf/event.h"

/* The folder that holds them. Tests point it at a tree of their own. */
extern const char *pebs_pmu_folder;

/* The value for attr.type, or -ENOENT. */
int pebs_pmu_type(const char *pmu);

/* Whether the name is cpu, cpu_core, cpu_atom or cpu_lowpower. */
bool pebs_pmu_is_core(const char *pmu);

/*
 * The CPUs on which to open the PMU's events. Returns 0 if any will do. @per_task tells a core
 * type, which can follow a task, from a PMU that counts for a whole package, which cannot.
 */
int pebs_pmu_cpus(const char *pmu, struct pebs_cpus *cpus, bool *per_task);

/*
 * These two apply a term from the format folder, or a name from the events folder, of event->pmu.
 * They return 1, 0 if the PMU has no such thing, or an error. @flags is PEBS_EVENT_*.
 */
int pebs_pmu_set_term(struct pebs_event *event, const struct pebs_term *term, unsigned int flags);
int pebs_pmu_set_alias(struct pebs_event *event, const char *name);

/* Finds the first PMU whose events folder has @name. */
bool pebs_pmu_find_alias(const char *name, char pmu[PEBS_PMU_NAME_SIZE]);

#endif
