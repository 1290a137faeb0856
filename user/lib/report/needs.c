// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds keys and fields by name, and explains those that a recording lacks. */
#include "base/error.h"
#include "report/needs.h"

int pebs_needs_find_name(pebs_name_at *name_at, const char *noun, const char *word, size_t length)
{
	char all[512] = "";
	const char *name;

	for (size_t i = 0; (name = name_at(i)); i++) {
		size_t used = strlen(all);

		if (strlen(name) == length && !strncmp(name, word, length))
			return i;
		snprintf(all + used, sizeof(all) - used, "%s%s", i ? ", " : "", name);
	}
	return pebs_fail(-EINVAL, "unknown %s '%.*s'; the %ss are %s", noun, (int)length, word,
			 noun, all);
}

bool pebs_needs_are_met(const struct pebs_stream *stream, uint64_t needs)
{
	for (size_t i = 0; i < stream->events.count; i++) {
		const struct perf_event_attr *attr = &stream->events.at[i]->attr;
		bool is_dummy =
			attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;

		if (!is_dummy && (attr->sample_type & needs))
			return true;
	}
	return false;
}

int pebs_needs_explain(const char *name, uint64_t needs)
{
	static const struct {
		uint64_t field;
		const char *what, *how;
	} fixes[] = {
		{ PERF_SAMPLE_TID, "task", "dumper -o FILE" },
		{ PERF_SAMPLE_TIME, "time", "dumper -o FILE" },
		{ PERF_SAMPLE_CPU, "CPU", "dumper -o FILE, or perf record --sample-cpu" },
		{ PERF_SAMPLE_ADDR, "data address", "-d and an event such as mem-loads" },
		{ PERF_SAMPLE_DATA_SRC, "data source", "-d and an event such as mem-loads" },
		{ PERF_SAMPLE_WEIGHT, "latency", "-W and an event such as mem-loads" },
		{ PERF_SAMPLE_PHYS_ADDR, "physical address", "perf record --phys-data" },
		{ PERF_SAMPLE_REGS_INTR, "registers", "-I" },
		{ PERF_SAMPLE_REGS_USER, "user registers", "perf record --user-regs" },
		{ PERF_SAMPLE_BRANCH_STACK, "branch stack", "-j any" },
		{ PERF_SAMPLE_CALLCHAIN, "call chain", "-g" },
		{ PERF_SAMPLE_RAW, "hardware record", "the driver, and --tsc or -R" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fixes); i++)
		if (fixes[i].field & needs)
			return pebs_fail(-ENODATA, "'%s': these samples have no %s; record with %s",
					 name, fixes[i].what, fixes[i].how);
	return pebs_fail(-ENODATA, "'%s': these samples lack it", name);
}
