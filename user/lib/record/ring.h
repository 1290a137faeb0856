/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Reads a perf-shaped ring, be it the driver's or the kernel's:
 *
 *	pebs_ring_begin(ring);
 *	while (pebs_ring_next(ring, &records, &bytes) > 0)
 *		use(records, bytes);
 */
#ifndef PEBS_RECORD_RING_H
#define PEBS_RECORD_RING_H

#include <pebs.h>

struct pebs_ring {
	struct perf_event_mmap_page *page;
	const char *data;
	size_t size;
	size_t mapped_size;
	bool backward;
	uint64_t at, end;   /* what is left of this pass */
	uint64_t last_head; /* backward: where the previous pass began */
	void *straddler;    /* a copy of the record that crosses the ring's end */
};

/*
 * Maps a control page and @pages data pages, a power of two. A @backward ring is mapped
 * read-only, which lets the kernel overwrite it. On failure the errno is mmap()'s.
 */
int pebs_ring_map(struct pebs_ring *ring, int fd, size_t pages, bool backward);

/* Uses memory that the caller owns. @size is a power of two. */
void pebs_ring_init(struct pebs_ring *ring, struct perf_event_mmap_page *page, const void *data,
		    size_t size, bool backward);

/* Undoes either of those. Does nothing to a zeroed ring. */
void pebs_ring_destroy(struct pebs_ring *ring);

/*
 * Starts a pass over what has been written so far, and gives its bytes. A backward ring gives
 * its newest record first, and its output must be paused during the pass.
 */
size_t pebs_ring_begin(struct pebs_ring *ring);

/*
 * Releases the previous batch and gives the next one, in place. Returns 1, or 0 at the end of the
 * pass. A pass has at most three batches.
 */
int pebs_ring_next(struct pebs_ring *ring, const void **records, size_t *bytes);

/* Hands the space of all batches given so far back to the producer. */
void pebs_ring_release(struct pebs_ring *ring);

/*
 * Passes from @record to one of the last that follow it with the same header and start before @end.
 * That takes far fewer instructions than a walk from each to the next.
 */
static inline const void *pebs_skip_alike(const struct perf_event_header *record, const void *end)
{
	const uint64_t *at = (const uint64_t *)record, header = *at;
	const ptrdiff_t words = record->size / sizeof(*at);

	while ((const uint64_t *)end - at > 4 * words && at[words] == header &&
	       at[2 * words] == header && at[3 * words] == header && at[4 * words] == header)
		at += 4 * words;
	return at;
}

#endif
