/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A file's bytes, unpacked if need be, through a window of fixed size. Reading into one small
 * buffer keeps the data in the cache, and the file out of our resident memory.
 *
 * Errors here do not name the file: pebs_file_open() and its stream add that.
 */
#ifndef PEBS_FILE_INPUT_H
#define PEBS_FILE_INPUT_H

#include "file/inflate.h"
#include "record/stream.h"

#define PEBS_INPUT_WINDOW (256 << 10)

/* Bytes that have been fetched but not consumed. */
struct pebs_window {
	char *buffer; /* PEBS_INPUT_WINDOW bytes */
	const char *at;
	size_t left;
};

struct pebs_input {
	struct pebs_window window;
	char *name;	  /* for messages */
	int fd;		  /* our own */
	bool seekable;	  /* a regular file */
	bool at_end;	  /* nothing follows the window */
	bool broken;	  /* the compressed data ended early or was damaged */
	uint64_t fetched; /* the offset of the window's end */
	uint64_t origin;  /* the offset of the recording that is being read */

	/* In the file as it is stored. */
	off_t raw_start, raw_size, raw_read;
	enum pebs_codec codec;
	struct pebs_inflater *inflater;
	char *packed_buffer;
	struct pebs_cursor packed;
	unsigned int rewinds;
};

int pebs_window_init(struct pebs_window *window);
/* Moves what is left to the buffer's start, which aligns it, and returns the room after it. */
size_t pebs_window_compact(struct pebs_window *window);

static inline bool pebs_window_starts_with(const struct pebs_window *window, const char *prefix)
{
	return window->left >= strlen(prefix) && !memcmp(window->at, prefix, strlen(prefix));
}

static inline void pebs_window_consume(struct pebs_window *window, size_t size)
{
	window->at += size;
	window->left -= size;
}

/* Opens @path, or standard input for "-", and lists it among @stream's inputs. */
int pebs_input_open(struct pebs_input *input, const char *path, struct pebs_stream *stream);

/* Also accepts one that is zeroed, closed or failed to open. */
void pebs_input_close(struct pebs_input *input);

/* Lists the file at @fd among @stream's inputs. */
int pebs_input_protect(struct pebs_stream *stream, int fd);

/* Gets @wanted bytes, at most PEBS_INPUT_WINDOW, into the window; fewer only at the end. */
int pebs_input_fill(struct pebs_input *input, size_t wanted);

/* Copies out the next @size bytes, or drops them if @out is NULL. ENODATA: there are fewer. */
int pebs_input_take(struct pebs_input *input, void *out, uint64_t size);

/* Makes seeks cheap, by saving the rest of a pipe or a compressed file in a temporary file. */
int pebs_input_make_plain(struct pebs_input *input);

/* Needs a seekable input. ENODATA: @offset is past its end. */
int pebs_input_seek(struct pebs_input *input, uint64_t offset);

static inline uint64_t pebs_input_offset(const struct pebs_input *input)
{
	return input->fetched - input->window.left;
}

#endif
