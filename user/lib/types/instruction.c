// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes through Zydis. */
#include <Zydis/Zydis.h>
#include <limits.h>

#include "types/instruction.h"

#define MODE	     ZYDIS_MACHINE_MODE_LONG_64
#define MAX_SHIFT    31
#define CALLER_SAVED 0x0f37 /* rax, rdx, rcx, rsi, rdi and r8 to r11 */

static uint8_t register_of(ZydisRegister reg)
{
	static const uint8_t to_dwarf[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(MODE, reg);

	if (reg == ZYDIS_REGISTER_NONE || reg == ZYDIS_REGISTER_RIP)
		return PEBS_NO_REGISTER;
	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return PEBS_OTHER_REGISTER;
	return to_dwarf[whole - ZYDIS_REGISTER_RAX];
}

static void take_memory(struct pebs_instruction *out, const ZydisDecodedOperand *in)
{
	bool is_local =
		in->mem.segment == ZYDIS_REGISTER_FS || in->mem.segment == ZYDIS_REGISTER_GS;

	out->memory = (struct pebs_memory_operand){
		.displacement = in->mem.disp.value,
		.base = is_local ? PEBS_OTHER_REGISTER : register_of(in->mem.base),
		.index = register_of(in->mem.index),
		.scale = in->mem.scale,
		.size = in->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? 0 : in->size / CHAR_BIT,
		.is_written = in->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
	};
	if (in->mem.base == ZYDIS_REGISTER_RIP)
		out->memory.displacement += out->address + out->length;
}

static struct pebs_operand take_operand(struct pebs_instruction *out, const ZydisDecodedOperand *in)
{
	struct pebs_operand operand = { .size = in->size / CHAR_BIT };

	if (in->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		operand.reg = register_of(in->reg.value);
		if (operand.reg >= PEBS_REGISTERS)
			return operand;
		operand.kind = PEBS_OPERAND_REGISTER;
		if (in->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			out->written |= 1U << operand.reg;
	} else if (in->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
		return operand;
	} else if (in->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		operand.kind = PEBS_OPERAND_MEMORY;
		take_memory(out, in);
	} else if (in->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.kind = PEBS_OPERAND_NUMBER;
		out->number =
			in->imm.value.s + (in->imm.is_relative ? out->address + out->length : 0);
	}
	return operand;
}

static enum pebs_operation with_number(struct pebs_instruction *out, enum pebs_operation operation,
				       int64_t number)
{
	out->from.kind = PEBS_OPERAND_NUMBER;
	out->number = number;
	return operation;
}

static enum pebs_operation arithmetic_of(struct pebs_instruction *out,
					 const ZydisDecodedInstruction *in)
{
	bool has_number = out->from.kind == PEBS_OPERAND_NUMBER;

	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
		return PEBS_OP_ADD;
	case ZYDIS_MNEMONIC_SUB:
		return PEBS_OP_SUBTRACT;
	case ZYDIS_MNEMONIC_INC:
		return with_number(out, PEBS_OP_ADD, 1);
	case ZYDIS_MNEMONIC_DEC:
		return with_number(out, PEBS_OP_ADD, -1);
	case ZYDIS_MNEMONIC_AND:
		return has_number ? PEBS_OP_MASK : PEBS_OP_OTHER;
	case ZYDIS_MNEMONIC_IMUL:
		return in->operand_count_visible == 3 ? PEBS_OP_MULTIPLY : PEBS_OP_OTHER;
	case ZYDIS_MNEMONIC_SHL:
		if (!has_number || (uint64_t)out->number > MAX_SHIFT)
			return PEBS_OP_OTHER;
		out->from = out->to;
		out->number = 1LL << out->number;
		return PEBS_OP_MULTIPLY;
	case ZYDIS_MNEMONIC_XOR:
		if (out->from.kind != PEBS_OPERAND_REGISTER || out->to.kind != out->from.kind ||
		    out->to.reg != out->from.reg)
			return PEBS_OP_OTHER;
		return with_number(out, PEBS_OP_MOVE, 0);
	default:
		return PEBS_OP_OTHER;
	}
}

static enum pebs_operation operation_of(struct pebs_instruction *out,
					const ZydisDecodedInstruction *in)
{
	switch (in->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		out->written = CALLER_SAVED;
		return PEBS_OP_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return PEBS_OP_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return PEBS_OP_JUMP;
	case ZYDIS_CATEGORY_RET:
		return PEBS_OP_RETURN;
	case ZYDIS_CATEGORY_CMOV:
		return PEBS_OP_MOVE_IF;
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		out->memory.size = 0;
		return PEBS_OP_NOTHING;
	default:
		break;
	}
	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		return PEBS_OP_MOVE;
	case ZYDIS_MNEMONIC_LEA:
		return PEBS_OP_ADDRESS;
	case ZYDIS_MNEMONIC_PUSH:
		return PEBS_OP_PUSH;
	case ZYDIS_MNEMONIC_POP:
		return PEBS_OP_POP;
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
		return PEBS_OP_TRAP;
	default:
		return arithmetic_of(out, in);
	}
}

bool pebs_instruction_decode(struct pebs_instruction *instruction, const uint8_t *code, size_t size,
			     uint64_t address)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, MODE, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)))
		return false;
	*instruction = (struct pebs_instruction){ .address = address, .length = decoded.length };
	for (int i = 0; i < decoded.operand_count; i++) {
		struct pebs_operand operand = take_operand(instruction, &operands[i]);

		if (i == 0)
			instruction->to = operand;
		else if (i == 1)
			instruction->from = operand;
	}
	instruction->operation = operation_of(instruction, &decoded);
	return true;
}
