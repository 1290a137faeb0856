// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Keeps the records of tasks and maps for as long as they hold. Reading /proc at the start of each
 * file would be simpler, but that knows nothing of a task that has ended since its last sample.
 */
#include <search.h>
#include <stdlib.h>

#include "file/prologue.h"

#define COMM_SIZE      16
#define MIN_PRUNE_SIZE 64

/* A process shares those of its maps with its children. */
struct pebs_prologue_record {
	unsigned int users;
	uint64_t sequence;
	struct pebs_side side;
	uint64_t words[]; /* the record, into which @side points */
};

struct thread {
	uint32_t tid;
	char comm[COMM_SIZE];
};

struct process {
	uint32_t pid;
	PEBS_ARRAY(struct thread) threads;
	struct pebs_prologue_maps maps;
};

struct span {
	uint64_t start, end;
};

static int hold(struct pebs_prologue_records *records, struct pebs_prologue_record *record)
{
	if (pebs_array_reserve(records, records->count + 1))
		return -ENOMEM;
	records->at[records->count++] = record;
	record->users++;
	return 0;
}

static void release(struct pebs_prologue_record *record)
{
	if (!--record->users)
		free(record);
}

static void release_all(struct pebs_prologue_records *records)
{
	for (size_t i = 0; i < records->count; i++)
		release(records->at[i]);
	free(records->at);
	memset(records, 0, sizeof(*records));
}

static struct span span_of(const struct pebs_side *side)
{
	if (side->type == PERF_RECORD_KSYMBOL)
		return (struct span){ side->ksymbol.address,
				      side->ksymbol.address + side->ksymbol.length };
	return (struct span){ side->mmap.start, side->mmap.start + side->mmap.length };
}

/* Spans that overlap or touch are equal. */
static int compare_spans(const void *a, const void *b)
{
	const struct span *first = a, *second = b;

	return (first->start > second->end) - (first->end < second->start);
}

/* Adds @span to a tree of spans that lie apart. Returns whether it was all in there already. */
static bool cover(void **tree, struct span *span)
{
	for (struct span **node; (node = tfind(span, tree, compare_spans));) {
		const struct span *other = *node;

		if (other->start <= span->start && other->end >= span->end)
			return true;
		*span = (struct span){ MIN(span->start, other->start), MAX(span->end, other->end) };
		tdelete(other, tree, compare_spans);
	}
	/* Without memory for the node, we merely keep more. */
	tsearch(span, tree, compare_spans);
	return false;
}

static void leave_alone(void *span)
{
	(void)span;
}

static bool is_withdrawal(const struct pebs_side *side)
{
	return side->type == PERF_RECORD_KSYMBOL &&
	       (side->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
}

/* No record tells of munmap(), so a map goes only once later ones cover it. */
static int prune(struct pebs_prologue_maps *maps)
{
	struct pebs_prologue_records *list = &maps->list;
	struct span *spans = calloc(list->count + 1, sizeof(*spans));
	void *tree = NULL;
	size_t kept = 0;

	if (!spans)
		return pebs_no_memory();
	for (size_t i = list->count; i-- > 0;) {
		spans[i] = span_of(&list->at[i]->side);
		if (cover(&tree, &spans[i]) || is_withdrawal(&list->at[i]->side)) {
			release(list->at[i]);
			list->at[i] = NULL;
		}
	}
	for (size_t i = 0; i < list->count; i++)
		if (list->at[i])
			list->at[kept++] = list->at[i];
	maps->pruned_count = list->count = kept;
	tdestroy(tree, leave_alone);
	free(spans);
	return 0;
}

static int add_map(struct pebs_prologue_maps *maps, struct pebs_prologue_record *record)
{
	int err = hold(&maps->list, record);

	return err || maps->list.count < 2 * maps->pruned_count + MIN_PRUNE_SIZE ? err :
										   prune(maps);
}

static struct process *find_process(const struct pebs_prologue *prologue, uint32_t pid)
{
	return pebs_hash_find(&prologue->processes, pebs_hash_number(pid), NULL, NULL);
}

static struct thread *find_thread(const struct process *process, uint32_t tid)
{
	for (size_t i = process ? process->threads.count : 0; i-- > 0;)
		if (process->threads.at[i].tid == tid)
			return &process->threads.at[i];
	return NULL;
}

static void free_process(void *item)
{
	struct process *process = item;

	release_all(&process->maps.list);
	free(process->threads.at);
	free(process);
}

static void forget_process(struct pebs_prologue *prologue, uint32_t pid)
{
	struct process *process = find_process(prologue, pid);

	if (!process)
		return;
	pebs_hash_remove(&prologue->processes, pebs_hash_number(pid), process);
	free_process(process);
}

/* The process of @side's task, which is added if it is new, as is the thread. NULL: no memory. */
static struct process *get_task(struct pebs_prologue *prologue, const struct pebs_side *side,
				struct thread **thread)
{
	struct process *process = find_process(prologue, side->pid);

	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process ||
		    pebs_hash_add(&prologue->processes, pebs_hash_number(side->pid), process)) {
			free(process);
			return NULL;
		}
		process->pid = side->pid;
	}
	*thread = find_thread(process, side->tid) ?: pebs_array_add(&process->threads);
	if (!*thread)
		return NULL;
	(*thread)->tid = side->tid;
	return process;
}

