// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reaches into QEMU for a CPU's registers, memory and local APIC. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bits.h"
#include "guest.h"

#define DEBUGGER_RAX 0
#define DEBUGGER_RIP 16
/* QEMU's CPU object holds the registers well within this many bytes. */
#define STATE_SEARCH_BYTES (32 * 1024)
#define VECTOR_GP	   13

#define CR0_PE	     BIT(0)
#define CR4_PGE	     BIT(7)
#define PTE_PRESENT  BIT(0)
#define PTE_WRITABLE BIT(1)
#define PTE_ACCESSED BIT(5)
#define PTE_DIRTY    BIT(6)
#define PTE_HUGE     BIT(7)
#define PTE_GLOBAL   BIT(8)
#define PTE_FRAME    BITS(51, 12)
/* Linux's CPU entry area fills one top-level entry. */
#define ENTRY_AREA 0xfffffe0000000000

#define APIC_BASE    0xfee00000
#define APIC_ID	     0x20
#define APIC_LVTPC   0x340
#define APIC_NMI     0x400
#define APIC_MESSAGE BITS(10, 0)
#define APIC_MASKED  BIT(16)

static void read_register(struct guest *guest, int number, void *value, size_t size)
{
	g_byte_array_set_size(guest->scratch, 0);
	x86_cpu_gdb_read_register(guest->state, guest->scratch, number);
	memset(value, 0, size);
	memcpy(value, guest->scratch->data, MIN(guest->scratch->len, size));
}

/* The layout of QEMU's CPU object varies, so plant a mark in the register and look for it. */
static uint64_t *locate_register(struct guest *guest, int number)
{
	uint64_t mark = 0x5eb5c0de, saved, *word = guest->state;
	uint64_t *end = word + STATE_SEARCH_BYTES / sizeof(*word);

	read_register(guest, number, &saved, sizeof(saved));
	x86_cpu_gdb_write_register(guest->state, (uint8_t *)&mark, number);
	while (word < end && *word != mark)
		word++;
	x86_cpu_gdb_write_register(guest->state, (uint8_t *)&saved, number);
	if (word == end) {
		fputs("pmu-model: cannot find the CPU's registers in this QEMU\n", stderr);
		abort();
	}
	return word;
}

void guest_attach(struct guest *guest, unsigned int index)
{
	guest->state = qemu_get_cpu(index);
	guest->scratch = g_byte_array_new();
	guest->regs = locate_register(guest, DEBUGGER_RAX);
	guest->rip = locate_register(guest, DEBUGGER_RIP);
}

uint64_t guest_system_reg(struct guest *guest, enum system_reg reg)
{
	uint64_t value;

	read_register(guest, reg, &value, sizeof(value));
	return value;
}

bool guest_in_user_mode(struct guest *guest)
{
	return guest_system_reg(guest, CR0) & CR0_PE && FIELD(guest_system_reg(guest, CS), 1, 0);
}

void guest_xmm(struct guest *guest, unsigned int number, uint64_t value[2])
{
	read_register(guest, XMM0 + number, value, 2 * sizeof(value[0]));
}

uint64_t guest_edx_eax(const struct guest *guest)
{
	return guest->regs[RDX] << 32 | (uint32_t)guest->regs[RAX];
}

void guest_set_edx_eax(struct guest *guest, uint64_t value)
{
	guest->regs[RAX] = (uint32_t)value;
	guest->regs[RDX] = value >> 32;
}

/* A block is shared by every mapping of its page, and RIP lags by less than a page. */
uint64_t guest_ip(const struct guest *guest, uint64_t page_offset)
{
	return *guest->rip + (page_offset - *guest->rip) % PAGE_BYTES;
}

uint64_t guest_tsc(void)
{
	return cpus_get_elapsed_ticks();
}

void guest_jump(struct guest *guest, uint64_t ip)
{
	*guest->rip = ip;
	cpu_loop_exit_noexc(guest->state);
}

void guest_protection_fault(struct guest *guest, uint64_t ip)
{
	*guest->rip = ip;
	/* The registers are the first member of what QEMU calls the environment. */
	raise_exception_err(guest->regs, VECTOR_GP, 0);
}

static const char *check_leaf(struct guest *guest, uint64_t address, uint64_t entry)
{
	if (!(entry & PTE_ACCESSED) || !(entry & PTE_DIRTY))
		return "not marked accessed and dirty";
	/* QEMU's TLB has no PCIDs. A real one keeps such an entry after INVLPG in other spaces. */
	if (address >> 39 == ENTRY_AREA >> 39 && !(entry & PTE_GLOBAL) &&
	    guest_system_reg(guest, CR4) & CR4_PGE)
		return "in the CPU entry area but not global";
	return NULL;
}

static const char *translate(struct guest *guest, uint64_t address, uint64_t *physical)
{
	uint64_t entry = guest_system_reg(guest, CR3);

	for (unsigned int shift = 39;; shift -= 9) {
		uint64_t slot = (entry & PTE_FRAME) + (address >> shift) % 512 * sizeof(entry);

		cpu_physical_memory_rw(slot, &entry, sizeof(entry), false);
		if (!(entry & PTE_PRESENT))
			return "not mapped";
		if (!(entry & PTE_WRITABLE))
			return "read-only";
		if (shift == 12 || entry & PTE_HUGE) {
			*physical = (entry & BITS(51, shift)) | address % BIT(shift);
			return check_leaf(guest, address, entry);
		}
	}
}

const char *guest_access(struct guest *guest, uint64_t address, void *data, size_t size, bool write)
{
	for (size_t done = 0; done < size;) {
		size_t part = MIN(size - done, PAGE_BYTES - (address + done) % PAGE_BYTES);
		uint64_t physical;
		const char *problem = translate(guest, address + done, &physical);

		if (problem)
			return problem;
		cpu_physical_memory_rw(physical, (char *)data + done, part, write);
		done += part;
	}
	return NULL;
}

/* The CPU aligns the stack to 16 bytes, and pushes five words and perhaps an error code. */
uint64_t guest_interrupted_ip(struct guest *guest, bool *faulted)
{
	uint64_t ip, top = guest->regs[RSP];

	*faulted = top % 16 == 0;
	return guest_access(guest, top + *faulted * sizeof(ip), &ip, sizeof(ip), false) ? 0 : ip;
}

void guest_write_physical(uint64_t address, void *data, size_t size)
{
	cpu_physical_memory_rw(address, data, size, true);
}

static uint32_t apic_read(unsigned int offset)
{
	uint32_t value;

	cpu_physical_memory_rw(APIC_BASE + offset, &value, sizeof(value), false);
	return value;
}

/* A message-signalled interrupt to the running CPU. */
static void send_to_self(uint32_t message)
{
	guest_write_physical(APIC_BASE | (apic_read(APIC_ID) >> 24) << 12, &message,
			     sizeof(message));
}

bool guest_pmi_masked(void)
{
	return apic_read(APIC_LVTPC) & APIC_MASKED;
}

void guest_send_pmi(void)
{
	uint32_t entry = apic_read(APIC_LVTPC) | APIC_MASKED;

	guest_write_physical(APIC_BASE + APIC_LVTPC, &entry, sizeof(entry));
	send_to_self(entry & APIC_MESSAGE);
}

void guest_send_nmi(void)
{
	send_to_self(APIC_NMI);
}
