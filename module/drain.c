// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The drain: one function for the NMI, the task switch, FLUSH and the periodic check. */
#include <linux/ktime.h>
#include <asm/tsc.h>

#include "compat.h"
#include "drain.h"
#include "lbr.h"
#include "setup.h"

/* Two clock readings further apart than this had an SMI or the like between them. */
#define CLOCK_SKEW_CYCLES 100000
#define CLOCK_TRIES	  3

/*
 * The clock is read somewhere between two time stamps, so their middle is the best guess. A first
 * try may be slow, with cold caches: so there are at least two, and the quickest counts.
 */
static struct instant read_clocks(void)
{
	u64 shortest = U64_MAX;
	struct instant now = {};

	for (int tries = 0; tries < 2 || (tries < CLOCK_TRIES && shortest > CLOCK_SKEW_CYCLES);
	     tries++) {
		u64 before = rdtsc_ordered(), ns = ktime_get_raw_fast_ns();
		u64 took = rdtsc_ordered() - before;

		if (took < shortest) {
			shortest = took;
			now = (struct instant){ .tsc = before + took / 2, .ns = ns };
		}
	}
	return now;
}

void drain_wake_reader(struct sampler *sampler)
{
	WRITE_ONCE(sampler->wake, true);
	irq_work_queue(&sampler->deferred);
}

/* For a record that output_records() does not get to see. */
static void lose_record(struct output *output, enum simple_pebs_loss cause)
{
	output->stats.drained++;
	output_lose(output, cause);
}

static void publish(struct sampler *sampler)
{
	/* perf's NMI handler has taken these. Only one that lands very late leads it to. */
	for (u32 strays = xchg(&sampler->share.strays, 0); strays; strays--)
		lose_record(&sampler->output, SIMPLE_PEBS_LOST_MALFORMED);
	if (output_end(&sampler->output))
		drain_wake_reader(sampler);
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
	u64 pause_ns = budget_spend(&sampler->budget, output->now.ns, cost_ns, records);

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

/*
 * Passes on those of the records from offset @at to @end that are ours. Those of others move to
 * offset @kept, with nothing left in them that speaks of us. Returns the offset after the last.
 */
static u32 separate(struct sampler *sampler, u32 at, u32 end, u32 kept)
{
	const struct config *config = &sampler->config;
	u64 *buffer = sampler->ds.buffer;
	struct record record;

	for (; at < end; at += record.size) {
		u64 *words = buffer + at / sizeof(u64);

		if (record_decode(&record, config->format, words, end - at)) {
			/* That accounts for it. */
			output_records(&sampler->output, words, end - at);
			break;
		}
		/* The hardware may name no counter, and the record may then be ours. */
		if (!record.counters)
			lose_record(&sampler->output, SIMPLE_PEBS_LOST_AMBIGUOUS);
		if (record.counters & config->pebs_counters)
			output_records(&sampler->output, words, record.size);
		if (record.counters & sampler->share.others) {
			words[record.counters_at - words] &= ~config->pebs_counters;
			memmove(buffer + kept / sizeof(u64), words, record.size);
			kept += record.size;
		}
	}
	return kept;
}

/* Moves our records to the ring. Returns whether the buffer was full. */
static bool empty_buffer(struct sampler *sampler)
{
	struct output *output = &sampler->output;
	struct ds *ds = &sampler->ds;
	u32 done = 0, kept = 0, filled;
	bool full;

	/* A record can still land after the counters have stopped. It makes for another round. */
	do {
		filled = ds_filled(ds);
		full = ds_is_full(ds, filled);
		output_begin(output, read_clocks());
		if (filled < done) {
			lose_record(output, SIMPLE_PEBS_LOST_MALFORMED); /* perf has taken it */
			kept = 0;
		} else if (sampler->share.others) {
			kept = separate(sampler, done, filled, kept);
		} else {
			output_records(output, ds->buffer + done / sizeof(u64), filled - done);
		}
		done = filled;
	} while (!ds_try_reset(ds, filled, kept));
	return full;
}

/* Likewise while the counters of others write to the buffer too. */
static bool empty_shared_buffer(struct sampler *sampler)
{
	struct share *share = &sampler->share;
	u64 control = share_freeze(share);
	bool full = empty_buffer(sampler);

	share_thaw(share, control);
	/* In an NMI perf's handler is next. Else we may have kept its interrupt from it. */
	if (!in_nmi() && ds_filled(&sampler->ds))
		share_hand_over(share);
	return full;
}

static void recover(struct sampler *sampler, bool full)
{
	struct output *output = &sampler->output;
	bool missed = counters_recover(&sampler->counters, full);

	if (missed && full)
		output_gap(output, SIMPLE_PEBS_PAUSE_BUFFER_FULL);
	else if (missed || (sampler->tampered && sampler->has_counted))
		output_gap(output, SIMPLE_PEBS_PAUSE_STALLED);
	output->stats.repairs += sampler->tampered;
	sampler->tampered = false;
	if (sampler->config.groups & RECORD_BRANCHES && lbr_resume(&sampler->features))
		lbr_clear(&sampler->features);
}

static void retune(struct sampler *sampler)
{
	const struct config *config = &sampler->config;
	struct output *output = &sampler->output;

	if (!rate_observe(&sampler->rate, config, &output->stats,
			  output_cycles_to_ns(output, sampler->counting_cycles)))
		return;
	for (unsigned int i = 0; i < config->setup.nr_events; i++) {
		u64 period;

		if (!rate_governs(config, i))
			continue;
		period = rate_period(&sampler->rate, config, i, setup_shortest_period(config, i));
		if (period == config->events[i].period)
			continue;
		counters_set_period(&sampler->counters, i, period);
		counters_load_period(&sampler->counters, i, &sampler->ds);
	}
}

void drain(struct sampler *sampler)
{
	const struct simple_pebs_stats *stats = &sampler->output.stats;
	u64 began_tsc = rdtsc(), records_before = stats->drained - stats->shared;
	bool full;

	drain_stop_counting(sampler);
	full = sampler->share.others ? empty_shared_buffer(sampler) : empty_buffer(sampler);
	if (sampler->loaded)
		recover(sampler, full);
	publish(sampler);
	charge(sampler, began_tsc, stats->drained - stats->shared - records_before);
	if (sampler->loaded && sampler->retunes)
		retune(sampler);
}
