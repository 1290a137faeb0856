// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Every value from user space passes through here before it can reach a register. */
#include <linux/log2.h>
#include <linux/security.h>
#include <asm/tsc.h>

#include "ds.h"
#include "lbr.h"
#include "portable/rate.h"
#include "setup.h"

#define SETUP_FLAGS                                                                               \
	(SIMPLE_PEBS_SETUP_PACKED | SIMPLE_PEBS_SETUP_ON_EXEC | SIMPLE_PEBS_SETUP_RAW_RECORD |    \
	 SIMPLE_PEBS_SETUP_PRIME_COUNTERS | SIMPLE_PEBS_SETUP_SHARE | SIMPLE_PEBS_SETUP_THREADS | \
	 SIMPLE_PEBS_SETUP_CGROUP)

#define EXCLUDE_BOTH (SIMPLE_PEBS_EVENT_EXCLUDE_USER | SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL)
#define EXTRA_FLAGS  (SIMPLE_PEBS_EVENT_LOAD_LATENCY | SIMPLE_PEBS_EVENT_FRONTEND)
/* At most one of these. */
#define KIND_FLAGS (EXTRA_FLAGS | SIMPLE_PEBS_EVENT_PRECISE_STORE | SIMPLE_PEBS_EVENT_COUNT_ONLY)
#define EVENT_FLAGS                                                    \
	(EXCLUDE_BOTH | KIND_FLAGS | SIMPLE_PEBS_EVENT_SPLIT_LATENCY | \
	 SIMPLE_PEBS_EVENT_NO_ADDRESS | SIMPLE_PEBS_EVENT_NO_LATENCY | \
	 SIMPLE_PEBS_EVENT_SOURCE_BIT_8)

#define MIN_LATENCY_THRESHOLD 3
#define PRECISE_STORE_COUNTER 3

/* Well above the events that the way out of an NMI takes. */
#define MIN_EVENTS_PER_INTERRUPT 32768
/* Still above them. This holds only while another's precise event makes each record interrupt. */
#define MIN_EVENTS_PER_SINGLE_RECORD 4096

/* What fixed counters 0 and 1 count. */
#define EVENT_INSTRUCTIONS 0x00c0
#define EVENT_CYCLES	   0x003c

void setup_describe(struct simple_pebs_info *info, const struct pmu_features *features)
{
	probe_describe(info, features);
	info->abi_version = SIMPLE_PEBS_ABI_VERSION;
	info->flags |= SIMPLE_PEBS_INFO_SHARE;
	info->flags |= boot_cpu_has(X86_FEATURE_PTI) ? SIMPLE_PEBS_INFO_ISOLATION : 0;
	info->max_buffer_size = ds_max_size(features);
	info->max_ring_pages = SETUP_MAX_RING_PAGES;
	info->tsc_khz = tsc_khz;
}

static bool extra_is_valid(const struct simple_pebs_event *event,
			   const struct pmu_features *features)
{
	if (event->flags & SIMPLE_PEBS_EVENT_LOAD_LATENCY)
		return event->extra >= MIN_LATENCY_THRESHOLD && event->extra <= U16_MAX;
	if (event->flags & SIMPLE_PEBS_EVENT_FRONTEND)
		return features->frontend_bits && !(event->extra & ~features->frontend_bits);
	return !event->extra;
}

static bool period_is_valid(u64 period)
{
	return period >= PMU_MIN_PERIOD && period <= PMU_MAX_PERIOD;
}

static int check_event(const struct simple_pebs_event *event, const struct pmu_features *features)
{
	u32 kind = event->flags & KIND_FLAGS;
	bool samples = kind != SIMPLE_PEBS_EVENT_COUNT_ONLY;
	/* A record aborts the transaction that it falls in, so in-TX samples would be nonsense. */
	u64 bits = features->event_bits & ~(samples ? PMU_EVENT_IN_TX : 0);

	if (event->flags & ~EVENT_FLAGS || (event->flags & EXCLUDE_BOTH) == EXCLUDE_BOTH ||
	    hweight32(kind) > 1 || event->config & ~bits || event->reserved ||
	    !extra_is_valid(event, features))
		return -EINVAL;
	if (event->counter >= 64 ||
	    !(BIT_ULL(event->counter) &
	      (samples ? features->pebs_counters : features->usable_counters)))
		return -EOPNOTSUPP;
	if (event->counter >= PMU_FIXED0 && (event->config || (kind && samples)))
		return -EINVAL;
	if (kind == SIMPLE_PEBS_EVENT_PRECISE_STORE &&
	    (features->format != 1 || event->counter != PRECISE_STORE_COUNTER))
		return -EOPNOTSUPP;
	if (!samples)
		return event->period || event->frequency ? -EINVAL : 0;
	return period_is_valid(event->period) ? 0 : -ERANGE;
}

