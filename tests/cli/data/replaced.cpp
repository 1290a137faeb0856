// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Counts the calls that the C++ library's operators pass on to what a program has replaced. The
 * parts are chosen by -DOWN_NEW, -DOWN_MALLOC and -DMAIN, so that they can lie in different files.
 */
#include <cstdio>
#include <cstdlib>
#include <new>

extern "C" void *__libc_malloc(size_t size);
extern "C" void __libc_free(void *address);

extern int allocations, releases;

#if defined(OWN_NEW) || defined(OWN_MALLOC)
int allocations, releases;

static void *allocate(size_t size)
{
	allocations++;
	return __libc_malloc(size);
}

static void release(void *address)
{
	releases += address != nullptr;
	__libc_free(address);
}
#endif

#ifdef OWN_NEW
void *operator new(size_t size)
{
	return allocate(size);
}

void operator delete(void *address) noexcept
{
	release(address);
}
#endif

#ifdef OWN_MALLOC
void *malloc(size_t size) noexcept
{
	return allocate(size);
}

void free(void *address) noexcept
{
	release(address);
}
#endif

#ifdef MAIN
int main()
{
	/* The first use of an operator looks it up, which may allocate. */
	for (int round = 0; round < 2; round++) {
		allocations = releases = 0;
		delete new int;
		delete[] new int[4];
		delete new (std::nothrow) int;
	}
	printf("%d allocations, %d releases\n", allocations, releases);
	return 0;
}
#endif
