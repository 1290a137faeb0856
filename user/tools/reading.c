// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens recordings for the commands that read them, and keeps the user informed. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/report/names.h"
#include "reading-filters.h"
#include "reading.h"

#define HELP_COLUMNS 92
#define NR_FILTERS   (sizeof(filters) / sizeof(*filters))

static const struct {
	const char *name;
	int option, letter;
	size_t list; /* its place in struct reading */
} filters[] = {
	{ "--comms", OPTION_COMMS, 'c', offsetof(struct reading, options.comms) },
	{ "--pid", OPTION_PIDS, 'p', offsetof(struct reading, options.pids) },
	{ "--tid", OPTION_TIDS, OPTION_TIDS, offsetof(struct reading, options.tids) },
	{ "--cpu", 'C', 'C', offsetof(struct reading, options.cpus) },
	{ "--dsos", OPTION_DSOS, 'd', offsetof(struct reading, options.dsos) },
	{ "--symbols", 'S', 'S', offsetof(struct reading, options.symbols) },
	{ "--event", 'e', 'e', offsetof(struct reading, options.events) },
	{ "--time", OPTION_TIME, OPTION_TIME, offsetof(struct reading, times) },
};

static bool quiet, has_filters;

bool is_quiet(void)
{
	return quiet;
}

static const char **list_of(const struct reading *reading, size_t filter)
{
	return (const char **)((char *)reading + filters[filter].list);
}

static void add_path(struct reading *reading, const char *path)
{
	for (int i = 0; i < reading->nr_paths; i++)
		if (!strcmp(path, "-") && !strcmp(reading->paths[i], "-"))
			usage_error("only one recording can come from standard input");
	reading->paths = keep_memory(reading->paths, (reading->nr_paths + 1) * sizeof(path));
	reading->paths[reading->nr_paths++] = path;
}

bool reading_option(struct reading *reading, int option, const char *value)
{
	for (size_t i = 0; i < NR_FILTERS; i++) {
		if (option != filters[i].option && option != filters[i].letter)
			continue;
		extend_list(list_of(reading, i), option == OPTION_TIME ? ' ' : ',', filters[i].name,
			    value);
		has_filters = true;
		return true;
	}
	if (option == 'i')
		add_path(reading, value);
	else if (option == 'q')
		quiet = true;
	else if (option == OPTION_NO_INLINE)
		reading->options.flags |= PEBS_DECODE_NO_INLINES;
	else if (option == OPTION_SYMFS)
		reading->options.symfs = value;
	else if (option == OPTION_KALLSYMS)
		reading->options.kallsyms = value;
	else
		return false;
	return true;
}

const char *describe_filters(const struct reading *reading)
{
	static char text[1024];

	text[0] = 0;
	for (size_t i = 0, used = 0; i < NR_FILTERS; i++, used = strlen(text))
		if (*list_of(reading, i))
			snprintf(text + used, sizeof(text) - used, "%s%s %s", used ? " " : "",
				 filters[i].name, *list_of(reading, i));
	return text[0] ? text : NULL;
}

static bool has_percentages(const struct reading *reading)
{
	return reading->times && strchr(reading->times, '%');
}

/* Moves the operands that are no programs to the front, in their order. Gives their number. */
static int put_recordings_first(const char **operands, int count)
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

void reading_operands(struct reading *reading, int count, char **operands, const char *fallback)
{
	int nr_recordings = put_recordings_first((const char **)operands, count);

	for (int i = 0; i < nr_recordings; i++)
		add_path(reading, operands[i]);
	reading->options.elfs = (const char *const *)operands + nr_recordings;
	reading->options.nr_elfs = count - nr_recordings;
	reading->options.times = has_percentages(reading) ?
					 percentages_in_seconds(reading->times, 0, 0) :
					 reading->times;
	if (pebs_filter_check(&reading->options))
		usage_error("%s", pebs_error());
	if (reading->nr_paths)
		return;
	if (!fallback)
		usage_error("name a recording");
	if (fallback[0] && access(fallback, F_OK))
		usage_error("name a recording: there is no %s here", fallback);
	if (fallback[0])
		add_path(reading, fallback);
}

