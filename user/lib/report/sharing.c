// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gathers the uses of each cache line, and judges those that are contended. */
#include <linux/hw_breakpoint.h>
#include <stdlib.h>

#include "base/time.h"
#include "report/keys.h"
#include "report/members.h"
#include "report/needs.h"
#include "report/sharing.h"
#include "symbol/lookup.h"

#define USES (PEBS_KEY_USES_DATA | PEBS_KEY_USES_OBJECT)

#define MAX_USES (1U << 23)
/* A line that changes hands once is handed over, not fought for. */
#define MIN_CLASHES 2
/* Sharing is of both kinds if the lesser has this much of the samples. */
#define MIN_PERCENT 10

struct line {
	struct pebs_shared_line shown;
	size_t capacity; /* of its uses */
	uint64_t store_time;
	uint32_t store_cpu, store_tid;
};

struct pebs_sharing {
	struct pebs_decoder *decoder;
	struct pebs_hash lines;
	size_t nr_uses;
	PEBS_ARRAY(struct pebs_shared_line *) contended;
	struct pebs_sharing_table table;
};

int pebs_sharing_open(struct pebs_sharing **sharing, struct pebs_stream *stream,
		      const struct pebs_decoder_options *options)
{
	*sharing = calloc(1, sizeof(**sharing));
	if (!*sharing)
		return pebs_no_memory();
	return pebs_decoder_open(&(*sharing)->decoder, stream, options);
}

static void free_line(void *item)
{
	free(((struct line *)item)->shown.uses);
	free(item);
}

void pebs_sharing_close(struct pebs_sharing *sharing)
{
	if (!sharing)
		return;
	pebs_decoder_close(sharing->decoder);
	pebs_hash_clear(&sharing->lines, free_line);
	free(sharing->contended.at);
	free(sharing);
}

static bool is_line(const void *item, const void *key)
{
	const struct pebs_shared_line *a = item, *b = key;

	return a->address == b->address && a->pid == b->pid;
}

/* The kernel's memory is the same in every process. */
static struct line *get_line(struct pebs_sharing *sharing, const struct pebs_sample *sample)
{
	struct pebs_shared_line key = { .address = sample->addr & -(uint64_t)PEBS_CACHE_LINE,
					.pid = sample->addr < PEBS_UPPER_HALF ? sample->pid : 0 };
	uint64_t hash = pebs_hash_number(key.address + key.pid);
	struct line *line = pebs_hash_find(&sharing->lines, hash, is_line, &key);

	if (line)
		return line;
	line = calloc(1, sizeof(*line));
	if (!line || pebs_hash_add(&sharing->lines, hash, line)) {
		free(line);
		return NULL;
	}
	line->shown = key;
	return line;
}

static struct pebs_line_use use_of(const struct pebs_sharing *sharing,
				   const struct pebs_named_sample *named, unsigned int width)
{
	unsigned int end = MIN(named->sample->addr % PEBS_CACHE_LINE + width, PEBS_CACHE_LINE);
	const struct pebs_names *names = &named->names;
	struct pebs_line_use use = {
		.offset = named->sample->addr % PEBS_CACHE_LINE,
		.tid = named->sample->tid,
		.object = names->site		  ?:
				  names->variable ?:
						    names->mapping,
		.field = names->field,
		.dso = named->map->dso,
		.code_offset = named->sample->ip + named->map->to_offset,
	};

	if (names->field) {
		struct pebs_spot leaf = pebs_spot_leaf(sharing->decoder->objects.spot);

		/* The words of a lock cannot be moved apart, so it is one field. */
		if (leaf.type->kind != PEBS_TYPE_RECORD || starts_with(leaf.type->name, "pthread_"))
			use.offset -= MIN(use.offset, leaf.offset);
	}
	use.size = width ? end - use.offset : 0;
	return use;
}

static struct pebs_line_use *get_use(struct pebs_sharing *sharing, struct line *line,
				     const struct pebs_line_use *key)
{
	struct pebs_shared_line *shown = &line->shown;

	for (size_t i = 0; i < shown->count; i++)
		if (!memcmp(&shown->uses[i], key, offsetof(struct pebs_line_use, loads)))
			return &shown->uses[i];
	/* Most lines have a single sample. */
	if (!shown->uses || shown->count == line->capacity) {
		void *more = reallocarray(shown->uses, 2 * shown->count + 1, sizeof(*key));

		if (!more)
			return NULL;
		shown->uses = more;
		line->capacity = 2 * shown->count + 1;
	}
	sharing->nr_uses++;
	shown->uses[shown->count] = *key;
	return &shown->uses[shown->count++];
}

