// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Limits an event to user code, as perf does where kernel.perf_event_paranoid demands it. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "perf/perf.h"
#include "perf/user-only.h"

bool pebs_user_only_may_apply(const struct pebs_event *event)
{
	return !event->attr.exclude_user && !event->attr.exclude_kernel && !event->attr.exclude_hv;
}

bool pebs_user_only_is_forced(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };

	return pebs_perf_try(attr) == -EACCES;
}

int pebs_user_only_apply(struct pebs_event *event)
{
	const char *colon = strrchr(event->name, ':');
	bool has_modifiers = strchr(event->name, '/') ?
				     !strchr(strrchr(event->name, '/'), ':') :
				     colon && !colon[1 + strspn(colon + 1, "pPHGDSIWe")];
	char *name;

	if (asprintf(&name, "%s%s", event->name, has_modifiers ? "u" : ":u") < 0)
		return pebs_no_memory();
	free(event->name);
	event->name = name;
	event->attr.exclude_kernel = event->attr.exclude_hv = 1;
	return 0;
}
