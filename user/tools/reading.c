// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens recordings for the commands that read them, and keeps the user informed. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/report/names.h"
#include "reading.h"

#define HELP_COLUMNS 92

bool symbol_option(struct pebs_decoder_options *symbols, int option, const char *value)
{
	if (option == OPTION_SYMFS)
		symbols->symfs = value;
	else if (option == OPTION_KALLSYMS)
		symbols->kallsyms = value;
	return option == OPTION_SYMFS || option == OPTION_KALLSYMS;
}

int put_recordings_first(const char **operands, int count)
{
	int found = 0;

	for (int i = 0; i < count; i++) {
		const char *operand = operands[i];

		if (strcmp(operand, "-") != 0 && pebs_file_is_program(operand))
			continue;
		memmove(operands + found + 1, operands + found, (i - found) * sizeof(*operands));
		operands[found++] = operand;
	}
	return found;
}

struct pebs_stream *open_recording(const char *path, const struct pebs_decoder_options *symbols)
{
	struct pebs_file_options options = {
		.size = sizeof(options),
		.elfs = symbols->elfs,
		.nr_elfs = symbols->nr_elfs,
	};
	struct pebs_stream *stream;

	status_start();
	if (pebs_file_open(&stream, path, &options))
		exit(library_error());
	return stream;
}

void show_progress(const struct pebs_stream *stream)
{
	/* What feeds a pipe may be showing a status line of its own. */
	if (status_is_due() && pebs_stream_progress(stream) >= 0)
		status_show("reading, %.0f%%", 100 * pebs_stream_progress(stream));
}

void note_gaps(const struct pebs_stream *stream, bool has_samples, uint64_t lost)
{
	uint64_t throttles = strtoull(pebs_stream_fact(stream, "throttles") ?: "0", NULL, 10);

	if (!has_samples)
		note("the recording has no samples; try a longer run or a shorter period");
	if (lost)
		note("the recording lost %" PRIu64 " sample%s", lost, lost == 1 ? "" : "s");
	if (strtoull(pebs_stream_fact(stream, "lost_maps") ?: "0", NULL, 10))
		note("the recording lost records of maps or tasks, so some names may be wrong");
	if (throttles)
		note("sampling paused %" PRIu64 " time%s, so some code may be under-counted",
		     throttles, throttles == 1 ? "" : "s");
}

static void list_names(FILE *out, const char *title, const char *(*name_at)(size_t index))
{
	int column = fprintf(out, "\n%s:", title) - 1;

	for (size_t i = 0; name_at(i); i++) {
		if (column + strlen(name_at(i)) + 2 > HELP_COLUMNS)
			column = fprintf(out, "\n ") - 1;
		column += fprintf(out, " %s%s", name_at(i), name_at(i + 1) ? "," : "\n");
	}
}

const char *help_with_names(const char *help, bool with_fields)
{
	static char text[8192];
	FILE *out = fmemopen(text, sizeof(text), "w");

	if (!out)
		die("out of memory");
	fputs(help, out);
	if (with_fields)
		list_names(out, "FIELDS", pebs_fields_name);
	list_names(out, "KEYS", pebs_keys_name);
	fclose(out);
	return text;
}
