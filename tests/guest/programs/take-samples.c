// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A consumer in the library, for tests/bench/recording: it sums the data addresses of a command's
 * samples, from batches or, with -1, from single samples.
 *
 * usage: take-samples [-1] -e EVENT -c PERIOD -- COMMAND...
 */
#include <inttypes.h>
#include <pebs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The start of a sample of one event. */
struct sample {
	struct perf_event_header header;
	uint64_t ip, task, time, addr;
};

static int take_batches(struct pebs_stream *stream, uint64_t *sum)
{
	uint64_t total = 0;
	const void *records;
	size_t bytes;
	int result;

	while ((result = pebs_stream_read(stream, &records, &bytes)) > 0)
		pebs_for_each_record(record, records, bytes)
			if (record->type == PERF_RECORD_SAMPLE)
				total += ((const struct sample *)record)->addr;
	*sum = total;
	return result;
}

static int take_singly(struct pebs_stream *stream, uint64_t *sum)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	int result;

	while ((result = pebs_stream_next(stream, &sample)) > 0)
		*sum += sample.addr;
	return result;
}

int main(int argc, char **argv)
{
	const char *event = "mem-loads";
	struct pebs_capture_options options = {
		.size = sizeof(options),
		.source = PEBS_SOURCE_DRIVER,
		.events = &event,
		.nr_events = 1,
		.fields = PERF_SAMPLE_ADDR,
	};
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	struct pebs_stream *stream;
	bool singly = false;
	uint64_t sum = 0;

	for (int option; (option = getopt(argc, argv, "+1e:c:")) != -1;) {
		if (option == '1')
			singly = true;
		else if (option == 'e')
			event = optarg;
		else if (option == 'c')
			options.period = strtoul(optarg, NULL, 0);
		else
			return 2;
	}
	options.command = argv + optind;
	if (pebs_capture_open(&stream, &options) ||
	    (singly ? take_singly(stream, &sum) : take_batches(stream, &sum)) ||
	    pebs_capture_stats(stream, &stats)) {
		fprintf(stderr, "take-samples: %s\n", pebs_error());
		return 1;
	}
	fprintf(stderr, "%" PRIu64 " samples, %" PRIu64 " lost, sum %" PRIx64 "\n", stats.samples,
		stats.ring_full, sum);
	pebs_stream_close(stream);
	return 0;
}
