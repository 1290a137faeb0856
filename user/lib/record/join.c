// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decides what becomes of each recording's events, ids and build ids. */
#include <inttypes.h>
#include <stdlib.h>

#include "record/join.h"

#define ID_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)
/* The kernel counts its ids up from 1. */
#define FIRST_OWN_ID BIT(62)

/* The fields that @to lacks for the samples of @from. */
static uint64_t missing(const struct pebs_join *join, const struct pebs_stream_event *to,
			const struct pebs_stream_event *from)
{
	uint64_t needed = from->layout.fields & ~ID_FIELDS;

	if (from->layout.default_period != to->layout.default_period ||
	    pebs_group_is_read(&from->attr))
		needed |= PERF_SAMPLE_PERIOD;
	if (to->layout.fields & PERF_SAMPLE_WEIGHT_TYPE)
		needed &= ~PERF_SAMPLE_WEIGHT_TYPE;
	return needed & ~to->layout.fields & ~join->unwanted;
}

static void widen(struct pebs_stream_event *to, const struct perf_event_attr *from, uint64_t fields)
{
	struct perf_event_attr *attr = &to->attr;

	attr->sample_type |= fields;
	if (fields & PERF_SAMPLE_READ)
		attr->read_format = from->read_format;
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		attr->branch_sample_type = from->branch_sample_type;
	if (fields & PERF_SAMPLE_REGS_USER)
		attr->sample_regs_user = from->sample_regs_user;
	if (fields & PERF_SAMPLE_REGS_INTR)
		attr->sample_regs_intr = from->sample_regs_intr;
	if (fields & PERF_SAMPLE_STACK_USER)
		attr->sample_stack_user = from->sample_stack_user;
	pebs_layout_init(&to->layout, attr);
}

/* Gives all records of @event an id, in the one place that does not depend on other fields. */
static void identify(struct pebs_stream_event *event)
{
	event->attr.sample_type &= PEBS_KNOWN_FIELDS;
	event->attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	event->attr.sample_id_all = true;
	pebs_layout_init(&event->layout, &event->attr);
}

static bool is_identified(const struct pebs_stream_event *event)
{
	return event->layout.fields & PERF_SAMPLE_IDENTIFIER && event->attr.sample_id_all;
}

static bool is_taken(const struct pebs_join *join, const struct pebs_stream_event *joined)
{
	for (size_t i = join->events.count; i--;)
		if (join->events.at[i].joined == joined)
			return true;
	return false;
}

/* Once records have gone out, an event can gain no field. */
static bool can_become(const struct pebs_join *join, const struct pebs_stream_event *event,
		       const struct pebs_stream_event *joined)
{
	return (!strcmp(event->name, joined->name) ||
		!strcmp(event->name, join->first_names.at[joined->index])) &&
	       pebs_attrs_agree(&event->attr, &joined->attr) &&
	       !(join->recordings && missing(join, joined, event)) && !is_taken(join, joined);
}

static struct pebs_stream_event *find_event(const struct pebs_join *join,
					    const struct pebs_stream_event *event)
{
	size_t count = join->out->events.count;

	/* Most recordings list their events in the same order. */
	for (size_t i = 0; i < count && join->events.count < count; i++) {
		struct pebs_stream_event *joined = join->out->events.at[(event->index + i) % count];

		if (can_become(join, event, joined))
			return joined;
	}
	return NULL;
}

/* Whether the records of one more event could be told from those that have gone out. */
static bool can_add(const struct pebs_join *join, const struct pebs_stream_event *event)
{
	const struct pebs_stream_event *first = join->out->events.at[0];

	return is_identified(first) ||
	       (first->layout.id && first->layout.id == event->layout.id &&
		(join->recordings == 1 || first->layout.trailer_id == event->layout.trailer_id));
}

