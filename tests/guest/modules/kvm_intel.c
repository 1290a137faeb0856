// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Has the name and a parameter of KVM's module, and does nothing. */
#include <linux/module.h>

static bool enable_mediated_pmu;
module_param(enable_mediated_pmu, bool, 0444);

MODULE_DESCRIPTION("Stands in for a hypervisor, in tests of simple-pebs");
MODULE_LICENSE("Dual BSD/GPL");
