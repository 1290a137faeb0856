// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Event syntax and attr fields, against a sysfs tree of PMUs that few machines have. */
#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>

#include "base/util.h"
#include "perf/pmu.h"
#include "support/events.h"

static char tree[32];

static void add_file(const char *name, const char *text)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", tree, name);
	for (char *slash = path + strlen(tree); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	file = fopen(path, "w");
	assert_non_null(file);
	fprintf(file, "%s\n", text);
	fclose(file);
}

static int make_tree(UNUSED void **state)
{
	snprintf(tree, sizeof(tree), "/tmp/pebs-pmus-XXXXXX");
	pebs_pmu_folder = mkdtemp(tree);
	add_file("cpu/type", "4");
	add_file("cpu/format/event", "config:0-7,32-35");
	add_file("cpu/format/umask", "config:8-15");
	add_file("cpu/format/inv", "config:23");
	add_file("cpu/format/ldlat", "config1:0-15");
	add_file("cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
	add_file("power/type", "20");
	add_file("power/cpumask", "0,8");
	add_file("power/format/event", "config:0-7");
	add_file("power/events/energy-pkg", "event=0x02");
	add_file("power/events/energy-pkg.unit", "Joules");
	add_file("power/events/energy-pkg.scale", "2.3283064365386962890625e-10");
	add_file("uncore_imc_0/type", "21");
	add_file("uncore_imc_1/type", "22");
	add_file("uncore_imc_free_running_0/type", "23");
	add_file("intel_pt/type", "24");
	add_file("intel_pt/format/tsc", "config:10");
	add_file("kprobe/type", "6");
	add_file("kprobe/format/retprobe", "config:0");
	return 0;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
			UNUSED struct FTW *walk)
{
	return remove(path);
}

static int remove_tree(UNUSED void **state)
{
	return nftw(tree, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* @expected has "NAME@LEADER ATTR;" for each event. */
static void assert_events(const char *text, const char *expected)
{
	struct pebs_events *events = NULL;
	char actual[1024] = "", attr[256];

	assert_ok(pebs_events_parse(&events, text));
	for (unsigned int i = 0; i < pebs_events_count(events); i++) {
		assert_ok(pebs_attr_format(pebs_events_attr(events, i), attr, sizeof(attr)));
		snprintf(actual + strlen(actual), sizeof(actual) - strlen(actual), "%s@%u %s;",
			 pebs_events_name(events, i), pebs_events_leader(events, i), attr);
	}
	pebs_events_free(events);
	assert_string_equal(actual, expected);
}

static void names_give_attrs(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "cycles", "" },
		{ "branch-misses", "config=0x5" },
		{ "cs", "type=1,config=0x3" },
		{ "branch-load-misses", "type=3,config=0x10005" },
		{ "L1-dcache-stores", "type=3,config=0x100" },
		{ "LLC-prefetch-misses", "type=3,config=0x10202" },
		{ "r1c2:pp", "type=4,config=0x1c2,precise_ip=2" },
		{ "cycles:u", "exclude_kernel,exclude_hv" },
		{ "cycles:kh", "exclude_user" },
		{ "cycles:GI", "exclude_idle,exclude_host" },
		{ "cycles:HDeSP", "sample_type=read,pinned,exclusive,precise_ip=3,exclude_guest" },
		{ "cycles/freq=99,inherit/k", "freq=99,inherit,exclude_user,exclude_hv" },
		{ "cpu/event=0xcd,umask=1,ldlat=30,period=7/pp",
		  "type=4,config=0x1cd,config1=0x1e,period=7,precise_ip=2" },
		{ "cpu/event=0x1ff,inv/", "type=4,config=0x1008000ff" },
		{ "cpu/mem-loads,ldlat=4/", "type=4,config=0x1cd,config1=0x4" },
		{ "cpu/r1c2/", "type=4,config=0x1c2" },
		{ "energy-pkg", "type=20,config=0x2" },
		{ "intel_pt/tsc,aux_start_paused/", "type=24,config=0x400,aux_start_paused" },
		{ "mem:0x1000", "type=5,bp_type=r|w,bp_addr=0x1000,bp_len=4" },
		{ "mem:0x1000/2:w:p", "type=5,precise_ip=1,bp_type=w,bp_addr=0x1000,bp_len=2" },
		{ "mem:4096:x", "type=5,bp_type=x,bp_addr=0x1000,bp_len=8" },
		{ "kretprobe:0xff00", "type=6,config=0x1,config2=0xff00" },
	};
	char expected[256];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		snprintf(expected, sizeof(expected), "%s@0 %s;", cases[i][0], cases[i][1]);
		assert_events(cases[i][0], expected);
	}
}

