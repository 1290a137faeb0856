// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a recording once, and keeps the little that its page shows. */
#include <stdlib.h>

#include "base/abi.h"
#include "base/util.h"
#include "compare/comparison.h"
#include "html/page.h"

#define MAX_CPU_ROWS 512

/* In a table this large, a new address without a symbol no longer gets a row of its own. */
#define MAX_ROWS 100000

#define USES (PEBS_KEY_USES_SYMBOL | PEBS_KEY_USES_COMM | PEBS_KEY_USES_MEMORY)

static int init_rows(struct pebs_rows *rows, const char *keys)
{
	rows->keeps_memory = true;
	rows->max_unnamed = MAX_ROWS;
	return pebs_keys_parse(&rows->keys, keys);
}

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
	options.flags |= PEBS_DECODE_UNORDERED;
	err = pebs_grid_init(&html->cpus, MAX_CPU_ROWS, 0);
	err = err ?: init_rows(&html->symbols, PEBS_COMPARISON_KEYS ",dso");
	err = err ?: init_rows(&html->commands, "comm,event");
	err = err ?: init_rows(&html->levels, "level");
	err = err ?: pebs_decoder_open(&html->decoder, stream, &options);
	if (err) {
		pebs_html_close(html);
		return err;
	}
	*result = html;
	return 0;
}

static int count_in_rows(struct pebs_html *html, const struct pebs_named_sample *named)
{
	int result = pebs_rows_add(&html->symbols, named);

	if (result >= 0)
		result = pebs_rows_add(&html->commands, named);
	if (result >= 0 && named->sample->weight)
		result = pebs_rows_add(&html->levels, named);
	return MIN(result, 0);
}

static int count_sample(void *context, const struct pebs_named_sample *named)
{
	const struct pebs_sample *sample = named->sample;
	struct pebs_html *html = context;
	int err = count_in_rows(html, named);

	html->samples++;
	if (err || !(sample->fields & PERF_SAMPLE_TIME))
		return err;
	html->knows_cpus |= sample->fields & PERF_SAMPLE_CPU;
	html->repeated_times += sample->time == html->last_time;
	html->last_time = sample->time;
	err = pebs_grid_add(&html->cpus, sample->time, sample->cpu);
	if (!err && sample->addr)
		err = pebs_regions_add(&html->regions, sample, &named->names);
	return err;
}

int pebs_html_read(struct pebs_html *html)
{
	int result = pebs_queue_fill(&html->decoder->queue);

	if (result <= 0)
		return result;
	return pebs_keys_each_sample(html->decoder, USES, count_sample, html) ?: 1;
}

void pebs_html_close(struct pebs_html *html)
{
	if (!html)
		return;
	pebs_rows_free(&html->symbols);
	pebs_rows_free(&html->commands);
	pebs_rows_free(&html->levels);
	pebs_regions_release(&html->regions);
	pebs_grid_release(&html->cpus);
	pebs_decoder_close(html->decoder);
	free(html);
}
