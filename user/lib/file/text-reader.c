// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads the saved "CPU: HEX_IP" lines of our dumper or the original one. */
#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "file/reader.h"

#define BATCH_SIZE	(128 << 10)
#define BYTES_TO_JUDGE	512
#define MAX_DIGITS	16
#define UTF8_MARK	"\xef\xbb\xbf"
#define BYTE_ORDER_MARK 0xfeff
#define MAX_CHARACTER	4 /* bytes */

/*
 * As PowerShell saves a command's output. A bare file may start with the same two bytes, but an
 * address has 0 or 0xffff in its upper 16 bits, and neither is a character of text.
 */
static bool is_utf16(const struct pebs_window *start)
{
	uint64_t first = 0;

	memcpy(&first, start->at, MIN(start->left, sizeof(first)));
	return (uint16_t)first == BYTE_ORDER_MARK && first >> 48 && ~first >> 48;
}

bool pebs_text_reader_accepts(const struct pebs_window *start)
{
	size_t size = MIN(start->left, BYTES_TO_JUDGE);

	/* Every address has one of these two bytes, and UTF-8 text has neither. */
	return is_utf16(start) || (!memchr(start->at, 0, size) && !memchr(start->at, 0xff, size));
}

/* Refills the window of text, which is empty, unless the file has ended. */
static int fill_text(struct pebs_file *file)
{
	struct pebs_window *bytes = &file->input.window, *text = file->text.window;
	char *out = text->buffer;
	size_t room;
	int err;

	if (text == bytes)
		return pebs_input_fill(&file->input, 1);
	err = pebs_input_fill(&file->input, MAX_CHARACTER);
	if (err)
		return err;
	room = pebs_window_compact(text);
	if (iconv(file->text.to_utf8, (char **)&bytes->at, &bytes->left, &out, &room) ==
		    (size_t)-1 &&
	    errno == EILSEQ && out == text->buffer)
		return pebs_fail(-EILSEQ, "line %" PRIu64 " is not valid UTF-16",
				 file->text.line_number);
	text->left = out - text->buffer;
	return 0;
}

/* Returns 1, or 0 at the end. A line ends with LF, CRLF or CR, and each comes out as one LF. */
static int next_byte(struct pebs_file *file, char *c)
{
	struct pebs_window *text = file->text.window;
	bool after_cr;

	do {
		int err = text->left ? 0 : fill_text(file);

		if (err || !text->left)
			return err;
		*c = text->at[0];
		if (!*c)
			return pebs_fail(-EBADMSG,
					 "line %" PRIu64 " has a zero byte: a hole, or binary data",
					 file->text.line_number);
		pebs_window_consume(text, 1);
		after_cr = file->text.after_cr;
		file->text.after_cr = *c == '\r';
	} while (after_cr && *c == '\n');
	if (*c == '\r')
		*c = '\n';
	return 1;
}

/* Returns 1, or 0 at the end. */
static int next_line(struct pebs_file *file)
{
	struct pebs_text_reader *reader = &file->text;
	size_t length = 0;
	char c = 0;
	int result;

	reader->line_number++;
	while ((result = next_byte(file, &c)) > 0 && c != '\n') {
		if (length == PEBS_MAX_TEXT_LINE - 1)
			return pebs_fail(-EBADMSG,
					 "it is not a recording: line %" PRIu64 " is far too long",
					 reader->line_number);
		reader->line[length++] = c;
	}
	reader->line[length] = '\0';
	reader->terminated = result > 0;
	return result ?: length > 0;
}

static const char *skip_blanks(const char *text)
{
	for (;;) {
		if (*text == ' ' || *text == '\t' || *text == '\x1a')
			text++;
		else if (!strncmp(text, "\xc2\xa0", 2)) /* a no-break space, from a web page */
			text += 2;
		else if (!strncmp(text, UTF8_MARK, strlen(UTF8_MARK)))
			text += strlen(UTF8_MARK);
		else
			return text;
	}
}

/* Blank lines, comments, the original's progress lines, and our messages after a "2>&1". */
static bool is_chatter(const char *text)
{
	if (!strncasecmp(text, "size", 4) || !strncasecmp(text, "dump", 4)) {
		const char *number = skip_blanks(text + 4);

		if (!*skip_blanks(number + strspn(number, "0123456789")))
			return true;
	}
	return !*text || *text == '#' || !strncmp(text, "dumper: ", strlen("dumper: ")) ||
	       !strncmp(text, "pebs dumper: ", strlen("pebs dumper: "));
}

