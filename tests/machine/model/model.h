/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * An Intel PMU for QEMU's software emulation: its state, and what its parts offer each other.
 * Each CPU's state belongs to that CPU's thread. Only tallies and knobs are shared.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdatomic.h>
#include <stdio.h>

#include "chip.h"
#include "decode.h"
#include "guest.h"

#define MAX_CPUS	 64
#define MAX_COUNTERS	 48
#define MAX_LBRS	 32
#define MAX_RECORD_WORDS 224
#define COUNTER_MASK	 BITS(COUNTER_BITS - 1, 0)

#define EVTSEL_USR	BIT(16)
#define EVTSEL_OS	BIT(17)
#define EVTSEL_EDGE	BIT(18)
#define EVTSEL_INT	BIT(20)
#define EVTSEL_ANY	BIT(21)
#define EVTSEL_EN	BIT(22)
#define EVTSEL_INVERT	BIT(23)
#define EVTSEL_ADAPTIVE BIT(34)

#define STATUS_METRICS	  BIT(48)
#define STATUS_ARCH_PEBS  BIT(54)
#define STATUS_LBR_FROZEN BIT(58)
#define STATUS_DS_PEBS	  BIT(62)

#define PEBS_ENABLE_LATENCY(counter) BIT(32 + (counter))
#define PEBS_ENABLE_STORES	     BIT(63)

#define DATA_CFG_MEMORY	  BIT(0)
#define DATA_CFG_GPRS	  BIT(1)
#define DATA_CFG_XMM	  BIT(2)
#define DATA_CFG_LBR	  BIT(3)
#define DATA_CFG_COUNTERS BIT(4)

/* Architectural PEBS. A record's header names its groups by the same bits as CFG_C. */
#define CFG_C_RELOAD   BITS(31, 0)
#define CFG_C_ALLOW    BIT(35) /* this counter's value may go into snapshots */
#define CFG_C_GENERAL  BIT(36)
#define CFG_C_FIXED    BIT(37)
#define CFG_C_METRICS  BIT(38)
#define CFG_C_SNAPSHOT (CFG_C_GENERAL | CFG_C_FIXED | CFG_C_METRICS)
#define CFG_C_LBR      BITS(41, 40)
#define CFG_C_XMM      BIT(49)
#define CFG_C_GPRS     BIT(61)
#define CFG_C_MEMORY   BIT(62)
#define CFG_C_GROUPS   (CFG_C_SNAPSHOT | CFG_C_LBR | CFG_C_XMM | CFG_C_GPRS | CFG_C_MEMORY)
#define CFG_C_ENABLE   BIT(63)

#define INDEX_OFFSET	BITS(26, 4)
#define INDEX_FULL	BIT(31)
#define INDEX_INTERRUPT BIT(32)
#define INDEX_THRESHOLD BITS(58, 36)

enum ring {
	USER,
	KERNEL,
	RINGS
};

/* A run of instructions that QEMU translates as one. Only the last can be a branch. */
struct block {
	struct insn last;
	uint16_t count;
	uint16_t offset[]; /* of each instruction, and then of the end */
};

/* An instruction that caused an event. */
struct retired {
	uint64_t ip;
	uint64_t next_ip;
	uint64_t address; /* of its data */
	bool modified;	  /* by another CPU */
};

struct record {
	uint64_t counters;
	size_t size; /* in bytes */
	uint64_t word[MAX_RECORD_WORDS];
};

struct lbr_entry {
	uint64_t from, to, info;
};

/* The registers, and all else that a reset clears. */
struct pmu {
	uint64_t count[MAX_COUNTERS];
	uint64_t evtsel[FIXED0];
	uint64_t cfg_b[MAX_COUNTERS], cfg_c[MAX_COUNTERS];
	uint64_t fixed_ctrl, global_ctrl, status, metrics, debugctl;
	uint64_t pebs_enable, data_cfg, load_latency, frontend, ds_area, pebs_base, pebs_index;
	uint64_t lbr_control, lbr_top;
	struct lbr_entry lbr[MAX_LBRS];

	/* Masks of counters. All but the first follow from the registers: see count_update(). */
	uint64_t armed;
	uint64_t running, precise;
	uint64_t of_kind[EVENT_KINDS];
	uint64_t in_ring[RINGS];

	struct {
		uint64_t cause; /* status bits; 0 if no PMI is on its way */
		uint64_t due;	/* in instructions */
		bool awaits_stop, after_stop;
	} pmi;
	struct record late_record; /* none if its size is 0 */
	uint64_t late_record_due;  /* in instructions; 0 while its counter runs */
};

struct cpu {
	/* Until insns would pass limit, a block costs one addition. */
	uint64_t insns[RINGS];
	uint64_t limit[RINGS];
	uint64_t settled[RINGS]; /* how much of insns the counters have been given */
	uint64_t memory_counters[RINGS];
	/* The latest load and store: their instruction's site, and the time of its block. */
	struct access {
		const void *site;
		uint64_t time;
	} accesses[2];

