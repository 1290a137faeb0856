// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Proves the driver on this machine. A forked copy of this process runs three loops that retire
 * 60, 30 and 10% of its instructions, each on a variable of its own. We know where all of them
 * are, so the test needs no symbols.
 */
#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/time.h"
#include "base/util.h"
#include "doctor/doctor.h"
#include "events/sampled.h"

#define NR_LOOPS	  3
#define LOOP_BYTES	  32
#define LOOP_INSTRUCTIONS 5
#define TOURS		  100 /* of a million instructions */
#define PROFILE_PERIOD	  50021
#define ADDRESS_PERIOD	  10007
#define TIMEOUT_NS	  (20 * NSEC_PER_SEC)

#define COUNT_TOLERANCE 0.03
#define SHARE_TOLERANCE 2.0 /* points */
#define MIN_SAMPLES	100
/* Real cores time only some loads, and attribute the odd one to a neighbour. */
#define MIN_ADDRESSES	    10
#define MIN_RIGHT_ADDRESSES 0.95

/* Each runs @rounds times over one load and one store, and returns where its loop starts. */
#define DEFINE_LOOP(name)                                                            \
	__attribute__((noinline)) static uintptr_t name(long rounds, long *cell)     \
	{                                                                            \
		uintptr_t start;                                                     \
		long value;                                                          \
                                                                                     \
		asm volatile("lea 1f(%%rip), %0 # " #name "\n"                       \
			     "1: mov %3, %2; inc %2; mov %2, %3; dec %1; jnz 1b"     \
			     : "=&r"(start), "+r"(rounds), "=&r"(value), "+m"(*cell) \
			     :                                                       \
			     : "cc");                                                \
		return start;                                                        \
	}

DEFINE_LOOP(loop_sixty)
DEFINE_LOOP(loop_thirty)
DEFINE_LOOP(loop_ten)

static const struct {
	uintptr_t (*run)(long rounds, long *cell);
	int percent;
} loops[NR_LOOPS] = { { loop_sixty, 60 }, { loop_thirty, 30 }, { loop_ten, 10 } };

struct trial {
	enum pebs_source source;
	const char *event;
	uint64_t period, fields;

	long cells[NR_LOOPS];
	uintptr_t starts[NR_LOOPS];
	pid_t pid;
	uint64_t in_loop[NR_LOOPS], in_any, right_address, strangers;
	struct pebs_capture_stats stats;
};

/* It visits every CPU that it may, or on a large machine some of each part. */
static void run_workload(struct trial *trial)
{
	int nr_cpus = MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_SETSIZE);
	cpu_set_t here;

	for (int tour = 0; tour < TOURS; tour++) {
		CPU_ZERO(&here);
		CPU_SET(tour * nr_cpus / TOURS, &here);
		sched_setaffinity(0, sizeof(here), &here);
		for (int i = 0; i < NR_LOOPS; i++)
			loops[i].run(loops[i].percent * 10000 / LOOP_INSTRUCTIONS,
				     &trial->cells[i]);
	}
}

/* The child stops itself, and runs the workload at SIGCONT. */
static int fork_workload(struct trial *trial)
{
	trial->pid = fork();
	if (trial->pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		raise(SIGSTOP);
		run_workload(trial);
		_exit(0);
	}
	if (trial->pid < 0)
		return pebs_fail_errno("cannot start the workload");
	while (waitpid(trial->pid, NULL, WUNTRACED) < 0 && errno == EINTR)
		continue;
	return 0;
}

static void count_sample(struct trial *trial, const struct pebs_sample *sample)
{
	int nearest = -1;

	trial->strangers += sample->pid != (uint32_t)trial->pid;
	for (int i = 0; i < NR_LOOPS; i++)
		if (sample->ip - trial->starts[i] < LOOP_BYTES &&
		    (nearest < 0 || trial->starts[i] > trial->starts[nearest]))
			nearest = i;
	if (nearest < 0)
		return;
	trial->in_loop[nearest]++;
	trial->in_any++;
	trial->right_address += sample->addr == (uintptr_t)&trial->cells[nearest];
}

static int sample_workload(struct trial *trial, struct pebs_stream *stream)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	const void *records;
	size_t bytes;
	/* The first read starts the capture, and gives only maps. */
	int result = pebs_stream_read(stream, &records, &bytes);

	kill(trial->pid, SIGCONT);
	while (result > 0 && (result = pebs_stream_next(stream, &sample)) > 0)
		count_sample(trial, &sample);
	trial->stats.size = sizeof(trial->stats);
	return result ?: pebs_capture_stats(stream, &trial->stats);
}

static int run_trial(struct trial *trial)
{
	struct pebs_capture_options options = {
		.size = sizeof(options),
		.source = trial->source,
		.events = &trial->event,
		.nr_events = 1,
		.period = trial->period,
		.fields = trial->fields,
		.duration_ns = TIMEOUT_NS,
	};
	struct pebs_stream *stream;
	int err;

	for (int i = 0; i < NR_LOOPS; i++)
		trial->starts[i] = loops[i].run(1, &trial->cells[i]);
	err = fork_workload(trial);
	if (err)
		return err;
	options.pid = trial->pid;
	err = pebs_capture_open(&stream, &options) ?: sample_workload(trial, stream);
	pebs_stream_close(stream);
	if (!waitpid(trial->pid, NULL, WNOHANG) && !kill(trial->pid, SIGKILL))
		waitpid(trial->pid, NULL, 0);
	return err;
}