/* Returns the number of digits of the address, or 0 if this is no sample. */
static unsigned int parse_sample(const char *text, uint32_t *cpu, uint64_t *ip)
{
	unsigned int digits = 0;

	if (!isdigit((unsigned char)*text))
		return 0;
	for (*cpu = 0; isdigit((unsigned char)*text) && *cpu <= UINT16_MAX; text++)
		*cpu = *cpu * 10 + (*text - '0');
	text = skip_blanks(text);
	if (*text != ':')
		return 0;
	text = skip_blanks(text + 1);
	if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
		text += 2;
	for (*ip = 0; isxdigit((unsigned char)*text); text++, digits++)
		*ip = *ip << 4 | (*text <= '9' ? *text - '0' : (*text | ' ') - 'a' + 10);
	return digits > MAX_DIGITS || *skip_blanks(text) ? 0 : digits;
}

/* Returns 1 with the next sample, or 0 at the end. */
static int next_sample(struct pebs_file *file, uint32_t *cpu, uint64_t *ip)
{
	uint32_t *seen = &file->text.lengths_seen;
	unsigned int digits;
	const char *text;

	do {
		int result = next_line(file);

		if (result <= 0)
			return result;
		text = skip_blanks(file->text.line);
	} while (is_chatter(text));

	digits = parse_sample(text, cpu, ip);
	/* Half an address would get a wrong name, but editors drop final newlines too. */
	if (!file->text.terminated && *seen && !(*seen & BIT(digits))) {
		file->text.cut = true;
		return 0;
	}
	if (!digits)
		return pebs_fail(-EBADMSG, "%sline %" PRIu64 " is not 'CPU: HEX_IP' but '%.40s'",
				 *seen ? "" : "it is not a recording: ", file->text.line_number,
				 text);
	*seen |= BIT(digits);
	file->text.last_cpu = MAX(file->text.last_cpu, *cpu);
	return 1;
}

/* Adds to the run that starts at @last in the batch, or starts another. */
static int add_sample(struct pebs_batch *batch, size_t *last, uint32_t cpu, uint64_t ip)
{
	struct simple_pebs_ips *run = batch->size ? (void *)(batch->at + *last) : NULL;

	if (run && run->cpu == cpu && pebs_ips_count(run) < PEBS_MAX_RUN) {
		run->size += sizeof(ip);
	} else {
		struct simple_pebs_ips new_run = {
			.type = SIMPLE_PEBS_RECORD_IPS,
			.size = sizeof(new_run) + sizeof(ip),
			.pid = PEBS_UNKNOWN_TASK,
			.tid = PEBS_UNKNOWN_TASK,
			.cpu = cpu,
		};

		*last = batch->size;
		pebs_put(batch, &new_run, sizeof(new_run));
	}
	pebs_put_u64(batch, ip);
	return batch->err;
}

static int fill_batch(struct pebs_file *file)
{
	size_t last = 0;

	/* Rather than wait for a pipe, give what there is. */
	while (!file->batch.size || (file->batch.size < BATCH_SIZE && file->text.window->left)) {
		uint32_t cpu = 0;
		uint64_t ip = 0;
		int result = next_sample(file, &cpu, &ip);

		if (result <= 0)
			return result;
		result = add_sample(&file->batch, &last, cpu, ip);
		if (result)
			return result;
	}
	return 0;
}

static int read_text(struct pebs_file *file, const void **records, size_t *bytes)
{
	int err = fill_batch(file);

	if (err)
		return err;
	if (!file->batch.size) {
		file->stream.incomplete = file->text.cut || file->input.broken;
		if (file->stream.incomplete)
			pebs_warn("%s is cut short; using the lines that are whole",
				  file->input.name);
		return pebs_stream_set_fact(&file->stream, "cpus_possible", "%u",
					    file->text.last_cpu + 1);
	}
	*records = file->batch.at;
	*bytes = file->batch.size;
	file->batch.size = 0;
	return 1;
}

static int convert_from_utf16(struct pebs_text_reader *reader)
{
	iconv_t to_utf8 = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)to_utf8 == -1)
		return pebs_fail_errno("cannot convert it from UTF-16");
	reader->to_utf8 = to_utf8;
	reader->window = &reader->converted;
	return pebs_window_init(&reader->converted);
}

int pebs_text_reader_open(struct pebs_file *file)
{
	int err;

	file->read = read_text;
	file->text.window = &file->input.window;
	err = is_utf16(&file->input.window) ? convert_from_utf16(&file->text) : 0;
	/* Any text gets this far, so see that it is ours before anything is said about it. */
	err = err ?: fill_batch(file);
	if (!err && !file->batch.size)
		return pebs_fail(-ENODATA, "it holds no samples");
	return err ?: pebs_stream_add_unknown_event(&file->stream, PERF_SAMPLE_CPU);
}

void pebs_text_reader_close(struct pebs_text_reader *reader)
{
	if (reader->to_utf8)
		iconv_close(reader->to_utf8);
	free(reader->converted.buffer);
}
