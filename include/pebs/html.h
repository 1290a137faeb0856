/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Recordings as one self-contained web page. Part of <pebs.h>. */
#ifndef PEBS_HTML_H
#define PEBS_HTML_H

/* What a page shows of one recording. Its memory does not grow with the samples. */
struct pebs_html;

/* Starts on @stream, which must outlive the object, as must @title. @options may be NULL. */
int pebs_html_open(struct pebs_html **html, struct pebs_stream *stream, const char *title,
		   const struct pebs_decoder_options *options);

/* Adds a warning to the page, as from the handler of pebs_on_warning(). A repeat is passed over. */
int pebs_html_warn(struct pebs_html *html, const char *message);

/* Takes in some more samples. Returns 1, 0 at the end, or an error. */
int pebs_html_read(struct pebs_html *html);

/*
 * Writes the page, of under 5 MB, for the samples so far. Unless @other is NULL, the page compares
 * the two recordings. The caller flushes and checks @out.
 */
int pebs_html_write(const struct pebs_html *html, const struct pebs_html *other, FILE *out);

void pebs_html_close(struct pebs_html *html);

#endif
