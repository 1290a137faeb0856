// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Programs, starts and stops the counters. */
#include <asm/apic.h>
#include <asm/perf_event.h>

#include "compat.h"
#include "counters.h"

/* From perfmon version 6 each counter has a block of registers. */
#define MSR_V6_GENERAL 0x1900
#define MSR_V6_FIXED   0x1980
#define V6_STRIDE      4
#define V6_SELECT      1
#define V6_CFG_B       2
#define V6_CFG_C       3

/* A fixed counter's bits of FIXED_CTR_CTRL, shifted by 4 for each counter. */
#define FIXED_KERNEL	BIT_ULL(0)
#define FIXED_USER	BIT_ULL(1)
#define FIXED_INTERRUPT BIT_ULL(3)
#define FIXED_ADAPTIVE	BIT_ULL(32)
#define FIXED_ALL	(GENMASK_ULL(3, 0) | FIXED_ADAPTIVE)

#define ENABLE_LOAD_LATENCY(counter) BIT_ULL(32 + (counter))
#define ENABLE_PRECISE_STORE	     BIT_ULL(63)
#define CFG_C_ENABLE		     BIT_ULL(63)

#define STATUS_ARCH_THRESHOLD BIT_ULL(54)

/* Broadwell's erratum wants a starting count that is a multiple of this. */
#define COUNT_GRANULE 64

static u32 value_msr(const struct pmu_features *features, unsigned int counter)
{
	bool fixed = counter >= PMU_FIXED0;
	unsigned int index = fixed ? counter - PMU_FIXED0 : counter;

	if (features->version >= 6)
		return (fixed ? MSR_V6_FIXED : MSR_V6_GENERAL) + V6_STRIDE * index;
	return (fixed ? MSR_CORE_PERF_FIXED_CTR0 : MSR_IA32_PERFCTR0) + index;
}

static u32 select_msr(const struct pmu_features *features, unsigned int counter)
{
	if (features->version >= 6)
		return value_msr(features, counter) + V6_SELECT;
	return MSR_ARCH_PERFMON_EVENTSEL0 + counter;
}

static u64 threshold_status(const struct counters *counters)
{
	return pmu_is_arch(counters->features) ? STATUS_ARCH_THRESHOLD : GLOBAL_STATUS_BUFFER_OVF;
}

/* An interrupt also freezes the branch stack, if perf has ever asked for that. */
static u64 interrupt_status(const struct counters *counters)
{
	return threshold_status(counters) |
	       (counters->config->groups & RECORD_BRANCHES ? GLOBAL_STATUS_LBRS_FROZEN : 0);
}

/* The interrupt bits stay clear: only the buffer's threshold interrupts, not each overflow. */
static void init_event(struct counters *counters, unsigned int i)
{
	const struct simple_pebs_event *event = &counters->config->events[i];
	const struct pmu_features *features = counters->features;
	bool user = !(event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_USER);
	bool kernel = !(event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL);
	bool adaptive = features->baseline && counters->config->groups && event->period;

	counters->events[i].value_msr = value_msr(features, event->counter);
	counters->events[i].left = event->period;
	if (event->counter >= PMU_FIXED0) {
		unsigned int shift = 4 * (event->counter - PMU_FIXED0);

		counters->fixed_ours |= FIXED_ALL << shift;
		counters->fixed_enable |= ((user ? FIXED_USER : 0) | (kernel ? FIXED_KERNEL : 0))
					  << shift;
		counters->fixed_adaptive |= (adaptive ? FIXED_ADAPTIVE : 0) << shift;
		counters->events[i].mask = GENMASK_ULL(features->fixed_width - 1, 0);
		return;
	}

	counters->events[i].select_msr = select_msr(features, event->counter);
	counters->events[i].select = event->config | (user ? ARCH_PERFMON_EVENTSEL_USR : 0) |
				     (kernel ? ARCH_PERFMON_EVENTSEL_OS : 0) |
				     (adaptive ? ICL_EVENTSEL_ADAPTIVE : 0);
	counters->events[i].mask = GENMASK_ULL(features->general_width - 1, 0);
	if (event->flags & SIMPLE_PEBS_EVENT_LOAD_LATENCY && features->version < 5)
		counters->pebs_enable |= ENABLE_LOAD_LATENCY(event->counter);
	if (event->flags & SIMPLE_PEBS_EVENT_PRECISE_STORE)
		counters->pebs_enable |= ENABLE_PRECISE_STORE;
}

void counters_init(struct counters *counters, const struct config *config,
		   const struct pmu_features *features)
{
	counters->config = config;
	counters->features = features;
	counters->pebs_enable = config->pebs_counters;
	for (unsigned int i = 0; i < config->setup.nr_events; i++)
		init_event(counters, i);
}

