/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes records as the hardware does, by the byte offsets of Intel's manual. */
#ifndef SUPPORT_HARDWARE_H
#define SUPPORT_HARDWARE_H

#include "module/portable/record.h"

/* What every made record holds, beside its arguments. */
#define MADE_ADDRESS		   0x7f0000001040
#define MADE_SOURCE		   0x13
#define MADE_LATENCY		   (200ULL << 32 | 230)
#define MADE_REGISTER(perf_number) (0xa000 + (perf_number))
#define MADE_BRANCHES		   3 /* from 0x5000 + i to 0x6000 + i; the first mispredicted, in 7 cycles */

#define ALL_GROUPS                                                    \
	(RECORD_MEMORY | RECORD_REGS | RECORD_XMM | RECORD_BRANCHES | \
	 31 << RECORD_BRANCH_COUNT_SHIFT)

struct made_record {
	u32 format;
	u64 groups;
	u64 ip, counters, tsc;
	bool fragmented; /* Architectural PEBS: a fragment for each group, and padding */
};

/* Returns the record's size. */
size_t make_record(u64 *out, const struct made_record *made);

#endif
