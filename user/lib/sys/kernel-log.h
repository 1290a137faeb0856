/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's log. */
#ifndef PEBS_SYS_KERNEL_LOG_H
#define PEBS_SYS_KERNEL_LOG_H

#include <stdbool.h>
#include <stddef.h>

/* Finds the kernel log's last line with @text, and gives it from there on. */
bool pebs_kernel_log_find(const char *text, char *line, size_t size);

#endif
