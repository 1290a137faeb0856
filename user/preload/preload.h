/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The library that "dumper --heap" preloads. It stands in front of the program's allocator, and
 * tells the capture of each call. It allocates nothing, takes no lock and keeps no file open.
 */
#ifndef PEBS_PRELOAD_H
#define PEBS_PRELOAD_H

#include "base/util.h"
#include "capture/heap-area.h"
#include "record/allocation.h"

#define EXPORT __attribute__((visibility("default")))
/* What runs for each call has all its helpers inlined, but for those that seldom run. */
#define FAST __attribute__((flatten))
#define SLOW __attribute__((noinline, cold))
/* For the general case beside a fast path. Some programs always take it, so it is not cold. */
#define APART __attribute__((noinline, flatten))

/* One struct, as each variable of a thread takes a register to reach. */
struct thread {
	struct pebs_heap_ring *ring;
	/* Where the next event goes. It is ready while that is below @ready_until. */
	union pebs_heap_pair *at, *ready_until;
	uint64_t room_until; /* the head at which the ring was full when last looked at */
	uint64_t epoch;	     /* of the process, when the memo was last emptied */
	bool is_in_gap;
	bool is_inside; /* the allocator, whose calls to itself are not the program's */
};

extern __thread struct thread self;

static inline bool enter(void)
{
	bool is_outermost = !self.is_inside;

	self.is_inside = true;
	return is_outermost;
}

static inline void leave(const bool *is_outermost)
{
	self.is_inside = !*is_outermost;
}

/*
 * Declares @name, which is true in a call by the program. An exception also ends the scope.
 * The busiest functions test is_inside first, so that @name is a constant and needs no register.
 */
#define ENTER(name) const bool name __attribute__((cleanup(leave), unused)) = enter()

/* Where the stack of an exported function starts: at its saved frame pointer. */
#define CALLER __builtin_frame_address(0)

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
	return (hash ^ word) * 0x9e3779b97f4a7c15ULL;
}

/* malloc.c: the malloc() after ours, and our free() by a name that nothing can replace. */
void *next_malloc(size_t size);
void our_free(void *address);

/* log.c. These keep errno, and do nothing for NULL. */
void log_free(const void *address);
void log_unmap(const void *address, size_t size);
/* Gives @address back, so that the caller need not keep it. */
void *log_allocation(void *address, size_t size, enum pebs_allocator allocator, void *caller);

struct memo;

/* ring.c. This has each thread empty its memo before the next use. */
void ring_new_epoch(void);
/* The others need one of these two to be true. */
bool ring_is_wanted(void);
/* Whether the thread has a ring with room, and the time-stamp counter is the clock. */
bool ring_is_ready(void);
/* Dates an event and hands it to the capture; false if it was lost. */
bool ring_put(enum pebs_heap_change change, uint64_t address, uint64_t size, uint64_t stack);
/* Its two steps, which call no function. Together they are enough for a ring that is ready. */
uint64_t ring_ticks(void);
void ring_publish(uint64_t time, enum pebs_heap_change change, uint64_t address, uint64_t size,
		  uint64_t stack);
struct memo *ring_memo(void);

/* unwind.c. A frame takes a return address to find, and at most a frame pointer too. */
#define TRAIL_WORDS (2 * PEBS_ALLOCATION_FRAMES)

/*
 * The words that tell one stack from another, in the order of reading, and how far up the stack
 * they lie. The memo adds one to mark their end.
 */
struct trail {
	uint16_t offsets[TRAIL_WORDS + 1];
	uint64_t words[TRAIL_WORDS + 1];
};

struct walk {
	const uint64_t *caller;
	unsigned int depth, nr_words;
	uint64_t frames[PEBS_ALLOCATION_FRAMES];
	struct trail trail;
	bool is_too_long; /* for a trail */
};

void unwind(struct walk *walk, const uint64_t *caller);
void unwind_forget(void);

/* memo.c. memo_find() gives the stack's hash, or else 0; then it may be added at @place. */
bool memo_guess(struct memo *memo, const uint64_t *caller, uint64_t *stack);
uint64_t memo_find(struct memo *memo, const uint64_t *caller, uint8_t **place);
void memo_add(struct memo *memo, uint8_t *place, const struct walk *walk, uint64_t stack);
void memo_forget(struct memo *memo);

/* segment.c: a part of a loaded file. It is empty until a thread has found it. */
struct segment {
	uintptr_t start, size;
};

void segment_find(struct segment *segment, const void *inside);
bool segment_is_found(const struct segment *segment);
bool segment_has(const struct segment *segment, uintptr_t address);

/* cfi.c: how to leave a function from one of its calls. */
struct frame_rule {
	uint32_t size : 21;	   /* from the base to the caller's stack pointer; 0 ends a walk */
	uint32_t is_from_bp : 1;   /* the base is rbp, not rsp */
	uint32_t bp_slot : 8;	   /* rbp is saved this many words below that pointer; 0 if not */
	uint32_t is_outermost : 1; /* it has no caller */
};

struct frame_rule cfi_rule(uint64_t return_address);

#endif
