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

/* Gives one more task its events, while the capture runs. */
int pebs_sideband_follow(struct pebs_capture *capture, pid_t tid);

/* Appends the record of an exec to the batch, as if a ring had given it. */
int pebs_sideband_put_exec(struct pebs_capture *capture, pid_t pid, const char *comm,
			   uint64_t time);

/* Move the records of all rings to the batch. @check also looks for dead events. */
int pebs_sideband_take_all(struct pebs_capture *capture, bool check);

/* The same for a round, just after its flush. */
int pebs_sideband_round(struct pebs_capture *capture);

/* After a round: follows CPUs that come online, and reads /proc again if records went missing. */
int pebs_sideband_reopen(struct pebs_capture *capture, const struct pebs_cpus *online);

/* Whether a CPU has gone offline and not come back. */
bool pebs_sideband_awaits_cpu(const struct pebs_capture *capture);

/* Whether records have been lost in this round. */
bool pebs_sideband_has_gap(const struct pebs_capture *capture);

/* Has the recording say that tasks went unwatched for a while. */
int pebs_sideband_count_gap(struct pebs_capture *capture);

/* Makes the count of lost records final, and warns if there are any. */
int pebs_sideband_finish(struct pebs_capture *capture);
uint64_t pebs_sideband_lost(const struct pebs_capture *capture);
uint64_t pebs_sideband_forks(const struct pebs_capture *capture);
void pebs_sideband_close(struct pebs_capture *capture);

#endif
