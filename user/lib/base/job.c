// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A thread for each job. */
#include <pebs.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"

static void *run_job(void *context)
{
	struct pebs_job *job = context;

	job->err = job->run(job->context);
	job->message = job->err ? strdup(pebs_error()) : NULL;
	return NULL;
}

static bool has_other_cpus(void)
{
	cpu_set_t cpus;

	/* It fails where there are more than the set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) > 1;
}

void pebs_job_start(struct pebs_job *job, int (*run)(void *context), void *context)
{
	sigset_t all, before;

	*job = (struct pebs_job){ .run = run, .context = context };
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	job->has_thread = has_other_cpus() && !pthread_create(&job->thread, NULL, run_job, job);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!job->has_thread)
		run_job(job);
}

int pebs_job_finish(struct pebs_job *job)
{
	int err;

	if (job->has_thread)
		pthread_join(job->thread, NULL);
	err = job->err;
	if (err)
		pebs_set_error("%s", job->message ?: strerror(-err));
	free(job->message);
	*job = (struct pebs_job){ 0 };
	return err;
}
