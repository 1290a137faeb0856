// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The events that have one name on every machine: hardware, software, cache, and raw codes. */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "perf/event.h"
#include "record/event-name.h"

#define NSEC_TO_MSEC 1e-6

static bool is_named(struct perf_event_attr *attr, const char *word)
{
	for (const struct pebs_event_name *known = pebs_event_names; known->name; known++) {
		if (strcasecmp(word, known->name) != 0 &&
		    (!known->alias || strcasecmp(word, known->alias) != 0))
			continue;
		attr->type = known->type;
		attr->config = known->config;
		return true;
	}
	return false;
}

/* Steps over the word that *@text starts with, and a dash after it. Returns its index, or -1. */
static int take_word(const char *const (*words)[2], int count, const char **text)
{
	for (int i = 0; i < 2 * count; i++) {
		const char *word = words[i / 2][i % 2], *after;

		if (!word || strncasecmp(*text, word, strlen(word)) != 0)
			continue;
		after = *text + strlen(word);
		if (!*after || (*after == '-' && after[1])) {
			*text = after + (*after == '-');
			return i / 2;
		}
	}
	return -1;
}

/* CACHE-OPERATION-RESULT, of which one of the last two may be left out. */
static bool is_cache_event(struct perf_event_attr *attr, const char *word)
{
	int cache = take_word(pebs_event_name_caches, PERF_COUNT_HW_CACHE_MAX, &word);
	int operation = take_word(pebs_event_name_operations, PERF_COUNT_HW_CACHE_OP_MAX, &word);
	int result = take_word(pebs_event_name_results, PERF_COUNT_HW_CACHE_RESULT_MAX, &word);

	if (cache < 0 || (operation < 0 && result < 0) || *word)
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | MAX(operation, 0) << 8 | MAX(result, 0) << 16;
	return true;
}

static bool is_raw_code(struct perf_event_attr *attr, const char *word)
{
	const char *digits = word + (strncmp(word, "r0x", 3) ? 1 : 3);
	size_t length;

	if (word[0] != 'r')
		return false;
	length = strspn(digits, "0123456789abcdefABCDEF");
	if (!length || length > 16 || digits[length])
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = strtoull(digits, NULL, 16);
	return true;
}

int pebs_generic_event(struct pebs_event *event, const char *word)
{
	struct perf_event_attr *attr = &event->attr;

	if (!is_named(attr, word))
		return is_cache_event(attr, word) || is_raw_code(attr, word);
	if (attr->type == PERF_TYPE_SOFTWARE &&
	    (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK)) {
		snprintf(event->unit, sizeof(event->unit), "msec");
		event->scale = NSEC_TO_MSEC;
	}
	return 1;
}
