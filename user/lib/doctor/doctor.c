// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Passes a diagnosis to the caller. */
#include <stdarg.h>

#include "doctor/doctor.h"

void pebs_doctor_say(struct pebs_doctor *doctor, enum pebs_diagnosis_kind kind, const char *topic,
		     const char *fix, const char *format, ...)
{
	char text[1024];
	struct pebs_diagnosis diagnosis = { sizeof(diagnosis), kind, topic, text, fix,
					    doctor->testing };
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	doctor->obstacles += kind == PEBS_DIAGNOSIS_OBSTACLE;
	pebs_save_diagnosis(doctor, &diagnosis);
	doctor->each(&diagnosis, doctor->context);
}
