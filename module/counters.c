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

#define CFG_C_RELOAD GENMASK_ULL(31, 0)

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

static bool is_shared(const struct counters *counters)
{
	return counters->config->setup.flags & SIMPLE_PEBS_SETUP_SHARE;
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
static void place_event(struct counters *counters, unsigned int i)
{
	const struct simple_pebs_event *event = &counters->config->events[i];
	const struct pmu_features *features = counters->features;
	bool user = !(event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_USER);
	bool kernel = !(event->flags & SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL);
	/* perf takes all records to be of one size. */
	bool adaptive = features->baseline && event->period &&
			(counters->config->groups || is_shared(counters));

	counters->events[i].value_msr = value_msr(features, event->counter);
	counters->events[i].select_msr = 0;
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

static void place_events(struct counters *counters)
{
	counters->pebs_enable = counters->config->pebs_counters;
	counters->fixed_ours = 0;
	counters->fixed_enable = 0;
	counters->fixed_adaptive = 0;
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		place_event(counters, i);
}

void counters_init(struct counters *counters, struct config *config,
		   const struct pmu_features *features, struct output *output)
{
	counters->config = config;
	counters->features = features;
	counters->output = output;
	/* Whenever perf stops the PMU, it turns PEBS off. */
	counters->stop_disarms = is_shared(counters);
	place_events(counters);
	for (unsigned int i = 0; i < config->setup.nr_events; i++)
		counters->events[i].left = config->events[i].period;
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

static bool is_on(const struct pmu_features *features, unsigned int counter)
{
	u64 value;

	if (counter < PMU_FIXED0) {
		rdmsrq(select_msr(features, counter), value);
		return value & ARCH_PERFMON_EVENTSEL_ENABLE;
	}
	rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, value);
	return value >> 4 * (counter - PMU_FIXED0) & (FIXED_KERNEL | FIXED_USER);
}

u64 counters_with_pebs(const struct pmu_features *features, u64 among)
{
	unsigned int counter;
	u64 value, found = 0;

	if (!pmu_is_arch(features)) {
		rdmsrq(MSR_IA32_PEBS_ENABLE, value);
		/* The upper half of the older big cores' register is for load latency. */
		if (features->version < 5 && !features->early_atom)
			value &= PMU_GENERAL_COUNTERS;
		return value & among;
	}
	/* perf leaves CFG_C as it is when an event goes. */
	for_each_bit(counter, among)
		if (is_on(features, counter) &&
		    !rdmsrq_safe(value_msr(features, counter) + V6_CFG_C, &value) &&
		    value & CFG_C_ENABLE)
			found |= BIT_ULL(counter);
	return found;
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

/* The events until a sampling counter overflows; 0 or less once it has. */
static s64 events_left(const struct counters *counters, unsigned int i)
{
	u64 value;

	rdmsrq(counters->events[i].value_msr, value);
	return -sign_extend64(value, fls64(counters->events[i].mask) - 1);
}

/* The nearest to @left that a counter may start from. */
static s64 fit_start(s64 left, s64 period)
{
	left = max_t(s64, left, PMU_MIN_PERIOD);
	return min(period % PMU_PERIOD_GRANULE ? left : round_up(left, PMU_PERIOD_GRANULE), period);
}

/* Puts the next sample off until @left more events. Where periods vary, it then says so. */
static void put_off(struct counters *counters, unsigned int i, s64 left)
{
	struct output *output = counters->output;

	if (output->periods_changed)
		output_carry(output, i, output->carried[i] + left - counters->events[i].left);
	counters->events[i].left = left;
}

static u64 starting_value(struct counters *counters, unsigned int i)
{
	struct counter *counter = &counters->events[i];
	u64 period = counters->config->events[i].period;

	if (period)
		put_off(counters, i, fit_start(counter->left, period));
	else
		counter->left = 0;
	return -counter->left & counter->mask;
}

static void load_event(struct counters *counters, unsigned int i, struct ds *ds,
		       struct borrowed *borrowed)
{
	const struct simple_pebs_event *event = &counters->config->events[i];
	const struct counter *counter = &counters->events[i];

	if (counter->select_msr)
		borrow_msr(borrowed, counter->select_msr, counter->select);
	if (event->flags & SIMPLE_PEBS_EVENT_LOAD_LATENCY)
		borrow_and_watch(borrowed, MSR_PEBS_LD_LAT_THRESHOLD, event->extra, ~0ULL);
	if (event->flags & SIMPLE_PEBS_EVENT_FRONTEND)
		borrow_and_watch(borrowed, MSR_PEBS_FRONTEND, event->extra, ~0ULL);
	/* perf leaves it set, and another counter's overflow would then reload this one. */
	if (counters->features->reloadable_counters & BIT_ULL(event->counter))
		borrow_and_watch(borrowed, counter->value_msr + V6_CFG_B, 0, ~0ULL);
	if (!is_shared(counters))
		borrow_msr(borrowed, counter->value_msr, starting_value(counters, i));
	else if (events_left(counters, i) != counter->left) /* perf has moved or restarted it */
		wrmsrq(counter->value_msr, starting_value(counters, i));
	if (!event->period)
		return;
	ds_set_reload(ds, event->counter, -event->period & counter->mask);
	if (pmu_is_arch(counters->features))
		borrow_and_watch(borrowed, counter->value_msr + V6_CFG_C, cfg_c(counters, event),
				 ~CFG_C_RELOAD);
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

void counters_adopt(struct counters *counters, struct ds *ds, struct borrowed *borrowed)
{
	place_events(counters);
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		load_event(counters, i, ds, borrowed);
}

static u64 groups_in_force(const struct counters *counters)
{
	u64 groups = counters->config->groups;

	if (counters->features->baseline)
		rdmsrq(MSR_PEBS_DATA_CFG, groups);
	return groups;
}

u32 counters_record_size(const struct counters *counters)
{
	return record_bytes(counters->config->format, groups_in_force(counters));
}

void counters_renew_groups(const struct counters *counters)
{
	u64 groups = groups_in_force(counters);

	if (counters->config->groups & ~groups)
		wrmsrq(MSR_PEBS_DATA_CFG, groups | counters->config->groups);
}

bool counters_are_enabled(const struct counters *counters)
{
	const struct config *config = counters->config;
	u64 global, pebs = config->pebs_counters;

	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, global);
	if (!pmu_is_arch(counters->features))
		rdmsrq(MSR_IA32_PEBS_ENABLE, pebs);
	return !(config->counters & ~global) && !(config->pebs_counters & ~pebs) &&
	       !(config->groups & ~groups_in_force(counters));
}

/* Reads a counter, and brings its event's count up to date. Returns the events that are left. */
static s64 settle(struct counters *counters, unsigned int i)
{
	struct simple_pebs_stats *stats = &counters->output->stats;
	struct counter *counter = &counters->events[i];
	u64 period = counters->config->events[i].period;
	s64 left = events_left(counters, i);

	if (period)
		counter->count += counter->left - left +
				  (stats->samples[i] - counter->settled_samples) * period;
	else
		counter->count += (counter->left - left) & counter->mask;
	counter->left = left;
	counter->settled_samples = stats->samples[i];
	/* A record that is late has reloaded its counter already. */
	stats->counts[i] = max_t(s64, stats->counts[i], counter->count);
	return left;
}

void counters_save(struct counters *counters)
{
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		settle(counters, i);
}

void counters_read_plain(struct counters *counters)
{
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (!counters->config->events[i].period)
			settle(counters, i);
}

/* These writes are not traced: the probe on that tracepoint is for perf's. */
static void set_counting(const struct counters *counters, bool on)
{
	u64 stopped, running;

	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (counters->events[i].select_msr)
			native_wrmsrq(counters->events[i].select_msr,
				      counters->events[i].select |
					      (on ? ARCH_PERFMON_EVENTSEL_ENABLE : 0));
	if (!counters->fixed_ours)
		return;
	/* perf's handler may change its own bits just before the write. */
	do {
		stopped = READ_ONCE(counters->fixed_stopped);
		running = (stopped & ~counters->fixed_ours) | counters->fixed_adaptive |
			  counters->fixed_enable;
		native_wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, on ? running : stopped);
	} while (stopped != READ_ONCE(counters->fixed_stopped));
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
	u64 enable;

	if (pmu_is_arch(counters->features)) {
		wrmsrq(counters->events[i].value_msr + V6_CFG_C,
		       cfg_c(counters, event) & ~(on ? 0 : CFG_C_ENABLE));
		return;
	}
	rdmsrq(MSR_IA32_PEBS_ENABLE, enable);
	enable &= ~BIT_ULL(event->counter);
	wrmsrq(MSR_IA32_PEBS_ENABLE, enable | (on ? BIT_ULL(event->counter) : 0));
}

void counters_halt(const struct counters *counters)
{
	counters_stop(counters);
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (counters->config->events[i].period)
			set_pebs(counters, i, false);
}

/* Turning PEBS off disarms a counter that has only just overflowed. */
static void reload(const struct counters *counters, unsigned int i)
{
	set_pebs(counters, i, false);
	wrmsrq(counters->events[i].value_msr, -counters->events[i].left & counters->events[i].mask);
	wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, BIT_ULL(counters->config->events[i].counter));
	set_pebs(counters, i, true);
}

void counters_set_period(struct counters *counters, unsigned int i, u64 period)
{
	struct simple_pebs_event *event = &counters->config->events[i];
	struct counter *counter = &counters->events[i];
	struct output *output = counters->output;
	s64 since_sample = event->period + output->carried[i] - counter->left;

	event->period = period;
	counter->left = fit_start(period - since_sample, period);
	output->periods_changed = true;
	output_carry(output, i, since_sample + counter->left - period);
}

void counters_load_period(const struct counters *counters, unsigned int i, struct ds *ds)
{
	const struct simple_pebs_event *event = &counters->config->events[i];

	ds_set_reload(ds, event->counter, -event->period & counters->events[i].mask);
	reload(counters, i);
}

/* One that only counts is kept from overflowing, or perf's NMI handler would restart it. */
static bool is_on_course(s64 left, s64 period)
{
	return period ? left > 0 && left <= period : left <= 0;
}

bool counters_are_on_course(const struct counters *counters)
{
	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++)
		if (!is_on_course(events_left(counters, i), counters->config->events[i].period))
			return false;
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
	if (left && counter->rearmed_for == sample)
		return -1;
	counter->rearmed_for = sample;
	return PMU_MIN_PERIOD;
}

