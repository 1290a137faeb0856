// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Times the driver's converter on this machine, beside memcpy() of the same hardware buffer. */
#include <stdio.h>
#include <stdlib.h>

#include "base/time.h"
#include "base/util.h"
#include "module/portable/output.h"
#include "unit/support/hardware.h"

#define BUFFER_SIZE (128UL << 10)
#define RING_SIZE   (4UL << 20)
#define DRAINS	    200
#define ROUNDS	    50
#define BRANCHES    (RECORD_BRANCHES | 31 << RECORD_BRANCH_COUNT_SHIFT)
#define LOAD_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT)

static const struct request {
	const char *name;
	u32 flags;
	u64 fields, groups;
} requests[] = {
	{ "-b", .flags = SIMPLE_PEBS_SETUP_PACKED },
	{ "-o", .flags = 0 },
	{ "-d", .fields = LOAD_FIELDS, .groups = RECORD_MEMORY },
	{ "-j any,u", .fields = PERF_SAMPLE_BRANCH_STACK, .groups = BRANCHES },
};

static struct config config;
static struct output output;
static struct perf_event_mmap_page page;
/* What follows the ring stands for its second mapping. */
static _Alignas(4096) u64 ring[2 * RING_SIZE / 8], buffer[BUFFER_SIZE / 8];
static size_t filled, nr_records;

static void fill_branches(u64 *words, size_t size)
{
	struct record record;

	record_decode(&record, config.format, words, size);
	for (u32 i = 0; i < record_branch_room(record.groups); i++)
		((struct record_branch *)record.branches)[i] =
			(struct record_branch){ 0x401000 + i, 0x402000 + i, i };
}

static void prepare(const struct request *request)
{
	struct made_record made = { .format = 4, .groups = request->groups, .counters = 1 };
	size_t size = record_layout(made.format, made.groups).words * sizeof(u64);

	config = (struct config){
		.setup = { .flags = request->flags,
			   .nr_events = 1,
			   .sample_type = OUTPUT_BASIC_FIELDS | request->fields,
			   .branch_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER },
		.events = { { .period = 211 } },
		.format = made.format,
		.groups = made.groups,
		.pebs_counters = 1,
	};
	output = (struct output){};
	output_init(&output, &config, 2000000);
	ring_init(&output.ring, &page, 4096, ring, RING_SIZE, RING_SIZE / 4);
	nr_records = BUFFER_SIZE / size;
	for (filled = 0; filled < nr_records * size; filled += size) {
		made.ip = 0x400000 + filled;
		made.tsc += 100;
		fill_branches(buffer + filled / 8, make_record(buffer + filled / 8, &made));
	}
}

static void convert(void)
{
	page.data_tail = output.ring.head;
	output_begin(&output, (struct instant){ 1000000, output.latest_ns + 1000000 });
	output_records(&output, buffer, filled);
	output_end(&output);
}

static void copy(void)
{
	static size_t at;

	memcpy(ring + at / 8, buffer, filled);
	asm volatile("" : : "r"(ring) : "memory");
	at = (at + filled) % RING_SIZE;
}

/* Of the quickest round. */
static double ns_per_record(void (*drain)(void))
{
	u64 best = UINT64_MAX;

	for (int round = 0; round < ROUNDS; round++) {
		u64 start = pebs_time_ns(CLOCK_MONOTONIC), took;

		for (int i = 0; i < DRAINS; i++)
			drain();
		took = pebs_time_ns(CLOCK_MONOTONIC) - start;
		best = MIN(best, took);
	}
	return (double)best / DRAINS / (double)nr_records;
}

int main(void)
{
	puts("| Samples | Record, bytes | Converter, ns | memcpy, ns | Times longer |\n"
	     "|---|--:|--:|--:|--:|");
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		double converting, copying;

		prepare(&requests[i]);
		converting = ns_per_record(convert);
		copying = ns_per_record(copy);
		if (output.stats.written != nr_records * DRAINS * ROUNDS) {
			fprintf(stderr, "convert: %s lost samples\n", requests[i].name);
			return 1;
		}
		printf("| `%s` | %zu | %.1f | %.1f | %.1f |\n", requests[i].name,
		       filled / nr_records, converting, copying, converting / copying);
	}
	return 0;
}
