/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The two kinds of field in protocol buffers that a pprof profile needs. */
#ifndef PEBS_REPORT_PROTOBUF_H
#define PEBS_REPORT_PROTOBUF_H

#include "record/build.h"

/* Seven bits to a byte, the lowest first. A packed list of numbers is a string of these. */
static inline void pebs_protobuf_varint(struct pebs_batch *message, uint64_t value)
{
	uint8_t bytes[10];
	size_t count = 0;

	for (; value > 0x7f; value >>= 7)
		bytes[count++] = value | 0x80;
	bytes[count++] = value;
	pebs_put(message, bytes, count);
}

static inline void pebs_protobuf_number(struct pebs_batch *message, unsigned int field,
					uint64_t value)
{
	pebs_protobuf_varint(message, field << 3);
	pebs_protobuf_varint(message, value);
}

static inline void pebs_protobuf_bytes(struct pebs_batch *message, unsigned int field,
				       const void *bytes, size_t size)
{
	pebs_protobuf_varint(message, field << 3 | 2);
	pebs_protobuf_varint(message, size);
	if (size)
		pebs_put(message, bytes, size);
}

/* Moves @inner, a message or a packed list, into a field of @message. */
static inline void pebs_protobuf_nest(struct pebs_batch *message, unsigned int field,
				      struct pebs_batch *inner)
{
	message->err = message->err ?: inner->err;
	pebs_protobuf_bytes(message, field, inner->at, inner->size);
	inner->size = 0;
}

#endif
