// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Made-up changes of maps and tasks, and the names that follow from them. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbol/lookup.h"
#include "symbol/machine.h"
#include "unit/support/recording.h"

#define PID    4200000 /* above Linux's limit, so no process here has it */
#define CODE   0x10000
#define KERNEL 0xffffffff9a000000

static struct made_stream *made;
static struct pebs_machine machine;
static struct pebs_decoder_options options;

static int start(void **state)
{
	int err = enter_scratch(state) ?: mkdir("tmp", 0700);

	made = make_stream(BASIC_FIELDS);
	machine = (struct pebs_machine){ 0 };
	options = (struct pebs_decoder_options){ .symfs = "." };
	return err ?: pebs_machine_init(&machine, &made->stream, &options);
}

static int stop(void **state)
{
	pebs_machine_destroy(&machine);
	pebs_stream_close(&made->stream);
	return leave_scratch(state);
}

#define machine_test(test) cmocka_unit_test_setup_teardown(test, start, stop)

static void map(uint32_t pid, const char *name, uint64_t address, uint64_t length)
{
	struct pebs_side side = {
		.type = PERF_RECORD_MMAP2,
		.misc = pebs_ip_mode(address),
		.pid = pid,
		.tid = pid,
		.name = name,
		.mmap = { .start = address, .length = length, .prot = PROT_EXEC },
	};

	assert_ok(pebs_machine_change(&machine, &side));
}

static struct pebs_task *task_of(uint32_t pid)
{
	struct pebs_task *task;

	assert_ok(pebs_tasks_get(&machine.tasks, pid, pid, &task));
	return task;
}

static const struct pebs_map *map_at(uint32_t pid, uint64_t address)
{
	return pebs_maps_find(
		address >= KERNEL ? &machine.kernel_maps : &task_of(pid)->process->maps, address);
}

static const char *name_at(uint64_t address)
{
	const struct pebs_map *found = map_at(PID, address);
	struct pebs_symbol symbol;

	assert_ok(pebs_lookup_function(&machine.dsos, found->dso, address + found->to_offset,
				       &symbol));
	return symbol.name ?: "";
}

static void add_to_jit_map(const char *text)
{
	FILE *file = fopen("tmp/perf-4200000.map", "a");

	assert_non_null(file);
	fputs(text, file);
	fclose(file);
	map(PID, "//anon", CODE, 0x1000);
}

static void the_last_line_that_covers_an_address_wins(void **state)
{
	(void)state;
	add_to_jit_map(
		"10040 40 freed\n10000 60 live\n10200 10 same\n10200 20 same\n10010 0 empty\n");
	assert_string_equal(name_at(CODE + 0x10), "live");
	assert_string_equal(name_at(CODE + 0x60), "freed");
	assert_string_equal(name_at(CODE + 0x80), "");
	assert_string_equal(name_at(CODE + 0x200), "same");
	assert_warned(NULL);
	assert_string_equal(name_at(CODE + 0x40), "live");
	assert_string_equal(name_at(CODE + 0x5f), "live");
	assert_warned("'freed' for 'live'");
}

static void a_jit_map_is_read_as_it_grows(void **state)
{
	(void)state;
	add_to_jit_map("\xef\xbb\xbf"
		       "10000 10 first\r\n10010 10 half");
	assert_string_equal(name_at(CODE), "first");
	assert_string_equal(name_at(CODE + 0x10), "half");
	add_to_jit_map(" and half\n10020 1");
	assert_string_equal(name_at(CODE + 0x10), "half and half");
	add_to_jit_map("0 third\n");
	assert_string_equal(name_at(CODE + 0x2f), "third");
	assert_warned(NULL);
	add_to_jit_map("10000 10 fourth\n");
	assert_string_equal(name_at(CODE + 0x20), "third");
	assert_warned("'first' for 'fourth'");
}

static void a_child_names_what_it_generates_in_inherited_memory(void **state)
{
	struct pebs_side child = {
		.type = PERF_RECORD_FORK,
		.pid = PID,
		.tid = PID,
		.task = { .ppid = 7, .ptid = 7 },
	};
	static const char parents[] = "10000 10 before\n10010 10 parent's\n";

	(void)state;
	write_file("tmp/perf-7.map", parents, strlen(parents));
	add_to_jit_map("10010 10 child's\n");
	map(7, "//anon", CODE, 0x1000);
	assert_ok(pebs_machine_change(&machine, &child));
	assert_string_equal(name_at(CODE), "before");
	assert_string_equal(name_at(CODE + 0x10), "child's");
}

static void a_jit_map_without_one_good_line_is_named(void **state)
{
	(void)state;
	add_to_jit_map("<html>\n");
	assert_string_equal(name_at(CODE), "");
	assert_warned("none of its lines");
}

static void a_jit_map_from_another_host_is_used_with_a_warning(void **state)
{
	char path[64];
	const struct pebs_map *code;
	struct pebs_symbol symbol;
	int err;

	(void)state;
	machine.dsos.symfs = "";
	assert_ok(pebs_stream_set_fact(&made->stream, "hostname", "elsewhere"));
	map(PID, "//anon", CODE, 0x1000);
	assert_string_equal(name_at(CODE), "");
	assert_warned("copy it from the host of the recording");

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map(getpid(), "//anon", CODE, 0x1000);
	code = map_at(getpid(), CODE);
	write_file(path, "10000 10 copied\n", 16);
	err = pebs_lookup_function(&machine.dsos, code->dso, CODE, &symbol);
	unlink(path);
	assert_ok(err);
	assert_string_equal(symbol.name, "copied");
	assert_warned("the recording is from elsewhere");
}

