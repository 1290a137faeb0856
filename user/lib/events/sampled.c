// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From event names to their codes on each core type. */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "events/sampled.h"
#include "perf/pmu.h"

#define NOT_PORTABLE PEBS_NR_PORTABLE

const struct pebs_portable_name pebs_portable_names[PEBS_NR_PORTABLE] = {
	[PEBS_CYCLES] = { "cycles", "cpu-cycles", "core cycles" },
	[PEBS_INSTRUCTIONS] = { "instructions", NULL, "retired instructions" },
	[PEBS_UOPS] = { "uops", NULL, "retired micro-operations" },
	[PEBS_BRANCHES] = { "branches", "branch-instructions", "retired branches" },
	[PEBS_BRANCH_MISSES] = { "branch-misses", NULL, "mispredicted branches" },
	[PEBS_LOADS] = { "loads", NULL, "every load" },
	[PEBS_STORES] = { "stores", NULL, "every store" },
	[PEBS_MEM_LOADS] = { "mem-loads", NULL, "timed loads, slower than ldlat= cycles" },
	[PEBS_MEM_STORES] = { "mem-stores", NULL, "stores, with all that the core tells" },
	[PEBS_L3_MISS_LOADS] = { "l3-miss-loads", NULL, "loads that miss the last cache" },
};

const char *pebs_sampled_nearest(const struct pebs_core_type *type, enum pebs_portable wanted)
{
	static const enum pebs_portable next_best[PEBS_NR_PORTABLE] = {
		[PEBS_UOPS] = PEBS_INSTRUCTIONS,       [PEBS_BRANCH_MISSES] = PEBS_BRANCHES,
		[PEBS_MEM_LOADS] = PEBS_LOADS,	       [PEBS_MEM_STORES] = PEBS_STORES,
		[PEBS_L3_MISS_LOADS] = PEBS_MEM_LOADS,
	};

	if (!type->known || wanted == NOT_PORTABLE)
		return "rc0:pp";
	while (!type->core.portable[wanted])
		wanted = next_best[wanted];
	return pebs_portable_names[wanted].name;
}

static bool has_exact_ip(const struct pebs_chip *chip)
{
	return chip->types[0].info.flags & SIMPLE_PEBS_INFO_EXACT_IP;
}

const char *pebs_sampled_default(const struct pebs_chip *chip)
{
	for (unsigned int i = 0; i < chip->count; i++)
		if (!chip->types[i].known)
			return "rc0:pp"; /* retired instructions, by Intel's architecture */
	if (chip->types[0].core.portable[PEBS_UOPS] == 0x01c2)
		return has_exact_ip(chip) ? "r1c2:pp" : "r1c2:p";
	return "instructions:pp";
}

static enum pebs_portable find_portable(const char *word)
{
	for (int i = 0; i < PEBS_NR_PORTABLE; i++) {
		const struct pebs_portable_name *known = &pebs_portable_names[i];

		if (!strcmp(word, known->name) || (known->alias && !strcmp(word, known->alias)))
			return i;
	}
	return NOT_PORTABLE;
}

static bool names_core_pmu(const struct pebs_event_spec *spec)
{
	return spec->has_slashes &&
	       (pebs_pmu_is_core(spec->word) || !strcmp(spec->word, "cpu_lowpower"));
}

/*
 * Finds the portable name in "NAME", "NAME/TERMS/" or "PMU/NAME,TERMS/". @rest becomes the same
 * event without it; it borrows @spec's strings, and reorders its terms.
 */
static enum pebs_portable split_portable(struct pebs_event_spec *spec, struct pebs_event_spec *rest)
{
	enum pebs_portable portable = find_portable(spec->word);

	*rest = *spec;
	rest->word = "cpu";
	rest->has_slashes = true;
	if (!names_core_pmu(spec))
		return portable;
	for (size_t i = 0; i < spec->terms.count; i++) {
		struct pebs_term term = spec->terms.at[i];

		portable = term.value ? NOT_PORTABLE : find_portable(term.key);
		if (portable == NOT_PORTABLE)
			continue;
		spec->terms.at[i] = spec->terms.at[--rest->terms.count];
		spec->terms.at[rest->terms.count] = term;
		break;
	}
	return portable;
}

