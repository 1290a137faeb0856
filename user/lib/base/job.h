/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A function that runs on another CPU, while its caller does something else. */
#ifndef PEBS_BASE_JOB_H
#define PEBS_BASE_JOB_H

#include <pthread.h>
#include <stdbool.h>

/* Starts out zeroed. */
struct pebs_job {
	int (*run)(void *context);
	void *context;
	pthread_t thread;
	bool has_thread;
	int err;
	char *message;
};

/*
 * @run gives 0 or an error, and does not warn. It gets no signals. With one CPU, or without a
 * thread to be had, it has run when this returns.
 */
void pebs_job_start(struct pebs_job *job, int (*run)(void *context), void *context);

/* Gives what the job gave, with pebs_error() set; 0 if none was started since the last call. */
int pebs_job_finish(struct pebs_job *job);

#endif
