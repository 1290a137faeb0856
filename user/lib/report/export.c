// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts a stream's call stacks, for other tools to read. */
#include <stdlib.h>

#include "base/abi.h"
#include "report/export.h"

int pebs_export_open(struct pebs_export **profile, struct pebs_stream *stream,
		     enum pebs_export_format format, const struct pebs_decoder_options *options)
{
	struct pebs_decoder_options ours;
	struct pebs_export *made;
	int err = pebs_copy_in(&ours, sizeof(ours), options);

	*profile = NULL;
	if (err)
		return err;
	if (format != PEBS_EXPORT_FOLDED && format != PEBS_EXPORT_PPROF)
		return pebs_fail(-EINVAL, "the format is newer than libpebs " PEBS_VERSION);
	made = calloc(1, sizeof(*made));
	if (!made)
		return pebs_no_memory();
	made->format = format;
	made->tree.by_name = format == PEBS_EXPORT_FOLDED;
	made->tree.by_address = format == PEBS_EXPORT_PPROF;
	ours.size = sizeof(ours);
	ours.flags |= PEBS_DECODE_UNORDERED | (made->tree.by_address ? PEBS_DECODE_LINES : 0);
	err = pebs_decoder_open(&made->decoder, stream, &ours);
	if (err) {
		free(made);
		return err;
	}
	/* Nobody has asked for lines, so their lack is no news. */
	made->decoder->machine.dsos.said_no_lines = true;
	*profile = made;
	return 0;
}

static int count_stack(void *tree, const struct pebs_named_sample *named)
{
	return pebs_tree_add(tree, named);
}

int pebs_export_read(struct pebs_export *profile)
{
	int result = pebs_queue_fill(&profile->decoder->queue);

	if (result <= 0)
		return result;
	return pebs_keys_each_sample(profile->decoder, PEBS_TREE_USES, count_stack, &profile->tree) ?:
		       1;
}

uint64_t pebs_export_samples(const struct pebs_export *profile)
{
	return profile->tree.root.total.samples;
}

uint64_t pebs_export_lost(const struct pebs_export *profile)
{
	return pebs_decoder_lost(profile->decoder);
}

int pebs_export_write(const struct pebs_export *profile, FILE *out)
{
	int err = profile->format == PEBS_EXPORT_FOLDED ? pebs_folded_write(profile, out) :
							  pebs_pprof_write(profile, out);

	return !err && (fflush(out) || ferror(out)) ? pebs_fail_errno("cannot write the profile") :
						      err;
}

void pebs_export_close(struct pebs_export *profile)
{
	if (!profile)
		return;
	pebs_tree_free(&profile->tree);
	pebs_decoder_close(profile->decoder);
	free(profile);
}
