/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The producer's side of a perf-shaped ring. Portable. */
#ifndef SIMPLE_PEBS_RING_H
#define SIMPLE_PEBS_RING_H

#include "portable.h"

/*
 * The reader can write to @page and @data, so all that steers the producer is kept here. There
 * is one producer, which works in batches: ring_begin(), ring_take() for each record,
 * ring_publish().
 */
struct ring {
	struct perf_event_mmap_page *page;
	u8 *data; /* @size bytes, mapped twice in a row so that no record has to wrap */
	u64 size;
	u64 watermark;
	u64 head;
	u64 tail;      /* as of ring_begin() */
	u64 published; /* the head that the reader has been shown */
};

/* @size is a power of two. The data follows the first @page_size bytes of the reader's mapping. */
void ring_init(struct ring *ring, struct perf_event_mmap_page *page, size_t page_size, void *data,
	       u64 size, u64 watermark);

void ring_begin(struct ring *ring);

/* Shows the batch to the reader. Returns whether to wake it. */
bool ring_publish(struct ring *ring);

/* Whether the watermark is reached. May run beside the producer. */
bool ring_readable(const struct ring *ring);

static inline u64 ring_space(const struct ring *ring)
{
	return ring->size - (ring->head - ring->tail);
}

/* Where the next record goes. ring_space() bytes follow without a break. */
static inline u64 *ring_next(const struct ring *ring)
{
	return (u64 *)(ring->data + (ring->head & (ring->size - 1)));
}

/* Takes @bytes, a multiple of 8, which the caller must fill. NULL if they do not fit. */
static inline u64 *ring_take(struct ring *ring, u64 bytes)
{
	u64 *at = ring_next(ring);

	if (bytes > ring_space(ring))
		return NULL;
	ring->head += bytes;
	return at;
}

/* A struct perf_event_header as one word. */
static inline u64 ring_header(u32 type, u16 misc, u16 size)
{
	return type | (u64)misc << 32 | (u64)size << 48;
}

#endif
