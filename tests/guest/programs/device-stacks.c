// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A call stack is whole, or says that it is not. */
#include <pthread.h>

#include "guest/support/session.h"

static struct session s;

static void start(void)
{
	session_open(&s, 0);
	if (!(s.info.sample_type & PERF_SAMPLE_CALLCHAIN))
		skip("this CPU has no call stacks in its records");
	s.setup.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK;
	s.setup.branch_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
	session_start(&s);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) void spin_below(int calls)
{
	if (calls)
		spin_below(calls - 1);
	else
		spin(100 * SESSION_PERIOD);
	asm volatile("");
}

/* Returns the depth of the stacks, all of which must be marked or not as @cut says. */
static uint64_t check_stacks(int calls, bool cut)
{
	struct seen before = s.seen;
	uint64_t samples;

	spin_below(calls);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	session_read(&s);
	samples = s.seen.spinning - before.spinning;
	check_rate(samples, 100 * SESSION_PERIOD, SESSION_PERIOD);
	check_equal(s.seen.spinning_cut - before.spinning_cut, cut ? samples : 0);
	return (s.seen.spinning_branches - before.spinning_branches) / samples;
}

static void in_new_thread(void *(*run)(void *))
{
	pthread_t thread;

	check_equal(pthread_create(&thread, NULL, run, NULL), 0);
	check_equal(pthread_join(thread, NULL), 0);
}

static void *overflow(void *unused)
{
	uint64_t depth = check_stacks(0, false);

	check_equal(check_stacks(10, false), depth + 10);
	check_equal(check_stacks(100, true), s.info.max_branches);
	/* The outer calls are gone for good. */
	check_stacks(0, true);
	return unused;
}

static void cut_stacks_are_marked(void)
{
	start();
	/* This thread is older than the capture. */
	check_stacks(0, true);
	in_new_thread(overflow);
}

static void *wander(void *unused)
{
	check_stacks(0, false);
	pin_to_cpu(1);
	pin_to_cpu(0);
	check_stacks(0, true);
	return unused;
}

static void stale_stacks_are_dropped(void)
{
	start();
	in_new_thread(wander);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(cut_stacks_are_marked),
		SCENARIO(stale_stacks_are_dropped),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
