// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Classifies one instruction, whose length QEMU has already found. */
#include <string.h>

#include "decode.h"

static bool is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = {
		0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3
	};

	return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

static enum insn_kind two_byte_kind(uint8_t opcode, uint8_t next)
{
	switch (opcode) {
	case 0x05:
	case 0x07:
		return INSN_FAR;
	case 0x21:
		return (next >> 3 & 7) == 6 ? INSN_READ_DR6 : INSN_OTHER;
	case 0x30:
		return INSN_WRMSR;
	case 0x32:
		return INSN_RDMSR;
	case 0x33:
		return INSN_RDPMC;
	case 0x80 ... 0x8f:
		return INSN_CONDITIONAL;
	case 0xa2:
		return INSN_CPUID;
	default:
		return INSN_OTHER;
	}
}

static enum insn_kind kind_of(uint8_t opcode, uint8_t next, uint8_t third)
{
	unsigned int extension = next >> 3 & 7;

	switch (opcode) {
	case 0x0f:
		return two_byte_kind(next, third);
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		return INSN_CONDITIONAL;
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf:
		return INSN_STRING;
	case 0xc2 ... 0xc3:
		return INSN_RETURN;
	case 0xcf:
		return INSN_FAR;
	case 0xe8:
		return INSN_CALL;
	case 0xe9:
	case 0xeb:
		return INSN_JUMP;
	case 0xff:
		if (extension == 2)
			return INSN_INDIRECT_CALL;
		return extension == 4 ? INSN_INDIRECT_JUMP : INSN_OTHER;
	default:
		return INSN_OTHER;
	}
}

struct insn decode(const uint8_t *code, size_t size)
{
	struct insn insn = { .kind = INSN_OTHER };

	for (; size && is_prefix(*code); size--)
		code++;
	if (!size)
		return insn;
	insn.kind = kind_of(code[0], size > 1 ? code[1] : 0, size > 2 ? code[2] : 0);
	if (!is_direct_branch(insn.kind))
		return insn;
	/* The displacement ends the instruction. */
	if (size > sizeof(insn.displacement))
		memcpy(&insn.displacement, code + size - sizeof(insn.displacement),
		       sizeof(insn.displacement));
	else
		insn.displacement = code[size - 1] - (code[size - 1] & 0x80 ? 0x100 : 0);
	return insn;
}
