// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The counters. Instructions are counted lazily: blocks only add to a total until one of them
 * could overflow a counter. A block's instructions count at its start, but for a final branch.
 */
#include <string.h>

#include "model.h"

/* How long a CPU may run without noticing a knob or a request from another. */
#define MAX_UNATTENDED 16384

/* A counter's settings in EVTSEL's layout, also for a fixed one. */
uint64_t counter_control(const struct pmu *pmu, unsigned int counter)
{
	uint64_t bits;

	if (counter < FIXED0)
		return pmu->evtsel[counter];
	bits = pmu->fixed_ctrl >> 4 * (counter - FIXED0);
	return (bits & BIT(0) ? EVTSEL_OS | EVTSEL_EN : 0) |
	       (bits & BIT(1) ? EVTSEL_USR | EVTSEL_EN : 0) | (bits & BIT(3) ? EVTSEL_INT : 0) |
	       (bits & BIT(32) ? EVTSEL_ADAPTIVE : 0);
}

/* CFG_C holds the low half of a negative number, or else 0. */
uint64_t counter_reload_value(const struct pmu *pmu, unsigned int counter)
{
	uint64_t low = pmu->cfg_c[counter] & CFG_C_RELOAD;

	return low ? (low | ~CFG_C_RELOAD) & COUNTER_MASK : 0;
}

/* Each instruction takes a cycle, and no event comes twice in one. */
static enum event_kind apply_counter_mask(enum event_kind kind, uint64_t evtsel)
{
	unsigned int least = FIELD(evtsel, 31, 24);
	bool always = least == 1 && kind == EVENT_INSN, never = least > 1 || kind == EVENT_NONE;

	if (!least)
		return evtsel & EVTSEL_EDGE && kind == EVENT_INSN ? EVENT_NONE : kind;
	if (evtsel & EVTSEL_EDGE)
		return always || never ? EVENT_NONE : kind;
	/* The cycles without a rarer event are taken for all cycles. */
	if (evtsel & EVTSEL_INVERT)
		return always ? EVENT_NONE : EVENT_INSN;
	return never ? EVENT_NONE : kind;
}

static enum event_kind counter_kind(const struct cpu *cpu, unsigned int counter)
{
	const struct pmu *pmu = &cpu->pmu;
	enum event_kind kind;

	if (counter >= FIXED0)
		return counter < FIXED0 + 4 ? EVENT_INSN : EVENT_NONE;
	kind = core_event(cpu->core, pmu->evtsel[counter])->kind;
	if (kind == EVENT_SLOW_LOAD && machine.chip->version < 5 &&
	    !(pmu->pebs_enable & PEBS_ENABLE_LATENCY(counter)))
		return EVENT_NONE;
	if (kind == EVENT_SOURCED_STORE && cpu->core->flags & CORE_PRECISE_STORE &&
	    !(pmu->pebs_enable & PEBS_ENABLE_STORES))
		return EVENT_NONE;
	if (kind == EVENT_FRONTEND)
		kind = pmu->frontend ? EVENT_MISPREDICT : EVENT_NONE;
	return apply_counter_mask(kind, pmu->evtsel[counter]);
}

/*
 * KVM has the host's perf choose a counter: a fixed one if the event has one, or else the lowest
 * that is free. It does not run a precise event for which that is not the guest's own choice.
 */
static uint64_t cross_mapped(const struct cpu *cpu)
{
	uint64_t counters = 0, next = 0;

	for_each_bit(i, cpu->core->counters & cpu->pmu.global_ctrl & GENERAL_COUNTERS) {
		uint64_t evtsel = cpu->pmu.evtsel[i];
		uint64_t event = evtsel & (BITS(15, 0) | EVTSEL_EDGE | BITS(31, 23));

		if (evtsel & EVTSEL_EN && (event == 0x00c0 || event == 0x003c || i != next++))
			counters |= BIT(i);
	}
	return counters & cpu->pmu.pebs_enable;
}

/* Works out who counts what, after a register has changed. Settle before the change. */
void count_update(struct cpu *cpu)
{
	struct pmu *pmu = &cpu->pmu;
	uint64_t memory = 0, enabled = pmu->global_ctrl;

	if (knob(KNOB_kvm_guest))
		enabled &= ~cross_mapped(cpu);
	pmu->running = 0;
	pmu->precise = pmu->pebs_enable & cpu->core->pebs_counters;
	memset(pmu->of_kind, 0, sizeof(pmu->of_kind));
	memset(pmu->in_ring, 0, sizeof(pmu->in_ring));
	for_each_bit(i, cpu->core->counters) {
		uint64_t control = counter_control(pmu, i);

		if (pmu->cfg_c[i] & CFG_C_ENABLE)
			pmu->precise |= BIT(i);
		if (!(control & EVTSEL_EN) || !(enabled & BIT(i)))
			continue;
		pmu->running |= BIT(i);
		pmu->of_kind[counter_kind(cpu, i)] |= BIT(i);
		pmu->in_ring[USER] |= control & EVTSEL_USR ? BIT(i) : 0;
		pmu->in_ring[KERNEL] |= control & EVTSEL_OS ? BIT(i) : 0;
	}
	pmu->armed &= pmu->precise;
	if (knob(KNOB_stop_disarms)) {
		tally(cpu, TALLY_disarmed, __builtin_popcountll(pmu->armed & ~pmu->running));
		pmu->armed &= pmu->running;
	}
	for (enum event_kind kind = EVENT_LOAD; kind <= EVENT_SOURCED_STORE; kind++)
		memory |= pmu->of_kind[kind];
	for (enum ring ring = 0; ring < RINGS; ring++)
		cpu->memory_counters[ring] = memory & pmu->in_ring[ring];
	cpu_attend(cpu);
}

