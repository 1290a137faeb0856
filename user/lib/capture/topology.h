/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The machine's CPUs and memory, as perf's tools expect to find them in a recording. */
#ifndef PEBS_CAPTURE_TOPOLOGY_H
#define PEBS_CAPTURE_TOPOLOGY_H

#include "record/stream.h"

/* Gives @stream the header sections of the CPU's model, its cores and the NUMA nodes. */
int pebs_topology_describe(struct pebs_stream *stream, unsigned int nr_cpus);

#endif
