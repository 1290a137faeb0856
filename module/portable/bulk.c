// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The fast paths: loops over records that are alike, and that each make one sample. What they
 * leave, because it is unusual or the ring is nearly full, goes to the general path in sample.c.
 * tests/unit/module-bulk.c checks that both write the same.
 */
#include "branches.h"
#include "sample.h"

#define BULK_FIELDS (SAMPLE_WORD_FIELDS | PERF_SAMPLE_BRANCH_STACK)
/* The size of a record is 16 bits. */
#define MAX_RUN_IPS 8000
/* The IPs or branches that share one test. */
#define AT_ONCE	    8
#define ENTRY_WORDS (sizeof(struct perf_branch_entry) / sizeof(u64))

static void prepare(struct bulk *bulk, const struct config *config)
{
	for (unsigned int i = 0; i < SIMPLE_PEBS_MAX_EVENTS; i++) {
		struct bulk_event *event = &bulk->events[i];
		u32 flags = config->events[i].flags;
		bool split = flags & SIMPLE_PEBS_EVENT_SPLIT_LATENCY;

		event->event = &config->events[i];
		event->id = config->events[i].id;
		event->address_mask = flags & SIMPLE_PEBS_EVENT_NO_ADDRESS ? 0 : ~0ULL;
		event->latency_turn = split ? 32 : 0;
		if (!(flags & SIMPLE_PEBS_EVENT_NO_LATENCY))
			event->latency_mask = split ? 0xffff0000ffff : 0xffffffff;
	}
	branches_make_table(&bulk->branch_table, config);
	bulk->prepared = true;
}

/*
 * The layout for a loop. With @adaptive its places are constants, which makes the loop a third
 * shorter. That holds for all but the branches, whatever other groups the records have.
 */
static __always_inline struct record_layout loop_layout(const struct output *output, bool adaptive)
{
	if (!adaptive)
		return output->bulk.layout;
	return (struct record_layout){ output->bulk.layout.words, RECORD_ADAPTIVE_PLACES,
				       RECORD_ADAPTIVE_MEMORY_PLACES };
}

static __always_inline bool is_alike(const struct record_layout *layout, const u64 *in,
				     bool adaptive)
{
	if (adaptive)
		return record_adaptive_size(in) == (u16)(layout->words * sizeof(u64));
	return (*in & layout->head_mask) == layout->head;
}

/* Makes the layout that of the record at @in. Returns whether the loops can take it. */
static bool fit_layout(struct output *output, const u64 *in, size_t size)
{
	const struct config *config = output->config;
	struct record_layout *layout = &output->bulk.layout, found;
	struct record record;

	if (layout->words && size >= sizeof(*in) && is_alike(layout, in, false))
		return true;
	if (record_decode(&record, config->format, in, size))
		return false;
	found = record_layout_of(&record);
	/* One that lands after a stop can lack its groups. */
	if (!found.words || (config->groups & RECORD_MEMORY && !found.address_at) ||
	    record_branch_room(record.groups) < record_branch_room(config->groups))
		return false;
	*layout = found;
	return true;
}

/* Copies the IPs of those of the first @most records that are alike, and returns how many. */
static __always_inline size_t copy_ips(u64 *out, const struct output *output, const u64 *in,
				       size_t most, bool adaptive)
{
	const struct record_layout layout = loop_layout(output, adaptive);
	const u64 *const start = out, *const end = out + most;

	for (; end - out >= AT_ONCE; out += AT_ONCE, in += AT_ONCE * layout.words) {
		const u64 *record = in;

#pragma GCC unroll 8
		for (size_t i = 0; i < AT_ONCE; i++, record += layout.words) {
			if (unlikely(!is_alike(&layout, record, adaptive)))
				goto rest;
			out[i] = record[layout.ip_at];
		}
	}
rest:
	for (; out != end && is_alike(&layout, in, adaptive); in += layout.words)
		*out++ = in[layout.ip_at];
	return out - start;
}

