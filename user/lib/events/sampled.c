// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From event names to their codes on each core type. */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "events/sampled.h"
#include "perf/intel.h"
#include "perf/pmu.h"

#define NOT_PORTABLE PEBS_NR_PORTABLE
#define BASIC_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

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
	[PEBS_TAKEN_BRANCHES] = { "taken-branches", NULL, "branches that were taken" },
	[PEBS_LOCAL_DRAM_LOADS] = { "local-dram-loads", NULL, "loads from this socket's DRAM" },
	[PEBS_REMOTE_DRAM_LOADS] = { "remote-dram-loads", NULL,
				     "loads from another socket's DRAM" },
	[PEBS_FAR_LOADS] = { "far-loads", NULL, "loads from this socket's far memory" },
	[PEBS_REMOTE_FAR_LOADS] = { "remote-far-loads", NULL,
				    "loads from another socket's far memory" },
};

const char *pebs_sampled_nearest(const struct pebs_core_type *type, enum pebs_portable wanted)
{
	/* For the others it is cycles, which every core has. */
	static const enum pebs_portable next_best[PEBS_NR_PORTABLE] = {
		[PEBS_UOPS] = PEBS_INSTRUCTIONS,
		[PEBS_BRANCH_MISSES] = PEBS_BRANCHES,
		[PEBS_MEM_LOADS] = PEBS_LOADS,
		[PEBS_MEM_STORES] = PEBS_STORES,
		[PEBS_L3_MISS_LOADS] = PEBS_MEM_LOADS,
		[PEBS_TAKEN_BRANCHES] = PEBS_BRANCHES,
		[PEBS_LOCAL_DRAM_LOADS] = PEBS_L3_MISS_LOADS,
		[PEBS_REMOTE_DRAM_LOADS] = PEBS_L3_MISS_LOADS,
		[PEBS_FAR_LOADS] = PEBS_L3_MISS_LOADS,
		[PEBS_REMOTE_FAR_LOADS] = PEBS_L3_MISS_LOADS,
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
	if (chip->types[0].info.flags & SIMPLE_PEBS_INFO_GUEST)
		return "uops:pp";
	if (chip->types[0].core.portable[PEBS_UOPS] == 0x01c2)
		return has_exact_ip(chip) ? "r1c2:pp" : "r1c2:p";
	return chip->types[0].core.portable[PEBS_INSTRUCTIONS] ? "instructions:pp" : "branches:pp";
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
	return spec->has_slashes && pebs_pmu_is_core(spec->word);
}

/* Whether @word is a portable name or one of Intel's, whose code differs with the core type. */
static bool is_name(const struct pebs_chip *chip, const char *word)
{
	for (unsigned int i = 0; i < chip->count; i++)
		if (pebs_intel_find(chip->types[i].core.list, word))
			return true;
	return find_portable(word) != NOT_PORTABLE;
}

/*
 * Finds such a name in "NAME", "NAME/TERMS/" or "PMU/NAME,TERMS/", or gives NULL. @rest becomes the
 * same event without it; it borrows @spec's strings, and reorders its terms.
 */
static const char *split_name(const struct pebs_chip *chip, struct pebs_event_spec *spec,
			      struct pebs_event_spec *rest)
{
	*rest = *spec;
	rest->word = "cpu";
	rest->has_slashes = true;
	if (!names_core_pmu(spec))
		return is_name(chip, spec->word) ? spec->word : NULL;
	for (size_t i = 0; i < spec->terms.count; i++) {
		struct pebs_term term = spec->terms.at[i];

		if (term.value || !is_name(chip, term.key))
			continue;
		spec->terms.at[i] = spec->terms.at[--rest->terms.count];
		spec->terms.at[rest->terms.count] = term;
		return term.key;
	}
	return NULL;
}

static bool is_raw_code(const char *word)
{
	return word[0] == 'r' && !word[1 + strspn(word + 1, "0123456789abcdefABCDEFx")];
}

/* A raw code without a PMU is for every core type, as in perf. A name from libpfm4 is for one. */
static bool is_meant_for(const struct pebs_chip *chip, const struct pebs_core_type *type,
			 const struct pebs_event_spec *spec,
			 const struct pebs_sampled_event *sampled)
{
	if (names_core_pmu(spec))
		return !strcmp(spec->word, "cpu") || !strcmp(spec->word, type->pmu);
	return !chip->hybrid || !sampled->on_core || is_raw_code(spec->word) ||
	       is_name(chip, spec->word) || sampled->event.attr.type == (uint32_t)type->perf_type;
}

static bool is_core_code(const struct pebs_chip *chip, const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_RAW ||
	       (chip->hybrid && (attr->type == (uint32_t)pebs_pmu_type("cpu_atom") ||
				 attr->type == (uint32_t)pebs_pmu_type("cpu_lowpower")));
}

static void encode_portable(struct pebs_variant *variant, const struct pebs_core *core,
			    enum pebs_portable portable, unsigned int precision)
{
	uint64_t config = core->portable[portable];

	if (portable == PEBS_CYCLES && precision == 3 && (core->quirks & PEBS_CORE_EVEN_CYCLES))
		config = PEBS_EVEN_CYCLES;
	variant->present = config;
	variant->config |= config;
	variant->config1 = variant->config1 ?: core->extra[portable];
}

static int encode_intel(struct pebs_variant *variant, const struct pebs_core *core,
			const char *name)
{
	const struct pebs_intel_event *event = pebs_intel_find(core->list, name);

	variant->present = event;
	if (!event)
		return 0;
	variant->config |= event->config;
	variant->config1 = variant->config1 ?: event->extra;
	variant->traits = pebs_core_traits(core, variant->config);
	/* One code may have a name for the fixed counter, the general ones, and the even ones. */
	variant->traits.counters &= event->counters;
	if (strstr(event->name, "PREC_DIST") && core->even_counters)
		variant->traits.counters &= core->even_counters;
	return pebs_intel_check(event);
}

static int encode(struct pebs_sampled_event *sampled, const char *name,
		  const struct pebs_chip *chip, unsigned int index)
{
	const struct pebs_core_type *type = &chip->types[index];
	const struct perf_event_attr *attr = &sampled->event.attr;
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	struct pebs_variant *variant = &sampled->on[index];
	int err = 0;

	*variant = (struct pebs_variant){ true, attr->type, attr->config, attr->config1, {} };
	if (generic && chip->hybrid)
		variant->config |= (uint64_t)type->perf_type << PERF_PMU_TYPE_SHIFT;
	if (!sampled->on_core)
		return 0;
	variant->type = type->perf_type;
	if (name && find_portable(name) == NOT_PORTABLE) {
		err = encode_intel(variant, &type->core, name);
	} else {
		/* The modifier P takes whatever there is. */
		if (name)
			encode_portable(variant, &type->core, find_portable(name),
					sampled->event.open_flags ? 0 : attr->precise_ip);
		variant->traits = pebs_core_traits(&type->core, variant->config);
	}
	if (variant->traits.detail == PEBS_DETAIL_LOAD_LATENCY && !variant->config1)
		variant->config1 = PEBS_MIN_LATENCY;
	return err;
}

static int explain_absence(const char *name, const struct pebs_core_type *type)
{
	if (!type)
		return pebs_fail(-ENOENT, "none of the CPUs to sample has that PMU");
	if (!type->known)
		return pebs_fail(-ENOENT,
				 "this CPU model is new to these tools, so give a raw code "
				 "such as rc0:pp");
	if (find_portable(name) == NOT_PORTABLE)
		return pebs_fail(-ENOENT, "%s has no such event", type->core.name);
	return pebs_fail(-ENOENT, "%s cannot sample it precisely; the nearest is %s",
			 type->core.name, pebs_sampled_nearest(type, find_portable(name)));
}

static int add_variants(struct pebs_sampled_event *sampled, const struct pebs_chip *chip,
			const struct pebs_event_spec *spec, const char *name)
{
	const struct pebs_core_type *meant = NULL;
	bool any = false;
	int err = 0;

	sampled->on_core = is_core_code(chip, &sampled->event.attr);
	for (unsigned int i = 0; i < chip->count && !err; i++) {
		if (!is_meant_for(chip, &chip->types[i], spec, sampled))
			continue;
		meant = &chip->types[i];
		err = encode(sampled, name, chip, i);
		any |= sampled->on[i].present;
	}
	if (!err && !any)
		err = explain_absence(name ?: spec->word, meant);
	return err ? pebs_fail(err, "event '%s': %s", spec->text, pebs_error()) : 0;
}

/* As in perf, one of Intel's names is precise without the modifier p only if it has to be. */
static bool implies_precision(const struct pebs_sampled_event *sampled, const char *name)
{
	enum pebs_detail detail = sampled->on[pebs_sampled_first_type(sampled)].traits.detail;

	return find_portable(name) != NOT_PORTABLE || pebs_detail_has_address(detail);
}

static int resolve(struct pebs_sampled_event *sampled, const struct pebs_chip *chip,
		   struct pebs_event_spec *spec)
{
	struct pebs_event_spec rest;
	const char *name = split_name(chip, spec, &rest);
	struct perf_event_attr *attr = &sampled->event.attr;
	int err;

	if (!chip->precise || !name) {
		err = pebs_event_resolve(&sampled->event, spec,
					 chip->precise ? PEBS_EVENT_ASSUME_CORE_PMU : 0);
		if (err == -ENOENT && name)
			return pebs_fail(err,
					 "event '%s' needs PEBS, which perf lacks here (see "
					 "'pebs doctor')",
					 spec->text);
		return err ?: add_variants(sampled, chip, spec, NULL);
	}
	err = pebs_event_resolve(&sampled->event, &rest, PEBS_EVENT_ASSUME_CORE_PMU);
	err = err ?: add_variants(sampled, chip, spec, name);
	if (!err && !attr->precise_ip && implies_precision(sampled, name))
		attr->precise_ip = has_exact_ip(chip) ? 2 : 1;
	return err;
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

/* All events of a capture have the same fields and clock, which its options choose. */
static int check_common_terms(const struct pebs_event *event,
			      const struct pebs_capture_options *options)
{
	const struct perf_event_attr *attr = &event->attr;
	struct perf_event_attr unmet = {
		.size = sizeof(unmet),
		.sample_type = attr->sample_type & ~(BASIC_FIELDS | options->fields),
		.branch_sample_type = attr->branch_sample_type,
		.sample_regs_intr = attr->sample_regs_intr,
		.use_clockid = attr->use_clockid,
		.clockid = attr->clockid,
	};
	char terms[512];

	if (attr->sample_type & PERF_SAMPLE_READ)
		return pebs_fail(-EOPNOTSUPP, "event '%s': a capture reads no counts (:S)",
				 event->name);
	if (pebs_attr_format(&unmet, terms, sizeof(terms)) || terms[0])
		return pebs_fail(
			-EINVAL,
			"event '%s': %s cannot be set for one event: the capture's options, "
			"such as -d, -j and -I, choose the fields for all",
			event->name, terms);
	return 0;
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
		err = check_common_terms(&sampled->event, options);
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
		    (!chip->types[i].known || test(sampled->on[i].traits.detail)))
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
