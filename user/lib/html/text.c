// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes names so that they stay text, and numbers so that people can read them. */
#include <inttypes.h>
#include <string.h>

#include "base/util.h"
#include "html/text.h"

#define MAX_TEXT_BYTES 2048
#define ESCAPED_BYTES  4 /* the most that one byte becomes: \xNN */

/* Rows that a browser lays out as it loads a table. */
#define FIRST_ROWS 100

static const char *entity_for(char letter)
{
	switch (letter) {
	case '&':
		return "&amp;";
	case '<':
		return "&lt;";
	case '>':
		return "&gt;";
	case '"':
		return "&quot;";
	default:
		return NULL;
	}
}

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static void write_escaped(FILE *out, const char *text, size_t length)
{
	char part[MAX_TEXT_BYTES + 1], safe[ESCAPED_BYTES * MAX_TEXT_BYTES + 1];

	*(char *)mempcpy(part, text, length) = '\0';
	pebs_escape(safe, sizeof(safe), part, PEBS_ESCAPE_TEXT);
	for (const char *at = safe; *at; at++) {
		const char *entity = entity_for(*at);

		if (entity)
			fputs(entity, out);
		else
			fputc(*at, out);
	}
}

/* The end of a long C++ name is the function itself, and its start the class. */
static void write_text(FILE *out, const char *text, size_t max_bytes)
{
	size_t length = strlen(text), head = max_bytes / 2, tail = length - head;

	if (length <= max_bytes) {
		write_escaped(out, text, length);
		return;
	}
	while (head && !starts_character(text[head]))
		head--;
	while (!starts_character(text[tail]))
		tail++;
	write_escaped(out, text, head);
	fputs("&hellip;", out);
	write_escaped(out, text + tail, length - tail);
}

void pebs_html_name(const struct pebs_view *view, const char *name)
{
	write_text(view->out, name, MIN(view->detail->name_bytes, MAX_TEXT_BYTES));
}

void pebs_html_sentence(FILE *out, const char *text)
{
	write_text(out, text, MAX_TEXT_BYTES / 2);
}

void pebs_html_count(FILE *out, uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++)
		fprintf(out, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

void pebs_html_counted(FILE *out, uint64_t count, const char *noun)
{
	pebs_html_count(out, count);
	fprintf(out, " %s%s", noun, count == 1 ? "" : "s");
}

void pebs_html_duration(FILE *out, double ns)
{
	static const char *const units[] = { "ns", "&micro;s", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		ns /= 1000;
	fprintf(out, ns < 999.5 ? "%.3g&nbsp;%s" : "%.0f&nbsp;%s", ns, units[unit]);
}

void pebs_html_size(FILE *out, unsigned int shift)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };

	fprintf(out, "%u&nbsp;%s", 1U << shift % 10, units[shift / 10]);
}

void pebs_html_section(const struct pebs_view *view, const char *class, const char *heading)
{
	fprintf(view->out, "<section class=\"%s\">\n<h2>%s", class, heading);
	if (*view->side)
		fprintf(view->out, " <span class=\"side\">%s</span>", view->side);
	fputs("</h2>\n", view->out);
}

void pebs_html_table(FILE *out, const char *class, const struct pebs_html_column *columns)
{
	fprintf(out, "<div class=\"scroll\"><table class=\"%s\">\n<thead><tr>", class);
	for (; columns->class; columns++) {
		fprintf(out, "<th class=\"%s\">", columns->class);
		if (columns->heading)
			fprintf(out, "<button>%s</button>", columns->heading);
	}
	fputs("</thead>\n<tbody>\n", out);
}

void pebs_html_before_row(FILE *out, size_t index)
{
	if (index == FIRST_ROWS)
		fputs("</tbody><template>\n", out);
}

void pebs_html_table_end(FILE *out, size_t rows)
{
	fprintf(out, "%s</table></div>\n", rows > FIRST_ROWS ? "</template>" : "");
	if (rows > FIRST_ROWS)
		fprintf(out,
			"<noscript><p class=\"note\">%zu more rows take JavaScript.</p></noscript>",
			rows - FIRST_ROWS);
}

void pebs_html_name_cell(const struct pebs_view *view, const char *class, const char *name)
{
	fprintf(view->out, "<td class=\"%s\">", class);
	pebs_html_name(view, name);
}

void pebs_html_count_cell(FILE *out, uint64_t count)
{
	fputs("<td>", out);
	pebs_html_count(out, count);
}

void pebs_html_share_cell(FILE *out, double percent, double full)
{
	double bar = full > 0 ? percent / full : 0;

	if (bar >= 0.005)
		fprintf(out, "<td style=\"--bar:%.3f\">%.2f%%", bar, percent);
	else
		fprintf(out, "<td>%.2f%%", percent);
}

void pebs_html_chart(FILE *out, unsigned int columns)
{
	fprintf(out,
		"<svg viewBox=\"0 0 %u %d\" preserveAspectRatio=\"none\" aria-hidden=\"true\">",
		columns, PEBS_CHART_HEIGHT);
}

/* One outline for all the bars. Heights round up, so that a single sample shows. */
void pebs_html_bars(FILE *out, const uint64_t *counts, unsigned int columns, uint64_t fullest)
{
	int previous = 0;

	fprintf(out, "<path class=\"bars\" d=\"M0 %d", PEBS_CHART_HEIGHT);
	for (unsigned int i = 0; i < columns; i++) {
		int height = (int)((counts[i] * PEBS_CHART_HEIGHT + fullest - 1) / fullest);

		if (height != previous)
			fprintf(out, "H%uV%d", i, PEBS_CHART_HEIGHT - height);
		previous = height;
	}
	fprintf(out, "H%uV%dz\"/>", columns, PEBS_CHART_HEIGHT);
}