/* Writes a run of some of the first @most records, and returns how many. */
static noinline size_t write_ips(struct output *output, const u64 *in, size_t most,
				 unsigned int event)
{
	s64 room = ring_space(&output->ring) - sizeof(struct simple_pebs_ips);
	u64 *ips = ring_next(&output->ring) + sizeof(struct simple_pebs_ips) / sizeof(u64);
	size_t count;

	most = min_t(size_t, most, MAX_RUN_IPS);
	most = min_t(size_t, most, max_t(s64, room, 0) / sizeof(u64));
	if (record_is_adaptive(output->config->format))
		count = copy_ips(ips, output, in, most, true);
	else
		count = copy_ips(ips, output, in, most, false);
	if (count)
		sample_take_run(output, count, output->config->events[event].period);
	output->stats.samples[event] += count;
	return count;
}

/* No key is 0, so an unused place matches nothing. */
static __always_inline u64 data_source(struct bulk_event *known, u64 word)
{
	u64 place = word % BULK_SOURCES, key = word | (BULK_SOURCES - 1);

	if (unlikely(known->source_keys[place] != key)) {
		known->source_keys[place] = key;
		known->sources[place] = sample_data_source(known->event, word);
	}
	return known->sources[place];
}

static __always_inline u64 weight(const struct config *config, const struct bulk_event *known,
				  const struct record_layout *layout, const u64 *in)
{
	u64 word = rol64(in[layout->source_at + 1], known->latency_turn) & known->latency_mask;

	if (config->retire_latency)
		word |= (u64)record_retire_latency(in, config->format) << 48;
	return word;
}

/* Converts some of the first @most branches that are within user code, and returns how many. */
static noinline size_t put_user_branches(u64 *out, const struct record_branch *branches,
					 size_t most, const struct branch_table *table)
{
	size_t count;

	/* An unused entry is 0, and no user branch comes after one. */
	for (count = 0; count + AT_ONCE <= most && branches[AT_ONCE - 1].from; count += AT_ONCE) {
#pragma GCC unroll 8
		for (size_t i = 0; i < AT_ONCE; i++, out += ENTRY_WORDS, branches++) {
			u64 from = branches->from, to = branches->to;

			out[0] = from;
			out[1] = to;
			out[2] = branches_convert_info(table, &branches->info);
			if (unlikely((s64)(from | to) < 0))
				return count;
		}
	}
	return count;
}

static u64 *put_branches(u64 *out, const struct output *output,
			 const struct record_branch *branches)
{
	const u64 type = output->config->setup.branch_type;
	const struct branch_table *table = &output->bulk.branch_table;
	size_t room = record_branch_room(output->config->groups), count = 0;
	u64 *count_at = out++;

	if (type & PERF_SAMPLE_BRANCH_HW_INDEX)
		*out++ = ~0ULL;
	if (type & PERF_SAMPLE_BRANCH_USER)
		count = put_user_branches(out, branches, room, table);
	for (size_t i = count; i < room && branches[i].from; i++) {
		u64 *entry = out + count * ENTRY_WORDS;

		entry[0] = branches[i].from;
		entry[1] = branches[i].to;
		entry[2] = branches_convert_info(table, &branches[i].info);
		count += branches_is_wanted(type, &branches[i]);
	}
	*count_at = count;
	return out + count * ENTRY_WORDS;
}

/* The most bytes that a sample can take. */
static __always_inline size_t largest_sample(const struct config *config, u64 fields)
{
	size_t size = (1 + hweight64(fields & SAMPLE_WORD_FIELDS)) * sizeof(u64);

	if (fields & PERF_SAMPLE_BRANCH_STACK)
		size += 2 * sizeof(u64) +
			record_branch_room(config->groups) * sizeof(struct perf_branch_entry);
	return size;
}

/* Notes each counter's event. Returns those whose next sample stands for more than a period. */
static u64 begin_mixing(struct output *output)
{
	unsigned int counter;
	u64 carrying = 0;

	for_each_bit(counter, output->config->pebs_counters) {
		unsigned int event = output->config->event_on[counter];

		output->bulk.on_counter[counter] = &output->bulk.events[event];
		carrying |= (u64)(output->carrying >> event & 1) << counter;
	}
	return carrying;
}

