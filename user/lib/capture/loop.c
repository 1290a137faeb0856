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
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>

#include "capture/counters.h"
#include "capture/facts.h"
#include "capture/heap.h"
#include "capture/kernel-maps.h"
#include "capture/loop.h"
#include "capture/scope.h"
#include "capture/setuid.h"
#include "capture/sideband.h"
#include "capture/source.h"
#include "capture/task-maps.h"

#define ROUND_NS (250 * NSEC_PER_MSEC)
/* Until its side-band event is back, what a CPU maps goes unseen. */
#define OFFLINE_ROUND_NS (50 * NSEC_PER_MSEC)
/* Where the source sees to the age of samples, rounds only let readers put them in order. */
#define MIN_ORDERING_ROUND_NS (10 * NSEC_PER_MSEC)
#define MAX_WAKE_UPS	      256

/* After the stop, one round makes room for the reports of losses, and the next fetches them. */
#define LAST_ROUNDS 2

static bool may_wait(const struct pebs_capture *capture)
{
	return !(capture->options.flags & PEBS_CAPTURE_NONBLOCK);
}

static int set_timer(struct pebs_capture *capture, uint64_t ns)
{
	/* A time of 0 would turn it off. */
	struct itimerspec when = { .it_value = { ns / NSEC_PER_SEC, ns % NSEC_PER_SEC ?: 1 } };

	if (timerfd_settime(capture->timer_fd, 0, &when, NULL))
		return pebs_fail_errno("cannot set a timer");
	return 0;
}

/* Has a caller that polls come back for a read. */
static int call_for_read(struct pebs_capture *capture)
{
	capture->is_swept = false;
	return may_wait(capture) ? 0 : set_timer(capture, 0);
}

int pebs_loop_open(struct pebs_capture *capture)
{
	int err;

	capture->epoll = epoll_create1(EPOLL_CLOEXEC);
	capture->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (capture->epoll < 0 || capture->stop_fd < 0)
		return pebs_fail_errno("cannot wait for samples");
	err = pebs_capture_watch(capture, capture->stop_fd, NULL, 0);
	if (err || (may_wait(capture) && !capture->options.max_age_ns))
		return err;
	capture->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (capture->timer_fd < 0)
		return pebs_fail_errno("cannot make a timer");
	return pebs_capture_watch(capture, capture->timer_fd, &capture->timer_fd, 0) ?:
		       call_for_read(capture);
}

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

/* Half of a record's age is left for the reader to wake up and fetch it. */
static uint64_t round_ns(const struct pebs_capture *capture)
{
	uint64_t ns = capture->options.max_age_ns / 2 ?: ROUND_NS;

	if (capture->is_aged_by_source)
		ns = MAX(ns, MIN_ORDERING_ROUND_NS);
	return MIN(ns, pebs_sideband_awaits_cpu(capture) ? OFFLINE_ROUND_NS : ROUND_NS);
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
	capture->next_round = now + round_ns(capture);
	capture->delay_end = capture->options.flags & PEBS_CAPTURE_PAUSED ?
				     UINT64_MAX :
				     now + capture->options.delay_ns;
	capture->state = PEBS_CAPTURE_RUNNING;
	capture->is_batch_unread = true;
	err = pebs_capture_is_delayed(capture) ? 0 : start_sampling(capture);
	if (!err && capture->child.pid)
		err = pebs_child_release(&capture->child);
	for (size_t i = 0; i < capture->notes.count && !err; i++)
		pebs_warn("%s", capture->notes.at[i]);
	return err;
}

int pebs_loop_pause(struct pebs_capture *capture)
{
	capture->delay_end = UINT64_MAX;
	if (!pebs_capture_is_sampling(capture))
		return 0;
	capture->is_paused = true;
	capture->paused_at = pebs_time_ns(CLOCK_MONOTONIC);
	return capture->source->stop(capture);
}

int pebs_loop_resume(struct pebs_capture *capture)
{
	if (capture->state != PEBS_CAPTURE_RUNNING || pebs_capture_is_sampling(capture))
		return 0;
	if (!capture->started)
		return call_for_read(capture) ?: start_sampling(capture);
	capture->is_paused = false;
	capture->paused_ns += pebs_time_ns(CLOCK_MONOTONIC) - capture->paused_at;
	return capture->source->start(capture);
}

int pebs_loop_flush(struct pebs_capture *capture)
{
	if (capture->state != PEBS_CAPTURE_RUNNING || !capture->started)
		return 0;
	capture->wants_round = true;
	return capture->source->flush(capture) ?: call_for_read(capture);
}

