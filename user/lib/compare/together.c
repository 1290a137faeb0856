// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs two captures of one command side by side, with the PMU shared. */
#include <poll.h>
#include <stdlib.h>

#include "capture/open.h"
#include "compare/together.h"
#include "events/plan.h"

#define FIRST_FORMAT_WITH_OWNERS 3

/* perf would open its events all the same, and never run them. */
static int check_room(const struct pebs_capture *capture)
{
	size_t count = capture->events.count;
	struct pebs_sampled_events twice = { .at = calloc(2 * count, sizeof(*twice.at)),
					     .count = 2 * count };
	struct pebs_plan plan;
	int err = 0;

	if (!twice.at)
		return pebs_no_memory();
	for (size_t i = 0; i < twice.count; i++) {
		twice.at[i] = capture->events.at[i % count];
		twice.at[i].event.attr.freq = 0;
		twice.at[i].event.attr.sample_period = PEBS_DEFAULT_PERIOD;
	}
	for (unsigned int type = 0; type < capture->chip.count && !err; type++)
		err = pebs_plan_make(&plan, &capture->chip, type, &twice);
	free(twice.at);
	if (!err)
		return 0;
	return pebs_fail(
		-ENOSPC,
		"this CPU has too few counters to sample %s%s twice at once: name another event, or drop --together",
		capture->events.at[0].event.name, count > 1 ? " and the rest" : "");
}

int pebs_together_open(struct pebs_stream *captures[2], struct pebs_capture_options options)
{
	const struct pebs_capture *driver;
	int err;

	options.source = PEBS_SOURCE_DRIVER;
	options.flags |= PEBS_CAPTURE_SHARE | PEBS_CAPTURE_NONBLOCK;
	err = pebs_capture_open(&captures[PEBS_SIDE_A], &options);
	if (err)
		return pebs_fail(err, "cannot sample through the driver: %s", pebs_error());
	driver = pebs_capture_of(captures[PEBS_SIDE_A]);
	if (driver->chip.types[0].info.format < FIRST_FORMAT_WITH_OWNERS)
		return pebs_fail(-EOPNOTSUPP,
				 "this CPU's records do not tell whose they are: drop --together");
	err = check_room(driver);
	if (err)
		return err;
	err = pebs_capture_open_beside(&captures[PEBS_SIDE_B], captures[PEBS_SIDE_A],
				       PEBS_SOURCE_PERF);
	return err ? pebs_fail(err, "cannot sample through perf: %s", pebs_error()) : 0;
}

/* Returns 1 once there is nothing to read for now, 0 at the end, or an error. */
static int copy_what_is_there(struct pebs_stream *capture, struct pebs_writer *writer)
{
	const void *records;
	size_t bytes;
	int result;

	while ((result = pebs_stream_read(capture, &records, &bytes)) > 0) {
		result = pebs_writer_add(writer, records, bytes);
		if (result)
			return result;
	}
	return result == -EAGAIN ? 1 : result;
}

int pebs_together_copy(struct pebs_stream *const captures[2], struct pebs_writer *const writers[2])
{
	struct pollfd files[2];
	int err = pebs_capture_start(captures[PEBS_SIDE_B]) ?:
			  pebs_capture_start(captures[PEBS_SIDE_A]);

	for (int side = 0; side < 2; side++)
		files[side] =
			(struct pollfd){ .fd = pebs_capture_fd(captures[side]), .events = POLLIN };
	while (!err && (files[0].fd >= 0 || files[1].fd >= 0)) {
		if (poll(files, 2, -1) < 0 && errno != EINTR)
			return pebs_fail_errno("cannot wait for samples");
		for (int side = 0; side < 2 && !err; side++) {
			int result = copy_what_is_there(captures[side], writers[side]);

			if (!result)
				files[side].fd = -1;
			err = MIN(result, 0);
		}
		if (files[PEBS_SIDE_A].fd < 0)
			pebs_capture_stop(captures[PEBS_SIDE_B]);
	}
	return err;
}
