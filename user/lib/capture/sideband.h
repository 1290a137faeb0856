/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The maps, names, forks and exits that give samples their meaning, from dummy perf events. */
#ifndef PEBS_CAPTURE_SIDEBAND_H
#define PEBS_CAPTURE_SIDEBAND_H

#include "capture/capture.h"

/* Sets the flags that ask for those records. */
void pebs_sideband_request(const struct pebs_capture *capture, struct perf_event_attr *attr);

/* Debian's and Ubuntu's kernels can forbid all perf events to those without CAP_SYS_ADMIN. */
bool pebs_sideband_is_forbidden(void);

int pebs_sideband_open(struct pebs_capture *capture);
int pebs_sideband_start(struct pebs_capture *capture);

/* Move the records of all rings to the batch. @check also looks for dead events. */
int pebs_sideband_take_all(struct pebs_capture *capture, bool check);

/* The same for a round, just after its flush. */
int pebs_sideband_round(struct pebs_capture *capture);

/* After a round: follows CPUs that come online, and reads /proc again if records went missing. */
int pebs_sideband_reopen(struct pebs_capture *capture, const struct pebs_cpus *online);

/* Whether a CPU has gone offline and not come back. */
bool pebs_sideband_awaits_cpu(const struct pebs_capture *capture);

/* Makes the count of lost records final, and warns if there are any. */
int pebs_sideband_finish(struct pebs_capture *capture);
uint64_t pebs_sideband_lost(const struct pebs_capture *capture);
void pebs_sideband_close(struct pebs_capture *capture);

#endif
