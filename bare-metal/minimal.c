// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A whole PEBS driver for one CPU and one event, to be read from top to bottom.
 *
 * A counter starts at minus the period and counts an event. Its overflow arms PEBS. At the next
 * event the CPU itself writes a record to a buffer and reloads the counter, with no interrupt.
 * Only when the buffer is nearly full does an NMI come, in which we empty it.
 *
 * It runs in ring 0 of 64-bit mode, and assumes that nothing else uses the PMU. docs/porting.md
 * says where Intel's manual describes each register, and what a full driver adds.
 *
 * Its user calls pebs_probe(), pebs_start() and pebs_stop(), and pebs_nmi() in every NMI. The user
 * supplies pebs_deliver(), which gets each batch of records and walks it with pebs_decode().
 * minimal.h declares these, PEBS_PERIOD, and two structs that only hold what is assigned here.
 */
#include "minimal.h"

#define BIT(n) (1ULL << (n))

/* CPUID leaf 1 */
#define CPUID_DS_64	   BIT(2)  /* in ECX: the debug store has the 64-bit layout */
#define CPUID_CAPABILITIES BIT(15) /* in ECX: IA32_PERF_CAPABILITIES exists */
#define CPUID_DS	   BIT(21) /* in EDX: there is a debug store */
/* CPUID leaf 0xa, in EAX */
#define PERFMON_VERSION(eax)	   ((eax)&0xff)
#define PERFMON_COUNTER_WIDTH(eax) ((eax) >> 16 & 0xff)

#define IA32_MISC_ENABLE 0x1a0
#define MISC_NO_PEBS	 BIT(12)

#define IA32_PERF_CAPABILITIES	 0x345
#define CAPABILITY_FORMAT(value) ((value) >> 8 & 0xf)
#define CAPABILITY_ADAPTIVE	 BIT(14) /* Intel's "PEBS baseline": MSR_PEBS_DATA_CFG exists */

/* General counter n. A write takes 32 bits and extends their sign, so a period is below 2^31. */
#define IA32_PMC(n) (0xc1 + (n))

/* What counter n counts. Bits 7:0 are the event's number, and 15:8 its unit mask. */
#define IA32_PERFEVTSEL(n) (0x186 + (n))
#define SELECT_USER	   BIT(16) /* count in rings 1 to 3 */
#define SELECT_KERNEL	   BIT(17) /* count in ring 0 */
#define SELECT_INTERRUPT   BIT(20) /* leave it clear, or each overflow interrupts as well */
#define SELECT_ENABLE	   BIT(22)
#define SELECT_ADAPTIVE	   BIT(34) /* its records have the groups of MSR_PEBS_DATA_CFG */

/* In each of these four, bit n stands for general counter n. */
#define IA32_PERF_GLOBAL_STATUS	      0x38e   /* it has overflowed */
#define IA32_PERF_GLOBAL_CTRL	      0x38f   /* it may count, if SELECT_ENABLE agrees */
#define IA32_PERF_GLOBAL_STATUS_RESET 0x390   /* writing 1 clears that bit of the status */
#define IA32_PEBS_ENABLE	      0x3f1   /* its overflow arms PEBS */
#define STATUS_THRESHOLD	      BIT(62) /* the buffer's index has reached its threshold */

/* The optional groups of an adaptive record. One value serves all counters. */
#define MSR_PEBS_DATA_CFG 0x3f2
#define GROUP_MEMORY	  BIT(0)

/* The linear address of struct debug_store. */
#define IA32_DS_AREA 0x600

/* The local APIC's entry for the PMU's interrupt, at offset 0x340. Delivery masks it. */
#define APIC_LVTPC   (*(volatile u32 *)0xfee00340)
#define LVTPC_NMI    0x400
#define LVTPC_MASKED BIT(16)

/*
 * The CPU reads and writes this, and the buffer, through whichever page table is live, and cannot
 * take a fault. So both must be present, writable, accessed and dirty in every one.
 */
static volatile struct debug_store {
	u64 branch_trace[4]; /* 0x00: another feature's */
	u64 base;	     /* 0x20: the buffer's first byte */
	u64 index;	     /* 0x28: where the next record goes; the CPU advances it */
	u64 maximum;	     /* 0x30: no record goes past this */
	u64 threshold;	     /* 0x38: an index at or past this interrupts */
	u64 reload[48];	     /* 0x40: [n] goes into general counter n after each of its records */
} store __attribute__((aligned(64)));

static u64 buffer[8192] __attribute__((aligned(4096)));

/* Records that may still come between the threshold and the NMI. Allow some for each counter. */
#define HEADROOM 16

