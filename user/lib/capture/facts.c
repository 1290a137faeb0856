// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a capture tells about itself: its events, the machine, and in the end its totals. */
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/facts.h"
#include "capture/options.h"
#include "capture/sideband.h"
#include "capture/source.h"
#include "capture/topology.h"

static int describe_event(struct pebs_capture *capture, unsigned int index)
{
	const struct pebs_sampled_event *sampled = &capture->events.at[index];
	struct perf_event_attr attr = pebs_sampled_attr(sampled, pebs_sampled_first_type(sampled));
	int event;

	pebs_options_apply(capture, &attr);
	if (!index)
		pebs_sideband_request(capture, &attr);
	event = pebs_stream_add_event(&capture->stream, &attr, sampled->event.name);
	return event < 0 ? event : pebs_stream_add_id(&capture->stream, event, index + 1);
}

static int describe_command(struct pebs_capture *capture)
{
	char line[PEBS_STREAM_MAX_TEXT] = "";
	size_t used = 0;

	for (char *const *word = capture->options.command; *word && used < sizeof(line); word++)
		used += snprintf(line + used, sizeof(line) - used, "%s%s", used ? " " : "", *word);
	return pebs_stream_set_fact(&capture->stream, "command", "%s", line);
}

static int describe_cpus(struct pebs_stream *stream)
{
	long possible = sysconf(_SC_NPROCESSORS_CONF), online = sysconf(_SC_NPROCESSORS_ONLN);
	int err = pebs_stream_set_fact(stream, "cpus_possible", "%ld", possible);

	err = err ?: pebs_stream_set_fact(stream, "cpus_online", "%ld", online);
	return err ?: pebs_topology_describe(stream, possible);
}

int pebs_facts_describe(struct pebs_capture *capture)
{
	struct pebs_stream *stream = &capture->stream;
	struct utsname system = {};
	char brand[49], cpus[256];
	const char *const facts[][2] = {
		{ "source", capture->source->name },
		{ "hostname", system.nodename },
		{ "kernel", system.release },
		{ "arch", system.machine },
		{ "cpu", brand },
		{ "cpus", cpus },
	};
	int err = describe_cpus(stream);

	uname(&system);
	pebs_chip_brand(brand);
	pebs_cpus_format(&capture->cpus, cpus, sizeof(cpus));
	for (size_t i = 0; i < ARRAY_SIZE(facts) && !err; i++)
		err = pebs_stream_set_fact(stream, facts[i][0], "%s", facts[i][1]);
	if (!err && capture->scope.cgroup)
		err = pebs_stream_set_fact(stream, "cgroup", "%s", capture->scope.cgroup);
	if (!err && capture->options.command)
		err = describe_command(capture);
	for (size_t i = 0; i < capture->events.count && !err; i++)
		err = describe_event(capture, i);
	return err;
}

int pebs_facts_count(struct pebs_capture *capture, struct pebs_capture_stats *stats)
{
	uint64_t end;
	int err;

	*stats = (struct pebs_capture_stats){
		.size = sizeof(*stats),
		.source = capture->source->id,
		.nr_cpus = pebs_cpus_count(&capture->cpus),
		.lost_maps = pebs_sideband_lost(capture),
	};
	if (!capture->started)
		return 0;
	end = capture->is_paused ? capture->paused_at : capture->ended;
	stats->duration_ns =
		(end ?: pebs_time_ns(CLOCK_MONOTONIC)) - capture->started - capture->paused_ns;
	err = capture->source->count(capture, stats);
	stats->lost = stats->ring_full + stats->ambiguous + stats->malformed + stats->dropped;
	return err;
}

int pebs_facts_record_totals(struct pebs_capture *capture)
{
	const struct pebs_capture_stats *stats = &capture->totals;
	const struct {
		const char *key;
		uint64_t value;
		bool always;
	} totals[] = {
		{ "samples", stats->samples, true },
		{ "lost", stats->lost, true },
		{ "interrupts", stats->interrupts, true },
		{ "duration_ns", stats->duration_ns, true },
		{ "lost_ring_full", stats->ring_full, false },
		{ "lost_ambiguous", stats->ambiguous, false },
		{ "lost_malformed", stats->malformed, false },
		{ "lost_dropped", stats->dropped, false },
		{ "lost_maps", stats->lost_maps, false },
		{ "buffer_full", stats->gaps, false },
		{ "missed", stats->missed, false },
		{ "throttles", stats->throttles, false },
		{ "throttled_ns", stats->throttled_ns, false },
		{ "paused_ns", stats->paused_ns, false },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(totals) && !err; i++)
		if (totals[i].value || totals[i].always)
			err = pebs_stream_set_fact(&capture->stream, totals[i].key, "%" PRIu64,
						   totals[i].value);
	return err;
}
