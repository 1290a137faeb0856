// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The frame of the page, and the order of its sections. */
#include <limits.h>
#include <stdlib.h>

#include "compare/comparison.h"
#include "html/page.h"

#define MAX_PAGE_BYTES 4900000

/* Makes a string of files in this folder. mk/html.mk tells make of the dependency. */
#define PART(file) ".incbin \"user/lib/html/" file "\"\n"
#define EMBED(symbol, parts)                                        \
	asm(".pushsection .rodata\n"                                \
	    ".globl " #symbol "\n"                                  \
	    ".hidden " #symbol "\n" #symbol ":\n" parts ".byte 0\n" \
	    ".popsection");                                         \
	extern const char symbol[] /* NOLINT(bugprone-macro-parentheses) */

EMBED(pebs_html_style, PART("page.css"));
EMBED(pebs_html_script,
      PART("slices.js") PART("table.js") PART("flame.js") PART("zoom.js") PART("page.js"));

/* From the most to the least. Functions are given up last, so that a search finds them all. */
static const struct pebs_detail details[] = {
	/* frame_percent, slices, name_bytes, functions, rows, events, bands */
	{ 0.001, 256, 2048, UINT_MAX, 2000, UINT_MAX, 24 },
	{ 0.005, 128, 1024, UINT_MAX, 2000, UINT_MAX, 16 },
	{ 0.02, 64, 512, UINT_MAX, 1000, UINT_MAX, 12 },
	{ 0.05, 32, 256, UINT_MAX, 1000, UINT_MAX, 8 },
	{ 0.1, 16, 120, UINT_MAX, 500, UINT_MAX, 8 },
	{ 0.1, 16, 120, 40000, 500, UINT_MAX, 8 },
	{ 0.1, 16, 120, 20000, 500, UINT_MAX, 8 },
	{ 0.5, 16, 120, 5000, 200, 512, 4 },
	{ 100, 8, 80, 500, 20, 16, 1 },
};

/* What a page is made of. */
struct contents {
	const struct pebs_html *html[2]; /* the second may be NULL */
	struct pebs_comparison *comparison;
	struct pebs_verdict verdict;
};

typedef int section_writer(const struct pebs_view *view);

/* The policy has the browser refuse any request that the page might make. */
static const char head[] =
	"<!DOCTYPE html>\n"
	"<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<link rel=\"icon\" href=\"data:,\">\n";

/* Only the script makes these work, so it is the script that shows them. */
static const char controls[] =
	"<nav hidden>\n"
	"<input type=\"search\" placeholder=\"Search functions and files\" "
	"aria-label=\"Search functions and files\">\n"
	"<form hidden><label>From <input name=\"from\" type=\"number\" step=\"any\"></label> "
	"<label>to <input name=\"to\" type=\"number\" step=\"any\"> s</label> "
	"<button type=\"reset\">Zoom out</button></form>\n</nav>\n";

static void write_title(FILE *out, const struct contents *contents)
{
	pebs_html_sentence(out, contents->html[0]->title);
	if (!contents->html[1])
		return;
	fputs(" against ", out);
	pebs_html_sentence(out, contents->html[1]->title);
}

static int write_one(const struct pebs_view *view)
{
	static section_writer *const sections[] = {
		pebs_html_warnings, pebs_html_facts,	pebs_html_timeline,
		pebs_html_profiles, pebs_html_heat_map, pebs_html_latencies,
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections) && !err; i++)
		err = sections[i](view);
	return err;
}

static int write_both(const struct pebs_view *views, section_writer *section)
{
	return section(&views[0]) ?: section(&views[1]);
}

static int write_pair(struct pebs_view *views, const struct contents *contents)
{
	const struct pebs_view neither = views[0];
	int err;

	views[0].side = "A";
	views[1].side = "B";
	err = write_both(views, pebs_html_warnings);
	pebs_html_verdict(&neither, contents->comparison, &contents->verdict);
	fputs("<div class=\"pair\">\n", neither.out);
	err = err ?: write_both(views, pebs_html_facts);
	fputs("</div>\n", neither.out);
	err = err ?: write_both(views, pebs_html_timeline);
	err = err ?: write_both(views, pebs_html_heat_map);
	return err ?: write_both(views, pebs_html_latencies);
}

static int write_page(FILE *out, const struct contents *contents, const struct pebs_detail *detail)
{
	struct pebs_view views[2];
	int err;

	for (int i = 0; i < (contents->html[1] ? 2 : 1); i++) {
		views[i] = (struct pebs_view){ out, detail, contents->html[i], .side = "" };
		pebs_html_time_axes(&views[i]);
	}
	fprintf(out, "%s<title>", head);
	write_title(out, contents);
	fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", pebs_html_style);
	write_title(out, contents);
	fprintf(out, "</h1>\n%s", controls);
	err = contents->html[1] ? write_pair(views, contents) : write_one(views);
	fprintf(out, "<footer>simple-pebs %s</footer>\n<script>\n%s</script>\n</body>\n</html>\n",
		pebs_version(), pebs_html_script);
	return err;
}

/* Gives the length of the page, 0 if it does not fit in @page, or an error. */
static long try_page(char *page, const struct contents *contents, const struct pebs_detail *detail)
{
	FILE *out = fmemopen(page, MAX_PAGE_BYTES, "w");
	long result;

	if (!out)
		return pebs_no_memory();
	result = write_page(out, contents, detail);
	if (!result && !fflush(out) && !ferror(out) && ftell(out) < MAX_PAGE_BYTES)
		result = ftell(out);
	fclose(out);
	return result;
}

static int judge(struct contents *contents)
{
	int err = pebs_comparison_open(&contents->comparison, NULL);

	for (unsigned int side = 0; side < 2 && !err; side++) {
		const struct pebs_html *html = contents->html[side];

		err = pebs_comparison_add_rows(contents->comparison, side,
					       &html->profiles[PEBS_BY_SYMBOL].rows, html->decoder);
	}
	return err ?: pebs_comparison_judge(contents->comparison, &contents->verdict);
}

int pebs_html_write(const struct pebs_html *html, const struct pebs_html *other, FILE *out)
{
	struct contents contents = { { html, other }, .verdict.size = sizeof(contents.verdict) };
	char *page = malloc(MAX_PAGE_BYTES);
	long result;

	if (!page)
		return pebs_no_memory();
	result = other ? judge(&contents) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(details) && !result; i++)
		result = try_page(page, &contents, &details[i]);
	if (result > 0)
		fwrite(page, 1, result, out);
	else if (!result)
		result =
			pebs_fail(-E2BIG, "the page does not fit in 5 MB; narrow it with a filter");
	pebs_comparison_close(contents.comparison);
	free(page);
	return (int)MIN(result, 0);
}
