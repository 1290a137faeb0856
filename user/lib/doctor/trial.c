// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs the self-test's workload in a forked copy of this process, and checks its samples. */
#include <asm/perf_regs.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/time.h"
#include "base/util.h"
#include "doctor/trial.h"

#define TIMEOUT_NS (60 * NSEC_PER_SEC)
/* From the last CPU, which on a hybrid is a small core, and as many from the others. */
#define SAVED_RECORDS 3

struct run {
	struct pebs_doctor *doctor;
	struct pebs_trial *trial;
	struct pebs_loop_place places[PEBS_NR_LOOPS];
	pid_t pid;
	uint64_t last_rounds;
	unsigned int last_cpu, saved[2];
};

/* The child stops itself, and runs the workload at SIGCONT. */
static int fork_workload(struct run *run, uint64_t *lap_ns)
{
	run->pid = fork();
	if (run->pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		raise(SIGSTOP);
		*lap_ns = pebs_workload_run(&run->trial->workload);
		_exit(0);
	}
	if (run->pid < 0)
		return pebs_fail_errno("cannot start the workload");
	while (waitpid(run->pid, NULL, WUNTRACED) < 0 && errno == EINTR)
		continue;
	return 0;
}

/* 0 if the sample lacks it. */
static uint64_t register_of(const struct pebs_sample *sample, unsigned int number)
{
	const struct pebs_regs *regs = &sample->regs_intr;

	if (!(regs->mask & BIT(number)))
		return 0;
	return regs->values[__builtin_popcountll(regs->mask & (BIT(number) - 1))];
}

static void check_fields(struct run *run, const struct pebs_sample *sample,
			 const struct pebs_loop_place *place)
{
	union perf_mem_data_src source = { sample->data_src };
	uint64_t rounds = register_of(sample, PERF_REG_X86_CX);
	struct pebs_trial *trial = run->trial;
	uint64_t excess = run->last_rounds - rounds - trial->options.period;

	trial->right_address += sample->addr == place->cell;
	trial->right_register += register_of(sample, PERF_REG_X86_BX) == PEBS_LOOP_MARK;
	trial->right_vector += register_of(sample, PERF_REG_X86_XMM1) == PEBS_LOOP_MARK;
	trial->right_branch += sample->nr_branches && sample->branches[0].to == place->start;
	trial->with_source += source.mem_lvl & PERF_MEM_LVL_HIT ? 1 : 0;
	trial->with_latency += sample->weight != 0;
	trial->latency_sum += sample->weight;
	if (excess < ARRAY_SIZE(trial->apart))
		trial->apart[excess]++;
	run->last_rounds = rounds;
}

static void count_sample(struct run *run, const struct pebs_sample *sample)
{
	unsigned int *saved = &run->saved[sample->cpu == run->last_cpu];
	struct pebs_trial *trial = run->trial;

	trial->strangers += sample->pid != (uint32_t)run->pid;
	trial->in_kernel += (int64_t)sample->ip < 0;
	for (int i = 0; i < PEBS_NR_LOOPS; i++) {
		if (sample->ip - run->places[i].start >= PEBS_LOOP_BYTES)
			continue;
		trial->in_loop[i]++;
		trial->of_event[sample->event % PEBS_TRIAL_EVENTS]++;
		trial->in_any++;
		check_fields(run, sample, &run->places[i]);
		if (sample->raw && (*saved)++ < SAVED_RECORDS)
			pebs_save_record(run->doctor, sample, &run->places[i]);
	}
}

static int open_capture(const struct run *run, struct pebs_stream **stream)
{
	const struct pebs_trial *trial = run->trial;
	struct pebs_capture_options options = trial->options;

	options.size = sizeof(options);
	options.events = trial->events;
	options.nr_events = trial->events[1] ? 2 : 1;
	options.pid = run->pid;
	options.duration_ns = TIMEOUT_NS;
	/* The workload is short, and a pause would spoil the counts. */
	options.flags |= PEBS_CAPTURE_NO_BUDGET;
	if (trial->saves_records && run->doctor->file) {
		int err;

		options.flags |= PEBS_CAPTURE_RAW_RECORD;
		err = pebs_capture_open(stream, &options);
		/* Lockdown forbids raw records. */
		if (err != -EPERM)
			return err;
		options.flags &= ~PEBS_CAPTURE_RAW_RECORD;
	}
	return pebs_capture_open(stream, &options);
}

static int read_samples(struct run *run, struct pebs_stream *stream)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	const void *records;
	size_t bytes;
	/* The first read starts the capture, and gives only maps. */
	int result = pebs_stream_read(stream, &records, &bytes);

	kill(run->pid, SIGCONT);
	while (result > 0 && (result = pebs_stream_next(stream, &sample)) > 0)
		count_sample(run, &sample);
	run->trial->stats.size = sizeof(run->trial->stats);
	return result ?: pebs_capture_stats(stream, &run->trial->stats);
}

static int sample_workload(struct run *run)
{
	struct pebs_stream *stream;
	int err = open_capture(run, &stream) ?: read_samples(run, stream);

	pebs_stream_close(stream);
	/* It has ended, unless something went wrong. */
	kill(run->pid, SIGKILL);
	return err;
}

int pebs_trial_run(struct pebs_doctor *doctor, struct pebs_trial *trial)
{
	struct run run = { doctor, trial, .last_cpu = sysconf(_SC_NPROCESSORS_CONF) - 1 };
	uint64_t *lap_ns = mmap(NULL, sizeof(*lap_ns), PROT_READ | PROT_WRITE,
				MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int err;

	if (lap_ns == MAP_FAILED)
		return pebs_no_memory();
	for (int i = 0; i < PEBS_NR_LOOPS; i++)
		run.places[i] = pebs_workload_place(i);
	err = fork_workload(&run, lap_ns);
	if (!err) {
		if (trial->events[0])
			err = sample_workload(&run);
		else
			kill(run.pid, SIGCONT);
		while (waitpid(run.pid, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	trial->lap_ns = *lap_ns;
	munmap(lap_ns, sizeof(*lap_ns));
	return err;
}
