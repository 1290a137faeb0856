// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Proves the driver on this machine, in steps that each ask a little more of the hardware. */
#include <asm/perf_regs.h>
#include <inttypes.h>
#include <math.h>

#include "base/util.h"
#include "doctor/trial.h"
#include "events/sampled.h"

#define LONG_TOURS  100
#define SHORT_TOURS 4
/* In instructions, and multiples of 64 for Broadwell's sake. */
#define LONG_PERIOD  50048
#define SHORT_PERIOD 1024
/* In events of which a round has one. */
#define ROUND_PERIOD 4001
#define NAP_PERIOD   128
#define NAP_SAMPLES  8

#define SMALLEST_BUFFER 16384
#define COUNT_TOLERANCE 0.03
#define SHARE_TOLERANCE 2.0 /* points */
#define MIN_SAMPLES	100
/* Real cores time only some loads, and attribute the odd one to a neighbour. */
#define FEW_SAMPLES 10
#define MOST	    0.95

struct self_test {
	struct pebs_doctor *doctor;
	const char *topic;	/* the present step */
	const char *work;	/* the event that measures the loops' work */
	unsigned int per_round; /* how often a round has it */
	const char *branches;	/* an event that a round has once, on any core */
	uint32_t flags;		/* SIMPLE_PEBS_INFO_* */
	bool perf_is_precise;
	struct pebs_trial by_perf; /* its workload is empty unless it has run */
};

#define judge(test, passed, ...)                                                                \
	pebs_doctor_say((test)->doctor, (passed) ? PEBS_DIAGNOSIS_OK : PEBS_DIAGNOSIS_OBSTACLE, \
			(test)->topic, NULL, __VA_ARGS__)
#define skip(test, ...) \
	pebs_doctor_say((test)->doctor, PEBS_DIAGNOSIS_LIMIT, (test)->topic, NULL, __VA_ARGS__)

/* Reports a trial that could not run: as skipped, if this machine lacks what it takes. */
static bool has_run(struct self_test *test, int err)
{
	if (err == -ENOENT || err == -EOPNOTSUPP || err == -ENODATA || err == -ENOSPC ||
	    err == -EPERM)
		skip(test, "%s", pebs_error());
	else if (err)
		judge(test, false, "%s", pebs_error());
	return !err;
}

static bool run(struct self_test *test, struct pebs_trial *trial)
{
	return has_run(test, pebs_trial_run(test->doctor, trial));
}

/* A trial of the driver on @event, of which a round has one, on the first and the last CPUs. */
static struct pebs_trial short_trial(const char *event, uint64_t fields)
{
	return (struct pebs_trial){
		.workload = { .tours = SHORT_TOURS, .roams = true },
		.events = { event },
		.options = { .source = PEBS_SOURCE_DRIVER,
			     .period = ROUND_PERIOD,
			     .fields = fields },
		.saves_records = true,
	};
}

static struct pebs_trial work_trial(const struct self_test *test, unsigned int tours,
				    uint64_t instructions)
{
	return (struct pebs_trial){
		.workload = { .tours = tours, .roams = true },
		.events = { test->work },
		.options.source = PEBS_SOURCE_DRIVER,
		.options.period = instructions * test->per_round / PEBS_LOOP_INSTRUCTIONS,
	};
}

static double samples_due(const struct pebs_trial *trial, unsigned int per_round)
{
	return (double)trial->workload.tours * PEBS_ROUNDS_IN_TOUR * per_round /
	       (double)trial->options.period;
}

static bool is_near(uint64_t samples, double due)
{
	return fabs((double)samples - due) <= COUNT_TOLERANCE * due + 2;
}

static bool is_most(uint64_t right, const struct pebs_trial *trial)
{
	return trial->in_any >= FEW_SAMPLES && (double)right >= MOST * (double)trial->in_any;
}

static double share(const struct pebs_trial *trial, int loop)
{
	return trial->in_any ? 100.0 * (double)trial->in_loop[loop] / (double)trial->in_any : 0;
}

