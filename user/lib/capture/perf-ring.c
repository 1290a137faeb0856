// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Perf events that share a ring, for the side-band and for sampling through perf. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/capability.h"
#include "base/io.h"
#include "base/util.h"
#include "capture/perf-ring.h"
#include "perf/features.h"

#define CLOCK_SLACK_NS	 1000000ULL
#define DEFAULT_MLOCK_KB 516

size_t pebs_perf_ring_affordable_pages(size_t wanted, unsigned int percent)
{
	long free_kb = DEFAULT_MLOCK_KB;
	struct rlimit limit;
	uint64_t allowed;

	if (pebs_has_capability(CAP_IPC_LOCK) || getrlimit(RLIMIT_MEMLOCK, &limit) ||
	    limit.rlim_cur == RLIM_INFINITY)
		return wanted;
	pebs_read_number("/proc/sys/kernel/perf_event_mlock_kb", &free_kb);
	allowed = (free_kb * 1024 + limit.rlim_cur / sysconf(_SC_NPROCESSORS_ONLN)) / PAGE_BYTES;
	while (wanted > 1 && wanted + 1 > allowed * percent / 100)
		wanted /= 2;
	return wanted;
}

static int map_ring(struct pebs_capture *capture, struct pebs_perf_ring *ring, int fd)
{
	int err = pebs_ring_map(&ring->base.reader, fd, ring->pages, false);

	if (err == -EPERM)
		return pebs_fail(err,
				 "rings of %zu pages are more memory than you may lock: lower "
				 "-m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb",
				 ring->pages);
	/* Once its task has ended the file is always ready, while others still fill its ring. */
	return err ?: pebs_capture_watch(capture, fd, &ring->base, EPOLLET);
}

int pebs_perf_ring_add(struct pebs_capture *capture, struct pebs_perf_ring *ring,
		       struct perf_event_attr *attr, pid_t tid, struct pebs_perf_options options)
{
	struct pebs_perf *perf;
	int err = pebs_array_reserve(&ring->events, ring->events.count + 1);

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    (pebs_features_lost_count() ? PERF_FORMAT_LOST : 0);
	attr->watermark = 1;
	/* The side-band must be as prompt as a source that needs no rounds. */
	attr->wakeup_watermark = capture->is_aged_by_source ? 1 : ring->pages * PAGE_BYTES / 4;
	options.size = sizeof(options);
	err = err ?: pebs_perf_open(&perf, attr, tid, ring->base.cpu, &options);
	if (err)
		return err;
	if (ring->events.count)
		err = pebs_perf_set_output(perf, ring->events.at[0].perf);
	else
		err = map_ring(capture, ring, pebs_perf_fd(perf));
	if (err) {
		pebs_perf_close(perf);
		return err;
	}
	ring->events.at[ring->events.count] = (struct pebs_perf_ring_event){ .perf = perf };
	return ring->events.count++;
}

int pebs_perf_ring_enable(struct pebs_perf_ring *ring, bool enable)
{
	int err = 0;

	for (size_t i = 0; i < ring->events.count && !err; i++)
		err = enable ? pebs_perf_enable(ring->events.at[i].perf, 0) :
			       pebs_perf_disable(ring->events.at[i].perf, 0);
	ring->checked = pebs_time_ns(CLOCK_MONOTONIC);
	return err;
}

static int read_event(struct pebs_perf_ring_event *event, uint64_t *enabled_ns)
{
	struct pebs_count count = { .size = sizeof(count) };
	int result = pebs_perf_read(event->perf, &count, 1);

	if (result < 0)
		return result;
	event->lost = MAX(event->lost, count.lost);
	event->has_failed |= count.state == PEBS_COUNT_ERROR;
	event->count = count.raw;
	event->has_run = count.running_ns;
	*enabled_ns = count.enabled_ns;
	return 0;
}

int pebs_perf_ring_read(struct pebs_perf_ring *ring)
{
	uint64_t enabled_ns;
	int err = 0;

	for (size_t i = 0; i < ring->events.count && !err; i++)
		err = read_event(&ring->events.at[i], &enabled_ns);
	return err;
}

/*
 * The kernel ends a CPU's events when that goes offline, and does not report it. The list of online
 * CPUs need not show it either: after a suspend, all are back. But an ended event's time_enabled
 * stands still.
 */
int pebs_perf_ring_check(struct pebs_perf_ring *ring)
{
	uint64_t before = ring->enabled_ns, elapsed = pebs_time_ns(CLOCK_MONOTONIC) - ring->checked;
	uint64_t again;
	int err;

	if (!ring->events.count || ring->dead || elapsed < 2 * CLOCK_SLACK_NS)
		return 0;
	err = read_event(ring->events.at, &ring->enabled_ns);
	ring->checked = pebs_time_ns(CLOCK_MONOTONIC);
	if (err || ring->enabled_ns - before + CLOCK_SLACK_NS >= elapsed)
		return err;
	err = read_event(ring->events.at, &again);
	ring->dead = !err && again == ring->enabled_ns;
	return err;
}

void pebs_perf_ring_close(struct pebs_perf_ring *ring)
{
	pebs_ring_destroy(&ring->base.reader);
	while (ring->events.count)
		pebs_perf_close(ring->events.at[--ring->events.count].perf);
	free(ring->events.at);
	*ring = (struct pebs_perf_ring){ .base = ring->base, .pages = ring->pages };
}

int pebs_perf_ring_reopen(struct pebs_capture *capture, struct pebs_perf_ring *ring,
			  const struct pebs_cpus *online,
			  int (*add_events)(struct pebs_capture *capture,
					    struct pebs_perf_ring *ring))
{
	int err;

	if (ring->dead)
		pebs_perf_ring_close(ring);
	if (ring->events.count || !pebs_cpus_has(online, ring->base.cpu))
		return 0;
	err = add_events(capture, ring);
	if (err != -ENODEV)
		return err ?: pebs_perf_ring_enable(ring, true) ?: 1;
	/* The CPU has gone offline again. */
	pebs_perf_ring_close(ring);
	return 0;
}
