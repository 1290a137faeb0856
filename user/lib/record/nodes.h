/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The NUMA node of a physical address, on the machine that a stream comes from. */
#ifndef PEBS_RECORD_NODES_H
#define PEBS_RECORD_NODES_H

#include "record/stream.h"

#define PEBS_UNKNOWN_NODE UINT32_MAX

/* Gives -ENODATA if @stream does not tell which node has which memory. */
int pebs_nodes_check(const struct pebs_stream *stream);

/* PEBS_UNKNOWN_NODE for address 0, and in a block of memory that no node or several nodes have. */
uint32_t pebs_nodes_find(const struct pebs_stream *stream, uint64_t address);

#endif
