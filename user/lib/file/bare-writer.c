// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes bare IPs, and a FILE.meta that has everything else and says whose each run of IPs is. */
#include <limits.h>

#include "base/error.h"
#include "file/prologue.h"
#include "file/sink.h"

static bool samples(const struct perf_event_attr *attr)
{
	return attr->sample_period &&
	       !(attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY);
}

int pebs_bare_writer_check(const struct pebs_stream *stream)
{
	for (size_t i = 1; i < stream->events.count; i++)
		if (samples(&stream->events.at[i]->attr))
			return pebs_fail(
				-EINVAL,
				"a bare file cannot tell events apart: sample one, or write a perf.data");
	return 0;
}

static int open_meta(struct pebs_sink *sink)
{
	const struct perf_event_attr *attr = &sink->stream->events.at[0]->attr;
	char real[PATH_MAX], meta[PATH_MAX + sizeof(PEBS_META_SUFFIX)];

	if (!pebs_path_of(sink->output.fd, real))
		return pebs_fail(-ENOENT, "the path of %s is unknown", sink->output.name);
	if (!sink->output.whole_file)
		return pebs_fail(-EEXIST, "%s already holds other data", real);
	if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TID))
		return pebs_fail(-ENODATA, "the samples' tasks are unknown");
	snprintf(meta, sizeof(meta), "%s" PEBS_META_SUFFIX, real);
	return pebs_output_open_like(&sink->bare.meta_output, meta, &sink->output, sink->stream);
}

static int start_bare(struct pebs_sink *sink)
{
	struct pebs_bare_writer *bare = &sink->bare;
	int err;

	bare->has_periods = sink->stream->events.at[0]->layout.period;
	if (!sink->output.regular) {
		if (bare->has_periods)
			pebs_warn("the samples' periods are not being saved: %s is no file",
				  sink->output.name);
		return 0;
	}
	if (open_meta(sink)) {
		pebs_warn("the maps that name the samples%s are not being saved: %s",
			  bare->has_periods ? ", and their periods," : "", pebs_error());
		return 0;
	}
	bare->has_meta = true;
	err = pebs_output_start(&bare->meta_output);
	if (err)
		return err;
	return pebs_perf_writer_start(&sink->perf, &bare->meta_output, sink->stream, PEBS_KIND_META,
				      bare->has_periods ? PEBS_PERIODS_VERSION :
							  PEBS_FORMAT_VERSION);
}

/* The notes go first, so that whenever we die, no IP in the file is without one. */
static int write_runs(struct pebs_sink *sink)
{
	struct pebs_bare_writer *bare = &sink->bare;
	int count = bare->parts.count, err = 0;

	if (!count)
		return 0;
	bare->parts.count = 0;
	if (bare->has_meta)
		err = pebs_output_drain(&bare->meta_output, &sink->perf.pending);
	return err ?: pebs_output_gather(&sink->output, bare->parts.at, count);
}

static uint64_t period_of_run(struct pebs_bare_writer *bare, uint64_t period)
{
	if (period > UINT32_MAX && !bare->warned_of_period) {
		pebs_warn("a bare file holds periods up to %u, and longer ones are cut to that",
			  UINT32_MAX);
		bare->warned_of_period = true;
	}
	return MIN(period, UINT32_MAX);
}

static int note_run(struct pebs_sink *sink, const struct pebs_run_member *first, const __u64 *ips,
		    size_t count)
{
	const struct pebs_stream_event *event = sink->stream->events.at[0];
	struct pebs_run_note body = {
		.offset = sink->bare.offset,
		.size = count * sizeof(*ips),
		.check = pebs_run_check(ips[0], ips[count - 1]),
	};
	size_t size = offsetof(struct pebs_run_note, period);
	struct pebs_side note = {
		.type = PERF_RECORD_AUX,
		.sample_id.pid = first->pid,
		.sample_id.tid = first->tid,
		.sample_id.time = first->time,
		.sample_id.cpu = first->cpu,
		.sample_id.id = event->ids.count ? event->ids.at[0] : 0,
	};

	if (sink->bare.has_periods) {
		body.period = period_of_run(&sink->bare, first->period);
		size = sizeof(body);
	}
	sink->bare.offset += body.size;
	return pebs_build_with_body(&sink->perf.pending, &event->attr, &note, &body, size);
}

