// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The command's threads write their calls to rings (user/preload/). Once a round has brought in
 * all samples up to some time, those and the calls are replayed together.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/heap-command.h"
#include "capture/heap-replay.h"
#include "capture/heap.h"

/* The threads cannot wake us, as they keep no file open. So we look more often if they are busy. */
#define BUSY_NS	   NSEC_PER_MSEC
#define IDLE_NS	   (8 * NSEC_PER_MSEC)
#define BUSY_PAIRS (PEBS_HEAP_PAIRS / 16)
/* So many waiting events call for a round. */
#define ROUND_PAIRS 65536
/* A sample is dated a moment before it is in its ring. */
#define IN_FLIGHT_NS NSEC_PER_MSEC
#define REAP_NS	     (100 * NSEC_PER_MSEC)

struct pebs_heap {
	int fd;
	struct pebs_heap_area *area; /* the command can write anything there */
	struct pebs_heap_command command;
	struct pebs_replay replay;
	uint64_t timeout_ns;
	uint64_t round_began, last_round_ended, reaped;
};

static uint64_t now(void)
{
	return pebs_time_ns(CLOCK_MONOTONIC_RAW);
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* Only the pages that are used take memory. */
static int make_area(struct pebs_heap *heap)
{
	struct pebs_heap_area *area;

	heap->fd = memfd_create("pebs-heap", MFD_CLOEXEC);
	if (heap->fd < 0 || ftruncate(heap->fd, sizeof(*area)))
		return pebs_fail_errno("cannot make the buffers for allocations");
	area = mmap(NULL, sizeof(*area), PROT_READ | PROT_WRITE, MAP_SHARED, heap->fd, 0);
	if (area == MAP_FAILED)
		return pebs_fail_errno("cannot map the buffers for allocations");
	madvise(area, sizeof(*area), MADV_DONTDUMP);
	area->magic = PEBS_HEAP_MAGIC;
	area->pid_namespace = inode_of("/proc/self/ns/pid");
	area->time_namespace = inode_of("/proc/self/ns/time");
	area->counts_ticks = heap->replay.calls.clock.counts_ticks = pebs_ticks_are_time();
	pebs_heap_clock_set(&heap->replay.calls.clock, pebs_moment_now());
	heap->area = area;
	return 0;
}

int pebs_heap_open(struct pebs_capture *capture)
{
	char *const *command = capture->options.command;
	const char *obstacle;
	struct pebs_heap *heap;

	if (!(capture->options.flags & PEBS_CAPTURE_HEAP))
		return 0;
	if (!(capture->common.sample_type & PERF_SAMPLE_ADDR))
		return pebs_fail(-EINVAL, "following allocations needs data addresses");
	if (capture->options.pid || !command || !command[0])
		return pebs_capture_note(capture, "no allocation sites: they can be followed only "
						  "in a command that is started here");
	if (capture->dated_by_drain)
		return pebs_capture_note(capture, "no allocation sites: this CPU's samples have no "
						  "time of their own");
	obstacle = pebs_heap_command_obstacle(command[0]);
	if (obstacle)
		return pebs_capture_note(capture, "no allocation sites: %s %s", command[0],
					 obstacle);
	heap = capture->heap = calloc(1, sizeof(*heap));
	if (!heap)
		return pebs_no_memory();
	heap->timeout_ns = BUSY_NS;
	capture->common.use_clockid = 1;
	capture->common.clockid = CLOCK_MONOTONIC_RAW;
	return make_area(heap) ?: pebs_heap_command_prepare(&heap->command, heap->fd);
}

void pebs_heap_close(struct pebs_capture *capture)
{
	struct pebs_heap *heap = capture->heap;

	if (!heap)
		return;
	if (heap->area) {
		heap->area->is_closed = true;
		munmap(heap->area, sizeof(*heap->area));
	}
	if (heap->fd >= 0)
		close(heap->fd);
	pebs_heap_command_destroy(&heap->command);
	pebs_replay_destroy(&heap->replay);
	free(heap);
	capture->heap = NULL;
}

char *const *pebs_heap_environment(const struct pebs_capture *capture)
{
	return capture->heap ? capture->heap->command.environment : NULL;
}

static int see_sample(struct pebs_capture *capture, const struct perf_event_header *record)
{
	struct pebs_sample sample;
	int err = pebs_stream_peek(&capture->stream, record, &sample);

	if (err || (int64_t)sample.addr <= 0)
		return err;
	return pebs_replay_add(&capture->heap->replay,
			       &(struct pebs_heap_event){ .kind = PEBS_HEAP_SAMPLE,
							  .time = sample.time,
							  .address = sample.addr,
							  .pid = sample.pid });
}

/* The kernel's records also tell of forks, execs and code that the library has no part in. */
static int see_task(struct pebs_capture *capture, const struct perf_event_header *record)
{
	struct pebs_heap_event event = { .kind = PEBS_HEAP_END };
	struct pebs_side side;
	int err = pebs_side_decode(&capture->common, record, &side);

	if (err)
		return err;
	if (side.type == PERF_RECORD_FORK) {
		if (side.pid == side.task.ppid)
			return 0;
		event.kind = PEBS_HEAP_FORK;
		event.address = side.task.ppid;
	} else if (side.type == PERF_RECORD_MMAP2) {
		if (!(side.mmap.prot & PROT_EXEC) || !strcmp(side.name, PEBS_NO_FILE))
			return 0;
		event.kind = PEBS_HEAP_CODE;
		event.address = side.mmap.start;
		event.size = side.mmap.length;
	}
	event.time = side.sample_id.time;
	event.pid = side.pid;
	return pebs_replay_add(&capture->heap->replay, &event);
}

int pebs_heap_see(struct pebs_capture *capture, const void *records, size_t bytes)
{
	if (!capture->heap)
		return 0;
	pebs_for_each_record(record, records, bytes) {
		int err = 0;

		if (record->type == PERF_RECORD_SAMPLE)
			err = see_sample(capture, record);
		else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_MMAP2 ||
			 (record->type == PERF_RECORD_COMM &&
			  (record->misc & PERF_RECORD_MISC_COMM_EXEC)))
			err = see_task(capture, record);
		if (err)
			return err;
	}
	return 0;
}

