/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A source of samples. Each is one file, source-NAME.c, and a row in source.c. */
#ifndef PEBS_CAPTURE_SOURCE_H
#define PEBS_CAPTURE_SOURCE_H

#include "capture/capture.h"

/* In the order in which a capture first calls them. Those marked optional may be NULL. */
struct pebs_source_ops {
	enum pebs_source id;
	const char *name; /* for the fact "source" */
	/* It opens events for each of the capture's @tasks, so that list must be final by then. */
	bool is_per_task;

	/* Optional. -ENOENT: this machine lacks the source, and the next one may stand in. */
	int (*probe)(const struct pebs_capture *capture);
	/*
	 * Chooses the events and fields, and takes no hardware yet. @reason, if not NULL, says why
	 * a better source is not used.
	 */
	int (*prepare)(struct pebs_capture *capture, const char *reason);
	/* Takes the hardware, and adds a ring for each CPU. */
	int (*open)(struct pebs_capture *capture);
	/* This and stop() take turns, as the capture is paused and resumed. */
	int (*start)(struct pebs_capture *capture);
	/* Optional. Samples one more task, which has lost its events or never had any. */
	int (*follow)(struct pebs_capture *capture, pid_t tid);
	/* Moves what waits in the hardware to the rings. */
	int (*flush)(struct pebs_capture *capture);
	/* Optional. Sees each batch before the caller does, and may replace it. */
	int (*adapt)(struct pebs_capture *capture, const void **records, size_t *bytes);
	/* Optional. After a round: reports losses, and reopens what a CPU lost by going offline. */
	int (*reopen)(struct pebs_capture *capture, const struct pebs_cpus *online);
	/* Fills in the counts of samples, losses, interrupts and pauses. */
	int (*count)(struct pebs_capture *capture, struct pebs_capture_stats *stats);
	/* Adds to the raw value and sets the state of each of @counts, which start as NEVER_RAN. */
	int (*read_counters)(struct pebs_capture *capture, struct pebs_count *counts);
	int (*set_period)(struct pebs_capture *capture, unsigned int event, uint64_t period);
	int (*stop)(struct pebs_capture *capture);
	/*
	 * Optional. Appends its last records to the capture's batch, and explains missing samples.
	 * If it fails, the capture still ends in order, and the last read gives the error.
	 */
	int (*finish)(struct pebs_capture *capture);
	/* Gives the hardware back. Called whenever @source_data is set, also after a failure. */
	void (*close)(struct pebs_capture *capture);
};

extern const struct pebs_source_ops pebs_source_driver, pebs_source_perf;

/* Sets the capture's @source to the one that its options ask for, and prepares that. */
int pebs_source_choose(struct pebs_capture *capture);

#endif
