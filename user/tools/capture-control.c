// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads commands, one a line, and acknowledges each once it has taken effect. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture-control.h"
#include "status.h"

/* perf's answer has the terminator too, and programs read five bytes. */
static const char ack[] = "ack\n";

/* With both ends open, it neither waits for its writer nor ends with it. */
static int open_fifo(const char *path)
{
	int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("--control: %s: %s", path, strerror(errno));
	if (!S_ISFIFO(status.st_mode))
		die("--control: %s is no named pipe: make one with mkfifo", path);
	return fd;
}

static int take_descriptor(const char *number, int access)
{
	int fd = parse_number("--control fd", number, 0, INT_MAX), flags = fcntl(fd, F_GETFL);

	if (flags < 0 || ((flags & O_ACCMODE) != O_RDWR && (flags & O_ACCMODE) != access))
		die("--control: descriptor %d is not open for %s", fd,
		    access == O_RDONLY ? "reading" : "writing");
	return fd;
}

void control_open(struct control *control, const char *channel)
{
	bool is_fifo = !strncmp(channel, "fifo:", strlen("fifo:"));
	char commands[PATH_MAX];
	const char *names, *acks;

	if (!is_fifo && strncmp(channel, "fd:", strlen("fd:")) != 0)
		usage_error("--control: '%s' is neither fifo:CTL[,ACK] nor fd:CTL[,ACK]", channel);
	names = strchr(channel, ':') + 1;
	acks = strchrnul(names, ',');
	snprintf(commands, sizeof(commands), "%.*s", (int)(acks - names), names);
	control->commands = is_fifo ? open_fifo(commands) : take_descriptor(commands, O_RDONLY);
	control->acks = -1;
	if (*acks)
		control->acks = is_fifo ? open_fifo(acks + 1) : take_descriptor(acks + 1, O_WRONLY);
}

/* Nobody need read the answers, and the capture must not wait for that. */
static void acknowledge(struct control *control)
{
	struct pollfd room = { .fd = control->acks, .events = POLLOUT };

	if (poll(&room, 1, 0) > 0 && write(control->acks, ack, sizeof(ack)) < 0 && errno == EPIPE)
		control->acks = -1;
}

static int obey(struct control *control, struct pebs_stream *stream, const char *command)
{
	int err = 0;

	if (!strcmp(command, "enable")) {
		err = pebs_capture_resume(stream);
	} else if (!strcmp(command, "disable")) {
		err = pebs_capture_pause(stream);
	} else if (!strcmp(command, "stop")) {
		err = pebs_capture_pause(stream);
		pebs_capture_stop(stream);
	} else if (strcmp(command, "ping") != 0) {
		status_note(
			"--control: a command was ignored: it is not enable, disable, stop or ping");
	}
	if (!err)
		acknowledge(control);
	return err;
}

static int end_line(struct control *control, struct pebs_stream *stream)
{
	size_t length = control->used;

	control->line[length] = '\0';
	control->used = 0;
	return length ? obey(control, stream, control->line) : 0;
}

/* As in perf, a command also ends with a NUL, or where nothing more has been written. */
static int read_commands(struct control *control, struct pebs_stream *stream)
{
	char text[PIPE_BUF];
	ssize_t length = read(control->commands, text, sizeof(text));
	int err = 0;

	if (!length || (length < 0 && errno != EAGAIN && errno != EINTR))
		control->commands = -1;
	for (ssize_t i = 0; i < length && !err; i++) {
		if (text[i] == '\n' || !text[i])
			err = end_line(control, stream);
		else if (control->used < sizeof(control->line) - 1)
			control->line[control->used++] = text[i];
	}
	return err || length == sizeof(text) ? err : end_line(control, stream);
}

int control_obey(struct control *control, struct pebs_stream *stream, bool wait)
{
	struct pollfd files[] = {
		{ .fd = control->commands, .events = POLLIN },
		{ .fd = pebs_capture_fd(stream), .events = POLLIN },
	};

	if (poll(files, wait ? 2 : 1, wait ? -1 : 0) <= 0 || !files[0].revents)
		return 0;
	return read_commands(control, stream);
}
