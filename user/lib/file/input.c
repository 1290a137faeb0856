// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a file or a pipe, plain or compressed. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "file/input.h"
#include "file/retry.h"

/* A compressed file seeks back by starting over, which no real recording needs this often. */
#define MAX_REWINDS 16

int pebs_window_init(struct pebs_window *window)
{
	window->buffer = malloc(PEBS_INPUT_WINDOW);
	window->at = window->buffer;
	window->left = 0;
	return window->buffer ? 0 : pebs_no_memory();
}

size_t pebs_window_compact(struct pebs_window *window)
{
	window->at = memmove(window->buffer, window->at, window->left);
	return PEBS_INPUT_WINDOW - window->left;
}

static ssize_t read_raw(struct pebs_input *input, void *buffer, size_t size)
{
	ssize_t got;

	do
		got = read(input->fd, buffer, size);
	while (got < 0 && pebs_should_retry(input->fd, POLLIN));
	if (got < 0)
		return pebs_fail_errno("cannot read");
	input->raw_read += got;
	return got;
}

static ssize_t read_packed(struct pebs_input *input, void *buffer, size_t size)
{
	for (;;) {
		ssize_t got = pebs_inflate(input->inflater, &input->packed, buffer, size);

		if (got == -EBADMSG)
			break;
		if (got)
			return got;
		got = read_raw(input, input->packed_buffer, PEBS_INPUT_WINDOW);
		if (got < 0)
			return got;
		if (!got && pebs_inflater_complete(input->inflater))
			return 0;
		if (!got)
			break;
		input->packed = pebs_cursor_on(input->packed_buffer, got);
	}
	input->broken = true;
	return 0;
}

int pebs_input_fill(struct pebs_input *input, size_t wanted)
{
	struct pebs_window *window = &input->window;

	if (window->left < wanted && !input->at_end)
		pebs_window_compact(window);
	while (window->left < wanted && !input->at_end) {
		char *end = window->buffer + window->left;
		size_t room = PEBS_INPUT_WINDOW - window->left;
		ssize_t got =
			input->codec ? read_packed(input, end, room) : read_raw(input, end, room);

		if (got < 0)
			return got;
		input->at_end = !got;
		input->fetched += got;
		window->left += got;
	}
	return 0;
}

static int ends_early(void)
{
	return pebs_fail(-ENODATA, "it ends too early");
}

int pebs_input_take(struct pebs_input *input, void *out, uint64_t size)
{
	while (size) {
		int err = pebs_input_fill(input, 1);
		size_t step = MIN(size, input->window.left);

		if (err)
			return err;
		if (!step)
			return ends_early();
		if (out)
			out = mempcpy(out, input->window.at, step);
		pebs_window_consume(&input->window, step);
		size -= step;
	}
	return 0;
}

/* Starts unpacking from the first byte, given the @size first ones in the packed buffer. */
static int start_unpacking(struct pebs_input *input, size_t size)
{
	pebs_inflater_free(input->inflater);
	input->inflater = pebs_inflater_new(input->codec);
	input->packed = pebs_cursor_on(input->packed_buffer, size);
	input->window.left = 0;
	input->fetched = 0;
	input->at_end = false;
	return input->inflater ? 0 : -ENOMEM;
}

/* gzip's magic is short enough to start one bare file in 16 million, so look further. */
static bool unpacks(enum pebs_codec codec, const struct pebs_window *window)
{
	struct pebs_inflater *trial = pebs_inflater_new(codec);
	struct pebs_cursor in = pebs_cursor_on(window->at, window->left);
	char out[64];
	bool good = !trial || pebs_inflate(trial, &in, out, sizeof(out)) >= 0;

	pebs_inflater_free(trial);
	return good;
}

static int detect_codec(struct pebs_input *input)
{
	int err = pebs_input_fill(input, sizeof(uint64_t));
	enum pebs_codec codec = pebs_codec_of(input->window.at, input->window.left);
	size_t size = input->window.left;

	if (err || !codec || (codec == PEBS_CODEC_GZIP && !unpacks(codec, &input->window)))
		return err;
	input->codec = codec;
	input->packed_buffer = input->window.buffer;
	return pebs_window_init(&input->window) ?: start_unpacking(input, size);
}

