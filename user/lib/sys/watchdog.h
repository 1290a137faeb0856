/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Pauses the NMI watchdog, which would otherwise keep the PMU from the driver. */
#ifndef PEBS_SYS_WATCHDOG_H
#define PEBS_SYS_WATCHDOG_H

#include <stdbool.h>

/* Zeroed, it holds nothing. */
struct pebs_watchdog {
	bool held;   /* the watchdog stays off until pebs_watchdog_release() */
	bool paused; /* it is off because of this capture or another */
	int lock;
};

bool pebs_watchdog_is_on(void);
bool pebs_watchdog_can_pause(void);

/* Whether a capture turned it off, and it has not been restored yet. */
bool pebs_watchdog_is_paused(void);

/*
 * Turns the watchdog off if it is on, and sees to its return once this process and every other
 * holder has released it or died. Without the right to do so, it does nothing.
 */
int pebs_watchdog_hold(struct pebs_watchdog *watchdog);

/* Call it once the device is closed. The last holder returns with the watchdog running. */
void pebs_watchdog_release(struct pebs_watchdog *watchdog);

#endif
