// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes samples as the "CPU: HEX_IP" lines of the original dumper. */
#include "base/error.h"
#include "file/sink.h"

#define FLUSH_SIZE (128 << 10)
#define MAX_LINE   sizeof("4294967295: ffffffffffffffff\n")

static int flush_text(struct pebs_sink *sink)
{
	struct pebs_text *text = &sink->text;
	struct pebs_batch lines = { .at = text->at, .size = text->count };

	text->count = 0;
	return pebs_output_drain(&sink->output, &lines);
}

static int put_lines(struct pebs_sink *sink, uint32_t cpu, const __u64 *ips, size_t count)
{
	struct pebs_text *text = &sink->text;

	if (!pebs_text_room(text, count * MAX_LINE))
		return text->err;
	for (size_t i = 0; i < count; i++) {
		pebs_text_decimal(text, cpu == PEBS_UNKNOWN_CPU ? 0 : cpu, 0, 0);
		pebs_text_hex(text, ": ", ips[i]);
		pebs_text_word(text, "\n");
	}
	return text->count < FLUSH_SIZE ? 0 : flush_text(sink);
}

static int put_sample(struct pebs_sink *sink, const struct perf_event_header *record)
{
	struct pebs_sample sample;
	int err = pebs_stream_peek(sink->stream, record, &sample);

	return err ?: put_lines(sink, sample.cpu, &(__u64){ sample.ip }, 1);
}

static int add_text(struct pebs_sink *sink, const void *records, size_t bytes)
{
	pebs_for_each_record(record, records, bytes) {
		const struct simple_pebs_ips *run = (const void *)record;
		int err = 0;

		if (record->type == SIMPLE_PEBS_RECORD_IPS)
			err = put_lines(sink, run->cpu, run->ip, pebs_ips_count(run));
		else if (record->type == PERF_RECORD_SAMPLE)
			err = put_sample(sink, record);
		if (err)
			return err;
	}
	return flush_text(sink);
}

/* Text has neither a header nor a trailer. */
static int write_nothing(struct pebs_sink *sink)
{
	(void)sink;
	return 0;
}

const struct pebs_sink_ops pebs_text_writer_ops = { write_nothing, add_text, write_nothing };
