// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The heat map of data addresses over time: a labelled band for each busy region. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "html/page.h"
#include "html/table.h"

#define SHADES 8 /* page.css has a colour for each */

/* Beside the busiest, a region with less than this share gets no band. */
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

	return pebs_sum_compare(&a->total.sum, &b->total.sum) ?:
		       pebs_compare_numbers(b->grid.value.low, a->grid.value.low);
}

static void choose_bands(struct heat_map *map, const struct pebs_regions *regions,
			 unsigned int max_bands)
{
	memcpy(map->bands, regions->at, sizeof(regions->at));
	qsort(map->bands, regions->count, sizeof(*map->bands), busiest_first);
	map->count = 1;
	while (map->count < MIN(regions->count, max_bands) &&
	       pebs_sum_percent(&map->bands[map->count]->total.sum, &regions->total.sum) >=
		       MIN_PERCENT)
		map->count++;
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

static void write_label(const struct pebs_view *view, const struct pebs_region *band)
{
	const struct pebs_region_sum *all = &view->html->regions.total;
	const struct pebs_region_key *key = &band->key;
	FILE *out = view->out;

	fputs("<span class=\"label\"><b>", out);
	pebs_html_name(view, key->site ?: key->variable ?: key->mapping ?: "[unknown]");
	fprintf(out, "</b> <span>%.1f%%</span>", pebs_sum_percent(&band->total.sum, &all->sum));
	if (band->type) {
		fputs("<code>", out);
		pebs_html_name(view, band->type);
		fputs(band->has_other_types ? " and others</code>" : "</code>", out);
	}
	fputs("<small>", out);
	pebs_html_name(view, key->kernel ? "kernel" : band->comm);
	if (all->latency > 0)
		fprintf(out, ", %.1f%% of latency", 100 * band->total.latency / all->latency);
	fputs("</small></span>", out);
}

static void write_place(const struct pebs_view *view, const struct pebs_region *band)
{
	const struct pebs_region_key *key = &band->key;
	FILE *out = view->out;

	fputs("<p class=\"note\">", out);
	fputs(key->site ? "Allocations" : key->variable ? "A variable of " : "A mapping", out);
	if (key->variable)
		pebs_html_name(view, key->mapping ?: "[unknown]");
	fputs(" in ", out);
	pebs_html_name(view, key->kernel ? "the kernel" : band->comm);
	if (!key->kernel)
		fprintf(out, " (%d)", (int)key->pid);
	if (band->grid.samples) {
		fputs(", drawn in rows of ", out);
		pebs_html_size(out, band->grid.value.shift);
	}
	fputs(". Latencies are in cycles, and these tables cover the whole recording.</p>\n", out);
}

static int write_parts(const struct pebs_view *view, const struct pebs_region *band)
{
	const struct pebs_rows *parts = band->parts;
	int err = 0;

	fputs("<div class=\"parts\">\n", view->out);
	if (band->has_fields)
		err = pebs_table_write_top(view, &parts[PEBS_REGION_FIELDS], "fields", "Field");
	err = err ?: pebs_html_levels(view, &parts[PEBS_REGION_LEVELS]);
	err = err ?: pebs_table_write_top(view, &parts[PEBS_REGION_CODE], "code", "Symbol");
	write_place(view, band);
	fputs("</div>", view->out);
	return err;
}

static int write_band(const struct pebs_view *view, const struct heat_map *map,
		      const struct pebs_region *band)
{
	const struct pebs_axis *addresses = &band->grid.value;
	unsigned int rows = pebs_axis_buckets(addresses);
	FILE *out = view->out;
	int err;

	fprintf(out, "<details><summary class=\"band\" style=\"--rows:%u\">", rows);
	write_label(view, band);
	if (band->grid.samples) {
		write_cells(out, map, &band->grid);
		fprintf(out,
			"<span class=\"addresses\"><span>%" PRIx64 "</span><span>%" PRIx64
			"</span></span>",
			pebs_axis_value(addresses, rows) - 1, pebs_axis_value(addresses, 0));
	}
	fputs("</summary>\n", out);
	err = write_parts(view, band);
	fputs("</details>\n", out);
	return err;
}

static void write_legend(FILE *out, const struct heat_map *map)
{
	fputs(" Samples in a cell: 1 <span class=\"legend\">", out);
	for (unsigned int shade = 1; shade <= SHADES; shade++)
		fprintf(out, "<i class=\"heat%u\"></i>", shade);
	fputs("</span> ", out);
	pebs_html_count(out, map->fullest);
	fputs(", on a logarithmic scale.", out);
}

static void write_note(FILE *out, const struct heat_map *map, const struct pebs_regions *regions)
{
	struct pebs_sum shown = {};

	for (unsigned int i = 0; i < map->count; i++)
		pebs_sum_merge(&shown, &map->bands[i]->total.sum);
	fputs("<p class=\"note\">Click a band for its fields, levels and code.", out);
	if (map->fullest > 1)
		write_legend(out, map);
	if (shown.samples < regions->total.sum.samples)
		fprintf(out, " Other data has %.2f%% of the accesses.",
			100 - pebs_sum_percent(&shown, &regions->total.sum));
	if (regions->misses)
		fputs(" There were too many mappings and variables to follow, so a band may lack "
		      "early samples.",
		      out);
	fputs("</p>\n", out);
}

int pebs_html_heat_map(const struct pebs_view *view)
{
	const struct pebs_regions *regions = &view->html->regions;
	struct heat_map map = { .time = view->columns };
	int err = 0;

	if (!regions->count)
		return 0;
	choose_bands(&map, regions, view->detail->bands);
	for (unsigned int i = 0; i < map.count; i++)
		if (map.bands[i]->grid.samples)
			find_fullest(&map, &map.bands[i]->grid);
	pebs_html_section(view, "heat", "Data addresses over time");
	for (unsigned int i = 0; i < map.count && !err; i++)
		err = write_band(view, &map, map.bands[i]);
	if (map.fullest)
		pebs_html_time_ticks(view);
	write_note(view->out, &map, regions);
	fputs("</section>\n", view->out);
	return err;
}