static double share(const struct trial *trial, int loop)
{
	return trial->in_any ? 100.0 * trial->in_loop[loop] / trial->in_any : 0;
}

static enum pebs_diagnosis_kind verdict(bool passed)
{
	return passed ? PEBS_DIAGNOSIS_OK : PEBS_DIAGNOSIS_OBSTACLE;
}

static void judge_profile(struct pebs_doctor *doctor, const struct trial *trial)
{
	const struct pebs_capture_stats *stats = &trial->stats;
	double expected = TOURS * 1e6 / trial->period;
	uint64_t unseen = stats->lost + stats->missed;
	bool right = true;

	for (int i = 0; i < NR_LOOPS; i++)
		right &= fabs(share(trial, i) - loops[i].percent) <= SHARE_TOLERANCE;
	pebs_doctor_say(doctor, verdict(right), "profile", NULL,
			"%.1f, %.1f and %.1f%% in loops that do 60, 30 and 10%% of the work",
			share(trial, 0), share(trial, 1), share(trial, 2));
	pebs_doctor_say(doctor,
			verdict(fabs(trial->in_any / expected - 1) <= COUNT_TOLERANCE && !unseen),
			"count", NULL, "%" PRIu64 " samples where %.0f were due, %" PRIu64 " lost",
			trial->in_any, expected, unseen);
	pebs_doctor_say(doctor, verdict(stats->samples && !trial->strangers), "tasks", NULL,
			"%" PRIu64 " of %" PRIu64 " samples name the right process",
			stats->samples - trial->strangers, stats->samples);
}

static void test_addresses(struct pebs_doctor *doctor)
{
	struct trial trial = {
		.source = PEBS_SOURCE_DRIVER,
		.event = "loads:u",
		.period = ADDRESS_PERIOD,
		.fields = PERF_SAMPLE_ADDR,
	};
	int err = run_trial(&trial);

	/* Before Haswell, only timed loads have an address. */
	if (err == -ENODATA) {
		trial.event = "mem-loads:u";
		err = run_trial(&trial);
	}
	if (err)
		pebs_doctor_say(doctor,
				err == -ENOENT ? PEBS_DIAGNOSIS_LIMIT : PEBS_DIAGNOSIS_OBSTACLE,
				"addresses", NULL, "%s", pebs_error());
	else
		pebs_doctor_say(doctor,
				verdict(trial.in_any >= MIN_ADDRESSES &&
					trial.right_address >= MIN_RIGHT_ADDRESSES * trial.in_any),
				"addresses", NULL,
				"%" PRIu64 " of %" PRIu64
				" sampled loads name their loop's variable",
				trial.right_address, trial.in_any);
}

static void cross_check(struct pebs_doctor *doctor, const struct trial *driver,
			const struct pebs_chip *chip)
{
	struct trial perf = {
		.source = PEBS_SOURCE_PERF,
		.event = driver->event,
		.period = driver->period,
	};
	bool agree = true;

	if (!chip->precise) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_LIMIT, "cross-check", NULL,
				"this kernel's perf has no PEBS for this CPU");
		return;
	}
	if (run_trial(&perf)) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, "cross-check", NULL, "%s",
				pebs_error());
		return;
	}
	/* perf may throttle, which thins out its samples by chance. */
	for (int i = 0; i < NR_LOOPS; i++)
		agree &= fabs(share(&perf, i) - share(driver, i)) <=
			 SHARE_TOLERANCE + (perf.stats.throttles ? 150 / sqrt(perf.in_any + 1) : 0);
	pebs_doctor_say(doctor, verdict(agree && perf.in_any >= MIN_SAMPLES), "cross-check", NULL,
			"perf finds %.1f, %.1f and %.1f%% in %" PRIu64 " samples", share(&perf, 0),
			share(&perf, 1), share(&perf, 2), perf.in_any);
}

unsigned int pebs_doctor_self_test(void (*each)(const struct pebs_diagnosis *diagnosis,
						void *context),
				   void *context)
{
	struct trial driver = {
		.source = PEBS_SOURCE_DRIVER,
		.event = "instructions:u",
		.period = PROFILE_PERIOD,
	};
	struct pebs_doctor doctor = { each, context, 0 };
	struct pebs_cpus cpus = {};
	struct pebs_chip chip;
	int err = run_trial(&driver);

	/* A core that the tables lack has no names. */
	if (err == -ENOENT) {
		driver.event = "rc0:upp";
		err = run_trial(&driver);
	}
	if (err) {
		pebs_doctor_say(&doctor, PEBS_DIAGNOSIS_OBSTACLE, "profile", NULL, "%s",
				pebs_error());
		return doctor.obstacles;
	}
	judge_profile(&doctor, &driver);
	test_addresses(&doctor);
	pebs_cpus_online(&cpus);
	pebs_chip_from_perf(&chip, &cpus);
	cross_check(&doctor, &driver, &chip);
	return doctor.obstacles;
}
