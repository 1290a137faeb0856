/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a capture does on its own CPU: the states, the drain and the NMI. */
#ifndef SIMPLE_PEBS_SAMPLER_H
#define SIMPLE_PEBS_SAMPLER_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/wait.h>

#include "portable/budget.h"
#include "portable/rate.h"
#include "counters.h"
#include "share.h"

#define SAMPLER_PAUSE(cause) BIT(SIMPLE_PEBS_PAUSE_##cause)

/*
 * The states, each within the one before:
 *
 *	attached	the CPU's NMIs and probes reach this sampler
 *	loaded		the PMU holds our setup: started, paused for no cause but the budget,
 *			and not amid perf's changes to a shared PMU
 *	counting	the counters run: not paused, and the current task is in scope
 *
 * Once attached, a sampler changes only on its own CPU, in an NMI or with interrupts off, so it
 * needs no lock. @busy keeps the NMI out of a change that it interrupts.
 */
struct sampler {
	bool busy;
	bool interrupted; /* an NMI found it busy, and has stopped the counters */
	bool started;
	bool loaded;
	bool counting;
	bool in_scope;
	bool has_counted; /* since the registers were last seen to be right */
	bool tampered;	  /* they were not, and the reader is yet to be told */
	u32 paused;	  /* by enum simple_pebs_pause */
	u32 held;	  /* likewise: the causes that come from outside the CPU */

	u64 counting_since_tsc, counting_cycles;

	struct output output;
	struct ds ds;
	struct counters counters;
	struct share share;
	struct budget budget;
	struct rate rate;
	bool retunes;	  /* the driver picks some of the periods */
	u64 due;	  /* what the ring holds before this is old enough to be read */
	u64 resume_in_ns; /* for the deferred work: start the timer */
	bool wake;	  /* likewise: wake the reader */
	struct irq_work deferred;
	struct hrtimer resume_timer;
	struct hrtimer check_timer;

	/* Set by the owner, and only while detached. */
	wait_queue_head_t *readers;
	struct pid_namespace *pid_namespace;
	struct scope *scope;
	struct perf_event *placeholder;
	struct pmu_features features;
	struct config config;

	struct borrowed borrowed;
	unsigned int borrowed_for_buffer; /* the first entries of @borrowed */
	bool has_buffer;		  /* the hardware points at ours */
};

static inline bool sampler_has_stacks(const struct sampler *sampler)
{
	return sampler->config.setup.branch_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

static inline bool sampler_shares(const struct sampler *sampler)
{
	return sampler->config.setup.flags & SIMPLE_PEBS_SETUP_SHARE;
}

/* Whether a reader should be awake. Context: any. */
bool sampler_is_readable(const struct sampler *sampler);

/* Once @features, @config, @ds and the ring are set. Context: process. */
void sampler_init(struct sampler *sampler);

/* Waits for the timers and the deferred work of a detached sampler. Context: process. */
void sampler_sync(struct sampler *sampler);

/*
 * Context: interrupts off, on the sampler's CPU. A detached sampler is held for
 * SIMPLE_PEBS_PAUSE_OFFLINE, so it touches no hardware, and all but attaching may run anywhere.
 */
int sampler_attach(struct sampler *sampler);
void sampler_detach(struct sampler *sampler);
void sampler_hold(struct sampler *sampler, u32 causes);
int sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);
void sampler_flush(struct sampler *sampler);
int sampler_set_period(struct sampler *sampler, unsigned int event, u64 period);
void sampler_stats(struct sampler *sampler, struct simple_pebs_stats *stats);

/* For the sampler of the current CPU, if there is one. Context: tracepoint probes. */
void sampler_switch_to(struct task_struct *next);
void sampler_fork(struct task_struct *child);
void sampler_exec(void);
void sampler_before_mapping(void);
void sampler_before_guest(void);
void sampler_global_control_written(u64 value);
void sampler_fixed_control_written(u64 value);

/* Likewise. Context: exceptions, which may interrupt any of the others. They change no state. */
void sampler_debug_exception(void);
void sampler_oops(void);

/* Before and after the other handlers of an NMI. The first returns whether the NMI was ours. */
bool sampler_nmi_begin(void);
void sampler_nmi_end(void);

#endif
