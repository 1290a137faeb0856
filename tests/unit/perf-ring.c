// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sampling on the running kernel: periods, wake-ups, signals, rings and redirection. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>

#include "perf/perf.h"
#include "support/events.h"

/* What the kernel's siginfo has after si_addr, and si_code, for a sigtrap event. */
#define TRAP_PERF_CODE	   6
#define SIGINFO_DATA(info) (*(const unsigned long *)(&(info)->si_addr + 1))

/* Each sample is then a header and one word: the count at its time. */
#define NUMBERED       "period=1,sample_type=read"
#define NUMBERED_BYTES 16

struct drained {
	uint64_t samples, lost;
	uint64_t first, last; /* the first words of those samples */
};

static struct pebs_perf *open_mapped(const char *fields)
{
	struct pebs_perf *perf = open_writes(fields);

	assert_ok(pebs_perf_map(perf, 1));
	return perf;
}

static struct drained drain(struct pebs_perf *perf)
{
	struct pebs_side side = { .size = sizeof(side) };
	struct drained drained = {};
	const void *records;
	size_t bytes;

	while (pebs_perf_records(perf, &records, &bytes) > 0) {
		pebs_for_each_record(record, records, bytes) {
			if (record->type == PERF_RECORD_LOST) {
				assert_ok(pebs_side_parse(pebs_perf_attr(perf), record, &side));
				drained.lost += side.lost.count;
			} else if (record->type == PERF_RECORD_SAMPLE) {
				drained.last = *(const uint64_t *)(record + 1);
				if (!drained.samples++)
					drained.first = drained.last;
			}
		}
	}
	return drained;
}

static int poll_now(struct pebs_perf *perf)
{
	struct pollfd ready = { .fd = pebs_perf_fd(perf), .events = POLLIN };

	poll(&ready, 1, 0);
	return ready.revents;
}

/* The wake-up comes from an interrupt that the overflow raises. */
static int poll_soon(struct pebs_perf *perf)
{
	struct pollfd ready = { .fd = pebs_perf_fd(perf), .events = POLLIN };

	poll(&ready, 1, 10000);
	return ready.revents;
}

static void the_period_sets_the_samples_and_can_change(UNUSED void **state)
{
	struct pebs_perf *perf = open_mapped("period=10,sample_type=read,disabled");

	assert_ok(pebs_perf_enable(perf, 0));
	write_watched(100);
	assert_int_equal(drain(perf).samples, 10);
	assert_ok(pebs_perf_set_period(perf, 2));
	write_watched(100);
	assert_in_range(drain(perf).samples, 45, 51); /* the old period may run out first */
}

static void a_frequency_sets_the_period(UNUSED void **state)
{
	struct pebs_perf *perf = open_named("task-clock:u", "freq=500,sample_type=period");
	struct drained drained = {};

	assert_ok(pebs_perf_map(perf, 1));
	for (int i = 0; i < 100 && !drained.samples; i++) {
		burn_ms(10);
		drained = drain(perf);
	}
	assert_int_equal(drained.last, 2000000);
}

static void wakeups_come_by_events_or_by_watermark(UNUSED void **state)
{
	struct pebs_perf *by_events = open_mapped(NUMBERED ",wakeup_events=5");
	struct pebs_perf *by_bytes = open_mapped(NUMBERED ",watermark,wakeup_watermark=150");

	write_watched(4);
	assert_int_equal(poll_now(by_events), 0);
	write_watched(1);
	assert_int_equal(poll_soon(by_events), POLLIN);
	write_watched(4);
	assert_int_equal(poll_now(by_bytes), 0);
	write_watched(1);
	assert_int_equal(poll_soon(by_bytes), POLLIN);
}

static siginfo_t last_signal;
static volatile sig_atomic_t signals;

static void note_signal(UNUSED int number, siginfo_t *info, UNUSED void *context)
{
	last_signal = *info;
	signals++;
}

static void catch_signal(int number)
{
	struct sigaction action = { .sa_sigaction = note_signal, .sa_flags = SA_SIGINFO };

	signals = 0;
	assert_ok(sigaction(number, &action, NULL));
}

static void wait_for_signal(void)
{
	for (int i = 0; i < 10000 && !signals; i++)
		usleep(1000);
}

static void refresh_ends_with_sigio(UNUSED void **state)
{
	struct pebs_perf *perf = open_mapped("period=5,sample_type=read,disabled");

	catch_signal(SIGIO);
	assert_ok(pebs_perf_signal(perf, 0));
	assert_ok(pebs_perf_refresh(perf, 1));
	write_watched(5);
	wait_for_signal();
	assert_int_equal(last_signal.si_fd, pebs_perf_fd(perf));
	assert_int_equal(last_signal.si_code, POLL_HUP);
	write_watched(50);
	assert_int_equal(drain(perf).samples, 1);
}

static void sigtrap_carries_its_data(UNUSED void **state)
{
	if (sizeof(struct perf_event_attr) == PERF_ATTR_SIZE_VER6)
		skip_because("these headers are older than Linux 5.13");
	catch_signal(SIGTRAP);
	open_writes("period=1,sample_type=addr,sigtrap,remove_on_exec,sig_data=0xfeed");
	write_watched(1);
	wait_for_signal();
	assert_int_equal(last_signal.si_code, TRAP_PERF_CODE);
	assert_ptr_equal(last_signal.si_addr, watched);
	assert_int_equal(SIGINFO_DATA(&last_signal), 0xfeed);
}

