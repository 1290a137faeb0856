// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where the kernel calls us. Its tracepoints are not exported, so they are found by name. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <asm/nmi.h>

#include "compat.h"
#include "hooks.h"
#include "hypervisors.h"
#include "sampler.h"
#include "scope.h"

#define NMI_END_NAME KBUILD_MODNAME "_end"

struct kvm_vcpu;

static void on_switch(void *data, bool preempt, struct task_struct *prev,
		      struct task_struct *next SCHED_SWITCH_MORE_ARGS)
{
	sampler_switch_to(next);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	scope_fork(parent, child);
	sampler_fork(child);
}

/* An exec renames its task once the thread id is final, and before it maps the new program. */
static void on_rename(void *data, struct task_struct *task, const char *name)
{
	if (task != current || !task->in_execve)
		return;
	scope_exec(task);
	sampler_exec();
}

static void on_new_mapping(void *data, unsigned long address, struct vm_unmapped_area_info *info)
{
	sampler_before_mapping();
}

/* Runs with interrupts off, and they stay off until the guest runs. */
static void on_guest_entry(void *data, struct kvm_vcpu *vcpu KVM_ENTRY_MORE_ARGS)
{
	sampler_before_guest();
}

static void on_register_write(void *data, unsigned int msr, u64 value, int failed)
{
	if (msr == MSR_CORE_PERF_GLOBAL_CTRL && !failed)
		sampler_global_control_written(value);
	else if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL && !failed)
		sampler_fixed_control_written(value);
}

static bool sharing;

static struct hook {
	const char *name;
	void *probe;
	bool in_module;		     /* it may also come and go with a module */
	bool to_share;		     /* it is only needed for that */
	struct tracepoint *attached; /* in the kernel proper */
} hooks[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_fork", on_fork },
	{ "task_rename", on_rename },
	{ "vm_unmapped_area", on_new_mapping },
	{ "kvm_entry", on_guest_entry, .in_module = true },
	{ "write_msr", on_register_write, .to_share = true },
};

static bool is_needed(const struct hook *hook)
{
	return sharing || !hook->to_share;
}

static struct hook *hook_for(const struct tracepoint *tracepoint)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(hooks); i++)
		if (!strcmp(hooks[i].name, tracepoint->name))
			return &hooks[i];
	return NULL;
}

static void attach_in_kernel(struct tracepoint *tracepoint, void *first_error)
{
	struct hook *hook = hook_for(tracepoint);
	int *err = first_error;

	if (!hook || !is_needed(hook) || *err)
		return;
	*err = tracepoint_probe_register(tracepoint, hook->probe, NULL);
	if (!*err)
		hook->attached = tracepoint;
}

/* What lets a guest run unseen: a bit for each hypervisor, and then one for @missed. */
#define UNSEEN_MISSED HYPERVISORS_COUNT
static unsigned long unseen;
static DEFINE_MUTEX(unseen_lock);
static hooks_pause_fn *pause_all;

static void set_unseen(unsigned int bit, bool present)
{
	mutex_lock(&unseen_lock);
	if (test_bit(bit, &unseen) != present) {
		__change_bit(bit, &unseen);
		pause_all(SIMPLE_PEBS_PAUSE_GUEST, unseen);
	}
	mutex_unlock(&unseen_lock);
}

/* A module's parameters are set between its coming and its going live. */
static int on_hypervisor(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	int number = hypervisors_number(module);
	bool unsafe;

	if (number < 0)
		return NOTIFY_DONE;
	unsafe = state != MODULE_STATE_GOING && hypervisors_is_unsafe(module);
	if (unsafe && state == MODULE_STATE_LIVE)
		pr_warn("sampling is paused while %s is loaded\n", module->name);
	set_unseen(number, unsafe);
	return NOTIFY_OK;
}

static struct notifier_block hypervisor_notifier = { .notifier_call = on_hypervisor };

static void unwatch_hypervisors(void)
{
	unregister_module_notifier(&hypervisor_notifier);
	for (unsigned int number = 0; number < HYPERVISORS_COUNT; number++)
		set_unseen(number, false);
}

