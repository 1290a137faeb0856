// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a file of bare IPs as runs, which get their task and time from FILE.meta. */
#include <ctype.h>
#include <inttypes.h>

#include "base/error.h"
#include "file/reader.h"

#define IP_SIZE	       sizeof(uint64_t)
#define BATCH_SIZE     (128 << 10)
#define IPS_TO_JUDGE   512
#define SIZE_LINE_HEAD "size "
#define MAX_SIZE_LINE  (sizeof(SIZE_LINE_HEAD "4294967295\r\n") - 1)

/*
 * The original dumper prints "size N" through stdio and writes its IPs past it, so the line lands
 * before or after them. Returns the length of such a line at @text, or 0.
 */
static size_t size_line(const char *text, size_t room)
{
	size_t head = strlen(SIZE_LINE_HEAD), at = head;

	room = MIN(room, MAX_SIZE_LINE);
	if (room <= head || memcmp(text, SIZE_LINE_HEAD, head) != 0)
		return 0;
	while (at < room && isdigit((unsigned char)text[at]))
		at++;
	if (at == head)
		return 0;
	if (at < room && text[at] == '\r')
		at++;
	return at < room && text[at] == '\n' ? at + 1 : 0;
}

static size_t size_line_at_end(const char *bytes, size_t size)
{
	for (size_t length = MIN(size, MAX_SIZE_LINE); length; length--)
		if (size_line(bytes + size - length, length) == length)
			return length;
	return 0;
}

bool pebs_bare_reader_accepts(const struct pebs_window *start)
{
	size_t skip = size_line(start->at, start->left), size = start->left - skip;
	struct pebs_cursor in = pebs_cursor_on(start->at + skip, size);
	size_t count, addresses = 0;

	count = MIN((size - size_line_at_end(in.at, size)) / IP_SIZE, IPS_TO_JUDGE);
	for (size_t i = 0; i < count; i++) {
		int64_t ip = pebs_take_u64(&in);

		/* Even with five-level paging, an address starts with 0x00 or 0xff. */
		addresses += ip && (ip >> 56 == 0 || ip >> 56 == -1);
	}
	return count && addresses > count * 3 / 4;
}

/* Gets @wanted bytes of IPs into the window, or all that are left, and returns how many. */
static ssize_t fill(struct pebs_file *file, size_t wanted)
{
	const struct pebs_window *window = &file->input.window;
	int err = pebs_input_fill(&file->input, wanted + MAX_SIZE_LINE);
	size_t left = window->left;

	if (err)
		return err;
	if (file->input.at_end)
		left -= size_line_at_end(window->at, left);
	return MIN(wanted, left - left % IP_SIZE);
}

/* The bytes of IPs that fill() can give without waiting for a pipe. */
static size_t at_hand(const struct pebs_file *file)
{
	size_t left = file->input.window.left;

	return left < MAX_SIZE_LINE ? 0 : (left - MAX_SIZE_LINE) / IP_SIZE * IP_SIZE;
}

static int add_run(struct pebs_file *file, const struct pebs_sample_id *from, size_t size)
{
	struct simple_pebs_ips run = {
		.type = SIMPLE_PEBS_RECORD_IPS,
		.size = sizeof(run) + size,
		.pid = from->pid,
		.tid = from->tid,
		.time = from->time,
		.cpu = from->fields & PERF_SAMPLE_CPU ? from->cpu : PEBS_UNKNOWN_CPU,
	};

	pebs_put(&file->batch, &run, sizeof(run));
	pebs_put(&file->batch, file->input.window.at, size);
	pebs_window_consume(&file->input.window, size);
	file->bare.offset += size;
	return file->batch.err;
}

/* Adds IPs that no note tells of. Returns 1, or 0 at their end. */
static int add_unnoted(struct pebs_file *file)
{
	struct pebs_sample_id from = {
		.pid = PEBS_UNKNOWN_TASK,
		.tid = PEBS_UNKNOWN_TASK,
		.time = file->bare.latest,
	};
	ssize_t size = fill(file, MIN(MAX(at_hand(file), IP_SIZE), PEBS_MAX_RUN * IP_SIZE));

	if (size <= 0)
		return size;
	if (file->bare.has_meta)
		file->bare.strays += size / IP_SIZE;
	return add_run(file, &from, size) ?: 1;
}

