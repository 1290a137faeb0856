// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The planner against Intel's own data and against real cores' CPUID. Those tables are no part of
 * this project: they are in the folder that PEBS_HARDWARE names, or else in ../shared/hardware.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "events/plan.h"
#include "perf/intel.h"
#include "perf/pmu.h"
#include "unit/support/events.h"
#include "unit/support/real-cpus.h"

#define MAX_ROWS     4096
#define MSR_LATENCY  0x3f6
#define MSR_FRONTEND 0x3f7
#define UNSTATED     (-1)

/* A precise event, as Intel describes it. */
struct row {
	char table[32], name[80];
	uint64_t config, msr, msr_value, counters, even_counters;
	int address, alone; /* 0, 1 or UNSTATED */
};

static struct row rows[MAX_ROWS];
static size_t nr_rows;

static struct pebs_chip chip;
static struct pebs_sampled_events sampled;
static struct pebs_plan plan;
static const struct pebs_core *const core = &chip.types[0].core;

static unsigned int planned, refused, wrong;

#define expect(condition, format, ...)                                           \
	do {                                                                     \
		if (!(condition) && wrong++ < 40)                                \
			print_message(format ": %s\n", __VA_ARGS__, #condition); \
	} while (0)

/* Gives the file after its heading. */
static FILE *open_table(const char *name)
{
	char text[512];
	FILE *file;

	snprintf(text, sizeof(text), "%s/%s", getenv("PEBS_HARDWARE") ?: "../shared/hardware",
		 name);
	file = fopen(text, "re");
	if (!file)
		skip_because("there is no %s", text);
	assert_non_null(fgets(text, sizeof(text), file));
	return file;
}

static uint64_t parse_counters(char *list)
{
	uint64_t counters = 0;

	while (list && *list)
		counters |= BIT(strtoul(strsep(&list, ","), NULL, 10));
	return counters;
}

static int parse_flag(const char *text)
{
	return *text ? *text == '1' : UNSTATED;
}

static void read_rows(void)
{
	FILE *file = open_table("intel-events.tsv");
	char line[512];

	for (nr_rows = 0; nr_rows < MAX_ROWS && fgets(line, sizeof(line), file); nr_rows++) {
		struct row *row = &rows[nr_rows];
		char *rest = line;

		snprintf(row->table, sizeof(row->table), "%s", strsep(&rest, "\t"));
		snprintf(row->name, sizeof(row->name), "%s", strsep(&rest, "\t"));
		row->config = strtoull(strsep(&rest, "\t"), NULL, 16);
		row->msr = strtoull(strsep(&rest, "\t"), NULL, 16);
		row->msr_value = strtoull(strsep(&rest, "\t"), NULL, 16);
		row->counters = parse_counters(strsep(&rest, "\t"));
		row->even_counters = parse_counters(strsep(&rest, "\t"));
		row->address = parse_flag(strsep(&rest, "\t"));
		row->alone = parse_flag(strsep(&rest, "\n"));
	}
	fclose(file);
}

/* @cpu is FAMILY-MODEL[-[STEPPINGS]][/CORE_ID]. It gets more counters than any core has. */
static void use_cpu(const char *cpu)
{
	struct simple_pebs_info info = { .min_period = 128, .max_period = INT32_MAX };
	char *rest;
	unsigned int family = strtoul(cpu, &rest, 10), model = strtoul(rest + 1, &rest, 16);

	info.signature = (family > 15 ? (family - 15) << 20 | 0xf00 : family << 8) |
			 (model & 0xf0) << 12 | (model & 0xf) << 4;
	if (*rest == '-')
		info.signature |= rest[2] - '0';
	if (*rest == '/') {
		info.core_id = strtoul(rest + 1, NULL, 16);
		info.flags = SIMPLE_PEBS_INFO_HYBRID;
	}
	info.counters = info.pebs_counters = 0xfff | PEBS_FIXED_COUNTER(0) | PEBS_FIXED_COUNTER(1);
	/* That Goldmont has fewer than its successor is for the driver to say. */
	if (model == 0x5c || model == 0x5f)
		info.pebs_counters = 0x1;
	chip = (struct pebs_chip){ .precise = true };
	assert_int_equal(pebs_chip_add_cpu(&chip, &info, 0), 0);
}

/* Calls @check for each CPU of each of Intel's tables, with the count of those before it. */
static void for_each_table(void (*check)(const char *table, unsigned int earlier_cpus))
{
	FILE *file;
	char line[512];

	read_rows();
	file = open_table("intel-cpus.tsv");
	wrong = 0;
	while (fgets(line, sizeof(line), file)) {
		char *rest = line, *table = strsep(&rest, "\t");

		for (unsigned int earlier = 0; rest && *rest; earlier++) {
			use_cpu(strsep(&rest, " \n"));
			check(table, earlier);
		}
	}
	fclose(file);
	assert_int_equal(wrong, 0);
}

PEBS_PRINTF(1) static bool is_planned(const char *format, ...)
{
	static const struct pebs_capture_options options;
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pebs_sampled_free(&sampled);
	return !pebs_sampled_add(&sampled, &chip, text, &options) &&
	       !pebs_plan_make(&plan, &chip, 0, &sampled);
}

/* The reason must be given, and be true of the event. */
static bool is_rightly_refused(const struct row *row)
{
	if (strstr(pebs_error(), "lacks its second umask"))
		return row->config >> 40 && !(row->config & 0xff00);
	if (strstr(pebs_error(), "ldlat is not from 3"))
		return row->msr == MSR_LATENCY && row->msr_value < 3;
	if (strstr(pebs_error(), "the driver has no register"))
		return row->msr && row->msr != MSR_LATENCY && row->msr != MSR_FRONTEND;
	return strstr(pebs_error(), "the driver cannot use") &&
	       !(row->counters & chip.types[0].info.counters);
}

static void check_planned(const struct row *row)
{
	const struct simple_pebs_event *event = plan.events;
	const struct pebs_traits *traits = &sampled.at[0].on[0].traits;
	bool fixed = event->counter >= SIMPLE_PEBS_FIXED(0);
	bool address = !(event->flags & SIMPLE_PEBS_EVENT_NO_ADDRESS);
	/* Intel's newer lists do not say so of every event that counts retired loads or stores. */
	bool omitted = !strncmp(row->name, "MEM_", 4) && !strstr(row->name, "SWPF");

#define EXPECT(condition) expect(condition, "%s %s", row->table, row->name)
	EXPECT(event->config == (fixed ? 0 : row->config));
	EXPECT(row->counters & BIT(event->counter));
	EXPECT(!(traits->counters & chip.types[0].info.pebs_counters & ~row->counters));
	/* No load is as fast as the least threshold. */
	EXPECT(event->extra == (row->msr == MSR_LATENCY ? MAX(row->msr_value, 3) : row->msr_value));
	EXPECT(!!(event->flags & SIMPLE_PEBS_EVENT_LOAD_LATENCY) == (row->msr == MSR_LATENCY));
	EXPECT(!!(event->flags & SIMPLE_PEBS_EVENT_FRONTEND) == (row->msr == MSR_FRONTEND));
	EXPECT(row->address == UNSTATED || address == row->address || (address && omitted));
	EXPECT(row->alone == UNSTATED || traits->alone == row->alone);
	if (row->even_counters && !fixed && is_planned("%s:ppp", row->name))
		EXPECT(row->even_counters & BIT(event->counter));
}

static void check_precise_events(const char *table, unsigned int earlier_cpus)
{
	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		if (strcmp(row->table, table) != 0)
			continue;
		if (is_planned("%s", row->name)) {
			planned += !earlier_cpus;
			check_planned(row);
		} else {
			refused += !earlier_cpus;
			expect(is_rightly_refused(row), "%s: %s", table, pebs_error());
		}
	}
}

