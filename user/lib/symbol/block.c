// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Parses samples, and finds their maps. */
#include "symbol/block.h"

static inline void find_map(const struct pebs_block *block, struct pebs_decoder *decoder,
			    struct pebs_block_sample *taken)
{
	const struct pebs_map *map =
		pebs_decoder_map(decoder, taken->sample.ip, taken->sample.misc);

	taken->map = map;
	if (block->needs_places)
		pebs_memo_prefetch(&decoder->memo, map->dso->number,
				   taken->sample.ip + map->to_offset);
}

static int take_run(struct pebs_block *block, struct pebs_decoder *decoder,
		    struct pebs_records *records)
{
	const struct simple_pebs_ips *run = (const void *)records->at;
	int err = pebs_decoder_enter(decoder, run->pid, run->tid);

	block->count = err ? 0 : MIN(pebs_ips_count(run) - decoder->taken_ips, PEBS_LOOKAHEAD);
	for (size_t i = 0; i < block->count; i++) {
		pebs_sample_from_run(&decoder->stream->events.at[0]->layout, run,
				     decoder->taken_ips++, &block->at[i].sample);
		block->at[i].record = (const void *)run;
		find_map(block, decoder, &block->at[i]);
	}
	if (decoder->taken_ips == pebs_ips_count(run)) {
		decoder->taken_ips = 0;
		records->at += run->size;
	}
	return err;
}

int pebs_block_take(struct pebs_block *block, struct pebs_decoder *decoder,
		    struct pebs_records *records)
{
	const struct perf_event_header *record = (const void *)records->at;
	struct pebs_block_sample *taken = block->at;

	if (record->type != PERF_RECORD_SAMPLE)
		return take_run(block, decoder, records);
	do {
		struct pebs_sample *sample = &taken->sample;
		int err = pebs_decoder_parse(decoder, record, sample, block->is_whole);

		if (!err && taken == block->at)
			err = pebs_decoder_enter(decoder, sample->pid, sample->tid);
		if (err)
			return err;
		if (!pebs_decoder_is_in(decoder, sample->pid, sample->tid))
			break;
		taken->record = record;
		find_map(block, decoder, taken++);
		record = (const void *)((const char *)record + record->size);
	} while (taken != block->at + PEBS_LOOKAHEAD && (const char *)record != records->end &&
		 record->type == PERF_RECORD_SAMPLE);
	block->count = taken - block->at;
	records->at = (const char *)record;
	return 0;
}
