// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Names each sample as far as the filter asks, and keeps those that pass. */
#include "symbol/sieve.h"

/* These give 1, 0 or an error. */

static int has_code(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	struct pebs_filter *filter = &decoder->filter;
	const struct pebs_map *map = pebs_decoder_map(decoder, sample->ip, sample->misc);
	int result = pebs_filter_has_name(&filter->dsos, map->dso->name) ?:
			     pebs_filter_has_name(&filter->dsos, map->dso->key.path);
	const struct pebs_place *place;

	if (result <= 0 || !filter->symbols.list)
		return result;
	place = pebs_decoder_place(decoder, map, sample->ip);
	return place ? pebs_filter_has_name(&filter->symbols, place->symbol) : -ENOMEM;
}

static int has_task_and_code(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	struct pebs_filter *filter = &decoder->filter;
	const char *comm;
	int result;

	if (!pebs_filter_has_number(&filter->pids, sample->pid) ||
	    !pebs_filter_has_number(&filter->tids, sample->tid))
		return 0;
	if (!filter->comms.list && !filter->dsos.list && !filter->symbols.list)
		return 1;
	result = pebs_decoder_enter(decoder, sample->pid, sample->tid);
	if (result)
		return result;
	comm = pebs_decoder_comm(decoder, sample->misc);
	result = comm ? pebs_filter_has_name(&filter->comms, comm) : -ENOMEM;
	return result > 0 ? has_code(decoder, sample) : result;
}

static int is_wanted(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	int result = pebs_filter_has_sample(&decoder->filter, decoder->stream, sample);

	if (result > 0)
		result = has_task_and_code(decoder, sample) ?: pebs_decoder_hide(decoder, sample);
	decoder->left_out += !result;
	return result;
}

static int sieve_sample(struct pebs_decoder *decoder, const struct perf_event_header *record)
{
	struct pebs_sample sample;
	int result =
		pebs_stream_peek(decoder->stream, record, &sample) ?: is_wanted(decoder, &sample);

	if (result <= 0)
		return result;
	pebs_put(&decoder->kept, record, record->size);
	return decoder->kept.err;
}

static int sieve_run(struct pebs_decoder *decoder, const struct simple_pebs_ips *run)
{
	struct pebs_batch *kept = &decoder->kept;
	size_t start = kept->size;

	pebs_put(kept, run, sizeof(*run));
	for (size_t i = 0; i < pebs_ips_count(run); i++) {
		struct pebs_sample sample;
		int result;

		pebs_sample_from_run(&decoder->stream->events.at[0]->layout, run, i, &sample);
		result = is_wanted(decoder, &sample);
		if (result < 0)
			return result;
		if (result)
			pebs_put_u64(kept, sample.ip);
	}
	if (kept->err || kept->size > start + sizeof(*run))
		return pebs_record_end(kept, start);
	kept->size = start;
	return 0;
}

int pebs_sieve(struct pebs_decoder *decoder, struct pebs_records *records)
{
	struct pebs_batch *kept = &decoder->kept;

	kept->size = 0;
	pebs_for_each_record(record, records->at, records->end - records->at) {
		int err = record->type == PERF_RECORD_SAMPLE ?
				  sieve_sample(decoder, record) :
				  sieve_run(decoder, (const void *)record);

		if (err)
			return err;
	}
	records->at = records->end = kept->at;
	if (kept->size)
		records->end += kept->size;
	return 0;
}
