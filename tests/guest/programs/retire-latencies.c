// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Prints the retire latency of each sample of a recording, which no tool shows.
 *
 * usage: retire-latencies FILE
 */
#include <err.h>
#include <pebs.h>

int main(int argc, char **argv)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_stream *stream = NULL;
	int result;

	if (argc != 2)
		errx(2, "usage: retire-latencies FILE");
	result = pebs_file_open(&stream, argv[1], NULL);
	while (result >= 0 && (result = pebs_stream_next(stream, &sample)) > 0)
		printf("%u\n", sample.weight3);
	if (result)
		errx(1, "%s", pebs_error());
	pebs_stream_close(stream);
	return 0;
}