/* Returns the samples that the event has missed. */
static u64 recover_event(struct counters *counters, unsigned int i, bool buffer_full)
{
	struct simple_pebs_stats *stats = &counters->output->stats;
	struct counter *counter = &counters->events[i];
	s64 period = counters->config->events[i].period, left = settle(counters, i);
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
		if (wait < 0)
			counter->left = period;
		else
			put_off(counters, i, wait);
		if (wait)
			reload(counters, i);
	}
	stats->pending[i] = counter->unwritten * period + period - max_t(s64, counter->left, 1);
	return missed;
}

u64 counters_recover(struct counters *counters, bool buffer_full)
{
	struct simple_pebs_stats *stats = &counters->output->stats;
	u64 missed = 0;

	for (unsigned int i = 0; i < counters->config->setup.nr_events; i++) {
		if (counters->config->events[i].period)
			missed += recover_event(counters, i, buffer_full);
		else if (!is_on_course(settle(counters, i), 0))
			wrmsrq(counters->events[i].value_msr, starting_value(counters, i));
	}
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

bool counters_acknowledge_shared(const struct counters *counters, bool hide)
{
	u64 status;

	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	if (hide && status & threshold_status(counters))
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, threshold_status(counters));
	return status & threshold_status(counters) ||
	       (!status && apic->read(APIC_LVTPC) & APIC_LVT_MASKED);
}

void counters_rearm_threshold(const struct counters *counters)
{
	u64 status;

	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	/* With the entry masked, an NMI is waiting that will see to it. */
	if (status & threshold_status(counters) && !(apic->read(APIC_LVTPC) & APIC_LVT_MASKED))
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, threshold_status(counters));
}

void counters_clear_status(const struct counters *counters)
{
	wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL,
	       counters->config->counters | interrupt_status(counters));
}
