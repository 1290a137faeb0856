// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Expands the values of filters. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "reading-filters.h"
#include "tool.h"

#define FILE_PREFIX	"file://"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_LIST_FILE	(1 << 20)
#define NSEC_PER_SEC	UINT64_C(1000000000)

static void append(const char **list, char separator, const char *text)
{
	size_t used = *list ? strlen(*list) + 1 : 0, size = strlen(text) + 1;
	char *longer = keep_memory((void *)*list, used + size);

	if (used)
		longer[used - 1] = separator;
	memcpy(longer + used, text, size);
	*list = longer;
}

/* Gives the lines of a file as a list, without blank lines or the space around a name. */
static const char *read_list(const char *path, char separator, const char *option)
{
	static char text[MAX_LIST_FILE + 1];
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, sizeof(text), file) : 0;
	char *rest = text, *end = text;

	if (!file || ferror(file))
		die("%s: %s: %s", option, path, strerror(errno));
	fclose(file);
	if (size > MAX_LIST_FILE)
		die("%s: %s is over 1 MiB", option, path);
	if (memchr(text, 0, size))
		die("%s: %s is not UTF-8 text; it may be UTF-16", option, path);
	text[size] = 0;
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		rest += strlen(BYTE_ORDER_MARK);
	for (char *line; (line = strsep(&rest, "\r\n"));) {
		size_t length = strlen(line += strspn(line, " \t"));

		while (length && strchr(" \t", line[length - 1]))
			length--;
		if (!length)
			continue;
		end = (char *)memmove(end, line, length) + length;
		*end++ = separator;
	}
	if (end == text)
		die("%s: %s lists nothing", option, path);
	end[-1] = 0;
	return text;
}

void extend_list(const char **list, char separator, const char *option, const char *value)
{
	if (!*value)
		usage_error("%s: the list is empty", option);
	if (!strncmp(value, FILE_PREFIX, strlen(FILE_PREFIX)))
		value = read_list(value + strlen(FILE_PREFIX), separator, option);
	append(list, separator, value);
}

static bool take_percent(const char **text, double *percent)
{
	char *end;

	*percent = strtod(*text, &end);
	if (end == *text || *end != '%')
		return false;
	*text = end + 1;
	return *percent >= 0;
}

/* Takes "A%-B%", or "A%/N" for the Nth slice of that size, or "A%" for the first. */
static bool take_span(const char **text, double *from, double *to)
{
	char *end;

	*from = 0;
	if (!take_percent(text, to))
		return false;
	if (**text == '-') {
		++*text;
		*from = *to;
		if (!take_percent(text, to))
			return false;
	} else if (**text == '/') {
		*from = *to * ((double)strtol(*text + 1, &end, 10) - 1);
		*to += *from;
		*text = end;
	}
	return *from >= 0 && *from <= *to && *to <= 100 + 1e-9 && strchr(", ", **text);
}

const char *percentages_in_seconds(const char *spans, uint64_t first, uint64_t last)
{
	const char *seconds = NULL, *at = spans;

	do {
		uint64_t start, stop;
		double from, to;
		char text[64];

		if (!take_span(&at, &from, &to))
			usage_error("--time: '%s' is not a part of the whole, such as 10%%-20%% or "
				    "10%%/2",
				    spans);
		start = first + (uint64_t)((double)(last - first) * from / 100 + 0.5);
		stop = first + (uint64_t)((double)(last - first) * to / 100 + 0.5);
		/* So that no sample is in two slices. */
		stop = to >= 100 ? last : stop - (stop > start);
		snprintf(text, sizeof(text), "%" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64,
			 start / NSEC_PER_SEC, start % NSEC_PER_SEC, stop / NSEC_PER_SEC,
			 stop % NSEC_PER_SEC);
		append(&seconds, ' ', text);
	} while (*at++);
	return seconds;
}
