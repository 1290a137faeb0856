// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs report: makes a web page of one recording, or of two side by side. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "reading.h"

static const char help[] =
	"usage: pebs report -o OUT.html [OPTIONS] FILE [FILE_B] [ELF[@ADDRESS]...]\n"
	"\n"
	"Make one self-contained web page of a recording: its facts and losses, hot symbols,\n"
	"samples over time and, after 'dumper -d', data addresses and latencies.\n"
	"With two recordings, the page compares them.\n"
	"\n"
	"  -o, --output OUT        write the page there; - is standard output\n" SYMBOL_HELP;

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	SYMBOL_OPTIONS,
	{},
};

struct input {
	const char *path;
	struct pebs_stream *stream;
	struct pebs_html *html;
};

static void protect_inputs(const char *output, const struct pebs_stream *stream,
			   const char *kallsyms)
{
	if (strcmp(output, "-") != 0 &&
	    (pebs_file_is_input(stream, output) || (kallsyms && is_same_file(kallsyms, output))))
		die("%s is also an input: write to another file", output);
}

static int read_input(struct input *input, const struct pebs_decoder_options *symbols)
{
	const char *title = strcmp(input->path, "-") ? input->path : "standard input";
	int result = pebs_html_open(&input->html, input->stream, title, symbols);

	if (result)
		return result;
	while ((result = pebs_html_read(input->html)) > 0)
		show_progress(input->stream);
	status_clear();
	return result;
}

static void save(const char *path, const char *page, size_t size)
{
	FILE *out;

	/* A limit on the size of files gets a message, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (!strcmp(path, "-")) {
		fwrite(page, 1, size, stdout);
		return;
	}
	out = fopen(path, "we");
	if (!out || fwrite(page, 1, size, out) != size || fclose(out))
		die("%s: %s", path, strerror(errno));
}

/* The page is made in memory, so that a failure to make it leaves an old one alone. */
static int write_page(const char *path, const struct input *inputs)
{
	char *page = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&page, &size);
	int err;

	if (!memory)
		die("out of memory");
	err = pebs_html_write(inputs[0].html, inputs[1].html, memory);
	if (ferror(memory) || fclose(memory))
		die("out of memory");
	if (!err)
		save(path, page, size);
	free(page);
	return err;
}

static int report(const char *output, struct input *inputs, int count,
		  const struct pebs_decoder_options *symbols)
{
	int err = 0, status;

	for (int i = 0; i < count; i++) {
		inputs[i].stream = open_recording(inputs[i].path, symbols);
		protect_inputs(output, inputs[i].stream, symbols->kallsyms);
	}
	for (int i = 0; i < count && !err; i++)
		err = read_input(&inputs[i], symbols);
	status = err || write_page(output, inputs) ? library_error() : EXIT_SUCCESS;
	for (int i = 0; i < count; i++) {
		pebs_html_close(inputs[i].html);
		pebs_stream_close(inputs[i].stream);
	}
	return status;
}

static int run_report(int argc, char **argv)
{
	struct pebs_decoder_options symbols = { .size = sizeof(symbols) };
	struct input inputs[2] = {};
	const char *output = NULL;
	int option, count;

	while ((option = next_option(argc, argv, "o:", options, help)) != -1)
		if (!symbol_option(&symbols, option, optarg))
			output = optarg;
	if (optind == argc)
		usage_error("name a recording");
	if (!output)
		usage_error("name the page with -o FILE.html");

	count = put_recordings_first((const char **)argv + optind, argc - optind) > 1 ? 2 : 1;
	for (int i = 0; i < count; i++)
		inputs[i].path = argv[optind++];
	if (count == 2 && !strcmp(inputs[0].path, "-") && !strcmp(inputs[1].path, "-"))
		usage_error("only one recording can come from standard input");
	symbols.elfs = (const char *const *)argv + optind;
	symbols.nr_elfs = argc - optind;
	return report(output, inputs, count, &symbols);
}
COMMAND("report", run_report, "Make a web page of a recording, or of two side by side");
