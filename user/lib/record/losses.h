/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Totals of a stream's losses and pauses, by CPU and cause. */
#ifndef PEBS_RECORD_LOSSES_H
#define PEBS_RECORD_LOSSES_H

#include "base/array.h"
#include "record/stream.h"

/* Records of later CPUs count in the total alone. */
#define PEBS_LOSSES_MAX_CPUS 8192

/*
 * The index is an enum simple_pebs_loss or simple_pebs_pause. 0 is for what the kernel's own
 * driver drops or throttles; the totals of a recorder's full rings are SIMPLE_PEBS_LOST_RING_FULL.
 */
struct pebs_loss_counts {
	uint64_t lost[SIMPLE_PEBS_MAX_CAUSES];
	uint64_t overflowed; /* PERF_RECORD_LOST: records of any type that met a full ring */
	uint64_t pauses[SIMPLE_PEBS_MAX_CAUSES];
	uint64_t paused_ns[SIMPLE_PEBS_MAX_CAUSES];    /* of the pauses that have ended */
	uint64_t paused_since[SIMPLE_PEBS_MAX_CAUSES]; /* 0 while running */
	uint32_t paused_event[SIMPLE_PEBS_MAX_CAUSES];
};

/* One loss or pause. No sample is in two. */
struct pebs_gap {
	bool is_pause;
	unsigned int cause; /* as in struct pebs_loss_counts */
	unsigned int event;
	uint32_t cpu;	     /* or PEBS_UNKNOWN_CPU */
	uint64_t start, end; /* 0: not known. A loss has only a start: when it was reported */
	uint64_t lost;
};

/* Starts out zeroed; free(losses.cpus.at) releases it. */
struct pebs_losses {
	struct pebs_loss_counts total;
	PEBS_ARRAY(struct pebs_loss_counts) cpus;
	/* Optional. It hears of a pause once that has ended. */
	int (*on_gap)(void *context, const struct pebs_gap *gap);
	void *context;
};

/* Counts @record if it tells of a loss or a pause. */
int pebs_losses_add(struct pebs_losses *losses, const struct pebs_stream *stream,
		    const struct perf_event_header *record);

/* At the end of a recording: tells @on_gap of the pauses that never ended. */
int pebs_losses_finish(struct pebs_losses *losses);

/* The cause in a few words, such as "ring full". */
const char *pebs_gap_cause(const struct pebs_gap *gap);

/* Sums over the causes. */
uint64_t pebs_lost_samples(const struct pebs_loss_counts *counts);
uint64_t pebs_pauses(const struct pebs_loss_counts *counts);
uint64_t pebs_paused_ns(const struct pebs_loss_counts *counts);

#endif
