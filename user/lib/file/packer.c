// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each packet is a zstd frame of its own, so a file that is cut loses only its last one. */
#include <stdlib.h>
#include <zstd.h>

#include "base/array.h"
#include "base/error.h"
#include "file/packer.h"

#define HEADER_SIZE sizeof(struct perf_event_header)
/* This much fits in a record even if it does not compress. */
#define PACKET_INPUT 64000
/* perf unpacks each packet into a buffer of the size that the file names. */
#define UNPACK_BUFFER_SIZE (128 << 10)
#define CODEC_ZSTD	   1

_Static_assert(HEADER_SIZE + ZSTD_COMPRESSBOUND(PACKET_INPUT) <= PEBS_MAX_RECORD_SIZE,
	       "a packet must fit in a record");

/* A packet has no padding: perf would take that for the start of another frame. */
static int put_packet(struct pebs_packer *packer, const char *bytes, size_t size)
{
	struct perf_event_header header = { .type = PEBS_RECORD_COMPRESSED };
	struct pebs_batch *out = &packer->packets;
	size_t packed;

	if (pebs_array_reserve(out, out->size + PEBS_MAX_RECORD_SIZE))
		return -ENOMEM;
	packed = ZSTD_compressCCtx(packer->context, out->at + out->size + HEADER_SIZE,
				   PEBS_MAX_RECORD_SIZE - HEADER_SIZE, bytes, size, packer->level);
	if (ZSTD_isError(packed))
		return pebs_fail(-EIO, "cannot compress: %s", ZSTD_getErrorName(packed));
	header.size = HEADER_SIZE + packed;
	memcpy(out->at + out->size, &header, HEADER_SIZE);
	out->size += header.size;
	packer->bytes_in += size;
	packer->bytes_out += header.size;
	return 0;
}

int pebs_packer_pack(struct pebs_packer *packer, struct pebs_batch *records)
{
	int err = records->err;

	packer->context = packer->context ?: ZSTD_createCCtx();
	if (!packer->context)
		return pebs_no_memory();
	for (size_t at = 0; at < records->size && !err; at += PACKET_INPUT)
		err = put_packet(packer, records->at + at, MIN(records->size - at, PACKET_INPUT));
	records->size = 0;
	return err;
}

void pebs_packer_describe(const struct pebs_packer *packer, struct pebs_batch *out)
{
	pebs_put_u32(out, 0); /* the section's version */
	pebs_put_u32(out, CODEC_ZSTD);
	pebs_put_u32(out, packer->level);
	pebs_put_u32(out, packer->bytes_out ? packer->bytes_in / packer->bytes_out : 0);
	pebs_put_u32(out, UNPACK_BUFFER_SIZE);
}

void pebs_packer_free(struct pebs_packer *packer)
{
	ZSTD_freeCCtx(packer->context);
	free(packer->packets.at);
}
