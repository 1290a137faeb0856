// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The precise events that libpfm4 knows for this CPU. */
#include "base/error.h"
#include "events/list.h"

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>

#include "perf/event.h"

static void list_event(const struct pebs_lister *lister, const char *prefix, const char *group,
		       int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	char name[256];
	struct pebs_offer entry = { .name = name, .group = group };
	bool has_umasks = false;

	if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS || !event.is_precise)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t umask = { .size = sizeof(umask) };

		if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) != PFM_SUCCESS ||
		    umask.type != PFM_ATTR_UMASK)
			continue;
		has_umasks = true;
		snprintf(name, sizeof(name), "%s%s.%s", prefix, event.name, umask.name);
		entry.meaning = umask.desc;
		if (umask.is_precise && !umask.equiv)
			pebs_list_emit(lister, entry);
	}
	snprintf(name, sizeof(name), "%s%s", prefix, event.name);
	entry.meaning = event.desc;
	if (!has_umasks)
		pebs_list_emit(lister, entry);
}

int pebs_list_vendor_events(const struct pebs_lister *lister)
{
	struct pebs_event unused = {};
	unsigned int cores = 0;

	/* Any look-up starts the library, once and for all threads. */
	pebs_vendor_event(&unused, "none");
	for (int number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		char prefix[64] = "";

		if (pfm_get_pmu_info(number, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE || number == PFM_PMU_INTEL_X86_ARCH)
			continue;
		/* A name without its PMU means the first core type's event. */
		if (cores++)
			snprintf(prefix, sizeof(prefix), "%s::", pmu.name);
		for (int event = pmu.first_event; event != -1; event = pfm_get_event_next(event))
			list_event(lister, prefix, pmu.desc, event);
	}
	return cores ? 0 : pebs_fail(-ENOENT, "libpfm4 does not know this CPU: use raw codes");
}
#else
int pebs_list_vendor_events(const struct pebs_lister *lister)
{
	(void)lister;
	return pebs_fail(-ENOENT, "vendor names need a build with libpfm4: use raw codes");
}
#endif
