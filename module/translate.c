// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Records hold only linear addresses. The drain runs in the task that they belong to, and looks
 * them up in its page tables. It takes no lock and no reference: a table is freed only after every
 * CPU has had its interrupts on.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>

#include "compat.h"
#include "sampler.h"
#include "translate.h"

#define NO_PAGE ((struct data_page){})

/* Any entry can change meanwhile, so each is read once, and the walk goes on from the copy. */
static struct data_page walk(pgd_t *root, unsigned long address)
{
	pgd_t pgd = READ_ONCE(*pgd_offset_pgd(root, address));
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd;
	pte_t pte;

	if (!pgd_present(pgd))
		return NO_PAGE;
	p4d = READ_ONCE(*p4d_offset(&pgd, address));
	if (!p4d_present(p4d))
		return NO_PAGE;
	pud = READ_ONCE(*pud_offset(&p4d, address));
	if (!pud_present(pud))
		return NO_PAGE;
	if (pud_leaf(pud))
		return (struct data_page){ PFN_PHYS(pud_pfn(pud)), PUD_SIZE };
	pmd = READ_ONCE(*pmd_offset(&pud, address));
	if (!pmd_present(pmd))
		return NO_PAGE;
	if (pmd_leaf(pmd))
		return (struct data_page){ PFN_PHYS(pmd_pfn(pmd)), PMD_SIZE };
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	if (!pte_present(pte))
		return NO_PAGE;
	return (struct data_page){ PFN_PHYS(pte_pfn(pte)), PAGE_SIZE };
}

/* Context: interrupts off. The live tables have the kernel's half, whosever they are. */
static struct data_page find_page(u64 address)
{
	const struct mm_struct *mm = current->mm;

	if (address < TASK_SIZE_MAX)
		return mm ? walk(mm->pgd, address) : NO_PAGE;
	return address >= PAGE_OFFSET ? walk(__va(read_cr3_pa()), address) : NO_PAGE;
}

static int before_unmapping(struct kprobe *probe, struct pt_regs *regs)
{
	sampler_before_mapping();
	return 0;
}

/* Where a task is about to give up its memory. Most kernels have no tracepoint that early. */
static const char *const last_calls[] = { "do_exit", "begin_new_exec" };
static struct kprobe probes[ARRAY_SIZE(last_calls)];

static DEFINE_MUTEX(users_lock);
static unsigned int users;

static void detach(unsigned int count)
{
	while (count--)
		unregister_kprobe(&probes[count]);
}

static int attach(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		int err;

		probes[i] = (struct kprobe){ .symbol_name = last_calls[i],
					     .pre_handler = before_unmapping };
		err = register_kprobe(&probes[i]);
		if (err) {
			pr_err_ratelimited(
				"pages need a kprobe on %s, which failed with error %d\n",
				last_calls[i], err);
			detach(i);
			return -EOPNOTSUPP;
		}
	}
	return 0;
}

int translate_get(struct config *config)
{
	u64 fields = config->setup.sample_type;
	int err;

	if (!(fields & OUTPUT_PAGE_FIELDS))
		return 0;
	err = fields & PERF_SAMPLE_PHYS_ADDR ? perf_allow_kernel() : 0;
	if (err)
		return err;

	mutex_lock(&users_lock);
	err = users ? 0 : attach();
	if (!err) {
		users++;
		config->find_page = find_page;
	}
	mutex_unlock(&users_lock);
	return err;
}

void translate_put(const struct config *config)
{
	if (!config->find_page)
		return;
	mutex_lock(&users_lock);
	if (!--users)
		detach(ARRAY_SIZE(probes));
	mutex_unlock(&users_lock);
}