static bool is_store(const struct pebs_stream *stream, const struct pebs_sample *sample)
{
	const struct perf_event_attr *attr = &stream->events.at[sample->event]->attr;
	union perf_mem_data_src source = { .val = sample->data_src };

	if (attr->type == PERF_TYPE_BREAKPOINT)
		return attr->bp_type == HW_BREAKPOINT_W;
	return source.mem_op & PERF_MEM_OP_STORE;
}

static void count_store(struct pebs_sharing *sharing, struct line *line,
			const struct pebs_sample *sample)
{
	bool is_elsewhere = !(sample->fields & PERF_SAMPLE_CPU) || sample->cpu != line->store_cpu;

	if (line->store_time && is_elsewhere && sample->tid != line->store_tid &&
	    sample->time - line->store_time <= PEBS_CLASH_MS * NSEC_PER_MSEC)
		line->shown.clashes++;
	line->store_time = sample->time;
	line->store_cpu = sample->cpu;
	line->store_tid = sample->tid;
	sharing->table.stores++;
}

static int count(void *context, const struct pebs_named_sample *named)
{
	const struct pebs_sample *sample = named->sample;
	union perf_mem_data_src source = { .val = sample->data_src };
	struct pebs_sharing *sharing = context;
	struct pebs_decoder *decoder = sharing->decoder;
	struct pebs_line_use key, *use;
	struct line *line;
	int width;

	sharing->table.samples++;
	if (!sample->addr)
		return 0;
	if (sharing->nr_uses == MAX_USES)
		return pebs_fail(-E2BIG,
				 "the samples are of more than %u uses of cache lines: "
				 "choose some with --time or --pid",
				 MAX_USES);
	width = pebs_objects_width(&decoder->objects, &decoder->machine, decoder->task, sample);
	if (width < 0)
		return width;
	key = use_of(sharing, named, width);
	line = get_line(sharing, sample);
	use = line ? get_use(sharing, line, &key) : NULL;
	if (!use)
		return pebs_no_memory();
	if (is_store(decoder->stream, sample)) {
		use->stores++;
		count_store(sharing, line, sample);
		return 0;
	}
	use->loads++;
	if (source.mem_snoop & PERF_MEM_SNOOP_HITM) {
		use->modified_hits++;
		line->shown.modified_hits++;
		sharing->table.modified_hits++;
	}
	return 0;
}

int pebs_sharing_read(struct pebs_sharing *sharing)
{
	int result = pebs_queue_fill(&sharing->decoder->queue);

	return result <= 0						     ? result :
	       pebs_keys_each_sample(sharing->decoder, USES, count, sharing) ?:
									       1;
}

/* Up to two threads, which is enough to tell whether there is one other than a given one. */
struct threads {
	unsigned int count;
	uint32_t first;
};

static void add_thread(struct threads *threads, uint32_t tid)
{
	if (!threads->count)
		*threads = (struct threads){ 1, tid };
	else if (tid != threads->first)
		threads->count = 2;
}

static bool has_other(struct threads threads, uint32_t tid)
{
	return threads.count > 1 || (threads.count && threads.first != tid);
}

/* These take the threads of each byte of a line. */
static void add_use(struct threads *bytes, const struct pebs_line_use *use)
{
	for (int i = 0; i < MAX(use->size, 1); i++)
		add_thread(&bytes[use->offset + i], use->tid);
}

static bool meets_other(const struct threads *bytes, const struct pebs_line_use *use)
{
	for (int i = 0; i < MAX(use->size, 1); i++)
		if (has_other(bytes[use->offset + i], use->tid))
			return true;
	return false;
}

/* Without stores, only threads that keep to their own fields leave no doubt. */
static enum pebs_sharing_kind judge_loads(const struct pebs_shared_line *line)
{
	struct threads all = { 0 }, readers[PEBS_CACHE_LINE] = { 0 };
	bool is_common = false;

