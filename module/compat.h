/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Every difference between kernels. The other files are written for the newest.
 * Kbuild sets the HAVE_ macros from what it finds in the headers.
 */
#ifndef SIMPLE_PEBS_COMPAT_H
#define SIMPLE_PEBS_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <asm/msr.h>
#include <asm/processor.h>

#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef HAVE_MSRQ
#define rdmsrq	      rdmsrl
#define wrmsrq	      wrmsrl
#define rdmsrq_safe   rdmsrl_safe
#define wrmsrq_safe   wrmsrl_safe
#define native_wrmsrq native_wrmsrl
#endif

#ifndef HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = callback;       \
	} while (0)
#endif

#ifndef HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, bits)	  ((vma)->vm_flags |= (bits))
#define vm_flags_clear(vma, bits) ((vma)->vm_flags &= ~(bits))
#endif

/* The last arguments of two tracepoints. Control-flow integrity checks a probe's against them. */
#ifdef HAVE_SWITCH_STATE
#define SCHED_SWITCH_MORE_ARGS , unsigned int prev_state
#else
#define SCHED_SWITCH_MORE_ARGS
#endif

/* KVM's is in no installed header. It got its second argument in the place of this request. */
#ifdef HAVE_EXIT_REQUEST
#define KVM_ENTRY_MORE_ARGS
#else
#define KVM_ENTRY_MORE_ARGS , bool force_immediate_exit
#endif

/* Older kernels do not export what perf's check needs. This one is no more lenient. */
#ifndef HAVE_PERF_ALLOW
#define perf_allow_kernel() (perfmon_capable() ? 0 : -EACCES)
#endif

/* The ring has these fields whatever the kernel's own perf knows. */
#ifndef HAVE_DATA_PAGE_SIZE
#define PERF_SAMPLE_DATA_PAGE_SIZE (1U << 22)
#endif

#ifndef HAVE_WEIGHT_STRUCT
#define PERF_SAMPLE_WEIGHT_STRUCT (1U << 24)

union perf_sample_weight {
	u64 full;
	struct {
		u32 var1_dw;
		u16 var2_w, var3_w;
	};
};
#endif

#endif
