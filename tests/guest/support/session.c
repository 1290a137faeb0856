// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A capture on one CPU that audits its ring. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/support/session.h"

bool session_shares(void)
{
	return !strcmp(getenv("PMU_MODE") ?: "", "shared");
}

void session_open(struct session *session, int cpu)
{
	struct simple_pebs_info *info = &session->info;
	bool only_counter_0;

	*session = (struct session){
		.fd = open(SIMPLE_PEBS_DEVICE, O_RDWR | O_CLOEXEC),
		.info = { .size = sizeof(*info), .cpu = cpu },
	};
	check_at_least(session->fd, 0);
	check_equal(ioctl(session->fd, SIMPLE_PEBS_GET_INFO, info), 0);

	only_counter_0 = info->pebs_counters == 1;
	session->events[0] = (struct simple_pebs_event){
		.config = info->format >= 4 || only_counter_0 ? INSTRUCTIONS : PRECISE_INSTRUCTIONS,
		.counter = only_counter_0 ? 0 : 1,
		.period = SESSION_PERIOD,
		.flags = SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL,
	};
	session->setup = (struct simple_pebs_setup){
		.size = sizeof(session->setup),
		.cpu = cpu,
		.flags = session_shares() ? SIMPLE_PEBS_SETUP_SHARE : 0,
		.events = (uintptr_t)session->events,
		.nr_events = 1,
		.event_size = sizeof(session->events[0]),
		.sample_type =
			PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.ring_pages = 512,
	};
}

struct simple_pebs_event *session_add_event(struct session *session, unsigned int counter)
{
	struct simple_pebs_event *event = &session->events[session->setup.nr_events];

	if (!(session->info.pebs_counters >> counter & 1))
		skip("this CPU cannot sample on that counter");
	*event = session->events[0];
	event->counter = counter;
	event->id = session->setup.nr_events++;
	session->setup.sample_type |= PERF_SAMPLE_IDENTIFIER;
	return event;
}

void session_do(struct session *session, unsigned long command)
{
	check_equal(ioctl(session->fd, command), 0);
}

void session_start(struct session *session)
{
	session->setup.flags |= session_shares() ? SIMPLE_PEBS_SETUP_SHARE : 0;
	session->records_before = on_model() ? model_tally(TALLY_records) : 0;
	check_equal(ioctl(session->fd, SIMPLE_PEBS_SETUP, &session->setup), 0);
	check_equal(pebs_ring_map(&session->ring, session->fd, session->setup.ring_pages, false),
		    0);
	session_do(session, SIMPLE_PEBS_START);
}

static void see_time(struct seen *seen, uint64_t time)
{
	check_at_least(time, seen->last_time);
	seen->first_time = seen->first_time ?: time;
	seen->last_time = time;
}

/* Format 1 reports the next instruction. */
static bool is_spinning(uint64_t ip)
{
	return ip >= (uintptr_t)spin_start && ip <= (uintptr_t)spin_end;
}

static void see_sample(struct seen *seen, uint64_t ip, bool ours, uint64_t period)
{
	bool spinning = is_spinning(ip);

	seen->samples++;
	seen->events += period;
	seen->last_period = period;
	seen->ours += ours;
	seen->spinning += spinning;
	seen->spinning_ours += spinning && ours;
}

static void see_notice(struct seen *seen, const struct pebs_side *side)
{
	unsigned int cause = SIMPLE_PEBS_CAUSE(side->misc);

	check_between(cause, 1, SIMPLE_PEBS_MAX_CAUSES - 1);
	see_time(seen, side->sample_id.time);
	if (side->type == PERF_RECORD_LOST_SAMPLES) {
		seen->lost[cause] += side->lost.count;
	} else if (side->type == PERF_RECORD_THROTTLE) {
		check_equal(seen->pauses[cause]++, seen->resumes[cause]);
	} else {
		check_equal(side->type, PERF_RECORD_UNTHROTTLE);
		check_equal(++seen->resumes[cause], seen->pauses[cause]);
	}
}

