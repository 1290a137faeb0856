// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gives each sample of a stream its names. */
#include <stdlib.h>

#include "base/abi.h"
#include "symbol/sieve.h"

#define KNOWN_FLAGS                                                                              \
	(PEBS_DECODE_LINES | PEBS_DECODE_DATA | PEBS_DECODE_UNORDERED | PEBS_DECODE_NO_INLINES | \
	 PEBS_DECODE_OBJECTS)

int pebs_decoder_open(struct pebs_decoder **decoder, struct pebs_stream *stream,
		      const struct pebs_decoder_options *options)
{
	struct pebs_decoder_options ours;
	struct pebs_decoder *made;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	*decoder = NULL;
	if (err)
		return err;
	if ((ours.flags & ~KNOWN_FLAGS) || ours.reserved)
		return pebs_fail(-EINVAL, "a decoder's option is newer than libpebs " PEBS_VERSION);
	made = calloc(1, sizeof(*made));
	if (!made)
		return pebs_no_memory();
	made->stream = stream;
	made->flags = ours.flags;
	pebs_queue_init(&made->queue, stream, ours.flags & PEBS_DECODE_UNORDERED);
	err = pebs_memo_init(&made->memo) ?: pebs_machine_init(&made->machine, stream, &ours);
	err = err ?: pebs_filter_init(&made->filter, &ours);
	if (err) {
		pebs_decoder_close(made);
		return err;
	}
	*decoder = made;
	return 0;
}

void pebs_decoder_close(struct pebs_decoder *decoder)
{
	if (!decoder)
		return;
	pebs_hash_clear(&decoder->levels, NULL);
	free(decoder->places.at);
	free(decoder->inlines.at);
	free(decoder->stack.at);
	free(decoder->hidden.at);
	free(decoder->kept.at);
	pebs_filter_destroy(&decoder->filter);
	pebs_memo_free(&decoder->memo);
	pebs_objects_destroy(&decoder->objects);
	pebs_machine_destroy(&decoder->machine);
	pebs_queue_destroy(&decoder->queue);
	free(decoder);
}

uint64_t pebs_decoder_lost(const struct pebs_decoder *decoder)
{
	return pebs_lost_samples(&decoder->queue.losses.total);
}

static int apply_changes(struct pebs_decoder *decoder, struct pebs_records changes)
{
	decoder->task = NULL;
	pebs_for_each_record(record, changes.at, changes.end - changes.at) {
		const struct pebs_stream_event *event =
			pebs_stream_side_event(decoder->stream, record);
		struct pebs_side side;
		int err = pebs_side_decode(&event->attr, record, &side);

		if (!err && side.type == PERF_RECORD_TEXT_POKE)
			err = pebs_objects_change(&decoder->objects, &side);
		else if (!err)
			err = pebs_machine_change(&decoder->machine, &side);
		if (err)
			return err;
	}
	return 0;
}

int pebs_decoder_advance(struct pebs_decoder *decoder)
{
	struct pebs_records records;
	int result;

	while ((result = pebs_queue_next(&decoder->queue, &records)) > 0) {
		bool are_samples = pebs_is_sample((const void *)records.at);

		if (are_samples)
			result = decoder->filter.is_set ? pebs_sieve(decoder, &records) : 0;
		else
			result = apply_changes(decoder, records);
		if (result)
			break;
		if (are_samples && records.at != records.end) {
			decoder->due = records;
			return 1;
		}
	}
	return result;
}

/* Returns 1, or 0 after passing over a run that is used up. */
int pebs_decoder_take_ip(struct pebs_decoder *decoder, struct pebs_sample *sample)
{
	const struct simple_pebs_ips *run = (const void *)decoder->due.at;

	if (decoder->taken_ips == pebs_ips_count(run)) {
		decoder->taken_ips = 0;
		decoder->due.at += run->size;
		return 0;
	}
	pebs_sample_from_run(&decoder->stream->events.at[0]->layout, run, decoder->taken_ips++,
			     sample);
	return 1;
}

static int name_memory(struct pebs_decoder *decoder, const struct pebs_sample *sample,
		       struct pebs_names *names)
{
	if (sample->fields & PERF_SAMPLE_DATA_SRC) {
		names->level = pebs_decoder_level(decoder, sample->data_src);
		if (!names->level)
			return -ENOMEM;
	}
	return pebs_decoder_name_data(decoder, sample, decoder->flags & PEBS_DECODE_OBJECTS, names);
}

static int name_sample(struct pebs_decoder *decoder, const struct pebs_sample *sample,
		       struct pebs_names *names)
{
	int err = pebs_decoder_enter(decoder, sample->pid, sample->tid);
	const struct pebs_place *place;
	const struct pebs_map *map;

	if (err)
		return err;
	map = pebs_decoder_map(decoder, sample->ip, sample->misc);
	place = pebs_decoder_place(decoder, map, sample->ip);
	names->comm = pebs_decoder_comm(decoder, sample->misc);
	if (!place || !names->comm)
		return -ENOMEM;
	names->dso = map->dso->name;
	names->path = map == &decoder->machine.nowhere ? NULL : map->dso->key.path;
	names->file_offset = sample->ip + map->to_offset;
	names->symbol = place->symbol;
	names->symbol_offset = place->symbol ? names->file_offset - place->symbol_start : 0;
	names->line = place->line;
	names->inlined = place->inlined;
	return decoder->flags & (PEBS_DECODE_DATA | PEBS_DECODE_OBJECTS) ?
		       name_memory(decoder, sample, names) :
		       0;
}

int pebs_decoder_next(struct pebs_decoder *decoder, struct pebs_sample *sample,
		      struct pebs_names *names)
{
	struct pebs_names our_names = { 0 };
	struct pebs_sample our_sample;
	int result;

	while (!(result = pebs_decoder_step(decoder, &our_sample, true))) {
		result = pebs_queue_fill(&decoder->queue);
		if (result <= 0)
			return result;
	}
	if (result < 0)
		return result;
	result = name_sample(decoder, &our_sample, &our_names);
	result = result ?: pebs_copy_out(sample, &our_sample, sizeof(our_sample));
	return result ?: pebs_copy_out(names, &our_names, sizeof(our_names)) ?: 1;
}