bool counters_in_use(const struct pmu_features *features, u64 wanted)
{
	unsigned int counter;
	u64 value;

	for_each_bit(counter, features->counters & PMU_GENERAL_COUNTERS) {
		if (!rdmsrq_safe(select_msr(features, counter), &value) &&
		    value & ARCH_PERFMON_EVENTSEL_ENABLE &&
		    (value & ARCH_PERFMON_EVENTSEL_INT || wanted & BIT_ULL(counter)))
			return true;
	}
	if (rdmsrq_safe(MSR_CORE_PERF_FIXED_CTR_CTRL, &value))
		return false;
	for (u32 bits = value; bits; bits >>= 4)
		if (bits & (FIXED_KERNEL | FIXED_USER) && bits & FIXED_INTERRUPT)
			return true;
	return false;
}

/* On Nehalem and Westmere a counter may miscount until these events have run for a moment. */
static void prime(struct borrowed *borrowed)
{
	static const u32 selects[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };
	unsigned int before = borrowed->count;
	bool failed;

	borrow_msr(borrowed, MSR_CORE_PERF_GLOBAL_CTRL, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(selects); i++) {
		borrow_msr(borrowed, MSR_IA32_PERFCTR0 + i, 0);
		borrow_msr(borrowed, MSR_ARCH_PERFMON_EVENTSEL0 + i, selects[i]);
	}
	borrow_msr(borrowed, MSR_CORE_PERF_GLOBAL_CTRL, GENMASK(ARRAY_SIZE(selects) - 1, 0));
	failed = borrowed->failed;
	borrow_return(borrowed, before);
	borrowed->failed = failed;
}

static u64 cfg_c(const struct counters *counters, const struct simple_pebs_event *event)
{
	return CFG_C_ENABLE | record_arch_groups(counters->config->groups) | (u32)-event->period;
}

static void load_event(struct counters *counters, unsigned int i, struct ds *ds,
		       struct borrowed *borrowed)
{
	const struct simple_pebs_event *event = &counters->config->events[i];
	u64 mask = counters->events[i].mask;

	if (event->flags & SIMPLE_PEBS_EVENT_LOAD_LATENCY)
		borrow_and_watch(borrowed, MSR_PEBS_LD_LAT_THRESHOLD, event->extra, ~0ULL);
	if (event->flags & SIMPLE_PEBS_EVENT_FRONTEND)
		borrow_and_watch(borrowed, MSR_PEBS_FRONTEND, event->extra, ~0ULL);
	/* perf leaves it set, and another counter's overflow would then reload this one. */
	if (counters->features->reloadable_counters & BIT_ULL(event->counter))
		borrow_and_watch(borrowed, counters->events[i].value_msr + V6_CFG_B, 0, ~0ULL);
	borrow_msr(borrowed, counters->events[i].value_msr, -counters->events[i].left & mask);
	if (counters->events[i].select_msr)
		borrow_msr(borrowed, counters->events[i].select_msr, counters->events[i].select);
	if (!event->period)
		return;
	ds_set_reload(ds, event->counter, -event->period & mask);
	if (pmu_is_arch(counters->features))
		borrow_and_watch(borrowed, counters->events[i].value_msr + V6_CFG_C,
				 cfg_c(counters, event), ~0ULL);
}

void counters_load(struct counters *counters, struct ds *ds, struct borrowed *borrowed)
{
	const struct config *config = counters->config;
	u64 fixed, global;

	if (config->setup.flags & SIMPLE_PEBS_SETUP_PRIME_COUNTERS)
		prime(borrowed);
	counters_clear_status(counters);
	if (counters->fixed_ours) {
		rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, fixed);
		counters->fixed_stopped =
			(fixed & ~counters->fixed_ours) | counters->fixed_adaptive;
		borrow_msr(borrowed, MSR_CORE_PERF_FIXED_CTR_CTRL, counters->fixed_stopped);
	}
	if (counters->features->baseline)
		borrow_and_watch(borrowed, MSR_PEBS_DATA_CFG, config->groups, ~0ULL);
	for (unsigned int i = 0; i < config->setup.nr_events; i++)
		load_event(counters, i, ds, borrowed);
	if (!pmu_is_arch(counters->features))
		borrow_and_watch(borrowed, MSR_IA32_PEBS_ENABLE, counters->pebs_enable, ~0ULL);

	apic->write(APIC_LVTPC, APIC_DM_NMI);
	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, global);
	borrow_and_watch(borrowed, MSR_CORE_PERF_GLOBAL_CTRL, global | config->counters,
			 config->counters);
}

/* The events until a sampling counter overflows; 0 or less once it has. */
static s64 events_left(const struct counters *counters, unsigned int i)
{
	u64 value;

	rdmsrq(counters->events[i].value_msr, value);
	return -sign_extend64(value, fls64(counters->events[i].mask) - 1);
}

void counters_save(struct counters *counters)
{
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++) {
		u64 period = counters->config->events[i].period;
		u64 left = max_t(s64, events_left(counters, i), PMU_MIN_PERIOD);

		counters->events[i].left = min(round_up(left, COUNT_GRANULE), period);
	}
}

