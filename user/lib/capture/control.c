// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a caller can do to a capture between its reads. */
#include "capture/counters.h"
#include "capture/loop.h"
#include "capture/open.h"
#include "capture/source.h"
#include "perf/perf.h"

static int no_capture(void)
{
	return pebs_fail(-EINVAL, "this stream is no capture");
}

int pebs_capture_start(struct pebs_stream *stream)
{
	struct pebs_capture *capture = pebs_capture_of(stream);

	if (!capture)
		return no_capture();
	return capture->state == PEBS_CAPTURE_READY ? pebs_loop_start(capture) : 0;
}

int pebs_capture_pause(struct pebs_stream *stream)
{
	struct pebs_capture *capture = pebs_capture_of(stream);

	if (!capture)
		return no_capture();
	if (capture->state != PEBS_CAPTURE_READY)
		return pebs_loop_pause(capture);
	if (!pebs_capture_is_delayed(capture))
		return pebs_fail(-EINVAL,
				 "the capture has not started: open it with PEBS_CAPTURE_PAUSED");
	capture->options.flags |= PEBS_CAPTURE_PAUSED;
	return 0;
}

int pebs_capture_resume(struct pebs_stream *stream)
{
	return pebs_capture_start(stream) ?: pebs_loop_resume(pebs_capture_of(stream));
}

int pebs_capture_flush(struct pebs_stream *stream)
{
	struct pebs_capture *capture = pebs_capture_of(stream);

	return capture ? pebs_loop_flush(capture) : no_capture();
}

int pebs_capture_set_period(struct pebs_stream *stream, unsigned int event, uint64_t period)
{
	struct pebs_capture *capture = pebs_capture_of(stream);
	int err;

	if (!capture)
		return no_capture();
	if (event >= capture->events.count)
		return pebs_fail(-EINVAL, "the capture has no event number %u", event);
	if (!(capture->common.sample_type & PERF_SAMPLE_PERIOD))
		return pebs_fail(
			-EINVAL,
			"its samples could not tell their periods: open the capture with the field PERF_SAMPLE_PERIOD");
	if (!period || period > INT64_MAX)
		return pebs_fail(-ERANGE, "a period is from 1 to 2^63 - 1");
	if (capture->state >= PEBS_CAPTURE_STOPPED)
		return 0;
	err = capture->source->set_period(capture, event, period);
	capture->has_new_period |= !err;
	return err;
}

int pebs_capture_fd(struct pebs_stream *stream)
{
	const struct pebs_capture *capture = pebs_capture_of(stream);

	if (!capture)
		return no_capture();
	if (!(capture->options.flags & PEBS_CAPTURE_NONBLOCK))
		return pebs_fail(-EINVAL,
				 "only a capture with PEBS_CAPTURE_NONBLOCK can be polled");
	return capture->epoll;
}

int pebs_capture_counts(struct pebs_stream *stream, struct pebs_count *counts,
			unsigned int capacity)
{
	struct pebs_capture *capture = pebs_capture_of(stream);
	unsigned int filled = 0;
	int err;

	if (!capture)
		return no_capture();
	err = capture->source_data ? pebs_capture_counters_read(capture) : 0;
	for (; !err && filled < MIN(capacity, capture->counters.count); filled++)
		err = pebs_count_store(counts, filled, &capture->counts[filled]);
	return err ?: (int)filled;
}

const char *pebs_capture_counter_name(struct pebs_stream *stream, unsigned int counter)
{
	const struct pebs_capture *capture = pebs_capture_of(stream);

	if (!capture || counter >= capture->counters.count)
		return NULL;
	return capture->counters.at[counter].event.name;
}
