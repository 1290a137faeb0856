// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A live capture through the library, on software events. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <glob.h>
#include <pebs.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define PAGES	   1000

static struct pebs_capture_options options_for(const char *const *event)
{
	return (struct pebs_capture_options){
		.size = sizeof(struct pebs_capture_options),
		.source = PEBS_SOURCE_PERF,
		.events = event,
		.nr_events = 1,
		.period = 1,
	};
}

static struct pebs_stream *open_capture(const struct pebs_capture_options *options)
{
	struct pebs_stream *stream;
	int err = pebs_capture_open(&stream, options);

	if (err == -EACCES)
		skip();
	if (err)
		fail_msg("%s", pebs_error());
	return stream;
}

static struct pebs_stream *start(const struct pebs_capture_options *options)
{
	struct pebs_stream *stream = open_capture(options);
	const void *records;
	size_t bytes;

	assert_int_equal(pebs_stream_read(stream, &records, &bytes), 1);
	return stream;
}

static size_t open_files(void)
{
	glob_t files;
	size_t count;

	assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &files), 0);
	count = files.gl_pathc;
	globfree(&files);
	return count;
}

/* Faults in fresh pages of our own, before any read, and returns how many the capture gives. */
static uint64_t sample_own_faults(uint32_t ring_pages, struct pebs_capture_stats *stats)
{
	struct pebs_capture_options options = options_for(&(const char *){ "page-faults:u" });
	struct pebs_sample sample = { .size = sizeof(sample) };
	char *area = mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct pebs_stream *stream;
	uint64_t inside = 0, all = 0;

	madvise(area, PAGES * PAGE_BYTES, MADV_NOHUGEPAGE);
	options.pid = getpid();
	options.fields = PERF_SAMPLE_ADDR;
	options.ring_pages = ring_pages;
	stream = open_capture(&options);
	for (int i = 0; i < PAGES; i++)
		area[i * PAGE_BYTES] = 1;
	pebs_capture_stop(stream);
	for (; pebs_stream_next(stream, &sample) > 0; all++)
		inside += sample.addr - (uintptr_t)area < PAGES * PAGE_BYTES;
	assert_int_equal(pebs_capture_stats(stream, stats), 0);
	assert_int_equal(stats->samples, all);
	pebs_stream_close(stream);
	munmap(area, PAGES * PAGE_BYTES);
	return inside;
}

static void a_process_can_sample_itself(void **state)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	size_t files = open_files();
	uint64_t inside = sample_own_faults(0, &stats);

	(void)state;
	assert_in_range(inside, PAGES - stats.dropped, PAGES);
	assert_int_equal(stats.lost, stats.dropped);
	assert_int_equal(open_files(), files);
}

static void what_does_not_fit_is_counted(void **state)
{
	struct pebs_capture_stats stats = { .size = sizeof(stats) };
	uint64_t inside = sample_own_faults(1, &stats);

	(void)state;
	assert_true(inside < PAGES);
	assert_true(inside + stats.ring_full >= PAGES);
	assert_int_equal(stats.lost, stats.ring_full);
}

static void closing_early_ends_the_command(void **state)
{
	struct pebs_capture_options options = options_for(&(const char *){ "page-faults:u" });

	(void)state;
	options.command = (char *[]){ "sleep", "1000", NULL };
	pebs_stream_close(start(&options));
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void wrong_options_leave_nothing_behind(void **state)
{
	struct pebs_capture_options options =
		options_for(&(const char *){ "cpu-clock:u,nonsense" });
	size_t files = open_files();
	struct pebs_stream *stream;

	(void)state;
	assert_int_equal(pebs_capture_open(&stream, &options), -ENOENT);
	assert_null(stream);
	options.flags = 1U << 31;
	assert_int_equal(pebs_capture_open(&stream, &options), -EINVAL);
	assert_int_equal(open_files(), files);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_process_can_sample_itself),
		cmocka_unit_test(what_does_not_fit_is_counted),
		cmocka_unit_test(closing_early_ends_the_command),
		cmocka_unit_test(wrong_options_leave_nothing_behind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
