// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The PMU's model-specific registers: which exist on a core, and which of their bits. */
#include <string.h>

#include "model.h"

enum {
	MSR_PMC0 = 0xc1,
	MSR_EVTSEL0 = 0x186,
	MSR_MISC_ENABLE = 0x1a0,
	MSR_LBR_SELECT = 0x1c8,
	MSR_LBR_TOS = 0x1c9,
	MSR_DEBUGCTL = 0x1d9,
	MSR_FIXED_CTR0 = 0x309,
	MSR_PERF_METRICS = 0x329,
	MSR_PERF_CAPABILITIES = 0x345,
	MSR_FIXED_CTR_CTRL = 0x38d,
	MSR_GLOBAL_STATUS = 0x38e,
	MSR_GLOBAL_CTRL = 0x38f,
	MSR_STATUS_RESET = 0x390,
	MSR_STATUS_SET = 0x391,
	MSR_PEBS_ENABLE = 0x3f1,
	MSR_PEBS_DATA_CFG = 0x3f2,
	MSR_PEBS_BASE = 0x3f4,
	MSR_PEBS_INDEX = 0x3f5,
	MSR_PEBS_LD_LAT = 0x3f6,
	MSR_PEBS_FRONTEND = 0x3f7,
	MSR_A_PMC0 = 0x4c1,
	MSR_DS_AREA = 0x600,
	MSR_LBR_FROM0 = 0x680,
	MSR_LBR_TO0 = 0x6c0,
	MSR_LBR_INFO0 = 0xdc0,
	MSR_ARCH_LBR_INFO0 = 0x1200,
	MSR_ARCH_LBR_CTL = 0x14ce,
	MSR_ARCH_LBR_DEPTH = 0x14cf,
	MSR_ARCH_LBR_FROM0 = 0x1500,
	MSR_ARCH_LBR_TO0 = 0x1600,
	MSR_V6_GENERAL0 = 0x1900,
	MSR_V6_FIXED0 = 0x1980,
};

/* How many counters each range of addresses has room for. */
#define OLD_GENERAL_RANGE 10
#define OLD_FIXED_RANGE	  7
#define V6_RANGE	  16
#define V6_STRIDE	  4

struct msr {
	enum {
		FOREIGN, /* left to QEMU */
		ABSENT,
		CONSTANT,
		PRESENT
	} state;
	uint64_t *reg; /* NULL if it reads as the constant and keeps nothing */
	uint64_t constant;
	uint64_t writable;
};

static struct msr msr_if(bool exists, uint64_t *reg, uint64_t writable)
{
	return (struct msr){ .state = exists ? PRESENT : ABSENT, .reg = reg, .writable = writable };
}

static struct msr constant(uint64_t value)
{
	return (struct msr){ .state = CONSTANT, .constant = value };
}

static bool has_full_width_writes(const struct cpu *cpu)
{
	return !(cpu->core->flags & CORE_NARROW_WRITES);
}

/* KVM hides adaptive records, and with them PEBS on fixed counters. */
static bool has_baseline(void)
{
	return machine.chip->format >= 4 && !knob(KNOB_kvm_guest);
}

static uint64_t capabilities(const struct cpu *cpu)
{
	const struct core *core = cpu->core;
	uint64_t value = machine.chip->lbr | machine.reported_format << 8;

	value |= core->pebs_counters ? BIT(6) | BIT(7) : 0; /* trap-like, with registers */
	value |= has_full_width_writes(cpu) ? BIT(13) : 0;
	value |= has_baseline() ? BIT(14) : 0;
	value |= core->flags & CORE_METRICS ? BIT(15) : 0;
	value |= core->flags & CORE_RETIRE_LATENCY ? BIT(17) : 0;
	return value;
}

static bool has_ds_pebs(const struct cpu *cpu)
{
	return cpu->core->pebs_counters && !chip_is_architectural(machine.chip);
}

static uint64_t evtsel_bits(void)
{
	uint64_t bits = BITS(31, 0);

	if (machine.chip->version >= 5)
		bits &= ~EVTSEL_ANY;
	if (has_baseline())
		bits |= EVTSEL_ADAPTIVE;
	if (machine.chip->version >= 6)
		bits |= BIT(36) | BITS(47, 40); /* EQ and UMASK2 */
	return bits;
}

static uint64_t fixed_ctrl_bits(const struct core *core)
{
	uint64_t each = machine.chip->version >= 5 ? 0xb : 0xf, bits = 0;

	if (has_baseline())
		each |= BIT(32);
	for_each_bit(i, core->counters >> FIXED0)
		bits |= each << 4 * i;
	return bits;
}

static uint64_t global_ctrl_bits(const struct core *core)
{
	return core->counters | (core->flags & CORE_METRICS ? STATUS_METRICS : 0);
}

