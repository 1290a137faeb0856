// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Walks a copy of a stack by the rules that libdw reads from .eh_frame and .debug_frame. */
/*
 * The rules belong to a DSO, whichever processes map it. libdwfl's own walk would need a second
 * copy of each address space, and would open its files again for each.
 */
#include <asm/perf_regs.h>
#include <dwarf.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "symbol/lookup.h"
#include "symbol/unwind.h"

#define MAX_REGISTERS 17
#define MAX_OPERANDS  16

/* Registers go by DWARF's numbers, in which the IP is the last. */
struct abi {
	unsigned int word, sp, bp, ip;
	uint8_t perf_numbers[MAX_REGISTERS];
};

#define R(name) PERF_REG_X86_##name
static const struct abi x86_64 = {
	.word = 8,
	.sp = 7,
	.bp = 6,
	.ip = 16,
	.perf_numbers = { R(AX), R(DX), R(CX), R(BX), R(SI), R(DI), R(BP), R(SP), R(R8), R(R9),
			  R(R10), R(R11), R(R12), R(R13), R(R14), R(R15), R(IP) },
};
static const struct abi x86_32 = {
	.word = 4,
	.sp = 4,
	.bp = 5,
	.ip = 8,
	.perf_numbers = { R(AX), R(CX), R(DX), R(BX), R(SP), R(BP), R(SI), R(DI), R(IP) },
};

enum warning {
	WARNING_NO_REGISTERS,
	WARNING_NO_FILE,
	WARNING_SHORT_STACK,
};

struct registers {
	uint64_t values[MAX_REGISTERS];
	uint32_t known;
};

struct walk {
	const struct abi *abi;
	const struct pebs_sample *sample;
	uint64_t stack_start;
	struct registers now;
	uint64_t cfa;	     /* the stack pointer before the call of this frame */
	bool is_interrupted; /* the IP is that of an instruction to run, not a return address */
	bool ran_out;	     /* of the copy of the stack */
};

static bool get_register(const struct walk *walk, uint64_t number, uint64_t *value)
{
	if (number > walk->abi->ip || !(walk->now.known & BIT(number)))
		return false;
	*value = walk->now.values[number];
	return true;
}

static bool read_stack(struct walk *walk, uint64_t address, uint64_t *value)
{
	uint64_t at = address - walk->stack_start, size = walk->sample->stack_size;

	*value = 0;
	if (at >= size || size - at < walk->abi->word) {
		walk->ran_out |= address >= walk->stack_start;
		return false;
	}
	memcpy(value, (const char *)walk->sample->stack + at, walk->abi->word);
	return true;
}

/* The value that @op pushes, if it is of a kind that takes no operand. */
static bool load(const struct walk *walk, const Dwarf_Op *op, uint64_t *value)
{
	uint64_t base = 0;
	bool is_known = true;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		*value = op->atom - DW_OP_lit0;
	} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		*value = op->number;
	} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		is_known = get_register(walk, op->atom - DW_OP_breg0, &base);
		*value = base + op->number;
	} else if (op->atom == DW_OP_bregx) {
		is_known = get_register(walk, op->number, &base);
		*value = base + op->number2;
	} else {
		*value = walk->cfa;
		is_known = op->atom == DW_OP_call_frame_cfa;
	}
	return is_known;
}

/* The operations that stubs, signal frames and functions that align their stacks use. */
static bool combine(unsigned int atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

static bool evaluate(struct walk *walk, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
	uint64_t operands[MAX_OPERANDS + 1] = { 0 }, *top = operands;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (op->atom == DW_OP_plus_uconst) {
			*top += op->number;
		} else if (op->atom == DW_OP_deref) {
			if (!read_stack(walk, *top, top))
				return false;
		} else if (top < operands + MAX_OPERANDS && load(walk, op, top + 1)) {
			top++;
		} else if (top > operands &&
			   (op->atom == DW_OP_drop || combine(op->atom, top - 1, *top))) {
			top--;
		} else {
			return false;
		}
	}
	*result = walk->abi->word == 4 ? (uint32_t)*top : *top;
	return top > operands;
}

/* The caller's value of register @number. */
static bool restore(struct walk *walk, Dwarf_Frame *rules, unsigned int number, uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(rules, number, room, &ops, &count))
		return false;
	/* The outermost frame has no rule for the IP. Other registers then keep their values. */
	if (!count)
		return number != walk->abi->ip && get_register(walk, number, value);
	if (ops[0].atom == DW_OP_regx)
		return get_register(walk, ops[0].number, value);
	if (ops[count - 1].atom == DW_OP_stack_value)
		return evaluate(walk, ops, count - 1, value);
	if (!evaluate(walk, ops, count, value))
		return false;
	/* After a pop, the rule still names a place that is now below the stack. */
	if (*value < walk->stack_start && number != walk->abi->ip)
		return get_register(walk, number, value);
	return read_stack(walk, *value, value);
}

static bool step_by_rules(struct walk *walk, Dwarf_Frame *rules)
{
	struct registers caller = { 0 };
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_info(rules, NULL, NULL, &walk->is_interrupted) < 0 ||
	    dwarf_frame_cfa(rules, &ops, &count) || !evaluate(walk, ops, count, &walk->cfa))
		return false;
	for (unsigned int i = 0; i <= walk->abi->ip; i++)
		caller.known |= (uint32_t)restore(walk, rules, i, &caller.values[i]) << i;
	walk->now = caller;
	return caller.known & BIT(walk->abi->ip);
}

