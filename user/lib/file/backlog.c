// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A queue of copied batches. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/time.h"
#include "file/backlog.h"

int pebs_backlog_add(struct pebs_backlog *backlog, const void *records, size_t bytes)
{
	struct pebs_backlog_batch *batch = malloc(sizeof(*batch) + bytes);

	if (!batch)
		return pebs_no_memory();
	*batch = (struct pebs_backlog_batch){
		.arrived = pebs_time_ns(CLOCK_MONOTONIC),
		.bytes = bytes,
	};
	memcpy(batch->records, records, bytes);
	if (backlog->oldest)
		backlog->newest->next = batch;
	else
		backlog->oldest = batch;
	backlog->newest = batch;
	backlog->memory += sizeof(*batch) + bytes;
	return 0;
}

void pebs_backlog_drop(struct pebs_backlog *backlog)
{
	struct pebs_backlog_batch *batch = backlog->oldest;

	backlog->oldest = batch->next;
	backlog->memory -= sizeof(*batch) + batch->bytes;
	free(batch);
}