	for (const struct pebs_line_use *use = line->uses; use < line->uses + line->count; use++) {
		add_thread(&all, use->tid);
		add_use(readers, use);
		is_common |= meets_other(readers, use);
	}
	if (is_common)
		return PEBS_SHARING_PROBABLY_TRUE;
	return all.count > 1 ? PEBS_SHARING_FALSE : PEBS_SHARING_UNKNOWN;
}

/* A thread shares truly what another writes, and falsely the rest of a line that another writes. */
static enum pebs_sharing_kind judge(const struct pebs_shared_line *line)
{
	const struct pebs_line_use *use, *end = line->uses + line->count;
	struct threads all = { 0 }, writers[PEBS_CACHE_LINE] = { 0 };
	uint64_t truly = 0, falsely = 0;

	for (use = line->uses; use < end; use++)
		if (use->stores) {
			add_thread(&all, use->tid);
			add_use(writers, use);
		}
	for (use = line->uses; use < end; use++)
		if (meets_other(writers, use))
			truly += use->loads + use->stores;
		else if (has_other(all, use->tid))
			falsely += use->loads + use->stores;
	if (!truly && !falsely)
		return judge_loads(line);
	if (100 * MIN(truly, falsely) >= MIN_PERCENT * (truly + falsely))
		return PEBS_SHARING_BOTH;
	return truly > falsely ? PEBS_SHARING_TRUE : PEBS_SHARING_FALSE;
}

/* Uses from one line of source become one. */
static int name_code(struct pebs_dsos *dsos, struct pebs_shared_line *line)
{
	size_t count = line->count;

	line->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct pebs_line_use use = line->uses[i], *same = line->uses;
		struct pebs_symbol symbol;

		if (pebs_lookup_function(dsos, use.dso, use.code_offset, &symbol) ||
		    pebs_lookup_line(dsos, use.dso, use.code_offset, &use.line))
			return -ENOMEM;
		use.symbol = symbol.name ?: use.dso->name;
		while (same < line->uses + line->count &&
		       memcmp(same, &use, offsetof(struct pebs_line_use, dso)) != 0)
			same++;
		if (same == line->uses + line->count) {
			line->uses[line->count++] = use;
			continue;
		}
		same->loads += use.loads;
		same->stores += use.stores;
		same->modified_hits += use.modified_hits;
	}
	return 0;
}

static int compare_uses(const void *a, const void *b)
{
	const struct pebs_line_use *x = a, *y = b;

	return pebs_compare_numbers(x->offset, y->offset)   ?:
		       pebs_compare_numbers(x->tid, y->tid) ?:
		       pebs_compare_numbers(y->loads + y->stores, x->loads + x->stores);
}

static int compare_lines(const void *a, const void *b)
{
	const struct pebs_shared_line *x = *(void *const *)a, *y = *(void *const *)b;

	return pebs_compare_numbers(y->modified_hits, x->modified_hits) ?:
		       pebs_compare_numbers(y->clashes, x->clashes)	?:
		       pebs_compare_numbers(x->address, y->address)	?:
		       pebs_compare_numbers(x->pid, y->pid);
}

int pebs_sharing_finish(struct pebs_sharing *sharing, struct pebs_sharing_table *table)
{
	if (!pebs_needs_are_met(sharing->decoder->stream, PERF_SAMPLE_ADDR))
		return pebs_needs_explain("sharing", PERF_SAMPLE_ADDR);
	*table = sharing->table;
	for (size_t i = 0; i < sharing->lines.size; i++) {
		struct pebs_shared_line *line = sharing->lines.slots[i].item;

		if (!line ||
		    !(table->modified_hits ? line->modified_hits : line->clashes >= MIN_CLASHES))
			continue;
		if (!pebs_array_add(&sharing->contended) ||
		    name_code(&sharing->decoder->machine.dsos, line))
			return -ENOMEM;
		sharing->contended.at[table->count++] = line;
		qsort(line->uses, line->count, sizeof(*line->uses), compare_uses);
		line->kind = judge(line);
		table->clashes += line->clashes;
	}
	if (table->count)
		qsort(sharing->contended.at, table->count, sizeof(*table->lines), compare_lines);
	table->lines = sharing->contended.at;
	table->lost = pebs_decoder_lost(sharing->decoder);
	return 0;
}
