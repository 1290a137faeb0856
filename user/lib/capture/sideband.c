// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Side-band events run on every CPU, sampled or not, as a task may map its code anywhere. For a
 * process they are its threads' own and are inherited, so that no other process shows in them.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "capture/exits.h"
#include "capture/options.h"
#include "capture/perf-ring.h"
#include "capture/scope.h"
#include "capture/sideband.h"
#include "capture/task-maps.h"
#include "perf/features.h"
#include "perf/perf.h"

#define RING_PAGES	    64
#define RING_MEMORY_PERCENT 20
#define MAX_RESCANS	    4
/* No heap starts above this address, and most other mappings do. */
#define HEAP_LIMIT 0x680000000000

/* These make up the trailer of a record. */
#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

struct pebs_sideband {
	struct pebs_perf_ring *rings; /* by CPU; one without events is offline */
	int nr_rings;
	struct pebs_cpus present;
	struct pebs_cpus seen; /* the CPUs that have been online */
	unsigned int awaited;  /* those of them that are not now */
	struct pebs_exits exits;
	uint64_t lost, forks, gaps;
	bool has_gap;	     /* since /proc was last read */
	bool sees_outsiders; /* tasks of other pid namespaces, which all have pid 0 */
};

static const struct perf_event_attr dummy_event = {
	.size = sizeof(dummy_event),
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.exclude_kernel = 1,
	.exclude_hv = 1,
};

void pebs_sideband_request(const struct pebs_capture *capture, struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = 1;
	attr->build_id = pebs_features_build_id();
	attr->comm = attr->comm_exec = attr->task = 1;
	attr->ksymbol = pebs_options_sample_kernel(capture);
	attr->mmap_data = pebs_options_need_data_maps(capture);
}

bool pebs_sideband_is_forbidden(void)
{
	return pebs_perf_try(dummy_event) == -EACCES;
}

/* In a capture of one process, the event of a whole CPU reports only the kernel's new code. */
static int add_event(struct pebs_capture *capture, int cpu, pid_t tid)
{
	struct pebs_perf_options options = { .name = "the event that reports maps" };
	struct perf_event_attr attr = dummy_event;
	int result;

	pebs_options_apply(capture, &attr);
	if (capture->pid && tid < 0) {
		attr.ksymbol = 1;
		attr.inherit = attr.enable_on_exec = attr.disabled = 0;
	} else {
		pebs_sideband_request(capture, &attr);
	}
	attr.sample_type &= TRAILER_FIELDS;
	attr.sample_regs_intr = attr.sample_regs_user = attr.branch_sample_type = 0;
	attr.sample_stack_user = 0;
	result = pebs_perf_ring_add(capture, &capture->sideband->rings[cpu], &attr, tid, options);
	return MIN(result, 0);
}

/* A task's events outlive a CPU's time offline, and can be opened during it. */
static int follow_task(struct pebs_capture *capture, pid_t tid)
{
	pebs_for_each_cpu(cpu, &capture->sideband->present) {
		int err = add_event(capture, cpu, tid);

		if (err == -ESRCH)
			return 0;
		if (err && pebs_cpus_has(&capture->sideband->seen, cpu))
			return err;
	}
	return pebs_execs_set_followed(&capture->execs, tid, true);
}

/* Returns how many of the tasks were new. */
static int follow_new_tasks(struct pebs_capture *capture)
{
	int count = 0;

	for (size_t i = 0; i < capture->tasks.count; i++) {
		pid_t tid = capture->tasks.at[i].tid;
		int err;

		if (pebs_execs_is_followed(&capture->execs, tid))
			continue;
		err = follow_task(capture, tid);
		if (err)
			return err;
		count++;
	}
	return count;
}

/* A task that starts while we attach may inherit nothing, so look again until none is new. */
static int follow_tasks(struct pebs_capture *capture)
{
	struct pebs_sideband *sideband = capture->sideband;
	int result;

	if (pebs_cpus_read(&sideband->present, "/sys/devices/system/cpu/present"))
		sideband->present = sideband->seen;
	result = follow_new_tasks(capture);
	for (int i = 0; i < MAX_RESCANS && result > 0 && !capture->on_exec; i++)
		result = pebs_scope_tasks(capture, &capture->tasks) ?: follow_new_tasks(capture);
	/*
	 * Any task may load a BPF program that ours then run. Only the privileged get to see
	 * that.
	 */
	pebs_for_each_cpu(cpu, &sideband->seen)
		if (result >= 0 && pebs_options_sample_kernel(capture) &&
		    add_event(capture, cpu, -1))
			break;
	return MIN(result, 0);
}

