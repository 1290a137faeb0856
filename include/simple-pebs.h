/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The ABI of /dev/simple-pebs. These comments are its specification.
 *
 * One open file samples one CPU:
 *
 *	open, GET_INFO, SETUP, mmap, START, { poll, read the ring }, STOP, GET_STATS, close
 *
 * open() needs CAP_PERFMON, and fails with EACCES without it.
 *
 * Each struct starts with its size, which the caller sets. The driver takes the missing tail of a
 * shorter struct as zero, and refuses a longer one with E2BIG unless the excess is zero. It
 * writes no more than @size bytes back. Unknown flags and nonzero reserved fields give EINVAL.
 *
 * mmap() (MAP_SHARED, offset 0, 1 + @ring_pages pages) gives a struct perf_event_mmap_page and a
 * ring of perf records, to be read as perf_event_open(2) describes. The ring never stops the
 * counter: what does not fit is dropped and reported. poll() gives EPOLLIN while at least
 * @watermark bytes are unread, or any that @max_age_us has made due, and EPOLLERR before SETUP.
 */
#ifndef SIMPLE_PEBS_H
#define SIMPLE_PEBS_H

/* On another system, module/portable/portable.h defines the types. */
#ifdef __linux__
#include <linux/ioctl.h>
#include <linux/types.h>
#endif

#define SIMPLE_PEBS_DEVICE	"/dev/simple-pebs"
#define SIMPLE_PEBS_ABI_VERSION 1

/* Counters go by their bit in IA32_PERF_GLOBAL_CTRL: general counter n is n, fixed is 32 + n. */
#define SIMPLE_PEBS_FIXED(n)   (32 + (n))
#define SIMPLE_PEBS_MAX_EVENTS 16
/* Architectural PEBS, as a record format. */
#define SIMPLE_PEBS_FORMAT_ARCH 15

/* simple_pebs_info.flags */
#define SIMPLE_PEBS_INFO_ISOLATION (1U << 0) /* page-table isolation is on */
#define SIMPLE_PEBS_INFO_HYBRID	   (1U << 1) /* CPUs may differ in core type */
#define SIMPLE_PEBS_INFO_EXACT_IP  (1U << 2) /* else the IP is the next instruction's */
#define SIMPLE_PEBS_INFO_TSC	   (1U << 3) /* else samples get the time of their drain */
#define SIMPLE_PEBS_INFO_XMM	   (1U << 4) /* @regs may name XMM registers */
/*
 * A hypervisor offers basic records on general counters. KVM then samples an event only if the
 * host's perf gives it the same counter: never one that has a fixed counter, and else the lowest.
 */
#define SIMPLE_PEBS_INFO_GUEST (1U << 5)
/* The driver knows SIMPLE_PEBS_SETUP_SHARE, SET_PERIOD, and the fields that follow the budget. */
#define SIMPLE_PEBS_INFO_SHARE (1U << 6)

/**
 * struct simple_pebs_info - what one CPU offers
 * @size: in: the size of this struct
 * @cpu: in: an online CPU
 * @abi_version: SIMPLE_PEBS_ABI_VERSION
 * @format: the hardware's record format: 1 to 6, or SIMPLE_PEBS_FORMAT_ARCH
 * @perfmon_version: from CPUID leaf 0xa
 * @signature: EAX of CPUID leaf 1: family, model and stepping
 * @core_id: EAX of CPUID leaf 0x1a: core type and native model; 0 if not reported
 * @flags: SIMPLE_PEBS_INFO_*
 * @counters: the counters that an event may name
 * @pebs_counters: those of them that can write records
 * @sample_type: the PERF_SAMPLE_* fields that SETUP accepts
 * @min_period: the shortest period
 * @max_period: the longest period
 * @max_buffer_size: the largest hardware buffer, in bytes
 * @max_ring_pages: the largest ring
 * @max_branches: the entries in a branch stack; 0 where there are none
 * @tsc_khz: the rate of the time-stamp counter
 * @capabilities: IA32_PERF_CAPABILITIES
 */
struct simple_pebs_info {
	__u32 size;
	__u32 cpu;
	__u32 abi_version;
	__u32 format;
	__u32 perfmon_version;
	__u32 signature;
	__u32 core_id;
	__u32 flags;
	__u64 counters;
	__u64 pebs_counters;
	__u64 sample_type;
	__u64 min_period;
	__u64 max_period;
	__u32 max_buffer_size;
	__u32 max_ring_pages;
	__u32 max_branches;
	__u32 tsc_khz;
	__u64 capabilities;
};

