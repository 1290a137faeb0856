// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the capture's area, gives each thread a ring in it, and writes events there. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include "base/time.h"
#include "preload.h"

/* A thread whose ring is full waits for the capture, but one that hangs must not hang it too. */
#define PATIENCE_NS NSEC_PER_SEC
#define NAP_NS	    100000
/* For the end of a gap, an event, the beginning of the next gap, and the ring's last pair. */
#define SPARE_PAIRS    7
#define PREFETCH_BYTES 1024
#define NO_RING	       UINT64_MAX /* for a thread's epoch */

static struct pebs_heap_area *area;
/* A page that any kind of fork wipes, so that a child never writes to its parent's ring. */
static struct {
	/* Its pid once it has joined, and in the upper half how often code has been unloaded. */
	_Alignas(PAGE_BYTES) uint64_t epoch;
} process;
static bool is_unwanted, counts_ticks;

__thread struct thread self = { .epoch = NO_RING };

static uint64_t epoch_now(void)
{
	return __atomic_load_n(&process.epoch, __ATOMIC_RELAXED);
}

static uint32_t pid_of(uint64_t epoch)
{
	return epoch;
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* The offset goes on the stack, where an int would leave half of its word unset. */
static void *map(size_t size, int protection, int flags, int fd)
{
	void *at = (void *)syscall(SYS_mmap, NULL, size, protection, flags, fd, (off_t)0);

	return at == MAP_FAILED ? NULL : at;
}

/* Rings stay out of reach until they are taken, or mlockall() would fill them all. */
static struct pebs_heap_area *map_area(const char *path)
{
	int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
	struct pebs_heap_area *found = NULL;
	uint64_t magic;

	if (fd < 0)
		return NULL;
	if (pread(fd, &magic, sizeof(magic), 0) == sizeof(magic) && magic == PEBS_HEAP_MAGIC)
		found = map(sizeof(*found), PROT_NONE, MAP_SHARED, fd);
	close(fd);
	if (!found || mprotect(found, offsetof(typeof(*found), rings), PROT_READ | PROT_WRITE))
		return NULL;
	madvise(found, sizeof(*found), MADV_DONTDUMP);
	return found;
}

/* The first time, a process has one thread, as making a second one allocates. */
static bool join_capture(void)
{
	uint64_t pid_namespace = inode_of("/proc/self/ns/pid");

	if (!area && !madvise(&process, sizeof(process), MADV_WIPEONFORK))
		area = map_area(getenv(PEBS_HEAP_VARIABLE));
	/* Without /proc, as after a chroot, there is no telling. */
	if (!area || (pid_namespace && (pid_namespace != area->pid_namespace ||
					inode_of("/proc/self/ns/time") != area->time_namespace)))
		return false;
	counts_ticks = area->counts_ticks;
	__atomic_or_fetch(&process.epoch, getpid(), __ATOMIC_RELAXED);
	return true;
}

static bool take_ring(void)
{
	uint64_t owner = (uint64_t)pid_of(epoch_now()) << 32 | gettid();

	for (uint64_t i = 0; i < PEBS_HEAP_RINGS; i++) {
		uint64_t none = 0, used;

		if (area->owners[i] ||
		    !__atomic_compare_exchange_n(&area->owners[i], &none, owner, false,
						 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			continue;
		while ((used = __atomic_load_n(&area->rings_used, __ATOMIC_RELAXED)) <= i)
			__sync_bool_compare_and_swap(&area->rings_used, used, i + 1);
		self = (struct thread){ &area->rings[i], .is_inside = true };
		return !mprotect(self.ring, sizeof(*self.ring), PROT_READ | PROT_WRITE);
	}
	return false;
}

/* Polls until @is_done() holds, and tells whether it does. */
static bool wait_for(bool (*is_done)(void))
{
	uint64_t deadline = pebs_time_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	const struct timespec nap = { .tv_nsec = NAP_NS };

	while (!is_done()) {
		if (area->is_closed || pebs_time_ns(CLOCK_MONOTONIC) > deadline)
			return false;
		/* Unlike nanosleep(), this and malloc() are no cancellation points. */
		syscall(SYS_nanosleep, &nap, NULL);
	}
	return true;
}

static bool start_thread(void)
{
	uint64_t epoch;

	if (!environ)
		return false;
	if (!pid_of(epoch_now()) && !join_capture()) {
		is_unwanted = true;
		return false;
	}
	epoch = epoch_now();
	if (pid_of(self.epoch) == pid_of(epoch) || (!area->crowded_since && wait_for(take_ring))) {
		self.epoch = epoch;
		memo_forget(ring_memo());
		return true;
	}
	self.epoch = NO_RING;
	__sync_bool_compare_and_swap(&area->crowded_since, 0, pebs_time_ns(CLOCK_MONOTONIC_RAW));
	__atomic_add_fetch(&area->lost, 1, __ATOMIC_RELAXED);
	return false;
}

static SLOW bool try_to_start(void)
{
	int saved_errno = errno;
	bool is_wanted = start_thread();

	errno = saved_errno;
	return is_wanted;
}

bool ring_is_wanted(void)
{
	return likely(self.epoch == epoch_now()) || (!is_unwanted && try_to_start());
}

bool ring_is_ready(void)
{
	return likely(self.epoch == epoch_now()) && likely(self.at < self.ready_until);
}

struct memo *ring_memo(void)
{
	return (void *)self.ring->scratch;
}

void ring_new_epoch(void)
{
	__atomic_add_fetch(&process.epoch, BIT(32), __ATOMIC_RELAXED);
}

void ring_publish(uint64_t time, enum pebs_heap_change change, uint64_t address, uint64_t size,
		  uint64_t stack)
{
	struct pebs_heap_ring *ring = self.ring;
	union pebs_heap_pair *at = self.at;
	unsigned int pairs = pebs_heap_pairs_of(change);

	at[0] = (union pebs_heap_pair){ .what = pebs_heap_what(change, address), time };
	if (pairs > 1)
		at[1] = (union pebs_heap_pair){ .size = size, stack };
	/* The capture's CPU has the lines ahead, and all later stores would wait for one. */
	asm("prefetchw %c1(%0)" : : "r"(at), "i"(PREFETCH_BYTES));
	self.at = at + pairs;
	/* Pairs with the load in the capture's pebs_calls_take(). */
	__atomic_store_n(&ring->head, ring->head + pairs, __ATOMIC_RELEASE);
}

/*
 * No fence holds the counter's reading back, as it would also wait for the program's cache misses.
 * Taking a sample discards the instructions after it, so none of them gets an earlier time.
 */
uint64_t ring_ticks(void)
{
	return __rdtsc();
}

static uint64_t now(void)
{
	return counts_ticks ? ring_ticks() : pebs_time_ns(CLOCK_MONOTONIC_RAW);
}

/* No event straddles the ring's end: a free of nothing fills the last pair. */
static void put(enum pebs_heap_change change, uint64_t address, uint64_t size, uint64_t stack)
{
	struct pebs_heap_ring *ring = self.ring;
	union pebs_heap_pair *last = &ring->pairs[PEBS_HEAP_PAIRS - 1];
	uint64_t time = now();

	self.at = &ring->pairs[ring->head % PEBS_HEAP_PAIRS];
	if (self.at == last) {
		ring_publish(time, PEBS_HEAP_FREE, 0, 0, 0);
		self.at = ring->pairs;
	}
	ring_publish(time, change, address, size, stack);
	self.ready_until = NULL;
	if (counts_ticks && ring->head < self.room_until)
		self.ready_until =
			self.at + MIN(last - self.at, (ptrdiff_t)(self.room_until - ring->head));
}

static bool has_room(void)
{
	/* Pairs with the store in pebs_calls_take(): it has read what we overwrite. */
	self.room_until =
		__atomic_load_n(&self.ring->tail, __ATOMIC_ACQUIRE) + PEBS_HEAP_PAIRS - SPARE_PAIRS;
	return self.ring->head < self.room_until;
}

static SLOW bool make_room(void)
{
	int saved_errno = errno;
	bool is_lost = self.is_in_gap ? !has_room() : !wait_for(has_room);

	errno = saved_errno;
	if (is_lost != self.is_in_gap)
		put(is_lost ? PEBS_HEAP_GAP_BEGINS : PEBS_HEAP_GAP_ENDS, 0, 0, 0);
	self.is_in_gap = is_lost;
	if (is_lost)
		__atomic_add_fetch(&area->lost, 1, __ATOMIC_RELAXED);
	if (area->is_closed) {
		is_unwanted = true;
		self.epoch = NO_RING;
	}
	return !is_lost;
}

bool ring_put(enum pebs_heap_change change, uint64_t address, uint64_t size, uint64_t stack)
{
	if (unlikely(self.ring->head >= self.room_until) && !make_room())
		return false;
	put(change, address, size, stack);
	return true;
}
