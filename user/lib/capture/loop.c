// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Runs a capture. A ring is emptied when it fills up, and all of them in each round:
 *
 *	flush the hardware, take the side-band records, empty each ring, mark the round's end
 *
 * Samples go from the rings to the caller in place.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <time.h>

#include "capture/facts.h"
#include "capture/heap.h"
#include "capture/kernel-maps.h"
#include "capture/loop.h"
#include "capture/setuid.h"
#include "capture/sideband.h"
#include "capture/source.h"
#include "capture/task-maps.h"

#define ROUND_NS (250 * NSEC_PER_MSEC)
/* Until its side-band event is back, what a CPU maps goes unseen. */
#define OFFLINE_ROUND_NS (50 * NSEC_PER_MSEC)
#define MAX_WAKE_UPS	 256

/* After the stop, one round makes room for the reports of losses, and the next fetches them. */
#define LAST_ROUNDS 2

void pebs_loop_release(struct pebs_capture *capture)
{
	if (capture->source_data)
		capture->source->close(capture);
	capture->source_data = NULL;
	capture->rings.count = capture->due.count = 0;
	pebs_sideband_close(capture);
}

static int start_sampling(struct pebs_capture *capture)
{
	capture->started = pebs_time_ns(CLOCK_MONOTONIC);
	return capture->source->start(capture);
}

int pebs_loop_start(struct pebs_capture *capture)
{
	uint64_t now;
	int err = pebs_sideband_start(capture);

	err = err ?: pebs_kernel_maps_put(capture);
	err = err ?: pebs_task_maps_put(capture, 0);
	if (err)
		return err;
	now = pebs_time_ns(CLOCK_MONOTONIC);
	capture->next_round = now + ROUND_NS;
	capture->delay_end = now + capture->options.delay_ns;
	capture->state = PEBS_CAPTURE_RUNNING;
	capture->is_batch_unread = true;
	err = capture->options.delay_ns ? 0 : start_sampling(capture);
	if (!err && capture->child.pid)
		err = pebs_child_release(&capture->child);
	for (size_t i = 0; i < capture->notes.count && !err; i++)
		pebs_warn("%s", capture->notes.at[i]);
	return err;
}

static int stop(struct pebs_capture *capture)
{
	int err = capture->source->stop(capture);
	eventfd_t requests;

	capture->ended = pebs_time_ns(CLOCK_MONOTONIC);
	capture->interrupted = !eventfd_read(capture->stop_fd, &requests);
	capture->state = PEBS_CAPTURE_STOPPED;
	return err;
}

/* A command's status is its own doing only if neither we nor the user's Ctrl-C ended it. */
static int end_command(struct pebs_capture *capture)
{
	struct pebs_child *child = &capture->child;
	int ended = child->pid ? pebs_child_wait(child, false) : 0;

	if (ended <= 0) {
		pebs_child_terminate(child);
		return 0;
	}
	if (capture->interrupted && WIFSIGNALED(child->status) &&
	    (WTERMSIG(child->status) == SIGINT || WTERMSIG(child->status) == SIGTERM ||
	     WTERMSIG(child->status) == SIGHUP))
		return 0;
	return child->status;
}

static int finish(struct pebs_capture *capture)
{
	int err;

	if (!capture->started)
		pebs_warn("no samples: the capture ended before its delay was over");
	else if (capture->source->finish)
		capture->failure = capture->source->finish(capture);
	snprintf(capture->failure_text, sizeof(capture->failure_text), "%s", pebs_error());
	err = pebs_sideband_finish(capture) ?: pebs_facts_count(capture, &capture->totals);
	if (err)
		return err;
	pebs_loop_release(capture);
	capture->totals.status = end_command(capture);
	capture->state = PEBS_CAPTURE_DONE;
	return pebs_heap_finish(capture) ?: pebs_facts_record_totals(capture);
}

/* Samples up to here come after their maps, so a file that ends anywhere can name them. */
static void begin_passes(struct pebs_capture *capture)
{
	for (size_t i = 0; i < capture->due.count; i++)
		if (capture->due.at[i]->reader.page)
			pebs_ring_begin(&capture->due.at[i]->reader);
}

static int begin_round(struct pebs_capture *capture)
{
	int err;

	pebs_heap_begin_round(capture);
	err = capture->started ? capture->source->flush(capture) : 0;
	capture->due.count = 0;
	for (size_t i = capture->rings.count; i-- > 0;)
		capture->due.at[capture->due.count++] = capture->rings.at[i];
	begin_passes(capture);
	capture->in_round = true;
	return err ?: pebs_sideband_round(capture) ?: pebs_setuid_follow(capture);
}