static bool events_conflict(const struct simple_pebs_event *a, const struct simple_pebs_event *b)
{
	return a->counter == b->counter ||
	       (a->flags & b->flags & EXTRA_FLAGS && a->extra != b->extra);
}

static int check_events(struct config *config, const struct pmu_features *features)
{
	for (unsigned int i = 0; i < config->setup.nr_events; i++) {
		struct simple_pebs_event *event = &config->events[i];
		int err = check_event(event, features);

		if (err)
			return err;
		for (unsigned int other = 0; other < i; other++)
			if (events_conflict(event, &config->events[other]))
				return -EINVAL;
		/* perf may put the event on any counter. */
		if (event->counter >= PMU_FIXED0)
			event->config =
				event->counter == PMU_FIXED0 ? EVENT_INSTRUCTIONS : EVENT_CYCLES;
		config->event_on[event->counter] = i;
		config->counters |= BIT_ULL(event->counter);
		if (event->period)
			config->pebs_counters |= BIT_ULL(event->counter);
	}
	return config->pebs_counters ? 0 : -EINVAL;
}

static bool fields_are_consistent(const struct simple_pebs_setup *setup)
{
	u64 fields = setup->sample_type;

	if (setup->flags & SIMPLE_PEBS_SETUP_PACKED && fields != OUTPUT_BASIC_FIELDS)
		return false;
	if (setup->flags & SIMPLE_PEBS_SETUP_RAW_RECORD && !(fields & PERF_SAMPLE_RAW))
		return false;
	if (fields & PERF_SAMPLE_BRANCH_STACK ? !lbr_supports(setup->branch_type) :
						setup->branch_type)
		return false;
	return !(fields & PERF_SAMPLE_REGS_INTR) == !setup->regs &&
	       !(setup->regs & ~(RECORD_GENERAL_REGS | RECORD_XMM_REGS));
}

/* Adaptive records cost more with each group, so ask only for those that a field needs. */
static int check_fields(struct config *config, const struct pmu_features *features)
{
	const struct simple_pebs_setup *setup = &config->setup;
	bool stacks = setup->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK;

	if (!fields_are_consistent(setup))
		return -EINVAL;
	config->groups = (setup->sample_type & OUTPUT_MEMORY_FIELDS ? RECORD_MEMORY : 0) |
			 (setup->regs & RECORD_GENERAL_REGS ? RECORD_REGS : 0) |
			 (setup->regs & RECORD_XMM_REGS ? RECORD_XMM : 0) |
			 (setup->branch_type ? RECORD_BRANCHES : 0);
	if (setup->sample_type & ~probe_fields(features) || config->groups & ~features->groups)
		return -EOPNOTSUPP;
	if (stacks ? !features->call_stacks : setup->sample_type & PERF_SAMPLE_CALLCHAIN)
		return -EOPNOTSUPP;
	if (setup->branch_type)
		config->groups |= (features->branches - 1) << RECORD_BRANCH_COUNT_SHIFT;

	/* Registers can hold the kernel's secrets. */
	if (setup->regs || setup->flags & SIMPLE_PEBS_SETUP_RAW_RECORD)
		return security_locked_down(LOCKDOWN_PERF);
	return 0;
}

static bool samples_the_kernel(const struct simple_pebs_event *event)
{
	return event->period && !(event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL);
}

