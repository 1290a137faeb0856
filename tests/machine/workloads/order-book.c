// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Adds up the value of a book of orders, whose two hot fields lie a cache line apart.
 *
 * usage: order-book [PASSES]
 */
#include <stdlib.h>

#define BIDS 4096
#define ASKS 1024

struct order {
	long id;
	long price;
	char trader[48];
	long placed;
	int is_open;
	long quantity;
	char note[40];
};

static __attribute__((noinline)) struct order *make_bids(void)
{
	struct order *bids = aligned_alloc(64, BIDS * sizeof(*bids));

	for (long i = 0; bids && i < BIDS; i++)
		bids[i] = (struct order){ .id = i, .price = 100 - i % 7, .quantity = 1 + i % 5 };
	return bids;
}

static __attribute__((noinline)) struct order *make_asks(void)
{
	struct order *asks = aligned_alloc(64, ASKS * sizeof(*asks));

	for (long i = 0; asks && i < ASKS; i++)
		asks[i] = (struct order){ .id = i, .price = 101 + i % 7, .quantity = 1 + i % 3 };
	return asks;
}

static __attribute__((noinline)) long value(const volatile struct order *orders, long count)
{
	long sum = 0;

	for (long i = 0; i < count; i++)
		if (orders[i].price % 4 == 0)
			sum += orders[i].price * orders[i].quantity;
	return sum;
}

int main(int argc, char **argv)
{
	struct order *bids = make_bids(), *asks = make_asks();
	long passes = argc > 1 ? strtol(argv[1], NULL, 0) : 100, sum = 0;

	for (long i = 0; bids && asks && i < passes; i++)
		sum += value(bids, BIDS) - value(asks, ASKS);
	free(bids);
	free(asks);
	return sum <= 0;
}
