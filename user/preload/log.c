// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the allocator's calls into events. A stack is sent once, and from then on only its hash. */
#include "preload.h"

static uint64_t sent_stacks[1 << 15];

static bool send_stack(const struct walk *walk, uint64_t stack)
{
	for (unsigned int i = 0; i < walk->depth; i++)
		if (!ring_put(PEBS_HEAP_FRAME, walk->frames[i], i, stack))
			return false;
	return true;
}

static SLOW uint64_t learn_stack(const uint64_t *caller, uint8_t *place)
{
	uint64_t stack = 0, *sent;
	struct walk walk;

	unwind(&walk, caller);
	for (unsigned int i = 0; i < walk.depth; i++) {
		stack = mix(stack, walk.frames[i]);
		stack ^= stack >> 29;
	}
	sent = &sent_stacks[stack % ARRAY_SIZE(sent_stacks)];
	if (__atomic_load_n(sent, __ATOMIC_ACQUIRE) != stack) {
		if (!send_stack(&walk, stack))
			return stack;
		__atomic_store_n(sent, stack, __ATOMIC_RELEASE);
	}
	memo_add(ring_memo(), place, &walk, stack);
	return stack;
}

static APART void *log_any_allocation(void *address, size_t size, enum pebs_allocator allocator,
				      void *caller)
{
	uint8_t *place;
	uint64_t stack;

	if (address && ring_is_wanted()) {
		stack = memo_find(ring_memo(), caller, &place) ?: learn_stack(caller, place);
		ring_put(PEBS_HEAP_ALLOCATE + allocator, (uintptr_t)address, size, stack);
	}
	return address;
}

/* The usual case calls no function, and so has few registers to save. */
FAST void *log_allocation(void *address, size_t size, enum pebs_allocator allocator, void *caller)
{
	if (likely(address) && ring_is_ready()) {
		/* The counter is slow to answer, and the stack is checked meanwhile. */
		uint64_t time = ring_ticks(), stack;

		if (likely(memo_guess(ring_memo(), caller, &stack))) {
			ring_publish(time, PEBS_HEAP_ALLOCATE + allocator, (uintptr_t)address, size,
				     stack);
			return address;
		}
	}
	return log_any_allocation(address, size, allocator, caller);
}

static APART void log_any_free(const void *address)
{
	if (ring_is_wanted())
		ring_put(PEBS_HEAP_FREE, (uintptr_t)address, 0, 0);
}

void log_free(const void *address)
{
	if (unlikely(!address))
		return;
	if (ring_is_ready())
		ring_publish(ring_ticks(), PEBS_HEAP_FREE, (uintptr_t)address, 0, 0);
	else
		log_any_free(address);
}

void log_unmap(const void *address, size_t size)
{
	if (address && ring_is_wanted())
		ring_put(PEBS_HEAP_UNMAP, (uintptr_t)address, size, 0);
}
