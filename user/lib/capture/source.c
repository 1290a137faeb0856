// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Picks the source of a capture. */
#include "capture/source.h"

/* The best comes first. */
static const struct pebs_source_ops *const sources[] = { &pebs_source_driver, &pebs_source_perf };

int pebs_source_choose(struct pebs_capture *capture)
{
	enum pebs_source wanted = capture->options.source;
	char reason[128] = "";

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		const struct pebs_source_ops *source = sources[i];
		int err;

		if (wanted != PEBS_SOURCE_AUTO && wanted != source->id)
			continue;
		err = source->probe ? source->probe(capture) : 0;
		if (err == -ENOENT && wanted == PEBS_SOURCE_AUTO) {
			snprintf(reason, sizeof(reason), "%s", pebs_error());
			continue;
		}
		capture->source = source;
		return err ?: source->prepare(capture, reason[0] ? reason : NULL);
	}
	return pebs_fail(-EINVAL, "a capture has no such source or flag");
}
