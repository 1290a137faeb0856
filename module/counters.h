/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The counters of one capture on one CPU. */
#ifndef SIMPLE_PEBS_COUNTERS_H
#define SIMPLE_PEBS_COUNTERS_H

#include "borrow.h"
#include "ds.h"
#include "portable/output.h"

struct counter {
	u32 value_msr;
	u32 select_msr;	     /* 0 for a fixed counter */
	u64 select;	     /* without its enable bit */
	u64 mask;	     /* the counter's width */
	s64 left;	     /* events until the next sample, when it was last read or written */
	s64 count;	     /* the events until then */
	u64 settled_samples; /* and the samples */
	u64 unwritten;	     /* overflows without a record, for which there was room */
	/* The last samples, counting from 1, that a stop came just before. */
	u64 left_armed_for, rearmed_for;
};

/* Context, for all but counters_init(): on the CPU concerned, in an NMI or with interrupts off. */
struct counters {
	struct config *config;
	struct output *output;
	const struct pmu_features *features;
	struct counter events[SIMPLE_PEBS_MAX_EVENTS];
	u64 pebs_enable;
	bool stop_disarms; /* this CPU has been seen to lose a record to a stop */

	/* Bits of FIXED_CTR_CTRL. */
	u64 fixed_ours;
	u64 fixed_enable;
	u64 fixed_adaptive; /* they outlast a stop, as a record may */
	u64 fixed_stopped;  /* the whole register, with perf's bits and the firmware's */
};

void counters_init(struct counters *counters, struct config *config,
		   const struct pmu_features *features, struct output *output);

/*
 * Whether anyone waits for a counter's interrupt on this CPU, or runs a general one of @wanted.
 * Firmware often leaves fixed counters running. Those are borrowed, as perf too takes them.
 */
bool counters_in_use(const struct pmu_features *features, u64 wanted);

/* Those of the counters @among that write records. */
u64 counters_with_pebs(const struct pmu_features *features, u64 among);

/* Programs the counters and leaves them stopped. */
void counters_load(struct counters *counters, struct ds *ds, struct borrowed *borrowed);

/* Likewise for counters that perf has just lent us. The global registers stay its own. */
void counters_adopt(struct counters *counters, struct ds *ds, struct borrowed *borrowed);

/* Whether perf's global registers let the counters run and write the groups that we need. */
bool counters_are_enabled(const struct counters *counters);

/* Asks for those groups again, which perf does not do after sleep. PEBS must not be running. */
void counters_renew_groups(const struct counters *counters);

/* The bytes of a record, with the groups that others have asked for. */
u32 counters_record_size(const struct counters *counters);

/* Keeps the progress of stopped and drained counters, for when they are loaded again. */
void counters_save(struct counters *counters);

/* Brings the counts of the events that do not sample up to date. They may be running. */
void counters_read_plain(struct counters *counters);

/* After counters_save() or counters_recover(). If they are loaded, the second must follow. */
void counters_set_period(struct counters *counters, unsigned int event, u64 period);
void counters_load_period(const struct counters *counters, unsigned int event, struct ds *ds);

/*
 * These use each counter's own enable bit. GLOBAL_CTRL is no good for it: whenever perf has an
 * event of any kind on this PMU, its NMI handler sets every bit there.
 */
void counters_start(const struct counters *counters);
void counters_stop(const struct counters *counters);

/* Whether they are as counters_start() left them. */
bool counters_are_running(const struct counters *counters);

/* Stops them and turns PEBS off, and saves nothing. */
void counters_halt(const struct counters *counters);

/* Whether each is within a period of its next overflow. They may be running. */
bool counters_are_on_course(const struct counters *counters);

/*
 * A counter that has passed zero without a reload would never sample again. That happens when the
 * buffer is full, when perf zeroes a counter that it once used, and when PEBS does not work.
 * Reloads such counters, which must be stopped, and returns how many samples they have missed.
 * The buffer's records must be in the output's statistics by now, and this adds its findings.
 */
u64 counters_recover(struct counters *counters, bool buffer_full);

/* Clears the buffer's threshold status and readies the interrupt. Returns whether one was due. */
bool counters_acknowledge(const struct counters *counters);

/* Where perf's handler does that. With @hide it does not get to see the threshold status. */
bool counters_acknowledge_shared(const struct counters *counters, bool hide);

/* Clears a threshold status whose interrupt was lost, as no other would come while it is set. */
void counters_rearm_threshold(const struct counters *counters);

/* Clears the status that our counters may leave behind. */
void counters_clear_status(const struct counters *counters);

#endif
