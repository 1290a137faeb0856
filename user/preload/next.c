// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Looks up the functions that ours stand in front of. */
#include "next.h"

/* dlsym() frees its last error, and before glibc 2.34 it allocates. It copes if both do nothing. */
SLOW void *next_find(const char *symbol)
{
	static __thread volatile bool is_finding;
	void *found;

	if (is_finding)
		return NULL;
	is_finding = true;
	found = dlsym(RTLD_NEXT, symbol);
	is_finding = false;
	return found;
}
