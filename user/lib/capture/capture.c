// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What every part of a capture may add to it: notes, rings and records. */
#include <stdarg.h>

#include "capture/capture.h"

int pebs_capture_note(struct pebs_capture *capture, const char *format, ...)
{
	char **note = pebs_array_add(&capture->notes);
	va_list args;
	int length;

	if (!note)
		return -ENOMEM;
	va_start(args, format);
	length = vasprintf(note, format, args);
	va_end(args);
	if (length >= 0)
		return 0;
	capture->notes.count--;
	return pebs_no_memory();
}

int pebs_capture_watch(struct pebs_capture *capture, int fd, void *cause, uint32_t epoll_flags)
{
	struct epoll_event event = { .events = EPOLLIN | epoll_flags, .data.ptr = cause };

	if (epoll_ctl(capture->epoll, EPOLL_CTL_ADD, fd, &event))
		return pebs_fail_errno("cannot wait for samples");
	return 0;
}

int pebs_capture_add_ring(struct pebs_capture *capture, struct pebs_cpu_ring *ring)
{
	struct pebs_cpu_ring **slot = pebs_array_add(&capture->rings);

	if (!slot)
		return -ENOMEM;
	*slot = ring;
	return pebs_array_reserve(&capture->due, capture->rings.count);
}

int pebs_capture_put(struct pebs_capture *capture, struct pebs_side *side, uint64_t time)
{
	side->sample_id.pid = side->pid;
	side->sample_id.tid = side->tid;
	side->sample_id.time = time;
	side->sample_id.id = side->sample_id.id ?: PEBS_SIDEBAND_ID;
	return pebs_build_side(&capture->batch, &capture->common, side);
}
