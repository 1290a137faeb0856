// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps a recording's warnings, and puts them at the top of its page. */
#include "html/page.h"

#define MAX_WARNINGS 10000

int pebs_html_warn(struct pebs_html *html, const char *message)
{
	size_t known = html->warning_texts.table.count;

	if (html->warnings.count == MAX_WARNINGS) {
		html->unkept_warnings++;
		return 0;
	}
	message = pebs_intern(&html->warning_texts, message);
	if (!message || pebs_array_reserve(&html->warnings, html->warnings.count + 1))
		return -ENOMEM;
	if (html->warning_texts.table.count > known)
		html->warnings.at[html->warnings.count++] = message;
	return 0;
}

int pebs_html_warnings(const struct pebs_view *view)
{
	const struct pebs_html *html = view->html;
	size_t shown = MIN(html->warnings.count, view->detail->rows);
	size_t rest = html->warnings.count - shown + html->unkept_warnings;

	if (!shown)
		return 0;
	pebs_html_section(view, "warnings", "Warnings");
	fputs("<ul>\n", view->out);
	for (size_t i = 0; i < shown; i++) {
		fputs("<li>", view->out);
		pebs_html_sentence(view->out, html->warnings.at[i]);
		fputs("</li>\n", view->out);
	}
	if (rest)
		fprintf(view->out, "<li>%zu more do not fit on the page.</li>\n", rest);
	fputs("</ul>\n</section>\n", view->out);
	return 0;
}
