// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a recording once, and keeps the little that its page shows. */
#include <math.h>
#include <stdlib.h>

#include "base/abi.h"
#include "base/util.h"
#include "html/page.h"

#define MAX_CPU_ROWS	 512
#define SAMPLES_PER_READ 65536

/* In a table this large, a new address without a symbol no longer gets a row of its own. */
#define MAX_ROWS 100000
static const char other_addresses[] = "[other addresses]";

int pebs_html_open(struct pebs_html **result, struct pebs_stream *stream, const char *title,
		   const struct pebs_decoder_options *their_options)
{
	struct pebs_decoder_options options;
	struct pebs_html *html;
	int err = pebs_copy_in(&options, sizeof(options), their_options);

	*result = NULL;
	if (err)
		return err;
	html = calloc(1, sizeof(*html));
	if (!html)
		return pebs_no_memory();
	html->title = title;
	html->stream = stream;
	options.size = sizeof(options);
	options.flags |= PEBS_DECODE_DATA | PEBS_DECODE_UNORDERED;
	err = pebs_grid_init(&html->cpus, MAX_CPU_ROWS, 0);
	err = err ?: pebs_decoder_open(&html->decoder, stream, &options);
	if (err) {
		pebs_html_close(html);
		return err;
	}
	*result = html;
	return 0;
}

static uint64_t hash_of(const struct pebs_html_row *row)
{
	uint64_t label = (uintptr_t)row->label.name + row->label.number;

	return pebs_hash_number(pebs_hash_number(label) + (uintptr_t)row->dso);
}

static bool same_row(const void *item, const void *key)
{
	const struct pebs_html_row *a = item, *b = key;

	return a->label.name == b->label.name && a->label.number == b->label.number &&
	       a->dso == b->dso;
}

static int count_in_row(struct pebs_hash *table, struct pebs_html_row key, uint64_t latency)
{
	struct pebs_html_row *row = pebs_hash_find(table, hash_of(&key), same_row, &key);

	if (!row && !key.label.name && table->count >= MAX_ROWS) {
		key.label = (struct pebs_cell){ .name = other_addresses };
		row = pebs_hash_find(table, hash_of(&key), same_row, &key);
	}
	if (!row) {
		row = malloc(sizeof(*row));
		if (!row || pebs_hash_add(table, hash_of(&key), row)) {
			free(row);
			return pebs_no_memory();
		}
		*row = key;
	}
	row->samples++;
	row->weighed += latency != 0;
	row->total_latency += (double)latency;
	return 0;
}

static struct pebs_html_row symbol_row(const struct pebs_sample *sample,
				       const struct pebs_names *names)
{
	struct pebs_html_row row = { .label.name = names->symbol, .dso = names->dso };

	if (!names->symbol) {
		row.label.within = names->file_offset != sample->ip ? names->dso : NULL;
		row.label.number = names->file_offset;
	}
	return row;
}

static int count_names(struct pebs_html *html, const struct pebs_sample *sample,
		       const struct pebs_names *names)
{
	struct pebs_html_row command = { .label.name = names->comm };
	struct pebs_html_event *event = html->events;

	while (event < html->events + html->nr_events && event->index != sample->event)
		event++;
	if (event == html->events + PEBS_HTML_MAX_EVENTS)
		return 0;
	if (!event->samples++) {
		event->index = sample->event;
		html->nr_events++;
	}
	event->weighed += sample->weight != 0;
	return count_in_row(&event->symbols, symbol_row(sample, names), sample->weight) ?:
		       count_in_row(&event->commands, command, sample->weight);
}

static int count_latency(struct pebs_html *html, const char *name, uint64_t latency)
{
	unsigned int step = PEBS_HTML_STEPS_PER_DOUBLING * log2((double)latency);
	struct pebs_html_level *level = html->levels;

	while (level < html->levels + html->nr_levels && level->name != name)
		level++;
	if (level == html->levels + PEBS_HTML_MAX_LEVELS)
		return 0;
	if (level == html->levels + html->nr_levels) {
		level->name = name;
		html->nr_levels++;
	}
	level->steps[MIN(step, PEBS_HTML_LATENCY_STEPS - 1)]++;
	return pebs_latency_add(&level->latency, latency);
}

static int count_sample(struct pebs_html *html, const struct pebs_sample *sample,
			const struct pebs_names *names)
{
	int err = count_names(html, sample, names);

	html->samples++;
	if (!err && sample->weight)
		err = count_latency(html, names->level, sample->weight);
	if (err || !(sample->fields & PERF_SAMPLE_TIME))
		return err;
	html->knows_cpus |= sample->fields & PERF_SAMPLE_CPU;
	html->repeated_times += sample->time == html->last_time;
	html->last_time = sample->time;
	err = pebs_grid_add(&html->cpus, sample->time, sample->cpu);
	if (!err && sample->addr)
		err = pebs_regions_add(&html->regions, sample, names);
	return err;
}

int pebs_html_read(struct pebs_html *html)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_names names = { .size = sizeof(names) };

	for (unsigned int i = 0; i < SAMPLES_PER_READ; i++) {
		int result = pebs_decoder_next(html->decoder, &sample, &names);

		if (result <= 0)
			return result;
		result = count_sample(html, &sample, &names);
		if (result)
			return result;
	}
	return 1;
}

void pebs_html_close(struct pebs_html *html)
{
	if (!html)
		return;
	for (unsigned int i = 0; i < html->nr_events; i++) {
		pebs_hash_clear(&html->events[i].symbols, free);
		pebs_hash_clear(&html->events[i].commands, free);
	}
	for (unsigned int i = 0; i < html->nr_levels; i++)
		free(html->levels[i].latency.buckets.at);
	pebs_regions_release(&html->regions);
	pebs_grid_release(&html->cpus);
	pebs_decoder_close(html->decoder);
	free(html);
}