/* Formats 1 to 3, from Nehalem to Skylake. Each adds to the end of the one before. */
struct fixed_record {
	u64 flags;
	u64 next_ip;	   /* 0x08: of the instruction after the event */
	u64 registers[16]; /* 0x10: ax, bx, cx, dx, si, di, bp, sp, r8 to r15 */
	u64 counters;	   /* 0x90: before format 3, all that had overflowed, not just its cause */
	u64 address;	   /* 0x98: of the data, for the events that have one */
	u64 source, latency;
	u64 ip; /* 0xb0, from format 2: of the very instruction */
	u64 transaction;
	u64 tsc; /* 0xc0, from format 3 */
};

/* Formats 4 and 5, from Ice Lake on: the basic group, and then those that were asked for. */
struct adaptive_record {
	u64 head; /* bits 31:0 are the groups that follow, and 63:48 the record's bytes */
	u64 ip;
	u64 counters; /* 0x10: those that caused it */
	u64 tsc;
	u64 address; /* 0x20: GROUP_MEMORY starts here */
	u64 source, latency, transaction;
};

#define FIRST_ADAPTIVE_FORMAT 4
#define LAST_FORMAT	      5

struct pebs_state pebs;

static u64 record_size;
static u64 counter_mask;
static volatile bool sampling;

static void cpuid(u32 leaf, u32 *eax, u32 *ecx, u32 *edx)
{
	asm volatile("cpuid" : "=a"(*eax), "=c"(*ecx), "=d"(*edx) : "a"(leaf), "c"(0) : "ebx");
}

static u64 rdmsr(u32 msr)
{
	u32 low, high;

	asm volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr));
	return (u64)high << 32 | low;
}

static void wrmsr(u32 msr, u64 value)
{
	asm volatile("wrmsr" : : "c"(msr), "a"((u32)value), "d"((u32)(value >> 32)) : "memory");
}

/* 1. Probe. A register that the CPU lacks raises #GP, so each step vouches for the next. */
const char *pebs_probe(void)
{
	static const u64 fixed_sizes[FIRST_ADAPTIVE_FORMAT] = { 144, 176, 192, 200 };
	u32 eax, ecx, edx;
	u64 capabilities;

	cpuid(0, &eax, &ecx, &edx);
	if (ecx != 0x6c65746e || eax < 0xa) /* the "ntel" of "GenuineIntel" */
		return "this is no Intel CPU with a PMU";
	cpuid(1, &eax, &ecx, &edx);
	if (!(edx & CPUID_DS) || !(ecx & CPUID_DS_64) || !(ecx & CPUID_CAPABILITIES))
		return "this CPU has no debug store, or a hypervisor hides it";
	cpuid(0xa, &eax, &ecx, &edx);
	if (PERFMON_VERSION(eax) < 2 || rdmsr(IA32_MISC_ENABLE) & MISC_NO_PEBS)
		return "this CPU has no PEBS";
	counter_mask = BIT(PERFMON_COUNTER_WIDTH(eax)) - 1;

	capabilities = rdmsr(IA32_PERF_CAPABILITIES);
	pebs.format = CAPABILITY_FORMAT(capabilities);
	if (pebs.format < 1 || pebs.format > LAST_FORMAT)
		return "this driver does not know the CPU's record format";
	if (pebs.format < FIRST_ADAPTIVE_FORMAT)
		record_size = fixed_sizes[pebs.format];
	else if (capabilities & CAPABILITY_ADAPTIVE)
		record_size = sizeof(struct adaptive_record);
	else
		return "a hypervisor hides adaptive records";
	return NULL;
}

/* 2. The debug store. One record's room stays free, lest the last one straddle the end. */
static void set_up_store(void)
{
	u64 records = sizeof(buffer) / record_size - 1;

	store.base = store.index = (u64)buffer;
	store.maximum = store.base + records * record_size;
	store.threshold = store.maximum - HEADROOM * record_size;
	wrmsr(IA32_DS_AREA, (u64)&store);
	if (pebs.format >= FIRST_ADAPTIVE_FORMAT)
		wrmsr(MSR_PEBS_DATA_CFG, GROUP_MEMORY);
}

/*
 * 3. An event, on a counter that is stopped and has PEBS off. Records come every @period + 1
 * events. Each event needs a counter of its own, and Intel's lists say which ones it may use.
 */
static void set_up_event(unsigned int counter, u64 code, u64 period)
{
	u64 select = code | SELECT_USER | SELECT_KERNEL | SELECT_ENABLE;

	if (pebs.format >= FIRST_ADAPTIVE_FORMAT)
		select |= SELECT_ADAPTIVE;
	store.reload[counter] = -period & counter_mask;
	wrmsr(IA32_PMC(counter), store.reload[counter]);
	wrmsr(IA32_PERFEVTSEL(counter), select);
	pebs.counters |= BIT(counter);
}