#define SIMPLE_PEBS_SOURCE_CODES 32
#define SIMPLE_PEBS_SOURCE_RULES 8

/**
 * struct simple_pebs_source_map - turns the hardware's data source into a perf_mem_data_src
 * @code_mask: selects the hardware's source code
 * @code: the value for each code
 * @other: the value for codes past @code
 * @rule: each ORs in @if_set when the hardware's word has any bit of @mask, else @if_clear
 *
 * The meaning of the word differs with the core and the event, and only user space knows those.
 */
struct simple_pebs_source_map {
	__u64 code_mask;
	__u64 code[SIMPLE_PEBS_SOURCE_CODES];
	__u64 other;
	struct {
		__u64 mask;
		__u64 if_set;
		__u64 if_clear;
	} rule[SIMPLE_PEBS_SOURCE_RULES];
};

/* simple_pebs_event.flags */
#define SIMPLE_PEBS_EVENT_EXCLUDE_USER	 (1U << 0)
#define SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL (1U << 1)
/* Count without sampling, for GET_STATS or as the auxiliary event of Golden Cove. @period is 0. */
#define SIMPLE_PEBS_EVENT_COUNT_ONLY (1U << 2)
/* A load-latency event. @extra is the threshold: 3 to 65535 cycles. */
#define SIMPLE_PEBS_EVENT_LOAD_LATENCY (1U << 3)
/* The precise store of format 1, on counter 3. */
#define SIMPLE_PEBS_EVENT_PRECISE_STORE (1U << 4)
/* A front-end event. @extra is the value for MSR_PEBS_FRONTEND, within the core's bits. */
#define SIMPLE_PEBS_EVENT_FRONTEND (1U << 5)
/* The latency word holds the instruction's latency in bits 15:0 and the cache's in 47:32. */
#define SIMPLE_PEBS_EVENT_SPLIT_LATENCY (1U << 6)
/* The event has no data address, or no latency: report 0 whatever the record holds. */
#define SIMPLE_PEBS_EVENT_NO_ADDRESS (1U << 7)
#define SIMPLE_PEBS_EVENT_NO_LATENCY (1U << 8)
/* The data source's code has a fifth bit, which is bit 8 of the hardware's word. */
#define SIMPLE_PEBS_EVENT_SOURCE_BIT_8 (1U << 9)

/**
 * struct simple_pebs_event - one counter's job
 * @config: event-select bits: event, umask, edge, invert and counter mask, and where the CPU has
 *	them equal, the second umask and, to count only, in-TX. 0 for a fixed counter.
 * @period: the events between two samples; the hardware may add one
 * @id: reported as PERF_SAMPLE_IDENTIFIER
 * @extra: see the flags; else 0. All events that use the same register must agree.
 * @counter: the counter to use. The caller observes the model's constraints. Where the PMU is
 *	shared perf picks the counter, and a fixed one here only stands for its event.
 * @flags: SIMPLE_PEBS_EVENT_*
 * @source: for PERF_SAMPLE_DATA_SRC
 * @frequency: 0, or the samples wanted in each second for which the counter runs. @period is then
 *	only the first. Between batches the driver picks others: odd ones, or multiples of 64 if the
 *	first is one. PERF_SAMPLE_PERIOD has the events that each sample stands for.
 * @reserved: 0
 */
struct simple_pebs_event {
	__u64 config;
	__u64 period;
	__u64 id;
	__u64 extra;
	__u32 counter;
	__u32 flags;
	struct simple_pebs_source_map source;
	__u32 frequency;
	__u32 reserved;
};

/* simple_pebs_setup.flags */
/* Deliver SIMPLE_PEBS_RECORD_IPS instead of samples. Needs IP, TID, TIME and CPU, and no more. */
#define SIMPLE_PEBS_SETUP_PACKED (1U << 0)
/* Sample only once @pid, or any of @pids, has called exec. Not with THREADS. */
#define SIMPLE_PEBS_SETUP_ON_EXEC (1U << 1)
/* Put the hardware's record in struct simple_pebs_raw. */
#define SIMPLE_PEBS_SETUP_RAW_RECORD (1U << 2)
/* Before programming the counters, run the sequence that Nehalem's and Westmere's errata need. */
#define SIMPLE_PEBS_SETUP_PRIME_COUNTERS (1U << 3)
/*
 * Share the PMU: perf programs the counters, as pinned events, and the driver takes their records
 * before perf does. The hardware buffer is perf's, so @buffer_size can only make batches smaller.
 */
