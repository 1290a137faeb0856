/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Test programs that hold several scenarios, and run the one that is named. */
#ifndef GUEST_SCENARIO_H
#define GUEST_SCENARIO_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "machine/model/control.h"

struct scenario {
	const char *name;
	void (*run)(void);
};

#define SCENARIO(function)          \
	{                           \
#function, function \
	}

/* @scenarios ends with an empty entry. The scenario starts out pinned to CPU 0. */
int run_scenario(int argc, char **argv, const struct scenario *scenarios);

/* Ends the program with the status that tests/guest/run reports as a skip. */
__attribute__((noreturn)) void skip(const char *reason);

#define check_between(value, low, high) check_range(value, low, high, #value, __FILE__, __LINE__)
#define check_equal(value, expected)                                                    \
	({                                                                              \
		int64_t expected__ = (expected);                                        \
		check_range(value, expected__, expected__, #value, __FILE__, __LINE__); \
	})
#define check_at_least(value, low) check_between(value, low, INT64_MAX)
#define check(condition)	   check_range(!!(condition), 1, 1, #condition, __FILE__, __LINE__)
/* For a call that gives -1 and sets errno. */
#define check_errno(call, error) check_equal((call) == -1 ? errno : 0, error)

void check_range(int64_t value, int64_t low, int64_t high, const char *what, const char *file,
		 int line);

void pin_to_cpu(int cpu);

/* Retires @instructions user instructions, all between spin_start and spin_end. */
void spin(uint64_t instructions);
extern const char spin_start[], spin_end[];

/* A second busy process on this CPU, which gives way after each @burst instructions. */
pid_t start_rival(uint64_t burst);
/* Returns once it has ended a burst. After a mere sched_yield() it may not have run at all. */
void yield_to_rival(void);
void end_rival(pid_t child);

/* The clock of the samples. */
uint64_t raw_clock(void);

/* Writes @text to a sysfs file, and returns 0 or the errno. */
int poke(const char *path, const char *text);

bool on_model(void);
uint64_t model_tally(enum model_tally tally);
/* Turns a knob until the program ends; skips on real hardware. */
void model_set(enum model_knob knob, uint32_t value);

#endif
