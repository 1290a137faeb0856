// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* samples --top: a histogram that refreshes. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

#include "histogram.h"
#include "reading.h"

#define MAX_WARNINGS 8
/* The totals, an empty line, the heading, the rows left out, and the cursor's line. */
#define FRAME_LINES  5
#define CLEAR_SCREEN "\033[H\033[J"

/* Each refresh would wipe warnings off the screen, so they wait for the end. */
static char *warnings[MAX_WARNINGS];
static size_t nr_warnings;

static void keep_warning(const char *message, void *context)
{
	if (is_quiet())
		return;
	if (*(bool *)context && nr_warnings < MAX_WARNINGS)
		warnings[nr_warnings++] = strdup(message);
	else
		note("%s", message);
}

static int refresh(struct view *view, bool is_terminal, bool is_first)
{
	struct winsize window = { 0 };
	int err = pebs_histogram_sort(view->histogram, &view->totals);

	if (err)
		return err;
	if (is_terminal) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
		view->max_columns = window.ws_col ?: 80;
	}
	view->max_rows = MAX((window.ws_row ?: 25) - FRAME_LINES, 1);
	fputs(is_terminal ? CLEAR_SCREEN : is_first ? "" : "\n", stdout);
	print_table(view);
	return 0;
}

/* Has the terminal pass on each key at once. False if it is not ours. */
static bool take_keyboard(struct termios *saved)
{
	struct termios mode;

	if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, saved))
		return false;
	mode = *saved;
	mode.c_lflag &= ~(ICANON | ECHO);
	mode.c_cc[VMIN] = 1;
	return !tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

static void read_keys(void)
{
	struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
	char key;

	while (poll(&keyboard, 1, 0) > 0 && read(STDIN_FILENO, &key, 1) == 1)
		if (key == 'q' || key == 'Q')
			raise(SIGINT);
}

int show_top(struct view *view, double delay, bool takes_keys)
{
	static bool is_terminal;
	double next_refresh = status_now() + MIN(delay, 1);
	struct termios saved;
	bool is_first = true;
	int result;

	is_terminal = is_smart_terminal(STDOUT_FILENO);
	takes_keys = takes_keys && is_terminal && take_keyboard(&saved);
	/* One write for each frame keeps it from flickering. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	pebs_on_warning(keep_warning, &is_terminal);
	do {
		if (takes_keys)
			read_keys();
		result = pebs_histogram_read(view->histogram);
		if (result < 0 || (result && status_now() < next_refresh))
			continue;
		next_refresh = status_now() + delay;
		result = refresh(view, is_terminal, is_first) ?: result;
		is_first = false;
	} while (result > 0 && !fflush(stdout));

	if (takes_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved);
	fflush(stdout);
	is_terminal = false;
	for (size_t i = 0; i < nr_warnings; i++) {
		note("%s", warnings[i] ?: "out of memory");
		free(warnings[i]);
	}
	return MIN(result, 0);
}
