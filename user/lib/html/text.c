// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes names so that they stay text, and numbers so that people can read them. */
#include <inttypes.h>

#include "base/util.h"
#include "html/text.h"

/* Of HTML. With the limits on rows, this bounds the size of a page. */
#define MAX_NAME_BYTES 500

#define BAR_HEIGHT 100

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

void pebs_html_name(FILE *out, const char *name)
{
	char safe[2 * MAX_NAME_BYTES];
	int written = 0;

	pebs_escape(safe, sizeof(safe), name, PEBS_ESCAPE_TEXT);
	for (const char *at = safe; *at; at++) {
		const char *entity = entity_for(*at);

		if (written >= MAX_NAME_BYTES && starts_character(*at)) {
			fputs("&hellip;", out);
			return;
		}
		written += entity ? fprintf(out, "%s", entity) : fprintf(out, "%c", *at);
	}
}

void pebs_html_count(FILE *out, uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++)
		fprintf(out, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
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

void pebs_html_table(FILE *out, const char *class, const char *const *columns)
{
	fprintf(out, "<div class=\"scroll\"><table class=\"%s\">\n<thead><tr>", class);
	for (; *columns; columns++) {
		bool number = **columns == '#';

		fputs(number ? "<th class=\"number\">" : "<th>", out);
		if (**columns)
			fprintf(out, "<button>%s</button>", *columns + number);
		fputs("</th>", out);
	}
	fputs("</tr></thead>\n<tbody>\n", out);
}

void pebs_html_table_end(FILE *out)
{
	fputs("</table></div>\n", out);
}

void pebs_html_name_cell(FILE *out, const char *name)
{
	fputs("<td class=\"name\">", out);
	pebs_html_name(out, name);
	fputs("</td>", out);
}

void pebs_html_count_cell(FILE *out, uint64_t count)
{
	fputs("<td class=\"number\">", out);
	pebs_html_count(out, count);
	fputs("</td>", out);
}

void pebs_html_share_cell(FILE *out, double percent, double full)
{
	fprintf(out, "<td class=\"number share\" style=\"--bar:%.3f\">%.2f%%</td>",
		full > 0 ? percent / full : 0, percent);
}

/* One outline for all the bars. Heights round up, so that a single sample shows. */
void pebs_html_bars(FILE *out, const uint64_t *counts, unsigned int columns, uint64_t fullest)
{
	int previous = 0;

	fprintf(out,
		"<svg viewBox=\"0 0 %u %d\" preserveAspectRatio=\"none\" aria-hidden=\"true\">"
		"<path d=\"M0 %d",
		columns, BAR_HEIGHT, BAR_HEIGHT);
	for (unsigned int i = 0; i < columns; i++) {
		int height = (int)((counts[i] * BAR_HEIGHT + fullest - 1) / fullest);

		if (height != previous)
			fprintf(out, "H%uV%d", i, BAR_HEIGHT - height);
		previous = height;
	}
	fprintf(out, "H%uV%dz\"/></svg>", columns, BAR_HEIGHT);
}

void pebs_html_section(FILE *out, const char *class, const char *heading, const char *side)
{
	fprintf(out, "<section class=\"%s\">\n<h2>%s", class, heading);
	if (*side)
		fprintf(out, " <span class=\"side\">%s</span>", side);
	fputs("</h2>\n", out);
}