static void set_counting(const struct counters *counters, bool on)
{
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (counters->events[i].select_msr)
			wrmsrq(counters->events[i].select_msr,
			       counters->events[i].select |
				       (on ? ARCH_PERFMON_EVENTSEL_ENABLE : 0));
	if (counters->fixed_ours)
		wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL,
		       counters->fixed_stopped | (on ? counters->fixed_enable : 0));
}

void counters_start(const struct counters *counters)
{
	set_counting(counters, true);
}

void counters_stop(const struct counters *counters)
{
	set_counting(counters, false);
}

bool counters_are_running(const struct counters *counters)
{
	u64 value;

	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++) {
		if (!counters->events[i].select_msr)
			continue;
		rdmsrq(counters->events[i].select_msr, value);
		if (value != (counters->events[i].select | ARCH_PERFMON_EVENTSEL_ENABLE))
			return false;
	}
	if (!counters->fixed_ours)
		return true;
	rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, value);
	return (value & counters->fixed_ours) ==
	       (counters->fixed_adaptive | counters->fixed_enable);
}

static void set_pebs(const struct counters *counters, unsigned int i, bool on)
{
	const struct simple_pebs_event *event = &counters->config->events[i];

	if (pmu_is_arch(counters->features))
		wrmsrq(counters->events[i].value_msr + V6_CFG_C,
		       cfg_c(counters, event) & ~(on ? 0 : CFG_C_ENABLE));
	else
		wrmsrq(MSR_IA32_PEBS_ENABLE, on ? counters->pebs_enable : 0);
}

void counters_halt(const struct counters *counters)
{
	counters_stop(counters);
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (counters->config->events[i].period)
			set_pebs(counters, i, false);
}

/* Turning PEBS off disarms a counter that has only just overflowed. */
static void reload(const struct counters *counters, unsigned int i, u64 left)
{
	set_pebs(counters, i, false);
	wrmsrq(counters->events[i].value_msr, -left & counters->events[i].mask);
	wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, BIT_ULL(counters->config->events[i].counter));
	set_pebs(counters, i, true);
}

static bool is_on_course(s64 left, s64 period)
{
	return left > 0 && left <= period;
}

bool counters_are_on_course(const struct counters *counters)
{
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++) {
		u64 period = counters->config->events[i].period;

		if (period && !is_on_course(events_left(counters, i), period))
			return false;
	}
	return true;
}

/*
 * For a counter that has passed zero within the last period, with room in the buffer. Returns the
 * events to wait for its record, 0 to leave it armed, or -1 if it has had that chance already.
 *
 * Whether an armed counter outlasts a stop is not documented. It is trusted to, until one fails.
 */
static s64 second_chance(struct counters *counters, struct counter *counter, s64 left, u64 sample)
{
	if (!left && !counters->stop_disarms) {
		counter->left_armed_for = sample;
		return 0;
	}
	if (counter->rearmed_for == sample)
		return -1;
	counter->rearmed_for = sample;
	return PMU_MIN_PERIOD;
}

/* Returns the samples that the event has missed. */
static u64 recover_event(struct counters *counters, unsigned int i, bool buffer_full,
			 struct simple_pebs_stats *stats)
{
	struct counter *counter = &counters->events[i];
	s64 period = counters->config->events[i].period, left = events_left(counters, i);
	u64 sample = stats->samples[i] + 1, missed = 0;
	s64 wait = -1;

	if (!is_on_course(left, period)) {
		counters->stop_disarms |= !buffer_full && left && counter->left_armed_for == sample;
		if (!buffer_full && left <= 0 && left > -period)
			wait = second_chance(counters, counter, left, sample);
		if (wait < 0) {
			missed = 1 + max_t(s64, -left, 0) / period;
			counter->unwritten += buffer_full ? 0 : missed;
		}
		stats->rearmed += wait > 0;
		left = wait < 0 ? period : wait;
		if (left)
			reload(counters, i, left);
	}
	stats->pending[i] = counter->unwritten * period + period - max_t(s64, left, 1);
	return missed;
}

u64 counters_recover(struct counters *counters, bool buffer_full, struct simple_pebs_stats *stats)
{
	u64 missed = 0;

	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (counters->config->events[i].period)
			missed += recover_event(counters, i, buffer_full, stats);
	stats->buffer_full += !!missed;
	stats->missed += missed;
	stats->unwritten += buffer_full ? 0 : missed;
	return missed;
}

bool counters_acknowledge(const struct counters *counters)
{
	/* Delivery masks the entry, so that tells of an interrupt whose status is long gone. */
	bool delivered = apic->read(APIC_LVTPC) & APIC_LVT_MASKED;
	u64 status;

	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	/* That interrupt is perf's to claim and to unmask. */
	if (status & GLOBAL_STATUS_TRACE_TOPAPMI)
		delivered = false;
	if (status & interrupt_status(counters))
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, status & interrupt_status(counters));
	/* After the status: the other order gives spurious NMIs from Haswell on. */
	if (delivered)
		apic->write(APIC_LVTPC, APIC_DM_NMI);
	return delivered || status & threshold_status(counters);
}

void counters_clear_status(const struct counters *counters)
{
	wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL,
	       counters->config->counters | interrupt_status(counters));
}
