/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Arrays that grow. */
#ifndef PEBS_BASE_ARRAY_H
#define PEBS_BASE_ARRAY_H

#include <stddef.h>
#include <string.h>

/* Starts out zeroed; free(array.at) releases it. */
#define PEBS_ARRAY(type)                \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
	}

/* Makes room for @wanted elements in all. Gives 0 or -ENOMEM, and may move the elements. */
#define pebs_array_reserve(array, wanted) \
	pebs_array_grow(&(array)->at, &(array)->capacity, wanted, sizeof(*(array)->at))

/* Appends a zeroed element and gives its address, or NULL with pebs_error() set. */
#define pebs_array_add(array)                                                   \
	(pebs_array_reserve(array, (array)->count + 1) ?                        \
		 NULL :                                                         \
		 (typeof((array)->at))memset(&(array)->at[(array)->count++], 0, \
					     sizeof(*(array)->at)))

/* By bisection, the first index @i below @count at which @is_before is false, or else @count. */
#define pebs_bisect(i, count, is_before)                         \
	({                                                       \
		size_t low__ = 0, high__ = (count);              \
                                                                 \
		while (low__ < high__) {                         \
			size_t i = low__ + (high__ - low__) / 2; \
                                                                 \
			if (is_before)                           \
				low__ = (i) + 1;                 \
			else                                     \
				high__ = (i);                    \
		}                                                \
		low__;                                           \
	})

int pebs_array_grow(void *at, size_t *capacity, size_t wanted, size_t element_size);

/* As malloc(), with pebs_error() set, for memory that is used all over and would miss the TLB. */
void *pebs_table_alloc(size_t size);

#endif