static uint64_t status_bits(const struct core *core)
{
	uint64_t bits = global_ctrl_bits(core) | BITS(63, 61);

	if (machine.chip->version >= 4)
		bits |= BIT(55) | BITS(60, 58);
	return bits | (chip_is_architectural(machine.chip) ? STATUS_ARCH_PEBS : 0);
}

static uint64_t pebs_enable_bits(const struct core *core)
{
	uint64_t bits = core->pebs_counters & (has_baseline() ? UINT64_MAX : GENERAL_COUNTERS);

	if (machine.chip->version < 5 && core->flags & CORE_LOAD_LATENCY)
		bits |= core->pebs_counters * PEBS_ENABLE_LATENCY(0);
	return bits | (core->flags & CORE_PRECISE_STORE ? PEBS_ENABLE_STORES : 0);
}

static uint64_t data_cfg_bits(const struct core *core)
{
	uint64_t bits = BITS(3, 0) | (uint64_t)(MAX_LBRS - 1) << 24;

	if (machine.chip->format >= 6)
		bits |= BITS(5, 4) | (core->counters & GENERAL_COUNTERS) << 32 |
			core->counters >> FIXED0 << 48;
	return bits;
}

static uint64_t cfg_c_bits(const struct core *core)
{
	uint64_t groups = CFG_C_GROUPS & ~(core->flags & CORE_METRICS ? 0 : CFG_C_METRICS);

	return CFG_C_RELOAD |
	       (chip_is_architectural(machine.chip) ? CFG_C_ALLOW | groups | CFG_C_ENABLE : 0);
}

static struct msr find_v6_counter_msr(struct cpu *cpu, unsigned int first, unsigned int offset)
{
	struct pmu *pmu = &cpu->pmu;
	unsigned int counter = first + offset / V6_STRIDE;
	bool exists = machine.chip->version >= 6 && cpu->core->counters & BIT(counter);
	bool reloadable = cpu->core->reloadable_counters & BIT(counter);

	switch (offset % V6_STRIDE) {
	case 0:
		return msr_if(exists, &pmu->count[counter], COUNTER_MASK);
	case 1:
		return msr_if(exists && counter < FIXED0, &pmu->evtsel[counter % FIXED0],
			      evtsel_bits());
	case 2:
		return msr_if(reloadable, &pmu->cfg_b[counter], cpu->core->reloadable_counters);
	default:
		return msr_if(reloadable || (exists && chip_is_architectural(machine.chip)),
			      &pmu->cfg_c[counter], cfg_c_bits(cpu->core));
	}
}

static struct msr find_counter_msr(struct cpu *cpu, uint32_t number)
{
	struct pmu *pmu = &cpu->pmu;
	/* General counters from the ninth on are only in the range of version 6. */
	uint64_t exist = cpu->core->counters & ~BITS(FIXED0 - 1, 8);
	unsigned int i;

	switch (number) {
	case MSR_PMC0 ... MSR_PMC0 + OLD_GENERAL_RANGE - 1:
		i = number - MSR_PMC0;
		return msr_if(exist & BIT(i), &pmu->count[i], COUNTER_MASK);
	case MSR_A_PMC0 ... MSR_A_PMC0 + OLD_GENERAL_RANGE - 1:
		i = number - MSR_A_PMC0;
		return msr_if(exist & BIT(i) && has_full_width_writes(cpu), &pmu->count[i],
			      COUNTER_MASK);
	case MSR_EVTSEL0 ... MSR_EVTSEL0 + OLD_GENERAL_RANGE - 1:
		i = number - MSR_EVTSEL0;
		return msr_if(exist & BIT(i), &pmu->evtsel[i], evtsel_bits());
	case MSR_FIXED_CTR0 ... MSR_FIXED_CTR0 + OLD_FIXED_RANGE - 1:
		i = FIXED0 + number - MSR_FIXED_CTR0;
		return msr_if(exist & BIT(i), &pmu->count[i], COUNTER_MASK);
	case MSR_V6_GENERAL0 ... MSR_V6_GENERAL0 + V6_RANGE *V6_STRIDE - 1:
		return find_v6_counter_msr(cpu, 0, number - MSR_V6_GENERAL0);
	case MSR_V6_FIXED0 ... MSR_V6_FIXED0 + V6_RANGE *V6_STRIDE - 1:
		return find_v6_counter_msr(cpu, FIXED0, number - MSR_V6_FIXED0);
	default:
		return (struct msr){ .state = FOREIGN };
	}
}

static struct msr find_global_msr(struct cpu *cpu, uint32_t number)
{
	const struct core *core = cpu->core;
	struct pmu *pmu = &cpu->pmu;

