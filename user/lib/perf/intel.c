// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Looks Intel's event names up in the generated table. */
#include <cpuid.h>
#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/util.h"
#include "perf/intel.h"

#define MAX_NAME 128

struct listed_cpu {
	uint8_t family, model;
	uint16_t steppings; /* a mask */
	const char *pmu;
	size_t list;
};

#define P PEBS_INTEL_PRECISE
#define A PEBS_INTEL_ADDRESS
#define X PEBS_INTEL_DOUBTFUL
#include "perf/intel-table.h"

struct pebs_intel_cpu pebs_intel_cpu(uint32_t signature)
{
	struct pebs_intel_cpu cpu = {
		.family = (signature >> 8) & 0xf,
		.model = ((signature >> 4) & 0xf) | ((signature >> 12) & 0xf0),
		.stepping = signature & 0xf,
	};

	if (cpu.family == 0xf)
		cpu.family += (signature >> 20) & 0xff;
	return cpu;
}

uint32_t pebs_intel_signature(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	if (ebx != signature_INTEL_ebx || ecx != signature_INTEL_ecx || edx != signature_INTEL_edx)
		return 0;
	__cpuid(1, eax, ebx, ecx, edx);
	return eax;
}

/* A product of family 6 that has no list takes that of another with the same core. */
static unsigned int listed_model(unsigned int model, const char *pmu)
{
	switch (model) {
	case 0x5d: /* SoFIA */
	case 0x75: /* Lightning Mountain */
		return 0x37;
	case 0x66: /* Cannon Lake */
		return 0x4e;
	case 0x8a: /* Lakefield */
		return strcmp(pmu, "cpu_atom") ? 0x7e : 0x96;
	case 0xd7: /* Bartlett Lake */
		return 0xb7;
	default:
		return model;
	}
}

uint64_t pebs_intel_list(uint32_t signature, const char *pmu)
{
	struct pebs_intel_cpu cpu = pebs_intel_cpu(signature);

	if (cpu.family == 6)
		cpu.model = listed_model(cpu.model, pmu);
	if (!strcmp(pmu, "cpu"))
		pmu = "cpu_core";
	for (size_t i = 0; i < ARRAY_SIZE(listed_cpus); i++) {
		const struct listed_cpu *listed = &listed_cpus[i];

		if (listed->family == cpu.family && listed->model == cpu.model &&
		    (listed->steppings & BIT(cpu.stepping)) &&
		    (!strcmp(listed->pmu, "cpu") || !strcmp(listed->pmu, pmu)))
			return BIT(listed->list);
	}
	return 0;
}

const struct pebs_intel_event *pebs_intel_find(uint64_t list, const char *name)
{
	char key[MAX_NAME] = "";
	size_t at;

	for (size_t i = 0; name[i] && i < sizeof(key) - 1; i++)
		key[i] = (char)(name[i] == ':' ? '.' : toupper((unsigned char)name[i]));
	at = pebs_bisect(i, ARRAY_SIZE(intel_events), strcmp(intel_events[i].name, key) < 0);
	for (; at < ARRAY_SIZE(intel_events) && !strcmp(intel_events[at].name, key); at++)
		if (intel_events[at].lists & list)
			return &intel_events[at];
	return NULL;
}

int pebs_intel_check(const struct pebs_intel_event *event)
{
	if (event->flags & PEBS_INTEL_DOUBTFUL)
		return pebs_fail(-EOPNOTSUPP, "Linux's event data lacks its second umask: give the "
					      "raw code, with that in bits 40-47");
	return 0;
}

const struct pebs_intel_event *pebs_intel_next(uint64_t list, const struct pebs_intel_event *event)
{
	for (event = event ? event + 1 : intel_events;
	     event < intel_events + ARRAY_SIZE(intel_events); event++)
		if (event->lists & list)
			return event;
	return NULL;
}
