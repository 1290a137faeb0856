/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fallback to user code alone, for those who may not measure the kernel. */
#ifndef PEBS_PERF_USER_ONLY_H
#define PEBS_PERF_USER_ONLY_H

#include "perf/event.h"

/* Whether @event names no privilege level. One that asks for the kernel by name is left to fail. */
bool pebs_user_only_may_apply(const struct pebs_event *event);

/* Whether the kernel refuses this process even a software event that includes the kernel. */
bool pebs_user_only_is_forced(void);

/* Limits @event to user code, and adds the modifier u to its name. */
int pebs_user_only_apply(struct pebs_event *event);

#endif
