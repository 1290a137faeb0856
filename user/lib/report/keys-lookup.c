// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Looks up as much of each sample as its keys use. */
#include "record/nodes.h"
#include "report/keys.h"
#include "symbol/block.h"

/* @named has its sample and its map. */
static inline int look_up(struct pebs_named_sample *named, struct pebs_decoder *decoder,
			  unsigned int uses)
{
	const struct pebs_sample *sample = named->sample;

	if (uses & PEBS_KEY_USES_STACK) {
		int err = pebs_stack_read(decoder, sample);

		if (err)
			return err;
		named->stack = &decoder->stack;
	}
	if (uses & PEBS_KEY_USES_SYMBOL) {
		named->place = pebs_decoder_place(decoder, named->map, sample->ip);
		if (!named->place)
			return -ENOMEM;
	}
	if (uses & PEBS_KEY_USES_COMM) {
		named->names.comm = pebs_decoder_comm(decoder, sample->misc);
		if (!named->names.comm)
			return -ENOMEM;
	}
	if (uses & PEBS_KEY_USES_LEVEL) {
		named->names.level = pebs_decoder_level(decoder, sample->data_src);
		if (!named->names.level)
			return -ENOMEM;
	}
	if (uses & PEBS_KEY_USES_NODE)
		named->node = pebs_nodes_find(decoder->stream, sample->phys_addr);
	if (!(uses & PEBS_KEY_USES_DATA))
		return 0;
	return pebs_decoder_name_data(decoder, sample, uses & PEBS_KEY_USES_OBJECT, &named->names);
}

int pebs_keys_look_up(struct pebs_named_sample *named, struct pebs_decoder *decoder,
		      const struct pebs_sample *sample, unsigned int uses)
{
	int err = pebs_decoder_enter(decoder, sample->pid, sample->tid);

	*named = (struct pebs_named_sample){ .sample = sample };
	if (err)
		return err;
	named->map = pebs_decoder_map(decoder, sample->ip, sample->misc);
	return look_up(named, decoder, uses);
}

int pebs_keys_each_sample(struct pebs_decoder *decoder, unsigned int uses,
			  int (*visit)(void *context, const struct pebs_named_sample *named),
			  void *context)
{
	struct pebs_named_sample named = { 0 };
	struct pebs_block block;
	int result = 0;

	block.is_whole = uses & (PEBS_KEY_USES_STACK | PEBS_KEY_USES_RECORD);
	block.needs_places = uses & PEBS_KEY_USES_SYMBOL;
	while (result >= 0) {
		if (decoder->due.at == decoder->due.end) {
			result = pebs_decoder_advance(decoder);
			if (result <= 0)
				break;
		}
		result = pebs_block_take(&block, decoder, &decoder->due);
		for (size_t i = 0; result >= 0 && i < block.count; i++) {
			named.sample = &block.at[i].sample;
			named.map = block.at[i].map;
			result = look_up(&named, decoder, uses) ?: visit(context, &named);
		}
	}
	return result;
}