static void a_forward_ring_wraps_and_counts_its_losses(UNUSED void **state)
{
	struct pebs_perf *perf = open_mapped(NUMBERED);
	struct drained full, after;

	for (uint64_t done = 100; done <= 1000; done += 100) {
		write_watched(100);
		after = drain(perf);
		assert_true(after.samples == 100 && after.last == done);
	}
	write_watched(1000);
	full = drain(perf);
	write_watched(1);
	after = drain(perf);
	assert_int_equal(full.first, 1001);
	assert_true(after.lost > 0);
	assert_int_equal(full.samples + after.lost, 1000);
}

static void a_backward_ring_keeps_the_newest(UNUSED void **state)
{
	struct pebs_perf *perf = open_mapped(NUMBERED ",write_backward");
	struct drained drained;

	write_watched(1000);
	assert_ok(pebs_perf_pause_output(perf, true));
	write_watched(10);
	drained = drain(perf);
	assert_int_equal(drained.first, 1000);
	assert_int_equal(drained.samples, getpagesize() / NUMBERED_BYTES);
	assert_int_equal(drained.last, 1001 - drained.samples);
	assert_ok(pebs_perf_pause_output(perf, false));
	write_watched(1);
	assert_int_equal(drain(perf).first, 1011);
}

static void output_is_redirected_by_flag_with_and_without_grouping(UNUSED void **state)
{
	struct pebs_perf *owner = open_mapped(NUMBERED ",disabled");
	struct pebs_perf_options alone = { .size = sizeof(alone), .output = owner };
	struct pebs_perf_options grouped = { .size = sizeof(grouped),
					     .output = owner,
					     .leader = owner };

	open_attr(writes_attr(NUMBERED), 0, -1, &alone);
	open_attr(writes_attr(NUMBERED), 0, -1, &grouped);
	write_watched(10);
	assert_int_equal(drain(owner).samples, 10); /* the member waits for its leader */
	assert_ok(pebs_perf_enable(owner, 0));
	write_watched(10);
	assert_int_equal(drain(owner).samples, 30);
}

static void output_is_redirected_by_ioctl(UNUSED void **state)
{
	struct pebs_perf *owner = open_mapped(NUMBERED ",disabled"), *other = open_writes(NUMBERED);

	assert_ok(pebs_perf_set_output(other, owner));
	write_watched(10);
	assert_ok(pebs_perf_set_output(other, NULL));
	write_watched(10);
	assert_int_equal(drain(owner).samples, 10);
	assert_fails(pebs_perf_set_output(open_writes(NUMBERED ",write_backward"), owner), -EINVAL,
		     "agree on write_backward");
}

static void most_pmus_have_no_aux_area(UNUSED void **state)
{
	assert_fails(pebs_perf_map_aux(open_writes(NUMBERED), 1), -EINVAL, "after a forward ring");
	assert_fails(pebs_perf_map_aux(open_mapped(NUMBERED), 1), -EOPNOTSUPP, "no AUX area");
}

/* A file stands in for the kernel here, to check our side of the protocol. */
static void aux_data_comes_in_two_parts_where_it_wraps(UNUSED void **state)
{
	struct pebs_perf perf = { .fd = memfd_create("aux", 0), .name = "aux" };
	size_t page = getpagesize(), bytes;
	const void *data;

	assert_int_equal(pwrite(perf.fd, "cd", 2, 2 * page), 2);
	assert_int_equal(pwrite(perf.fd, "ab", 2, 3 * page - 2), 2);
	assert_ok(pebs_perf_map(&perf, 1));
	assert_ok(pebs_perf_map_aux(&perf, 1));
	assert_true(perf.page->aux_offset == 2 * page && perf.page->aux_size == page);
	perf.page->aux_tail = page - 2;
	perf.page->aux_head = page + 2;
	assert_int_equal(pebs_perf_aux(&perf, &data, &bytes), 1);
	assert_true(bytes == 2 && !memcmp(data, "ab", 2));
	assert_int_equal(pebs_perf_aux(&perf, &data, &bytes), 1);
	assert_true(bytes == 2 && !memcmp(data, "cd", 2));
	assert_int_equal(pebs_perf_aux(&perf, &data, &bytes), 0);
	assert_int_equal(perf.page->aux_tail, page + 2);
	pebs_perf_unmap(&perf);
	close(perf.fd);
}

static void processor_trace_fills_the_aux_area(UNUSED void **state)
{
	struct pebs_perf *perf;
	const void *data;
	size_t bytes;

	if (access("/sys/bus/event_source/devices/intel_pt", F_OK))
		skip_because("this machine has no Intel PT");
	perf = open_named("intel_pt//u", "disabled");
	assert_ok(pebs_perf_map(perf, 1));
	assert_ok(pebs_perf_map_aux(perf, 16));
	assert_ok(pebs_perf_enable(perf, 0));
	write_watched(1000);
	assert_ok(pebs_perf_disable(perf, 0));
	assert_int_equal(pebs_perf_aux(perf, &data, &bytes), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		event_test(the_period_sets_the_samples_and_can_change),
		event_test(a_frequency_sets_the_period),
		event_test(wakeups_come_by_events_or_by_watermark),
		event_test(refresh_ends_with_sigio),
		event_test(sigtrap_carries_its_data),
		event_test(a_forward_ring_wraps_and_counts_its_losses),
		event_test(a_backward_ring_keeps_the_newest),
		event_test(output_is_redirected_by_flag_with_and_without_grouping),
		event_test(output_is_redirected_by_ioctl),
		event_test(most_pmus_have_no_aux_area),
		event_test(aux_data_comes_in_two_parts_where_it_wraps),
		event_test(processor_trace_fills_the_aux_area),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
