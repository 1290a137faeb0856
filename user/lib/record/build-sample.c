// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Encodes PERF_RECORD_SAMPLE: the reverse of sample.c. */
#include "base/util.h"
#include "record/build.h"

#define WORD sizeof(uint64_t)

static void put_field(struct pebs_batch *out, uint64_t present, uint64_t value)
{
	if (present)
		pebs_put_u64(out, value);
}

static void put_head(struct pebs_batch *out, uint64_t fields, const struct pebs_sample *sample)
{
	uint64_t task = sample->pid | (uint64_t)sample->tid << 32;

	put_field(out, fields & PERF_SAMPLE_IDENTIFIER, sample->id);
	put_field(out, fields & PERF_SAMPLE_IP, sample->ip);
	put_field(out, fields & PERF_SAMPLE_TID,
		  sample->fields & PERF_SAMPLE_TID ? task : UINT64_MAX);
	put_field(out, fields & PERF_SAMPLE_TIME, sample->time);
	put_field(out, fields & PERF_SAMPLE_ADDR, sample->addr);
	put_field(out, fields & PERF_SAMPLE_ID, sample->id);
	put_field(out, fields & PERF_SAMPLE_STREAM_ID, sample->stream_id);
	put_field(out, fields & PERF_SAMPLE_CPU,
		  sample->fields & PERF_SAMPLE_CPU ? sample->cpu : PEBS_UNKNOWN_CPU);
	put_field(out, fields & PERF_SAMPLE_PERIOD, sample->period);
}

/* Counts of nothing: a group with no members, or one value of no event. */
static size_t empty_read_words(uint64_t format)
{
	uint64_t fields = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

	if (!(format & PERF_FORMAT_GROUP))
		fields |= PERF_FORMAT_ID | PERF_FORMAT_LOST;
	return 1 + __builtin_popcountll(format & fields);
}

static void put_callchain(struct pebs_batch *out, const struct pebs_sample *sample)
{
	bool in_kernel = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	const uint64_t only_ip[] = { 2, in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER,
				     sample->ip };

	if (!(sample->fields & PERF_SAMPLE_CALLCHAIN)) {
		pebs_put(out, only_ip, sizeof(only_ip));
		return;
	}
	pebs_put_u64(out, sample->callchain_depth);
	pebs_put(out, sample->callchain, sample->callchain_depth * WORD);
}

static void put_raw(struct pebs_batch *out, const struct pebs_sample *sample)
{
	size_t size = ALIGN_UP(sizeof(uint32_t) + sample->raw_size, WORD) - sizeof(uint32_t);

	pebs_put_u32(out, size);
	pebs_put(out, sample->raw, sample->raw_size);
	pebs_put(out, NULL, size - sample->raw_size);
}

static void put_branches(struct pebs_batch *out, uint64_t type, const struct pebs_sample *sample)
{
	pebs_put_u64(out, sample->nr_branches);
	put_field(out, type & PERF_SAMPLE_BRANCH_HW_INDEX, sample->branch_hw_index);
	pebs_put(out, sample->branches, sample->nr_branches * sizeof(*sample->branches));
	if (type & PEBS_SAMPLE_BRANCH_COUNTERS)
		pebs_put(out, sample->branch_counters, sample->nr_branches * WORD);
}

static void put_regs(struct pebs_batch *out, const struct pebs_regs *regs)
{
	uint64_t abi = regs->abi & ~(uint64_t)PEBS_REGS_ABI_SIMD;

	pebs_put_u64(out, abi);
	if (abi != PERF_SAMPLE_REGS_ABI_NONE)
		pebs_put(out, regs->values, __builtin_popcountll(regs->mask) * WORD);
}

static void put_bytes(struct pebs_batch *out, const void *bytes, uint64_t size)
{
	pebs_put_u64(out, ALIGN_UP(size, WORD));
	pebs_put(out, bytes, size);
	pebs_put(out, NULL, -size % WORD);
}

static void put_varying(struct pebs_batch *out, const struct perf_event_attr *attr,
			const struct pebs_sample *sample)
{
	if (attr->sample_type & PERF_SAMPLE_READ)
		pebs_put(out, sample->read,
			 (sample->read_words ?: empty_read_words(attr->read_format)) * WORD);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		put_callchain(out, sample);
	if (attr->sample_type & PERF_SAMPLE_RAW)
		put_raw(out, sample);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(out, attr->branch_sample_type, sample);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		put_regs(out, &sample->regs_user);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER) {
		put_bytes(out, sample->stack, sample->stack_size);
		put_field(out, sample->stack_size, sample->stack_size);
	}
}

static void put_tail(struct pebs_batch *out, uint64_t fields, const struct pebs_sample *sample)
{
	uint64_t weights = MIN(sample->weight, UINT32_MAX) | (uint64_t)sample->weight2 << 32 |
			   (uint64_t)sample->weight3 << 48;

	put_field(out, fields & PERF_SAMPLE_WEIGHT_TYPE,
		  fields & PERF_SAMPLE_WEIGHT ? sample->weight : weights);
	put_field(out, fields & PERF_SAMPLE_DATA_SRC, sample->data_src);
	put_field(out, fields & PERF_SAMPLE_TRANSACTION, sample->transaction);
	if (fields & PERF_SAMPLE_REGS_INTR)
		put_regs(out, &sample->regs_intr);
	put_field(out, fields & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
	put_field(out, fields & PERF_SAMPLE_CGROUP, sample->cgroup);
	put_field(out, fields & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_field(out, fields & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (fields & PERF_SAMPLE_AUX)
		put_bytes(out, sample->aux, sample->aux_size);
}

static size_t put_sample(struct pebs_batch *out, const struct perf_event_attr *attr,
			 const struct pebs_sample *sample)
{
	size_t begun = pebs_record_begin(out, PERF_RECORD_SAMPLE, sample->misc);

	put_head(out, attr->sample_type, sample);
	put_varying(out, attr, sample);
	put_tail(out, attr->sample_type, sample);
	return begun;
}

int pebs_build_sample(struct pebs_batch *batch, const struct perf_event_attr *attr,
		      const struct pebs_sample *sample)
{
	size_t begun = put_sample(batch, attr, sample);

	/* The kernel fills a record to the brim with stack, so more fields leave less room. */
	if (unlikely(batch->size - begun > PEBS_MAX_RECORD_SIZE)) {
		size_t excess = batch->size - begun - PEBS_MAX_RECORD_SIZE;
		struct pebs_sample shorter = *sample;

		shorter.stack_size -= MIN(excess, shorter.stack_size);
		batch->size = begun;
		put_sample(batch, attr, &shorter);
	}
	return pebs_record_end(batch, begun);
}
