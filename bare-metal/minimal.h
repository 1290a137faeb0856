/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What minimal.c offers, and the one function that it needs of its user. */
#ifndef MINIMAL_H
#define MINIMAL_H

#include "types.h"

#define PEBS_PERIOD 10007

struct pebs_state {
	unsigned int format; /* of the CPU's records */
	u64 code;	     /* of the event */
	u64 counters;	     /* a bit for each that samples */
	u64 gaps; /* the times that the buffer was full, so that samples may be missing */
};

struct pebs_sample {
	u64 ip, address;
	u64 counters; /* a bit for each that it is a sample of; none if that is unknown */
};

extern struct pebs_state pebs;

/* NULL, or the reason why this CPU cannot sample. */
const char *pebs_probe(void);
void pebs_start(void);
void pebs_stop(void);

/* To be called in every NMI. Returns whether it was the PMU's. */
bool pebs_nmi(void);

/* Returns the record's bytes. */
u64 pebs_decode(const void *record, struct pebs_sample *sample);

/* The user's: takes whole records, mostly in an NMI. They are overwritten afterwards. */
void pebs_deliver(const void *records, u64 bytes);

#endif