int pebs_input_protect(struct pebs_stream *stream, int fd)
{
	struct pebs_file_id *id;
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return 0;
	id = pebs_array_add(&stream->inputs);
	if (!id)
		return -ENOMEM;
	*id = (struct pebs_file_id){ status.st_dev, status.st_ino };
	return 0;
}

static int examine(struct pebs_input *input)
{
	struct stat status;

	if (input->fd < 0 || fstat(input->fd, &status))
		return pebs_fail(pebs_errno(), "%m");
	if (S_ISDIR(status.st_mode))
		return pebs_fail(-EISDIR, "it is a directory, and not one from perf record");
	if (isatty(input->fd))
		return pebs_fail(-ENOTTY, "it is a terminal; name a recording or pipe one in");
	/* The files of /proc claim to be empty. */
	if (S_ISREG(status.st_mode) && status.st_size) {
		input->raw_start = lseek(input->fd, 0, SEEK_CUR);
		input->raw_size = status.st_size - input->raw_start;
		input->seekable = input->raw_start >= 0 && input->raw_size > 0;
	}
	return 0;
}

int pebs_input_open(struct pebs_input *input, const char *path, struct pebs_stream *stream)
{
	bool standard = !strcmp(path, "-");
	int err;

	*input = (struct pebs_input){ .name = strdup(standard ? "standard input" : path) };
	if (!input->name)
		return pebs_no_memory();
	input->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			       open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	err = examine(input);
	if (!err)
		err = pebs_input_protect(stream, input->fd);
	if (!err)
		err = pebs_window_init(&input->window);
	return err ?: detect_codec(input);
}

void pebs_input_close(struct pebs_input *input)
{
	if (input->name && input->fd >= 0)
		close(input->fd);
	pebs_inflater_free(input->inflater);
	free(input->packed_buffer);
	free(input->window.buffer);
	free(input->name);
	memset(input, 0, sizeof(*input));
}

static int copy_rest(struct pebs_input *input, int fd)
{
	for (;;) {
		int err = pebs_input_fill(input, 1);

		if (err || !input->window.left)
			return err;
		err = pebs_write_full(fd, input->window.at, input->window.left);
		if (err)
			return pebs_fail(err, "cannot keep a copy in %s (set TMPDIR): %s",
					 pebs_temporary_folder(), strerror(-err));
		pebs_window_consume(&input->window, input->window.left);
	}
}

/* Goes to @offset of the file as it is stored. */
static int reposition(struct pebs_input *input, uint64_t offset)
{
	if (offset > (uint64_t)input->raw_size)
		return ends_early();
	if (lseek(input->fd, input->raw_start + offset, SEEK_SET) < 0)
		return pebs_fail_errno("cannot seek");
	input->raw_read = offset;
	input->fetched = offset;
	input->window.at = input->window.buffer;
	input->window.left = 0;
	input->at_end = false;
	return 0;
}

int pebs_input_make_plain(struct pebs_input *input)
{
	uint64_t start = pebs_input_offset(input);
	int fd, err;

	if (input->seekable && !input->codec)
		return 0;
	fd = pebs_open_temporary("keep a copy");
	if (fd < 0)
		return fd;
	err = copy_rest(input, fd);
	close(input->fd);
	input->fd = fd;
	input->seekable = true;
	input->codec = PEBS_CODEC_NONE;
	input->raw_start = -(off_t)start;
	input->raw_size = input->fetched;
	return err ?: reposition(input, start);
}

int pebs_input_seek(struct pebs_input *input, uint64_t offset)
{
	struct pebs_window *window = &input->window;
	uint64_t held = window->at + window->left - window->buffer;
	int err;

	if (offset <= input->fetched && input->fetched - offset <= held) {
		window->left = input->fetched - offset;
		window->at = window->buffer + held - window->left;
		return 0;
	}
	if (!input->codec)
		return reposition(input, offset);
	if (offset < input->fetched) {
		if (++input->rewinds > MAX_REWINDS)
			return pebs_fail(-EFBIG, "its sections are out of order; unpack it first");
		err = reposition(input, 0) ?: start_unpacking(input, 0);
		if (err)
			return err;
	}
	return pebs_input_take(input, NULL, offset - pebs_input_offset(input));
}
