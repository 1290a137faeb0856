// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes every record of the kernel's but the sample. */
#include <sys/mman.h>

#include "base/abi.h"
#include "base/error.h"
#include "base/util.h"
#include "record/cursor.h"
#include "record/side.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define BPF_TAG_BYTES 8

size_t pebs_trailer_size(const struct perf_event_attr *attr)
{
	if (!attr->sample_id_all)
		return 0;
	return __builtin_popcountll(attr->sample_type & TRAILER_FIELDS) * sizeof(uint64_t);
}

/* Reads the trailer and cuts it off the end of @body. */
static void take_trailer(struct pebs_cursor *body, const struct perf_event_attr *attr,
			 struct pebs_sample_id *id)
{
	size_t size = pebs_trailer_size(attr);
	struct pebs_cursor in;

	if (size > body->left)
		body->overrun = true;
	if (!size || body->overrun)
		return;
	body->left -= size;
	in = pebs_cursor_on(body->at + body->left, size);

	id->fields = attr->sample_type & TRAILER_FIELDS;
	if (id->fields & PERF_SAMPLE_TID) {
		id->pid = pebs_take_u32(&in);
		id->tid = pebs_take_u32(&in);
	}
	if (id->fields & PERF_SAMPLE_TIME)
		id->time = pebs_take_u64(&in);
	if (id->fields & PERF_SAMPLE_ID)
		id->id = pebs_take_u64(&in);
	if (id->fields & PERF_SAMPLE_STREAM_ID)
		id->stream_id = pebs_take_u64(&in);
	if (id->fields & PERF_SAMPLE_CPU)
		id->cpu = (uint32_t)pebs_take_u64(&in);
	if (id->fields & PERF_SAMPLE_IDENTIFIER)
		id->id = pebs_take_u64(&in);
}

struct pebs_cursor pebs_side_split(const struct perf_event_attr *attr,
				   const struct perf_event_header *record,
				   struct pebs_sample_id *id)
{
	struct pebs_cursor body = pebs_cursor_in(record);

	*id = (struct pebs_sample_id){ 0 };
	take_trailer(&body, attr, id);
	return body;
}

static void take_task(struct pebs_cursor *in, struct pebs_side *side)
{
	side->pid = pebs_take_u32(in);
	side->tid = pebs_take_u32(in);
}

static void take_comm(struct pebs_cursor *in, struct pebs_side *side)
{
	take_task(in, side);
	side->name = pebs_take_string(in, in->left);
}

static void take_file_identity(struct pebs_cursor *in, struct pebs_side *side)
{
	if (side->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = (uint8_t)pebs_take_u32(in);

		side->mmap.build_id_size = MIN(size, PEBS_BUILD_ID_SIZE);
		side->mmap.build_id = pebs_take(in, PEBS_BUILD_ID_SIZE, 1);
		return;
	}
	side->mmap.major = pebs_take_u32(in);
	side->mmap.minor = pebs_take_u32(in);
	side->mmap.inode = pebs_take_u64(in);
	side->mmap.generation = pebs_take_u64(in);
}

static void take_mmap(struct pebs_cursor *in, struct pebs_side *side)
{
	take_task(in, side);
	side->mmap.start = pebs_take_u64(in);
	side->mmap.length = pebs_take_u64(in);
	side->mmap.offset = pebs_take_u64(in);
	if (side->type == PERF_RECORD_MMAP2) {
		take_file_identity(in, side);
		side->mmap.prot = pebs_take_u32(in);
		side->mmap.flags = pebs_take_u32(in);
	} else {
		side->mmap.prot = PROT_READ;
		if (!(side->misc & PERF_RECORD_MISC_MMAP_DATA))
			side->mmap.prot |= PROT_EXEC;
	}
	side->name = pebs_take_string(in, in->left);
}

static void take_fork(struct pebs_cursor *in, struct pebs_side *side)
{
	side->pid = pebs_take_u32(in);
	side->task.ppid = pebs_take_u32(in);
	side->tid = pebs_take_u32(in);
	side->task.ptid = pebs_take_u32(in);
	side->task.time = pebs_take_u64(in);
}

static void take_lost(struct pebs_cursor *in, struct pebs_side *side)
{
	if (side->type == PERF_RECORD_LOST)
		side->lost.id = pebs_take_u64(in);
	side->lost.count = pebs_take_u64(in);
}

static void take_throttle(struct pebs_cursor *in, struct pebs_side *side)
{
	side->throttle.time = pebs_take_u64(in);
	side->throttle.id = pebs_take_u64(in);
	side->throttle.stream_id = pebs_take_u64(in);
}

