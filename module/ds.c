// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The hardware's buffer.
 *
 * The CPU writes records through whichever page table is live. With page-table isolation that may
 * be a user one, which maps no kernel memory but the CPU entry area. That area has a debug-store
 * page, always mapped, and two slots that perf maps its buffers into. They are idle while perf is
 * locked out, so our pages go there. Architectural PEBS takes a physical address instead.
 */
#include <linux/gfp.h>
#include <linux/smp.h>
#include <asm/cpu_entry_area.h>

#include "compat.h"
#include "ds.h"

#define MSR_PEBS_BASE	       0x3f4
#define MSR_PEBS_INDEX	       0x3f5
#define INDEX_OFFSET	       GENMASK_ULL(26, 4)
#define INDEX_FULL	       BIT_ULL(31)
#define INDEX_THRESHOLD_ENABLE BIT_ULL(32)
#define INDEX_THRESHOLD	       GENMASK_ULL(63, 32)
#define INDEX_THRESHOLD_SHIFT  32 /* of an offset in bytes */

#define BASE_ORDER GENMASK_ULL(3, 0)

/* How far past this Architectural PEBS can go is not known. */
#define ARCH_SIZE SZ_64K

struct ds_area {
	struct ds_pointers bts, pebs;
	u64 reload[48];
};

static_assert(sizeof(struct debug_store_buffers) == DS_ISOLATED_SIZE);

static bool needs_entry_area(const struct pmu_features *features)
{
	return boot_cpu_has(X86_FEATURE_PTI) && !pmu_is_arch(features);
}

u32 ds_default_size(const struct pmu_features *features)
{
	return pmu_is_arch(features) ? ARCH_SIZE : DS_ISOLATED_SIZE;
}

u32 ds_max_size(const struct pmu_features *features)
{
	return pmu_is_arch(features) || needs_entry_area(features) ? ds_default_size(features) :
								     SZ_4M;
}

void ds_init(struct ds *ds, const struct pmu_features *features, const struct config *config)
{
	*ds = (struct ds){ .features = features, .config = config, .cpu = config->setup.cpu };
	if (!pmu_is_arch(features))
		ds->area = (void *)&get_cpu_entry_area(ds->cpu)->cpu_debug_store;
}

/* Sampling goes on until the interrupt is served, so there must be room above the threshold. */
static void set_threshold(struct ds *ds, u32 record_size)
{
	u32 records = ds->maximum / record_size;
	u32 headroom = clamp(records / 64, (u32)hweight64(ds->config->pebs_counters) + 2, 64U);

	ds->record_size = record_size;
	ds->threshold = min(records - headroom, ds->config->batch) * record_size;
}

int ds_alloc(struct ds *ds)
{
	const gfp_t flags = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;
	const struct config *config = ds->config;
	u32 record_size = record_bytes(config->format, config->groups);
	u32 size = config->setup.buffer_size;
	struct page *pages = alloc_pages_node(cpu_to_node(ds->cpu), flags, get_order(size));

	if (!pages)
		return -ENOMEM;
	ds->buffer = page_address(pages);
	ds->base = (unsigned long)ds->buffer;
	ds->size = size;
	/* One record is slack, should it straddle the end. */
	ds->maximum = (size / record_size - 1) * record_size;
	set_threshold(ds, record_size);
	if (needs_entry_area(ds->features))
		ds->base = (unsigned long)&get_cpu_entry_area(ds->cpu)->cpu_debug_buffers;
	return 0;
}

void ds_free(struct ds *ds)
{
	free_pages((unsigned long)ds->buffer, get_order(ds->size));
}

static pte_t *slot_pte(unsigned long slot, unsigned int page)
{
	unsigned int level;
	pte_t *pte = lookup_address(slot + page * PAGE_SIZE, &level);

	return level == PG_LEVEL_4K ? pte : NULL;
}

bool ds_perf_has_buffers(void)
{
	pte_t *pte =
		slot_pte((unsigned long)get_cpu_entry_area(0)->cpu_debug_buffers.pebs_buffer, 0);

	/* Not pte_present(), which is also true of an idle slot's PAGE_NONE. */
	return pte && pte_flags(ptep_get(pte)) & _PAGE_PRESENT;
}

static void flush_slot(void *data)
{
	const struct ds *ds = data;

	for (u32 at = 0; at < ds->size; at += PAGE_SIZE)
		asm volatile("invlpg (%0)" : : "r"(ds->base + at) : "memory");
}

int ds_map(struct ds *ds)
{
	/* INVLPG reaches the entries of other address spaces only if they are global. */
	pgprot_t prot = __pgprot(pgprot_val(PAGE_KERNEL) | (_PAGE_GLOBAL & __supported_pte_mask));
	unsigned long pfn = PHYS_PFN(__pa(ds->buffer));

	if (!needs_entry_area(ds->features))
		return 0;
	for (unsigned int page = 0; page < ds->size / PAGE_SIZE; page++) {
		pte_t *pte = slot_pte(ds->base, page);

		if (!pte) {
			ds_unmap(ds);
			return -EOPNOTSUPP;
		}
		ds->saved_ptes[page] = ptep_get(pte);
		set_pte(pte, pfn_pte(pfn + page, prot));
		ds->mapped_pages++;
	}
	smp_call_function_single(ds->cpu, flush_slot, ds, true);
	return 0;
}

