// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Exit records wait for a flush, and never end the next task of the same id. */
#include <stdlib.h>

#include "capture/exits.h"
#include "support/events.h"

static const struct perf_event_attr attr = {
	.size = sizeof(attr),
	.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	.sample_id_all = 1,
};

static struct pebs_exits exits;

static void see(uint32_t type, uint16_t misc, uint32_t tid, uint64_t time)
{
	struct pebs_side side = { .type = type, .misc = misc, .pid = tid, .tid = tid };

	side.task.time = side.sample_id.time = time;
	assert_int_equal(pebs_exits_see(&exits, &side), type == PERF_RECORD_EXIT);
}

/* Gives the one exit that is released, or a record of type 0. */
static struct pebs_side release(uint64_t time)
{
	struct pebs_side side = { .size = sizeof(side) };
	struct pebs_batch batch = {};

	assert_int_equal(pebs_exits_release(&exits, &batch, &attr, time), 0);
	if (batch.size) {
		const struct perf_event_header *record = (const void *)batch.at;

		assert_int_equal(record->size, batch.size);
		assert_int_equal(pebs_side_parse(&attr, record, &side), 0);
	}
	free(batch.at);
	return side;
}

static void an_exit_is_dated_after_the_next_flush(UNUSED void **state)
{
	struct pebs_side side;

	see(PERF_RECORD_FORK, 0, 7, 10);
	see(PERF_RECORD_EXIT, 0, 7, 20);
	see(PERF_RECORD_COMM, 0, 7, 21);
	assert_int_equal(release(30).type, 0);
	pebs_exits_mark_flushed(&exits);
	side = release(40);
	assert_int_equal(side.type, PERF_RECORD_EXIT);
	assert_int_equal(side.tid, 7);
	assert_int_equal(side.sample_id.time, 40);
	assert_int_equal(side.task.time, 20);
	assert_int_equal(exits.count, 0);
}

static void an_id_that_is_used_again_loses_its_exit(UNUSED void **state)
{
	/* Each CPU has its own ring, so the fork may be seen first. */
	see(PERF_RECORD_FORK, 0, 7, 25);
	see(PERF_RECORD_EXIT, 0, 7, 20);
	see(PERF_RECORD_EXIT, 0, 8, 20);
	see(PERF_RECORD_EXIT, 0, 9, 20);
	pebs_exits_mark_flushed(&exits);
	see(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 9, 25);
	assert_int_equal(release(30).tid, 8);
	pebs_exits_mark_flushed(&exits);
	assert_int_equal(release(40).type, 0);
	assert_int_equal(exits.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_exit_is_dated_after_the_next_flush),
		cmocka_unit_test(an_id_that_is_used_again_loses_its_exit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
