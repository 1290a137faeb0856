/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Physical addresses and page sizes for the data addresses of samples. */
#ifndef SIMPLE_PEBS_TRANSLATE_H
#define SIMPLE_PEBS_TRANSLATE_H

#include "portable/output.h"

/*
 * Sets @config->find_page if its fields need that, and else does nothing. Fails with EACCES if
 * the caller may not see physical addresses.
 * Context: process, without the CPU hotplug lock.
 */
int translate_get(struct config *config);
void translate_put(const struct config *config);

#endif
