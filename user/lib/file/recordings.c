// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The stream of pebs_file_open(): all recordings in all of its files, as one. Each file is looked
 * at first, since the joined events need every recording's fields before any record goes out.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/abi.h"
#include "file/reader.h"
#include "record/deferred.h"
#include "record/join.h"

struct source {
	char *path;
	struct pebs_file *file; /* NULL while it is closed */
};

struct recordings {
	struct pebs_stream stream;
	PEBS_ARRAY(struct source) sources;
	size_t current;
	bool between; /* a recording has ended, and no other has begun */
	struct pebs_programs programs;
	bool all_have_maps;
	struct pebs_join join;
	struct pebs_deferred deferred;
};

static struct recordings *recordings_of(const struct pebs_stream *stream)
{
	return container_of(stream, struct recordings, stream);
}

static void close_source(struct source *source)
{
	if (source->file)
		pebs_stream_close(&source->file->stream);
	source->file = NULL;
}

static int begin(struct recordings *all, struct pebs_file *file, const void **records,
		 size_t *bytes)
{
	int err = pebs_join_begin(&all->join, &file->stream, records, bytes);

	all->all_have_maps &= file->has_maps;
	return err ?: pebs_reader_use_programs(file, &all->programs);
}

/* Begins what follows the current recording in its file. Returns 1, or 0 if nothing usable does. */
static int begin_follower(struct recordings *all, struct pebs_file *file, const void **records,
			  size_t *bytes)
{
	uint64_t offset = pebs_reader_follower(file);
	int err;

	if (!offset)
		return 0;
	err = pebs_reader_open_at(file, offset) ?: begin(all, file, records, bytes);
	if (!err || err == -ENOMEM)
		return err ?: 1;
	all->stream.incomplete = true;
	if (err == -EXDEV)
		pebs_warn("%s: left out the recording that is appended at byte %" PRIu64
			  ", as %s; split the file there, and name both parts",
			  file->input.name, offset, pebs_error());
	else
		pebs_warn("%s: left out what is appended at byte %" PRIu64 ": %s", file->input.name,
			  offset, pebs_error());
	return 0;
}

/* Returns 1, or 0 after the last recording. */
static int begin_next(struct recordings *all, const void **records, size_t *bytes)
{
	struct source *source = &all->sources.at[all->current];
	int result = begin_follower(all, source->file, records, bytes);

	if (result || all->current + 1 == all->sources.count)
		return result;
	close_source(source++);
	all->current++;
	result = source->file ? 0 : pebs_reader_open(&source->file, source->path, false);
	return result ?: begin(all, source->file, records, bytes) ?: 1;
}

static int read_some(struct recordings *all, const void **records, size_t *bytes)
{
	struct pebs_file *file = all->sources.at[all->current].file;
	int result;

	if (!file)
		return pebs_fail(-EBADF, "%s could not be opened",
				 all->sources.at[all->current].path);
	if (all->between) {
		result = begin_next(all, records, bytes);
		all->between = result <= 0;
		return result;
	}
	result = pebs_stream_read(&file->stream, records, bytes);
	if (result < 0)
		return result;
	all->between = !result;
	if (all->between)
		result = pebs_join_end(&all->join) ?:
				 pebs_deferred_flush(&all->deferred, records, bytes);
	else
		result = pebs_join_add(&all->join, records, bytes) ?:
				 pebs_deferred_merge(&all->deferred, records, bytes);
	return pebs_reader_name_error(file, result) ?: 1;
}

static int read_all(struct pebs_stream *stream, const void **records, size_t *bytes)
{
	struct recordings *all = recordings_of(stream);
	int result;

	do
		result = read_some(all, records, bytes);
	while (result > 0 && !*bytes);
	if (result)
		return result;
	*bytes = 0;
	if (all->all_have_maps)
		pebs_programs_warn_unused(&all->programs);
	return pebs_join_finish(&all->join);
}

static double progress(const struct pebs_stream *stream)
{
	const struct recordings *all = recordings_of(stream);
	const struct pebs_file *file = all->sources.at[all->current].file;
	double part = file ? pebs_stream_progress(&file->stream) : -1;

	return part < 0 ? part : (all->current + part) / all->sources.count;
}

