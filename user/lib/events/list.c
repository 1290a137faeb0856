// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The events that this machine offers. */
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "events/sampled.h"
#include "perf/intel.h"
#include "perf/perf.h"
#include "perf/pmu.h"
#include "record/event-name.h"

struct lister {
	enum pebs_offer_kind kind;
	void (*each)(const struct pebs_offer *entry, void *context);
	void *context;
};

static uint64_t fields_of(const struct pebs_core *core, enum pebs_detail detail)
{
	uint64_t fields = 0;

	if (pebs_detail_has_address(detail))
		fields |= PERF_SAMPLE_ADDR;
	if (pebs_detail_has_latency(detail))
		fields |= PERF_SAMPLE_WEIGHT;
	if (detail >= PEBS_DETAIL_STORE_L1 && core->sources != PEBS_SOURCES_UNKNOWN)
		fields |= PERF_SAMPLE_DATA_SRC;
	return fields;
}

/* Completes @entry and passes it on. */
static void emit(const struct lister *lister, struct pebs_offer entry)
{
	entry.size = sizeof(entry);
	entry.kind = lister->kind;
	entry.meaning = entry.meaning ?: "";
	lister->each(&entry, lister->context);
}

static void list_portable(const struct lister *lister, const struct pebs_core_type *type,
			  const char *group)
{
	if (!type->known)
		emit(lister, (struct pebs_offer){
				     .name = pebs_sampled_nearest(type, PEBS_INSTRUCTIONS),
				     .group = group,
				     .meaning = "retired instructions; other raw codes work too",
				     .code = 0xc0,
			     });
	for (int i = 0; i < PEBS_NR_PORTABLE; i++) {
		struct pebs_offer entry = {
			.name = pebs_portable_names[i].name,
			.group = group,
			.meaning = pebs_portable_names[i].meaning,
			.code = type->core.portable[i],
		};

		if (!entry.code)
			continue;
		entry.fields =
			fields_of(&type->core, pebs_core_traits(&type->core, entry.code).detail);
		emit(lister, entry);
	}
}

/* Lists those of Intel's events that write records, or else those that do not. */
static void list_intel(const struct lister *lister, const struct pebs_core_type *type,
		       const char *group, bool has_pebs)
{
	const struct pebs_intel_event *event;

	pebs_for_each_intel_event(event, type->core.list) {
		struct pebs_traits traits = pebs_core_traits(&type->core, event->config);
		struct pebs_offer entry = { .name = event->name,
					    .group = group,
					    .code = event->config };
		bool precise = has_pebs && (traits.counters & event->counters &
					    (type->info.pebs_counters ?: ~0ULL));
		char extra[48];

		if (event->extra) {
			snprintf(extra, sizeof(extra),
				 traits.detail == PEBS_DETAIL_LOAD_LATENCY ? "ldlat=%" PRIu64 :
									     "config1=%#" PRIx64,
				 event->extra);
			entry.meaning = extra;
		}
		if (precise)
			entry.fields = fields_of(&type->core, traits.detail);
		if (precise == (lister->kind == PEBS_OFFER_VENDOR) &&
		    !(event->flags & PEBS_INTEL_DOUBTFUL))
			emit(lister, entry);
	}
}

static int list_cores(const struct lister *lister)
{
	char group[256], text[128];
	struct pebs_chip chip;
	struct pebs_cpus cpus;
	int err = pebs_cpus_online(&cpus);

	if (err)
		return err;
	err = pebs_chip_from_driver(&chip, &cpus);
	if (err == -ENOENT || err == -EACCES)
		pebs_chip_from_perf(&chip, &cpus);
	else if (err)
		return err;
	for (const struct pebs_core_type *type = chip.types; type < chip.types + chip.count;
	     type++) {
		snprintf(group, sizeof(group), "%s (%s), CPUs %s", type->core.name, type->pmu,
			 pebs_cpus_format(&type->cpus, text, sizeof(text)));
		if (lister->kind != PEBS_OFFER_PORTABLE)
			list_intel(lister, type, group, chip.precise);
		else if (chip.precise)
			list_portable(lister, type, group);
	}
	return 0;
}

/* An event that is busy or forbidden exists all the same. */
static bool kernel_has(const struct pebs_event_name *event)
{
	struct perf_event_attr attr = { .type = event->type,
					.config = event->config,
					.exclude_kernel = 1 };
	int err = pebs_perf_try(attr);

	if (err == -EACCES && event->type != PERF_TYPE_SOFTWARE)
		return pebs_pmu_type("cpu") >= 0 || pebs_pmu_type("cpu_core") >= 0;
	return !err || err == -EBUSY || err == -EACCES;
}

static void list_generic(const struct lister *lister)
{
	for (const struct pebs_event_name *event = pebs_event_names; event->name; event++) {
		struct pebs_offer entry = {
			.name = event->name,
			.group = event->type == PERF_TYPE_SOFTWARE ? "software" : "hardware",
			.meaning = event->meaning,
			.fields = strstr(event->name, "-faults") ? PERF_SAMPLE_ADDR : 0,
		};

		if (event->meaning && kernel_has(event))
			emit(lister, entry);
	}
}

/* Files such as NAME.scale and NAME.unit only describe an event. */
static void list_sysfs(const struct lister *lister)
{
	char pattern[PATH_MAX], name[2 * NAME_MAX + 3];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/*/events/*", pebs_pmu_folder);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *pmu = found.gl_pathv[i] + strlen(pebs_pmu_folder) + 1;
		const char *event = strrchr(pmu, '/') + 1;

		snprintf(name, sizeof(name), "%.*s/%s/", (int)strcspn(pmu, "/"), pmu, event);
		if (!strchr(event, '.'))
			emit(lister, (struct pebs_offer){ .name = name, .group = "sysfs" });
	}
	globfree(&found);
}

int pebs_list_events(enum pebs_offer_kind kind,
		     void (*each)(const struct pebs_offer *entry, void *context), void *context)
{
	struct lister lister = { kind, each, context };

	switch (kind) {
	case PEBS_OFFER_PORTABLE:
	case PEBS_OFFER_VENDOR:
		return list_cores(&lister);
	case PEBS_OFFER_PERF:
		list_generic(&lister);
		list_sysfs(&lister);
		return list_cores(&lister);
	}
	return pebs_fail(-EINVAL, "there is no kind of event numbered %d", kind);
}
