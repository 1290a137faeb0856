/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names of the files that a writer has finished: PATH.YYYYMMDDHHMMSShh, as in perf. */
#ifndef PEBS_FILE_SERIES_H
#define PEBS_FILE_SERIES_H

#include "file/sink.h"

/* Starts out zeroed. */
struct pebs_series {
	PEBS_ARRAY(char *) kept; /* oldest first */
	uint64_t last_stamp;	 /* in hundredths of a second; 0 before the first file */
};

/* Refuses an output that cannot be renamed to the next file of a series. */
int pebs_series_check(const struct pebs_sink *sink);

/* Renames a finished @sink, tells the caller, and removes the file that is then one too many. */
int pebs_series_add(struct pebs_series *series, struct pebs_sink *sink,
		    const struct pebs_writer_options *options);

void pebs_series_free(struct pebs_series *series);

#endif
