/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Tells apart the few kinds of x86 instruction that the model cares about. */
#ifndef MODEL_DECODE_H
#define MODEL_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_INSN_BYTES 15

/* The branches come first, numbered as architectural LBRs number them. */
enum insn_kind {
	INSN_CONDITIONAL,
	INSN_INDIRECT_JUMP,
	INSN_JUMP,
	INSN_INDIRECT_CALL,
	INSN_CALL,
	INSN_RETURN,
	INSN_FAR, /* SYSCALL, SYSRET and IRET: for the branch records alone */
	INSN_READ_DR6,
	INSN_CPUID,
	INSN_RDMSR,
	INSN_WRMSR,
	INSN_RDPMC,
	INSN_STRING, /* one that REP can repeat */
	INSN_OTHER,
};

struct insn {
	enum insn_kind kind;
	int32_t displacement; /* of a direct branch, from the next instruction */
};

struct insn decode(const uint8_t *code, size_t size);

static inline bool is_branch(enum insn_kind kind)
{
	return kind <= INSN_RETURN;
}

static inline bool is_direct_branch(enum insn_kind kind)
{
	return kind == INSN_CONDITIONAL || kind == INSN_JUMP || kind == INSN_CALL;
}

#endif
