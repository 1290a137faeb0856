// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A stream of the samples that pass a decoder's filters, for a writer. The other records go out as
 * the decoder's queue takes them in, and the samples as it lets them go.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "record/join.h"
#include "symbol/decoder.h"

#define BATCH_SIZE (128 << 10)

struct filtered {
	struct pebs_stream stream;
	struct pebs_decoder *decoder;
	struct pebs_join join;
	bool round_ended; /* which may be told once the samples that it frees are out */
	uint64_t samples;
};

static struct filtered *filtered_of(const struct pebs_stream *stream)
{
	return container_of(stream, struct filtered, stream);
}

/* Returns 1, or 0 at the end. */
static int fill(struct filtered *filtered)
{
	struct pebs_queue *queue = &filtered->decoder->queue;
	int err, result = pebs_queue_fill(queue);

	if (result <= 0)
		return result;
	err = pebs_join_update(&filtered->join);
	if (err || queue->ended)
		return err ?: 1;
	pebs_for_each_record(record, queue->taken.at, queue->taken.end - queue->taken.at) {
		if (record->type == PEBS_RECORD_FINISHED_ROUND)
			filtered->round_ended = true;
		else if (!pebs_is_sample(record))
			err = pebs_recast_record(&filtered->join, record);
		if (err)
			return err;
	}
	return 1;
}

/* Adds a record or more to the batch, or fills the queue. Returns 1, or 0 at the end. */
static int step(struct filtered *filtered)
{
	struct pebs_sample sample;
	int result = pebs_decoder_step(filtered->decoder, &sample, true);

	if (result > 0) {
		filtered->samples++;
		return pebs_recast_sample(&filtered->join, &sample) ?: 1;
	}
	if (result || !filtered->round_ended)
		return result ?: fill(filtered);
	filtered->round_ended = false;
	return pebs_build_round(&filtered->join.batch) ?: 1;
}

static int finish(struct filtered *filtered)
{
	int err = pebs_join_end(&filtered->join) ?: pebs_join_finish(&filtered->join);

	if (!filtered->samples && filtered->decoder->left_out)
		pebs_warn("no sample passes the filters");
	if (err || !pebs_stream_fact(&filtered->stream, "samples"))
		return err;
	return pebs_stream_set_fact(&filtered->stream, "samples", "%" PRIu64, filtered->samples);
}

static int read_filtered(struct pebs_stream *stream, const void **records, size_t *bytes)
{
	struct filtered *filtered = filtered_of(stream);
	struct pebs_batch *batch = &filtered->join.batch;
	bool at_round;
	int result;

	batch->size = 0;
	do {
		at_round = filtered->round_ended;
		result = step(filtered);
		at_round &= !filtered->round_ended;
	} while (result > 0 && !at_round && batch->size < BATCH_SIZE);
	if (result < 0)
		return result;
	if (!batch->size)
		return finish(filtered);
	*records = batch->at;
	*bytes = batch->size;
	return 1;
}

static double progress(const struct pebs_stream *stream)
{
	return pebs_stream_progress(filtered_of(stream)->join.in);
}

static void close_filtered(struct pebs_stream *stream)
{
	struct filtered *filtered = filtered_of(stream);

	pebs_decoder_close(filtered->decoder);
	pebs_join_destroy(&filtered->join);
	free(filtered);
}

static const struct pebs_stream_ops filtered_ops = {
	.read = read_filtered,
	.progress = progress,
	.close = close_filtered,
};

static int start(struct filtered *filtered, struct pebs_stream *in,
		 const struct pebs_decoder_options *options)
{
	struct pebs_join *join = &filtered->join;
	const void *records;
	size_t bytes;
	int err = pebs_decoder_open(&filtered->decoder, in, options);

	/* From the counts of a group, perf would make up the samples that are left out. */
	*join = (struct pebs_join){
		.out = &filtered->stream,
		.unwanted = PERF_SAMPLE_READ,
		.must_recast = true,
	};
	err = err ?: pebs_stream_add_inputs(&filtered->stream, in);
	err = err ?: pebs_join_expect(join, in);
	err = err ?: pebs_join_begin(join, in, &records, &bytes);
	return err ?: pebs_join_update(join);
}

int pebs_stream_filter(struct pebs_stream **stream, struct pebs_stream *in,
		       const struct pebs_decoder_options *options)
{
	struct filtered *filtered = calloc(1, sizeof(*filtered));
	int err;

	*stream = NULL;
	if (!filtered)
		return pebs_no_memory();
	filtered->stream.ops = &filtered_ops;
	err = start(filtered, in, options);
	if (err)
		pebs_stream_close(&filtered->stream);
	else
		*stream = &filtered->stream;
	return err;
}
