/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Gets the preloaded library into a command. */
#ifndef PEBS_CAPTURE_HEAP_COMMAND_H
#define PEBS_CAPTURE_HEAP_COMMAND_H

/* Why the loader would not preload into the program @name, such as "is setuid"; else NULL. */
const char *pebs_heap_command_obstacle(const char *name);

/* Starts out zeroed. */
struct pebs_heap_command {
	char **environment;
	int library_fd; /* 0 for none */
};

/* Makes our environment, with the library and the path of the area at @area_fd. */
int pebs_heap_command_prepare(struct pebs_heap_command *command, int area_fd);
void pebs_heap_command_destroy(struct pebs_heap_command *command);

#endif
