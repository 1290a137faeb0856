// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The words that perf uses for memory levels, snoops and TLBs. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "record/data-source.h"

/* Levels and TLBs start with three bits: not available, hit and miss. */
#define OUTCOME_BITS 3

static void append(char *text, const char *more)
{
	size_t used = strlen(text);

	snprintf(text + used, PEBS_DATA_SOURCE_TEXT - used, "%s", more);
}

/* Appends the word of each bit that is set, or "N/A". @words ends with NULL. */
static void append_bits(char *text, uint64_t bits, const char *const *words, const char *joint)
{
	const char *before = NULL;

	for (; *words; words++, bits >>= 1) {
		if (!(bits & 1))
			continue;
		append(text, before ?: "");
		append(text, *words);
		before = joint;
	}
	if (!before)
		append(text, "N/A");
}

static void append_outcome(char *text, uint64_t bits)
{
	if (bits & PERF_MEM_LVL_HIT)
		append(text, " hit");
	else if (bits & PERF_MEM_LVL_MISS)
		append(text, " miss");
}

static void append_level(char *text, union perf_mem_data_src source)
{
	static const char *const by_number[16] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};
	static const char *const by_bit[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	static const char *const hops[8] = {
		NULL, "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};

	if (by_number[source.mem_lvl_num]) {
		append(text, source.mem_remote ? "Remote " : "");
		append(text, hops[source.mem_hops] ?: "");
		append(text, by_number[source.mem_lvl_num]);
	} else {
		append_bits(text, source.mem_lvl >> OUTCOME_BITS, by_bit, " or ");
		if (!(source.mem_lvl >> OUTCOME_BITS))
			return;
	}
	append_outcome(text, source.mem_lvl);
}

void pebs_data_source_level(char text[PEBS_DATA_SOURCE_TEXT], uint64_t data_src)
{
	text[0] = '\0';
	append_level(text, (union perf_mem_data_src){ .val = data_src });
}

void pebs_data_source_spell(char text[PEBS_DATA_SOURCE_TEXT], uint64_t data_src)
{
	static const char *const operations[] = { "LOAD", "STORE", "PFETCH", "EXEC", NULL };
	static const char *const snoops[] = { "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL };
	static const char *const tlbs[] = { "L1", "L2", "Walker", "Fault", NULL };
	static const char *const blocks[] = { "Data", "Addr", NULL };
	union perf_mem_data_src source = { .val = data_src };

	/* The lowest bit of each field stands for "not available". */
	text[0] = '\0';
	append(text, "|OP ");
	append_bits(text, source.mem_op >> 1, operations, " or ");
	append(text, "|LVL ");
	append_level(text, source);
	append(text, "|SNP ");
	append_bits(text, source.mem_snoop >> 1 | source.mem_snoopx << 4, snoops, " or ");
	append(text, "|TLB ");
	append_bits(text, source.mem_dtlb >> OUTCOME_BITS, tlbs, " or ");
	append_outcome(text, source.mem_dtlb);
	append(text, "|LCK ");
	if (source.mem_lock & PERF_MEM_LOCK_NA)
		append(text, "N/A");
	else
		append(text, source.mem_lock & PERF_MEM_LOCK_LOCKED ? "Yes" : "No");
	append(text, "|BLK  ");
	append_bits(text, source.mem_blk >> 1, blocks, " ");
}
