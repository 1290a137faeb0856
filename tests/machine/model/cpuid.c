// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Corrects QEMU's answers to CPUID so that they describe the chosen chip. */
#include "model.h"

#define LEAF_LIMIT     0x0
#define LEAF_SIGNATURE 0x1
#define LEAF_FEATURES  0x7
#define LEAF_TSC       0x15

/* The rate of QEMU's APIC timer. */
#define CRYSTAL_MHZ 1000

static void answer(struct cpu *cpu, uint32_t eax, uint32_t ebx, uint32_t ecx, uint32_t edx)
{
	uint64_t *regs = cpu->guest.regs;

	regs[RAX] = eax;
	regs[RBX] = ebx;
	regs[RCX] = ecx;
	regs[RDX] = edx;
}

static void correct_signature(struct cpu *cpu)
{
	uint64_t *regs = cpu->guest.regs;

	regs[RAX] = machine.signature ?: machine.chip->signature;
	regs[RCX] |= BIT(15); /* PERF_CAPABILITIES */
	regs[RCX] |= knob(KNOB_kvm_guest) ? BIT(31) : 0;
	if (cpu->core->pebs_counters) {
		regs[RCX] |= BIT(2);  /* the debug store's 64-bit layout */
		regs[RDX] |= BIT(21); /* the debug store */
	}
}

static void correct_features(struct cpu *cpu, uint32_t subleaf)
{
	const struct chip *chip = machine.chip;
	uint64_t *regs = cpu->guest.regs;

	if (subleaf == 0) {
		regs[RAX] = MAX(regs[RAX], chip->extended_leaf);
		regs[RDX] |= chip->small_core ? BIT(15) : 0;
		regs[RDX] |= chip->lbr == LBR_ARCHITECTURAL ? BIT(19) : 0;
	} else if (subleaf == 1 && chip->extended_leaf) {
		regs[RAX] |= BIT(8);
	}
}

static uint32_t highest_leaf(const struct chip *chip)
{
	if (chip->extended_leaf)
		return 0x23;
	if (chip->lbr == LBR_ARCHITECTURAL)
		return 0x20;
	return chip->version >= 5 ? 0x1b : 0x16;
}

/* QEMU is started with every leaf up to 0x23, and answers unknown ones with zeros. */
void cpuid_correct(struct cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
	uint32_t words[4];

	if (control_leaf(cpu, leaf, subleaf))
		return;
	if (leaf == LEAF_LIMIT)
		cpu->guest.regs[RAX] = highest_leaf(machine.chip);
	else if (leaf == LEAF_SIGNATURE)
		correct_signature(cpu);
	else if (leaf == LEAF_FEATURES)
		correct_features(cpu, subleaf);
	/*
	 * Linux would measure both clocks, which goes far wrong on a busy host. Halves fit its
	 * sums.
	 */
	else if (leaf == LEAF_TSC)
		answer(cpu, CRYSTAL_MHZ / 2, machine.tsc_mhz / 2, CRYSTAL_MHZ * 1000000, 0);
	else if (leaves_describe(machine.chip, cpu->core, leaf, subleaf, words))
		answer(cpu, words[0], words[1], words[2], words[3]);
}