static void each_precise_event_is_planned_as_intel_says(void **state)
{
	(void)state;
	for_each_table(check_precise_events);
	print_message("%u of %zu events planned, %u refused\n", planned, nr_rows, refused);
	assert_int_equal(planned + refused, nr_rows);
	assert_true(planned && planned >= 0.98 * (double)nr_rows);
}

static const struct row *find_code(const char *table, uint64_t config, const char *in_name)
{
	for (const struct row *row = rows; row < rows + nr_rows; row++)
		if (row->config == config && !strcmp(row->table, table) &&
		    strstr(row->name, in_name))
			return row;
	return NULL;
}

static void check_other_events(const char *table, unsigned int earlier_cpus)
{
	const struct pebs_intel_event *event;

	if (earlier_cpus || !(core->quirks & PEBS_CORE_LISTED_ONLY))
		return;
	pebs_for_each_intel_event(event, core->list) {
		/* Linux's own precise cycles and instructions, and Skylake's uops. */
		bool excepted =
			event->config == core->portable[PEBS_CYCLES] ||
			event->config == PEBS_EVEN_CYCLES || event->config == 0x108001c2 ||
			(event->config == 0x00c0 && strcmp(core->name, "Silvermont") != 0) ||
			(event->config == 0x02c2 && !strcmp(core->name, "Skylake"));

		if (!excepted && !find_code(table, event->config, ""))
			expect(!is_planned("r%" PRIx64, event->config), "%s %s", table,
			       event->name);
	}
}