/* Linux never rewrites a DATA_CFG that it believes unchanged, so a mere restart must keep it. */
void count_reset(struct cpu *cpu, bool power_lost)
{
	uint64_t data_cfg = power_lost ? 0 : cpu->pmu.data_cfg;

	count_settle(cpu);
	cpu->pmu = (struct pmu){ .data_cfg = data_cfg };
	cpu->branch.pending = false;
	count_update(cpu);
}

static uint64_t counters_of(const struct cpu *cpu, enum event_kind kind, enum ring ring)
{
	return cpu->pmu.of_kind[kind] & cpu->pmu.in_ring[ring];
}

/* How many events all of these counters can take with nothing else happening. */
static uint64_t headroom(const struct pmu *pmu, uint64_t counters)
{
	uint64_t room = counters & pmu->armed ? 0 : COUNTER_MASK;

	for_each_bit(i, counters)
		room = MIN(room, COUNTER_MASK - pmu->count[i]);
	return room;
}

static void add_events(struct cpu *cpu, uint64_t counters, uint64_t events)
{
	for_each_bit(i, counters) {
		cpu->pmu.count[i] = (cpu->pmu.count[i] + events) & COUNTER_MASK;
		if (cpu->pmu.precise & BIT(i))
			tally(cpu, TALLY_pebs_events, events);
	}
}

static void reload_dependants(struct cpu *cpu, unsigned int overflowed)
{
	for_each_bit(i, cpu->core->reloadable_counters) {
		if (!(cpu->pmu.cfg_b[i] & BIT(overflowed)))
			continue;
		count_settle(cpu);
		cpu->pmu.count[i] = counter_reload_value(&cpu->pmu, i);
		cpu_attend(cpu);
	}
}

/* An overflow arms PEBS, and the next event triggers it. */
static void count_event(struct cpu *cpu, uint64_t counters, const struct retired *insn)
{
	struct pmu *pmu = &cpu->pmu;
	uint64_t triggered = counters & pmu->armed;

	add_events(cpu, counters, 1);
	for_each_bit(i, counters) {
		if (pmu->count[i])
			continue;
		pmu->status |= BIT(i);
		if (pmu->precise & cpu->core->pdist_counters & BIT(i))
			triggered |= BIT(i);
		else if (pmu->precise & BIT(i))
			pmu->armed |= BIT(i);
		else if (counter_control(pmu, i) & EVTSEL_INT)
			pmi_raise(cpu, BIT(i));
		reload_dependants(cpu, i);
	}
	if (triggered) {
		pmu->armed &= ~triggered;
		pebs_assist(cpu, triggered, insn);
	}
}

static void note_insns(struct cpu *cpu, enum ring ring)
{
	tally(cpu, ring == USER ? TALLY_user_insns : TALLY_kernel_insns,
	      cpu->insns[ring] - cpu->settled[ring]);
	cpu->settled[ring] = cpu->insns[ring];
}

/* Brings the counters up to date. The limits ensure that none of them overflows. */
void count_settle(struct cpu *cpu)
{
	for (enum ring ring = 0; ring < RINGS; ring++) {
		if (cpu->insns[ring] == cpu->settled[ring])
			continue;
		add_events(cpu, counters_of(cpu, EVENT_INSN, ring),
			   cpu->insns[ring] - cpu->settled[ring]);
		note_insns(cpu, ring);
	}
}

static bool watches_branches(const struct cpu *cpu, enum ring ring)
{
	return counters_of(cpu, EVENT_BRANCH, ring) || counters_of(cpu, EVENT_MISPREDICT, ring) ||
	       counters_of(cpu, EVENT_TAKEN_BRANCH, ring) || lbr_enabled(cpu, ring);
}

