// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Hooks the model into the code that QEMU translates. */
#include <string.h>

#include "model.h"

#define CR0_PAGING BIT(31)
#define CR4_PCE	   BIT(8)
/* Firmware and the code that starts a CPU run below this address. */
#define REAL_MODE_END 0x100000
/* User addresses leave a pointer's top bits free for a block's length, which saves a load. */
#define COUNT_SHIFT		48
#define WATCH_IDLE_MICROSECONDS 3000000

int qemu_plugin_version = QEMU_PLUGIN_VERSION;
struct machine machine;

/* A callback's argument for one instruction. */
union site {
	void *data;
	struct {
		uint16_t page_offset;
		uint8_t size;
		uint8_t ring;
		uint8_t kind;
	};
};

/* Watching loads and stores is slow, so code is translated anew when a counter needs it. */
static struct {
	uint64_t plugin_id;
	bool active[RINGS];
	_Atomic int64_t needed_until[RINGS];
	atomic_bool changing;
} watch;

static void on_translate(uint64_t id, struct qemu_plugin_tb *tb);

static __attribute__((noinline)) struct cpu *find_running_cpu(void)
{
	struct cpu *cpu = machine.cpus;

	while (qemu_get_cpu(cpu->index) != current_cpu)
		cpu++;
	if (!cpu->guest.state)
		guest_attach(&cpu->guest, cpu->index);
	return cpu;
}

/*
 * A callback's own index is no use: with all CPUs on one thread, QEMU 10 passes that of the CPU
 * that first translated the block.
 */
static inline struct cpu *running_cpu(void)
{
	static __thread struct cpu *last;

	if (G_UNLIKELY(!last || last->guest.state != current_cpu))
		last = find_running_cpu();
	return last;
}

/* Runs with all CPUs stopped, once QEMU has dropped its translations and our callbacks. */
static void start_translating(uint64_t id)
{
	/* QEMU 7 leaves a CPU pointing at the memory callbacks that it has just freed. */
	for (unsigned int i = 0; i < machine.cpu_count && qemu_plugin_disable_mem_helpers; i++)
		if (machine.cpus[i].guest.state)
			qemu_plugin_disable_mem_helpers(machine.cpus[i].guest.state);
	for (enum ring ring = 0; ring < RINGS; ring++)
		watch.active[ring] = g_get_monotonic_time() < watch.needed_until[ring];
	watch.changing = false;
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
}

static void review_watch(const struct cpu *cpu)
{
	for (enum ring ring = 0; ring < RINGS; ring++) {
		int64_t now;

		if (!cpu->memory_counters[ring] && !watch.active[ring])
			continue;
		now = g_get_monotonic_time();
		if (cpu->memory_counters[ring])
			watch.needed_until[ring] = now + WATCH_IDLE_MICROSECONDS;
		if ((now < watch.needed_until[ring]) != watch.active[ring] &&
		    !atomic_exchange(&watch.changing, true))
			qemu_plugin_reset(watch.plugin_id, start_translating);
	}
}

static void finish_query(unsigned int index G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
	struct cpu *cpu = running_cpu();

	if (!cpu->query.pending)
		return;
	cpu->query.pending = false;
	if (cpu->query.kind == INSN_CPUID)
		cpuid_correct(cpu, cpu->query.eax, cpu->query.ecx);
	else
		guest_set_edx_eax(&cpu->guest, cpu->query.value);
}

static void start_query(struct cpu *cpu, enum insn_kind kind)
{
	cpu->query.pending = true;
	cpu->query.kind = kind;
	cpu->query.eax = cpu->guest.regs[RAX];
	cpu->query.ecx = cpu->guest.regs[RCX];
	/* In case the block ends here. */
	cpu_attend(cpu);
}

/* QEMU would raise #UD, so step over the instruction. */
static void run_rdpmc(struct cpu *cpu, union site site)
{
	struct guest *guest = &cpu->guest;
	uint64_t value;

	if (site.ring == USER && !(guest_system_reg(guest, CR4) & CR4_PCE))
		return;
	if (msr_read_counter(cpu, guest->regs[RCX], &value) != MSR_DONE)
		return;
	guest_set_edx_eax(guest, value);
	guest_jump(guest, guest_ip(guest, site.page_offset) + site.size);
}