static void judge_count(struct self_test *test, const struct pebs_trial *trial, bool rest_is_right)
{
	uint64_t unseen = trial->stats.lost + trial->stats.missed;
	double due = samples_due(trial, test->per_round);

	judge(test, is_near(trial->in_any, due) && !unseen && rest_is_right,
	      "%" PRIu64 " samples where %.0f were due, %" PRIu64 " lost, %" PRIu64 " interrupts",
	      trial->in_any, due, unseen, trial->stats.interrupts);
}

static void try_perf(struct self_test *test)
{
	struct pebs_trial trial = work_trial(test, LONG_TOURS, LONG_PERIOD);

	trial.options.source = PEBS_SOURCE_PERF;
	if (!test->perf_is_precise) {
		skip(test, "this kernel's perf has no PEBS for this CPU");
	} else if (run(test, &trial)) {
		judge(test, trial.in_any >= MIN_SAMPLES,
		      "Linux's own driver takes %" PRIu64 " samples", trial.in_any);
		test->by_perf = trial;
	}
}

/* So few that the buffer never reaches its threshold. No later step can work without this one. */
static void try_records(struct self_test *test)
{
	struct pebs_trial trial = work_trial(test, 1, LONG_PERIOD);

	trial.saves_records = true;
	if (pebs_trial_run(test->doctor, &trial))
		judge(test, false, "%s", pebs_error());
	else
		judge_count(test, &trial, true);
}

static void try_addresses(struct self_test *test)
{
	struct pebs_trial trial = short_trial("loads:u", PERF_SAMPLE_ADDR);
	int err = pebs_trial_run(test->doctor, &trial);

	/* Before Haswell, only timed loads have an address. */
	if (err == -ENODATA) {
		trial.events[0] = "mem-loads:u";
		trial.workload.tours = LONG_TOURS;
		err = pebs_trial_run(test->doctor, &trial);
	}
	if (has_run(test, err))
		judge(test, is_most(trial.right_address, &trial),
		      "%" PRIu64 " of %" PRIu64 " sampled loads name their loop's variable",
		      trial.right_address, trial.in_any);
}

static void try_latency(struct self_test *test)
{
	struct pebs_trial trial = short_trial("mem-loads:u", PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT);

	trial.options.period = SHORT_PERIOD;
	if (!run(test, &trial))
		return;
	if (trial.in_any < FEW_SAMPLES)
		skip(test, "the core timed too few of these loads: %" PRIu64, trial.in_any);
	else
		judge(test,
		      is_most(trial.with_source, &trial) && is_most(trial.with_latency, &trial),
		      "%" PRIu64 " of %" PRIu64
		      " timed loads have a source; their mean is %.1f cycles",
		      trial.with_source, trial.in_any,
		      (double)trial.latency_sum / (double)trial.in_any);
}

static void try_registers(struct self_test *test)
{
	struct pebs_trial trial = short_trial(test->branches, PERF_SAMPLE_REGS_INTR);
	bool has_vectors = test->flags & SIMPLE_PEBS_INFO_XMM;

	trial.options.regs = BIT(PERF_REG_X86_BX) | BIT(PERF_REG_X86_CX);
	if (has_vectors)
		trial.options.regs |= 3ULL << PERF_REG_X86_XMM1;
	if (!run(test, &trial))
		return;
	judge(test,
	      is_most(trial.right_register, &trial) &&
		      (!has_vectors || is_most(trial.right_vector, &trial)),
	      "%" PRIu64 " of %" PRIu64 " samples have the mark in RBX, and %" PRIu64 " in XMM1%s",
	      trial.right_register, trial.in_any, trial.right_vector,
	      has_vectors ? "" : ", which records lack");
	/* The others straddle the end of a loop, or an interrupt, which counts as a branch. */
	test->topic = "period";
	judge(test, trial.apart[0] + trial.apart[1] > trial.in_any / 2,
	      "of %" PRIu64 " samples, %" PRIu64 " come N events after the last, and %" PRIu64
	      " N + 1",
	      trial.in_any, trial.apart[0], trial.apart[1]);
}

static void try_branches(struct self_test *test)
{
	struct pebs_trial trial = short_trial(test->branches, PERF_SAMPLE_BRANCH_STACK);

	if (run(test, &trial))
		judge(test, is_most(trial.right_branch, &trial),
		      "%" PRIu64 " of %" PRIu64 " branch stacks end with their loop's branch",
		      trial.right_branch, trial.in_any);
}

