// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The part of the branch filter that the driver does itself, and where call stacks end. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "module/portable/branches.h"

#define USER	     PERF_SAMPLE_BRANCH_USER
#define KERNEL	     PERF_SAMPLE_BRANCH_KERNEL
#define IN_KERNEL    0xffffffff81000000
#define CYCLES_VALID BIT_ULL(60)

/* Each has its own bit as its cycle count. */
static const struct record_branch crossings[] = {
	{ 0x1000, 0x2000, 1 | CYCLES_VALID },
	{ 0x2000, IN_KERNEL, 2 | CYCLES_VALID },
	{ IN_KERNEL, IN_KERNEL + 0x10, 4 | CYCLES_VALID },
	{ IN_KERNEL + 0x10, 0x2002, 8 },
};

/* Returns the sum of the cycle counts that come out. */
static unsigned int filter(u64 type, bool arch_lbr)
{
	struct config config = { .setup.branch_type = type, .arch_lbr = arch_lbr };
	struct record record = { .branches = crossings, .nr_branches = 4 };
	struct {
		u64 count;
		struct perf_branch_entry entries[4];
	} out;
	u64 *end = branches_put((u64 *)&out, &config, &record);
	unsigned int sum = 0;

	assert_int_equal((char *)end - (char *)&out, branches_size(&config, &record));
	for (u64 i = 0; i < out.count; i++)
		sum += out.entries[i].cycles;
	return sum;
}

static void branches_across_rings_go_by_the_filter(void **state)
{
	(void)state;
	assert_int_equal(filter(USER | PERF_SAMPLE_BRANCH_ANY, false), 1);
	assert_int_equal(filter(KERNEL | PERF_SAMPLE_BRANCH_ANY, false), 2 + 4);
	assert_int_equal(filter(USER | KERNEL | PERF_SAMPLE_BRANCH_ANY, false), 1 + 2 + 4 + 8);
	assert_int_equal(filter(USER | KERNEL | PERF_SAMPLE_BRANCH_ANY_CALL, false), 1 + 2 + 4);
	assert_int_equal(filter(USER | KERNEL | PERF_SAMPLE_BRANCH_ANY_RETURN, false), 1 + 4 + 8);
}

static void an_architectural_cycle_count_needs_its_valid_bit(void **state)
{
	(void)state;
	assert_int_equal(filter(USER | KERNEL | PERF_SAMPLE_BRANCH_ANY, true), 1 + 2 + 4);
}

static void a_call_stack_is_whole_if_it_reaches_its_root(void **state)
{
	static const struct record_branch calls[] = {
		{ 0x3000, 0x4000, 0 },
		{ 0x1000, 0x2000, 0 },
		{ BRANCHES_ROOT, BRANCHES_ROOT, 0 },
	};
	struct record whole = { .ip = 0x4004, .branches = calls, .nr_branches = 3 };
	struct record cut = { .ip = 0x4004, .branches = calls, .nr_branches = 2 };
	struct record at_call = { .ip = 0x3000, .branches = calls, .nr_branches = 3 };

	(void)state;
	assert_true(branches_trim_to_callers(&whole));
	assert_int_equal(whole.nr_branches, 2);
	assert_false(branches_trim_to_callers(&cut));
	assert_int_equal(cut.nr_branches, 2);
	assert_true(branches_trim_to_callers(&at_call));
	assert_int_equal(at_call.nr_branches, 1);
	assert_int_equal(at_call.branches[0].from, 0x1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(branches_across_rings_go_by_the_filter),
		cmocka_unit_test(an_architectural_cycle_count_needs_its_valid_bit),
		cmocka_unit_test(a_call_stack_is_whole_if_it_reaches_its_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
