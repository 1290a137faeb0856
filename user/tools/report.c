// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs report: makes a web page of one recording, or of two side by side. */
#include <argz.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sides.h"

static const char help[] =
	"usage: pebs report -o OUT.html [OPTIONS] [FILE...] [ELF[@ADDRESS]...]\n"
	"       pebs report -o OUT.html [OPTIONS] FILE_A... --against FILE_B...\n"
	"\n"
	"Make one self-contained web page of a recording, by default perf.data: its warnings and\n"
	"losses, samples over time, flame graph, functions and, after 'dumper -d', its data.\n"
	"Two recordings are compared, and more than two are read as one.\n"
	"\n"
	"  -o, --output OUT        write the page there; - is standard output\n" SIDES_HELP
	"      --join              read even two recordings as one\n" READING_HELP "\n" FILTER_HELP;

enum {
	OPTION_JOIN = 256
};

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "join", no_argument, NULL, OPTION_JOIN },
	SIDES_OPTIONS,
	READING_OPTIONS,
	{},
};

struct input {
	struct pebs_stream *stream;
	struct pebs_html *html;
	/* The warnings from before there was a page to take them, each with its NUL. */
	char *early;
	size_t early_size;
};

/* @context is the input that is being read, if any. */
static void on_warning(const char *message, void *context)
{
	struct input *input = context;

	status_clear();
	if (!is_quiet())
		note("%s", message);
	if (input && (input->html ? pebs_html_warn(input->html, message) :
				    argz_add(&input->early, &input->early_size, message)))
		die("out of memory");
}

/* Only an older page may be replaced, or some other text in a file that is named like one. */
static void protect_output(const char *path)
{
	const char *suffix = strrchr(path, '.');
	struct stat status;
	char start[512] = "";
	size_t size;
	FILE *file;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !(file = fopen(path, "re")))
		return;
	size = fread(start, 1, sizeof(start), file);
	fclose(file);
	if (memchr(start, 0, size) ||
	    (size && start[0] != '<' && (!suffix || strcmp(suffix, ".html") != 0)))
		die("%s is no web page, and may be a recording: remove it, or choose another name",
		    path);
}

static void protect_files(const char *output, const struct input *inputs, const char *kallsyms)
{
	if (!strcmp(output, "-"))
		return;
	if (pebs_file_is_input(inputs[0].stream, output) ||
	    (inputs[1].stream && pebs_file_is_input(inputs[1].stream, output)) ||
	    (kallsyms && is_same_file(kallsyms, output)))
		die("%s is also an input: write to another file", output);
	protect_output(output);
}

static int read_input(struct input *input, const struct side *side)
{
	const char *title = strcmp(side->title, "-") ? side->title : "standard input";
	const char *warning = NULL;
	int result;

	pebs_on_warning(on_warning, input);
	result = pebs_html_open(&input->html, input->stream, title, &side->reading.options);
	while (!result && (warning = argz_next(input->early, input->early_size, warning)))
		result = pebs_html_warn(input->html, warning);
	if (result)
		return result;
	while ((result = pebs_html_read(input->html)) > 0)
		show_progress(input->stream);
	status_clear();
	pebs_on_warning(on_warning, NULL);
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

static int report(const char *output, struct sides *sides)
{
	struct input inputs[2] = {};
	int err = 0, status;

	for (int i = 0; i < sides->count; i++) {
		sides->at[i].reading.on_warning = on_warning;
		sides->at[i].reading.context = &inputs[i];
		inputs[i].stream = side_open(&sides->at[i]);
	}
	protect_files(output, inputs, sides->reading.options.kallsyms);
	for (int i = 0; i < sides->count && !err; i++)
		err = read_input(&inputs[i], &sides->at[i]);
	status = err || write_page(output, inputs) ? library_error() : EXIT_SUCCESS;
	pebs_on_warning(on_warning, NULL);
	for (int i = 0; i < sides->count; i++) {
		pebs_html_close(inputs[i].html);
		pebs_stream_close(inputs[i].stream);
		free(inputs[i].early);
	}
	return status;
}

static int run_report(int argc, char **argv)
{
	struct sides sides = { .reading = READING_INIT };
	const char *output = NULL;
	int option, status;

	while ((option = next_option(argc, argv, "-o:" READING_LETTERS, options, help)) != -1) {
		if (option == 'o')
			output = optarg;
		else if (option == OPTION_JOIN)
			sides.joins = true;
		else
			sides_option(&sides, option, optarg);
	}
	while (optind < argc)
		sides_option(&sides, OPTION_OPERAND, argv[optind++]);
	sides_split(&sides, DEFAULT_RECORDING);
	if (!output)
		usage_error("name the page with -o FILE.html");
	status = report(output, &sides);
	sides_release(&sides);
	return status;
}
COMMAND("report", run_report, "Make a web page of a recording, or of two side by side");