static void lists_and_groups(UNUSED void **state)
{
	assert_events("r1, {r2:p,cpu/event=3,name='a,b/c'/}:Dp,r4",
		      "r1@0 type=4,config=0x1;r2:p@1 type=4,config=0x2,pinned,precise_ip=2;"
		      "a,b/c@1 type=4,config=0x3,precise_ip=1;r4@3 type=4,config=0x4;");
}

static void uncore_boxes_are_all_added(UNUSED void **state)
{
	assert_events("uncore_imc/config=4/", "uncore_imc_0/config=4/@0 type=21,config=0x4;"
					      "uncore_imc_1/config=4/@1 type=22,config=0x4;");
}

static void power_has_a_unit_and_cpus(UNUSED void **state)
{
	struct pebs_events *events = NULL;
	struct pebs_cpus cpus;
	bool per_task;
	double scale;

	assert_ok(pebs_events_parse(&events, "power/energy-pkg/"));
	assert_string_equal(pebs_events_unit(events, 0, &scale), "Joules");
	assert_true(scale == 0x1p-32);
	pebs_events_free(events);
	assert_int_equal(pebs_pmu_cpus("power", &cpus, &per_task), 1);
	assert_true(!per_task && pebs_cpus_count(&cpus) == 2 && pebs_cpus_has(&cpus, 8));
}

static void hybrid_cpus_count_on_both_core_types(UNUSED void **state)
{
	add_file("cpu_core/type", "4");
	add_file("cpu_atom/type", "10");
	assert_events("cs,{cycles,r1}",
		      "cs@0 type=1,config=0x3;"
		      "cpu_core/cycles/@1 config=0x400000000;cpu_core/r1/@1 type=4,config=0x1;"
		      "cpu_atom/cycles/@3 config=0xa00000000;cpu_atom/r1/@3 type=10,config=0x1;");
	assert_events("cpu_atom/instructions/", "cpu_atom/instructions/@0 config=0xa00000001;");
}

static void core_terms_need_no_kernel_pmu(UNUSED void **state)
{
	struct pebs_event_specs specs = {};
	struct pebs_event event;

	assert_ok(pebs_specs_parse(&specs, "cpu_atom/event=0xd0,umask=5,cmask=1,ldlat=4/upp"));
	assert_string_equal(specs.at[0].word, "cpu_atom");
	assert_string_equal(specs.at[0].modifiers, "upp");
	assert_fails(pebs_event_resolve(&event, specs.at, 0), -ENOENT, "no PMU named cpu_atom");
	assert_ok(pebs_event_resolve(&event, specs.at, PEBS_EVENT_ASSUME_CORE_PMU));
	assert_int_equal(event.attr.config, 0x10005d0);
	assert_int_equal(event.attr.config1, 4);
	pebs_event_release(&event);
	pebs_specs_free(&specs);
}

static void a_probed_function_is_no_modifier(UNUSED void **state)
{
	struct pebs_events *events = NULL;

	assert_ok(pebs_events_parse(&events, "kprobe:keep,kprobe:f+4:k"));
	assert_string_equal(events->list.at[0].probe, "keep");
	assert_int_equal(pebs_events_attr(events, 0)->kprobe_func,
			 (uintptr_t)events->list.at[0].probe);
	assert_int_equal(pebs_events_attr(events, 1)->probe_offset, 4);
	pebs_events_free(events);
}

static void vendor_names(UNUSED void **state)
{
#ifndef HAVE_LIBPFM
	skip_because("built without libpfm4");
#endif
	assert_int_equal(attr_of("MEM_INST_RETIRED.ALL_LOADS:pp", "").config & 0xffff, 0x81d0);
	assert_int_equal(attr_of("br_inst_retired:near_call", "").config & 0xffff, 0x02c4);
	assert_true(attr_of("MEM_INST_RETIRED.ALL_LOADS:u", "").exclude_kernel);
	assert_false(attr_of("MEM_INST_RETIRED.ALL_LOADS", "").exclude_kernel);
}

