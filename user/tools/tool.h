/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What all commands share: their registration, messages and option values. */
#ifndef TOOL_H
#define TOOL_H

#include <getopt.h>
#include <pebs.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE	  2
#define EXIT_INCONCLUSIVE 3

struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv); /* returns the exit status */
};

/* Makes @run_ the command "pebs NAME". The linker gathers these into one table. */
#define COMMAND(name_, run_, summary_)                             \
	static const struct command command_##run_ __attribute__(( \
		used, section("commands"), aligned(sizeof(void *)))) = { name_, summary_, run_ }

/* The start of each message: "dumper" or "pebs stat". */
extern const char *tool_name;

/* Each prints one line on standard error. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void die(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void usage_error(const char *format, ...);

/* Prints pebs_error() and returns EXIT_FAILURE. */
int library_error(void);

/* The same after a call that took the user's options, where an @err of -EINVAL is wrong usage. */
int options_error(int err);

/*
 * getopt_long() that ends the program on a wrong option, and after printing @help for -h or
 * --help, which the caller does not list. A '+' first in @letters stops at the first operand,
 * and a '-' gives each operand as the value of option 1.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *help);

/* These end the program unless @text is a value from @min to @max. */
uint64_t parse_number(const char *option, const char *text, uint64_t min, uint64_t max);
double parse_decimal(const char *option, const char *text, double min, double max);

/* The index of @text in @keywords, which ends with NULL; else the program ends. */
int parse_keyword(const char *option, const char *text, const char *const *keywords);

/* realloc() for what lasts until the program ends, as it does if this fails. */
void *keep_memory(void *old, size_t size);

/* Whether both paths lead to one file or pipe; never for a device, such as /dev/null. */
bool is_same_file(const char *path, const char *other);

/* Whether @fd is a terminal that knows escape sequences. */
bool is_smart_terminal(int fd);

/* What a shell would report for a wait status. */
int exit_status(int wait_status);

#endif
