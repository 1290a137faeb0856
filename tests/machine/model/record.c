// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The layouts of PEBS records: formats 1 to 3, the adaptive ones, and the architectural one. */
#include "model.h"

#define RETIRE_LATENCY UINT64_C(3)
#define BASIC_BYTES    UINT64_C(32)
#define XMM_COUNT      16

#define HEADER_64_BIT	  BIT(30)
#define HEADER_CONTINUED  BIT(31)
#define HEADER_BASIC	  BIT(63)
#define RETIRE_VALID	  BIT(16)
#define VECTOR_STATE_SSE  BIT(1)
#define FRAGMENTED_ONE_IN 3

struct builder {
	struct cpu *cpu;
	const struct retired *insn;
	struct record *record;
	uint64_t address, source, latency;
};

static uint64_t *put(struct builder *b, uint64_t value)
{
	uint64_t *word = &b->record->word[b->record->size / sizeof(value)];

	b->record->size += sizeof(value);
	*word = value;
	return word;
}

static void put_zeros(struct builder *b, unsigned int words)
{
	while (words--)
		put(b, 0);
}

static void describe_memory(struct builder *b)
{
	const struct core *core = b->cpu->core;
	const uint64_t *of_kind = b->cpu->pmu.of_kind;
	uint64_t counters = b->record->counters, address = b->insn->address;
	uint64_t latency = load_latency(b->insn);
	bool slow_load = counters & of_kind[EVENT_SLOW_LOAD];
	bool sourced_store = counters & of_kind[EVENT_SOURCED_STORE];
	bool plain_store = counters & of_kind[EVENT_STORE];

	if (!slow_load && !sourced_store && !(core->flags & CORE_ADDRESSES))
		return;
	b->address = address;
	if (slow_load || (sourced_store && !(core->flags & CORE_PRECISE_STORE))) {
		b->source = b->insn->modified ? core->modified_source :
						core->sources[model_level(address)];
		b->latency =
			core->flags & CORE_SPLIT_LATENCY ? latency << 32 | (latency + 2) : latency;
	} else if (sourced_store || (plain_store && !(core->flags & CORE_ATOM))) {
		b->source = model_level(address) == MODEL_L1;
	}
	if (slow_load && core->flags & CORE_AUXILIARY && !(of_kind[EVENT_AUXILIARY] & BITS(3, 0)))
		b->source = 0;
}

/* PEBS is trap-like: RIP is that of the next instruction. */
static void put_registers(struct builder *b)
{
	static const enum reg old_order[] = { RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP };
	struct guest *guest = &b->cpu->guest;

	put(b, guest_system_reg(guest, RFLAGS));
	put(b, b->insn->next_ip);
	for (unsigned int i = 0; i < REG_COUNT; i++) {
		bool reordered = machine.chip->format < 4 && i < G_N_ELEMENTS(old_order);

		put(b, guest->regs[reordered ? old_order[i] : i]);
	}
}

static void put_xmm(struct builder *b)
{
	for (unsigned int i = 0; i < XMM_COUNT; i++) {
		uint64_t value[2];

		guest_xmm(&b->cpu->guest, i, value);
		put(b, value[0]);
		put(b, value[1]);
	}
}

static void put_lbrs(struct builder *b, unsigned int count)
{
	static const struct lbr_entry none;

	for (unsigned int age = 0; age < count; age++) {
		const struct lbr_entry *entry =
			age < b->cpu->lbr_depth ? lbr_by_age(b->cpu, age) : &none;

		put(b, entry->from);
		put(b, entry->to);
		put(b, entry->info);
	}
}

static void put_counters(struct builder *b, uint64_t counters)
{
	put(b, counters);
	put(b, 0); /* no metrics */
	for_each_bit(i, counters)
		put(b, b->cpu->pmu.count[i]);
}

static void build_fixed(struct builder *b)
{
	unsigned int format = machine.chip->format;

	put_registers(b);
	put(b, format < 3 ? b->cpu->pmu.status | b->record->counters : b->record->counters);
	put(b, b->address);
	put(b, b->source);
	put(b, b->latency);
	if (format >= 2) {
		put(b, b->insn->ip);
		put(b, 0); /* TSX */
	}
	if (format >= 3)
		put(b, guest_tsc());
}

static uint64_t adaptive_groups(const struct pmu *pmu, uint64_t counters)
{
	for_each_bit(i, counters)
		if (counter_control(pmu, i) & EVTSEL_ADAPTIVE)
			return pmu->data_cfg;
	return 0;
}