static int add_noted(struct pebs_file *file, const struct perf_event_header *record)
{
	struct pebs_side note;
	int err = pebs_side_decode(&pebs_stream_side_event(&file->stream, record)->attr, record,
				   &note);
	ssize_t size = err ?: fill(file, MIN(note.aux.size, PEBS_MAX_RUN * IP_SIZE));

	if (size < 0)
		return size;
	if (file->bare.cut)
		return 0;
	if (note.aux.offset != file->bare.offset ||
	    !pebs_meta_matches(&note, file->input.window.at, size)) {
		file->bare.meta_ended = true;
		return 0;
	}
	file->bare.cut = (uint64_t)size < note.aux.size;
	file->bare.latest = MAX(file->bare.latest, note.sample_id.time);
	return size ? add_run(file, &note.sample_id, size) : 0;
}

/* Adds what the next record of FILE.meta stands for. */
static int add_from_meta(struct pebs_file *file)
{
	struct pebs_cursor *pending = &file->bare.meta_batch;
	const struct perf_event_header *record;

	if (!pending->left) {
		const void *records;
		size_t bytes;
		int result = pebs_perf_reader_read(&file->perf, &records, &bytes);

		file->bare.meta_ended = !result;
		if (result <= 0)
			return result;
		*pending = pebs_cursor_on(records, bytes);
	}
	record = (const void *)pending->at;
	pebs_take(pending, record->size, 1);
	if (record->type == PERF_RECORD_AUX)
		return add_noted(file, record);
	if (record->type != PERF_RECORD_SAMPLE)
		pebs_put(&file->batch, record, record->size);
	return file->batch.err;
}

static void warn_at_end(struct pebs_file *file)
{
	const struct pebs_input *input = &file->input;
	size_t excess = input->window.left - size_line_at_end(input->window.at, input->window.left);

	file->stream.incomplete |= file->bare.cut || input->broken || excess || file->bare.strays;
	if (file->bare.cut || input->broken)
		pebs_warn("%s is cut short; using the samples that are whole", input->name);
	else if (excess)
		pebs_warn("%s is cut short: its last %zu bytes are not a whole sample", input->name,
			  excess);
	else if (file->bare.strays)
		pebs_warn("%s does not cover the last %" PRIu64
			  " samples, so their task is unknown",
			  file->bare.meta_input.name, file->bare.strays);
	else if (file->bare.has_meta)
		pebs_perf_reader_warn(&file->perf);
}

static int read_bare(struct pebs_file *file, const void **records, size_t *bytes)
{
	int result = 1;

	file->batch.size = 0;
	while (result > 0 && file->batch.size < BATCH_SIZE) {
		if (file->bare.has_meta && !file->bare.meta_ended)
			result = add_from_meta(file) ?: 1;
		else if (!file->batch.size || at_hand(file))
			result = add_unnoted(file);
		else
			break;
	}
	if (result < 0)
		return result;
	if (!file->batch.size) {
		warn_at_end(file);
		return file->bare.has_meta ? pebs_perf_reader_total(&file->perf) : 0;
	}
	*records = file->batch.at;
	*bytes = file->batch.size;
	return 1;
}

int pebs_bare_reader_open(struct pebs_file *file, const char *path)
{
	struct pebs_window *window = &file->input.window;
	int err;

	pebs_window_consume(window, size_line(window->at, window->left));
	file->read = read_bare;
	err = pebs_meta_open(file, path);
	if (err || file->bare.has_meta)
		return err;
	/* No sample has a CPU, so the least count will do for perf. */
	return pebs_stream_add_unknown_event(&file->stream, 0) ?:
		       pebs_stream_set_fact(&file->stream, "cpus_possible", "1");
}
