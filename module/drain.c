// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The drain: one function for the NMI, the task switch, FLUSH and the periodic check. */
#include <linux/ktime.h>
#include <asm/tsc.h>

#include "compat.h"
#include "drain.h"
#include "lbr.h"

/* Two clock readings further apart than this had an SMI or the like between them. */
#define CLOCK_SKEW_CYCLES 100000
#define CLOCK_TRIES	  3

static struct instant read_clocks(void)
{
	struct instant now;
	int tries = CLOCK_TRIES;

	do {
		now.tsc = rdtsc_ordered();
		now.ns = ktime_get_raw_fast_ns();
	} while (rdtsc() - now.tsc > CLOCK_SKEW_CYCLES && --tries);
	return now;
}

static void publish(struct sampler *sampler)
{
	if (output_end(&sampler->output)) {
		WRITE_ONCE(sampler->wake, true);
		irq_work_queue(&sampler->deferred);
	}
}

void drain_tell(struct sampler *sampler, u32 paused)
{
	output_begin(&sampler->output, read_clocks());
	output_pause(&sampler->output, paused);
	publish(sampler);
}

static void charge(struct sampler *sampler, u64 began_tsc, u64 records)
{
	struct output *output = &sampler->output;
	u64 cost_ns = output_cycles_to_ns(output, rdtsc() - began_tsc);
	u64 pause_ns = budget_spend(&sampler->budget, output->now.ns,
				    cost_ns + records * BUDGET_RECORD_NS);

	output->stats.drains++;
	output->stats.handler_ns += cost_ns;
	if (pause_ns && !(sampler->paused & SAMPLER_PAUSE(BUDGET))) {
		sampler->paused |= SAMPLER_PAUSE(BUDGET);
		WRITE_ONCE(sampler->resume_in_ns, pause_ns);
		irq_work_queue(&sampler->deferred);
	}
}

void drain_start_counting(struct sampler *sampler)
{
	if (sampler->counting)
		return;
	sampler->counting = true;
	sampler->has_counted = true;
	sampler->counting_since_tsc = rdtsc();
	counters_start(&sampler->counters);
}

bool drain_finds_tampering(struct sampler *sampler)
{
	/* In this order, as an NMI may stop them at any moment. */
	return sampler->counting && !counters_are_running(&sampler->counters) &&
	       !READ_ONCE(sampler->interrupted);
}

void drain_stop_counting(struct sampler *sampler)
{
	if (!sampler->counting)
		return;
	if (drain_finds_tampering(sampler))
		sampler->tampered = true;
	counters_stop(&sampler->counters);
	sampler->counting = false;
	sampler->counting_cycles += rdtsc() - sampler->counting_since_tsc;
}

/* Moves the hardware's records to the ring. Returns whether the buffer was full. */
static bool empty_buffer(struct sampler *sampler)
{
	struct output *output = &sampler->output;
	struct ds *ds = &sampler->ds;
	u32 done = 0, filled;
	bool full;

	/* A record can still land after the counters have stopped. It makes for another round. */
	do {
		filled = ds_filled(ds);
		full = ds_is_full(ds, filled);
		output_begin(output, read_clocks());
		if (filled >= done) {
			output_records(output, ds->buffer + done / sizeof(u64), filled - done);
		} else {
			/* Such a record has led perf's NMI handler to empty the buffer. */
			output->stats.drained++;
			output_lose(output, SIMPLE_PEBS_LOST_MALFORMED);
		}
		done = filled;
	} while (!ds_try_reset(ds, filled));
	return full;
}

static void recover(struct sampler *sampler, bool full)
{
	struct output *output = &sampler->output;
	bool missed = counters_recover(&sampler->counters, full, &output->stats);

	if (missed && full)
		output_gap(output, SIMPLE_PEBS_PAUSE_BUFFER_FULL);
	else if (missed || (sampler->tampered && sampler->has_counted))
		output_gap(output, SIMPLE_PEBS_PAUSE_STALLED);
	output->stats.repairs += sampler->tampered;
	sampler->tampered = false;
	if (sampler->config.groups & RECORD_BRANCHES && lbr_resume(&sampler->features))
		lbr_clear(&sampler->features);
}

void drain(struct sampler *sampler)
{
	const struct simple_pebs_stats *stats = &sampler->output.stats;
	u64 began_tsc = rdtsc(), records_before = stats->drained - stats->shared;
	bool full;

	drain_stop_counting(sampler);
	full = empty_buffer(sampler);
	if (sampler->loaded)
		recover(sampler, full);
	publish(sampler);
	charge(sampler, began_tsc, stats->drained - stats->shared - records_before);
}