static void set_limits(struct cpu *cpu)
{
	const struct pmu *pmu = &cpu->pmu;

	for (enum ring ring = 0; ring < RINGS; ring++) {
		uint64_t room = headroom(pmu, counters_of(cpu, EVENT_INSN, ring));

		if (cpu->branch.pending || watches_branches(cpu, ring) || pmu->late_record_due)
			room = 0;
		if (pmu->pmi.cause && pmu->pmi.due > cpu_time(cpu))
			room = MIN(room, pmu->pmi.due - cpu_time(cpu));
		/* Both rings may draw on the same room. */
		cpu->limit[ring] = cpu->insns[ring] + MIN(room / RINGS, MAX_UNATTENDED);
	}
}

/* Where the pending branch went; 0 if an interrupt hides that, or a fault kept it from running. */
static uint64_t branch_destination(struct cpu *cpu, enum ring ring_now)
{
	uint64_t ip;
	bool faulted;

	if (ring_now == cpu->branch.ring)
		return *cpu->guest.rip;
	if (ring_now == USER)
		return 0;
	ip = guest_interrupted_ip(&cpu->guest, &faulted);
	return faulted && ip >= cpu->branch.block_start && ip <= cpu->branch.retired.ip ? 0 : ip;
}

/* The predictor is static: it expects backward branches to be taken, and forward ones not. */
static void retire_branch(struct cpu *cpu, enum ring ring_now)
{
	struct retired *retired = &cpu->branch.retired;
	const struct insn *insn = &cpu->branch.insn;
	enum ring ring = cpu->branch.ring;
	uint64_t following = retired->next_ip, target = following + insn->displacement;
	uint64_t counters =
		counters_of(cpu, EVENT_INSN, ring) | counters_of(cpu, EVENT_BRANCH, ring);
	uint64_t here = branch_destination(cpu, ring_now);
	bool conditional = insn->kind == INSN_CONDITIONAL, mispredicted = false;

	cpu->branch.pending = false;
	if (is_direct_branch(insn->kind) ? here == target || here == following : here) {
		bool taken = !conditional || here == target;

		retired->next_ip = here;
		mispredicted = conditional && taken != (insn->displacement < 0);
		if (taken) {
			lbr_record(cpu, mispredicted);
			counters |= counters_of(cpu, EVENT_TAKEN_BRANCH, ring);
		}
	} else if (is_direct_branch(insn->kind)) {
		retired->next_ip = target;
	}
	if (mispredicted)
		counters |= counters_of(cpu, EVENT_MISPREDICT, ring);
	count_event(cpu, counters, retired);
}

static struct retired block_insn(const struct cpu *cpu, const struct block *block, unsigned int i)
{
	return (struct retired){
		.ip = *cpu->guest.rip + block->offset[i],
		.next_ip = *cpu->guest.rip + block->offset[i + 1],
	};
}

static void count_insns(struct cpu *cpu, const struct block *block, enum ring ring)
{
	uint64_t counters = counters_of(cpu, EVENT_INSN, ring);
	unsigned int straight = block->count - is_branch(block->last.kind);

	for (unsigned int done = 0; done < straight;) {
		uint64_t quiet = MIN(headroom(&cpu->pmu, counters), straight - done);

		add_events(cpu, counters, quiet);
		done += quiet;
		if (done < straight) {
			struct retired insn = block_insn(cpu, block, done++);

			count_event(cpu, counters, &insn);
		}
	}
	if (straight == block->count)
		return;
	if (headroom(&cpu->pmu, counters) && !watches_branches(cpu, ring)) {
		add_events(cpu, counters, 1);
		return;
	}
	cpu->branch.pending = true;
	cpu->branch.ring = ring;
	cpu->branch.insn = block->last;
	cpu->branch.block_start = *cpu->guest.rip;
	cpu->branch.retired = block_insn(cpu, block, straight);
}

/* Counts a block that would pass the limit, and sets new ones. */
void count_block(struct cpu *cpu, const struct block *block, enum ring ring)
{
	count_settle(cpu);
	if (cpu->branch.pending)
		retire_branch(cpu, ring);
	if (cpu->far_branch)
		lbr_end_far(cpu, ring);
	count_insns(cpu, block, ring);
	cpu->insns[ring] += block->count;
	note_insns(cpu, ring);
	pebs_poll(cpu, false);
	if (cpu->pmu.pmi.cause)
		pmi_poll(cpu);
	set_limits(cpu);
}

void count_access(struct cpu *cpu, enum ring ring, bool store, const struct retired *insn)
{
	const uint64_t *of_kind = cpu->pmu.of_kind;
	uint64_t counters;

	if (store) {
		counters = of_kind[EVENT_STORE] | of_kind[EVENT_SOURCED_STORE];
	} else {
		counters = of_kind[EVENT_LOAD];
		if (load_latency(insn) > cpu->pmu.load_latency)
			counters |= of_kind[EVENT_SLOW_LOAD];
		if (model_level(insn->address) == MODEL_DRAM && !insn->modified)
			counters |= of_kind[EVENT_L3_MISS];
	}
	count_event(cpu, counters & cpu->pmu.in_ring[ring], insn);
}
