/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The inside of a stream: what a producer fills in, and what consumers look up. */
#ifndef PEBS_RECORD_STREAM_H
#define PEBS_RECORD_STREAM_H

#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"
#include "record/build.h"
#include "record/sample.h"
#include "record/side.h"

/* Limits on what a file can make us hold. */
#define PEBS_STREAM_MAX_EVENTS	  4096
#define PEBS_STREAM_MAX_IDS	  (1 << 22)
#define PEBS_STREAM_MAX_FACTS	  4096
#define PEBS_STREAM_MAX_BUILD_IDS (1 << 18)
#define PEBS_STREAM_MAX_TEXT	  4096 /* longer names and facts are cut */

/* The header sections that perf 6.1 knows. */
#define PEBS_STREAM_FEATURES 32

struct pebs_stream_ops {
	/* As pebs_stream_read(). It is not called again after it has returned 0. */
	int (*read)(struct pebs_stream *stream, const void **records, size_t *bytes);
	/* Optional; as pebs_stream_progress(). */
	double (*progress)(const struct pebs_stream *stream);
	/* Frees the producer, in which the stream is embedded. */
	void (*close)(struct pebs_stream *stream);
};

/* Stays at its address for as long as the stream lives. */
struct pebs_stream_event {
	struct perf_event_attr attr;
	struct pebs_layout layout;
	unsigned int index;
	char *name;
	PEBS_ARRAY(uint64_t) ids;
};

struct pebs_fact {
	char *key, *value;
};

/* The build id of a file that the stream's maps name. */
struct pebs_build_id {
	const char *path;
	uint16_t misc; /* PERF_RECORD_MISC_KERNEL or _USER */
	uint8_t size;
	uint8_t id[PEBS_BUILD_ID_SIZE];
};

struct pebs_file_id {
	dev_t device;
	ino_t inode;
};

struct pebs_id_slot {
	uint64_t id;
	const struct pebs_stream_event *event; /* NULL: the slot is free */
};

/* A producer embeds one that is zeroed but for @ops. */
struct pebs_stream {
	const struct pebs_stream_ops *ops;
	PEBS_ARRAY(struct pebs_stream_event *) events;
	uint64_t event_changes; /* counts the new events, names and ids */
	PEBS_ARRAY(struct pebs_fact) facts;
	PEBS_ARRAY(struct pebs_build_id *) build_ids;
	struct pebs_hash build_id_by_path;
	/* A recording's header sections, by number, kept for a writer to pass on. */
	struct pebs_batch features[PEBS_STREAM_FEATURES];
	/* The files that are being read, which no writer may touch. */
	PEBS_ARRAY(struct pebs_file_id) inputs;
	/* No record is older than one before it, so a consumer need not wait for rounds. */
	bool ordered;
	/* The recording is of a kind that cannot say where the kernel lay. */
	bool lacks_kernel_map;
	/* The recording has a hardware trace, which streams do not carry. */
	bool skipped_trace;
	/* A recording was cut, damaged or never finished, so more may be lost than it tells. */
	bool incomplete;

	/* An open-addressed table from id to event, never more than half full. */
	struct pebs_id_slot *slots;
	size_t nr_slots, nr_ids;

	/* The last batch, if it is known to have only samples and notices of losses and pauses. */
	const void *plain_batch;
	bool ended;
	/* Where pebs_stream_next() stands. */
	const char *next, *batch_end;
	size_t next_in_run;
};

/* Returns the new event's index. With a NULL @name, it gets the name that perf would give it. */
int pebs_stream_add_event(struct pebs_stream *stream, const struct perf_event_attr *attr,
			  const char *name);
int pebs_stream_name_event(struct pebs_stream *stream, unsigned int event, const char *name);

/* Describes the one event of a file that has only IPs, and @fields. */
int pebs_stream_add_unknown_event(struct pebs_stream *stream, uint64_t fields);

/* Where there are several events, every record needs one of their ids, in the same place. */
int pebs_stream_add_id(struct pebs_stream *stream, unsigned int event, uint64_t id);