#define SIMPLE_PEBS_SETUP_SHARE (1U << 4)
/* @pid and @pids name single threads, without their descendants. */
#define SIMPLE_PEBS_SETUP_THREADS (1U << 5)
/*
 * Count only in the cgroup of @cgroup_fd and those below it. A task that moves is seen to when it
 * is next switched in or calls exec.
 */
#define SIMPLE_PEBS_SETUP_CGROUP (1U << 6)

#define SIMPLE_PEBS_MAX_PIDS   4096
#define SIMPLE_PEBS_MIN_AGE_US 500

/**
 * struct simple_pebs_setup - a capture on one CPU
 * @size: the size of this struct
 * @cpu: an online CPU
 * @flags: SIMPLE_PEBS_SETUP_*
 * @pid: 0 for every task. Else count only in this process, its threads and its descendants,
 *	present and future. Pids, here and in records, are those of the caller's namespace; tasks
 *	outside it show as 0.
 * @events: the address of @nr_events events
 * @nr_events: 1 to SIMPLE_PEBS_MAX_EVENTS
 * @event_size: the size of each, which grows by the same rules as the structs
 * @sample_type: PERF_SAMPLE_* fields. TIME is CLOCK_MONOTONIC_RAW, and never decreases in a ring.
 *	PHYS_ADDR and DATA_PAGE_SIZE are looked up at the drain, and are 0 if the address has
 *	no page by then. The driver drains before a task execs or exits. The page may be a device's.
 * @regs: for PERF_SAMPLE_REGS_INTR, as attr.sample_regs_intr, without segment registers
 * @branch_type: for PERF_SAMPLE_BRANCH_STACK, as attr.branch_sample_type: USER, KERNEL or both,
 *	and any of ANY, ANY_CALL, ANY_RETURN, IND_CALL, COND, IND_JUMP and CALL. A system call or an
 *	interrupt counts as a call; the return from one that began in the kernel cannot be told
 *	from its entry. Or else USER and CALL_STACK, for the calls that have not returned.
 *	PERF_SAMPLE_CALLCHAIN needs that, and then holds only the sample's own place, as for
 *	"perf record --call-graph lbr". NO_FLAGS, NO_CYCLES and HW_INDEX (always -1) may be added.
 * @ring_pages: the ring's data pages, a power of two
 * @watermark: the unread bytes that wake a reader, at most half the ring; 0 for a quarter
 * @buffer_size: the hardware buffer's bytes, a power of two from 16384 that holds at least 32
 *	records; 0 for the default
 * @budget_percent: pause while sampling takes more than this share of the CPU; 0 for no limit.
 *	Draining is timed, and the hardware is taken to need 250 ns for each record.
 * @pids: the address of @nr_pids more processes, each an __s32 that counts like @pid
 * @nr_pids: up to SIMPLE_PEBS_MAX_PIDS; 0 if @pid is 0
 * @cgroup_fd: with SIMPLE_PEBS_SETUP_CGROUP, an open directory of cgroup version 2; else 0
 * @max_age_us: 0, or from SIMPLE_PEBS_MIN_AGE_US: at least this often, drain and wake the reader if
 *	the ring holds anything
 * @cpu_share_ppm: 0, or the millionths of the time for which the counters run that sampling should
 *	take, reckoned as for the budget. The driver picks the periods as for a @frequency, which
 *	then is an upper limit.
 */
struct simple_pebs_setup {
	__u32 size;
	__u32 cpu;
	__u32 flags;
	__s32 pid;
	__u64 events;
	__u32 nr_events;
	__u32 event_size;
	__u64 sample_type;
	__u64 regs;
	__u64 branch_type;
	__u32 ring_pages;
	__u32 watermark;
	__u32 buffer_size;
	__u32 budget_percent;
	__u64 pids;
	__u32 nr_pids;
	__s32 cgroup_fd;
	__u32 max_age_us;
	__u32 cpu_share_ppm;
};

/*
 * Records in the ring
 *
 * PERF_RECORD_SAMPLE: one for each event that a hardware record counts for.
 * PERF_RECORD_LOST_SAMPLES: the cause is an enum simple_pebs_loss.
 * PERF_RECORD_THROTTLE and PERF_RECORD_UNTHROTTLE: the counters stopped and started again, for an
 *	enum simple_pebs_pause. Pauses for different causes may overlap.
 * SIMPLE_PEBS_RECORD_IPS: see struct simple_pebs_ips.
 *
 * Losses and pauses end with the sample_id trailer that @sample_type implies, and carry the id of
 * the first event. One that does not fit in the ring is written when there is room again, at the
 * latest by a STOP or FLUSH after the reader has made some; pauses may be merged by then.
 */
