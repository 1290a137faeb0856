// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An event's control page, ring and AUX area. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "perf/perf.h"

static int explain_mapping(const struct pebs_perf *perf, int err)
{
	const char *cause = strerror(-err);

	if (err == -EINVAL && perf->any.attr.inherit && perf->cpu == -1)
		cause = "mmap conflicts with inherit on any CPU; open one event for each CPU";
	else if (err == -EINVAL)
		cause = "its output is redirected";
	else if (err == -EPERM)
		cause = "the size is above kernel.perf_event_mlock_kb and 'ulimit -l'";
	return pebs_fail(err, "cannot map %s: %s", perf->name, cause);
}

static int check_pages(const struct pebs_perf *perf, unsigned int pages)
{
	if (pages & (pages - 1))
		return pebs_fail(-EINVAL, "cannot map %s: %u pages is not a power of two",
				 perf->name, pages);
	return 0;
}

int pebs_perf_map(struct pebs_perf *perf, unsigned int pages)
{
	int err = check_pages(perf, pages);
	void *page;

	if (err)
		return err;
	if (perf->page)
		return pebs_fail(-EBUSY, "%s is mapped already", perf->name);
	if (pages) {
		err = pebs_ring_map(&perf->ring, perf->fd, pages, perf->any.attr.write_backward);
		if (err)
			return explain_mapping(perf, err);
		perf->page = perf->ring.page;
		return 0;
	}
	page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, perf->fd, 0);
	if (page == MAP_FAILED)
		return explain_mapping(perf, pebs_errno());
	perf->page = page;
	return 0;
}

int pebs_perf_records(struct pebs_perf *perf, const void **records, size_t *bytes)
{
	int got;

	if (!perf->ring.page)
		return pebs_fail(-EINVAL, "%s has no ring: map one first", perf->name);
	got = pebs_ring_next(&perf->ring, records, bytes);
	if (got)
		return got;
	pebs_ring_begin(&perf->ring);
	return pebs_ring_next(&perf->ring, records, bytes);
}

int pebs_perf_map_aux(struct pebs_perf *perf, unsigned int pages)
{
	size_t size = (size_t)pages * PAGE_BYTES;
	int err = check_pages(perf, pages);
	void *aux;

	if (err)
		return err;
	if (!pages || !perf->ring.page || perf->ring.backward || perf->aux)
		return pebs_fail(-EINVAL, "%s: an AUX area is mapped once, after a forward ring",
				 perf->name);
	perf->page->aux_offset = perf->ring.mapped_size;
	perf->page->aux_size = size;
	/* Writable, or the kernel would overwrite what we have not read. */
	aux = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, perf->fd,
		   perf->ring.mapped_size);
	if (aux == MAP_FAILED && errno == EOPNOTSUPP)
		return pebs_fail(-EOPNOTSUPP, "cannot map %s: its PMU has no AUX area", perf->name);
	if (aux == MAP_FAILED)
		return explain_mapping(perf, pebs_errno());
	perf->aux = aux;
	perf->aux_size = size;
	return 0;
}

int pebs_perf_aux(struct pebs_perf *perf, const void **data, size_t *bytes)
{
	uint64_t head, tail;
	size_t offset;

	if (!perf->aux)
		return pebs_fail(-EINVAL, "%s has no AUX area: map one first", perf->name);
	tail = perf->page->aux_tail + perf->aux_given;
	/* Pairs with the kernel's load of the tail: our reads end before the space is reused. */
	__atomic_store_n(&perf->page->aux_tail, tail, __ATOMIC_RELEASE);
	/* Pairs with the kernel's store of the head, which follows the data. */
	head = __atomic_load_n(&perf->page->aux_head, __ATOMIC_ACQUIRE);

	offset = tail & (perf->aux_size - 1);
	perf->aux_given = MIN(head - tail, perf->aux_size - offset);
	*data = perf->aux + offset;
	*bytes = perf->aux_given;
	return perf->aux_given > 0;
}

void pebs_perf_unmap(struct pebs_perf *perf)
{
	if (perf->aux)
		munmap((void *)perf->aux, perf->aux_size);
	if (perf->page && !perf->ring.page)
		munmap(perf->page, PAGE_BYTES);
	pebs_ring_destroy(&perf->ring);
}