	/* A branch retires when the next block shows where it went. */
	struct {
		bool pending;
		enum ring ring;
		struct insn insn;
		struct retired retired;
		uint64_t block_start;
	} branch;
	uint64_t far_branch; /* the address of one that the branch records wait for, or 0 */
	/* QEMU runs CPUID and RDMSR itself; the model then corrects the result. */
	struct {
		bool pending;
		enum insn_kind kind;
		uint32_t eax, ecx;
		uint64_t value;
	} query;

	unsigned int index;
	const struct core *core;
	struct guest guest;
	struct pmu pmu;
	uint64_t lbr_depth;
	bool foreign_nmi_sent;
	uint64_t foreign_nmi_time;
	uint64_t random;
	unsigned int seeding;
	uint64_t writes_at_reset;
	atomic_bool must_reset;
	_Atomic uint64_t tally[TALLY_COUNT];
} __attribute__((aligned(64)));

struct machine {
	struct cpu cpus[MAX_CPUS];
	unsigned int cpu_count;
	const struct chip *chip;
	unsigned int reported_format;
	uint32_t signature; /* 0 for that of the chip */
	unsigned int tsc_mhz;
	FILE *log;
};

extern struct machine machine;

static inline uint64_t cpu_time(const struct cpu *cpu)
{
	return cpu->insns[USER] + cpu->insns[KERNEL];
}

/* Makes the next block go through count_block(). */
static inline void cpu_attend(struct cpu *cpu)
{
	cpu->limit[USER] = 0;
	cpu->limit[KERNEL] = 0;
}

static inline unsigned int load_latency(const struct retired *insn)
{
	return insn->modified ? MODEL_MODIFIED_LATENCY : model_latency(insn->address);
}

/* coherence.c */
bool coherence_access(const struct cpu *cpu, uint64_t address, bool store);

/* control.c */
bool control_option(const char *name, unsigned int value);
bool control_leaf(struct cpu *cpu, uint32_t leaf, uint32_t argument);
unsigned int knob(enum model_knob which);
void tally(struct cpu *cpu, enum model_tally which, uint64_t amount);
uint64_t random_below(struct cpu *cpu, uint64_t bound);
bool chance(struct cpu *cpu, enum model_knob which);
void violation(struct cpu *cpu, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* options.c */
bool options_apply(int argc, char **argv);

/* count.c */
uint64_t counter_control(const struct pmu *pmu, unsigned int counter);
uint64_t counter_reload_value(const struct pmu *pmu, unsigned int counter);
void count_settle(struct cpu *cpu);
void count_update(struct cpu *cpu);
void count_reset(struct cpu *cpu, bool power_lost);
void count_block(struct cpu *cpu, const struct block *block, enum ring ring);
void count_access(struct cpu *cpu, enum ring ring, bool store, const struct retired *insn);

/* cpuid.c */
void cpuid_correct(struct cpu *cpu, uint32_t leaf, uint32_t subleaf);

/* msr.c */
enum msr_result {
	MSR_NOT_OURS,
	MSR_DONE,
	MSR_REFUSED
};

enum msr_result msr_read(struct cpu *cpu, uint32_t number, uint64_t *value);
enum msr_result msr_write(struct cpu *cpu, uint32_t number, uint64_t value);
enum msr_result msr_read_counter(struct cpu *cpu, uint32_t selector, uint64_t *value);

/* rules.c */
void rules_check_write(struct cpu *cpu, const uint64_t *reg, uint64_t value);
void rules_check_change(struct cpu *cpu, uint64_t was_running, uint64_t was_precise);

/* pebs.c */
void pebs_assist(struct cpu *cpu, uint64_t counters, const struct retired *insn);
void pebs_stopped(struct cpu *cpu, uint64_t counters);
void pebs_poll(struct cpu *cpu, bool touched);

/* record.c */
void record_build(struct cpu *cpu, uint64_t counters, const struct retired *insn,
		  struct record *record);
void record_land_late(const struct cpu *cpu, struct record *record);

/* pmi.c */
void pmi_raise(struct cpu *cpu, uint64_t cause);
void pmi_poll(struct cpu *cpu);
void pmi_stopped(struct cpu *cpu, bool pebs_off);
void pmi_acknowledged(struct cpu *cpu);
void pmi_disturb(struct cpu *cpu);

/* lbr.c */
bool lbr_enabled(const struct cpu *cpu, enum ring ring);
struct lbr_entry *lbr_by_age(struct cpu *cpu, unsigned int age);
void lbr_record(struct cpu *cpu, bool mispredicted);
void lbr_begin_far(struct cpu *cpu, uint64_t from);
void lbr_end_far(struct cpu *cpu, enum ring ring);
void lbr_debug_exception(struct cpu *cpu);
void lbr_freeze(struct cpu *cpu);

#endif
