// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Loading and unloading, and the machine's own events: hotplug, suspend and reboot. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/suspend.h>
#include <linux/tracepoint.h>
#include <asm/tsc.h>

#include "capture.h"
#include "consumer.h"
#include "device.h"

static enum cpuhp_state hotplug_state;

/* Sleep wipes the PMU, and on waking the kernel writes perf's value to DS_AREA. */
static int on_power(struct notifier_block *block, unsigned long action, void *data)
{
	bool going_down = action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
			  action == PM_RESTORE_PREPARE;

	capture_pause_all(SIMPLE_PEBS_PAUSE_SUSPEND, going_down);
	return NOTIFY_OK;
}

/* After a kexec, records would go on landing in the next kernel's memory. */
static int on_reboot(struct notifier_block *block, unsigned long action, void *data)
{
	capture_pause_all(SIMPLE_PEBS_PAUSE_OFFLINE, true);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

static int __init check_cpu(void)
{
	struct pmu_features features;
	char why_not[160] = "it went offline";

	if (!tsc_khz) {
		pr_err("the rate of the time-stamp counter is unknown\n");
		return -ENODEV;
	}
	if (pmu_probe(raw_smp_processor_id(), &features, why_not, sizeof(why_not))) {
		pr_err("cannot use PEBS on this CPU: %s\n", why_not);
		return -ENODEV;
	}
	return 0;
}

static int __init simple_pebs_init(void)
{
	int err = check_cpu();

	if (err)
		return err;
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "x86/simple-pebs:online",
					capture_cpu_online, capture_cpu_offline);
	if (err < 0)
		return err;
	hotplug_state = err;

	err = register_pm_notifier(&power_notifier);
	if (err)
		goto remove_hotplug;
	err = register_reboot_notifier(&reboot_notifier);
	if (err)
		goto unregister_power;
	err = consumer_init();
	if (err)
		goto unregister_reboot;
	err = device_register_node();
	if (err)
		goto exit_consumers;
	return 0;

exit_consumers:
	consumer_exit();
unregister_reboot:
	unregister_reboot_notifier(&reboot_notifier);
unregister_power:
	unregister_pm_notifier(&power_notifier);
remove_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
	return err;
}
module_init(simple_pebs_init);

/* An open file holds the module, so no capture is left. */
static void __exit simple_pebs_exit(void)
{
	device_unregister_node();
	consumer_exit();
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&power_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	tracepoint_synchronize_unregister();
}
module_exit(simple_pebs_exit);

MODULE_DESCRIPTION("Raw Intel PEBS sampling");
MODULE_LICENSE("Dual BSD/GPL");
