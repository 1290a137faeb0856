/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The CPUID leaves of real cores, from a table that is no part of this project. */
#ifndef SUPPORT_REAL_CPUS_H
#define SUPPORT_REAL_CPUS_H

#include <stddef.h>

#include "module/portable/probe.h"

struct real_cpu {
	char name[32];
	/* The table has no registers: these hold what Intel's manual gives for the model. */
	struct probe_facts facts;
};

/*
 * Reads the file that PEBS_CPUID names, or else ../shared/hardware/cpuid.tsv. Returns the number
 * of cores, or 0 if there is no such file.
 */
size_t read_real_cpus(const struct real_cpu **cpus);

#endif
