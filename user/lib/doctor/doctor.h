/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the parts of the doctor share. */
#ifndef PEBS_DOCTOR_DOCTOR_H
#define PEBS_DOCTOR_DOCTOR_H

#include <pebs.h>

#include "base/error.h"

struct pebs_doctor {
	void (*each)(const struct pebs_diagnosis *diagnosis, void *context);
	void *context;
	unsigned int obstacles;
	bool testing;
	FILE *file; /* that gets a copy of all, or NULL */
	int file_error;
};

struct pebs_loop_place;

/* @fix may be NULL. */
PEBS_PRINTF(5)
void pebs_doctor_say(struct pebs_doctor *doctor, enum pebs_diagnosis_kind kind, const char *topic,
		     const char *fix, const char *format, ...);

/* Reports on the CPU and the hypervisor. False if they rule PEBS out. */
bool pebs_doctor_check_cpu(struct pebs_doctor *doctor);

/* All of pebs_doctor_examine(). */
unsigned int pebs_doctor_check_system(struct pebs_doctor *doctor);

/* Creates the doctor's file, and describes the machine in it. */
int pebs_save_open(struct pebs_doctor *doctor, const char *path);
/* Notes the step that is about to begin, and syncs. False once the file has failed. */
bool pebs_save_step(struct pebs_doctor *doctor, const char *name);
void pebs_save_diagnosis(struct pebs_doctor *doctor, const struct pebs_diagnosis *diagnosis);
/* Saves the hardware's record of a sample in the loop at @place. */
void pebs_save_record(struct pebs_doctor *doctor, const struct pebs_sample *sample,
		      const struct pebs_loop_place *place);
int pebs_save_close(struct pebs_doctor *doctor, const char *path);

#endif
