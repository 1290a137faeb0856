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
#define IPS_AT_ONCE 8
/* An adaptive record without groups. */
#define BASIC_RECORD_WORDS 4
#define BASIC_RECORD_IP	   1

/* The samples of "dumper -d", without a latency and with one. */
#define ADDRESS_FIELDS (OUTPUT_BASIC_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
#define LATENCY_FIELDS (ADDRESS_FIELDS | PERF_SAMPLE_WEIGHT_STRUCT)

static void prepare(struct bulk *bulk, const struct config *config)
{
	for (unsigned int i = 0; i < SIMPLE_PEBS_MAX_EVENTS; i++) {
		struct bulk_event *event = &bulk->events[i];
		u32 flags = config->events[i].flags;
		bool split = flags & SIMPLE_PEBS_EVENT_SPLIT_LATENCY;

		event->address_mask = flags & SIMPLE_PEBS_EVENT_NO_ADDRESS ? 0 : ~0ULL;
		event->latency_turn = split ? 32 : 0;
		if (!(flags & SIMPLE_PEBS_EVENT_NO_LATENCY))
			event->latency_mask = split ? 0xffff0000ffff : 0xffffffff;
	}
	branches_make_masks(bulk->branch_masks, config);
	bulk->prepared = true;
}

static inline bool is_alike(const struct record_layout *layout, const u64 *in)
{
	return (*in & layout->head_mask) == layout->head;
}

