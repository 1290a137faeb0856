// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Prints a comparison as a table or as JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare.h"

#define LABEL_WIDTH 20
#define CELL_WIDTH  18

#define COVERAGE_SLACK 5 /* percent */

/* One line of the side-by-side totals. NAN is not known. */
struct figure {
	const char *label, *key;
	int decimals;
	const char *unit;
	double value[2];
};

enum {
	RUNS,
	SAMPLES,
	LOST,
	THROTTLES,
	INTERRUPTS,
	SECONDS,
	OVERHEAD,
	EVENTS,
	COVERAGE,
	NR_FIGURES
};

struct figures {
	struct figure at[NR_FIGURES];
};

static double known(int64_t number)
{
	return number < 0 ? NAN : (double)number;
}

static double percent_of(double value, uint64_t base)
{
	return base ? 100 * value / (double)base : NAN;
}

static struct figures gather_figures(const struct compare_report *report)
{
	struct figures figures = { {
		[RUNS] = { "runs", "runs", 0, "", {} },
		[SAMPLES] = { "samples", "samples", 0, "", {} },
		[LOST] = { "lost", "lost", 0, "", {} },
		[THROTTLES] = { "throttles", "throttles", 0, "", {} },
		[INTERRUPTS] = { "interrupts", "interrupts", 0, "", {} },
		[SECONDS] = { "time of a run", "seconds", 3, " s", {} },
		[OVERHEAD] = { "  overhead", "overhead_percent", 1, "%", {} },
		[EVENTS] = { "samples x period", "samples_x_period", 0, "", {} },
		[COVERAGE] = { "  of plain count", "percent_of_count", 2, "%", {} },
	} };

	for (int side = 0; side < 2; side++) {
		const struct pebs_comparison_totals *totals = &report->totals[side];
		double duration = known(totals->duration_ns) / totals->runs;

		figures.at[RUNS].value[side] = totals->runs;
		figures.at[SAMPLES].value[side] = known(totals->samples);
		figures.at[LOST].value[side] = known(totals->lost);
		figures.at[THROTTLES].value[side] = known(totals->throttles);
		figures.at[INTERRUPTS].value[side] = known(totals->interrupts);
		figures.at[SECONDS].value[side] = duration / 1e9;
		figures.at[OVERHEAD].value[side] =
			percent_of(duration, report->verdict.plain_duration_ns) - 100;
		figures.at[EVENTS].value[side] = known(totals->events);
		figures.at[COVERAGE].value[side] = percent_of(known(totals->events) / totals->runs,
							      report->verdict.plain_count);
	}
	return figures;
}

static void print_escaped(const char *name, int width, enum pebs_escape style)
{
	size_t size = 6 * strlen(name) + 1;
	char *safe = malloc(size);

	if (!safe)
		die("out of memory");
	pebs_escape(safe, size, name, style);
	printf("%*s", width, safe);
	free(safe);
}

static void print_names(const char *label, const char *a, const char *b)
{
	if (!a && !b)
		return;
	printf("%-*s ", LABEL_WIDTH, label);
	print_escaped(a ?: "-", CELL_WIDTH, PEBS_ESCAPE_TEXT);
	putchar(' ');
	print_escaped(b ?: "-", CELL_WIDTH, PEBS_ESCAPE_TEXT);
	putchar('\n');
}

static void print_figure(const struct figure *figure)
{
	char cells[2][48];

	if (isnan(figure->value[0]) && isnan(figure->value[1]))
		return;
	for (int side = 0; side < 2; side++)
		snprintf(cells[side], sizeof(cells[side]), "%.*f%s", figure->decimals,
			 figure->value[side], figure->unit);
	print_names(figure->label, isnan(figure->value[0]) ? NULL : cells[0],
		    isnan(figure->value[1]) ? NULL : cells[1]);
}

static void print_symbols(const struct compare_report *report)
{
	struct pebs_comparison_row row = { .size = sizeof(row) };
	uint64_t hidden = 0;

	printf("\n%8s %8s %11s %7s   symbol\n", report->of_command ? report->labels[0] : "first",
	       report->of_command ? report->labels[1] : "second", "difference", "noise");
	for (uint64_t i = 0; pebs_comparison_row(report->comparison, i, &row) > 0; i++) {
		if (!row.differs && fmax(row.percent[0], row.percent[1]) < report->min_percent) {
			hidden++;
			continue;
		}
		printf("%7.2f%% %7.2f%% %+11.2f %7.2f %c ", row.percent[0], row.percent[1],
		       row.percent[1] - row.percent[0], row.noise, row.differs ? '*' : ' ');
		print_escaped(row.symbol, 0, PEBS_ESCAPE_TEXT);
		putchar('\n');
	}
	if (hidden)
		printf("%39s (%" PRIu64 " more below %g%%)\n", "", hidden, report->min_percent);
}

