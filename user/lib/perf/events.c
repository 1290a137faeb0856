// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Lists of events, in which one name may stand for several. */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "perf/pmu.h"

static const char *const core_types[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

static int create(struct pebs_events **events)
{
	if (!*events)
		*events = calloc(1, sizeof(**events));
	return *events ? 0 : pebs_no_memory();
}

int pebs_events_add(struct pebs_events **events, const char *name,
		    const struct perf_event_attr *attr)
{
	struct pebs_event *event = create(events) ? NULL : pebs_array_add(&(*events)->list);

	if (!event)
		return -ENOMEM;
	event->attr = *attr;
	event->name = strdup(name);
	event->scale = 1;
	event->leader = (*events)->list.count - 1;
	return event->name ? 0 : pebs_no_memory();
}

static int add_event(struct pebs_events *events, const struct pebs_event_spec *spec)
{
	struct pebs_event event;
	int err = pebs_array_reserve(&events->list, events->list.count + 1);

	err = err ?: pebs_event_resolve(&event, spec, 0);
	if (err)
		return err;
	event.leader = events->list.count;
	events->list.at[events->list.count++] = event;
	return 0;
}

/* Adds @spec with another word in place of its own. */
static int add_renamed(struct pebs_events *events, const struct pebs_event_spec *spec, char *word)
{
	struct pebs_event_spec renamed = *spec;
	int err;

	renamed.word = word;
	if (asprintf(&renamed.text, "%s%s", word, spec->text + strlen(spec->word)) < 0)
		return pebs_no_memory();
	err = add_event(events, &renamed);
	free(renamed.text);
	return err;
}

/*
 * If @spec stands for several events, gives the folder below which @pattern finds them:
 * tracepoints with wildcards, or the numbered boxes of an uncore PMU.
 */
static const char *find_pattern(const struct pebs_event_spec *spec, char *pattern, size_t size)
{
	const char *colon = strchr(spec->word, ':'), *folder = NULL;
	int err;

	if (colon && strpbrk(spec->word, "*?")) {
		folder = pebs_tracepoint_folder(&err);
		if (folder)
			snprintf(pattern, size, "%s/%.*s/%s/", folder, (int)(colon - spec->word),
				 spec->word, colon + 1);
	} else if (spec->has_slashes && !colon && pebs_pmu_type(spec->word) < 0) {
		folder = pebs_pmu_folder;
		snprintf(pattern, size, "%s/%s%s/", folder, spec->word,
			 strchr(spec->word, '*') ? "" : "_[0-9]*");
	}
	return folder;
}

static int add_matches(struct pebs_events *events, const struct pebs_event_spec *spec)
{
	char pattern[PATH_MAX];
	const char *folder = find_pattern(spec, pattern, sizeof(pattern));
	glob_t found;
	int err = 0;

	if (!folder || glob(pattern, 0, NULL, &found))
		return add_event(events, spec);
	for (size_t i = 0; i < found.gl_pathc && !err; i++) {
		char *word = found.gl_pathv[i] + strlen(folder) + 1;
		char *slash = strchrnul(word, '/');

		/* "SYSTEM/NAME/" is a tracepoint, and "NAME/" a PMU. */
		if (*slash && slash[1])
			*slash = ':';
		*strchrnul(word, '/') = '\0';
		err = add_renamed(events, spec, word);
	}
	globfree(&found);
	return err;
}

/* Whether @word is one of Intel's names, but only for other core types than @core_type. */
static bool is_for_other_cores(const char *word, const char *core_type)
{
	bool listed = false;

	for (size_t i = 0; i < ARRAY_SIZE(core_types); i++)
		listed |= pebs_vendor_is_listed(word, core_types[i]);
	return listed && !pebs_vendor_is_listed(word, core_type);
}

static bool needs_core_type(const struct pebs_event *event)
{
	uint32_t type = event->attr.type;

	return !event->pmu[0] &&
	       (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW);
}

static int bind_to_core_type(struct pebs_event *event, const char *pmu)
{
	int type = pebs_pmu_type(pmu);
	char *name;

	if (type < 0)
		return type;
	if (asprintf(&name, "%s/%s/", pmu, event->name) < 0)
		return pebs_no_memory();
	free(event->name);
	event->name = name;
	snprintf(event->pmu, sizeof(event->pmu), "%s", pmu);
	if (event->attr.type == PERF_TYPE_RAW)
		event->attr.type = type;
	else
		event->attr.config |= (__u64)type << PERF_PMU_TYPE_SHIFT;
	return 0;
}

/*
 * Adds the @count specs of a group, or a lone one. Returns 1 if @core_type was given and an event
 * has been bound to it, else 0 or an error.
 */
static int add_group(struct pebs_events *events, const struct pebs_event_spec *specs, size_t count,
		     const char *core_type)
{
	size_t first = events->list.count;
	bool bound = false;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct pebs_event_spec spec = specs[i];

		spec.core_type = core_type;
		if (core_type && is_for_other_cores(spec.word, core_type))
			bound = true;
		else
			err = add_matches(events, &spec);
	}
	for (size_t i = first; i < events->list.count && !err; i++) {
		struct pebs_event *event = &events->list.at[i];

		if (count > 1)
			event->leader = first;
		if (core_type && needs_core_type(event)) {
			err = bind_to_core_type(event, core_type);
			bound = true;
		}
	}
	return err ?: bound;
}

/* On a hybrid CPU, a hardware event that names no PMU would count on the big cores only. */
static int add_for_each_core_type(struct pebs_events *events, const struct pebs_event_spec *specs,
				  size_t count)
{
	int again = 1;

	if (pebs_pmu_type(core_types[1]) < 0)
		return add_group(events, specs, count, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(core_types) && again > 0; i++)
		if (pebs_pmu_type(core_types[i]) >= 0)
			again = add_group(events, specs, count, core_types[i]);
	return MIN(again, 0);
}

int pebs_events_parse(struct pebs_events **events, const char *text)
{
	struct pebs_event_specs specs = {};
	int err = create(events) ?: pebs_specs_parse(&specs, text);

	for (size_t first = 0, end = 0; first < specs.count && !err; first = end) {
		while (end < specs.count && specs.at[end].leader == first)
			end++;
		err = add_for_each_core_type(*events, &specs.at[first], end - first);
	}
	pebs_specs_free(&specs);
	return err;
}

unsigned int pebs_events_count(const struct pebs_events *events)
{
	return events->list.count;
}

const char *pebs_events_name(const struct pebs_events *events, unsigned int event)
{
	return events->list.at[event].name;
}

struct perf_event_attr *pebs_events_attr(struct pebs_events *events, unsigned int event)
{
	return &events->list.at[event].attr;
}

unsigned int pebs_events_leader(const struct pebs_events *events, unsigned int event)
{
	return events->list.at[event].leader;
}

const char *pebs_events_unit(const struct pebs_events *events, unsigned int event, double *scale)
{
	*scale = events->list.at[event].scale;
	return events->list.at[event].unit;
}

void pebs_events_free(struct pebs_events *events)
{
	if (!events)
		return;
	for (size_t i = 0; i < events->list.count; i++)
		pebs_event_release(&events->list.at[i]);
	free(events->list.at);
	free(events);
}
