// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The one list of generic events, which serves parsing, listing and naming. */
#include <string.h>

#include "base/util.h"
#include "record/event-name.h"

#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define LOAD_MISSES(cache) \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16

const struct pebs_event_name pebs_event_names[] = {
	{ SOFTWARE(CPU_CLOCK), "cpu-clock", NULL, "nanoseconds on a CPU, by a timer" },
	{ SOFTWARE(TASK_CLOCK), "task-clock", NULL, "nanoseconds that a task runs" },
	{ SOFTWARE(PAGE_FAULTS), "page-faults", "faults", "page faults" },
	{ SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", NULL, "those that need no disk" },
	{ SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", NULL, "those that do" },
	{ SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs", "switches between tasks" },
	{ SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations",
	  "moves of a task to another CPU" },
	{ SOFTWARE(CGROUP_SWITCHES), "cgroup-switches", NULL, "switches between cgroups" },
	{ SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", NULL, NULL },
	{ SOFTWARE(EMULATION_FAULTS), "emulation-faults", NULL, NULL },
	{ SOFTWARE(DUMMY), "dummy", NULL, NULL },
	{ SOFTWARE(BPF_OUTPUT), "bpf-output", NULL, NULL },
	{ HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles", "core cycles" },
	{ HARDWARE(REF_CPU_CYCLES), "ref-cycles", NULL, "cycles at a constant rate" },
	{ HARDWARE(INSTRUCTIONS), "instructions", NULL, "retired instructions" },
	{ HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "retired branches" },
	{ HARDWARE(BRANCH_MISSES), "branch-misses", NULL, "mispredicted branches" },
	{ HARDWARE(CACHE_REFERENCES), "cache-references", NULL, "requests to the last cache" },
	{ HARDWARE(CACHE_MISSES), "cache-misses", NULL, "those that miss it" },
	{ HARDWARE(BUS_CYCLES), "bus-cycles", NULL, NULL },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend",
	  NULL },
	{ HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend", NULL },
	{ LOAD_MISSES(L1D), "L1-dcache-load-misses", NULL, "misses of the first data cache" },
	{ LOAD_MISSES(L1I), "L1-icache-load-misses", NULL, "misses of the instruction cache" },
	{ LOAD_MISSES(DTLB), "dTLB-load-misses", NULL, "page walks for loads" },
	{ LOAD_MISSES(ITLB), "iTLB-load-misses", NULL, "page walks for code" },
	{},
};

const char *const pebs_event_name_caches[PERF_COUNT_HW_CACHE_MAX][2] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1d" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1i" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

const char *const pebs_event_name_operations[PERF_COUNT_HW_CACHE_OP_MAX][2] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch" },
};

const char *const pebs_event_name_results[PERF_COUNT_HW_CACHE_RESULT_MAX][2] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "accesses" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* "LLC-loads", but "LLC-load-misses". */
static bool name_cache_event(uint64_t config, char *name, size_t size)
{
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	if (cache >= PERF_COUNT_HW_CACHE_MAX || operation >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return false;
	snprintf(name, size, "%s-%s%s", pebs_event_name_caches[cache][0],
		 pebs_event_name_operations[operation][result], result ? "-misses" : "");
	return true;
}

static void name_event(const struct perf_event_attr *attr, char *name, size_t size)
{
	/* On hybrid CPUs, the upper half of a hardware event's number selects the PMU. */
	uint64_t config = attr->type == PERF_TYPE_SOFTWARE ? attr->config : (uint32_t)attr->config;
	const struct pebs_event_name *known = pebs_event_names;

	while (known->name && (known->type != attr->type || known->config != config))
		known++;
	if (known->name)
		snprintf(name, size, "%s", known->name);
	else if (attr->type == PERF_TYPE_RAW)
		snprintf(name, size, "raw 0x%llx", attr->config);
	else if (attr->type != PERF_TYPE_HW_CACHE || !name_cache_event(config, name, size))
		snprintf(name, size, "type %u config 0x%llx", attr->type, attr->config);
}

void pebs_event_name_of(const struct perf_event_attr *attr, char *name, size_t size)
{
	bool some_levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* Any modifier makes perf leave guests out, and it spells only what differs from that. */
	bool guest_excluded_by_default = some_levels || attr->precise_ip;
	bool show_side = attr->exclude_host || attr->exclude_guest == guest_excluded_by_default;
	char modifiers[16];
	size_t used;

	snprintf(modifiers, sizeof(modifiers), "%s%s%s%.*s%s%s",
		 some_levels && !attr->exclude_kernel ? "k" : "",
		 some_levels && !attr->exclude_user ? "u" : "",
		 some_levels && !attr->exclude_hv ? "h" : "", (int)attr->precise_ip, "ppp",
		 show_side && !attr->exclude_host ? "H" : "",
		 show_side && !attr->exclude_guest ? "G" : "");
	name_event(attr, name, size);
	used = strlen(name);
	if (modifiers[0])
		snprintf(name + used, size - used, ":%s", modifiers);
}