static void mistakes_are_named(UNUSED void **state)
{
	static const struct {
		const char *text;
		int err;
		const char *words;
	} cases[] = {
		{ "", -EINVAL, "name is missing" },
		{ "cycles,", -EINVAL, "name is missing" },
		{ "{}", -EINVAL, "name is missing" },
		{ "{cycles", -EINVAL, "closing '}'" },
		{ "{cs,{cs}}", -EINVAL, "do not nest" },
		{ "cs}", -EINVAL, "comma is missing" },
		{ "cpu/event=1", -EINVAL, "closing '/'" },
		{ "cpu/event=1,/", -EINVAL, "not a term" },
		{ "cpu/event=-1/", -EINVAL, "not a 64-bit number" },
		{ "cpu/umask=256/", -ERANGE, "does not fit in 8 bits" },
		{ "cpu/colour=1/", -ENOENT, "no term or event 'colour'" },
		{ "cs/period/", -EINVAL, "needs a value" },
		{ "cs/precise_ip=4/", -ERANGE, "at most 3" },
		{ "cs/sample_type=ip|pi/", -EINVAL, "no bit named 'pi'" },
		{ "gpu/event=1/", -ENOENT, "no PMU named gpu" },
		{ "cycles:pppp", -EINVAL, "highest precision" },
		{ "cycles:ux", -EINVAL, "unknown modifier 'x'" },
		{ "cycles-", -ENOENT, "no event has this name" },
		{ "r12345678901234567", -ENOENT, "no event has this name" },
		{ "mem:here", -EINVAL, "mem:ADDRESS" },
		{ "kprobe:f+x", -EINVAL, "kprobe:FUNCTION" },
		{ "uprobe:/proc/self/exe:absent", -ENOENT, "no function named absent" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pebs_events *events = NULL;

		assert_fails(pebs_events_parse(&events, cases[i].text), cases[i].err,
			     cases[i].words);
		pebs_events_free(events);
	}
}

static void assert_one_flag(const char *name, struct perf_event_attr expected)
{
	struct perf_event_attr parsed = { .size = sizeof(parsed) };
	char text[64];

	assert_ok(pebs_attr_parse(&parsed, name));
	assert_memory_equal(&parsed, &expected, sizeof(parsed));
	assert_ok(pebs_attr_format(&expected, text, sizeof(text)));
	assert_string_equal(text, name);
}

/* The compiler's layout of the kernel's bit fields is the judge of our table. */
static void flags_match_the_kernel_header(UNUSED void **state)
{
#define FLAG(name)                                                                               \
	assert_one_flag(#name, (struct perf_event_attr){ .size = sizeof(struct perf_event_attr), \
							 .name = 1 })
	FLAG(disabled), FLAG(inherit), FLAG(pinned), FLAG(exclusive), FLAG(exclude_user);
	FLAG(exclude_kernel), FLAG(exclude_hv), FLAG(exclude_idle), FLAG(mmap), FLAG(comm);
	FLAG(inherit_stat), FLAG(enable_on_exec), FLAG(task), FLAG(watermark), FLAG(mmap_data);
	FLAG(sample_id_all), FLAG(exclude_host), FLAG(exclude_guest), FLAG(mmap2), FLAG(comm_exec);
	FLAG(exclude_callchain_kernel), FLAG(exclude_callchain_user), FLAG(use_clockid);
	FLAG(context_switch), FLAG(write_backward), FLAG(namespaces), FLAG(ksymbol);
	FLAG(bpf_event), FLAG(aux_output), FLAG(cgroup), FLAG(text_poke), FLAG(build_id);
	FLAG(inherit_thread), FLAG(remove_on_exec), FLAG(sigtrap);
}

#ifdef PERF_ATTR_SIZE_VER7
#define LAST_FIELD ",sig_data=0x7"
#else
#define LAST_FIELD ",aux_sample_size=7"
#endif

static void masks_match_the_kernel_header(UNUSED void **state)
{
	const char *fields = "sample_type=raw|weight_struct|0x100000000,read_format=lost,watermark,"
			     "wakeup_watermark=64,branch_sample_type=any_call|priv_save" LAST_FIELD;
	struct perf_event_attr attr = attr_of("cycles", fields);
	char text[256];

	assert_int_equal(attr.sample_type, PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT_STRUCT | BIT(32));
	assert_int_equal(attr.read_format, PERF_FORMAT_LOST);
	assert_int_equal(attr.branch_sample_type,
			 PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_PRIV_SAVE);
	assert_ok(pebs_attr_format(&attr, text, sizeof(text)));
	assert_string_equal(text, fields);
	assert_fails(pebs_attr_format(&attr, text, strlen(fields)), -ENOSPC, "does not fit");
	attr.size = PERF_ATTR_SIZE_VER1;
	assert_fails(pebs_attr_parse(&attr, "sig_data=1"), -E2BIG, "beyond");
}

#define tree_test(function) cmocka_unit_test_setup_teardown(function, make_tree, remove_tree)

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(names_give_attrs),
		tree_test(lists_and_groups),
		tree_test(uncore_boxes_are_all_added),
		tree_test(power_has_a_unit_and_cpus),
		tree_test(hybrid_cpus_count_on_both_core_types),
		tree_test(core_terms_need_no_kernel_pmu),
		tree_test(a_probed_function_is_no_modifier),
		tree_test(vendor_names),
		tree_test(mistakes_are_named),
		tree_test(flags_match_the_kernel_header),
		tree_test(masks_match_the_kernel_header),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
