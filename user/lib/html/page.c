// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The frame of the page, and the order of its sections. */
#include "base/util.h"
#include "html/page.h"

/* Makes a string of a file in this folder. mk/html.mk tells make of the dependency. */
#define EMBED(symbol, file)                        \
	asm(".pushsection .rodata\n"               \
	    ".globl " #symbol "\n"                 \
	    ".hidden " #symbol "\n" #symbol ":\n"  \
	    ".incbin \"user/lib/html/" file "\"\n" \
	    ".byte 0\n"                            \
	    ".popsection");                        \
	extern const char symbol[] /* NOLINT(bugprone-macro-parentheses) */

EMBED(pebs_html_style, "page.css");
EMBED(pebs_html_script, "page.js");

/* The policy has the browser refuse any request that the page might make. */
static const char head[] =
	"<!DOCTYPE html>\n"
	"<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<link rel=\"icon\" href=\"data:,\">\n";

static void write_title(FILE *out, const struct pebs_html *a, const struct pebs_html *b)
{
	pebs_html_name(out, a->title);
	if (!b)
		return;
	fputs(" against ", out);
	pebs_html_name(out, b->title);
}

static void begin_page(FILE *out, const struct pebs_html *a, const struct pebs_html *b)
{
	fprintf(out, "%s<title>", head);
	write_title(out, a, b);
	fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", pebs_html_style);
	write_title(out, a, b);
	fputs("</h1>\n", out);
}

static void end_page(FILE *out)
{
	fprintf(out, "<footer>simple-pebs %s</footer>\n<script>\n%s</script>\n</body>\n</html>\n",
		pebs_version(), pebs_html_script);
}

static int write_summary(FILE *out, const struct pebs_html *a, const struct pebs_html *b)
{
	int err;

	if (!b) {
		pebs_html_facts(out, a, "");
		return pebs_html_symbols(out, a);
	}
	err = pebs_html_verdict(out, a, b);
	if (err)
		return err;
	fputs("<div class=\"pair\">\n", out);
	pebs_html_facts(out, a, "A");
	pebs_html_facts(out, b, "B");
	fputs("</div>\n", out);
	return 0;
}

int pebs_html_write(const struct pebs_html *html, const struct pebs_html *other, FILE *out)
{
	static int (*const charts[])(FILE *, const struct pebs_html *, const char *) = {
		pebs_html_timeline,
		pebs_html_heat_map,
		pebs_html_latencies,
	};
	int err;

	begin_page(out, html, other);
	err = write_summary(out, html, other);
	for (size_t i = 0; i < ARRAY_SIZE(charts) && !err; i++) {
		err = charts[i](out, html, other ? "A" : "");
		if (!err && other)
			err = charts[i](out, other, "B");
	}
	if (!err)
		end_page(out);
	return err;
}
