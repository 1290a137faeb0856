/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Putting a sampler's setup on the PMU and taking it off, in both ways of holding the PMU. */
#ifndef SIMPLE_PEBS_LOAD_H
#define SIMPLE_PEBS_LOAD_H

#include "sampler.h"

/* Context: on the sampler's CPU, with the sampler marked busy. */

/* Leaves the counters stopped. Returns whether the PMU could be had. */
bool load_pmu(struct sampler *sampler);

/* Drains first. The buffer stays, so that the latest of records has a place. */
void load_undo(struct sampler *sampler);

/* Gives back all that is left, for a sampler that is not loaded. */
void load_finish(struct sampler *sampler);

/* Whether the registers that all counters depend on are as load_pmu() left them. */
bool load_is_intact(const struct sampler *sampler);

#endif
