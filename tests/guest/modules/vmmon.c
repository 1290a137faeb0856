// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Has the name of VMware's module, and does nothing. */
#include <linux/module.h>

MODULE_DESCRIPTION("Stands in for a hypervisor, in tests of simple-pebs");
MODULE_LICENSE("Dual BSD/GPL");
