// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The consumer's side of a ring. Only a batch that wraps around is ever looked into. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "record/ring.h"

void pebs_ring_init(struct pebs_ring *ring, struct perf_event_mmap_page *page, const void *data,
		    size_t size, bool backward)
{
	*ring = (struct pebs_ring){
		.page = page, .data = data, .size = size, .backward = backward
	};
	if (!backward)
		ring->at = ring->end = page->data_tail;
}

int pebs_ring_map(struct pebs_ring *ring, int fd, size_t pages, bool backward)
{
	size_t size = pages * PAGE_BYTES;
	int prot = backward ? PROT_READ : PROT_READ | PROT_WRITE;
	char *map;

	if ((pages & (pages - 1)) || pages >= SIZE_MAX / PAGE_BYTES)
		return pebs_fail(-EINVAL, "a ring cannot have %zu pages: give a power of two",
				 pages);
	map = mmap(NULL, PAGE_BYTES + size, prot, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED)
		return pebs_fail_errno("cannot map a ring of %zu pages", pages);
	pebs_ring_init(ring, (struct perf_event_mmap_page *)map, map + PAGE_BYTES, size, backward);
	ring->mapped_size = PAGE_BYTES + size;
	return 0;
}

void pebs_ring_destroy(struct pebs_ring *ring)
{
	if (ring->mapped_size)
		munmap(ring->page, ring->mapped_size);
	free(ring->straddler);
	memset(ring, 0, sizeof(*ring));
}

static size_t offset_of(const struct pebs_ring *ring, uint64_t position)
{
	return position & (ring->size - 1);
}

static size_t record_size(const char *record)
{
	return ((const struct perf_event_header *)record)->size;
}

/* In a backward ring that has wrapped, the newest record has overwritten part of the oldest. */
static uint64_t backward_end(const struct pebs_ring *ring, uint64_t head)
{
	size_t unread = MIN(ring->last_head - head, ring->size);
	size_t whole = 0;

	while (whole < unread) {
		size_t size = record_size(ring->data + offset_of(ring, head + whole));

		if (!size || size % sizeof(uint64_t) || size > unread - whole)
			break;
		whole += size;
	}
	return head + whole;
}

size_t pebs_ring_begin(struct pebs_ring *ring)
{
	/* Pairs with the producer's store of the head: the records before it are complete. */
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);

	if (ring->backward) {
		ring->at = head;
		ring->end = backward_end(ring, head);
		ring->last_head = head;
	} else {
		ring->end = head;
	}
	return ring->end - ring->at;
}

void pebs_ring_release(struct pebs_ring *ring)
{
	/* Pairs with the producer's load of the tail: our reads end before the space is reused. */
	if (!ring->backward)
		__atomic_store_n(&ring->page->data_tail, ring->at, __ATOMIC_RELEASE);
}

/* The bytes of the whole records among the @room bytes at @start. */
static size_t whole_records(const char *start, size_t room)
{
	const char *at = start, *end = start + room;

	while (at < end) {
		size_t size = record_size(at);

		if (!size || size % sizeof(uint64_t) || size > (size_t)(end - at))
			break;
		at = (const char *)pebs_skip_alike((const void *)at, end - size) + size;
	}
	return at - start;
}

static int damaged(struct pebs_ring *ring)
{
	ring->at = ring->end;
	return pebs_fail(-EBADMSG, "a ring holds a record of an impossible size");
}

static int join_straddler(struct pebs_ring *ring, size_t room, const void **records, size_t *bytes)
{
	const char *start = ring->data + ring->size - room;
	size_t size = record_size(start);

	if (size <= room || size > ring->end - ring->at)
		return damaged(ring);
	if (!ring->straddler)
		ring->straddler = malloc(UINT16_MAX);
	if (!ring->straddler)
		return pebs_no_memory();
	memcpy(ring->straddler, start, room);
	memcpy((char *)ring->straddler + room, ring->data, size - room);
	*records = ring->straddler;
	*bytes = size;
	return 0;
}

int pebs_ring_next(struct pebs_ring *ring, const void **records, size_t *bytes)
{
	uint64_t unread = ring->end - ring->at;
	size_t offset = offset_of(ring, ring->at);
	size_t room = ring->size - offset;

	pebs_ring_release(ring);
	if (!unread)
		return 0;
	if (unread > ring->size)
		return damaged(ring);

	*records = ring->data + offset;
	*bytes = unread <= room ? unread : whole_records(*records, room);
	if (!*bytes) {
		int err = join_straddler(ring, room, records, bytes);

		if (err)
			return err;
	}
	ring->at += *bytes;
	return 1;
}
