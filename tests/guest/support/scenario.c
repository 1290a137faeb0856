// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Test programs that hold several scenarios. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/time.h"
#include "guest/support/scenario.h"
#include "machine/model/ask.h"

#define EXIT_SKIPPED 77

static bool knobs_turned;
static _Atomic uint64_t *rival_bursts;

void skip(const char *reason)
{
	fprintf(stderr, "skip: %s\n", reason);
	exit(EXIT_SKIPPED);
}

void check_range(int64_t value, int64_t low, int64_t high, const char *what, const char *file,
		 int line)
{
	if (value >= low && value <= high)
		return;
	fprintf(stderr,
		"%s:%d: %s is %" PRId64 ", not from %" PRId64 " to %" PRId64 " (errno: %m)\n", file,
		line, what, value, low, high);
	exit(EXIT_FAILURE);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	check_equal(sched_setaffinity(0, sizeof(set), &set), 0);
}

__attribute__((noinline)) void spin(uint64_t instructions)
{
	uint64_t rounds = instructions / 10;

	asm volatile(".globl spin_start, spin_end\n"
		     "spin_start: .rept 8; nop; .endr; dec %0; jnz spin_start\n"
		     "spin_end:"
		     : "+r"(rounds)
		     :
		     : "cc");
}

pid_t start_rival(uint64_t burst)
{
	pid_t child;

	rival_bursts = mmap(NULL, sizeof(*rival_bursts), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	check(rival_bursts != MAP_FAILED);
	child = fork();
	if (child)
		return child;
	for (;;) {
		spin(burst);
		++*rival_bursts;
		sched_yield();
	}
}

void yield_to_rival(void)
{
	for (uint64_t before = *rival_bursts; *rival_bursts == before;)
		sched_yield();
}

void end_rival(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

uint64_t raw_clock(void)
{
	return pebs_time_ns(CLOCK_MONOTONIC_RAW);
}

int poke(const char *path, const char *text)
{
	return -pebs_write_text(path, text);
}

bool on_model(void)
{
	return (uint32_t)ask_model(MODEL_LEAF_SIGNATURE, 0) == MODEL_SIGNATURE;
}

uint64_t model_tally(enum model_tally tally)
{
	return ask_model(MODEL_LEAF_TALLY + tally, 0);
}

void model_set(enum model_knob knob, uint32_t value)
{
	if (!on_model())
		skip("needs the emulated PMU");
	knobs_turned = true;
	ask_model(MODEL_LEAF_KNOB + knob, value);
}

static void reset_knobs(void)
{
	for (int knob = 0; knobs_turned && knob < KNOB_COUNT; knob++)
		model_set(knob, 0);
}

int run_scenario(int argc, char **argv, const struct scenario *scenarios)
{
	for (; argc == 2 && scenarios->name; scenarios++) {
		if (strcmp(scenarios->name, argv[1]) != 0)
			continue;
		atexit(reset_knobs);
		pin_to_cpu(0);
		scenarios->run();
		return EXIT_SUCCESS;
	}
	fprintf(stderr, "usage: %s SCENARIO\n", argv[0]);
	return EXIT_FAILURE;
}
