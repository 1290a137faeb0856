// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a file of bare IPs as runs, which get their task and time from FILE.meta. */
#include <inttypes.h>

#include "base/error.h"
#include "file/reader.h"

#define IP_SIZE	   sizeof(uint64_t)
#define BATCH_SIZE (128 << 10)
/* To see a size line at the file's end, or a hole that starts with the last IP wanted. */
#define LOOKAHEAD PEBS_BARE_MAX_SIZE_LINE

_Static_assert(LOOKAHEAD >= (PEBS_BARE_HOLE_WORDS - 1) * IP_SIZE, "a hole could be missed");

/* Gets @wanted bytes of IPs into the window, or all that are left, and returns how many. */
static ssize_t fill(struct pebs_file *file, size_t wanted)
{
	const struct pebs_window *window = &file->input.window;
	int err = pebs_input_fill(&file->input, wanted + LOOKAHEAD);
	size_t left = window->left;

	if (err)
		return err;
	if (file->input.at_end)
		left -= pebs_bare_size_line_at_end(window->at, left);
	return MIN(wanted, left - left % IP_SIZE);
}

/* The bytes of IPs that fill() can give without waiting for a pipe. */
static size_t at_hand(const struct pebs_file *file)
{
	size_t left = file->input.window.left;

	return left < LOOKAHEAD ? 0 : (left - LOOKAHEAD) / IP_SIZE * IP_SIZE;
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
		.period = file->bare.period,
	};

	pebs_put(&file->batch, &run, sizeof(run));
	pebs_put(&file->batch, file->input.window.at, size);
	pebs_window_consume(&file->input.window, size);
	file->bare.offset += size;
	return file->batch.err;
}

static uint64_t word_at(const struct pebs_window *window, size_t offset)
{
	uint64_t word;

	memcpy(&word, window->at + offset, sizeof(word));
	return word;
}

/* How many of the next @size bytes come before a hole. */
static size_t before_hole(const struct pebs_file *file, size_t size)
{
	const struct pebs_window *window = &file->input.window;

	if (file->bare.in_hole && !word_at(window, 0))
		return 0;
	for (size_t at = 0; at < size; at += IP_SIZE)
		if (unlikely(!word_at(window, at)) &&
		    pebs_bare_is_hole(window->at + at, window->left - at))
			return at;
	return size;
}

static int add_ips(struct pebs_file *file, const struct pebs_sample_id *from, size_t size)
{
	int err = 0;

	for (size_t step; size && !err; size -= step) {
		step = before_hole(file, size);
		file->bare.in_hole = !step;
		if (step) {
			file->bare.strays += file->bare.meta_ended ? step / IP_SIZE : 0;
			err = add_run(file, from, step);
			continue;
		}
		step = IP_SIZE;
		pebs_window_consume(&file->input.window, step);
		file->bare.offset += step;
		file->bare.zeros++;
	}
	return err;
}

/* Deals with a word that is no address. Returns 1, or 0 if the IPs end with it. */
static int pass_odd_word(struct pebs_file *file)
{
	struct pebs_window *window = &file->input.window;
	size_t line = pebs_bare_size_line(window->at, window->left);
	int err;

	if (line) {
		pebs_window_consume(window, line);
		return 1;
	}
	if (pebs_window_starts_with(window, PEBS_PERF_MAGIC)) {
		file->bare.follower = pebs_input_offset(&file->input);
		return 0;
	}
	err = pebs_input_fill(&file->input, PEBS_BARE_IPS_TO_JUDGE * IP_SIZE);
	if (err)
		return err;
	if (!pebs_bare_has_ips(window->at, window->left)) {
		file->bare.damaged_at = pebs_input_offset(&file->input);
		return 0;
	}
	file->bare.judged_until = file->bare.offset + IP_SIZE;
	return 1;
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
	ssize_t sound = file->bare.offset < file->bare.judged_until ? IP_SIZE : 0;

	if (size <= 0)
		return size;
	if (file->bare.has_meta && file->perf.done && file->perf.follower) {
		file->bare.follower = pebs_input_offset(&file->input);
		return 0;
	}
	while (sound < size && pebs_bare_is_address(word_at(&file->input.window, sound)))
		sound += IP_SIZE;
	return sound ? add_ips(file, &from, sound) ?: 1 : pass_odd_word(file);
}

/* IPs that follow the last note keep its period. */
static void take_period(struct pebs_file *file, const struct perf_event_header *record)
{
	const struct perf_event_attr *attr = &pebs_stream_side_event(&file->stream, record)->attr;
	struct pebs_sample_id trailer;
	struct pebs_cursor body = pebs_side_split(attr, record, &trailer);
	uint64_t period;

	pebs_take(&body, offsetof(struct pebs_run_note, period), 1);
	period = pebs_take_u64(&body);
	file->bare.period = MIN(period, UINT32_MAX);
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
	if (file->perf.has_periods)
		take_period(file, record);
	return add_ips(file, &note.sample_id, size);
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
	const struct pebs_bare_reader *bare = &file->bare;
	const struct pebs_input *input = &file->input;
	size_t excess = bare->follower ? 0 : input->window.left;

	excess -= pebs_bare_size_line_at_end(input->window.at, excess);
	file->stream.incomplete |=
		bare->cut || input->broken || excess || bare->strays || bare->zeros;
	if (bare->zeros)
		pebs_warn("%s has a hole: left out %" PRIu64 " bytes of zeros", input->name,
			  bare->zeros * IP_SIZE);
	if (bare->damaged_at)
		pebs_warn("%s holds no addresses from byte %" PRIu64
			  " on; using the samples before that",
			  input->name, bare->damaged_at);
	else if (bare->cut || input->broken)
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

int pebs_bare_reader_open(struct pebs_file *file)
{
	struct pebs_window *window = &file->input.window;
	bool accepted = pebs_bare_reader_accepts(window);
	int err;

	pebs_window_consume(window, pebs_bare_size_line(window->at, window->left));
	err = pebs_meta_open(file);
	if (!err && (accepted || file->bare.has_meta))
		file->read = read_bare;
	if (!file->read || file->bare.has_meta)
		return err;
	/* No sample has a CPU, so the least count will do for perf. */
	return pebs_stream_add_unknown_event(&file->stream, 0) ?:
		       pebs_stream_set_fact(&file->stream, "cpus_possible", "1");
}