static void build_adaptive(struct builder *b)
{
	uint64_t groups = adaptive_groups(&b->cpu->pmu, b->record->counters);
	uint64_t *header = put(b, (uint32_t)groups);

	put(b, b->insn->ip);
	put(b, b->record->counters);
	put(b, guest_tsc());
	if (groups & DATA_CFG_MEMORY) {
		put(b, b->address);
		put(b, b->source);
		put(b, b->latency);
		put(b, 0); /* TSX */
	}
	if (groups & DATA_CFG_GPRS)
		put_registers(b);
	if (groups & DATA_CFG_XMM)
		put_xmm(b);
	if (groups & DATA_CFG_LBR)
		put_lbrs(b, FIELD(groups, 31, 24) + 1);
	if (groups & DATA_CFG_COUNTERS)
		put_counters(b, FIELD(groups, 47, 32) | FIELD(groups, 55, 48) << FIXED0);
	if (b->cpu->core->flags & CORE_RETIRE_LATENCY)
		*header |= RETIRE_LATENCY << 32;
	*header |= b->record->size << 48;
}

static void put_architectural_lbrs(struct builder *b, unsigned int code)
{
	put(b, 0);
	put(b, b->cpu->pmu.lbr_control);
	put(b, b->cpu->lbr_depth);
	put_zeros(b, 3); /* the last exception */
	put_lbrs(b, code == 3 ? b->cpu->lbr_depth : 8 * code);
}

static void put_architectural_counters(struct builder *b, uint64_t bits)
{
	uint64_t counters = 0;

	for_each_bit(i, b->cpu->core->counters)
		if (b->cpu->pmu.cfg_c[i] & CFG_C_ALLOW &&
		    bits & (i < FIXED0 ? CFG_C_GENERAL : CFG_C_FIXED))
			counters |= BIT(i);
	put_counters(b, counters);
}

static void put_fragment(struct builder *b, uint64_t bits)
{
	size_t start = b->record->size;
	uint64_t *header = put(b, bits);

	put(b, 0);
	if (bits & HEADER_BASIC) {
		put(b, b->insn->ip);
		put(b, b->record->counters);
		put(b, guest_tsc());
		put(b,
		    b->cpu->core->flags & CORE_RETIRE_LATENCY ? RETIRE_VALID | RETIRE_LATENCY : 0);
		put_zeros(b, 2);
	}
	if (bits & CFG_C_MEMORY) {
		put(b, b->address);
		put_zeros(b, 4);
		put(b, b->source);
		put(b, b->latency);
		put(b, 0); /* TSX */
	}
	if (bits & CFG_C_GPRS) {
		put_registers(b);
		put_zeros(b, 2); /* the shadow stack's pointer, and a reserved word */
	}
	if (bits & CFG_C_XMM) {
		put(b, VECTOR_STATE_SSE);
		put(b, 0);
		put_xmm(b);
	}
	if (bits & CFG_C_LBR)
		put_architectural_lbrs(b, FIELD(bits, 41, 40));
	if (bits & CFG_C_SNAPSHOT)
		put_architectural_counters(b, bits);
	*header |= b->record->size - start;
}

/* When hardware splits a record is not documented, so some are split, and awkwardly. */
static void build_architectural(struct builder *b)
{
	uint64_t groups = 0, early;

	for_each_bit(i, b->record->counters)
		groups |= b->cpu->pmu.cfg_c[i] & CFG_C_GROUPS;
	if (!groups || random_below(b->cpu, FRAGMENTED_ONE_IN)) {
		put_fragment(b, HEADER_64_BIT | HEADER_BASIC | groups);
		return;
	}
	early = groups == CFG_C_MEMORY ? 0 : groups & CFG_C_MEMORY;
	put_fragment(b, HEADER_64_BIT | HEADER_BASIC | HEADER_CONTINUED | early);
	put_fragment(b, 0);
	put_fragment(b, HEADER_64_BIT | (groups & ~early));
}

/* A record that lands after a stop has the groups that its counter asks for by then. */
void record_land_late(const struct cpu *cpu, struct record *record)
{
	if (!chip_is_adaptive(machine.chip) || adaptive_groups(&cpu->pmu, record->counters))
		return;
	record->size = BASIC_BYTES;
	record->word[0] = (record->word[0] & BITS(47, 32)) | BASIC_BYTES << 48;
}

void record_build(struct cpu *cpu, uint64_t counters, const struct retired *insn,
		  struct record *record)
{
	struct builder builder = { .cpu = cpu, .insn = insn, .record = record };

	record->counters = counters;
	record->size = 0;
	describe_memory(&builder);
	if (chip_is_architectural(machine.chip))
		build_architectural(&builder);
	else if (chip_is_adaptive(machine.chip))
		build_adaptive(&builder);
	else
		build_fixed(&builder);
}
