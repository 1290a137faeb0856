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

/* ring.c. Dates @event and hands it to the capture; false if it was lost, or none is listening. */
bool ring_put(struct pebs_heap_event event);
bool ring_is_wanted(void);

/* unwind.c. Gives the number of return addresses. */
unsigned int unwind(uint64_t frames[PEBS_ALLOCATION_FRAMES], void *caller);
void unwind_forget(void);

/* cfi.c: how to leave a function from one of its calls. */
struct frame_rule {
	uint32_t size : 21;	 /* from the base to the caller's stack pointer; 0 if not known */
	uint32_t is_from_bp : 1; /* the base is rbp, not rsp */
	uint32_t bp_slot : 8;	 /* rbp is saved this many words below that pointer; 0 if not */
};

struct frame_rule cfi_rule(uint64_t return_address);

#endif
