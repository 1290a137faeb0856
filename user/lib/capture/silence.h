/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Why an event got no samples, or too few. */
#ifndef PEBS_CAPTURE_SILENCE_H
#define PEBS_CAPTURE_SILENCE_H

#include "capture/capture.h"

/* What became of one event, over all CPUs. */
struct pebs_tally {
	bool has_run;	 /* its counter was on for some time */
	uint64_t events; /* that the counter saw */
	uint64_t due; /* the fewest samples that those must have caused; 0 if there is no telling */
	uint64_t taken; /* samples, also those that were then lost */
};

/*
 * For a source's finish(). Warns if the event with this @index has no samples, or far fewer than
 * are due. -EIO: many are due, and the hardware wrote nothing.
 */
int pebs_silence_explain(struct pebs_capture *capture, unsigned int index,
			 const struct pebs_tally *tally);

#endif
