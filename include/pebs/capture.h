/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Live samples, from the driver or from perf_event_open. Part of <pebs.h>. */
#ifndef PEBS_CAPTURE_H
#define PEBS_CAPTURE_H

enum pebs_source {
	/*
	 * The driver; where it is not loaded, perf's precise event; failing that, and unless the
	 * caller named an event, cpu-clock. A warning tells of each step down.
	 */
	PEBS_SOURCE_AUTO,
	PEBS_SOURCE_DRIVER,
	PEBS_SOURCE_PERF,
};

/* Where a sample's callers come from. The field PERF_SAMPLE_CALLCHAIN alone stands for _FP. */
enum pebs_call_graph {
	PEBS_CALL_GRAPH_NONE,
	PEBS_CALL_GRAPH_AUTO,  /* _LBR with the driver, _FP through perf */
	PEBS_CALL_GRAPH_FP,    /* frame pointers; perf only */
	PEBS_CALL_GRAPH_DWARF, /* a copy of the stack, which readers unwind; perf only */
	PEBS_CALL_GRAPH_LBR,   /* the CPU's branch records; user code only */
};

/* pebs_capture_options.flags */
/* Sample every task while @command runs. */
#define PEBS_CAPTURE_ALL_TASKS (1U << 0)
/* Only IPs are wanted, as for a bare file. The driver then packs them, which costs far less. */
#define PEBS_CAPTURE_PACKED (1U << 1)
/* With the driver and PERF_SAMPLE_RAW, which holds the TSC: add the hardware's own record. */
#define PEBS_CAPTURE_RAW_RECORD (1U << 2)
/* Never pause the driver, however much time it takes. */
#define PEBS_CAPTURE_NO_BUDGET (1U << 3)
/* Send @command's standard output to standard error, as ours carries the recording. */
#define PEBS_CAPTURE_DIVERT_STDOUT (1U << 4)
/* Follow the allocations of @command, to name their sites. It needs PERF_SAMPLE_ADDR. */
#define PEBS_CAPTURE_HEAP (1U << 5)
/*
 * The driver programs the PMU directly where that is free, and else shares it with perf, with a
 * warning. These ask it always to share, and never to. The fact "pmu" is "direct" or "shared".
 */
#define PEBS_CAPTURE_SHARE    (1U << 6)
#define PEBS_CAPTURE_NO_SHARE (1U << 7)
/* @pid and @pids name single threads, without their descendants. */
#define PEBS_CAPTURE_THREADS (1U << 8)
/* Take no samples until pebs_capture_resume(). */
#define PEBS_CAPTURE_PAUSED (1U << 9)
/* pebs_stream_read() and pebs_stream_next() give -EAGAIN rather than wait. */
#define PEBS_CAPTURE_NONBLOCK (1U << 10)

struct pebs_capture_options {
	uint32_t size;
	uint32_t source; /* enum pebs_source */
	/* In perf's syntax, or portable names such as "mem-loads". None: one that suits the CPU. */
	const char *const *events;
	uint32_t nr_events;
	uint32_t flags;	      /* PEBS_CAPTURE_* */
	uint64_t period;      /* for events without a period= term; default 100003 */
	uint64_t frequency;   /* samples a second, instead of @period */
	uint64_t fields;      /* PERF_SAMPLE_* beside IP, TID, TIME and CPU */
	uint64_t regs;	      /* as attr.sample_regs_intr; default the general registers */
	uint64_t branch_type; /* as attr.branch_sample_type; default any */
	const char *cpus;     /* such as "0,2-5"; default all that are online */
	char *const *command; /* an argv that outlives the stream; the capture ends with it */
	pid_t pid;	      /* sample only this process and its descendants, until it ends */
	uint32_t ring_pages;  /* for each CPU; a power of two */
	uint64_t duration_ns;
	uint32_t buffer_size;	 /* the driver's hardware buffer, in bytes; a power of two */
	uint32_t budget_percent; /* of a CPU; default kernel.perf_cpu_time_max_percent */
	uint32_t call_graph;	 /* enum pebs_call_graph */
	uint32_t stack_size;	 /* the bytes that PEBS_CALL_GRAPH_DWARF copies; default 8192 */
	uint64_t delay_ns;	 /* from the start to the first sample; @duration_ns follows it */
	const pid_t *pids; /* more like @pid, which may be 0; the capture ends with the last */
	uint32_t nr_pids;
	/*
	 * Driver only: retune the periods so that sampling takes these millionths of the time for
	 * which it runs. @period is then the first, and @frequency an upper limit.
	 */
	uint32_t cpu_share_ppm;
	const char *cgroup;  /* only tasks in or below this: a folder, or a name in the hierarchy */
	uint64_t max_age_ns; /* of a record when a read can give it: from 1 ms; default 250 ms */
	const char *counters; /* events to count beside the samples, such as "cycles,loads:u" */
};

