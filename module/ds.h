/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The hardware's buffer: the debug store, or the physical buffer of Architectural PEBS. */
#ifndef SIMPLE_PEBS_DS_H
#define SIMPLE_PEBS_DS_H

#include <linux/sizes.h>
#include <asm/pgtable_types.h>

#include "borrow.h"
#include "pmu.h"
#include "portable/output.h"

#define DS_MIN_SIZE SZ_16K
/* The BTS and PEBS slots of the CPU entry area. */
#define DS_ISOLATED_SIZE SZ_128K
/* perf's buffer. */
#define DS_SHARED_SIZE SZ_64K
/* So that the buffer cannot fill again before the NMI that emptied it has returned. */
#define DS_MIN_RECORDS 32

struct ds_pointers {
	u64 base, index, maximum, threshold;
};

struct ds {
	const struct pmu_features *features;
	const struct config *config;
	unsigned int cpu;
	u64 *buffer;
	u32 size;
	u32 record_size;
	u32 maximum, threshold; /* offsets */

	struct ds_area *area; /* NULL with Architectural PEBS */
	unsigned long base;   /* where the hardware sees the buffer */
	struct ds_pointers saved;
	bool batching; /* the buffer is perf's, and the threshold ours */
	pte_t saved_ptes[DS_ISOLATED_SIZE / PAGE_SIZE];
	unsigned int mapped_pages;
};

u32 ds_default_size(const struct pmu_features *features);
u32 ds_max_size(const struct pmu_features *features);

/* perf keeps debug-store buffers mapped for as long as it has any hardware event. */
bool ds_perf_has_buffers(void);

void ds_init(struct ds *ds, const struct pmu_features *features, const struct config *config);

/* A buffer of our own, where the PMU is held directly. Context: process. */
int ds_alloc(struct ds *ds);
void ds_free(struct ds *ds);

/* Makes the buffer visible in every page table. Context: process, with perf locked out. */
int ds_map(struct ds *ds);
void ds_unmap(struct ds *ds);

/* The rest run on the buffer's CPU, in an NMI or with interrupts off. */

/* Points the hardware at the empty buffer. Call ds_unload() after returning the registers. */
void ds_load(struct ds *ds, struct borrowed *borrowed);
void ds_unload(struct ds *ds);

/* With borrow_renew(), does what ds_load() did once more. */
void ds_reload(struct ds *ds);

/*
 * Finds perf's buffer, where the PMU is shared, and returns whether it has one. If we are @alone
 * in it, the threshold is raised until ds_disown(). Our counters must be stopped for both.
 */
bool ds_adopt(struct ds *ds, u32 record_size, bool alone);
void ds_disown(struct ds *ds);

/*
 * Whether the hardware still points at perf's buffer, which Linux 7.3 does not see to after sleep.
 * Putting that right needs PEBS off.
 */
bool ds_is_in_place(const struct ds *ds);
void ds_put_in_place(const struct ds *ds);

/* Sets what the hardware reloads @counter with after each record. */
void ds_set_reload(struct ds *ds, unsigned int counter, u64 value);

/* The bytes that the hardware has written. */
u32 ds_filled(const struct ds *ds);

/* Whether the hardware may have skipped a record for lack of room. */
bool ds_is_full(const struct ds *ds, u32 filled);

/* Empties the buffer but for its first @kept bytes, unless it no longer holds just @filled. */
bool ds_try_reset(struct ds *ds, u32 filled, u32 kept);

#endif
