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

#define ADAPTIVE_SIZE_SHIFT	48
#define ADAPTIVE_RETIRE_LATENCY (0xffffULL << 32)
#define ARCH_SIZE_MASK		0xffffULL
#define ARCH_CONTINUED		BIT_ULL(31)
#define ARCH_BASIC		BIT_ULL(63)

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
	if (room)
		record->groups |= RECORD_BRANCHES | (u64)(room - 1) << RECORD_BRANCH_COUNT_SHIFT;
}

static int decode_fixed(struct record *record, const u64 *words, size_t size)
{
	record->size = fixed_words[record->format] * sizeof(u64);
	if (!record->size || record->size > size)
		return -EBADMSG;

	record->ip = words[record->format >= 2 ? FIXED_IP : FIXED_NEXT_IP];
	record->counters = words[FIXED_COUNTERS];
	record->counters_at = words + FIXED_COUNTERS;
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

	record->groups = groups & (RECORD_MEMORY | RECORD_REGS | RECORD_XMM);
	record->retire_latency = record_retire_latency(words, record->format);
	record->ip = words[1];
	record->counters = words[2];
	record->counters_at = words + 2;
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
	take_branches(record, &cursor, record_branch_room(groups));
	return cursor.overrun ? -EBADMSG : 0;
}

static int decode_fragment(struct record *record, u64 head, struct cursor *cursor)
{
	unsigned int branch_code = (head & RECORD_ARCH_BRANCHES) >> RECORD_ARCH_BRANCHES_SHIFT;
	const u64 *group;

	record->groups |= (head & RECORD_ARCH_MEMORY ? RECORD_MEMORY : 0) |
			  (head & RECORD_ARCH_REGS ? RECORD_REGS : 0) |
			  (head & RECORD_ARCH_XMM ? RECORD_XMM : 0);
	group = take(cursor, head & ARCH_BASIC, ARCH_BASIC_WORDS);
	if (group) {
		record->ip = group[0];
		record->counters = group[1];
		record->counters_at = group + 1;
		record->tsc = group[2];
		record->retire_latency = group[3] & RECORD_ARCH_RETIRE_VALID ? group[3] : 0;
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

/* Gives a group the next @words words, if it is @present. Returns where they start, or 0. */
static u32 place(struct record_layout *layout, bool present, u32 words)
{
	if (!present)
		return 0;
	layout->words += words;
	return layout->words - words;
}

static struct record_layout adaptive_layout(u64 groups)
{
	struct record_layout layout = { BASIC_WORDS, RECORD_ADAPTIVE_PLACES };
	u32 room = record_branch_room(groups);

	layout.address_at = place(&layout, groups & RECORD_MEMORY, MEMORY_WORDS);
	layout.source_at = layout.address_at ? layout.address_at + 1 : 0;
	place(&layout, groups & RECORD_REGS, REGS_WORDS);
	place(&layout, groups & RECORD_XMM, XMM_WORDS);
	layout.branches_at = place(&layout, room, room * BRANCH_WORDS);
	layout.head_mask = ~0ULL << ADAPTIVE_SIZE_SHIFT;
	layout.head = (u64)layout.words * sizeof(u64) << ADAPTIVE_SIZE_SHIFT;
	return layout;
}

static struct record_layout arch_layout(u64 groups)
{
	struct record_layout layout = {
		.words = ARCH_HEADER_WORDS + ARCH_BASIC_WORDS,
		.ip_at = ARCH_HEADER_WORDS,
		.counters_at = ARCH_HEADER_WORDS + 1,
		.tsc_at = ARCH_HEADER_WORDS + 2,
	};
	u32 room = record_branch_room(groups);

	layout.address_at = place(&layout, groups & RECORD_MEMORY, ARCH_MEMORY_WORDS);
	layout.source_at = layout.address_at ? layout.address_at + 5 : 0;
	place(&layout, groups & RECORD_REGS, ARCH_REGS_WORDS);
	place(&layout, groups & RECORD_XMM, ARCH_VECTOR_HEADER_WORDS + XMM_WORDS);
	place(&layout, room, ARCH_BRANCH_HEADER_WORDS);
	layout.branches_at = place(&layout, room, room * BRANCH_WORDS);
	layout.head_mask = ARCH_BASIC | ARCH_CONTINUED | ARCH_SIZE_MASK;
	layout.head = ARCH_BASIC | layout.words * sizeof(u64);
	return layout;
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
		.counters_at = FIXED_COUNTERS,
		.tsc_at = format >= 3 ? FIXED_TSC : 0,
		.address_at = FIXED_ADDRESS,
		.source_at = FIXED_SOURCE,
	};
}

/* It may have groups that we do not know, after the others. Its first word names them all. */
struct record_layout record_layout_of(const struct record *record)
{
	struct record_layout layout = record_layout(record->format, record->groups);
	u64 head = record->words[0];

	if (record->format == SIMPLE_PEBS_FORMAT_ARCH) {
		if ((head & (ARCH_BASIC | ARCH_CONTINUED)) != ARCH_BASIC)
			return (struct record_layout){};
		layout.head_mask = ~0ULL;
	} else if (record->format >= RECORD_FIRST_ADAPTIVE_FORMAT) {
		layout.head_mask = ~ADAPTIVE_RETIRE_LATENCY;
	}
	layout.words = record->size / sizeof(u64);
	layout.head = head & layout.head_mask;
	return layout;
}
