// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The per-CPU state machine. Every entry point has one shape: enter(), record what has changed,
 * leave(). leave() then brings the hardware in line.
 */
#include <linux/pid_namespace.h>
#include <linux/timekeeping.h>
#include <asm/tsc.h>

#include "compat.h"
#include "drain.h"
#include "lbr.h"
#include "load.h"
#include "scope.h"
#include "setup.h"
#include "stacks.h"

/* The longest that a counter can be silent for a wrong reason, with nothing else to notice it. */
#define CHECK_INTERVAL_NS (100 * NSEC_PER_MSEC)

/* On Nehalem, perf runs four counters for a moment before it starts the PMU. */
#define PRIMING_CONTROL 0xf

static DEFINE_PER_CPU(struct sampler *, attached_sampler);

/* Nothing that can sleep or spin may run in an NMI or inside the scheduler. */
static void run_deferred(struct irq_work *work)
{
	struct sampler *sampler = container_of(work, struct sampler, deferred);
	u64 resume_in_ns = xchg(&sampler->resume_in_ns, 0);

	if (resume_in_ns)
		hrtimer_start(&sampler->resume_timer, resume_in_ns, HRTIMER_MODE_REL_PINNED_HARD);
	if (xchg(&sampler->wake, false))
		wake_up_interruptible(sampler->readers);
}

/*
 * Looks for what would silence a counter, and only reads unless it finds something. It then
 * unloads the PMU, and leave() programs all of it anew.
 */
static void check(struct sampler *sampler)
{
	u64 missed_before = sampler->output.stats.missed;

	/* perf keeps interrupts off while it has the PMU stopped, so that was someone else. */
	if (sampler->share.stopped) {
		sampler->share.stopped = false;
		sampler->tampered = true;
	}
	if (!sampler->loaded)
		return;
	if (!load_is_intact(sampler)) {
		load_undo(sampler);
		return;
	}
	if (sampler->tampered || drain_finds_tampering(sampler) ||
	    !counters_are_on_course(&sampler->counters))
		drain(sampler);
	if (sampler->output.stats.missed != missed_before)
		load_undo(sampler);
	else if (sampler->config.groups & RECORD_BRANCHES && lbr_resume(&sampler->features))
		lbr_clear(&sampler->features);
	sampler->has_counted = sampler->counting;
}

static u32 pause_causes(const struct sampler *sampler)
{
	return sampler->started ? sampler->paused | sampler->held : 0;
}

static void update_loaded(struct sampler *sampler)
{
	bool wanted = sampler->started && !sampler->share.stopped &&
		      !(pause_causes(sampler) & ~SAMPLER_PAUSE(BUDGET));

	if (sampler->loaded && !wanted)
		load_undo(sampler);
	else if (!sampler->loaded && wanted && !load_pmu(sampler))
		sampler->paused |= SAMPLER_PAUSE(PMU_LOST);
}

/* Brings the hardware, and what the reader has been told, in line with the state. */
static void update(struct sampler *sampler)
{
	update_loaded(sampler);

	if (pause_causes(sampler) != sampler->output.paused) {
		drain_if_filled(sampler);
		drain_tell(sampler, pause_causes(sampler));
	}

	if (sampler->loaded && !pause_causes(sampler) && sampler->in_scope)
		drain_start_counting(sampler);
	else
		drain_stop_counting(sampler);
}

static void enter(struct sampler *sampler)
{
	WRITE_ONCE(sampler->busy, true);
	barrier();
}

/* Does the work of an NMI that was kept out. */
static void catch_up(struct sampler *sampler)
{
	drain_stop_counting(sampler);
	WRITE_ONCE(sampler->interrupted, false);
	if (sampler->loaded) {
		/* Our last write may have undone one of perf's handler. */
		counters_stop(&sampler->counters);
		drain(sampler);
	} else if (sampler->share.others) {
		share_hand_over(&sampler->share);
	}
}

static void leave(struct sampler *sampler)
{
	for (;;) {
		update(sampler);
		barrier();
		WRITE_ONCE(sampler->busy, false);
		if (!READ_ONCE(sampler->interrupted))
			return;
		enter(sampler);
		catch_up(sampler);
	}
}

/*
 * perf's handler runs after this one if perf has any event, even one of Processor Trace, which
 * the claim does not keep out. It empties the buffer if it sees the threshold status. So every NMI,
 * ours or not, either drains or hides that status, and leaves the counters stopped until the
 * handlers that were there before the capture have run.
 */
