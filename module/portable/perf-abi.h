/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The part of perf's record format that the portable files write, for a system without Linux. */
#ifndef SIMPLE_PEBS_PERF_ABI_H
#define SIMPLE_PEBS_PERF_ABI_H

#define PERF_RECORD_COMM	 3
#define PERF_RECORD_THROTTLE	 5
#define PERF_RECORD_UNTHROTTLE	 6
#define PERF_RECORD_SAMPLE	 9
#define PERF_RECORD_MMAP2	 10
#define PERF_RECORD_LOST_SAMPLES 13

#define PERF_RECORD_MISC_KERNEL	       1
#define PERF_RECORD_MISC_USER	       2
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#define PERF_RECORD_MISC_EXACT_IP      (1 << 14)

#define PERF_SAMPLE_IP		   (1 << 0)
#define PERF_SAMPLE_TID		   (1 << 1)
#define PERF_SAMPLE_TIME	   (1 << 2)
#define PERF_SAMPLE_ADDR	   (1 << 3)
#define PERF_SAMPLE_CALLCHAIN	   (1 << 5)
#define PERF_SAMPLE_CPU		   (1 << 7)
#define PERF_SAMPLE_PERIOD	   (1 << 8)
#define PERF_SAMPLE_RAW		   (1 << 10)
#define PERF_SAMPLE_BRANCH_STACK   (1 << 11)
#define PERF_SAMPLE_DATA_SRC	   (1 << 15)
#define PERF_SAMPLE_IDENTIFIER	   (1 << 16)
#define PERF_SAMPLE_REGS_INTR	   (1 << 18)
#define PERF_SAMPLE_PHYS_ADDR	   (1 << 19)
#define PERF_SAMPLE_DATA_PAGE_SIZE (1 << 22)
#define PERF_SAMPLE_WEIGHT_STRUCT  (1 << 24)

#define PERF_SAMPLE_BRANCH_USER	      (1 << 0)
#define PERF_SAMPLE_BRANCH_KERNEL     (1 << 1)
#define PERF_SAMPLE_BRANCH_ANY	      (1 << 3)
#define PERF_SAMPLE_BRANCH_ANY_CALL   (1 << 4)
#define PERF_SAMPLE_BRANCH_ANY_RETURN (1 << 5)
#define PERF_SAMPLE_BRANCH_CALL_STACK (1 << 11)
#define PERF_SAMPLE_BRANCH_NO_FLAGS   (1 << 14)
#define PERF_SAMPLE_BRANCH_NO_CYCLES  (1 << 15)
#define PERF_SAMPLE_BRANCH_HW_INDEX   (1 << 17)

#define PERF_SAMPLE_REGS_ABI_64 2
#define PERF_CONTEXT_KERNEL	(-128ULL)
#define PERF_CONTEXT_USER	(-512ULL)

/* The page that a ring's producer shares with its reader. */
struct perf_event_mmap_page {
	__u8 unused[1024];
	__u64 data_head, data_tail;
	__u64 data_offset, data_size;
};

struct perf_branch_entry {
	__u64 from, to;
	__u64 mispred : 1, predicted : 1, in_tx : 1, abort : 1, cycles : 16, type : 4, unused : 40;
};

union perf_sample_weight {
	__u64 full;
	struct {
		__u32 var1_dw;
		__u16 var2_w, var3_w;
	};
};

#endif
