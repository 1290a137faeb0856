// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Encodes a recording's records again, for the events of the joined stream. */
#include "record/join.h"

static uint64_t joined_id(const struct pebs_join *join, const struct pebs_stream_event *joined,
			  uint64_t id)
{
	if (id && pebs_stream_find_id(join->out, id) == joined)
		return id;
	return joined->ids.count ? joined->ids.at[0] : 0;
}

int pebs_recast_sample(struct pebs_join *join, struct pebs_sample *sample)
{
	const struct pebs_stream_event *joined = join->events.at[sample->event].joined;

	sample->id = joined_id(join, joined, sample->id);
	join->latest = MAX(join->latest, sample->time);
	return pebs_build_sample(&join->batch, &joined->attr, sample);
}

static int recast_member(struct pebs_join *join, const struct pebs_stream_event *leader,
			 struct pebs_sample sample)
{
	const struct pebs_stream *in = join->in;
	const struct pebs_stream_event *member =
		in->events.count == 1 ? leader : pebs_stream_find_id(in, sample.id);

	/* perf gives each member the leader's fields, or else cannot read the file itself. */
	if (!member || !pebs_group_is_read(&member->attr) ||
	    !pebs_attrs_agree(&leader->attr, &join->events.at[member->index].joined->attr)) {
		join->strays += !!sample.id;
		return 0;
	}
	sample.event = member->index;
	return pebs_recast_sample(join, &sample);
}

static int recast_sample_record(struct pebs_join *join, const struct perf_event_header *record)
{
	const struct pebs_stream_event *event = pebs_stream_event_of(join->in, record);
	struct pebs_sample sample;
	int err = pebs_sample_decode(&event->attr, record, &sample);

	sample.event = event->index;
	if (err || !pebs_group_is_read(&event->attr))
		return err ?: pebs_recast_sample(join, &sample);
	for (size_t i = 0; !err && i < pebs_group_size(&event->attr, &sample); i++) {
		err = pebs_group_take(&join->counts, &event->attr, &sample, i);
		if (!err && sample.period)
			err = recast_member(join, event, sample);
	}
	return err;
}

static int recast_run(struct pebs_join *join, const struct simple_pebs_ips *run)
{
	int err = 0;

	for (size_t i = 0; !err && i < pebs_ips_count(run); i++) {
		struct pebs_sample sample;

		pebs_sample_from_run(&join->in->events.at[0]->layout, run, i, &sample);
		err = pebs_recast_sample(join, &sample);
	}
	return err;
}

/* Gives a map the build id that its recording lists, if the joined stream lists another. */
static bool add_build_id(const struct pebs_join *join, struct pebs_side *map)
{
	const char *path = pebs_listed_path(map->name);
	const struct pebs_build_id *own = pebs_stream_build_id(join->in, path);

	if (map->mmap.build_id_size || !own ||
	    pebs_build_id_equal(own, pebs_stream_build_id(join->out, path)))
		return false;
	map->type = PERF_RECORD_MMAP2;
	map->mmap.build_id = own->id;
	map->mmap.build_id_size = own->size;
	return true;
}

/* Changes what the body of @side has to change, and returns whether there is any. */
static bool recast_body(const struct pebs_join *join, struct pebs_side *side)
{
	const struct pebs_stream_event *owner;
	uint64_t *id;

	if (side->type == PERF_RECORD_MMAP || side->type == PERF_RECORD_MMAP2)
		return add_build_id(join, side);
	if (side->type == PERF_RECORD_LOST)
		id = &side->lost.id;
	else if (side->type == PERF_RECORD_THROTTLE || side->type == PERF_RECORD_UNTHROTTLE)
		id = &side->throttle.id;
	else
		return false;
	owner = pebs_stream_find_id(join->in, *id) ?: join->in->events.at[0];
	*id = joined_id(join, join->events.at[owner->index].joined, *id);
	return true;
}

static int recast_side(struct pebs_join *join, const struct perf_event_header *record)
{
	const struct pebs_stream_event *event = pebs_stream_side_event(join->in, record);
	const struct pebs_stream_event *joined = join->events.at[event->index].joined;
	struct pebs_sample_id *id;
	struct pebs_cursor body;
	struct pebs_side side;
	int err = pebs_side_decode(&event->attr, record, &side);

	id = &side.sample_id;
	body = pebs_side_split(&event->attr, record, id);
	if (err || body.overrun)
		return err;
	id->id = joined_id(join, joined, id->id);
	if (!(id->fields & PERF_SAMPLE_TIME))
		id->time = join->latest;
	if (!(id->fields & PERF_SAMPLE_CPU))
		id->cpu = PEBS_UNKNOWN_CPU;
	if (recast_body(join, &side))
		return pebs_build_side(&join->batch, &joined->attr, &side);
	return pebs_build_with_body(&join->batch, &joined->attr, &side, body.at, body.left);
}

int pebs_recast_record(struct pebs_join *join, const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return recast_sample_record(join, record);
	if (record->type == SIMPLE_PEBS_RECORD_IPS)
		return recast_run(join, (const void *)record);
	if (record->type < PEBS_RECORD_TOOL_START)
		return recast_side(join, record);
	pebs_put(&join->batch, record, record->size);
	return join->batch.err;
}