static void on_special_insn(unsigned int index G_GNUC_UNUSED, void *data)
{
	struct cpu *cpu = running_cpu();
	struct guest *guest = &cpu->guest;
	union site site = { data };
	enum msr_result result = MSR_REFUSED;

	if (site.kind == INSN_CPUID) {
		result = MSR_DONE;
	} else if (site.kind == INSN_RDMSR) {
		result = msr_read(cpu, guest->regs[RCX], &cpu->query.value);
	} else if (site.kind == INSN_WRMSR) {
		result = msr_write(cpu, guest->regs[RCX], guest_edx_eax(guest));
		review_watch(cpu);
	} else {
		run_rdpmc(cpu, site);
	}
	if (result == MSR_DONE && site.kind != INSN_WRMSR)
		start_query(cpu, site.kind);
	if (result == MSR_REFUSED) {
		tally(cpu, TALLY_refusals, 1);
		guest_protection_fault(guest, guest_ip(guest, site.page_offset));
	}
}

static void on_lbr_insn(unsigned int index G_GNUC_UNUSED, void *data)
{
	struct cpu *cpu = running_cpu();
	union site site = { data };

	if (site.kind == INSN_FAR)
		lbr_begin_far(cpu, guest_ip(&cpu->guest, site.page_offset));
	else /* Plugins are not told of exceptions, but the handler of this one starts so. */
		lbr_debug_exception(cpu);
}

/* QEMU reports a wide access in pieces, but an instruction retires as one load and one store. */
static bool is_first_piece(struct cpu *cpu, union site site, bool store)
{
	struct access last = cpu->accesses[store];

	cpu->accesses[store] = (struct access){ site.data, cpu_time(cpu) };
	/* QEMU 10 repeats a string instruction within its block. */
	return site.kind == INSN_STRING || last.site != site.data || last.time != cpu_time(cpu);
}

static void on_access(unsigned int index G_GNUC_UNUSED, uint32_t info, uint64_t address, void *data)
{
	struct cpu *cpu = running_cpu();
	bool store = qemu_plugin_mem_is_store(info);
	union site site = { data };
	struct retired insn;

	insn.modified = knob(KNOB_coherence) && coherence_access(cpu, address, store);
	if (!cpu->memory_counters[site.ring] || !is_first_piece(cpu, site, store))
		return;
	insn.ip = guest_ip(&cpu->guest, site.page_offset);
	/* QEMU may report the accesses of an interrupt as those of the instruction before. */
	if (site.ring == USER && (int64_t)(insn.ip | address) < 0)
		return;
	insn.next_ip = insn.ip + site.size;
	insn.address = address;
	count_access(cpu, site.ring, store, &insn);
}

static __attribute__((noinline)) void attend(struct cpu *cpu, uintptr_t tagged, enum ring ring)
{
	finish_query(cpu->index, NULL);
	if (cpu->must_reset && atomic_exchange(&cpu->must_reset, false))
		count_reset(cpu, true);
	count_block(cpu, (const struct block *)(tagged % BIT(COUNT_SHIFT)), ring);
}

static inline void on_block(struct cpu *cpu, uintptr_t tagged, enum ring ring)
{
	uint64_t insns = cpu->insns[ring] + (tagged >> COUNT_SHIFT);

	if (G_LIKELY(insns <= cpu->limit[ring]))
		cpu->insns[ring] = insns;
	else
		attend(cpu, tagged, ring);
}

static void on_user_block(unsigned int index G_GNUC_UNUSED, void *data)
{
	on_block(running_cpu(), (uintptr_t)data, USER);
}

static void on_kernel_block(unsigned int index G_GNUC_UNUSED, void *data)
{
	on_block(running_cpu(), (uintptr_t)data, KERNEL);
}