static void close_all(struct pebs_stream *stream)
{
	struct recordings *all = recordings_of(stream);

	for (size_t i = 0; i < all->sources.count; i++) {
		close_source(&all->sources.at[i]);
		free(all->sources.at[i].path);
	}
	free(all->sources.at);
	pebs_programs_free(&all->programs);
	pebs_join_destroy(&all->join);
	pebs_deferred_destroy(&all->deferred);
	free(all);
}

static const struct pebs_stream_ops recordings_ops = {
	.read = read_all,
	.progress = progress,
	.close = close_all,
};

/* Tells the join of each recording in @file that can be found beforehand. */
static int expect_recordings(struct recordings *all, struct pebs_file *file)
{
	int err = pebs_join_expect(&all->join, &file->stream);

	if (err || !file->input.seekable ||
	    (!pebs_reader_look_ahead(file) && !pebs_reader_follower(file)))
		return err;
	err = pebs_input_seek(&file->input, 0) ?: pebs_input_make_plain(&file->input);
	/* What does not open gets its warning when its turn comes. */
	while (!err && pebs_reader_follower(file) &&
	       !pebs_reader_open_at(file, pebs_reader_follower(file))) {
		err = pebs_join_expect(&all->join, &file->stream);
		pebs_reader_look_ahead(file);
	}
	return err ?: pebs_reader_open_at(file, 0);
}

static bool can_reopen(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

/* A long capture has more files than a process may have open. */
static int add_source(struct recordings *all, const char *path)
{
	bool for_later = all->sources.count && can_reopen(path);
	struct source *source = pebs_array_add(&all->sources);
	int err;

	if (!source)
		return -ENOMEM;
	source->path = strdup(path);
	if (!source->path)
		return pebs_no_memory();
	err = pebs_reader_open(&source->file, path, for_later);
	/* A pattern for bare files also matches the FILE.meta of each, which it has just opened. */
	if (err == -EINVAL && for_later && pebs_file_is_input(&all->stream, path)) {
		free(all->sources.at[--all->sources.count].path);
		return 0;
	}
	if (err)
		return err;
	err = pebs_stream_add_inputs(&all->stream, &source->file->stream) ?:
		      pebs_reader_name_error(source->file, expect_recordings(all, source->file));
	if (for_later)
		close_source(source);
	return err;
}

/* The first recording is the first argument that is no program, wherever the user put it. */
static const char *find_recording(const char *path, const struct pebs_file_options *options)
{
	if (!options->nr_elfs || !strcmp(path, "-") || !pebs_file_is_program(path))
		return path;
	for (uint32_t i = 0; i < options->nr_elfs; i++)
		if (!pebs_file_is_program(options->elfs[i]))
			return options->elfs[i];
	return path;
}

static int open_all(struct recordings *all, const char *path,
		    const struct pebs_file_options *options)
{
	const char *first = find_recording(path, options);
	int err = add_source(all, first);
	const void *records;
	size_t bytes;

	for (uint64_t i = 0; !err && i < options->nr_more_paths; i++)
		err = add_source(all, options->more_paths[i]);
	if (!err && first != path)
		err = pebs_programs_add(&all->programs, path, &all->stream);
	for (uint32_t i = 0; !err && i < options->nr_elfs; i++)
		if (first == path || options->elfs[i] != first)
			err = pebs_programs_add(&all->programs, options->elfs[i], &all->stream);
	err = err ?: begin(all, all->sources.at[0].file, &records, &bytes);
	return err ?: pebs_join_update(&all->join);
}

int pebs_file_open(struct pebs_stream **stream, const char *path,
		   const struct pebs_file_options *options)
{
	struct pebs_file_options ours;
	struct recordings *all;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	*stream = NULL;
	if (err)
		return err;
	all = calloc(1, sizeof(*all));
	if (!all)
		return pebs_no_memory();
	all->stream.ops = &recordings_ops;
	all->all_have_maps = true;
	all->join.out = &all->stream;
	pebs_deferred_init(&all->deferred, &all->stream);
	err = open_all(all, path, &ours);
	if (err)
		pebs_stream_close(&all->stream);
	else
		*stream = &all->stream;
	return err;
}