static int stop(struct pebs_capture *capture)
{
	int err = capture->is_paused ? 0 : capture->source->stop(capture);
	eventfd_t requests;

	capture->ended = pebs_time_ns(CLOCK_MONOTONIC);
	capture->interrupted = !eventfd_read(capture->stop_fd, &requests);
	capture->state = PEBS_CAPTURE_STOPPED;
	return err ?: call_for_read(capture);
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
		pebs_warn("no samples: the capture ended before %s",
			  capture->delay_end == UINT64_MAX ? "it was enabled" :
							     "its delay was over");
	else if (capture->source->finish)
		capture->failure = capture->source->finish(capture);
	snprintf(capture->failure_text, sizeof(capture->failure_text), "%s", pebs_error());
	err = pebs_sideband_finish(capture) ?: pebs_facts_count(capture, &capture->totals);
	err = err ?: pebs_capture_counters_read(capture);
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

static void make_all_due(struct pebs_capture *capture)
{
	capture->due.count = 0;
	for (size_t i = capture->rings.count; i-- > 0;)
		capture->due.at[capture->due.count++] = capture->rings.at[i];
}

static int begin_round(struct pebs_capture *capture)
{
	int err;

	pebs_heap_begin_round(capture);
	err = capture->started ? capture->source->flush(capture) : 0;
	make_all_due(capture);
	begin_passes(capture);
	capture->in_round = true;
	capture->wants_round = false;
	return err ?: pebs_sideband_round(capture) ?: pebs_setuid_follow(capture);
}

/* Looks for what wakes nobody: CPUs that come and go, and threads that end. */
static int keep_up(struct pebs_capture *capture)
{
	struct pebs_cpus online;
	/* While a CPU is still on its way up, perf opens events on it that never run. */
	int err = pebs_cpus_online(&online) ?: pebs_sideband_reopen(capture, &online);

	if (!err && pebs_capture_is_sampling(capture) && capture->source->reopen)
		err = capture->source->reopen(capture, &online);
	capture->next_upkeep = pebs_time_ns(CLOCK_MONOTONIC) + OFFLINE_ROUND_NS;
	return err || !pebs_scope_has_ended(&capture->scope) ? err : stop(capture);
}

static int end_round(struct pebs_capture *capture)
{
	int err = 0;

	capture->in_round = false;
	if (capture->state == PEBS_CAPTURE_RUNNING &&
	    (!capture->options.max_age_ns || pebs_time_ns(CLOCK_MONOTONIC) >= capture->next_upkeep))
		err = keep_up(capture);
	capture->next_round = pebs_time_ns(CLOCK_MONOTONIC) + round_ns(capture);
	return err ?: pebs_heap_end_round(capture) ?: pebs_build_round(&capture->batch);
}

/* Returns how many of @ready it has filled. */
static int wait_for_causes(struct pebs_capture *capture, struct epoll_event *ready,
			   uint64_t timeout_ns)
{
	int timeout_ms = (timeout_ns + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC, count;

	if (!may_wait(capture))
		timeout_ms = 0;
	if (timeout_ms && capture->timer_fd >= 0 && set_timer(capture, timeout_ns))
		return pebs_errno();
	count = epoll_wait(capture->epoll, ready, MAX_WAKE_UPS, timeout_ms);
	if (count < 0)
		return errno == EINTR ? 0 : pebs_fail_errno("cannot wait for samples");
	return count;
}

/* Returns true if the capture is to end. */
static bool take_cause(struct pebs_capture *capture, void *cause)
{
	struct pebs_cpu_ring *ring = cause;

	if (cause == &capture->scope)
		return pebs_scope_has_ended(&capture->scope);
	if (cause && cause != &capture->timer_fd && !ring->sideband)
		capture->due.at[capture->due.count++] = ring;
	return !cause;
}

static int wait_for_rings(struct pebs_capture *capture, uint64_t timeout_ns)
{
	struct epoll_event ready[MAX_WAKE_UPS];
	int count = wait_for_causes(capture, ready, timeout_ns), err = 0;
	bool is_over = false;

	if (count < 0)
		return count;
	for (int i = 0; i < count; i++)
		is_over |= take_cause(capture, ready[i].data.ptr);
	/* perf tells of a wake-up once, and the caller's own poll() may have had it. */
	capture->is_swept = !may_wait(capture);
	if (capture->is_swept)
		make_all_due(capture);
	begin_passes(capture);
	if (count || capture->is_swept)
		err = pebs_sideband_take_all(capture, false) ?: pebs_setuid_follow(capture);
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

static int refuse_to_wait(struct pebs_capture *capture, uint64_t timeout_ns)
{
	capture->is_swept = false;
	return set_timer(capture, timeout_ns) ?: pebs_fail(-EAGAIN, "there are no records yet");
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
	left = capture->wants_round ? 0 : MIN(left, pebs_heap_timeout_ns(capture));
	if (capture->is_swept)
		return refuse_to_wait(capture, left);
	result = wait_for_rings(capture, left);
	if (result || capture->state != PEBS_CAPTURE_RUNNING)
		return result;
	result = pebs_heap_poll(capture);
	if (result < 0 || (!result && !capture->wants_round && now < capture->next_round))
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

		if (result > 0 && capture->has_plain_rings)
			capture->stream.plain_batch = *records;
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
