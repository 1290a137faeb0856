/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads a perf.data, in either form, into a stream's description and into batches. */
#ifndef PEBS_FILE_PERF_READER_H
#define PEBS_FILE_PERF_READER_H

#include "file/format.h"
#include "file/input.h"
#include "record/losses.h"

/* Of all header sections together. Larger ones are passed over. */
#define PEBS_MAX_FEATURE_BYTES (32 << 20)

struct pebs_perf_reader {
	struct pebs_stream *stream;
	struct pebs_input *input;
	uint64_t data_end;  /* UINT64_MAX: wherever the input ends */
	uint64_t least_end; /* if the input ends before this, it is cut */
	uint64_t end;	    /* of the last section */
	uint64_t follower;  /* the offset of what has been appended to the recording, or 0 */
	uint64_t feature_bytes;

	/* What "perf record -z" packed. A record may span several packets. */
	struct pebs_inflater *inflater;
	struct pebs_cursor packet;
	struct pebs_window unpacked;
	bool unpacking;

	struct pebs_batch aligned; /* a copy of a record that lay at an odd address */

	struct pebs_losses losses;

	bool has_parts;			    /* more records are in other files */
	bool is_ours, is_meta, has_periods; /* from our first note */
	bool saw_end;			    /* our last note */
	bool unfinished;		    /* the header was never completed */
	bool cut;
	bool done;
	uint64_t damaged_at; /* the offset at which reading had to stop, or 0 */
	uint64_t malformed;  /* records that were dropped */
};

/* Reads all that describes the events. @input starts with the magic, and outlives @reader. */
int pebs_perf_reader_open(struct pebs_perf_reader *reader, struct pebs_input *input,
			  struct pebs_stream *stream);
int pebs_perf_reader_read(struct pebs_perf_reader *reader, const void **records, size_t *bytes);
/* Sets the facts "lost" and "throttles" from the records, unless the file gave them. */
int pebs_perf_reader_total(struct pebs_perf_reader *reader);
/* Goes on with another file in the same input, which has only records. */
void pebs_perf_reader_continue(struct pebs_perf_reader *reader);
/* Warns of what was wrong with a file that has been read to its end. */
void pebs_perf_reader_warn(const struct pebs_perf_reader *reader);
void pebs_perf_reader_close(struct pebs_perf_reader *reader);

/* perf-header.c: reads the header and the sections, and leaves the input at the first record. */
int pebs_perf_read_header(struct pebs_perf_reader *reader);
/* Reads the next @size bytes of the input as a header section. */
int pebs_perf_read_feature(struct pebs_perf_reader *reader, unsigned int feature, uint64_t size);

/* perf-describe.c: each adds to the stream's description, and passes over what is malformed. */
int pebs_perf_describe_attr(struct pebs_stream *stream, const void *attr, size_t size);
int pebs_perf_describe_feature(struct pebs_stream *stream, uint64_t feature, struct pebs_cursor in);
int pebs_perf_describe_record(struct pebs_perf_reader *reader, struct perf_event_header header,
			      struct pebs_cursor body);

/* perf-tracing.c: names the tracepoints that have no name yet. */
int pebs_perf_tracing_name_events(struct pebs_stream *stream, struct pebs_cursor in);

#endif
