// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A counter that runs on into a guest writes its records through the guest's page tables.
 * VirtualBox and VMware give no warning of a guest. KVM does, but a mediated PMU is the guest's by
 * then.
 */
#include <linux/kobject.h>
#include <linux/string.h>

#include "hypervisors.h"

enum {
	VIRTUALBOX,
	VMWARE,
	KVM
};

static const char *const names[HYPERVISORS_COUNT] = {
	[VIRTUALBOX] = "vboxdrv",
	[VMWARE] = "vmmon",
	[KVM] = "kvm_intel",
};

int hypervisors_number(const struct module *module)
{
	return max(match_string(names, ARRAY_SIZE(names), module->name), -1);
}

bool hypervisors_is_unsafe(const struct module *module)
{
	if (hypervisors_number(module) != KVM)
		return true;
	for (unsigned int i = 0; i < module->num_kp; i++) {
		const struct kernel_param *param = &module->kp[i];

		if (!strcmp(param->name, "enable_mediated_pmu") && param->ops == &param_ops_bool)
			return *(const bool *)param->arg;
	}
	return false;
}

/* find_module() is not exported, so this goes through /sys/module, of which we are a member. */
const char *hypervisors_find_unsafe(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		struct kobject *entry = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, names[i]);
		struct module *module =
			entry ? container_of(entry, struct module_kobject, kobj)->mod : NULL;
		bool unsafe = module && hypervisors_is_unsafe(module);

		kobject_put(entry);
		if (unsafe)
			return names[i];
	}
	return NULL;
}
