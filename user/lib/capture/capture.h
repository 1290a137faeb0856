/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The state of a capture, which its source, its side-band events and its loop share. */
#ifndef PEBS_CAPTURE_CAPTURE_H
#define PEBS_CAPTURE_CAPTURE_H

#include <sys/epoll.h>

#include "base/child.h"
#include "base/error.h"
#include "base/time.h"
#include "capture/execs.h"
#include "events/sampled.h"
#include "record/build.h"
#include "record/ring.h"
#include "record/stream.h"
#include "sys/proc.h"

#define PEBS_BASIC_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* In the stream an event's id is its index plus one, and side-band records are the first's. */
#define PEBS_SIDEBAND_ID 1

struct pebs_heap;
struct pebs_sideband;
struct pebs_source_ops;

/* One CPU's ring. */
struct pebs_cpu_ring {
	struct pebs_ring reader;
	size_t peak; /* the most bytes that a ring of samples has held */
	int cpu;
	bool sideband;
};

enum pebs_capture_state {
	PEBS_CAPTURE_READY,
	PEBS_CAPTURE_RUNNING,
	PEBS_CAPTURE_STOPPED, /* the rings may still hold records */
	PEBS_CAPTURE_DONE,
};

/* The tasks that a capture is limited to. The arrays run in parallel. */
struct pebs_scope {
	pid_t *ids; /* as the caller named them, without repeats; or the command's */
	pid_t *processes;
	int *pidfds; /* -1 for the command */
	size_t count;
	size_t ended; /* the first that may still run */
	char *cgroup;
};

struct pebs_capture {
	struct pebs_stream stream;
	struct pebs_capture_options options;
	struct pebs_cpus cpus; /* those that are sampled */
	struct pebs_chip chip;
	struct pebs_sampled_events events;
	struct pebs_sampled_events counters;
	struct pebs_count *counts;     /* of each of those, when they were last read */
	struct perf_event_attr common; /* the fields and the clock that all events have */
	bool dated_by_drain;	       /* the samples have no time of their own */
	bool is_aged_by_source;	       /* which wakes us when a sample is due */
	bool has_plain_rings;	       /* see pebs_stream.plain_batch */
	bool has_new_period;	       /* from pebs_capture_set_period() */

	struct pebs_child child;
	struct pebs_scope scope;
	pid_t pid;    /* the first of the scope; 0 for every task, or those of a cgroup */
	bool on_exec; /* it is a command that has yet to execute */
	/* The threads of its processes and their descendants, when the capture was opened. */
	struct pebs_threads tasks;
	struct pebs_execs execs;
	/* After a setuid exec, a task went unwatched for a moment; or for good. */
	bool has_late_task, has_lost_task;

	const struct pebs_source_ops *source;
	void *source_data; /* the source's own, until it is closed */
	struct pebs_sideband *sideband;
	struct pebs_heap *heap;			  /* or NULL */
	PEBS_ARRAY(struct pebs_cpu_ring *) rings; /* of samples */
	PEBS_ARRAY(char *) notes;		  /* warnings that wait for the start */

	/* The loop. */
	enum pebs_capture_state state;
	int epoll, stop_fd;
	int timer_fd;				/* -1 where the time-out of epoll will do */
	struct pebs_batch batch;		/* records of our own making */
	PEBS_ARRAY(struct pebs_cpu_ring *) due; /* to be emptied, last first */
	bool in_round, wants_round;
	bool is_swept;	      /* without waiting: all rings have been looked at since -EAGAIN */
	bool is_paused;	      /* by the caller, once @started */
	bool is_batch_unread; /* the capture started before its first read */
	bool interrupted;     /* by pebs_capture_stop() */
	unsigned int last_rounds;
	/* CLOCK_MONOTONIC; @started is 0 until the delay is over. */
	uint64_t started, ended, next_round, next_upkeep, delay_end;
	uint64_t paused_at, paused_ns;	  /* when the pause began; the length of earlier ones */
	uint64_t newest;		  /* the latest time seen in a record from perf */
	struct pebs_capture_stats totals; /* once done */
	int failure;			  /* of the source's finish(), for the last read */
	char failure_text[512];
};

/* Whether sampling begins later than the capture does. */
static inline bool pebs_capture_is_delayed(const struct pebs_capture *capture)
{
	return capture->options.delay_ns || (capture->options.flags & PEBS_CAPTURE_PAUSED);
}

static inline bool pebs_capture_is_sampling(const struct pebs_capture *capture)
{
	return capture->state == PEBS_CAPTURE_RUNNING && capture->started && !capture->is_paused;
}

/* A warning that is given when the capture starts, and so not at all if it cannot. */
PEBS_PRINTF(2) int pebs_capture_note(struct pebs_capture *capture, const char *format, ...);

/*
 * Wakes the loop when @fd is readable. @cause is a ring to empty, the capture's @scope or
 * @timer_fd, or NULL to end the capture.
 */
int pebs_capture_watch(struct pebs_capture *capture, int fd, void *cause, uint32_t epoll_flags);

/* Has each round empty @ring, which holds samples. */
int pebs_capture_add_ring(struct pebs_capture *capture, struct pebs_cpu_ring *ring);

/* Appends @side to the batch, with a trailer that dates it @time. */
int pebs_capture_put(struct pebs_capture *capture, struct pebs_side *side, uint64_t time);

#endif
