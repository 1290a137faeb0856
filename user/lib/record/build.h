/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Makes records: the reverse of side.h. */
#ifndef PEBS_RECORD_BUILD_H
#define PEBS_RECORD_BUILD_H

#include "record/types.h"

/*
 * Bytes that grow. Starts out zeroed, and free(batch.at) releases it. After a failure further
 * additions do nothing, so a caller may check @err once, at its end.
 */
struct pebs_batch {
	char *at;
	size_t size, capacity;
	int err;
};

/* Appends @size bytes, or as many zeros if @bytes is NULL. */
void pebs_put(struct pebs_batch *batch, const void *bytes, size_t size);
void pebs_put_u32(struct pebs_batch *batch, uint32_t value);
void pebs_put_u64(struct pebs_batch *batch, uint64_t value);
/* Appends @text and its terminator, padded to a multiple of 8 bytes. */
void pebs_put_string(struct pebs_batch *batch, const char *text);

/* A record is begun, filled with the above, and ended, which pads it and gives @batch's error. */
size_t pebs_record_begin(struct pebs_batch *batch, uint32_t type, uint16_t misc);
int pebs_record_end(struct pebs_batch *batch, size_t begun);

/*
 * Appends @side, with the trailer that @attr implies, taken from @side->sample_id. Its type is one
 * of MMAP, MMAP2, COMM, FORK, EXIT, LOST, LOST_SAMPLES, THROTTLE, UNTHROTTLE, AUX, KSYMBOL and
 * TEXT_POKE. An MMAP2 carries its build id if it has one, and else its inode.
 *
 * To move a record to another event's layout, decode it and build it again.
 */
int pebs_build_side(struct pebs_batch *batch, const struct perf_event_attr *attr,
		    const struct pebs_side *side);

/* Appends a record of any type, with @side's type, misc and trailer around @body. */
int pebs_build_with_body(struct pebs_batch *batch, const struct perf_event_attr *attr,
			 const struct pebs_side *side, const void *body, size_t size);

/*
 * build-sample.c: appends @sample with the fields of @attr, which must agree with its own event.
 * A task or CPU that it lacks is all ones, a call chain is just its IP, and the rest is zero.
 */
int pebs_build_sample(struct pebs_batch *batch, const struct perf_event_attr *attr,
		      const struct pebs_sample *sample);

/* Appends a PEBS_RECORD_BOUNDARY. */
int pebs_build_boundary(struct pebs_batch *batch, bool same_capture);

/* Appends the map of a kernel whose _text is at @start. */
int pebs_build_kernel_map(struct pebs_batch *batch, const struct perf_event_attr *attr,
			  uint64_t start, uint64_t length);

/* Promises that no later record is older than the newest one before the previous round's end. */
int pebs_build_round(struct pebs_batch *batch);

#endif
