/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Stopping and starting a sampler's counters, and emptying its hardware buffer in between. */
#ifndef SIMPLE_PEBS_DRAIN_H
#define SIMPLE_PEBS_DRAIN_H

#include "sampler.h"

/* Context: in an NMI, or with the sampler marked busy. */

void drain_start_counting(struct sampler *sampler);
void drain_stop_counting(struct sampler *sampler);

/* Whether someone else has stopped or changed counters that should be running. */
bool drain_finds_tampering(struct sampler *sampler);

/*
 * Moves the records to the ring, recovers counters, reports gaps and picks new periods. Leaves the
 * counters stopped.
 */
void drain(struct sampler *sampler);

/* Tells the reader the time, and that the causes in @paused hold from now. */
void drain_tell(struct sampler *sampler, u32 paused);

void drain_wake_reader(struct sampler *sampler);

/* Most task switches find nothing, and then touch no counter. */
static inline void drain_if_filled(struct sampler *sampler)
{
	if (sampler->loaded && ds_filled(&sampler->ds))
		drain(sampler);
}

#endif
