/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Record types and flags that <linux/perf_event.h> lacks: the perf tool's own, and new ones. */
#ifndef PEBS_RECORD_TYPES_H
#define PEBS_RECORD_TYPES_H

#include <pebs.h>
#include <simple-pebs.h>

#include "base/util.h"

enum pebs_record_type {
	PEBS_RECORD_CALLCHAIN_DEFERRED = 22,
	PEBS_RECORD_TOOL_START = 64, /* from here on, no record has a trailer */
	PEBS_RECORD_ATTR = 64,
	PEBS_RECORD_EVENT_TYPE = 65,
	PEBS_RECORD_TRACING_DATA = 66,
	PEBS_RECORD_BUILD_ID = 67,
	PEBS_RECORD_FINISHED_ROUND = 68,
	PEBS_RECORD_ID_INDEX = 69,
	PEBS_RECORD_AUXTRACE = 71,
	PEBS_RECORD_EVENT_UPDATE = 78,
	PEBS_RECORD_FEATURE = 80,
	PEBS_RECORD_COMPRESSED = 81,
	PEBS_RECORD_COMPRESSED2 = 83,
};

/* The header sections of a perf.data. */
enum pebs_feature {
	PEBS_FEATURE_TRACING_DATA = 1,
	PEBS_FEATURE_BUILD_ID = 2,
	PEBS_FEATURE_HOSTNAME = 3,
	PEBS_FEATURE_OSRELEASE = 4,
	PEBS_FEATURE_ARCH = 6,
	PEBS_FEATURE_NRCPUS = 7,
	PEBS_FEATURE_CPUDESC = 8,
	PEBS_FEATURE_CMDLINE = 11,
	PEBS_FEATURE_EVENT_DESC = 12,
	PEBS_FEATURE_CPU_TOPOLOGY = 13,
	PEBS_FEATURE_NUMA_TOPOLOGY = 14,
	PEBS_FEATURE_BRANCH_STACK = 15,
	PEBS_FEATURE_AUXTRACE = 18,
	PEBS_FEATURE_STAT = 19,
	PEBS_FEATURE_SAMPLE_TIME = 21,
	PEBS_FEATURE_MEM_TOPOLOGY = 22,
	PEBS_FEATURE_DIR_FORMAT = 24,
	PEBS_FEATURE_COMPRESSED = 27,
};

/*
 * Where a stream has several recordings, this comes between each two. No record passes it, and
 * times may start again. Tasks and maps end with it, unless its misc has PEBS_MISC_SAME_CAPTURE.
 * It is a note, which perf passes over, so that a file can keep it; streams carry no other note.
 */
#define PEBS_RECORD_BOUNDARY   PEBS_RECORD_EVENT_TYPE
#define PEBS_MISC_SAME_CAPTURE (1U << 15)
#define PEBS_NOTE_BOUNDARY     0x7478656e73626570ULL /* its tag: "pebsnext" */
#define PEBS_MIN_NOTE_SIZE     80		     /* newer versions of perf warn of less */

/* The largest aligned size that fits in a header. */
#define PEBS_MAX_RECORD_SIZE 65528
#define PEBS_UNKNOWN_CPU     UINT32_MAX
#define PEBS_KERNEL_NAME     "[kernel.kallsyms]"

#define PEBS_KNOWN_FIELDS	    (PERF_SAMPLE_WEIGHT_STRUCT * 2ULL - 1) /* of attr.sample_type */
#define PEBS_SAMPLE_BRANCH_COUNTERS (1U << 19) /* in attr.branch_sample_type */
#define PEBS_REGS_ABI_SIMD	    (1U << 2)  /* vector registers follow the others */
#define PEBS_MISC_LOST_BY_FILTER    (1U << 15) /* LOST_SAMPLES that a BPF filter dropped */

/* The samples in a SIMPLE_PEBS_RECORD_IPS. Producers see that it is no shorter than its struct. */
static inline size_t pebs_ips_count(const struct simple_pebs_ips *run)
{
	return (run->size - sizeof(*run)) / sizeof(run->ip[0]);
}

/* A bare sample has no misc field, but the kernel has the upper half of the address space. */
static inline uint16_t pebs_ip_mode(uint64_t ip)
{
	return (int64_t)ip < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
}

#endif
