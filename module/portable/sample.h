/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The general path from a hardware record to its samples, and what bulk.c shares. Portable. */
#ifndef SIMPLE_PEBS_SAMPLE_H
#define SIMPLE_PEBS_SAMPLE_H

#include "output.h"

/* The fields that are one word each. The others have a word and then a part of varying size. */
#define SAMPLE_WORD_FIELDS \
	(OUTPUT_BASIC_FIELDS | OUTPUT_MEMORY_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PERIOD)

/* Accounts for the record at the start of @size bytes. Returns the bytes that it used. */
size_t sample_write_record(struct output *output, const u64 *words, size_t size);

/* Takes room for a run of @count IPs, and writes all but them. NULL if they do not fit. */
u64 *sample_take_run(struct output *output, size_t count, u64 period);

/* A union perf_mem_data_src for the hardware's @word. */
u64 sample_data_source(const struct simple_pebs_event *event, u64 word);

/* Sets @output->page and @output->page_start. */
void sample_find_page(struct output *output, u64 address);

static inline u64 sample_header(const struct config *config, u16 size, u64 ip)
{
	u16 exact = config->format >= 2 ? PERF_RECORD_MISC_EXACT_IP : 0;

	return ring_header(PERF_RECORD_SAMPLE,
			   exact | ((s64)ip < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER),
			   size);
}

/* Writes those of OUTPUT_PAGE_FIELDS that are in @fields, and returns their end. */
static __always_inline u64 *sample_put_page(u64 *out, struct output *output, u64 fields,
					    u64 address)
{
	u64 offset = address - output->page_start;

	if (unlikely(offset >= output->page.size)) {
		sample_find_page(output, address);
		offset = output->page.size ? address - output->page_start : 0;
	}
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		*out++ = output->page.physical + offset;
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		*out++ = output->page.size;
	return out;
}

#endif
