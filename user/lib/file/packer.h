/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Compresses records as "perf record -z" does. */
#ifndef PEBS_FILE_PACKER_H
#define PEBS_FILE_PACKER_H

#include "record/build.h"

#define PEBS_PACKER_MAX_LEVEL 22

/* Starts out zeroed but for @level. */
struct pebs_packer {
	int level; /* zstd's */
	struct ZSTD_CCtx_s *context;
	struct pebs_batch packets;
	uint64_t bytes_in, bytes_out;
};

/* Appends @records to @packets, as PEBS_RECORD_COMPRESSED, and empties @records. */
int pebs_packer_pack(struct pebs_packer *packer, struct pebs_batch *records);

/* Appends the body of PEBS_FEATURE_COMPRESSED to @out. */
void pebs_packer_describe(const struct pebs_packer *packer, struct pebs_batch *out);

void pebs_packer_free(struct pebs_packer *packer);

#endif