/* A CPU that runs with paging off has been restarted, and its PMU forgets what it was told. */
static void on_low_block(unsigned int index G_GNUC_UNUSED, void *data)
{
	struct cpu *cpu = running_cpu();
	bool was_in_use = cpu->tally[TALLY_msr_writes] != cpu->writes_at_reset;

	on_block(cpu, (uintptr_t)data, KERNEL);
	if (!was_in_use || guest_system_reg(&cpu->guest, CR0) & CR0_PAGING)
		return;
	cpu->writes_at_reset = cpu->tally[TALLY_msr_writes];
	count_reset(cpu, knob(KNOB_suspend));
	if (knob(KNOB_suspend) && cpu->index != 0)
		machine.cpus[0].must_reset = true;
}

static struct insn decode_insn(const struct qemu_plugin_insn *insn)
{
	size_t size = MIN(qemu_plugin_insn_size(insn), MAX_INSN_BYTES);
#if QEMU_PLUGIN_VERSION == 1
	const uint8_t *code = qemu_plugin_insn_data(insn);
#else
	uint8_t code[MAX_INSN_BYTES];

	size = qemu_plugin_insn_data(insn, code, size);
#endif
	return decode(code, size);
}

static bool is_special(enum insn_kind kind, enum ring ring)
{
	if (kind == INSN_RDMSR || kind == INSN_WRMSR)
		return ring == KERNEL;
	return kind == INSN_CPUID || kind == INSN_RDPMC;
}

static struct insn hook_insn(struct qemu_plugin_insn *insn, enum ring ring, enum insn_kind before)
{
	struct insn decoded = decode_insn(insn);
	union site site = { NULL };

	site.page_offset = qemu_plugin_insn_vaddr(insn) % PAGE_BYTES;
	site.size = qemu_plugin_insn_size(insn);
	site.ring = ring;
	site.kind = decoded.kind;
	if (before == INSN_CPUID || before == INSN_RDMSR)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, finish_query, QEMU_PLUGIN_CB_RW_REGS,
						       NULL);
	if (is_special(decoded.kind, ring))
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_special_insn,
						       QEMU_PLUGIN_CB_RW_REGS, site.data);
	if (decoded.kind == INSN_FAR || (decoded.kind == INSN_READ_DR6 && ring == KERNEL))
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_lbr_insn, QEMU_PLUGIN_CB_RW_REGS,
						       site.data);
	if (watch.active[ring])
		qemu_plugin_register_vcpu_mem_cb(insn, on_access, QEMU_PLUGIN_CB_RW_REGS,
						 QEMU_PLUGIN_MEM_RW, site.data);
	return decoded;
}

/* QEMU does not say when it drops one block, so their descriptions are never freed. */
static void on_translate(uint64_t id G_GNUC_UNUSED, struct qemu_plugin_tb *tb)
{
	size_t count = qemu_plugin_tb_n_insns(tb);
	struct block *block = g_malloc(sizeof(*block) + (count + 1) * sizeof(block->offset[0]));
	uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0));
	/* QEMU translates a block anew for each privilege level that runs it. */
	enum ring ring = guest_in_user_mode(&running_cpu()->guest) ? USER : KERNEL;
	qemu_exec_fn *in_kernel = start < REAL_MODE_END ? on_low_block : on_kernel_block;

	block->count = count;
	block->last.kind = INSN_OTHER;
	block->offset[0] = 0;
	for (size_t i = 0; i < count; i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);

		block->offset[i + 1] = block->offset[i] + qemu_plugin_insn_size(insn);
		block->last = hook_insn(insn, ring, block->last.kind);
	}
	qemu_plugin_register_vcpu_tb_exec_cb(tb, ring == USER ? on_user_block : in_kernel,
					     QEMU_PLUGIN_CB_RW_REGS,
					     (void *)((uintptr_t)block | count << COUNT_SHIFT));
}

int qemu_plugin_install(uint64_t id, const void *info G_GNUC_UNUSED, int argc, char **argv)
{
	if (!options_apply(argc, argv))
		return 1;
	watch.plugin_id = id;
	start_translating(id);
	return 0;
}
