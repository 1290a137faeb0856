/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Spells a perf_mem_data_src. */
#ifndef PEBS_RECORD_DATA_SOURCE_H
#define PEBS_RECORD_DATA_SOURCE_H

#include <stdint.h>

#define PEBS_DATA_SOURCE_TEXT 384

/* "L1 hit", "Remote RAM hit", "N/A" */
void pebs_data_source_level(char text[PEBS_DATA_SOURCE_TEXT], uint64_t data_src);

/* "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A" */
void pebs_data_source_spell(char text[PEBS_DATA_SOURCE_TEXT], uint64_t data_src);

#endif
