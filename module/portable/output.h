/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One CPU's stream of perf records, and the account of every sample. Portable. */
#ifndef SIMPLE_PEBS_OUTPUT_H
#define SIMPLE_PEBS_OUTPUT_H

#include "record.h"
#include "ring.h"

/* The fields of a packed run. */
#define OUTPUT_BASIC_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

#define OUTPUT_PAGE_FIELDS (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)
#define OUTPUT_MEMORY_FIELDS \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | OUTPUT_PAGE_FIELDS)

/* Where a page begins in physical memory, and its size. Both are 0 if there is no page. */
struct data_page {
	u64 physical, size;
};

/*
 * A capture's settings, once they are checked. Between two drains the periods can change, and where
 * the PMU is shared so can the counters.
 */
struct config {
	struct simple_pebs_setup setup;
	struct simple_pebs_event events[SIMPLE_PEBS_MAX_EVENTS];
	u32 format;
	u32 batch;	     /* the most records between two interrupts */
	u64 groups;	     /* RECORD_* */
	u64 counters;	     /* of all events */
	u64 pebs_counters;   /* of those that sample */
	u8 event_on[64];     /* by counter: an index into @events */
	bool retire_latency; /* the records have one */
	bool arch_lbr;	     /* a branch tells whether its cycle count is valid */
	/* For OUTPUT_PAGE_FIELDS, which are 0 without it: the page that holds @address now. */
	struct data_page (*find_page)(u64 address);
};

/* One reading of both clocks, from which older time stamps are dated. */
struct instant {
	u64 tsc;
	u64 ns;
};

struct pause {
	u64 began_ns, ended_ns;
	u64 untold_ns; /* when the first of those began that the ring does not tell of yet */
};

#define BULK_SOURCES 64

/* What bulk.c has worked out for an event. */
struct bulk_event {
	const struct simple_pebs_event *event;
	u64 id;
	u64 samples; /* of the loop that is running */
	u64 address_mask;
	u64 latency_mask; /* gives the weight, once the word is turned left by @latency_turn */
	u64 latency_turn;
	/* Data sources that it has met, by the low bits of the hardware's word. */
	u64 source_keys[BULK_SOURCES], sources[BULK_SOURCES];
};

#define BRANCH_TOPS 256

/* The last word of perf's branch entry, by the top byte of the hardware's, which has its flags. */
struct branch_table {
	u32 flags[BRANCH_TOPS];
	u32 one_cycle[BRANCH_TOPS]; /* what each cycle adds; 0 if the count is not to be used */
};

struct bulk {
	bool prepared;
	struct record_layout layout; /* of the latest records; no words if there is none */
	struct branch_table branch_table;
	struct bulk_event *on_counter[64];
	struct bulk_event events[SIMPLE_PEBS_MAX_EVENTS];
};

/*
 * A drain is output_begin(), any of output_records() and output_pause(), then output_end().
 * Context: any, NMI included, but one caller at a time. Takes no lock.
 */
struct output {
	const struct config *config;
	struct ring ring;
	struct record_layout layout; /* of the records that were asked for */
	u64 ns_per_cycle;	     /* times 2^32 */

	u64 task; /* whose records come next: pid, and tid in the upper half */
	struct instant now;
	u64 latest_ns; /* no later record may be older */

	/* The last page that these records led to, and its linear address. */
	struct data_page page;
	u64 page_start;

	/* What each event's next sample stands for beyond its period, and which events have any. */
	u64 carried[SIMPLE_PEBS_MAX_EVENTS];
	u32 carrying;
	bool periods_changed; /* since SETUP */

	u32 paused;	  /* these three by enum simple_pebs_pause */
	u32 pause_untold; /* began, and the ring does not say so yet */
	u32 pause_told;	  /* the ring says so, and not yet that it has ended */
	struct pause pauses[SIMPLE_PEBS_MAX_CAUSES];
	u64 loss_untold[SIMPLE_PEBS_MAX_CAUSES];
	bool any_loss_untold;

	struct simple_pebs_stats stats;
	struct bulk bulk;
};

/* The caller sets up @output->ring. */
void output_init(struct output *output, const struct config *config, u32 tsc_khz);

/* @now must be later than every record that the drain passes on. */
void output_begin(struct output *output, struct instant now);

/*
 * Turns @size bytes of hardware records into samples, or into losses. They may hold more groups
 * than were asked for.
 */
void output_records(struct output *output, const u64 *records, size_t size);

/* Makes the next sample of @event stand for @events beyond its period. */
void output_carry(struct output *output, unsigned int event, u64 events);

/* Notes that the causes in @paused, and no others, hold from now. */
void output_pause(struct output *output, u32 paused);

/* Notes that the hardware has taken no samples since the last record. */
void output_gap(struct output *output, enum simple_pebs_pause cause);

/* Returns whether to wake the reader. */
bool output_end(struct output *output);

/* The totals, with the pauses that still hold counted up to @now_ns. */
void output_stats(const struct output *output, struct simple_pebs_stats *stats, u64 now_ns);

static inline void output_lose(struct output *output, enum simple_pebs_loss cause)
{
	output->stats.lost[cause]++;
	output->loss_untold[cause]++;
	output->any_loss_untold = true;
}

static inline u64 output_cycles_to_ns(const struct output *output, u64 cycles)
{
	return mul_u64_u64_shr(cycles, output->ns_per_cycle, 32);
}

#endif
