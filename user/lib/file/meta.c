// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds a bare file's FILE.meta, and makes sure that it is not left over from another capture. */
#include <limits.h>
#include <sys/stat.h>

#include "base/error.h"
#include "file/output.h"
#include "file/reader.h"

static const char *const packed_suffixes[] = { "", ".gz", ".zst", ".xz" };

static bool exists(char *meta, const char *path, int length, const char *suffix)
{
	struct stat status;

	return snprintf(meta, PATH_MAX, "%.*s" PEBS_META_SUFFIX "%s", length, path, suffix) <
		       PATH_MAX &&
	       !stat(meta, &status) && S_ISREG(status.st_mode);
}

/* Either file may have been compressed since it was written. */
static bool find_beside(char *meta, const char *path)
{
	size_t length = strlen(path);

	for (size_t i = 0; i < ARRAY_SIZE(packed_suffixes); i++) {
		size_t stem = length - strlen(packed_suffixes[i]);

		if (stem > length || strcmp(path + stem, packed_suffixes[i]) != 0)
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(packed_suffixes); j++)
			if (exists(meta, path, stem, packed_suffixes[j]))
				return true;
	}
	return false;
}

/* The real path serves for a symbolic link, and for a file on standard input. */
static bool find(char *meta, const char *path, int fd)
{
	char real[PATH_MAX];

	return (strcmp(path, "-") != 0 && find_beside(meta, path)) ||
	       (pebs_path_of(fd, real) && find_beside(meta, real));
}

bool pebs_meta_matches(const struct pebs_side *note, const char *ips, size_t available)
{
	uint64_t size = note->aux.size, first, last = 0, known;

	if (!size || size % sizeof(first) || size / sizeof(first) > PEBS_MAX_RUN)
		return false;
	if (available < sizeof(first))
		return true;
	memcpy(&first, ips, sizeof(first));
	if (available >= size)
		memcpy(&last, ips + size - sizeof(last), sizeof(last));
	/* What a hole has wiped out cannot be compared. */
	known = (first ? PEBS_RUN_CHECK_FIRST : 0) | (last ? ~PEBS_RUN_CHECK_FIRST : 0);
	return !((pebs_run_check(first, last) ^ note->aux.flags) & known);
}

static int mismatch(void)
{
	return pebs_fail(-ESTALE, "it belongs to another recording");
}

/* Checks the runs in the bare file's first window. The later ones are checked as they are read. */
static int verify(struct pebs_file *file)
{
	const struct pebs_window *start = &file->input.window;
	struct pebs_side note = { .size = sizeof(note) };
	const void *records;
	size_t bytes, at = 0;
	int result;

	while ((result = pebs_perf_reader_read(&file->perf, &records, &bytes)) > 0) {
		pebs_for_each_record(record, records, bytes) {
			if (record->type != PERF_RECORD_AUX)
				continue;
			if (pebs_stream_side(&file->stream, record, &note) ||
			    note.aux.offset != at ||
			    !pebs_meta_matches(&note, start->at + at, start->left - at))
				return mismatch();
			at += note.aux.size;
			if (at >= start->left)
				return 0;
		}
	}
	if (result || at)
		return result;
	return file->perf.saw_end ? mismatch() : pebs_fail(-ENODATA, "it is cut short");
}

static int start(struct pebs_file *file, const char *meta)
{
	struct pebs_input *input = &file->bare.meta_input;
	int err = pebs_input_open(input, meta, &file->stream);

	input->origin = file->meta_origin;
	if (!err)
		err = pebs_input_seek(input, input->origin) ?:
			      pebs_input_fill(input, PEBS_PERF_MAGIC_SIZE);
	if (err)
		return err;
	if (input->window.left >= PEBS_PERF_MAGIC_SIZE &&
	    !memcmp(input->window.at, PEBS_PERF_MAGIC, PEBS_PERF_MAGIC_SIZE))
		err = pebs_perf_reader_open(&file->perf, input, &file->stream);
	if (!err && !file->perf.is_meta)
		return pebs_fail(-EBADMSG, "it was not written by 'dumper -b'");
	return err;
}

static void stop(struct pebs_file *file)
{
	pebs_perf_reader_close(&file->perf);
	pebs_input_close(&file->bare.meta_input);
	pebs_stream_forget(&file->stream);
}

int pebs_meta_open(struct pebs_file *file)
{
	char meta[PATH_MAX];
	int err;

	if ((file->input.origin && !file->meta_origin) || !find(meta, file->path, file->input.fd))
		return 0;
	err = pebs_input_fill(&file->input, PEBS_INPUT_WINDOW);
	if (err)
		return err;
	err = start(file, meta) ?: verify(file);
	stop(file);
	if (err) {
		if (!file->quiet)
			pebs_warn("%s is not used: %s", meta, pebs_error());
		return 0;
	}
	err = start(file, meta);
	if (err)
		return err;

	/* Whatever else was captured, the bare file has dropped it. */
	for (size_t i = 0; i < file->stream.events.count; i++) {
		struct pebs_stream_event *event = file->stream.events.at[i];

		event->attr.sample_type &= PEBS_RUN_FIELDS;
		if (!file->perf.has_periods)
			event->attr.sample_type &= ~PERF_SAMPLE_PERIOD;
		event->attr.sample_type |= PERF_SAMPLE_IP;
		pebs_layout_init(&event->layout, &event->attr);
	}
	file->bare.has_meta = true;
	file->has_maps = true;
	return 0;
}
