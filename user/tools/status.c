// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The status line on a terminal. */
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "status.h"
#include "tool.h"

#define INTERVAL   0.25 /* seconds */
#define ERASE_LINE "\033[K"

static bool is_shown, is_silent;
static double due;

double status_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool status_is_due(void)
{
	double now = status_now();

	if (is_silent || now < due)
		return false;
	due = now + INTERVAL;
	/* A job in the background leaves the terminal alone. */
	return is_smart_terminal(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp();
}

void status_show(const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, ERASE_LINE "%s: %s\r", tool_name, text);
	is_shown = true;
}

void status_clear(void)
{
	if (is_shown)
		fputs(ERASE_LINE, stderr);
	is_shown = false;
}

void status_note(const char *format, ...)
{
	char text[2048];
	va_list args;

	if (is_silent)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	status_clear();
	note("%s", text);
}

void status_silence(void)
{
	is_silent = true;
}

static void print_warning(const char *message, void *context)
{
	(void)context;
	status_note("%s", message);
}

void status_start(void)
{
	due = status_now() + INTERVAL;
	pebs_on_warning(print_warning, NULL);
}