/* Generated code has no rules, but mostly keeps a frame pointer. */
static bool step_by_frame_pointer(struct walk *walk)
{
	const struct abi *abi = walk->abi;
	uint64_t *values = walk->now.values, frame;

	if (!get_register(walk, abi->bp, &frame) || frame < values[abi->sp] ||
	    frame - walk->stack_start >= walk->sample->stack_size)
		return false;
	walk->is_interrupted = false;
	walk->now.known = BIT(abi->sp) | BIT(abi->bp) | BIT(abi->ip);
	values[abi->sp] = frame + 2ULL * abi->word;
	return read_stack(walk, frame, &values[abi->bp]) &&
	       read_stack(walk, frame + abi->word, &values[abi->ip]);
}

/* Sets *@rules to memory from malloc(), or to NULL. */
static int find_rules(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
		      Dwarf_Frame **rules)
{
	int err = pebs_lookup_load_image(dsos, dso);
	uint64_t address;

	*rules = NULL;
	if (err || !dso->image || !pebs_lookup_address(dso, offset, &address) ||
	    !dwarf_cfi_addrframe(dso->eh_frame, address, rules))
		return err;
	err = pebs_lookup_load_debug_info(dsos, dso);
	if (!dso->debug_info ||
	    dwarf_cfi_addrframe(dwarf_getcfi(dso->debug_info->dwarf), address, rules))
		*rules = NULL;
	return err;
}

static bool is_first_warning(struct pebs_dsos *dsos, enum warning warning)
{
	bool is_first = !(dsos->unwind_warnings & BIT(warning));

	dsos->unwind_warnings |= BIT(warning);
	return is_first;
}

/* Moves to the caller of the code at @ip in @map. Returns 1, 0 if there is none, or an error. */
static int step(struct walk *walk, struct pebs_dsos *dsos, const struct pebs_map *map, uint64_t ip)
{
	struct pebs_dso *dso = map->dso;
	Dwarf_Frame *rules;
	int result = find_rules(dsos, dso, ip + map->to_offset, &rules);

	walk->ran_out = false;
	if (result)
		return result;
	if (rules) {
		result = step_by_rules(walk, rules);
		free(rules);
	} else if (dso->image || pebs_dso_is_generated(dso)) {
		result = step_by_frame_pointer(walk);
	}
	if (!result && walk->ran_out && is_first_warning(dsos, WARNING_SHORT_STACK))
		pebs_warn("some call chains are cut short: they go beyond the %llu bytes of stack "
			  "that were recorded; --call-graph dwarf,SIZE takes up to 65528",
			  (unsigned long long)walk->sample->stack_size);
	if (!result && !dso->image && !pebs_dso_is_generated(dso) &&
	    is_first_warning(dsos, WARNING_NO_FILE))
		pebs_warn("call chains end in %s: unwinding needs the recorded file",
			  dso->key.path);
	return result;
}

static bool start_walk(struct walk *walk, const struct pebs_stream *stream)
{
	const char *arch = pebs_stream_fact(stream, "arch") ?: "x86_64";
	const struct pebs_regs *regs = &walk->sample->regs_user;

	if (strcmp(arch, "x86_64") != 0 && fnmatch("i?86", arch, 0))
		return false;
	walk->abi = regs->abi == PERF_SAMPLE_REGS_ABI_32 ? &x86_32 : &x86_64;
	for (unsigned int i = 0; i <= walk->abi->ip; i++) {
		uint64_t bit = BIT(walk->abi->perf_numbers[i]);

		if (!(regs->mask & bit))
			continue;
		walk->now.values[i] = regs->values[__builtin_popcountll(regs->mask & (bit - 1))];
		walk->now.known |= BIT(i);
	}
	return get_register(walk, walk->abi->sp, &walk->stack_start) &&
	       (walk->now.known & BIT(walk->abi->ip));
}

int pebs_unwind(struct pebs_machine *machine, const struct pebs_task *task,
		const struct pebs_sample *sample, uint64_t *ips, size_t max)
{
	struct walk walk = { .sample = sample, .is_interrupted = true };
	struct pebs_dsos *dsos = &machine->dsos;
	size_t count = 0;
	int result = 1;

	if (!start_walk(&walk, dsos->stream)) {
		if (is_first_warning(dsos, WARNING_NO_REGISTERS))
			pebs_warn(
				"no callers in user space: unwinding needs x86's IP and SP registers");
		return 0;
	}
	while (result > 0 && count < max) {
		uint64_t ip = walk.now.values[walk.abi->ip], sp = walk.now.values[walk.abi->sp];
		/* A call can be the last instruction of its function. */
		uint64_t within = ip - !walk.is_interrupted;
		const struct pebs_map *map = pebs_maps_find(&task->process->maps, within);

		if (!count || (map && map->is_code))
			ips[count++] = ip;
		if (!map || !map->is_code)
			break;
		result = step(&walk, dsos, map, within);
		if (walk.now.values[walk.abi->sp] == sp && walk.now.values[walk.abi->ip] == ip)
			break;
	}
	return result < 0 ? result : (int)count;
}
