// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Names finished files by the time, and removes the oldest. It touches only those that it made. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/time.h"
#include "file/series.h"

#define STAMPS_PER_SECOND 100
#define STAMP_SIZE	  sizeof(".YYYYMMDDHHMMSShh")

int pebs_series_check(const struct pebs_sink *sink)
{
	const char *name = sink->output.name;
	struct stat status;

	if (!sink->output.named || lstat(name, &status) || !S_ISREG(status.st_mode))
		return pebs_fail(
			-EINVAL,
			"%s cannot start a series of files: name a regular file, and no link",
			name);
	if (strlen(basename(name)) + STAMP_SIZE + strlen(PEBS_META_SUFFIX) > NAME_MAX)
		return pebs_fail(-ENAMETOOLONG, "%s is too long a name to add the time to", name);
	return 0;
}

/* Each file gets a later stamp than the last, and none that is taken. */
static void choose_name(struct pebs_series *series, const char *base, char path[PATH_MAX])
{
	uint64_t now = pebs_time_ns(CLOCK_REALTIME) / (NSEC_PER_SEC / STAMPS_PER_SECOND);
	struct stat status;

	do {
		uint64_t stamp = MAX(now, series->last_stamp + 1);
		time_t seconds = stamp / STAMPS_PER_SECOND;
		char date[STAMP_SIZE];
		struct tm local;

		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
		snprintf(path, PATH_MAX, "%s.%s%02u", base, date,
			 (unsigned int)(stamp % STAMPS_PER_SECOND));
		series->last_stamp = stamp;
	} while (!lstat(path, &status));
}

/* The user may well have taken the file away already. */
static void remove_oldest(struct pebs_series *series, bool has_meta)
{
	char *path = series->kept.at[0], meta[PATH_MAX + sizeof(PEBS_META_SUFFIX)];

	if (unlink(path) && errno != ENOENT)
		pebs_warn("cannot remove %s: %m", path);
	snprintf(meta, sizeof(meta), "%s" PEBS_META_SUFFIX, path);
	if (has_meta)
		unlink(meta);
	free(path);
	memmove(series->kept.at, series->kept.at + 1, --series->kept.count * sizeof(path));
}

int pebs_series_add(struct pebs_series *series, struct pebs_sink *sink,
		    const struct pebs_writer_options *options)
{
	char path[PATH_MAX], *copy;
	int err;

	choose_name(series, sink->output.name, path);
	err = pebs_sink_rename(sink, path);
	if (!err && options->on_file)
		options->on_file(path, options->context);
	if (err || !options->max_files)
		return err;

	copy = pebs_array_reserve(&series->kept, series->kept.count + 1) ? NULL : strdup(path);
	if (!copy)
		return pebs_no_memory();
	series->kept.at[series->kept.count++] = copy;
	if (series->kept.count > options->max_files)
		remove_oldest(series, sink->bare.has_meta);
	return 0;
}

void pebs_series_free(struct pebs_series *series)
{
	for (size_t i = 0; i < series->kept.count; i++)
		free(series->kept.at[i]);
	free(series->kept.at);
}
