// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Arrays that grow. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/error.h"
#include "base/util.h"

#define HUGE_PAGE (2U << 20)

int pebs_array_grow(void *at, size_t *capacity, size_t wanted, size_t element_size)
{
	size_t larger = MAX(wanted, MAX(2 * *capacity, 4));
	void *elements;

	if (wanted <= *capacity)
		return 0;
	memcpy(&elements, at, sizeof(elements));
	elements = reallocarray(elements, larger, element_size);
	if (!elements)
		return pebs_no_memory();
	memcpy(at, &elements, sizeof(elements));
	*capacity = larger;
	return 0;
}

void *pebs_table_alloc(size_t size)
{
	void *table;

	if (posix_memalign(&table, size < HUGE_PAGE ? CACHE_LINE_BYTES : HUGE_PAGE, size)) {
		pebs_set_error("out of memory");
		return NULL;
	}
	if (size >= HUGE_PAGE)
		madvise(table, size, MADV_HUGEPAGE);
	return table;
}
