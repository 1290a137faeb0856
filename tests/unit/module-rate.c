// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The periods that the driver picks, on a made-up CPU whose drains come as the hardware's would. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "base/util.h"
#include "module/portable/budget.h"
#include "module/portable/probe.h"
#include "module/portable/rate.h"

#define SECOND	  1000000000ULL
#define STEP_NS	  10000
#define CHECK_NS  (RATE_WINDOW_NS * 9 / 8)
#define DRAIN_NS  3000
#define RECORD_NS 20

struct cpu {
	struct config config;
	struct simple_pebs_stats stats;
	struct rate rate;
	u64 ns, since_sample, buffered;
};

static struct cpu make_cpu(u64 first_period, u32 frequency, u32 share_ppm)
{
	return (struct cpu){ .config = {
				     .setup = { .nr_events = 1, .cpu_share_ppm = share_ppm },
				     .events = { { .period = first_period,
						   .frequency = frequency } },
				     .batch = frequency ? frequency / 12 + 32 : 4096,
			     } };
}

static void drain(struct cpu *cpu)
{
	cpu->stats.drained += cpu->buffered;
	cpu->stats.handler_ns += DRAIN_NS + cpu->buffered * RECORD_NS;
	cpu->buffered = 0;
	if (rate_observe(&cpu->rate, &cpu->config, &cpu->stats, cpu->ns))
		cpu->config.events[0].period =
			rate_period(&cpu->rate, &cpu->config, 0, PMU_MIN_PERIOD);
}

/* Returns the samples. */
static u64 run(struct cpu *cpu, u64 ns, u64 events_per_second)
{
	u64 before = cpu->stats.drained + cpu->buffered;

	for (u64 end = cpu->ns + ns; cpu->ns < end;) {
		u64 events = events_per_second / (SECOND / STEP_NS);

		cpu->ns += STEP_NS;
		cpu->stats.counts[0] += events;
		cpu->since_sample += events;
		cpu->buffered += cpu->since_sample / cpu->config.events[0].period;
		cpu->since_sample %= cpu->config.events[0].period;
		if (cpu->buffered >= cpu->config.batch || cpu->ns % CHECK_NS == 0)
			drain(cpu);
	}
	return cpu->stats.drained + cpu->buffered - before;
}

static void a_frequency_settles_within_a_second_of_any_change(void **state)
{
	static const u64 phases[] = {
		3 * SECOND, SECOND / 10, 0, 10 * SECOND, SECOND / 50, SECOND
	};

	(void)state;
	for (u32 frequency = 100; frequency <= 100000; frequency *= 10) {
		for (u64 first = 1009; first < PMU_MAX_PERIOD; first = first * 1000 + 1) {
			struct cpu cpu = make_cpu(first, frequency, 0);

			for (size_t i = 0; i < ARRAY_SIZE(phases); i++) {
				run(&cpu, SECOND, phases[i]);
				if (phases[i])
					assert_in_range(run(&cpu, SECOND, phases[i]),
							frequency * 9 / 10, frequency * 11 / 10);
			}
		}
	}
}

static void a_flood_is_cut_short(void **state)
{
	struct cpu cpu = make_cpu(1009, 1000, 0);

	(void)state;
	run(&cpu, SECOND, 0);
	assert_in_range(run(&cpu, SECOND, 3 * SECOND), 900, 1500);
}

static void a_share_of_the_cpu_holds(void **state)
{
	(void)state;
	for (u32 ppm = 1000; ppm <= 100000; ppm *= 10) {
		struct cpu cpu = make_cpu(100003, 0, ppm);
		u64 samples, before;

		run(&cpu, SECOND, 3 * SECOND);
		before = cpu.stats.handler_ns;
		samples = run(&cpu, SECOND, 3 * SECOND);
		assert_in_range((cpu.stats.handler_ns - before + samples * BUDGET_RECORD_NS) / 1000,
				ppm * 9 / 10, ppm * 11 / 10);
	}
}

static void a_frequency_limits_a_share(void **state)
{
	struct cpu cpu = make_cpu(100003, 1000, 100000);

	(void)state;
	run(&cpu, SECOND, SECOND);
	assert_in_range(run(&cpu, SECOND, SECOND), 900, 1100);
}

static void periods_stay_odd_or_multiples_of_64(void **state)
{
	struct cpu odd = make_cpu(1009, 1000, 0), even = make_cpu(1024, 1000, 0);

	(void)state;
	run(&odd, SECOND, SECOND);
	run(&even, SECOND, SECOND + 100000);
	assert_int_equal(odd.config.events[0].period % 2, 1);
	assert_int_equal(even.config.events[0].period % 64, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frequency_settles_within_a_second_of_any_change),
		cmocka_unit_test(a_flood_is_cut_short),
		cmocka_unit_test(a_share_of_the_cpu_holds),
		cmocka_unit_test(a_frequency_limits_a_share),
		cmocka_unit_test(periods_stay_odd_or_multiples_of_64),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