bool sampler_nmi_begin(void)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);
	bool loaded, busy, ours;

	if (!sampler)
		return false;
	loaded = READ_ONCE(sampler->loaded);
	busy = READ_ONCE(sampler->busy);

	/* Others' records could set the status again. perf's handler ends by starting the PMU. */
	if (loaded && sampler_shares(sampler))
		native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	if (loaded && busy) {
		counters_stop(&sampler->counters);
		WRITE_ONCE(sampler->interrupted, true);
	} else if (loaded) {
		drain(sampler);
	}
	if (sampler_shares(sampler))
		ours = counters_acknowledge_shared(&sampler->counters, loaded && busy);
	else
		ours = counters_acknowledge(&sampler->counters);
	sampler->output.stats.interrupts += ours;
	return ours;
}

void sampler_nmi_end(void)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);

	if (!sampler)
		return;
	if (READ_ONCE(sampler->share.frozen))
		native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	/* perf starts the PMU before it unmasks the interrupt, and a record can fall in between. */
	if (READ_ONCE(sampler->share.others))
		counters_rearm_threshold(&sampler->counters);
	if (!READ_ONCE(sampler->busy))
		update(sampler);
}

/* As in perf, a task that has been reaped is -1, and not the idle task's 0. */
static u64 task_ids(struct task_struct *task, struct pid_namespace *namespace)
{
	u64 pid = task->tgid, tid = task->pid;

	if (!pid_alive(task))
		return ~0ULL;
	if (namespace != &init_pid_ns) {
		pid = task_tgid_nr_ns(task, namespace);
		tid = task_pid_nr_ns(task, namespace);
	}
	return pid | tid << 32;
}

/* Records carry no task: all that the buffer holds belongs to the task named here last. */
static void set_task(struct sampler *sampler, struct task_struct *task, bool in_scope)
{
	sampler->in_scope = in_scope;
	if (!in_scope)
		return;
	sampler->output.task = task_ids(task, sampler->pid_namespace);
	if (sampler->loaded && sampler->config.groups & RECORD_BRANCHES)
		lbr_clear(&sampler->features);
}

/* Gives the current CPU's sampler, entered, or NULL. Interrupts are off until leave_local(). */
static struct sampler *enter_local(unsigned long *flags)
{
	struct sampler *sampler;

	local_irq_save(*flags);
	sampler = this_cpu_read(attached_sampler);
	if (sampler)
		enter(sampler);
	return sampler;
}

static void leave_local(struct sampler *sampler, unsigned long flags)
{
	if (sampler)
		leave(sampler);
	local_irq_restore(flags);
}

/* Whether the CPU's branch records hold the call stack of the current task. */
static bool follows_calls(const struct sampler *sampler)
{
	return sampler->loaded && sampler->in_scope && sampler_has_stacks(sampler);
}

static void spare_stacks_of_perf(struct sampler *sampler, bool next_in_scope)
{
	struct share *share = &sampler->share;

	share->leaving = sampler->loaded && next_in_scope ? current : NULL;
	if (share->leaving)
		lbr_read_stack(&sampler->features, &share->leaving_stack);
	else if (follows_calls(sampler))
		lbr_clear(&sampler->features); /* or perf may take them for those that it left */
}

static void end_turn(struct sampler *sampler, bool next_in_scope)
{
	/* Calls that came after a debug exception may have gone unseen. */
	if (follows_calls(sampler) && current->mm && !lbr_resume(&sampler->features))
		stacks_save(&sampler->features, current);
	if (sampler_has_stacks(sampler) && sampler_shares(sampler))
		spare_stacks_of_perf(sampler, next_in_scope);
	/* Stop first, or a last record would wait for the next task in scope. */
	if (sampler->counting && !next_in_scope) {
		drain_stop_counting(sampler);
		if (!counters_are_on_course(&sampler->counters))
			drain(sampler);
	}
	drain_if_filled(sampler);
}

void sampler_switch_to(struct task_struct *next)
{
	unsigned long flags;
	struct sampler *sampler = enter_local(&flags);

	if (sampler) {
		bool in_scope = scope_holds(sampler->scope, next);

		end_turn(sampler, in_scope);
		set_task(sampler, next, in_scope);
		if (follows_calls(sampler))
			stacks_restore(&sampler->features, next);
		sampler->paused &= ~SAMPLER_PAUSE(GUEST);
	}
	leave_local(sampler, flags);
}

void sampler_fork(struct task_struct *child)
{
	unsigned long flags;
	struct sampler *sampler = enter_local(&flags);

	if (sampler && follows_calls(sampler)) {
		if (child->tgid == current->tgid)
			stacks_save_empty(child);
		else
			stacks_save(&sampler->features, child);
	}
	leave_local(sampler, flags);
}

