/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Hypervisors that take the CPU or its PMU to a guest before any tracepoint tells of it. */
#ifndef SIMPLE_PEBS_HYPERVISORS_H
#define SIMPLE_PEBS_HYPERVISORS_H

#include <linux/module.h>

#define HYPERVISORS_COUNT 3

/* The number of the hypervisor that has @module's name, or -1. */
int hypervisors_number(const struct module *module);

/* Whether such a module is unsafe to sample beside, with the parameters that it has now. */
bool hypervisors_is_unsafe(const struct module *module);

/* The name of one that is loaded and unsafe, or NULL. Context: process. */
const char *hypervisors_find_unsafe(void);

#endif