void ds_unmap(struct ds *ds)
{
	if (!ds->mapped_pages)
		return;
	while (ds->mapped_pages) {
		ds->mapped_pages--;
		set_pte(slot_pte(ds->base, ds->mapped_pages), ds->saved_ptes[ds->mapped_pages]);
	}
	on_each_cpu(flush_slot, ds, true);
}

static u64 empty_arch_index(const struct ds *ds)
{
	return INDEX_THRESHOLD_ENABLE | (ds->threshold & INDEX_OFFSET) << INDEX_THRESHOLD_SHIFT;
}

void ds_reload(struct ds *ds)
{
	if (!ds->area)
		return;
	ds->area->pebs = (struct ds_pointers){
		.base = ds->base,
		.index = ds->base,
		.maximum = ds->base + ds->maximum,
		.threshold = ds->base + ds->threshold,
	};
}

void ds_load(struct ds *ds, struct borrowed *borrowed)
{
	if (!ds->area) {
		borrow_and_watch(borrowed, MSR_PEBS_BASE, __pa(ds->buffer) | get_order(ds->size),
				 ~0ULL);
		borrow_and_watch(borrowed, MSR_PEBS_INDEX, empty_arch_index(ds), INDEX_THRESHOLD);
		return;
	}
	ds->saved = ds->area->pebs;
	ds_reload(ds);
	borrow_and_watch(borrowed, MSR_IA32_DS_AREA, (unsigned long)ds->area, ~0ULL);
}

void ds_unload(struct ds *ds)
{
	if (ds->area)
		ds->area->pebs = ds->saved;
}

static bool find_debug_store(struct ds *ds)
{
	ds->base = ds->area->pebs.base;
	ds->buffer = (u64 *)ds->base;
	ds->size = ds->area->pebs.maximum - ds->base;
	ds->maximum = ds->size;
	return ds->base;
}

static bool find_arch_buffer(struct ds *ds)
{
	u64 base;

	rdmsrq(MSR_PEBS_BASE, base);
	if (!base)
		return false;
	ds->base = base;
	ds->buffer = __va(base & PAGE_MASK);
	ds->size = PAGE_SIZE << (base & BASE_ORDER);
	ds->maximum = ds->size - ds->record_size;
	return true;
}

bool ds_is_in_place(const struct ds *ds)
{
	u64 where;

	rdmsrq(ds->area ? MSR_IA32_DS_AREA : MSR_PEBS_BASE, where);
	return ds->area ? where == (unsigned long)ds->area : where || !ds->base;
}

void ds_put_in_place(const struct ds *ds)
{
	if (ds->area)
		wrmsrq(MSR_IA32_DS_AREA, (unsigned long)ds->area);
	else
		wrmsrq(MSR_PEBS_BASE, ds->base);
}

bool ds_adopt(struct ds *ds, u32 record_size, bool alone)
{
	ds->record_size = record_size;
	if (!(ds->area ? find_debug_store(ds) : find_arch_buffer(ds)))
		return false;
	ds->batching = alone;
	if (!alone)
		return true;

	/* Any record that is there is of an event that has gone. */
	set_threshold(ds, record_size);
	if (ds->area) {
		ds->saved.threshold = ds->area->pebs.threshold;
		ds->area->pebs.index = ds->base;
		ds->area->pebs.threshold = ds->base + ds->threshold;
	} else {
		rdmsrq(MSR_PEBS_INDEX, ds->saved.threshold);
		wrmsrq(MSR_PEBS_INDEX, empty_arch_index(ds));
	}
	return true;
}

void ds_disown(struct ds *ds)
{
	if (!ds->batching)
		return;
	if (ds->area)
		ds->area->pebs.threshold = ds->saved.threshold;
	else
		wrmsrq(MSR_PEBS_INDEX, ds->saved.threshold & INDEX_THRESHOLD);
	ds->batching = false;
}

void ds_set_reload(struct ds *ds, unsigned int counter, u64 value)
{
	unsigned int first_fixed = ds->features->format >= 5 ? 32 : 8;

	if (ds->area)
		ds->area->reload[counter < PMU_FIXED0 ? counter :
							first_fixed + counter - PMU_FIXED0] = value;
}

u32 ds_filled(const struct ds *ds)
{
	u64 offset;

	if (ds->area) {
		offset = READ_ONCE(ds->area->pebs.index) - ds->base;
	} else {
		rdmsrq(MSR_PEBS_INDEX, offset);
		offset &= INDEX_OFFSET;
	}
	return min_t(u64, offset, ds->size);
}

bool ds_is_full(const struct ds *ds, u32 filled)
{
	u64 index;

	if (ds->area)
		return filled + ds->record_size > ds->maximum;
	rdmsrq(MSR_PEBS_INDEX, index);
	return index & INDEX_FULL;
}

bool ds_try_reset(struct ds *ds, u32 filled, u32 kept)
{
	u64 seen = ds->base + filled, index;

	if (!ds->area) {
		rdmsrq(MSR_PEBS_INDEX, index);
		if (min_t(u64, index & INDEX_OFFSET, ds->size) != filled)
			return false;
		/* If perf has met a record, it has lowered the threshold. */
		wrmsrq(MSR_PEBS_INDEX,
		       (ds->batching ? empty_arch_index(ds) : index & INDEX_THRESHOLD) | kept);
		return true;
	}
	/* Past the maximum the index is not the hardware's doing, and no record can follow. */
	if (filled > ds->maximum)
		seen = READ_ONCE(ds->area->pebs.index);
	/* Records land between instructions, so none can slip between this test and its store. */
	return cmpxchg_local(&ds->area->pebs.index, seen, ds->base + kept) == seen;
}
