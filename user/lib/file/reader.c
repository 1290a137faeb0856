// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens a recording: tells its kind from its first bytes, and hands it to that kind's reader. */
#include <elf.h>
#include <stdlib.h>

#include "base/error.h"
#include "file/reader.h"

/* Enough to tell the kinds apart, and little enough not to keep a live pipe waiting. */
#define BYTES_TO_JUDGE 64
#define TAR_MAGIC      "ustar"
#define TAR_MAGIC_AT   257

static struct pebs_file *file_of(const struct pebs_stream *stream)
{
	return container_of(stream, struct pebs_file, stream);
}

int pebs_reader_name_error(const struct pebs_file *file, int err)
{
	return err < 0 ? pebs_fail(err, "%s: %s", file->input.name ?: "", pebs_error()) : err;
}

static int read_file(struct pebs_stream *stream, const void **records, size_t *bytes)
{
	struct pebs_file *file = file_of(stream);
	int result;

	if (file->maps.size) {
		*records = file->maps.at;
		*bytes = file->maps.size;
		file->maps.size = 0;
		return 1;
	}
	result = file->read(file, records, bytes);
	if (result <= 0 || !file->has_maps)
		return pebs_reader_name_error(file, result);
	return pebs_programs_substitute(file->programs, stream, records, bytes) ?: 1;
}

static double file_progress(const struct pebs_stream *stream)
{
	const struct pebs_input *input = &file_of(stream)->input;

	if (!input->seekable || !input->raw_size || file_of(stream)->perf.has_parts)
		return -1;
	if (stream->ended && !pebs_reader_follower(file_of(stream)))
		return 1;
	return MIN(1, (double)input->raw_read / input->raw_size);
}

static void close_recording(struct pebs_file *file)
{
	pebs_perf_reader_close(&file->perf);
	pebs_text_reader_close(&file->text);
	pebs_input_close(&file->bare.meta_input);
	memset(&file->text, 0, sizeof(file->text));
	memset(&file->bare, 0, sizeof(file->bare));
	file->maps.size = file->batch.size = 0;
	file->has_maps = false;
	file->read = NULL;
}

static void close_file(struct pebs_stream *stream)
{
	struct pebs_file *file = file_of(stream);

	close_recording(file);
	pebs_input_close(&file->input);
	free(file->path);
	free(file->maps.at);
	free(file->batch.at);
	free(file);
}

static const struct pebs_stream_ops file_ops = {
	.read = read_file,
	.progress = file_progress,
	.close = close_file,
};

static int read_perf(struct pebs_file *file, const void **records, size_t *bytes)
{
	for (;;) {
		int result = pebs_perf_reader_read(&file->perf, records, bytes);

		if (result)
			return result;
		pebs_perf_reader_warn(&file->perf);
		result = file->perf.has_parts ? pebs_directory_next(file) : 0;
		if (result <= 0)
			return result ?: pebs_perf_reader_total(&file->perf);
	}
}

static int open_perf(struct pebs_file *file)
{
	int err = pebs_perf_reader_open(&file->perf, &file->input, &file->stream);

	if (!err && file->perf.is_meta)
		return pebs_fail(-EINVAL,
				 "it holds only the maps of a bare file: name that file instead");
	file->read = read_perf;
	file->has_maps = true;
	return err || !file->perf.has_parts ? err : pebs_directory_open(file);
}

/* As an address, such a word would be far from any code. */
static bool starts_with_record(const struct pebs_window *start)
{
	struct perf_event_header header = { 0 };

	memcpy(&header, start->at, MIN(start->left, sizeof(header)));
	return header.type && header.type <= INT8_MAX && header.size >= sizeof(header) &&
	       header.size <= INT16_MAX;
}