void sampler_exec(void)
{
	unsigned long flags;
	struct sampler *sampler = enter_local(&flags);

	if (sampler) {
		/* perf has just enabled the events that waited for this. */
		check(sampler);
		update_loaded(sampler);
		drain_if_filled(sampler);
		set_task(sampler, current, scope_holds(sampler->scope, current));
		if (follows_calls(sampler))
			stacks_begin_program(&sampler->features);
	}
	leave_local(sampler, flags);
}

/* Samples that their drain dates or translates need one before their addresses change meaning. */
void sampler_before_mapping(void)
{
	unsigned long flags;
	struct sampler *sampler = enter_local(&flags);

	if (sampler && (!sampler->output.layout.tsc_at || sampler->config.find_page ||
			sampler->config.setup.flags & SIMPLE_PEBS_SETUP_PACKED))
		drain_if_filled(sampler);
	leave_local(sampler, flags);
}

/* KVM leaves our counters on, and they would write records through the guest's page tables. */
void sampler_before_guest(void)
{
	unsigned long flags;
	struct sampler *sampler = enter_local(&flags);

	if (sampler)
		sampler->paused |= SAMPLER_PAUSE(GUEST);
	leave_local(sampler, flags);
}

/*
 * perf stops the whole PMU before it drains, moves or reschedules any event, and has interrupts
 * off until it starts it again. Its NMI handler does neither to ours. While we are busy, it is we
 * who have called perf.
 */
void sampler_global_control_written(u64 value)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);
	unsigned long flags;

	if (!sampler || in_nmi() || READ_ONCE(sampler->busy) ||
	    (value == PRIMING_CONTROL && sampler->config.format == 1))
		return;
	sampler = enter_local(&flags);
	if (sampler) {
		sampler->share.stopped = !value;
		if (value)
			sampler->paused &= ~SAMPLER_PAUSE(PMU_LOST);
		sampler->share.just_started = value;
		update_loaded(sampler);
		sampler->share.just_started = false;
	}
	leave_local(sampler, flags);
}

/* perf may do this in an NMI, so the register cannot be read and changed safely. */
void sampler_fixed_control_written(u64 value)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);

	if (sampler)
		WRITE_ONCE(sampler->counters.fixed_stopped,
			   value & ~(sampler->loaded ? sampler->counters.fixed_enable : 0));
}

void sampler_debug_exception(void)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);

	if (sampler && READ_ONCE(sampler->loaded) && sampler->config.groups & RECORD_BRANCHES)
		lbr_resume(&sampler->features);
}

/* A crash kernel would fault on the first record. Should this one live on, check() repairs it. */
void sampler_oops(void)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);

	if (sampler && READ_ONCE(sampler->loaded))
		counters_halt(&sampler->counters);
}

static u64 check_interval_ns(const struct sampler *sampler)
{
	u64 age_ns = (u64)sampler->config.setup.max_age_us * NSEC_PER_USEC;
	/* With a little more than a window, each check ends one. */
	u64 ns = sampler->retunes ? RATE_WINDOW_NS * 9 / 8 : CHECK_INTERVAL_NS;

	return sampler->started ? min_not_zero(ns, age_ns) : CHECK_INTERVAL_NS;
}

static void start_checks(struct sampler *sampler)
{
	hrtimer_start(&sampler->check_timer, check_interval_ns(sampler),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

/* Makes all that has been sampled due, whatever the watermark. */
static void deliver(struct sampler *sampler)
{
	u64 head;

	drain_if_filled(sampler);
	head = sampler->output.ring.published;
	if (head == sampler->due)
		return;
	WRITE_ONCE(sampler->due, head);
	drain_wake_reader(sampler);
}

bool sampler_is_readable(const struct sampler *sampler)
{
	const struct ring *ring = &sampler->output.ring;

	return ring_readable(ring) ||
	       (s64)(READ_ONCE(sampler->due) - READ_ONCE(ring->page->data_tail)) > 0;
}

static enum hrtimer_restart check_periodically(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, check_timer);

	if (sampler != this_cpu_read(attached_sampler))
		return HRTIMER_NORESTART;
	enter(sampler);
	check(sampler);
	if (sampler->retunes && sampler->loaded)
		drain(sampler);
	if (sampler->config.setup.max_age_us)
		deliver(sampler);
	leave(sampler);
	hrtimer_forward_now(timer, check_interval_ns(sampler));
	return HRTIMER_RESTART;
}

static enum hrtimer_restart end_budget_pause(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, resume_timer);

	/* Once it is detached, sampler_attach() ends the pause. */
	if (sampler == this_cpu_read(attached_sampler)) {
		enter(sampler);
		sampler->paused &= ~SAMPLER_PAUSE(BUDGET);
		leave(sampler);
	}
	return HRTIMER_NORESTART;
}

