/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The NMI handlers, tracepoint probes and notifiers. They are in place only during captures. */
#ifndef SIMPLE_PEBS_HOOKS_H
#define SIMPLE_PEBS_HOOKS_H

#include <simple-pebs.h>

/* Begins or ends a pause of every capture. Context: process. */
typedef void hooks_pause_fn(enum simple_pebs_pause cause, bool paused);

/* Context: process, without the CPU hotplug lock. The caller serialises them. */
int hooks_attach(hooks_pause_fn *pause, bool share);
void hooks_detach(void);

#endif
