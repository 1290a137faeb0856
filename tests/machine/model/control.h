/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a guest can know of the model: its ground truth, its knobs and its made-up caches. */
#ifndef MODEL_CONTROL_H
#define MODEL_CONTROL_H

/* Spare CPUID leaves. This one returns MODEL_SIGNATURE in EAX. */
#define MODEL_LEAF_SIGNATURE 0x4f000000u
#define MODEL_SIGNATURE	     0x53424550u
/* EAX is 1 if this CPU was sent a foreign NMI since the last time that it asked. */
#define MODEL_LEAF_TAKE_NMI 0x4f000001u
/* Add a tally's number. EDX:EAX returns it, summed over the CPUs. */
#define MODEL_LEAF_TALLY 0x4f000100u
/* Add a knob's number. ECX is its new value; EAX returns the old one. */
#define MODEL_LEAF_KNOB 0x4f000200u

/* clang-format off */
#define MODEL_TALLIES(X) \
	X(records)	/* PEBS records written */ \
	X(dropped)	/* records skipped because the buffer was full */ \
	X(collisions)	/* records written that count for more than one counter */ \
	X(pebs_events)	/* events counted by counters with PEBS on; exact once they stop */ \
	X(faults)	/* PEBS accesses to memory that is not fit for them */ \
	X(violations)	/* breaches of the PMU's rules, faults included */ \
	X(refusals)	/* RDMSR, WRMSR and RDPMC that raised #GP */ \
	X(interrupts)	/* PMIs delivered */ \
	X(masked)	/* PMIs lost because LVTPC was masked */ \
	X(late_records)	/* records written after their counter had stopped */ \
	X(late_pmis)	/* PMIs delivered after their counter had stopped */ \
	X(disarmed)	/* counters that lost a record to a stop: see the knob */ \
	X(foreign_nmis) \
	X(msr_writes)	/* to the PMU's registers */ \
	X(user_insns) \
	X(kernel_insns)

/* All start at 0. A chance is in percent, and drawn from a generator that "seed" restarts. */
#define MODEL_KNOBS(X) \
	X(seed) \
	X(hold_pmi)	/* 1: threshold PMIs wait until it is 0 again, so that buffers fill */ \
	X(skid)		/* a PMI, or a late record after a stop, takes up to this many instructions */ \
	X(late_records)	/* chance that a record lands only with the next, or after a stop */ \
	X(late_pmis)	/* chance that a threshold PMI waits a long while for a stop */ \
	X(foreign_nmis)	/* chance of an NMI after a write to the PMU while PEBS is on */ \
	X(suspend)	/* 1: a CPU that restarts wipes the boot CPU's PMU too, as in real sleep */ \
	X(stop_disarms)	/* 1: a counter that is stopped between overflow and record never writes it */ \
	X(no_records)	/* 1: counters overflow and write nothing */ \
	X(kvm_guest)	/* 1: a chip of format 4 or 5 looks and behaves as it does under KVM */ \
	X(coherence)	/* 1: loads may find their line modified by another CPU */ \
	X(tolerate)	/* 1: violations are tallied but do not fail the run */

#define MODEL_TALLY_ID(name)	TALLY_##name,
#define MODEL_KNOB_ID(name)	KNOB_##name,
#define MODEL_NAME(name)	#name,

enum model_tally { MODEL_TALLIES(MODEL_TALLY_ID) TALLY_COUNT };
enum model_knob { MODEL_KNOBS(MODEL_KNOB_ID) KNOB_COUNT };
/* clang-format on */

/* Where data comes from depends on its address alone: 64-byte lines take turns. */
enum model_level {
	MODEL_L1,
	MODEL_L2,
	MODEL_L3,
	MODEL_DRAM,
	MODEL_LEVELS
};

#define MODEL_LINE_BYTES 64
/* But with the knob "coherence", a line that another CPU has modified takes this many cycles. */
#define MODEL_MODIFIED_LATENCY 120

static inline enum model_level model_level(unsigned long address)
{
	return address / MODEL_LINE_BYTES % MODEL_LEVELS;
}

/* In cycles. Where a record has an instruction latency as well, that is 2 more. */
static inline unsigned int model_latency(unsigned long address)
{
	static const unsigned int latency[MODEL_LEVELS] = { 5, 14, 50, 200 };

	return latency[model_level(address)];
}

#endif
