// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Searches the kernel's log. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>

#include "sys/kernel-log.h"

#define LOG_READ_ALL 3
#define LOG_SIZE     10

bool pebs_kernel_log_find(const char *text, char *line, size_t size)
{
	int length = klogctl(LOG_SIZE, NULL, 0);
	char *log = length > 0 ? calloc(1, length + 1) : NULL;
	const char *last = NULL;

	if (log && klogctl(LOG_READ_ALL, log, length) > 0)
		for (const char *at = log; (at = strstr(at, text)); at++)
			last = at;
	if (last)
		snprintf(line, size, "%.*s", (int)strcspn(last, "\n"), last);
	free(log);
	return last;
}
