/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds a cgroup's folder. */
#ifndef PEBS_SYS_CGROUP_H
#define PEBS_SYS_CGROUP_H

/*
 * Opens @name, which is absolute or below the hierarchy's root, and returns the descriptor. The
 * hierarchy is the one of version 1 that has claimed @controller; with none or NULL, the unified
 * one.
 */
int pebs_cgroup_open(const char *name, const char *controller);

#endif