/* Returns its index. */
static int add_event(struct pebs_join *join, const struct pebs_stream_event *event)
{
	struct perf_event_attr attr = event->attr;
	struct pebs_stream *out = join->out;
	char *name;
	int index;

	if (join->recordings && !can_add(join, event))
		return pebs_fail(-EXDEV, "its event %s is not sampled like any before",
				 event->name);
	if (pebs_array_reserve(&join->first_names, out->events.count + 1))
		return -ENOMEM;
	name = strdup(event->name);
	attr.sample_type &= ~join->unwanted;
	index = name ? pebs_stream_add_event(out, &attr, name) : pebs_no_memory();
	if (index < 0) {
		free(name);
		return index;
	}
	join->first_names.at[join->first_names.count++] = name;
	if (join->recordings && is_identified(out->events.at[0]))
		identify(out->events.at[index]);
	return index;
}

static int match_event(struct pebs_join *join, const struct pebs_stream_event *event)
{
	struct pebs_stream_event *joined = find_event(join, event);
	struct pebs_join_event *match;

	if (!joined) {
		int index = add_event(join, event);

		if (index < 0)
			return index;
		joined = join->out->events.at[index];
	}
	widen(joined, &event->attr, missing(join, joined, event));
	match = pebs_array_add(&join->events);
	if (!match)
		return -ENOMEM;
	match->joined = joined;
	return 0;
}

/*
 * An id is left out if another event has it, or if a writer may have listed the event's ids
 * already. recast.c then puts the event's first in its place.
 */
static int pass_ids(struct pebs_join *join, const struct pebs_stream_event *event)
{
	struct pebs_join_event *match = &join->events.at[event->index];
	bool is_listed = match->joined->index < join->nr_listed;

	for (; match->nr_ids < event->ids.count; match->nr_ids++) {
		uint64_t id = event->ids.at[match->nr_ids];
		int err = is_listed ? 0 : pebs_stream_add_id(join->out, match->joined->index, id);

		if (err)
			return err;
		join->recasts |=
			event->layout.id && pebs_stream_find_id(join->out, id) != match->joined;
	}
	return 0;
}

static bool keeps_records(const struct pebs_stream_event *event,
			  const struct pebs_stream_event *joined)
{
	return event->index == joined->index && event->layout.fields == joined->layout.fields &&
	       event->attr.sample_id_all == joined->attr.sample_id_all &&
	       !pebs_group_is_read(&event->attr);
}

static int match_events(struct pebs_join *join)
{
	const struct pebs_stream *in = join->in;
	int err = 0;

	for (size_t i = 0; !err && i < in->events.count; i++) {
		err = i < join->events.count ? 0 : match_event(join, in->events.at[i]);
		err = err ?: pass_ids(join, in->events.at[i]);
		join->recasts |=
			!err && !keeps_records(in->events.at[i], join->events.at[i].joined);
	}
	join->recasts |= in->events.count != join->out->events.count;
	return err;
}

static void turn_to(struct pebs_join *join, const struct pebs_stream *in)
{
	join->in = in;
	join->events.count = join->nr_facts = join->nr_build_ids = 0;
	join->event_changes = join->latest = 0;
	join->recasts = join->unwanted;
}

int pebs_join_expect(struct pebs_join *join, const struct pebs_stream *in)
{
	struct pebs_stream *out = join->out;
	size_t before = out->events.count;
	int err;

	turn_to(join, in);
	out->ordered = in->ordered && (!before || out->ordered);
	out->lacks_kernel_map = in->lacks_kernel_map && (!before || out->lacks_kernel_map);
	for (size_t i = 0; i < before; i++)
		join->must_recast |=
			i >= in->events.count || missing(join, out->events.at[i], in->events.at[i]);
	err = match_events(join) ?: pebs_join_expect_machine(join, !before);
	join->must_recast |= join->recasts || (before && before != out->events.count);
	return err;
}

/* Sees that each event has an id for its recast records. 0 stands for the first event. */
static int add_own_ids(struct pebs_stream *out)
{
	uint64_t id = FIRST_OWN_ID;
	int err = 0;

	for (size_t i = 0; !err && i < out->events.count; i++) {
		const struct pebs_stream_event *event = out->events.at[i];

		while (!err && !event->ids.count)
			err = pebs_stream_add_id(out, i, id++);
	}
	return err;
}

