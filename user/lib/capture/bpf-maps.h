/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Records for the BPF programs that are already loaded. */
#ifndef PEBS_CAPTURE_BPF_MAPS_H
#define PEBS_CAPTURE_BPF_MAPS_H

#include "capture/capture.h"

/* Appends a PERF_RECORD_KSYMBOL for each of their functions. Listing them needs CAP_SYS_ADMIN. */
int pebs_bpf_maps_put(struct pebs_capture *capture);

#endif