	switch (number) {
	case MSR_MISC_ENABLE: /* fast strings, a PMU, no BTS, and perhaps no PEBS */
		return (struct msr){
			.state = PRESENT,
			.constant = BIT(0) | BIT(7) | BIT(11) | (has_ds_pebs(cpu) ? 0 : BIT(12)),
			.writable = UINT64_MAX,
		};
	case MSR_DEBUGCTL:
		return msr_if(true, &pmu->debugctl, BITS(15, 0));
	case MSR_PERF_METRICS:
		return msr_if(core->flags & CORE_METRICS, &pmu->metrics, UINT64_MAX);
	case MSR_PERF_CAPABILITIES:
		return constant(capabilities(cpu));
	case MSR_FIXED_CTR_CTRL:
		return msr_if(true, &pmu->fixed_ctrl, fixed_ctrl_bits(core));
	case MSR_GLOBAL_STATUS:
		return constant(pmu->status);
	case MSR_GLOBAL_CTRL:
		return msr_if(true, &pmu->global_ctrl, global_ctrl_bits(core));
	case MSR_STATUS_RESET:
		return msr_if(true, NULL, status_bits(core));
	case MSR_STATUS_SET:
		return msr_if(machine.chip->version >= 4, NULL, status_bits(core));
	default:
		return (struct msr){ .state = FOREIGN };
	}
}

static struct msr find_pebs_msr(struct cpu *cpu, uint32_t number)
{
	const struct core *core = cpu->core;
	struct pmu *pmu = &cpu->pmu;
	bool architectural = chip_is_architectural(machine.chip);

	switch (number) {
	case MSR_PEBS_ENABLE:
		return msr_if(has_ds_pebs(cpu), &pmu->pebs_enable, pebs_enable_bits(core));
	case MSR_PEBS_DATA_CFG:
		return msr_if(chip_is_adaptive(machine.chip) && has_baseline(), &pmu->data_cfg,
			      data_cfg_bits(core));
	case MSR_PEBS_BASE:
		return msr_if(architectural, &pmu->pebs_base, BITS(51, 12) | BITS(3, 0));
	case MSR_PEBS_INDEX:
		return msr_if(architectural, &pmu->pebs_index,
			      INDEX_OFFSET | INDEX_FULL | INDEX_INTERRUPT | INDEX_THRESHOLD);
	case MSR_PEBS_LD_LAT:
		return msr_if(core->flags & CORE_LOAD_LATENCY, &pmu->load_latency, BITS(15, 0));
	case MSR_PEBS_FRONTEND:
		return msr_if(core->frontend_bits, &pmu->frontend, core->frontend_bits);
	case MSR_DS_AREA:
		return msr_if(core->pebs_counters, &pmu->ds_area, UINT64_MAX);
	default:
		return (struct msr){ .state = FOREIGN };
	}
}

static struct msr find_legacy_lbr_msr(struct cpu *cpu, uint32_t number)
{
	struct pmu *pmu = &cpu->pmu;
	struct lbr_entry *entry = &pmu->lbr[number % MAX_LBRS];
	bool legacy = machine.chip->lbr != LBR_ARCHITECTURAL;
	bool exists = legacy && number % MAX_LBRS < cpu->lbr_depth;

	switch (number) {
	case MSR_LBR_SELECT:
		return msr_if(legacy, &pmu->lbr_control, BITS(9, 0));
	case MSR_LBR_TOS:
		return msr_if(legacy, &pmu->lbr_top, cpu->lbr_depth - 1);
	case MSR_LBR_FROM0 ... MSR_LBR_FROM0 + MAX_LBRS - 1:
		return msr_if(exists, &entry->from, UINT64_MAX);
	case MSR_LBR_TO0 ... MSR_LBR_TO0 + MAX_LBRS - 1:
		return msr_if(exists, &entry->to, UINT64_MAX);
	case MSR_LBR_INFO0 ... MSR_LBR_INFO0 + MAX_LBRS - 1:
		return msr_if(exists && machine.chip->lbr != LBR_FLAGS, &entry->info, UINT64_MAX);
	default:
		return (struct msr){ .state = FOREIGN };
	}
}

static struct msr find_architectural_lbr_msr(struct cpu *cpu, uint32_t number)
{
	unsigned int age = number % MAX_LBRS;
	bool architectural = machine.chip->lbr == LBR_ARCHITECTURAL;
	bool exists = architectural && age < cpu->lbr_depth;