#define SIMPLE_PEBS_CAUSE_SHIFT 4
/* The cause in a record's header.misc; 0 in records from perf_event_open. */
#define SIMPLE_PEBS_CAUSE(misc) (((misc) >> SIMPLE_PEBS_CAUSE_SHIFT) & 0xf)

/* In a sample's header.misc: its call stack lacks the outermost callers. */
#define SIMPLE_PEBS_MISC_STACK_CUT (1U << 4)

enum simple_pebs_loss {
	SIMPLE_PEBS_LOST_RING_FULL = 1, /* the reader was too slow */
	SIMPLE_PEBS_LOST_AMBIGUOUS,	/* the record does not tell which event caused it */
	SIMPLE_PEBS_LOST_MALFORMED,	/* the record makes no sense */
};

enum simple_pebs_pause {
	SIMPLE_PEBS_PAUSE_BUDGET = 1,  /* see @budget_percent */
	SIMPLE_PEBS_PAUSE_BUFFER_FULL, /* the hardware buffer filled before it was drained */
	SIMPLE_PEBS_PAUSE_OFFLINE,     /* the CPU is offline, or the machine is going down */
	SIMPLE_PEBS_PAUSE_SUSPEND,
	SIMPLE_PEBS_PAUSE_GUEST, /* from the entry to a KVM guest until the next task switch */
	/*
	 * The CPU refused the setup when sampling was to go on. Where the PMU is shared: perf has
	 * no counter for an event; or another precise event is running, and the format is 1 or 2
	 * or an event samples the kernel with a period under 4096.
	 */
	SIMPLE_PEBS_PAUSE_PMU_LOST,
	/* A counter was turned off, or overflowed without a record. It has been set right. */
	SIMPLE_PEBS_PAUSE_STALLED,
};

#define SIMPLE_PEBS_MAX_CAUSES 8

/* Far above the types of both the kernel and the perf tool. */
#define SIMPLE_PEBS_RECORD_IPS 0x5000

/**
 * struct simple_pebs_ips - a run of samples of one task, as bare instruction pointers
 * @type: SIMPLE_PEBS_RECORD_IPS; this and the next two are a struct perf_event_header
 * @misc: 0
 * @size: the bytes of the record, @ip included
 * @pid: the process
 * @tid: the thread
 * @time: when they were drained. The driver drains before a task gets a new mapping at an address
 *	of the kernel's choice, so the maps of this time name them, unless another thread has
 *	just replaced their code.
 * @cpu: the CPU
 * @period: the events that each sample stands for; 0 while that is the period given to SETUP
 * @ip: the samples, oldest first
 */
struct simple_pebs_ips {
	__u32 type;
	__u16 misc;
	__u16 size;
	__u32 pid;
	__u32 tid;
	__u64 time;
	__u32 cpu;
	union {
		__u32 period;
		__u32 reserved; /* its former name */
	};
	__u64 ip[];
};

/**
 * struct simple_pebs_raw - PERF_SAMPLE_RAW
 * @size: the bytes that follow this field
 * @format: the hardware's record format
 * @tsc: the record's time-stamp counter; the drain's without SIMPLE_PEBS_INFO_TSC
 * @record: with SIMPLE_PEBS_SETUP_RAW_RECORD, the record as the hardware wrote it
 */
struct simple_pebs_raw {
	__u32 size;
	__u32 format;
	__u64 tsc;
	__u64 record[];
};

/**
 * struct simple_pebs_stats - totals since SETUP
 * @size: in: the size of this struct
 * @reserved: 0
 * @drained: samples taken from the hardware; always @written plus the sum of @lost
 * @shared: of those, the second and later samples of records that count for several events. The
 *	hardware wrote @drained - @shared records.
 * @written: samples put in the ring
 * @lost: samples dropped, by enum simple_pebs_loss
 * @buffer_full: the times that a counter was found stuck, as by a full hardware buffer
 * @missed: samples that the hardware did not take at those times, going by its counters
 * @interrupts: NMIs served
 * @drains: drains for any reason
 * @handler_ns: time spent draining, with the counters stopped. They also stand still, untimed,
 *	while the other handlers of an NMI run.
 * @pauses: the times that sampling was paused, by enum simple_pebs_pause
 * @paused_ns: time paused, by enum simple_pebs_pause
 * @unwritten: the part of @missed for which the hardware buffer had room
 * @repairs: the times that someone else was found to have changed the capture's registers
 * @rearmed: the times that a stop fell between an overflow and its record, and the counter was
 *	not trusted to write it. That sample is taken @min_period events later.
 * @counting_ns: time for which the counters were meant to run: started, not paused, and in scope
 * @samples: those of @drained that are known to be of each event, by its index
 * @pending: the occurrences of each event that have led to no sample, as of the last drain: those
 *	on the way to the next, and those behind @unwritten
 * @counts: all occurrences of each event; for one that samples, as of the last drain
 * @periods: the period that each event has now
 */
