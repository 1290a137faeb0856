// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The section on the capture itself: its totals, its losses and where it was made. */
#include <stdlib.h>
#include <string.h>

#include "html/page.h"

#define MAX_FACTS 40

/* Any other fact is shown as it stands. */
static const struct known_fact {
	const char *key;
	const char *label; /* NULL: it is among the totals */
	bool warns;
} known_facts[] = {
	{ "samples", NULL, false },
	{ "lost", NULL, false },
	{ "duration_ns", NULL, false },
	{ "interrupts", NULL, false },
	{ "cpus", "CPUs sampled", false },
	{ "cpus_online", "CPUs online", false },
	{ "cpus_possible", "CPUs possible", false },
	{ "source_reason", "chosen as", false },
	{ "lost_ring_full", "lost: ring full", true },
	{ "lost_ambiguous", "lost: ambiguous", true },
	{ "lost_malformed", "lost: malformed", true },
	{ "lost_maps", "lost maps", true },
	{ "map_gaps", "gaps in maps", true },
	{ "buffer_full", "buffer overruns", true },
	{ "missed", "missed in those", true },
	{ "throttles", "throttles", true },
	{ "throttled_ns", "throttled for", true },
	{ "paused_ns", "paused for", false },
};

static bool number_fact(const struct pebs_html *html, const char *key, uint64_t *number)
{
	const char *text = pebs_stream_fact(html->stream, key);

	if (!text || !*text || text[strspn(text, "0123456789")])
		return false;
	*number = strtoull(text, NULL, 10);
	return true;
}

static void write_total(FILE *out, const char *label, uint64_t count)
{
	fprintf(out, "<div><dt>%s</dt><dd>", label);
	pebs_html_count(out, count);
	fputs("</dd></div>\n", out);
}

static void write_duration(FILE *out, const struct pebs_html *html)
{
	uint64_t ns = html->cpus.time.high - html->cpus.time.low;

	number_fact(html, "duration_ns", &ns);
	if (!ns)
		return;
	fputs("<div><dt>Duration</dt><dd>", out);
	pebs_html_duration(out, (double)ns);
	fputs("</dd></div>\n", out);
}

/* Bare addresses without their FILE.meta tell neither their event nor their losses. */
static bool is_described(const struct pebs_stream *stream)
{
	return strcmp(pebs_stream_event_name(stream, 0) ?: "", "unknown") != 0;
}

static void write_lost(FILE *out, const struct pebs_html *html, uint64_t lost)
{
	bool is_known = is_described(html->stream) && !html->stream->incomplete;

	fprintf(out, "<div class=\"%s\"><dt>Lost</dt><dd>",
		lost || html->stream->incomplete ? "warning" : "");
	if (!is_known)
		fputs(lost ? "at least " : "unknown", out);
	if (is_known || lost)
		pebs_html_count(out, lost);
	fputs("</dd></div>\n", out);
}

/* What makes the shares or the names less than certain. */
static void write_caveats(FILE *out, const struct pebs_html *html, uint64_t lost)
{
	double kept = (double)html->samples + (double)html->decoder->left_out;
	uint64_t lost_maps = 0, map_gaps = 0, throttles = 0;

	number_fact(html, "lost_maps", &lost_maps);
	number_fact(html, "map_gaps", &map_gaps);
	number_fact(html, "throttles", &throttles);
	if (html->stream->incomplete)
		fputs("<p class=\"warning\">The recording is incomplete. The shares are of "
		      "the part that could be read, and may be far from the whole run's.</p>\n",
		      out);
	if (lost)
		fprintf(out,
			"<p class=\"warning\">%.3g%% of the samples were lost, "
			"so the shares may be off.</p>\n",
			100 * (double)lost / ((double)lost + kept));
	if (throttles || html->gaps.pauses) {
		fputs("<p class=\"warning\">Sampling paused ", out);
		pebs_html_counted(out, MAX(throttles, html->gaps.pauses), "time");
		fputs(", so some code may be under-counted.</p>\n", out);
	}
	if (lost_maps || map_gaps)
		fputs("<p class=\"warning\">Records of maps or tasks are missing, "
		      "so some names may be wrong.</p>\n",
		      out);
	if (!html->samples)
		fprintf(out, "<p class=\"warning\">%s.</p>\n",
			kept > 0 ? "No sample passes the filters" : "The recording has no samples");
}

static void write_totals(FILE *out, const struct pebs_html *html)
{
	uint64_t lost = 0, interrupts;

	number_fact(html, "lost", &lost);
	lost = MAX(lost, pebs_decoder_lost(html->decoder));
	fputs("<dl class=\"totals\">\n", out);
	write_total(out, "Samples", html->samples);
	write_lost(out, html, lost);
	write_duration(out, html);
	if (number_fact(html, "interrupts", &interrupts))
		write_total(out, "Interrupts", interrupts);
	fputs("</dl>\n", out);
	write_caveats(out, html, lost);
}

