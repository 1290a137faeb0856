// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts latencies in buckets that widen with their value. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "report/latency.h"

#define SIGNIFICANT_BITS 7
#define PER_DOUBLING	 BIT(SIGNIFICANT_BITS - 1)
/* As the first of the few: a pointer to struct many follows. */
#define HAS_MANY    UINT16_MAX
#define FIRST_SLOTS 8
/* A slot has a bucket's count above its number, or is 0. */
#define ONE BIT(12)

struct many {
	uint64_t count, max;
	double sum;
	uint32_t used, mask;
	uint64_t slots[];
};

static unsigned int bucket_of(uint64_t cycles)
{
	int excess = 64 - __builtin_clzll(cycles | PER_DOUBLING) - SIGNIFICANT_BITS;

	return excess * PER_DOUBLING + (cycles >> excess);
}

static uint64_t lowest_in(unsigned int bucket)
{
	unsigned int excess = MAX(bucket / PER_DOUBLING, 1) - 1;

	return (bucket - excess * PER_DOUBLING) << excess;
}

static struct many *many_of(const struct pebs_latency *latency)
{
	void *many = NULL;

	if (latency->few[0] == HAS_MANY)
		memcpy(&many, &latency->few[1], sizeof(many));
	return many;
}

/* The slot of @bucket, or the free one where it would go. */
static uint64_t *slot_of(struct many *many, unsigned int bucket)
{
	for (unsigned int at = bucket * 0x9e3779b1U >> 16;; at++) {
		uint64_t *slot = &many->slots[at & many->mask];

		if (*slot % ONE == bucket || !*slot)
			return slot;
	}
}

static void add_to_many(struct many *many, uint64_t cycles)
{
	unsigned int bucket = bucket_of(cycles);
	uint64_t *slot = slot_of(many, bucket);

	many->used += !*slot;
	*slot = (*slot | bucket) + ONE;
	many->count++;
	many->sum += (double)cycles;
	many->max = MAX(many->max, cycles);
}

/* Moves the latencies to a larger table. */
static struct many *grow(struct pebs_latency *latency)
{
	struct many *old = many_of(latency);
	size_t slots = old ? 2 * (old->mask + 1) : FIRST_SLOTS;
	struct many *many = calloc(1, sizeof(*many) + slots * sizeof(*many->slots));

	if (!many)
		return NULL;
	if (old)
		*many = *old;
	many->mask = slots - 1;
	for (size_t i = 0; old && i <= old->mask; i++)
		if (old->slots[i])
			*slot_of(many, old->slots[i] % ONE) = old->slots[i];
	for (size_t i = 0; !old && i < ARRAY_SIZE(latency->few) && latency->few[i]; i++)
		add_to_many(many, latency->few[i]);
	free(old);
	latency->few[0] = HAS_MANY;
	memcpy(&latency->few[1], &many, sizeof(void *));
	return many;
}

int pebs_latency_add(struct pebs_latency *latency, uint64_t cycles)
{
	struct many *many = many_of(latency);

	for (size_t i = 0; !many && cycles < HAS_MANY && i < ARRAY_SIZE(latency->few); i++) {
		if (!latency->few[i]) {
			latency->few[i] = cycles;
			return 0;
		}
	}
	if (!many || many->used > many->mask / 4 * 3 + 2)
		many = grow(latency);
	if (!many)
		return pebs_no_memory();
	add_to_many(many, cycles);
	return 0;
}

static uint64_t count_up_to(const struct pebs_latency *latency, unsigned int bucket)
{
	const struct many *many = many_of(latency);
	uint64_t count = 0;

	for (size_t i = 0; many && i <= many->mask; i++)
		count += many->slots[i] % ONE <= bucket ? many->slots[i] / ONE : 0;
	for (size_t i = 0; !many && i < ARRAY_SIZE(latency->few) && latency->few[i]; i++)
		count += bucket_of(latency->few[i]) <= bucket;
	return count;
}

uint64_t pebs_latency_up_to(const struct pebs_latency *latency, uint64_t cycles)
{
	return count_up_to(latency, bucket_of(cycles));
}

static uint64_t percentile(const struct pebs_latency *latency,
			   const struct pebs_latency_summary *summary, unsigned int percent)
{
	unsigned int low = 0, high = bucket_of(summary->max);

	while (low < high && 100 * (summary->count - 1) >= percent * summary->count) {
		unsigned int middle = (low + high) / 2;

		if (100 * count_up_to(latency, middle) >= percent * summary->count)
			high = middle;
		else
			low = middle + 1;
	}
	return lowest_in(high);
}

struct pebs_latency_summary pebs_latency_summarize(const struct pebs_latency *latency)
{
	struct pebs_latency_summary summary = { 0 };
	const struct many *many = many_of(latency);
	double sum = many ? many->sum : 0;

	if (many)
		summary = (struct pebs_latency_summary){ .count = many->count, .max = many->max };
	for (size_t i = 0; !many && i < ARRAY_SIZE(latency->few) && latency->few[i]; i++) {
		summary.count++;
		summary.max = MAX(summary.max, latency->few[i]);
		sum += latency->few[i];
	}
	if (!summary.count)
		return summary;
	summary.mean = sum / (double)summary.count;
	summary.p50 = percentile(latency, &summary, 50);
	summary.p99 = percentile(latency, &summary, 99);
	return summary;
}

void pebs_latency_free(struct pebs_latency *latency)
{
	free(many_of(latency));
}
