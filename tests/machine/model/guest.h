/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One emulated CPU as the model sees it: registers, memory and the local APIC. */
#ifndef MODEL_GUEST_H
#define MODEL_GUEST_H

#include "qemu.h"

#define PAGE_BYTES 4096

/* In the order of their encoding. */
enum reg {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	REG_COUNT = 16
};

/* Numbers of QEMU's debugger interface. */
enum system_reg {
	RFLAGS = 17,
	CS = 18,
	CR0 = 27,
	CR3 = 29,
	CR4 = 30,
	XMM0 = 49
};

struct guest {
	uint64_t *regs;
	/* Exact at a block's start. Inside a block it lags: see guest_ip(). */
	uint64_t *rip;
	void *state;
	GByteArray *scratch;
};

/* All of these run on the thread of the CPU that they concern. */
void guest_attach(struct guest *guest, unsigned int index);
bool guest_in_user_mode(struct guest *guest);
uint64_t guest_system_reg(struct guest *guest, enum system_reg reg);
void guest_xmm(struct guest *guest, unsigned int number, uint64_t value[2]);
uint64_t guest_edx_eax(const struct guest *guest);
void guest_set_edx_eax(struct guest *guest, uint64_t value);
uint64_t guest_ip(const struct guest *guest, uint64_t page_offset);
uint64_t guest_tsc(void);

/*
 * At the start of a handler: the address that it will return to, and whether that is the one of an
 * instruction that faulted. 0 if the stack cannot be read.
 */
uint64_t guest_interrupted_ip(struct guest *guest, bool *faulted);

/* Leave the running block, to go on at @ip or to raise #GP there. */
_Noreturn void guest_jump(struct guest *guest, uint64_t ip);
_Noreturn void guest_protection_fault(struct guest *guest, uint64_t ip);

/* Goes through the live page tables, as PEBS does. Returns NULL, or what is wrong with the page. */
const char *guest_access(struct guest *guest, uint64_t address, void *data, size_t size,
			 bool write);
void guest_write_physical(uint64_t address, void *data, size_t size);

bool guest_pmi_masked(void);
/* Sends the interrupt that LVTPC names, and masks it. */
void guest_send_pmi(void);
void guest_send_nmi(void);

#endif
