// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes the hardware's records. Pure functions over bytes: every size is checked. */
#include "record.h"

/* Positions and sizes are in 64-bit words. */
enum fixed_format {
	FIXED_NEXT_IP = 1,
	FIXED_COUNTERS = 18,
	FIXED_ADDRESS,
	FIXED_SOURCE,
	FIXED_LATENCY,
	FIXED_IP, /* from format 2 */
	FIXED_TSX,
	FIXED_TSC, /* from format 3 */
};

static const u8 fixed_words[RECORD_FIRST_ADAPTIVE_FORMAT] = { 0, 22, 24, 25 };

enum group_words {
	BASIC_WORDS = 4,
	MEMORY_WORDS = 4,
	REGS_WORDS = 18,
	XMM_WORDS = 32,
	BRANCH_WORDS = 3,
	ARCH_HEADER_WORDS = 2,
	ARCH_BASIC_WORDS = 6,
	ARCH_MEMORY_WORDS = 8,
	ARCH_REGS_WORDS = 20,
	ARCH_VECTOR_HEADER_WORDS = 2,
	ARCH_BRANCH_HEADER_WORDS = 6,
};

#define ADAPTIVE_SIZE_SHIFT	  48
#define ARCH_SIZE_MASK		  0xffffULL
#define ARCH_CONTINUED		  BIT_ULL(31)
#define ARCH_BASIC		  BIT_ULL(63)
#define ARCH_RETIRE_LATENCY_VALID BIT_ULL(16)

#define PERF_REG_IP   8
#define PERF_REG_XMM0 32

/* The words of a record or a fragment that are not yet decoded. */
struct cursor {
	const u64 *at;
	size_t left;
	bool overrun;
};

/* Takes a group if it is @present and fits. */
static const u64 *take(struct cursor *cursor, bool present, size_t words)
{
	const u64 *group = cursor->at;

	if (!present)
		return NULL;
	if (words > cursor->left) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += words;
	cursor->left -= words;
	return group;
}

static void take_branches(struct record *record, struct cursor *cursor, u32 room)
{
	const struct record_branch *branches =
		(const void *)take(cursor, true, room * BRANCH_WORDS);
	u32 used = 0;

	/* Entries that no branch has filled yet are zero. */
	while (branches && used < room && branches[used].from)
		used++;
	record->branches = branches;
	record->nr_branches = used;
}

static u32 branch_count(u64 groups)
{
	return groups & RECORD_BRANCHES ? (u8)(groups >> RECORD_BRANCH_COUNT_SHIFT) + 1 : 0;
}

static int decode_fixed(struct record *record, const u64 *words, size_t size)
{
	record->size = fixed_words[record->format] * sizeof(u64);
	if (!record->size || record->size > size)
		return -EBADMSG;

	record->ip = words[record->format >= 2 ? FIXED_IP : FIXED_NEXT_IP];
	record->counters = words[FIXED_COUNTERS];
	record->tsc = record->format >= 3 ? words[FIXED_TSC] : 0;
	record->address = words[FIXED_ADDRESS];
	record->source = words[FIXED_SOURCE];
	record->latency = words[FIXED_LATENCY];
	record->regs = words;
	return 0;
}

static int decode_adaptive(struct record *record, const u64 *words, size_t size)
{
	struct cursor cursor;
	const u64 *memory;
	u64 groups;

	if (size < BASIC_WORDS * sizeof(u64))
		return -EBADMSG;
	groups = words[0];
	record->size = groups >> ADAPTIVE_SIZE_SHIFT;
	if (record->size < BASIC_WORDS * sizeof(u64) || record->size > size ||
	    record->size % sizeof(u64))
		return -EBADMSG;

	record->retire_latency = groups >> 32;
	record->ip = words[1];
	record->counters = words[2];
	record->tsc = words[3];

	cursor = (struct cursor){ .at = words + BASIC_WORDS,
				  .left = record->size / sizeof(u64) - BASIC_WORDS };
	memory = take(&cursor, groups & RECORD_MEMORY, MEMORY_WORDS);
	if (memory) {
		record->address = memory[0];
		record->source = memory[1];
		record->latency = memory[2];
	}
	record->regs = take(&cursor, groups & RECORD_REGS, REGS_WORDS);
	record->xmm = take(&cursor, groups & RECORD_XMM, XMM_WORDS);
	take_branches(record, &cursor, branch_count(groups));
	return cursor.overrun ? -EBADMSG : 0;
}

static int decode_fragment(struct record *record, u64 head, struct cursor *cursor)
{
	unsigned int branch_code = (head & RECORD_ARCH_BRANCHES) >> RECORD_ARCH_BRANCHES_SHIFT;
	const u64 *group;

	group = take(cursor, head & ARCH_BASIC, ARCH_BASIC_WORDS);
	if (group) {
		record->ip = group[0];
		record->counters = group[1];
		record->tsc = group[2];
		record->retire_latency = group[3] & ARCH_RETIRE_LATENCY_VALID ? group[3] : 0;
	}
	group = take(cursor, head & RECORD_ARCH_MEMORY, ARCH_MEMORY_WORDS);
	if (group) {
		record->address = group[0];
		record->source = group[5];
		record->latency = group[6];
	}
	group = take(cursor, head & RECORD_ARCH_REGS, ARCH_REGS_WORDS);
	if (group)
		record->regs = group;
	group = take(cursor, head & RECORD_ARCH_XMM, ARCH_VECTOR_HEADER_WORDS + XMM_WORDS);
	if (group)
		record->xmm = group + ARCH_VECTOR_HEADER_WORDS;
	/* Codes 1 and 2 stand for 8 and 16 branches. With 3, the group tells its depth. */
	group = take(cursor, branch_code, ARCH_BRANCH_HEADER_WORDS);
	if (group)
		take_branches(record, cursor, branch_code == 3 ? (u8)group[2] : 8 * branch_code);
	return cursor->overrun ? -EBADMSG : 0;
}

