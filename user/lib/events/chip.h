/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* This machine's CPUs, sorted by core type. */
#ifndef PEBS_EVENTS_CHIP_H
#define PEBS_EVENTS_CHIP_H

#include "base/cpus.h"
#include "events/core.h"

#define PEBS_MAX_CORE_TYPES 3

struct pebs_core_type {
	struct pebs_core core;
	bool known;	 /* the tables describe it */
	const char *pmu; /* "cpu", or on a hybrid "cpu_core" and the like */
	int perf_type;	 /* that PMU's attr.type */
	struct pebs_cpus cpus;
	/* The driver's answer. Without it, @signature, @core_id and the EXACT_IP flag. */
	struct simple_pebs_info info;
};

struct pebs_chip {
	struct pebs_core_type types[PEBS_MAX_CORE_TYPES];
	unsigned int count;
	bool hybrid;
	bool precise; /* it has PEBS */
	bool smt;     /* sibling threads are online */
};

/* Opens /dev/simple-pebs and returns the descriptor. -ENOENT: the driver is absent. */
int pebs_chip_open_device(void);

/* These describe @cpus as the driver sees them, or as perf does. */
int pebs_chip_from_driver(struct pebs_chip *chip, const struct pebs_cpus *cpus);
void pebs_chip_from_perf(struct pebs_chip *chip, const struct pebs_cpus *cpus);

/* Adds the CPU that the driver describes as @info. @features is EDX of CPUID leaf 7. */
int pebs_chip_add_cpu(struct pebs_chip *chip, const struct simple_pebs_info *info,
		      uint32_t features);

/* Fails where the driver must not run, for a reason that it cannot see itself. */
int pebs_chip_check_hypervisors(void);
int pebs_chip_check_microcode(uint32_t signature);

/* The index of @cpu's type, or -1. */
int pebs_chip_type_of(const struct pebs_chip *chip, int cpu);

/* 0 for the first thread of a core, else 1. */
int pebs_chip_thread_of(int cpu);

bool pebs_chip_is_intel(void);

/* The CPU's brand, such as "Intel(R) Xeon(R) Gold 6130". */
void pebs_chip_brand(char brand[49]);

#endif
