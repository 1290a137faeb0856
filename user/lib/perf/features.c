// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Asks the kernel what it knows, once. Its version would not tell: distributions backport. */
#include <errno.h>

#include "perf/features.h"
#include "perf/perf.h"

static bool has_build_id, has_lost_count, has_weight_struct;

/* The kernel looks for bits that it does not know before it checks the caller's rights. */
static bool is_known(struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.exclude_kernel = 1;
	return pebs_perf_try(attr) != -EINVAL;
}

static void probe(void)
{
	has_build_id = is_known((struct perf_event_attr){ .build_id = 1 });
	has_lost_count = is_known((struct perf_event_attr){ .read_format = PERF_FORMAT_LOST });
	has_weight_struct =
		is_known((struct perf_event_attr){ .sample_type = PERF_SAMPLE_WEIGHT_STRUCT });
}

static bool probed(const bool *feature)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, probe);
	return *feature;
}

bool pebs_features_fields(uint64_t fields)
{
	return is_known((struct perf_event_attr){ .sample_type = fields });
}

bool pebs_features_build_id(void)
{
	return probed(&has_build_id);
}

bool pebs_features_lost_count(void)
{
	return probed(&has_lost_count);
}

bool pebs_features_weight_struct(void)
{
	return probed(&has_weight_struct);
}
