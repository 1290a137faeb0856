// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Goes from a sample's event, DSO and offset straight to a subtotal. */
#include <stdlib.h>

#include "report/shortcuts.h"
#include "symbol/kernel.h"

#define EVENT_SHIFT 20
/* An owner without a DSO, whose numbers start at 1: its addresses are an event and a row. */
#define OF_ROW BIT(EVENT_SHIFT)

_Static_assert(PEBS_MAX_DSOS < BIT(EVENT_SHIFT) && PEBS_STREAM_MAX_EVENTS <= BIT(32 - EVENT_SHIFT),
	       "a DSO and an event must fit in the owner of a shortcut");

/* A sample of the decoder's task, on its way to a subtotal. */
struct lookup {
	const struct pebs_map *map;
	uint64_t offset, period;
	uint32_t owner;
};

static int find_row(struct pebs_shortcuts *shortcuts, const struct pebs_map *map, uint64_t ip,
		    uint32_t event)
{
	struct pebs_named_sample named;
	struct pebs_sample sample;

	sample.event = event;
	sample.ip = ip;
	sample.period = 0;
	named.sample = &sample;
	named.map = map;
	named.is_inlined = false;
	if (shortcuts->rows->keys.any & PEBS_KEY_USES_SYMBOL) {
		named.place = pebs_decoder_place(shortcuts->decoder, map, ip);
		if (!named.place)
			return -ENOMEM;
	}
	return pebs_rows_find(shortcuts->rows, &named);
}

int pebs_shortcuts_settle(struct pebs_shortcuts *shortcuts)
{
	for (size_t i = 0; i < shortcuts->unnamed.count; i++) {
		const struct pebs_unnamed *unnamed = &shortcuts->unnamed.at[i];
		struct pebs_subtotal *subtotal = &shortcuts->subtotals.at[unnamed->subtotal];
		int row = find_row(shortcuts, &unnamed->map, unnamed->ip, subtotal->event);

		if (row < 0)
			return row;
		subtotal->row = row;
	}
	shortcuts->unnamed.count = 0;
	for (size_t i = 0; i < shortcuts->subtotals.count; i++) {
		struct pebs_subtotal *subtotal = &shortcuts->subtotals.at[i];

		if (pebs_rows_add_sum(shortcuts->rows, subtotal->row, subtotal->event,
				      &subtotal->sum))
			return -ENOMEM;
		subtotal->sum = (struct pebs_sum){ 0 };
	}
	return 0;
}

/* These give the index of a subtotal, or an error. */

static int add_subtotal(struct pebs_shortcuts *shortcuts, uint32_t row, uint32_t event)
{
	if (pebs_array_reserve(&shortcuts->subtotals, shortcuts->subtotals.count + 1))
		return -ENOMEM;
	shortcuts->subtotals.at[shortcuts->subtotals.count] =
		(struct pebs_subtotal){ .row = row, .event = event };
	return shortcuts->subtotals.count++;
}

/* The addresses of a row share one, which keeps the subtotals few enough for the cache. */
static int name_now(struct pebs_shortcuts *shortcuts, const struct pebs_map *map, uint64_t ip,
		    uint32_t event)
{
	int row = find_row(shortcuts, map, ip, event), subtotal;
	uint64_t address = (uint64_t)event << 32 | (uint32_t)row;
	const struct pebs_memo_slot *slot;

	if (row < 0)
		return row;
	slot = pebs_memo_slot(&shortcuts->memo, OF_ROW, address);
	if (slot->owner)
		return slot->value;
	subtotal = add_subtotal(shortcuts, row, event);
	if (subtotal < 0)
		return subtotal;
	return pebs_memo_add(&shortcuts->memo, OF_ROW, address, subtotal) ?: subtotal;
}

/* The kernel takes as long to print its symbols as we do to count millions of samples. */
static int name_later(struct pebs_shortcuts *shortcuts, const struct pebs_map *map, uint64_t ip,
		      uint32_t event)
{
	int subtotal = pebs_array_reserve(&shortcuts->unnamed, shortcuts->unnamed.count + 1) ?:
			       add_subtotal(shortcuts, 0, event);

	if (subtotal >= 0)
		shortcuts->unnamed.at[shortcuts->unnamed.count++] =
			(struct pebs_unnamed){ *map, ip, subtotal };
	return subtotal;
}

static int add_shortcut(struct pebs_shortcuts *shortcuts, const struct lookup *lookup)
{
	const struct pebs_map *map = lookup->map;
	uint64_t ip = lookup->offset - map->to_offset;
	uint32_t event = lookup->owner >> EVENT_SHIFT;
	int subtotal;

	if ((shortcuts->rows->keys.any & PEBS_KEY_USES_SYMBOL) &&
	    pebs_kernel_read_ahead(&shortcuts->decoder->machine.dsos, map->dso))
		subtotal = name_later(shortcuts, map, ip, event);
	else
		subtotal = name_now(shortcuts, map, ip, event);
	if (subtotal < 0)
		return subtotal;
	return pebs_memo_add(&shortcuts->memo, lookup->owner, lookup->offset, subtotal) ?: subtotal;
}

