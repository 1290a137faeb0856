/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Records for the kernel, its modules and BPF programs. */
#ifndef PEBS_CAPTURE_KERNEL_MAPS_H
#define PEBS_CAPTURE_KERNEL_MAPS_H

#include "capture/capture.h"

/* Appends their maps to the batch, and notes their build ids. */
int pebs_kernel_maps_put(struct pebs_capture *capture);

#endif
