// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Holds samples back until their user frames come, and splices those in. */
#include <inttypes.h>
#include <stdlib.h>

#include "record/deferred.h"

#define WORD		      sizeof(uint64_t)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
/* All that happened before a record is in the stream when this many more rounds have ended. */
#define ROUNDS_OF_DISORDER 2

struct visit_key {
	uint64_t cookie;
	uint32_t tid;
};

/* One stay of a task in the kernel. Its exit counts as one that has ended, with cookie 0. */
struct pebs_visit {
	TAILQ_ENTRY(pebs_visit) link;
	struct visit_key key;
	struct pebs_visits *home;
	struct pebs_batch bytes; /* the samples that wait; once it has ended, the user frames */
	uint64_t time;		 /* of the first sample, or of the end */
	uint64_t round;		 /* of the end */
};

void pebs_deferred_init(struct pebs_deferred *deferred, const struct pebs_stream *stream)
{
	*deferred = (struct pebs_deferred){ .stream = stream };
	TAILQ_INIT(&deferred->waiting.list);
	TAILQ_INIT(&deferred->ended.list);
}

static uint64_t hash_of(struct visit_key key)
{
	return pebs_hash_number(pebs_hash_number(key.cookie) + key.tid);
}

static bool has_key(const void *item, const void *key)
{
	const struct visit_key *a = &((const struct pebs_visit *)item)->key, *b = key;

	return a->cookie == b->cookie && a->tid == b->tid;
}

static struct pebs_visit *find(const struct pebs_deferred *deferred, struct visit_key key)
{
	return pebs_hash_find(&deferred->by_cookie, hash_of(key), has_key, &key);
}

static struct pebs_visit *add(struct pebs_deferred *deferred, struct pebs_visits *home,
			      struct visit_key key, uint64_t time)
{
	struct pebs_visit *visit = calloc(1, sizeof(*visit));

	if (!visit || pebs_hash_add(&deferred->by_cookie, hash_of(key), visit)) {
		free(visit);
		(void)pebs_no_memory();
		return NULL;
	}
	visit->key = key;
	visit->home = home;
	visit->time = time;
	visit->round = deferred->round;
	TAILQ_INSERT_TAIL(&home->list, visit, link);
	home->memory += sizeof(*visit);
	return visit;
}

static int keep(struct pebs_visit *visit, const void *bytes, size_t size)
{
	visit->home->memory -= visit->bytes.capacity;
	pebs_put(&visit->bytes, bytes, size);
	visit->home->memory += visit->bytes.capacity;
	return visit->bytes.err;
}

static void drop(struct pebs_deferred *deferred, struct pebs_visits *home, struct pebs_visit *visit)
{
	pebs_hash_remove(&deferred->by_cookie, hash_of(visit->key), visit);
	TAILQ_REMOVE(&home->list, visit, link);
	home->memory -= sizeof(*visit) + visit->bytes.capacity;
	free(visit->bytes.at);
	free(visit);
}

/* The length and then the entries of the sample's call chain, if that ends with a cookie. */
static const uint64_t *deferred_chain(const struct pebs_stream_event *event,
				      const struct perf_event_header *record)
{
	const uint64_t *chain = (const void *)((const char *)record + event->layout.min_size);
	struct pebs_sample sample;

	if (!(event->layout.fields & PERF_SAMPLE_CALLCHAIN))
		return NULL;
	if (event->layout.fields & PERF_SAMPLE_READ) {
		if (pebs_sample_decode(&event->attr, record, &sample))
			return NULL;
		chain = sample.callchain - 1;
	}
	return chain[0] >= 2 && chain[chain[0] - 1] == CONTEXT_USER_DEFERRED ? chain : NULL;
}

