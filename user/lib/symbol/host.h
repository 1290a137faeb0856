/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether this machine is the one that made a recording. */
#ifndef PEBS_SYMBOL_HOST_H
#define PEBS_SYMBOL_HOST_H

#include "symbol/dso.h"

/* Whether the recording says that it comes from this host, or from another. */
bool pebs_host_is_this(const struct pebs_dsos *dsos);
bool pebs_host_is_other(const struct pebs_dsos *dsos);

enum pebs_kernel_match {
	PEBS_KERNEL_SAME, /* the same build, though perhaps another boot */
	PEBS_KERNEL_OTHER,
	PEBS_KERNEL_UNTOLD,
};

/* Whether the running kernel is the recorded one. */
enum pebs_kernel_match pebs_host_kernel_match(const struct pebs_dsos *dsos);

#endif
