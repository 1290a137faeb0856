/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the listers of events share. */
#ifndef PEBS_EVENTS_LIST_H
#define PEBS_EVENTS_LIST_H

#include <pebs.h>

struct pebs_lister {
	enum pebs_offer_kind kind;
	void (*each)(const struct pebs_offer *entry, void *context);
	void *context;
};

/* Completes @entry and passes it on. */
static inline void pebs_list_emit(const struct pebs_lister *lister, struct pebs_offer entry)
{
	entry.size = sizeof(entry);
	entry.kind = lister->kind;
	entry.meaning = entry.meaning ?: "";
	lister->each(&entry, lister->context);
}

int pebs_list_vendor_events(const struct pebs_lister *lister);

#endif