/* The records that @events of each kind make in the kernel, if @changed had @period. */
static u32 kernel_records(const struct config *config, u32 events, unsigned int changed, u64 period)
{
	u32 records = 0;

	for (unsigned int i = 0; i < config->setup.nr_events; i++)
		if (samples_the_kernel(&config->events[i]))
			records += events / (i == changed ? period : config->events[i].period);
	return records;
}

int setup_check_period(const struct config *config, unsigned int event, u64 period)
{
	if (event >= config->setup.nr_events || !config->events[event].period)
		return -EINVAL;
	if (!period_is_valid(period))
		return -ERANGE;
	/* Else the end of each NMI could fill the buffer, and the CPU would do nothing else. */
	return kernel_records(config, MIN_EVENTS_PER_INTERRUPT, event, period) > config->batch ?
		       -ERANGE :
		       0;
}

bool setup_suits_single_records(const struct config *config)
{
	return !kernel_records(config, MIN_EVENTS_PER_SINGLE_RECORD - 1, 0,
			       config->events[0].period);
}

u64 setup_shortest_period(const struct config *config, unsigned int event)
{
	u64 period = PMU_MIN_PERIOD;

	if (!samples_the_kernel(&config->events[event]))
		return period;
	if (config->setup.flags & SIMPLE_PEBS_SETUP_SHARE)
		period = MIN_EVENTS_PER_SINGLE_RECORD;
	return max_t(
		u64, period,
		DIV_ROUND_UP(MIN_EVENTS_PER_INTERRUPT * config->setup.nr_events, config->batch));
}

/* With frequencies, a batch is not much more than a window's worth: so a flood is soon noticed. */
static u32 batch_for_rate(const struct config *config)
{
	u64 frequency = 0;

	for (unsigned int i = 0; i < config->setup.nr_events; i++) {
		if (config->events[i].period && !config->events[i].frequency)
			return U32_MAX;
		frequency += config->events[i].frequency;
	}
	return clamp_t(u64, frequency * 2 * RATE_WINDOW_NS / NSEC_PER_SEC, DS_MIN_RECORDS, U32_MAX);
}

static int check_sizes(struct config *config, const struct pmu_features *features)
{
	struct simple_pebs_setup *setup = &config->setup;
	u32 record_size = record_bytes(config->format, config->groups);
	u64 ring_size = (u64)setup->ring_pages * PAGE_SIZE;
	unsigned int first;

	setup->buffer_size = setup->buffer_size ?: ds_default_size(features);
	setup->watermark = setup->watermark ?: ring_size / 4;
	if (!is_power_of_2(setup->ring_pages) || !is_power_of_2(setup->buffer_size))
		return -EINVAL;
	if (setup->ring_pages > SETUP_MAX_RING_PAGES || setup->watermark > ring_size / 2 ||
	    setup->buffer_size < max_t(u32, DS_MIN_SIZE, DS_MIN_RECORDS * record_size) ||
	    setup->buffer_size > ds_max_size(features) || setup->budget_percent > 100)
		return -ERANGE;
	if ((setup->max_age_us && setup->max_age_us < SIMPLE_PEBS_MIN_AGE_US) ||
	    setup->cpu_share_ppm > 1000000)
		return -ERANGE;

	/* perf's buffer is of this size. */
	if (setup->flags & SIMPLE_PEBS_SETUP_SHARE)
		setup->buffer_size = min_t(u32, setup->buffer_size, DS_SHARED_SIZE);
	config->batch = min(setup->buffer_size / record_size, batch_for_rate(config));
	first = config->event_on[__ffs64(config->pebs_counters)];
	return setup_check_period(config, first, config->events[first].period);
}

int setup_check(struct config *config, const struct pmu_features *features)
{
	const struct simple_pebs_setup *setup = &config->setup;
	int err;

	if (setup->flags & ~SETUP_FLAGS)
		return -EINVAL;
	if (setup->flags & SIMPLE_PEBS_SETUP_PRIME_COUNTERS && features->format != 1)
		return -EOPNOTSUPP;
	config->format = features->format;
	config->retire_latency = features->retire_latency;
	config->arch_lbr = features->arch_lbr;

	err = check_events(config, features);
	if (!err)
		err = check_fields(config, features);
	return err ?: check_sizes(config, features);
}