/* The IPs must stay where they are until write_runs(). */
static int add_run(void *context, const struct pebs_run_member *first, const __u64 *ips,
		   size_t count)
{
	struct pebs_sink *sink = context;
	struct iovec *part;
	int err;

	if (!count)
		return 0;
	part = pebs_array_add(&sink->bare.parts);
	if (!part)
		return -ENOMEM;
	*part = (struct iovec){ (void *)ips, count * sizeof(*ips) };
	err = sink->bare.has_meta ? note_run(sink, first, ips, count) : 0;
	return err || sink->bare.parts.count < IOV_MAX ? err : write_runs(sink);
}

static int add_packed(struct pebs_sink *sink, const struct simple_pebs_ips *run)
{
	struct pebs_run_member first = { run->time, run->period, run->pid, run->tid, run->cpu };

	return add_run(sink, &first, run->ip, pebs_ips_count(run));
}

static int add_waiting(struct pebs_sink *sink, enum pebs_runs_occasion occasion)
{
	ssize_t given = pebs_runs_give(&sink->bare.runs, occasion, add_run, sink);
	int err = given < 0 ? given : write_runs(sink);

	if (!err)
		pebs_runs_drop(&sink->bare.runs, given);
	return err;
}

static int add_sample(struct pebs_sink *sink, const struct perf_event_header *record)
{
	struct pebs_runs *runs = &sink->bare.runs;
	struct pebs_sample sample;
	int err = pebs_stream_peek(sink->stream, record, &sample) ?: pebs_runs_add(runs, &sample);

	if (!err && runs->ips.count == PEBS_RUNS_MAX_WAITING)
		return add_waiting(sink, PEBS_RUNS_FULL);
	return err;
}

/* Samples that wait are noted a round late, so only rounds twice as long keep their order. */
static int end_round(struct pebs_sink *sink)
{
	int err = add_waiting(sink, PEBS_RUNS_ROUND);

	if (!err && ++sink->bare.rounds % 2 == 0)
		err = pebs_build_round(&sink->perf.pending);
	return err ?: pebs_perf_writer_commit(&sink->perf);
}

static int add_side(struct pebs_sink *sink, const struct perf_event_header *record)
{
	if (!sink->bare.has_meta || record->type == PERF_RECORD_AUX)
		return 0;
	if (record->type == PEBS_RECORD_FINISHED_ROUND)
		return end_round(sink);
	if (pebs_changes_names(record->type) &&
	    pebs_runs_add_change(&sink->bare.runs, pebs_stream_side_time(sink->stream, record)))
		return -ENOMEM;
	return pebs_perf_writer_add(&sink->perf, record, record->size);
}

static int add_bare(struct pebs_sink *sink, const void *records, size_t bytes)
{
	pebs_for_each_record(record, records, bytes) {
		int err;

		if (record->type == SIMPLE_PEBS_RECORD_IPS)
			err = add_packed(sink, (const void *)record);
		else if (record->type == PERF_RECORD_SAMPLE)
			err = add_sample(sink, record);
		else
			err = add_side(sink, record);
		if (err)
			return err;
	}
	return sink->bare.has_meta ? write_runs(sink) : add_waiting(sink, PEBS_RUNS_END);
}

static int finish_bare(struct pebs_sink *sink)
{
	int err = add_waiting(sink, PEBS_RUNS_END);

	return err || !sink->bare.has_meta ? err : pebs_perf_writer_finish(&sink->perf);
}

const struct pebs_sink_ops pebs_bare_writer_ops = { start_bare, add_bare, finish_bare };
