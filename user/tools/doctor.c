// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs doctor: whether this machine can do PEBS, and what to do if not. */
#include <stdlib.h>

#include "tool.h"

enum {
	OPTION_SELF_TEST = 256,
	OPTION_SAVE,
};

static const char help[] =
	"usage: pebs doctor [--self-test] [--save FILE]\n"
	"\n"
	"Says whether this machine can do PEBS through the driver and through perf, and how to\n"
	"remove each obstacle. Put its output in a bug report.\n"
	"\n"
	"      --self-test   also sample a workload with known answers, and compare with perf\n"
	"      --save FILE   do that, and write a file to attach to a report, pass or fail\n";

static const struct option options[] = {
	{ "self-test", no_argument, NULL, OPTION_SELF_TEST },
	{ "save", required_argument, NULL, OPTION_SAVE },
	{},
};

/* @context tells whether a test's result has been printed. */
static void print_diagnosis(const struct pebs_diagnosis *diagnosis, void *context)
{
	/* By enum pebs_diagnosis_kind. */
	static const char *const check_labels[] = { "ok", "note", "NO" };
	static const char *const test_labels[] = { "pass", "skip", "FAIL" };
	bool *testing = context;
	char text[4096];

	if (diagnosis->is_test && !*testing)
		putchar('\n');
	*testing = diagnosis->is_test;
	pebs_escape(text, sizeof(text), diagnosis->text, PEBS_ESCAPE_TEXT);
	printf("%-4s  %-11s  %s\n", (*testing ? test_labels : check_labels)[diagnosis->kind],
	       diagnosis->topic, text);
	if (diagnosis->fix)
		printf("%17s  %s\n", "fix:", diagnosis->fix);
	fflush(stdout);
}

/* With @path, the findings come first. */
static int self_test(const char *path)
{
	bool testing = false;
	int failures;

	/* The findings tell of the watchdog already. */
	pebs_on_warning(NULL, NULL);
	failures = path ? pebs_doctor_save(path, print_diagnosis, &testing) :
			  (int)pebs_doctor_self_test(print_diagnosis, &testing);
	if (failures < 0)
		return library_error();
	printf("\nSelf-test: %s\n", failures ? "FAIL" : "pass");
	if (path)
		printf("Please attach %s to a report.\n", path);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_doctor(int argc, char **argv)
{
	bool wants_test = false, driver, perf;
	const char *path = NULL;
	unsigned int working;
	int option;

	while ((option = next_option(argc, argv, "", options, help)) != -1) {
		wants_test = true;
		if (option == OPTION_SAVE)
			path = optarg;
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	if (path)
		return self_test(path);

	working = pebs_doctor_examine(print_diagnosis, &(bool){ false });
	driver = working & 1U << PEBS_SOURCE_DRIVER;
	perf = working & 1U << PEBS_SOURCE_PERF;
	printf("\nPEBS through the driver: %s\nPEBS through perf: %s\n", driver ? "yes" : "no",
	       perf ? "yes" : "no");
	if (!wants_test)
		return driver || perf ? EXIT_SUCCESS : EXIT_FAILURE;
	if (driver)
		return self_test(NULL);
	puts("\nSelf-test: FAIL, as the driver cannot sample");
	return EXIT_FAILURE;
}
COMMAND("doctor", run_doctor, "Check whether this machine can do PEBS");
