// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gathers the profiles of two sides by symbol. */
#include <stdlib.h>

#include "base/abi.h"
#include "compare/comparison.h"

#define DEFAULT_TOLERANCE 1.0
#define UNKNOWN		  (-1)

enum {
	KEY_SYMBOL,
	KEY_EVENT
};

struct symbol {
	struct pebs_verdict_symbol verdict; /* first, so that either pointer frees it */
	uint64_t in_run;		    /* functions of one name add up to one share */
};

int pebs_comparison_open(struct pebs_comparison **result,
			 const struct pebs_comparison_options *their_options)
{
	struct pebs_comparison_options options;
	int err = pebs_copy_in(&options, sizeof(options), their_options);

	*result = NULL;
	if (err)
		return err;
	if (options.reserved || !(options.tolerance >= 0 && options.tolerance <= 100))
		return pebs_fail(-EINVAL, "the tolerance must be from 0 to 100, and reserved 0");
	if (options.tolerance == 0)
		options.tolerance = DEFAULT_TOLERANCE;
	*result = calloc(1, sizeof(**result));
	if (!*result)
		return pebs_no_memory();
	(*result)->options = options;
	return 0;
}

static struct symbol *find_symbol(struct pebs_comparison *comparison, const char *interned)
{
	uint64_t hash = pebs_hash_number((uintptr_t)interned);
	struct symbol *symbol = pebs_hash_find(&comparison->by_name, hash, NULL, NULL);

	if (symbol)
		return symbol;
	symbol = calloc(1, sizeof(*symbol));
	if (!symbol || pebs_array_reserve(&comparison->symbols, comparison->symbols.count + 1) ||
	    pebs_hash_add(&comparison->by_name, hash, symbol)) {
		free(symbol);
		return NULL;
	}
	symbol->verdict.name = interned;
	comparison->symbols.at[comparison->symbols.count++] = &symbol->verdict;
	return symbol;
}

static void add_known(int64_t *sum, int64_t value)
{
	if (*sum < 0 || value < 0 || __builtin_add_overflow(*sum, value, sum))
		*sum = UNKNOWN;
}

/* Samples times period, where the event has a fixed one. */
static int64_t events_behind(const struct pebs_stream *stream, const struct pebs_row *row)
{
	for (unsigned int i = 0; i < pebs_stream_events(stream); i++) {
		const struct perf_event_attr *attr = pebs_stream_event_attr(stream, i);
		int64_t events;

		if (strcmp(pebs_stream_event_name(stream, i), row->key[KEY_EVENT]) != 0)
			continue;
		if (attr->freq || !attr->sample_period ||
		    __builtin_mul_overflow(row->samples, attr->sample_period, &events))
			break;
		return events;
	}
	return UNKNOWN;
}

int pebs_comparison_count(struct pebs_comparison *comparison, const char *name, uint64_t samples)
{
	struct symbol *symbol;

	if (!samples)
		return 0;
	name = pebs_intern(&comparison->names, name);
	symbol = name ? find_symbol(comparison, name) : NULL;
	if (!symbol)
		return pebs_no_memory();
	symbol->in_run += samples;
	comparison->in_run += samples;
	return 0;
}

void pebs_comparison_end_run(struct pebs_comparison *comparison, unsigned int side)
{
	for (size_t i = 0; i < comparison->symbols.count; i++) {
		struct symbol *symbol = (struct symbol *)comparison->symbols.at[i];

		if (symbol->in_run)
			pebs_tally_add(&symbol->verdict.side[side], symbol->in_run,
				       comparison->in_run);
		symbol->in_run = 0;
	}
	comparison->totals[side].runs++;
	add_known(&comparison->totals[side].samples, comparison->in_run);
	comparison->in_run = 0;
	comparison->judged_rows = 0;
}

static int add_row(struct pebs_comparison *comparison, struct pebs_comparison_totals *totals,
		   const struct pebs_row *row)
{
	const char *event = row->key[KEY_EVENT], *name = row->key[KEY_SYMBOL];
	bool several = comparison->nr_events > 1;

	if (!totals->event)
		totals->event = several ? "several" : pebs_intern(&comparison->names, event);
	if (several)
		name = pebs_intern_format(&comparison->names, "%s: %s", event, name);
	if (!name || !totals->event)
		return -ENOMEM;
	return pebs_comparison_count(comparison, name, row->samples);
}

