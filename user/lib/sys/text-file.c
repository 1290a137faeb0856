// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Cuts a file into lines, in bounded memory. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/text-file.h"

/* Room for a line of /proc/interrupts with the most CPUs that Linux allows. */
#define BUFFER_SIZE (128 << 10)

/* /proc formats only as much as each read asks for, so an early stop saves the rest. */
static int visit_lines(int fd, char *buffer, pebs_line_visitor *visit, void *context)
{
	bool too_long = false;
	size_t kept = 0;
	ssize_t size;

	while ((size = TEMP_FAILURE_RETRY(read(fd, buffer + kept, BUFFER_SIZE - kept))) > 0) {
		const char *line = buffer, *end = buffer + kept + size, *newline;

		for (; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
			int result = too_long ? 0 : visit(context, line, newline + 1 - line);

			if (result)
				return result;
			too_long = false;
		}
		kept = end - line;
		memmove(buffer, line, kept);
		if (kept == BUFFER_SIZE) {
			too_long = true;
			kept = 0;
		}
	}
	buffer[kept] = '\0';
	return kept && !too_long && !size ? visit(context, buffer, kept) : 0;
}

int pebs_text_file_each_line(int fd, pebs_line_visitor *visit, void *context)
{
	char *buffer = malloc(BUFFER_SIZE);
	int result = buffer ? visit_lines(fd, buffer, visit, context) : pebs_no_memory();

	free(buffer);
	return result;
}

int pebs_text_file_read(const char *path, pebs_line_visitor *visit, void *context)
{
	int result, fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	result = pebs_text_file_each_line(fd, visit, context);
	close(fd);
	return result;
}
