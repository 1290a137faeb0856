// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the allocator's calls into events. A stack is sent once, and from then on only its hash. */
#include "preload.h"

__thread bool is_inside;

static uint64_t sent_stacks[1 << 15];

static bool send_stack(const uint64_t *frames, unsigned int depth, uint64_t stack)
{
	struct pebs_heap_event event = { .change = PEBS_HEAP_FRAME, .stack = stack };

	for (; event.size < depth; event.size++) {
		event.address = frames[event.size];
		if (!ring_put(event))
			return false;
	}
	return true;
}

static uint64_t stack_of(void *caller)
{
	uint64_t frames[PEBS_ALLOCATION_FRAMES], stack = 0, *sent;
	unsigned int depth = unwind(frames, caller);

	for (unsigned int i = 0; i < depth; i++) {
		stack = (stack ^ frames[i]) * 0x9e3779b97f4a7c15ULL;
		stack ^= stack >> 29;
	}
	sent = &sent_stacks[stack % ARRAY_SIZE(sent_stacks)];
	if (unlikely(__atomic_load_n(sent, __ATOMIC_ACQUIRE) != stack) &&
	    send_stack(frames, depth, stack))
		__atomic_store_n(sent, stack, __ATOMIC_RELEASE);
	return stack;
}

void log_allocation(const void *address, size_t size, enum pebs_allocator allocator, void *caller)
{
	if (address && ring_is_wanted())
		ring_put((struct pebs_heap_event){ .change = PEBS_HEAP_ALLOCATE,
						   .address = (uintptr_t)address,
						   .size = size,
						   .allocator = allocator,
						   .stack = stack_of(caller) });
}

void log_free(const void *address)
{
	if (address && ring_is_wanted())
		ring_put((struct pebs_heap_event){ .change = PEBS_HEAP_FREE,
						   .address = (uintptr_t)address });
}

void log_unmap(const void *address, size_t size)
{
	if (address && ring_is_wanted())
		ring_put((struct pebs_heap_event){
			.change = PEBS_HEAP_UNMAP, .address = (uintptr_t)address, .size = size });
}