void sampler_init(struct sampler *sampler)
{
	output_init(&sampler->output, &sampler->config, tsc_khz);
	counters_init(&sampler->counters, &sampler->config, &sampler->features, &sampler->output);
	sampler->retunes = rate_is_wanted(&sampler->config);
	sampler->output.periods_changed = sampler->retunes;
	sampler->budget.percent = sampler->config.setup.budget_percent;
	sampler->held = SAMPLER_PAUSE(OFFLINE);
	init_irq_work(&sampler->deferred, run_deferred);
	hrtimer_setup(&sampler->resume_timer, end_budget_pause, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_setup(&sampler->check_timer, check_periodically, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

void sampler_sync(struct sampler *sampler)
{
	hrtimer_cancel(&sampler->check_timer);
	irq_work_sync(&sampler->deferred);
	hrtimer_cancel(&sampler->resume_timer);
}

/* Sharing rests on what perf does inside, so see that it does. */
static bool notices_perf(struct sampler *sampler)
{
	bool noticed;

	rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, sampler->counters.fixed_stopped);
	share_stop_perf(&sampler->share);
	noticed = sampler->share.stopped;
	share_start_perf(&sampler->share);
	return noticed && !sampler->share.stopped;
}

int sampler_attach(struct sampler *sampler)
{
	sampler->paused = 0;
	set_task(sampler, current, scope_holds(sampler->scope, current));
	barrier();
	this_cpu_write(attached_sampler, sampler);
	if (sampler_shares(sampler) && !notices_perf(sampler)) {
		this_cpu_write(attached_sampler, NULL);
		return -EMEDIUMTYPE;
	}
	start_checks(sampler);
	return 0;
}

void sampler_detach(struct sampler *sampler)
{
	WARN_ON_ONCE(sampler->loaded);
	load_finish(sampler);
	this_cpu_write(attached_sampler, NULL);
}

void sampler_hold(struct sampler *sampler, u32 causes)
{
	enter(sampler);
	sampler->held = causes;
	leave(sampler);
}

int sampler_start(struct sampler *sampler)
{
	int err = 0;

	enter(sampler);
	if (!sampler->started) {
		/* Sets the time that no sample can precede. */
		drain_tell(sampler, sampler->output.paused);
		sampler->started = true;
		update_loaded(sampler);
		/* What keeps a shared capture off the PMU may pass. */
		if (sampler->paused & SAMPLER_PAUSE(PMU_LOST) && !sampler_shares(sampler)) {
			sampler->started = false;
			err = -EIO;
		} else if (sampler == this_cpu_read(attached_sampler)) {
			start_checks(sampler);
		}
	}
	leave(sampler);
	return err;
}

void sampler_stop(struct sampler *sampler)
{
	enter(sampler);
	sampler->started = false;
	leave(sampler);
	sampler_flush(sampler);
}

void sampler_flush(struct sampler *sampler)
{
	enter(sampler);
	check(sampler);
	if (sampler->loaded)
		drain(sampler);
	else
		drain_tell(sampler, sampler->output.paused);
	leave(sampler);
}

static void change_period(struct sampler *sampler, unsigned int event, u64 period)
{
	/* Whether a shared capture can run beside others depends on its periods. */
	if (sampler_shares(sampler)) {
		if (sampler->loaded)
			load_undo(sampler);
		sampler->paused &= ~SAMPLER_PAUSE(PMU_LOST);
	}
	if (sampler->loaded)
		drain(sampler);
	counters_set_period(&sampler->counters, event, period);
	if (sampler->loaded)
		counters_load_period(&sampler->counters, event, &sampler->ds);
}

int sampler_set_period(struct sampler *sampler, unsigned int event, u64 period)
{
	int err;

	enter(sampler);
	err = setup_check_period(&sampler->config, event, period);
	if (!err)
		change_period(sampler, event, period);
	leave(sampler);
	return err;
}

void sampler_stats(struct sampler *sampler, struct simple_pebs_stats *stats)
{
	u64 cycles;

	enter(sampler);
	if (sampler->loaded)
		counters_read_plain(&sampler->counters);
	output_stats(&sampler->output, stats, ktime_get_raw_fast_ns());
	for (unsigned int i = 0; i < sampler->config.setup.nr_events; i++)
		stats->periods[i] = sampler->config.events[i].period;
	cycles = sampler->counting ? rdtsc() - sampler->counting_since_tsc : 0;
	stats->counting_ns =
		output_cycles_to_ns(&sampler->output, sampler->counting_cycles + cycles);
	leave(sampler);
}
