// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Encodes records. */
#include "base/array.h"
#include "base/error.h"
#include "base/util.h"
#include "record/build.h"

void pebs_put(struct pebs_batch *batch, const void *bytes, size_t size)
{
	if (!batch->err && batch->size + size > batch->capacity)
		batch->err = pebs_array_reserve(batch, batch->size + size);
	if (batch->err || !size)
		return;
	if (bytes)
		memcpy(batch->at + batch->size, bytes, size);
	else
		memset(batch->at + batch->size, 0, size);
	batch->size += size;
}

void pebs_put_u32(struct pebs_batch *batch, uint32_t value)
{
	pebs_put(batch, &value, sizeof(value));
}

void pebs_put_u64(struct pebs_batch *batch, uint64_t value)
{
	pebs_put(batch, &value, sizeof(value));
}

void pebs_put_string(struct pebs_batch *batch, const char *text)
{
	size_t length = strlen(text);

	pebs_put(batch, text, length);
	pebs_put(batch, NULL, ALIGN_UP(length + 1, sizeof(uint64_t)) - length);
}

size_t pebs_record_begin(struct pebs_batch *batch, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };
	size_t begun = batch->size;

	pebs_put(batch, &header, sizeof(header));
	return begun;
}

int pebs_record_end(struct pebs_batch *batch, size_t begun)
{
	size_t size = ALIGN_UP(batch->size - begun, sizeof(uint64_t));
	uint16_t field = size;

	pebs_put(batch, NULL, begun + size - batch->size);
	if (!batch->err && size > PEBS_MAX_RECORD_SIZE)
		batch->err = pebs_fail(-EMSGSIZE, "a record of %zu bytes is too long", size);
	if (batch->err)
		batch->size = begun;
	else
		memcpy(batch->at + begun + offsetof(struct perf_event_header, size), &field,
		       sizeof(field));
	return batch->err;
}

static void put_pair(struct pebs_batch *batch, uint32_t first, uint32_t second)
{
	pebs_put_u64(batch, first | (uint64_t)second << 32);
}

static void put_trailer(struct pebs_batch *batch, uint64_t fields, const struct pebs_sample_id *id)
{
	if (fields & PERF_SAMPLE_TID)
		put_pair(batch, id->pid, id->tid);
	if (fields & PERF_SAMPLE_TIME)
		pebs_put_u64(batch, id->time);
	if (fields & PERF_SAMPLE_ID)
		pebs_put_u64(batch, id->id);
	if (fields & PERF_SAMPLE_STREAM_ID)
		pebs_put_u64(batch, id->stream_id);
	if (fields & PERF_SAMPLE_CPU)
		pebs_put_u64(batch, id->cpu);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		pebs_put_u64(batch, id->id);
}

static void put_file_identity(struct pebs_batch *batch, const struct pebs_side *side)
{
	size_t id_size = MIN(side->mmap.build_id_size, PEBS_BUILD_ID_SIZE);

	if (id_size) {
		pebs_put_u32(batch, id_size);
		pebs_put(batch, side->mmap.build_id, id_size);
		pebs_put(batch, NULL, PEBS_BUILD_ID_SIZE - id_size);
		return;
	}
	put_pair(batch, side->mmap.major, side->mmap.minor);
	pebs_put_u64(batch, side->mmap.inode);
	pebs_put_u64(batch, side->mmap.generation);
}

static void put_mmap(struct pebs_batch *batch, const struct pebs_side *side)
{
	put_pair(batch, side->pid, side->tid);
	pebs_put_u64(batch, side->mmap.start);
	pebs_put_u64(batch, side->mmap.length);
	pebs_put_u64(batch, side->mmap.offset);
	if (side->type == PERF_RECORD_MMAP2) {
		put_file_identity(batch, side);
		put_pair(batch, side->mmap.prot, side->mmap.flags);
	}
	pebs_put_string(batch, side->name);
}

