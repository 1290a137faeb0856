// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finishes the filtering that the hardware begins, and writes branches in perf's layout. */
#include "branches.h"

#define INFO_CYCLES_VALID BIT_ULL(60)
#define INFO_ABORT	  BIT_ULL(61)
#define INFO_IN_TX	  BIT_ULL(62)
#define INFO_MISPREDICTED BIT_ULL(63)

bool branches_trim_to_callers(struct record *record)
{
	u32 depth = 0;
	bool whole;

	while (depth < record->nr_branches && record->branches[depth].from != BRANCHES_ROOT)
		depth++;
	whole = depth < record->nr_branches;
	/* A record is written after its instruction, so a call is on its own stack already. */
	if (depth && record->branches[0].from == record->ip) {
		record->branches++;
		depth--;
	}
	record->nr_branches = depth;
	return whole;
}

size_t branches_size(const struct config *config, const struct record *record)
{
	u64 type = config->setup.branch_type;
	size_t size = (type & PERF_SAMPLE_BRANCH_HW_INDEX ? 2 : 1) * sizeof(u64);

	for (u32 i = 0; i < record->nr_branches; i++)
		if (branches_is_wanted(type, &record->branches[i]))
			size += sizeof(struct perf_branch_entry);
	return size;
}

static struct perf_branch_entry convert(const struct config *config,
					const struct record_branch *branch)
{
	struct perf_branch_entry entry = { .from = branch->from, .to = branch->to };
	u64 type = config->setup.branch_type, info = branch->info;

	if (!(type & PERF_SAMPLE_BRANCH_NO_FLAGS)) {
		entry.mispred = !!(info & INFO_MISPREDICTED);
		entry.predicted = !entry.mispred;
		entry.in_tx = !!(info & INFO_IN_TX);
		entry.abort = !!(info & INFO_ABORT);
	}
	if (!(type & PERF_SAMPLE_BRANCH_NO_CYCLES) &&
	    (!config->arch_lbr || info & INFO_CYCLES_VALID))
		entry.cycles = (u16)info;
	return entry;
}

u64 *branches_put(u64 *out, const struct config *config, const struct record *record)
{
	u64 type = config->setup.branch_type, *count_at = out++, count = 0;
	struct perf_branch_entry *entries;

	/* A record does not tell where the hardware's stack had its top. */
	if (type & PERF_SAMPLE_BRANCH_HW_INDEX)
		*out++ = ~0ULL;
	entries = (void *)out;
	for (u32 i = 0; i < record->nr_branches; i++)
		if (branches_is_wanted(type, &record->branches[i]))
			entries[count++] = convert(config, &record->branches[i]);
	*count_at = count;
	return (u64 *)(entries + count);
}

void branches_make_table(struct branch_table *table, const struct config *config)
{
	for (u64 top = 0; top < BRANCH_TOPS; top++) {
		struct perf_branch_entry entries[] = {
			convert(config, &(struct record_branch){ .info = top << 56 }),
			convert(config, &(struct record_branch){ .info = top << 56 | 1 }),
		};

		memcpy(&table->flags[top], (u64 *)&entries[0] + 2, sizeof(u32));
		memcpy(&table->one_cycle[top], (u64 *)&entries[1] + 2, sizeof(u32));
		table->one_cycle[top] -= table->flags[top];
	}
}
