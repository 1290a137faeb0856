/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Names for data addresses. */
#ifndef PEBS_SYMBOL_DATA_H
#define PEBS_SYMBOL_DATA_H

#include "symbol/machine.h"

/* Fills the members of @names from @variable to @mapping_end. */
int pebs_data_name(struct pebs_machine *machine, const struct pebs_task *task, uint64_t address,
		   struct pebs_names *names);

/*
 * Finds the file whose segments hold @address in @task, and gives the address as its symbols have
 * it. Returns 1, 0 or an error.
 */
int pebs_data_locate(struct pebs_machine *machine, const struct pebs_task *task, uint64_t address,
		     struct pebs_dso **dso, uint64_t *file_address);

#endif
