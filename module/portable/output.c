// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Frames each drain, and tells the reader of losses and pauses. A notice that does not fit in the
 * ring is kept, and tried again at both ends of every drain. sample.c writes the samples.
 */
#include "output.h"

#define TRAILER_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

void output_init(struct output *output, const struct config *config, u32 tsc_khz)
{
	output->config = config;
	output->layout = record_layout(config->format, config->groups);
	output->ns_per_cycle = (1000000ULL << 32) / tsc_khz;
}

/* Writes @body, of @words words, between a header and a sample_id trailer. */
static bool write_notice(struct output *output, u32 type, unsigned int cause, const u64 *body,
			 unsigned int words, u64 ns)
{
	const struct config *config = output->config;
	u64 fields = config->setup.sample_type & TRAILER_FIELDS;
	u16 size = (1 + words + hweight64(fields)) * sizeof(u64);
	u64 *out = ring_take(&output->ring, size);

	if (!out)
		return false;
	output->latest_ns = max_t(u64, output->latest_ns, ns);

	*out++ = ring_header(type, cause << SIMPLE_PEBS_CAUSE_SHIFT, size);
	memcpy(out, body, words * sizeof(u64));
	out += words;
	if (fields & PERF_SAMPLE_TID)
		*out++ = output->task;
	if (fields & PERF_SAMPLE_TIME)
		*out++ = output->latest_ns;
	if (fields & PERF_SAMPLE_CPU)
		*out++ = config->setup.cpu;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*out = config->events[0].id;
	return true;
}

static void tell_losses(struct output *output)
{
	if (!output->any_loss_untold)
		return;
	for (unsigned int cause = 0; cause < SIMPLE_PEBS_MAX_CAUSES; cause++) {
		u64 *lost = &output->loss_untold[cause];

		if (*lost && !write_notice(output, PERF_RECORD_LOST_SAMPLES, cause, lost, 1, 0))
			return;
		*lost = 0;
	}
	output->any_loss_untold = false;
}

static bool write_throttle(struct output *output, u32 type, unsigned int cause, u64 ns)
{
	u64 id = output->config->events[0].id;
	u64 body[] = { ns, id, id };

	return write_notice(output, type, cause, body, sizeof(body) / sizeof(body[0]), ns);
}

static void tell_pauses(struct output *output)
{
	unsigned int cause;

	for_each_bit(cause, output->pause_untold) {
		if (!write_throttle(output, PERF_RECORD_THROTTLE, cause,
				    output->pauses[cause].untold_ns))
			return;
		output->pause_untold &= ~BIT_ULL(cause);
		output->pause_told |= BIT_ULL(cause);
	}
	for_each_bit(cause, output->pause_told & ~output->paused) {
		if (!write_throttle(output, PERF_RECORD_UNTHROTTLE, cause,
				    output->pauses[cause].ended_ns))
			return;
		output->pause_told &= ~BIT_ULL(cause);
	}
}

static void begin_pause(struct output *output, unsigned int cause, u64 ns)
{
	output->stats.pauses[cause]++;
	output->pauses[cause].began_ns = ns;
	output->paused |= BIT_ULL(cause);
	/* If any of the last pause is still untold, the two become one. */
	if (!(output->pause_untold & BIT_ULL(cause)))
		output->pauses[cause].untold_ns = ns;
	output->pause_untold |= BIT_ULL(cause) & ~output->pause_told;
}

static void end_pause(struct output *output, unsigned int cause)
{
	output->pauses[cause].ended_ns = output->now.ns;
	output->paused &= ~BIT_ULL(cause);
	output->stats.paused_ns[cause] += output->now.ns - output->pauses[cause].began_ns;
}

void output_pause(struct output *output, u32 paused)
{
	unsigned int cause;

	for_each_bit(cause, output->paused & ~paused)
		end_pause(output, cause);
	for_each_bit(cause, paused & ~output->paused)
		begin_pause(output, cause, output->now.ns);
}

void output_gap(struct output *output, enum simple_pebs_pause cause)
{
	begin_pause(output, cause, output->latest_ns);
	end_pause(output, cause);
}

void output_carry(struct output *output, unsigned int event, u64 events)
{
	output->carried[event] = events;
	output->carrying &= ~BIT_ULL(event);
	output->carrying |= events ? BIT_ULL(event) : 0;
}

void output_begin(struct output *output, struct instant now)
{
	output->now = now;
	/* The NMI-safe clock can step back a little while it is being updated. */
	output->now.ns = max_t(u64, now.ns, output->latest_ns);
	ring_begin(&output->ring);
	tell_losses(output);
	tell_pauses(output);
}

bool output_end(struct output *output)
{
	tell_losses(output);
	tell_pauses(output);
	output->latest_ns = output->now.ns;
	return ring_publish(&output->ring);
}

void output_stats(const struct output *output, struct simple_pebs_stats *stats, u64 now_ns)
{
	unsigned int cause;

	*stats = output->stats;
	for_each_bit(cause, output->paused)
		stats->paused_ns[cause] += max_t(s64, now_ns - output->pauses[cause].began_ns, 0);
}