struct simple_pebs_stats {
	__u32 size;
	__u32 reserved;
	__u64 drained;
	__u64 shared;
	__u64 written;
	__u64 lost[SIMPLE_PEBS_MAX_CAUSES];
	__u64 buffer_full;
	__u64 missed;
	__u64 interrupts;
	__u64 drains;
	__u64 handler_ns;
	__u64 pauses[SIMPLE_PEBS_MAX_CAUSES];
	__u64 paused_ns[SIMPLE_PEBS_MAX_CAUSES];
	__u64 unwritten;
	__u64 repairs;
	__u64 rearmed;
	__u64 counting_ns;
	__u64 samples[SIMPLE_PEBS_MAX_EVENTS];
	__u64 pending[SIMPLE_PEBS_MAX_EVENTS];
	__u64 counts[SIMPLE_PEBS_MAX_EVENTS];
	__u64 periods[SIMPLE_PEBS_MAX_EVENTS];
};

/**
 * struct simple_pebs_period - a new period for one event
 * @size: the size of this struct
 * @event: its index
 * @period: as for SETUP
 */
struct simple_pebs_period {
	__u32 size;
	__u32 event;
	__u64 period;
};

/*
 * The numbers encode only the size field, so they stay the same as the structs grow.
 * All but GET_INFO and SETUP fail with EBADFD before SETUP.
 */
#define SIMPLE_PEBS_IOC 0xb9

/* ENODEV: the CPU is offline or does not exist. */
#define SIMPLE_PEBS_GET_INFO _IOWR(SIMPLE_PEBS_IOC, 0x50, __u32)

/*
 * Takes the CPU's PMU until the file is closed and unmapped. Meanwhile, unless it is shared, perf's
 * hardware events fail with EBUSY on every CPU or, from perfmon version 6, open but do not run on
 * this CPU. All captures that are open at one time hold the PMU in the same way.
 *
 * EALREADY	this file is already set up
 * EADDRINUSE	another file samples this CPU
 * EBUSY	perf, the NMI watchdog or the firmware is using the PMU; or another capture holds it
 *		in the other way; or a hypervisor is loaded that enters its guests unannounced,
 *		which the kernel's log then names
 * ENOSPC	to share: pinned events of perf leave no counter for an event
 * EMEDIUMTYPE	to share: this kernel's perf cannot sample these events on this CPU
 * ENODEV	the CPU is offline or does not exist
 * ERANGE	a period, a size or the budget is outside its limits; or, with the kernel sampled,
 *		the hardware buffer would fill within 32768 events
 * EOPNOTSUPP	this CPU lacks a field or a counter
 * ESRCH	there is no such @pid, or one of @pids
 * EBADF	@cgroup_fd is no directory of cgroup version 2
 * EACCES	PHYS_ADDR needs the right to sample the kernel, as in perf
 * EPERM	kernel lockdown forbids registers and raw records
 */
#define SIMPLE_PEBS_SETUP _IOW(SIMPLE_PEBS_IOC, 0x51, __u32)

/* Both are idempotent, and STOP drains before it returns. EIO: the CPU refused the setup. */
#define SIMPLE_PEBS_START _IO(SIMPLE_PEBS_IOC, 0x52)
#define SIMPLE_PEBS_STOP  _IO(SIMPLE_PEBS_IOC, 0x53)

/* Drains now. No sample that comes later is older than this call. */
#define SIMPLE_PEBS_FLUSH _IO(SIMPLE_PEBS_IOC, 0x54)

#define SIMPLE_PEBS_GET_STATS _IOWR(SIMPLE_PEBS_IOC, 0x55, __u32)

/*
 * Drains, and goes on with the new period. The events since the last sample are not lost: if they
 * exceed it, the next sample's PERF_SAMPLE_PERIOD has them all. With a frequency or a share of the
 * CPU, the driver picks again later.
 *
 * EINVAL	there is no such event, or it only counts
 * ERANGE	as for SETUP
 */
#define SIMPLE_PEBS_SET_PERIOD _IOW(SIMPLE_PEBS_IOC, 0x56, __u32)

#endif
