/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The hardware's buffer: the debug store, or the physical buffer of Architectural PEBS. */
#ifndef SIMPLE_PEBS_DS_H
#define SIMPLE_PEBS_DS_H

#include <linux/sizes.h>
#include <asm/pgtable_types.h>

#include "borrow.h"
#include "pmu.h"

#define DS_MIN_SIZE SZ_16K
/* The BTS and PEBS slots of the CPU entry area. */
#define DS_ISOLATED_SIZE SZ_128K
/* So that the buffer cannot fill again before the NMI that emptied it has returned. */
#define DS_MIN_RECORDS 32

struct ds_pointers {
	u64 base, index, maximum, threshold;
};

struct ds {
	const struct pmu_features *features;
	unsigned int cpu;
	u64 *buffer;
	u32 size;
	u32 record_size;
	u32 maximum, threshold; /* offsets */

	struct ds_area *area; /* NULL with Architectural PEBS */
	unsigned long base;   /* where the hardware sees the buffer */
	struct ds_pointers saved;
	pte_t saved_ptes[DS_ISOLATED_SIZE / PAGE_SIZE];
	unsigned int mapped_pages;
};

u32 ds_default_size(const struct pmu_features *features);
u32 ds_max_size(const struct pmu_features *features);

/* perf keeps debug-store buffers mapped for as long as it has any hardware event. */
bool ds_perf_has_buffers(void);

/* Context: process. */
int ds_alloc(struct ds *ds, const struct pmu_features *features, unsigned int cpu, u32 size,
	     u32 record_size, unsigned int nr_counters);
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

/* Sets what the hardware reloads @counter with after each record. */
void ds_set_reload(struct ds *ds, unsigned int counter, u64 value);

/* The bytes that the hardware has written. */
u32 ds_filled(const struct ds *ds);

/* Whether the hardware may have skipped a record for lack of room. */
bool ds_is_full(const struct ds *ds, u32 filled);

/* Empties the buffer, unless it no longer holds just @filled bytes. */
bool ds_try_reset(struct ds *ds, u32 filled);

#endif
