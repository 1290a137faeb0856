// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The section MEM_TOPOLOGY has the size of a block of memory, and a bitmap of blocks for each node.
 * That is as quick to search as any table made from it.
 */
#include "record/nodes.h"
#include "record/cursor.h"

#define MEM_TOPOLOGY_VERSION 1

static struct pebs_cursor section(const struct pebs_stream *stream, enum pebs_feature feature)
{
	return pebs_cursor_on(stream->features[feature].at, stream->features[feature].size);
}

/* Gives the size of a block, or 0 if the section is missing or of another version. */
static uint64_t take_block_size(struct pebs_cursor *in)
{
	return pebs_take_u64(in) == MEM_TOPOLOGY_VERSION ? pebs_take_u64(in) : 0;
}

/* A kernel without memory hotplug lists no blocks, but with one node there is no need. */
static uint32_t only_node(const struct pebs_stream *stream)
{
	struct pebs_cursor in = section(stream, PEBS_FEATURE_NUMA_TOPOLOGY);
	uint32_t count = pebs_take_u32(&in), node = pebs_take_u32(&in);

	return count == 1 && !in.overrun ? node : PEBS_UNKNOWN_NODE;
}

int pebs_nodes_check(const struct pebs_stream *stream)
{
	struct pebs_cursor in = section(stream, PEBS_FEATURE_MEM_TOPOLOGY);

	if (take_block_size(&in) || only_node(stream) != PEBS_UNKNOWN_NODE)
		return 0;
	return pebs_fail(-ENODATA, "'node': the recording does not tell which node has which "
				   "memory, or its parts disagree on that; try phys-page");
}

uint32_t pebs_nodes_find(const struct pebs_stream *stream, uint64_t address)
{
	struct pebs_cursor in = section(stream, PEBS_FEATURE_MEM_TOPOLOGY);
	uint64_t block_size = take_block_size(&in), block;
	uint32_t found = PEBS_UNKNOWN_NODE;

	if (!address)
		return PEBS_UNKNOWN_NODE;
	if (!block_size)
		return only_node(stream);
	block = address / block_size;
	for (uint64_t left = pebs_take_u64(&in); left; left--) {
		uint64_t node = pebs_take_u64(&in), bits;
		const uint8_t *bitmap;

		pebs_take_u64(&in); /* the number of bits comes twice */
		bits = pebs_take_u64(&in);
		bitmap = pebs_take(&in, bits / 64 + (bits % 64 != 0), sizeof(uint64_t));
		if (!bitmap)
			return PEBS_UNKNOWN_NODE;
		if (block >= bits || !(bitmap[block / 8] & BIT(block % 8)))
			continue;
		if (found != PEBS_UNKNOWN_NODE)
			return PEBS_UNKNOWN_NODE;
		found = node;
	}
	return found;
}
