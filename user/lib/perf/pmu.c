// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The PMUs that the kernel describes in sysfs: their type, format and events files. */
#include <glob.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>

#include "base/io.h"
#include "base/util.h"
#include "perf/attr.h"
#include "perf/pmu.h"

const char *pebs_pmu_folder = "/sys/bus/event_source/devices";

/* IA32_PERFEVTSELx and the extra registers, as the kernel would describe them. */
static const struct {
	const char *term, *format;
} core_formats[] = {
	{ "event", "config:0-7" },	{ "umask", "config:8-15" },
	{ "edge", "config:18" },	{ "pc", "config:19" },
	{ "any", "config:21" },		{ "inv", "config:23" },
	{ "cmask", "config:24-31" },	{ "in_tx", "config:32" },
	{ "in_tx_cp", "config:33" },	{ "ldlat", "config1:0-15" },
	{ "frontend", "config1:0-23" }, { "offcore_rsp", "config1:0-63" },
};

int pebs_pmu_type(const char *pmu)
{
	char text[16];

	if (pebs_read_text(text, sizeof(text), "%s/%s/type", pebs_pmu_folder, pmu))
		return pebs_fail(-ENOENT, "this machine has no PMU named %s", pmu);
	return (int)(strtoul(text, NULL, 10) & INT_MAX);
}

bool pebs_pmu_is_core(const char *pmu)
{
	return !strcmp(pmu, "cpu") || !strcmp(pmu, "cpu_core") || !strcmp(pmu, "cpu_atom") ||
	       !strcmp(pmu, "cpu_lowpower");
}

int pebs_pmu_cpus(const char *pmu, struct pebs_cpus *cpus, bool *per_task)
{
	char path[PATH_MAX];
	int err;

	snprintf(path, sizeof(path), "%s/%s/cpumask", pebs_pmu_folder, pmu);
	err = pebs_cpus_read(cpus, path);
	*per_task = err == -ENOENT;
	if (err == -ENOENT) {
		snprintf(path, sizeof(path), "%s/%s/cpus", pebs_pmu_folder, pmu);
		err = pebs_cpus_read(cpus, path);
	}
	return err == -ENOENT ? 0 : err ?: 1;
}

static __u64 *config_word(struct perf_event_attr *attr, const char *format)
{
	if (!strncmp(format, "config:", strlen("config:")))
		return &attr->config;
	if (!strncmp(format, "config1:", strlen("config1:")))
		return &attr->config1;
	if (!strncmp(format, "config2:", strlen("config2:")))
		return &attr->config2;
	return NULL;
}

/* Spreads the term's value over the bits that @format lists, as in "config:0-7,32-35". */
static int deposit(struct perf_event_attr *attr, const struct pebs_term *term, const char *format)
{
	__u64 *word = config_word(attr, format);
	struct pebs_cpus bits; /* written like a list of CPUs */
	uint64_t value;
	int err = pebs_term_number(term, &value);

	if (err)
		return err;
	if (!word || pebs_cpus_parse(&bits, strchr(format, ':') + 1) ||
	    pebs_cpus_next(&bits, 63) >= 0)
		return pebs_fail(-EOPNOTSUPP, "%s has a format that is not supported: %s",
				 term->key, format);
	for (int bit = 0; bit < 64; bit++) {
		if (!pebs_cpus_has(&bits, bit))
			continue;
		*word = (*word & ~BIT(bit)) | (value & 1) << bit;
		value >>= 1;
	}
	if (value)
		return pebs_fail(-ERANGE, "%s=%s does not fit in %u bits", term->key, term->value,
				 pebs_cpus_count(&bits));
	return 1;
}

int pebs_pmu_set_term(struct pebs_event *event, const struct pebs_term *term, unsigned int flags)
{
	char format[128];

	if (!pebs_read_text(format, sizeof(format), "%s/%s/format/%s", pebs_pmu_folder, event->pmu,
			    term->key))
		return deposit(&event->attr, term, format);
	if (!(flags & PEBS_EVENT_ASSUME_CORE_PMU) || !pebs_pmu_is_core(event->pmu))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(core_formats); i++)
		if (!strcmp(term->key, core_formats[i].term))
			return deposit(&event->attr, term, core_formats[i].format);
	return 0;
}

static void read_unit(struct pebs_event *event, const char *name)
{
	char text[128];
	locale_t plain;

	pebs_read_text(event->unit, sizeof(event->unit), "%s/%s/events/%s.unit", pebs_pmu_folder,
		       event->pmu, name);
	if (pebs_read_text(text, sizeof(text), "%s/%s/events/%s.scale", pebs_pmu_folder, event->pmu,
			   name))
		return;
	/* The kernel writes a decimal point, whatever our caller's locale wants. */
	plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
	if (!plain)
		return;
	event->scale = strtod_l(text, NULL, plain);
	freelocale(plain);
}

int pebs_pmu_set_alias(struct pebs_event *event, const char *name)
{
	struct pebs_terms terms = {};
	char text[512];
	int err;

	if (pebs_read_text(text, sizeof(text), "%s/%s/events/%s", pebs_pmu_folder, event->pmu,
			   name))
		return 0;
	err = pebs_terms_parse(&terms, text, strlen(text));
	for (size_t i = 0; i < terms.count && err >= 0; i++) {
		const struct pebs_term *term = &terms.at[i];

		/* "?" leaves a term for the user to give. */
		if (term->value && !strcmp(term->value, "?"))
			continue;
		err = pebs_pmu_set_term(event, term, 0) ?: pebs_attr_set(&event->attr, term);
		if (!err)
			err = pebs_fail(-EINVAL, "%s uses the unknown term %s", name, term->key);
	}
	pebs_terms_free(&terms);
	if (err < 0)
		return err;
	read_unit(event, name);
	return 1;
}

bool pebs_pmu_find_alias(const char *name, char pmu[PEBS_PMU_NAME_SIZE])
{
	char pattern[PATH_MAX];
	const char *start;
	glob_t found;

	if (strpbrk(name, "*?[\\") || name[0] == '.')
		return false;
	snprintf(pattern, sizeof(pattern), "%s/*/events/%s", pebs_pmu_folder, name);
	if (glob(pattern, 0, NULL, &found))
		return false;
	start = found.gl_pathv[0] + strlen(pebs_pmu_folder) + 1;
	snprintf(pmu, PEBS_PMU_NAME_SIZE, "%.*s", (int)strcspn(start, "/"), start);
	globfree(&found);
	return true;
}