static int watch_hypervisors(void)
{
	int err = register_module_notifier(&hypervisor_notifier);
	const char *name;

	if (err)
		return err;
	name = hypervisors_find_unsafe();
	if (!name)
		return 0;
	pr_warn_ratelimited("PEBS could corrupt the guests of %s\n", name);
	unwatch_hypervisors();
	return -EBUSY;
}

/* A module's tracepoint that could not be probed. The notifier has no way to refuse the module. */
static struct tracepoint *missed;

/* Also called for the modules that are loaded when it is registered and unregistered. */
static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < module->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);
		struct hook *hook = hook_for(tracepoint);

		if (!hook || !hook->in_module)
			continue;
		if (state == MODULE_STATE_GOING && tracepoint == missed) {
			missed = NULL;
			set_unseen(UNSEEN_MISSED, false);
		} else if (state == MODULE_STATE_GOING) {
			tracepoint_probe_unregister(tracepoint, hook->probe, NULL);
		} else if (tracepoint_probe_register(tracepoint, hook->probe, NULL)) {
			pr_err("cannot watch %s for guests, so sampling is paused\n", module->name);
			missed = tracepoint;
			set_unseen(UNSEEN_MISSED, true);
		}
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

static int on_nmi_begin(unsigned int type, struct pt_regs *regs)
{
	return sampler_nmi_begin() ? NMI_HANDLED : NMI_DONE;
}

static int on_nmi_end(unsigned int type, struct pt_regs *regs)
{
	sampler_nmi_end();
	return NMI_DONE;
}

static int on_exception(struct notifier_block *block, unsigned long kind, void *data)
{
	if (kind == DIE_DEBUG)
		sampler_debug_exception();
	else if (kind == DIE_OOPS)
		sampler_oops();
	return NOTIFY_DONE;
}

/* Any notifier may end the chain. */
static struct notifier_block exception_notifier = { .notifier_call = on_exception,
						    .priority = INT_MAX };

/* Every handler runs for every NMI. Ours enclose perf's: see sampler_nmi_begin(). */
static int attach_nmi(void)
{
	int err = register_nmi_handler(NMI_LOCAL, on_nmi_end, 0, NMI_END_NAME);

	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, on_nmi_begin, NMI_FLAG_FIRST, KBUILD_MODNAME);
	if (err)
		unregister_nmi_handler(NMI_LOCAL, NMI_END_NAME);
	return err;
}

static int attach_tracepoints(void)
{
	int err = 0;

	for_each_kernel_tracepoint(attach_in_kernel, &err);
	for (unsigned int i = 0; i < ARRAY_SIZE(hooks) && !err; i++) {
		if (!hooks[i].attached && !hooks[i].in_module && is_needed(&hooks[i])) {
			pr_err("this kernel has no %s tracepoint\n", hooks[i].name);
			err = -EOPNOTSUPP;
		}
	}
	return err;
}

static void detach_tracepoints(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (hooks[i].attached)
			tracepoint_probe_unregister(hooks[i].attached, hooks[i].probe, NULL);
		hooks[i].attached = NULL;
	}
}

int hooks_attach(hooks_pause_fn *pause, bool share)
{
	int err;

	pause_all = pause;
	sharing = share;
	err = watch_hypervisors();
	if (err)
		return err;
	err = attach_tracepoints();
	if (err)
		goto detach;
	err = register_tracepoint_module_notifier(&module_notifier);
	if (err)
		goto detach;
	err = register_die_notifier(&exception_notifier);
	if (err)
		goto unregister_modules;
	err = attach_nmi();
	if (err)
		goto unregister_exceptions;
	return 0;

unregister_exceptions:
	unregister_die_notifier(&exception_notifier);
unregister_modules:
	unregister_tracepoint_module_notifier(&module_notifier);
detach:
	detach_tracepoints();
	unwatch_hypervisors();
	return err;
}

/* Probes may still run on return. They touch no capture, and the module's exit waits for them. */
void hooks_detach(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	unregister_nmi_handler(NMI_LOCAL, NMI_END_NAME);
	unregister_die_notifier(&exception_notifier);
	unregister_tracepoint_module_notifier(&module_notifier);
	detach_tracepoints();
	unwatch_hypervisors();
}
