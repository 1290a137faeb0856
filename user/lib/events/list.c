// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The events that this machine offers. */
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "events/list.h"
#include "events/sampled.h"
#include "perf/perf.h"
#include "perf/pmu.h"
#include "record/event-name.h"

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

static void list_core(const struct pebs_lister *lister, const struct pebs_core_type *type)
{
	char group[256], cpus[128];

	snprintf(group, sizeof(group), "%s (%s), CPUs %s", type->core.name, type->pmu,
		 pebs_cpus_format(&type->cpus, cpus, sizeof(cpus)));
	if (!type->known)
		pebs_list_emit(lister,
			       (struct pebs_offer){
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
			fields_of(&type->core, pebs_core_rule(&type->core, entry.code)->detail);
		pebs_list_emit(lister, entry);
	}
}

static int list_portable(const struct pebs_lister *lister)
{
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
	for (unsigned int i = 0; i < chip.count && chip.precise; i++)
		list_core(lister, &chip.types[i]);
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

static void list_generic(const struct pebs_lister *lister)
{
	for (const struct pebs_event_name *event = pebs_event_names; event->name; event++) {
		struct pebs_offer entry = {
			.name = event->name,
			.group = event->type == PERF_TYPE_SOFTWARE ? "software" : "hardware",
			.meaning = event->meaning,
			.fields = strstr(event->name, "-faults") ? PERF_SAMPLE_ADDR : 0,
		};

		if (event->meaning && kernel_has(event))
			pebs_list_emit(lister, entry);
	}
}

/* Files such as NAME.scale and NAME.unit only describe an event. */
static void list_sysfs(const struct pebs_lister *lister)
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
			pebs_list_emit(lister,
				       (struct pebs_offer){ .name = name, .group = "sysfs" });
	}
	globfree(&found);
}

int pebs_list_events(enum pebs_offer_kind kind,
		     void (*each)(const struct pebs_offer *entry, void *context), void *context)
{
	struct pebs_lister lister = { kind, each, context };

	switch (kind) {
	case PEBS_OFFER_PORTABLE:
		return list_portable(&lister);
	case PEBS_OFFER_VENDOR:
		return pebs_list_vendor_events(&lister);
	case PEBS_OFFER_PERF:
		list_generic(&lister);
		list_sysfs(&lister);
		return 0;
	}
	return pebs_fail(-EINVAL, "there is no kind of event numbered %d", kind);
}