static int make_rings(struct pebs_sideband *sideband)
{
	size_t pages = pebs_perf_ring_affordable_pages(RING_PAGES, RING_MEMORY_PERCENT);
	struct pebs_cpus possible = sideband->seen;

	if (pebs_cpus_read(&possible, "/sys/devices/system/cpu/possible"))
		possible = sideband->seen;
	pebs_for_each_cpu(cpu, &possible)
		sideband->nr_rings = cpu + 1;
	sideband->rings = calloc(sideband->nr_rings + 1, sizeof(*sideband->rings));
	if (!sideband->rings) {
		sideband->nr_rings = 0;
		return pebs_no_memory();
	}
	for (int cpu = 0; cpu < sideband->nr_rings; cpu++)
		sideband->rings[cpu] = (struct pebs_perf_ring){
			.base = { .cpu = cpu, .sideband = true },
			.pages = pages,
		};
	return 0;
}

int pebs_sideband_open(struct pebs_capture *capture)
{
	struct pebs_sideband *sideband = calloc(1, sizeof(*sideband));
	int err;

	if (!sideband)
		return pebs_no_memory();
	capture->sideband = sideband;
	err = pebs_cpus_online(&sideband->seen) ?: make_rings(sideband);
	if (err || capture->pid)
		return err ?: follow_tasks(capture);
	sideband->sees_outsiders = pebs_proc_is_in_pid_namespace();
	if (sideband->sees_outsiders)
		err = pebs_stream_set_fact(&capture->stream, "pid_namespace", "nested");
	pebs_for_each_cpu(cpu, &sideband->seen)
		err = err ?: add_event(capture, cpu, -1);
	return err;
}

static int enable_all(struct pebs_sideband *sideband)
{
	int err = 0;

	for (int cpu = 0; cpu < sideband->nr_rings && !err; cpu++)
		err = pebs_perf_ring_enable(&sideband->rings[cpu], true);
	return err;
}

int pebs_sideband_start(struct pebs_capture *capture)
{
	return capture->on_exec ? 0 : enable_all(capture->sideband);
}

int pebs_sideband_follow(struct pebs_capture *capture, pid_t tid)
{
	return follow_task(capture, tid) ?: enable_all(capture->sideband);
}

int pebs_sideband_put_exec(struct pebs_capture *capture, pid_t pid, const char *comm, uint64_t time)
{
	struct pebs_side side = {
		.type = PERF_RECORD_COMM,
		.misc = PERF_RECORD_MISC_COMM_EXEC,
		.pid = pid,
		.tid = pid,
		.name = comm,
	};
	int err = pebs_capture_put(capture, &side, time);

	return err || !capture->dated_by_drain ? err :
						 pebs_exits_see(&capture->sideband->exits, &side);
}

/* Newer kernels call a heap anonymous until it grows for the second time. */
static bool is_unnamed_heap(const struct pebs_side *side)
{
	return side->type == PERF_RECORD_MMAP2 && side->mmap.prot == (PROT_READ | PROT_WRITE) &&
	       side->mmap.start < HEAP_LIMIT && !strcmp(side->name, PEBS_NO_FILE) &&
	       side->mmap.start == pebs_proc_heap_start(side->pid);
}

/* A report of lost records stays out of the stream, where it would pass for lost samples. */
static int take_record(struct pebs_capture *capture, const struct perf_event_header *record)
{
	struct pebs_side side = { .size = sizeof(side) };
	int err = pebs_side_parse(&capture->common, record, &side);
	bool has_id = capture->common.sample_type & PERF_SAMPLE_IDENTIFIER;
	size_t start = capture->batch.size;

	if (err)
		return err;
	capture->newest = MAX(capture->newest, side.sample_id.time);
	if (record->type == PERF_RECORD_LOST) {
		capture->sideband->lost += side.lost.count;
		capture->sideband->has_gap = true;
		/* Now, for the sake of a recording that is never finished. */
		return pebs_stream_set_fact(&capture->stream, "lost_maps", "%" PRIu64,
					    capture->sideband->lost);
	}
	/* They would all pass for one task, which would get names that are not its own. */
	if (capture->sideband->sees_outsiders && !side.pid && side.type != PERF_RECORD_KSYMBOL)
		return 0;
	side.sample_id.id = PEBS_SIDEBAND_ID;
	capture->sideband->forks += side.type == PERF_RECORD_FORK;
	err = pebs_execs_see(&capture->execs, &side);
	if (!err && capture->dated_by_drain)
		err = pebs_exits_see(&capture->sideband->exits, &side);
	if (err)
		return MIN(err, 0);
	pebs_put(&capture->batch, record, record->size - (has_id ? sizeof(uint64_t) : 0));
	if (has_id)
		pebs_put_u64(&capture->batch, PEBS_SIDEBAND_ID);
	if (!capture->batch.err && is_unnamed_heap(&side))
		memcpy(capture->batch.at + start + (side.name - (const char *)record), "[heap]",
		       sizeof("[heap]"));
	return capture->batch.err;
}

static int take_ring(struct pebs_capture *capture, struct pebs_cpu_ring *ring)
{
	const void *records;
	size_t bytes;
	int result;

	if (!ring->reader.page || !pebs_ring_begin(&ring->reader))
		return 0;
	while ((result = pebs_ring_next(&ring->reader, &records, &bytes)) > 0)
		pebs_for_each_record(record, records, bytes) {
			int err = take_record(capture, record);

			if (err)
				return err;
		}
	return result;
}

