// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* toperf: converts any recording into a perf.data. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "reading.h"

static const char help[] =
	"usage: toperf [OPTION...] FILE... [ELF[@LOAD_ADDRESS]...]\n"
	"\n"
	"Convert recordings into one perf.data. FILE is a bare file, dumper's text or a perf.data,\n"
	"plain or compressed, or - for standard input. One that is cut or unfinished is repaired.\n"
	"\n"
	"  -o, --output OUT        instead of standard output; - forces perf's pipe form\n" READING_HELP
	"  -h, --help              show this text\n"
	"\n" FILTER_HELP "\n"
	"A bare file gets its event and maps from FILE.meta, or else from the ELF arguments.\n"
	"Where a recording has maps, an ELF stands in for the recorded file of the same build.\n"
	"\n"
	"  toperf s.bin >perf.data && perf report\n"
	"  toperf s.bin | perf script -i -\n"
	"  toperf -o redis.data --comms redis-server perf.data.*\n";

static int convert(struct pebs_stream *stream, const char *output, enum pebs_format format)
{
	struct pebs_writer_options options = { .size = sizeof(options), .format = format };
	struct pebs_writer *writer;
	int result;

	if (pebs_writer_open(&writer, output, stream, &options))
		return library_error();
	while ((result = pebs_writer_copy(writer)) > 0)
		;
	if (result) {
		int status = library_error();

		pebs_writer_close(writer);
		return status;
	}
	return pebs_writer_close(writer) ? library_error() : EXIT_SUCCESS;
}

/* Each sample of a group holds the counts of all members, but is to stand only for its own. */
static bool has_counts(const struct pebs_stream *stream)
{
	for (unsigned int i = 0; i < pebs_stream_events(stream); i++)
		if (pebs_stream_event_attr(stream, i)->sample_type & PERF_SAMPLE_READ)
			return true;
	return false;
}

static int run_toperf(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		READING_OPTIONS,
		{},
	};
	struct pebs_stream *stream, *filtered = NULL;
	enum pebs_format format = PEBS_FORMAT_PERF;
	struct reading reading = READING_INIT;
	const char *output = "-";
	int option, status;

	while ((option = next_option(argc, argv, "o:" READING_LETTERS, options, help)) != -1) {
		if (reading_option(&reading, option, optarg))
			continue;
		output = optarg;
		format = strcmp(output, "-") ? PEBS_FORMAT_PERF : PEBS_FORMAT_PIPE;
	}
	/* Where all operands are programs, the library says so of the first. */
	reading_operands(&reading, argc - optind, argv + optind, argv[optind]);

	/* A limit on the size of files gets a message, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	stream = open_recordings(&reading, reading.paths, reading.nr_paths);
	if ((describe_filters(&reading) || has_counts(stream)) &&
	    pebs_stream_filter(&filtered, stream, &reading.options))
		status = library_error();
	else
		status = convert(filtered ?: stream, output, format);
	pebs_stream_close(filtered);
	pebs_stream_close(stream);
	return status;
}
COMMAND("toperf", run_toperf, "Convert a recording into a perf.data");