static void write_filters(FILE *out, const struct pebs_html *html)
{
	const struct pebs_decoder_options *options = &html->options;
	const char *const filters[][2] = {
		{ "comms", options->comms }, { "pid", options->pids },
		{ "tid", options->tids },    { "cpu", options->cpus },
		{ "dsos", options->dsos },   { "symbols", options->symbols },
		{ "time", options->times },  { "event", options->events },
	};

	if (!html->decoder->filter.is_set)
		return;
	fputs("<p class=\"filters\">Only the samples of", out);
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (!filters[i][1])
			continue;
		fprintf(out, " <code>--%s ", filters[i][0]);
		pebs_html_sentence(out, filters[i][1]);
		fputs("</code>", out);
	}
	fputs(" count here, and shares are of those. The recording has ", out);
	pebs_html_counted(out, html->samples + html->decoder->left_out, "sample");
	fputs(".</p>\n", out);
}

bool pebs_html_lists_event(const struct pebs_html *html, unsigned int event)
{
	const struct perf_event_attr *attr = pebs_stream_event_attr(html->stream, event);

	if (pebs_html_event_sum(html, event).samples)
		return true;
	return !html->options.events &&
	       !(attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY);
}

void pebs_html_event_name(const struct pebs_view *view, unsigned int event)
{
	const struct pebs_stream *stream = view->html->stream;
	const char *name = is_described(stream) ? pebs_stream_event_name(stream, event) : NULL;

	pebs_html_name(view, name ?: "unknown event");
}

static void write_event(const struct pebs_view *view, unsigned int event)
{
	const struct perf_event_attr *attr = pebs_stream_event_attr(view->html->stream, event);
	FILE *out = view->out;

	fputs("<div><dt>event</dt><dd><a", out);
	if (!*view->side)
		fprintf(out, " href=\"#event-%u\"", event);
	fputc('>', out);
	pebs_html_event_name(view, event);
	fputs("</a>: ", out);
	pebs_html_counted(out, pebs_html_event_sum(view->html, event).samples, "sample");
	if (attr->sample_period && is_described(view->html->stream)) {
		fputs(attr->freq ? ", " : ", period ", out);
		pebs_html_count(out, attr->sample_period);
		fputs(attr->freq ? " a second" : "", out);
	}
	fputs("</dd></div>\n", out);
}

static const struct known_fact *find_known(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_facts); i++)
		if (!strcmp(key, known_facts[i].key))
			return &known_facts[i];
	return NULL;
}

static void write_fact(FILE *out, const struct pebs_html *html, const char *key)
{
	const struct known_fact *known = find_known(key);
	const char *text = pebs_stream_fact(html->stream, key);
	uint64_t number;

	if (!*text || (known && !known->label))
		return;
	fputs(known && known->warns && strcmp(text, "0") != 0 ? "<div class=\"warning\"><dt>" :
								"<div><dt>",
	      out);
	pebs_html_sentence(out, known ? known->label : key);
	fputs("</dt><dd>", out);
	if (!known || !number_fact(html, key, &number))
		pebs_html_sentence(out, text);
	else if (strstr(key, "_ns"))
		pebs_html_duration(out, (double)number);
	else
		pebs_html_count(out, number);
	fputs("</dd></div>\n", out);
}

static void write_more_facts(FILE *out, const struct pebs_html *html)
{
	fputs("<details><summary>Machine, command and settings</summary><dl class=\"facts\">\n",
	      out);
	for (unsigned int i = 0; i < MAX_FACTS && pebs_stream_fact_key(html->stream, i); i++)
		write_fact(out, html, pebs_stream_fact_key(html->stream, i));
	fputs("</dl></details>\n", out);
}

int pebs_html_facts(const struct pebs_view *view)
{
	const struct pebs_html *html = view->html;
	FILE *out = view->out;

	pebs_html_section(view, "capture", "Capture");
	write_totals(out, html);
	write_filters(out, html);
	fputs("<dl class=\"facts events\">\n", out);
	if (*view->side) {
		fputs("<div><dt>file</dt><dd>", out);
		pebs_html_sentence(out, html->title);
		fputs("</dd></div>\n", out);
	}
	for (unsigned int i = 0, listed = 0; i < pebs_stream_events(html->stream); i++)
		if (pebs_html_lists_event(html, i) && listed++ < view->detail->events)
			write_event(view, i);
	fputs("</dl>\n", out);
	if (pebs_stream_fact_key(html->stream, 0))
		write_more_facts(out, html);
	fputs("</section>\n", out);
	return 0;
}
