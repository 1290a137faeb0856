// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Turns one hardware record into samples in the ring. This path can do every job, and defines what
 * the loops of bulk.c must write.
 */
#include "branches.h"
#include "sample.h"

/* The time of a record, kept from the latest one to the drain's own time. */
static u64 date(const struct output *output, u64 tsc)
{
	u64 age = output_cycles_to_ns(output, output->now.tsc - tsc);

	return output->now.ns - min_t(u64, age, output->now.ns - output->latest_ns);
}

u64 sample_data_source(const struct simple_pebs_event *event, u64 word)
{
	const struct simple_pebs_source_map *map = &event->source;
	u64 fifth_bit = event->flags & SIMPLE_PEBS_EVENT_SOURCE_BIT_8 ? word >> 4 & 0x10 : 0;
	u64 code = (word & map->code_mask) | fifth_bit;
	u64 source = code < SIMPLE_PEBS_SOURCE_CODES ? map->code[code] : map->other;

	for (unsigned int i = 0; i < SIMPLE_PEBS_SOURCE_RULES; i++)
		source |= word & map->rule[i].mask ? map->rule[i].if_set : map->rule[i].if_clear;
	return source;
}

static u64 weight(const struct config *config, const struct simple_pebs_event *event,
		  const struct record *record)
{
	u64 latency = event->flags & SIMPLE_PEBS_EVENT_NO_LATENCY ? 0 : record->latency;
	bool split = event->flags & SIMPLE_PEBS_EVENT_SPLIT_LATENCY;
	union perf_sample_weight weight = {
		.var1_dw = split ? (u16)(latency >> 32) : (u32)latency,
		.var2_w = split ? (u16)latency : 0,
		.var3_w = config->retire_latency ? record->retire_latency : 0,
	};

	return weight.full;
}

static u32 raw_size(const struct config *config, const struct record *record)
{
	return sizeof(struct simple_pebs_raw) +
	       (config->setup.flags & SIMPLE_PEBS_SETUP_RAW_RECORD ? record->size : 0);
}

static u64 *put_raw(u64 *out, const struct config *config, const struct record *record)
{
	struct simple_pebs_raw *raw = (void *)out;
	u32 size = raw_size(config, record);

	raw->size = size - sizeof(raw->size);
	raw->format = record->format;
	raw->tsc = record->tsc;
	memcpy(raw->record, record->words, size - sizeof(*raw));
	return out + size / sizeof(u64);
}

/*
 * The callers are in the branch stack. Below the kernel, the last call tells the user's
 * function.
 */
static u64 *put_chain(u64 *out, const struct record *record)
{
	u64 *count = out++;
	bool in_kernel = (s64)record->ip < 0;

	*out++ = in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	*out++ = record->ip;
	if (in_kernel && record->nr_branches) {
		*out++ = PERF_CONTEXT_USER;
		*out++ = record->branches[0].to;
	}
	*count = out - count - 1;
	return out;
}

static u64 *put_registers(u64 *out, u64 regs, const struct record *record)
{
	unsigned int reg;

	*out++ = PERF_SAMPLE_REGS_ABI_64;
	for_each_bit(reg, regs)
		*out++ = record_register(record, reg);
	return out;
}

void sample_find_page(struct output *output, u64 address)
{
	const struct config *config = output->config;

	output->page =
		address && config->find_page ? config->find_page(address) : (struct data_page){};
	output->page_start = address & -output->page.size;
}

static u16 sample_size(const struct config *config, const struct record *record)
{
	u64 fields = config->setup.sample_type;
	size_t size = (1 + hweight64(fields & SAMPLE_WORD_FIELDS)) * sizeof(u64);

	if (fields & PERF_SAMPLE_CALLCHAIN)
		size += ((s64)record->ip < 0 && record->nr_branches ? 5 : 3) * sizeof(u64);
	if (fields & PERF_SAMPLE_RAW)
		size += raw_size(config, record);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		size += branches_size(config, record);
	if (fields & PERF_SAMPLE_REGS_INTR)
		size += (1 + hweight64(config->setup.regs)) * sizeof(u64);
	return size;
}

