// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Structs whose members are not all that places them. Most have a hot member at either end.
 * It is linked with namesake.c.
 */
#include <cstddef>
#include <emmintrin.h>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <sys/epoll.h>

#include "answers.h"

#define COLD char cold[100]

/* DWARF only declares the library's classes. */
struct logger {
	long first;
	std::ofstream out;
	long last;
};

struct failure : std::runtime_error {
	long first;
	COLD;
	long last;

	failure() : runtime_error("")
	{
	}
};

struct base {
	long shared;
};

struct diamond : virtual base {
	long first;
	COLD;
	long last;
};

struct aligned {
	long first;
	COLD;
	alignas(64) long last;
};

struct __attribute__((packed)) packed {
	char tag;
	long first;
	COLD;
	int last;
};

struct bits {
	unsigned int first : 3, second : 7;
	char cold[102];
	unsigned int last : 5, wide : 28;
	long end;
};

/* The order that "pebs layout" finds, and the compiler's word on it. */
struct better_bits {
	unsigned int first : 3, second : 7, last : 5, wide : 28;
	long end;
	char cold[102];
};

static_assert(offsetof(better_bits, end) == 8 && sizeof(better_bits) == 120, "");

struct split {
	char before[2];
	unsigned int after : 12;
};

/* Each of these members is less aligned than its size or its own members suggest. */
struct loose {
	long first;
	std::function<void()> run;
	epoll_event event;
	_Complex float phase;
	COLD;
	int last;
};

struct better_loose {
	long first;
	int last;
	std::function<void()> run;
	epoll_event event;
	_Complex float phase;
	COLD;
};

static_assert(sizeof(better_loose) == 168, "");

struct flags {
	unsigned int live : 1, dirty : 1, generation : 14, count : 16;
};

/* One load takes both x and y. strlen() reads past the name, and uses nothing there. */
struct body {
	double x, y, mass;
	char name[8];
	long after_name;
};

/* A store uses all that it touches. */
struct copied {
	char name[8];
	long after_name;
};

/* Its block ends after the first member, and so does what a load uses. */
struct stub {
	double kept, missing;
};

static stub *short_block;

namespace
{
struct node {
	long key, value;
};
} // namespace

static struct OWN_PAGES {
	int first_touch = puts(""); /* takes the page's first fault */
	logger one;
	failure two;
	diamond three;
	aligned four;
	packed five;
	bits six;
	flags seven;
	body eight;
	node nine;
	split ten;
	loose eleven;
	copied twelve;
} all;

extern "C" long use_namesake(void *node);
static void *other_page = mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

template <typename type> static NOINLINE long ends_of(const volatile type &object)
{
	return object.first + object.last;
}

/* As compilers may read any bit-field in that word. */
static NOINLINE long word_at(const void *address)
{
	return *static_cast<const volatile uint32_t *>(address);
}

static long work()
{
	volatile __m128d position = _mm_loadu_pd(&all.eight.x);

	position = _mm_loadu_pd(&short_block->kept);
	_mm_storeu_si128(reinterpret_cast<__m128i *>(&all.twelve), _mm_setzero_si128());
	return ends_of(all.one) + ends_of(all.two) + ends_of(all.three) + ends_of(all.four) +
	       ends_of(all.five) + ends_of(all.six) + word_at(&all.seven) + position[1] +
	       strlen(all.eight.name) + all.nine.value + ends_of(all.eleven) + word_at(&all.ten) +
	       use_namesake(other_page);
}

int main()
{
	short_block = static_cast<stub *>(calloc(1, sizeof(short_block->kept)));
	expect_bytes(short_block, 1, "");
	expect_bytes(&all, 1, "");
	expect_bytes(other_page, 1, "");
	watch(work);
	return 0;
}
