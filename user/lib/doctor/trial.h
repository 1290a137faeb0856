/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One capture of the self-test's workload, and what its samples showed. */
#ifndef PEBS_DOCTOR_TRIAL_H
#define PEBS_DOCTOR_TRIAL_H

#include "doctor/doctor.h"
#include "doctor/workload.h"

#define PEBS_TRIAL_EVENTS 2

struct pebs_trial {
	struct pebs_workload workload;
	const char *events[PEBS_TRIAL_EVENTS]; /* with none, the workload runs unsampled */
	struct pebs_capture_options options;   /* less the events, the process and a time limit */
	bool saves_records;		       /* a few, where the doctor has a file */

	struct pebs_capture_stats stats;
	uint64_t lap_ns;
	uint64_t strangers, in_kernel; /* of all samples */
	/* The rest count only the samples within the loops. */
	uint64_t in_loop[PEBS_NR_LOOPS], of_event[PEBS_TRIAL_EVENTS], in_any;
	uint64_t right_address, right_register, right_vector, right_branch;
	uint64_t with_source, with_latency, latency_sum;
	/* Those that came a period of rounds after the last, and one round more. */
	uint64_t apart[2];
};

int pebs_trial_run(struct pebs_doctor *doctor, struct pebs_trial *trial);

#endif
