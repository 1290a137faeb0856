// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a recording once, and keeps the little that its page shows. */
#include <stdlib.h>

#include "base/abi.h"
#include "compare/comparison.h"
#include "html/page.h"
#include "symbol/stack.h"

#define MAX_CPU_ROWS 512

/* In a table this large, a new address without a symbol no longer gets a row of its own. */
#define MAX_ROWS   100000
#define MAX_FRAMES 400000

static int init_rows(struct pebs_rows *rows, const char *keys)
{
	rows->keeps_memory = true;
	rows->max_unnamed = MAX_ROWS;
	return pebs_keys_parse(&rows->keys, keys);
}

/* A CPU that lost all its samples still gets a lane, and a pause at the end its time. */
static int count_gap(void *context, const struct pebs_gap *gap)
{
	struct pebs_html *html = context;
	bool has_cpu = gap->cpu != PEBS_UNKNOWN_CPU;
	uint64_t cpu = has_cpu ? gap->cpu : html->cpus.value.low;
	int err = pebs_gaps_add(&html->gaps, gap);

	if (err || !gap->start || html->options.cpus || html->options.times)
		return err;
	html->knows_cpus |= has_cpu;
	err = pebs_grid_cover(&html->cpus, gap->start, cpu);
	return err ?: pebs_grid_cover(&html->cpus, MAX(gap->start, gap->end), cpu);
}

static int init(struct pebs_html *html)
{
	static const char *const keys[PEBS_NR_PROFILES] = {
		[PEBS_BY_SYMBOL] = PEBS_COMPARISON_KEYS ",dso",
		[PEBS_BY_LIBRARY] = "dso,event",
		[PEBS_BY_COMMAND] = "comm,event",
	};
	int err = pebs_grid_init(&html->cpus, MAX_CPU_ROWS, 0);

	for (int kind = 0; kind < PEBS_NR_PROFILES && !err; kind++)
		err = init_rows(&html->profiles[kind].rows, keys[kind]);
	err = err ?: init_rows(&html->levels, "level");
	err = err ?: pebs_decoder_open(&html->decoder, html->stream, &html->options);
	if (err)
		return err;
	html->stacks.max_nodes = MAX_FRAMES;
	html->decoder->queue.losses.on_gap = count_gap;
	html->decoder->queue.losses.context = html;
	return 0;
}

int pebs_html_open(struct pebs_html **result, struct pebs_stream *stream, const char *title,
		   const struct pebs_decoder_options *options)
{
	struct pebs_html *html = calloc(1, sizeof(*html));
	int err;

	*result = NULL;
	if (!html)
		return pebs_no_memory();
	html->title = title;
	html->stream = stream;
	err = pebs_copy_in(&html->options, sizeof(html->options), options);
	html->options.size = sizeof(html->options);
	html->options.flags |= PEBS_DECODE_UNORDERED;
	err = err ?: init(html);
	if (err) {
		pebs_html_close(html);
		return err;
	}
	*result = html;
	return 0;
}

static int count_in_time(struct pebs_html *html, const struct pebs_sample *sample)
{
	bool has_cpu = (sample->fields & PERF_SAMPLE_CPU) && sample->cpu != PEBS_UNKNOWN_CPU;

	if (!(sample->fields & PERF_SAMPLE_TIME))
		return 0;
	html->knows_cpus |= has_cpu;
	html->repeated_times += sample->time == html->last_time;
	html->last_time = sample->time;
	return pebs_grid_add(&html->cpus, sample->time, has_cpu ? sample->cpu : 0);
}

/* @row is what counting the sample gave: an index, or an error. */
static int count_in_slices(const struct pebs_html *html, struct pebs_slices *slices, int row,
			   const struct pebs_sample *sample)
{
	if (row < 0)
		return row;
	return pebs_slices_add(slices, row, sample->fields & PERF_SAMPLE_TIME ? sample->time : 0,
			       sample->period, html->cpus.time.shift);
}

static int count_sample(void *context, const struct pebs_named_sample *named)
{
	const struct pebs_sample *sample = named->sample;
	struct pebs_html *html = context;
	int err = count_in_time(html, sample);

	html->samples++;
	html->nr_sampled_events += !pebs_html_event_sum(html, sample->event).samples;
	err = err ?: count_in_slices(html, &html->event_slices, (int)sample->event, sample);
	for (int kind = 0; kind < PEBS_NR_PROFILES && !err; kind++) {
		struct pebs_profile *profile = &html->profiles[kind];

		err = count_in_slices(html, &profile->slices, pebs_rows_add(&profile->rows, named),
				      sample);
	}
	if (!err && named->stack &&
	    pebs_stack_is_in(pebs_stream_event_attr(html->stream, sample->event)))
		err = count_in_slices(html, &html->stack_slices,
				      pebs_tree_add(&html->stacks, named), sample);
	if (!err && sample->weight)
		err = pebs_rows_add(&html->levels, named);
	if (err >= 0 && sample->addr)
		err = pebs_regions_add(&html->regions, named);
	return MIN(err, 0);
}

/* A pipe may describe more events as it goes. */
static unsigned int uses_of(const struct pebs_stream *stream)
{
	unsigned int uses = PEBS_KEY_USES_SYMBOL | PEBS_KEY_USES_COMM;

	for (unsigned int i = 0; i < pebs_stream_events(stream); i++) {
		const struct perf_event_attr *attr = pebs_stream_event_attr(stream, i);

		if (pebs_stack_is_in(attr))
			uses |= PEBS_TREE_USES;
		if (attr->sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_TYPE))
			uses |= PEBS_REGION_USES;
	}
	return uses;
}

int pebs_html_read(struct pebs_html *html)
{
	int result = pebs_queue_fill(&html->decoder->queue);

	if (result <= 0)
		return result;
	return pebs_keys_each_sample(html->decoder, uses_of(html->stream), count_sample, html) ?: 1;
}

void pebs_html_close(struct pebs_html *html)
{
	if (!html)
		return;
	for (int kind = 0; kind < PEBS_NR_PROFILES; kind++) {
		pebs_rows_free(&html->profiles[kind].rows);
		pebs_slices_release(&html->profiles[kind].slices);
	}
	pebs_slices_release(&html->event_slices);
	pebs_slices_release(&html->stack_slices);
	pebs_tree_free(&html->stacks);
	pebs_rows_free(&html->levels);
	pebs_gaps_release(&html->gaps);
	pebs_regions_release(&html->regions);
	pebs_grid_release(&html->cpus);
	pebs_strings_clear(&html->warning_texts);
	free(html->warnings.at);
	pebs_decoder_close(html->decoder);
	free(html);
}
