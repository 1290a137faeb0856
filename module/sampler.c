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
#include "scope.h"
#include "stacks.h"

/* The longest that a counter can be silent for a wrong reason, with nothing else to notice it. */
#define CHECK_INTERVAL_NS (100 * NSEC_PER_MSEC)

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

static void return_buffer(struct sampler *sampler)
{
	if (!sampler->has_buffer)
		return;
	borrow_return(&sampler->borrowed, 0);
	ds_unload(&sampler->ds);
	sampler->has_buffer = false;
}

/* The buffer stays until the sampler is detached, so that the latest of records has a place. */
static void return_counters(struct sampler *sampler)
{
	borrow_return(&sampler->borrowed, sampler->borrowed_for_buffer);
	if (sampler->config.groups & RECORD_BRANCHES)
		lbr_unload(&sampler->features);
}

static bool load(struct sampler *sampler)
{
	struct borrowed *borrowed = &sampler->borrowed;

	if (sampler->has_buffer) {
		ds_reload(&sampler->ds);
		borrow_renew(borrowed);
	} else {
		ds_load(&sampler->ds, borrowed);
		sampler->borrowed_for_buffer = borrowed->count;
		sampler->has_buffer = true;
	}
	if (sampler->config.groups & RECORD_BRANCHES)
		lbr_load(&sampler->features, sampler->config.setup.branch_type, borrowed);
	counters_load(&sampler->counters, &sampler->ds, borrowed);
	if (borrowed->failed) {
		return_counters(sampler);
		return_buffer(sampler);
		return false;
	}
	WRITE_ONCE(sampler->loaded, true);
	return true;
}

static void unload(struct sampler *sampler)
{
	if (!borrow_is_intact(&sampler->borrowed))
		sampler->tampered = true;
	drain(sampler);
	counters_save(&sampler->counters);
	sampler->has_counted = false;
	WRITE_ONCE(sampler->loaded, false);
	return_counters(sampler);
	/* Only with PEBS off is it sure that no record follows. */
	if (ds_filled(&sampler->ds))
		drain(sampler);
	counters_clear_status(&sampler->counters);
}

/*
 * Looks for what would silence a counter, and only reads unless it finds something. It then
 * unloads the PMU, and leave() programs all of it anew.
 */
static void check(struct sampler *sampler)
{
	u64 missed_before = sampler->output.stats.missed;

	if (!sampler->loaded)
		return;
	if (!borrow_is_intact(&sampler->borrowed)) {
		unload(sampler);
		return;
	}
	if (sampler->tampered || drain_finds_tampering(sampler) ||
	    !counters_are_on_course(&sampler->counters))
		drain(sampler);
	if (sampler->output.stats.missed != missed_before)
		unload(sampler);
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
	bool wanted = sampler->started && !(pause_causes(sampler) & ~SAMPLER_PAUSE(BUDGET));

	if (sampler->loaded && !wanted)
		unload(sampler);
	else if (!sampler->loaded && wanted && !load(sampler))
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

static void leave(struct sampler *sampler)
{
	for (;;) {
		update(sampler);
		barrier();
		WRITE_ONCE(sampler->busy, false);
		if (!READ_ONCE(sampler->interrupted))
			return;

		/* Do the work of the NMI that we kept out. */
		enter(sampler);
		drain_stop_counting(sampler);
		WRITE_ONCE(sampler->interrupted, false);
		if (sampler->loaded)
			drain(sampler);
	}
}

/*
 * perf's handler runs after this one if perf has any event, even one of Processor Trace, which
 * the claim does not keep out. Were it to see the threshold status, it would empty our buffer or
 * follow a NULL pointer. So every NMI, ours or not, leaves the status clear and the counters
 * stopped, until the handlers that were there before the capture have run.
 */
bool sampler_nmi_begin(void)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);
	bool ours;

	if (!sampler)
		return false;

	if (READ_ONCE(sampler->loaded)) {
		if (READ_ONCE(sampler->busy)) {
			counters_stop(&sampler->counters);
			WRITE_ONCE(sampler->interrupted, true);
		} else {
			drain(sampler);
		}
	}
	ours = counters_acknowledge(&sampler->counters);
	sampler->output.stats.interrupts += ours;
	return ours;
}

void sampler_nmi_end(void)
{
	struct sampler *sampler = this_cpu_read(attached_sampler);

	if (sampler && !READ_ONCE(sampler->busy))
		update(sampler);
}

/* Records carry no task: all that the buffer holds belongs to the task named here last. */
static void set_task(struct sampler *sampler, struct task_struct *task)
{
	u64 pid, tid;

	sampler->in_scope = scope_holds(sampler->scope, task);
	if (!sampler->in_scope)
		return;
	pid = task_tgid_nr_ns(task, sampler->pid_namespace);
	tid = task_pid_nr_ns(task, sampler->pid_namespace);
	/* As in perf, a task that has been reaped is -1, and not the idle task's 0. */
	sampler->output.task = tid || pid_alive(task) ? pid | tid << 32 : ~0ULL;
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

static void end_turn(struct sampler *sampler, struct task_struct *next)
{
	/* Calls that came after a debug exception may have gone unseen. */
	if (follows_calls(sampler) && current->mm && !lbr_resume(&sampler->features))
		stacks_save(&sampler->features, current);
	/* Stop first, or a last record would wait for the next task in scope. */
	if (sampler->counting && !scope_holds(sampler->scope, next)) {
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
		end_turn(sampler, next);
		set_task(sampler, next);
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
		/* perf has just enabled the events that waited for this, and rewritten GLOBAL_CTRL.
		 */
		check(sampler);
		update_loaded(sampler);
		drain_if_filled(sampler);
		set_task(sampler, current);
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

static enum hrtimer_restart check_periodically(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, check_timer);

	if (sampler != this_cpu_read(attached_sampler))
		return HRTIMER_NORESTART;
	enter(sampler);
	check(sampler);
	leave(sampler);
	hrtimer_forward_now(timer, CHECK_INTERVAL_NS);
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
	counters_init(&sampler->counters, &sampler->config, &sampler->features);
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

void sampler_attach(struct sampler *sampler)
{
	sampler->paused = 0;
	set_task(sampler, current);
	barrier();
	this_cpu_write(attached_sampler, sampler);
	hrtimer_start(&sampler->check_timer, CHECK_INTERVAL_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

void sampler_detach(struct sampler *sampler)
{
	WARN_ON_ONCE(sampler->loaded);
	/* After a guest, KVM puts back the DEBUGCTL that it saved before we unloaded. */
	if (sampler->config.groups & RECORD_BRANCHES)
		lbr_unload(&sampler->features);
	return_buffer(sampler);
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
		if (sampler->paused & SAMPLER_PAUSE(PMU_LOST)) {
			sampler->started = false;
			err = -EIO;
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

void sampler_stats(struct sampler *sampler, struct simple_pebs_stats *stats)
{
	u64 cycles;

	enter(sampler);
	output_stats(&sampler->output, stats, ktime_get_raw_fast_ns());
	cycles = sampler->counting ? rdtsc() - sampler->counting_since_tsc : 0;
	stats->counting_ns =
		output_cycles_to_ns(&sampler->output, sampler->counting_cycles + cycles);
	leave(sampler);
}
