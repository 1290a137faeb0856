// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The heat map of data addresses over time: a labelled band for each busy mapping. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/util.h"
#include "html/page.h"

#define MAX_BANDS 8
#define SHADES	  8 /* page.css has a colour for each */

/* Beside the busiest, a mapping with less than this share gets no band. */
#define MIN_PERCENT 0.1

struct heat_map {
	const struct pebs_region *bands[PEBS_MAX_REGIONS];
	unsigned int count;
	struct pebs_axis time;
	uint64_t fullest; /* cell */
};

static int busiest_first(const void *left, const void *right)
{
	const struct pebs_region *a = *(const struct pebs_region *const *)left;
	const struct pebs_region *b = *(const struct pebs_region *const *)right;

	if (a->grid.samples != b->grid.samples)
		return a->grid.samples < b->grid.samples ? 1 : -1;
	return (a > b) - (a < b);
}

/* The kernel, and then each process, with high addresses at the top. */
static int by_place(const void *left, const void *right)
{
	const struct pebs_region *a = *(const struct pebs_region *const *)left;
	const struct pebs_region *b = *(const struct pebs_region *const *)right;

	if (a->key.pid != b->key.pid)
		return a->key.pid < b->key.pid ? -1 : 1;
	return (a->grid.value.low < b->grid.value.low) - (a->grid.value.low > b->grid.value.low);
}

static void choose_bands(struct heat_map *map, const struct pebs_regions *regions)
{
	for (unsigned int i = 0; i < regions->count; i++)
		map->bands[i] = &regions->at[i];
	qsort(map->bands, regions->count, sizeof(*map->bands), busiest_first);
	map->count = 1;
	while (map->count < MIN(regions->count, MAX_BANDS) &&
	       pebs_html_percent(map->bands[map->count]->grid.samples, regions->samples) >=
		       MIN_PERCENT)
		map->count++;
	qsort(map->bands, map->count, sizeof(*map->bands), by_place);
}

static void find_fullest(struct heat_map *map, const struct pebs_grid *grid)
{
	uint64_t counts[PEBS_GRID_COLUMNS];

	for (unsigned int row = 0; row < pebs_axis_buckets(&grid->value); row++) {
		pebs_grid_row(grid, row, &map->time, counts);
		for (unsigned int i = 0; i < PEBS_GRID_COLUMNS; i++)
			map->fullest = MAX(map->fullest, counts[i]);
	}
}

/* 0 for no samples, and then from 1 to SHADES on a logarithmic scale. */
static unsigned char shade_of(const struct heat_map *map, uint64_t count)
{
	if (count <= 1)
		return count;
	return 1 + lround((SHADES - 1) * log((double)count) / log((double)map->fullest));
}

static void shade_cells(const struct heat_map *map, const struct pebs_grid *grid,
			unsigned char shades[][PEBS_GRID_COLUMNS])
{
	unsigned int rows = pebs_axis_buckets(&grid->value);
	uint64_t counts[PEBS_GRID_COLUMNS];

	for (unsigned int row = 0; row < rows; row++) {
		pebs_grid_row(grid, row, &map->time, counts);
		for (unsigned int i = 0; i < PEBS_GRID_COLUMNS; i++)
			shades[rows - 1 - row][i] = shade_of(map, counts[i]);
	}
}

/* Draws each run of @shade in a row as a line one cell thick. */
static void write_runs(FILE *out, const unsigned char *cells, unsigned int y, unsigned char shade)
{
	for (unsigned int x = 0, end; x < PEBS_GRID_COLUMNS; x = end) {
		for (end = x + 1; end < PEBS_GRID_COLUMNS && cells[end] == cells[x];)
			end++;
		if (cells[x] == shade)
			fprintf(out, "M%u %uh%u", x, y, end - x);
	}
}

static void write_cells(FILE *out, const struct heat_map *map, const struct pebs_grid *grid)
{
	unsigned char shades[PEBS_REGION_ROWS][PEBS_GRID_COLUMNS];
	unsigned int rows = pebs_axis_buckets(&grid->value);

	shade_cells(map, grid, shades);
	fprintf(out,
		"<svg viewBox=\"0 -0.5 %u %u\" preserveAspectRatio=\"none\" aria-hidden=\"true\">",
		pebs_axis_buckets(&map->time), rows);
	for (unsigned int shade = 1; shade <= SHADES; shade++) {
		fprintf(out, "<path class=\"heat%u\" d=\"", shade);
		for (unsigned int y = 0; y < rows; y++)
			write_runs(out, shades[y], y, shade);
		fputs("\"/>", out);
	}
	fputs("</svg>", out);
}

static void write_label(FILE *out, const struct pebs_region *band, uint64_t all_samples)
{
	fputs("<div class=\"label\"><b>", out);
	pebs_html_name(out, band->key.mapping ?: "[unknown]");
	fprintf(out, "</b> <span>%.1f%%</span><small>",
		pebs_html_percent(band->grid.samples, all_samples));
	if (!band->key.kernel) {
		pebs_html_name(out, band->comm);
		fprintf(out, " (%d), ", (int)band->key.pid);
	}
	pebs_html_size(out, band->grid.value.shift);
	fputs("&nbsp;rows</small></div>", out);
}

static void write_band(FILE *out, const struct heat_map *map, const struct pebs_region *band,
		       uint64_t all_samples)
{
	const struct pebs_axis *addresses = &band->grid.value;
	unsigned int rows = pebs_axis_buckets(addresses);

	fprintf(out, "<div class=\"band\" style=\"--rows:%u\">", rows);
	write_label(out, band, all_samples);
	write_cells(out, map, &band->grid);
	fprintf(out,
		"<div class=\"addresses\"><span>%" PRIx64 "</span><span>%" PRIx64 "</span></div>",
		pebs_axis_value(addresses, rows) - 1, pebs_axis_value(addresses, 0));
	fputs("</div>\n", out);
}

static void write_legend(FILE *out, const struct heat_map *map, const struct pebs_regions *regions)
{
	uint64_t rest = regions->samples;

	for (unsigned int i = 0; i < map->count; i++)
		rest -= map->bands[i]->grid.samples;
	fputs("<p class=\"note\">Samples in a cell: 1 <span class=\"legend\">", out);
	for (unsigned int shade = 1; shade <= SHADES; shade++)
		fprintf(out, "<i class=\"heat%u\"></i>", shade);
	fputs("</span> ", out);
	pebs_html_count(out, map->fullest);
	fputs(", on a logarithmic scale.", out);
	if (rest)
		fprintf(out, " Other mappings hold %.2f%% of the addresses.",
			pebs_html_percent(rest, regions->samples));
	if (regions->misses)
		fputs(" There were too many mappings to follow, so a band may lack early samples.",
		      out);
	fputs("</p>\n", out);
}

int pebs_html_heat_map(FILE *out, const struct pebs_html *html, const char *side)
{
	struct heat_map map = { .time = pebs_html_time_axis(html) };

	if (!html->regions.count)
		return 0;
	choose_bands(&map, &html->regions);
	for (unsigned int i = 0; i < map.count; i++)
		find_fullest(&map, &map.bands[i]->grid);
	pebs_html_section(out, "heat", "Data addresses over time", side);
	for (unsigned int i = 0; i < map.count; i++)
		write_band(out, &map, map.bands[i], html->regions.samples);
	pebs_html_time_ticks(out, &map.time);
	write_legend(out, &map, &html->regions);
	fputs("</section>\n", out);
	return 0;
}