static int make_room(struct pebs_shortcuts *shortcuts)
{
	int err = pebs_shortcuts_settle(shortcuts);

	pebs_memo_forget(&shortcuts->memo);
	shortcuts->subtotals.count = 0;
	return err;
}

/* In two passes, so that no sum waits for its slot and then for its subtotal. */
static int finish_lookups(struct pebs_shortcuts *shortcuts, const struct lookup *lookups,
			  size_t count)
{
	int err = pebs_memo_is_full(&shortcuts->memo) ? make_room(shortcuts) : 0;
	int subtotals[PEBS_LOOKAHEAD];

	if (err)
		return err;
	for (size_t i = 0; i < count; i++) {
		const struct pebs_memo_slot *slot =
			pebs_memo_promote(&shortcuts->memo, lookups[i].owner, lookups[i].offset);

		subtotals[i] =
			likely(slot) ? (int)slot->value : add_shortcut(shortcuts, &lookups[i]);
		if (unlikely(subtotals[i] < 0))
			return subtotals[i];
		__builtin_prefetch(&shortcuts->subtotals.at[subtotals[i]]);
	}
	for (size_t i = 0; i < count; i++)
		pebs_sum_add(&shortcuts->subtotals.at[subtotals[i]].sum, lookups[i].period);
	return 0;
}

static inline struct lookup start_lookup(const struct pebs_shortcuts *shortcuts,
					 const struct pebs_map *map, uint64_t ip, uint32_t event,
					 uint64_t period)
{
	struct lookup lookup = { map, ip + map->to_offset, period,
				 map->dso->number | event << EVENT_SHIFT };

	pebs_memo_prefetch(&shortcuts->memo, lookup.owner, lookup.offset);
	return lookup;
}

static int count_run(struct pebs_shortcuts *shortcuts, struct pebs_records *due)
{
	const struct simple_pebs_ips *run = (const void *)due->at;
	struct pebs_decoder *decoder = shortcuts->decoder;
	uint64_t period = run->period ?: decoder->stream->events.at[0]->layout.default_period;
	int err = pebs_decoder_enter(decoder, run->pid, run->tid);
	struct lookup lookups[PEBS_LOOKAHEAD];

	due->at += run->size;
	for (size_t first = 0; !err && first < pebs_ips_count(run); first += PEBS_LOOKAHEAD) {
		size_t count = MIN(pebs_ips_count(run) - first, PEBS_LOOKAHEAD);

		for (size_t i = 0; i < count; i++) {
			uint64_t ip = run->ip[first + i];

			lookups[i] = start_lookup(shortcuts,
						  pebs_decoder_map(decoder, ip, pebs_ip_mode(ip)),
						  ip, 0, period);
		}
		err = finish_lookups(shortcuts, lookups, count);
	}
	return err;
}

/* Counts the first sample of @due, and some more of its task. This is all that most cost. */
static int count_samples(struct pebs_shortcuts *shortcuts, struct pebs_records *due)
{
	const struct perf_event_header *record = (const void *)due->at;
	struct pebs_decoder *decoder = shortcuts->decoder;
	struct lookup lookups[PEBS_LOOKAHEAD];
	const void *end = due->end;
	uint64_t task = 0;
	size_t count = 0;

	do {
		const struct pebs_stream_event *event = pebs_decoder_event(decoder, record);
		uint64_t ip;

		if (unlikely(!event))
			return -EBADMSG;
		if (!count) {
			int err;

			task = pebs_sample_word(record, event->layout.task);
			err = pebs_decoder_enter(decoder, task, task >> 32);
			if (err)
				return err;
		} else if (pebs_sample_word(record, event->layout.task) != task) {
			break;
		}
		ip = pebs_sample_word(record, event->layout.ip);
		lookups[count++] =
			start_lookup(shortcuts, pebs_decoder_map(decoder, ip, record->misc), ip,
				     event->index, pebs_sample_period(&event->layout, record));
		record = (const void *)((const char *)record + record->size);
	} while (count < PEBS_LOOKAHEAD && record != end && record->type == PERF_RECORD_SAMPLE);
	due->at = (const char *)record;
	return finish_lookups(shortcuts, lookups, count);
}

int pebs_shortcuts_count(struct pebs_shortcuts *shortcuts)
{
	struct pebs_decoder *decoder = shortcuts->decoder;
	int err = shortcuts->memo.slots ? 0 : pebs_memo_init(&shortcuts->memo);

	while (!err && (err = pebs_decoder_advance(decoder)) > 0) {
		struct pebs_records due = decoder->due;

		for (err = 0; !err && due.at != due.end;) {
			const struct perf_event_header *record = (const void *)due.at;

			err = record->type == PERF_RECORD_SAMPLE ? count_samples(shortcuts, &due) :
								   count_run(shortcuts, &due);
		}
	}
	/* The next recording may be of another kernel. */
	return err || !decoder->queue.at_boundary ? err : pebs_shortcuts_settle(shortcuts);
}

void pebs_shortcuts_free(struct pebs_shortcuts *shortcuts)
{
	pebs_memo_free(&shortcuts->memo);
	free(shortcuts->subtotals.at);
	free(shortcuts->unnamed.at);
}
