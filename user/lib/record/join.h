/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Makes one stream of the streams of several recordings, one after another, or of just one.
 *
 * Events of one name become one event, with the fields of all. A recording whose events come out
 * as they went in keeps its records in place. Those of any other are recast: encoded again for the
 * joined events. That is also where the members of a group get their samples.
 */
#ifndef PEBS_RECORD_JOIN_H
#define PEBS_RECORD_JOIN_H

#include "record/group.h"

/* What an event of the current recording has become. */
struct pebs_join_event {
	struct pebs_stream_event *joined;
	size_t nr_ids; /* that have been passed on */
};

/* Starts out zeroed but for @out, which has no events, and perhaps @unwanted. */
struct pebs_join {
	struct pebs_stream *out;
	uint64_t unwanted;		/* PERF_SAMPLE_* to leave out */
	PEBS_ARRAY(char *) first_names; /* of @out's events, which a pipe may rename */
	bool must_recast;		/* some recording that is expected */
	unsigned int recordings;	/* that have begun */

	/* The current recording, and how much of its description @out has. */
	const struct pebs_stream *in;
	PEBS_ARRAY(struct pebs_join_event) events;
	uint64_t event_changes;
	size_t nr_facts, nr_build_ids;
	size_t nr_listed; /* the events that earlier recordings have brought out */
	bool recasts;
	uint64_t capture; /* a hash that the files of one capture share, or 0 */

	/* recast.c */
	struct pebs_group_counts counts;
	uint64_t latest; /* the newest sample's time */
	uint64_t strays; /* counts of unknown events */
	struct pebs_batch batch;

	/* join-facts.c */
	struct pebs_stream totals; /* holds only facts */
	uint32_t most_cpus;	   /* of any machine, or 0 */
	uint64_t nodes;		   /* a hash of which node has which memory */
	bool cpus_differ, nodes_differ;
	unsigned int partial; /* a bit for each total that some recording lacks */
};

/* Makes room for the events of a recording that is to come. Call it before the first begins. */
int pebs_join_expect(struct pebs_join *join, const struct pebs_stream *in);

/*
 * Starts a recording, and gives the records that part it from the one before. If it was not
 * expected, its events may not fit: that is EXDEV, and another may begin.
 */
int pebs_join_begin(struct pebs_join *join, const struct pebs_stream *in, const void **records,
		    size_t *bytes);

/* Brings @out's description up to date with the recording's. */
int pebs_join_update(struct pebs_join *join);

/* Does so too, and replaces a batch of the recording with one for @out. It may be empty. */
int pebs_join_add(struct pebs_join *join, const void **records, size_t *bytes);

/* After each recording's last batch, and after the last recording. */
int pebs_join_end(struct pebs_join *join);
int pebs_join_finish(struct pebs_join *join);

void pebs_join_destroy(struct pebs_join *join);

/* recast.c: these append to @join->batch. @sample is of the recording's event @sample->event. */
int pebs_recast_record(struct pebs_join *join, const struct perf_event_header *record);
int pebs_recast_sample(struct pebs_join *join, struct pebs_sample *sample);

/* join-facts.c: these take what a writer needs at its start; what is new; and all, at the end. */
int pebs_join_expect_machine(struct pebs_join *join, bool is_first);
int pebs_join_facts(struct pebs_join *join);
int pebs_join_last_facts(struct pebs_join *join);

#endif