/* A record is a chain of fragments. Empty ones are padding, and may come anywhere. */
static int decode_arch(struct record *record, const u64 *words, size_t size)
{
	const size_t header_size = ARCH_HEADER_WORDS * sizeof(u64);
	bool started = false;

	while (size - record->size >= header_size) {
		const u64 *fragment = words + record->size / sizeof(u64);
		size_t length = fragment[0] & ARCH_SIZE_MASK;
		u64 head = fragment[0] & ~ARCH_SIZE_MASK;
		struct cursor cursor = { .at = fragment + ARCH_HEADER_WORDS };

		if (length < header_size || length > size - record->size || length % sizeof(u64))
			return -EBADMSG;
		record->size += length;
		if (!head)
			continue;

		/* The first fragment has the basic group, and no other does. */
		if (started == !!(head & ARCH_BASIC))
			return -EBADMSG;
		started = true;
		cursor.left = (length - header_size) / sizeof(u64);
		if (decode_fragment(record, head, &cursor))
			return -EBADMSG;
		if (!(head & ARCH_CONTINUED))
			return 0;
	}
	return started || record->size != size ? -EBADMSG : -ENODATA;
}

int record_decode(struct record *record, u32 format, const u64 *words, size_t size)
{
	*record = (struct record){ .words = words, .format = format };
	size = min_t(size_t, size, RECORD_MAX_SIZE);

	if (format < RECORD_FIRST_ADAPTIVE_FORMAT)
		return decode_fixed(record, words, size);
	if (format == SIMPLE_PEBS_FORMAT_ARCH)
		return decode_arch(record, words, size);
	return decode_adaptive(record, words, size);
}

u64 record_register(const struct record *record, unsigned int reg)
{
	/* The words of AX, BX, CX, DX, SI, DI, BP, SP, IP and FLAGS, which is perf's order. */
	static const u8 fixed[] = { 2, 3, 4, 5, 6, 7, 8, 9, 1, 0 };
	static const u8 adaptive[] = { 2, 5, 3, 4, 8, 9, 7, 6, 1, 0 };
	const u8 *order = record->format < RECORD_FIRST_ADAPTIVE_FORMAT ? fixed : adaptive;
	const unsigned int perf_r8 = 16, record_r8 = 10;

	if (reg >= PERF_REG_XMM0)
		return record->xmm ? record->xmm[reg - PERF_REG_XMM0] : 0;
	/* The saved RIP is past the instruction. As in perf, the sample's IP stands in for it. */
	if (reg == PERF_REG_IP)
		return record->ip;
	if (!record->regs || !(BIT_ULL(reg) & RECORD_GENERAL_REGS))
		return 0;
	if (reg >= perf_r8)
		return record->regs[record_r8 + reg - perf_r8];
	return record->regs[order[reg]];
}

u64 record_arch_groups(u64 groups)
{
	return (groups & RECORD_MEMORY ? RECORD_ARCH_MEMORY : 0) |
	       (groups & RECORD_REGS ? RECORD_ARCH_REGS : 0) |
	       (groups & RECORD_XMM ? RECORD_ARCH_XMM : 0) |
	       (groups & RECORD_BRANCHES ? RECORD_ARCH_BRANCHES : 0);
}

static struct record_layout adaptive_layout(u64 groups)
{
	u32 words = BASIC_WORDS + branch_count(groups) * BRANCH_WORDS;

	words += groups & RECORD_MEMORY ? MEMORY_WORDS : 0;
	words += groups & RECORD_REGS ? REGS_WORDS : 0;
	words += groups & RECORD_XMM ? XMM_WORDS : 0;
	return (struct record_layout){
		.words = words,
		.ip_at = 1,
		.tsc_at = 3,
		.head_mask = ~0ULL << ADAPTIVE_SIZE_SHIFT,
		.head = (u64)words * sizeof(u64) << ADAPTIVE_SIZE_SHIFT,
	};
}

static struct record_layout arch_layout(u64 groups)
{
	u32 words = ARCH_HEADER_WORDS + ARCH_BASIC_WORDS + branch_count(groups) * BRANCH_WORDS;

	words += groups & RECORD_MEMORY ? ARCH_MEMORY_WORDS : 0;
	words += groups & RECORD_REGS ? ARCH_REGS_WORDS : 0;
	words += groups & RECORD_XMM ? ARCH_VECTOR_HEADER_WORDS + XMM_WORDS : 0;
	words += groups & RECORD_BRANCHES ? ARCH_BRANCH_HEADER_WORDS : 0;
	return (struct record_layout){
		.words = words,
		.ip_at = ARCH_HEADER_WORDS,
		.tsc_at = ARCH_HEADER_WORDS + 2,
		.head_mask = ARCH_BASIC | ARCH_CONTINUED | ARCH_SIZE_MASK,
		.head = ARCH_BASIC | words * sizeof(u64),
	};
}

struct record_layout record_layout(u32 format, u64 groups)
{
	if (format == SIMPLE_PEBS_FORMAT_ARCH)
		return arch_layout(groups);
	if (format >= RECORD_FIRST_ADAPTIVE_FORMAT)
		return adaptive_layout(groups);
	return (struct record_layout){
		.words = fixed_words[format],
		.ip_at = format >= 2 ? FIXED_IP : FIXED_NEXT_IP,
		.tsc_at = format >= 3 ? FIXED_TSC : 0,
	};
}
