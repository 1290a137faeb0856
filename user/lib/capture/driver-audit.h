/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the driver's totals say of a capture that has ended. */
#ifndef PEBS_CAPTURE_DRIVER_AUDIT_H
#define PEBS_CAPTURE_DRIVER_AUDIT_H

#include "capture/silence.h"
#include "events/plan.h"

struct pebs_audit {
	struct pebs_capture *capture;
	struct pebs_audit_event *events; /* one for each of the capture's */
	uint64_t stalls, stalled_ns, repairs;
	bool is_shared;	   /* the PMU */
	bool unattributed; /* there were samples of no known event */
};

int pebs_audit_begin(struct pebs_audit *audit, struct pebs_capture *capture, bool is_shared);
void pebs_audit_end(struct pebs_audit *audit);

/* Adds the totals of one CPU, which ran @plan. */
void pebs_audit_add(struct pebs_audit *audit, int cpu, const struct pebs_plan *plan,
		    const struct simple_pebs_stats *stats);

/* Warns of stalls, and of events without samples. -EIO: the hardware has failed to sample one. */
int pebs_audit_judge(const struct pebs_audit *audit);

#endif
