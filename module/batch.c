// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* User space cannot map these rings, so their contents can be trusted. */
#include "batch.h"

/* The next word of a sample if @fields has @field, else 0. */
static u64 next_word(const u64 **words, u64 fields, u64 field)
{
	return fields & field ? *(*words)++ : 0;
}

static void decode(struct simple_pebs_sample *sample, const u64 *words, u64 fields)
{
	u64 task;

	sample->id = next_word(&words, fields, PERF_SAMPLE_IDENTIFIER);
	sample->ip = next_word(&words, fields, PERF_SAMPLE_IP);
	task = next_word(&words, fields, PERF_SAMPLE_TID);
	sample->pid = lower_32_bits(task);
	sample->tid = upper_32_bits(task);
	sample->time = next_word(&words, fields, PERF_SAMPLE_TIME);
	sample->addr = next_word(&words, fields, PERF_SAMPLE_ADDR);
	next_word(&words, fields, PERF_SAMPLE_CPU);
	sample->period = next_word(&words, fields, PERF_SAMPLE_PERIOD);
	sample->latency = lower_32_bits(next_word(&words, fields, PERF_SAMPLE_WEIGHT_STRUCT));
	sample->data_src = next_word(&words, fields, PERF_SAMPLE_DATA_SRC);
	sample->phys_addr = next_word(&words, fields, PERF_SAMPLE_PHYS_ADDR);
	sample->page_size = next_word(&words, fields, PERF_SAMPLE_DATA_PAGE_SIZE);
}

u64 batch_limit(struct capture *capture)
{
	/* Pairs with ring_publish(). */
	return smp_load_acquire(&capture->sampler.output.ring.page->data_head);
}

/* Losses and pauses are passed over: the capture's totals tell of them. */
bool batch_fill(struct batch *batch, struct capture *capture, u64 limit)
{
	struct ring *ring = &capture->sampler.output.ring;
	u64 fields = capture->sampler.config.setup.sample_type;
	u64 tail = ring->page->data_tail;

	batch->count = 0;
	while (tail != limit && batch->count < BATCH_SAMPLES) {
		const struct perf_event_header *record =
			(void *)(ring->data + (tail & (ring->size - 1)));

		if (record->type == PERF_RECORD_SAMPLE) {
			struct simple_pebs_sample *sample = &batch->samples[batch->count++];

			decode(sample, (const u64 *)(record + 1), fields);
			sample->cpu = capture->cpu;
		}
		tail += record->size;
	}
	smp_store_release(&ring->page->data_tail, tail); /* pairs with ring_begin() */
	return batch->count;
}
