/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An x86-64 instruction, cut down to what it does with addresses. */
#ifndef PEBS_TYPES_INSTRUCTION_H
#define PEBS_TYPES_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The general registers have DWARF's numbers. */
enum pebs_register {
	PEBS_RAX = 0,
	PEBS_RDI = 5,
	PEBS_RBP = 6,
	PEBS_RSP = 7,
	PEBS_REGISTERS = 16,
	PEBS_NO_REGISTER = 16,
	PEBS_OTHER_REGISTER, /* of any other kind */
};

enum pebs_operation {
	PEBS_OP_OTHER,
	PEBS_OP_NOTHING,
	PEBS_OP_MOVE,
	PEBS_OP_MOVE_IF,
	PEBS_OP_ADDRESS, /* lea */
	PEBS_OP_ADD,
	PEBS_OP_SUBTRACT,
	PEBS_OP_MULTIPLY, /* @from by @number */
	PEBS_OP_MASK,	  /* with @number */
	PEBS_OP_PUSH,
	PEBS_OP_POP,
	PEBS_OP_CALL, /* these three go to @number; 0 if that is computed */
	PEBS_OP_BRANCH,
	PEBS_OP_JUMP,
	PEBS_OP_RETURN,
	PEBS_OP_TRAP,
};

enum pebs_operand_kind {
	PEBS_OPERAND_OTHER,
	PEBS_OPERAND_REGISTER,
	PEBS_OPERAND_MEMORY, /* the instruction's @memory */
	PEBS_OPERAND_NUMBER, /* its @number */
};

struct pebs_operand {
	uint8_t kind, reg, size;
};

struct pebs_memory_operand {
	int64_t displacement; /* relative to rip, it is the address */
	uint8_t base, index, scale;
	uint8_t size; /* 0 if the instruction touches no memory, or more than this */
	bool is_written;
};

struct pebs_instruction {
	uint64_t address;
	int64_t number;
	struct pebs_memory_operand memory;
	struct pebs_operand to, from;
	uint16_t written; /* a bit for each register */
	uint8_t operation, length;
};

/* False if @code does not start with an instruction. */
bool pebs_instruction_decode(struct pebs_instruction *instruction, const uint8_t *code, size_t size,
			     uint64_t address);

#endif
