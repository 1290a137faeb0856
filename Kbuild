# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
obj-m := simple-pebs.o

simple-pebs-y := $(addprefix module/, \
	main.o device.o legacy.o consumer.o batch.o \
	capture.o setup.o sampler.o drain.o stacks.o translate.o \
	hooks.o hypervisors.o scope.o \
	pmu.o claim.o share.o load.o counters.o ds.o lbr.o borrow.o pages.o \
	$(addprefix portable/, probe.o record.o sample.o bulk.o branches.o output.o ring.o budget.o rate.o))

ccflags-y := -I$(src)/include

# Distributions backport interfaces, so a kernel's version says little. Its headers tell what it
# has, and module/compat.h fills in the rest. $(call probe,MACRO,HEADER,PATTERN)
probe = $(shell grep -qsw '$(3)' $(srctree)/$(2) && echo -D$(1))
features := $(call probe,HAVE_STATIC_CALL,include/linux/static_call.h,static_call) \
	$(call probe,HAVE_WEIGHT_STRUCT,include/uapi/linux/perf_event.h,perf_sample_weight) \
	$(call probe,HAVE_SWITCH_STATE,include/trace/events/sched.h,unsigned int prev_state) \
	$(call probe,HAVE_VM_FLAGS_SET,include/linux/mm.h,vm_flags_set) \
	$(call probe,HAVE_EXIT_REQUEST,arch/x86/include/asm/kvm_host.h,request_immediate_exit) \
	$(call probe,HAVE_HRTIMER_SETUP,include/linux/hrtimer.h,hrtimer_setup) \
	$(call probe,HAVE_DATA_PAGE_SIZE,include/uapi/linux/perf_event.h,PERF_SAMPLE_DATA_PAGE_SIZE) \
	$(call probe,HAVE_PERF_ALLOW,include/linux/perf_event.h,^int perf_allow_kernel(void)) \
	$(call probe,HAVE_MSRQ,arch/x86/include/asm/msr.h,rdmsrq_safe) \
	$(call probe,HAVE_CPUID_API,arch/x86/include/asm/cpuid/api.h,cpuid_count)

# That one marks the oldest kernel that is tested.
ifeq ($(filter -DHAVE_STATIC_CALL,$(features)),)
$(error simple-pebs needs Linux 5.10 or later, and these headers are of $(KERNELRELEASE))
endif
ccflags-y += -std=gnu11 -Wno-declaration-after-statement $(features)
