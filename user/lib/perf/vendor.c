// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The vendor's event names on this machine, such as MEM_INST_RETIRED.ALL_LOADS: from our table, or
 * else from libpfm4, which also knows off-core, uncore and AMD's events.
 */
#include "base/error.h"
#include "perf/event.h"
#include "perf/intel.h"

#define EVENT_AND_UMASK 0xffffULL

static const struct pebs_intel_event *find_here(const char *word, const char *pmu)
{
	return pebs_intel_find(pebs_intel_list(pebs_intel_signature(), pmu), word);
}

bool pebs_vendor_is_listed(const char *word, const char *pmu)
{
	return find_here(word, pmu);
}

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>
#include <pthread.h>

/*
 * This is pfm_perf_encode_arg_t. The header that declares it brings its own, conflicting copy of
 * <linux/perf_event.h>.
 */
struct encoding {
	struct perf_event_attr *attr;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

static void initialize(void)
{
	/* After a failure every look-up fails, which is all that we need to know. */
	pfm_initialize();
}

/*
 * libpfm4 has some codes wrong. Where we know the NAME of its [PMU::]NAME[:KEY=VALUE...], ours
 * win.
 */
static void correct(struct perf_event_attr *attr, const char *word)
{
	const char *prefix = strstr(word, "::");
	const struct pebs_intel_event *listed;
	char name[128], *colon;

	snprintf(name, sizeof(name), "%s", prefix ? prefix + 2 : word);
	while ((colon = strrchr(name, ':')) && strchr(colon, '='))
		*colon = '\0';
	listed = find_here(name, "cpu");
	if (!listed || attr->type != PERF_TYPE_RAW || (listed->flags & PEBS_INTEL_DOUBTFUL))
		return;
	attr->config = (attr->config & ~EVENT_AND_UMASK) | (listed->config & EVENT_AND_UMASK);
	attr->config1 = attr->config1 ?: listed->extra;
}

static int ask_libpfm(struct pebs_event *event, const char *word)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct encoding encoding = { .attr = &attr, .size = sizeof(encoding) };
	int result;

	pthread_once(&once, initialize);
	result = pfm_get_os_event_encoding(word, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
	if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_NOINIT)
		return 0;
	if (result != PFM_SUCCESS)
		return pebs_fail(-EINVAL, "libpfm4 says: %s", pfm_strerror(result));
	correct(&attr, word);
	event->attr.type = attr.type;
	event->attr.config = attr.config;
	event->attr.config1 = attr.config1;
	event->attr.config2 = attr.config2;
	event->attr.exclude_user = attr.exclude_user;
	event->attr.exclude_kernel = attr.exclude_kernel;
	return 1;
}
#else
static int ask_libpfm(struct pebs_event *event, const char *word)
{
	(void)event;
	if (strchr(word, '.'))
		return pebs_fail(-ENOENT, "'pebs list' has no such name for this CPU, and others "
					  "need a build with libpfm4; use a raw code");
	return 0;
}
#endif

int pebs_vendor_event(struct pebs_event *event, const char *word, const char *pmu)
{
	const struct pebs_intel_event *listed = find_here(word, pmu);

	if (!listed)
		return ask_libpfm(event, word);
	event->attr.type = PERF_TYPE_RAW;
	event->attr.config = listed->config;
	event->attr.config1 = listed->extra;
	return pebs_intel_check(listed) ?: 1;
}
