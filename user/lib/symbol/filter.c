// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Parses the filters, and holds samples against them. */
#include <ctype.h>
#include <stdlib.h>

#include "base/abi.h"
#include "base/time.h"
#include "symbol/filter.h"

static int compare_ranges(const void *a, const void *b)
{
	return pebs_compare_numbers(((const struct pebs_filter_range *)a)->first,
				    ((const struct pebs_filter_range *)b)->first);
}

static void join_ranges(struct pebs_filter_ranges *ranges)
{
	struct pebs_filter_range *last = ranges->at;

	qsort(ranges->at, ranges->count, sizeof(*ranges->at), compare_ranges);
	for (size_t i = 1; i < ranges->count; i++) {
		if (ranges->at[i].first <= last->last)
			last->last = MAX(last->last, ranges->at[i].last);
		else
			*++last = ranges->at[i];
	}
	ranges->count = last + 1 - ranges->at;
}

static int parse_ids(struct pebs_filter_ranges *ids, const char *list, const char *noun)
{
	const char *at = list;

	if (!list)
		return 0;
	do {
		struct pebs_filter_range *range = pebs_array_add(ids);
		char *end;
		long long id = strtoll(at, &end, 10);

		if (!range)
			return -ENOMEM;
		/* A task that is being torn down has -1. */
		if (end == at || (*end && *end != ',') || id < -1 || id > INT32_MAX)
			return pebs_fail(-EINVAL, "'%s' is not a list of %s ids, such as 12,345",
					 list, noun);
		range->first = range->last = (uint32_t)id;
		at = end;
	} while (*at++);
	join_ranges(ids);
	return 0;
}

/* Takes "SECONDS[.FRACTION]" from *@text. Without a digit there, it leaves *@time alone. */
static bool take_time(const char **text, uint64_t *time)
{
	uint64_t unit = NSEC_PER_SEC, seconds = 0;
	const char *at = *text;

	if (!isdigit((unsigned char)*at))
		return true;
	for (; isdigit((unsigned char)*at); at++) {
		seconds = 10 * seconds + (*at - '0');
		if (seconds >= UINT64_MAX / NSEC_PER_SEC)
			return false;
	}
	*time = seconds * NSEC_PER_SEC;
	if (*at == '.')
		for (at++; isdigit((unsigned char)*at) && (unit /= 10); at++)
			*time += (*at - '0') * unit;
	*text = at;
	return true;
}

static bool take_span(const char **text, struct pebs_filter_range *span)
{
	const char *start = *text;

	span->last = UINT64_MAX;
	if (!take_time(text, &span->first))
		return false;
	if (**text == ',') {
		++*text;
		if (!take_time(text, &span->last))
			return false;
	}
	span->last = span->last ?: UINT64_MAX;
	return *text != start && (!**text || **text == ' ');
}

static int parse_times(struct pebs_filter_ranges *times, const char *list)
{
	const char *at = list;

	if (!list)
		return 0;
	do {
		struct pebs_filter_range *span = pebs_array_add(times);

		if (!span)
			return -ENOMEM;
		at += strspn(at, " ");
		if (!take_span(&at, span))
			return pebs_fail(-EINVAL,
					 "'%s' is not a span of time in seconds, such as 12.5,13",
					 list);
		if (span->first > span->last)
			return pebs_fail(-EINVAL, "'%s': a span ends before it starts", list);
	} while (at[strspn(at, " ")]);
	join_ranges(times);
	return 0;
}

int pebs_filter_init(struct pebs_filter *filter, const struct pebs_decoder_options *options)
{
	int err = parse_ids(&filter->pids, options->pids, "process");

	err = err ?: parse_ids(&filter->tids, options->tids, "thread");
	err = err ?: parse_times(&filter->times, options->times);
	if (!err && options->cpus)
		err = pebs_cpus_parse(&filter->cpus, options->cpus);
	filter->has_cpus = options->cpus;
	filter->comms.list = options->comms;
	filter->dsos.list = options->dsos;
	filter->symbols.list = options->symbols;
	filter->events = options->events;
	filter->is_set = options->comms || options->pids || options->tids || options->cpus ||
			 options->dsos || options->symbols || options->times || options->events;
	return err;
}

void pebs_filter_destroy(struct pebs_filter *filter)
{
	free(filter->pids.at);
	free(filter->tids.at);
	free(filter->times.at);
	pebs_hash_clear(&filter->comms.verdicts, NULL);
	pebs_hash_clear(&filter->dsos.verdicts, NULL);
	pebs_hash_clear(&filter->symbols.verdicts, NULL);
	free(filter->wants_event.at);
}