static void put_text_poke(struct pebs_batch *batch, const struct pebs_side *side)
{
	uint32_t old_size = side->text_poke.old_size, new_size = side->text_poke.new_size;

	pebs_put_u64(batch, side->text_poke.address);
	pebs_put_u32(batch, old_size | new_size << 16);
	pebs_put(batch, side->text_poke.old_bytes, old_size);
	pebs_put(batch, side->text_poke.new_bytes, new_size);
	pebs_put(batch, NULL, -(sizeof(uint32_t) + old_size + new_size) % sizeof(uint64_t));
}

static void put_body(struct pebs_batch *batch, const struct pebs_side *side)
{
	switch (side->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		put_mmap(batch, side);
		break;
	case PERF_RECORD_COMM:
		put_pair(batch, side->pid, side->tid);
		pebs_put_string(batch, side->name);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		put_pair(batch, side->pid, side->task.ppid);
		put_pair(batch, side->tid, side->task.ptid);
		pebs_put_u64(batch, side->task.time);
		break;
	case PERF_RECORD_LOST:
		pebs_put(batch, &side->lost, sizeof(side->lost));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		pebs_put_u64(batch, side->lost.count);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		pebs_put(batch, &side->throttle, sizeof(side->throttle));
		break;
	case PERF_RECORD_AUX:
		pebs_put(batch, &side->aux, sizeof(side->aux));
		break;
	case PERF_RECORD_KSYMBOL:
		pebs_put(batch, &side->ksymbol, sizeof(side->ksymbol));
		pebs_put_string(batch, side->name);
		break;
	case PERF_RECORD_TEXT_POKE:
		put_text_poke(batch, side);
		break;
	default:
		batch->err = pebs_fail(-EINVAL, "cannot build a record of type %u", side->type);
	}
}

int pebs_build_side(struct pebs_batch *batch, const struct perf_event_attr *attr,
		    const struct pebs_side *side)
{
	uint16_t misc = side->misc;
	size_t begun;

	if (side->type == PERF_RECORD_MMAP2) {
		misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
		if (side->mmap.build_id_size)
			misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	}
	begun = pebs_record_begin(batch, side->type, misc);
	put_body(batch, side);
	if (attr->sample_id_all)
		put_trailer(batch, attr->sample_type, &side->sample_id);
	return pebs_record_end(batch, begun);
}

int pebs_build_with_body(struct pebs_batch *batch, const struct perf_event_attr *attr,
			 const struct pebs_side *side, const void *body, size_t size)
{
	size_t begun = pebs_record_begin(batch, side->type, side->misc);

	pebs_put(batch, body, size);
	if (attr->sample_id_all)
		put_trailer(batch, attr->sample_type, &side->sample_id);
	return pebs_record_end(batch, begun);
}

int pebs_build_boundary(struct pebs_batch *batch, bool same_capture)
{
	size_t begun = pebs_record_begin(batch, PEBS_RECORD_BOUNDARY,
					 same_capture ? PEBS_MISC_SAME_CAPTURE : 0);

	pebs_put_u64(batch, PEBS_NOTE_BOUNDARY);
	pebs_put(batch, NULL, PEBS_MIN_NOTE_SIZE - (batch->size - begun));
	return pebs_record_end(batch, begun);
}

int pebs_build_kernel_map(struct pebs_batch *batch, const struct perf_event_attr *attr,
			  uint64_t start, uint64_t length)
{
	struct pebs_side map = {
		.type = PERF_RECORD_MMAP,
		.misc = PERF_RECORD_MISC_KERNEL,
		.pid = UINT32_MAX,
		.name = PEBS_KERNEL_NAME "_text",
		.mmap = { .start = start, .length = length, .offset = start },
	};

	return pebs_build_side(batch, attr, &map);
}

int pebs_build_round(struct pebs_batch *batch)
{
	return pebs_record_end(batch, pebs_record_begin(batch, PEBS_RECORD_FINISHED_ROUND, 0));
}