/* Makes the layout that of the record at @in. Returns whether the loops can take it. */
static bool fit_layout(struct output *output, const u64 *in, size_t size)
{
	const struct config *config = output->config;
	struct record_layout *layout = &output->bulk.layout, found;
	struct record record;

	if (layout->words && size >= sizeof(*in) && is_alike(layout, in))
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
static __always_inline size_t copy_ips(u64 *out, const u64 *in, size_t most,
				       const struct record_layout *layout, size_t words,
				       size_t ip_at)
{
	const u64 head = layout->head, mask = layout->head_mask;
	size_t count = 0;

	/* One test for several: a bit in which any differs is in just one of these two. */
	for (; count + IPS_AT_ONCE <= most; count += IPS_AT_ONCE, in += IPS_AT_ONCE * words) {
		u64 in_all = head, in_any = head;

#pragma GCC unroll 8
		for (size_t i = 0; i < IPS_AT_ONCE; i++) {
			in_all &= in[i * words];
			in_any |= in[i * words];
			out[count + i] = in[i * words + ip_at];
		}
		if ((in_all ^ in_any) & mask)
			break;
	}
	for (; count < most && is_alike(layout, in); in += words)
		out[count++] = in[ip_at];
	return count;
}

/* Writes a run of some of the first @most records, and returns how many. */
static size_t write_ips(struct output *output, const u64 *in, size_t most, unsigned int event)
{
	const struct record_layout *layout = &output->bulk.layout;
	s64 room = ring_space(&output->ring) - sizeof(struct simple_pebs_ips);
	u64 *ips = ring_next(&output->ring) + sizeof(struct simple_pebs_ips) / sizeof(u64);
	size_t count;

	most = min_t(size_t, most, MAX_RUN_IPS);
	most = min_t(size_t, most, max_t(s64, room, 0) / sizeof(u64));
	if (layout->words == BASIC_RECORD_WORDS && layout->ip_at == BASIC_RECORD_IP)
		count = copy_ips(ips, in, most, layout, BASIC_RECORD_WORDS, BASIC_RECORD_IP);
	else
		count = copy_ips(ips, in, most, layout, layout->words, layout->ip_at);
	if (count)
		sample_take_run(output, count, output->config->events[event].period);
	output->stats.samples[event] += count;
	return count;
}

/* No key is 0, so an unused place matches nothing. */
static __always_inline u64 data_source(struct bulk_event *known,
				       const struct simple_pebs_event *event, u64 word)
{
	u64 place = word % BULK_SOURCES, key = word | (BULK_SOURCES - 1);

	if (unlikely(known->source_keys[place] != key)) {
		known->source_keys[place] = key;
		known->sources[place] = sample_data_source(event, word);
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

static u64 *put_branches(u64 *out, const struct output *output, const struct record_branch *branch)
{
	const u64 type = output->config->setup.branch_type, *masks = output->bulk.branch_masks;
	const struct record_branch *end = branch + record_branch_room(output->config->groups);
	/* A branch within user code needs no closer look, unless such branches are not wanted. */
	s64 doubtful = type & PERF_SAMPLE_BRANCH_USER ? 0 : ~0ULL >> 1;
	u64 *count = out++, *first;

	if (type & PERF_SAMPLE_BRANCH_HW_INDEX)
		*out++ = ~0ULL;
	first = out;
#pragma GCC unroll 4
	for (; branch != end; branch++) {
		u64 from = branch->from, to = branch->to;

		if (unlikely((s64)from <= doubtful || (s64)to < 0)) {
			if (!from)
				break;
			if (!branches_is_wanted(type, branch))
				continue;
		}
		*out++ = from;
		*out++ = to;
		*out++ = branches_convert_info(masks, branch->info);
	}
	*count = (out - first) * sizeof(u64) / sizeof(struct perf_branch_entry);
	return out;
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

/* The counters whose next sample stands for more than a period. */
static u64 carrying_counters(const struct output *output)
{
	const struct config *config = output->config;
	unsigned int counter;
	u64 counters = 0;

	if (output->carrying)
		for_each_bit(counter, config->pebs_counters)
			counters |= (u64)(output->carrying >> config->event_on[counter] & 1)
				    << counter;
	return counters;
}

/*
 * Writes samples for some of the first @most records, and returns how many. They are all of event
 * @index, unless @mixed. Where @fields and @mixed are constants, the loop has none of their tests.
 */
static __always_inline size_t write_samples(struct output *output, const u64 *in, size_t most,
					    unsigned int index, u64 fields, bool mixed)
{
	/* Copies, which the stores to the ring cannot be thought to change. */
	const struct config *config = output->config;
	const struct record_layout layout = output->bulk.layout;
	const size_t size = largest_sample(config, fields);
	const u64 user = sample_header(config, size, 0),
		  kernel = sample_header(config, size, ~0ULL);
	const u64 task = output->task, cpu = config->setup.cpu;
	const u64 counters = config->pebs_counters,
		  carrying = mixed ? carrying_counters(output) : 0;
	const u64 ns_per_cycle = layout.tsc_at ? output->ns_per_cycle : 0;
	const struct instant now = output->now;
	const u64 *const start = in;
	u64 age = now.ns - output->latest_ns;
	u64 *out = ring_next(&output->ring);
	const u64 *end = in + min_t(size_t, most, ring_space(&output->ring) / size) * layout.words;

	for (; in != end && is_alike(&layout, in); in += layout.words) {
		u64 ip = in[layout.ip_at], address = 0, *header = out;
		struct bulk_event *known;

		if (mixed) {
			u64 cause = in[layout.counters_at] & counters;

			if (unlikely(!cause || cause & ((cause - 1) | carrying)))
				break;
			index = config->event_on[__ffs64(cause)];
			output->stats.samples[index]++;
		}
		known = &output->bulk.events[index];
		age = min_t(u64, age,
			    mul_u64_u64_shr(now.tsc - in[layout.tsc_at], ns_per_cycle, 32));
		if (fields & (PERF_SAMPLE_ADDR | OUTPUT_PAGE_FIELDS))
			address = in[layout.address_at] & known->address_mask;

		*out++ = unlikely((s64)ip < 0) ? kernel : user;
		if (fields & PERF_SAMPLE_IDENTIFIER)
			*out++ = config->events[index].id;
		*out++ = ip;
		*out++ = task;
		*out++ = now.ns - age;
		if (fields & PERF_SAMPLE_ADDR)
			*out++ = address;
		*out++ = cpu;
		if (fields & PERF_SAMPLE_PERIOD)
			*out++ = config->events[index].period;
		if (fields & PERF_SAMPLE_BRANCH_STACK)
			out = put_branches(out, output, (const void *)(in + layout.branches_at));
		if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
			*out++ = weight(config, known, &layout, in);
		if (fields & PERF_SAMPLE_DATA_SRC)
			*out++ = data_source(known, &config->events[index], in[layout.source_at]);
		if (fields & OUTPUT_PAGE_FIELDS)
			out = sample_put_page(out, output, fields, address);
		if (fields & PERF_SAMPLE_BRANCH_STACK)
			*header = sample_header(config, (out - header) * sizeof(u64), ip);
	}
	most = (in - start) / layout.words;
	ring_take(&output->ring, (out - ring_next(&output->ring)) * sizeof(u64));
	output->latest_ns = now.ns - age;
	if (!mixed)
		output->stats.samples[index] += most;
	return most;
}

static size_t write_mixed(struct output *output, const u64 *in, size_t most)
{
	u64 fields = output->config->setup.sample_type;

	if (fields == (LATENCY_FIELDS | PERF_SAMPLE_IDENTIFIER))
		return write_samples(output, in, most, 0, LATENCY_FIELDS | PERF_SAMPLE_IDENTIFIER,
				     true);
	return write_samples(output, in, most, 0, fields, true);
}

/* The commonest samples each get a loop of their own. */
static size_t write_of_one(struct output *output, const u64 *in, size_t most, unsigned int event)
{
	u64 fields = output->config->setup.sample_type;

#define OWN_LOOP(constant) \
	case constant:     \
		return write_samples(output, in, most, event, constant, false)

	switch (fields) {
		OWN_LOOP(OUTPUT_BASIC_FIELDS);
		OWN_LOOP(OUTPUT_BASIC_FIELDS | PERF_SAMPLE_PERIOD);
		OWN_LOOP(ADDRESS_FIELDS);
		OWN_LOOP(ADDRESS_FIELDS | PERF_SAMPLE_PHYS_ADDR);
		OWN_LOOP(LATENCY_FIELDS);
		OWN_LOOP(LATENCY_FIELDS | PERF_SAMPLE_PHYS_ADDR);
	}
	return write_samples(output, in, most, event, fields, false);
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
	else if (mixed)
		count = write_mixed(output, in, size / record_size);
	else
		count = write_of_one(output, in, size / record_size, event);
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
