// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The fast way to count: from a sample's event, DSO and offset straight to its row. */
#include <stdlib.h>

#include "report/shortcuts.h"

#define EVENT_SHIFT 20

_Static_assert(PEBS_MAX_DSOS < BIT(EVENT_SHIFT) && PEBS_STREAM_MAX_EVENTS <= BIT(32 - EVENT_SHIFT),
	       "a DSO and an event must fit in the owner of a shortcut");

/* A sample of the decoder's task, on its way to a shortcut. */
struct lookup {
	uint64_t offset, ip, period;
	uint32_t owner;
	uint16_t misc;
};

struct lookups {
	struct lookup at[PEBS_LOOKAHEAD];
	size_t count;
};

static int add_shortcut(struct pebs_histogram *histogram, const struct lookup *lookup)
{
	const struct pebs_task *task = histogram->decoder->task;
	struct pebs_sample sample = {
		.event = lookup->owner >> EVENT_SHIFT,
		.ip = lookup->ip,
		.pid = task->pid,
		.tid = task->tid,
		.misc = lookup->misc,
		.period = lookup->period,
	};
	struct pebs_named_sample named;
	int row =
		pebs_keys_look_up(&named, histogram->decoder, &sample, histogram->rows.keys.any) ?:
			pebs_rows_add(&histogram->rows, &named);

	if (row < 0)
		return row;
	if (pebs_memo_is_full(&histogram->shortcuts))
		pebs_memo_forget(&histogram->shortcuts);
	return pebs_memo_add(&histogram->shortcuts, lookup->owner, lookup->offset, row);
}

static int finish_lookups(struct pebs_histogram *histogram, struct lookups *lookups)
{
	const struct lookup *end = lookups->at + lookups->count;

	lookups->count = 0;
	for (const struct lookup *lookup = lookups->at; lookup != end; lookup++) {
		const struct pebs_memo_slot *slot =
			pebs_memo_slot(&histogram->shortcuts, lookup->owner, lookup->offset);

		if (likely(slot->owner)) {
			pebs_rows_add_to(&histogram->rows, slot->value,
					 lookup->owner >> EVENT_SHIFT, lookup->period);
		} else {
			int err = add_shortcut(histogram, lookup);

			if (err)
				return err;
		}
	}
	return 0;
}

static inline int start_lookup(struct pebs_histogram *histogram, struct lookups *lookups,
			       struct lookup lookup)
{
	pebs_memo_prefetch(&histogram->shortcuts, lookup.owner, lookup.offset);
	lookups->at[lookups->count++] = lookup;
	return lookups->count == PEBS_LOOKAHEAD ? finish_lookups(histogram, lookups) : 0;
}

static inline int enter_task(struct pebs_histogram *histogram, struct lookups *lookups,
			     uint32_t pid, uint32_t tid)
{
	if (likely(pebs_decoder_is_in(histogram->decoder, pid, tid)))
		return 0;
	return finish_lookups(histogram, lookups) ?:
						    pebs_decoder_enter(histogram->decoder, pid, tid);
}

static int count_run(struct pebs_histogram *histogram, struct lookups *lookups,
		     const struct simple_pebs_ips *run)
{
	uint64_t period = histogram->decoder->stream->events.at[0]->layout.default_period;
	int err = enter_task(histogram, lookups, run->pid, run->tid);

	for (size_t i = 0, count = pebs_ips_count(run); !err && i < count; i++) {
		uint64_t ip = run->ip[i];
		uint16_t misc = pebs_ip_mode(ip);
		const struct pebs_map *map = pebs_decoder_map(histogram->decoder, ip, misc);

		err = start_lookup(
			histogram, lookups,
			(struct lookup){ ip + map->to_offset, ip, period, map->dso->number, misc });
	}
	return err;
}

/*
 * Counts the first sample of @due, and those after it that have the same header, event and task.
 * This loop is all that most samples cost.
 */
static int count_alike(struct pebs_histogram *histogram, struct lookups *lookups,
		       struct pebs_records *due, const struct pebs_stream_event *event)
{
	const struct perf_event_header *record = (const void *)due->at, header = *record;
	const struct pebs_layout layout = event->layout;
	uint64_t task = pebs_sample_word(record, layout.task),
		 id = pebs_sample_word(record, layout.id);
	const void *end = due->end;
	struct pebs_map map = { 0 };
	uint32_t owner = 0;
	int err = enter_task(histogram, lookups, task, task >> 32);

	while (!err) {
		uint64_t ip = pebs_sample_word(record, layout.ip);
		uint64_t period = layout.period ? pebs_sample_word(record, layout.period) :
						  layout.default_period;

		if (ip - map.start >= map.end - map.start) {
			map = *pebs_decoder_map(histogram->decoder, ip, header.misc);
			owner = map.dso->number | event->index << EVENT_SHIFT;
		}
		err = start_lookup(
			histogram, lookups,
			(struct lookup){ ip + map.to_offset, ip, period, owner, header.misc });
		record = (const void *)((const char *)record + header.size);
		if (record == end || memcmp(record, &header, sizeof(header)) != 0 ||
		    pebs_sample_word(record, layout.task) != task ||
		    pebs_sample_word(record, layout.id) != id)
			break;
	}
	due->at = (const char *)record;
	return err;
}

static int count_due(struct pebs_histogram *histogram, struct pebs_records due)
{
	struct lookups lookups;
	int err = 0;

	lookups.count = 0;
	while (!err && due.at != due.end) {
		const struct perf_event_header *record = (const void *)due.at;
		const struct pebs_stream_event *event;

		if (record->type == PERF_RECORD_SAMPLE) {
			event = pebs_decoder_event(histogram->decoder, record);
			err = event ? count_alike(histogram, &lookups, &due, event) : -EBADMSG;
		} else {
			err = count_run(histogram, &lookups, (const void *)record);
			due.at += record->size;
		}
	}
	return err ?: finish_lookups(histogram, &lookups);
}

int pebs_shortcuts_count(struct pebs_histogram *histogram)
{
	int result;

	while ((result = pebs_decoder_advance(histogram->decoder)) > 0) {
		result = count_due(histogram, histogram->decoder->due);
		if (result)
			break;
	}
	return result;
}