static int end_round(struct pebs_capture *capture)
{
	struct pebs_cpus online;
	int err = 0;

	capture->in_round = false;
	if (capture->state == PEBS_CAPTURE_RUNNING) {
		/* While a CPU is still on its way up, perf opens events on it that never run. */
		err = pebs_cpus_online(&online) ?: pebs_sideband_reopen(capture, &online);
		if (!err && capture->started && capture->source->reopen)
			err = capture->source->reopen(capture, &online);
		capture->next_round =
			pebs_time_ns(CLOCK_MONOTONIC) +
			(pebs_sideband_awaits_cpu(capture) ? OFFLINE_ROUND_NS : ROUND_NS);
	}
	return err ?: pebs_heap_end_round(capture) ?: pebs_build_round(&capture->batch);
}

static int wait_for_rings(struct pebs_capture *capture, uint64_t timeout_ns)
{
	struct epoll_event ready[MAX_WAKE_UPS];
	int count = epoll_wait(capture->epoll, ready, MAX_WAKE_UPS,
			       (timeout_ns + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC);
	bool is_over = false;
	int err;

	if (count < 0 && errno != EINTR)
		return pebs_fail_errno("cannot wait for samples");
	for (int i = 0; i < count; i++) {
		struct pebs_cpu_ring *ring = ready[i].data.ptr;

		if (!ring)
			is_over = true;
		else if (!ring->sideband)
			capture->due.at[capture->due.count++] = ring;
	}
	begin_passes(capture);
	err = count > 0 ? pebs_sideband_take_all(capture, false) ?: pebs_setuid_follow(capture) : 0;
	return err || !is_over ? err : stop(capture);
}

/* Until sampling is to start or to stop. */
static uint64_t time_left(const struct pebs_capture *capture, uint64_t now)
{
	uint64_t duration = capture->options.duration_ns;

	if (!capture->started)
		return capture->delay_end - MIN(now, capture->delay_end);
	return duration ? duration - MIN(duration, now - capture->started) : UINT64_MAX;
}

static int run(struct pebs_capture *capture)
{
	uint64_t now = pebs_time_ns(CLOCK_MONOTONIC);
	uint64_t left = time_left(capture, now);
	int result;

	if (!left)
		return capture->started ? stop(capture) : start_sampling(capture);
	/* Even when a round is overdue, look whether the capture is to end. */
	left = MIN(left, capture->next_round - MIN(now, capture->next_round));
	result = wait_for_rings(capture, MIN(left, pebs_heap_timeout_ns(capture)));
	if (result || capture->state != PEBS_CAPTURE_RUNNING)
		return result;
	result = pebs_heap_poll(capture);
	if (result < 0 || (!result && now < capture->next_round))
		return result;
	return begin_round(capture);
}

/* Does the next thing that is no reading of a ring. It may add to the batch. */
static int advance(struct pebs_capture *capture)
{
	if (capture->in_round)
		return end_round(capture);
	switch (capture->state) {
	case PEBS_CAPTURE_READY:
		return pebs_loop_start(capture);
	case PEBS_CAPTURE_RUNNING:
		return run(capture);
	default:
		return capture->last_rounds++ < LAST_ROUNDS ? begin_round(capture) :
							      finish(capture);
	}
}

/* A ring is at its fullest just before the reader makes room. */
static int next_in_ring(struct pebs_cpu_ring *ring, const void **records, size_t *bytes)
{
	const struct perf_event_mmap_page *page = ring->reader.page;
	uint64_t head;

	if (!page)
		return 0;
	head = __atomic_load_n(&page->data_head, __ATOMIC_RELAXED);
	ring->peak = MAX(ring->peak, head - page->data_tail);
	return pebs_ring_next(&ring->reader, records, bytes);
}

/* Returns 1, or 0 once the rings that are due have been emptied. */
static int next_samples(struct pebs_capture *capture, const void **records, size_t *bytes)
{
	while (capture->due.count) {
		int result = next_in_ring(capture->due.at[capture->due.count - 1], records, bytes);

		if (result > 0 && capture->source->adapt)
			return capture->source->adapt(capture, records, bytes) ?: 1;
		if (result)
			return result;
		capture->due.count--;
	}
	return 0;
}

static int next_batch(struct pebs_capture *capture, const void **records, size_t *bytes)
{
	if (!capture->is_batch_unread)
		capture->batch.size = 0;
	while (!capture->batch.size) {
		int result = next_samples(capture, records, bytes);

		if (result)
			return result;
		if (capture->state == PEBS_CAPTURE_DONE)
			return capture->failure ?
				       pebs_fail(capture->failure, "%s", capture->failure_text) :
				       0;
		result = advance(capture);
		if (result)
			return result;
	}
	capture->is_batch_unread = false;
	*records = capture->batch.at;
	*bytes = capture->batch.size;
	return 1;
}

int pebs_loop_read(struct pebs_stream *stream, const void **records, size_t *bytes)
{
	struct pebs_capture *capture = container_of(stream, struct pebs_capture, stream);
	int result = next_batch(capture, records, bytes);

	return result > 0 ? pebs_heap_see(capture, *records, *bytes) ?: 1 : result;
}