int pebs_filter_check(const struct pebs_decoder_options *options)
{
	struct pebs_decoder_options ours;
	struct pebs_filter filter = { 0 };
	int err = pebs_copy_in(&ours, sizeof(ours), options) ?: pebs_filter_init(&filter, &ours);

	pebs_filter_destroy(&filter);
	return err;
}

bool pebs_filter_has_number(const struct pebs_filter_ranges *ranges, uint64_t number)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (number > ranges->at[middle].last)
			low = middle + 1;
		else if (number < ranges->at[middle].first)
			high = middle;
		else
			return true;
	}
	return !ranges->count;
}

bool pebs_filter_lists(const char *list, const char *name, size_t length)
{
	for (const char *at = list;; at++) {
		if (!strncmp(at, name, length) && (!at[length] || at[length] == ','))
			return true;
		at = strchr(at, ',');
		if (!at)
			return false;
	}
}

int pebs_filter_has_name(struct pebs_filter_names *names, const char *name)
{
	static const bool verdicts[] = { false, true };
	uint64_t hash = pebs_hash_number((uintptr_t)name);
	const bool *verdict;

	if (!names->list || !name)
		return !names->list;
	verdict = pebs_hash_find(&names->verdicts, hash, NULL, NULL);
	if (verdict)
		return *verdict;
	verdict = &verdicts[pebs_filter_lists(names->list, name, strlen(name))];
	return pebs_hash_add(&names->verdicts, hash, (void *)verdict) ?: *verdict;
}

/* "cycles" also stands for "cycles:u", "cycles/period=9/" and "cpu_core/cycles/P". */
static bool lists_event(const char *list, const char *name)
{
	const char *slash = strchr(name, '/'), *colon = strrchr(name, ':');

	if (pebs_filter_lists(list, name, strlen(name)))
		return true;
	if (colon && pebs_filter_lists(list, name, colon - name))
		return true;
	return slash && (pebs_filter_lists(list, name, slash - name) ||
			 pebs_filter_lists(list, slash + 1, strcspn(slash + 1, ",/:")));
}

static int explain_events(const struct pebs_filter *filter, const struct pebs_stream *stream)
{
	char all[512] = "";

	for (size_t i = 0, used = 0; i < stream->events.count; i++, used = strlen(all))
		snprintf(all + used, sizeof(all) - used, "%s%s", i ? ", " : "",
			 stream->events.at[i]->name);
	return pebs_fail(-ENODATA, "the recording has no event '%.200s'; it has %s", filter->events,
			 all);
}

static int match_events(struct pebs_filter *filter, const struct pebs_stream *stream)
{
	bool has_any = false;

	if (pebs_array_reserve(&filter->wants_event, stream->events.count))
		return -ENOMEM;
	filter->wants_event.count = stream->events.count;
	for (size_t i = 0; i < stream->events.count; i++) {
		filter->wants_event.at[i] = lists_event(filter->events, stream->events.at[i]->name);
		has_any |= filter->wants_event.at[i];
	}
	return has_any ? 0 : explain_events(filter, stream);
}

static int check_fields(const struct pebs_filter *filter, const struct pebs_sample *sample)
{
	const char *lacks = NULL;

	if (filter->has_cpus && !(sample->fields & PERF_SAMPLE_CPU))
		lacks = "CPU";
	if (filter->times.count && !(sample->fields & PERF_SAMPLE_TIME))
		lacks = "time";
	if ((filter->pids.count || filter->tids.count || filter->comms.list) &&
	    !(sample->fields & PERF_SAMPLE_TID))
		lacks = "task";
	if (likely(!lacks))
		return 0;
	return pebs_fail(-ENODATA,
			 "these samples have no %s to filter by; record with dumper -o FILE, or "
			 "perf record --sample-cpu",
			 lacks);
}

int pebs_filter_has_sample(struct pebs_filter *filter, const struct pebs_stream *stream,
			   const struct pebs_sample *sample)
{
	int err = 0;

	if (filter->events && sample->event >= filter->wants_event.count)
		err = match_events(filter, stream);
	if (err || (filter->events && !filter->wants_event.at[sample->event]))
		return err;
	return check_fields(filter, sample) ?:
					      pebs_filter_has_number(&filter->times, sample->time) &&
			       (!filter->has_cpus || pebs_cpus_has(&filter->cpus, sample->cpu));
}
