// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Plays the parts of the kernel that the tests cannot call on, and checks the PMU from there.
 * A write to one of its parameters does the deed.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/delay.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/tracepoint.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "module/compat.h"
#include "tests/machine/model/control.h"

/* The name is all that the driver goes by. */
TRACE_EVENT(kvm_entry, TP_PROTO(void *vcpu), TP_ARGS(vcpu), , , );
DEFINE_TRACE(kvm_entry, TP_PROTO(void *vcpu), TP_ARGS(vcpu));

static unsigned int nmis_seen;
module_param(nmis_seen, uint, 0444);

/* Each NMI takes this many rounds of a loop, between the driver's first handler and perf's. */
static unsigned int nmi_delay;
module_param(nmi_delay, uint, 0644);

static bool nmi_sent;

/* With a shared PMU, KVM turns off what perf has enabled. The driver only closes its counters. */
static bool shared;
module_param(shared, bool, 0);

/* Only a counter that writes records runs without its interrupt. */
static bool a_sampling_counter_is_open(void)
{
	const u64 open = ARCH_PERFMON_EVENTSEL_ENABLE | ARCH_PERFMON_EVENTSEL_USR;
	const u64 fixed_user = 0x2, fixed_interrupt = 0x8;

	for (unsigned int i = 0; i < (cpuid_eax(0xa) >> 8 & 0xff); i++)
		if ((__rdmsr(MSR_ARCH_PERFMON_EVENTSEL0 + i) &
		     (open | ARCH_PERFMON_EVENTSEL_INT)) == open)
			return true;
	return (__rdmsr(MSR_CORE_PERF_FIXED_CTR_CTRL) & (fixed_user | fixed_interrupt)) ==
	       fixed_user;
}

/* Architectural PEBS is turned on counter by counter; the tests use general counter 1. */
static bool pebs_is_on(void)
{
	const u32 counter_1_cfg_c = 0x1907;

	if (shared)
		return a_sampling_counter_is_open();
	if ((__rdmsr(MSR_IA32_PERF_CAPABILITIES) >> 8 & 0xf) == 0xf)
		return __rdmsr(counter_1_cfg_c) >> 63;
	return __rdmsr(MSR_IA32_PEBS_ENABLE);
}

static int check_pebs_is_off(const char *value, const struct kernel_param *param)
{
	return pebs_is_on() ? -EBUSY : 0;
}
module_param_call(check_pebs_is_off, check_pebs_is_off, NULL, NULL, 0200);

static int enter_guest(const char *value, const struct kernel_param *param)
{
	int err;

	local_irq_disable();
	trace_kvm_entry(NULL);
	err = check_pebs_is_off(value, param);
	local_irq_enable();
	return err;
}
module_param_call(enter_guest, enter_guest, NULL, NULL, 0200);

static int send_nmi(const char *value, const struct kernel_param *param)
{
	WRITE_ONCE(nmi_sent, true);
	apic->send_IPI_mask(cpumask_of(get_cpu()), NMI_VECTOR);
	put_cpu();
	for (int tries = 0; tries < 1000 && READ_ONCE(nmi_sent); tries++)
		fsleep(100);
	return READ_ONCE(nmi_sent) ? -ETIMEDOUT : 0;
}
module_param_call(send_nmi, send_nmi, NULL, NULL, 0200);

static int oops(const char *value, const struct kernel_param *param)
{
	BUG();
}
module_param_call(oops, oops, NULL, NULL, 0200);

static bool model_sent_nmi(void)
{
	return cpuid_eax(MODEL_LEAF_SIGNATURE) == MODEL_SIGNATURE && cpuid_eax(MODEL_LEAF_TAKE_NMI);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	for (unsigned int i = READ_ONCE(nmi_delay); i; i--)
		barrier();
	if (!xchg(&nmi_sent, false) && !model_sent_nmi())
		return NMI_DONE;
	nmis_seen++;
	return NMI_HANDLED;
}

static int on_reboot(struct notifier_block *block, unsigned long action, void *data)
{
	pr_crit("going down with PEBS %s\n", pebs_is_on() ? "on" : "off");
	return NOTIFY_OK;
}

static int on_exception(struct notifier_block *block, unsigned long kind, void *data)
{
	return kind == DIE_OOPS ? on_reboot(block, kind, data) : NOTIFY_DONE;
}

/* After the driver's. */
static struct notifier_block exception_notifier = { .notifier_call = on_exception, .priority = -1 };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot, .priority = -1 };

static int __init witness_init(void)
{
	int err = register_nmi_handler(NMI_LOCAL, on_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);

	err = err ?: register_die_notifier(&exception_notifier);
	return err ?: register_reboot_notifier(&reboot_notifier);
}
module_init(witness_init);

static void __exit witness_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_die_notifier(&exception_notifier);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
module_exit(witness_exit);

MODULE_DESCRIPTION("Stands in for KVM and for other owners of NMIs, in tests of simple-pebs");
MODULE_LICENSE("Dual BSD/GPL");
