/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An order of a struct's members that puts the hot ones in fewer cache lines. */
#ifndef PEBS_REPORT_REORDER_H
#define PEBS_REPORT_REORDER_H

#include "report/members.h"

/*
 * Marks the hot ones among @rows, which are those of @table, and counts their lines there. Sets
 * *@better to rows from malloc(), or to NULL if it finds no better order.
 */
int pebs_reorder(struct pebs_member_table *table, struct pebs_member_row *rows, uint64_t alignment,
		 struct pebs_member_row **better);

#endif
