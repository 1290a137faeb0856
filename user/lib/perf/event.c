// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From one event's syntax to its perf_event_attr. */
#include <stdlib.h>

#include "base/error.h"
#include "perf/attr.h"
#include "perf/pmu.h"

static int use_pmu(struct pebs_event *event, const char *pmu, unsigned int flags)
{
	int type = pebs_pmu_type(pmu);

	if (type < 0 && (flags & PEBS_EVENT_ASSUME_CORE_PMU) && pebs_pmu_is_core(pmu))
		type = PERF_TYPE_RAW;
	if (type < 0)
		return type;
	snprintf(event->pmu, sizeof(event->pmu), "%s", pmu);
	event->attr.type = type;
	return 1;
}

static int sysfs_event(struct pebs_event *event, const char *word)
{
	char pmu[PEBS_PMU_NAME_SIZE];

	if (!pebs_pmu_find_alias(word, pmu) || use_pmu(event, pmu, 0) < 0)
		return 0;
	return pebs_pmu_set_alias(event, word);
}

/* "cycles:x" would otherwise be taken for a tracepoint. */
static int misspelled_modifiers(struct pebs_event *event, const char *word)
{
	const char *colon = strchr(word, ':');
	char name[64];

	if (!colon)
		return 0;
	snprintf(name, sizeof(name), "%.*s", (int)(colon - word), word);
	if (!pebs_generic_event(event, name))
		return 0;
	return pebs_modifiers_apply(&event->attr, colon + 1);
}

/* Both are written A:B. libpfm4 comes second, as it is slow to start and lists tracepoints too. */
static int tracepoint_or_vendor_event(struct pebs_event *event, const char *word)
{
	int found = pebs_tracepoint_event(event, word);

	return found > 0 ? found : pebs_vendor_event(event, word, "cpu") ?: found;
}

static int find_by_name(struct pebs_event *event, const char *word)
{
	static int (*const sources[])(struct pebs_event *, const char *) = {
		pebs_generic_event,
		pebs_breakpoint_event,
		pebs_probe_event,
		misspelled_modifiers,
		sysfs_event,
		tracepoint_or_vendor_event,
		NULL,
	};
	int found = 0;

	for (size_t i = 0; sources[i] && !found; i++)
		found = sources[i](event, word);
	return found;
}

static int resolve_word(struct pebs_event *event, const struct pebs_event_spec *spec,
			unsigned int flags)
{
	int found;

	if (spec->has_slashes && use_pmu(event, spec->word, flags) > 0)
		return 0;
	if (spec->core_type && pebs_vendor_is_listed(spec->word, spec->core_type))
		found = pebs_vendor_event(event, spec->word, spec->core_type);
	else
		found = find_by_name(event, spec->word);
	if (found)
		return found < 0 ? found : 0;
	if (spec->has_slashes)
		return pebs_fail(-ENOENT, "this machine has no PMU named %s", spec->word);
	return pebs_fail(-ENOENT, "no event has this name here ('pebs list' shows some)");
}

/* A name between a core PMU's slashes, as in cpu_atom/cycles/ or cpu/r1c2/. */
static int set_core_name(struct pebs_event *event, const char *name)
{
	struct pebs_event named = {};
	int found = pebs_generic_event(&named, name) ?: pebs_vendor_event(&named, name, event->pmu);

	if (found <= 0 || named.attr.type == PERF_TYPE_SOFTWARE)
		return found < 0 ? found : 0;
	event->attr.config = named.attr.config;
	event->attr.config1 = event->attr.config1 ?: named.attr.config1;
	if (named.attr.type == PERF_TYPE_HARDWARE || named.attr.type == PERF_TYPE_HW_CACHE) {
		if (strcmp(event->pmu, "cpu") != 0)
			event->attr.config |= (__u64)event->attr.type << PERF_PMU_TYPE_SHIFT;
		event->attr.type = named.attr.type;
	}
	return 1;
}

static int set_pmu_term(struct pebs_event *event, const struct pebs_term *term, unsigned int flags)
{
	int found = pebs_pmu_set_term(event, term, flags);

	if (!found && !term->value)
		found = pebs_pmu_set_alias(event, term->key);
	return found;
}

static int set_term(struct pebs_event *event, const struct pebs_term *term, unsigned int flags)
{
	int found = 0;

	if (!strcmp(term->key, "name") && term->value) {
		free(event->name);
		event->name = strdup(term->value);
		return event->name ? 0 : pebs_no_memory();
	}
	if (event->pmu[0])
		found = set_pmu_term(event, term, flags);
	if (!found)
		found = pebs_attr_set(&event->attr, term);
	if (!found && !term->value && pebs_pmu_is_core(event->pmu))
		found = set_core_name(event, term->key);
	if (found)
		return found < 0 ? found : 0;
	if (!event->pmu[0])
		return pebs_fail(-EINVAL, "unknown term '%s'", term->key);
	return pebs_fail(-ENOENT, "%s has no term or event '%s' (see %s/%s)", event->pmu, term->key,
			 pebs_pmu_folder, event->pmu);
}

int pebs_event_resolve(struct pebs_event *event, const struct pebs_event_spec *spec,
		       unsigned int flags)
{
	int err;

	*event = (struct pebs_event){
		.attr.size = sizeof(event->attr),
		.name = strdup(spec->text),
		.scale = 1,
		.open_flags = strchr(spec->modifiers, 'P') ? PEBS_PERF_BEST_PRECISION : 0,
		.leader = spec->leader,
	};
	err = event->name ? resolve_word(event, spec, flags) : pebs_no_memory();
	for (size_t i = 0; i < spec->terms.count && !err; i++)
		err = set_term(event, &spec->terms.at[i], flags);
	if (!err)
		err = pebs_modifiers_apply(&event->attr, spec->modifiers);
	if (!err)
		return 0;
	pebs_event_release(event);
	return pebs_fail(err, "event '%s': %s", spec->text, pebs_error());
}

void pebs_event_release(struct pebs_event *event)
{
	free(event->name);
	free(event->probe);
	event->name = event->probe = NULL;
}
