/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An open recording, and the readers of its three kinds. */
#ifndef PEBS_FILE_READER_H
#define PEBS_FILE_READER_H

#include <iconv.h>
#include <limits.h>

#include "file/perf-reader.h"
#include "file/programs.h"

#define PEBS_MAX_TEXT_LINE 1024

#define PEBS_BARE_IPS_TO_JUDGE	512
#define PEBS_BARE_MAX_SIZE_LINE (sizeof("size 4294967295\r\n") - 1)
/* A sample can have address 0, but not this many in a row. */
#define PEBS_BARE_HOLE_WORDS 3

struct pebs_bare_reader {
	uint64_t offset;       /* of the next IP, from the first */
	uint64_t latest;       /* the newest time in a note so far */
	uint32_t period;       /* of the latest run */
	uint64_t judged_until; /* an odd word before this @offset lies among IPs */
	uint64_t zeros;	       /* the words of holes */
	bool in_hole;
	uint64_t damaged_at, follower; /* offsets in the file at which the IPs ended, or 0 */
	bool has_meta;
	bool meta_ended; /* or the rest of it does not apply */
	bool cut;	 /* FILE.meta tells of more samples than there are */
	uint64_t strays; /* samples of which FILE.meta does not tell */
	struct pebs_input meta_input;
	struct pebs_cursor meta_batch;
};

struct pebs_text_reader {
	struct pebs_window *window; /* in UTF-8: the input's own, or @converted */
	struct pebs_window converted;
	iconv_t to_utf8;
	uint64_t line_number;
	char line[PEBS_MAX_TEXT_LINE];
	bool terminated; /* that line had an end */
	bool after_cr;
	bool cut;
	uint32_t last_cpu;     /* the highest so far */
	uint32_t lengths_seen; /* a bit for each number of digits that an address has had */
};

struct pebs_directory {
	char main_file[PATH_MAX];
	unsigned int next_part;
};

/* Its stream is that of one recording at a time. */
struct pebs_file {
	struct pebs_stream stream;
	struct pebs_input input;
	char *path;
	bool quiet;	      /* it will be opened again, and warn then */
	uint64_t meta_origin; /* where FILE.meta goes on, if both files have been appended to */
	struct pebs_programs *programs;
	int (*read)(struct pebs_file *file, const void **records, size_t *bytes);
	struct pebs_batch maps;	 /* made from the programs, and still to be given */
	struct pebs_batch batch; /* for the readers that make their records */
	bool has_maps;		 /* of its own */

	struct pebs_perf_reader perf; /* of the file itself, or of a bare file's FILE.meta */
	struct pebs_directory directory;
	struct pebs_bare_reader bare;
	struct pebs_text_reader text;
};

/* Opens the first recording in a file. pebs_stream_close() closes the file. */
int pebs_reader_open(struct pebs_file **file, const char *path, bool quiet);
/* Must come before the first read of each recording. */
int pebs_reader_use_programs(struct pebs_file *file, struct pebs_programs *programs);
/* The offset of what follows the recording, or 0. Most kinds know it only once they are read. */
uint64_t pebs_reader_follower(const struct pebs_file *file);
/*
 * Reads through a perf.data that does not say where it ends, if that is cheap. Returns if it
 * did.
 */
bool pebs_reader_look_ahead(struct pebs_file *file);
/* Turns to the recording at @offset. Its errors do not name the file. */
int pebs_reader_open_at(struct pebs_file *file, uint64_t offset);
/* Puts the file's name before the text of an error. Gives @err. */
int pebs_reader_name_error(const struct pebs_file *file, int err);

/* The _accepts functions judge by the first bytes. The _open ones set @read and the event. */
bool pebs_bare_reader_accepts(const struct pebs_window *start);
/* Leaves @read alone unless the first bytes are accepted, or a FILE.meta vouches for them. */
int pebs_bare_reader_open(struct pebs_file *file);

bool pebs_text_reader_accepts(const struct pebs_window *start);
int pebs_text_reader_open(struct pebs_file *file);
void pebs_text_reader_close(struct pebs_text_reader *reader);

/* Even with five-level paging, an address starts with 0x00 or 0xff. */
static inline bool pebs_bare_is_address(uint64_t word)
{
	return (uint8_t)((word >> 56) + 1) <= 1;
}

/* bare-judge.c: whether the first words of @bytes look like samples, or like a hole in a file. */
bool pebs_bare_has_ips(const char *bytes, size_t size);
bool pebs_bare_is_hole(const char *bytes, size_t size);
/*
 * The original dumper prints "size N" through stdio and writes its IPs past it, so the line lands
 * before or after them. These give the length of such a line at the start or the end, or 0.
 */
size_t pebs_bare_size_line(const char *text, size_t room);
size_t pebs_bare_size_line_at_end(const char *bytes, size_t size);

/* directory.c: gives @path, or DIR/data in @buffer, of PATH_MAX bytes, if @path is such a DIR. */
const char *pebs_directory_main_file(const char *path, char *buffer);
/* Finds the other parts of a perf.data that says it has some. */
int pebs_directory_open(struct pebs_file *file);
/* Moves the input on to the next part. Returns 1, or 0 after the last. */
int pebs_directory_next(struct pebs_file *file);

/* meta.c: opens the FILE.meta that belongs to the bare file, or warns of why it cannot. */
int pebs_meta_open(struct pebs_file *file);

/* Whether the IPs that @note tells of are at @ips, as far as @available bytes can show. */
bool pebs_meta_matches(const struct pebs_side *note, const char *ips, size_t available);

#endif
