// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a file that starts in the middle of a stream is told of tasks and maps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "file/prologue.h"

static const struct perf_event_attr attr = {
	.size = sizeof(attr),
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	.sample_id_all = 1,
};

static struct pebs_stream stream;
static struct pebs_prologue prologue;

static int set_up(void **state)
{
	(void)state;
	prologue = (struct pebs_prologue){ .stream = &stream };
	return pebs_stream_add_event(&stream, &attr, "event");
}

static int tear_down(void **state)
{
	(void)state;
	pebs_prologue_free(&prologue);
	pebs_stream_forget(&stream);
	return 0;
}

static void see(uint64_t time, struct pebs_side side)
{
	struct pebs_batch batch = {};

	side.tid = side.tid ?: side.pid;
	side.sample_id.time = time;
	assert_int_equal(pebs_build_side(&batch, &attr, &side), 0);
	assert_int_equal(pebs_prologue_see(&prologue, batch.at, batch.size), 0);
	free(batch.at);
}

static void end_rounds(int count)
{
	const struct perf_event_header round = { PEBS_RECORD_FINISHED_ROUND, 0, sizeof(round) };

	while (count--)
		assert_int_equal(pebs_prologue_see(&prologue, &round, sizeof(round)), 0);
}

static void map(uint64_t time, uint32_t pid, uint64_t start, uint64_t length, const char *name)
{
	see(time, (struct pebs_side){ .type = PERF_RECORD_MMAP2,
				      .misc = PERF_RECORD_MISC_USER,
				      .pid = pid,
				      .name = name,
				      .mmap = { .start = start, .length = length } });
}

static void execute(uint64_t time, uint32_t pid, const char *name)
{
	see(time, (struct pebs_side){ .type = PERF_RECORD_COMM,
				      .misc = PERF_RECORD_MISC_COMM_EXEC,
				      .pid = pid,
				      .name = name });
}

static void start(uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid)
{
	see(time, (struct pebs_side){ .type = PERF_RECORD_FORK,
				      .pid = pid,
				      .tid = tid,
				      .task = { .ppid = parent, .ptid = parent } });
}

static void end(uint64_t time, uint32_t pid, uint32_t tid)
{
	see(time, (struct pebs_side){ .type = PERF_RECORD_EXIT, .pid = pid, .tid = tid });
}

/* @expected has "PID/TID:NAME@TIME " for each record. */
static void assert_prologue(const char *expected)
{
	struct pebs_batch batch = {};
	char text[1024] = "";

	assert_int_equal(pebs_prologue_put(&prologue, &batch), 0);
	pebs_for_each_record(record, batch.at ?: "", batch.size) {
		struct pebs_side side = { .size = sizeof(side) };
		size_t used = strlen(text);

		assert_int_equal(pebs_side_parse(&attr, record, &side), 0);
		snprintf(text + used, sizeof(text) - used, "%u/%u:%s@%u ", side.pid, side.tid,
			 side.name ?: "", (unsigned int)side.sample_id.time);
	}
	free(batch.at);
	assert_string_equal(text, expected);
}

static void an_orphan_keeps_what_it_inherited_whatever_the_order_of_rings(void **state)
{
	(void)state;
	map(50, 2, 0x3000, 0x1000, "own");
	map(40, 1, 0x2000, 0x1000, "too-late");
	end(60, 1, 1);
	end_rounds(1);
	start(30, 1, 2, 2);
	map(20, 1, 0x1000, 0x1000, "inherited");
	execute(10, 1, "parent");
	end_rounds(2);
	assert_prologue("2/2:parent@0 2/2:inherited@0 2/2:own@0 ");
}

static void recent_changes_keep_their_time(void **state)
{
	(void)state;
	execute(10, 1, "old");
	map(20, 1, 0x1000, 0x1000, "old-code");
	end_rounds(2);
	execute(30, 1, "new");
	end_rounds(1);
	assert_prologue("1/1:old@0 1/1:old-code@0 1/1:new@30 ");
	end_rounds(1);
	assert_prologue("1/1:new@0 ");
}

static void a_process_lives_until_its_last_thread_ends(void **state)
{
	(void)state;
	execute(10, 1, "main");
	map(20, 1, 0x1000, 0x1000, "code");
	start(30, 1, 1, 5);
	end(40, 1, 1);
	end_rounds(2);
	assert_prologue("1/5:main@0 1/5:code@0 ");
	end(50, 1, 5);
	end_rounds(2);
	assert_prologue("");
}

static void only_maps_that_still_show_are_kept(void **state)
{
	(void)state;
	map(1, 1, 0x1000, 0x4000, "partly");
	map(2, 1, 0x2000, 0x2000, "covered");
	for (uint64_t time = 10; time < 20000; time += 2) {
		map(time, 1, 0x2000, 0x1000, "low");
		map(time + 1, 1, 0x3000, 0x1000, "high");
		end_rounds(1);
	}
	end_rounds(1);
	assert_prologue("1/1:partly@0 1/1:low@0 1/1:high@0 ");
}

static void a_program_that_left_the_kernel_is_forgotten(void **state)
{
	struct pebs_side symbol = { .type = PERF_RECORD_KSYMBOL, .name = "gone" };

	(void)state;
	symbol.ksymbol.address = 0x1000;
	symbol.ksymbol.length = 0x100;
	see(10, symbol);
	symbol.ksymbol.flags = PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	see(20, symbol);
	symbol.ksymbol.flags = 0;
	symbol.ksymbol.address = 0x1100;
	symbol.name = "loaded";
	see(30, symbol);
	end_rounds(2);
	assert_prologue("4294967295/0:loaded@0 ");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_orphan_keeps_what_it_inherited_whatever_the_order_of_rings),
		TEST(recent_changes_keep_their_time),
		TEST(a_process_lives_until_its_last_thread_ends),
		TEST(only_maps_that_still_show_are_kept),
		TEST(a_program_that_left_the_kernel_is_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