/* Files that are easily taken for something that we read. */
static const char *why_not(const struct pebs_window *start)
{
	static const struct {
		const char *magic, *reason;
	} others[] = {
		{ "2ELIFREP", "it is a perf.data from a big-endian machine, which we cannot read" },
		{ "PERFFILE", "it is a perf.data in the first layout, which we cannot read" },
		{ ELFMAG "\1\1\1", "it is a program: name a recording too" },
		{ ELFMAG "\2\1\1", "it is a program: name a recording too" },
		{ "BZh91AY", "it is compressed with bzip2: unpack it first" },
		{ "\4\x22\x4d\x18", "it is compressed with lz4: unpack it first" },
		{ "PK\3\4\x14", "it is a zip archive: unpack it first" },
		{ "PK\3\4\x0a", "it is a zip archive: unpack it first" },
		{ "PK\3\4\x2d", "it is a zip archive: unpack it first" },
		{ "7z\xbc\xaf\x27\x1c", "it is a 7z archive: unpack it first" },
		{ "!<arch>\n", "it is an ar archive: unpack it first" },
		{ "0707010", "it is a cpio archive: unpack it first" },
		{ "0707070", "it is a cpio archive: unpack it first" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (pebs_window_starts_with(start, others[i].magic))
			return others[i].reason;
	if (start->left >= TAR_MAGIC_AT + strlen(TAR_MAGIC) &&
	    !memcmp(start->at + TAR_MAGIC_AT, TAR_MAGIC, strlen(TAR_MAGIC)))
		return "it is a tar archive: unpack it first";
	if (starts_with_record(start))
		return "it has perf's records but no header; if it is part of a directory from "
		       "'perf record --threads', name that";
	if (pebs_codec_of(start->at, start->left) && !pebs_bare_reader_accepts(start))
		return "its compressed data is damaged, or is compressed again";
	return NULL;
}

static int open_bare(struct pebs_file *file)
{
	const struct pebs_window *start = &file->input.window;
	int err = pebs_bare_reader_open(file);

	if (err || file->read)
		return err;
	if (pebs_bare_is_hole(start->at, start->left))
		return pebs_fail(-EBADMSG, "it is not a recording: it starts with zeros, as a file "
					   "does that was emptied while it was being written");
	return pebs_fail(
		-EBADMSG,
		"it is not a recording: no perf.data, no bare IPs and no text from dumper");
}

static int open_by_kind(struct pebs_file *file)
{
	const struct pebs_window *start = &file->input.window;
	int err = pebs_input_fill(&file->input, BYTES_TO_JUDGE);

	if (err)
		return err;
	if (!start->left)
		return pebs_fail(-ENODATA, "%s",
				 file->input.broken ? "its compressed data is cut or damaged" :
						      "it is empty");
	if (pebs_window_starts_with(start, PEBS_PERF_MAGIC))
		return open_perf(file);
	if (why_not(start))
		return pebs_fail(-EBADMSG, "%s", why_not(start));
	return pebs_text_reader_accepts(start) ? pebs_text_reader_open(file) : open_bare(file);
}

uint64_t pebs_reader_follower(const struct pebs_file *file)
{
	return file->read == read_perf ? file->perf.follower : file->bare.follower;
}

bool pebs_reader_look_ahead(struct pebs_file *file)
{
	const void *records;
	size_t bytes;

	if (file->read != read_perf || file->perf.data_end != UINT64_MAX || file->perf.has_parts ||
	    !file->input.seekable || file->input.codec)
		return false;
	/* Any error comes again when the records are read in earnest. */
	while (pebs_perf_reader_read(&file->perf, &records, &bytes) > 0)
		;
	return true;
}

int pebs_reader_open_at(struct pebs_file *file, uint64_t offset)
{
	file->meta_origin = file->bare.has_meta ? file->perf.follower : 0;
	close_recording(file);
	pebs_stream_forget(&file->stream);
	file->input.origin = offset;
	return pebs_input_seek(&file->input, offset) ?: open_by_kind(file);
}

int pebs_reader_use_programs(struct pebs_file *file, struct pebs_programs *programs)
{
	file->programs = programs;
	if (file->has_maps)
		return 0;
	if (!programs->list.count)
		pebs_warn("%s has no maps, so its samples have no names: name its program after it",
			  file->input.name);
	return pebs_programs_map(programs, &file->stream, &file->maps);
}

int pebs_reader_open(struct pebs_file **file, const char *path, bool quiet)
{
	struct pebs_file *made = calloc(1, sizeof(*made));
	char buffer[PATH_MAX];
	int err;

	*file = NULL;
	if (!made)
		return pebs_no_memory();
	made->stream.ops = &file_ops;
	made->quiet = quiet;
	made->path = strdup(pebs_directory_main_file(path, buffer));
	err = made->path ? pebs_input_open(&made->input, made->path, &made->stream) :
			   pebs_no_memory();
	err = pebs_reader_name_error(made, err ?: open_by_kind(made));
	if (err)
		pebs_stream_close(&made->stream);
	else
		*file = made;
	return err;
}