static int apply_fork(struct pebs_prologue *prologue, const struct pebs_side *side)
{
	const struct process *parent = find_process(prologue, side->task.ppid);
	const struct thread *forker;
	struct process *process;
	struct thread *thread;
	int err = 0;

	if (side->pid != side->task.ppid)
		forget_process(prologue, side->pid);
	process = get_task(prologue, side, &thread);
	if (!process)
		return pebs_no_memory();
	forker = find_thread(parent, side->task.ptid);
	if (forker)
		memmove(thread->comm, forker->comm, COMM_SIZE);
	if (!parent || parent == process)
		return 0;
	process->maps.pruned_count = parent->maps.pruned_count;
	for (size_t i = 0; i < parent->maps.list.count && !err; i++)
		err = hold(&process->maps.list, parent->maps.list.at[i]);
	return err;
}

static int apply_exit(struct pebs_prologue *prologue, const struct pebs_side *side)
{
	struct process *process = find_process(prologue, side->pid);
	struct thread *thread = find_thread(process, side->tid);

	if (!thread)
		return 0;
	*thread = process->threads.at[--process->threads.count];
	if (!process->threads.count)
		forget_process(prologue, side->pid);
	return 0;
}

static int apply(struct pebs_prologue *prologue, struct pebs_prologue_record *record)
{
	const struct pebs_side *side = &record->side;
	bool is_comm = side->type == PERF_RECORD_COMM;
	struct process *process;
	struct thread *thread;

	if (side->type == PERF_RECORD_FORK)
		return apply_fork(prologue, side);
	if (side->type == PERF_RECORD_EXIT)
		return apply_exit(prologue, side);
	if (side->type == PERF_RECORD_KSYMBOL ||
	    (!is_comm && (side->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL))
		return add_map(&prologue->kernel, record);
	if (is_comm && (side->misc & PERF_RECORD_MISC_COMM_EXEC))
		forget_process(prologue, side->pid);
	process = get_task(prologue, side, &thread);
	if (!process)
		return pebs_no_memory();
	if (!is_comm)
		return add_map(&process->maps, record);
	snprintf(thread->comm, COMM_SIZE, "%s", side->name);
	return 0;
}

static int compare_records(const void *a, const void *b)
{
	const struct pebs_prologue_record *first = *(struct pebs_prologue_record *const *)a;
	const struct pebs_prologue_record *second = *(struct pebs_prologue_record *const *)b;

	return pebs_compare_numbers(first->side.sample_id.time, second->side.sample_id.time) ?:
		       pebs_compare_numbers(first->sequence, second->sequence);
}

static int end_round(struct pebs_prologue *prologue)
{
	struct pebs_prologue_records *recent = &prologue->recent;
	size_t kept = 0;
	int err = 0;

	if (recent->count)
		qsort(recent->at, recent->count, sizeof(*recent->at), compare_records);
	for (size_t i = 0; i < recent->count; i++) {
		struct pebs_prologue_record *record = recent->at[i];

		if (record->side.sample_id.time > prologue->newest_of_last_round) {
			recent->at[kept++] = record;
			continue;
		}
		err = err ?: apply(prologue, record);
		release(record);
	}
	recent->count = kept;
	prologue->newest_of_last_round = prologue->newest;
	return err;
}

static int add_recent(struct pebs_prologue *prologue, const struct perf_event_header *header)
{
	struct pebs_prologue_record *record = malloc(sizeof(*record) + header->size);
	int err;

	if (!record)
		return pebs_no_memory();
	*record = (struct pebs_prologue_record){
		.sequence = prologue->sequence++,
		.side.size = sizeof(record->side),
	};
	memcpy(record->words, header, header->size);
	err = pebs_stream_side(prologue->stream, (const void *)record->words, &record->side);
	prologue->newest = MAX(prologue->newest, record->side.sample_id.time);
	err = err ?: hold(&prologue->recent, record);
	if (err)
		free(record);
	return err;
}

int pebs_prologue_see(struct pebs_prologue *prologue, const void *records, size_t bytes)
{
	pebs_for_each_record(record, records, bytes) {
		int err = 0;

		if (pebs_changes_names(record->type))
			err = add_recent(prologue, record);
		else if (record->type == PEBS_RECORD_FINISHED_ROUND)
			err = end_round(prologue);
		if (err)
			return err;
	}
	return 0;
}

/* What held before the file's start is dated 0, as is what held before the capture's. */
static int put_undated(const struct pebs_prologue *prologue, struct pebs_batch *out,
		       struct pebs_side side)
{
	const struct pebs_stream_event *event = prologue->stream->events.at[0];

	side.sample_id = (struct pebs_sample_id){
		.pid = side.pid,
		.tid = side.tid,
		.id = event->ids.count ? event->ids.at[0] : 0,
	};
	return pebs_build_side(out, &event->attr, &side);
}

static int put_maps(const struct pebs_prologue *prologue, struct pebs_batch *out,
		    struct pebs_prologue_maps *maps, uint32_t pid, uint32_t tid)
{
	int err = prune(maps);

	for (size_t i = 0; i < maps->list.count && !err; i++) {
		struct pebs_side side = maps->list.at[i]->side;

		side.pid = pid;
		side.tid = tid;
		err = put_undated(prologue, out, side);
	}
	return err;
}

static int put_process(const struct pebs_prologue *prologue, struct pebs_batch *out,
		       struct process *process)
{
	struct pebs_side side = { .type = PERF_RECORD_COMM, .pid = process->pid };
	int err = 0;

	for (size_t i = 0; i < process->threads.count && !err; i++) {
		side.tid = process->threads.at[i].tid;
		side.name = process->threads.at[i].comm;
		if (*side.name)
			err = put_undated(prologue, out, side);
	}
	return err ?: put_maps(prologue, out, &process->maps, side.pid, side.tid);
}

int pebs_prologue_put(struct pebs_prologue *prologue, struct pebs_batch *out)
{
	int err = put_maps(prologue, out, &prologue->kernel, UINT32_MAX, 0);

	for (size_t i = 0; i < prologue->processes.size && !err; i++)
		if (prologue->processes.slots[i].item)
			err = put_process(prologue, out, prologue->processes.slots[i].item);
	for (size_t i = 0; i < prologue->recent.count; i++) {
		const struct perf_event_header *record =
			(const void *)prologue->recent.at[i]->words;

		pebs_put(out, record, record->size);
	}
	return err ?: out->err;
}

void pebs_prologue_free(struct pebs_prologue *prologue)
{
	pebs_hash_clear(&prologue->processes, free_process);
	release_all(&prologue->kernel.list);
	release_all(&prologue->recent);
}