/* Puts out a sample with @depth user frames in place of its cookie. */
static void splice(struct pebs_deferred *deferred, const struct perf_event_header *record,
		   const void *frames, size_t depth)
{
	const struct pebs_stream_event *event = pebs_stream_event_of(deferred->stream, record);
	const uint64_t *chain = event ? deferred_chain(event, record) : NULL;
	const char *body = (const char *)(record + 1), *end = (const char *)record + record->size;
	struct pebs_batch *out = &deferred->out;
	const char *tail;
	size_t begun;

	/* An event that a pipe describes late may have changed its meaning. */
	if (!chain)
		return;
	tail = (const char *)(chain + 1 + chain[0]);
	if (!depth && event->layout.ip &&
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER) {
		frames = (const char *)record + event->layout.ip;
		depth = 1;
	}
	depth = MIN(depth, (PEBS_MAX_RECORD_SIZE - record->size) / WORD + 1);

	begun = pebs_record_begin(out, PERF_RECORD_SAMPLE, record->misc);
	pebs_put(out, body, (const char *)chain - body);
	pebs_put_u64(out, chain[0] - 2 + (depth ? depth + 1 : 0));
	pebs_put(out, chain + 1, (chain[0] - 2) * WORD);
	if (depth)
		pebs_put_u64(out, PERF_CONTEXT_USER);
	pebs_put(out, frames, depth * WORD);
	pebs_put(out, tail, end - tail);
	pebs_record_end(out, begun);
}

/* Returns the number of samples that waited. */
static size_t release(struct pebs_deferred *deferred, struct pebs_visit *visit, const void *frames,
		      size_t depth)
{
	size_t count = 0;

	pebs_for_each_record(record, visit->bytes.at, visit->bytes.size) {
		splice(deferred, record, frames, depth);
		count++;
	}
	drop(deferred, &deferred->waiting, visit);
	return count;
}

static int take_sample(struct pebs_deferred *deferred, const struct pebs_stream_event *event,
		       const struct perf_event_header *record, uint64_t cookie)
{
	uint64_t task =
		event->attr.sample_id_all ? pebs_sample_word(record, event->layout.task) : 0;
	struct visit_key key = { cookie, task >> 32 };
	struct pebs_visit *visit = find(deferred, key);
	int err;

	if (visit && visit->home == &deferred->ended) {
		splice(deferred, record, visit->bytes.at, visit->bytes.size / WORD);
		return 0;
	}
	visit = visit ?:
			add(deferred, &deferred->waiting, key,
			    pebs_sample_word(record, event->layout.time));
	err = visit ? keep(visit, record, record->size) : -ENOMEM;
	while (!err && deferred->waiting.memory > PEBS_DEFERRED_MEMORY)
		deferred->given_up +=
			release(deferred, TAILQ_FIRST(&deferred->waiting.list), NULL, 0);
	return err;
}

static int end_visit(struct pebs_deferred *deferred, struct visit_key key, uint64_t time,
		     const void *frames, size_t depth)
{
	struct pebs_visit *visit = find(deferred, key);

	if (visit && visit->home == &deferred->ended)
		return 0;
	if (visit)
		release(deferred, visit, frames, depth);
	while (deferred->ended.memory > PEBS_DEFERRED_MEMORY)
		drop(deferred, &deferred->ended, TAILQ_FIRST(&deferred->ended.list));
	visit = add(deferred, &deferred->ended, key, time);
	return visit ? keep(visit, frames, depth * WORD) : -ENOMEM;
}

/* Takes the record of a deferred chain, or of an exit. */
static int take_end(struct pebs_deferred *deferred, const struct perf_event_header *record)
{
	const struct pebs_stream_event *event = pebs_stream_side_event(deferred->stream, record);
	struct pebs_sample_id id;
	struct pebs_cursor in = pebs_side_split(&event->attr, record, &id);
	struct visit_key key = { .tid = id.tid };
	const void *frames = NULL;
	uint64_t depth = 0;

	if (record->type == PEBS_RECORD_CALLCHAIN_DEFERRED) {
		key.cookie = pebs_take_u64(&in);
		depth = pebs_take_u64(&in);
		frames = pebs_take(&in, depth, WORD);
	}
	return in.overrun ? 0 : end_visit(deferred, key, id.time, frames, depth);
}

/* Files the latest end of each task that is too old for any record before it to be missing. */
static int find_settled(const struct pebs_deferred *deferred, struct pebs_hash *by_tid)
{
	struct pebs_visit *visit;

	TAILQ_FOREACH(visit, &deferred->ended.list, link)
	{
		uint64_t hash = pebs_hash_number(visit->key.tid);
		struct pebs_visit *other = pebs_hash_find(by_tid, hash, NULL, NULL);

		if (visit->round + ROUNDS_OF_DISORDER >= deferred->round)
			break;
		if (other && other->time >= visit->time)
			continue;
		if (other)
			pebs_hash_remove(by_tid, hash, other);
		if (pebs_hash_add(by_tid, hash, visit))
			return -ENOMEM;
	}
	return 0;
}