	switch (number) {
	case MSR_ARCH_LBR_CTL:
		return msr_if(architectural, &cpu->pmu.lbr_control, BITS(22, 16) | BITS(3, 0));
	case MSR_ARCH_LBR_DEPTH:
		return msr_if(architectural, &cpu->lbr_depth, BITS(5, 3));
	case MSR_ARCH_LBR_FROM0 ... MSR_ARCH_LBR_FROM0 + MAX_LBRS - 1:
		return msr_if(exists, exists ? &lbr_by_age(cpu, age)->from : NULL, UINT64_MAX);
	case MSR_ARCH_LBR_TO0 ... MSR_ARCH_LBR_TO0 + MAX_LBRS - 1:
		return msr_if(exists, exists ? &lbr_by_age(cpu, age)->to : NULL, UINT64_MAX);
	case MSR_ARCH_LBR_INFO0 ... MSR_ARCH_LBR_INFO0 + MAX_LBRS - 1:
		return msr_if(exists, exists ? &lbr_by_age(cpu, age)->info : NULL, UINT64_MAX);
	default:
		return (struct msr){ .state = FOREIGN };
	}
}

static struct msr find_msr(struct cpu *cpu, uint32_t number)
{
	static struct msr (*const finders[])(struct cpu *, uint32_t) = {
		find_global_msr,     find_counter_msr,		 find_pebs_msr,
		find_legacy_lbr_msr, find_architectural_lbr_msr,
	};
	struct msr msr = { .state = FOREIGN };

	for (size_t i = 0; i < G_N_ELEMENTS(finders) && msr.state == FOREIGN; i++)
		msr = finders[i](cpu, number);
	return msr;
}

enum msr_result msr_read(struct cpu *cpu, uint32_t number, uint64_t *value)
{
	struct msr msr = find_msr(cpu, number);

	if (msr.state == FOREIGN)
		return MSR_NOT_OURS;
	if (msr.state == ABSENT)
		return MSR_REFUSED;
	count_settle(cpu);
	pebs_poll(cpu, true);
	*value = msr.reg ? *msr.reg : msr.constant;
	return MSR_DONE;
}

/* RDPMC. */
enum msr_result msr_read_counter(struct cpu *cpu, uint32_t selector, uint64_t *value)
{
	unsigned int index = selector & ~BIT(30),
		     counter = index + (selector & BIT(30) ? FIXED0 : 0);

	if (selector == BIT(29))
		return msr_read(cpu, MSR_PERF_METRICS, value);
	if (index >= FIXED0 || !(cpu->core->counters & BIT(counter)))
		return MSR_REFUSED;
	count_settle(cpu);
	*value = cpu->pmu.count[counter];
	return MSR_DONE;
}

static bool is_valid(const struct msr *msr, uint32_t number, uint64_t value)
{
	if (msr->state != PRESENT || value & ~msr->writable)
		return false;
	if (number == MSR_DS_AREA) /* canonical */
		return value < BIT(47) || value >= BITS(63, 47);
	if (number == MSR_ARCH_LBR_DEPTH)
		return value == 8 || value == 16 || value == 32;
	return true;
}

static void store(struct cpu *cpu, const struct msr *msr, uint32_t number, uint64_t value)
{
	struct pmu *pmu = &cpu->pmu;

	if (msr->reg) {
		rules_check_write(cpu, msr->reg, value);
		*msr->reg = value;
	}
	for_each_bit(i, pmu->armed)
		if (msr->reg == &pmu->count[i])
			pmu->armed &= ~BIT(i);
	if (number == MSR_STATUS_RESET) {
		pmu->status &= ~value;
		pmi_acknowledged(cpu);
	} else if (number == MSR_STATUS_SET) {
		pmu->status |= value;
	} else if (number == MSR_ARCH_LBR_DEPTH) {
		memset(pmu->lbr, 0, sizeof(pmu->lbr));
	}
}

enum msr_result msr_write(struct cpu *cpu, uint32_t number, uint64_t value)
{
	struct pmu *pmu = &cpu->pmu;
	struct msr msr = find_msr(cpu, number);
	uint64_t was_running = pmu->running, was_precise = pmu->precise;

	if (msr.state == FOREIGN)
		return MSR_NOT_OURS;
	if (number - MSR_PMC0 < OLD_GENERAL_RANGE) /* takes 32 bits, and extends their sign */
		value = (int64_t)(int32_t)value & COUNTER_MASK;
	if (!is_valid(&msr, number, value))
		return MSR_REFUSED;
	tally(cpu, TALLY_msr_writes, 1);
	count_settle(cpu);
	pebs_poll(cpu, true);
	store(cpu, &msr, number, value);
	count_update(cpu);
	rules_check_change(cpu, was_running, was_precise);
	pebs_stopped(cpu, was_running & ~pmu->running);
	if (was_running & ~pmu->running || was_precise & ~pmu->precise)
		pmi_stopped(cpu, was_precise & ~pmu->precise);
	if (pmu->precise | was_precise)
		pmi_disturb(cpu);
	return MSR_DONE;
}