static void cross_check(struct self_test *test, const struct pebs_trial *driver)
{
	const struct pebs_trial *perf = &test->by_perf;
	/* perf may throttle, which thins out its samples by chance. */
	double chance = perf->stats.throttles ? 150 / sqrt((double)perf->in_any + 1) : 0;
	bool agree = true;

	for (int i = 0; i < PEBS_NR_LOOPS; i++)
		agree &= fabs(share(perf, i) - share(driver, i)) <= SHARE_TOLERANCE + chance;
	if (!perf->workload.tours)
		skip(test, "perf has not sampled");
	else
		judge(test, agree, "perf finds %.1f, %.1f and %.1f%% in %" PRIu64 " samples",
		      share(perf, 0), share(perf, 1), share(perf, 2), perf->in_any);
}

static void try_profile(struct self_test *test)
{
	struct pebs_trial trial = work_trial(test, LONG_TOURS, LONG_PERIOD);
	const struct pebs_capture_stats *stats = &trial.stats;
	bool right = true;

	if (!run(test, &trial))
		return;
	for (int i = 0; i < PEBS_NR_LOOPS; i++)
		right &= fabs(share(&trial, i) - pebs_loop_percent[i]) <= SHARE_TOLERANCE;
	judge(test, right, "%.1f, %.1f and %.1f%% in loops that do 60, 30 and 10%% of the work",
	      share(&trial, 0), share(&trial, 1), share(&trial, 2));
	test->topic = "count";
	judge_count(test, &trial, true);
	test->topic = "tasks";
	judge(test, stats->samples && !trial.strangers,
	      "%" PRIu64 " of %" PRIu64 " samples name the right process",
	      stats->samples - trial.strangers, stats->samples);
	test->topic = "cross-check";
	cross_check(test, &trial);
}

/* Both counters count the same event, so the hardware may write one record for the two. */
static void try_two_events(struct self_test *test)
{
	struct pebs_trial trial = short_trial(test->branches, 0);
	double due = samples_due(&trial, 1);

	trial.events[1] = test->branches;
	if (run(test, &trial))
		judge(test,
		      is_near(trial.of_event[0] + trial.of_event[1] + trial.stats.ambiguous,
			      2 * due),
		      "%" PRIu64 " and %" PRIu64 " samples where %.0f each were due, %" PRIu64
		      " ambiguous",
		      trial.of_event[0], trial.of_event[1], due, trial.stats.ambiguous);
}

/*
 * The task sleeps after each event, so the driver stops every counter that an overflow has
 * armed.
 */
static void try_stops(struct self_test *test)
{
	struct pebs_trial trial = {
		.workload.naps = NAP_SAMPLES * (NAP_PERIOD + 1),
		.events = { "loads:u" },
		.options = { .source = PEBS_SOURCE_DRIVER, .period = NAP_PERIOD },
	};

	if (run(test, &trial))
		judge(test, trial.stats.gaps || trial.stats.samples >= NAP_SAMPLES - 1,
		      "an armed counter %s a stop: %" PRIu64
		      " samples where at least %d were due, %" PRIu64 " gaps",
		      trial.stats.gaps ? "does not outlast" : "outlasts", trial.stats.samples,
		      NAP_SAMPLES, trial.stats.gaps);
}

static void try_interrupts(struct self_test *test)
{
	struct pebs_trial trial = work_trial(test, SHORT_TOURS, SHORT_PERIOD);

	trial.options.buffer_size = SMALLEST_BUFFER;
	if (run(test, &trial))
		judge_count(test, &trial, trial.stats.interrupts);
}

/* Records are now written on the way into the kernel too, and amid the driver's own work. */
static void try_kernel(struct self_test *test)
{
	struct pebs_trial trial = short_trial(test->branches, 0);
	char event[32];

	snprintf(event, sizeof(event), "%sk", test->branches);
	trial.events[0] = event;
	trial.saves_records = false;
	trial.workload.naps = 500;
	if (run(test, &trial))
		judge(test, trial.in_kernel && is_near(trial.in_any, samples_due(&trial, 1)),
		      "%" PRIu64 " samples in the kernel, and %" PRIu64
		      " in the loops where %.0f were due",
		      trial.in_kernel, trial.in_any, samples_due(&trial, 1));
}

