/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A capture's life, from process context: creation, control, hotplug and power. */
#ifndef SIMPLE_PEBS_CAPTURE_H
#define SIMPLE_PEBS_CAPTURE_H

#include "pages.h"
#include "sampler.h"
#include "scope.h"

struct capture {
	struct sampler sampler;
	struct ring_pages memory;
	unsigned int cpu;
	bool attached; /* false while the CPU is offline */
};

/*
 * Makes a stopped capture from a setup and its events, with the errors of SIMPLE_PEBS_SETUP. The
 * tasks are those of @scope, or all if that is NULL, whatever @setup says of them. It wakes
 * @readers, which must outlive it.
 */
struct capture *capture_create(const struct simple_pebs_setup *setup,
			       const struct simple_pebs_event *events,
			       const struct scope_request *scope, wait_queue_head_t *readers);
void capture_destroy(struct capture *capture);

int capture_start(struct capture *capture);
void capture_stop(struct capture *capture);
void capture_flush(struct capture *capture);
int capture_set_period(struct capture *capture, unsigned int event, u64 period);
void capture_stats(struct capture *capture, struct simple_pebs_stats *stats);

/* Begins or ends a pause of every capture, those created meanwhile included. */
void capture_pause_all(enum simple_pebs_pause cause, bool paused);

/* CPU hotplug callbacks. */
int capture_cpu_online(unsigned int cpu);
int capture_cpu_offline(unsigned int cpu);

#endif
