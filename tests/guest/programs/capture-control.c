// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Samples itself through the library, and checks one way of controlling a capture. Its work is
 * a known number of EVENT, which is page-faults:u or instructions:u.
 *
 * usage: capture-control perf|direct|shared EVENT CHECK...
 */
#include <errno.h>
#include <inttypes.h>
#include <pebs.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "machine/workloads/split3.h"

#define PAGE_BYTES  4096
#define MILLISECOND 1000000ULL
#define UNIT	    100 /* the samples of one piece of work */
#define PATIENCE_MS 60000

#define expect(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))

struct tally {
	uint64_t samples, events, last_period;
};

static struct pebs_capture_options options;
static struct pebs_stream *stream;
static bool counts_faults;

static void give_up(int line, const char *what)
{
	fprintf(stderr, "capture-control.c:%d: not so: %s (last error: %s)\n", line, what,
		pebs_error());
	exit(1);
}

static uint64_t unit_events(void)
{
	return counts_faults ? UNIT : 1000000;
}

static void work(int units)
{
	size_t bytes = (size_t)units * UNIT * PAGE_BYTES;
	char *area;

	if (!counts_faults) {
		spin(units);
		return;
	}
	area = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	expect(area != MAP_FAILED);
	madvise(area, bytes, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < bytes; at += PAGE_BYTES)
		area[at] = 1;
	munmap(area, bytes);
}

/* Reading and the calls themselves add a little. */
static bool is_near(uint64_t actual, uint64_t expected)
{
	printf("%" PRIu64 " for %" PRIu64 "\n", actual, expected);
	return actual >= expected * 97 / 100 && actual <= expected * 108 / 100;
}

static void open_capture(uint32_t flags)
{
	options.flags |= flags | PEBS_CAPTURE_NONBLOCK | PEBS_CAPTURE_NO_BUDGET;
	expect(!pebs_capture_open(&stream, &options));
}

static struct tally read_all(void)
{
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct tally tally = {};
	int result;

	while ((result = pebs_stream_next(stream, &sample)) > 0) {
		tally.samples++;
		tally.events += tally.last_period = sample.period;
	}
	expect(!result || result == -EAGAIN);
	return tally;
}

static struct tally flush(void)
{
	expect(!pebs_capture_flush(stream));
	return read_all();
}

static bool wait_for_records(int timeout_ms)
{
	return poll(&(struct pollfd){ pebs_capture_fd(stream), POLLIN, 0 }, 1, timeout_ms) > 0;
}

static void sample_work(int units)
{
	expect(!pebs_capture_resume(stream) && !pebs_capture_resume(stream));
	work(units);
	expect(!pebs_capture_pause(stream) && !pebs_capture_pause(stream));
}

static void check_pause(void)
{
	open_capture(PEBS_CAPTURE_PAUSED);
	work(10);
	expect(!flush().samples);
	for (int i = 0; i < 2; i++) {
		sample_work(10);
		work(10);
		expect(is_near(flush().samples, 10 * UNIT));
	}
	pebs_capture_stop(stream);
	expect(wait_for_records(0));
	expect(!read_all().samples);
	expect(!pebs_capture_resume(stream) && !pebs_capture_flush(stream));
}

static void check_flush(void)
{
	open_capture(PEBS_CAPTURE_PAUSED);
	read_all();
	expect(!pebs_capture_resume(stream));
	work(10);
	expect(!pebs_capture_flush(stream) && wait_for_records(PATIENCE_MS));
	expect(read_all().samples >= 10 * UNIT * 97 / 100);
}

static void check_period(void)
{
	uint64_t longer = 4 * options.period;
	struct tally tally;

	options.fields = PERF_SAMPLE_PERIOD;
	open_capture(PEBS_CAPTURE_PAUSED);
	sample_work(10);
	expect(is_near(flush().events, 10 * unit_events()));
	expect(pebs_capture_set_period(stream, 1, longer) == -EINVAL);
	expect(pebs_capture_set_period(stream, 0, 0) == -ERANGE);
	expect(!pebs_capture_set_period(stream, 0, longer));
	sample_work(20);
	tally = flush();
	expect(is_near(tally.events, 20 * unit_events()));
	/* With this field, perf samples each page fault whatever the period. */
	expect(counts_faults || (is_near(tally.samples, 5 * UNIT) && tally.last_period == longer));
}

static void check_packed_period(void)
{
	options.flags |= PEBS_CAPTURE_PACKED;
	check_period();
}

