/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The records that the hardware writes, in every format. Portable. */
#ifndef SIMPLE_PEBS_RECORD_H
#define SIMPLE_PEBS_RECORD_H

#include "portable.h"

/* The optional groups of an adaptive record, coded as in MSR_PEBS_DATA_CFG. */
#define RECORD_MEMORY		  BIT_ULL(0)
#define RECORD_REGS		  BIT_ULL(1)
#define RECORD_XMM		  BIT_ULL(2)
#define RECORD_BRANCHES		  BIT_ULL(3)
#define RECORD_BRANCH_COUNT_SHIFT 24 /* an 8-bit count, less one */

/* The same groups as Architectural PEBS codes them, in a record's header and in CFG_C. */
#define RECORD_ARCH_BRANCHES_SHIFT 40
#define RECORD_ARCH_BRANCHES	   (3ULL << RECORD_ARCH_BRANCHES_SHIFT)
#define RECORD_ARCH_XMM		   BIT_ULL(49)
#define RECORD_ARCH_REGS	   BIT_ULL(61)
#define RECORD_ARCH_MEMORY	   BIT_ULL(62)

#define RECORD_ARCH_RETIRE_VALID BIT_ULL(16)

#define RECORD_FIRST_ADAPTIVE_FORMAT 4
#define RECORD_MAX_SIZE		     4096

/* The registers that record_register() knows, as a mask of enum perf_event_x86_regs. */
#define RECORD_GENERAL_REGS 0x00ff03ffULL
#define RECORD_XMM_REGS	    0xffffffff00000000ULL

struct record_branch {
	u64 from, to, info;
};

/* What a record says. Pointers lead into the record; what it lacks is 0 or NULL. */
struct record {
	const u64 *words;
	u32 size;
	u32 format;
	u64 ip;
	u64 counters;		/* those that may have caused it, by their bit in GLOBAL_CTRL */
	const u64 *counters_at; /* the word that has them */
	u64 tsc;
	u64 address, source, latency;
	u16 retire_latency;
	const u64 *regs;
	const u64 *xmm;
	const struct record_branch *branches; /* the newest first */
	u32 nr_branches;
	u64 groups; /* RECORD_*; formats 1 to 3 have none */
};

/* Where the words are in a record of one piece, for loops over records that are alike. */
struct record_layout {
	u32 words; /* of a whole record */
	u32 ip_at, counters_at;
	u32 tsc_at;		   /* this and the next are 0 for what the record lacks */
	u32 address_at, source_at; /* the latency follows the source */
	u32 branches_at;
	u64 head_mask, head; /* a record is alike if (first word & @head_mask) == @head */
};

/* What all adaptive records have in common, and those with RECORD_MEMORY. */
#define RECORD_ADAPTIVE_PLACES	      .ip_at = 1, .counters_at = 2, .tsc_at = 3
#define RECORD_ADAPTIVE_MEMORY_PLACES .address_at = 4, .source_at = 5

static inline bool record_is_adaptive(u32 format)
{
	return format >= RECORD_FIRST_ADAPTIVE_FORMAT && format != SIMPLE_PEBS_FORMAT_ARCH;
}

/* The bytes of an adaptive record. */
static inline u16 record_adaptive_size(const u64 *words)
{
	u16 size;

	__builtin_memcpy(&size, (const u16 *)words + 3, sizeof(size));
	return size;
}

/*
 * Decodes the record at the start of @size bytes. Returns 0, -ENODATA if they are only padding,
 * or -EBADMSG.
 */
int record_decode(struct record *record, u32 format, const u64 *words, size_t size);

/* The register, or half of an XMM register, that perf numbers @reg; 0 if the record lacks it. */
u64 record_register(const struct record *record, unsigned int reg);

/* The layout of a record with @groups, which formats 1 to 3 ignore. */
struct record_layout record_layout(u32 format, u64 groups);

static inline u32 record_bytes(u32 format, u64 groups)
{
	return record_layout(format, groups).words * sizeof(u64);
}

/* The layout of @record and of those like it. It has no words if @record is in pieces. */
struct record_layout record_layout_of(const struct record *record);

/* The entries, used or not, that @groups give to the branch stack. */
static inline u32 record_branch_room(u64 groups)
{
	return groups & RECORD_BRANCHES ? (u8)(groups >> RECORD_BRANCH_COUNT_SHIFT) + 1 : 0;
}

/* Of a record in one piece. */
static inline u16 record_retire_latency(const u64 *words, u32 format)
{
	if (format == SIMPLE_PEBS_FORMAT_ARCH)
		return words[5] & RECORD_ARCH_RETIRE_VALID ? words[5] : 0;
	return format >= RECORD_FIRST_ADAPTIVE_FORMAT ? words[0] >> 32 : 0;
}

/* @groups as Architectural PEBS codes them. */
u64 record_arch_groups(u64 groups);

#endif