static void measure_cost(struct self_test *test, enum pebs_source source, uint64_t plain_ns,
			 struct pebs_trial trial)
{
	double samples;

	trial.options.source = source;
	if (!run(test, &trial))
		return;
	samples = (double)trial.in_any / trial.workload.laps;
	judge(test, samples >= MIN_SAMPLES,
	      "%.0f ns of the workload's time for each sample through %s",
	      ((double)trial.lap_ns - (double)plain_ns) / MAX(samples, 1),
	      source == PEBS_SOURCE_DRIVER ? "the driver" : "perf");
}

static void try_cost(struct self_test *test)
{
	struct pebs_trial trial = work_trial(test, 0, SHORT_PERIOD);
	struct pebs_trial plain = { .workload = { .tours = 10, .laps = 3 } };

	trial.workload = plain.workload;
	if (!run(test, &plain))
		return;
	measure_cost(test, PEBS_SOURCE_DRIVER, plain.lap_ns, trial);
	if (test->by_perf.workload.tours)
		measure_cost(test, PEBS_SOURCE_PERF, plain.lap_ns, trial);
}

/* The least risky come first: Linux's own driver, then ours without its interrupt. */
static const struct {
	const char *name;
	void (*try)(struct self_test *test);
} steps[] = {
	{ "perf", try_perf },
	{ "records", try_records },
	{ "addresses", try_addresses },
	{ "registers", try_registers },
	{ "two events", try_two_events },
	{ "branches", try_branches },
	{ "latency", try_latency },
	{ "stops", try_stops },
	{ "profile", try_profile },
	{ "interrupts", try_interrupts },
	{ "cost", try_cost },
	{ "kernel", try_kernel },
};

static int choose_events(struct self_test *test)
{
	struct pebs_cpus cpus = {};
	struct pebs_chip chip;
	bool known = true;
	int err = pebs_cpus_online(&cpus);

	pebs_chip_from_perf(&chip, &cpus);
	test->perf_is_precise = chip.precise;
	err = err ?: pebs_chip_from_driver(&chip, &cpus);
	if (err)
		return err;
	for (unsigned int i = 0; i < chip.count; i++)
		known &= chip.types[i].known;
	test->flags = chip.types[0].info.flags;
	/* A core that the tables lack has no names. */
	test->branches = known ? "branches:u" : "rc4:ppu";
	test->work = known ? "instructions:u" : "rc0:ppu";
	test->per_round = PEBS_LOOP_INSTRUCTIONS;
	if ((test->flags & SIMPLE_PEBS_INFO_GUEST) ||
	    (known && !chip.types[0].core.portable[PEBS_INSTRUCTIONS])) {
		test->work = test->branches;
		test->per_round = 1;
	}
	return 0;
}

static unsigned int run_steps(struct pebs_doctor *doctor)
{
	struct self_test test = { .doctor = doctor, .topic = "driver" };

	doctor->testing = true;
	doctor->obstacles = 0;
	if (choose_events(&test)) {
		judge(&test, false, "%s", pebs_error());
		return doctor->obstacles;
	}
	for (size_t i = 0; i < ARRAY_SIZE(steps) && pebs_save_step(doctor, steps[i].name); i++) {
		unsigned int before = doctor->obstacles;

		test.topic = steps[i].name;
		steps[i].try(&test);
		if (steps[i].try == try_records && doctor->obstacles > before)
			break;
	}
	return doctor->obstacles;
}

unsigned int pebs_doctor_self_test(void (*each)(const struct pebs_diagnosis *diagnosis,
						void *context),
				   void *context)
{
	return run_steps(&(struct pebs_doctor){ .each = each, .context = context });
}

int pebs_doctor_save(const char *path,
		     void (*each)(const struct pebs_diagnosis *diagnosis, void *context),
		     void *context)
{
	struct pebs_doctor doctor = { .each = each, .context = context };
	int err = pebs_save_open(&doctor, path);

	if (err)
		return err;
	if (pebs_save_step(&doctor, "examine")) {
		pebs_doctor_check_system(&doctor);
		run_steps(&doctor);
	}
	return pebs_save_close(&doctor, path) ?: (int)doctor.obstacles;
}