static bool write_sample(struct output *output, const struct simple_pebs_event *event,
			 const struct record *record, u16 misc, u64 period)
{
	const struct config *config = output->config;
	u64 fields = config->setup.sample_type;
	u64 address = event->flags & SIMPLE_PEBS_EVENT_NO_ADDRESS ? 0 : record->address;
	u16 size = sample_size(config, record);
	u64 *out = ring_take(&output->ring, size);

	if (!out)
		return false;
	*out++ = sample_header(config, size, record->ip) | ring_header(0, misc, 0);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*out++ = event->id;
	if (fields & PERF_SAMPLE_IP)
		*out++ = record->ip;
	if (fields & PERF_SAMPLE_TID)
		*out++ = output->task;
	if (fields & PERF_SAMPLE_TIME)
		*out++ = output->latest_ns;
	if (fields & PERF_SAMPLE_ADDR)
		*out++ = address;
	if (fields & PERF_SAMPLE_CPU)
		*out++ = config->setup.cpu;
	if (fields & PERF_SAMPLE_PERIOD)
		*out++ = period;
	if (fields & PERF_SAMPLE_CALLCHAIN)
		out = put_chain(out, record);
	if (fields & PERF_SAMPLE_RAW)
		out = put_raw(out, config, record);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		out = branches_put(out, config, record);
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		*out++ = weight(config, event, record);
	if (fields & PERF_SAMPLE_DATA_SRC)
		*out++ = sample_data_source(event, record->source);
	if (fields & PERF_SAMPLE_REGS_INTR)
		out = put_registers(out, config->setup.regs, record);
	if (fields & OUTPUT_PAGE_FIELDS)
		sample_put_page(out, output, fields, address);
	return true;
}

u64 *sample_take_run(struct output *output, size_t count, u64 period)
{
	u16 size = sizeof(struct simple_pebs_ips) + count * sizeof(u64);
	u64 *out = ring_take(&output->ring, size);

	if (!out)
		return NULL;
	*out++ = ring_header(SIMPLE_PEBS_RECORD_IPS, 0, size);
	*out++ = output->task;
	*out++ = output->now.ns;
	*out++ = output->config->setup.cpu |
		 (output->periods_changed ? min_t(u64, period, ~0U) << 32 : 0);
	output->latest_ns = output->now.ns;
	return out;
}

static bool write_ip(struct output *output, u64 ip, u64 period)
{
	u64 *out = sample_take_run(output, 1, period);

	if (out)
		*out = ip;
	return out;
}

/* The counters that a record is a sample of; none if there is no telling. */
static u64 causes(const struct config *config, const struct record *record)
{
	u64 counters = record->counters & config->pebs_counters;

	if (hweight64(config->pebs_counters) == 1)
		return config->pebs_counters;
	/* Before format 3 the field also shows counters that are merely about to write a record. */
	if (config->format < 3 && hweight64(counters) > 1)
		return 0;
	return counters;
}

static void write_samples(struct output *output, struct record *record, u64 counters)
{
	const struct config *config = output->config;
	unsigned int counter;
	u16 misc = 0;

	if (config->setup.branch_type & PERF_SAMPLE_BRANCH_CALL_STACK &&
	    !branches_trim_to_callers(record))
		misc = SIMPLE_PEBS_MISC_STACK_CUT;
	for_each_bit(counter, counters) {
		unsigned int event = config->event_on[counter];
		u64 period = config->events[event].period + output->carried[event];

		output->carried[event] = 0;
		output->carrying &= ~BIT_ULL(event);
		output->stats.samples[event]++;
		if (config->setup.flags & SIMPLE_PEBS_SETUP_PACKED ?
			    write_ip(output, record->ip, period) :
			    write_sample(output, &config->events[event], record, misc, period))
			output->stats.written++;
		else
			output_lose(output, SIMPLE_PEBS_LOST_RING_FULL);
	}
}

size_t sample_write_record(struct output *output, const u64 *words, size_t size)
{
	const struct config *config = output->config;
	struct record record;
	u64 counters;
	int err = record_decode(&record, config->format, words, size);

	if (err == -ENODATA)
		return record.size;
	output->stats.drained++;
	if (err) {
		/* With no size to trust there is no next record: the rest goes as one loss. */
		output_lose(output, SIMPLE_PEBS_LOST_MALFORMED);
		return size;
	}

	record.nr_branches = min_t(u32, record.nr_branches, record_branch_room(config->groups));
	if (!output->layout.tsc_at)
		record.tsc = output->now.tsc;
	output->latest_ns = date(output, record.tsc);

	counters = causes(config, &record);
	if (!counters) {
		output_lose(output, SIMPLE_PEBS_LOST_AMBIGUOUS);
		return record.size;
	}
	output->stats.drained += hweight64(counters) - 1;
	output->stats.shared += hweight64(counters) - 1;
	write_samples(output, &record, counters);
	return record.size;
}
