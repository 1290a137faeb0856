// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gathers the profiles of two sides by function. */
#include <stdarg.h>
#include <stdlib.h>

#include "base/abi.h"
#include "compare/comparison.h"
#include "report/histogram.h"

#define DEFAULT_TOLERANCE 1.0
#define UNKNOWN		  (-1)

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

int pebs_comparison_warn(struct pebs_comparison *comparison, const char *format, ...)
{
	const char **kept = pebs_array_add(&comparison->warnings);
	char text[512];
	va_list args;

	if (!kept)
		return -ENOMEM;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pebs_warn("%s", text);
	*kept = pebs_intern(&comparison->names, text);
	return *kept ? 0 : -ENOMEM;
}

static void add_known(int64_t *sum, int64_t value)
{
	if (*sum < 0 || value < 0 || __builtin_add_overflow(*sum, value, sum))
		*sum = UNKNOWN;
}

/* The summed period, where the recording knows its periods. */
static int64_t events_behind(const struct perf_event_attr *attr, const struct pebs_sum *sum)
{
	if (!(attr->sample_type & PERF_SAMPLE_PERIOD) && (attr->freq || !attr->sample_period))
		return UNKNOWN;
	return sum->period <= INT64_MAX ? (int64_t)sum->period : UNKNOWN;
}

/* Says which function of its name @entry counts. */
static int locate(struct pebs_comparison *comparison, struct pebs_run_count *count,
		  const struct pebs_row_entry *entry, const struct pebs_dsos *dsos)
{
	struct pebs_hash *builds = &comparison->builds[count->side];
	char build[PEBS_DSO_BUILD_TEXT];
	uint64_t hash;

	/* An address is its own name, and a JIT compiler puts one function in many places. */
	if (!entry->cell[0].name || !entry->cell[0].within ||
	    entry->origin.dso->key.kind == PEBS_DSO_JIT)
		return 0;
	count->start = entry->cell[0].number;
	count->file = count->dso;
	if (!pebs_dso_spell_build(build, dsos, entry->origin.dso))
		return 0;
	count->build = pebs_intern(&comparison->names, build);
	if (!count->build)
		return -ENOMEM;
	hash = pebs_hash_number((uintptr_t)count->build);
	return pebs_hash_find(builds, hash, NULL, NULL) ? 0 : pebs_hash_add(builds, hash, builds);
}

static int add_row(struct pebs_comparison *comparison, struct pebs_run_count count,
		   const struct pebs_rows *rows, const struct pebs_row_entry *entry,
		   const struct pebs_decoder *decoder)
{
	char text[PEBS_CELL_TEXT];
	const char *name = pebs_keys_spell(text, rows->keys.at[0], entry->cell, decoder->stream);
	int err;

	count.name = pebs_intern(&comparison->names, name);
	count.dso = pebs_intern(&comparison->names, entry->origin.dso->name);
	count.sum = entry->sum;
	count.run_period = comparison->events.at[count.event].run_period;
	if (!count.name || !count.dso)
		return -ENOMEM;
	err = locate(comparison, &count, entry, &decoder->machine.dsos);
	err = err ?: pebs_array_reserve(&comparison->counts, comparison->counts.count + 1);
	if (!err)
		comparison->counts.at[comparison->counts.count++] = count;
	return err;
}

/* Counts a run's samples of one event. Gives the event's index in the comparison, or an error. */
static int add_event(struct pebs_comparison *comparison, unsigned int side, const char *name,
		     const struct pebs_sum *sum)
{
	struct pebs_comparison_totals *totals = &comparison->totals[side];
	struct pebs_compared_event *event;
	size_t index = 0;

	name = pebs_intern(&comparison->names, name);
	while (index < comparison->events.count && comparison->events.at[index].name != name)
		index++;
	if (!name || (index == comparison->events.count && !pebs_array_add(&comparison->events)))
		return -ENOMEM;
	event = &comparison->events.at[index];
	event->name = name;
	event->run_period += sum->period;
	pebs_sum_merge(&event->side[side], sum);

	if (totals->event && totals->event != name) {
		comparison->by_event = true;
		name = "several";
	}
	totals->event = name;
	add_known(&totals->samples, (int64_t)sum->samples);
	return (int)index;
}

int pebs_comparison_add_rows(struct pebs_comparison *comparison, unsigned int side,
			     const struct pebs_rows *rows, const struct pebs_decoder *decoder)
{
	struct pebs_comparison_totals *totals = &comparison->totals[side];
	struct pebs_run_count run = { .side = side, .run = totals->runs++ };
	const struct pebs_stream *stream = decoder->stream;
	int indexes[PEBS_STREAM_MAX_EVENTS], err = 0;

	comparison->symbols.count = 0;
	comparison->is_filtered |= decoder->left_out > 0;
	for (size_t i = 0; i < comparison->events.count; i++)
		comparison->events.at[i].run_period = 0;
	for (unsigned int i = 0; i < pebs_stream_events(stream); i++) {
		struct pebs_sum sum = pebs_rows_event_sum(rows, i);

		if (!sum.samples)
			continue;
		indexes[i] = add_event(comparison, side, pebs_stream_event_name(stream, i), &sum);
		if (indexes[i] < 0)
			return indexes[i];
		add_known(&totals->events, events_behind(pebs_stream_event_attr(stream, i), &sum));
	}
	for (size_t i = 0; i < rows->count && !err; i++) {
		struct pebs_row_entry entry;

		pebs_rows_get(rows, i, &entry);
		run.event = indexes[entry.origin.event];
		err = add_row(comparison, run, rows, &entry, decoder);
	}
	return err;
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
	struct pebs_histogram *histogram;
	uint64_t lost;
	int err;

	if (side > PEBS_SIDE_B)
		return pebs_fail(-EINVAL, "a comparison has no side %u", side);
	err = pebs_histogram_open(&histogram, stream, PEBS_COMPARISON_KEYS,
				  comparison->options.decoder);
	if (err)
		return err;
	do {
		err = pebs_histogram_read(histogram);
	} while (err > 0 && !comparison->stopped);
	if (comparison->stopped)
		err = pebs_fail(-EINTR, "interrupted");
	err = err   ?:
		      pebs_comparison_add_rows(comparison, side, &histogram->rows,
					       histogram->decoder);
	lost = pebs_decoder_lost(histogram->decoder);
	pebs_histogram_close(histogram);
	return err ?: add_facts(comparison, &comparison->totals[side], stream, lost, stats);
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
	pebs_hash_clear(&comparison->builds[PEBS_SIDE_A], NULL);
	pebs_hash_clear(&comparison->builds[PEBS_SIDE_B], NULL);
	free(comparison->counts.at);
	pebs_strings_clear(&comparison->names);
	free(comparison->events.at);
	free(comparison->warnings.at);
	free(comparison->symbols.at);
	free(comparison);
}
