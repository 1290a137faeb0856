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

/* Set while this thread is in the allocator, whose calls to itself are not the program's. */
extern __thread bool is_inside;

static inline bool enter(void)
{
	bool is_outermost = !is_inside;

	is_inside = true;
	return is_outermost;
}

static inline void leave(const bool *is_outermost)
{
	is_inside = !*is_outermost;
}

/* Declares @name, which is true in a call by the program. An exception also ends the scope. */
#define ENTER(name) const bool name __attribute__((cleanup(leave))) = enter()

/* Where the stack of an exported function starts: at its saved frame pointer. */
#define CALLER __builtin_frame_address(0)

/* log.c. These keep errno, and do nothing for NULL. */
void log_allocation(const void *address, size_t size, enum pebs_allocator allocator, void *caller);
void log_free(const void *address);
void log_unmap(const void *address, size_t size);

/* ring.c. The others need the first to be true. */
bool ring_is_wanted(void);
/* Dates an event and hands it to the capture; false if it was lost. */
bool ring_put(enum pebs_heap_change change, uint64_t address, uint64_t size, uint64_t stack);
void *ring_scratch(void);

/* unwind.c. A frame takes a return address to find, and at most a frame pointer too. */
#define TRAIL_WORDS (2 * PEBS_ALLOCATION_FRAMES)

/* The words that a walk depends on, in the order of reading, and how far up the stack they lie. */
struct trail {
	uint16_t count;
	uint16_t offsets[TRAIL_WORDS];
	uint64_t words[TRAIL_WORDS];
};

struct walk {
	const uint64_t *caller;
	unsigned int depth;
	uint64_t frames[PEBS_ALLOCATION_FRAMES];
	struct trail trail;
	bool is_too_long; /* for a trail */
};

void unwind(struct walk *walk, const uint64_t *caller);
void unwind_forget(void);

/* memo.c. Gives the stack's hash, or else 0 and the @place at which to add it. */
struct memo;
uint64_t memo_find(struct memo *memo, const uint64_t *caller, uint16_t **place);
void memo_add(struct memo *memo, uint16_t *place, const struct walk *walk, uint64_t stack);
void memo_forget(void);

/* cfi.c: how to leave a function from one of its calls. */
struct frame_rule {
	uint32_t size : 21;	 /* from the base to the caller's stack pointer; 0 if not known */
	uint32_t is_from_bp : 1; /* the base is rbp, not rsp */
	uint32_t bp_slot : 8;	 /* rbp is saved this many words below that pointer; 0 if not */
};

struct frame_rule cfi_rule(uint64_t return_address);

#endif