static void end_mixing(struct output *output)
{
	unsigned int counter;

	for_each_bit(counter, output->config->pebs_counters) {
		struct bulk_event *known = output->bulk.on_counter[counter];

		output->stats.samples[output->config->event_on[counter]] += known->samples;
		known->samples = 0;
	}
}

/* What stays the same for a batch. It is a copy, which no store to the ring can change. */
struct batch {
	struct record_layout layout;
	const u64 *headers; /* for user code, and for the kernel */
	u64 task, cpu;
};

static __always_inline u64 *put_sample(u64 *out, struct output *output, const struct batch *batch,
				       struct bulk_event *known, const u64 *in, u64 ns, u64 fields)
{
	const struct record_layout *layout = &batch->layout;
	u64 ip = in[layout->ip_at], address = 0, *header = out;

	if (fields & (PERF_SAMPLE_ADDR | OUTPUT_PAGE_FIELDS))
		address = in[layout->address_at] & known->address_mask;
	*out++ = batch->headers[ip >> 63];
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*out++ = known->id;
	*out++ = ip;
	*out++ = batch->task;
	*out++ = ns;
	if (fields & PERF_SAMPLE_ADDR)
		*out++ = address;
	*out++ = batch->cpu;
	if (fields & PERF_SAMPLE_PERIOD)
		*out++ = known->event->period;
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		out = put_branches(out, output, (const void *)(in + layout->branches_at));
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		*out++ = weight(output->config, known, layout, in);
	if (fields & PERF_SAMPLE_DATA_SRC)
		*out++ = data_source(known, in[layout->source_at]);
	if (fields & OUTPUT_PAGE_FIELDS)
		out = sample_put_page(out, output, fields, address);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		*header |= ring_header(0, 0, (out - header) * sizeof(u64));
	return out;
}

/*
 * Writes samples for some of the first @most records, and returns how many. They are all of the
 * event @known, unless @mixed. Those of the last three that are constants cost no test.
 */
static __always_inline size_t write_samples(struct output *output, const u64 *in, size_t most,
					    struct bulk_event *known, u64 fields, bool mixed,
					    bool adaptive)
{
	const struct config *config = output->config;
	const size_t size = largest_sample(config, fields);
	const u16 known_size = fields & PERF_SAMPLE_BRANCH_STACK ? 0 : size;
	const u64 headers[] = { sample_header(config, known_size, 0),
				sample_header(config, known_size, ~0ULL) };
	const struct batch batch = {
		.layout = loop_layout(output, adaptive),
		.headers = headers,
		.task = output->task,
		.cpu = config->setup.cpu,
	};
	const u64 counters = config->pebs_counters, carrying = mixed ? begin_mixing(output) : 0;
	const u64 ns_per_cycle = batch.layout.tsc_at ? output->ns_per_cycle : 0;
	const struct instant now = output->now;
	u64 age = now.ns - output->latest_ns, *out = ring_next(&output->ring);
	size_t left;

	most = min_t(size_t, most, ring_space(&output->ring) / size);
	for (left = most; left; left--, in += batch.layout.words) {
		if (unlikely(!is_alike(&batch.layout, in, adaptive)))
			break;
		if (mixed) {
			u64 cause = in[batch.layout.counters_at] & counters;

			if (unlikely(!cause || cause & ((cause - 1) | carrying)))
				break;
			known = output->bulk.on_counter[__ffs64(cause)];
			known->samples++;
		}
		age = min_t(u64, age,
			    mul_u64_u64_shr(now.tsc - in[batch.layout.tsc_at], ns_per_cycle, 32));
		out = put_sample(out, output, &batch, known, in, now.ns - age, fields);
	}
	ring_take(&output->ring, (out - ring_next(&output->ring)) * sizeof(u64));
	output->latest_ns = now.ns - age;
	if (mixed)
		end_mixing(output);
	else
		output->stats.samples[known - output->bulk.events] += most - left;
	return most - left;
}

