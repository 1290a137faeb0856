// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A period is the recent rate of its event, divided by the wanted rate of samples. */
#include "rate.h"
#include "budget.h"
#include "probe.h"

#define SECOND_NS 1000000000ULL

/* Samples that come this many times too fast end a window early, once there are enough to tell. */
#define FLOOD_FACTOR  4
#define FLOOD_SAMPLES 16

/* Drains cost something however few their samples, and that must not end all sampling. */
#define MAX_SAMPLE_COST_NS 200000

/* A period stays while it is within this part of the right one. */
#define TOLERANCE 32

bool rate_governs(const struct config *config, unsigned int event)
{
	return config->events[event].period &&
	       (config->events[event].frequency || config->setup.cpu_share_ppm);
}

static unsigned int count_governed(const struct config *config)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < config->setup.nr_events; i++)
		count += rate_governs(config, i);
	return count;
}

bool rate_is_wanted(const struct config *config)
{
	return count_governed(config);
}

static u64 sample_cost_ns(const struct rate *rate)
{
	u64 drain_ns = rate->samples.recent ? rate->cost_ns.recent / rate->samples.recent : 0;

	return min_t(u64, drain_ns + BUDGET_RECORD_NS, MAX_SAMPLE_COST_NS);
}

/* The samples wanted of @event in each second. */
static u64 frequency(const struct rate *rate, const struct config *config, unsigned int event)
{
	u64 asked = config->events[event].frequency;
	u64 allowed_ns = config->setup.cpu_share_ppm * (SECOND_NS / 1000000);
	unsigned int sharers = count_governed(config);
	u64 affordable;

	if (!allowed_ns || !sharers)
		return max_t(u64, asked, 1);
	affordable = max_t(u64, allowed_ns / sample_cost_ns(rate) / sharers, 1);
	return asked ? min_t(u64, asked, affordable) : affordable;
}

static u64 per_second(u64 count, u64 ns)
{
	return count * 1000000 / max_t(u64, ns / 1000, 1);
}

static bool is_flooded(const struct rate *rate, const struct config *config,
		       const struct simple_pebs_stats *stats, u64 ns)
{
	for (unsigned int i = 0; i < config->setup.nr_events; i++) {
		u64 samples;

		if (!rate_governs(config, i))
			continue;
		samples = (stats->counts[i] - rate->events[i].total) / config->events[i].period;
		if (samples >= FLOOD_SAMPLES &&
		    per_second(samples, ns) > FLOOD_FACTOR * frequency(rate, config, i))
			return true;
	}
	return false;
}

static void advance(struct trend *trend, u64 total, bool forget)
{
	trend->recent = (forget ? 0 : trend->recent / 2) + total - trend->total;
	trend->total = total;
}

bool rate_observe(struct rate *rate, const struct config *config,
		  const struct simple_pebs_stats *stats, u64 counting_ns)
{
	u64 ns = counting_ns - rate->ns.total;
	bool flooded = is_flooded(rate, config, stats, ns);

	if (ns < RATE_WINDOW_NS && !flooded)
		return false;
	advance(&rate->ns, counting_ns, flooded);
	advance(&rate->cost_ns, stats->handler_ns, false);
	advance(&rate->samples, stats->drained, false);
	for (unsigned int i = 0; i < config->setup.nr_events; i++)
		advance(&rate->events[i], stats->counts[i], flooded);
	return true;
}

u64 rate_period(const struct rate *rate, const struct config *config, unsigned int event,
		u64 shortest)
{
	u64 now = config->events[event].period;
	u64 period = per_second(rate->events[event].recent, rate->ns.recent) /
		     frequency(rate, config, event);

	period = min_t(u64, max_t(u64, period, shortest), PMU_MAX_PERIOD - PMU_PERIOD_GRANULE);
	if (period > now - now / TOLERANCE && period < now + now / TOLERANCE)
		return now;
	/* An odd period is less likely to keep step with a loop. */
	if (now % PMU_PERIOD_GRANULE)
		return period | 1;
	return (period + PMU_PERIOD_GRANULE - 1) / PMU_PERIOD_GRANULE * PMU_PERIOD_GRANULE;
}
