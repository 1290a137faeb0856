/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading a capture's ring inside the kernel, as batches of struct simple_pebs_sample. */
#ifndef SIMPLE_PEBS_BATCH_H
#define SIMPLE_PEBS_BATCH_H

#include <simple-pebs-kernel.h>

#include "capture.h"
#include "compat.h"

#define BATCH_SAMPLES 256

/* Those that struct simple_pebs_sample has a place for. */
#define BATCH_FIELDS                                                           \
	(OUTPUT_BASIC_FIELDS | OUTPUT_MEMORY_FIELDS | PERF_SAMPLE_IDENTIFIER | \
	 PERF_SAMPLE_PERIOD | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

struct batch {
	unsigned int count;
	struct simple_pebs_sample samples[BATCH_SAMPLES];
};

/* The end of what the ring holds now. */
u64 batch_limit(struct capture *capture);

/* Takes the oldest samples before @limit out of the ring. Returns whether there were any. */
bool batch_fill(struct batch *batch, struct capture *capture, u64 limit);

#endif
