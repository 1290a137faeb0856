/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Symbols of the kernel and its modules. */
#ifndef PEBS_SYMBOL_KERNEL_H
#define PEBS_SYMBOL_KERNEL_H

#include "symbol/dso.h"

/*
 * These fill @dso->symbols from kallsyms, unless a vmlinux has filled it, and set @dso->shift.
 * Where they cannot, they leave a complaint. The kernel must be loaded before a module.
 */
int pebs_kernel_load(struct pebs_dsos *dsos, struct pebs_dso *dso);
int pebs_kernel_load_module(struct pebs_dsos *dsos, struct pebs_dso *dso);

#endif
