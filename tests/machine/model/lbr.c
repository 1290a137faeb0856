// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Last branch records, legacy and architectural. The entries to interrupts are left out. */
#include "model.h"

#define DEBUGCTL_LBR	    BIT(0)
#define DEBUGCTL_FREEZE_LBR BIT(11)

/* The legacy LBR_SELECT names what to leave out. */
#define SELECT_NO_KERNEL  BIT(0)
#define SELECT_NO_USER	  BIT(1)
#define SELECT_CALL_STACK BIT(9)

/* The architectural LBR_CTL names what to take. */
#define CTL_ENABLE     BIT(0)
#define CTL_KERNEL     BIT(1)
#define CTL_USER       BIT(2)
#define CTL_CALL_STACK BIT(3)

#define INFO_ONE_CYCLE	  1
#define INFO_NO_COUNT	  0xbad /* beside a clear valid bit */
#define INFO_TYPE_OTHER	  UINT64_C(8)
#define INFO_TYPE_SHIFT	  56
#define INFO_CYCLES_VALID BIT(60)
#define MISPREDICTED	  BIT(63)

static const struct {
	uint64_t select, ctl;
} filter_bits[] = {
	[INSN_CONDITIONAL] = { BIT(2), BIT(16) },   [INSN_JUMP] = { BIT(7), BIT(17) },
	[INSN_INDIRECT_JUMP] = { BIT(6), BIT(18) }, [INSN_CALL] = { BIT(3), BIT(19) },
	[INSN_INDIRECT_CALL] = { BIT(4), BIT(20) }, [INSN_RETURN] = { BIT(5), BIT(21) },
	[INSN_FAR] = { BIT(8), BIT(22) },
};

static bool is_architectural(void)
{
	return machine.chip->lbr == LBR_ARCHITECTURAL;
}

bool lbr_enabled(const struct cpu *cpu, enum ring ring)
{
	const struct pmu *pmu = &cpu->pmu;

	if (machine.chip->lbr == LBR_NONE || pmu->status & STATUS_LBR_FROZEN)
		return false;
	if (is_architectural())
		return pmu->lbr_control & CTL_ENABLE &&
		       pmu->lbr_control & (ring == USER ? CTL_USER : CTL_KERNEL);
	return pmu->debugctl & DEBUGCTL_LBR &&
	       !(pmu->lbr_control & (ring == USER ? SELECT_NO_USER : SELECT_NO_KERNEL));
}

/* Age 0 is the newest entry. */
struct lbr_entry *lbr_by_age(struct cpu *cpu, unsigned int age)
{
	return &cpu->pmu.lbr[(cpu->pmu.lbr_top + cpu->lbr_depth - age) % cpu->lbr_depth];
}

static bool passes_filter(uint64_t control, enum insn_kind kind)
{
	return is_architectural() ? control & filter_bits[kind].ctl :
				    !(control & filter_bits[kind].select);
}

static void push(struct cpu *cpu, struct lbr_entry entry)
{
	cpu->pmu.lbr_top = (cpu->pmu.lbr_top + 1) % cpu->lbr_depth;
	*lbr_by_age(cpu, 0) = entry;
}

/* Notes that cpu->branch was taken. */
void lbr_record(struct cpu *cpu, bool mispredicted)
{
	struct pmu *pmu = &cpu->pmu;
	enum insn_kind kind = cpu->branch.insn.kind;
	uint64_t flag = mispredicted ? MISPREDICTED : 0;
	struct lbr_entry entry = { cpu->branch.retired.ip, cpu->branch.retired.next_ip, 0 };

	if (!lbr_enabled(cpu, cpu->branch.ring) || !passes_filter(pmu->lbr_control, kind))
		return;
	if (kind == INSN_RETURN &&
	    pmu->lbr_control & (is_architectural() ? CTL_CALL_STACK : SELECT_CALL_STACK)) {
		*lbr_by_age(cpu, 0) = (struct lbr_entry){};
		pmu->lbr_top = (pmu->lbr_top + cpu->lbr_depth - 1) % cpu->lbr_depth;
		return;
	}
	if (machine.chip->lbr == LBR_FLAGS)
		entry.from = (entry.from & ~MISPREDICTED) | flag;
	else
		entry.info = flag | INFO_ONE_CYCLE;
	if (is_architectural())
		entry.info |= INFO_CYCLES_VALID | (uint64_t)kind << INFO_TYPE_SHIFT;
	push(cpu, entry);
}

void lbr_begin_far(struct cpu *cpu, uint64_t from)
{
	if (!lbr_enabled(cpu, USER) && !lbr_enabled(cpu, KERNEL))
		return;
	cpu->far_branch = from;
	cpu_attend(cpu);
}

/* The filter goes by the ring in which a branch ends, so the kernel shows in a user's records. */
void lbr_end_far(struct cpu *cpu, enum ring ring)
{
	struct lbr_entry entry = { cpu->far_branch, *cpu->guest.rip, INFO_ONE_CYCLE };

	cpu->far_branch = 0;
	if (!lbr_enabled(cpu, ring) || !passes_filter(cpu->pmu.lbr_control, INSN_FAR))
		return;
	if (machine.chip->lbr == LBR_FLAGS)
		entry.from &= ~MISPREDICTED;
	if (is_architectural())
		entry.info = INFO_TYPE_OTHER << INFO_TYPE_SHIFT | INFO_NO_COUNT;
	push(cpu, entry);
}

void lbr_debug_exception(struct cpu *cpu)
{
	cpu->pmu.debugctl &= ~DEBUGCTL_LBR;
	if (is_architectural())
		cpu->pmu.lbr_control &= ~CTL_ENABLE;
}

/* Called for each PMI. */
void lbr_freeze(struct cpu *cpu)
{
	struct pmu *pmu = &cpu->pmu;

	if (!(pmu->debugctl & DEBUGCTL_FREEZE_LBR))
		return;
	if (machine.chip->version >= 4)
		pmu->status |= STATUS_LBR_FROZEN;
	else
		pmu->debugctl &= ~DEBUGCTL_LBR;
}