static bool is_raw_code(const char *word)
{
	return word[0] == 'r' && !word[1 + strspn(word + 1, "0123456789abcdefABCDEFx")];
}

/* A raw code without a PMU is for every core type, as in perf. A vendor's name is for one. */
static bool is_meant_for(const struct pebs_chip *chip, const struct pebs_core_type *type,
			 const struct pebs_event_spec *spec,
			 const struct pebs_sampled_event *sampled)
{
	if (names_core_pmu(spec))
		return !strcmp(spec->word, "cpu") || !strcmp(spec->word, type->pmu);
	return !chip->hybrid || !sampled->on_core || is_raw_code(spec->word) ||
	       find_portable(spec->word) != NOT_PORTABLE ||
	       sampled->event.attr.type == (uint32_t)type->perf_type;
}

static bool is_core_code(const struct pebs_chip *chip, const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_RAW ||
	       (chip->hybrid && (attr->type == (uint32_t)pebs_pmu_type("cpu_atom") ||
				 attr->type == (uint32_t)pebs_pmu_type("cpu_lowpower")));
}

static struct pebs_variant encode(const struct pebs_sampled_event *sampled,
				  enum pebs_portable portable, const struct pebs_chip *chip,
				  const struct pebs_core_type *type)
{
	const struct perf_event_attr *attr = &sampled->event.attr;
	struct pebs_variant variant = { true, attr->type, attr->config, attr->config1, 0 };
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	const struct pebs_rule *rule;

	if (generic && chip->hybrid)
		variant.config |= (uint64_t)type->perf_type << PERF_PMU_TYPE_SHIFT;
	if (!sampled->on_core)
		return variant;
	if (portable != NOT_PORTABLE) {
		variant.present = type->core.portable[portable];
		variant.config |= type->core.portable[portable];
	}
	variant.type = type->perf_type;
	rule = pebs_core_rule(&type->core, variant.config);
	variant.detail = rule ? rule->detail : PEBS_DETAIL_NONE;
	if (variant.detail == PEBS_DETAIL_LOAD_LATENCY && !variant.config1)
		variant.config1 = PEBS_MIN_LATENCY;
	return variant;
}

static int explain_absence(const struct pebs_event_spec *spec, enum pebs_portable portable,
			   const struct pebs_core_type *type)
{
	if (!type)
		return pebs_fail(-ENOENT, "event '%s': none of the CPUs to sample has that PMU",
				 spec->text);
	if (!type->known)
		return pebs_fail(-ENOENT,
				 "event '%s': this CPU model is new to these tools, so "
				 "give a raw code such as rc0:pp",
				 spec->text);
	return pebs_fail(-ENOENT, "event '%s': %s cannot sample it precisely; the nearest is %s",
			 spec->text, type->core.name, pebs_sampled_nearest(type, portable));
}

static int add_variants(struct pebs_sampled_event *sampled, const struct pebs_chip *chip,
			const struct pebs_event_spec *spec, enum pebs_portable portable)
{
	const struct pebs_core_type *meant = NULL;
	bool any = false;

	sampled->on_core = is_core_code(chip, &sampled->event.attr);
	for (unsigned int i = 0; i < chip->count; i++) {
		if (!is_meant_for(chip, &chip->types[i], spec, sampled))
			continue;
		meant = &chip->types[i];
		sampled->on[i] = encode(sampled, portable, chip, meant);
		any |= sampled->on[i].present;
	}
	return any ? 0 : explain_absence(spec, portable, meant);
}

static int resolve(struct pebs_sampled_event *sampled, const struct pebs_chip *chip,
		   struct pebs_event_spec *spec)
{
	struct pebs_event_spec rest;
	enum pebs_portable portable = split_portable(spec, &rest);
	struct perf_event_attr *attr = &sampled->event.attr;
	int err;

