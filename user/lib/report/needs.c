// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds keys and fields by name, and explains those that a recording lacks. */
#include "base/error.h"
#include "report/names.h"
#include "report/needs.h"
#include "symbol/stack.h"

static int explain_name(pebs_name_at *name_at, const struct pebs_alias *aliases, const char *noun,
			struct pebs_nearest nearest)
{
	char all[512] = "";

	for (size_t i = 0, used = 0; name_at(i); i++, used = strlen(all)) {
		snprintf(all + used, sizeof(all) - used, "%s%s", i ? ", " : "", name_at(i));
		pebs_names_consider(&nearest, name_at(i));
	}
	for (; aliases && aliases->alias; aliases++)
		pebs_names_consider(&nearest, aliases->alias);
	if (nearest.name)
		return pebs_fail(-EINVAL, "unknown %s '%.*s'; did you mean '%s'?", noun,
				 (int)nearest.length, nearest.word, nearest.name);
	return pebs_fail(-EINVAL, "unknown %s '%.*s'; the %ss are %s", noun, (int)nearest.length,
			 nearest.word, noun, all);
}

static bool is_word(const char *name, const char *word, size_t length)
{
	return strlen(name) == length && !strncmp(name, word, length);
}

int pebs_needs_find_name(pebs_name_at *name_at, const struct pebs_alias *aliases, const char *noun,
			 const char *word, size_t length)
{
	for (const struct pebs_alias *alias = aliases; alias && alias->alias; alias++) {
		if (is_word(alias->alias, word, length)) {
			word = alias->name;
			length = strlen(word);
		}
	}
	for (size_t i = 0; name_at(i); i++)
		if (is_word(name_at(i), word, length))
			return i;
	return explain_name(name_at, aliases, noun,
			    (struct pebs_nearest){ .word = word, .length = length });
}

bool pebs_needs_are_met(const struct pebs_stream *stream, uint64_t needs)
{
	for (size_t i = 0; i < stream->events.count; i++) {
		const struct perf_event_attr *attr = &stream->events.at[i]->attr;
		bool is_dummy =
			attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
		uint64_t has =
			attr->sample_type | (pebs_stack_is_in(attr) ? PERF_SAMPLE_CALLCHAIN : 0);

		if (!is_dummy && (has & needs))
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
		{ PERF_SAMPLE_PHYS_ADDR, "physical address", "-d --phys-data" },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, "page size", "-d --data-page-size" },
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
