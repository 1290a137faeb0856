/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A capture on one CPU, straight through the device's ioctls, that audits its ring. */
#ifndef GUEST_SESSION_H
#define GUEST_SESSION_H

#include <errno.h>
#include <simple-pebs.h>
#include <sys/ioctl.h>

#include "guest/support/scenario.h"
#include "record/ring.h"

#define SESSION_PERIOD	     1009
#define SAMPLES(count)	     ((uint64_t)(count)*SESSION_PERIOD)
#define INSTRUCTIONS	     0x00c0
#define PRECISE_INSTRUCTIONS 0x01c0

/* What the ring has held. */
struct seen {
	uint64_t samples;
	uint64_t events, last_period; /* from PERF_SAMPLE_PERIOD */
	uint64_t ours;		      /* of this process */
	uint64_t spinning;	      /* inside spin() */
	uint64_t spinning_ours;
	uint64_t spinning_with_branches; /* the newest of which is spin()'s own */
	uint64_t spinning_cut;		 /* with a call stack that is marked so */
	uint64_t spinning_branches;	 /* the sum of their numbers */
	uint64_t by_id[SIMPLE_PEBS_MAX_EVENTS];
	uint64_t lost[SIMPLE_PEBS_MAX_CAUSES];
	uint64_t pauses[SIMPLE_PEBS_MAX_CAUSES], resumes[SIMPLE_PEBS_MAX_CAUSES];
	uint64_t first_time, last_time;
};

struct session {
	int fd;
	struct simple_pebs_info info;
	struct simple_pebs_setup setup;
	struct simple_pebs_event events[SIMPLE_PEBS_MAX_EVENTS];
	struct pebs_ring ring;
	struct seen seen;
	struct simple_pebs_stats stats;
	uint64_t records_before; /* the model's tally */
	bool has_rival;		 /* which then has the records of perf too */
};

/* Whether the environment asks for every capture to share the PMU. */
bool session_shares(void);

/* Opens the device, and prepares a setup that samples user instructions of every task. */
void session_open(struct session *session, int cpu);

/* Adds an event like the first on another counter. Its id is its index. */
struct simple_pebs_event *session_add_event(struct session *session, unsigned int counter);

/* SETUP, mmap and START. */
void session_start(struct session *session);

/* An ioctl without an argument, which must succeed. */
void session_do(struct session *session, unsigned long command);

void session_read(struct session *session);
void session_get_stats(struct session *session);

/* Stops, and checks that the ring, the statistics and the model's tally agree exactly. */
void session_finish(struct session *session);

void session_close(struct session *session);

/* Checks that @samples is what @instructions should give, within 2%. */
#define check_rate(samples, instructions, period)                              \
	check_between(samples, (instructions) / ((period) + 1) * 98 / 100 - 1, \
		      (instructions) / (period)*102 / 100 + 2)

/* Spins for a while, and checks that each sample of that arrives. */
void session_check_sampling(struct session *session);

int open_perf(struct perf_event_attr attr, pid_t pid, int cpu);

/* The session's first event, for perf. */
struct perf_event_attr session_precise_event(const struct session *session);

#endif