static struct pebs_stream *open_files(const char *const *paths, int count,
				      const struct pebs_decoder_options *symbols)
{
	struct pebs_file_options options = {
		.size = sizeof(options),
		.elfs = symbols->elfs,
		.nr_elfs = symbols->nr_elfs,
		.more_paths = paths + 1,
		.nr_more_paths = count - 1,
	};
	struct pebs_stream *stream;

	if (pebs_file_open(&stream, paths[0], &options))
		exit(library_error());
	return stream;
}

/* Only a reading of their own tells when the samples begin and end. */
static void find_times(struct reading *reading, const char *const *paths, int count)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	uint64_t first = UINT64_MAX, last = 0;
	struct pebs_stream *stream;
	struct stat status;

	for (int i = 0; i < count; i++)
		if (!strcmp(paths[i], "-") ||
		    (!stat(paths[i], &status) && S_ISFIFO(status.st_mode)))
			die("--time: a pipe's length is not known; give seconds, or save it to a file");
	pebs_on_warning(NULL, NULL);
	stream = open_files(paths, count, &reading->options);
	while (pebs_stream_next(stream, &sample) > 0) {
		first = MIN(first, sample.time);
		last = MAX(last, sample.time);
	}
	pebs_stream_close(stream);
	reading->options.times = percentages_in_seconds(reading->times, MIN(first, last), last);
}

struct pebs_stream *open_recordings(struct reading *reading, const char *const *paths, int count)
{
	if (has_percentages(reading))
		find_times(reading, paths, count);
	status_start();
	if (quiet || reading->on_warning)
		pebs_on_warning(reading->on_warning, reading->context);
	return open_files(paths, count, &reading->options);
}

static bool is_perf_data(const char *path)
{
	static const char magic[] = "PERFILE2";
	char start[sizeof(magic)] = "";
	struct stat status;
	FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	bool has_magic = file && fgets(start, sizeof(start), file) && !strcmp(start, magic);

	if (file)
		fclose(file);
	return has_magic;
}

void check_output_path(const char *path, const struct pebs_stream *stream,
		       const struct reading *reading, bool is_binary)
{
	const char *kallsyms = reading->options.kallsyms;

	if (!strcmp(path, "-")) {
		if (is_binary && isatty(STDOUT_FILENO))
			usage_error("this format is not for a terminal: name a file with -o");
		return;
	}
	if ((stream && pebs_file_is_input(stream, path)) ||
	    (kallsyms && is_same_file(kallsyms, path)))
		die("%s is also an input: write to another file", path);
	if (is_perf_data(path))
		die("%s is a recording: write to another file, or remove it first", path);
}

void redirect_output(const char *path)
{
	int fd;

	/* A limit on the size of files gets a message, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (!strcmp(path, "-"))
		return;
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0)
		die("%s: %s", path, strerror(errno));
	if (fd != STDOUT_FILENO)
		close(fd);
}

void show_progress(const struct pebs_stream *stream)
{
	/* What feeds a pipe may be showing a status line of its own. */
	if (!quiet && status_is_due() && pebs_stream_progress(stream) >= 0)
		status_show("reading, %.0f%%", 100 * pebs_stream_progress(stream));
}

void note_gaps(const struct pebs_stream *stream, bool has_samples, uint64_t lost)
{
	uint64_t throttles = strtoull(pebs_stream_fact(stream, "throttles") ?: "0", NULL, 10);

	if (quiet)
		return;
	if (!has_samples && has_filters)
		note("no sample passes the filters");
	else if (!has_samples)
		note("the recording has no samples; try a longer run or a shorter period");
	if (lost)
		note("the recording lost %" PRIu64 " sample%s", lost, lost == 1 ? "" : "s");
	if (strtoull(pebs_stream_fact(stream, "lost_maps") ?: "0", NULL, 10))
		note("the recording lost records of maps or tasks, so some names may be wrong");
	if (strtoull(pebs_stream_fact(stream, "map_gaps") ?: "0", NULL, 10))
		note("maps went unseen for a while, after a CPU came back online or a setuid exec, "
		     "so some samples may have no name or the wrong one");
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

const char *help_with_names(const char *help, bool with_fields, bool with_keys)
{
	static char text[8192];
	FILE *out = fmemopen(text, sizeof(text), "w");

	if (!out)
		die("out of memory");
	fputs(help, out);
	if (with_fields)
		list_names(out, "FIELDS", pebs_fields_name);
	if (with_keys)
		list_names(out, "KEYS", pebs_keys_name);
	fclose(out);
	return text;
}
