// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Writes a perf.data, in its pipe form, of what the lines on standard input tell:
 *
 *	event NAME				events are numbered from 0
 *	program PATH				a new process runs this file, which is no PIE
 *	samples EVENT CPU TIME COUNT PERIOD DATA IP [CALLER]...
 *	lost EVENT CPU TIME COUNT
 *	pause EVENT CPU TIME END
 *
 * Times are in microseconds, and samples follow each other by one. Unless DATA is 0, they are
 * loads of that address from L1, in 5 cycles.
 */
#include <err.h>
#include <pebs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "file/format.h"
#include "record/build.h"

#define PROGRAM_START 0x400000
#define PROGRAM_BYTES 0x1000000
#define MAX_WORDS     64

static const struct perf_event_attr attr = {
	.type = PERF_TYPE_RAW,
	.size = PERF_ATTR_SIZE_VER5,
	.sample_freq = 4000,
	.freq = 1,
	.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
		       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
		       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	.sample_id_all = 1,
};

/* The numbers of a line. */
enum {
	EVENT,
	CPU,
	TIME,
	COUNT,
	END = COUNT,
	PERIOD,
	DATA,
	IP
};

static struct pebs_batch batch;
static uint32_t pid;

static void put_event(const char *name)
{
	static uint64_t id;
	size_t begun = pebs_record_begin(&batch, PEBS_RECORD_ATTR, 0);

	pebs_put(&batch, &attr, attr.size);
	pebs_put_u64(&batch, ++id);
	pebs_record_end(&batch, begun);
	begun = pebs_record_begin(&batch, PEBS_RECORD_EVENT_UPDATE, 0);
	pebs_put_u64(&batch, PEBS_UPDATE_NAME);
	pebs_put_u64(&batch, id);
	pebs_put_string(&batch, name);
	pebs_record_end(&batch, begun);
}

static void put_side(struct pebs_side side, const uint64_t *words, uint64_t time)
{
	side.pid = side.tid = side.sample_id.pid = side.sample_id.tid = pid;
	side.sample_id.id = words[EVENT] + 1;
	side.sample_id.cpu = words[CPU];
	side.sample_id.time = time;
	pebs_build_side(&batch, &attr, &side);
}

static void put_program(const char *path)
{
	static const uint64_t words[MAX_WORDS];
	struct pebs_side map = {
		.type = PERF_RECORD_MMAP2,
		.misc = PERF_RECORD_MISC_USER,
		.name = path,
		.mmap = { PROGRAM_START, PROGRAM_BYTES, 0, PROT_EXEC },
	};
	struct stat status;

	if (stat(path, &status))
		err(1, "%s", path);
	map.mmap.major = major(status.st_dev);
	map.mmap.minor = minor(status.st_dev);
	map.mmap.inode = status.st_ino;
	pid++;
	put_side((struct pebs_side){ .type = PERF_RECORD_COMM, .name = basename(path) }, words, 0);
	put_side(map, words, 0);
}

static void put_sample(const uint64_t *words, size_t count, uint64_t time)
{
	size_t begun = pebs_record_begin(&batch, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

	pebs_put_u64(&batch, words[EVENT] + 1);
	pebs_put_u64(&batch, words[IP]);
	pebs_put_u32(&batch, pid);
	pebs_put_u32(&batch, pid);
	pebs_put_u64(&batch, time);
	pebs_put_u64(&batch, words[DATA]);
	pebs_put_u64(&batch, words[CPU]);
	pebs_put_u64(&batch, words[PERIOD]);
	pebs_put_u64(&batch, 1 + count - IP);
	pebs_put_u64(&batch, PERF_CONTEXT_USER);
	/* A return address lies after the call. */
	for (size_t i = IP; i < count; i++)
		pebs_put_u64(&batch, words[i] + (i > IP));
	pebs_put_u64(&batch, words[DATA] ? 5 : 0);
	pebs_put_u64(&batch, PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1));
	pebs_record_end(&batch, begun);
}

static void put_throttle(uint32_t type, const uint64_t *words, uint64_t time)
{
	put_side((struct pebs_side){ .type = type, .throttle = { time, words[EVENT] + 1 } }, words,
		 time);
}

static void put_line(const char *verb, char *rest)
{
	uint64_t words[MAX_WORDS] = {};
	size_t count = 0;

	if (!strcmp(verb, "event"))
		return put_event(rest);
	if (!strcmp(verb, "program"))
		return put_program(rest);
	while (*rest && count < MAX_WORDS)
		words[count++] = strtoull(rest, &rest, 0);
	if (!strcmp(verb, "samples") && count > IP) {
		for (uint64_t i = 0; i < words[COUNT]; i++)
			put_sample(words, count, 1000 * (words[TIME] + i));
	} else if (!strcmp(verb, "lost")) {
		put_side((struct pebs_side){ .type = PERF_RECORD_LOST,
					     .lost = { words[EVENT] + 1, words[COUNT] } },
			 words, 1000 * words[TIME]);
	} else if (!strcmp(verb, "pause")) {
		put_throttle(PERF_RECORD_THROTTLE, words, 1000 * words[TIME]);
		put_throttle(PERF_RECORD_UNTHROTTLE, words, 1000 * words[END]);
	} else {
		errx(2, "a line that starts with '%s' makes no sense", verb);
	}
}

int main(void)
{
	char verb[16], rest[4096];

	pebs_put(&batch, "PERFILE2", 8);
	pebs_put_u64(&batch, 16);
	while (scanf("%15s %4095[^\n]", verb, rest) == 2) {
		put_line(verb, rest);
		if (batch.err || fwrite(batch.at, 1, batch.size, stdout) != batch.size)
			errx(1, "cannot write the recording");
		batch.size = 0;
	}
	return 0;
}
