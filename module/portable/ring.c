// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The indices that the producer shares with the reader: each is touched once for each batch. */
#include "ring.h"

void ring_init(struct ring *ring, struct perf_event_mmap_page *page, size_t page_size, void *data,
	       u64 size, u64 watermark)
{
	*ring = (struct ring){
		.page = page,
		.data = data,
		.size = size,
		.watermark = watermark,
	};
	page->data_offset = page_size;
	page->data_size = size;
}

void ring_begin(struct ring *ring)
{
	/* Pairs with the reader's release of the tail: its reads end before the space is reused. */
	u64 tail = smp_load_acquire(&ring->page->data_tail);

	/* A tail that cannot be right counts as a full ring. */
	ring->tail = ring->head - tail > ring->size ? ring->head - ring->size : tail;
}

bool ring_publish(struct ring *ring)
{
	bool grew = ring->head != ring->published;

	/* Pairs with the reader's acquire of the head: the records are whole by then. */
	smp_store_release(&ring->page->data_head, ring->head);
	ring->published = ring->head;
	/* The tail may be stale. That can cause a needless wake-up, but never lose one. */
	return grew && ring->head - ring->tail >= ring->watermark;
}

bool ring_readable(const struct ring *ring)
{
	u64 tail = smp_load_acquire(&ring->page->data_tail);

	return smp_load_acquire(&ring->page->data_head) - tail >= ring->watermark;
}
