// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The facts of joined recordings: totals add up, and others list each value once. */
#include <inttypes.h>
#include <stdlib.h>

#include "record/join.h"

#define SEPARATOR ", "

/* Beside those that start with "lost". */
static const struct {
	const char *key;
	bool omits_zero;
} totals[] = {
	{ "samples", false },	  { "interrupts", false }, { "duration_ns", false },
	{ "buffer_full", true },  { "missed", true },	   { "throttles", true },
	{ "throttled_ns", true }, { "paused_ns", true },   { "map_gaps", true },
};

/* Its place in @totals, or the place after them. */
static size_t find_total(const char *key)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(totals) && strcmp(totals[i].key, key) != 0)
		i++;
	return i;
}

static bool is_total(const char *key)
{
	return find_total(key) < ARRAY_SIZE(totals) || !strncmp(key, "lost", strlen("lost"));
}

static uint64_t number(const char *text)
{
	return text ? strtoull(text, NULL, 10) : 0;
}

static bool is_listed(const char *list, const char *value)
{
	size_t length = strlen(value), gap = strlen(SEPARATOR);

	for (const char *at = list;; at += gap) {
		if (!strncmp(at, value, length) &&
		    (!at[length] || !strncmp(at + length, SEPARATOR, gap)))
			return true;
		at = strstr(at, SEPARATOR);
		if (!at)
			return false;
	}
}

/* A list of hosts or kernels matches no machine, so none gets the names of another. */
static int add_fact(struct pebs_join *join, const struct pebs_fact *fact)
{
	const char *known = pebs_stream_fact(join->out, fact->key);

	if (is_total(fact->key))
		return 0;
	if (!known || (join->recordings == 1 && !join->cpus_differ))
		return pebs_stream_set_fact(join->out, fact->key, "%s", fact->value);
	if (!strcmp(fact->key, "cpus_possible") || !strcmp(fact->key, "cpus_online"))
		return pebs_stream_set_fact(join->out, fact->key, "%" PRIu64,
					    MAX(number(known), number(fact->value)));
	if (is_listed(known, fact->value))
		return 0;
	return pebs_stream_set_fact(join->out, fact->key, "%s" SEPARATOR "%s", known, fact->value);
}

static int take_feature(struct pebs_join *join, unsigned int feature)
{
	const struct pebs_batch *theirs = &join->in->features[feature];
	struct pebs_batch *ours = &join->out->features[feature];

	if (!ours->size)
		pebs_put(ours, theirs->at, theirs->size);
	return ours->err;
}

/* A physical address means something only on its own machine. */
static void compare_nodes(struct pebs_join *join, bool is_first)
{
	const struct pebs_batch *blocks = &join->in->features[PEBS_FEATURE_MEM_TOPOLOGY];
	uint64_t hash = pebs_hash_bytes(blocks->at, blocks->size);

	if (is_first)
		join->nodes = hash;
	for (size_t i = 0; hash != join->nodes && i < join->in->events.count; i++)
		if (join->in->events.at[i]->layout.fields & PERF_SAMPLE_PHYS_ADDR)
			join->nodes_differ = true;
}

int pebs_join_expect_machine(struct pebs_join *join, bool is_first)
{
	const struct pebs_batch *counts = &join->in->features[PEBS_FEATURE_NRCPUS];
	struct pebs_cursor in = pebs_cursor_on(counts->at, counts->size);
	uint32_t cpus = pebs_take_u32(&in) ?: number(pebs_stream_fact(join->in, "cpus_possible"));
	int err = take_feature(join, PEBS_FEATURE_TRACING_DATA);

	compare_nodes(join, is_first);
	join->cpus_differ |= !is_first && cpus != join->most_cpus;
	join->most_cpus = MAX(join->most_cpus, cpus);
	if (err || !join->cpus_differ)
		return err;
	return pebs_stream_set_fact(join->out, "cpus_possible", "%" PRIu32, join->most_cpus);
}

/* The first recording's header sections stand for all, unless they could not hold every CPU. */
static int take_features(struct pebs_join *join)
{
	struct pebs_batch *features = join->out->features;
	bool is_first = join->recordings <= 1;
	int err = is_first ? 0 : take_feature(join, PEBS_FEATURE_TRACING_DATA);

	for (unsigned int i = 0; !err && is_first && !join->cpus_differ && i < PEBS_STREAM_FEATURES;
	     i++)
		err = take_feature(join, i);
	if (!is_first) {
		features[PEBS_FEATURE_SAMPLE_TIME].size = 0;
		compare_nodes(join, false);
	}
	if (join->nodes_differ)
		features[PEBS_FEATURE_NUMA_TOPOLOGY].size =
			features[PEBS_FEATURE_MEM_TOPOLOGY].size = 0;
	return err;
}

int pebs_join_facts(struct pebs_join *join)
{
	int err = take_features(join);

	while (!err && join->nr_facts < join->in->facts.count)
		err = add_fact(join, &join->in->facts.at[join->nr_facts++]);
	return err;
}

int pebs_join_last_facts(struct pebs_join *join)
{
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		if (!totals[i].omits_zero && !pebs_stream_fact(join->in, totals[i].key))
			join->partial |= BIT(i);
	for (size_t i = 0; !err && i < join->in->facts.count; i++) {
		const struct pebs_fact *fact = &join->in->facts.at[i];
		uint64_t sum = number(pebs_stream_fact(&join->totals, fact->key));

		err = is_total(fact->key) ?
			      pebs_stream_set_fact(&join->totals, fact->key, "%" PRIu64,
						   sum + number(fact->value)) :
			      add_fact(join, fact);
	}
	return err;
}

int pebs_join_finish(struct pebs_join *join)
{
	int err = 0;

	for (size_t i = 0; !err && i < join->totals.facts.count; i++) {
		const struct pebs_fact *fact = &join->totals.facts.at[i];

		if (!(join->partial & BIT(find_total(fact->key))))
			err = pebs_stream_set_fact(join->out, fact->key, "%s", fact->value);
	}
	return err;
}
