// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes PERF_RECORD_SAMPLE. The order of the fields is the kernel's, not that of their bits. */
#include "base/abi.h"
#include "base/error.h"
#include "record/cursor.h"
#include "record/sample.h"
#include "record/side.h"

#define VARYING_BEFORE_WEIGHT                                                                    \
	(PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

#define RUN_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)
#define PLAIN_FIELDS                                                                         \
	(RUN_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |           \
	 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | \
	 PAGE_FIELDS)
#define PAGE_FIELDS (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

static uint64_t default_period(const struct perf_event_attr *attr)
{
	return attr->freq || !attr->sample_period ? 1 : attr->sample_period;
}

/* Gives @field the next word, if the samples have it. */
static uint16_t place(struct pebs_layout *layout, uint64_t field)
{
	if (!(layout->fields & field))
		return 0;
	layout->min_size += sizeof(uint64_t);
	return layout->min_size - sizeof(uint64_t);
}

static uint16_t trailer_id_offset(const struct perf_event_attr *attr)
{
	uint64_t from_id = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	if (!attr->sample_id_all)
		return 0;
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		return sizeof(uint64_t);
	if (attr->sample_type & PERF_SAMPLE_ID)
		return __builtin_popcountll(attr->sample_type & from_id) * sizeof(uint64_t);
	return 0;
}

/* Places the fields after the period, as far as none of varying size comes before them. */
static void place_tail(struct pebs_layout *layout)
{
	if (layout->fields & VARYING_BEFORE_WEIGHT) {
		layout->needs_walk = layout->fields &
				     (PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PAGE_FIELDS);
		return;
	}
	layout->weight = place(layout, PERF_SAMPLE_WEIGHT_TYPE);
	layout->data_src = place(layout, PERF_SAMPLE_DATA_SRC);
	place(layout, PERF_SAMPLE_TRANSACTION);
	if (layout->fields & PERF_SAMPLE_REGS_INTR) {
		layout->needs_walk = layout->fields & PAGE_FIELDS;
		return;
	}
	layout->phys_addr = place(layout, PERF_SAMPLE_PHYS_ADDR);
	place(layout, PERF_SAMPLE_CGROUP);
	layout->data_page_size = place(layout, PERF_SAMPLE_DATA_PAGE_SIZE);
	place(layout, PERF_SAMPLE_CODE_PAGE_SIZE);
	layout->fixed = !(layout->fields & PERF_SAMPLE_AUX);
}

void pebs_layout_init(struct pebs_layout *layout, const struct perf_event_attr *attr)
{
	uint16_t identifier;

	*layout = (struct pebs_layout){
		.attr = attr,
		.fields = attr->sample_type,
		.default_period = default_period(attr),
		.weight_mask = attr->sample_type & PERF_SAMPLE_WEIGHT ? UINT64_MAX : UINT32_MAX,
		.min_size = sizeof(struct perf_event_header),
		.trailer_size = pebs_trailer_size(attr),
		.trailer_id = trailer_id_offset(attr),
	};
	identifier = place(layout, PERF_SAMPLE_IDENTIFIER);
	layout->ip = place(layout, PERF_SAMPLE_IP);
	layout->task = place(layout, PERF_SAMPLE_TID);
	layout->time = place(layout, PERF_SAMPLE_TIME);
	layout->addr = place(layout, PERF_SAMPLE_ADDR);
	layout->id = place(layout, PERF_SAMPLE_ID);
	if (identifier)
		layout->id = identifier;
	place(layout, PERF_SAMPLE_STREAM_ID);
	layout->cpu = place(layout, PERF_SAMPLE_CPU);
	layout->period = place(layout, PERF_SAMPLE_PERIOD);
	place_tail(layout);
	layout->is_plain = !(layout->fields & ~PLAIN_FIELDS);
}

static bool both_have(const struct perf_event_attr *a, const struct perf_event_attr *b,
		      uint64_t field)
{
	return a->sample_type & b->sample_type & field;
}

bool pebs_attrs_agree(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return (!both_have(a, b, PERF_SAMPLE_READ) || a->read_format == b->read_format) &&
	       (!both_have(a, b, PERF_SAMPLE_BRANCH_STACK) ||
		a->branch_sample_type == b->branch_sample_type) &&
	       (!both_have(a, b, PERF_SAMPLE_REGS_USER) ||
		a->sample_regs_user == b->sample_regs_user) &&
	       (!both_have(a, b, PERF_SAMPLE_REGS_INTR) ||
		a->sample_regs_intr == b->sample_regs_intr);
}

static uint64_t take_field(struct pebs_cursor *in, const struct pebs_sample *sample, uint64_t field)
{
	return sample->fields & field ? pebs_take_u64(in) : 0;
}

static void take_head(struct pebs_cursor *in, const struct perf_event_attr *attr,
		      struct pebs_sample *sample)
{
	uint64_t task;

	sample->id = take_field(in, sample, PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_field(in, sample, PERF_SAMPLE_IP);
	task = take_field(in, sample, PERF_SAMPLE_TID);
	sample->pid = (uint32_t)task;
	sample->tid = task >> 32;
	sample->time = take_field(in, sample, PERF_SAMPLE_TIME);
	sample->addr = take_field(in, sample, PERF_SAMPLE_ADDR);
	if (sample->fields & PERF_SAMPLE_ID)
		sample->id = pebs_take_u64(in);
	sample->stream_id = take_field(in, sample, PERF_SAMPLE_STREAM_ID);
	sample->cpu = (uint32_t)take_field(in, sample, PERF_SAMPLE_CPU);
	sample->period =
		sample->fields & PERF_SAMPLE_PERIOD ? pebs_take_u64(in) : default_period(attr);
}

static void take_read(struct pebs_cursor *in, uint64_t format, struct pebs_sample *sample)
{
	uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	size_t value_words = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	struct pebs_cursor start = *in;
	uint64_t values = format & PERF_FORMAT_GROUP ? pebs_take_u64(in) : 1;

	pebs_take(in, __builtin_popcountll(format & times), sizeof(uint64_t));
	pebs_take(in, values, value_words * sizeof(uint64_t));
	sample->read = (const uint64_t *)start.at;
	sample->read_words = (start.left - in->left) / sizeof(uint64_t);
}

/* A field of any length must still leave the arrays after it aligned. */
static const void *take_bytes(struct pebs_cursor *in, uint64_t size)
{
	const void *bytes = pebs_take(in, size, 1);

	pebs_take(in, -(uintptr_t)in->at % sizeof(uint64_t), 1);
	return bytes;
}

static void take_branches(struct pebs_cursor *in, uint64_t type, struct pebs_sample *sample)
{
	sample->nr_branches = pebs_take_u64(in);
	if (type & PERF_SAMPLE_BRANCH_HW_INDEX)
		sample->branch_hw_index = pebs_take_u64(in);
	sample->branches = pebs_take(in, sample->nr_branches, sizeof(*sample->branches));
	if (type & PEBS_SAMPLE_BRANCH_COUNTERS)
		sample->branch_counters = pebs_take(in, sample->nr_branches, sizeof(uint64_t));
}

static void skip_vector_regs(struct pebs_cursor *in)
{
	uint64_t vectors = pebs_take_u64(in);
	uint32_t vector_words = pebs_take_u64(in);
	uint64_t predicates = pebs_take_u64(in);
	uint32_t predicate_words = pebs_take_u64(in);

	pebs_take(in, vectors, vector_words * sizeof(uint64_t));
	pebs_take(in, predicates, predicate_words * sizeof(uint64_t));
}

static void take_regs(struct pebs_cursor *in, uint64_t mask, struct pebs_regs *regs)
{
	regs->abi = pebs_take_u64(in);
	if (regs->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	regs->mask = mask;
	regs->values = pebs_take(in, __builtin_popcountll(mask), sizeof(uint64_t));
	if (regs->abi & PEBS_REGS_ABI_SIMD)
		skip_vector_regs(in);
}

static void take_stack(struct pebs_cursor *in, struct pebs_sample *sample)
{
	uint64_t room = pebs_take_u64(in);

	if (!room)
		return;
	sample->stack = take_bytes(in, room);
	sample->stack_size = pebs_take_u64(in);
	if (sample->stack_size > room)
		in->overrun = true;
}

static void take_varying(struct pebs_cursor *in, const struct perf_event_attr *attr,
			 struct pebs_sample *sample)
{
	if (sample->fields & PERF_SAMPLE_READ)
		take_read(in, attr->read_format, sample);
	if (sample->fields & PERF_SAMPLE_CALLCHAIN) {
		sample->callchain_depth = pebs_take_u64(in);
		sample->callchain = pebs_take(in, sample->callchain_depth, sizeof(uint64_t));
	}
	if (sample->fields & PERF_SAMPLE_RAW) {
		sample->raw_size = pebs_take_u32(in);
		sample->raw = take_bytes(in, sample->raw_size);
	}
	if (sample->fields & PERF_SAMPLE_BRANCH_STACK)
		take_branches(in, attr->branch_sample_type, sample);
	if (sample->fields & PERF_SAMPLE_REGS_USER)
		take_regs(in, attr->sample_regs_user, &sample->regs_user);
	if (sample->fields & PERF_SAMPLE_STACK_USER)
		take_stack(in, sample);
}

static void take_tail(struct pebs_cursor *in, const struct perf_event_attr *attr,
		      struct pebs_sample *sample)
{
	if (sample->fields & PERF_SAMPLE_WEIGHT) {
		sample->weight = pebs_take_u64(in);
	} else if (sample->fields & PERF_SAMPLE_WEIGHT_STRUCT) {
		sample->weight = pebs_take_u32(in);
		sample->weight2 = pebs_take_u16(in);
		sample->weight3 = pebs_take_u16(in);
	}
	sample->data_src = take_field(in, sample, PERF_SAMPLE_DATA_SRC);
	sample->transaction = take_field(in, sample, PERF_SAMPLE_TRANSACTION);
	if (sample->fields & PERF_SAMPLE_REGS_INTR)
		take_regs(in, attr->sample_regs_intr, &sample->regs_intr);
	sample->phys_addr = take_field(in, sample, PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_field(in, sample, PERF_SAMPLE_CGROUP);
	sample->data_page_size = take_field(in, sample, PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take_field(in, sample, PERF_SAMPLE_CODE_PAGE_SIZE);
	if (sample->fields & PERF_SAMPLE_AUX) {
		sample->aux_size = pebs_take_u64(in);
		sample->aux = pebs_take(in, sample->aux_size, 1);
	}
}

int pebs_sample_decode(const struct perf_event_attr *attr, const struct perf_event_header *record,
		       struct pebs_sample *sample)
{
	struct pebs_cursor in = pebs_cursor_in(record);

	*sample = (struct pebs_sample){
		.size = sizeof(*sample),
		.fields = attr->sample_type,
		.misc = record->misc,
	};
	take_head(&in, attr, sample);
	take_varying(&in, attr, sample);
	take_tail(&in, attr, sample);
	if (in.overrun)
		return pebs_fail(-EBADMSG, "a sample of %u bytes is too short for its fields",
				 record->size);
	return 0;
}

int pebs_sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
		      struct pebs_sample *sample)
{
	struct pebs_sample ours;
	int err;

	if (record->type != PERF_RECORD_SAMPLE)
		return pebs_fail(-EINVAL, "a record of type %u is not a sample", record->type);
	err = pebs_sample_decode(attr, record, &ours);
	return err ?: pebs_copy_out(sample, &ours, sizeof(ours));
}

void pebs_sample_from_run(const struct pebs_layout *layout, const struct simple_pebs_ips *run,
			  size_t index, struct pebs_sample *sample)
{
	*sample = (struct pebs_sample){
		.size = sizeof(*sample),
		.fields = PERF_SAMPLE_IP | (layout->fields & RUN_FIELDS),
		.ip = run->ip[index],
		.pid = run->pid,
		.tid = run->tid,
		.time = run->time,
		.misc = pebs_ip_mode(run->ip[index]),
		.period = run->period ?: layout->default_period,
	};
	if (run->cpu != PEBS_UNKNOWN_CPU) {
		sample->fields |= PERF_SAMPLE_CPU;
		sample->cpu = run->cpu;
	}
}
