/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Records for the tasks that are already running. */
#ifndef PEBS_CAPTURE_TASK_MAPS_H
#define PEBS_CAPTURE_TASK_MAPS_H

#include "capture/capture.h"

/* Appends their names and maps to the batch, dated @time. */
int pebs_task_maps_put(struct pebs_capture *capture, uint64_t time);

/* The same for only @tasks. -EACCES: we may not read some maps. -ESRCH: none has any left. */
int pebs_task_maps_put_these(struct pebs_capture *capture, const struct pebs_threads *tasks,
			     uint64_t time);

#endif