int pebs_sideband_take_all(struct pebs_capture *capture, bool check)
{
	struct pebs_sideband *sideband = capture->sideband;
	int err = 0;

	for (int cpu = 0; cpu < sideband->nr_rings && !err; cpu++) {
		if (check && !capture->pid)
			err = pebs_perf_ring_check(&sideband->rings[cpu]);
		err = err ?: take_ring(capture, &sideband->rings[cpu].base);
	}
	return err;
}

int pebs_sideband_round(struct pebs_capture *capture)
{
	struct pebs_exits *exits = &capture->sideband->exits;
	uint64_t flushed = pebs_time_ns(capture->common.clockid);

	pebs_exits_mark_flushed(exits);
	return pebs_sideband_take_all(capture, true) ?:
		       pebs_exits_release(exits, &capture->batch, &capture->common, flushed);
}

static int add_all_tasks(struct pebs_capture *capture, struct pebs_perf_ring *ring)
{
	return add_event(capture, ring->base.cpu, -1);
}

int pebs_sideband_count_gap(struct pebs_capture *capture)
{
	return pebs_stream_set_fact(&capture->stream, "map_gaps", "%" PRIu64,
				    ++capture->sideband->gaps);
}

/* No event can wait for a CPU, so it runs tasks for a moment before we can watch it again. */
static int report_return(struct pebs_capture *capture, int cpu)
{
	if (!capture->sideband->gaps)
		pebs_warn("CPU %d has come online, and its first maps went unseen: a program that "
			  "started there just then may have no names, or its parent's",
			  cpu);
	return pebs_sideband_count_gap(capture);
}

static int reopen_cpu(struct pebs_capture *capture, int cpu, const struct pebs_cpus *online)
{
	struct pebs_sideband *sideband = capture->sideband;
	struct pebs_perf_ring *ring = &sideband->rings[cpu];
	int result;

	if (pebs_cpus_has(online, cpu) && !pebs_cpus_has(&sideband->seen, cpu)) {
		pebs_cpus_add(&sideband->seen, cpu);
		if (!capture->options.cpus)
			pebs_warn("CPU %d was offline at the start, and is not sampled", cpu);
	}
	if (capture->pid || !pebs_cpus_has(&sideband->seen, cpu))
		return 0;
	result = pebs_perf_ring_reopen(capture, ring, online, add_all_tasks);
	sideband->has_gap |= result > 0;
	sideband->awaited += !ring->events.count;
	return result > 0 ? report_return(capture, cpu) : result;
}

int pebs_sideband_reopen(struct pebs_capture *capture, const struct pebs_cpus *online)
{
	struct pebs_sideband *sideband = capture->sideband;
	const struct perf_event_attr *common = &capture->common;
	int err = 0;

	sideband->awaited = 0;
	for (int cpu = 0; cpu < sideband->nr_rings && !err; cpu++)
		err = reopen_cpu(capture, cpu, online);
	if (err || !sideband->has_gap)
		return err;
	sideband->has_gap = false;
	/* User space cannot read perf's own clock. */
	return pebs_task_maps_put(capture, common->use_clockid ? pebs_time_ns(common->clockid) :
								 capture->newest + 1);
}

bool pebs_sideband_awaits_cpu(const struct pebs_capture *capture)
{
	return capture->sideband->awaited;
}

bool pebs_sideband_has_gap(const struct pebs_capture *capture)
{
	return capture->sideband->has_gap;
}

int pebs_sideband_finish(struct pebs_capture *capture)
{
	struct pebs_sideband *sideband = capture->sideband;
	struct pebs_cpus online = {};
	uint64_t lost = 0;

	pebs_cpus_online(&online);
	for (int cpu = 0; cpu < sideband->nr_rings; cpu++) {
		struct pebs_perf_ring *ring = &sideband->rings[cpu];
		int err = pebs_perf_ring_read(ring);

		if (!err && !capture->pid && (ring->dead || !ring->events.count) &&
		    pebs_cpus_has(&online, cpu))
			err = report_return(capture, cpu);
		if (err)
			return err;
		for (size_t i = 0; i < ring->events.count; i++)
			lost += ring->events.at[i].lost;
	}
	sideband->lost = MAX(sideband->lost, lost);
	if (sideband->lost)
		pebs_warn("%" PRIu64
			  " records of maps and tasks were lost, so some samples may have "
			  "no name or the wrong one",
			  sideband->lost);
	return 0;
}

uint64_t pebs_sideband_lost(const struct pebs_capture *capture)
{
	return capture->sideband->lost;
}

uint64_t pebs_sideband_forks(const struct pebs_capture *capture)
{
	return capture->sideband->forks;
}

void pebs_sideband_close(struct pebs_capture *capture)
{
	struct pebs_sideband *sideband = capture->sideband;

	if (!sideband)
		return;
	for (int cpu = 0; cpu < sideband->nr_rings; cpu++)
		pebs_perf_ring_close(&sideband->rings[cpu]);
	free(sideband->exits.at);
	free(sideband->rings);
	free(sideband);
	capture->sideband = NULL;
}