static void code_where_a_file_was_is_a_copy_unless_it_is_generated(void **state)
{
	(void)state;
	add_to_jit_map("400010 10 builtin\n700010 10 generated\n");
	map(PID, "/program", 0x400000, 0x1000);
	map(PID, "/unloaded.so", 0x700000, 0x1000);
	map(PID, "/smaller.so", 0x800000, 0x1000);
	map(PID, "/huge.so", 0xa00000, 0x300000);
	map(PID, "//anon", 0x400000, 0x2000);
	map(PID, "//anon", 0x700000, 0x1000);
	map(PID, "//anon", 0x800000, 0x2000);
	map(PID, "/anon_hugepage (deleted)", 0xa00000, 0x200000);
	assert_string_equal(map_at(PID, 0x400000)->dso->name, "program");
	assert_string_equal(name_at(0x400010), "builtin");
	assert_int_equal(map_at(PID, 0x401000)->dso->key.kind, PEBS_DSO_JIT);
	assert_int_equal(map_at(PID, 0x700000)->dso->key.kind, PEBS_DSO_JIT);
	assert_int_equal(map_at(PID, 0x800000)->dso->key.kind, PEBS_DSO_JIT);
	assert_string_equal(map_at(PID, 0xa00000)->dso->name, "huge.so");
	assert_warned(NULL);
}

/* The records are those that perf 7.3 writes. */
static void the_maps_of_perf_inject_have_names(void **state)
{
	static const char kallsyms[] = "ffffffff81000000 T _text\nffffffff81000040 T last";

	(void)state;
	write_file("kallsyms", kallsyms, strlen(kallsyms));
	machine.dsos.kallsyms = "kallsyms";
	add_to_jit_map("20000 10 generated\n");
	map(PID, "[kernel.kallsyms]", KERNEL, 0x1000);
	map(PID, "/tmp/perf-4200000.map", 0x20000, 0x1000);
	map(PID, "/tmp/perf-vdso.so-XJlrtQ", 0x7f0000000000, 0x2000);
	assert_string_equal(name_at(KERNEL + 0x40), "last");
	assert_string_equal(name_at(0x20000), "generated");
	assert_string_equal(map_at(PID, 0x7f0000000000)->dso->name, "[vdso]");
}

static void a_bpf_program_has_its_name_while_it_is_loaded(void **state)
{
	struct pebs_side side = {
		.type = PERF_RECORD_KSYMBOL,
		.name = "bpf_prog_0123456789abcdef_churn",
		.ksymbol = { .address = KERNEL, .length = 0x100 },
	};

	(void)state;
	assert_ok(pebs_machine_change(&machine, &side));
	assert_string_equal(name_at(KERNEL + 0xff), side.name);
	side.ksymbol.flags = PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	assert_ok(pebs_machine_change(&machine, &side));
	assert_null(map_at(PID, KERNEL));
}

static void task_0_is_idle_until_something_shows_outsiders(void **state)
{
	struct pebs_side boundary = { .type = PEBS_RECORD_BOUNDARY };
	struct pebs_side exec = { .type = PERF_RECORD_COMM, .name = "ls" };

	(void)state;
	for (int sign = 0; sign < 4; sign++) {
		assert_ok(pebs_machine_change(&machine, &boundary));
		assert_ok(pebs_machine_check_idle(&machine, task_of(0), PERF_RECORD_MISC_KERNEL));
		assert_null(task_of(0)->comm);
		if (sign == 0)
			assert_ok(pebs_machine_change(&machine, &exec));
		if (sign == 1)
			map(0, "/bin/ls", CODE, 0x1000);
		if (sign == 2)
			assert_ok(pebs_machine_check_idle(&machine, task_of(0),
							  PERF_RECORD_MISC_USER));
		if (sign == 3)
			assert_ok(pebs_stream_set_fact(&made->stream, "pid_namespace", "nested"));
		assert_ok(pebs_machine_check_idle(&machine, task_of(0), PERF_RECORD_MISC_KERNEL));
		assert_string_equal(task_of(0)->comm, "[outside]");
		assert_null(map_at(0, CODE));
		assert_warned("pid namespace");
	}
}

/* Copies of the maps would take 20 GB. */
static void many_children_share_many_maps(void **state)
{
	struct pebs_side child = { .type = PERF_RECORD_FORK, .task = { .ppid = PID, .ptid = PID } };

	(void)state;
	for (uint64_t i = 50000; i; i--)
		map(PID, "/parent", i << 16, 0x1000);
	for (uint32_t pid = 1; pid <= 10000; pid++) {
		child.pid = child.tid = pid;
		assert_ok(pebs_machine_change(&machine, &child));
		map(pid, "/child", pid << 16, 0x1000);
	}
	for (uint32_t pid = 1; pid <= 10000; pid++) {
		assert_string_equal(map_at(pid, pid << 16)->dso->name, "child");
		assert_string_equal(map_at(pid, (pid + 1) << 16)->dso->name, "parent");
		assert_string_equal(map_at(PID, pid << 16)->dso->name, "parent");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(the_last_line_that_covers_an_address_wins),
		machine_test(a_jit_map_is_read_as_it_grows),
		machine_test(a_child_names_what_it_generates_in_inherited_memory),
		machine_test(a_jit_map_without_one_good_line_is_named),
		machine_test(a_jit_map_from_another_host_is_used_with_a_warning),
		machine_test(code_where_a_file_was_is_a_copy_unless_it_is_generated),
		machine_test(the_maps_of_perf_inject_have_names),
		machine_test(a_bpf_program_has_its_name_while_it_is_loaded),
		machine_test(task_0_is_idle_until_something_shows_outsiders),
		machine_test(many_children_share_many_maps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