static void see_record(struct session *session, const struct perf_event_attr *attr,
		       const struct perf_event_header *record, uint32_t pid)
{
	const struct simple_pebs_ips *run = (const void *)record;
	struct pebs_sample sample = { .size = sizeof(sample) };
	struct pebs_side side = { .size = sizeof(side) };
	struct seen *seen = &session->seen;

	if (record->type == SIMPLE_PEBS_RECORD_IPS) {
		check_equal(run->cpu, session->setup.cpu);
		see_time(seen, run->time);
		for (size_t i = 0; i < (run->size - sizeof(*run)) / sizeof(run->ip[0]); i++)
			see_sample(seen, run->ip[i], run->pid == pid,
				   run->period ?: session->events[0].period);
	} else if (record->type == PERF_RECORD_SAMPLE) {
		check_equal(pebs_sample_parse(attr, record, &sample), 0);
		check_equal(sample.cpu, session->setup.cpu);
		check_between(sample.id, 0, session->setup.nr_events - 1);
		see_time(seen, sample.time);
		see_sample(seen, sample.ip, sample.pid == pid, sample.period);
		seen->by_id[sample.id]++;
		if (!is_spinning(sample.ip))
			return;
		seen->spinning_cut += !!(record->misc & SIMPLE_PEBS_MISC_STACK_CUT);
		seen->spinning_branches += sample.nr_branches;
		seen->spinning_with_branches +=
			sample.nr_branches && sample.branches[0].to == (uintptr_t)spin_start;
	} else {
		check_equal(pebs_side_parse(attr, record, &side), 0);
		check_equal(side.sample_id.cpu, session->setup.cpu);
		see_notice(seen, &side);
	}
}

void session_read(struct session *session)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_type = session->setup.sample_type,
		.sample_regs_intr = session->setup.regs,
		.branch_sample_type = session->setup.branch_type,
		.sample_id_all = 1,
	};
	uint32_t pid = getpid();
	const void *records;
	size_t bytes;

	pebs_ring_begin(&session->ring);
	while (pebs_ring_next(&session->ring, &records, &bytes) > 0)
		pebs_for_each_record(record, records, bytes)
			see_record(session, &attr, record, pid);
	pebs_ring_release(&session->ring);
}

void session_get_stats(struct session *session)
{
	session->stats = (struct simple_pebs_stats){ .size = sizeof(session->stats) };
	check_equal(ioctl(session->fd, SIMPLE_PEBS_GET_STATS, &session->stats), 0);
}

static void flush_and_read(struct session *session)
{
	session_do(session, SIMPLE_PEBS_FLUSH);
	session_read(session);
}

void session_finish(struct session *session)
{
	const struct simple_pebs_stats *stats = &session->stats;
	uint64_t lost = 0;

	session_do(session, SIMPLE_PEBS_STOP);
	session_read(session);
	flush_and_read(session);
	session_get_stats(session);

	for (int cause = 0; cause < SIMPLE_PEBS_MAX_CAUSES; cause++) {
		check_equal(session->seen.lost[cause], stats->lost[cause]);
		check_equal(session->seen.resumes[cause], session->seen.pauses[cause]);
		check_equal(!!session->seen.pauses[cause], !!stats->pauses[cause]);
		lost += stats->lost[cause];
	}
	check_equal(stats->lost[SIMPLE_PEBS_LOST_MALFORMED], 0);
	check_equal(session->seen.samples, stats->written);
	check_equal(stats->written + lost, stats->drained);
	if (on_model() && !session->has_rival)
		check_equal(stats->drained - stats->shared,
			    model_tally(TALLY_records) - session->records_before);
}

void session_close(struct session *session)
{
	pebs_ring_destroy(&session->ring);
	close(session->fd);
}

void session_check_sampling(struct session *session)
{
	/* Enough to fill the hardware's buffer, so that it needs the interrupt too. */
	const uint64_t instructions = 10000 * SESSION_PERIOD;
	uint64_t before;

	flush_and_read(session);
	before = session->seen.spinning_ours;
	spin(instructions);
	flush_and_read(session);
	check_rate(session->seen.spinning_ours - before, instructions, SESSION_PERIOD);
}

int open_perf(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}

struct perf_event_attr session_precise_event(const struct session *session)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.config = session->events[0].config ?: INSTRUCTIONS,
		.sample_period = SESSION_PERIOD,
		.sample_type = PERF_SAMPLE_IP,
		.precise_ip = session->info.format >= 2 ? 2 : 1,
		.exclude_kernel = 1,
	};
}
