/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether this machine can sample, and what is in the way. Part of <pebs.h>. */
#ifndef PEBS_DOCTOR_H
#define PEBS_DOCTOR_H

enum pebs_diagnosis_kind {
	PEBS_DIAGNOSIS_OK,
	PEBS_DIAGNOSIS_LIMIT,	 /* sampling is limited, or a test was skipped */
	PEBS_DIAGNOSIS_OBSTACLE, /* a source cannot sample, or a test failed */
};

/* Its strings are one line each, and last until the callback returns. See pebs_escape(). */
struct pebs_diagnosis {
	uint32_t size;
	uint32_t kind;	   /* enum pebs_diagnosis_kind */
	const char *topic; /* such as "watchdog" */
	const char *text;
	const char *fix;  /* or NULL */
	uint32_t is_test; /* 1 for a result of the self-test */
};

/*
 * Reports what decides whether PEBS works here, and tries each source without starting it, which
 * pauses the NMI watchdog for a moment. Returns 1 << PEBS_SOURCE_* for each source that works.
 */
unsigned int pebs_doctor_examine(void (*each)(const struct pebs_diagnosis *diagnosis,
					      void *context),
				 void *context);

/*
 * Forks a workload with a known profile and known data addresses, samples it through the driver,
 * and compares that with perf. Takes a few seconds. Returns the number of tests that failed.
 */
unsigned int pebs_doctor_self_test(void (*each)(const struct pebs_diagnosis *diagnosis,
						void *context),
				   void *context);

/*
 * Does both of these, and writes a file to attach to a report: the CPU's description, every
 * result, and a few of the hardware's records. It is on the disk before each step, so it also tells
 * where a crash came. Returns the number of tests that failed, or an error of the file.
 */
int pebs_doctor_save(const char *path,
		     void (*each)(const struct pebs_diagnosis *diagnosis, void *context),
		     void *context);

#endif