/* The commonest samples each get a loop of their own. Those with an identifier can mix events. */
#define DEFINE_LOOP(name, fields)                                                           \
	static noinline size_t name(struct output *output, const u64 *in, size_t most,      \
				    struct bulk_event *known)                               \
	{                                                                                   \
		bool mixed = (fields)&PERF_SAMPLE_IDENTIFIER;                               \
                                                                                            \
		if (record_is_adaptive(output->config->format) &&                           \
		    !((fields)&PERF_SAMPLE_BRANCH_STACK))                                   \
			return write_samples(output, in, most, known, fields, mixed, true); \
		return write_samples(output, in, most, known, fields, mixed, false);        \
	}

#define ADDRESS_FIELDS (OUTPUT_BASIC_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
#define LATENCY_FIELDS (ADDRESS_FIELDS | PERF_SAMPLE_WEIGHT_STRUCT)

#define OWN_LOOPS(LOOP)                                                        \
	LOOP(write_basic, OUTPUT_BASIC_FIELDS)                                 \
	LOOP(write_periods, OUTPUT_BASIC_FIELDS | PERF_SAMPLE_PERIOD)          \
	LOOP(write_branches, OUTPUT_BASIC_FIELDS | PERF_SAMPLE_BRANCH_STACK)   \
	LOOP(write_addresses, ADDRESS_FIELDS)                                  \
	LOOP(write_mixed_addresses, ADDRESS_FIELDS | PERF_SAMPLE_IDENTIFIER)   \
	LOOP(write_physical_addresses, ADDRESS_FIELDS | PERF_SAMPLE_PHYS_ADDR) \
	LOOP(write_latencies, LATENCY_FIELDS)                                  \
	LOOP(write_mixed_latencies, LATENCY_FIELDS | PERF_SAMPLE_IDENTIFIER)

OWN_LOOPS(DEFINE_LOOP)

#define CALL_LOOP(name, fields) \
	case fields:            \
		return name(output, in, most, known);

static size_t write_some(struct output *output, const u64 *in, size_t most, unsigned int event,
			 bool mixed)
{
	struct bulk_event *known = &output->bulk.events[event];
	u64 fields = output->config->setup.sample_type;

	if (!mixed || fields & PERF_SAMPLE_IDENTIFIER) {
		switch (fields) {
			OWN_LOOPS(CALL_LOOP)
		default:
			break;
		}
	}
	return write_samples(output, in, most, known, fields, true, false);
}

/* Returns the bytes that the loops took from the start of @size. */
static size_t write_in_bulk(struct output *output, const u64 *in, size_t size)
{
	const struct config *config = output->config;
	unsigned int event = config->event_on[__ffs64(config->pebs_counters)];
	bool packed = config->setup.flags & SIMPLE_PEBS_SETUP_PACKED;
	bool mixed = hweight64(config->pebs_counters) > 1;
	size_t record_size, count;

	if ((mixed ? packed : output->carrying >> event & 1) || !fit_layout(output, in, size))
		return 0;
	record_size = output->bulk.layout.words * sizeof(u64);
	if (packed)
		count = write_ips(output, in, size / record_size, event);
	else
		count = write_some(output, in, size / record_size, event, mixed);
	output->stats.drained += count;
	output->stats.written += count;
	return count * record_size;
}

static bool suits_bulk(const struct config *config)
{
	return (config->setup.sample_type & (OUTPUT_BASIC_FIELDS | ~(u64)BULK_FIELDS)) ==
		       OUTPUT_BASIC_FIELDS &&
	       !(config->setup.branch_type & PERF_SAMPLE_BRANCH_CALL_STACK) &&
	       config->pebs_counters;
}

void output_records(struct output *output, const u64 *records, size_t size)
{
	bool bulk = suits_bulk(output->config);

	if (!output->bulk.prepared)
		prepare(&output->bulk, output->config);
	output->page.size = 0;
	while (size) {
		size_t used = bulk ? write_in_bulk(output, records, size) : 0;

		if (!used)
			used = sample_write_record(output, records, size);
		records += used / sizeof(u64);
		size -= used;
	}
}