/* The verdict is about shares, which samples that go missing evenly would not disturb. */
static void print_caveats(const struct compare_report *report, const struct figures *figures)
{
	for (int side = 0; side < 2 && report->verdict.kind != PEBS_INCONCLUSIVE; side++)
		if (fabs(figures->at[COVERAGE].value[side] - 100) > COVERAGE_SLACK)
			printf("The %s samples stand for %.0f%% of the counted events.\n",
			       report->labels[side], figures->at[COVERAGE].value[side]);
	if (report->verdict.kind == PEBS_DIFFER && report->of_command && !report->together &&
	    report->totals[0].runs == 1)
		puts("If the command varies from run to run, allow for that with -r 5.");
}

void print_comparison_table(const struct compare_report *report)
{
	const struct pebs_comparison_totals *totals = report->totals;
	const struct pebs_verdict *verdict = &report->verdict;
	struct figures figures = gather_figures(report);

	print_names("", report->labels[0], report->labels[1]);
	if (!report->of_command)
		print_names("source", totals[0].source, totals[1].source);
	print_names("event", totals[0].event, totals[1].event);
	for (int i = totals[0].runs > 1 ? RUNS : SAMPLES; i < NR_FIGURES; i++)
		print_figure(&figures.at[i]);
	if (verdict->plain_count)
		printf("A run under a plain counter: %" PRIu64 " events in %.3f s\n",
		       verdict->plain_count, (double)verdict->plain_duration_ns / 1e9);
	if (verdict->rows)
		print_symbols(report);
	printf("\n%s: %s\n", verdict->word, verdict->reason);
	print_caveats(report, &figures);
}

static void print_json_string(const char *key, const char *text, const char *after)
{
	printf("\"%s\": %s", key, text ? "\"" : "null");
	if (text)
		print_escaped(text, 0, PEBS_ESCAPE_JSON);
	printf("%s%s", text ? "\"" : "", after);
}

static void print_json_side(const struct compare_report *report, int side)
{
	struct figures figures = gather_figures(report);

	printf("    {");
	print_json_string("name", report->labels[side], ", ");
	print_json_string("source", report->totals[side].source, ", ");
	print_json_string("event", report->totals[side].event, "");
	for (const struct figure *figure = figures.at; figure < figures.at + NR_FIGURES; figure++) {
		if (isnan(figure->value[side]))
			printf(", \"%s\": null", figure->key);
		else
			printf(", \"%s\": %.*f", figure->key, 2 * figure->decimals,
			       figure->value[side]);
	}
	printf("}%s\n", side ? "" : ",");
}

void print_comparison_json(const struct compare_report *report)
{
	const struct pebs_verdict *verdict = &report->verdict;
	struct pebs_comparison_row row = { .size = sizeof(row) };

	printf("{\n  ");
	print_json_string("verdict", verdict->word, ",\n  ");
	print_json_string("reason", verdict->reason, ",\n  ");
	if (verdict->plain_count)
		printf("\"plain\": {\"count\": %" PRIu64 ", \"seconds\": %.6f},\n",
		       verdict->plain_count, (double)verdict->plain_duration_ns / 1e9);
	else
		puts("\"plain\": null,");
	puts("  \"sides\": [");
	print_json_side(report, PEBS_SIDE_A);
	print_json_side(report, PEBS_SIDE_B);
	printf("  ],\n  \"symbols\": [");
	for (uint64_t i = 0; pebs_comparison_row(report->comparison, i, &row) > 0; i++) {
		printf("%s\n    {", i ? "," : "");
		print_json_string("symbol", row.symbol, ", ");
		printf("\"samples\": [%" PRIu64 ", %" PRIu64 "], \"percent\": [%.4f, %.4f], "
		       "\"difference\": %.4f, \"noise\": %.4f, \"differs\": %s, ",
		       row.samples[0], row.samples[1], row.percent[0], row.percent[1],
		       row.percent[1] - row.percent[0], row.noise, row.differs ? "true" : "false");
		printf("\"period\": [%" PRIu64 ", %" PRIu64 "], ", row.period[0], row.period[1]);
		print_json_string("file", row.file, ", ");
		print_json_string("event", row.event, "}");
	}
	puts("\n  ]\n}");
}