static void old_cores_refuse_what_intel_gives_no_pebs(void **state)
{
	(void)state;
	for_each_table(check_other_events);
}

static void check_portable_events(const char *table, unsigned int earlier_cpus)
{
	static const char *const words[PEBS_NR_PORTABLE][2] = {
		[PEBS_BRANCHES] = { "BR_INST_RETIRED.ALL_BRANCHES" },
		[PEBS_BRANCH_MISSES] = { "BR_MISP_RETIRED.ALL_BRANCHES" },
		[PEBS_TAKEN_BRANCHES] = { "BR_INST_RETIRED.NEAR_TAKEN", "ALL_TAKEN_BRANCHES" },
		[PEBS_LOCAL_DRAM_LOADS] = { "LOCAL_DRAM", "DRAM_HIT" },
		[PEBS_REMOTE_DRAM_LOADS] = { "REMOTE_DRAM" },
		[PEBS_FAR_LOADS] = { "LOCAL_PMM", "LOCAL_CXL" },
		[PEBS_REMOTE_FAR_LOADS] = { "REMOTE_PMM", "REMOTE_CXL" },
	};

	(void)earlier_cpus;
	for (int i = 0; i < PEBS_NR_PORTABLE; i++) {
		const char *name = pebs_portable_names[i].name;
		uint64_t config = core->portable[i];

		if (config && !core->extra[i])
			expect(is_planned("%s", name), "%s %s", table, name);
		if (config && words[i][0])
			expect(find_code(table, config, words[i][0]) ||
				       find_code(table, config, words[i][1] ?: words[i][0]),
			       "%s %s", table, name);
	}
}

static void portable_names_mean_what_they_say(void **state)
{
	(void)state;
	for_each_table(check_portable_events);
}

/* The names under which the owners filed their CPUs, and the cores that Intel says those have. */
static bool is_core_of(const char *cpu, const char *name)
{
	static const struct {
		const char *cpus, *big, *small;
	} known[] = {
		{ "Nehalem Bloomfield Lynnfield Clarksfield Auburndale Beckton", "Nehalem", NULL },
		{ "Clarkdale Gulftown Eagleton", "Westmere", NULL },
		{ "SandyBridge", "Sandy Bridge", NULL },
		{ "IvyBridge", "Ivy Bridge", NULL },
		{ "Haswell CrystalWell", "Haswell", NULL },
		{ "Broadwell", "Broadwell", NULL },
		{ "Skylake Cascade Cannon Amber Kaby Whiskey Comet Coffee", "Skylake", NULL },
		{ "ICX IceLake Tiger Rocket Lakefield Elkhart Jasper", "Ice Lake", "Tremont" },
		{ "Sapphire Emerald Alder Raptor Bartlett", "Golden Cove", "Gracemont" },
		{ "Meteor Granite ArrowLakeU", "Redwood Cove", "Crestmont" },
		{ "Lunar Arrow", "Lion Cove", "Skymont" },
		{ "Panther Wildcat", "Cougar Cove", "Darkmont" },
		{ "Diamondville PineView Tunnel Medfield Clover Cedar Centerton", "Bonnell", NULL },
		{ "Silvermont Braswell Avoton Moorefield SoFIA Spreadtrum", "Silvermont", NULL },
		{ "Knights", "Knights Landing", NULL },
		{ "Goldmont Denverton", "Goldmont", NULL },
	};
	uint32_t core_id = chip.types[0].info.core_id;
	bool small = PEBS_CORE_TYPE(core_id) == PEBS_CORE_TYPE_ATOM;

	if (!strcmp(cpu, "ArrowLakeH") && core_id == 0x20000002)
		return !strcmp(name, "Crestmont");
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		for (const char *word = known[i].cpus; word; word = strchr(word + 1, ' ')) {
			word += *word == ' ';
			if (!strncasecmp(cpu, word, strcspn(word, " ")))
				return !strcmp(name, small ? known[i].small ?: "" : known[i].big);
		}
	return false;
}

