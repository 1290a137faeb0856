/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Streams of perf records, and what is in the records. Part of <pebs.h>. */
#ifndef PEBS_RECORD_H
#define PEBS_RECORD_H

struct pebs_stream;
struct pebs_decoder_options;

/* Registers in the order of their bits in @mask. */
struct pebs_regs {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_*; with NONE, @mask is 0 */
	uint64_t mask;
	const uint64_t *values;
};

/* A sample's fields. Those that @fields lacks are 0. Pointers are into the record. */
struct pebs_sample {
	uint32_t size;
	uint32_t event;	 /* an index for pebs_stream_event_name() */
	uint64_t fields; /* PERF_SAMPLE_* */
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu;
	uint16_t misc;	 /* PERF_RECORD_MISC_* */
	uint64_t period; /* without the field, the event's fixed period, or else 1 */
	uint64_t addr;
	uint64_t weight;   /* of a WEIGHT_STRUCT, its first member */
	uint64_t data_src; /* a union perf_mem_data_src */
	uint16_t weight2, weight3;
	uint64_t id, stream_id;
	uint64_t transaction;
	uint64_t phys_addr;
	uint64_t cgroup;
	uint64_t data_page_size, code_page_size;
	const uint64_t *read; /* as read(2) gives them for attr.read_format */
	uint64_t read_words;
	const uint64_t *callchain;
	uint64_t callchain_depth;
	const void *raw;
	uint64_t raw_size;
	const struct perf_branch_entry *branches;
	uint64_t nr_branches;
	uint64_t branch_hw_index;
	const uint64_t *branch_counters; /* one for each branch, or NULL */
	struct pebs_regs regs_user, regs_intr;
	const void *stack;
	uint64_t stack_size; /* the bytes that were really copied */
	const void *aux;
	uint64_t aux_size;
};

/* Which task, when and where. Those that @fields lacks are 0. */
struct pebs_sample_id {
	uint64_t fields; /* PERF_SAMPLE_* */
	uint32_t pid, tid;
	uint64_t time;
	uint64_t id, stream_id;
	uint32_t cpu;
};

/* Any record but a sample. Strings are terminated, and pointers are into the record. */
struct pebs_side {
	uint32_t size;
	uint32_t type; /* PERF_RECORD_*, which selects the member of the union */
	uint16_t misc;
	uint32_t event;
	struct pebs_sample_id sample_id; /* the trailer of attr.sample_id_all */
	/* The task that the body names, else the trailer's. SWITCH_CPU_WIDE: the other task. */
	uint32_t pid, tid;
	/* MMAP, MMAP2 and CGROUP: the path. COMM and KSYMBOL: the name. Else NULL. */
	const char *name;
	union {
		struct {
			uint64_t start, length, offset;
			uint32_t prot, flags; /* for MMAP, what misc implies */
			uint32_t major, minor;
			uint64_t inode, generation;
			const uint8_t *build_id;
			uint32_t build_id_size;
		} mmap; /* and MMAP2 */
		struct {
			uint32_t ppid, ptid;
			uint64_t time;
		} task; /* FORK, EXIT */
		struct {
			uint64_t id, count;
		} lost; /* and LOST_SAMPLES, which has no id */
		struct {
			uint64_t time, id, stream_id;
		} throttle; /* and UNTHROTTLE */
		struct {
			const uint64_t *values;
			uint64_t words;
		} read;
		struct {
			uint64_t offset, size, flags;
		} aux;
		struct {
			const struct perf_ns_link_info *links;
			uint64_t count;
		} namespaces;
		struct {
			uint64_t address;
			uint32_t length;
			uint16_t type, flags;
		} ksymbol;
		struct {
			uint16_t type, flags;
			uint32_t id;
			const uint8_t *tag; /* 8 bytes */
		} bpf;
		struct {
			uint64_t address;
			uint16_t old_size, new_size;
			const uint8_t *old_bytes, *new_bytes;
		} text_poke;
		uint64_t cgroup_id;
		uint64_t hardware_id; /* AUX_OUTPUT_HW_ID */
	};
};

/* Walks a batch. Its records are whole and 8-byte aligned, and so are their sizes. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @record is declared here */
#define pebs_for_each_record(record, records, bytes)                                               \
	for (const struct perf_event_header *record = (const struct perf_event_header *)(records); \
	     (const char *)record < (const char *)(records) + (bytes);                             \
	     record = (const struct perf_event_header *)((const char *)record + record->size))
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * Decode one record of the event that @attr describes. EBADMSG: it is too short for its fields.
 * A type that this version does not know is no error: only @type and @misc are then set.
 */
int pebs_sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
		      struct pebs_sample *sample);
int pebs_side_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
		    struct pebs_side *side);

/*
 * Gives the next batch of whole records, valid until the next call. Returns 1, 0 at the end, or
 * an error. A live stream waits, but returns at least once a second, if need be with no bytes.
 *
 * Bare samples come as the SIMPLE_PEBS_RECORD_IPS of <simple-pebs.h>, and belong to event 0. Such
 * a run's CPU is UINT32_MAX where it is not known.
 *
 * From a file, each member of a group that was sampled through its leader has samples of its own,
 * and deferred call chains are part of their samples.
 */
int pebs_stream_read(struct pebs_stream *stream, const void **records, size_t *bytes);

/* Decode a record from pebs_stream_read(), whichever event it belongs to. */
int pebs_stream_sample(const struct pebs_stream *stream, const struct perf_event_header *record,
		       struct pebs_sample *sample);
int pebs_stream_side(const struct pebs_stream *stream, const struct perf_event_header *record,
		     struct pebs_side *side);

/*
 * Gives the next sample, bare ones included, in stream order, and passes over other records.
 * Returns 1, 0 at the end, or an error. Use either this or pebs_stream_read() on one stream.
 */
int pebs_stream_next(struct pebs_stream *stream, struct pebs_sample *sample);

/* The events known so far. A pipe may describe more as it goes. NULL: there is no such event. */
unsigned int pebs_stream_events(const struct pebs_stream *stream);
const char *pebs_stream_event_name(const struct pebs_stream *stream, unsigned int event);
const struct perf_event_attr *pebs_stream_event_attr(const struct pebs_stream *stream,
						     unsigned int event);

/*
 * What is known about the capture, as text, or NULL. Recordings keep these. Keys: "source",
 * "command", "hostname", "kernel", "arch", "cpu", "cpus_possible" (above every CPU's number); and
 * once the stream has ended "samples", "lost", "throttles", "interrupts", "duration_ns", and
 * "lost_maps" if records of maps or tasks were lost. The text is valid until the next read.
 */
const char *pebs_stream_fact(const struct pebs_stream *stream, const char *key);

/* Lists the facts: the key of number @index, or NULL past the last. */
const char *pebs_stream_fact_key(const struct pebs_stream *stream, unsigned int index);

/* How far a file has been read, from 0 to 1; negative if its length is unknown. */
double pebs_stream_progress(const struct pebs_stream *stream);

/*
 * Opens a stream for a writer, with the samples of @in that pass the filters of @options, and all
 * of its other records. The samples have no @read. Close it before @in.
 */
int pebs_stream_filter(struct pebs_stream **stream, struct pebs_stream *in,
		       const struct pebs_decoder_options *options);

void pebs_stream_close(struct pebs_stream *stream);

#endif
