// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The section on the capture itself: its totals, its losses and where it was made. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "html/page.h"

#define MAX_FACTS  40
#define MAX_EVENTS 16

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

static void write_total(FILE *out, const char *class, const char *label, uint64_t count)
{
	fprintf(out, "<div class=\"%s\"><dt>%s</dt><dd>", class, label);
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

static void write_totals(FILE *out, const struct pebs_html *html)
{
	uint64_t lost = 0, interrupts;

	number_fact(html, "lost", &lost);
	lost = MAX(lost, pebs_decoder_lost(html->decoder));
	fputs("<dl class=\"totals\">\n", out);
	write_total(out, "samples", "Samples", html->samples);
	if (lost || is_described(html->stream))
		write_total(out, lost ? "lost warning" : "lost", "Lost", lost);
	else
		fputs("<div class=\"lost\"><dt>Lost</dt><dd>unknown</dd></div>\n", out);
	write_duration(out, html);
	if (number_fact(html, "interrupts", &interrupts))
		write_total(out, "interrupts", "Interrupts", interrupts);
	fputs("</dl>\n", out);
	if (lost)
		fprintf(out,
			"<p class=\"warning\">%.3g%% of the samples were lost, "
			"so the shares may be off.</p>\n",
			100 * (double)lost / ((double)lost + (double)html->samples));
}

static void write_events(FILE *out, const struct pebs_stream *stream)
{
	for (unsigned int i = 0; i < MIN(pebs_stream_events(stream), MAX_EVENTS); i++) {
		const struct perf_event_attr *attr = pebs_stream_event_attr(stream, i);

		/* This one only carries the maps. */
		if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
			continue;
		fputs("<div><dt>event</dt><dd>", out);
		pebs_html_name(out, pebs_stream_event_name(stream, i));
		if (attr->sample_period && is_described(stream)) {
			fputs(attr->freq ? ", " : ", period ", out);
			pebs_html_count(out, attr->sample_period);
			fputs(attr->freq ? " samples a second" : "", out);
		}
		fputs("</dd></div>\n", out);
	}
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
	pebs_html_name(out, known ? known->label : key);
	fputs("</dt><dd>", out);
	if (!known || !number_fact(html, key, &number))
		pebs_html_name(out, text);
	else if (strstr(key, "_ns"))
		pebs_html_duration(out, (double)number);
	else
		pebs_html_count(out, number);
	fputs("</dd></div>\n", out);
}

void pebs_html_facts(FILE *out, const struct pebs_html *html, const char *side)
{
	pebs_html_section(out, "capture", "Capture", side);
	write_totals(out, html);
	fputs("<dl class=\"facts\">\n", out);
	if (*side) {
		fputs("<div><dt>file</dt><dd>", out);
		pebs_html_name(out, html->title);
		fputs("</dd></div>\n", out);
	}
	write_events(out, html->stream);
	for (unsigned int i = 0; i < MAX_FACTS; i++) {
		const char *key = pebs_stream_fact_key(html->stream, i);

		if (key)
			write_fact(out, html, key);
	}
	fputs("</dl>\n</section>\n", out);
}