/* Each general counter that the probe finds takes an event, and one more event is refused. */
static void check_counters(const char *cpu)
{
	uint64_t general = chip.types[0].info.pebs_counters & PEBS_GENERAL_COUNTERS, used = 0;
	char list[256] = "branches";

	for (int i = 1; i < __builtin_popcountll(general); i++)
		snprintf(list + strlen(list), sizeof(list) - strlen(list), ",branches");
	expect(is_planned("%s", list), "%s: %s", cpu, pebs_error());
	for (unsigned int i = 0; i < plan.nr_events; i++)
		used |= BIT(plan.events[i].counter);
	expect(used == general, "%s", cpu);
	expect(!is_planned("%s,branches", list), "%s", cpu);
}

static void check_real_cpu(const struct real_cpu *cpu)
{
	struct simple_pebs_info info = {};
	struct pmu_features features;
	bool usable = !probe_features(&features, &cpu->facts);

	if (usable)
		probe_describe(&info, &features);
	info.signature = cpu->facts.features.eax;
	info.core_id = cpu->facts.core_id.eax;
	chip = (struct pebs_chip){ .precise = true };
	assert_int_equal(pebs_chip_add_cpu(&chip, &info, cpu->facts.more_features[0].edx), 0);
	expect(is_core_of(cpu->name, core->name) && core->list, "%s is %s", cpu->name, core->name);
	/* Bonnell has format 0. The chips for phones hide their debug store. */
	expect(usable ==
		       (strcmp(core->name, "Bonnell") != 0 && (cpu->facts.features.edx & BIT(21))),
	       "%s", cpu->name);
	refused += !usable;
	if (!usable)
		return;
	planned++;
	expect(is_planned("%s", pebs_sampled_default(&chip)), "%s: %s", cpu->name, pebs_error());
	for (int i = 0; i < PEBS_NR_PORTABLE; i++)
		if (core->portable[i])
			expect(is_planned("%s", pebs_portable_names[i].name) &&
				       (info.pebs_counters & BIT(plan.events[0].counter)),
			       "%s: %s", cpu->name, pebs_error());
	check_counters(cpu->name);
}

static void real_cores_get_their_core_and_counters(void **state)
{
	const struct real_cpu *cpus;
	size_t count = read_real_cpus(&cpus);

	(void)state;
	if (!count)
		skip_because("there is no table of real cores' CPUID");
	planned = refused = wrong = 0;
	for (size_t i = 0; i < count; i++)
		check_real_cpu(&cpus[i]);
	print_message("%u of %zu cores sample, %u are refused\n", planned, count, refused);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_precise_event_is_planned_as_intel_says),
		cmocka_unit_test(old_cores_refuse_what_intel_gives_no_pebs),
		cmocka_unit_test(portable_names_mean_what_they_say),
		cmocka_unit_test(real_cores_get_their_core_and_counters),
	};

	/* This machine's own PMUs must have no say. */
	pebs_pmu_folder = "/nonexistent";
	return cmocka_run_group_tests(tests, NULL, NULL);
}
