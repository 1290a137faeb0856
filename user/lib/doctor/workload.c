// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The self-test's workload, in assembly so that its every event is known. */
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/time.h"
#include "base/util.h"
#include "doctor/workload.h"

/* Each runs @rounds times, and returns where its loop starts. */
/* clang-format off */
#define DEFINE_LOOP(name)								\
	__attribute__((noinline)) static uintptr_t name(long rounds, long *cell)	\
	{										\
		uintptr_t start;							\
											\
		asm volatile(".irp n, 8, 9, 10, 11, 12, 13, 14, 15 # " #name "\n"	\
			     "xor %%r\\n, %%r\\n; pxor %%xmm\\n, %%xmm\\n\n"		\
			     ".endr\n"							\
			     ".irp n, 0, 2, 3, 4, 5, 6, 7\n"				\
			     "pxor %%xmm\\n, %%xmm\\n\n"				\
			     ".endr\n"							\
			     "xor %%edi, %%edi; movq %%rbx, %%xmm1; lea 1f(%%rip), %0\n"\
			     "1: mov (%2), %%rax; inc %%rax; mov %%rax, (%2)\n"		\
			     "dec %1; jnz 1b"						\
			     : "=&d"(start), "+c"(rounds)				\
			     : "S"(cell), "b"((long)PEBS_LOOP_MARK)			\
			     : "rax", "rdi", "r8", "r9", "r10", "r11", "r12", "r13",	\
			       "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4",	\
			       "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",\
			       "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");	\
		return start;								\
	}
/* clang-format on */

DEFINE_LOOP(loop_sixty)
DEFINE_LOOP(loop_thirty)
DEFINE_LOOP(loop_ten)

static uintptr_t (*const loops[PEBS_NR_LOOPS])(long rounds, long *cell) = { loop_sixty, loop_thirty,
									    loop_ten };
static long cells[PEBS_NR_LOOPS];

const int pebs_loop_percent[PEBS_NR_LOOPS] = { 60, 30, 10 };

struct pebs_loop_place pebs_workload_place(int loop)
{
	long spare = 0;

	return (struct pebs_loop_place){ loops[loop](1, &spare), (uintptr_t)&cells[loop] };
}

static void take_naps(long count)
{
	static const struct timespec moment = { 0, 1000 };

	asm volatile("1: mov (%1), %%rdx; mov %3, %%eax; syscall; dec %0; jnz 1b"
		     : "+b"(count)
		     : "D"(&moment), "S"(NULL), "i"(SYS_nanosleep)
		     : "rax", "rcx", "rdx", "r11", "cc", "memory");
}

/* A CPU that is offline or forbidden is left out. */
static void move_to(int cpu)
{
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(cpu, &here);
	sched_setaffinity(0, sizeof(here), &here);
}

static void run_lap(const struct pebs_workload *workload, int last_cpu)
{
	for (unsigned int tour = 0; tour < workload->tours; tour++) {
		if (workload->roams)
			move_to((int)(tour * last_cpu / MAX(workload->tours - 1, 1)));
		for (int i = 0; i < PEBS_NR_LOOPS; i++)
			loops[i](PEBS_ROUNDS_IN_TOUR / 100L * pebs_loop_percent[i], &cells[i]);
	}
}

uint64_t pebs_workload_run(const struct pebs_workload *workload)
{
	int last_cpu = (int)MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_SETSIZE) - 1;
	uint64_t fastest = UINT64_MAX;

	/* The first CPU, or else the present one: times are compared between runs. */
	move_to(sched_getcpu());
	move_to(0);
	for (unsigned int lap = 0; lap < MAX(workload->laps, 1); lap++) {
		uint64_t start = pebs_time_ns(CLOCK_THREAD_CPUTIME_ID), taken;

		run_lap(workload, last_cpu);
		taken = pebs_time_ns(CLOCK_THREAD_CPUTIME_ID) - start;
		fastest = MIN(fastest, taken);
	}
	if (workload->naps)
		take_naps(workload->naps);
	return fastest;
}
