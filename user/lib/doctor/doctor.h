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
};

/* @fix may be NULL. */
PEBS_PRINTF(5)
void pebs_doctor_say(struct pebs_doctor *doctor, enum pebs_diagnosis_kind kind, const char *topic,
		     const char *fix, const char *format, ...);

/* Reports on the CPU and the hypervisor. False if they rule PEBS out. */
bool pebs_doctor_check_cpu(struct pebs_doctor *doctor);

#endif
