/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Brings a <linux/perf_event.h> from Linux 5.10 on up to that of 6.1, for which the code is
 * written. mk/user.mk puts this folder on the search path only where the system's header is older.
 *
 * A macro hides an enumerator of the same value, so only the names of macros need a test.
 */
#ifndef PEBS_COMPAT_PERF_EVENT_H
#define PEBS_COMPAT_PERF_EVENT_H

/* Three types have since given names to spare bits. Ours take their place. */
#define perf_event_attr	  system_perf_event_attr
#define perf_mem_data_src system_perf_mem_data_src
#define perf_branch_entry system_perf_branch_entry
#include_next <linux/perf_event.h>
#undef perf_event_attr
#undef perf_mem_data_src
#undef perf_branch_entry

/* clang-format off */
struct perf_event_attr {
	__u32 type, size;
	__u64 config;
	union { __u64 sample_period, sample_freq; };
	__u64 sample_type, read_format;
	__u64 disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
	      exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1, mmap : 1, comm : 1, freq : 1,
	      inherit_stat : 1, enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
	      mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
	      exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
	      use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1, ksymbol : 1,
	      bpf_event : 1, aux_output : 1, cgroup : 1, text_poke : 1, build_id : 1,
	      inherit_thread : 1, remove_on_exec : 1, sigtrap : 1, spare_flags : 26;
	union { __u32 wakeup_events, wakeup_watermark; };
	__u32 bp_type;
	union { __u64 config1, bp_addr, kprobe_func, uprobe_path; };
	union { __u64 config2, bp_len, kprobe_addr, probe_offset; };
	__u64 branch_sample_type, sample_regs_user;
	__u32 sample_stack_user;
	__s32 clockid;
	__u64 sample_regs_intr;
	__u32 aux_watermark;
	__u16 sample_max_stack, spare_after_stack;
	__u32 aux_sample_size, spare_after_aux;
#ifdef PERF_ATTR_SIZE_VER7
	__u64 sig_data;
#endif
};
/* clang-format on */

/* The library's callers have the system's struct, and copy ours into it with its size field. */
_Static_assert(sizeof(struct perf_event_attr) == sizeof(struct system_perf_event_attr),
	       "the system's perf_event_attr has an unknown size");

union perf_mem_data_src {
	__u64 val;
	struct {
		__u64 mem_op : 5, mem_lvl : 14, mem_snoop : 5, mem_lock : 2, mem_dtlb : 7;
		__u64 mem_lvl_num : 4, mem_remote : 1, mem_snoopx : 2, mem_blk : 3, mem_hops : 3;
		__u64 mem_rsvd : 18;
	};
};

struct perf_branch_entry {
	__u64 from, to;
	__u64 mispred : 1, predicted : 1, in_tx : 1, abort : 1, cycles : 16, type : 4;
	__u64 spec : 2, new_type : 4, priv : 3, reserved : 31;
};

#define PERF_COUNT_SW_CGROUP_SWITCHES 11
#define PERF_FORMAT_LOST	      (1U << 4)
#define PERF_RECORD_AUX_OUTPUT_HW_ID  21

#define PERF_SAMPLE_DATA_PAGE_SIZE   (1U << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE   (1U << 23)
#define PERF_SAMPLE_WEIGHT_STRUCT    (1U << 24)
#define PERF_SAMPLE_BRANCH_PRIV_SAVE (1U << 18)

#define PERF_BR_ERET	   11
#define PERF_BR_IRQ	   12
#define PERF_BR_SERROR	   13
#define PERF_BR_NO_TX	   14
#define PERF_BR_EXTEND_ABI 15

/* So that a table by type, or a mask of what is known, has room for the above. */
#define PERF_BR_MAX	       16
#define PERF_COUNT_SW_MAX      12
#define PERF_FORMAT_MAX	       (1U << 5)
#define PERF_RECORD_MAX	       22
#define PERF_SAMPLE_BRANCH_MAX (1U << 19)
#define PERF_SAMPLE_MAX	       (1U << 25)

#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)

union perf_sample_weight {
	__u64 full;
	struct {
		__u32 var1_dw;
		__u16 var2_w, var3_w;
	};
};
#endif

#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif

#ifndef PERF_PMU_TYPE_SHIFT
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_HW_EVENT_MASK  0xffffffff
#endif

#ifndef PERF_MEM_BLK_SHIFT
#define PERF_MEM_BLK_SHIFT 40
#define PERF_MEM_BLK_NA	   1
#define PERF_MEM_BLK_DATA  2
#define PERF_MEM_BLK_ADDR  4
#endif

#ifndef PERF_MEM_HOPS_SHIFT
#define PERF_MEM_HOPS_SHIFT 43
#define PERF_MEM_HOPS_0	    1
#endif

#ifndef PERF_MEM_HOPS_1
#define PERF_MEM_HOPS_1 2
#define PERF_MEM_HOPS_2 3
#define PERF_MEM_HOPS_3 4
#endif

#ifndef PERF_MEM_LVLNUM_IO
#define PERF_MEM_LVLNUM_IO 10
#endif

#ifndef PERF_MEM_LVLNUM_CXL
#define PERF_MEM_LVLNUM_CXL 9
#endif

#ifndef PERF_MEM_SNOOPX_PEER
#define PERF_MEM_SNOOPX_PEER 2
#endif

#endif
