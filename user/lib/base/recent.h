/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A cache of the answers to recent questions, each of two words. A newer one displaces an older. */
#ifndef PEBS_BASE_RECENT_H
#define PEBS_BASE_RECENT_H

#include "base/hash.h"

#define PEBS_RECENT_SLOTS 4096

struct pebs_answer {
	uint64_t question[2], epoch;
	/* Zero until the caller has set them. */
	union {
		const void *value;
		uint64_t number;
	};
	const void *more;
};

/* Starts out zeroed. */
struct pebs_recent {
	struct pebs_answer slots[PEBS_RECENT_SLOTS];
};

/* Only an answer of the same @epoch counts, so another epoch forgets them all. */
static inline struct pebs_answer *pebs_recent_ask(struct pebs_recent *recent, uint64_t first,
						  uint64_t second, uint64_t epoch)
{
	struct pebs_answer *answer =
		&recent->slots[pebs_hash_number(first * 31 + second) % PEBS_RECENT_SLOTS];

	if (answer->question[0] != first || answer->question[1] != second || answer->epoch != epoch)
		*answer = (struct pebs_answer){ { first, second }, .epoch = epoch };
	return answer;
}

#endif