static void check_counts(void)
{
	struct pebs_count count = { .size = sizeof(count) };

	options.counters = options.events[0];
	open_capture(PEBS_CAPTURE_PAUSED);
	expect(!strcmp(pebs_capture_counter_name(stream, 0), options.counters));
	expect(!pebs_capture_counter_name(stream, 1));
	expect(pebs_capture_counts(stream, &count, 1) == 1 && count.state == PEBS_COUNT_NEVER_RAN);
	sample_work(10);
	work(10);
	expect(pebs_capture_counts(stream, &count, 1) == 1 && count.state == PEBS_COUNT_VALID);
	expect(is_near(count.value, 10 * unit_events()));
	sample_work(10);
	pebs_capture_stop(stream);
	while (wait_for_records(0) &&
	       pebs_stream_next(stream,
				&(struct pebs_sample){ .size = sizeof(struct pebs_sample) }))
		continue;
	expect(pebs_capture_counts(stream, &count, 1) == 1 &&
	       is_near(count.value, 20 * unit_events()));
}

static void *work_in_thread(void *unused)
{
	work(20);
	return unused;
}

static void check_thread(void)
{
	pthread_t other;

	open_capture(PEBS_CAPTURE_THREADS | PEBS_CAPTURE_PAUSED);
	expect(!pebs_capture_resume(stream));
	expect(!pthread_create(&other, NULL, work_in_thread, NULL) && !pthread_join(other, NULL));
	sample_work(10);
	expect(is_near(flush().samples, 10 * UNIT));
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

/* Waits for samples that neither fill a buffer nor are flushed. A busy machine only adds time. */
static uint64_t shortest_wait(int tries)
{
	uint64_t shortest = UINT64_MAX;

	while (tries--) {
		uint64_t start;

		flush();
		work(1);
		start = now();
		do
			expect(wait_for_records(PATIENCE_MS));
		while (!read_all().samples);
		start = now() - start;
		shortest = start < shortest ? start : shortest;
	}
	printf("%" PRIu64 " us\n", shortest / 1000);
	return shortest;
}

static void check_age(void)
{
	options.max_age_ns = MILLISECOND - 1;
	expect(pebs_capture_open(&stream, &options) == -ERANGE);
	options.max_age_ns = MILLISECOND;
	open_capture(0);
	expect(shortest_wait(20) < 100 * MILLISECOND);
}

static void check_misuse(void)
{
	options.pid = 0;
	options.command = (char *[]){ "true", NULL };
	expect(!pebs_capture_open(&stream, &options));
	expect(pebs_capture_fd(stream) == -EINVAL && strstr(pebs_error(), "NONBLOCK"));
	expect(pebs_capture_pause(stream) == -EINVAL && strstr(pebs_error(), "PAUSED"));
	expect(!pebs_capture_start(stream) && !pebs_capture_start(stream));
	expect(pebs_capture_set_period(stream, 0, 20000) == -EINVAL &&
	       strstr(pebs_error(), "PERIOD"));
}

static const struct {
	const char *name;
	void (*run)(void);
} checks[] = {
	{ "pause", check_pause },   { "flush", check_flush },
	{ "period", check_period }, { "packed-period", check_packed_period },
	{ "counts", check_counts }, { "thread", check_thread },
	{ "age", check_age },	    { "misuse", check_misuse },
};

static void run_check(const char *name, const char *mode, const char *const *event)
{
	size_t i = 0;

	while (strcmp(checks[i].name, name) != 0)
		expect(++i < sizeof(checks) / sizeof(*checks));
	options = (struct pebs_capture_options){
		.size = sizeof(options),
		.source = strcmp(mode, "perf") ? PEBS_SOURCE_DRIVER : PEBS_SOURCE_PERF,
		.flags = strcmp(mode, "shared") ? PEBS_CAPTURE_NO_SHARE : PEBS_CAPTURE_SHARE,
		.events = event,
		.nr_events = 1,
		.period = unit_events() / UNIT,
		.pid = getpid(),
	};
	printf("%s %s:\n", mode, name);
	checks[i].run();
	pebs_stream_close(stream);
}

int main(int argc, char **argv)
{
	expect(argc > 3);
	setlinebuf(stdout);
	counts_faults = strstr(argv[2], "faults");
	for (int i = 3; i < argc; i++)
		run_check(argv[i], argv[1], (const char *const *)&argv[2]);
	return 0;
}