/* Adds or replaces a fact. A key has no '='. */
__attribute__((format(printf, 3, 4))) int
pebs_stream_set_fact(struct pebs_stream *stream, const char *key, const char *format, ...);

/*
 * Notes the build id of a file whose maps do not carry one, such as "[kernel.kallsyms]". A path
 * keeps its first.
 */
int pebs_stream_add_build_id(struct pebs_stream *stream, const char *path, uint16_t misc,
			     const uint8_t *id, size_t size);

/* The build id noted for @path, or NULL. */
const struct pebs_build_id *pebs_stream_build_id(const struct pebs_stream *stream,
						 const char *path);

static inline bool pebs_build_id_equal(const struct pebs_build_id *a, const struct pebs_build_id *b)
{
	return !memcmp(a->id, b->id, sizeof(a->id));
}

/* The path of a map's build id. The kernel's map is named after the symbol that it starts at. */
static inline const char *pebs_listed_path(const char *map_name)
{
	return strncmp(map_name, PEBS_KERNEL_NAME, strlen(PEBS_KERNEL_NAME)) ? map_name :
									       PEBS_KERNEL_NAME;
}

/* Notes that @stream reads the files that @source does. */
int pebs_stream_add_inputs(struct pebs_stream *stream, const struct pebs_stream *source);

/* Drops the events, facts, build ids and features. */
void pebs_stream_forget(struct pebs_stream *stream);

/* The slot that holds @id, or the free one where it belongs. The table must not be empty. */
static inline struct pebs_id_slot *pebs_stream_slot(const struct pebs_stream *stream, uint64_t id)
{
	size_t at = (id * 0x9e3779b97f4a7c15ULL) >> 40;

	for (;; at++) {
		struct pebs_id_slot *slot = &stream->slots[at & (stream->nr_slots - 1)];

		if (!slot->event || slot->id == id)
			return slot;
	}
}

static inline const struct pebs_stream_event *pebs_stream_find_id(const struct pebs_stream *stream,
								  uint64_t id)
{
	return stream->nr_ids ? pebs_stream_slot(stream, id)->event : NULL;
}

/*
 * The event of a PERF_RECORD_SAMPLE, or NULL if its id is unknown. A stream has an event before
 * it has a record, and a file's reader gives no sample for which this fails.
 */
static inline const struct pebs_stream_event *
pebs_stream_event_of(const struct pebs_stream *stream, const struct perf_event_header *sample)
{
	const struct pebs_stream_event *first = stream->events.at[0];
	uint64_t id;

	if (stream->events.count == 1)
		return first;
	if (unlikely(first->layout.id >= sample->size))
		return NULL;
	id = pebs_sample_word(sample, first->layout.id);
	return id ? pebs_stream_find_id(stream, id) : first;
}

/* pebs_sample_peek() for a sample of any of the stream's events, which also sets its @event. */
static inline int pebs_stream_peek(const struct pebs_stream *stream,
				   const struct perf_event_header *record,
				   struct pebs_sample *sample)
{
	const struct pebs_stream_event *event = pebs_stream_event_of(stream, record);
	int err;

	if (unlikely(!event))
		return pebs_fail(-EBADMSG, "a sample belongs to no known event");
	err = pebs_sample_peek(&event->layout, record, sample);
	sample->event = event->index;
	return err;
}

/* The event of any other record. Those that a tool made up have no id, and belong to the first. */
const struct pebs_stream_event *pebs_stream_side_event(const struct pebs_stream *stream,
						       const struct perf_event_header *record);

/* The time in a trailer; 0 if there is none. */
static inline uint64_t pebs_stream_side_time(const struct pebs_stream *stream,
					     const struct perf_event_header *record)
{
	const struct pebs_layout *layout = &pebs_stream_side_event(stream, record)->layout;
	size_t skip = layout->task ? sizeof(uint64_t) : 0;

	if (record->type >= PEBS_RECORD_TOOL_START || !layout->time || !layout->trailer_size ||
	    layout->trailer_size >= record->size)
		return 0;
	return pebs_sample_word(record, record->size - layout->trailer_size + skip);
}

#endif