static void take_read(struct pebs_cursor *in, struct pebs_side *side)
{
	take_task(in, side);
	side->read.words = in->left / sizeof(uint64_t);
	side->read.values = pebs_take(in, side->read.words, sizeof(uint64_t));
}

static void take_aux(struct pebs_cursor *in, struct pebs_side *side)
{
	side->aux.offset = pebs_take_u64(in);
	side->aux.size = pebs_take_u64(in);
	side->aux.flags = pebs_take_u64(in);
}

static void take_namespaces(struct pebs_cursor *in, struct pebs_side *side)
{
	take_task(in, side);
	side->namespaces.count = pebs_take_u64(in);
	side->namespaces.links =
		pebs_take(in, side->namespaces.count, sizeof(struct perf_ns_link_info));
}

static void take_ksymbol(struct pebs_cursor *in, struct pebs_side *side)
{
	side->ksymbol.address = pebs_take_u64(in);
	side->ksymbol.length = pebs_take_u32(in);
	side->ksymbol.type = pebs_take_u16(in);
	side->ksymbol.flags = pebs_take_u16(in);
	side->name = pebs_take_string(in, in->left);
}

static void take_bpf(struct pebs_cursor *in, struct pebs_side *side)
{
	side->bpf.type = pebs_take_u16(in);
	side->bpf.flags = pebs_take_u16(in);
	side->bpf.id = pebs_take_u32(in);
	side->bpf.tag = pebs_take(in, BPF_TAG_BYTES, 1);
}

static void take_cgroup(struct pebs_cursor *in, struct pebs_side *side)
{
	side->cgroup_id = pebs_take_u64(in);
	side->name = pebs_take_string(in, in->left);
}

static void take_text_poke(struct pebs_cursor *in, struct pebs_side *side)
{
	side->text_poke.address = pebs_take_u64(in);
	side->text_poke.old_size = pebs_take_u16(in);
	side->text_poke.new_size = pebs_take_u16(in);
	side->text_poke.old_bytes = pebs_take(in, side->text_poke.old_size, 1);
	side->text_poke.new_bytes = pebs_take(in, side->text_poke.new_size, 1);
}

static void take_hardware_id(struct pebs_cursor *in, struct pebs_side *side)
{
	side->hardware_id = pebs_take_u64(in);
}

/* PERF_RECORD_SWITCH has no body. */
static void (*const take_body[PEBS_LAST_SIDE_TYPE + 1])(struct pebs_cursor *,
							struct pebs_side *) = {
	[PERF_RECORD_MMAP] = take_mmap,
	[PERF_RECORD_LOST] = take_lost,
	[PERF_RECORD_COMM] = take_comm,
	[PERF_RECORD_EXIT] = take_fork,
	[PERF_RECORD_THROTTLE] = take_throttle,
	[PERF_RECORD_UNTHROTTLE] = take_throttle,
	[PERF_RECORD_FORK] = take_fork,
	[PERF_RECORD_READ] = take_read,
	[PERF_RECORD_MMAP2] = take_mmap,
	[PERF_RECORD_AUX] = take_aux,
	[PERF_RECORD_ITRACE_START] = take_task,
	[PERF_RECORD_LOST_SAMPLES] = take_lost,
	[PERF_RECORD_SWITCH_CPU_WIDE] = take_task,
	[PERF_RECORD_NAMESPACES] = take_namespaces,
	[PERF_RECORD_KSYMBOL] = take_ksymbol,
	[PERF_RECORD_BPF_EVENT] = take_bpf,
	[PERF_RECORD_CGROUP] = take_cgroup,
	[PERF_RECORD_TEXT_POKE] = take_text_poke,
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = take_hardware_id,
};

int pebs_side_decode(const struct perf_event_attr *attr, const struct perf_event_header *record,
		     struct pebs_side *side)
{
	struct pebs_cursor in = pebs_cursor_in(record);

	memset(side, 0, sizeof(*side));
	side->size = sizeof(*side);
	side->type = record->type;
	side->misc = record->misc;
	if (!side->type || side->type > PEBS_LAST_SIDE_TYPE || side->type == PERF_RECORD_SAMPLE)
		return 0;

	take_trailer(&in, attr, &side->sample_id);
	side->pid = side->sample_id.pid;
	side->tid = side->sample_id.tid;
	if (take_body[side->type])
		take_body[side->type](&in, side);
	if (in.overrun)
		return pebs_fail(-EBADMSG,
				 "a record of type %u and %u bytes is too short for its fields",
				 record->type, record->size);
	return 0;
}

int pebs_side_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
		    struct pebs_side *side)
{
	struct pebs_side ours;
	int err = pebs_side_decode(attr, record, &ours);

	return err ?: pebs_copy_out(side, &ours, sizeof(ours));
}
