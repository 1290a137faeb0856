/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The memory that a capture shares with the preloaded library: a ring of events for each thread. */
#ifndef PEBS_CAPTURE_HEAP_AREA_H
#define PEBS_CAPTURE_HEAP_AREA_H

#include <stdint.h>

/* The variable that holds the area's path. */
#define PEBS_HEAP_VARIABLE "PEBS_HEAP_AREA"
/* Changes with the layout. */
#define PEBS_HEAP_MAGIC 0x3261657261706568ULL

#define PEBS_HEAP_RINGS	  4096
#define PEBS_HEAP_PAIRS	  65536 /* in a ring; a power of two */
#define PEBS_HEAP_SCRATCH (96 << 10)

enum pebs_heap_change {
	PEBS_HEAP_FREE,	 /* in the ring before the allocator is called */
	PEBS_HEAP_UNMAP, /* likewise */
	PEBS_HEAP_FRAME, /* the address is frame number "size" of the stack */
	PEBS_HEAP_GAP_BEGINS,
	PEBS_HEAP_GAP_ENDS,
	PEBS_HEAP_OWNER, /* added by the capture: the address is the process of the next events */
	PEBS_HEAP_ALLOCATE, /* plus enum pebs_allocator; dated after the allocator has returned */
};

#define PEBS_HEAP_CHANGE_BITS 4

/* An event is one pair of the first kind, and unless it is PEBS_HEAP_FREE, one of the second. */
union pebs_heap_pair {
	struct {
		uint64_t what;
		uint64_t time;
	};
	struct {
		uint64_t size;
		uint64_t stack; /* a hash of the return addresses */
	};
};

static inline uint64_t pebs_heap_what(enum pebs_heap_change change, uint64_t address)
{
	return address << PEBS_HEAP_CHANGE_BITS | change;
}

static inline unsigned int pebs_heap_change(const union pebs_heap_pair *event)
{
	return event->what % (1 << PEBS_HEAP_CHANGE_BITS);
}

static inline uint64_t pebs_heap_address(const union pebs_heap_pair *event)
{
	return event->what >> PEBS_HEAP_CHANGE_BITS;
}

static inline unsigned int pebs_heap_pairs_of(enum pebs_heap_change change)
{
	return change == PEBS_HEAP_FREE ? 1 : 2;
}

static inline unsigned int pebs_heap_pairs(const union pebs_heap_pair *event)
{
	return pebs_heap_pairs_of(pebs_heap_change(event));
}

/* The counts only grow. Each has a cache line to itself. */
struct pebs_heap_ring {
	_Alignas(4096) uint64_t head; /* written by the thread */
	_Alignas(64) uint64_t tail;   /* by the capture */
	/* The thread's own. Here it is not left behind when the thread ends. */
	_Alignas(64) char scratch[PEBS_HEAP_SCRATCH];
	union pebs_heap_pair pairs[PEBS_HEAP_PAIRS];
};

struct pebs_heap_area {
	uint64_t magic;
	uint64_t pid_namespace, time_namespace; /* inodes; in others, ids or times would differ */
	uint64_t counts_ticks; /* times are the time-stamp counter's, not CLOCK_MONOTONIC_RAW */
	uint64_t is_closed;
	uint64_t lost;		/* events */
	uint64_t crowded_since; /* when a thread first found no ring, or 0 */
	uint64_t rings_used;	/* none from this index on has ever had an owner */
	/* pid << 32 | tid, or 0. A thread takes a ring, and the capture frees it afterwards. */
	uint64_t owners[PEBS_HEAP_RINGS];
	struct pebs_heap_ring rings[PEBS_HEAP_RINGS];
};

#endif
