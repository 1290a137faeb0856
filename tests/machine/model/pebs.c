// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The PEBS assist: puts a record into the debug store or the architectural buffer, and reloads. */
#include "model.h"

/* Offsets in the debug store's management area. */
#define DS_BUFFER 0x20
#define DS_INDEX  0x28
#define DS_RESET  0x40

/* As the management area lays it out. */
struct buffer {
	uint64_t base, index, end, threshold;
};

static bool access_linear(struct cpu *cpu, uint64_t address, void *data, size_t size, bool write)
{
	const char *problem = guest_access(&cpu->guest, address, data, size, write);

	if (!problem)
		return true;
	tally(cpu, TALLY_faults, 1);
	violation(cpu, "PEBS fault: %#lx is %s", address, problem);
	return false;
}

static bool find_architectural_buffer(struct cpu *cpu, struct buffer *buffer)
{
	uint64_t base = cpu->pmu.pebs_base, index = cpu->pmu.pebs_index;

	buffer->base = base & ~BITS(11, 0);
	buffer->index = buffer->base + (index & INDEX_OFFSET);
	buffer->end = buffer->base + ((uint64_t)PAGE_BYTES << FIELD(base, 3, 0));
	buffer->threshold = buffer->base + FIELD(index, 58, 36) * 16;
	if (index & INDEX_FULL)
		buffer->end = buffer->index;
	if (!(index & INDEX_INTERRUPT))
		buffer->threshold = UINT64_MAX;
	if (buffer->base)
		return true;
	tally(cpu, TALLY_faults, 1);
	violation(cpu, "PEBS fault: PEBS_BASE is not set");
	return false;
}

static bool find_buffer(struct cpu *cpu, struct buffer *buffer)
{
	if (chip_is_architectural(machine.chip))
		return find_architectural_buffer(cpu, buffer);
	if (!access_linear(cpu, cpu->pmu.ds_area + DS_BUFFER, buffer, sizeof(*buffer), false))
		return false;
	if (buffer->index >= buffer->base && buffer->index <= buffer->end)
		return true;
	violation(cpu, "the PEBS index %#lx is outside the buffer", buffer->index);
	return false;
}

static bool append(struct cpu *cpu, struct buffer *buffer, struct record *record)
{
	struct pmu *pmu = &cpu->pmu;
	uint64_t at = buffer->index;

	buffer->index += record->size;
	if (chip_is_architectural(machine.chip)) {
		guest_write_physical(at, record->word, record->size);
		pmu->pebs_index =
			(pmu->pebs_index & ~INDEX_OFFSET) | (buffer->index - buffer->base);
		return true;
	}
	return access_linear(cpu, at, record->word, record->size, true) &&
	       access_linear(cpu, pmu->ds_area + DS_INDEX, &buffer->index, sizeof(at), true);
}

static bool write_record(struct cpu *cpu, struct buffer *buffer, struct record *record)
{
	struct pmu *pmu = &cpu->pmu;
	bool architectural = chip_is_architectural(machine.chip);
	uint64_t threshold_bit = architectural ? STATUS_ARCH_PEBS : STATUS_DS_PEBS;

	if (buffer->index + record->size > buffer->end) {
		pmu->pebs_index |= architectural ? INDEX_FULL : 0;
		tally(cpu, TALLY_dropped, 1);
		return false;
	}
	if (!append(cpu, buffer, record))
		return false;
	tally(cpu, TALLY_records, 1);
	tally(cpu, TALLY_collisions, __builtin_popcountll(record->counters) > 1);
	if (buffer->index >= buffer->threshold && !(pmu->status & threshold_bit)) {
		pmu->status |= threshold_bit;
		pmi_raise(cpu, threshold_bit);
	}
	return true;
}

static bool write_late_record(struct cpu *cpu)
{
	struct record *record = &cpu->pmu.late_record;
	struct buffer buffer;
	bool written =
		record->size && find_buffer(cpu, &buffer) && write_record(cpu, &buffer, record);

	record->size = 0;
	cpu->pmu.late_record_due = 0;
	return written;
}

static void reload(struct cpu *cpu, unsigned int counter)
{
	struct pmu *pmu = &cpu->pmu;
	unsigned int first_fixed_slot = machine.chip->format >= 5 ? 32 : 8;
	unsigned int slot = counter < FIXED0 ? counter : first_fixed_slot + counter - FIXED0;
	uint64_t value = counter_reload_value(pmu, counter);

	if (!chip_is_architectural(machine.chip) &&
	    !access_linear(cpu, pmu->ds_area + DS_RESET + slot * sizeof(value), &value,
			   sizeof(value), false))
		return;
	pmu->count[counter] = value & COUNTER_MASK;
	pmu->status &= ~BIT(counter);
	if (counter_control(pmu, counter) & EVTSEL_INT)
		pmi_raise(cpu, BIT(counter));
}

/* One record serves all of @counters. If it does not fit, they run on from zero in silence. */
void pebs_assist(struct cpu *cpu, uint64_t counters, const struct retired *insn)
{
	struct record record;
	struct buffer buffer;

	write_late_record(cpu);
	if (knob(KNOB_no_records) || !find_buffer(cpu, &buffer))
		return;
	record_build(cpu, counters, insn, &record);
	if (buffer.index + record.size < MIN(buffer.threshold, buffer.end) &&
	    chance(cpu, KNOB_late_records))
		cpu->pmu.late_record = record;
	else if (!write_record(cpu, &buffer, &record))
		return;
	for_each_bit(i, counters)
		reload(cpu, i);
}

void pebs_stopped(struct cpu *cpu, uint64_t counters)
{
	struct pmu *pmu = &cpu->pmu;

	if (!pmu->late_record.size || !(pmu->late_record.counters & counters))
		return;
	record_land_late(cpu, &pmu->late_record);
	pmu->late_record_due = cpu_time(cpu) + random_below(cpu, knob(KNOB_skid) + UINT64_C(1));
	pebs_poll(cpu, false);
}

/* A record whose counter has stopped lands when it is due, or before the PMU is touched again. */
void pebs_poll(struct cpu *cpu, bool touched)
{
	uint64_t due = cpu->pmu.late_record_due;

	if (due && (touched || cpu_time(cpu) >= due))
		tally(cpu, TALLY_late_records, write_late_record(cpu));
}
