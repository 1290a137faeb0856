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

/*
 * Starts to read kallsyms on another CPU, if @dso may need it and it has not been read. Gives true
 * if so: the later @dso is asked for names, the shorter the wait.
 */
bool pebs_kernel_read_ahead(struct pebs_dsos *dsos, const struct pebs_dso *dso);

/* Releases what that has read, if no name was asked for. */
void pebs_kernel_stop_reading(struct pebs_dsos *dsos);

#endif