/* A task that has since exited, or ended a later visit, will not bring the frames any more. */
static int end_round(struct pebs_deferred *deferred)
{
	struct pebs_visit *visit = TAILQ_FIRST(&deferred->waiting.list), *next;
	struct pebs_hash settled = { 0 };
	int err;

	deferred->round++;
	err = visit ? find_settled(deferred, &settled) : 0;
	for (; visit && settled.count; visit = next) {
		const struct pebs_visit *later =
			pebs_hash_find(&settled, pebs_hash_number(visit->key.tid), NULL, NULL);

		next = TAILQ_NEXT(visit, link);
		if (later && later->time > visit->time)
			release(deferred, visit, NULL, 0);
	}
	pebs_hash_clear(&settled, NULL);
	while ((visit = TAILQ_FIRST(&deferred->ended.list)) &&
	       visit->round + ROUNDS_OF_DISORDER < deferred->round)
		drop(deferred, &deferred->ended, visit);
	return err;
}

static void empty(struct pebs_deferred *deferred)
{
	while (!TAILQ_EMPTY(&deferred->waiting.list))
		release(deferred, TAILQ_FIRST(&deferred->waiting.list), NULL, 0);
	while (!TAILQ_EMPTY(&deferred->ended.list))
		drop(deferred, &deferred->ended, TAILQ_FIRST(&deferred->ended.list));
}

static int take(struct pebs_deferred *deferred, const struct perf_event_header *record)
{
	const struct pebs_stream_event *event;
	const uint64_t *chain;
	int err = 0;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		event = pebs_stream_event_of(deferred->stream, record);
		chain = deferred_chain(event, record);
		if (chain)
			return take_sample(deferred, event, record, chain[chain[0]]);
		break;
	case PEBS_RECORD_CALLCHAIN_DEFERRED:
		return take_end(deferred, record);
	case PERF_RECORD_EXIT:
		err = take_end(deferred, record);
		break;
	case PEBS_RECORD_FINISHED_ROUND:
		err = end_round(deferred);
		if (!TAILQ_EMPTY(&deferred->waiting.list))
			return err;
		break;
	case PEBS_RECORD_BOUNDARY:
		empty(deferred);
		break;
	default:
		break;
	}
	pebs_put(&deferred->out, record, record->size);
	return err;
}

static bool has_deferred(const struct pebs_stream *stream, const void *records, size_t bytes)
{
	uint64_t fields = 0;

	/* The attr's own flag does not tell: it is cleared in files for an older perf. */
	for (size_t i = 0; i < stream->events.count; i++)
		fields |= stream->events.at[i]->layout.fields;
	if (!(fields & PERF_SAMPLE_CALLCHAIN))
		return false;
	pebs_for_each_record(record, records, bytes)
		if (record->type == PEBS_RECORD_CALLCHAIN_DEFERRED ||
		    (record->type == PERF_RECORD_SAMPLE &&
		     deferred_chain(pebs_stream_event_of(stream, record), record)))
			return true;
	return false;
}

static int give(const struct pebs_deferred *deferred, const void **records, size_t *bytes)
{
	*records = deferred->out.at ?: "";
	*bytes = deferred->out.size;
	return deferred->out.err;
}

int pebs_deferred_merge(struct pebs_deferred *deferred, const void **records, size_t *bytes)
{
	if (!deferred->by_cookie.count && !has_deferred(deferred->stream, *records, *bytes))
		return 0;
	deferred->out.size = 0;
	pebs_for_each_record(record, *records, *bytes) {
		int err = take(deferred, record);

		if (err)
			return err;
	}
	return give(deferred, records, bytes);
}

int pebs_deferred_flush(struct pebs_deferred *deferred, const void **records, size_t *bytes)
{
	deferred->out.size = 0;
	empty(deferred);
	if (deferred->given_up)
		pebs_warn("over %u MiB of samples waited for deferred call chains, so %" PRIu64
			  " have no user frames",
			  PEBS_DEFERRED_MEMORY >> 20, deferred->given_up);
	deferred->given_up = 0;
	return give(deferred, records, bytes);
}

static void free_visit(void *item)
{
	struct pebs_visit *visit = item;

	free(visit->bytes.at);
	free(visit);
}

void pebs_deferred_destroy(struct pebs_deferred *deferred)
{
	pebs_hash_clear(&deferred->by_cookie, free_visit);
	free(deferred->out.at);
}