/*
 * Prepares a capture. It starts, with its command, at pebs_capture_start() or the first read; one
 * of the caller's own process starts at once. If it ends first, the command gets SIGTERM. While the
 * driver has the PMU to itself, the NMI watchdog is paused; a detached helper process restores it,
 * however this one ends.
 */
int pebs_capture_open(struct pebs_stream **stream, const struct pebs_capture_options *options);

/*
 * Control of a capture. Like reads, these are for one thread at a time, and they leave the last
 * batch valid. Starting, pausing or resuming twice does no harm, nor does any after the end.
 */
int pebs_capture_start(struct pebs_stream *stream);

/* Stop and restart sampling and counting, and end any delay. Maps are followed meanwhile. */
int pebs_capture_pause(struct pebs_stream *stream);
int pebs_capture_resume(struct pebs_stream *stream);

/* Every sample taken so far comes before the next read that waits or gives -EAGAIN. */
int pebs_capture_flush(struct pebs_stream *stream);

/*
 * Gives event number @event another period. The capture needs the field PERF_SAMPLE_PERIOD. Through
 * perf, tasks that have inherited the event keep their period, and a frequency cannot be changed.
 */
int pebs_capture_set_period(struct pebs_stream *stream, unsigned int event, uint64_t period);

/*
 * With PEBS_CAPTURE_NONBLOCK: a descriptor, which stays the stream's, or an error. Once it polls
 * readable, read until -EAGAIN.
 */
int pebs_capture_fd(struct pebs_stream *stream);

/*
 * Like pebs_perf_read(), for the @counters of the options: their totals over the tasks, CPUs and
 * times that are sampled. They are never scaled, and final once the stream has ended.
 */
int pebs_capture_counts(struct pebs_stream *stream, struct pebs_count *counts,
			unsigned int capacity);

/* NULL past the last. */
const char *pebs_capture_counter_name(struct pebs_stream *stream, unsigned int counter);

/* Asks a capture to deliver what is left and end. Safe in a signal handler or another thread. */
void pebs_capture_stop(struct pebs_stream *stream);

/* Totals so far, over all CPUs; final once the stream has ended. */
struct pebs_capture_stats {
	uint32_t size;
	int32_t status;	  /* the command's wait status; 0 if it ended because the capture did */
	uint32_t source;  /* PEBS_SOURCE_DRIVER or PEBS_SOURCE_PERF */
	uint32_t nr_cpus; /* that are sampled */
	uint64_t samples;
	uint64_t lost;	     /* the sum of the next three and @dropped */
	uint64_t ring_full;  /* the reader was too slow */
	uint64_t ambiguous;  /* the record did not tell which event caused it */
	uint64_t malformed;  /* the record made no sense */
	uint64_t gaps;	     /* the times that the hardware buffer was full */
	uint64_t missed;     /* samples that the hardware did not take in those gaps */
	uint64_t lost_maps;  /* records of maps and tasks: some samples may have wrong names */
	uint64_t interrupts; /* the PMU's; for perf, all of the machine's meanwhile */
	uint64_t throttles;  /* pauses for the budget, or by perf's rate limit */
	uint64_t throttled_ns;
	uint64_t paused_ns;   /* for any cause, throttling included, summed over the CPUs */
	uint64_t duration_ns; /* without the time after pebs_capture_pause() */
	uint64_t dropped;     /* by perf in the kernel, although the ring had room */
};

int pebs_capture_stats(struct pebs_stream *stream, struct pebs_capture_stats *stats);

/* Adds the capture's events to @events, as pinned counters: one for each encoding in use. */
int pebs_capture_plain_events(struct pebs_stream *stream, struct pebs_events **events);

enum pebs_offer_kind {
	PEBS_OFFER_PORTABLE, /* precise, and by the same name on every core */
	PEBS_OFFER_VENDOR,   /* precise, by Intel's name */
	PEBS_OFFER_PERF,     /* not precise: for counting, or for PEBS_SOURCE_PERF */
};

/* An event that this machine has. Its strings last until the callback returns. */
struct pebs_offer {
	uint32_t size;
	uint32_t kind; /* enum pebs_offer_kind */
	const char *name;
	const char *group;   /* such as "Golden Cove (cpu_core), CPUs 0-15", or "software" */
	const char *meaning; /* may be empty */
	uint64_t code;	     /* of a portable event or one of Intel's: its event-select bits */
	uint64_t fields;     /* those of PERF_SAMPLE_ADDR, _WEIGHT and _DATA_SRC that it fills */
};

/* Calls @each for the events of one kind, group by group. */
int pebs_list_events(enum pebs_offer_kind kind,
		     void (*each)(const struct pebs_offer *offer, void *context), void *context);

#endif