/* 4. Start. The last write sets it all going. */
void pebs_start(void)
{
	wrmsr(IA32_PERF_GLOBAL_CTRL, 0);
	set_up_store();
	/* Retired instructions. Counter 1 takes them on every big core from Nehalem on. */
	pebs.code = pebs.format < FIRST_ADAPTIVE_FORMAT ? 0x01c0 : 0x00c0;
	set_up_event(1, pebs.code, PEBS_PERIOD);
	/* Further events go here: all that follows serves each counter in pebs.counters. */

	wrmsr(IA32_PERF_GLOBAL_STATUS_RESET, pebs.counters | STATUS_THRESHOLD);
	wrmsr(IA32_PEBS_ENABLE, pebs.counters);
	APIC_LVTPC = LVTPC_NMI;
	sampling = true;
	wrmsr(IA32_PERF_GLOBAL_CTRL, pebs.counters);
}

/*
 * 5. A record, and its bytes. Events that hit on one instruction share it, so it may name several
 * counters. Before format 3 one of them may only have overflowed, so it is then nobody's sample.
 */
u64 pebs_decode(const void *record, struct pebs_sample *sample)
{
	const struct adaptive_record *adaptive = record;
	const struct fixed_record *fixed = record;

	if (pebs.format >= FIRST_ADAPTIVE_FORMAT) {
		sample->ip = adaptive->ip;
		sample->counters = adaptive->counters & pebs.counters;
		sample->address = adaptive->head & GROUP_MEMORY ? adaptive->address : 0;
		return adaptive->head >> 48;
	}
	sample->ip = pebs.format >= 2 ? fixed->ip : fixed->next_ip;
	sample->counters = fixed->counters & pebs.counters;
	if (pebs.format < 3 && sample->counters & (sample->counters - 1))
		sample->counters = 0;
	sample->address = fixed->address;
	return record_size;
}

/*
 * 6. Drain, with the counters stopped. A last record can land even after the stop, so the index is
 * reset only if it has not moved since we read it. Returns whether the buffer was full.
 */
static bool drain(void)
{
	u64 done = store.base;

	do {
		u64 index = store.index;

		pebs_deliver((const void *)done, index - done);
		done = index;
	} while (!__sync_bool_compare_and_swap(&store.index, done, store.base));

	if (done + record_size <= store.maximum)
		return false;
	pebs.gaps++;
	return true;
}

/* A record that finds no room is dropped, and its counter is not reloaded: it would stay silent. */
static void reload_counters(void)
{
	wrmsr(IA32_PEBS_ENABLE, 0);
	for (unsigned int counter = 0; pebs.counters >> counter; counter++)
		if (pebs.counters & BIT(counter))
			wrmsr(IA32_PMC(counter), store.reload[counter]);
	wrmsr(IA32_PERF_GLOBAL_STATUS_RESET, pebs.counters);
	wrmsr(IA32_PEBS_ENABLE, pebs.counters);
}

/*
 * 7. The NMI. One that was raised just before a stop arrives with no status left, but it has still
 * masked LVTPC. An NMI needs no end-of-interrupt.
 */
bool pebs_nmi(void)
{
	if (!(APIC_LVTPC & LVTPC_MASKED) && !(rdmsr(IA32_PERF_GLOBAL_STATUS) & STATUS_THRESHOLD))
		return false;
	wrmsr(IA32_PERF_GLOBAL_CTRL, 0);
	/* Otherwise pebs_stop() has begun, and we may have interrupted its own drain. */
	if (sampling && drain())
		reload_counters();

	/* Without either of these no NMI comes again. The other order gives spurious ones. */
	wrmsr(IA32_PERF_GLOBAL_STATUS_RESET, STATUS_THRESHOLD);
	APIC_LVTPC = LVTPC_NMI;
	if (sampling)
		wrmsr(IA32_PERF_GLOBAL_CTRL, pebs.counters);
	return true;
}

/* 8. Stop: the counters first, then PEBS. Only after that is the buffer ours again. */
void pebs_stop(void)
{
	sampling = false;
	wrmsr(IA32_PERF_GLOBAL_CTRL, 0);
	wrmsr(IA32_PEBS_ENABLE, 0);
	drain();

	for (unsigned int counter = 0; pebs.counters >> counter; counter++)
		if (pebs.counters & BIT(counter))
			wrmsr(IA32_PERFEVTSEL(counter), 0);
	wrmsr(IA32_PERF_GLOBAL_STATUS_RESET, pebs.counters | STATUS_THRESHOLD);
	wrmsr(IA32_DS_AREA, 0);
}
