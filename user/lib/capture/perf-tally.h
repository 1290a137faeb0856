/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What perf's sampling events counted and lost, beside their samples. */
#ifndef PEBS_CAPTURE_PERF_TALLY_H
#define PEBS_CAPTURE_PERF_TALLY_H

#include "capture/perf-ring.h"
#include "capture/silence.h"

struct pebs_perf_losses {
	uint64_t ring_full;
	uint64_t dropped; /* some kernels count losses under load although the ring has room */
};

/*
 * Appends a record for each event of @ring that has lost samples since the last call, and adds
 * them to @total. The ring's own reports miss the last losses, and perf report does not total them.
 */
int pebs_perf_tally_losses(struct pebs_capture *capture, struct pebs_perf_ring *ring,
			   struct pebs_perf_losses *total);

/*
 * Once that has been called for each of @rings: explains an event with no samples or too few.
 * @samples are those that came of it, and @is_complete is false if sampling was ever held back.
 */
int pebs_perf_tally_explain(struct pebs_capture *capture, const struct pebs_perf_ring *rings,
			    size_t nr_rings, unsigned int index, uint64_t samples,
			    bool is_complete);

#endif