	if (!chip->precise || portable == NOT_PORTABLE) {
		err = pebs_event_resolve(&sampled->event, spec,
					 chip->precise ? PEBS_EVENT_ASSUME_CORE_PMU : 0);
		if (err == -ENOENT && portable != NOT_PORTABLE)
			return pebs_fail(err,
					 "event '%s' needs PEBS, which perf lacks here (see "
					 "'pebs doctor')",
					 spec->text);
		return err ?: add_variants(sampled, chip, spec, NOT_PORTABLE);
	}
	err = pebs_event_resolve(&sampled->event, &rest, PEBS_EVENT_ASSUME_CORE_PMU);
	if (err)
		return err;
	if (!attr->precise_ip)
		attr->precise_ip = has_exact_ip(chip) ? 2 : 1;
	return add_variants(sampled, chip, spec, portable);
}

static void set_period(struct pebs_event *event, const struct pebs_capture_options *options)
{
	struct perf_event_attr *attr = &event->attr;
	bool each_matters = event->probe || attr->type == PERF_TYPE_TRACEPOINT ||
			    attr->type == PERF_TYPE_BREAKPOINT;

	if (attr->sample_period)
		return;
	attr->freq = options->frequency != 0;
	attr->sample_period = options->frequency ?: options->period;
	if (!attr->sample_period)
		attr->sample_period = each_matters ? 1 : PEBS_DEFAULT_PERIOD;
}

int pebs_sampled_add(struct pebs_sampled_events *events, const struct pebs_chip *chip,
		     const char *text, const struct pebs_capture_options *options)
{
	struct pebs_event_specs specs = {};
	size_t base = events->count;
	int err = pebs_specs_parse(&specs, text);

	for (size_t i = 0; i < specs.count && !err; i++) {
		struct pebs_sampled_event *sampled = pebs_array_add(events);

		err = sampled ? resolve(sampled, chip, &specs.at[i]) : -ENOMEM;
		if (err)
			break;
		sampled->event.leader += base;
		set_period(&sampled->event, options);
		if (sampled->event.attr.sample_type & PERF_SAMPLE_READ)
			err = pebs_fail(-EOPNOTSUPP, "event '%s': a capture reads no counts (:S)",
					sampled->event.name);
	}
	pebs_specs_free(&specs);
	return err;
}

void pebs_sampled_free(struct pebs_sampled_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		pebs_event_release(&events->at[i].event);
	free(events->at);
	memset(events, 0, sizeof(*events));
}

struct perf_event_attr pebs_sampled_attr(const struct pebs_sampled_event *sampled,
					 unsigned int type)
{
	struct perf_event_attr attr = sampled->event.attr;

	attr.type = sampled->on[type].type;
	attr.config = sampled->on[type].config;
	attr.config1 = sampled->on[type].config1;
	return attr;
}

unsigned int pebs_sampled_first_type(const struct pebs_sampled_event *sampled)
{
	unsigned int type = 0;

	while (!sampled->on[type].present)
		type++;
	return type;
}

/* Where the tables do not know the core, any precise event may have the detail. */
static bool has_detail(const struct pebs_sampled_event *sampled, const struct pebs_chip *chip,
		       bool (*test)(enum pebs_detail detail))
{
	for (unsigned int i = 0; i < chip->count; i++)
		if (sampled->on[i].present && sampled->event.attr.precise_ip &&
		    (!chip->types[i].known || test(sampled->on[i].detail)))
			return true;
	return false;
}

bool pebs_sampled_has_address(const struct pebs_sampled_event *sampled,
			      const struct pebs_chip *chip)
{
	const struct perf_event_attr *attr = &sampled->event.attr;

	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
		       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	return attr->type == PERF_TYPE_BREAKPOINT ||
	       has_detail(sampled, chip, pebs_detail_has_address);
}

bool pebs_sampled_has_latency(const struct pebs_sampled_event *sampled,
			      const struct pebs_chip *chip)
{
	return sampled->on_core && has_detail(sampled, chip, pebs_detail_has_latency);
}