static bool is_gone(pid_t pid, pid_t tid)
{
	return (tid ? tgkill(pid, tid, 0) : kill(pid, 0)) && errno == ESRCH;
}

/* With @reap, the rings of threads that have ended become free for others. */
static int drain(struct pebs_heap *heap, bool reap)
{
	struct pebs_heap_area *area = heap->area;
	struct pebs_calls *calls = &heap->replay.calls;
	uint64_t used = __atomic_load_n(&area->rings_used, __ATOMIC_RELAXED);

	for (size_t i = 0; i < MIN(used, PEBS_HEAP_RINGS); i++) {
		uint64_t owner = __atomic_load_n(&area->owners[i], __ATOMIC_RELAXED);
		bool is_free = reap && owner && is_gone(owner >> 32, (uint32_t)owner);
		int pairs = owner ? pebs_calls_take(calls, i, &area->rings[i], owner >> 32) : 0;

		if (pairs < 0)
			return pairs;
		if (pairs > BUSY_PAIRS)
			heap->timeout_ns = BUSY_NS;
		if (is_free)
			__atomic_store_n(&area->owners[i], 0, __ATOMIC_RELEASE);
	}
	pebs_heap_clock_set(&calls->clock, pebs_moment_now());
	return 0;
}

static int reap_processes(struct pebs_replay *replay)
{
	int err = 0;

	for (size_t i = 0; i < replay->processes.size && !err; i++) {
		const struct pebs_heap_process *process = replay->processes.slots[i].item;

		if (process && is_gone(process->pid, 0))
			err = pebs_replay_add(replay,
					      &(struct pebs_heap_event){ .kind = PEBS_HEAP_END,
									 .time = now(),
									 .pid = process->pid });
	}
	return err;
}

int pebs_heap_poll(struct pebs_capture *capture)
{
	struct pebs_heap *heap = capture->heap;
	bool reap;
	int err;

	if (!heap)
		return 0;
	heap->timeout_ns = MIN(2 * heap->timeout_ns, IDLE_NS);
	reap = now() - heap->reaped > REAP_NS;
	if (reap)
		heap->reaped = now();
	err = drain(heap, reap) ?: reap ? reap_processes(&heap->replay) : 0;
	return err ?: heap->replay.calls.nr_pairs >= ROUND_PAIRS;
}

uint64_t pebs_heap_timeout_ns(const struct pebs_capture *capture)
{
	return capture->heap ? capture->heap->timeout_ns : UINT64_MAX;
}

void pebs_heap_begin_round(struct pebs_capture *capture)
{
	if (capture->heap)
		capture->heap->round_began = now();
}

static int put_hit(struct pebs_capture *capture, struct pebs_hit *hit)
{
	uint64_t crowded_since = capture->heap->area->crowded_since;
	struct pebs_side side = { .pid = hit->pid, .tid = hit->pid };

	/* A thread without a ring frees unseen, and there is no telling in which process. */
	if (crowded_since && hit->allocation.until >= crowded_since)
		return 0;
	/* The calls from before the machine slept cannot be dated. */
	if (hit->first < capture->heap->replay.calls.clock.first.ns)
		return 0;
	pebs_allocation_wrap(&side, &hit->allocation);
	return pebs_capture_put(capture, &side, hit->first - 1);
}

/* At this round's end a reader uses all samples up to the last one's, so those cannot wait. */
int pebs_heap_end_round(struct pebs_capture *capture)
{
	struct pebs_heap *heap = capture->heap;
	int err;

	if (!heap)
		return 0;
	err = drain(heap, false) ?:
		      pebs_replay_run(&heap->replay, MAX(heap->round_began - IN_FLIGHT_NS,
							 heap->last_round_ended));
	for (size_t i = 0; i < heap->replay.hits.count && !err; i++)
		err = put_hit(capture, heap->replay.hits.at[i]);
	heap->last_round_ended = now();
	return err;
}

int pebs_heap_finish(struct pebs_capture *capture)
{
	struct pebs_heap *heap = capture->heap;
	uint64_t lost;

	if (!heap)
		return 0;
	heap->area->is_closed = true;
	lost = heap->area->lost;
	if (heap->area->crowded_since)
		pebs_warn("more than %d threads allocated at once: later samples have no site",
			  PEBS_HEAP_RINGS);
	else if (lost)
		pebs_warn("%" PRIu64 " allocation records were lost: what their processes had "
			  "allocated until then has no site",
			  lost);
	else if (!heap->replay.allocations)
		pebs_warn("no allocation sites: %s made no call to a shared library's allocator",
			  capture->options.command[0]);
	return pebs_stream_set_fact(&capture->stream, "allocations", "%" PRIu64, heap->replay.allocations) ?:
		       pebs_stream_set_fact(&capture->stream, "lost_allocations", "%" PRIu64, lost);
}
