/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The driver's side of <simple-pebs-kernel.h>. */
#ifndef SIMPLE_PEBS_CONSUMER_H
#define SIMPLE_PEBS_CONSUMER_H

/* Begin and end watching for the CPUs that arrive and the modules that leave. */
int consumer_init(void);
void consumer_exit(void);

#endif
