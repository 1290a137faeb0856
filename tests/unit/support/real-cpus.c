// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each row has a name, then "EAX,EBX,ECX,EDX" or nothing for each leaf, with tabs between. */
#include <stdio.h>
#include <stdlib.h>

#include "base/util.h"
#include "real-cpus.h"

#define MAX_CPUS 512

static u32 record_format(const struct probe_facts *facts)
{
	static const struct {
		u32 format;
		const char *models;
	} before_version_4[] = {
		{ 0, "\x1c\x26\x27\x35\x36" },
		{ 1, "\x1a\x1e\x1f\x2e\x25\x2c\x2f\x2a\x2d\x3a\x3e" },
	};
	const u8 granite_rapids = 0xad, arrow_lake_h = 0xc5;
	u8 version = facts->perfmon.eax, model = probe_model(facts->features.eax);

	if (version >= 6)
		return facts->perfmon_ext[PROBE_EXT_PEBS_COUNTERS].eax ? SIMPLE_PEBS_FORMAT_ARCH :
									 6;
	if (version == 5)
		return model == granite_rapids || model == arrow_lake_h ? 5 : 4;
	if (version == 4)
		return 3;
	for (size_t i = 0; i < ARRAY_SIZE(before_version_4); i++)
		if (strchr(before_version_4[i].models, model))
			return before_version_4[i].format;
	return 2;
}

static void read_row(struct real_cpu *cpu, char *row)
{
	const u64 baseline = BIT_ULL(14), lbr_with_info = 5;
	struct probe_facts *facts = &cpu->facts;
	struct probe_leaf *ext = facts->perfmon_ext;
	struct probe_leaf *columns[] = {
		&facts->features,
		facts->more_features,
		facts->more_features + 1,
		&facts->perfmon,
		&facts->core_id,
		&facts->lbr,
		ext,
		ext + 1,
		ext + 2,
		ext + 3,
		ext + 4,
		ext + 5,
	};
	u32 format;

	snprintf(cpu->name, sizeof(cpu->name), "%s", strsep(&row, "\t"));
	for (size_t i = 0; i < ARRAY_SIZE(columns) && row; i++) {
		char *cell = strsep(&row, "\t");
		u32 *words[] = { &columns[i]->eax, &columns[i]->ebx, &columns[i]->ecx,
				 &columns[i]->edx };

		for (size_t word = 0; word < ARRAY_SIZE(words) && cell; word++)
			*words[word] = strtoul(strsep(&cell, ","), NULL, 16);
	}
	format = record_format(facts);
	facts->capabilities = format << 8 | (format >= 4 ? baseline : 0) | lbr_with_info;
	facts->microcode = ~0U;
}

size_t read_real_cpus(const struct real_cpu **cpus)
{
	static struct real_cpu table[MAX_CPUS];
	FILE *file = fopen(getenv("PEBS_CPUID") ?: "../shared/hardware/cpuid.tsv", "re");
	size_t count = 0;
	char row[1024];

	*cpus = table;
	if (!file)
		return 0;
	for (bool heading = true; count < MAX_CPUS && fgets(row, sizeof(row), file);
	     heading = false)
		if (!heading)
			read_row(&table[count++], row);
	fclose(file);
	return count;
}
