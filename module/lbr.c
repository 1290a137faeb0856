// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Programs the last-branch registers: architectural ones, or those of Ice Lake and Tremont. */
#include "compat.h"
#include "lbr.h"
#include "portable/branches.h"

#define LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)
/* These change only how a sample is written. */
#define LAYOUT \
	(PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_HW_INDEX)

/* The branch types that take calls, and returns, of every kind. */
#define CALLS	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL)
#define RETURNS (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_RETURN)
#define STACK	PERF_SAMPLE_BRANCH_CALL_STACK

/* With these a return removes its call. */
#define SELECT_CALL_STACK  BIT(9)
#define CONTROL_CALL_STACK BIT(3)

/* An architectural entry's type: a direct call. */
#define INFO_CALL (4ULL << 56)

/* LBR_SELECT's bits suppress a kind of branch, and LBR_CTL's admit it. */
static const struct {
	u64 perf; /* the branch types that include this kind */
	u32 select, control;
} kinds[] = {
	{ PERF_SAMPLE_BRANCH_KERNEL, BIT(0), BIT(1) },
	{ PERF_SAMPLE_BRANCH_USER, BIT(1), BIT(2) },
	{ PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_COND, BIT(2), BIT(16) },
	{ CALLS | STACK | PERF_SAMPLE_BRANCH_CALL, BIT(3), BIT(19) },
	{ CALLS | STACK | PERF_SAMPLE_BRANCH_IND_CALL, BIT(4), BIT(20) },
	{ RETURNS | STACK, BIT(5), BIT(21) },
	{ PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_IND_JUMP, BIT(6), BIT(18) },
	/* Direct jumps; then system calls, interrupts and the returns from them. */
	{ PERF_SAMPLE_BRANCH_ANY, BIT(7), BIT(17) },
	{ CALLS | RETURNS, BIT(8), BIT(22) },
};

bool lbr_supports(u64 branch_type)
{
	u64 filter = branch_type & ~LAYOUT, known = 0;

	if (filter & STACK)
		return filter == (STACK | PERF_SAMPLE_BRANCH_USER);
	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++)
		known |= kinds[i].perf;
	return !(filter & ~known) && filter & LEVELS && filter & ~LEVELS;
}

/* Returns whether that was a change. */
static bool assign_msr_bit(u32 msr, u64 bit, bool on)
{
	u64 value;

	rdmsrq(msr, value);
	if (!!(value & bit) == on)
		return false;
	wrmsrq(msr, value ^ bit);
	return true;
}

void lbr_load(const struct pmu_features *features, u64 branch_type, struct borrowed *borrowed)
{
	u64 select = 0, control = ARCH_LBR_CTL_LBREN;

	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (branch_type & kinds[i].perf)
			control |= kinds[i].control;
		else
			select |= kinds[i].select;
	}
	if (branch_type & STACK) {
		select |= SELECT_CALL_STACK;
		control |= CONTROL_CALL_STACK;
		/* Or calls would go unseen until the interrupt is served. perf sets it anew. */
		assign_msr_bit(MSR_IA32_DEBUGCTLMSR, DEBUGCTLMSR_FREEZE_LBRS_ON_PMI, false);
	}
	if (features->arch_lbr) {
		borrow_msr(borrowed, MSR_ARCH_LBR_DEPTH, features->branches);
		borrow_and_watch(borrowed, MSR_ARCH_LBR_CTL, control, ~ARCH_LBR_CTL_LBREN);
		return;
	}
	borrow_and_watch(borrowed, MSR_LBR_SELECT, select, ~0ULL);
	if (!borrowed->failed)
		lbr_clear(features);
}

/* The kernel changes other bits of DEBUGCTL as it runs, so the register cannot be borrowed. */
void lbr_unload(const struct pmu_features *features)
{
	if (!features->arch_lbr)
		assign_msr_bit(MSR_IA32_DEBUGCTLMSR, DEBUGCTLMSR_LBR, false);
}

bool lbr_resume(const struct pmu_features *features)
{
	if (features->arch_lbr)
		return assign_msr_bit(MSR_ARCH_LBR_CTL, ARCH_LBR_CTL_LBREN, true);
	return assign_msr_bit(MSR_IA32_DEBUGCTLMSR, DEBUGCTLMSR_LBR, true);
}

void lbr_clear(const struct pmu_features *features)
{
	/* An entry with no source counts as empty. */
	if (features->arch_lbr)
		wrmsrq(MSR_ARCH_LBR_DEPTH, features->branches);
	else
		for (u32 i = 0; i < features->branches; i++)
			wrmsrq(MSR_LBR_NHM_FROM + i, 0);
	lbr_resume(features);
}

/* Architectural registers go by age. The older ones are a ring, whose newest entry is at @top. */
static void find_entry(const struct pmu_features *features, u32 top, u32 age, u32 *from, u32 *to)
{
	u32 index = features->arch_lbr ? age : (top - age) % features->branches;

	*from = (features->arch_lbr ? MSR_ARCH_LBR_FROM_0 : MSR_LBR_NHM_FROM) + index;
	*to = (features->arch_lbr ? MSR_ARCH_LBR_TO_0 : MSR_LBR_NHM_TO) + index;
}

static u32 read_top(const struct pmu_features *features)
{
	u64 top = 0;

	if (!features->arch_lbr)
		rdmsrq(MSR_LBR_TOS, top);
	return top;
}

void lbr_read_stack(const struct pmu_features *features, struct lbr_stack *stack)
{
	u32 top = read_top(features), age, from, to;

	for (age = 0; age < features->branches; age++) {
		find_entry(features, top, age, &from, &to);
		rdmsrq(from, stack->calls[age].from);
		if (!stack->calls[age].from)
			break;
		rdmsrq(to, stack->calls[age].to);
	}
	stack->depth = age;
}

void lbr_write_stack(const struct pmu_features *features, const struct lbr_stack *stack)
{
	u32 top = read_top(features), from, to;

	for (u32 age = 0; age < min(stack->depth, features->branches); age++) {
		find_entry(features, top, age, &from, &to);
		wrmsrq(from, stack->calls[age].from);
		wrmsrq(to, stack->calls[age].to);
	}
}

void lbr_replace_stack(const struct pmu_features *features, const struct lbr_stack *stack)
{
	lbr_clear(features);
	lbr_write_stack(features, stack);
	for (u32 age = 0; features->arch_lbr && age < min(stack->depth, features->branches); age++)
		if (stack->calls[age].from != BRANCHES_ROOT)
			wrmsrq(MSR_ARCH_LBR_INFO_0 + age, INFO_CALL);
}
