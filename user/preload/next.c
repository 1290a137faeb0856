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
	if (!found)
		dlerror();
	return found;
}

extern void __cxa_throw(void *exception, void *type, void (*destroy)(void *)) __attribute__((weak));

bool next_has_operators(void)
{
	return __cxa_throw;
}

extern struct next __start_nexts[] __attribute__((visibility("hidden")));
extern struct next __stop_nexts[] __attribute__((visibility("hidden")));

/* Later, dlsym() could take away an error that the program is about to ask dlerror() for. */
static __attribute__((constructor)) void find_all(void)
{
	ENTER(is_program);

	for (struct next *next = __start_nexts; is_program && next < __stop_nexts; next++)
		if (!next->function && (next_has_operators() || !starts_with(next->symbol, "_Z")))
			__atomic_store_n(&next->function, next_find(next->symbol),
					 __ATOMIC_RELAXED);
}