static int add_rows(struct pebs_comparison *comparison, unsigned int side,
		    const struct pebs_stream *stream, struct pebs_histogram *histogram,
		    const struct pebs_histogram_totals *run)
{
	struct pebs_comparison_totals *totals = &comparison->totals[side];
	struct pebs_row row = { .size = sizeof(row) };

	if (run->events && comparison->nr_events && run->events != comparison->nr_events)
		return pebs_fail(-EINVAL, "one profile has samples of %u events, the other of %u",
				 comparison->nr_events, run->events);
	if (run->events)
		comparison->nr_events = run->events;
	for (uint64_t i = 0; i < run->rows; i++) {
		int err = pebs_histogram_row(histogram, i, &row);

		if (err > 0)
			err = add_row(comparison, totals, &row);
		if (err)
			return err;
		add_known(&totals->events, events_behind(stream, &row));
	}
	pebs_comparison_end_run(comparison, side);
	return 0;
}

static int64_t number_fact(const struct pebs_stream *stream, const char *key)
{
	const char *text = pebs_stream_fact(stream, key);
	long long number;
	char *end;

	if (!text)
		return UNKNOWN;
	number = strtoll(text, &end, 10);
	return end == text || *end ? UNKNOWN : number;
}

static int add_facts(struct pebs_comparison *comparison, struct pebs_comparison_totals *totals,
		     const struct pebs_stream *stream, uint64_t lost,
		     const struct pebs_capture_stats *stats)
{
	const char *source = pebs_stream_fact(stream, "source");

	add_known(&totals->lost, stats ? stats->lost : lost);
	add_known(&totals->throttles,
		  stats ? (int64_t)stats->throttles : number_fact(stream, "throttles"));
	add_known(&totals->interrupts,
		  stats ? (int64_t)stats->interrupts : number_fact(stream, "interrupts"));
	add_known(&totals->duration_ns,
		  stats ? (int64_t)stats->duration_ns : number_fact(stream, "duration_ns"));
	if (!source)
		return 0;
	totals->source = pebs_intern(&comparison->names, source);
	return totals->source ? 0 : -ENOMEM;
}

int pebs_comparison_add_run(struct pebs_comparison *comparison, unsigned int side,
			    struct pebs_stream *stream, const struct pebs_capture_stats *stats)
{
	struct pebs_histogram_totals run = { .size = sizeof(run) };
	struct pebs_histogram *histogram;
	int err;

	if (side > PEBS_SIDE_B)
		return pebs_fail(-EINVAL, "a comparison has no side %u", side);
	err = pebs_histogram_open(&histogram, stream, "sym,event", comparison->options.decoder);
	if (err)
		return err;
	do {
		err = pebs_histogram_read(histogram);
	} while (err > 0 && !comparison->stopped);
	if (comparison->stopped)
		err = pebs_fail(-EINTR, "interrupted");
	err = err ?: pebs_histogram_sort(histogram, &run);
	err = err ?: add_rows(comparison, side, stream, histogram, &run);
	pebs_histogram_close(histogram);
	return err ?: add_facts(comparison, &comparison->totals[side], stream, run.lost, stats);
}

int pebs_comparison_add(struct pebs_comparison *comparison, unsigned int side,
			struct pebs_stream *stream)
{
	return pebs_comparison_add_run(comparison, side, stream, NULL);
}

int pebs_comparison_totals(const struct pebs_comparison *comparison, unsigned int side,
			   struct pebs_comparison_totals *totals)
{
	if (side > PEBS_SIDE_B)
		return pebs_fail(-EINVAL, "a comparison has no side %u", side);
	return pebs_copy_out(totals, &comparison->totals[side], sizeof(*totals));
}

void pebs_comparison_close(struct pebs_comparison *comparison)
{
	if (!comparison)
		return;
	pebs_hash_clear(&comparison->by_name, free);
	pebs_strings_clear(&comparison->names);
	free(comparison->symbols.at);
	free(comparison);
}