static uint64_t capture_of(const struct pebs_stream *in)
{
	const char *host = pebs_stream_fact(in, "hostname");
	const char *command = pebs_stream_fact(in, "command");
	const struct pebs_stream_event *first = in->events.at[0];

	if (!host || !command)
		return 0;
	return pebs_hash_bytes(host, strlen(host)) ^ pebs_hash_bytes(command, strlen(command)) ^
	       pebs_hash_number(first->ids.count ? first->ids.at[0] : 0);
}

static int put_boundary(struct pebs_join *join, bool same_capture)
{
	if (!same_capture)
		pebs_group_forget(&join->counts);
	/* For perf, which has nothing left in its queue after two. */
	pebs_build_round(&join->batch);
	pebs_build_round(&join->batch);
	return pebs_build_boundary(&join->batch, same_capture);
}

static int give(const struct pebs_join *join, const void **records, size_t *bytes)
{
	*records = join->batch.at ?: "";
	*bytes = join->batch.size;
	return join->batch.err;
}

int pebs_join_begin(struct pebs_join *join, const struct pebs_stream *in, const void **records,
		    size_t *bytes)
{
	uint64_t capture = capture_of(in);
	bool is_first = !join->recordings++;
	int err;

	for (size_t i = 0; is_first && join->must_recast && i < join->out->events.count; i++)
		identify(join->out->events.at[i]);
	turn_to(join, in);
	join->nr_listed = is_first ? 0 : join->out->events.count;
	join->batch.size = 0;
	err = match_events(join);
	if (!err && join->recasts)
		err = add_own_ids(join->out);
	if (!err && !is_first)
		err = put_boundary(join, capture && capture == join->capture);
	join->capture = capture;
	return err ?: give(join, records, bytes);
}

static int update_events(struct pebs_join *join)
{
	const struct pebs_stream *in = join->in;
	int err = match_events(join);

	join->event_changes = in->event_changes;
	for (size_t i = 0; !err && join->recordings == 1 && i < in->events.count; i++)
		err = pebs_stream_name_event(join->out, join->events.at[i].joined->index,
					     in->events.at[i]->name);
	return err || !join->recasts ? err : add_own_ids(join->out);
}

/* Where a path has had another build, recast.c puts the build id into its maps. */
static int update_build_ids(struct pebs_join *join)
{
	for (; join->nr_build_ids < join->in->build_ids.count; join->nr_build_ids++) {
		const struct pebs_build_id *id = join->in->build_ids.at[join->nr_build_ids];
		int err = pebs_stream_add_build_id(join->out, id->path, id->misc, id->id, id->size);

		if (err)
			return err;
		join->recasts |=
			!pebs_build_id_equal(id, pebs_stream_build_id(join->out, id->path));
	}
	return 0;
}

int pebs_join_update(struct pebs_join *join)
{
	int err = update_build_ids(join) ?: pebs_join_facts(join);

	join->out->lacks_kernel_map &= join->in->lacks_kernel_map;
	return err || join->event_changes == join->in->event_changes ? err : update_events(join);
}

int pebs_join_add(struct pebs_join *join, const void **records, size_t *bytes)
{
	int err = pebs_join_update(join);

	if (err || !join->recasts)
		return err;
	join->batch.size = 0;
	pebs_for_each_record(record, *records, *bytes) {
		err = pebs_recast_record(join, record);
		if (err)
			return err;
	}
	return give(join, records, bytes);
}

int pebs_join_end(struct pebs_join *join)
{
	join->out->skipped_trace |= join->in->skipped_trace;
	join->out->incomplete |= join->in->incomplete;
	if (join->strays)
		pebs_warn("left out %" PRIu64 " counts of a group that are of no known event",
			  join->strays);
	join->strays = 0;
	return pebs_join_update(join) ?: pebs_join_last_facts(join);
}

void pebs_join_destroy(struct pebs_join *join)
{
	for (size_t i = 0; i < join->first_names.count; i++)
		free(join->first_names.at[i]);
	free(join->first_names.at);
	free(join->events.at);
	free(join->batch.at);
	pebs_group_forget(&join->counts);
	pebs_stream_forget(&join->totals);
}
